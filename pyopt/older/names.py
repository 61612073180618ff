"""Ops that changed their name, and ops that are gone."""

from __future__ import annotations


def _moved(dialect: str, names: str, prefix: str = "") -> dict[str, str]:
    """`old` keeps its name in the new dialect, and `old=new` changes it too."""
    pairs = (name.partition("=") for name in names.split())
    return {prefix + old: f"{dialect}.{new or old}" for old, _, new in pairs}


RENAMED: dict[str, str] = {
    # The standard dialect, whose ops had no prefix, or `std.` in generic form.
    **_moved("builtin", "module unrealized_conversion_cast"),
    **_moved("func", "func return call call_indirect"),
    **_moved("cf", "br cond_br switch assert"),
    **_moved(
        "arith",
        """addf subf mulf divf remf negf addi subi muli cmpi cmpf select index_cast bitcast sitofp uitofp fptosi fptoui
        trunci maxsi maxui minsi minui maxf=maximumf minf=minimumf and=andi or=ori xor=xori fpext=extf fptrunc=truncf
        sexti=extsi zexti=extui divis=divsi diviu=divui remis=remsi remiu=remui shlis=shli divi_signed=divsi
        divi_unsigned=divui remi_signed=remsi remi_unsigned=remui ceildivi_signed=ceildivsi
        floordivi_signed=floordivsi shift_left=shli shift_right_signed=shrsi shift_right_unsigned=shrui""",
    ),
    **_moved(
        "math",
        """absf copysign exp exp2 expm1 log log2 log10 log1p sin cos tanh atan atan2 sqrt rsqrt powf ceilf=ceil
        floorf=floor fmaf=fma""",
    ),
    **_moved("complex", "re im create_complex=create addcf=add subcf=sub"),
    **_moved(
        "memref",
        """alloc alloca dealloc load store view subview transpose prefetch dma_start dma_wait assume_alignment
        atomic_rmw generic_atomic_rmw atomic_yield memref_cast=cast memref_reshape=reshape global_memref=global
        memref_reinterpret_cast=reinterpret_cast get_global_memref=get_global""",
    ),
    **_moved(
        "tensor",
        """yield tensor_cast=cast extract_element=extract tensor_from_elements=from_elements subtensor=extract_slice
        subtensor_insert=insert_slice dynamic_tensor_from_elements=generate""",
    ),
    **_moved("bufferization", "tensor_load=to_tensor tensor_to_memref=to_buffer"),
    "constant": "func.constant arith.constant",
    "dim": "memref.dim tensor.dim",
    "rank": "memref.rank tensor.rank",
    "splat": "tensor.splat vector.splat",
    # The others
    **_moved("func", "func", "builtin."),
    **_moved("arith", "maxf=maximumf minf=minimumf addui_carry=addui_extended", "arith."),
    **_moved("math", "abs=absf", "math."),
    **_moved("tosa", "variable.read=variable_read variable.write=variable_write", "tosa."),
    **_moved("affine", "terminator=yield", "affine."),
    **_moved("scf", "for if parallel reduce reduce.return yield terminator=yield", "loop."),
    **_moved("scf", "foreach_thread=forall foreach_thread.perform_concurrently=forall.in_parallel", "scf."),
    **_moved("tensor", "foreach_thread.parallel_insert_slice=parallel_insert_slice", "scf."),
    **_moved("tensor", "dim", "memref."),
    **_moved("bufferization", "clone tensor_load=to_tensor buffer_cast=to_buffer", "memref."),
    **_moved("bufferization", "to_memref=to_buffer", "bufferization."),
    **_moved("linalg", "pack unpack", "tensor."),
    **_moved("memref", "collapse_shape expand_shape transpose", "linalg."),
    **_moved(
        "tensor", "pad_tensor=pad tensor_collapse_shape=collapse_shape tensor_expand_shape=expand_shape", "linalg."
    ),
    **_moved(
        "linalg",
        """conv_1d_input_nwc_filter_wcf=conv_1d_nwc_wcf conv_2d_input_nhwc_filter_hwcf=conv_2d_nhwc_hwcf
        conv_3d_input_ndhwc_filter_dhwcf=conv_3d_ndhwc_dhwcf conv_2d_nchw=conv_2d_nchw_fchw
        depthwise_conv_2d_input_nhwc_filter_hwc=depthwise_conv_2d_nhwc_hwc
        depthwise_conv_2d_input_nhwc_filter_hwcf=depthwise_conv_2d_nhwc_hwcm
        depthwise_conv1D_nw=depthwise_conv_1d_nwc_wc depthwise_conv2D_nhw=depthwise_conv_2d_nhwc_hwc
        depthwise_conv2D_nhw_q=depthwise_conv_2d_nhwc_hwc_q depthwise_conv2D_nhwc=depthwise_conv_2d_nhwc_hwcm
        depthwise_conv2D_nhwc_q=depthwise_conv_2d_nhwc_hwcm_q matmul_i8_i8_i32=matmul matmul_i16_i16_i32=matmul
        matmul_i32_i32_i32=matmul""",
        "linalg.",
    ),
    **_moved("transform.structured", "tile=tile_using_for masked_vectorize=vectorize", "transform.structured."),
    **_moved("vector", "strided_slice=extract_strided_slice", "vector."),
    **_moved("llvm", "mlir.null=mlir.zero constant=mlir.constant undef=mlir.undef", "llvm."),
}
"""Today's name for each older one. Of several, the first that fits the operands is taken."""

