"""Moves reshapes out from between structured ops, by splitting loops as the reshape splits dimensions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cmp_to_key

from pyopt.dialects import affine, arith, tensor
from pyopt.dialects.common.mixed import known, static_part
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.shaped.reshapes import Groups, collapsed_shape, groups_of_lengths
from pyopt.dialects.linalg import CopyOp, FillOp, GenericOp, IndexOp, StructuredOp, TransposeOp
from pyopt.dialects.linalg.casting import replace_with_casts, with_operands
from pyopt.ir import DYNAMIC, AffineMap, Builder, Mixed, Operation, TensorType, Value
from pyopt.ir.affine import Const, Dim, Symbol
from pyopt.ir.effects import has_no_effects
from pyopt.rewrite import Rewriter, pattern

_LINEAR = AffineMap(2, 1, (Dim(0) + Dim(1) * Symbol(0),))


def _can_expand(op: StructuredOp, at: int) -> bool:
    maps = op.indexing_maps
    return bool(op.results and maps[at].results) and all(map.is_projected_permutation for map in maps)


def _linearize_indices(op: StructuredOp, rewriter: Rewriter, loops: Groups, sizes: Sequence[Sequence[Mixed]]) -> None:
    for position in op.index_ops:
        group, inner_sizes = loops[position.dim], sizes[position.dim][1:]
        with rewriter.at(position):
            parts = [rewriter(IndexOp(dim=loop)) for loop in [*group[1:], group[0]]]
            whole: Mixed = parts.pop()
            for part, size in zip(parts, inner_sizes):
                whole = affine.composed_apply(rewriter, _LINEAR, [part, whole, size])
            rewriter.replace(position, arith.as_value(rewriter, whole))


def expand_loops(
    op: StructuredOp, rewriter: Rewriter, at: int, groups: Groups, shape: Sequence[Mixed], source: Value | None = None
) -> Sequence[Value]:
    """Replaces an op by one in which operand number `at` has been expanded to `shape`, or is `source`.

    Each subscript is a loop, or a 0 in a dimension that is not split. Gives the expanded results.
    """
    rewriter.move_to(op)
    sizes: list[Sequence[Mixed]] = [[size] for size in op.loop_ranges(rewriter)]
    for loop, group in zip(op.indexing_maps[at].dim_positions, groups):
        if loop is not None:
            sizes[loop] = [shape[dim] for dim in group]
    loops = groups_of_lengths(map(len, sizes))
    subscripts = [
        [[Const(0)] if loop is None else list(map(Dim, loops[loop])) for loop in each.dim_positions]
        for each in op.indexing_maps
    ]
    splits = [groups_of_lengths(map(len, each)) for each in subscripts]

    def expanded(value: Value, map: AffineMap, split: Groups) -> Value:
        if not isinstance(value.type, TensorType) or all(len(group) == 1 for group in split):
            return value
        wanted = [
            size
            for dim, loop in enumerate(map.dim_positions)
            for size in ([tensor.size_of(rewriter, value, dim)] if loop is None else sizes[loop])
        ]
        value = cast_to(rewriter, value, value.type.with_shape(collapsed_shape(static_part(wanted), split)))
        return rewriter(tensor.ExpandShapeOp.build(value, split, wanted))

    operands = [
        source if source and place == at else expanded(*each)
        for place, each in enumerate(zip(op.operands, op.indexing_maps, splits))
    ]
    maps = [AffineMap(sum(map(len, loops)), 0, tuple(new for old in each for new in old)) for each in subscripts]
    inputs = len(op.inputs)
    new: StructuredOp
    if isinstance(op, FillOp | CopyOp):
        new = with_operands(op, operands)
    elif isinstance(op, TransposeOp) and operands[0].tensor_type.is_static and operands[1].tensor_type.is_static:
        new = TransposeOp.build(operands[0], operands[1], list(map(maps[0].results.index, maps[1].results)))
    else:
        iterators = [kind for kind, group in zip(op.iterator_types, loops) for _ in group]
        new = GenericOp.build(operands[:inputs], operands[inputs:], maps, iterators, op.regions[0].take())
    _linearize_indices(rewriter.insert(new), rewriter, loops, sizes)
    collapsed = [
        rewriter(tensor.CollapseShapeOp.build(result, split)) if result.tensor_type.rank > len(split) else result
        for result, split in zip(new.results, splits[inputs:])
    ]
    replace_with_casts(rewriter, op, collapsed)
    return new.results


@pattern(StructuredOp)
def sink_collapse(op: StructuredOp, rewriter: Rewriter) -> bool:
    """f(collapse(a), b) -> collapse(f(a, expand(b)))"""
    for at, value in enumerate(op.inputs):
        collapse = value.producer(tensor.CollapseShapeOp)
        if collapse and value.has_one_use and _can_expand(op, at):
            shape = tensor.sizes_of(rewriter, collapse.src)
            expand_loops(op, rewriter, at, collapse.reassociation, shape, collapse.src)
            return True
    return False


@pattern(tensor.ExpandShapeOp)
def hoist_expand(op: tensor.ExpandShapeOp, rewriter: Rewriter) -> bool:
    """expand(f(a)) -> f(expand(a))"""
    producer, number = op.src.producer(StructuredOp), op.src.index
    if producer is None or not op.src.has_one_use or sum(bool(result.uses) for result in producer.results) > 1:
        return False
    return _can_expand(producer, producer.init_span()[number]) and expand_producer(op, producer, rewriter)


def expand_producer(op: tensor.ExpandShapeOp, producer: StructuredOp, rewriter: Rewriter) -> bool:
    """Has the op that gives the source of a reshape give its result. False if the sizes are known too late."""
    number = op.src.index
    at = producer.init_span()[number]
    if not _compute_before(op.output_shape, producer):
        return False
    shape = [
        mixed if size == DYNAMIC else size for size, mixed in zip(op.result.tensor_type.shape, op.mixed_output_shape)
    ]
    result = expand_loops(producer, rewriter, at, op.reassociation, shape)[number]
    return replace_with_casts(rewriter.move_to(op), op, [result])


def _compute_before(values: Sequence[Value], op: StructuredOp) -> bool:
    """Moves the pure ops that give `values` in front of `op`. False, and no change, if some cannot go there."""
    late: dict[Operation, None] = {}
    pending = list(values)
    while pending:
        value = pending.pop()
        source = value.op
        if source in late or _is_known_before(value, op):
            continue
        if source is None or source.parent is not op.parent or source.regions or not has_no_effects(source):
            return False
        late[source] = None
        pending += source.operands
    builder = Builder(op)
    for source in sorted(late, key=cmp_to_key(_program_order)):
        builder.insert(source.detach())
    return True


def _program_order(a: Operation, b: Operation) -> int:
    return -1 if a.is_before(b) else 1


def _is_known_before(value: Value, op: StructuredOp) -> bool:
    """For a value that is visible somewhere after the op."""
    place = op.ancestor_in(value.block) if value.block else None
    return place is not None and (value.op is None or value.op.is_before(place))


def _spread(pad: tensor.PadOp, groups: Groups) -> tuple[list[Mixed], list[Mixed]] | None:
    """The low and high padding of the expanded dimensions. None if a dimension that is split has any."""
    amounts = list(zip(groups, pad.mixed_low, pad.mixed_high))
    if any(len(group) > 1 and (known(low), known(high)) != (0, 0) for group, low, high in amounts):
        return None
    return [low for group, low, _ in amounts for _ in group], [high for group, _, high in amounts for _ in group]


def _padding_value(pad: tensor.PadOp) -> Value | None:
    value = pad.constant_padding
    return None if value is None or pad.defines(value) else value


@pattern(tensor.PadOp)
def sink_collapse_past_pad(op: tensor.PadOp, rewriter: Rewriter) -> bool:
    """pad(collapse(a)) -> collapse(pad(a))"""
    collapse, value = op.source.producer(tensor.CollapseShapeOp), _padding_value(op)
    if not (collapse and value and op.source.has_one_use and collapse.reassociation):
        return False
    if (amounts := _spread(op, collapse.reassociation)) is None:
        return False
    padded = rewriter(tensor.PadOp.build(collapse.src, *amounts, value, nofold=op.nofold))
    return replace_with_casts(rewriter, op, [rewriter(tensor.CollapseShapeOp.build(padded, collapse.reassociation))])


@pattern(tensor.ExpandShapeOp)
def hoist_expand_past_pad(op: tensor.ExpandShapeOp, rewriter: Rewriter) -> bool:
    """expand(pad(a)) -> pad(expand(a))"""
    pad, groups = op.src.producer(tensor.PadOp), op.reassociation
    if not (pad and groups and op.src.has_one_use):
        return False
    value, amounts = _padding_value(pad), _spread(pad, groups)
    if value is None or amounts is None:
        return False
    sizes = [
        op.mixed_output_shape[dim] if len(group) > 1 else tensor.size_of(rewriter, pad.source, source_dim)
        for source_dim, group in enumerate(groups)
        for dim in group
    ]
    type = pad.source.tensor_type.with_shape(collapsed_shape(static_part(sizes), groups))
    expanded = rewriter(tensor.ExpandShapeOp.build(cast_to(rewriter, pad.source, type), groups, sizes))
    return replace_with_casts(
        rewriter, op, [rewriter(tensor.PadOp.build(expanded, *amounts, value, nofold=pad.nofold))]
    )


RESHAPE_MOVES = [hoist_expand, sink_collapse, hoist_expand_past_pad, sink_collapse_past_pad]
