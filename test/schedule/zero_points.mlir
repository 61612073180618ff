// RUN: pyopt %s -linalg-generalize -schedule-split-zero-points | FileCheck %s

!a = tensor<4x3xi8>
!b = tensor<3x2xi8>
!c = tensor<4x2xi32>

// CHECK-LABEL: @both
// CHECK: %[[ROWS:.*]] = linalg.generic {{.*}} ins(%arg0 : tensor<4x3xi8>) outs({{.*}} : tensor<4xi32>)
// CHECK: %[[COLUMNS:.*]] = linalg.generic {{.*}} ins(%arg1 : tensor<3x2xi8>) outs({{.*}} : tensor<2xi32>)
// CHECK: %[[PRODUCT:.*]] = linalg.generic {{.*}} ins(%arg0, %arg1 : tensor<4x3xi8>, tensor<3x2xi8>)
// CHECK-NOT: arith.subi
// CHECK: linalg.generic {{.*}} ins(%[[PRODUCT]], %[[ROWS]], %[[COLUMNS]] :
func.func @both(%a: !a, %b: !b, %p: i32, %q: i32, %c: !c) -> !c {
  %r = linalg.quantized_matmul ins(%a, %b, %p, %q : !a, !b, i32, i32) outs(%c : !c) -> !c
  return %r : !c
}

// Symmetric weights need no sums of rows, and their own sums are constants.
// CHECK-LABEL: @constant_weights
// CHECK-NOT: linalg.generic
// CHECK: arith.constant dense<[9, -4]> : tensor<2xi32>
func.func @constant_weights(%a: !a, %p: i32, %c: !c) -> !c {
  %b = arith.constant dense<[[1, 2], [3, -12], [5, 6]]> : !b
  %q = arith.constant 0 : i32
  %r = linalg.quantized_matmul ins(%a, %b, %p, %q : !a, !b, i32, i32) outs(%c : !c) -> !c
  return %r : !c
}

// With one row, summing the columns would be as much work as the product.
// CHECK-LABEL: @one_row
// CHECK: linalg.generic {{.*}} ins(%arg0, %arg1, %arg2, %arg2 :
func.func @one_row(%a: tensor<1x3xi8>, %b: !b, %p: i32, %c: tensor<1x2xi32>) -> tensor<1x2xi32> {
  %r = linalg.quantized_matmul ins(%a, %b, %p, %p : tensor<1x3xi8>, !b, i32, i32) outs(%c : tensor<1x2xi32>) -> tensor<1x2xi32>
  return %r : tensor<1x2xi32>
}
