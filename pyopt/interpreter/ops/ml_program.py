"""The globals of ml_program."""

from __future__ import annotations

from pyopt.dialects.ml_program.ops import GlobalOp, GlobalRead, GlobalStoreOp
from pyopt.interpreter.data import Datum, Undefined
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.ops.scalars import datum_of
from pyopt.ir import TypedAttr


@interprets(GlobalRead)
def load(op: GlobalRead, machine: Machine) -> Datum:
    variable: GlobalOp = op.verified_global(machine.symbols, op.result.type)
    if variable in machine.globals:
        return machine.globals[variable]
    initial = variable.value
    if initial is None:
        return Undefined.uninitialized(variable)
    return datum_of(machine, initial, initial.value_type if isinstance(initial, TypedAttr) else op.result.type)


@interprets(GlobalStoreOp)
def store(op: GlobalStoreOp, machine: Machine) -> None:
    machine.globals[op.verified_global(machine.symbols, op.value.type)] = machine[op.value]
