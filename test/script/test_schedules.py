"""Whole schedules, of the kinds that MLIR's tutorial teaches, compute what NumPy does."""

import re

import numpy as np
from script.test_values import ANY, layer, match, numbers, step

import pyopt

PARAM, VALUES = "!transform.param<i64>", "!transform.any_value"


def sequence(name, steps, arguments=("%root",), mode="readonly", gives=()):
    listed = ", ".join(f"{each}: {ANY} {{transform.{mode}}}" for each in arguments)
    types = ", ".join([ANY] * len(gives))
    end = f"transform.yield {', '.join(gives)}{f' : {types}' if gives else ''}"
    return "\n".join([f"transform.named_sequence {name}({listed}) -> ({types}) {{", *steps, end, "}"])


def main(*steps, arguments=("%root",)):
    return sequence("@__transform_main", steps, arguments, "consumed")


def scheduled(program, sequences, expect, options=""):
    module = pyopt.parse(f"{program}\nmodule attributes {{transform.with_named_sequence}} {{ {' '.join(sequences)} }}")
    pyopt.run_passes(module, f"transform-interpreter{{{options}}},transform-erase-schedule")
    assert re.search(expect, str(module), re.DOTALL)
    return pyopt.jit(module, optimization=0).f


def tile(results, target, sizes):
    return step(f"{results} = tile_using_forall {target} tile_sizes {sizes}", 2)


def fuse(results, producer, loop):
    return step(f"{results} = fuse_into_containing_op {producer} into {loop}", 2, 2)


def patterns(target, *names):
    sets = "\n".join(f"transform.apply_patterns.{name}" for name in names)
    return f"transform.apply_patterns to {target} {{ {sets} }} : {ANY}"


def assert_is_layer(function, m, n, k):
    a, b = numbers(m, k), numbers(k, n)
    np.testing.assert_array_equal(function(a, b, numbers(m, n)), abs(1 + a @ b))


def test_bound_arguments_are_tiled_twice_fused_and_outlined():
    steps = main(
        tile("%part, %outer", "%last", [6, 4]),
        fuse("%product, %outer2", "%matmul", "%outer"),
        fuse("%start, %outer3", "%fill", "%outer2"),
        tile("%small, %inner", "%product", [2, 2]),
        fuse("%small_start, %inner2", "%start", "%inner"),
        f'transform.loop.outline %inner2 {{func_name = "kernel"}} : ({ANY}) -> ({ANY}, {ANY})',
        arguments=("%root", "%fill", "%matmul", "%last"),
    )
    bound = "debug-bind-trailing-args=linalg.fill,linalg.matmul,linalg.abs"
    expect = "func @kernel.*linalg.fill.*linalg.matmul.*func @f.*scf.forall.*call @kernel.*linalg.abs"
    assert_is_layer(scheduled(layer(12, 8, 5, False), [steps], expect, bound), 12, 8, 5)


IS_PRODUCT = f"""transform.match.structured %op : {ANY} {{
    ^bb0(%each: {ANY}):
      transform.match.structured.input %each[all] {{projected_permutation}} : {ANY}
      transform.match.structured.body %each {{contraction = ["arith.mulf", "arith.addf"]}} : {ANY}
      %roles:4 = transform.match.structured.classify_contraction_dims %each : ({ANY}) -> ({", ".join([PARAM] * 4)})
      %count = transform.num_associations %roles#3 : ({PARAM}) -> {PARAM}
      %one = transform.param.constant 1 -> {PARAM}
      transform.match.param.cmpi eq %count, %one : {PARAM}
    }}"""


def test_a_chain_is_matched_from_its_end_and_rewritten():
    chain = [
        f'transform.match.operation_name %last ["linalg.abs"] : {ANY}',
        f"%op = transform.get_producer_of_operand %last[0] : ({ANY}) -> {ANY}",
        IS_PRODUCT,
    ]
    action = [tile("%part, %loop", "%last", [4, 3]), fuse("%fused, %loop2", "%op", "%loop")]
    sequences = [
        sequence("@chain", chain, ["%last"], gives=["%op", "%last"]),
        sequence("@fuse", action, ["%op", "%last"], "consumed"),
        main(f"transform.foreach_match in %root @chain -> @fuse : ({ANY}) -> {ANY}"),
    ]
    assert_is_layer(scheduled(layer(7, 8, 5, True), sequences, "scf.forall.*linalg.matmul.*linalg.abs"), 7, 8, 5)


