"""Moves a pad out of loops, so that it runs once for each tile and not once for each use of one.

The padded tiles of a tensor that the loops only read are packed, by new loops, into one tensor with a leading dimension
for each loop that chooses the tile. A tile that a loop updates is carried through it padded.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from pyopt.analysis.value_bounds import is_natural
from pyopt.dialects import affine, arith, linalg, scf, tensor
from pyopt.dialects.affine.compose import composed, constant_results
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import dynamic_part, simplified
from pyopt.dialects.common.shaped.slices import Box
from pyopt.dialects.linalg.primitives import inverse
from pyopt.ir import Builder, Mixed, Operation, TensorType, Value, index
from pyopt.ir.affine import Dim, Symbol, as_expr
from pyopt.ir.effects import can_run_anywhere
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.refusal import Refusal, refuse
from pyopt.transforms.loops.base import Obstacle, deciding
from pyopt.transforms.loops.independence import IndependentBounds
from pyopt.transforms.scf.subset_hoisting import hoist_subsets


def _refusal(pad: tensor.PadOp, reason: str) -> Refusal:
    return refuse(pad, f"failed to hoist the pad: {reason}")


def _loops_around(pad: tensor.PadOp) -> list[scf.ForOp]:
    """Innermost first, up to the first op that is no `scf.for`."""
    around = takewhile(lambda op: isinstance(op, scf.ForOp), pad.ancestors())
    return [loop for loop in around if isinstance(loop, scf.ForOp)]


def _ingredients(pad: tensor.PadOp, loops: Sequence[scf.ForOp], given: Value | None = None) -> list[Operation]:
    """The ops in the loops that the pad is computed from, in order, with itself and the loops whose counters they use.

    The value `given` is taken to be at hand.
    """
    outer, counters = loops[-1], {loop.induction_variable: loop for loop in loops}
    needed: set[Operation] = {pad}
    pending = [*pad.operands, *pad.regions[0].captures()]
    while pending:
        value = pending.pop()
        op = value.op or counters.get(value)
        if value is given or op in needed or not outer.defines(value):
            continue
        if value in counters:
            pending += counters[value].operands[:3]
        elif op is None:
            raise _refusal(pad, "it depends on a value that a loop carries")
        elif op.regions or not can_run_anywhere(op) or (value is not pad.source and isinstance(value.type, TensorType)):
            raise _refusal(pad, f"it depends on a '{op.name}' inside the loops")
        else:
            pending += op.operands
        assert op is not None
        needed.add(op)
    return [op for op in outer.walk() if op in needed]


# Tiles that the loops only read


def _trips_until(builder: Builder, loop: scf.ForOp, end: Mixed) -> Mixed:
    start, step = (simplified(value) for value in (loop.lower_bound, loop.step))
    return affine.composed_apply(builder, (Dim(0) - Dim(1)).ceildiv(Symbol(0)), [end, start, step])


class _Packing:
    """The new loops for one pad. Making it checks that they can be built, and changes nothing."""

    def __init__(self, pad: tensor.PadOp, loops: Sequence[scf.ForOp], transpose: Sequence[int]) -> None:
        self.pad, self.outer, self.transpose, type = pad, loops[-1], transpose, pad.result.tensor_type
        if not pad.source.producer(tensor.ExtractSliceOp) and self.outer.defines(pad.source):
            raise _refusal(pad, "its source is not a slice")
        self.tile = type.with_shape([type.shape[dim] for dim in transpose] or type.shape)
        self.ingredients = _ingredients(pad, loops)
        self.loops = [op for op in self.ingredients if isinstance(op, scf.ForOp)]
        for loop in self.loops:
            varies = any(
                value.constant is None and self.outer.defines(value) for value in (loop.lower_bound, loop.step)
            )
            if varies or loop.step.type is not index or loop.unsigned_cmp:
                raise _refusal(pad, "expected loops over signed indices, whose starts and steps do not change")
        self.bounds = IndependentBounds(self.outer.defines)
        try:
            self.ends = [self.bounds.upper(loop.upper_bound) for loop in self.loops]
        except Obstacle:
            raise _refusal(pad, "no bound is known for the trips of an inner loop") from None

    def _place(self, trips: Sequence[Mixed]) -> Box:
        """Where the tile for some trip of each loop lies."""
        sizes = [1] * len(trips) + list(self.tile.shape)
        return Box([*trips, *[0] * self.tile.rank], sizes, [1] * len(sizes))

    def _empty(self, builder: Builder) -> Value:
        sizes: list[Mixed] = []
        for loop, end in zip(self.loops, self.ends):
            trips = _trips_until(builder, loop, self.bounds.build(builder, end))
            sizes.append(arith.as_value(builder, trips if is_natural(trips) else IndexMath(builder).max(trips, 0)))
        return builder(tensor.EmptyOp.build([*sizes, *self.tile.shape], self.tile.element, self.tile.encoding))

    def build(self, builder: Builder) -> tuple[tensor.PadOp, Value]:
        """Gives the new pad, and the tensor of all tiles."""
        builder.move_to(self.outer)
        mapping: dict[Value, Value] = {}
        nest: list[scf.ForOp] = []
        trips: list[Mixed] = []
        packed = self._empty(builder) if self.loops or self.transpose else None
        for op in self.ingredients[:-1]:
            if isinstance(op, scf.ForOp) and packed:
                start, end, step = (mapping.get(value, value) for value in op.operands[:3])
                nest.append(builder.insert(scf.ForOp.build(start, end, step, [packed])))
                mapping[op.induction_variable], packed = nest[-1].body.args
                trips.append(_trips_until(builder.move_to(nest[-1].body), op, nest[-1].induction_variable))
            else:
                builder.clone(op, mapping)
        pad = builder.clone(self.pad, mapping)
        if packed is None:
            return pad, pad.result
        tile, place = pad.result, self._place(trips)
        if self.transpose:
            room = builder(tensor.ExtractSliceOp.build(packed, *place, self.tile))
            tile = builder(linalg.TransposeOp.build(tile, room, self.transpose))
        packed = builder(tensor.InsertSliceOp.build(tile, packed, *place)) if nest else tile
        for loop in reversed(nest):
            builder.move_to(loop.body).insert(scf.YieldOp([packed]))
            packed = loop.result
        return pad, packed

    def hoist(self, rewriter: Rewriter) -> tensor.PadOp:
        pad, tile = self.build(rewriter)
        rewriter.move_to(self.pad)
        if self.loops:
            trips = [_trips_until(rewriter, loop, loop.induction_variable) for loop in self.loops]
            tile = rewriter(tensor.ExtractSliceOp.build(tile, *self._place(trips), self.tile))
        if self.transpose:
            empty = rewriter(tensor.EmptyOp([], type=pad.result.type))
            tile = rewriter(linalg.TransposeOp.build(tile, empty, inverse(self.transpose)))
        rewriter.replace(self.pad, tile)
        return pad


# Tiles that a loop updates


def _carry_source(pad: tensor.PadOp, loop: scf.ForOp, rewriter: Rewriter) -> bool:
    """Whether the pad's source is a value that the loop carries, once it carries the slices that it updates."""
    part = pad.source.producer(tensor.ExtractSliceOp)
    if part is not None and part.source in loop.iter_args:
        with suppress(Obstacle), deciding():
            hoist_subsets(loop, rewriter, trust_slices=True)
    return pad.source in loop.iter_args


