"""The steps on tensors, pads and promoted buffers keep what a program computes."""

import random
import re
import warnings

import numpy as np
import pytest

import pyopt

ANY = "!transform.any_op"


def step(text, results=1, operands=1):
    """`%x = name ...` as an op of the transform dialect between handles to any ops."""
    names, op = text.split(" = ", 1)
    return f"{names} = transform.{op} : ({', '.join([ANY] * operands)}) -> ({', '.join([ANY] * results)})"


def match(name, handle="%op"):
    return step(f'{handle} = structured.match ops{{["{name}"]}} in %root')


def tile(name, sizes):
    count = 1 + np.count_nonzero(sizes)
    return [match(name), step(f"%tiled:{count} = structured.tile_using_for %op tile_sizes {list(sizes)}", count)]


def patterns(name):
    apply = f"transform.apply_patterns to %f {{ transform.apply_patterns.tensor.{name} }} : {ANY}"
    return [match("func.func", "%f"), apply]


def rewritten(program, steps):
    """`steps` may also be the name of a pass."""
    if isinstance(steps, str):
        module = pyopt.parse(program)
        pyopt.run_passes(module, steps)
        return module
    script = "\n".join(steps)
    module = pyopt.parse(f"""{program}
        module attributes {{transform.with_named_sequence}} {{
          transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{
            {script}
            transform.yield
          }}
        }}""")
    pyopt.run_passes(module, "transform-interpreter,transform-erase-schedule")
    return module


def compiled(program, steps, expect="", gone=None):
    module = rewritten(program, steps)
    assert re.search(expect, str(module), re.DOTALL)
    assert gone is None or gone not in str(module)
    return pyopt.jit(module, optimization=0).f


def numbers(*shape, seed=0):
    return np.random.default_rng(seed + sum(shape)).integers(-4, 5, shape).astype(np.float32)


def shaped(shape, dynamic=False, kind="tensor"):
    return f"{kind}<{''.join('?x' if dynamic else f'{size}x' for size in shape)}f32>"


def function(arguments, body, result):
    return f"func.func @f({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


same = np.testing.assert_array_equal


# Patterns


def test_transfers_skip_slices():
    program = function(
        "%t: tensor<4x5x6xf32>, %d: tensor<5x3x4xf32>, %i: index",
        """%c1 = arith.constant 1 : index
        %c0 = arith.constant 0 : index
        %zero = arith.constant 0.0 : f32
        %s = tensor.extract_slice %t[%i, 2, 1] [3, 1, 5] [1, 1, 1] : tensor<4x5x6xf32> to tensor<3x5xf32>
        %m = vector.create_mask %i, %i : vector<2x3xi1>
        %v = vector.mask %m { vector.transfer_read %s[%c1, %i], %zero {in_bounds = [true, true]}
          : tensor<3x5xf32>, vector<2x3xf32> } : vector<2x3xi1> -> vector<2x3xf32>
        %u = vector.transfer_read %s[%c1, %i], %zero {in_bounds = [true, true]} : tensor<3x5xf32>, vector<2x3xf32>
        %sum = arith.addf %u, %v : vector<2x3xf32>
        %e = tensor.empty() : tensor<2x3xf32>
        %w = vector.transfer_write %sum, %e[%c0, %c0] {in_bounds = [true, true]} : vector<2x3xf32>, tensor<2x3xf32>
        %g = tensor.empty() : tensor<2x1x3xf32>
        %x = tensor.insert_slice %w into %g[0, 0, 0] [2, 1, 3] [1, 1, 1] : tensor<2x3xf32> into tensor<2x1x3xf32>
        %r = tensor.insert_slice %x into %d[2, %i, 1] [2, 1, 3] [1, 1, 1] : tensor<2x1x3xf32> into tensor<5x3x4xf32>""",
        "tensor<5x3x4xf32>",
    )
    t, d = numbers(4, 5, 6), numbers(5, 3, 4)
    expected = d.copy()
    expected[2:4, 1, 1:4] = t[2:4, 2, 2:5]
    expected[2, 1, 1] *= 2
    same(compiled(program, "fold-tensor-subset-ops", gone="_slice")(t, d, 1), expected)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("dim", [0, 1])