def test_matched_tiles_become_calls_of_a_kernel_whose_signature_then_changes():
    any_size = "tensor<?x?xf32>"
    kernel = f"""func.func private @kernel(%a: {any_size}, %b: {any_size}, %c: {any_size}) -> {any_size} {{
      %0 = linalg.matmul ins(%a, %b : {any_size}, {any_size}) outs(%c : {any_size}) -> {any_size}
      return %0 : {any_size}
    }}"""
    action = [
        tile("%part, %loop", "%op", [2, 4]),
        f"%in = transform.get_operand %part[all] : ({ANY}) -> {VALUES}",
        f"%out = transform.get_result %part[all] : ({ANY}) -> {VALUES}",
        "transform.func.cast_and_call @kernel(%in) -> %out before %part {",
        f"transform.type_conversion.tensor.cast_shape_dynamic_dims }} : ({ANY}, {VALUES}, {VALUES}) -> {ANY}",
    ]
    steps = main(
        step('%f = match attributes {sym_name = "f"} in %root'),
        f"%g = transform.foreach_match in %f @product -> @call : ({ANY}) -> {ANY}",
        f"transform.apply_dce to %g : {ANY}",
        "transform.func.replace_func_signature @kernel args_interchange = [1, 2, 0] results_interchange = [0]",
        f"at %root {{adjust_func_calls}} : ({ANY}) -> ({ANY}, {ANY})",
    )
    sequences = [
        sequence("@product", [IS_PRODUCT], ["%op"], gives=["%op"]),
        sequence("@call", action, ["%op"], "consumed"),
    ]
    function = scheduled(kernel + layer(4, 8, 3, False), [*sequences, steps], r"ins\(%arg2, %arg0 .*call @kernel")
    assert_is_layer(function, 4, 8, 3)


def test_merged_arguments_keep_their_values():
    program = """func.func private @g(%a: i32, %b: i32, %c: i32) -> i32 {
      %0 = arith.muli %a, %c : i32
      %1 = arith.subi %0, %b : i32
      return %1 : i32
    }
    func.func @f(%x: i32, %y: i32) -> i32 {
      %0 = call @g(%y, %x, %y) : (i32, i32, i32) -> i32
      return %0 : i32
    }"""
    steps = main(f"transform.func.deduplicate_func_args @g at %root : ({ANY}) -> ({ANY}, {ANY})")
    assert scheduled(program, [steps], r"call @g\(%arg1, %arg0\)")(3, 5) == 22


def test_a_script_converts_a_body_to_llvm():
    program = """func.func @f(%m: memref<8xf32>) -> f32 {
      %c0 = arith.constant 0 : index
      %c4 = arith.constant 4 : index
      %c8 = arith.constant 8 : index
      %zero = arith.constant 0.0 : f32
      %sum = scf.for %i = %c0 to %c8 step %c4 iter_args(%old = %zero) -> f32 {
        %row = vector.load %m[%i] : memref<8xf32>, vector<4xf32>
        %new = vector.reduction <add>, %row, %old : vector<4xf32> into f32
        scf.yield %new : f32
      }
      return %sum : f32
    }"""
    names = ["scf.scf_to_control_flow", "vector.vector_to_llvm", 'dialect_to_llvm "arith"', 'dialect_to_llvm "cf"']
    steps = main(
        match("%f", "func.func"),
        "transform.apply_conversion_patterns to %f {",
        *(f"transform.apply_conversion_patterns.{name}" for name in names),
        "} with type_converter { transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter }",
        f'{{legal_dialects = ["func", "llvm"]}} : {ANY}',
    )
    assert scheduled(program, [steps], "llvm.cond_br.*llvm.load")(numbers(8)) == numbers(8).sum()


