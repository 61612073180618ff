"""Lowers the cf dialect. A branch also converts the arguments of the blocks that it goes to."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import Converter, Lowered, lowers
from pyopt.conversion.to_llvm.types import llvm_type
from pyopt.dialects import cf, llvm
from pyopt.dialects.cf.ops import Jump
from pyopt.ir import Block, Value, i32
from pyopt.rewrite.type_converter import Unconvertible


def _edges(op: Jump, b: Converter) -> list[tuple[Block, list[Value]]]:
    changing = [block for block in op.successors if any(llvm_type(type) is not type for type in block.arg_types)]
    if any(not isinstance(user, Jump) for block in changing for user in block.uses):
        raise Unconvertible("an op of another dialect branches to the same block")
    for block in changing:
        b.convert_arguments(block)
    return [(block, b.values(op.successor_operands(at))) for at, block in enumerate(op.successors)]


@lowers(cf.BranchOp)
def lower_branch(op: cf.BranchOp, b: Converter) -> Lowered:
    ((block, operands),) = _edges(op, b)
    return llvm.BrOp(operands, dest=block, attrs={key: op.attrs[key] for key in op.attrs if key == cf.ROLLED})


@lowers(cf.CondBranchOp)
def lower_conditional_branch(op: cf.CondBranchOp, b: Converter) -> Lowered:
    (if_true, true_operands), (if_false, false_operands) = _edges(op, b)
    return llvm.CondBrOp(
        b.value(op.condition),
        true_operands,
        false_operands,
        branch_weights=op.branch_weights,
        true_dest=if_true,
        false_dest=if_false,
    )


@lowers(cf.SwitchOp)
def lower_switch(op: cf.SwitchOp, b: Converter) -> Lowered:
    default, *edges = _edges(op, b)
    cases: dict[int, tuple[Block, list[Value]]] = {}
    for (number, _), edge in zip(op.cases, edges):
        cases.setdefault(number, edge)  # The first of two equal cases wins, and LLVM allows only one.
    return llvm.SwitchOp.build(b.value(op.flag), default, list(cases.items()))


@lowers(cf.AssertOp)
def lower_assert(op: cf.AssertOp, b: Converter) -> None:
    """On failure, prints the message and aborts. `--run` and `jit` know that pair of calls, and report it."""
    b.require_branches()
    failed, passed = Block(), Block()
    message = b.string(op.msg)
    b.branch(b.value(op.arg), passed, failed)
    b.start(failed)
    b.call("puts", [message], i32)
    b.call("abort", [])
    b.insert(llvm.UnreachableOp())
    b.start(passed)