@pytest.mark.parametrize("steps", [patterns("decompose_concat"), "reify-result-shapes"])
def test_concat(dynamic, dim, steps):
    arrays = [numbers(*(size if at == dim else 3 for at in range(2))) for size in (2, 4, 0)]
    types = [shaped(array.shape, dynamic and at != 1) for at, array in enumerate(arrays)]
    body = f"%r = tensor.concat dim({dim}) %a, %b, %c : ({', '.join(types)}) -> tensor<?x?xf32>"
    program = function("%a: {}, %b: {}, %c: {}".format(*types), body, "tensor<?x?xf32>")
    expect = "tensor.cast" if isinstance(steps, str) else "tensor.insert_slice"
    same(compiled(program, steps, expect)(*arrays), np.concatenate(arrays, dim))


@pytest.mark.parametrize("seed", range(6))
def test_padded_constants(seed):
    choose = random.Random(seed)
    shape = [choose.randint(1, 3) for _ in range(seed % 3 + 1)]
    low, high = ([choose.randint(0, 2) for _ in shape] for _ in range(2))
    source = numbers(*shape) if seed else np.full(shape, 3, np.float32)
    expected = np.pad(source, list(zip(low, high)), constant_values=7)
    indices = ", ".join(f"%i{dim}: index" for dim in range(len(shape)))
    body = f"""%t = arith.constant dense<{source.tolist()}> : {shaped(shape)}
        %c = arith.constant 7.0 : f32
        %r = tensor.pad %t low{low} high{high} {{ ^bb0({indices}): tensor.yield %c : f32 }}
          : {shaped(shape)} to {shaped(expected.shape)}"""
    program = function("", body, shaped(expected.shape))
    same(compiled(program, patterns("rewrite_as_constant"), gone="tensor.pad")(), expected)


def test_slices_do_the_work_of_reshapes():
    program = function(
        "%t: tensor<3x4x5xf32>, %d: tensor<4x4x4xf32>, %n: index",
        """%s = tensor.extract_slice %t[1, 1, 0] [1, %n, 2] [1, 1, 2] : tensor<3x4x5xf32> to tensor<1x?x2xf32>
        %c = tensor.collapse_shape %s [[0, 1], [2]] : tensor<1x?x2xf32> into tensor<?x2xf32>
        %a = math.absf %c : tensor<?x2xf32>
        %e = tensor.expand_shape %a [[0], [1, 2]] output_shape [%n, 1, 2] : tensor<?x2xf32> into tensor<?x1x2xf32>
        %r = tensor.insert_slice %e into %d[1, 2, 1] [%n, 1, 2] [1, 1, 1] : tensor<?x1x2xf32> into tensor<4x4x4xf32>""",
        "tensor<4x4x4xf32>",
    )
    t, d = numbers(3, 4, 5), numbers(4, 4, 4)
    expected = d.copy()
    expected[1:4, 2, 1:3] = abs(t[1, 1:4, 0:3:2])
    same(compiled(program, patterns("reassociative_reshape_folding"), gone="_shape")(t, d, 3), expected)


def test_rank_expansions_go():
    program = function(
        "%t: tensor<3x4x5xf32>, %n: index",
        """%s = tensor.extract_slice %t[2, 1, 0] [1, %n, 5] [1, 1, 1] : tensor<3x4x5xf32> to tensor<?x5xf32>
        %e = tensor.empty(%n) : tensor<1x?x5xf32>
        %r = tensor.insert_slice %s into %e[0, 0, 0] [1, %n, 5] [1, 1, 1] : tensor<?x5xf32> into tensor<1x?x5xf32>""",
        "tensor<1x?x5xf32>",
    )
    t = numbers(3, 4, 5)
    f = compiled(program, patterns("drop_redundant_insert_slice_rank_expansion"), gone="insert_slice")
    same(f(t, 2), t[2:3, 1:3])


def test_slices_of_empty_tensors_keep_their_shape():
    program = function(
        "%n: index, %v: f32",
        """%e = tensor.empty(%n) : tensor<?x2x3xf32>
        %c = tensor.collapse_shape %e [[0, 1], [2]] : tensor<?x2x3xf32> into tensor<?x3xf32>
        %j = tensor.concat dim(0) %c, %c : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
        %r = linalg.fill ins(%v : f32) outs(%j : tensor<?x3xf32>) -> tensor<?x3xf32>""",
        "tensor<?x3xf32>",
    )
    same(compiled(program, patterns("fold_tensor_empty"), gone="concat")(5, 2.0), np.full((20, 3), 2))


