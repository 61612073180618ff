"""`-math-extend-to-supported-types`: math libraries have most functions only for f32 and f64."""

from __future__ import annotations

from pyopt.dialects import math
from pyopt.ir import FloatType, Operation
from pyopt.ir.floats import FORMATS
from pyopt.passes.base import Option, Pass
from pyopt.rewrite.conversion import definitions_first
from pyopt.transforms.arith.widening import FloatWidener


class ExtendToSupportedTypes(Pass, name="math-extend-to-supported-types"):
    """Compute math functions of narrow floats in a wider type, and round each result back."""

    extra_types: Option[tuple[str, ...]] = Option((), "The types supported besides f32 and f64.", tuple(FORMATS))
    target_type = Option("f32", "The type to compute in.", tuple(FORMATS))

    rounds_differently = True

    def run(self, op: Operation) -> None:
        supported = set(map(FloatType, ("f32", "f64", self.target_type, *self.extra_types)))
        widener = FloatWidener(lambda type: type not in supported, FloatType(self.target_type), self.warn)
        functions = (inner for inner in definitions_first(op) if inner.dialect == "math")
        widener.widen_all(inner for inner in functions if not isinstance(inner, math.FmaOp))  # That must round once.
