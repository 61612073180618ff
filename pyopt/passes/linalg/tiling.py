"""One tile of a structured op: the same op on just the slices that a box of its loops touches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt.dialects import affine, arith, linalg, memref, tensor
from pyopt.dialects.mixed import known, simplified
from pyopt.ir import AffineMap, Builder, MemRefType, Mixed, TensorType, Value
from pyopt.ir.affine import Const, Dim
from pyopt.rewrite import Rewriter


def tile_size(builder: Builder, offset: Mixed, size: Mixed, extent: Mixed) -> Mixed:
    """The size of the tile at `offset`, a multiple of `size`. The last tile may be smaller."""
    step, total = known(size), known(extent)
    if step == 1 or (step and total is not None and total % step == 0):
        return simplified(size)
    return affine.composed_min(builder, AffineMap(3, 0, (Dim(2) - Dim(0), Dim(1))), [offset, size, extent])


def operand_box(
    builder: Builder, map: AffineMap, whole: Sequence[Mixed], offsets: Sequence[Mixed | None], sizes: Sequence[Mixed]
) -> tuple[list[Mixed], list[Mixed]]:
    """The offsets and sizes in an operand of size `whole`. A loop whose offset is None is not tiled.

    The subscripts must be linear, and grow with each tiled loop.
    """
    starts = [0 if offset is None else offset for offset in offsets]
    origin = [Const(0)] * map.num_dims
    last = [Dim(loop) - 1 for loop in range(map.num_dims)]
    box_offsets: list[Mixed] = []
    box_sizes: list[Mixed] = []
    for expr, extent in zip(map.results, whole):
        if all(offsets[loop] is None for loop in expr.dims):
            box_offsets.append(0)
            box_sizes.append(extent)
        elif isinstance(expr, Dim):
            box_offsets.append(starts[expr.position])
            box_sizes.append(sizes[expr.position])
        else:
            # The tile keeps the map, and so adds the subscript's constant term itself.
            box_offsets.append(affine.composed_apply(builder, expr - expr.replace(origin), starts))
            box_sizes.append(affine.composed_apply(builder, expr.replace(last) + 1, sizes))
    return box_offsets, box_sizes


def slice_of(builder: Builder, value: Value, offsets: Sequence[Mixed], sizes: Sequence[Mixed]) -> Value:
    kind = memref.SubViewOp if isinstance(value.type, MemRefType) else tensor.ExtractSliceOp
    return builder(kind.build(value, offsets, sizes, [1] * len(sizes)))


def tile_of(
    rewriter: Rewriter,
    op: linalg.StructuredOp,
    offsets: Sequence[Mixed | None],
    sizes: Sequence[Mixed],
    given: Mapping[int, Value] | None = None,
) -> linalg.StructuredOp:
    """Inserts the op for one box of its loops. `given` has, by position, the operands that are already sliced."""
    operands = []
    for at, (operand, map) in enumerate(zip(op.operands, op.indexing_maps)):
        is_tiled = any(offsets[loop] is not None for expr in map.results for loop in expr.dims)
        if given and at in given:
            operand = given[at]
        elif is_tiled:
            whole = [linalg.size_of(rewriter, operand, dim) for dim in range(len(map.results))]
            operand = slice_of(rewriter, operand, *operand_box(rewriter, map, whole, offsets, sizes))
        operands.append(operand)
    types = [operands[at].type for at in op.init_span() if isinstance(operands[at].type, TensorType)]
    tile = rewriter.insert(op.create(operands, types, dict(op.attrs), [op.regions[0].clone()]))
    for position in tile.index_ops:
        if (offset := offsets[position.dim]) is not None:
            _shift(rewriter, position, offset)
    return tile


def _shift(rewriter: Rewriter, position: linalg.IndexOp, offset: Mixed) -> None:
    users = set(position.result.uses)
    with rewriter.at():
        rewriter.move_after(position)
        shifted = affine.composed_apply(rewriter, Dim(0) + Dim(1), [position.result, offset])
        rewriter.replace_uses(position.result, arith.as_value(rewriter, shifted), users.__contains__)
