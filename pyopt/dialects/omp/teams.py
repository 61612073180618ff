"""How much of OpenMP pyopt runs, in compiled code and in the interpreter alike.

The members of a team never wait for each other before the end of their region. So any number of threads can run them,
even one after the other, and partial results are combined in a fixed order at that end.
"""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.define import CallLike
from pyopt.dialects.llvm import LLVMPointerType
from pyopt.dialects.omp.clauses import Construct
from pyopt.dialects.omp.loops import LoopNestOp, WsloopOp
from pyopt.dialects.omp.parallel import ParallelOp, TerminatorOp
from pyopt.ir import Operation, Symbols

MOST_MEMBERS = 1024


def run_by_each_member(parallel: ParallelOp) -> Iterator[Operation]:
    """The ops in a region, but for those that a loop shares out or that another team runs."""
    pending = [parallel.region]
    while pending:
        for op in (op for block in pending.pop().blocks for op in block):
            yield op
            pending += () if isinstance(op, Construct) else op.regions


def shared_loops(parallel: ParallelOp) -> list[WsloopOp]:
    return [op for op in run_by_each_member(parallel) if isinstance(op, WsloopOp)]


def has_orphans(root: Operation) -> bool:
    """Whether some loop belongs to the team of whoever calls its function."""
    return any(not loop.enclosing(ParallelOp) for loop in root.find(WsloopOp))


def is_call(op: Operation) -> bool:
    return isinstance(op, CallLike) or op.name in ("func.call_indirect", "llvm.call")


def is_barrier(loop: WsloopOp) -> bool:
    return not loop.nowait or bool(loop.reduction_vars)


def why_alone(parallel: ParallelOp, may_meet_orphans: bool) -> str | None:
    """Why the team can have only one member, which OpenMP always allows."""
    ops = list(run_by_each_member(parallel))
    ends = [op for op in ops if isinstance(op, TerminatorOp)]
    for loop in (op for op in ops if isinstance(op, WsloopOp)):
        if is_barrier(loop) and [loop.next] != ends:
            return "its threads would wait for each other after a loop"
        if any(map(parallel.defines, loop.reduction_vars)):
            return "a loop reduces into an address that is computed inside it"
    return "it may call a function that shares out a loop" if may_meet_orphans and any(map(is_call, ops)) else None


def refusal(op: Construct, symbols: Symbols) -> str | None:
    """What an op asks for that would change its results, and that pyopt does not do."""
    if op.private_vars:
        return "a 'private' clause"
    if isinstance(op, WsloopOp) and op.linear_vars:
        return "a 'linear' clause"
    if isinstance(op, WsloopOp) and not isinstance(op.body.first, LoopNestOp):
        return "another loop wrapper"
    if op.reduction_mod not in (None, "defaultmod"):
        return f"a reduction with the modifier '{op.reduction_mod}'"
    if any(op.reduction_byref or ()) or any(
        each.alloc.blocks or each.cleanup.blocks for each in op.reductions(symbols)
    ):
        return "a reduction by reference, or with an 'alloc' or 'cleanup' region"
    if not all(isinstance(variable.type, LLVMPointerType) for variable in op.reduction_vars):
        return "a reduction into a memref"
    return None
