"""Takes the reshapes out from between generics, which exporters put around each matrix product.

The op on the coarser side of a reshape gets a loop for each dimension of the finer side. That costs nothing, since
`-schedule-simplify-views` merges the loops again. Its other operands and its result are reshaped instead. So a collapse
travels forwards until it meets its inverse. An expansion travels backwards, but only through products and their
epilogues: further back it would end up somewhere inside a softmax or a norm, and cut that in two.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import func, linalg, tensor
from pyopt.dialects.common.shaped.reshapes import Groups
from pyopt.dialects.linalg.structured import shapes_fit
from pyopt.dialects.tensor.rewrites import CAST_PATTERNS, RESHAPE_PATTERNS
from pyopt.ir import DYNAMIC, Operation, Value
from pyopt.ir.affine import Const
from pyopt.ir.effects import erase_dead_ops, has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.rewrite import GreedyOptions, Rewriter, pattern
from pyopt.rewrite.greedy import apply_from_ops
from pyopt.schedule.graph.fusion import fuse_producers
from pyopt.schedule.graph.products import has_direct_maps, is_from_product, is_lone, is_product, moving_loops
from pyopt.schedule.graph.transposes import slice_first, write_transposed
from pyopt.transforms.linalg.expansion import expand_loops, expand_producer
from pyopt.transforms.linalg.sizes import SIZE_RESOLUTIONS

_MOST_LOOPS = 8
"""Two reshapes that disagree could otherwise chase each other around a residual sum for ever."""
_RESHAPES = tensor.CollapseShapeOp, tensor.ExpandShapeOp
_PLACING = tensor.PadOp, tensor.InsertSliceOp, tensor.ConcatOp
"""The op before one of these may write straight into its result, unless a reshape comes between them."""


class FoldReshapes(TuningPass, name="schedule-fold-reshapes"):
    """Split loops so that no reshape is left between two generics, and fuse the ops that then meet."""

    def run(self, op: Operation) -> None:
        reshapes = [each for each in op.walk() if isinstance(each, (*_RESHAPES, tensor.ExtractSliceOp))]
        if not reshapes:
            return
        before = {each: list(each.inputs) for each in op.find(linalg.GenericOp)}
        patterns = [*RESHAPE_PATTERNS, *CAST_PATTERNS, *SIZE_RESOLUTIONS, slice_first, _bypass, _sink, _hoist]
        apply_from_ops(op, reversed(reshapes), patterns, GreedyOptions())

        def changed() -> list[linalg.GenericOp]:
            return [
                each
                for each in op.find(linalg.GenericOp)
                if has_direct_maps(each) and before.get(each) != [*each.inputs]
            ]

        for each in changed():
            write_transposed(each)
        fuse_producers(changed())
        erase_dead_ops(op)


def _readers(reshape: Operation) -> list[tuple[linalg.GenericOp, int]]:
    """Each op with direct maps that has the reshape of a generic's result as an input, and in which place."""
    if not isinstance(reshape.operands[0].op, linalg.GenericOp):
        return []
    users = [user for user in reshape.result.users if isinstance(user, linalg.GenericOp) and has_direct_maps(user)]
    return [(user, at) for user in users for at, value in enumerate(user.inputs) if value is reshape.result]


@pattern(*_RESHAPES)
def _bypass(op: tensor.CollapseShapeOp | tensor.ExpandShapeOp, rewriter: Rewriter) -> bool:
    """f(reshape(x)) -> f(x), if they differ only in dimensions of size 1. An epilogue needs its product's type."""
    source, result = op.src.tensor_type.shape, op.result.tensor_type.shape
    is_collapse = isinstance(op, tensor.CollapseShapeOp)
    fine = source if is_collapse else result
    if is_from_product(op.src) or any(sum(fine[dim] != 1 for dim in group) > 1 for group in op.reassociation):
        return False
    if [size for size in source if size != 1] != [size for size in result if size != 1]:
        return False
    for user, at in _readers(op):
        maps, types = list(user.indexing_maps), user.operand_types
        moving = iter([expr for expr, size in zip(maps[at].results, result) if size != 1])
        maps[at] = maps[at].with_results([Const(0) if size == 1 else next(moving) for size in source])
        types[at] = op.src.type
        if not (is_collapse and is_product(user)) and shapes_fit(maps, types):
            user.indexing_maps = maps
            user.set_operand(at, op.src)
            return True
    return False


