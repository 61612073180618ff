"""Folds and canonicalizations of complex ops.

Most identities of complex numbers fail for some floats. Such a one needs fast-math flags, or constants.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, complex
from pyopt.dialects.arith.scalar import float_format
from pyopt.dialects.complex import AddOp, BitcastOp, CreateOp, DivOp, ExpOp, LogOp, MulOp, NegOp, PartOp, SubOp
from pyopt.ir import ArrayAttr, ComplexType, FloatAttr, FloatType, IntegerType, Operation, Type, Value
from pyopt.ir.attributes import raw_bits
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _known_parts(value: Value) -> list[int] | None:
    """The bit patterns of a constant."""
    attr = value.constant
    return [raw_bits(part) for part in attr.items] if isinstance(attr, ArrayAttr) else None


def _is(value: Value, real: float, imaginary: float) -> bool:
    """Whether this is a constant of that value, whatever the signs of its zeros."""
    floats, parts = float_format(complex.part_type(value.type)), _known_parts(value)
    wanted = floats.encode(real), floats.encode(imaginary)
    return parts is not None and all(floats.compare(*pair) == 0 for pair in zip(parts, wanted))


def _evaluated(op: Operation, depth: int = 1) -> list[int] | None:
    """The parts of the result, if the operands are constants or at most `depth` ops away from them."""
    from pyopt.dialects.complex import formulas  # Few modules get this far.

    inputs: list[int] = []
    for operand in op.operands:
        inner = operand.op if depth and isinstance(operand.op, formulas.KINDS) else None
        if (parts := _evaluated(inner, depth - 1) if inner else _known_parts(operand)) is None:
            return None
        inputs += parts
    results = [bits for bits in formulas.evaluate(op, inputs) if bits is not None]
    return results if len(results) == 2 else None


def _if_constant(op: Operation) -> Folded:
    """The op's true value, where an identity that may not hold meets constants."""
    element, parts = complex.part_type(op.result.type), _evaluated(op)
    assert isinstance(element, FloatType)
    return ArrayAttr(tuple(FloatAttr(bits, element) for bits in parts)) if parts else None


def _allow(ops: Sequence[complex.UnaryOp | complex.ArithmeticOp], *flags: str) -> bool:
    return all(op.fastmath.issuperset(flags) for op in ops)


# Parts


@folds(CreateOp)
def create_of_parts(op: CreateOp) -> Folded:
    """create(re(z), im(z)) -> z"""
    real, imaginary = op.real.producer(complex.ReOp), op.imaginary.producer(complex.ImOp)
    return real is not None and imaginary is not None and real.complex is imaginary.complex and real.complex


@folds(PartOp)
def part_is_known(op: PartOp) -> Folded:
    """re(create(x, y)) -> x, re([a, b]) -> a, and likewise for im"""
    attr, made = op.complex.constant, op.complex.producer(CreateOp)
    if isinstance(attr, ArrayAttr):
        return attr.items[op.position]
    return made.operands[op.position] if made else None


@canonicalizes(PartOp)
def part_of_negation(op: PartOp, rewriter: Rewriter) -> bool:
    """re(-create(x, y)) -> -x, and likewise for im"""
    negation = op.complex.producer(NegOp)
    made = negation.complex.producer(CreateOp) if negation else None
    return made is not None and rewriter.replace(op, arith.NegFOp(made.operands[op.position]))


# Inverses


@folds(NegOp, complex.ConjOp)
def twice(op: complex.FunctionOp) -> Folded:
    """-(-z) -> z, and conj(conj(z)) -> z"""
    inner = op.complex.producer(type(op))
    return inner.complex if inner else None


@folds(ExpOp, LogOp)
def exp_and_log(op: ExpOp | LogOp) -> Folded:
    """exp(log(z)) -> z, if both may be approximate. log(exp(z)) is not z beyond the strip where |im(z)| < pi."""
    inner = op.complex.producer(LogOp) if isinstance(op, ExpOp) else op.complex.producer(ExpOp)
    if inner is None:
        return None
    return inner.complex if isinstance(op, ExpOp) and _allow([op, inner], "reassoc", "afn") else _if_constant(op)


@folds(AddOp, SubOp)
def sum_undoes_difference(op: AddOp | SubOp) -> Folded:
    """(z - w) + w -> z, w + (z - w) -> z and (z + w) - w -> z, if both may be reassociated"""
    is_sum = isinstance(op, AddOp)
    for first, second in [(op.lhs, op.rhs), (op.rhs, op.lhs)][: 1 + is_sum]:
        inner = first.producer(SubOp) if is_sum else first.producer(AddOp)
        if inner and inner.rhs is second:
            return inner.lhs if _allow([op, inner], "reassoc", "nsz") else _if_constant(op)
    return None


# Neutral elements


@folds(AddOp, SubOp)
def plus_zero(op: AddOp | SubOp) -> Folded:
    """z - 0 -> z, and z + -0 -> z. The other zero would turn -0.0 into 0.0, and so cross a branch cut."""
    if not _is(op.rhs, 0, 0):
        return None
    signs = set(map(float_format(complex.part_type(op.rhs.type)).is_negative, _known_parts(op.rhs) or ()))
    return op.lhs if signs == {isinstance(op, AddOp)} or _allow([op], "nsz") else _if_constant(op)


@canonicalizes(MulOp)
def times_one(op: MulOp, rewriter: Rewriter) -> bool:
    """z * 1 -> z. The product has NaN beside an infinity, and may have the other zero."""
    return (
        _is(op.rhs, 1, 0) and (rewriter.match_upstream or _allow([op], "nnan", "nsz")) and rewriter.replace(op, op.lhs)
    )


@folds(MulOp, DivOp)
def constant_by_one(op: MulOp | DivOp) -> Folded:
    """c * 1 -> c', and c / 1 -> c'"""
    return _is(op.rhs, 1, 0) and op.lhs.constant is not None and _if_constant(op)


# Casts


@folds(BitcastOp)
def cast_to_same_type(op: BitcastOp) -> Folded:
    """bitcast(x : T) : T -> x"""
    return op.operand.type is op.result.type and op.operand


def _one_cast(value: Value, type: Type) -> Operation | Value | None:
    """What reads a value's bits as another type in one step, if anything does."""
    types = value.type, type
    if value.type is type:
        return value
    if not all(isinstance(each, ComplexType | IntegerType | FloatType) for each in types):
        return None
    if count := sum(isinstance(each, ComplexType) for each in types):
        return BitcastOp(value, type=type) if count == 1 else None
    has_sign = any(isinstance(each, IntegerType) and each.signedness for each in types)
    return None if has_sign else arith.BitcastOp(value, type=type)


@canonicalizes(BitcastOp)
def cast_of_cast(op: BitcastOp, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x)) -> bitcast(x), where one of them may be arith's"""
    inner = op.operand.op
    if isinstance(inner, BitcastOp | arith.BitcastOp) and (cast := _one_cast(inner.operands[0], op.result.type)):
        return rewriter.replace(op, cast)
    for user in op.result.uses:
        if isinstance(user, arith.BitcastOp) and (cast := _one_cast(op.operand, user.result.type)):
            return rewriter.move_to(user).replace(user, cast)
    return False
