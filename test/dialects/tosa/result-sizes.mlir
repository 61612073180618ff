// RUN: pyopt %s -resolve-ranked-shaped-type-result-dims | FileCheck %s

// CHECK-LABEL: @transpose
// CHECK-DAG: %[[FIVE:.*]] = arith.constant 5 : index
// CHECK-DAG: %[[FIRST:.*]] = arith.constant 0 : index
// CHECK:     %[[ROWS:.*]] = tensor.dim %arg0, %[[FIRST]]
// CHECK:     return %[[FIVE]], %[[ROWS]]
func.func @transpose(%x: tensor<?x5xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<?x5xf32>) -> tensor<?x?xf32>
  %1 = tensor.dim %0, %c0 : tensor<?x?xf32>
  %2 = tensor.dim %0, %c1 : tensor<?x?xf32>
  return %1, %2 : index, index
}
