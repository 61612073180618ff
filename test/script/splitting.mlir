// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics | FileCheck %s

!op = !transform.any_op
!number = !transform.param<i64>

// CHECK-LABEL: @three_sizes
// CHECK: %[[FIRST:.*]] = linalg.exp {{.*}} -> tensor<12xf32>
// CHECK: %[[PARTLY:.*]] = tensor.insert_slice %[[FIRST]] into %arg1[0] [12] [1]
// CHECK: tensor.extract_slice %[[PARTLY]][12] [5] [1]
// CHECK: linalg.exp {{.*}} -> tensor<4xf32>
// CHECK: linalg.exp {{.*}} -> tensor<1xf32>
// CHECK-NOT: linalg.exp ins
// CHECK: transform.structured.split %{{.*}} after %chunk_sizes {dimension = 0 : i64, multiway} : !transform.any_op, !transform.param<i64>
func.func @three_sizes(%a: tensor<17xf32>, %b: tensor<17xf32>) -> tensor<17xf32> {
  %0 = linalg.exp ins(%a : tensor<17xf32>) outs(%b : tensor<17xf32>) -> tensor<17xf32>
  return %0 : tensor<17xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %low, %high, %point = transform.structured.multitile_sizes %0 {dimension = 0, target_size = 4} : (!op) -> !number
    // expected-remark @below {{9 : i64}}
    transform.debug.emit_param_as_remark %point : !number
    %sizes, %chunks = transform.structured.continuous_tile_sizes %0 {dimension = 0, target_size = 6} : (!op) -> !number
    // expected-remark @below {{6 : i64, 4 : i64, 1 : i64}}
    transform.debug.emit_param_as_remark %sizes : !number
    %parts = transform.structured.split %0 after %chunks {dimension = 0, multiway} : !op, !number
    transform.yield
  }
}

// -----

!op = !transform.any_op

func.func @one_is_too_short(%a: memref<8xf32>, %b: memref<3xf32>) {
  linalg.exp ins(%a : memref<8xf32>) outs(%a : memref<8xf32>)
  // expected-note @below {{when applied to this op}}
  linalg.exp ins(%b : memref<3xf32>) outs(%b : memref<3xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    // expected-error @below {{ends before its split point}}
    %parts = transform.structured.split %0 after 4 {dimension = 0} : !op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @no_point(%target: !transform.any_op {transform.consumed}) {
    // expected-error @below {{exactly one of a number and a handle}}
    %parts = "transform.structured.split"(%target) <{dimension = 0, static_chunk_sizes = -9223372036854775808}> : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
