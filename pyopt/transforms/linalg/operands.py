"""Changing which operands a `linalg.generic` has, and dropping those that it does not need."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pyopt.define import FLOAT, SIGNLESS_OR_INDEX
from pyopt.dialects import arith, tensor
from pyopt.dialects.linalg import FillOp, GenericOp, StructuredOp, element_of, shape_of, tensor_types
from pyopt.dialects.linalg.structured import shapes_fit
from pyopt.ir import AffineMap, Builder, FloatAttr, IntegerAttr, Value
from pyopt.ir.affine import Const
from pyopt.ir.effects import has_no_effects
from pyopt.rewrite import Rewriter, pattern


def insert_inputs(op: GenericOp, at: int, values: Sequence[Value], maps: Sequence[AffineMap]) -> list[Value]:
    """Adds inputs in place, in front of number `at`. Gives their arguments of the body."""
    op.inputs = [*op.inputs[:at], *values, *op.inputs[at:]]
    op.indexing_maps = [*op.indexing_maps[:at], *maps, *op.indexing_maps[at:]]
    return [op.body.add_argument(element_of(value.type), op.loc, place) for place, value in enumerate(values, at)]


def erase_inputs(op: GenericOp, rewriter: Rewriter, positions: Collection[int]) -> None:
    """Removes, in place, inputs that the body does not read."""
    for producer in filter(None, (op.operands[at].op for at in positions)):
        rewriter.modified(producer)
    op.inputs = [value for at, value in enumerate(op.inputs) if at not in positions]
    op.indexing_maps = [map for at, map in enumerate(op.indexing_maps) if at not in positions]
    op.body.erase_arguments(positions)


def with_outputs(op: GenericOp, outputs: Sequence[Value], maps: Sequence[AffineMap]) -> GenericOp:
    """A new op that takes over the body, which the caller must make fit. The old one must then be erased."""
    new = GenericOp.create(op.operands, tensor_types(outputs), dict(op.attrs), [op.regions[0].take()], loc=op.loc)
    new.indexing_maps, new.outputs = [*op.input_maps, *maps], outputs
    return new


def can_drop(op: StructuredOp, positions: Collection[int]) -> bool:
    """Whether the other operands still tell all trip counts."""
    kept = [at for at in range(len(op.operands)) if at not in positions]
    maps = op.indexing_maps
    return bool(kept) and shapes_fit([maps[at] for at in kept], [op.operands[at].type for at in kept])


def overwrites(op: StructuredOp, at: int) -> bool:
    """Whether the op is sure to write every element of the output that is operand number `at`."""
    map, shape, ranges = op.indexing_maps[at], shape_of(op.operands[at].type), op.known_loop_ranges
    moving = map.with_results(expr for expr, size in zip(map.results, shape) if expr is not Const(0) or size != 1)
    return moving.is_projected_permutation and all(ranges[loop] > 0 for loop in map.unused_dims)


def empty_like(builder: Builder, value: Value) -> Value:
    type = value.tensor_type
    return builder(tensor.EmptyOp.build(tensor.sizes_of(builder, value), type.element, type.encoding))


@pattern(GenericOp)
def drop_needless_inputs(op: GenericOp, rewriter: Rewriter) -> bool:
    """Drops the inputs that are unused, or that repeat an earlier one."""
    dropped: list[int] = []
    seen: dict[tuple[Value, AffineMap], Value] = {}
    for at, (value, map, arg) in enumerate(zip(op.inputs, op.indexing_maps, op.body.args)):
        if not arg.uses and can_drop(op, [*dropped, at]):
            dropped.append(at)
        elif (first := seen.setdefault((value, map), arg)) is not arg:
            rewriter.replace_uses(arg, first)
            dropped.append(at)
    if dropped:
        erase_inputs(op, rewriter, dropped)
    return bool(dropped)


@pattern(GenericOp)
def drop_needless_results(op: GenericOp, rewriter: Rewriter) -> bool:
    """Drops the results that are unused, or that repeat an earlier one."""
    first, end = len(op.inputs), op.body.terminator
    dropped: list[int] = []
    seen: dict[tuple[Value, AffineMap, Value], Value] = {}
    for result, output, map, yielded in zip(op.results, op.outputs, op.output_maps, op.yielded):
        at = first + result.index
        arg = op.body.args[at]
        is_dead = not result.uses and (not arg.uses or (arg is yielded and arg.has_one_use))
        if is_dead and can_drop(op, [*dropped, at]):
            dropped.append(at)
        elif (twin := seen.setdefault((output, map, yielded), result)) is not result and not arg.uses:
            rewriter.replace_uses(result, twin)
            dropped.append(at)
    if not dropped:
        return False
    kept = [number for number in range(len(op.results)) if first + number not in dropped]
    end.set_operands([end.operands[number] for number in kept])
    op.body.erase_arguments(dropped)
    new = rewriter.insert(with_outputs(op, [op.outputs[n] for n in kept], [op.output_maps[n] for n in kept]))
    for number, result in zip(kept, new.results):
        rewriter.replace_uses(op.results[number], result)
    return rewriter.erase(op)


@pattern(GenericOp)
def drop_unused_accumulation(op: GenericOp, rewriter: Rewriter) -> bool:
    """out = f(out, ...) -> out = out, for a result that nothing uses."""
    for result, arg, yielded in zip(op.results, op.body.args[len(op.inputs) :], op.yielded):
        step = yielded.op
        is_cycle = step and arg.users == [step] and yielded.has_one_use and len(step.results) == 1
        if step and is_cycle and not result.uses and has_no_effects(step):
            return rewriter.replace(step, arg)
    return False


@pattern(GenericOp)
def inline_fills(op: GenericOp, rewriter: Rewriter) -> bool:
    """The element of fill(x) is x."""
    filled = [
        (arg, value.op) for arg, value in zip(op.body.args, op.inputs) if arg.uses and isinstance(value.op, FillOp)
    ]
    for arg, fill in filled:
        rewriter.replace_uses(arg, fill.value)
    return bool(filled)


@pattern(GenericOp)
def inline_constants(op: GenericOp, rewriter: Rewriter) -> bool:
    """The element of a scalar constant or a splat is a constant."""
    for at, value in enumerate(op.inputs if op.results else ()):
        element, arg = arith.uniform_constant(value), op.body.args[at]
        is_scalar = isinstance(element, IntegerAttr | FloatAttr) and (SIGNLESS_OR_INDEX(arg.type) or FLOAT(arg.type))
        if element and is_scalar and can_drop(op, [at]):
            rewriter.replace_uses(arg, arith.constant(rewriter, element, arg.type))
            erase_inputs(op, rewriter, [at])
            return True
    return False


@pattern(GenericOp)
def forget_overwritten_outputs(op: GenericOp, rewriter: Rewriter) -> bool:
    """outs(t) -> outs(empty), where nothing of t is read or left."""
    changed = False
    for at in op.init_span() if op.results else ():
        output = op.operands[at]
        is_settled = isinstance(output.op, tensor.EmptyOp) or output.tensor_type.encoding is not None
        if not is_settled and not op.reads(at) and overwrites(op, at):
            op.set_operand(at, empty_like(rewriter, output))
            changed = True
    return changed


OPERAND_CLEANUPS = [
    inline_fills,
    inline_constants,
    forget_overwritten_outputs,
    drop_needless_inputs,
    drop_needless_results,
    drop_unused_accumulation,
]
