"""Calls, and functions as values."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import CallableLike, CallLike
from pyopt.dialects import func
from pyopt.interpreter.data import Datum, defined
from pyopt.interpreter.library import call_library
from pyopt.interpreter.machine import Machine, NotInterpretableError, interprets
from pyopt.interpreter.memory import STACK
from pyopt.ir import Operation, UnrankedMemRefType, Value, element_type, is_tensor


def _call(op: Operation, machine: Machine, callee: Operation | None, operands: Sequence[Value]) -> list[Datum]:
    assert isinstance(callee, CallableLike)
    if not callee.is_declaration:
        return machine.call(callee, machine.all(operands))
    results = call_library(machine, callee.sym_name, [_as_passed(machine, value) for value in operands])
    if results is None or len(results) < len(op.results):
        raise NotInterpretableError(f"cannot interpret a call of the external function '@{callee.sym_name}'", op.loc)
    return results


def _as_passed(machine: Machine, value: Value) -> Datum:
    """An external function gets a tensor as a buffer of its own."""
    if not is_tensor(value.type):
        return machine[value]
    from pyopt.interpreter.ops.memref.access import buffer_with  # Most programs with calls have no memrefs.

    return buffer_with(machine, UnrankedMemRefType(element_type(value.type)), machine.array(value), STACK)


@interprets(CallLike)
def call(op: CallLike, machine: Machine) -> list[Datum]:
    if (callee := op.resolve_callee(machine.symbols)) is None:
        raise machine.cannot("calls no known function")
    return _call(op, machine, callee, op.call_arguments)


@interprets(func.CallIndirectOp)
def call_indirect(op: func.CallIndirectOp, machine: Machine) -> list[Datum]:
    return _call(op, machine, defined(machine[op.callee], "the callee"), op.arguments)


@interprets(func.ConstantOp)
def function_constant(op: func.ConstantOp, machine: Machine) -> Datum:
    return machine.symbols.lookup(op, op.value)
