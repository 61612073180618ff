"""The complex dialect. Its arithmetic is that of the formulas that it is lowered to."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import complex
from pyopt.dialects.complex import formulas
from pyopt.interpreter.data import Datum, Undefined, complex_parts, first_undefined
from pyopt.interpreter.machine import Machine, interprets
from pyopt.ir import ComplexType, Operation, Type, bit_width
from pyopt.ir.attributes import raw_bits


def _parts(datum: Datum, type: Type) -> Sequence[Datum]:
    if not isinstance(type, ComplexType):
        return [datum]
    return (datum, datum) if isinstance(datum, Undefined) else complex_parts(datum, type)


def _joined(parts: Sequence[Datum], type: Type) -> Datum:
    if not isinstance(type, ComplexType):
        return parts[0]
    real, imaginary = parts
    return first_undefined(real) or first_undefined(imaginary) or real | imaginary << bit_width(type.element)


@interprets(complex.ConstantOp)
def constant(op: complex.ConstantOp, machine: Machine) -> Datum:
    return _joined(list(map(raw_bits, op.value.items)), op.result.type)


@interprets(complex.CreateOp)
def create(op: complex.CreateOp, machine: Machine) -> Datum:
    return _joined(machine.all(op.operands), op.result.type)


@interprets(complex.PartOp)
def part(op: complex.PartOp, machine: Machine) -> Datum:
    return _parts(machine[op.complex], op.complex.type)[op.position]


@interprets(complex.BitcastOp)
def bitcast(op: complex.BitcastOp, machine: Machine) -> Datum:
    return machine[op.operand]


@interprets(*formulas.KINDS)
def by_formula(op: Operation, machine: Machine) -> Datum:
    operands = machine.all(op.operands)
    if undefined := next(filter(None, map(first_undefined, operands)), None):
        return undefined
    if formulas.flags_of(op) or isinstance(op, complex.DivOp):  # `complex-range` chooses how to divide.
        machine.may_round_differently = True
    inputs = [part for pair in zip(operands, op.operand_types) for part in _parts(*pair)]
    results = formulas.evaluate(op, inputs)
    return Undefined(op) if None in results else _joined(results, op.result.type)
