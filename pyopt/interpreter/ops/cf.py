"""Branches and assertions."""

from __future__ import annotations

from pyopt.dialects import cf
from pyopt.dialects.cf.ops import Target
from pyopt.interpreter.data import defined
from pyopt.interpreter.machine import FailedAssertionError, Jump, Machine, interprets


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
