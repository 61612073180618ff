"""Gives each kernel as few loops as it can have, and operands that those index directly.

With linear maps over strided buffers, each loop moves through each operand by a fixed stride. So an operand can be
seen as a view with one dimension for each loop that indexes it. A convolution's image becomes a view whose windows
overlap, and the convolution a plain contraction.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import arith, linalg, memref
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import known
from pyopt.ir import DYNAMIC, AffineMap, Builder, MemRefType, Mixed, Operation, Value
from pyopt.ir.affine_simplify import linear_coefficients
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.kernels import EPILOGUE, MAIN, PROLOGUE, Kernel, extents_of, kernels_in


class Access(NamedTuple):
    """How loops move through an operand: from `offset`, by the stride of each loop that indexes it."""

    value: Value
    offset: Mixed
    strides: dict[int, Mixed]

    @classmethod
    def of(cls, builder: Builder, value: Value, map: AffineMap) -> Access:
        if not isinstance(value.type, MemRefType):
            return cls(value, 0, {})
        static = memref.strides_and_offset(value.type)
        offset: Mixed = static.offset
        steps: list[Mixed] = list(static.strides)
        if DYNAMIC in (offset, *steps):
            parts = builder.insert(memref.ExtractStridedMetadataOp(value))
            offset = parts.offset if offset == DYNAMIC else offset
            steps = [dynamic if step == DYNAMIC else step for step, dynamic in zip(steps, parts.strides)]
        strides: dict[int, Mixed] = {}
        for expr, step in zip(map.results, steps):
            coefficients = linear_coefficients(expr, map.num_dims, 0)
            assert coefficients is not None
            *factors, constant = coefficients
            offset = index_math.add(builder, offset, index_math.multiply(builder, constant, step))
            for loop, factor in enumerate(factors):
                if factor:
                    strides[loop] = index_math.add(
                        builder, strides.get(loop, 0), index_math.multiply(builder, factor, step)
                    )
        return cls(value, offset, strides)

    def view(self, builder: Builder, loops: Sequence[int], extents: Sequence[Mixed]) -> tuple[Value, AffineMap]:
        """The operand and its map for an op of just `loops`. A dimension of stride 1 comes last."""
        used = sorted((loop for loop in loops if loop in self.strides), key=lambda loop: self.strides[loop] == 1)
        map = AffineMap.of_dims(len(loops), [loops.index(loop) for loop in used])
        if not isinstance(self.value.type, MemRefType):
            return self.value, map
        sizes, strides = [extents[loop] for loop in used], [self.strides[loop] for loop in used]
        return builder(memref.ReinterpretCastOp.build(self.value, self.offset, sizes, strides)), map


def unit_loop(value: Value, map: AffineMap) -> int | None:
    """For an operand of a kernel: the loop that moves through it one element at a time."""
    return map.dim_positions[-1] if map.results and memref.has_unit_inner_stride(value.memref_type) else None


class SimplifyViews(TuningPass, name="schedule-simplify-views"):
    """Drop and merge the loops of kernels, and make their operands views that the loops index directly."""

    def run(self, op: Operation) -> None:
        for kernel in kernels_in(op):
            simplify_views(kernel)


def simplify_views(kernel: Kernel, parallel_order: Sequence[int] | None = None) -> Kernel:
    """The parallel loops come first: in the order given, or else in that of the first output's memory."""
    main, rewriter = kernel.main, Rewriter(kernel.last)
    extents = extents_of(rewriter, main)
    ops, accesses = kernel.ops_by_mark, accesses_of(rewriter, kernel)
    parallel, reductions = (
        [loop for loop in loops if extents[loop] != 1] for loops in (main.parallel_loops, main.reduction_loops)
    )
    if parallel_order is None:
        strides = accesses[MAIN][len(main.inputs)].strides
        parallel = [loop for loop in strides if loop in parallel]
        if all(isinstance(stride, int) for stride in strides.values()):
            parallel.sort(key=lambda loop: -abs(known(strides[loop]) or 0))
        every = [access for each in accesses.values() for access in each]
        pinned = {position.dim for position in main.index_ops}
        parallel, reductions = (_merge(rewriter, loops, extents, every, pinned) for loops in (parallel, reductions))
    else:
        parallel = list(parallel_order)
    views = {
        mark: [access.view(rewriter, parallel + reductions * (mark == MAIN), extents) for access in each]
        for mark, each in accesses.items()
    }
    for mark in (PROLOGUE, MAIN, EPILOGUE):
        if mark in ops:
            op = _rebuild(rewriter, ops[mark], views[mark], parallel, reductions * (mark == MAIN))
            op.attrs.update(ops[mark].discardable_attrs)
            main = op if mark == MAIN else main
    kernel.erase()
    return Kernel.around(main)


def accesses_of(builder: Builder, kernel: Kernel) -> dict[str, list[Access]]:
    """By the mark of each of a kernel's ops: how the loops of the main one move through its operands."""
    main, accesses = kernel.main, {}
    for mark, op in kernel.ops_by_mark.items():
        # A prologue or epilogue has loops of its own, which its output relates to the kernel's.
        to_own = (
            AffineMap.identity(main.num_loops)
            if op is main
            else _inverse(op.output_maps[0]).compose(main.output_maps[0])
        )
        accesses[mark] = [
            Access.of(builder, value, map.compose(to_own)) for value, map in zip(op.operands, op.indexing_maps)
        ]
    return accesses


def _inverse(permutation: AffineMap) -> AffineMap:
    inverse = permutation.inverse_permutation()
    assert inverse is not None
    return inverse


def _merge(
    builder: Builder, loops: list[int], extents: list[Mixed], accesses: list[Access], pinned: set[int]
) -> list[int]:
    """Lets each loop take over the one outside it, where the two step through every operand as one loop would."""

    def continues(access: Access, outer: int, inner: int) -> bool:
        far, near, size = access.strides.get(outer), access.strides.get(inner), extents[inner]
        return far is near is None or (isinstance(near, int) and isinstance(size, int) and far == near * size)

    kept: list[int] = []
    for outer in reversed(loops):
        if kept and pinned.isdisjoint((outer, kept[-1])) and all(continues(each, outer, kept[-1]) for each in accesses):
            extents[kept[-1]] = index_math.multiply(builder, extents[outer], extents[kept[-1]])
        else:
            kept.append(outer)
    return kept[::-1]


def _rebuild(
    rewriter: Rewriter,
    op: linalg.GenericOp,
    views: list[tuple[Value, AffineMap]],
    parallel: list[int],
    reductions: list[int],
) -> linalg.GenericOp:
    loops = parallel + reductions
    for position in op.index_ops:
        if position.dim in loops:
            position.dim = loops.index(position.dim)
        else:
            Rewriter(position).replace(position, arith.constant(Builder(position), 0))
    values, maps = [value for value, _ in views], [map for _, map in views]
    iterators = [linalg.PARALLEL] * len(parallel) + [linalg.REDUCTION] * len(reductions)
    count = len(op.inputs)
    return rewriter.insert(
        linalg.GenericOp.build(values[:count], values[count:], maps, iterators, op.regions[0].take())
    )
