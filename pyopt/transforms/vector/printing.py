"""Lowers the `vector.print` of a vector to loops that print its elements and the punctuation between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, memref, vector
from pyopt.dialects.scf.building import count_to, update_if
from pyopt.ir import Builder, Value, VectorType
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import extract, lane_count
from pyopt.transforms.vector.scratch import spill


def _mark(builder: Builder, punctuation: str) -> Sequence[Value]:
    return builder.insert(vector.PrintOp(punctuation=punctuation)).results


def _print_nest(
    builder: Builder, counts: Sequence[Value], element: Callable[[list[Value]], Value], at: list[Value]
) -> None:
    """Prints `( a, b, c )` for each dimension."""
    if len(at) == len(counts):
        builder.insert(vector.PrintOp(element(at), punctuation="no_punctuation"))
        return

    def item(counter: Value, _: Sequence[Value]) -> Sequence[Value]:
        is_later = builder(arith.CmpIOp(counter, arith.constant(builder, 0), predicate="ne"))
        update_if(builder, is_later, lambda: _mark(builder, "comma"))
        _print_nest(builder, counts, element, [*at, counter])
        return []

    _mark(builder, "open")
    count_to(builder, counts[len(at)], item)
    _mark(builder, "close")


@pattern(vector.PrintOp)
def print_by_elements(op: vector.PrintOp, rewriter: Rewriter) -> bool:
    source = op.source
    if source is None or not isinstance(type := source.type, VectorType) or any(type.scalable[:-1]):
        return False
    counts = [lane_count(rewriter, type, dim) for dim in range(type.rank)] or [arith.constant(rewriter, 1)]
    if type.is_scalable or type.rank == 0:
        _print_nest(rewriter, counts, lambda at: extract(rewriter, source, *at[: type.rank]), [])
    else:
        buffer = spill(rewriter, source)
        _print_nest(rewriter, counts, lambda at: rewriter(memref.LoadOp(buffer, at)), [])
    if op.punctuation != "no_punctuation":
        _mark(rewriter, op.punctuation)
    return rewriter.erase(op)


LOWER_PRINT = [print_by_elements]
