"""The folds and canonicalizations of the tensor dialect."""

from pyopt.dialects import tensor
from pyopt.dialects.common.shaped import rewrites as shaped
from pyopt.dialects.tensor.rewrites import casts, creation, elements, padding, reshapes, sizes, slices
from pyopt.rewrite import patterns

__all__ = ["casts", "creation", "elements", "padding", "reshapes", "sizes", "slices"]

# For passes that clean up after themselves with some of these.
RESHAPE_PATTERNS = [
    *patterns((tensor.CollapseShapeOp, tensor.ExpandShapeOp), reshapes.reshaped_elements),
    *patterns(
        tensor.CollapseShapeOp, reshapes.collapse_of_cast, shaped.collapse_of_collapse, shaped.collapse_of_expand
    ),
    *patterns(tensor.ExpandShapeOp, reshapes.expand_of_cast, shaped.expand_of_expand, shaped.expand_of_collapse),
]
EMPTY_PATTERNS = patterns(tensor.EmptyOp, creation.constant_sizes)
TENSOR_DIM_PATTERNS = patterns(tensor.DimOp, sizes.dim_of_cast, sizes.dim_of_update, sizes.dim_of_reshape)
CAST_PATTERNS = patterns(tensor.CastOp, casts.cast_of_cast, creation.cast_of_empty, slices.cast_of_extract)
EXTRACT_SLICE_PATTERNS = patterns(tensor.ExtractSliceOp, slices.extract_with_constants, slices.extract_of_cast)
INSERT_SLICE_PATTERNS = patterns(
    tensor.InsertSliceOp, casts.update_of_cast, slices.insert_with_constants, slices.insert_of_casts
)
PAD_PATTERNS = [
    *patterns(tensor.PadOp, padding.pad_by_zero, padding.pad_of_cast, padding.cast_of_pad),
    *patterns(tensor.PadOp, padding.orthogonal_pads, padding.pad_by_constants, padding.pad_of_pad),
]