# Padding


def matmul(m, n, k, dynamic, kind="tensor"):
    a, b, c = (shaped(shape, dynamic, kind) for shape in ((m, k), (k, n), (m, n)))
    arguments, op = f"%a: {a}, %b: {b}, %c: {c}", f"linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c})"
    if kind == "memref":
        return f"func.func @f({arguments}) {{\n{op}\nreturn\n}}"
    return function(arguments, f"%r = {op} -> {c}", c)


def check_matmul(f, m, n, k):
    a, b, c = numbers(m, k), numbers(k, n, seed=1), numbers(m, n, seed=2)
    expected = a @ b + c
    result = f(a, b, c)
    same(c if result is None else result, expected)


def padded_tiles(operand, sizes=(4, 3, 5)):
    options = '{padding_dimensions = [0, 1, 2], nofold_flags = [1, 1, 1], copy_back_op = "none"}'
    return [
        *tile("linalg.matmul", sizes),
        step(f"%padded:3 = structured.pad %tiled#0 {options}", 3),
        step(f"%pad = get_producer_of_operand %padded#0[{operand}]"),
    ]


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(
    ("operand", "how"), [(0, "1 loops"), (0, "3 loops"), (1, "2 loops"), (1, "9 loops, transpose by [1, 0]")]
)
def test_hoisted_inputs(dynamic, operand, how):
    steps = [*padded_tiles(operand), step(f"%new = structured.hoist_pad %pad by {how}")]
    f = compiled(matmul(9, 7, 11, dynamic), steps, r"tensor.empty\(%.*tensor.pad.*linalg.matmul")
    for sizes in [(9, 7, 11), (1, 1, 1), (4, 3, 0)][: 3 if dynamic else 1]:
        check_matmul(f, *sizes)


@pytest.mark.parametrize("dynamic", [False, True])
def test_hoisted_accumulator(dynamic):
    """MLIR slices the padded result at the tile's offset in the whole."""
    steps = [
        *padded_tiles(2),
        f"transform.apply_licm to %tiled#3 : {ANY}",
        step("%new = structured.hoist_pad %pad by 1 loops"),
    ]
    f = compiled(matmul(9, 7, 11, dynamic), steps, r"iter_args\(.*= %padded\w*\) -> \(.*tensor<4x3xf32>\)")
    for sizes in [(9, 7, 11), (5, 4, 0)][: 1 + dynamic]:
        check_matmul(f, *sizes)


def test_transposed_tiles_of_three_dimensions():
    """MLIR transposes back by the same permutation, and not by its inverse."""
    t = "tensor<5x3x4xf32>"
    program = function(f"%a: {t}, %c: {t}", f"%r = linalg.abs ins(%a : {t}) outs(%c : {t}) -> {t}", t)
    steps = [
        *tile("linalg.abs", (2, 2, 3)),
        step("%padded:3 = structured.pad %tiled#0 {padding_dimensions = [0, 1, 2]}", 3),
        step("%pad = get_producer_of_operand %padded#0[0]"),
        step("%new = structured.hoist_pad %pad by 2 loops, transpose by [1, 2, 0]"),
    ]
    a = numbers(5, 3, 4)
    same(compiled(program, steps, "linalg.transpose")(a, a), abs(a))


