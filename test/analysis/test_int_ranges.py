"""The range that an op gives holds every value that it computes from operands within theirs."""

import itertools
import random

import pytest

from pyopt.define import InfersIntRange, IntRange
from pyopt.define.registry import OPS
from pyopt.dialects import arith, index
from pyopt.dialects.affine.int_ranges import expression_range
from pyopt.ir import IntegerType, Value, bit_width, i1, i8
from pyopt.ir import index as index_type
from pyopt.ir.affine import Dim, Symbol, combine
from pyopt.ir.attributes import to_signed, to_unsigned

BINARY = [kind for kind in OPS.values() if kind.dialect == "arith" and hasattr(kind, "int_range")]
FLAGS = [frozenset(flags) for flags in ((), ("nsw",), ("nuw",), ("nsw", "nuw"))]


def holds(found, bits):
    return found.umin <= bits <= found.umax and found.smin <= to_signed(bits, found.width) <= found.smax


def small_operands(width):
    """Every range that some bit patterns have, with all that it allows."""
    patterns = range(1 << width)
    ranges = {IntRange.of_bits(some, width) for some in itertools.combinations_with_replacement(patterns, 4)}
    return [(each, [bits for bits in patterns if holds(each, bits)]) for each in sorted(ranges)]


def large_operand(rng, width):
    """A few numbers near the places where 32 or 64 bits wrap around."""
    centres = [rng.choice([0, 0, 0, 9, 60, 1 << 31, -1 << 31, 1 << 32, 1 << 63]) for _ in range(rng.randint(1, 2))]
    numbers = [to_unsigned(rng.choice(centres) + rng.randint(-4, 4), width) for _ in range(4)]
    return IntRange.of_bits(numbers, width), numbers


def computed(op, row):
    try:
        return op.run(row)[0]
    except arith.UndefinedBehaviorError:
        return None


def check(op, cases):
    assert isinstance(op, InfersIntRange)
    values, bounded = {}, 0
    for operands in cases:
        (found,) = op.int_ranges([each for each, _ in operands])
        assert found.width == bit_width(op.results[0].type)
        bounded += found != IntRange.full(found.width)
        for row in itertools.product(*(numbers for _, numbers in operands)):
            bits = values[row] if row in values else values.setdefault(row, computed(op, row))
            assert bits is None or holds(found, bits), (operands, row, found)
    assert bounded


def pairs(width):
    """All of them up to 2 bits, and a sample beyond."""
    operands, rng = small_operands(width), random.Random(width)
    return itertools.product(operands, repeat=2) if width <= 2 else [rng.choices(operands, k=2) for _ in range(400)]


@pytest.mark.parametrize("kind", BINARY, ids=lambda kind: kind.name)
def test_arithmetic(kind):
    for width in 1, 2, 3, 4:
        operands = Value(IntegerType(width)), Value(IntegerType(width))
        has_flags = hasattr(kind, "overflow_flags")
        for op in [kind(*operands, overflow_flags=flags) for flags in FLAGS] if has_flags else [kind(*operands)]:
            check(op, pairs(width))


@pytest.mark.parametrize("predicate", arith.INTEGER_PREDICATES)
def test_comparisons(predicate):
    for width in 1, 2, 3:
        check(arith.CmpIOp(Value(IntegerType(width)), Value(IntegerType(width)), predicate=predicate), pairs(width))


def test_select():
    type = IntegerType(2)
    check(arith.SelectOp(Value(i1), Value(type), Value(type)), itertools.product(*map(small_operands, (1, 2, 2))))


@pytest.mark.parametrize(
    ("kind", "width"), [(arith.ExtSIOp, 6), (arith.ExtUIOp, 5), *((arith.TruncIOp, width) for width in (1, 2, 3))]
)
def test_casts(kind, width):
    check(kind(Value(IntegerType(4)), type=IntegerType(width)), zip(small_operands(4)))


@pytest.mark.parametrize("kind", [arith.IndexCastOp, arith.IndexCastUIOp, index.CastSOp, index.CastUOp])
def test_index_casts(kind):
    rng = random.Random(0)
    for other in i8, IntegerType(48), IntegerType(80):
        for source, target in (other, index_type), (index_type, other):
            check(kind(Value(source), type=target), [[large_operand(rng, source.bits)] for _ in range(100)])


def test_index_ops_hold_at_64_bits_and_at_32():
    rng, operands = random.Random(0), (Value(index_type), Value(index_type))
    ops = [kind(*operands) for kind in index.BinaryOp.__subclasses__()]
    for op in ops + [index.CmpOp(*operands, pred=predicate) for predicate in arith.INTEGER_PREDICATES]:
        cases = [[large_operand(rng, 64), large_operand(rng, 64)] for _ in range(100)]
        check(op, cases)
        narrow = op.arith_op(IntegerType(32))
        for (lhs, lefts), (rhs, rights) in cases:
            (found,) = op.int_ranges([lhs, rhs])
            for row in itertools.product(lefts, rights):
                bits = computed(narrow, [to_unsigned(each, 32) for each in row])
                if bits is not None and found.constant is not None:
                    assert bits == to_unsigned(found.constant, min(found.width, 32)), (op.name, row)


@pytest.mark.parametrize("kind", ["+", "*", "mod", "floordiv", "ceildiv"])
def test_affine_expressions(kind):
    rng, expr = random.Random(0), combine(kind, Dim(0), Symbol(0))
    for _ in range(500):
        dims, symbols = (range(start := rng.randint(-12, 12), start + rng.choice([1, 1, 3, 9])) for _ in "ds")
        found = expression_range(expr, *([IntRange.around(each, 64, True)] for each in (dims, symbols)))
        for dim, symbol in itertools.product(dims, symbols):
            if kind in "+*" or symbol > 0:
                assert holds(found, to_unsigned(expr.evaluate([dim], [symbol]), 64)), (dims, symbols)