CONVOLUTION = """!image = tensor<2x5x8x3xf32>
!filter = tensor<2x3x3x8xf32>
!out = tensor<2x4x6x8xf32>
func.func @f(%image: !image, %filter: !filter, %bias: tensor<8xf32>, %out: !out) -> !out {
  %empty = tensor.empty() : !out
  %0 = linalg.broadcast ins(%bias : tensor<8xf32>) outs(%empty : !out) dimensions = [0, 1, 2]
  %1 = linalg.conv_2d_nhwc_hwcf ins(%image, %filter : !image, !filter) outs(%0 : !out) -> !out
  %2 = linalg.abs ins(%1 : !out) outs(%out : !out) -> !out
  return %2 : !out
}"""

TO_VECTORS = [
    match("%bias", "linalg.broadcast"),
    match("%named", "linalg.conv_2d_nhwc_hwcf"),
    match("%last", "linalg.abs"),
    step("%conv = generalize %named"),
    tile("%column, %outer", "%last", [0, 0, 0, 4]),
    tile("%part, %inner", "%column", [1, 1, 3, 0]),
    fuse("%conv2, %outer2", "%conv", "%outer"),
    fuse("%conv3, %inner2", "%conv2", "%inner"),
    fuse("%bias2, %outer3", "%bias", "%outer2"),
    fuse("%bias3, %inner3", "%bias2", "%inner2"),
    match("%f", "func.func"),
    patterns("%f"),
    step("%parts:4 = tile_reduction_using_for %conv3 by tile_sizes = [0, 0, 0, 0, 1, 1, 1]", 4),
    step("%generic = generalize %bias3"),
    patterns("%f", "canonicalization", "linalg.tiling_canonicalization"),
    f"transform.apply_cse to %f : {ANY}",
    step("%loops = match interface{LoopLikeInterface} in %root"),
    f"transform.apply_licm to %loops : {ANY}",
    patterns("%f", "linalg.fold_unit_extent_dims_via_reshapes"),
    step("%g = vectorize_children_and_apply_patterns %f"),
    patterns("%g", "canonicalization", "tensor.fold_tensor_subset_ops_into_vector_transfers"),
    step("%h = hoist_redundant_vector_transfers %g"),
]


def assert_is_convolution(function):
    image, filter, bias = numbers(2, 5, 8, 3), numbers(2, 3, 3, 8), numbers(8)
    windows = np.lib.stride_tricks.sliding_window_view(image, (2, 3), (1, 2))
    expected = abs(bias + np.einsum("nyxchw,hwcf->nyxf", windows, filter))
    np.testing.assert_array_equal(function(image, filter, bias, numbers(2, 4, 6, 8)), expected)


def test_a_convolution_is_fused_and_vectorized():
    expect = r"scf.forall.*scf.forall.*scf.for .*vector<3x4xf32>.*math.absf"
    assert_is_convolution(scheduled(CONVOLUTION, [main(*TO_VECTORS)], expect))


def test_a_vectorized_convolution_is_bufferized_and_lowered():
    lowering = [
        f"%module = transform.bufferization.one_shot_bufferize %root : ({ANY}) -> {ANY}",
        step('%k = match ops{["func.func"]} in %module'),
        patterns("%k", "canonicalization"),
        patterns(
            "%k",
            "vector.lower_contraction lowering_strategy = parallelarith",
            "vector.lower_transfer max_transfer_rank = 1",
            "vector.lower_transpose lowering_strategy = eltwise",
            "vector.lower_shape_cast",
        ),
        patterns("%k", "vector.transfer_to_scf", "memref.alloc_to_alloca"),
        f"transform.bufferization.buffer_loop_hoisting %k : {ANY}",
        patterns("%k", "memref.fold_memref_alias_ops", "canonicalization"),
    ]
    assert_is_convolution(scheduled(CONVOLUTION, [main(*TO_VECTORS, *lowering)], "memref.alloca.*vector.load"))