REMOVED: dict[str, str] = {
    "linalg.tiled_loop": "'scf.forall' or 'scf.for'",
    "linalg.subview": "'linalg.slice' or 'memref.subview'",
    "linalg.pooling_max": "'linalg.pooling_nhwc_max' or 'linalg.generic'",
    "linalg.pooling_min": "'linalg.pooling_nhwc_min' or 'linalg.generic'",
    "linalg.pooling_sum": "'linalg.pooling_nhwc_sum' or 'linalg.generic'",
    "linalg.conv_1d_input_ncw_filter_wcf": "'linalg.conv_1d_ncw_fcw' with a transposed filter",
    "linalg.conv_2d_input_nchw_filter_hwcf": "'linalg.conv_2d_nchw_fchw' with a transposed filter",
    "linalg.conv_3d_input_ncdhw_filter_dhwcf": "'linalg.conv_3d_ncdhw_fcdhw' with a transposed filter",
    "vector.reshape": "'vector.shape_cast'",
    "vector.extract_slices": "'vector.extract_strided_slice' for each slice",
    "vector.insert_slices": "'vector.insert_strided_slice' for each slice",
    "vector.tuple": "the vectors themselves",
    "vector.tuple_get": "the vectors themselves",
    "vector.extract_map": "'vector.extract_strided_slice' or 'vector.extract'",
    "vector.insert_map": "'vector.insert_strided_slice' or 'vector.insert'",
    "vector.warp_execute_on_lane_0": "'gpu.warp_execute_on_lane_0'",
    "transform.structured.tile_to_forall_op": "'transform.structured.tile_using_forall', which gives the loop last,",
    "transform.get_closest_isolated_parent": "'transform.get_parent_op' with 'isolated_from_above'",
    "alloc_static": "'memref.alloc'",
    "llvm.mlir.cast": "'builtin.unrealized_conversion_cast'",
}
"""What to write instead of each op that has no counterpart."""

RENAMED_PROPERTIES: dict[str, dict[str, str]] = {
    "func.func": {"type": "function_type"},
    "affine.for": {"lower_bound": "lowerBoundMap", "upper_bound": "upperBoundMap"},
    "vector.extract": {"position": "static_position"},
    "vector.insert": {"position": "static_position"},
    "vector.transpose": {"transp": "permutation"},
}
"""By today's op, today's key for each older one."""

FLOAT_EXTREMA = {"maxf": "maximumf", "minf": "minimumf"}
"""Kinds of atomic update and of parallel reduction."""

RUNTIME_FUNCTIONS: dict[str, str] = {
    **{f"print_{name}": f"print{name.capitalize()}" for name in ("open", "close", "comma", "newline", "flops")},
    **{f"print_{type}": f"print{type.upper()}" for type in ("i64", "u64", "f32", "f64")},
    **{f"print_memref_{type}": f"printMemref{type.upper()}" for type in ("i8", "i32", "i64", "f32", "f64")},
}
"""Today's name for each function of the runner's library."""