def test_packed_tiles_of_a_triangular_nest():
    program = function(
        "%t: tensor<?xf32>, %first: index, %n: index",
        """%c0 = arith.constant 0 : index
        %c2 = arith.constant 2 : index
        %zero = arith.constant 0.0 : f32
        %init = arith.constant dense<0.0> : tensor<2xf32>
        %r = scf.for %i = %first to %n step %c2 iter_args(%x = %init) -> tensor<2xf32> {
          %inner = scf.for %j = %c0 to %i step %c2 iter_args(%y = %x) -> tensor<2xf32> {
            %size = affine.min affine_map<(i, j) -> (i - j, 2)>(%i, %j)
            %rest = affine.apply affine_map<(s) -> (2 - s)>(%size)
            %s = tensor.extract_slice %t[%j] [%size] [1] : tensor<?xf32> to tensor<?xf32>
            %p = tensor.pad %s low[0] high[%rest] { ^bb0(%k: index): tensor.yield %zero : f32 }
              : tensor<?xf32> to tensor<2xf32>
            %sum = arith.addf %y, %p : tensor<2xf32>
            scf.yield %sum : tensor<2xf32>
          }
          scf.yield %inner : tensor<2xf32>
        }""",
        "tensor<2xf32>",
    )
    f = compiled(program, [match("tensor.pad"), step("%new = structured.hoist_pad %op by 2 loops")], r"\?x\?x2xf32")
    t = numbers(9)
    for first, n in (1, 9), (8, 2), (0, 0):
        same(f(t, first, n), [sum(t[lane:i:2].sum() for i in range(first, n, 2)) for lane in range(2)])


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("sizes", ["[12, 0, 16]", "[4, 2, 3] pad_to_multiple_of", "[0, 8] pad_to_multiple_of"])
@pytest.mark.parametrize("is_tiled", [False, True])
def test_padded_loops(dynamic, sizes, is_tiled):
    steps = tile("linalg.matmul", (4, 0, 5)) if is_tiled else [match("linalg.matmul", "%tiled")]
    steps.append(step(f"%padded:2 = structured.pad_tiling_interface %tiled#0 to padding_sizes {sizes}", 2))
    check_matmul(compiled(matmul(9, 7, 11, dynamic), steps, "tensor.pad"), 9, 7, 11)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(("length", "stride"), [(9, 1), (9, 2), (10, 2), (14, 3)])
def test_padded_windows(dynamic, length, stride):
    """With a stride, the input may be longer than even the padded loops reach."""
    count = (length - 3) // stride + 1
    a, w, c = shaped((1, length, 2), dynamic), "tensor<3x2x2xf32>", shaped((1, count, 2), dynamic)
    op = f"linalg.conv_1d_nwc_wcf {{strides = dense<{stride}> : tensor<1xi64>}} ins(%a, %w : {a}, {w}) outs(%c : {c})"
    program = function(f"%a: {a}, %w: {w}, %c: {c}", f"%r = {op} -> {c}", c)
    pad = step("%p:2 = structured.pad_tiling_interface %op to padding_sizes [0, 4, 0, 0, 4] pad_to_multiple_of", 2)
    image, weights, init = numbers(1, length, 2), numbers(3, 2, 2), numbers(1, count, 2)
    expected = init + sum(image[:, k::stride][:, :count] @ weights[k] for k in range(3))
    same(compiled(program, [match("linalg.conv_1d_nwc_wcf"), pad], "tensor.pad")(image, weights, init), expected)


def test_padding_spelled_as_a_string():
    body = "%r = linalg.reduce { arith.maximumf } ins(%a : tensor<5xf32>) outs(%c : tensor<f32>) dimensions = [0]"
    program = function("%a: tensor<5xf32>, %c: tensor<f32>", body, "tensor<f32>")
    values = '{padding_values = ["0xFF800000", "0.0"]}'
    steps = [
        match("linalg.reduce"),
        step(f"%p:2 = structured.pad_tiling_interface %op to padding_sizes [8] {values}", 2),
    ]
    assert compiled(program, steps, "tensor<8xf32>")(-np.arange(2, 7, dtype=np.float32), np.array(-9, np.float32)) == -2


# Promotion


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "{use_alloca, alignment = 64}",
        "{operands_to_promote = [1, 2]}",
        "{use_full_tiles_by_default}",
        "{use_original_subview_size, use_full_tile_buffers = [true]}",
    ],
)
def test_promoted_tiles(dynamic, options):
    steps = [*tile("linalg.matmul", (4, 3, 5)), step(f"%new = structured.promote %tiled#0 {options}")]
    with warnings.catch_warnings(action="error"):
        check_matmul(compiled(matmul(9, 7, 11, dynamic, "memref"), steps, "memref.view.*linalg.copy"), 9, 7, 11)


