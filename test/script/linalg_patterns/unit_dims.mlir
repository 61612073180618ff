// RUN: pyopt %s -split-input-file -transform-interpreter --check-passes | FileCheck %s

// CHECK-LABEL: @by_reshapes
// CHECK: %[[ROW:.*]] = tensor.collapse_shape %arg0 {{.*}} into tensor<5xf32>
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel"]} ins(%[[ROW]] :
// CHECK: tensor.pad {{.*}} low[1] high[2]
// CHECK: tensor.expand_shape {{.*}} into tensor<1x8xf32>
func.func @by_reshapes(%a: tensor<1x5xf32>, %out: tensor<1x5xf32>, %x: f32) -> tensor<1x8xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<1x5xf32>) outs(%out : tensor<1x5xf32>) {
  ^bb0(%in: f32, %old: f32):
    %n = arith.negf %in : f32
    linalg.yield %n : f32
  } -> tensor<1x5xf32>
  %1 = tensor.pad %0 low[0, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<1x5xf32> to tensor<1x8xf32>
  return %1 : tensor<1x8xf32>
}

// CHECK-LABEL: @named_op
// CHECK-NEXT: linalg.abs ins(%arg0 : tensor<1x5xf32>)
func.func @named_op(%a: tensor<1x5xf32>) -> tensor<1x5xf32> {
  %0 = linalg.abs ins(%a : tensor<1x5xf32>) outs(%a : tensor<1x5xf32>) -> tensor<1x5xf32>
  return %0 : tensor<1x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @by_slices
// CHECK: %[[ROW:.*]] = tensor.extract_slice %arg0{{.*}} to tensor<?xi32>
// CHECK: %[[SUM:.*]] = linalg.generic {{.*}} iterator_types = ["reduction"]} ins(%[[ROW]] :
// CHECK: tensor.insert_slice %[[SUM]] into %arg1[0] [1] [1]
func.func @by_slices(%a: tensor<1x?xi32>, %out: tensor<1xi32>) -> tensor<1xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<1x?xi32>) outs(%out : tensor<1xi32>) {
  ^bb0(%in: i32, %old: i32):
    %sum = arith.addi %in, %old : i32
    linalg.yield %sum : i32
  } -> tensor<1xi32>
  return %0 : tensor<1xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
    } : !transform.any_op
    transform.yield
  }
}
