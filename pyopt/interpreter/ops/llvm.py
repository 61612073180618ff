"""The few ops of the llvm dialect that `-convert-scf-to-openmp` makes: constants, and variables on the stack."""

from __future__ import annotations

import math

from pyopt.dialects import llvm
from pyopt.interpreter.data import Datum, defined, is_number, scalar_width
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.memory import STACK, MemRef
from pyopt.interpreter.ops.scalars import datum_of
from pyopt.ir import Type, TypedAttr, Value, element_type


def new_variable(machine: Machine, type: Type) -> MemRef:
    """What a pointer to one number or vector stands for."""
    if not is_number(element_type(type)):
        raise machine.cannot(f"makes a variable of type '{type}'")
    lanes = machine.lanes(type)
    buffer = machine.allocate(math.prod(lanes), type, STACK)
    return MemRef(buffer, (), (), buffer.width, lanes=lanes)


def variable(machine: Machine, pointer: Value, type: Type) -> MemRef:
    found = defined(machine[pointer], "a pointer")
    is_alike = isinstance(found, MemRef) and (found.width, found.lanes) == (scalar_width(type), machine.lanes(type))
    if not (is_alike and is_number(element_type(type))):
        raise machine.cannot("goes through a pointer to something other than a variable of its type")
    return machine.memref(pointer)


@interprets(llvm.ConstantOp)
def constant(op: llvm.ConstantOp, machine: Machine) -> Datum:
    if not isinstance(op.value, TypedAttr) or op.value.value_type is not op.result.type:
        raise machine.cannot("has a value of another type than its result")
    return datum_of(machine, op.value, op.result.type)


@interprets(llvm.AllocaOp)
def allocation(op: llvm.AllocaOp, machine: Machine) -> MemRef:
    """Of the first element, as only a `getelementptr` could reach any other."""
    return new_variable(machine, op.elem_type)


@interprets(llvm.LoadOp)
def load(op: llvm.LoadOp, machine: Machine) -> Datum:
    return variable(machine, op.addr, op.result.type).load(())


@interprets(llvm.StoreOp)
def store(op: llvm.StoreOp, machine: Machine) -> None:
    variable(machine, op.addr, op.value.type).store((), machine[op.value])
