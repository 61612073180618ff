"""Lowers `vector.contract`: peels one loop after another until a strategy applies."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects import vector
from pyopt.ir import Builder, Operation, Value
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import GreedyOptions, Pattern, Rewriter, apply_greedily
from pyopt.transforms.vector.building import extract, insert, maskable_pattern, under_mask, zeros
from pyopt.transforms.vector.contract_strategies import (
    STRATEGIES,
    by_elementwise_arithmetic,
    by_outer_products,
    upstream_tries,
)
from pyopt.transforms.vector.contraction import Contraction, Indexed


class Peeler:
    """Lowers any contraction of fixed size, and those scalable ones that need no scalable loop unrolled."""

    def __init__(self, builder: Builder, strategy: str) -> None:
        self.builder, self.strategy = builder, STRATEGIES[strategy]

    def lower(self, c: Contraction) -> Value | None:
        if direct := self.in_one_step(c):
            return direct
        if c.lhs.loops == c.rhs.loops == tuple(c.reductions) and len(c.extents) == 1:
            return self.dot_product(c.promoted(self.builder))
        loop = self.loop_to_peel(c)
        return None if loop is None else self.peel(c.promoted(self.builder), loop)

    def in_one_step(self, c: Contraction) -> Value | None:
        if not c.is_consistent:
            return None
        if not c.reductions:
            return by_elementwise_arithmetic(self.builder, c)
        return self.strategy(self.builder, c) or (by_outer_products(self.builder, c) if c.is_scalable else None)

    def loop_to_peel(self, c: Contraction) -> int | None:
        return next((loop for loop in peeling_order(c) if can_peel(c, loop)), None)

    def dot_product(self, c: Contraction) -> Value:
        products = vector.combine(self.builder, "mul", c.lhs.value, c.rhs.value)
        total = vector.ReductionOp(products, c.acc.value, kind=c.kind)
        return under_mask(self.builder, total, c.mask.value if c.mask else None)

    def peel(self, c: Contraction, loop: int) -> Value:
        """Unrolls a loop. Each trip of a parallel one gives a slice of the result; a reduction's accumulate."""
        builder, is_parallel = self.builder, loop in c.acc.loops
        extents = {each: extent for each, extent in c.extents.items() if each != loop}
        result = zeros(builder, c.acc.value.type) if is_parallel else c.acc.value
        for at in range(c.extents[loop][0]):
            part = c._replace(
                lhs=_slice(builder, c.lhs, loop, at),
                rhs=_slice(builder, c.rhs, loop, at),
                acc=_slice(builder, c.acc, loop, at) if is_parallel else Indexed(result, c.acc.loops),
                mask=_slice(builder, c.mask, loop, at) if c.mask else None,
                extents=extents,
            )
            value = self.lower(part) or part.emit(builder)
            result = _insert_slice(builder, value, result, c.acc.loops.index(loop), at) if is_parallel else value
        return result


class UpstreamPeeler(Peeler):
    """Leaves what MLIR leaves: mixed types and other kinds than `add`, except as outer products."""

    def lower(self, c: Contraction) -> Value | None:
        if c.is_mixed or c.kind != "add":
            return self.in_one_step(c) if self.strategy is by_outer_products else None
        return super().lower(c)

    def in_one_step(self, c: Contraction) -> Value | None:
        return self.strategy(self.builder, c) if c.is_consistent and upstream_tries(self.strategy, c) else None

    def loop_to_peel(self, c: Contraction) -> int | None:
        loop = next(peeling_order(c))
        return loop if can_peel(c, loop) else None


def peeling_order(c: Contraction) -> Iterator[int]:
    """Batch loops, then those that only one factor has, then reductions."""
    yield from (loop for loop in c.extents if c.is_shared(loop) and c.iterators[loop] == "parallel")
    yield from (loop for loop in (*c.lhs.loops, *c.rhs.loops) if not c.is_shared(loop))
    yield from c.reductions


def can_peel(c: Contraction, loop: int) -> bool:
    """Slicing an operand unrolls its dimensions up to the loop's, so none of those may be scalable."""
    for _, loops in filter(None, (c.lhs, c.rhs, c.acc, c.mask)):
        if loop in loops and any(c.extents[each][1] for each in loops[: loops.index(loop) + 1]):
            return False
    # What cannot be lowered further has to remain a contraction, which needs a reduction of both factors.
    is_last_pair = [each for each in c.reductions if c.is_shared(each)] == [loop]
    return not is_last_pair or (c.is_consistent and not any(c.extents[each][1] for each in c.reductions))


def _slice(builder: Builder, operand: Indexed, loop: int, at: int) -> Indexed:
    if loop not in operand.loops:
        return operand
    return operand.without(loop, _extract_slice(builder, operand.value, operand.loops.index(loop), at))


def _extract_slice(builder: Builder, source: Value, dim: int, at: int) -> Value:
    """`source[..., at, ...]`"""
    if dim == 0:
        return extract(builder, source, at)
    type = source.vector_type
    result = zeros(builder, type.of_dims(type.dims[:dim] + type.dims[dim + 1 :], type.element))
    for outer in range(type.shape[0]):
        result = insert(builder, _extract_slice(builder, extract(builder, source, outer), dim - 1, at), result, outer)
    return result


def _insert_slice(builder: Builder, part: Value, dest: Value, dim: int, at: int) -> Value:
    """`dest[..., at, ...] = part`"""
    if dim == 0:
        return insert(builder, part, dest, at)
    for outer in range(dest.vector_type.shape[0]):
        old = extract(builder, dest, outer)
        dest = insert(builder, _insert_slice(builder, extract(builder, part, outer), old, dim - 1, at), dest, outer)
    return dest


def lower_contraction(strategy: str = "dot", match_upstream: bool = False) -> list[Pattern]:
    @maskable_pattern(vector.ContractionOp)
    def lower(op: vector.ContractionOp, rewriter: Rewriter) -> Value | None:
        return (UpstreamPeeler if match_upstream else Peeler)(rewriter, strategy).lower(Contraction.of(op))

    return [lower]


class ContractLowering(Pass, name="vector-contract-lowering"):
    """Lower vector.contract to dot products, outer products, a matrix intrinsic or elementwise arithmetic."""

    strategy = Option("dot", "What a contraction becomes", tuple(STRATEGIES))

    def run(self, op: Operation) -> None:
        match_upstream = self.settings.match_upstream
        apply_greedily(
            op, lower_contraction(self.strategy, match_upstream), GreedyOptions(match_upstream=match_upstream)
        )
