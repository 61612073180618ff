// RUN: pyopt %s -split-input-file -transform-interpreter 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARNING < %t

!op = !transform.any_op

// CHECK-LABEL: @lanes
// CHECK: %[[ZEROS:.*]] = linalg.fill {{.*}} -> tensor<3x4xf32>
// CHECK: %[[PARTS:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[ZEROS]])
// CHECK:   iterator_types = ["parallel", "parallel"]
// CHECK: linalg.reduce ins(%[[PARTS]] : tensor<3x4xf32>) outs(%arg2 : tensor<3xf32>) dimensions = [1]
// CHECK: tile_reduction_using_for %{{.*}} reduction_dims = [1] by tile_sizes = [0, 4] :
func.func @lanes(%a: tensor<3x10xf32>, %x: tensor<10xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.matvec ins(%a, %x : tensor<3x10xf32>, tensor<10xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    %1:4 = transform.structured.tile_reduction_using_for %0 reduction_dims = [1] by tile_sizes = [0, 4]
      : (!op) -> (!transform.op<"linalg.fill">, !transform.op<"linalg.generic">, !transform.op<"linalg.reduce">, !transform.op<"scf.for">)
    transform.yield
  }
}

// -----

!op = !transform.any_op

// WARNING: 'tile_sizes' of {{.*}} has no effect: 'num_threads' decides
// CHECK-LABEL: @threads
// CHECK: scf.forall (%[[THREAD:.*]]) in (2) shared_outs(%[[PARTS:.*]] = %{{.*}}) -> (tensor<3x2xf32>)
// CHECK:   tensor.extract_slice %[[PARTS]][0, %[[THREAD]]] [3, 1] [1, 1] : tensor<3x2xf32> to tensor<3xf32>
// CHECK:   linalg.matvec {{.*}} tensor<3x5xf32>, tensor<5xf32>
// CHECK: linalg.reduce
// CHECK: tile_reduction_using_forall %{{.*}} by num_threads = [0, 2] tile_sizes = [0, 1] :
func.func @threads(%a: tensor<3x10xf32>, %x: tensor<10xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.matvec ins(%a, %x : tensor<3x10xf32>, tensor<10xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    %1:4 = transform.structured.tile_reduction_using_forall %0 by num_threads = [0, 2] tile_sizes = [0, 1] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: @every_third
// CHECK: tensor.expand_shape %arg0 {{.*}} into tensor<5x3xi32>
// CHECK: bufferization.alloc_tensor() : tensor<3xi32>
// CHECK: iterator_types = ["reduction", "parallel"]
// CHECK: iterator_types = ["reduction"]} ins(%{{.*}} : tensor<3xi32>) outs(%arg1 : tensor<i32>)
func.func @every_third(%x: tensor<15xi32>, %y: tensor<i32>) -> tensor<i32> {
  %0 = linalg.dot ins(%x, %x : tensor<15xi32>, tensor<15xi32>) outs(%y : tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.dot"]} in %root : (!op) -> !op
    %1:4 = transform.structured.split_reduction %0 {split_factor = 3, inner_parallel, use_alloc} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
