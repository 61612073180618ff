// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @partial_tiles
// CHECK: scf.for %[[K:.*]] = %{{.*}} to %c6 step %c3
// CHECK:   scf.for %[[I:.*]] = %{{.*}} to %c10 step %c4
// CHECK:     %[[ROWS:.*]] = affine.min #{{.*}}(%[[I]])
// CHECK:     tensor.extract_slice %arg0[%[[I]], %[[K]]] [%[[ROWS]], 3]
// CHECK:     linalg.matmul {{.*}} -> tensor<?x5xf32>
func.func @partial_tiles(%a: tensor<10x6xf32>, %b: tensor<6x5xf32>, %c: tensor<10x5xf32>) -> tensor<10x5xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x5xf32>) outs(%c : tensor<10x5xf32>) -> tensor<10x5xf32>
  return %0 : tensor<10x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:3 = transform.structured.tile_using_for %0 tile_sizes [4, 0, 3] interchange = [2, 1, 0] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @threads
// CHECK: scf.forall (%{{.*}}, %{{.*}}) in (2, 3)
// CHECK:   linalg.matmul ins(%{{.*}}, %{{.*}} : tensor<5x2xf32>, tensor<2x5xf32>)
func.func @threads(%a: tensor<10x6xf32>, %b: tensor<6x5xf32>, %c: tensor<10x5xf32>) -> tensor<10x5xf32> {
  // expected-warning @below {{tiling is not thread safe at axis #2}}
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x5xf32>) outs(%c : tensor<10x5xf32>) -> tensor<10x5xf32>
  return %0 : tensor<10x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.param.constant 2 : i64 -> !transform.param<i64>
    %1:2 = transform.structured.tile_using_forall %0 num_threads [%n, 0, 3] : (!transform.any_op, !transform.param<i64>) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @fill_joins_the_tiles
// CHECK-NOT: linalg.fill
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %arg2)
// CHECK:   linalg.fill {{.*}} -> tensor<2x4xf32>
func.func @fill_joins_the_tiles(%a: tensor<8x6xf32>, %b: tensor<6x4xf32>, %c: tensor<8x4xf32>, %z: f32) -> tensor<8x4xf32> {
  %0 = linalg.fill ins(%z : f32) outs(%c : tensor<8x4xf32>) -> tensor<8x4xf32>
  %1 = linalg.matmul ins(%a, %b : tensor<8x6xf32>, tensor<6x4xf32>) outs(%0 : tensor<8x4xf32>) -> tensor<8x4xf32>
  return %1 : tensor<8x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:2 = transform.structured.fuse %0 tile_sizes [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @fill_stays_outside_a_reduction
// CHECK: %[[FILLED:.*]] = linalg.fill
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %[[FILLED]])
// CHECK-NOT: linalg.fill
// CHECK: return
func.func @fill_stays_outside_a_reduction(%a: tensor<8x6xf32>, %b: tensor<6x4xf32>, %c: tensor<8x4xf32>, %z: f32) -> tensor<8x4xf32> {
  %0 = linalg.fill ins(%z : f32) outs(%c : tensor<8x4xf32>) -> tensor<8x4xf32>
  %1 = linalg.matmul ins(%a, %b : tensor<8x6xf32>, tensor<6x4xf32>) outs(%0 : tensor<8x4xf32>) -> tensor<8x4xf32>
  return %1 : tensor<8x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:3 = transform.structured.fuse %0 tile_sizes [2, 0, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @not_into_a_reduction(%a: tensor<8x6xf32>, %b: tensor<6x4xf32>, %c: tensor<8x4xf32>, %z: f32) -> tensor<8x4xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.fill ins(%z : f32) outs(%c : tensor<8x4xf32>) -> tensor<8x4xf32>
  %1 = linalg.matmul ins(%a, %b : tensor<8x6xf32>, tensor<6x4xf32>) outs(%0 : tensor<8x4xf32>) -> tensor<8x4xf32>
  return %1 : tensor<8x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:2 = transform.structured.tile_using_for %0 tile_sizes [0, 0, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    // expected-error @below {{could not find next producer to fuse}}
    %2:2 = transform.structured.fuse_into_containing_op %fill into %1#1 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @call_is_not_copied
// CHECK: call @source
// CHECK-NOT: call
// CHECK: return
func.func private @source() -> tensor<8xf32>
func.func @call_is_not_copied(%b: tensor<8xf32>) -> tensor<8xf32> {
  %a = call @source() : () -> tensor<8xf32>
  %0 = linalg.exp ins(%a : tensor<8xf32>) outs(%b : tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:2 = transform.structured.fuse %0 tile_sizes [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_run_of_a_reshape
// CHECK: scf.for
// CHECK: tensor.extract_slice %arg0
// CHECK: linalg.exp
func.func @one_run_of_a_reshape(%a: tensor<24xf32>, %b: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %e = tensor.expand_shape %a [[0, 1]] output_shape [4, 6] : tensor<24xf32> into tensor<4x6xf32>
  %0 = linalg.exp ins(%e : tensor<4x6xf32>) outs(%b : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:3 = transform.structured.fuse %0 tile_sizes [1, 3] {apply_cleanup} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @two_runs_of_a_reshape
// CHECK: scf.for
// CHECK-NOT: tensor.extract_slice %arg0
// CHECK: linalg.exp
func.func @two_runs_of_a_reshape(%a: tensor<24xf32>, %b: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %e = tensor.expand_shape %a [[0, 1]] output_shape [4, 6] : tensor<24xf32> into tensor<4x6xf32>
  %0 = linalg.exp ins(%e : tensor<4x6xf32>) outs(%b : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:3 = transform.structured.fuse %0 tile_sizes [2, 3] {apply_cleanup} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @backwards(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>) -> tensor<4x4xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (3 - i, j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]} ins(%a : tensor<4x4xf32>) outs(%b : tensor<4x4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %z = arith.addf %x, %y : f32
    linalg.yield %z : f32
  } -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{loop #0 cannot be tiled}}
    %1:2 = transform.structured.tile_using_for %0 tile_sizes [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @rows_stay_whole(%a: memref<4x6xf32>, %b: memref<4x6xf32>) {
  // expected-note @below {{when applied to this op}}
  linalg.softmax dimension(1) ins(%a : memref<4x6xf32>) outs(%b : memref<4x6xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{loop #1 cannot be tiled}}
    %1:2 = transform.structured.tile_using_for %0 tile_sizes [0, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @too_many(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.matmul ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{too many tiles provided}}
    %1:2 = transform.structured.tile_using_for %0 tile_sizes [0, 0, 0, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
