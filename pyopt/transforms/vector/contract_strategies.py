"""The ways to lower a contraction in one step. Each gives None, and builds nothing, where it does not apply."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from pyopt.dialects import vector
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import Builder, Value, VectorType, element_type, index
from pyopt.transforms.vector.building import broadcast, extract, flatten, insert, positions, reshape, under_mask, zeros
from pyopt.transforms.vector.contraction import Contraction, Indexed, promote
from pyopt.transforms.vector.outerproduct import multiply_accumulate

Strategy = Callable[[Builder, Contraction], Value | None]


class MatrixProduct(NamedTuple):
    """`acc[m, n] += left[m, k] * right[k, n]`, with the factors in any layout. A matrix-vector product has no `n`."""

    left: Indexed
    right: Indexed
    k: int

    @classmethod
    def match(cls, c: Contraction) -> MatrixProduct | None:
        if len(c.reductions) != 1 or len(c.acc.loops) not in (1, 2):
            return None
        (k,), (m, *n) = c.reductions, c.acc.loops
        left, right = (c.lhs, c.rhs) if m in c.lhs.loops else (c.rhs, c.lhs)
        return cls(left, right, k) if {*left.loops} == {m, k} and {*right.loops} == {*n, k} else None


def by_dot_products(builder: Builder, c: Contraction) -> Value | None:
    """result[m, n] = reduce(left[m, :] * right[:, n]) + acc[m, n]"""
    product = MatrixProduct.match(c)
    if product is None or c.mask or any(c.extents[loop][1] for loop in c.acc.loops):
        return None
    rows, columns = (
        promote(builder, factor.along(builder, [*c.acc.loops, product.k]), c.element)
        for factor in (product.left, product.right)
    )
    column = cache(lambda *at: extract(builder, columns, *at))
    type = c.acc.value.vector_type
    result = zeros(builder, type)
    for m in range(type.shape[0]):
        row = extract(builder, rows, m)
        for n in positions(type.shape[1:]):
            total = builder(vector.ReductionOp(vector.combine(builder, "mul", row, column(*n)), kind=c.kind))
            result = insert(builder, total, result, m, *n)
    return vector.combine(builder, c.kind, result, c.acc.value)


def by_outer_products(builder: Builder, c: Contraction, fused: bool = True) -> Value | None:
    """acc = outerproduct(left[:, k], right[k, :], acc), for each k. Unless `fused`, each product is rounded first."""
    product = MatrixProduct.match(c)
    if product is None or c.extents[product.k][1]:
        return None
    if [c.extents[loop][1] for loop in c.acc.loops] == [True, False]:  # There is no such outer product.
        return None
    order = [product.k, *c.acc.loops]
    left, right = product.left.along(builder, order), product.right.along(builder, order)
    masks = c.mask.along(builder, order) if c.mask else None
    acc = c.acc.value
    for k in range(c.extents[product.k][0]):
        slices = extract(builder, left, k), extract(builder, right, k)
        a, b = (promote(builder, each, c.element) for each in slices)
        mask = extract(builder, masks, k) if masks else None
        if fused:
            acc = under_mask(builder, vector.OuterProductOp(a, b, acc, kind=c.kind), mask)
        else:
            acc = vector.combine(builder, c.kind, builder(vector.OuterProductOp(a, b)), acc, mask)
    return acc


def by_matrix_intrinsic(builder: Builder, c: Contraction) -> Value | None:
    """acc + llvm.intr.matrix.multiply(left, right), on flat vectors."""
    from pyopt.dialects import llvm  # The other strategies do without it.

    product = MatrixProduct.match(c)
    if product is None or len(c.acc.loops) != 2 or c.mask or c.is_scalable or c.kind != "add" or c.element is index:
        return None
    m, n = c.acc.loops
    left, right = (
        flatten(builder, promote(builder, factor.along(builder, [m, product.k, n]), c.element))
        for factor in (product.left, product.right)
    )
    type = c.acc.value.vector_type
    # LLVM reads flat matrices by columns and so sees each transposed: (left * right)' = right' * left'.
    (rows, columns), depth, flat_type = type.shape, c.extents[product.k][0], VectorType((type.count,), c.element)
    flat = builder(
        llvm.MatrixMultiplyOp(right, left, lhs_rows=columns, lhs_columns=depth, rhs_columns=rows, type=flat_type)
    )
    return vector.combine(builder, "add", c.acc.value, reshape(builder, flat, type))


def by_elementwise_arithmetic(builder: Builder, c: Contraction, fused: bool = True) -> Value | None:
    """acc + lhs * rhs, with the factors spread over the accumulator's shape, when each reduction has one trip."""
    if any(c.extents[loop] != UNIT_DIM for loop in c.reductions):
        return None
    c = c.promoted(builder)
    spread = [_spread(builder, c, operand) for operand in (c.lhs, c.rhs, c.mask) if operand]
    reduced = [[loop for loop in operand.loops if loop not in c.acc.loops] for operand in spread]
    ordered = [operand.along(builder, [*loops, *c.acc.loops]) for operand, loops in zip(spread, reduced)]
    a, b, *mask = [extract(builder, value, *[0] * len(at)) if at else value for value, at in zip(ordered, reduced)]
    return multiply_accumulate(builder, c.kind, a, b, c.acc.value, mask[0] if mask else None, fused)


def _spread(builder: Builder, c: Contraction, operand: Indexed) -> Indexed:
    """The operand, with a leading dimension for each of the accumulator's loops that it lacks."""
    loops = (*(loop for loop in c.acc.loops if loop not in operand.loops), *operand.loops)
    type = vector.vector_or_scalar([c.extents[loop] for loop in loops], element_type(operand.value.type))
    return Indexed(broadcast(builder, operand.value, type), loops)


STRATEGIES: dict[str, Strategy] = {
    "dot": by_dot_products,
    "outerproduct": by_outer_products,
    "matmul": by_matrix_intrinsic,
    "llvmintr": by_matrix_intrinsic,
    "parallelarith": by_elementwise_arithmetic,
}


def upstream_tries(strategy: Strategy, c: Contraction) -> bool:
    """Whether MLIR would use the strategy. It knows matrix products only with their loops in certain orders."""
    if strategy is by_elementwise_arithmetic:
        return c.mask is None
    first, *_, last = [*c.extents] * 2
    if len(c.acc.loops) == 2:
        return first in c.lhs.loops and last not in c.acc.loops
    return strategy is by_outer_products or last not in c.acc.loops