def test_full_tiles_that_disagree():
    """MLIR reads beyond the operand that is left as it is."""
    options = "{operands_to_promote = [0, 2], use_full_tiles_by_default}"
    steps = [*tile("linalg.matmul", (4, 3, 5)), step(f"%new = structured.promote %tiled#0 {options}")]
    with pytest.warns(UserWarning, match="disagree"):
        check_matmul(compiled(matmul(9, 7, 11, True, "memref"), steps, "memref.view"), 9, 7, 11)


def test_full_tiles_whose_zeros_would_win():
    program = """func.func @f(%a: memref<7xf32>, %c: memref<f32>) {
      linalg.reduce { arith.maximumf } ins(%a : memref<7xf32>) outs(%c : memref<f32>) dimensions = [0]
      return
    }"""
    steps = [*tile("linalg.reduce", (4,)), step("%new = structured.promote %tiled#0 {use_full_tiles_by_default}")]
    with pytest.warns(UserWarning, match="zeros would change"):
        f = compiled(program, steps, "memref.view")
    f(-np.arange(2, 9, dtype=np.float32), most := np.array(-9, np.float32))
    assert most == -2


def test_promoted_output_that_is_written_in_part():
    view = "memref<3x3xi24, strided<[4, 1]>>"
    program = f"""func.func @f(%out: memref<3xi32>) {{
      %c5 = arith.constant 5 : i24
      %c7 = arith.constant 7 : i24
      %m = memref.alloca() : memref<4x4xi24>
      linalg.fill ins(%c5 : i24) outs(%m : memref<4x4xi24>)
      %s = memref.subview %m[0, 0] [3, 3] [1, 1] : memref<4x4xi24> to {view}
      linalg.generic {{indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}} outs(%s : {view}) {{
      ^bb0(%old: i24):
        linalg.yield %c7 : i24
      }}
      affine.for %i = 0 to 3 {{
        %x = affine.load %m[2, %i] : memref<4x4xi24>
        %y = arith.extsi %x : i24 to i32
        affine.store %y, %out[%i] : memref<3xi32>
      }}
      return
    }}"""
    f = compiled(program, [match("linalg.generic"), step("%new = structured.promote %op")], "memref<36xi8>")
    f(row := np.zeros(3, np.int32))
    same(row, [5, 5, 7])


@pytest.mark.parametrize("operand", range(3))
def test_promoted_tensors(operand):
    steps = [
        match("linalg.matmul"),
        f"%v = transform.get_operand %op[{operand}] : ({ANY}) -> !transform.any_value",
        "%new = transform.structured.promote_tensor %v : !transform.any_value",
    ]
    check_matmul(compiled(matmul(3, 4, 5, True), steps, "alloc_tensor.*materialize_in_destination"), 3, 4, 5)


# Destinations and allocations

BORDERS = {
    "outside": ("tensor.yield %v : f32", lambda t, i, j: 9),
    "inside": ("%c = arith.constant 6.0 : f32\ntensor.yield %c : f32", lambda t, i, j: 6),
    "computed": (
        "%k = arith.index_cast %j : index to i32\n%c = arith.sitofp %k : i32 to f32\ntensor.yield %c : f32",
        lambda t, i, j: j,
    ),
    # Column 1 is no border, and would divide by zero.
    "partial": (
        """%one = arith.constant 1 : index
        %six = arith.constant 6 : index
        %d = arith.subi %j, %one : index
        %q = arith.divsi %six, %d : index
        %k = arith.index_cast %q : index to i32
        %c = arith.sitofp %k : i32 to f32
        tensor.yield %c : f32""",
        lambda t, i, j: int(6 / (j - 1)),
    ),
}
TO_DESTINATION = step("%new = structured.rewrite_in_destination_passing_style %op")


def to_allocation(options=""):
    return f"%buffer, %new = transform.structured.bufferize_to_allocation %op {options} : {ANY}"


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("how", [TO_DESTINATION, to_allocation('{memcpy_op = "linalg.copy", emit_dealloc}')])
def test_pads_fill_a_destination(border, how):
    text, element = BORDERS[border]
    body = f"""%p = tensor.pad %t low[0, 1] high[0, %n] {{ ^bb0(%i: index, %j: index): {text} }}
          : tensor<?x2xf32> to tensor<?x?xf32>
        %e = bufferization.alloc_tensor() copy(%p) : tensor<?x?xf32>
        %r = arith.addf %e, %p : tensor<?x?xf32>"""
    program = function("%t: tensor<?x2xf32>, %n: index, %v: f32", body, "tensor<?x?xf32>")
    t = numbers(3, 2)
    expected = [[t[i, j - 1] if j in (1, 2) else element(t, i, j) for j in range(5)] for i in range(3)]
    same(compiled(program, [match("tensor.pad"), how], gone="tensor.pad")(t, 2, 9.0), 2 * np.array(expected))


