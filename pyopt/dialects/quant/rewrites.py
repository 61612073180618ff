"""The folds of the quant dialect."""

from __future__ import annotations

from pyopt.dialects.quant.ops import DequantizeCastOp, QuantizeCastOp, QuantizedCast, StorageCastOp
from pyopt.rewrite import Folded, folds


@folds(QuantizeCastOp, StorageCastOp)
def cast_undoes_cast(op: QuantizedCast) -> Folded:
    """qcast(dcast(x)) -> x, and scast(scast(x)) -> x. MLIR also drops dcast(qcast(x)), but that rounds."""
    inverse = DequantizeCastOp if isinstance(op, QuantizeCastOp) else StorageCastOp
    source = op.input.op
    return source.input if isinstance(source, inverse) and source.input.type is op.result.type else None
