// The file is in the form that the printer gives.
// RUN: sed -e '/^\/\//d' -e '/^$/d' %s > %t
// RUN: pyopt %s -mlir-print-op-generic | pyopt | sed '/^$/d' | diff - %t

module attributes {transform.with_named_sequence} {
  transform.named_sequence @reductions(%arg0: !transform.any_op {transform.consumed}) {
    %fill_op:2, %split_op, %combining_op, %for_op = transform.structured.tile_reduction_using_for %arg0 reduction_dims = [2, 1] by tile_sizes = [0, 5, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %fill_op_0, %split_op_1, %combining_op_2, %forall_op = transform.structured.tile_reduction_using_forall %split_op by num_threads = [0, 5] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %init_or_alloc_op, %fill_op_3, %split_linalg_op, %combining_linalg_op = transform.structured.split_reduction %split_op_1 {insert_split_dimension = 2 : i64, split_factor = 4 : i64, use_alloc, use_scaling_algorithm} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield 
  }
  transform.named_sequence @parts(%arg0: !transform.any_op {transform.consumed}) {
    %low_size, %high_size, %split_point = transform.structured.multitile_sizes %arg0 {dimension = 0 : i64, divisor = 2 : i64, target_size = 3 : i64} : (!transform.any_op) -> !transform.any_op
    %tile_sizes, %chunk_sizes = transform.structured.continuous_tile_sizes %arg0 {dimension = 0 : i64, target_size = 3 : i64} : (!transform.any_op) -> !transform.param<i64>
    %0 = transform.structured.split %arg0 after 4  {dimension = 1 : i64} : !transform.any_op
    %1 = transform.structured.split %0 after %chunk_sizes  {dimension = 0 : i64, multiway} : !transform.any_op, !transform.param<i64>
    %2 = transform.structured.scalarize %1 : (!transform.any_op) -> !transform.any_op
    %3 = transform.structured.winograd_conv2d %2 {fmr = 1 : i32} : (!transform.any_op) -> !transform.any_op
    %4 = transform.structured.decompose_winograd_op %3 : (!transform.any_op) -> !transform.any_op
    %5 = transform.structured.decompose %4 : (!transform.any_op) -> !transform.any_op
    %6 = transform.structured.decompose_interface %5 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }
}
