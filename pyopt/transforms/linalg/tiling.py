"""One tile of a structured op: the same op on just the slices that a box of its loops touches."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from pyopt.dialects import affine, arith, builtin, linalg, memref, tensor
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import known, simplified
from pyopt.ir import AffineExpr, AffineMap, Builder, MemRefType, Mixed, TensorType, Value
from pyopt.ir.affine import Const, Dim, Symbol
from pyopt.rewrite import Rewriter


def tile_size(builder: Builder, offset: Mixed, size: Mixed, extent: Mixed) -> Mixed:
    """The size of the tile at `offset`, a multiple of `size`. The last tile may be smaller."""
    step, total = known(size), known(extent)
    if step == 1 or (step and total is not None and total % step == 0):
        return simplified(size)
    return affine.composed_min(builder, AffineMap(1, 2, (Symbol(0) - Dim(0), Symbol(1))), [offset, extent, size])


def apply_op(builder: Builder, expr: AffineExpr, operands: Sequence[Mixed]) -> Value:
    """As `composed_apply`, but a new op even for a constant or an operand. MLIR: makeComposedAffineApply."""
    value = affine.composed_apply(builder, expr, operands)
    if isinstance(value, int):
        return builder(affine.AffineApplyOp.build(affine.Applied.of([Const(value)], ())))
    if isinstance(value.op, affine.AffineApplyOp) and not value.uses and value not in operands:
        return value
    return builder(affine.AffineApplyOp.build(affine.Applied.of([Dim(0)], [value])))


def last_positions(builder: Builder, sizes: Sequence[Mixed]) -> list[Mixed]:
    return [affine.composed_apply(builder, Dim(0) - 1, [size]) for size in sizes]


def operand_box(
    builder: Builder,
    map: AffineMap,
    whole: Sequence[Mixed],
    offsets: Sequence[Mixed | None],
    sizes: Sequence[Mixed],
    lasts: Sequence[Mixed] | None = None,
) -> tuple[list[Mixed], list[Mixed]]:
    """The offsets and sizes in an operand of size `whole`. A loop whose offset is None is not tiled.

    The subscripts must be linear, and grow with each tiled loop. Given the `last_positions` of `sizes`, each step of
    the calculation gets an op, as it does in MLIR, although the later steps leave the earlier ones unused.
    """
    starts = [0 if offset is None else offset for offset in offsets]
    origin = [Const(0)] * map.num_dims
    last = [Dim(loop) - 1 for loop in range(map.num_dims)]
    box_offsets: list[Mixed] = []
    box_sizes: list[Mixed] = []
    for expr, extent in zip(map.results, whole):
        if not _is_tiled(expr, offsets):
            box_offsets.append(0)
            box_sizes.append(extent)
        elif isinstance(expr, Dim) and lasts is None:
            box_offsets.append(starts[expr.position])
            box_sizes.append(sizes[expr.position])
        else:
            # The tile keeps the map, and so adds the subscript's constant term itself.
            box_offsets.append(affine.composed_apply(builder, expr - expr.replace(origin), starts))
            if lasts is None:
                box_sizes.append(affine.composed_apply(builder, expr.replace(last) + 1, sizes))
            else:
                end = affine.composed_apply(builder, expr, lasts)
                box_sizes.append(affine.composed_apply(builder, Dim(0) + 1, [end]))
    return box_offsets, box_sizes


def _is_tiled(expr: AffineExpr, offsets: Sequence[Mixed | None]) -> bool:
    return any(offsets[loop] is not None for loop in expr.dims)


def box_in(
    builder: Builder,
    op: linalg.StructuredOp,
    at: int,
    offsets: Sequence[Mixed | None],
    sizes: Sequence[Mixed],
    lasts: Sequence[Mixed] | None = None,
    may_be_empty: Collection[int] = (),
) -> tuple[list[Mixed], list[Mixed]]:
    """The `operand_box` of operand number `at`. `may_be_empty` has the loops whose size may be 0."""
    map = op.indexing_maps[at]
    whole = [
        0 if _is_tiled(expr, offsets) else linalg.size_of(builder, op.operands[at], dim)
        for dim, expr in enumerate(map.results)
    ]
    starts, lengths = operand_box(builder, map, whole, offsets, sizes, lasts)
    for dim, expr in enumerate(map.results):
        # The window of a tile without trips has a size all the same, which may be negative or reach past the end.
        if not isinstance(expr, Dim) and (loops := expr.dims.intersection(may_be_empty)):
            if any(known(sizes[loop]) == 0 for loop in loops):
                starts[dim] = lengths[dim] = 0
            else:
                math = IndexMath(builder)
                room = math.sub(linalg.size_of(builder, op.operands[at], dim), starts[dim])
                lengths[dim] = math.max(0, math.min(lengths[dim], room))
    return starts, lengths


def slice_of(builder: Builder, value: Value, offsets: Sequence[Mixed], sizes: Sequence[Mixed]) -> Value:
    if isinstance(value.type, linalg.MemRefLike):  # Its own lowering removes the cast.
        value = builder(builtin.UnrealizedConversionCastOp([value], types=[value.type.as_memref()]))
    kind = memref.SubViewOp if isinstance(value.type, MemRefType) else tensor.ExtractSliceOp
    return builder(kind.build(value, offsets, sizes, [1] * len(sizes)))


def operand_tiles(
    builder: Builder,
    op: linalg.StructuredOp,
    positions: Sequence[int],
    offsets: Sequence[Mixed | None],
    sizes: Sequence[Mixed],
    lasts: Sequence[Mixed] | None = None,
    may_be_empty: Collection[int] = (),
) -> dict[int, Value]:
    """By position, the part of each of these operands that one box of the loops touches."""
    # Each tile has a result of its own, which is put back as a slice, even if it spans the whole output.
    updated = op.init_span() if lasts is not None and op.results else ()
    boxes = {
        at: box_in(builder, op, at, offsets, sizes, lasts, may_be_empty)
        for at in positions
        if at in updated or any(_is_tiled(expr, offsets) for expr in op.indexing_maps[at].results)
    }
    return {at: slice_of(builder, op.operands[at], *boxes[at]) if at in boxes else op.operands[at] for at in positions}


def tile_of(
    rewriter: Rewriter,
    op: linalg.StructuredOp,
    offsets: Sequence[Mixed | None],
    sizes: Sequence[Mixed],
    given: Mapping[int, Value] | None = None,
) -> linalg.StructuredOp:
    """Inserts the op for one box of its loops. `given` has, by position, the operands that are already sliced."""
    given = given or {}
    others = [at for at in range(len(op.operands)) if at not in given]
    parts = {**given, **operand_tiles(rewriter, op, others, offsets, sizes)}
    operands = [parts[at] for at in range(len(parts))]
    types = [operands[at].type for at in op.init_span() if isinstance(operands[at].type, TensorType)]
    tile = rewriter.insert(op.create(operands, types, dict(op.attrs), [op.regions[0].clone()]))
    shift_positions(rewriter, tile, offsets)
    return tile


def shift_positions(rewriter: Rewriter, tile: linalg.StructuredOp, offsets: Sequence[Mixed | None]) -> None:
    """Makes each `linalg.index` of a tile count from the start of the whole op."""
    for position in tile.index_ops:
        if (offset := offsets[position.dim]) is not None:
            _shift(rewriter, position, offset)


def _shift(rewriter: Rewriter, position: linalg.IndexOp, offset: Mixed) -> None:
    users = set(position.result.uses)
    with rewriter.at():
        rewriter.move_after(position)
        shifted = affine.composed_apply(rewriter, Dim(0) + Dim(1), [position.result, offset])
        rewriter.replace_uses(position.result, arith.as_value(rewriter, shifted), users.__contains__)