def test_elements_fill_a_destination():
    body = "%r = tensor.from_elements %a, %b, %c, %c, %a, %a : tensor<2x1x3xf32>"
    program = function("%a: f32, %b: f32, %c: f32", body, "tensor<2x1x3xf32>")
    f = compiled(program, [match("tensor.from_elements"), TO_DESTINATION], gone="from_elements")
    same(f(1.0, 2.0, 3.0), [[[1, 2, 3]], [[3, 1, 1]]])


def test_generated_elements_fill_a_destination():
    body = """%r = tensor.generate %n {
        ^bb0(%i: index, %j: index):
          %x = tensor.extract %t[%j, %i] : tensor<3x4xf32>
          tensor.yield %x : f32
        } : tensor<?x3xf32>"""
    program, t = function("%t: tensor<3x4xf32>, %n: index", body, "tensor<?x3xf32>"), numbers(3, 4)
    same(compiled(program, [match("tensor.generate"), TO_DESTINATION], gone="generate")(t, 2), t.T[:2])


def with_part(array, where, part):
    array = array.copy()
    array[where] = part
    return array


T = "tensor<?x4xf32>"
UPDATES = {
    "linalg.add": (f"linalg.add ins(%t, %u : {T}, {T}) outs(%t : {T}) -> {T}", lambda t, u: t + u),
    "tensor.insert": (f"tensor.insert %v into %t[%i, %i] : {T}", lambda t, u: with_part(t, (1, 1), 9)),
    "tensor.insert_slice": (
        f"tensor.insert_slice %s into %t[%i, 1] [1, 2] [1, 2] : tensor<2xf32> into {T}",
        lambda t, u: with_part(t, (1, [1, 3]), [5, 6]),
    ),
    "vector.mask": (
        f"""vector.mask %m {{ vector.transfer_write %w, %t[%i, %i] : vector<2xf32>, {T} }} : vector<2xi1> -> {T}""",
        lambda t, u: with_part(t, (1, 1), 7),
    ),
    "bufferization.alloc_tensor": (f"bufferization.alloc_tensor() copy(%u) : {T}", lambda t, u: u),
    "bufferization.materialize_in_destination": (
        f"bufferization.materialize_in_destination %u in %t : ({T}, {T}) -> {T}",
        lambda t, u: u,
    ),
    "tensor.extract_slice": (f"tensor.extract_slice %u[0, 0] [%n, 4] [1, 1] : {T} to {T}", lambda t, u: u),
}


def update(name):
    """Adds the old `t` afterwards, which the update must leave alone."""
    body = f"""%c0 = arith.constant 0 : index
        %n = tensor.dim %t, %c0 : {T}
        %s = arith.constant dense<[5.0, 6.0]> : tensor<2xf32>
        %w = arith.constant dense<[7.0, 8.0]> : vector<2xf32>
        %m = vector.create_mask %i : vector<2xi1>
        %new = {UPDATES[name][0]}
        %r = arith.addf %new, %t : {T}"""
    return function(f"%t: {T}, %u: {T}, %i: index, %v: f32", body, T)


def check_update(name, steps, expect):
    t, u = numbers(3, 4), numbers(3, 4, seed=1)
    same(compiled(update(name), [match(name), *steps], expect)(t, u, 1, 9.0), UPDATES[name][1](t, u) + t)


@pytest.mark.parametrize("name", UPDATES)
@pytest.mark.parametrize(
    "options", ['{alloc_op = "memref.alloca", memcpy_op = "memref.copy"}', "{bufferize_destination_only}"]
)
def test_ops_in_new_allocations(name, options):
    check_update(name, [to_allocation(options)], "memref.alloc.*to_tensor")


