// The run-time library takes a tensor as it takes a memref.
// RUN: pyopt %s --interpret | FileCheck %s
// RUN: pyopt %s --run | FileCheck %s

func.func private @printMemrefI32(tensor<*xi32>)
func.func private @printMemref1dF32(tensor<?xf32>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefI32(tensor<*xi32>, tensor<*xi32>) -> i64 attributes {llvm.emit_c_interface}

// CHECK:      rank = 2 offset = 0 sizes = [2, 2] strides = [2, 1] data =
// CHECK-NEXT: [1,   2],
// CHECK-NEXT: [3,   4]]
// CHECK:      [0.5,  1.5]
// CHECK-NEXT: 1
func.func @main() -> i64 {
  %a = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %b = arith.constant dense<[[1, 2], [3, 5]]> : tensor<2x2xi32>
  %halves = arith.constant dense<[0.5, 1.5]> : tensor<2xf32>
  %any_a = tensor.cast %a : tensor<2x2xi32> to tensor<*xi32>
  %any_b = tensor.cast %b : tensor<2x2xi32> to tensor<*xi32>
  %row = tensor.cast %halves : tensor<2xf32> to tensor<?xf32>
  call @printMemrefI32(%any_a) : (tensor<*xi32>) -> ()
  call @printMemref1dF32(%row) : (tensor<?xf32>) -> ()
  %differences = call @verifyMemRefI32(%any_a, %any_b) : (tensor<*xi32>, tensor<*xi32>) -> i64
  return %differences : i64
}
