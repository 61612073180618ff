// RUN: pyopt %s --no-older-syntax-warning | FileCheck %s
// RUN: pyopt %s --no-older-syntax-warning --run | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: func.func @main
// CHECK: tm_tensor.scatter {dimension_map = array<i64: 0, 1>} unique_indices(true)
// CHECK: tm_tensor.scatter {dimension_map = array<i64: 1, 0>} unique_indices(true)
// VALUES: ( ( 0, 7 ), ( 0, 0 ) )
// VALUES: ( ( 0, 0 ), ( 7, 0 ) )
func.func @main() {
  %update = arith.constant dense<7> : tensor<1xi32>
  %place = arith.constant dense<[[0, 1]]> : tensor<1x2xi32>
  %zeros = arith.constant dense<0> : tensor<2x2xi32>
  %old = "tm_tensor.scatter"(%update, %place, %zeros) ({
  ^bb0(%new: i32, %there: i32):
    "tm_tensor.yield"(%new) : (i32) -> ()
  }) {operand_segment_sizes = dense<[2, 1]> : vector<2xi32>, unique_indices = true}
      : (tensor<1xi32>, tensor<1x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  %mapped = tm_tensor.scatter {dimension_map = array<i64: 1, 0>} unique_indices(true)
      ins(%update, %place : tensor<1xi32>, tensor<1x2xi32>) outs(%zeros : tensor<2x2xi32>) {
  ^bb0(%new: i32, %there: i32):
    tm_tensor.yield %new : i32
  } -> tensor<2x2xi32>
  call @show(%old) : (tensor<2x2xi32>) -> ()
  call @show(%mapped) : (tensor<2x2xi32>) -> ()
  return
}

func.func @show(%t: tensor<2x2xi32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  return
}
