"""Lowers the `vector.print` of a vector to loops that print its elements and the punctuation between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, memref, vector
from pyopt.dialects.arith.index_math import compare, subtract
from pyopt.dialects.scf.building import count_to, update_if
from pyopt.ir import Builder, IntegerType, Value, VectorType
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import bitcast, extract, flatten, lane_count
from pyopt.transforms.vector.scratch import spill

Element = Callable[[list[Value]], Value]
"""Gives the element at the loops' counters."""


def _mark(builder: Builder, punctuation: str) -> Sequence[Value]:
    return builder.insert(vector.PrintOp(punctuation=punctuation)).results


def _print_nest(builder: Builder, type: VectorType, element: Element, at: list[Value]) -> None:
    """Prints `( a, b, c )` for each dimension. A 0-D vector prints as a row of one."""
    if len(at) == max(type.rank, 1):
        builder.insert(vector.PrintOp(element(at[: type.rank]), punctuation="no_punctuation"))
        return
    count = lane_count(builder, type, len(at)) if type.rank else 1
    last = subtract(builder, count, 1)

    def item(counter: Value, _: Sequence[Value]) -> Sequence[Value]:
        _print_nest(builder, type, element, [*at, counter])
        return update_if(builder, compare(builder, "ult", counter, last), lambda: _mark(builder, "comma"))

    _mark(builder, "open")
    count_to(builder, count, item)
    _mark(builder, "close")


def _widened(builder: Builder, source: Value) -> Value:
    """With integers of a width that LLVM can pick from a vector by a run-time index."""
    type = source.vector_type
    element = type.element
    if not isinstance(element, IntegerType) or (bits := max(8, 1 << (element.bits - 1).bit_length())) == element.bits:
        return source
    extend = arith.ExtUIOp if element.bits == 1 or element.signedness == "u" else arith.ExtSIOp
    wide = builder(
        extend(bitcast(builder, source, IntegerType(element.bits)), type=type.with_element(IntegerType(bits)))
    )
    return bitcast(builder, wide, IntegerType(bits, element.signedness))


@pattern(vector.PrintOp)
def print_by_extracts(op: vector.PrintOp, rewriter: Rewriter) -> bool:
    """print(v) -> loops that print flatten(v)[i]"""
    if op.source is None or not isinstance(type := op.source.type, VectorType) or any(type.scalable[:-1]):
        return False
    lanes = _widened(rewriter, op.source)
    lanes = flatten(rewriter, lanes) if type.rank > 1 else lanes

    def element(at: list[Value]) -> Value:
        position = at[:1]
        for dim, counter in enumerate(at[1:], 1):
            start = rewriter(arith.MulIOp(position[0], lane_count(rewriter, type, dim)))
            position = [rewriter(arith.AddIOp(counter, start))]
        return extract(rewriter, lanes, *position)

    _print_nest(rewriter, type, element, [])
    return rewriter.replace(op, _mark(rewriter, op.punctuation))


@pattern(vector.PrintOp, benefit=2)
def print_from_memory(op: vector.PrintOp, rewriter: Rewriter) -> bool:
    """print(v) -> loops that print a copy on the stack, which needs no row as long as the whole vector."""
    if op.source is None or not isinstance(type := op.source.type, VectorType) or type.is_scalable or not type.rank:
        return False
    buffer = spill(rewriter, op.source)
    _print_nest(rewriter, type, lambda at: rewriter(memref.LoadOp(buffer, at)), [])
    return rewriter.replace(op, _mark(rewriter, op.punctuation))
