"""Lays out a structured op's operands tile by tile, and spells out the ops that do so."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt.dialects import affine, arith, linalg, tensor
from pyopt.dialects.common.mixed import known, simplified
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.shaped.reshapes import collapsed_shape, expanded_sizes
from pyopt.dialects.linalg.primitives import inverse
from pyopt.ir import DYNAMIC, AffineMap, Mixed, Operation, TensorType, Value
from pyopt.ir.affine import Dim, Symbol
from pyopt.ir.effects import can_run_anywhere
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.decompose import strip_mined_order
from pyopt.transforms.linalg.layouts import Layout
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.tiling import slice_of
from pyopt.transforms.linalg.vectorization import is_lane_type, reduction_kind

# Ops whose result is zero if any operand is, or if all are.
_ZERO_IF_ANY = (arith.MulFOp, arith.MulIOp, arith.AndIOp)
_ZERO_IF_ALL = (
    arith.ExtFOp, arith.ExtSIOp, arith.ExtUIOp, arith.TruncFOp, arith.TruncIOp, arith.SIToFPOp, arith.UIToFPOp,
    arith.NegFOp, arith.AddFOp, arith.AddIOp, arith.SubFOp, arith.SubIOp,
)  # fmt: skip


def _adds_nothing(op: linalg.StructuredOp, loop: int, output: int) -> bool:
    """Whether further trips of a reduction loop, on zeros, leave an output as it is."""
    if reduction_kind(op, output) not in ("add", "or", "xor", "maxui"):
        return False
    zeros = {arg for arg, map in zip(op.body.args, op.input_maps) if loop in map.dim_positions}
    for each in op.body:
        are_zero = [value in zeros for value in each.operands]
        if (isinstance(each, _ZERO_IF_ANY) and any(are_zero)) or (isinstance(each, _ZERO_IF_ALL) and all(are_zero)):
            zeros.add(each.result)
    combiner = op.yielded[output].op
    return combiner is not None and not zeros.isdisjoint(combiner.operands)


def check_packable(op: linalg.StructuredOp, widths: Mapping[int, int | None]) -> None:
    """Refuses unless these loops can be cut into tiles of these widths, of which None is one that is not known."""
    if not op.has_tensor_semantics:
        raise refuse(op, "data tiling failed: expected tensors")
    for loop, width in widths.items():
        extent = op.known_loop_ranges[loop]
        if width is not None and width < 1:
            raise refuse(op, "data tiling failed: expected positive sizes")
        for map in op.indexing_maps:
            if [expr for expr in map.results if loop in expr.dims] not in ([], [Dim(loop)]):
                raise refuse(op, f"data tiling failed: loop #{loop} must index at most one dimension, on its own")
        if width == 1 or (width and extent != DYNAMIC and extent % width == 0):
            continue
        if not all(is_lane_type(type) for type in op.body.arg_types):
            raise refuse(op, f"expected tensors of numbers, since loop #{loop} may need padding")
        reduced = [at for at, map in enumerate(op.output_maps) if loop not in map.dim_positions]
        is_harmless = all(can_run_anywhere(each) for each in op.body.ops[:-1] if not isinstance(each, linalg.IndexOp))
        if not is_harmless or not all(_adds_nothing(op, loop, at) for at in reduced):
            raise refuse(op, f"data tiling failed: padding loop #{loop} with zeros could change the result")


def _pack(rewriter: Rewriter, value: Value, layout: Layout) -> linalg.PackOp:
    type, dest = value.tensor_type, layout.destination(rewriter, value)
    cuts = zip(layout.dims, layout.tiles)
    divides = type.is_static and all(isinstance(tile, int) and type.shape[dim] % tile == 0 for dim, tile in cuts)
    padding = arith.constant(rewriter, 0, type.element) if is_lane_type(type.element) and not divides else None
    return rewriter.insert(linalg.PackOp.build(value, dest, *layout, padding))


def pack_loops(op: linalg.StructuredOp, sizes: Sequence[Mixed], rewriter: Rewriter) -> linalg.GenericOp:
    """Gives each loop whose size is not 0 an inner loop of that size, and each operand a dimension for it."""
    if len(sizes) != op.num_loops:
        raise refuse(op, f"requires number of packed sizes match the number of loops ({len(sizes)} vs {op.num_loops})")
    tiles = {loop: simplified(size) for loop, size in enumerate(sizes) if known(size) != 0}
    check_packable(op, {loop: known(tile) for loop, tile in tiles.items()})
    inner = {loop: op.num_loops + at for at, loop in enumerate(tiles)}
    rewriter.move_to(op)
    maps, packs = [], {}
    for at, map in enumerate(op.indexing_maps):
        loops = [loop for loop in tiles if loop in map.dim_positions]
        maps.append(AffineMap(op.num_loops + len(tiles), 0, (*map.results, *(Dim(inner[loop]) for loop in loops))))
        if loops:
            dims = [map.dim_positions.index(loop) for loop in loops]
            packs[at] = _pack(rewriter, op.operands[at], Layout(dims, [tiles[loop] for loop in loops]))
    operands = [packs[at].result if at in packs else value for at, value in enumerate(op.operands)]
    iterators = [*op.iterator_types, *(op.iterator_types[loop] for loop in tiles)]
    inputs, outputs = operands[: len(op.inputs)], operands[len(op.inputs) :]
    packed = rewriter.insert(linalg.GenericOp.build(inputs, outputs, maps, iterators, op.regions[0].clone()))
    results = list(packed.results)
    for result, at in zip(packed.results, op.init_span()):
        if pack := packs.get(at):
            results[result.index] = rewriter(
                linalg.UnPackOp.build(result, pack.source, pack.inner_dims_pos, pack.mixed_tiles)
            )
    rewriter.replace(op, results)
    for position in packed.index_ops:
        if position.dim in tiles:
            users = set(position.result.uses)
            within = rewriter.move_after(position)(linalg.IndexOp(dim=inner[position.dim]))
            parts: list[Mixed] = [position.result, within, tiles[position.dim]]
            whole = affine.composed_apply(rewriter, Dim(0) * Symbol(0) + Dim(1), parts)
            rewriter.replace_uses(position.result, arith.as_value(rewriter, whole), users.__contains__)
    return packed


def _is_one_tile(op: linalg.Relayout) -> bool:
    """Whether the packed tensor is the plain one, padded, with dimensions of size 1 in front."""
    rank = op.plain.tensor_type.rank
    return list(op.inner_dims_pos) == list(range(rank)) and op.packed.tensor_type.shape[:rank] == (1,) * rank


def lower_pack(op: linalg.PackOp, rewriter: Rewriter, use_slice: bool = True) -> list[Operation | None]:
    """pack(x) -> transpose(expand_shape(pad(x))). Gives the three, innermost first, where they are needed."""
    if op.inner_tiles or not op.source.tensor_type.rank:
        raise refuse(op, "cannot lower to pad + expand + transpose: expected static tiles")
    rewriter.move_to(op)
    dest, (order, groups) = op.dest.tensor_type, strip_mined_order(op)
    high: list[Mixed] = [0] * len(groups)
    for dim, tile in zip(op.inner_dims_pos, op.static_inner_tiles):
        size = tensor.size_of(rewriter, op.source, dim)
        count = tensor.size_of(rewriter, op.dest, op.outer_order.index(dim))
        high[dim] = affine.composed_apply(rewriter, Symbol(0) * tile - Symbol(1), [count, size])
    shape = [dest.shape[dim] for dim in order]
    padding = op.padding_value or arith.constant(rewriter, 0, dest.element)
    pad = tensor.PadOp.build(op.source, [0] * len(high), high, padding)
    type = TensorType(collapsed_shape(shape, groups), dest.element)
    if all(wanted != DYNAMIC or size == DYNAMIC for wanted, size in zip(type.shape, pad.result.tensor_type.shape)):
        pad.result.type = type
    padded = cast_to(rewriter, rewriter(pad), type)
    if use_slice and _is_one_tile(op):
        rewriter.replace(op, tensor.InsertSliceOp.build(padded, op.dest, [0] * dest.rank, dest.shape, [1] * dest.rank))
        return [pad, None, None]
    sizes = expanded_sizes(rewriter, tensor.DimOp, padded, groups, shape)
    expand = rewriter.insert(tensor.ExpandShapeOp.build(padded, groups, sizes))
    transpose = linalg.TransposeOp.build(expand.result, op.dest, inverse(order))
    rewriter.replace(op, transpose)
    return [pad, expand, transpose]


def lower_unpack(op: linalg.UnPackOp, rewriter: Rewriter, use_slice: bool = True) -> list[Operation | None]:
    """unpack(x) -> copy(extract_slice(collapse_shape(transpose(x)))). Gives the transpose's init and the last three."""
    rewriter.move_to(op)
    rank, (order, groups) = op.dest.tensor_type.rank, strip_mined_order(op)
    if use_slice and _is_one_tile(op):
        sizes = [*[1] * rank, *tensor.sizes_of(rewriter, op.dest)]
        part = tensor.ExtractSliceOp.build(op.source, [0] * 2 * rank, sizes, [1] * 2 * rank, op.result.type)
        rewriter.replace(op, part)
        return [None, None, None, part]
    sizes = tensor.sizes_of(rewriter, op.source)
    empty = rewriter(tensor.EmptyOp.build([sizes[dim] for dim in order], op.dest.tensor_type.element))
    transposed = rewriter(linalg.TransposeOp.build(op.source, empty, order))
    collapsed = rewriter(tensor.CollapseShapeOp.build(transposed, groups))
    wanted = slice_of(rewriter, collapsed, [0] * rank, tensor.sizes_of(rewriter, op.dest))
    rewriter.replace(op, linalg.CopyOp(wanted, op.dest))
    return [value.op for value in (empty, transposed, collapsed, wanted)]
