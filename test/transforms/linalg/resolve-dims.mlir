// RUN: pyopt %s -resolve-shaped-type-result-dims --check-passes | FileCheck %s
// RUN: pyopt %s -resolve-ranked-shaped-type-result-dims | FileCheck %s

// CHECK-LABEL: @rows(
// CHECK-NOT: linalg.matmul
// CHECK: tensor.dim %arg0, %c0
func.func @rows(%a: tensor<?x2xf32>, %b: tensor<2x2xf32>, %c: tensor<?x2xf32>) -> index {
  %c0 = arith.constant 0 : index
  %r = linalg.matmul ins(%a, %b : tensor<?x2xf32>, tensor<2x2xf32>) outs(%c : tensor<?x2xf32>) -> tensor<?x2xf32>
  %n = tensor.dim %r, %c0 : tensor<?x2xf32>
  return %n : index
}

// CHECK-LABEL: @any_dimension(
// CHECK: %[[FILLED:.*]] = linalg.fill
// CHECK: tensor.dim %[[FILLED]], %arg2
func.func @any_dimension(%t: tensor<?x?xf32>, %x: f32, %dim: index) -> index {
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<?x?xf32>) -> tensor<?x?xf32>
  %n = tensor.dim %r, %dim : tensor<?x?xf32>
  return %n : index
}

// CHECK-LABEL: @aligned(
// CHECK: memref.dim %arg0
func.func @aligned(%m: memref<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %a = memref.assume_alignment %m, 1 : memref<?xi8>
  %n = memref.dim %a, %c0 : memref<?xi8>
  return %n : index
}
