// The file is in the form that the printer gives.
// RUN: sed -e '/^\/\//d' -e '/^$/d' %s > %t
// RUN: pyopt %s -mlir-print-op-generic | pyopt | sed '/^$/d' | diff - %t

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @outside(!transform.any_op {transform.readonly})
  transform.named_sequence @same(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %arg0 ["a.b", "c.d"] : !transform.any_op
    transform.match.operation_empty %arg0 : !transform.any_op
    transform.yield %arg0 : !transform.any_op
  }
  transform.named_sequence @handles(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.add"]} interface{TilingInterface} attributes {tag} filter_result_type = f32 filter_operand_types = [f32, i1] in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.include @same failures(suppress) (%0) : (!transform.any_op) -> !transform.any_op
    %2 = transform.collect_matching @same in %arg0 : (!transform.any_op) -> !transform.any_op
    %3 = transform.get_parent_op %1 {deduplicate, nth_parent = 2 : i64} : (!transform.any_op) -> !transform.any_op
    %4 = transform.get_producer_of_operand %1[0] : (!transform.any_op) -> !transform.any_op
    %5 = transform.get_consumers_of_result %1[0] : (!transform.any_op) -> !transform.any_op
    %6 = transform.get_operand %1[except(0, -1)] : (!transform.any_op) -> !transform.any_value
    %7 = transform.get_result %1[all] : (!transform.any_op) -> !transform.any_value
    %8 = transform.get_defining_op %7 : (!transform.any_value) -> !transform.any_op
    %9 = transform.get_type elemental %7 : (!transform.any_value) -> !transform.type
    %10 = transform.merge_handles deduplicate %0, %1 : !transform.any_op
    %11:2 = transform.split_handle %10 {overflow_result = 1 : i64} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %12 = transform.replicate num(%0) %1 : !transform.any_op, !transform.any_op
    %13 = transform.cast %0 : !transform.any_op to !transform.op<"scf.for">
    %14 = transform.select "scf.for" in %0 : (!transform.any_op) -> !transform.any_op
    %15 = transform.num_associations %0 : (!transform.any_op) -> !transform.param<i64>
    %16 = transform.param.constant 4 : i64 -> !transform.param<i64>
    transform.match.param.cmpi lt %15, %16 : !transform.param<i64>
    transform.annotate %0 "count" = %15 : !transform.any_op, !transform.param<i64>
    transform.print %0 {name = "here"} : !transform.any_op
    transform.print 
    transform.verify %0 : !transform.any_op
    transform.debug.emit_remark_at %0, "found" : !transform.any_op
    transform.debug.emit_param_as_remark %15, "count" at %0 : !transform.param<i64>, !transform.any_op
    %17 = transform.foreach %0, %7 with_zip_shortest : !transform.any_op, !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op, %arg2: !transform.any_value):
      transform.yield %arg1 : !transform.any_op
    }
    transform.sequence %0, %15 : (!transform.any_op, !transform.param<i64>) failures(propagate) {
    ^bb0(%arg1: !transform.any_op, %arg2: !transform.param<i64>):
    }
    transform.alternatives %3 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
    }, {
    ^bb0(%arg1: !transform.any_op):
    }
    transform.apply_patterns to %0 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.vector.lower_contraction lowering_strategy = dot
      transform.apply_patterns.vector.lower_multi_reduction lowering_strategy = innerreduction
      transform.apply_patterns.vector.lower_transpose lowering_strategy = shuffle_1d avx2_lowering_strategy = true
      transform.apply_patterns.vector.lower_transfer max_transfer_rank = 2
      transform.apply_patterns.vector.transfer_to_scf max_transfer_rank = 2 full_unroll = true
    } {apply_cse} : !transform.any_op
    transform.apply_patterns to %0 {
    } : !transform.any_op
    transform.apply_cse to %0 : !transform.any_op
    %18 = transform.apply_registered_pass "canonicalize" with options = {"max-iterations" = %16, "top-down" = false} to %0 : (!transform.any_op, !transform.param<i64>) -> !transform.any_op
    %19 = transform.apply_registered_pass "cse" to %18 : (!transform.any_op) -> !transform.any_op
    %tiled_linalg_op, %loops:2 = transform.structured.tile_using_for %19 tile_sizes [%16, 0, [4]] interchange = [1, 0] : (!transform.any_op, !transform.param<i64>) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %tiled_op, %forall_op = transform.structured.tile_using_forall %tiled_linalg_op num_threads *(%16) : (!transform.any_op, !transform.param<i64>) -> (!transform.any_op, !transform.any_op)
    %tiled_op_0, %forall_op_1 = transform.structured.tile_using_forall %tiled_op tile_sizes [2, %16] : (!transform.any_op, !transform.param<i64>) -> (!transform.any_op, !transform.any_op)
    %transformed, %loops_2 = transform.structured.fuse %tiled_op_0 tile_sizes [2, %16] interchange [1, 0] {use_forall} : (!transform.any_op, !transform.param<i64>) -> (!transform.any_op, !transform.any_op)
    %padded, %pad, %copy = transform.structured.pad %transformed pad_to_multiple_of [4] {copy_back_op = "none", padding_dimensions = [1]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.structured.vectorize %padded vector_sizes [%16, [4]] {vectorize_nd_extract} : !transform.any_op, !transform.param<i64>
    transform.yield 
  }
  transform.sequence  failures(suppress) {
  ^bb0(%arg0: !transform.any_op):
  }
}
