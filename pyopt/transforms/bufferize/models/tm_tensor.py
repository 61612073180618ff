"""The model of the ops of tm_tensor, which take memrefs as they take tensors."""

from __future__ import annotations

from pyopt.dialects.tm_tensor import AttentionOp, ScanOp, TMTensorOp
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.common import convert_in_place
from pyopt.transforms.bufferize.sharing import in_destinations


def _overwrites(op: TMTensorOp, at: int) -> bool:
    return isinstance(op, ScanOp | AttentionOp) and at == len(op.inputs)


@bufferizes(TMTensorOp, sharing=in_destinations, ignores=_overwrites)
def convert(op: TMTensorOp, b: Converter) -> None:
    convert_in_place(op, b)
