"""The few ops of the complex dialect that linalg's bodies use."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from pyopt.dialects import arith, complex, math
from pyopt.interpreter.data import Datum, Undefined, complex_parts, first_undefined
from pyopt.interpreter.elementwise import compute
from pyopt.interpreter.machine import Machine, interprets
from pyopt.ir import ComplexType, Value, bit_width
from pyopt.ir.attributes import raw_bits


def _parts(machine: Machine, value: Value) -> tuple[Datum, Datum]:
    datum = machine[value]
    assert isinstance(value.type, ComplexType)
    return (datum, datum) if isinstance(datum, Undefined) else complex_parts(datum, value.type)


def _joined(real: Datum, imaginary: Datum, width: int) -> Datum:
    return first_undefined(real) or first_undefined(imaginary) or real | imaginary << width


@interprets(complex.ConstantOp)
def constant(op: complex.ConstantOp, machine: Machine) -> Datum:
    real, imaginary = map(raw_bits, op.value.items)
    return _joined(real, imaginary, bit_width(complex.part_type(op.result.type)))


@interprets(complex.CreateOp)
def create(op: complex.CreateOp, machine: Machine) -> Datum:
    return _joined(machine[op.real], machine[op.imaginary], bit_width(op.real.type))


@interprets(complex.PartOp)
def part(op: complex.PartOp, machine: Machine) -> Datum:
    return _parts(machine, op.complex)[isinstance(op, complex.ImOp)]


@interprets(complex.ArithmeticOp)
def arithmetic(op: complex.ArithmeticOp, machine: Machine) -> Datum:
    assert isinstance(op.result.type, ComplexType)
    element = op.result.type.element
    kinds = (arith.AddFOp, arith.SubFOp, arith.MulFOp, arith.DivFOp)
    functions: list[Callable[..., Datum]] = [partial(compute, machine, kind, element) for kind in kinds]
    add, subtract, multiply, divide = functions
    (a, b), (c, d) = _parts(machine, op.lhs), _parts(machine, op.rhs)
    if isinstance(op, complex.MulOp):
        real, imaginary = subtract(multiply(a, c), multiply(b, d)), add(multiply(a, d), multiply(b, c))
    elif isinstance(op, complex.DivOp):
        machine.may_round_differently = True
        # Both numbers are first divided by the divisor's larger part, so that its square cannot overflow.
        sizes = [compute(machine, math.AbsFOp, element, part) for part in (c, d)]
        scale = compute(machine, arith.MaximumFOp, element, *sizes)
        a, b, c, d = (divide(part, scale) for part in (a, b, c, d))
        norm = add(multiply(c, c), multiply(d, d))
        real = divide(add(multiply(a, c), multiply(b, d)), norm)
        imaginary = divide(subtract(multiply(b, c), multiply(a, d)), norm)
    else:
        both = add if isinstance(op, complex.AddOp) else subtract
        real, imaginary = both(a, c), both(b, d)
    return _joined(real, imaginary, bit_width(element))
