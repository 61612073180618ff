"""`-arith-emulate-unsupported-floats`: for a target that can store a float type but not compute with it."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.dialects.arith.casts import FloatCastOp
from pyopt.ir import FloatType, Operation
from pyopt.ir.floats import FORMATS
from pyopt.passes.base import Option, Pass
from pyopt.rewrite.conversion import definitions_first
from pyopt.transforms.arith.widening import FloatWidener

_NEED_NO_ARITHMETIC = (arith.ConstantOp, arith.SelectOp, arith.BitcastOp, FloatCastOp)
_VECTOR_ARITHMETIC = (
    vector.ContractionOp, vector.FMAOp, vector.MultiDimReductionOp, vector.OuterProductOp, vector.ReductionOp,
    vector.ScanOp,
)  # fmt: skip


class EmulateUnsupportedFloats(Pass, name="arith-emulate-unsupported-floats"):
    """Do the arithmetic of some float types in a wider one, and round each result back."""

    source_types: Option[tuple[str, ...]] = Option((), "The types that have no arithmetic.", tuple(FORMATS))
    target_type = Option("f32", "The type to compute in.", tuple(FORMATS))

    rounds_differently = True

    def run(self, op: Operation) -> None:
        if self.target_type in self.source_types:
            raise op.error(f"cannot be emulated in {self.target_type}, which is one of the source types")
        sources = set(map(FloatType, self.source_types))
        widener = FloatWidener(sources.__contains__, FloatType(self.target_type), self.warn)
        widener.widen_all(filter(_computes, definitions_first(op)))


def _computes(op: Operation) -> bool:
    return not isinstance(op, _NEED_NO_ARITHMETIC) if op.dialect == "arith" else isinstance(op, _VECTOR_ARITHMETIC)
