"""What the ops of tm_tensor require of their operands' sizes. A scatter's indices are checked in its loops."""

from __future__ import annotations

from collections import defaultdict

from pyopt.dialects.tm_tensor import AttentionOp, ScanOp, ScatterOp, SortOp, TopkOp
from pyopt.transforms.checks.requirements import Needs, Size, checks


@checks(ScanOp)
def scan(op: ScanOp, needs: Needs) -> None:
    source, totals, accumulator = op.operands
    needs.same_shape([source, totals])
    for at, dim in enumerate(op.across(range(source.shaped_type.rank))):
        needs.agree([needs.size(source, dim), needs.size(accumulator, at)])


@checks(ScatterOp)
def scatter(op: ScatterOp, needs: Needs) -> None:
    needs.agree([needs.size(value, 0) for value in op.inputs])


@checks(SortOp)
def sort(op: SortOp, needs: Needs) -> None:
    needs.same_shape(op.outputs)


@checks(TopkOp)
def topk(op: TopkOp, needs: Needs) -> None:
    needs.same_shape(op.inputs)
    needs.same_shape(op.outputs)
    for dim in range(op.inputs[0].shaped_type.rank):
        if dim != op.dimension:
            needs.agree([needs.size(op.inputs[0], dim), needs.size(op.outputs[0], dim)])


@checks(AttentionOp)
def attention(op: AttentionOp, needs: Needs) -> None:
    along: dict[int, list[Size]] = defaultdict(list)
    for value, loops in zip(op.operands, op.subscripts()):
        for dim, loop in enumerate(loops):
            along[loop].append(needs.size(value, dim))
    for sizes in along.values():
        needs.agree(sizes)