def test_insertion_as_a_copy():
    check_update("tensor.insert_slice", [step("%new = structured.insert_slice_to_copy %op")], "linalg.copy")


def test_copy_between_memrefs():
    program = """func.func @f(%a: memref<?x3xf32>, %b: memref<2x3xf32>) {
      linalg.copy ins(%a : memref<?x3xf32>) outs(%b : memref<2x3xf32>)
      return
    }"""
    f = compiled(program, [match("linalg.copy"), step("%new = structured.linalg_copy_to_memref %op")], "memref.copy")
    f(a := numbers(2, 3), b := numbers(2, 3, seed=1))
    same(b, a)


# Sizes that do not change in a loop

SIZES = {
    "%n = affine.apply affine_map<(i)[e] -> (e - i)>(%i)[%end]": lambda i, end: end - i,
    "%n = affine.min affine_map<(i)[e] -> (e - i, 3)>(%i)[%end]": lambda i, end: min(end - i, 3),
    "%n = affine.apply affine_map<(i)[e] -> (i mod 3 + (e - i) ceildiv 2)>(%i)[%end]": lambda i, end: (
        i % 3 - (i - end) // 2
    ),
    "%n = arith.addi %i, %i : index": lambda i, end: 2 * i,
}


def summing(size, body):
    """Adds up what `body` gives as `%x`, from 1 to `%end`."""
    loop = f"""%c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %zero = arith.constant 0.0 : f32
        %one = arith.constant 1.0 : f32
        %r = scf.for %i = %c1 to %end step %c1 iter_args(%sum = %zero) -> f32 {{
          {size}
          {body}
          %next = arith.addf %sum, %x : f32
          scf.yield %next : f32
        }}"""
    return function("%t: tensor<2xf32>, %end: index", loop, "f32")


def independent(name):
    return [match(name), step(f"%new = {name.partition('.')[0]}.make_loop_independent %op {{num_loops = 1}}")]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", ["tensor.pad", "tensor.empty"])
def test_independent_tensors(size, name):
    body = """%p = tensor.pad %t low[%n] high[%i] { ^bb0(%k: index): tensor.yield %one : f32 }
            : tensor<2xf32> to tensor<?xf32>
          %first = tensor.extract %p[%n] : tensor<?xf32>
          %length = affine.apply affine_map<(n, i) -> (n + i + 2)>(%n, %i)
          %e = tensor.empty(%length) : tensor<?xf32>
          %q = linalg.copy ins(%p : tensor<?xf32>) outs(%e : tensor<?xf32>) -> tensor<?xf32>
          %init = tensor.from_elements %first : tensor<f32>
          %total = linalg.reduce { arith.addf } ins(%q : tensor<?xf32>) outs(%init : tensor<f32>) dimensions = [0]
          %x = tensor.extract %total[] : tensor<f32>"""
    f = compiled(summing(size, body), independent(name), "tensor.extract_slice")
    assert f(np.float32([10, 100]), 7) == sum(SIZES[size](i, 7) + i + 120 for i in range(1, 7))


@pytest.mark.parametrize("shape", ["?x2", "2x?"])
@pytest.mark.parametrize("through_call", [False, True])
def test_independent_buffers(shape, through_call):
    """A callee counts on the strides that its argument's type has."""
    type, size = f"memref<{shape}xf32>", next(iter(SIZES))
    fill = f"linalg.fill ins(%one : f32) outs(%m : {type})"
    callee = f"func.func private @fill(%m: {type}, %one: f32) {{\n{fill}\nreturn\n}}"
    body = f"""%m = memref.alloca(%n) : {type}
          {f"func.call @fill(%m, %one) : ({type}, f32) -> ()" if through_call else fill}
          %s = memref.alloc() : memref<f32>
          memref.store %zero, %s[] : memref<f32>
          linalg.reduce {{ arith.addf }} ins(%m : {type}) outs(%s : memref<f32>) dimensions = [0, 1]
          %x = memref.load %s[] : memref<f32>
          memref.dealloc %s : memref<f32>"""
    f = compiled(
        callee + summing(size, body), independent("memref.alloca"), "memref.(subview|reinterpret_cast) %alloca"
    )
    assert f(numbers(2), 7) == sum(2 * (7 - i) for i in range(1, 7))
