"""Lowers the affine dialect to arith, scf, memref and vector."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from pyopt.dialects import affine, arith, memref, scf, vector
from pyopt.dialects.affine import Applied, expand_expr, expand_map
from pyopt.dialects.affine.indexing import ExtremumOp
from pyopt.dialects.affine.memory import Access, DmaOp
from pyopt.ir import Block, Builder, Operation, Region, Value, i1
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter, pattern
from pyopt.rewrite.folding import folds_away
from pyopt.rewrite.rules import RuleSet
from pyopt.transforms.affine.expand_index_ops import lower_delinearize, lower_linearize

_TARGET_DIALECTS = ("arith", "memref", "scf", "vector")


class LowerAffine(Pass, name="lower-affine"):
    """Lower affine ops to arith, scf, memref and vector."""

    def run(self, op: Operation) -> None:
        lower_affine(op)


def lower_affine(root: Operation) -> None:
    rewriter, rules = Rewriter(), RuleSet(PATTERNS)
    ops = [op for op in root.walk()[1:] if op.dialect not in _TARGET_DIALECTS and not op.is_terminator]
    # As in MLIR, each op is folded when the loops around it are lowered but its operands are not: so the loops go from
    # first to last, and then the other ops from last to first.
    for op in [op for op in ops if op.regions] + [op for op in reversed(ops) if not op.regions]:
        if not folds_away(op, rewriter) and op.dialect == "affine":
            rules.for_class(type(op))[0].function(op, rewriter.move_to(op))


def _extremum(builder: Builder, applied: Applied, is_min: bool) -> Value:
    kind = arith.MinSIOp if is_min else arith.MaxSIOp
    return reduce(lambda a, b: builder(kind(a, b)), expand_map(builder, applied))


def _take_with_scf_yield(region: Region) -> Region:
    for block in region.blocks:
        end = block.terminator
        Rewriter(end).replace(end, scf.YieldOp(end.operands))
    return region.take()


@pattern(affine.AffineApplyOp)
def lower_apply(op: affine.AffineApplyOp, rewriter: Rewriter) -> bool:
    return rewriter.replace(op, expand_map(rewriter, op.applied))


@pattern(ExtremumOp)
def lower_extremum(op: ExtremumOp, rewriter: Rewriter) -> bool:
    return rewriter.replace(op, _extremum(rewriter, op.applied, op.is_min))


@pattern(affine.AffineForOp)
def lower_for(op: affine.AffineForOp, rewriter: Rewriter) -> bool:
    lower, upper = _extremum(rewriter, op.lower_bound, False), _extremum(rewriter, op.upper_bound, True)
    step, body = arith.constant(rewriter, op.step), _take_with_scf_yield(op.regions[0])
    return rewriter.replace(
        op, scf.ForOp(lower, upper, step, op.init_args, body=body, types=op.result_types, loc=op.loc)
    )


@pattern(affine.AffineIfOp)
def lower_if(op: affine.AffineIfOp, rewriter: Rewriter) -> bool:
    """Every constraint is evaluated, with no short cut."""
    zero, applied = arith.constant(rewriter, 0), op.constraints
    condition: Value | None = None
    for expr, is_equality in zip(applied.map.results, op.condition.equalities):
        value = expand_expr(rewriter, expr, applied.dims, applied.symbols)
        holds = rewriter(arith.CmpIOp(value, zero, predicate="eq" if is_equality else "sge"))
        condition = holds if condition is None else rewriter(arith.AndIOp(condition, holds))
    operands, regions = [condition or arith.constant(rewriter, 1, i1)], list(map(_take_with_scf_yield, op.regions))
    return rewriter.replace(op, scf.IfOp.create(operands, op.result_types, None, regions, loc=op.loc))


@pattern(affine.AffineParallelOp)
def lower_parallel(op: affine.AffineParallelOp, rewriter: Rewriter) -> bool:
    """Each reduction starts from its identity."""
    if not op.steps:
        return rewriter.replace(op, rewriter.move_body(op.body))
    if min(op.steps) <= 0:
        raise op.error("cannot be lowered unless its steps are positive")
    pairs = zip(op.lower_bounds, op.upper_bounds)
    lower, upper = zip(*[(_extremum(rewriter, low, False), _extremum(rewriter, high, True)) for low, high in pairs])
    steps = [arith.constant(rewriter, step) for step in op.steps]
    reductions = list(zip(op.reductions, op.result_types))
    if not all(map(arith.INTEGER_LIKE | arith.FLOAT_LIKE, op.result_types)):
        raise op.error("can be lowered only if its results are floats or signless integers")
    inits = [arith.constant(rewriter, arith.identity_attr(kind, type), type) for kind, type in reductions]
    combiners = [Block([type, type]) for type in op.result_types]
    for kind, block in zip(op.reductions, combiners):
        builder = Builder(block, op.loc)
        builder.insert(scf.ReduceReturnOp(arith.combine(builder, kind, *block.args)))
    end = op.body.terminator
    Rewriter(end).replace(end, scf.ReduceOp(end.operands, reductions=combiners))
    return rewriter.replace(
        op, scf.ParallelOp(lower, upper, steps, inits, body=op.regions[0].take(), types=op.result_types)
    )


def _indexed(builder: Builder, access: Access) -> tuple[Value, Sequence[Value]]:
    return access.memref, expand_map(builder, access.subscripts)


@pattern(affine.AffineLoadOp, affine.AffineVectorLoadOp)
def lower_load(op: affine.AffineLoadOp | affine.AffineVectorLoadOp, rewriter: Rewriter) -> bool:
    kind = memref.LoadOp if isinstance(op, affine.AffineLoadOp) else vector.LoadOp
    return rewriter.replace(op, kind(*_indexed(rewriter, op.access), type=op.result.type))


@pattern(affine.AffineStoreOp, affine.AffineVectorStoreOp)
def lower_store(op: affine.AffineStoreOp | affine.AffineVectorStoreOp, rewriter: Rewriter) -> bool:
    kind = memref.StoreOp if isinstance(op, affine.AffineStoreOp) else vector.StoreOp
    return rewriter.replace(op, kind(op.value, *_indexed(rewriter, op.access)))


@pattern(affine.AffinePrefetchOp)
def lower_prefetch(op: affine.AffinePrefetchOp, rewriter: Rewriter) -> bool:
    hints = {key: op.attrs[key] for key in ("isWrite", "localityHint", "isDataCache")}
    return rewriter.replace(op, memref.PrefetchOp(*_indexed(rewriter, op.access), attrs=hints))


@pattern(DmaOp)
def lower_dma(op: DmaOp, rewriter: Rewriter) -> bool:
    *copied, tag = [[access.memref, *expand_map(rewriter, access.subscripts)] for access in op.accesses]
    count, *strides = op.sizes
    if not copied:
        return rewriter.replace(op, memref.DmaWaitOp.create([*tag, count]))
    return rewriter.replace(op, memref.DmaStartOp.create([*copied[0], *copied[1], count, *tag, *strides]))


PATTERNS = [
    lower_apply, lower_extremum, lower_for, lower_if, lower_parallel, lower_load, lower_store, lower_prefetch,
    lower_dma, lower_delinearize, lower_linearize,
]  # fmt: skip
