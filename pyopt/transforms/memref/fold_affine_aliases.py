"""Makes affine loads and stores go to the memref behind a view."""

from __future__ import annotations

from pyopt.dialects import affine, arith, memref
from pyopt.dialects.affine import AffineLoadOp, AffineStoreOp, Applied
from pyopt.dialects.affine.roles import DIMENSION, SYMBOL, Roles, is_top_level
from pyopt.dialects.common.mixed import dynamic_part
from pyopt.ir import AffineMap, Operation
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.memref.fold_aliases import collapsed_indices, expanded_indices, subview_indices

_View = memref.SubViewOp | memref.ExpandShapeOp | memref.CollapseShapeOp


def _stays_affine(view: _View) -> bool:
    """Whether an affine access may use what the new subscripts are made of. MLIR does not ask."""
    roles = Roles()
    if isinstance(view, memref.SubViewOp):
        offsets, strides = dynamic_part(view.mixed_offsets), dynamic_part(view.mixed_strides)
        return all(roles(value) >= DIMENSION for value in offsets) and all(roles(value) == SYMBOL for value in strides)
    if isinstance(view, memref.ExpandShapeOp):
        sizes = view.mixed_output_shape
        used = [sizes[dim] for group in view.reassociation if len(group) > 1 for dim in group]
        return all(roles(value) == SYMBOL for value in dynamic_part(used))
    return view.src.memref_type.is_static or is_top_level(view.result)


@pattern(AffineLoadOp, AffineStoreOp)
def affine_access_of_view(op: AffineLoadOp | AffineStoreOp, rewriter: Rewriter) -> bool:
    """view(m)[i] -> m[where the view has i]"""
    view = op.memref.op
    if not isinstance(view, _View) or not _stays_affine(view):
        return False
    applied = op.access.subscripts
    parts = [
        affine.composed_apply(rewriter, applied.map.with_results([x]), applied.operands) for x in applied.map.results
    ]
    given = [arith.as_value(rewriter, item) for item in parts]
    if isinstance(view, memref.SubViewOp):
        indices = subview_indices(rewriter, view, given)
    elif isinstance(view, memref.ExpandShapeOp):
        indices = [*expanded_indices(rewriter, view, given, True)]
    else:
        with rewriter.at(view):
            sizes = rewriter.insert(memref.ExtractStridedMetadataOp(view.src)).known_box.sizes
        indices = collapsed_indices(rewriter, view, given, sizes)
    values = tuple(arith.as_value(rewriter, item) for item in indices)
    op.set_subscripts(Applied(AffineMap.identity(len(values)), values))
    op.memref = view.operands[0]
    rewriter.modified(view)
    return True


class FoldAffineAliasOps(GreedyPass, name="affine-fold-memref-alias-ops"):
    """Make affine loads and stores go straight to the memref behind a subview or reshape."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [affine_access_of_view])
