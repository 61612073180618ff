"""`evaluate` against known values, and every rewrite of scalar arithmetic against `evaluate`."""

import itertools
import math
import random

import numpy as np
import pytest

import pyopt
from pyopt.dialects import arith, func, ub
from pyopt.ir import Block, Builder, FloatType, IntegerType, Value, bf16, f16, f32, f64, i1, i8, i32, index
from pyopt.ir.attributes import raw_bits

UNDEFINED = "undefined"


def function(arguments, body, result):
    module = pyopt.parse(f"func.func @f({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}")
    return module, next(module.find(func.FuncOp)).entry


def call(block, arguments):
    values = dict(zip(block.args, arguments))
    *ops, terminator = block
    for op in ops:
        if op.is_constant:
            results = [arith.POISON if isinstance(op, ub.PoisonOp) else raw_bits(op.constant_value())]
        else:
            try:
                results = op.run([values[operand] for operand in op.operands])
            except arith.UndefinedBehaviorError:
                return UNDEFINED
        values.update(zip(op.results, results))
    return values[terminator.operands[0]]


def check_refines(arguments, body, result, passes, inputs):
    """After the passes, the function gives what it gave, wherever that was neither poison nor undefined."""
    _, before = function(arguments, body, result)
    module, after = function(arguments, body, result)
    pyopt.run_passes(module, passes)
    floats = getattr(before.terminator.operands[0].type, "format", None)
    for row in inputs:
        wanted = call(before, row)
        if wanted not in (arith.POISON, UNDEFINED):
            found = call(after, row)
            both_nan = floats and floats.is_nan(wanted) and floats.is_nan(found)
            assert found == wanted or both_nan, f"{body}\nbecame\n{module}\nfor {row}"
    return module


@pytest.mark.parametrize(
    ("op", "a", "b", "expected"),
    [
        ("arith.addi %a, %b", 127, 1, -128),
        ("arith.addi %a, %b overflow<nsw>", 127, 1, arith.POISON),
        ("arith.addi %a, %b overflow<nuw>", 127, 1, -128),
        ("arith.subi %a, %b overflow<nuw>", 0, 1, arith.POISON),
        ("arith.shli %a, %b overflow<nsw>", 64, 1, arith.POISON),
        ("arith.shli %a, %b", 1, 8, arith.POISON),
        ("arith.shrsi %a, %b", -7, 1, -4),
        ("arith.shrui %a, %b exact", 7, 1, arith.POISON),
        ("arith.divsi %a, %b", -7, 2, -3),
        ("arith.divsi %a, %b exact", -7, 2, arith.POISON),
        ("arith.divsi %a, %b", -128, -1, UNDEFINED),
        ("arith.divui %a, %b", 1, 0, UNDEFINED),
        ("arith.ceildivsi %a, %b", -128, 7, -18),
        ("arith.floordivsi %a, %b", -7, 2, -4),
        ("arith.ceildivui %a, %b", -1, 2, -128),
        ("arith.remsi %a, %b", -7, 2, -1),
        ("arith.maxui %a, %b", -1, 2, -1),
        ("arith.maxsi %a, %b", -1, 2, 2),
        ("math.ipowi %a, %b", 3, 5, -13),
        ("math.ipowi %a, %b", -1, -3, -1),
        ("math.ipowi %a, %b", 2, -1, 0),
        ("math.ipowi %a, %b", 0, -1, UNDEFINED),
    ],
)
def test_integers(op, a, b, expected):
    _, block = function("%a: i8, %b: i8", f"%r = {op} : i8", "i8")
    assert call(block, [a % 256, b % 256]) == (expected % 256 if isinstance(expected, int) else expected)


SPECIAL = [
    0.0,
    -0.0,
    0.3,
    0.5,
    -0.5,
    1.0,
    -1.0,
    2.5,
    -2.5,
    3.0,
    -3.0,
    1e300,
    -1e300,
    800.0,
    math.inf,
    -math.inf,
    math.nan,
]
SAME_NAMES = "exp exp2 expm1 log log2 log10 log1p cbrt sqrt floor ceil trunc sin cos tan sinh cosh tanh copysign"
NUMPY = {
    **{name: getattr(np, name) for name in SAME_NAMES.split()},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    "absf": np.abs,
    "roundeven": np.rint,
    "powf": np.float_power,
}


