"""Programs compute the same after a script as NumPy says they do."""

import random
import re

import numpy as np
import pytest

import pyopt

ANY = "!transform.any_op"
PACK, UNPACK = '!transform.op<"linalg.pack">', '!transform.op<"linalg.unpack">'


def step(text, results=1, operands=1):
    """`%x = name ...` as an op of `transform.structured` between handles to any ops."""
    names, op = text.split(" = ", 1)
    return f"{names} = transform.structured.{op} : ({', '.join([ANY] * operands)}) -> ({', '.join([ANY] * results)})"


def match(handle, name):
    return step(f'{handle} = match ops{{["{name}"]}} in %root')


def tile(name, sizes, op="tile_using_for", options="", keyword="tile_sizes"):
    count = 1 + (1 if "forall" in op + options else np.count_nonzero(sizes))
    return [match("%op", name), step(f"%tiled:{count} = {op} %op {keyword} {list(sizes)} {options}", count)]


def vectorize(sizes, options=""):
    return [f"transform.structured.vectorize %tiled#0 vector_sizes {list(sizes)} {options} : {ANY}"]


def compiled(program, steps, expect):
    script = "\n".join(steps)
    module = pyopt.parse(f"""{program}
        module attributes {{transform.with_named_sequence}} {{
          transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{
            {script}
            transform.yield
          }}
        }}""")
    pyopt.run_passes(module, "transform-interpreter,transform-erase-schedule")
    assert re.search(expect, str(module), re.DOTALL)
    return pyopt.jit(module, optimization=0).f


def numbers(*shape):
    return np.random.default_rng(len(shape) + sum(shape)).integers(-4, 5, shape).astype(np.float32)


def tensor(shape, dynamic=False):
    return f"tensor<{''.join('?x' if dynamic else f'{size}x' for size in shape)}f32>"


