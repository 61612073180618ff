"""Simplifies `scf.parallel` and `scf.forall`."""

from __future__ import annotations

from pyopt.dialects import arith, tensor
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.scf import ForallOp, ParallelOp, trip_count
from pyopt.dialects.scf.rewrites.loops import retype
from pyopt.dialects.scf.trips import inline_trip
from pyopt.dialects.tensor.casts import preserves_static_information
from pyopt.ir import DYNAMIC
from pyopt.rewrite import Rewriter, canonicalizes


@canonicalizes(tensor.DimOp)
def dim_of_forall(op: tensor.DimOp, rewriter: Rewriter) -> bool:
    """dim(forall shared_outs(t), i) -> dim(t, i)"""
    loop = op.operands[0].producer(ForallOp)
    if loop is None:
        return False
    op.set_operand(0, loop.tied_init(op.operands[0]))
    rewriter.modified(loop)
    return True


@canonicalizes(ForallOp)
def forall_of_cast(op: ForallOp, rewriter: Rewriter) -> bool:
    """forall shared_outs(cast t) -> cast(forall shared_outs(t)), when t is more static"""
    changed = False
    for at, arg, result in zip(op.init_span(), op.iter_args, op.results):
        cast = op.operands[at].producer(tensor.CastOp)
        if cast is None or not preserves_static_information(result.type, cast.source.type):
            continue
        insertions = [each for each in op.combining_ops if each.operands[1] is arg]
        shape = cast.source.tensor_type.shape
        if any(isinstance(each, tensor.ParallelInsertSliceOp) and each.box.overrun(shape) for each in insertions):
            continue
        op.set_operand(at, cast.source)
        rewriter.modified(cast)
        retype(arg, cast.source.type, rewriter.move_to_start(op.body))
        for each in insertions:
            each.set_operand(1, arg)
        retype(result, cast.source.type, rewriter.move_after(op))
        changed = True
    return changed


@canonicalizes(ForallOp)
def constant_bounds(op: ForallOp, rewriter: Rewriter) -> bool:
    """Constant bounds and steps become numbers."""
    bounds = op.bounds
    folded = [[item if simplified(item) == DYNAMIC else simplified(item) for item in each] for each in bounds]
    if folded == bounds:
        return False
    op.set_bounds(*folded)
    return True


@canonicalizes(ForallOp)
def unneeded_outputs(op: ForallOp, rewriter: Rewriter) -> bool:
    """An output that no trip writes to, or whose result is unused, is just the tensor that came in."""
    insertions = op.combining_ops
    written = {each.operands[1] for each in insertions}
    dropped = {arg for arg, result in zip(op.iter_args, op.results) if arg not in written or not result.uses}
    if not dropped:
        return False
    for each in insertions:
        if each.operands[1] in dropped:
            rewriter.erase(each)
    kept = []
    for arg, output, result in zip(op.iter_args, op.outputs, op.results):
        if arg in dropped:
            rewriter.replace_uses(arg, output)
            rewriter.replace_uses(result, output)
        else:
            kept.append((output, result))
    op.body.erase_arguments([arg.index for arg in dropped])
    op.outputs = [output for output, _ in kept]
    op.set_results([result for _, result in kept])
    return True


@canonicalizes(ForallOp, ParallelOp)
def dimensions_of_no_or_one_trip(op: ForallOp | ParallelOp, rewriter: Rewriter) -> bool:
    """A loop with an empty dimension is its inits. A dimension of one trip goes, and with the last one the loop."""
    if isinstance(op, ForallOp) and op.mapping:
        return False
    bounds = op.bounds
    inits = op.outputs if isinstance(op, ForallOp) else op.init_vals
    trips = [trip_count(*each) for each in zip(*bounds)]
    if 0 in trips:
        return rewriter.replace(op, inits)
    single = [dim for dim, count in enumerate(trips) if count == 1]
    starts = [arith.as_value(rewriter, bounds[0][dim]) for dim in single]
    if len(single) == len(trips):
        return rewriter.replace(op, inline_trip(op, rewriter, starts, inits))
    if not single:
        return False
    for dim, start in zip(single, starts):
        rewriter.replace_uses(op.body.args[dim], start)
    op.body.erase_arguments(single)
    kept = [[item for item, count in zip(each, trips) if count != 1] for each in bounds]
    if isinstance(op, ForallOp):
        op.set_bounds(*kept)
    else:
        op.lower_bound, op.upper_bound, op.step = ([arith.as_value(rewriter, item) for item in each] for each in kept)
    return True


@canonicalizes(ForallOp)
def counter_of_one_trip(op: ForallOp, rewriter: Rewriter) -> bool:
    """A counter that takes one value is that value, even where a mapping to devices keeps its dimension."""
    changed = False
    for counter, lower, upper, step in zip(op.induction_variables(), *op.bounds):
        if counter.uses and trip_count(lower, upper, step) == 1:
            rewriter.replace_uses(counter, arith.as_value(rewriter, lower))
            changed = True
    return changed


@canonicalizes(ParallelOp)
def merge_nested_parallel(op: ParallelOp, rewriter: Rewriter) -> bool:
    """parallel (i) { parallel (j) A } -> parallel (i, j) A, without reductions and if j's bounds do not use i"""
    inner = op.body.first
    if not isinstance(inner, ParallelOp) or inner.next is not op.body.last or op.results or inner.results:
        return False
    if any(value.block is op.body for value in inner.operands):
        return False
    op.lower_bound = [*op.lower_bound, *inner.lower_bound]
    op.upper_bound = [*op.upper_bound, *inner.upper_bound]
    op.step = [*op.step, *inner.step]
    counters = [op.body.add_argument(arg.type, arg.loc) for arg in inner.body.args]
    rewriter.move_to(inner).move_body(inner.body, counters)
    return rewriter.erase(inner)
