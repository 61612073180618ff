"""The lengths of loops: what an unknown one is taken to be, and how one is cut into whole steps and what is left."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg
from pyopt.dialects.arith.index_math import add, round_down, subtract
from pyopt.ir import DYNAMIC, Builder, Mixed

_LARGE = 1024
"""What a size that is unknown is taken to be: more than fits any cache block."""


def likely(sizes: Sequence[int]) -> list[int]:
    """Static sizes to base a choice on."""
    return [_LARGE if size == DYNAMIC else size for size in sizes]


def likely_sizes(op: linalg.GenericOp) -> list[int]:
    return likely(op.known_loop_ranges)


def spans_of(builder: Builder, extent: Mixed, size: int, smaller: Sequence[int]) -> list[tuple[Mixed, Mixed, int]]:
    """Covers a loop with steps of `size`, as (start, end, step). What is left takes one step if its size is known,
    and else steps of the `smaller` sizes, of which the last may overshoot.
    """
    if isinstance(extent, int):
        whole = extent - extent % size
        return [
            (start, end, step)
            for start, end, step in ((0, whole, size), (whole, extent, extent - whole))
            if start < end
        ]
    found: list[tuple[Mixed, Mixed, int]] = []
    start: Mixed = 0
    *exact, last = size, *(step for step in smaller if step < size or step == smaller[-1])
    for step in exact:
        end = add(builder, start, round_down(builder, subtract(builder, extent, start), step))
        found.append((start, end, step))
        start = end
    return [*found, (start, extent, last)]
