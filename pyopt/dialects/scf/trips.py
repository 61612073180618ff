"""One trip of a parallel loop, as straight-line code."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tensor
from pyopt.dialects.scf.parallel import ForallOp, ParallelOp
from pyopt.ir import Value
from pyopt.rewrite import Rewriter


def inline_trip(
    op: ForallOp | ParallelOp, rewriter: Rewriter, counters: Sequence[Value], carried: Sequence[Value]
) -> list[Value]:
    """Moves the body to the insertion point. Takes the outputs or reductions so far, and gives them after the trip."""
    end = op.body.terminator
    if isinstance(op, ParallelOp):
        rewriter.move_block(op.body, counters)
        steps = zip(end.regions, carried, end.operands)
        updated = [rewriter.move_body(region.entry, [total, value])[0] for region, total, value in steps]
    else:
        insertions = [(insert, insert.operands[1].index - op.rank) for insert in op.combining_ops]
        rewriter.move_block(op.body, [*counters, *carried])
        updated = list(carried)
        for insert, at in insertions:
            assert isinstance(insert, tensor.ParallelInsertSliceOp)
            updated[at] = rewriter(tensor.InsertSliceOp.build(insert.source, updated[at], *insert.box))
    rewriter.erase(end)
    return updated
