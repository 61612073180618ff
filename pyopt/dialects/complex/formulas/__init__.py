"""What each complex op computes, stated once, as ops of arith and math on the real and imaginary parts.

A conversion inserts these ops, and the folder and the interpreter run them. They have no branches: every case is
computed, and `where` picks one. Infinities, NaN and the signs of zeros follow Annex G of the C standard.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pyopt.define.registry import OPS
from pyopt.dialects import arith, complex
from pyopt.dialects.arith.scalar import Scalar, ScalarOp
from pyopt.dialects.complex.formulas import algebraic, exponential, logarithmic
from pyopt.dialects.complex.formulas.reals import Calculator, Number, Real, Truth
from pyopt.ir import Block, Builder, ComplexType, Operation, Type, Value, bit_width, f64
from pyopt.ir.attributes import raw_bits
from pyopt.support.caching import remembered

Formula = Callable[..., Number | Real | Truth]

_PLAIN: dict[type[Operation], Formula] = {
    complex.AddOp: algebraic.add,
    complex.SubOp: algebraic.subtract,
    complex.MulOp: algebraic.multiply,
    complex.NegOp: algebraic.negate,
    complex.ConjOp: algebraic.conjugate,
    complex.EqualOp: algebraic.are_equal,
    complex.NotEqualOp: algebraic.differ,
    complex.AngleOp: logarithmic.angle,
}
"""These are computed in the op's own type, with its fast-math flags."""

_CAREFUL: dict[type[Operation], Formula] = {
    complex.AbsOp: algebraic.modulus,
    complex.DivOp: algebraic.divide,
    complex.SignOp: algebraic.sign,
    complex.SqrtOp: algebraic.sqrt,
    complex.RsqrtOp: algebraic.rsqrt,
    complex.ExpOp: exponential.exp,
    complex.Expm1Op: exponential.expm1,
    complex.SinOp: exponential.sin,
    complex.CosOp: exponential.cos,
    complex.TanOp: exponential.tan,
    complex.TanhOp: exponential.tanh,
    complex.LogOp: logarithmic.log,
    complex.Log1pOp: logarithmic.log1p,
    complex.PowOp: logarithmic.power,
    complex.PowiOp: logarithmic.power,
    complex.Atan2Op: logarithmic.atan2,
}
"""These are computed in at least f64, and without the flags, since they rely on infinities and on exact rounding."""

KINDS = (*_PLAIN, *_CAREFUL)


def flags_of(op: Operation) -> frozenset[str]:
    return getattr(op, "fastmath", None) or arith.NO_FLAGS


def expand(
    op: Operation, builder: Builder, part: Callable[[Value, int], Value], divides_plainly: bool = False
) -> list[Value]:
    """Inserts an op's formula, and gives the result or its two parts. `part(z, 0)` gives a real part, and 1 the other.

    `divides_plainly` asks for the textbook's division, which overflows in the middle of the range.
    """
    element = complex.part_type(op.operands[0].type)
    is_plain_division = divides_plainly and isinstance(op, complex.DivOp)
    if formula := algebraic.divide_plainly if is_plain_division else _PLAIN.get(type(op)):
        calculator = Calculator(builder, element, flags_of(op))
    else:
        formula, is_narrow = _CAREFUL[type(op)], bit_width(element) < 64
        calculator = Calculator(builder, f64 if is_narrow else element, has_headroom=is_narrow)

    def number(operand: Value) -> Number:
        if isinstance(operand.type, ComplexType):
            return Number.on_demand(lambda at: calculator.converted(part(operand, at)))
        return Number(calculator.converted(operand), calculator.real(0))

    result = formula(*map(number, op.operands))
    if isinstance(result, Truth):
        return [result.value]
    return [
        arith.convert(builder, each.value, element) for each in (result if isinstance(result, Number) else [result])
    ]


class _Recipe(NamedTuple):
    inputs: Sequence[Value]
    steps: Sequence[Operation]
    outputs: Sequence[Value]


@remembered
def _recipe(name: str, types: tuple[Type, ...], flags: frozenset[str]) -> _Recipe:
    block = Block()
    parts = {Value(type): [Value(type.element), Value(type.element)] for type in types if isinstance(type, ComplexType)}
    integers = [Value(type) for type in types[len(parts) :]]
    op = OPS[name].create([*parts, *integers], (), {"fastmath": arith.FAST_MATH.wrap(flags)})
    outputs = expand(op, Builder(block), lambda operand, at: parts[operand][at])
    return _Recipe([*(part for pair in parts.values() for part in pair), *integers], list(block), outputs)


def evaluate(op: Operation, parts: Sequence[int]) -> list[Scalar]:
    """The bit patterns of an op's result or of its parts, from those of the operands' parts."""
    recipe = _recipe(op.name, tuple(op.operand_types), flags_of(op))
    known: dict[Value, Scalar] = dict(zip(recipe.inputs, parts, strict=True))
    for step in recipe.steps:
        if isinstance(step, ScalarOp):
            (known[step.result],) = step.run([known[operand] for operand in step.operands])
        else:
            known[step.result] = raw_bits(step.attrs["value"])
    return [known[output] for output in recipe.outputs]
