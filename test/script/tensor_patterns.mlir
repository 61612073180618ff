// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @empties
// CHECK-NOT: collapse_shape
// CHECK: tensor.empty(%{{.*}}) : tensor<?xf32>
// CHECK: tensor.empty() : tensor<2xf32>
func.func @empties(%n: index) -> (tensor<?xf32>, tensor<?x4xf32>, tensor<2xf32>) {
  %shared = tensor.empty(%n) : tensor<?x4xf32>
  %flat = tensor.collapse_shape %shared [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %own = tensor.empty() : tensor<6x6xf32>
  %part = tensor.extract_slice %own[1, 1] [1, 2] [1, 1] : tensor<6x6xf32> to tensor<2xf32>
  return %flat, %shared, %part : tensor<?xf32>, tensor<?x4xf32>, tensor<2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.fold_tensor_empty } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @unshared_empties
// CHECK: tensor.collapse_shape
// CHECK: tensor.empty() : tensor<2xf32>
func.func @unshared_empties(%n: index) -> (tensor<?xf32>, tensor<?x4xf32>, tensor<2xf32>) {
  %shared = tensor.empty(%n) : tensor<?x4xf32>
  %flat = tensor.collapse_shape %shared [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %own = tensor.empty() : tensor<6x6xf32>
  %part = tensor.extract_slice %own[1, 1] [1, 2] [1, 1] : tensor<6x6xf32> to tensor<2xf32>
  return %flat, %shared, %part : tensor<?xf32>, tensor<?x4xf32>, tensor<2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.fold_tensor_empty {fold_single_use_only = true} } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @constants
// CHECK-DAG: dense<1.500000e+00> : tensor<2x3xf32>
// CHECK-DAG: dense<1.500000e+00> : tensor<4000000000002xf32>
// CHECK: tensor.generate
// CHECK: tensor.pad %{{.*}} nofold
// CHECK: tensor.pad %{{.*}} low[0] high[4000000000000]
func.func @constants(%n: index) {
  %v = arith.constant 1.5 : f32
  %static = tensor.generate { ^bb0(%i: index, %j: index): tensor.yield %v : f32 } : tensor<2x3xf32>
  %dynamic = tensor.generate %n { ^bb0(%k: index): tensor.yield %v : f32 } : tensor<?xf32>
  %a = arith.constant dense<1.5> : tensor<2xf32>
  %splat = tensor.pad %a low[0] high[4000000000000] { ^bb0(%k: index): tensor.yield %v : f32 } : tensor<2xf32> to tensor<4000000000002xf32>
  %b = arith.constant dense<2.5> : tensor<2xf32>
  %kept = tensor.pad %b nofold low[0] high[1] { ^bb0(%k: index): tensor.yield %v : f32 } : tensor<2xf32> to tensor<3xf32>
  %c = arith.constant dense<3.5> : tensor<2xf32>
  %huge = tensor.pad %c low[0] high[4000000000000] { ^bb0(%k: index): tensor.yield %v : f32 } : tensor<2xf32> to tensor<4000000000002xf32>
  "use.all"(%static, %dynamic, %splat, %kept, %huge) : (tensor<2x3xf32>, tensor<?xf32>, tensor<4000000000002xf32>, tensor<3xf32>, tensor<4000000000002xf32>) -> ()
  return
}

// CHECK-LABEL: @shared_constant
// CHECK: tensor.pad
func.func @shared_constant() -> (tensor<?xi1>, tensor<2xi1>) {
  %t = arith.constant dense<[true, false]> : tensor<2xi1>
  %v = arith.constant true
  %c1 = arith.constant 1 : index
  %p = tensor.pad %t low[0] high[%c1] { ^bb0(%k: index): tensor.yield %v : i1 } : tensor<2xi1> to tensor<?xi1>
  return %p, %t : tensor<?xi1>, tensor<2xi1>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.rewrite_as_constant } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @aggressive
// CHECK: %[[C:.*]] = arith.constant dense<[true, false, true]>
// CHECK: tensor.cast %[[C]]
func.func @aggressive() -> (tensor<?xi1>, tensor<2xi1>) {
  %t = arith.constant dense<[true, false]> : tensor<2xi1>
  %v = arith.constant true
  %c1 = arith.constant 1 : index
  %p = tensor.pad %t low[0] high[%c1] { ^bb0(%k: index): tensor.yield %v : i1 } : tensor<2xi1> to tensor<?xi1>
  return %p, %t : tensor<?xi1>, tensor<2xi1>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.rewrite_as_constant aggressive } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @concat
// CHECK: %[[E:.*]] = tensor.empty(%{{.*}}) : tensor<2x?xf32>
// CHECK: %[[A:.*]] = tensor.insert_slice %arg0 into %[[E]][0, 0] [2, 3]
// CHECK: tensor.insert_slice %arg1 into %[[A]][0, 3] [2, %{{.*}}]
func.func @concat(%a: tensor<2x3xf32>, %b: tensor<2x?xf32>) -> tensor<2x?xf32> {
  %r = tensor.concat dim(1) %a, %b : (tensor<2x3xf32>, tensor<2x?xf32>) -> tensor<2x?xf32>
  return %r : tensor<2x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.decompose_concat } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @unit_reshapes
// CHECK-NEXT: %[[S:.*]] = tensor.extract_slice {{.*}} to tensor<1x4xf32>
// CHECK-NEXT: tensor.insert_slice %arg1 into %arg0
// CHECK-NEXT: return %[[S]]
func.func @unit_reshapes(%t: tensor<8x8xf32>, %u: tensor<4x1xf32>) -> (tensor<1x4xf32>, tensor<8x8xf32>) {
  %s = tensor.extract_slice %t[1, 2] [1, 4] [1, 1] : tensor<8x8xf32> to tensor<4xf32>
  %e = tensor.expand_shape %s [[0, 1]] output_shape [1, 4] : tensor<4xf32> into tensor<1x4xf32>
  %c = tensor.collapse_shape %u [[0, 1]] : tensor<4x1xf32> into tensor<4xf32>
  %r = tensor.insert_slice %c into %t[0, 5] [4, 1] [1, 1] : tensor<4xf32> into tensor<8x8xf32>
  return %e, %r : tensor<1x4xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: @true_reshapes
// CHECK: tensor.collapse_shape
// CHECK: tensor.expand_shape
func.func @true_reshapes(%t: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %s = tensor.extract_slice %t[1, 2] [2, 3] [1, 1] : tensor<8x8xf32> to tensor<2x3xf32>
  %c = tensor.collapse_shape %s [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %e = tensor.expand_shape %c [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
  %r = tensor.insert_slice %e into %t[0, 5] [3, 2] [1, 1] : tensor<3x2xf32> into tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.reassociative_reshape_folding } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @rank_expansion
// CHECK-NEXT: tensor.extract_slice %arg0[1] [3] [2]
func.func @rank_expansion(%t: tensor<8xf32>, %d: tensor<1x8xf32>) -> tensor<3xf32> {
  %x = tensor.insert_slice %t into %d[0, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<1x8xf32>
  %r = tensor.extract_slice %x[0, 1] [1, 3] [1, 2] : tensor<1x8xf32> to tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: @true_insertion
// CHECK-NEXT: tensor.insert_slice
func.func @true_insertion(%t: tensor<?xf32>, %d: tensor<1x?xf32>, %n: index) -> tensor<3xf32> {
  %x = tensor.insert_slice %t into %d[0, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<1x?xf32>
  %r = tensor.extract_slice %x[0, 1] [1, 3] [1, 2] : tensor<1x?xf32> to tensor<3xf32>
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.drop_redundant_insert_slice_rank_expansion } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @consecutive_insertions
// CHECK-NEXT: tensor.insert_slice %arg0 into %arg2[2, 1] [1, 4] [1, 1] : tensor<4xf32>
func.func @consecutive_insertions(%t: tensor<4xf32>, %row: tensor<1x4xf32>, %d: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %x = tensor.insert_slice %t into %row[0, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<1x4xf32>
  %r = tensor.insert_slice %x into %d[2, 1] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice } : !transform.any_op
    transform.yield
  }
}
