"""Folds and canonicalizations of linalg ops."""

from pyopt.dialects import linalg, tensor
from pyopt.dialects.linalg.rewrites import casts, copies, fills, packing, slices, unit_loops
from pyopt.rewrite import pattern, patterns

__all__ = ["casts", "copies", "fills", "packing", "slices", "unit_loops"]

# For passes that clean up after themselves with some of these.
CAST_PATTERNS = [
    pattern(linalg.StructuredOp, benefit=2)(casts.on_empty_buffer),
    pattern(tensor.CastOp, benefit=2)(casts.cast_of_result),
    pattern(linalg.StructuredOp, benefit=2)(casts.share_static_sizes),
]
FILL_PATTERNS = [
    *patterns(tensor.ExtractOp, fills.extract_of_fill),
    *patterns((tensor.CollapseShapeOp, tensor.ExpandShapeOp), fills.reshape_of_fill),
    *patterns(tensor.ConcatOp, fills.concat_of_fills),
    *patterns(tensor.PadOp, fills.pad_of_fill),
    *patterns(tensor.InsertSliceOp, fills.insert_pad_into_fill),
    *patterns(linalg.PackOp, fills.pack_of_fill),
    *patterns(linalg.TransposeOp, fills.copy_of_fill),
    *patterns(linalg.CopyOp, fills.copy_of_fill, fills.copy_over_fill),
]
TILE_PATTERNS = [
    *patterns(
        (linalg.GenericOp, linalg.FillOp, linalg.CopyOp, linalg.MatmulOp, linalg.BatchMatmulOp),
        casts.on_empty_buffer, casts.share_static_sizes,
    ),
    *patterns(linalg.GenericOp, copies.plain_copy_without_call, unit_loops.drop_unit_loops),
    *patterns(linalg.CopyOp, copies.self_copy, fills.copy_of_fill, fills.copy_over_fill),
]  # fmt: skip
