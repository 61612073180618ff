"""The properties that ops have in other releases of MLIR. Bytecode does not name them, so a reader must know.

Each entry is some ops, and then how they differ from the next release toward 22: `-key` is absent, and `+key` is there.
After the key, `!` marks one that is required, `#` a plain number, and `:N` the sizes of N segments. The facts are from
each release's declarations; those of 24 are from the snapshot that torch-mlir is built on.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from pyopt.bytecode.container import OWN_RELEASE
from pyopt.bytecode.properties import Slot, in_file_order

_CHANGES = {
    24: """
        affine.dma_start +dst_map! +src_map! +tag_map!
        affine.dma_wait +tag_map!
        arith.addf arith.divf arith.mulf arith.subf math.fma +roundingmode
        arith.extui arith.index_castui arith.uitofp +nonNeg
        llvm.call +allocsize +builtin +cold +default_func_attrs +hot +minsize +modular_format +no_caller_saved_registers
            +nobuiltin +nobuiltins +nocallback +noduplicate +noreturn +optsize +returns_twice +save_reg_params
            +trap_func_name +zero_call_used_regs
        llvm.fpext llvm.fptrunc llvm.intr.experimental.constrained.fptrunc +fastmathFlags
        llvm.func +allocsize +cold +default_func_attrs +denormal_fpenv +hot +minsize +modular_format
            +no_caller_saved_registers +nobuiltins +nocallback +noduplicate +noreturn +optsize +returns_twice
            +save_reg_params +use_sample_profile +zero_call_used_regs -denormal_fp_math -denormal_fp_math_f32
            -no_infs_fp_math -no_nans_fp_math
        llvm.intr.masked.store +nontemporal
        llvm.mlir.global +tls_mode -thread_local_
        memref.load +invariant
        transform.structured.fuse +inner_tile_alignments +operandSegmentSizes:4
        transform.structured.fuse_into_containing_op transform.structured.tile_using_for +inner_tile_alignments
        transform.structured.specialize +emit_category
        vector.contract +fastmath
    """,
    21: """
        arith.divsi arith.divui arith.shrsi arith.shrui -isExact
        linalg.batch_matmul_transpose_a linalg.batch_matmul_transpose_b +operandSegmentSizes:2
        linalg.matmul_transpose_a linalg.matmul_transpose_b +cast +operandSegmentSizes:2
        llvm.func +approx_func_fp_math +unsafe_fp_math -inline_hint
        llvm.intr.lifetime.end llvm.intr.lifetime.start +size!
        llvm.intr.masked.compressstore llvm.intr.masked.expandload llvm.intr.memcpy llvm.intr.memmove llvm.intr.memset
            -arg_attrs -res_attrs
        llvm.mlir.global -target_specific_attrs
        memref.load memref.store vector.compressstore vector.expandload vector.gather vector.load vector.maskedload
            vector.maskedstore vector.scatter vector.store -alignment
        scf.execute_region -no_inline
        scf.for -unsignedCmp
        tosa.variable +name! -sym_name
        transform.structured.fuse +tile_interchange +tile_sizes -operandSegmentSizes -static_tile_interchange
            -static_tile_sizes -use_forall
        transform.structured.vectorize -assume_dynamic_dims_match_vec_sizes -create_named_contraction
        transform.structured.vectorize_children_and_apply_patterns -fold_type_extensions_into_contract
        vector.flat_transpose +columns! +rows!
        vector.matrix_multiply +lhs_columns! +lhs_rows! +rhs_columns!
    """,
    20: """
        arith.trunci -overflowFlags
        bufferization.to_memref +read_only
        cf.cond_br -branch_weights
        func.call func.call_indirect llvm.call_intrinsic transform.include -arg_attrs -res_attrs
        linalg.batch_matmul linalg.batch_reduce_matmul -cast -indexing_maps
        linalg.elemwise_binary linalg.elemwise_unary +cast +fun +operandSegmentSizes:2
        linalg.winograd_filter_transform linalg.winograd_input_transform linalg.winograd_output_transform
            transform.structured.winograd_conv2d +m! +r! -fmr
        llvm.call +branch_weights -always_inline -arg_attrs -inline_hint -no_inline -res_attrs
        llvm.func -instrument_function_entry -instrument_function_exit -prefer_vector_width -reciprocal_estimates
            -uwtable_kind
        llvm.getelementptr +inbounds -noWrapFlags
        llvm.inline_asm -tail_call_kind
        llvm.inttoptr llvm.load -dereferenceable
        llvm.mlir.global_ctors llvm.mlir.global_dtors -data
        tensor.pack +inner_dims_pos! +operandSegmentSizes:4 +outer_dims_perm +static_inner_tiles!
        tensor.unpack +inner_dims_pos! +outer_dims_perm +static_inner_tiles!
        tosa.apply_scale +double_round! -rounding_mode
        tosa.avg_pool2d tosa.conv2d tosa.conv3d tosa.depthwise_conv2d tosa.matmul tosa.negate tosa.pad
            +quantization_info
        tosa.clamp +max_fp! +max_int! +min_fp! +min_int! -max_val -min_val
        tosa.const tosa.const_shape +value! -values
        tosa.rescale +double_round! +input_unsigned +input_zp! +multiplier! +output_unsigned +output_zp! +shift!
            -rounding_mode
        tosa.reshape +new_shape!
        tosa.resize +border! +offset! +scale!
        tosa.slice +size! +start!
        tosa.transpose -perms
        tosa.transpose_conv2d +out_shape! +quantization_info
        tosa.variable -var_shape
        tosa.variable.read tosa.variable.write +name!
        transform.apply_conversion_patterns.vector.vector_to_llvm -use_vector_alignment
        transform.structured.pad -use_prescribed_tensor_shapes
        transform.structured.promote -use_original_subview_size
        transform.structured.tile_reduction_using_for transform.structured.tile_reduction_using_forall -reduction_dims
    """,
    19: """
        affine.delinearize_index -static_basis
        affine.if -condition
        func.call func.func -no_inline
        linalg.matmul -indexing_maps
        llvm.ashr llvm.lshr llvm.sdiv llvm.udiv -isExact
        llvm.call -convergent -memory_effects -no_unwind -op_bundle_sizes -op_bundle_tags -operandSegmentSizes
            -will_return
        llvm.call_intrinsic -op_bundle_sizes -op_bundle_tags -operandSegmentSizes
        llvm.func +memory -intel_reqd_sub_group_size -memory_effects -reqd_work_group_size -vec_type_hint
            -work_group_size_hint
        llvm.intr.assume -op_bundle_sizes -op_bundle_tags
        llvm.intr.masked.load -nontemporal
        llvm.load llvm.store -invariantGroup
        llvm.mlir.global +dbg_expr -dbg_exprs -externally_initialized
        llvm.or -isDisjoint
        llvm.trunc -overflowFlags
        llvm.uitofp llvm.zext -nonNeg
        tosa.argmax tosa.clamp tosa.max_pool2d tosa.maximum tosa.minimum tosa.reduce_max tosa.reduce_min -nan_mode
        tosa.conv2d tosa.conv3d tosa.depthwise_conv2d tosa.transpose_conv2d -acc_type
        tosa.mul +shift!
        tosa.rescale -input_unsigned -output_unsigned
        tosa.tile +multiples!
        transform.structured.fuse -apply_cleanup
        transform.structured.hoist_redundant_vector_transfers -verify_non_zero_trip
        transform.structured.lower_pack -lowerPadLikeWithInsertSlice
        transform.structured.lower_unpack -lowerUnpadLikeWithExtractSlice
        transform.structured.pad +pack_paddings -nofold_flags
    """,
    17: """
        affine.for -lowerBoundMap -operandSegmentSizes -step -upperBoundMap
        affine.load affine.prefetch affine.store affine.vector_load affine.vector_store -map
        arith.addi arith.muli arith.shli arith.subi llvm.add llvm.mul llvm.shl llvm.sub -overflowFlags
        arith.cmpf arith.extf complex.abs complex.add complex.angle complex.atan2 complex.conj complex.cos complex.div
            complex.exp complex.expm1 complex.im complex.log complex.log1p complex.mul complex.neg complex.pow
            complex.re complex.rsqrt complex.sign complex.sin complex.sqrt complex.sub complex.tan complex.tanh
            vector.reduction -fastmath
        arith.maxf arith.minf +fastmath
        arith.truncf -fastmath -roundingmode
        linalg.matmul_unsigned +operandSegmentSizes:2
        llvm.alloca llvm.getelementptr +elem_type
        llvm.call -CConv -TailCallKind -var_callee_type
        llvm.func -always_inline -approx_func_fp_math -arm_in_za -arm_inout_za -arm_new_za -arm_out_za -arm_preserves_za
            -arm_streaming_compatible -convergent -denormal_fp_math -denormal_fp_math_f32 -fp_contract -frame_pointer
            -no_infs_fp_math -no_inline -no_nans_fp_math -no_signed_zeros_fp_math -no_unwind -optimize_none
            -sym_visibility -target_cpu -target_features -tune_cpu -unsafe_fp_math -vscale_range -will_return
        llvm.intr.vector.reduce.fadd llvm.intr.vector.reduce.fmul +reassoc -fastmathFlags
        llvm.load -invariant
        llvm.mlir.global -dbg_expr
        memref.expand_shape tensor.expand_shape -static_output_shape
        tosa.conv2d tosa.conv3d tosa.depthwise_conv2d tosa.fft2d tosa.rfft2d tosa.transpose_conv2d -local_bound
        tosa.custom +config! +identifier! -domain_name -operator_name
        transform.apply_patterns -max_iterations -max_num_rewrites
        transform.apply_patterns.tensor.rewrite_as_constant -aggressive
        transform.bufferization.one_shot_bufferize +allow_return_allocs +create_deallocs -allow_return_allocs_from_loops
            -check_parallel_regions -dump_alias_sets
        transform.foreach -with_zip_shortest
        transform.foreach_match -flatten_results -restrict_root
        transform.get_parent_op -allow_empty_results -nth_parent
        transform.get_result +result_number! -is_all -is_inverted -raw_position_list
        transform.loop.peel -peel_front
        transform.match.structured.body -elementwise
        transform.print -assume_verified -skip_regions -use_local_scope
        transform.structured.bufferize_to_allocation -emit_dealloc
        transform.structured.masked_vectorize +scalable_sizes +static_vector_sizes +vectorize_nd_extract
        transform.structured.match -filter_operand_types
        transform.structured.pad +copy_back +pad_to_multiple_of -copy_back_op -static_pad_to_multiple_of
        transform.structured.promote -memory_space
        transform.structured.split +static_split_point! -multiway -static_chunk_sizes
        transform.structured.tile +interchange +scalable_sizes +static_sizes
        transform.structured.vectorize +disable_multi_reduction_to_contract_patterns
            +disable_transfer_permutation_map_lowering_patterns +vectorize_padding -scalable_sizes -static_vector_sizes
        ub.poison -value
        vector.extract vector.insert +position! -static_position
        vector.load vector.store -nontemporal
        vector.print -punctuation -stringLiteral
        vector.transfer_read vector.transfer_write +in_bounds
        vector.transpose +transp! -permutation
    """,
}

_ENCODINGS: dict[str, Any] = {"": "optional", "!": "required", "#": "number", ":": "segments"}


def slots_in(release: int, name: str, todays: Iterable[Slot]) -> tuple[Slot, ...]:
    """A release that is not listed counts as the next one that is."""
    slots = {slot.key: slot for slot in todays}
    for listed in _CHANGES:
        if min(release, listed) > OWN_RELEASE or release <= listed < OWN_RELEASE:
            for sign, key, mark, length in _changes(listed).get(name, ()):
                slots[key] = Slot(key, _ENCODINGS[mark], int(length or 0))
                if sign == "-":
                    del slots[key]
    return in_file_order(slots.values())


@cache
def _changes(release: int) -> dict[str, list[tuple[str, str, str, str]]]:
    found = {}
    for names, changes in re.findall(r"([^+-]+)((?:[+-]\S+\s+)+)", _CHANGES[release]):
        found.update(dict.fromkeys(names.split(), re.findall(r"([+-])(\w+)([!#:]?)([0-9]*)", changes)))
    return found