def _pad_before(pad: tensor.PadOp, loop: scf.ForOp, builder: Builder) -> tensor.PadOp:
    """A copy that pads the first value of what the loop carries."""
    ingredients = _ingredients(pad, [loop], pad.source)
    if loop in ingredients or any(pad.source in op.operands for op in ingredients[:-1]):
        raise _refusal(pad, "its amounts change from trip to trip")
    mapping = {pad.source: loop.inits[pad.source.index - 1]}
    builder.move_to(loop)
    for op in ingredients[:-1]:
        builder.clone(op, mapping)
    return builder.clone(pad, mapping)


def _last_update(value: Value) -> Value:
    """Follows a tensor through the ops that alone use it, and that update each element apart from the others."""
    while value.has_one_use:
        (user,) = value.uses
        at = user.operands.index(value)
        if isinstance(user, linalg.StructuredOp) and at in user.init_span() and len(user.results) == 1:
            if not user.indexing_maps[at].is_projected_permutation:
                break
            value = user.result
        elif isinstance(user, scf.ForOp) and (last := _last_update(user.iter_args[at - 3])) is user.yielded[at - 3]:
            if not last.has_one_use:
                break
            value = user.results[at - 3]
        else:
            break
    return value


def _undoes(unpad: tensor.ExtractSliceOp, pad: tensor.PadOp) -> bool:
    """Whether a slice leaves out just what a pad of a static shape added."""
    offsets, low = (list(map(simplified, items)) for items in (unpad.mixed_offsets, pad.mixed_low))
    if unpad.dropped_dims or not unpad.has_unit_strides or offsets != low:
        return False
    totals = []
    for parts in zip(low, unpad.mixed_sizes, pad.mixed_high):
        values, number = dynamic_part(parts), sum(part for part in parts if isinstance(part, int))
        total = sum(map(Dim, range(len(values))), as_expr(number))
        totals += constant_results(composed(affine.Applied.of([total], values)))
    return tuple(totals) == pad.result.tensor_type.shape


