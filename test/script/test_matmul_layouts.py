"""Matmuls compute what NumPy says, however their operands are laid out."""

import itertools
import random

import numpy as np
import pytest
from script.layout_programs import (
    ELEMENTS,
    TYPES,
    after_passes,
    after_patterns,
    after_script,
    numbers,
    one_op,
    same,
    type_of,
)

import pyopt


def matmul_operands(types, batch=()):
    narrow, wide = types
    return numbers((*batch, 7, 10), narrow), numbers((*batch, 10, 6), narrow), numbers((*batch, 7, 6), wide)


def product(a, b, c):
    return c + a.astype(c.dtype) @ b.astype(c.dtype)


@pytest.mark.parametrize("seed", range(12))
def test_block_pack(seed):
    choose = random.Random(seed)
    batch, dynamic = (2,) * (seed % 3 == 0), seed % 2 == 1
    a, b, c = matmul_operands(TYPES[seed // 3], batch)
    options = [
        f"block-factors={choose.randint(1, 8)},{choose.randint(1, 8)},{choose.randint(1, 8)}",
        "mnk-order={},{},{}".format(*choose.sample(range(3), 3)),
        "mnk-padded-multiples={},{},{}".format(*choose.choices([0, 0, 4], k=3)),
        *(f"{x}-transpose-{y}-blocks={choose.randint(0, 1)}" for x in ("lhs", "rhs") for y in ("outer", "inner")),
    ]
    program = one_op("linalg.batch_matmul" if batch else "linalg.matmul", (a, b, c), dynamic)
    f = after_passes(program, f"linalg-block-pack-matmul{{{' '.join(options)}}}", "linalg.unpack", "matmul")
    same(f(a, b, c), product(a, b, c))


@pytest.mark.parametrize(
    "passes", ["mnk-order=0,0,1", "mnk-order=0,1", "mnk-padded-multiples=4", "block-factors=-1,2,2"]
)
def test_block_pack_refuses_wrong_options(passes):
    module = pyopt.parse(one_op("linalg.matmul", matmul_operands(TYPES[0])))
    with pytest.raises(ValueError, match=passes.partition("=")[0]):
        pyopt.run_passes(module, f"linalg-block-pack-matmul{{{passes}}}")


def test_block_pack_without_factors_says_so():
    module = pyopt.parse(one_op("linalg.matmul", matmul_operands(TYPES[0])))
    with pytest.warns(UserWarning, match="three 'block-factors'"):
        pyopt.run_passes(module, "linalg-block-pack-matmul")
    assert "linalg.matmul" in str(module)


def test_a_rounded_up_tile_of_an_empty_loop():
    a, b, c = numbers((3, 0)), numbers((0, 2)), numbers((3, 2))
    steps = """S.pack_greedily %op matmul_packed_sizes = [2, 2, 0] matmul_padded_sizes_next_multiple_of = [0, 0, 4]
               matmul_inner_dims_order = [0, 1, 2] : (@) -> @"""
    same(after_script(one_op("linalg.matmul", (a, b, c), True), steps, "linalg.pack")(a, b, c), c)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(
    "getter", ["get_producer_of_operand %p[1]", "get_producer_of_operand %p[2]", "get_consumers_of_result %p[0]"]
)
def test_pack_transpose(getter, dynamic):
    a, b, c = matmul_operands(TYPES[1], (2,))
    steps = f"""%p = S.pack %op packed_sizes = [2, 3, 4, 5] : (@) -> @
      %t = transform.{getter} : (@) -> @
      S.pack_transpose %t with_compute_op(%p) outer_perm = [1, 2, 0] inner_perm = [2, 0, 1] : (@, @) -> (@, @, @)"""
    f = after_script(one_op("linalg.batch_matmul", (a, b, c), dynamic), steps, r"outer_dims_perm = \[1, 2, 0\]")
    same(f(a, b, c), product(a, b, c))


@pytest.mark.parametrize(("side", "batch"), list(itertools.product(["lhs", "rhs"], [(), (2,)])))
def test_transpose_matmul_keeps_the_cast(side, batch):
    a, b, c = matmul_operands(TYPES[1], batch)
    name = f"linalg.{'batch_' * len(batch)}matmul {{cast = #linalg.type_fn<cast_unsigned>}}"
    program = one_op(name, (a, b, c), side == "lhs")
    f = after_script(program, f"S.transpose_matmul %op <{side}> : (@) -> @", "linalg.transpose.*matmul indexing_maps")
    same(f(a, b, c), product(a.view(np.uint8), b.view(np.uint8), c))


@pytest.mark.parametrize(("types", "dynamic", "order"), [(TYPES[0], False, "%p, %c"), (TYPES[1], True, "%c, %p")])
def test_fold_add(types, dynamic, order):
    arrays = a, b, c = matmul_operands(types)
    ta, tb, tc = (type_of(array, dynamic) for array in arrays)
    element = ELEMENTS[types[1]]
    program = f"""func.func @f(%a: {ta}, %b: {tb}, %c: {tc}) -> {tc} {{
      %zero = arith.constant {c.dtype.type(0)} : {element}
      %zeros = linalg.fill ins(%zero : {element}) outs(%c : {tc}) -> {tc}
      %p = linalg.matmul ins(%a, %b : {ta}, {tb}) outs(%zeros : {tc}) -> {tc}
      %sum = linalg.add ins({order} : {tc}, {tc}) outs(%zeros : {tc}) -> {tc}
      return %sum : {tc}
    }}"""
    same(after_patterns(program, "linalg.fold_add_into_dest", "matmul", "linalg.add|fill")(a, b, c), product(a, b, c))


@pytest.mark.parametrize("method", ["reshapes", "slices"])
def test_fold_unit_dims(method):
    a, b, c = numbers((1, 5), "int8"), numbers((5, 3), "int8"), numbers((1, 3), "int32")
    steps = f"""S.generalize %op : (@) -> @
      %f = S.match ops{{["func.func"]}} in %root : (@) -> @
      transform.apply_patterns to %f {{ transform.apply_patterns.linalg.fold_unit_extent_dims_via_{method} }} : @"""
    same(
        after_script(one_op("linalg.matmul", (a, b, c)), steps, r'\["parallel", "reduction"\]')(a, b, c),
        product(a, b, c),
    )
