"""Calls and branches: the ops of func, cf and builtin."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import cf, func
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.dialects.cf.ops import Target
from pyopt.dialects.functions import FunctionLike
from pyopt.interpreter.data import Datum, defined, representation
from pyopt.interpreter.library import call_library
from pyopt.interpreter.machine import FailedAssertionError, Jump, Machine, NotInterpretableError, interprets
from pyopt.interpreter.memory import STACK
from pyopt.interpreter.ops.memref import buffer_with
from pyopt.ir import Operation, UnrankedMemRefType, Value, element_type, is_tensor


def _call(op: Operation, machine: Machine, callee: Operation | None, operands: Sequence[Value]) -> list[Datum]:
    assert isinstance(callee, FunctionLike)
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
    return buffer_with(machine, UnrankedMemRefType(element_type(value.type)), machine.array(value), STACK)


@interprets(func.CallOp)
def call(op: func.CallOp, machine: Machine) -> list[Datum]:
    return _call(op, machine, machine.symbols.lookup(op, op.callee), op.arguments)


@interprets(func.CallIndirectOp)
def call_indirect(op: func.CallIndirectOp, machine: Machine) -> list[Datum]:
    return _call(op, machine, defined(machine[op.callee], "the callee"), op.arguments)


@interprets(func.ConstantOp)
def function_constant(op: func.ConstantOp, machine: Machine) -> Datum:
    return machine.symbols.lookup(op, op.value)


def _jump(machine: Machine, target: Target) -> Jump:
    return Jump(target.block, machine.all(target.values))


@interprets(cf.BranchOp)
def branch(op: cf.BranchOp, machine: Machine) -> Jump:
    return _jump(machine, op.target(0))


@interprets(cf.CondBranchOp)
def conditional_branch(op: cf.CondBranchOp, machine: Machine) -> Jump:
    return _jump(machine, op.target(0 if machine.integer(op.condition, "the branch") else 1))


@interprets(cf.SwitchOp)
def switch(op: cf.SwitchOp, machine: Machine) -> Jump:
    return _jump(machine, op.target_for(defined(machine[op.flag], "the branch")))


@interprets(cf.AssertOp)
def assertion(op: cf.AssertOp, machine: Machine) -> None:
    if not machine.integer(op.arg, "the condition"):
        raise FailedAssertionError(f"assertion failed: {op.msg}", op.loc)


@interprets(UnrealizedConversionCastOp)
def conversion_cast(op: UnrealizedConversionCastOp, machine: Machine) -> list[Datum]:
    if list(map(representation, op.operand_types)) != list(map(representation, op.result_types)):
        raise machine.cannot("does not say how to convert between its types")
    return machine.all(op.operands)
