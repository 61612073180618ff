"""The tensor dialect: making tensors, and taking them apart."""

from pyopt.dialects.tensor.casts import (
    BitcastOp,
    CastOp,
    DimOp,
    RankOp,
    can_cast,
    cast_can_fold_into_consumer,
    cast_can_fold_into_producer,
    fold_operand_casts,
    preserves_static_information,
    size_of,
    sizes_of,
)
from pyopt.dialects.tensor.creation import ConcatOp, EmptyOp, FromElementsOp, GenerateOp, PadOp, SplatOp, YieldOp
from pyopt.dialects.tensor.elements import ExtractOp, GatherOp, InsertOp, ScatterOp
from pyopt.dialects.tensor.reshapes import CollapseShapeOp, ExpandShapeOp, ReshapeOp
from pyopt.dialects.tensor.slices import (
    ExtractSliceOp,
    InsertSliceOp,
    ParallelInsertSliceOp,
    SliceInsertion,
    slice_type,
)

__all__ = [
    "BitcastOp",
    "CastOp",
    "CollapseShapeOp",
    "ConcatOp",
    "DimOp",
    "EmptyOp",
    "ExpandShapeOp",
    "ExtractOp",
    "ExtractSliceOp",
    "FromElementsOp",
    "GatherOp",
    "GenerateOp",
    "InsertOp",
    "InsertSliceOp",
    "PadOp",
    "ParallelInsertSliceOp",
    "RankOp",
    "ReshapeOp",
    "ScatterOp",
    "SliceInsertion",
    "SplatOp",
    "YieldOp",
    "can_cast",
    "cast_can_fold_into_consumer",
    "cast_can_fold_into_producer",
    "fold_operand_casts",
    "preserves_static_information",
    "size_of",
    "sizes_of",
    "slice_type",
]
