"""Leaves transposes and broadcasts to the matrix products beside them, which read and write strided views anyway."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg, tensor
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.linalg.structured import shapes_fit
from pyopt.ir import AffineMap, Builder, Operation, Value
from pyopt.ir.effects import erase_dead_ops, has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter, pattern
from pyopt.schedule.graph.destinations import is_fill
from pyopt.schedule.graph.fusion import fuse_producers
from pyopt.schedule.graph.products import has_direct_maps, is_product, moving_loops, scatters
from pyopt.transforms.linalg.operands import with_outputs
from pyopt.transforms.linalg.tiling import tile_of


class DeferViews(TuningPass, name="schedule-defer-views"):
    """Make an elementwise op that only products read keep the layout of its inputs, and not transpose or broadcast."""

    def run(self, op: Operation) -> None:
        for each in op.find(linalg.GenericOp):
            if each.parent is not None and _is_elementwise(each) and (loops := _loops_of_inputs(each)):
                _defer_view(each, loops)
        erase_dead_ops(op)


def _is_elementwise(op: linalg.GenericOp) -> bool:
    return (
        has_direct_maps(op)
        and op.is_all_parallel
        and op.output_maps[0].is_permutation
        and isinstance(op.outputs[0].op, tensor.EmptyOp)
        and not op.reads(len(op.inputs))
        and has_no_effects(op)
    )


def _loops_of_inputs(op: linalg.GenericOp) -> list[int] | None:
    """The loops that the result varies along, if all inputs agree on an order for them and the result has another."""
    orders = [moving_loops(op, map) for map in op.input_maps]
    order = max(orders, key=len, default=[])
    if op.index_ops or order == moving_loops(op, op.output_maps[0]):
        return None
    return order if all(each == [loop for loop in order if loop in each] for each in orders) else None


def _defer_view(op: linalg.GenericOp, order: Sequence[int]) -> None:
    """product(f(view(x))) -> product(view(f(x)))"""
    result, old = op.results[0], op.output_maps[0].dim_positions
    users = [user for user in result.users if isinstance(user, linalg.GenericOp) and is_product(user)]
    if len(users) != len(result.users) or any(result in user.outputs for user in users):
        return
    # Loops of one trip keep their places, so that the result has the type of the input, which it may then overwrite.
    like = next(map for map in op.input_maps if moving_loops(op, map) == order).dim_positions
    units = iter([loop for loop in old if loop not in like and loop is not None and op.known_loop_ranges[loop] == 1])
    loops = [kept for loop in like if (kept := next(units, None) if loop is None else loop) is not None]
    dims = [old.index(loop) for loop in loops]
    type = result.tensor_type.with_shape([result.tensor_type.shape[dim] for dim in dims])
    maps = {
        user: [_picked(map, dims) if value is result else map for value, map in zip(user.operands, user.indexing_maps)]
        for user in users
    }
    if not all(
        shapes_fit(maps[user], [type if each is result else each.type for each in user.operands]) for user in users
    ):
        return
    if any(scatters(user, *pair) for user in users for pair in zip(user.indexing_maps, maps[user])):
        return
    builder, dropped = Builder(op), [loop for loop in range(op.num_loops) if loop not in loops]
    new = builder.insert(
        with_outputs(op, [_empty_of(builder, op.outputs[0], dims)], [_picked(op.output_maps[0], dims)])
    )
    new.indexing_maps = [map.project_dims(dropped) for map in new.indexing_maps]
    new.iterator_types = [linalg.PARALLEL] * len(loops)
    for user in users:
        user.indexing_maps = maps[user]
    result.replace_uses(new.results[0])
    op.erase()
    fuse_producers([new])


def _picked(map: AffineMap, dims: Sequence[int]) -> AffineMap:
    return map.with_results(map.results[dim] for dim in dims)


def _empty_of(builder: Builder, empty: Value, dims: Sequence[int]) -> Value:
    """An empty tensor with some dimensions of another."""
    assert isinstance(empty.op, tensor.EmptyOp)
    sizes = [empty.op.result_size(builder, 0, dim) for dim in dims]
    return builder(tensor.EmptyOp.build(sizes, empty.tensor_type.element))


def write_transposed(op: linalg.GenericOp) -> None:
    """Has the product that an elementwise op reads write in the order of the op's result, if its columns stay whole."""
    for at, value in enumerate(op.inputs if _is_elementwise(op) else ()):
        reads, writes = op.indexing_maps[at], op.output_maps[0]
        product = value.producer(linalg.GenericOp)
        if product is None or not is_product(product) or not value.has_one_use or not reads.is_permutation:
            continue
        fill = product.outputs[0].producer(linalg.GenericOp)
        if reads is writes or fill is None or not is_fill(fill) or not isinstance(fill.outputs[0].op, tensor.EmptyOp):
            continue
        dims = [reads.results.index(expr) for expr in writes.results]
        if _keeps_columns(product, _picked(product.output_maps[0], dims)):
            builder = Builder(product)
            init = _empty_of(builder, fill.outputs[0], dims)
            maps = [*fill.input_maps, _picked(fill.output_maps[0], dims)]
            filled = builder(
                linalg.GenericOp.build(fill.inputs, [init], maps, fill.iterator_types, fill.regions[0].clone())
            )
            op.set_operand(at, builder(with_outputs(product, [filled], [_picked(product.output_maps[0], dims)])))
            op.indexing_maps = [writes if place == at else map for place, map in enumerate(op.indexing_maps)]
            product.erase()
            if op.body.first is op.body.last and op.yielded == [op.body.args[at]]:
                if op.inputs[at].type is op.results[0].type:
                    Rewriter(op).replace(op, op.inputs[at])
                return


def _keeps_columns(product: linalg.GenericOp, output: AffineMap) -> bool:
    """Whether the last loops of the result, which only one input has, stay last. Vectors are taken along them."""
    old, new = moving_loops(product, product.output_maps[0]), moving_loops(product, output)
    rows = next((map for map in product.input_maps if old and old[-1] in map.unused_dims), None)
    columns = [loop for loop in old if rows is not None and loop in rows.unused_dims]
    return bool(columns) and new[-len(columns) :] == columns and not scatters(product, product.output_maps[0], output)


@pattern(tensor.ExtractSliceOp)
def slice_first(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> bool:
    """slice(transpose(x)) -> transpose(slice(x)), as where one product gives the queries, the keys and the values"""
    view = op.source.producer(linalg.GenericOp)
    if (
        view is None
        or not _is_elementwise(view)
        or view.body.first is not view.body.last
        or view.parent is not op.parent
    ):
        return False
    is_only_sliced = all(isinstance(user, tensor.ExtractSliceOp | tensor.DimOp) for user in op.source.users)
    offsets, sizes, strides = op.box
    if not is_only_sliced or op.result.tensor_type.rank != len(sizes) or any(stride != 1 for stride in strides):
        return False
    dims = [view.output_maps[0].dim_positions.index(loop) for loop in range(view.num_loops)]
    tile = tile_of(rewriter, view, [offsets[dim] for dim in dims], [sizes[dim] for dim in dims])
    return replace_with_cast(rewriter, op, tile.result)
