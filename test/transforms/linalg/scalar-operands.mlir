// RUN: pyopt %s -linalg-inline-scalar-operands --check-passes | FileCheck %s

#all = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>
#third = affine_map<(i) -> (2)>

// CHECK-LABEL: @on_tensors(
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<4xi32>)
// CHECK: %[[THIRD:.*]] = tensor.extract %arg0[%c2]
// CHECK: arith.muli %[[THIRD]], %arg1
func.func @on_tensors(%t: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %r = linalg.generic {indexing_maps = [#third, #all, #none, #all], iterator_types = ["parallel"]}
      ins(%t, %t, %x : tensor<4xi32>, tensor<4xi32>, i32) outs(%t : tensor<4xi32>) {
  ^bb0(%a: i32, %b: i32, %c: i32, %out: i32):
    %product = arith.muli %a, %c : i32
    %sum = arith.addi %product, %b : i32
    linalg.yield %sum : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @on_memrefs(
// CHECK: ins(%arg0 : memref<4xi32>)
func.func @on_memrefs(%m: memref<4xi32>) {
  linalg.generic {indexing_maps = [#third, #all], iterator_types = ["parallel"]}
      ins(%m : memref<4xi32>) outs(%m : memref<4xi32>) {
  ^bb0(%a: i32, %out: i32):
    %sum = arith.addi %a, %out : i32
    linalg.yield %sum : i32
  }
  return
}
