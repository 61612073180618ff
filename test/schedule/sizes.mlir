// RUN: pyopt %s -schedule-resolve-sizes | FileCheck %s

// CHECK-LABEL: @joined_and_split
// CHECK: tensor.collapse_shape %arg0 {{\[}}[0, 1], [2]]
// CHECK: tensor.expand_shape %arg0 {{\[}}[0], [1], [2, 3]]
func.func @joined_and_split(%x: tensor<?x4x64xf32>) -> (tensor<?x64xf32>, tensor<?x4x8x8xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i64
  %c4 = arith.constant 4 : i64
  %c8 = arith.constant 8 : i64
  %c64 = arith.constant 64 : i64
  %dim = tensor.dim %x, %c0 : tensor<?x4x64xf32>
  %b = arith.index_cast %dim : index to i64
  %rows = arith.muli %b, %c4 : i64
  %is_left = arith.cmpi slt, %rows, %zero : i64
  %size = arith.select %is_left, %c8, %rows : i64
  %flat = tensor.from_elements %size, %c64 : tensor<2xi64>
  %joined = tensor.reshape %x(%flat) : (tensor<?x4x64xf32>, tensor<2xi64>) -> tensor<?x64xf32>
  %again = arith.divsi %rows, %c4 : i64
  %deep = tensor.from_elements %again, %c4, %c8, %c8 : tensor<4xi64>
  %split = tensor.reshape %x(%deep) : (tensor<?x4x64xf32>, tensor<4xi64>) -> tensor<?x4x8x8xf32>
  return %joined, %split : tensor<?x64xf32>, tensor<?x4x8x8xf32>
}

// CHECK-LABEL: @swapped
// CHECK: tensor.reshape
func.func @swapped(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : tensor<?x?xf32>
  %n = tensor.dim %x, %c1 : tensor<?x?xf32>
  %shape = tensor.from_elements %n, %m : tensor<2xindex>
  %r = tensor.reshape %x(%shape) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

#each = {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}

// Only after the assertion is the vector known to be as long as a row.
// CHECK-LABEL: @broadcast
// CHECK: tensor.extract
// CHECK: cf.assert
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<?xf32>)
// CHECK-NOT: tensor.extract
func.func @broadcast(%v: tensor<?xf32>, %like: tensor<8x?xf32>) -> (tensor<8x?xf32>, tensor<8x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %own = tensor.dim %v, %c0 : tensor<?xf32>
  %wanted = tensor.dim %like, %c1 : tensor<8x?xf32>
  %is_unit = arith.cmpi eq, %own, %c1 : index
  %before = linalg.generic #each outs(%like : tensor<8x?xf32>) {
  ^bb0(%out: f32):
    %j = linalg.index 1 : index
    %at = arith.select %is_unit, %c0, %j : index
    %y = tensor.extract %v[%at] : tensor<?xf32>
    linalg.yield %y : f32
  } -> tensor<8x?xf32>
  %is_same = arith.cmpi eq, %own, %wanted : index
  cf.assert %is_same, "sizes differ"
  %after = linalg.generic #each outs(%like : tensor<8x?xf32>) {
  ^bb0(%out: f32):
    %j = linalg.index 1 : index
    %at = arith.select %is_unit, %c0, %j : index
    %y = tensor.extract %v[%at] : tensor<?xf32>
    linalg.yield %y : f32
  } -> tensor<8x?xf32>
  return %before, %after : tensor<8x?xf32>, tensor<8x?xf32>
}
