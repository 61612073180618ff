// RUN: pyopt %s -schedule-tensors | FileCheck %s

!t = tensor<8x32xf32>
!sq = tensor<32x32xf32>
!r = tensor<8xf32>

// CHECK-LABEL: @chain_becomes_one_op
// CHECK: linalg.generic
// CHECK: math.exp
// CHECK-NEXT: arith.addf
// CHECK-NOT: linalg.generic
func.func @chain_becomes_one_op(%a: !t, %b: !t) -> !t {
  %e = tensor.empty() : !t
  %0 = linalg.exp ins(%a : !t) outs(%e : !t) -> !t
  %1 = linalg.add ins(%0, %b : !t, !t) outs(%e : !t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @shared_work_is_done_once
// CHECK: math.exp
// CHECK-NOT: math.exp
func.func @shared_work_is_done_once(%a: !t, %b: !t) -> (!t, !t) {
  %e = tensor.empty() : !t
  %0 = linalg.exp ins(%a : !t) outs(%e : !t) -> !t
  %1 = linalg.add ins(%0, %b : !t, !t) outs(%e : !t) -> !t
  return %0, %1 : !t, !t
}

// The transpose goes into the maps, and the addition overwrites the product.
// CHECK-LABEL: @layer
// CHECK: %[[FILL:.*]] = linalg.generic
// CHECK: %[[PRODUCT:.*]] = linalg.generic {{.*}} ins(%arg0, %arg1 : {{.*}}) outs(%[[FILL]] :
// CHECK: linalg.generic {{.*}} ins(%arg2 : {{.*}}) outs(%[[PRODUCT]] :
func.func @layer(%x: !t, %w: !sq, %bias: !t) -> !t {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : !t
  %square = tensor.empty() : !sq
  %turned = linalg.transpose ins(%w : !sq) outs(%square : !sq) permutation = [1, 0]
  %0 = linalg.fill ins(%zero : f32) outs(%e : !t) -> !t
  %1 = linalg.matmul ins(%x, %turned : !t, !sq) outs(%0 : !t) -> !t
  %2 = linalg.add ins(%1, %bias : !t, !t) outs(%e : !t) -> !t
  return %2 : !t
}

// A contraction would compute the exponential again for each column.
// CHECK-LABEL: @work_stays_out_of_a_contraction
// CHECK: math.exp
// CHECK-NEXT: linalg.yield
func.func @work_stays_out_of_a_contraction(%x: !t, %w: !sq, %c: !t) -> !t {
  %e = tensor.empty() : !t
  %0 = linalg.exp ins(%x : !t) outs(%e : !t) -> !t
  %1 = linalg.matmul ins(%0, %w : !t, !sq) outs(%c : !t) -> !t
  return %1 : !t
}