def layer(m, n, k, dynamic):
    """abs(1 + a @ b)"""
    a, b, c = (tensor(shape, dynamic) for shape in ((m, k), (k, n), (m, n)))
    return f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %one = arith.constant 1.0 : f32
      %0 = linalg.fill ins(%one : f32) outs(%c : {c}) -> {c}
      %1 = linalg.matmul ins(%a, %b : {a}, {b}) outs(%0 : {c}) -> {c}
      %2 = linalg.abs ins(%1 : {c}) outs(%c : {c}) -> {c}
      return %2 : {c}
    }}"""


def layer_scripts(x, y, z):
    tiled = tile("linalg.matmul", (x, y, z))
    function = match("%f", "func.func")
    fuse_into = "fuse_into_containing_op {} into %tiled#1".format
    return {
        "for": (tile("linalg.matmul", (x, y, z), options="interchange = [2, 0, 1]"), "scf.for.*linalg.matmul"),
        "forall": (tile("linalg.matmul", (x, y), "tile_using_forall"), "scf.forall.*linalg.matmul"),
        "threads": (
            tile("linalg.matmul", (x + 3, y), "tile_using_forall", keyword="num_threads"),
            "scf.forall.*linalg.matmul",
        ),
        "fuse": (tile("linalg.abs", (x, y), "fuse"), "scf.for.*linalg.fill.*linalg.matmul.*linalg.abs"),
        "fuse-forall": (tile("linalg.abs", (x, y), "fuse", "{use_forall}"), "scf.forall.*linalg.matmul"),
        "fuse-init": (tile("linalg.matmul", (x, y), "fuse"), "scf.for.*linalg.fill"),
        # MLIR fills the accumulator again for each tile of the reduction.
        "fuse-reduction": (tile("linalg.matmul", (x, y, z), "fuse"), "linalg.fill.*scf.for"),
        "fuse-into": (
            [
                *tile("linalg.abs", (x, y), "tile_using_forall"),
                match("%p", "linalg.matmul"),
                step(f"%q:2 = {fuse_into('%p')}", 2, 2),
            ],
            "scf.forall.*linalg.matmul",
        ),
        "fuse-into-init": (
            [
                *tile("linalg.matmul", (x, y), "tile_using_forall"),
                match("%p", "linalg.fill"),
                step(f"%q:2 = {fuse_into('%p')}", 2, 2),
            ],
            "scf.forall.*linalg.fill",
        ),
        "masks": (tiled + vectorize((x, y + 1, z)), "vector.mask.*vector.multi_reduction"),
        "contract": (tiled + vectorize((x + 1, y, z), "{create_named_contraction}"), "vector.mask.*vector.contract"),
        "pad": (
            [
                *tiled,
                step("%padded:3 = pad %tiled#0 {padding_dimensions = [0, 1, 2]}", 3),
                function,
                step("%g = vectorize_children_and_apply_patterns %f {vectorize_padding}"),
            ],
            "vector.contract",
        ),
        "pad-dynamic": (
            [
                match("%op", "linalg.matmul"),
                step(
                    f"%p:3 = pad %op pad_to_multiple_of [{y}, {z}] use_prescribed_tensor_shapes {{padding_dimensions = [1, 2], nofold_flags = [1]}}",
                    3,
                ),
            ],
            "tensor.pad",
        ),
        "pack": ([match("%op", "linalg.matmul"), step(f"%p = pack %op packed_sizes = {[x, y, z]}")], "linalg.unpack"),
    }


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("name", layer_scripts(1, 1, 1))
def test_layer(name, dynamic):
    chance = random.Random(f"{name} {dynamic}")
    shape = [chance.randint(5, 11) for _ in range(3)]
    f = compiled(layer(*shape, dynamic), *layer_scripts(*(chance.randint(2, 4) for _ in range(3)))[name])
    for m, n, k in [shape, (1, 1, 1), (3, 2, 0)] if dynamic else [shape]:
        a, b = numbers(m, k), numbers(k, n)
        np.testing.assert_array_equal(f(a, b, numbers(m, n)), abs(1 + a @ b))


def unary(body, source, result):
    return f"""func.func @f(%a: {source}, %b: {result}) -> {result} {{
      %seven = arith.constant 7.0 : f32
      {body.replace("$A", source).replace("$B", result)}
      return %0 : {result}
    }}"""


def generic(maps, iterators, body):
    spelled = ", ".join(f"affine_map<(i, j) -> ({each})>" for each in maps)
    return f"""%0 = linalg.generic {{indexing_maps = [{spelled}], iterator_types = ["parallel", "{iterators}"]}}
        ins(%a : $A) outs(%b : $B) {{
      ^bb0(%x: f32, %y: f32):
        {body}
        linalg.yield %z : f32
      }} -> $B"""


COPY_AFTER = "%0 = linalg.copy ins(%p : $B) outs(%b : $B) -> $B"
LAYOUT = "outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 2] into %b : $A -> $B"
PLAIN = numbers(10, 7)
PACKED = np.pad(PLAIN, ((0, 2), (0, 1)), constant_values=7).reshape(3, 4, 4, 2).transpose(2, 0, 1, 3).copy()
PACKING, UNPACKING = f"%0 = linalg.pack %a padding_value(%seven : f32) {LAYOUT}", f"%0 = linalg.unpack %a {LAYOUT}"
PADDING = """%0 = tensor.pad %a low[5, 0] high[4, 3] {
    ^bb0(%i: index, %j: index):
      tensor.yield %seven : f32
    } : $A to $B"""
PADDED = np.pad(PLAIN, ((5, 4), (0, 3)), constant_values=7)
POSITIONS = generic(
    ["i, j", "j, i"],
    "parallel",
    """%i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %d = arith.subi %i, %j : index
    %n = arith.index_cast %d : index to i32
    %e = arith.sitofp %n : i32 to f32
    %z = arith.addf %x, %e : f32""",
)
WITH_POSITIONS = (PLAIN + np.subtract.outer(range(10), range(7))).T
ROW_MAXIMA = generic(["i, j", "i"], "reduction", "%z = arith.maximumf %x, %y : f32")
# The division would trap in a lane that is masked off, and `tensor.extract` would read out of bounds.
LOOKUP = generic(
    ["i, j", "i, j"],
    "parallel",
    """%i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %c7 = arith.constant 7 : index
    %left = arith.subi %c7, %j : index
    %q = arith.divui %i, %left : index
    %z = tensor.extract %a[%q, %j] : $A""",
)
LOOKED_UP = np.array([[PLAIN[i // (7 - j), j] for j in range(7)] for i in range(10)])


def fused(producer):
    return f"{producer.replace('%0 =', '%p =')}\n{COPY_AFTER}"


def lower(name, handle, results):
    types = ", ".join(f'!transform.op<"{each}">' for each in results.split())
    return [
        f'%op = transform.structured.match ops{{["linalg.{name}"]}} in %root : ({ANY}) -> {handle}',
        f"transform.structured.lower_{name} %op : ({handle}) -> ({types})",
    ]


GENERIC = [match("%op", "linalg.generic")]
CLEANUP = "{apply_cleanup}"
CASES = {
    "tile pack": (PACKING, PLAIN, PACKED, tile("linalg.pack", (3, 2)), "scf.for"),
    "fuse pack": (fused(PACKING), PLAIN, PACKED, tile("linalg.copy", (3, 2), "fuse"), "scf.for.*linalg.pack"),
    "tile unpack": (UNPACKING, PACKED, PLAIN, tile("linalg.unpack", (3, 3)), "scf.for"),
    "tile unpack aligned": (UNPACKING, PACKED, PLAIN, tile("linalg.unpack", (8, 2)), "scf.for"),
    "fuse unpack at an offset": (
        """%e = tensor.empty() : tensor<10x7xf32>
        %u = linalg.unpack %a outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 2] into %e
          : $A -> tensor<10x7xf32>
        %s = tensor.extract_slice %u[1, 1] [8, 6] [1, 1] : tensor<10x7xf32> to tensor<8x6xf32>
        %p = tensor.cast %s : tensor<8x6xf32> to $B
        """ + COPY_AFTER,
        PACKED, PLAIN[1:9, 1:], tile("linalg.copy", (4, 2), "fuse", CLEANUP), "scf.for.*linalg.unpack",
    ),
    "lower pack": (PACKING, PLAIN, PACKED, lower("pack", PACK, "tensor.pad tensor.expand_shape linalg.transpose"), "transpose"),
    "lower unpack": (
        UNPACKING, PACKED, PLAIN,
        lower("unpack", UNPACK, "tensor.empty linalg.transpose tensor.collapse_shape tensor.extract_slice"), "transpose",
    ),
    "tile pad": (PADDING, PLAIN, PADDED, tile("tensor.pad", (3, 2)), "scf.if"),
    "fuse pad": (fused(PADDING), PLAIN, PADDED, tile("linalg.copy", (4, 3), "fuse"), "scf.for.*tensor.pad"),
    "tile positions": (POSITIONS, PLAIN, WITH_POSITIONS, tile("linalg.generic", (4, 3)), "scf.for"),
    "interchange positions": (
        POSITIONS, PLAIN, WITH_POSITIONS, [*GENERIC, step("%g = interchange %op iterator_interchange = [1, 0]")], "affine.apply",
    ),
    "pack positions": (POSITIONS, PLAIN, WITH_POSITIONS, [*GENERIC, step("%g = pack %op packed_sizes = [4, 2]")], "linalg.pack"),
    "vectorize positions": (POSITIONS, PLAIN, WITH_POSITIONS, tile("linalg.generic", (4, 3)) + vectorize((4, 4)), "vector.step"),
    "vectorize maxima": (
        ROW_MAXIMA, PLAIN - 5, (PLAIN - 5).max(axis=1), tile("linalg.generic", (4, 3)) + vectorize((4, 4)), "<maximumf>",
    ),
    "vectorize lookup": (LOOKUP, PLAIN, LOOKED_UP, tile("linalg.generic", (3, 4)) + vectorize((4, 4)), "vector.gather"),
    "tile window": (
        generic(["i * 2 + j + 1, j + 1", "i, j"], "parallel", "%z = arith.addf %x, %x : f32"),
        PLAIN, 2 * np.array([[PLAIN[2 * i + j + 1, j + 1] for j in range(3)] for i in range(4)]), tile("linalg.generic", (3, 2)), "scf.for",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_one_op(name):
    body, source, expected, steps, expect = CASES[name]
    is_dynamic = "pack" not in name and name != "tile window"
    f = compiled(unary(body, tensor(source.shape, is_dynamic), tensor(expected.shape, is_dynamic)), steps, expect)
    np.testing.assert_array_equal(f(source, np.full(expected.shape, -99, np.float32)), expected)


@pytest.mark.parametrize(
    ("reshape", "source", "result", "sizes"),
    [
        ("expand_shape %a [[0, 1, 2]] output_shape [2, 3, 10]", (60,), (2, 3, 10), (1, 2, 0)),
        ("expand_shape %a [[0, 1, 2]] output_shape [2, 3, 10]", (60,), (2, 3, 10), (1, 2, 4)),
        ("collapse_shape %a [[0, 1], [2]]", (1, 6, 5), (6, 5), (4, 2)),
    ],
)
def test_fusion_through_reshapes(reshape, source, result, sizes):
    body = f"%n = linalg.negf ins(%a : $A) outs(%a : $A) -> $A\n%p = tensor.{reshape.replace('%a', '%n')} : $A into $B\n{COPY_AFTER}"
    f = compiled(unary(body, tensor(source), tensor(result)), tile("linalg.copy", sizes, "fuse", CLEANUP), "scf.for")
    np.testing.assert_array_equal(f(numbers(*source), numbers(*result)), -numbers(*source).reshape(result))


def test_convolution_is_vectorized_only_with_a_window_of_one():
    a, w, c = tensor((9,)), tensor((3,)), tensor((7,))
    program = f"""func.func @f(%a: {a}, %w: {w}, %c: {c}) -> {c} {{
      %0 = linalg.conv_1d ins(%a, %w : {a}, {w}) outs(%c : {c}) -> {c}
      return %0 : {c}
    }}"""
    with pytest.raises(pyopt.Error, match="a subscript is not one loop"):
        compiled(program, tile("linalg.conv_1d", (4, 0)) + vectorize((4, 3)), "")
    f = compiled(program, tile("linalg.conv_1d", (4, 1)) + vectorize((4, 1)), "vector.multi_reduction")
    np.testing.assert_array_equal(
        f(numbers(9), numbers(3), numbers(7)), numbers(7) + np.correlate(numbers(9), numbers(3))
    )


def test_softmax_by_rows():
    program = unary("%0 = linalg.softmax dimension(1) ins(%a : $A) outs(%b : $B) -> $B", *[tensor((10, 7))] * 2)
    f = compiled(program, tile("linalg.softmax", (4,)), "scf.for")
    np.testing.assert_allclose(f(PLAIN, PLAIN), np.exp(PLAIN) / np.exp(PLAIN).sum(axis=1, keepdims=True), rtol=1e-5)


@pytest.mark.parametrize(
    ("kind", "source", "result", "sizes"),
    [
        ("filter", (3, 3, 3, 5), (6, 6, 5, 3), (2, 0, 0, 2)),
        ("input", (2, 14, 10, 3), (6, 6, 3, 2, 2, 3), (0, 0, 2, 1, 1, 2)),
        ("input", (2, 1, 10, 3), (1, 6, 1, 2, 2, 3), (0, 0, 2, 1, 1, 2)),
        ("output", (6, 6, 3, 2, 2, 3), (2, 12, 8, 3), (0, 0, 2, 1, 1, 2)),
    ],
)
def test_winograd_tiles(kind, source, result, sizes):
    name = f"linalg.winograd_{kind}_transform"
    program = unary(f"%0 = {name} fmr(F_4_3) ins(%a : $A) outs(%b : $B) -> $B", tensor(source), tensor(result))
    arguments = numbers(*source), numbers(*result)
    whole = pyopt.jit(program, optimization=0).f(*arguments)
    np.testing.assert_allclose(compiled(program, tile(name, sizes), "scf.for")(*arguments), whole, atol=1e-4)


def test_kernel_on_buffers():
    """Tiles, vectorizes, hoists the accumulator, lowers to outer products and unrolls."""
    a, b, c = "memref<8x12xf32>", "memref<12x16xf32>", "memref<8x16xf32>"
    program = f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) {{
      linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c})
      return
    }}"""
    steps = [
        *tile("linalg.matmul", (4, 8, 1)),
        match("%f", "func.func"),
        step("%g = vectorize_children_and_apply_patterns %f"),
        f'%h = transform.apply_registered_pass "fold-memref-alias-ops" to %g : ({ANY}) -> {ANY}',
        step("%i = hoist_redundant_vector_transfers %h"),
        f"transform.apply_patterns to %i {{ transform.apply_patterns.vector.lower_contraction }} : {ANY}",
        match("%product", "vector.outerproduct"),
        f"%loop = transform.get_parent_op %product : ({ANY}) -> {ANY}",
        f"transform.loop.unroll %loop {{factor = 5}} : {ANY}",
    ]
    left, right, sums = numbers(8, 12), numbers(12, 16), numbers(8, 16)
    compiled(program, steps, r"iter_args.*vector<4x8xf32>.*vector.outerproduct")(left, right, sums)
    np.testing.assert_array_equal(sums, numbers(8, 16) + left @ right)