@pytest.mark.parametrize("name", NUMPY)
def test_math_agrees_with_numpy(name):
    reference = NUMPY[name]
    _, block = function("%a: f64, %b: f64", f"%r = math.{name} {', '.join(['%a', '%b'][: reference.nin])} : f64", "f64")
    for row in itertools.product(SPECIAL, repeat=reference.nin):
        with np.errstate(all="ignore"):
            wanted = float(reference(*row))
        found = f64.format.decode(call(block, map(f64.format.encode, row)))
        assert found == pytest.approx(wanted, rel=1e-14, nan_ok=True), row
        assert math.isnan(wanted) or math.copysign(1, found) == math.copysign(1, wanted), row


FLAGLESS = "andi ori xori divsi divui remsi remui ceildivsi ceildivui floordivsi maxsi minui shli shrsi"


def random_program(rng, type, width):
    lines, values = [], ["%a", "%b"]

    def emit(text):
        lines.append(f"%{len(lines)} = {text}")
        return f"%{len(lines) - 1}"

    def operand():
        return (
            emit(f"arith.constant {rng.randrange(1 << width)} : {type}") if rng.random() < 0.5 else rng.choice(values)
        )

    for _ in range(rng.randint(2, 3)):
        x, y = rng.sample([values[-1], operand()], 2)
        kind = rng.random()
        if kind < 0.55:
            flags = rng.choice(["none", "nsw", "nuw", "nsw, nuw"])
            value = emit(f"arith.{rng.choice(['addi', 'subi', 'subi', 'muli'])} {x}, {y} overflow<{flags}> : {type}")
        elif kind < 0.8:
            value = emit(f"arith.{rng.choice(FLAGLESS.split())} {x}, {y} : {type}")
        elif kind < 0.9:
            condition = emit(f"arith.cmpi {rng.choice(arith.INTEGER_PREDICATES)}, {x}, {y} : {type}")
            value = emit(f"arith.select {condition}, {operand()}, {operand()} : {type}")
        else:
            value = f"%high{len(lines)}"
            lines.append(f"%low{len(lines)}, {value} = arith.mul{rng.choice('su')}i_extended {x}, {y} : {type}")
        values.append(value)
    return "\n".join(lines) + f"\n%r = arith.ori {values[-1]}, {values[-1]} : {type}"


@pytest.mark.parametrize("passes", ["canonicalize", "arith-expand"])
@pytest.mark.parametrize("width", [1, 3])
def test_rewrites_keep_integer_results(passes, width):
    rng, type = random.Random(width), f"i{width}"
    inputs = list(itertools.product(range(1 << width), repeat=2))
    for _ in range(150):
        module = check_refines(f"%a: {type}, %b: {type}", random_program(rng, type, width), type, passes, inputs)
        once = str(module)
        pyopt.run_passes(module, passes)
        assert str(module) == once


@pytest.mark.parametrize("cast", ["sitofp", "uitofp"])
@pytest.mark.parametrize("type", ["f32", "f8E4M3"])
def test_comparing_a_converted_integer(cast, type):
    for bound, predicate in itertools.product(
        (-40.0, -16.0, -2.5, -0.5, 0.0, 2.5, 15.0, 20.0, 32.0), arith.FLOAT_PREDICATES
    ):
        body = f"""%c = arith.constant {bound} : {type}
                   %x = arith.{cast} %a : i5 to {type}
                   %r = arith.cmpf {predicate}, %x, %c : {type}"""
        check_refines("%a: i5", body, "i1", "canonicalize", [[bits] for bits in range(32)])


@pytest.mark.parametrize("name", ["maxs", "maxu", "mins", "minu"])
def test_comparing_an_index_extremum(name):
    inputs = [[number % 2**64] for number in (-(2**63), -4, -3, -2, -1, 0, 1, 2, 3, 2**63 - 1)]
    for limit, bound, predicate in itertools.product((-2, 2), (-3, 0, 2), arith.INTEGER_PREDICATES):
        body = f"""%limit = index.constant {limit}
                   %bound = index.constant {bound}
                   %x = index.{name} %a, %limit
                   %r = index.cmp {predicate}(%x, %bound)"""
        check_refines("%a: index", body, "i1", "canonicalize", inputs)


