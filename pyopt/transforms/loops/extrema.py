"""Drops the results of an `affine.min` or `affine.max` that can never decide it."""

from __future__ import annotations

from pyopt.analysis.polyhedral.comparisons import Comparisons
from pyopt.dialects import affine
from pyopt.dialects.affine.compose import canonical
from pyopt.dialects.affine.indexing import ExtremumOp
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.loops import models  # noqa: F401 (they describe ops to the analysis)


def narrow_extremum(op: ExtremumOp, rewriter: Rewriter, compare: Comparisons, only_to_one: bool = False) -> bool:
    kept = compare.contenders(compare.results(op.applied), op.is_min)
    if len(kept) > 1 and (only_to_one or len(kept) == len(op.map.results)):
        return False
    applied = canonical(op.applied.with_results(simplify_expr(op.map.results[at]) for at in kept))
    kind = affine.AffineApplyOp if len(kept) == 1 else type(op)
    return rewriter.replace(op, rewriter.move_to(op).folded(kind.build(applied)))


@pattern(ExtremumOp)
def needless_results(op: ExtremumOp, rewriter: Rewriter) -> bool:
    """min(x, y, z) -> min(x, z), where x <= y"""
    return narrow_extremum(op, rewriter, Comparisons(op.block))


@pattern(ExtremumOp)
def decided_extremum(op: ExtremumOp, rewriter: Rewriter) -> bool:
    """min(x, y) -> x, where x <= y"""
    return narrow_extremum(op, rewriter, Comparisons(op.block), only_to_one=True)
