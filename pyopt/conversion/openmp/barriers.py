"""Cuts a parallel region in two where its threads would wait for each other, as they also do at its end."""

from __future__ import annotations

from pyopt.dialects import omp
from pyopt.dialects.omp import teams
from pyopt.ir import Block, Builder, Operation, Value


def split_at_barriers(parallel: omp.ParallelOp) -> None:
    """As far as what each later part uses from an earlier one can be computed again."""
    if len(parallel.region.blocks) != 1 or parallel.region.entry.args:
        return
    for loop in reversed(parallel.region.entry.ops):
        waits = isinstance(loop, omp.WsloopOp) and teams.is_barrier(loop)
        if waits and not isinstance(loop.next, omp.TerminatorOp) and not _split_after(loop, parallel):
            return


def _split_after(loop: Operation, parallel: omp.ParallelOp) -> bool:
    block = loop.block
    ops = block.ops
    earlier, later = ops[: ops.index(loop)], ops[ops.index(loop) + 1 :]
    wanted = {value for op in later for inner in op.walk() for value in inner.operands}
    needed = []
    for op in reversed(earlier):
        if not wanted.isdisjoint(op.results):
            if not op.is_pure or op.regions:
                return False
            needed.append(op)
            wanted.update(op.operands)
    rest = Block()
    Builder(loc=parallel.loc).move_after(parallel).insert(
        omp.ParallelOp(if_expr=parallel.if_expr, num_threads=parallel.num_threads, region=rest)
    )
    builder, copies = Builder(rest), dict[Value, Value]()
    for op in reversed(needed):
        builder.clone(op, copies)
    for op in later:
        rest.insert(op.detach())
        for inner in op.walk():
            inner.set_operands([copies.get(value, value) for value in inner.operands])
    Builder(block, parallel.loc).insert(omp.TerminatorOp())
    return True
