"""A kernel is a `linalg.generic` on buffers, with the fill before it and the in-place update after it that it absorbs.

The three stay separate, valid ops until they are vectorized. Attributes tie them together from pass to pass.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import NamedTuple

from pyopt.dialects import linalg, scf
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, UNIT, Builder, Mixed, Operation, Value
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.tiling import tile_of, tile_size

MAIN, PROLOGUE, EPILOGUE = "schedule.kernel", "schedule.prologue", "schedule.epilogue"
WINDOW = "schedule.window"
"""Marks a kernel that is computed window by window, and not as a matrix product."""


class Part(NamedTuple):
    """A prologue or epilogue. Its loops are the kernel's parallel ones, which come first."""

    op: linalg.GenericOp
    condition: Value | None
    """Once the reduction is tiled, whether this is its first or last tile."""

    @property
    def outermost(self) -> Operation:
        return self.op if self.condition is None else next(self.op.ancestors())


class Kernel(NamedTuple):
    main: linalg.GenericOp
    prologue: Part | None
    epilogue: Part | None

    @classmethod
    def around(cls, main: linalg.GenericOp) -> Kernel:
        return cls(main, _neighbour(main, "prev", PROLOGUE), _neighbour(main, "next", EPILOGUE))

    @property
    def first(self) -> Operation:
        return self.prologue.outermost if self.prologue else self.main

    @property
    def last(self) -> Operation:
        return self.epilogue.outermost if self.epilogue else self.main

    @property
    def ops_by_mark(self) -> dict[str, linalg.GenericOp]:
        parts = (PROLOGUE, self.prologue), (EPILOGUE, self.epilogue)
        return {MAIN: self.main, **{mark: part.op for mark, part in parts if part}}

    @property
    def ops(self) -> list[linalg.GenericOp]:
        """The main one first."""
        return list(self.ops_by_mark.values())

    @property
    def outermost_ops(self) -> list[Operation]:
        """In the order of their block."""
        return list(dict.fromkeys((self.first, self.main, self.last)))

    def erase(self) -> None:
        for op in self.outermost_ops:
            op.erase()


def _neighbour(main: Operation, direction: str, mark: str) -> Part | None:
    op = getattr(main, direction)
    while op is not None and op.is_pure:
        op = getattr(op, direction)
    condition = None
    if isinstance(op, scf.IfOp) and mark in op.attrs:
        condition, op = op.condition, op.regions[0].entry.first
    return Part(op, condition) if isinstance(op, linalg.GenericOp) and mark in op.attrs else None


def kernels_in(root: Operation) -> Iterator[Kernel]:
    return (Kernel.around(op) for op in root.find(linalg.GenericOp) if MAIN in op.attrs)


def extents_of(builder: Builder, op: linalg.StructuredOp) -> list[Mixed]:
    """The trip count of each loop, as a number if any operand tells it."""
    return [
        linalg.size_of(builder, op.operands[at], dim) if size == DYNAMIC else size
        for size, (at, dim) in zip(op.known_loop_ranges, op.loop_sources)
    ]


def tile_kernel(kernel: Kernel, steps: Mapping[int, Mixed], parallel: bool = False) -> Kernel:
    """Replaces a kernel with loops around a smaller one. `steps` has the tile size of some loops, outermost first."""
    rewriter, main = Rewriter(kernel.last), kernel.main
    sizes = extents_of(rewriter, main)
    offsets: list[Mixed | None] = [None] * len(sizes)
    is_first, is_last = (part.condition if part else None for part in (kernel.prologue, kernel.epilogue))
    with ExitStack() as nest:
        for loop, step in steps.items():
            extent = sizes[loop]
            if isinstance(extent, int) and isinstance(step, int) and extent <= step:
                continue
            is_reduction = loop in main.reduction_loops
            # An empty reduction still has its prologue and epilogue.
            end = index_math.maximum(rewriter, extent, 1) if is_reduction else extent
            offset = offsets[loop] = nest.enter_context(building.loop(rewriter, 0, end, step))
            sizes[loop] = tile_size(rewriter, offset, step, extent)
            if is_reduction:
                if step == 1 and not isinstance(extent, int):
                    sizes[loop] = index_math.minimum(rewriter, extent, 1)
                is_first = index_math.both(rewriter, is_first, index_math.compare(rewriter, "eq", offset, 0))
                after = index_math.add(rewriter, offset, step)
                is_last = index_math.both(rewriter, is_last, index_math.compare(rewriter, "sge", after, extent))
            elif parallel and rewriter.block and rewriter.block.parent_op:
                rewriter.block.parent_op.attrs[scf.INDEPENDENT] = UNIT

        def tile_part(part: Part | None, condition: Value | None, mark: str) -> None:
            if part is not None:
                loops = part.op.num_loops
                _guard(rewriter, tile_of(rewriter, part.op, offsets[:loops], sizes[:loops]), condition, mark)

        tile_part(kernel.prologue, is_first, PROLOGUE)
        tile = tile_of(rewriter, main, offsets, sizes)
        tile_part(kernel.epilogue, is_last, EPILOGUE)
    kernel.erase()
    assert isinstance(tile, linalg.GenericOp)
    return Kernel.around(tile)


def _guard(builder: Builder, op: Operation, condition: Value | None, mark: str) -> None:
    if condition is not None:
        with building.when(builder, condition):
            builder.insert(op.detach())
        next(op.ancestors()).attrs[mark] = UNIT