def _hoist_through(pad: tensor.PadOp, loop: scf.ForOp, rewriter: Rewriter) -> tensor.PadOp:
    """for (t) { yield unpad(update(pad(t))) } -> unpad(for (pad(t)) { yield update(t) })"""
    carried, at = pad.source, pad.source.index - 1
    unpad = loop.yielded[at].producer(tensor.ExtractSliceOp)
    if unpad is None or not carried.has_one_use or not unpad.result.has_one_use:
        raise _refusal(pad, 'the loop does not yield just a slice of the padded result (try copy_back_op = "none")')
    if _last_update(pad.result) is not unpad.source or not unpad.source.has_one_use or not _undoes(unpad, pad):
        raise _refusal(pad, "what one trip leaves in the border could reach a result")
    if any(loop.defines(value) and value.constant is None for value in unpad.operands[1:]):
        raise _refusal(pad, "the size of its source is computed in the loop (apply LICM first)")
    hoisted = _pad_before(pad, loop, rewriter)
    loop.set_operand(at + 3, hoisted.result)
    carried.type = loop.results[at].type = hoisted.result.type
    users = set(loop.results[at].uses)
    rewriter.move_after(loop)
    mapping = {value: rewriter(value.op.clone()) for value in unpad.operands[1:] if value.op and loop.defines(value)}
    last = rewriter(unpad.clone({**mapping, unpad.source: loop.results[at]}))
    rewriter.replace_uses(loop.results[at], last, users.__contains__)
    rewriter.replace(pad, carried)
    rewriter.replace(unpad, unpad.source)
    return hoisted


def _require_hoistable(pad: tensor.PadOp, transpose: Sequence[int]) -> None:
    type = pad.result.tensor_type
    if not type.is_static or pad.constant_padding is None:
        raise _refusal(pad, "expected it to have a static shape, and one value in all of its border")
    if len(transpose) not in (0, type.rank):
        raise _refusal(pad, f"expected transpose to permute {type.rank} dimensions")


def hoist_pad(pad: tensor.PadOp, num_loops: int, transpose: Sequence[int], rewriter: Rewriter) -> tensor.PadOp:
    """Leaves at most `num_loops` loops. Gives the new pad. MLIR: hoistPaddingOnTensors."""
    _require_hoistable(pad, transpose)
    loops = _loops_around(pad)[: max(num_loops, 0)]
    if not loops:
        raise _refusal(pad, "expected an scf.for directly around it, and a positive number of loops")
    while loops and not transpose and _carry_source(pad, loops[0], rewriter):
        pad = _hoist_through(pad, loops.pop(0), rewriter)
    return _Packing(pad, loops, transpose).hoist(rewriter) if loops else pad


def build_packing_loop_nest(
    pad: tensor.PadOp, outer: scf.ForOp, transpose: Sequence[int], rewriter: Rewriter
) -> Operation:
    """Gives the outermost new loop, or the new pad if it needs none. Nothing uses their results yet."""
    _require_hoistable(pad, transpose)
    loops = _loops_around(pad)
    if outer not in loops:
        raise _refusal(pad, "expected it to be in the loop, with only scf.for ops between")
    if outer is loops[0] and not transpose and _carry_source(pad, outer, rewriter):
        return _pad_before(pad, outer, rewriter)
    packing = _Packing(pad, loops[: loops.index(outer) + 1], transpose)
    hoisted, packed = packing.build(rewriter)
    return packed.op if packed.op and packing.loops else hoisted
