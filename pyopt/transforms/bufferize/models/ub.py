"""The model of poison."""

from __future__ import annotations

from pyopt.dialects import ub
from pyopt.ir import (
    TensorType,
    element_type,
)
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.sharing import (
    nothing_shared,
)


@bufferizes(ub.PoisonOp, sharing=nothing_shared, is_blank=lambda op: True)
def convert_poison(op: ub.PoisonOp, b: Converter) -> None:
    """Any tensor will do, so the sizes that the type leaves open are 0."""
    type = op.result.type
    ranked = type if isinstance(type, TensorType) else TensorType((0,), element_type(type))
    b.postpone(op.result, lambda: b.with_shape_of(type, b.allocate_sized(ranked, [0] * ranked.rank)))
