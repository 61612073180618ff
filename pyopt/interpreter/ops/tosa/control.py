"""Conditionals, loops and variables."""

from __future__ import annotations

from pyopt.dialects import tosa
from pyopt.interpreter.data import Datum, Undefined, as_array, defined, require
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.ops.scalars import datum_of
from pyopt.ir import TypedAttr


def _holds(condition: Datum) -> bool:
    elements = as_array(defined(condition, "a condition"))
    require(elements.size == 1, f"the condition has {elements.size} elements")
    return bool(elements.item())


@interprets(tosa.IfOp)
def conditional(op: tosa.IfOp, machine: Machine) -> list[Datum]:
    return machine.run(op.then_graph if _holds(machine[op.condition]) else op.else_graph, machine.all(op.input_list))


@interprets(tosa.WhileOp)
def loop(op: tosa.WhileOp, machine: Machine) -> list[Datum]:
    carried = machine.all(op.input_list)
    while _holds(machine.run(op.cond_graph, carried)[0]):
        carried = machine.run(op.body_graph, carried)
    return carried


def _variable(op: tosa.VariableReadOp | tosa.VariableWriteOp, machine: Machine) -> tosa.VariableOp:
    variable = machine.symbols.lookup(op, op.variable_name)
    assert isinstance(variable, tosa.VariableOp)
    return variable


@interprets(tosa.VariableReadOp)
def read(op: tosa.VariableReadOp, machine: Machine) -> Datum:
    variable = _variable(op, machine)
    if variable in machine.globals:
        return machine.globals[variable]
    if (initial := variable.initial_value) is None:
        return Undefined.uninitialized(variable)
    return datum_of(machine, initial, initial.value_type if isinstance(initial, TypedAttr) else variable.variable_type)


@interprets(tosa.VariableWriteOp)
def write(op: tosa.VariableWriteOp, machine: Machine) -> None:
    machine.globals[_variable(op, machine)] = machine[op.input1]
