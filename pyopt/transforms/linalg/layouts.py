"""How a packed tensor is laid out, and changing that under the op that computes on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import affine, linalg, tensor
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.ir import Builder, Mixed, Value
from pyopt.ir.affine import Symbol
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.generalize import generalize
from pyopt.transforms.linalg.refusal import refuse


class Layout(NamedTuple):
    """The dimensions of the plain tensor that are cut, their tiles, and the order of the outer dimensions."""

    dims: Sequence[int]
    tiles: Sequence[Mixed]
    order: Sequence[int] = ()

    @classmethod
    def of(cls, op: linalg.Relayout) -> Layout:
        return cls(op.inner_dims_pos, op.mixed_tiles, op.outer_order)

    def permuted(self, permutation: Sequence[int]) -> Layout | None:
        """The layout of the transposed packed tensor. None if that mixes outer dimensions with those of a tile."""
        rank = len(self.order)
        outer, inner = permutation[:rank], [dim - rank for dim in permutation[rank:]]
        if any(at < 0 for at in inner):
            return None
        return Layout(
            [self.dims[at] for at in inner], [self.tiles[at] for at in inner], [self.order[at] for at in outer]
        )

    def renumbered(self, new_dims: Sequence[int]) -> Layout:
        """The same packed tensor, once dimension `i` of the plain one has moved to `new_dims[i]`."""
        return Layout([new_dims[dim] for dim in self.dims], self.tiles, [new_dims[dim] for dim in self.order])

    def destination(self, builder: Builder, source: Value) -> Value:
        """An empty tensor to pack `source` into."""
        sizes = tensor.sizes_of(builder, source)
        for dim, tile in zip(self.dims, self.tiles):
            sizes[dim] = affine.composed_apply(builder, Symbol(0).ceildiv(Symbol(1)), [sizes[dim], tile])
        outer = [sizes[dim] for dim in self.order] or sizes
        return builder(tensor.EmptyOp.build([*outer, *self.tiles], source.tensor_type.element))

    def pack(self, builder: Builder, source: Value, padding: Value | None) -> linalg.PackOp:
        return builder.insert(linalg.PackOp.build(source, self.destination(builder, source), *self, padding))


def _permutation(op: linalg.Relayout, outer: Sequence[int], inner: Sequence[int]) -> list[int]:
    """Of all packed dimensions. An empty part stays as it is."""
    rank, tiles = len(op.outer_order), len(op.inner_dims_pos)
    for name, given, count in (("outer_perm", outer, rank), ("inner_perm", inner, tiles)):
        if given and len(given) != count:
            raise refuse(op, f"expected {name} to have {count} positions, but it has {len(given)}")
    return [*(outer or range(rank)), *(rank + at for at in inner or range(tiles))]


def _unpacks(op: linalg.StructuredOp, at: int, pack: linalg.PackOp) -> list[linalg.UnPackOp]:
    """The users of the result that starts as operand number `at`, all of which must be able to follow it."""
    if at not in op.init_span():
        return []
    result, unpacks = op.results[at - len(op.inputs)], []
    for user in result.users:
        if (
            not isinstance(user, linalg.UnPackOp)
            or user.dest is result
            or len(user.outer_order) != len(pack.outer_order)
        ):
            raise refuse(user, "expected only matching linalg.unpack ops to use the transposed result")
        unpacks.append(user)
    return unpacks


def transpose_pack(
    pack: linalg.PackOp, op: linalg.StructuredOp, outer: Sequence[int], inner: Sequence[int], rewriter: Rewriter
) -> tuple[linalg.GenericOp, linalg.PackOp, list[linalg.UnPackOp]]:
    """Permutes the outer and the inner dimensions of a pack that only `op` uses. For an output, its unpacks follow."""
    at, permutation = op.operands.index(pack.result), _permutation(pack, outer, inner)
    unpacks = _unpacks(op, at, pack)
    if not pack.keeps_element_type:
        raise refuse(pack, "expected the pack to keep its element type")

    def permuted(relayout: linalg.Relayout) -> Layout:
        layout = Layout.of(relayout).permuted(permutation)
        assert layout is not None
        return layout

    new_pack = permuted(pack).pack(rewriter.move_to(pack), pack.source, pack.padding_value)
    shape = pack.result.tensor_type.shape
    operand = cast_to(
        rewriter, new_pack.result, new_pack.result.tensor_type.with_shape([shape[d] for d in permutation])
    )
    generic = generalize(op, rewriter)
    maps = list(generic.indexing_maps)
    maps[at] = maps[at].with_results(maps[at].results[dim] for dim in permutation)
    generic.indexing_maps = maps
    generic.set_operand(at, operand)
    if at in generic.init_span():
        generic.results[at - len(generic.inputs)].type = operand.type
    rewriter.modified(generic)
    rewriter.erase(pack)
    new_unpacks = [linalg.UnPackOp.build(old.source, old.dest, *permuted(old)) for old in unpacks]
    for old, new in zip(unpacks, new_unpacks):
        rewriter.move_to(old).replace(old, new)
    return generic, new_pack, new_unpacks