EXPAND_ALL = "arith-expand{include-bf16 include-f8e8m0 include-f4e2m1}"


@pytest.mark.parametrize("name", ["maximumf", "minimumf", "maxnumf", "minnumf"])
def test_expanded_float_extrema(name):
    numbers = [x for x in SPECIAL if x or "num" not in name]  # These two may give either zero.
    inputs = list(itertools.product(map(f32.format.encode, numbers), repeat=2))
    module = check_refines("%a: f32, %b: f32", f"%r = arith.{name} %a, %b : f32", "f32", EXPAND_ALL, inputs)
    assert name not in str(module)


@pytest.mark.parametrize(
    ("small", "wide"), [("bf16", f32), *itertools.product(["f8E8M0FNU", "f4E2M1FN"], [f16, f32, f64])]
)
def test_expanded_small_floats(small, wide):
    narrow, floats = FloatType(small).format, wide.format
    codes = range(1 << narrow.width) if narrow.width <= 8 else [*range(0, 1 << 16, 257), 0x7F7F, 0x7F80]
    module = check_refines(f"%a: {small}", f"%r = arith.extf %a : {small} to {wide}", wide, EXPAND_ALL, zip(codes))
    assert f"{small} to {wide}" not in str(module)

    exact = sorted({narrow.decode(code) for code in codes if narrow.is_finite(code)})
    neighbours = [(narrow.decode(code) + narrow.decode(code + 1)) / 2 for code in codes[:-1]]
    near = {floats.encode(x) + step for x in exact + neighbours + SPECIAL for step in (-1, 0, 1)}
    inputs = [[bits] for bits in near if 0 <= bits < 1 << floats.width and (narrow.has_nan or not floats.is_nan(bits))]
    module = check_refines(f"%a: {wide}", f"%r = arith.truncf %a : {wide} to {small}", small, EXPAND_ALL, inputs)
    assert f"{wide} to {small}" not in str(module)


@pytest.mark.parametrize("scale", ["f8E8M0FNU", "f8E5M2", "f32"])
def test_expanded_scaling(scale):
    scales = [FloatType(scale).format.encode(x) for x in (0.25, 1.0, 3.0, -4.0, math.nan)]
    body = f"%r = arith.scaling_extf %a, %s : f4E2M1FN, {scale} to f32"
    module = check_refines(f"%a: f4E2M1FN, %s: {scale}", body, "f32", EXPAND_ALL, itertools.product(range(16), scales))
    assert "scaling" not in str(module)
    body = f"%r = arith.scaling_truncf %a, %s : f32, {scale} to bf16"
    inputs = itertools.product(map(f32.format.encode, SPECIAL), scales)
    assert "scaling" not in str(check_refines(f"%a: f32, %s: {scale}", body, "bf16", EXPAND_ALL, inputs))


@pytest.mark.parametrize("kind", arith.COMBINING_OPS)
def test_identities_of_reductions(kind):
    type = f16 if kind.endswith("f") else i8
    op = arith.COMBINING_OPS[kind](Value(type), Value(type))
    assert arith.reduction_kind(op) == kind
    for bits in map(f16.format.encode, (-math.inf, -2.5, 7.0, math.inf)) if type is f16 else (0, 1, 127, 128, 255):
        assert op.run([raw_bits(arith.identity_attr(kind, type)), bits]) == [bits]


@pytest.mark.parametrize(
    ("source", "target", "unsigned", "ops"),
    [
        (i8, i8, False, ""),
        (i1, i32, True, "extui"),
        (i32, IntegerType(4), False, "trunci"),
        (i8, index, False, "index_cast"),
        (f32, i8, True, "fptoui"),
        (index, f32, False, "index_cast sitofp"),
        (f16, bf16, False, "extf truncf"),
    ],
)
def test_convert(source, target, unsigned, ops):
    block = Block()
    assert arith.convert(Builder(block), Value(source), target, unsigned).type is target
    assert [op.name for op in block] == [f"arith.{name}" for name in ops.split()]