@pattern(tensor.CollapseShapeOp)
def _sink(op: tensor.CollapseShapeOp, rewriter: Rewriter) -> bool:
    """f(collapse(a), b) -> collapse(f(a, expand(b)))"""
    for user, at in _readers(op):
        if _may_split(user, at, op.reassociation, op.src.tensor_type.shape):
            expand_loops(user, rewriter, at, op.reassociation, tensor.sizes_of(rewriter, op.src), op.src)
            return True
    return False


@pattern(tensor.ExpandShapeOp)
def _hoist(op: tensor.ExpandShapeOp, rewriter: Rewriter) -> bool:
    """expand(f(a)) -> f(expand(a))"""
    producer = op.src.producer(linalg.GenericOp)
    if producer is None or not has_direct_maps(producer) or producer.parent is not op.parent:
        return False
    if not is_from_product(op.src) and not is_lone(producer):
        return False
    if not any(isinstance(user, linalg.GenericOp) for user in op.result.users):
        return False
    if any(user is not op and not isinstance(user, tensor.DimOp) for user in op.src.users):
        return False
    groups, shape = op.reassociation, op.result.tensor_type.shape
    if _cuts_chain(op.src, {dim for dim, group in enumerate(groups) if sum(shape[each] != 1 for each in group) > 1}):
        return False
    if not _may_split(producer, len(producer.inputs), groups, shape):
        return False
    if op.output_shape:
        # The checks of these sizes must run before the op that will now rely on them.
        if not has_no_effects(producer):
            return False
        for query in op.src.users:
            if query is not op:
                query.set_operand(0, producer.outputs[0])
                rewriter.modified(query)
        producer.move_before(op)
    return expand_producer(op, producer, rewriter)


def _cuts_chain(value: Value, dims: set[int]) -> bool:
    """Whether splitting these dimensions of a product's result would put a reshape before a product of batches.

    Its inputs, unlike those of a linear layer, may be computed one tile at a time.
    """
    op = value.op
    assert isinstance(op, linalg.GenericOp)
    loops = {op.output_maps[0].dim_positions[dim] for dim in dims}
    inputs = [
        (each, split)
        for each, map in zip(op.inputs, op.input_maps)
        if isinstance(each.op, linalg.GenericOp)
        and (split := {dim for dim, loop in enumerate(map.dim_positions) if loop in loops})
    ]
    if op.is_all_parallel:
        return any(is_product(each.op) and _cuts_chain(each, split) for each, split in inputs)
    shared = set.intersection(*(set(moving_loops(op, map)) for map in op.indexing_maps))
    return bool(inputs and shared)


def _may_split(op: linalg.GenericOp, at: int, groups: Groups, shape: Sequence[int]) -> bool:
    """Whether it does no harm to split the loops of operand number `at`, so that it has this shape."""
    split = {loop: group for loop, group in zip(op.indexing_maps[at].dim_positions, groups) if len(group) > 1}
    if not split or None in split or op.num_loops + len(shape) - len(groups) > _MOST_LOOPS:
        return False
    if is_product(op) and any(_stays_split([shape[dim] for dim in group]) for group in split.values()):
        return False
    reshaped = [value for value, map in zip(op.operands, op.indexing_maps) if not map.unused_dims.issuperset(split)]
    if any(isinstance(value.op, linalg.GenericOp) and not has_direct_maps(value.op) for value in reshaped):
        return False  # It would part a convolution from its epilogue.
    if op.outputs[0] not in reshaped:
        return True
    is_placed = any(
        isinstance(user, _PLACING) or (isinstance(user, linalg.GenericOp) and not has_direct_maps(user))
        for user in op.results[0].users
    )
    return not is_placed and not _is_part_or_carried(op.outputs[0])


def _is_part_or_carried(init: Value) -> bool:
    """Such an init is meant to be updated in place, which a reshape could prevent."""
    if init.op is None:
        return init.block is None or not isinstance(init.block.parent_op, func.FuncOp)
    return isinstance(init.op, tensor.ExtractSliceOp)


def _stays_split(sizes: Sequence[int]) -> bool:
    """Loops merge only if the inner ones have known sizes. A product's register tile would be left with the last."""
    return DYNAMIC in [size for size in sizes if size != 1][1:]
