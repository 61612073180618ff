// RUN: pyopt %s | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

// CHECK:      %updated_root = transform.foreach_match in %arg0
// CHECK-NEXT:     @m -> @a,
// CHECK-NEXT:     @m3 -> @a :
// CHECK:      %yielded = transform.foreach_match restrict_root flatten_results in %updated_root, %arg1
// CHECK:      transform.match.structured %arg0 : !transform.any_op {
// CHECK:        %batch, %m, %n, %k = transform.match.structured.classify_contraction_dims
// CHECK:        transform.match.structured.dim %arg3[all] {parallel} : !transform.any_op
// CHECK-NEXT:   dim %arg3[except(0, -1)] {reduction} : (!transform.any_op) -> !transform.param<i64>
// CHECK:        transform.match.structured.result %arg3[0] any :
// CHECK-NOT:    yield
// CHECK:      failures(suppress) %arg0 : (!transform.any_op) -> !transform.any_op attributes {x.y} {
// CHECK:      transform.func.cast_and_call @f before %arg0 :
// CHECK-NEXT: transform.func.cast_and_call %0(%arg2) -> %arg2 after %arg0 {
// CHECK-NEXT:   cast_shape_dynamic_dims ignore_dynamic_info
// CHECK:      replace_func_signature @f args_interchange = [0, 2, 1] results_interchange = [] at %arg0 {adjust_func_calls}
// CHECK:        transform.apply_conversion_patterns.vector.vector_to_llvm{{$}}
// CHECK:      } with type_converter {
// CHECK:      } {illegal_ops = ["a.b"], legal_dialects = ["func", "llvm"], partial_conversion, preserve_handles} :
// CHECK:      transform.structured.replace %arg0 attributes {x.y} {
!op = !transform.any_op
!v = !transform.any_value
!p = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @m(%a: !op {transform.readonly}) -> !op { transform.yield %a : !op }
  transform.named_sequence @m3(%a: !op {transform.readonly}) -> !op { transform.yield %a : !op }
  transform.named_sequence @a(%a: !op {transform.readonly}) { transform.yield }
  transform.named_sequence @m2(%a: !op {transform.readonly}, %p: !p {transform.readonly}) -> !op { transform.yield %a : !op }
  transform.named_sequence @s(%a: !op, %p: !p, %v: !v) {
    %0 = transform.foreach_match in %a @m -> @a, @m3 -> @a : (!op) -> !op
    %1:2 = transform.foreach_match flatten_results restrict_root in %0, %p @m2 -> @m {x.y} : (!op, !p) -> (!op, !op)
    transform.match.structured %a : !op {
    ^bb0(%c: !op):
      transform.match.structured.body %c {passthrough} : !op
      transform.match.structured.body %c {reduction_position = 0} : !op
      transform.match.structured.body %c {contraction = ["a", "b"]} : !op
      %b:4 = transform.match.structured.classify_contraction_dims %c : (!op) -> (!p, !p, !p, !p)
      %d:8 = transform.match.structured.classify_convolution_dims %c : (!op) -> (!p, !p, !p, !p, !p, !p, !p, !p)
      transform.match.structured.dim %c[all] {parallel} : !op
      %e = transform.match.structured.dim %c[except(0, -1)] {reduction} : (!op) -> !p
      %f = transform.match.structured.input %c[0] {permutation} : (!op) -> !v
      transform.match.structured.init %c[0, 1] {projected_permutation} : !op
      %g = transform.match.structured.elemental_bitwidth %f : (!v) -> !p
      %h = transform.match.structured.num_inputs %c : (!op) -> !p
      %i = transform.match.structured.num_inits %c : (!op) -> !p
      %j = transform.match.structured.rank %c : (!op) -> !p
      %k = transform.match.structured.result %c[0] {any} : (!op) -> !op
      %l = transform.match.structured.result %c[-1] single : (!op) -> !op
      %m = transform.match.structured.result %c[0] : (!op) -> !v
    }
    %2 = transform.match.structured failures(suppress) %a : (!op) -> !op attributes {x.y} {
    ^bb0(%c: !op):
      transform.match.structured.yield %c : !op
    }
    %3:2 = transform.match.structured failures(propagate) %a : (!op) -> (!op, !op) {
    ^bb0(%c: !op):
      transform.match.structured.yield %c, %c {x.y} : !op, !op
    }
    transform.func.cast_and_call @f before %a : (!op) -> !op
    transform.func.cast_and_call %2(%v) -> %v after %a { 
      transform.type_conversion.tensor.cast_shape_dynamic_dims ignore_dynamic_info
      transform.type_conversion.tensor.cast_shape_dynamic_dims } {x.y} : (!op, !v, !v, !op) -> !op
    transform.func.replace_func_signature @f args_interchange = [0, 2, 1] results_interchange = [] at %a {adjust_func_calls} : (!op) -> (!op, !op)
    transform.func.deduplicate_func_args @f at %a : (!op) -> (!op, !op)
    transform.apply_conversion_patterns to %a {
      transform.apply_conversion_patterns.dialect_to_llvm "memref"
      transform.apply_conversion_patterns.func.func_to_llvm
      transform.apply_conversion_patterns.vector.vector_to_llvm
      transform.apply_conversion_patterns.vector.vector_to_llvm {reassociate_fp_reductions = true, force_32bit_vector_indices = false, use_vector_alignment = true}
      transform.apply_conversion_patterns.scf.scf_to_control_flow
      transform.apply_conversion_patterns.scf.structural_conversions
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {legal_dialects = ["func", "llvm"], illegal_ops = ["a.b"], partial_conversion, preserve_handles} : !op
    transform.apply_conversion_patterns to %a {
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter {use_aligned_alloc = true, index_bitwidth = 32, use_generic_functions = true, use_bare_ptr_call_conv = true, data_layout = "e"}
    } {legal_ops = ["a.b"]} : !op
    transform.apply_conversion_patterns to %a {
      transform.apply_conversion_patterns.scf.scf_to_control_flow
    } : !op
    transform.structured.replace %a attributes {x.y} { arith.constant 1 : i32 } : (!op) -> !op
    transform.yield
  }
}
