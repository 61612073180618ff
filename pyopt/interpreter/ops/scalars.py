"""Constants, and the ops of arith, math, index and ub."""

from __future__ import annotations

from pyopt.dialects import arith, ub
from pyopt.dialects.arith.scalar import ScalarOp, UndefinedBehaviorError
from pyopt.dialects.index import BoolConstantOp, ConstantOp
from pyopt.interpreter.data import Datum, Undefined, as_array, scalar_width, spread
from pyopt.interpreter.elementwise import apply, same_shapes
from pyopt.interpreter.machine import Machine, interprets
from pyopt.ir import (
    Attribute,
    ComplexType,
    FloatAttr,
    IntegerAttr,
    Operation,
    Type,
    bit_width,
    i1,
    is_memref,
    is_tensor,
)
from pyopt.ir.attributes import raw_bits
from pyopt.ir.resources import dense_form


def datum_of(machine: Machine, attr: Attribute | None, type: Type) -> Datum:
    """The value of a constant of this type."""
    if isinstance(attr, IntegerAttr | FloatAttr):
        return raw_bits(attr)
    dense = dense_form(attr)
    if dense is None:
        raise machine.cannot("has a value that is not made of known numbers")
    shape, scalars = machine.shape(type), list(dense.stored())
    if isinstance(dense.type.element, ComplexType):
        half = scalar_width(type) // 2
        scalars = [real | imaginary << half for real, imaginary in zip(scalars[::2], scalars[1::2])]
    return spread(scalars[0], shape) if dense.is_splat else as_array(scalars).reshape(shape)


@interprets(arith.ConstantOp, ConstantOp, BoolConstantOp)
def constant(op: Operation, machine: Machine) -> Datum:
    return datum_of(machine, op.constant_value(), op.result.type)


@interprets(ScalarOp)
def scalar_op(op: ScalarOp, machine: Machine) -> list[Datum]:
    if op.operands and is_tensor(op.operands[0].type):
        arrays = [machine.array(value) if is_tensor(value.type) else machine[value] for value in op.operands]
        same_shapes(arrays)
        return apply(machine, op, arrays)
    return apply(machine, op, machine.all(op.operands))


@interprets(arith.SelectOp)
def select(op: arith.SelectOp, machine: Machine) -> Datum:
    condition = machine[op.condition]
    if op.condition.type is not i1 or not isinstance(condition, int | Undefined):
        return scalar_op(op, machine)
    return condition if isinstance(condition, Undefined) else machine[op.true_value if condition else op.false_value]


@interprets(arith.BitcastOp, arith.IndexCastOp, arith.IndexCastUIOp)
def cast_that_takes_memrefs(op: arith.CastOp, machine: Machine) -> Datum:
    if not is_memref(op.value.type):
        return scalar_op(op, machine)
    if bit_width(op.value.type) != bit_width(op.result.type):
        raise machine.cannot("changes the width of a memref's elements")
    return machine[op.value]


@interprets(ub.PoisonOp)
def poison(op: ub.PoisonOp, machine: Machine) -> Datum:
    return Undefined(op)


@interprets(ub.UnreachableOp)
def unreachable(op: ub.UnreachableOp, machine: Machine) -> None:
    raise UndefinedBehaviorError("it is reached")
