// RUN: pyopt %s -linalg-generalize -mlir-print-local-scope | FileCheck %s
// RUN: pyopt %s -linalg-generalize -linalg-specialize-generic-ops -mlir-print-local-scope | FileCheck %s --check-prefix=BACK

// CHECK-LABEL: @unsigned
// CHECK-NEXT: iterator_types = ["parallel", "parallel", "reduction"]
// CHECK-COUNT-2: arith.extui
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.addi %out
// BACK-LABEL: @unsigned
// BACK-NEXT: linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(
func.func @unsigned(%a: memref<2x2xi8>, %c: memref<2x2xi32>) {
  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %a : memref<2x2xi8>, memref<2x2xi8>) outs(%c : memref<2x2xi32>)
  return
}

// CHECK-LABEL: @contract
// CHECK-NEXT: iterator_types = ["reduction", "parallel", "parallel"]
// BACK-LABEL: @contract
// BACK-NEXT: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>]
func.func @contract(%a: memref<2x2xf32>, %c: memref<2x2xf32>) {
  linalg.contract indexing_maps = [affine_map<(k, m, n) -> (k, m)>, affine_map<(k, m, n) -> (k, n)>, affine_map<(k, m, n) -> (m, n)>]
    ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%c : memref<2x2xf32>)
  return
}

!any = memref<?x?x?xf32>

// CHECK-LABEL: @convolution
// CHECK-NEXT: (d0, d3, d2 * 2 + d4 * 3)
// BACK-LABEL: @convolution
// BACK-NEXT: linalg.conv_1d_ncw_fcw {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
func.func @convolution(%a: !any, %b: !any, %c: !any) {
  linalg.conv_1d_ncw_fcw {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>} ins(%a, %b : !any, !any) outs(%c : !any)
  return
}

// CHECK-LABEL: @moves
// CHECK-COUNT-5: linalg.generic
// CHECK: linalg.softmax
// BACK-LABEL: @moves
// BACK-NEXT: linalg.fill
// BACK-NEXT: linalg.copy
// BACK-NEXT: linalg.transpose {{.*}} permutation = [1, 2, 0]
// BACK-NEXT: linalg.broadcast {{.*}} dimensions = [0, 2]
// BACK-NEXT: linalg.sub ins(%arg1, %arg0
func.func @moves(%a: !any, %b: !any, %v: memref<?xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%a : !any)
  linalg.copy ins(%a : !any) outs(%b : !any)
  linalg.transpose ins(%a : !any) outs(%b : !any) permutation = [1, 2, 0]
  linalg.broadcast ins(%v : memref<?xf32>) outs(%b : !any) dimensions = [0, 2]
  linalg.map ins(%a, %b : !any, !any) outs(%b : !any) (%p: f32, %q: f32, %r: f32) {
    %d = arith.subf %q, %p : f32
    linalg.yield %d : f32
  }
  linalg.softmax dimension(0) ins(%a : !any) outs(%b : !any)
  return
}

// No named op reads one input as signed and the other as unsigned.
// BACK-LABEL: @mixed_signs
// BACK-NEXT: linalg.generic
func.func @mixed_signs(%a: memref<2x2xi8>, %c: memref<2x2xi32>) {
  linalg.generic {
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %a : memref<2x2xi8>, memref<2x2xi8>) outs(%c : memref<2x2xi32>) {
  ^bb0(%x: i8, %y: i8, %z: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.extui %y : i8 to i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.addi %z, %2 : i32
    linalg.yield %3 : i32
  }
  return
}

// BACK-LABEL: @unfolded
// BACK: %[[T:.*]] = linalg.transpose ins(%arg0
// BACK: %[[B:.*]] = linalg.broadcast ins(%[[T]] {{.*}} dimensions = [1]
// BACK-NEXT: linalg.mul ins(%[[B]], %arg1
func.func @unfolded(%a: tensor<4x2xf32>, %b: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = linalg.elementwise kind=#linalg.elementwise_kind<mul>
    indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>]
    ins(%a, %b : tensor<4x2xf32>, tensor<2x3x4xf32>) outs(%b : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %0 : tensor<2x3x4xf32>
}
