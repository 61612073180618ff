"""Ops that merge neighbouring dimensions or split one into several."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self

from pyopt.define import DENSE_I64, I64_ARRAY, ArrayOf, KnowsResultSizes, Operand, Operands, Property, Pure
from pyopt.dialects import arith
from pyopt.dialects.common.mixed import dynamic_part, join_mixed, static_part, verify_mixed
from pyopt.dialects.common.shaped.layouts import product
from pyopt.dialects.common.shaped.sizes import Dim, Named, insert_folded, verify_same_element
from pyopt.ir import DYNAMIC, Builder, Mixed, ShapedType, Type, Value

Groups = Sequence[Sequence[int]]
"""A reassociation: for each dimension of the collapsed shape, those of the expanded one that it stands for."""


def groups_of_lengths(lengths: Iterable[int]) -> list[list[int]]:
    groups, start = [], 0
    for length in lengths:
        groups.append(list(range(start, start + length)))
        start += length
    return groups


def collapsed_shape(shape: Sequence[int], groups: Groups) -> tuple[int, ...]:
    return tuple(product([shape[dim] for dim in group]) for group in groups)


def compose_groups(outer: Groups, inner: Groups) -> list[list[int]]:
    """One reassociation for collapsing by `inner` and then by `outer`."""
    return [[dim for middle in group for dim in inner[middle]] for group in outer]


def groups_for_collapse(expanded: Sequence[int], collapsed: Sequence[int]) -> list[list[int]] | None:
    """The reassociation between two shapes, if they leave no doubt about it. Dimensions of size 1 are no doubt."""
    if len(expanded) <= len(collapsed):
        return None
    if not collapsed:
        return [] if all(size in (1, DYNAMIC) for size in expanded) else None
    forward, backward = _group_lengths(expanded, collapsed), _group_lengths(expanded[::-1], collapsed[::-1])
    if forward is None or backward is None:
        return None
    groups = groups_of_lengths(forward)
    for one, other in zip(groups, groups_of_lengths(backward[::-1])):
        if any(expanded[dim] != 1 for dim in set(one) ^ set(other)):
            return None
    return groups


def _group_lengths(expanded: Sequence[int], collapsed: Sequence[int]) -> list[int] | None:
    """Gives each size of `collapsed` the first and shortest run that fits. A dynamic one takes up what is skipped."""
    lengths: list[int] = []
    at = 0
    for dim, wanted in enumerate(collapsed):
        starts = range(at, len(expanded)) if dim and wanted != DYNAMIC == collapsed[dim - 1] else (at,)
        runs = ((start, end) for start in starts for end in range(start + 1, len(expanded) + 1))
        run = next(((start, end) for start, end in runs if product(expanded[start:end]) == wanted), None)
        if run is None:
            return None
        if run[0] > at:
            lengths[-1] += run[0] - at
        lengths.append(run[1] - run[0])
        at = run[1]
    if collapsed[-1] != DYNAMIC and any(size != 1 for size in expanded[at:]):
        return None
    lengths[-1] += len(expanded) - at
    return lengths


class Reassociation(Pure, Named):
    """Gives the elements of `src`, in the same order, under a shape that `reassociation` relates to its own."""

    src: Operand
    reassociation = Property(ArrayOf(I64_ARRAY))

    def verify_groups(self, expanded: ShapedType, collapsed: ShapedType) -> None:
        groups = self.reassociation
        verify_same_element(self, self.src, self.result)
        if expanded.rank < collapsed.rank:
            raise self.error(f"expected the expanded type '{expanded}' to have at least the rank of '{collapsed}'")
        if len(groups) != collapsed.rank:
            raise self.error(f"invalid number of reassociation groups: found {len(groups)}, expected {collapsed.rank}")
        if groups and ([dim for group in groups for dim in group] != list(range(expanded.rank)) or not all(groups)):
            raise self.error(f"expected the reassociation to list each of {expanded.rank} dimensions once, in order")
        if (shape := collapsed_shape(expanded.shape, groups)) != collapsed.shape:
            raise self.error(f"expected collapsed type to be '{collapsed.with_shape(shape)}', but got '{collapsed}'")


class Collapse(Reassociation):
    format = "$src $reassociation attr-dict `:` type($src) `into` type($result)"

    @classmethod
    def collapsed_type(cls, source: Any, groups: Groups) -> ShapedType | None:
        """None if the layout of `source` does not allow it."""
        raise NotImplementedError

    @classmethod
    def build(cls, src: Value, groups: Groups, type: Type | None = None) -> Self:
        return cls(src, reassociation=groups, type=type or cls.collapsed_type(src.type, groups))

    def verify_signature(self) -> None:
        self.verify_groups(self.src.shaped_type, self.result.shaped_type)


class Expand(Reassociation, KnowsResultSizes):
    output_shape: Operands
    static_output_shape = Property(DENSE_I64)

    format = (
        "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) attr-dict "
        "`:` type($src) `into` type($result)"
    )

    @classmethod
    def expanded_type(cls, source: Any, shape: Sequence[int], groups: Groups) -> ShapedType | None:
        """None if the layout of `source` does not allow it."""
        raise NotImplementedError

    @classmethod
    def build(cls, src: Value, groups: Groups, sizes: Sequence[Mixed] | None = None, type: Type | None = None) -> Self:
        """`sizes` may be left out for a static `type`."""
        if sizes is None:
            assert isinstance(type, ShapedType) and type.is_static
            sizes = type.shape
        shape = static_part(sizes)
        type = type or cls.expanded_type(src.type, shape, groups)
        return cls(src, dynamic_part(sizes), reassociation=groups, static_output_shape=shape, type=type)

    @property
    def mixed_output_shape(self) -> list[Mixed]:
        return join_mixed(self.static_output_shape, self.output_shape)

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        size = self.result.shaped_type.shape[dim]
        return self.mixed_output_shape[dim] if size == DYNAMIC else size

    def verify_signature(self) -> None:
        type = self.result.shaped_type
        self.verify_groups(type, self.src.shaped_type)
        if len(self.static_output_shape) != type.rank:
            raise self.error(f"expected {type.rank} sizes in output_shape, but found {len(self.static_output_shape)}")
        verify_mixed(self, "output_shape", self.static_output_shape, self.output_shape)


def expanded_sizes(
    builder: Builder, dim_op: type[Dim], src: Value, groups: Groups, shape: Sequence[int]
) -> list[Mixed] | None:
    """The sizes of `src` once it is expanded to `shape`. None if a group has several that are unknown."""
    if any([shape[dim] for dim in group].count(DYNAMIC) > 1 for group in groups):
        return None
    sizes: list[Mixed] = list(shape)
    for size, group in zip(dim_op.sizes_of(builder, src), groups):
        for dim in group:
            if shape[dim] == DYNAMIC:
                whole = arith.as_value(builder, size)
                others = arith.constant(builder, product([shape[other] for other in group if other != dim]))
                sizes[dim] = insert_folded(builder, arith.DivSIOp(whole, others))
    return sizes
