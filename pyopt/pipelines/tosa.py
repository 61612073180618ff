"""The two ways to lower tosa in one go: MLIR's pipeline, and the pass with which pyopt runs it."""

from __future__ import annotations

from pyopt.conversion import tosa_to_arith, tosa_to_scf, tosa_to_tensor
from pyopt.conversion.quant_to_linalg import lower_quant
from pyopt.conversion.tosa_common.checks import CHECKS
from pyopt.conversion.tosa_common.lowering import TosaBuilder, refuse
from pyopt.conversion.tosa_common.shapes import Shapes
from pyopt.conversion.tosa_to_linalg import passes as tosa_to_linalg
from pyopt.conversion.tosa_to_ml_program import lower_variables
from pyopt.dialects import tosa
from pyopt.dialects.arith import index_math
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.ir import Operation, TensorType, is_tensor
from pyopt.passes.base import ModulePass
from pyopt.rewrite import Rewriter, apply_once

TABLES = (
    *tosa_to_linalg.TABLES,
    tosa_to_scf.LOWERINGS,
    tosa_to_tensor.LOWERINGS,
    tosa_to_arith.CONSTANTS,
    tosa_to_arith.SCALING,
)

_BEFORE_VALIDATION = """tosa-optional-decompositions, canonicalize, tosa-infer-shapes, tosa-make-broadcastable,
    tosa-to-linalg-named, canonicalize, tosa-layerwise-constant-fold, tosa-make-broadcastable"""


class TosaToLinalgPipeline(ModulePass, name="tosa-to-linalg-pipeline"):
    """Decompose, infer shapes, validate, and lower to linalg. What -tosa-to-arith, -scf and -tensor lower is left."""

    rounds_differently = True

    def run(self, op: Operation) -> None:
        self.run_pipeline(op, f"func.func({_BEFORE_VALIDATION}), tosa-validate, func.func(tosa-to-linalg)")


class LowerTosa(ModulePass, name="lower-tosa"):
    """Lower all of tosa and quant, with their types, to the linalg that -O3 makes fast."""

    def run(self, op: Operation) -> None:
        for custom in op.find(tosa.CustomOp):
            raise refuse(custom, f"only the back end '{custom.domain_name}' knows what '{custom.operator_name}' does")
        types = {type for each in op.find(tosa.TosaOp) for type in each.result_types if is_tensor(type)}
        if not all(isinstance(type, TensorType) and type.is_static for type in types):
            self.run_pipeline(op, "tosa-infer-shapes{mixed-sizes}")
        apply_once(op, tosa_to_scf.CONTROL_FLOW)
        lower_variables(op)
        checks = CHECKS if self.settings.runtime_checks else None
        TosaBuilder(TABLES, is_tuned=True, checks=checks).convert(op)
        _lower_shapes(op)
        lower_quant(op, checks)


def _lower_shapes(root: Operation) -> None:
    """The ops that took them are gone, but one may be returned or passed on."""
    rewriter = Rewriter()
    shapes = Shapes(rewriter, lambda value: value)
    for op in reversed(list(root.find(tosa.ShapeOp))):
        if not op.is_unused:
            sizes = index_math.values(rewriter.move_to(op), shapes.of(op.result))
            op.result.replace_uses(rewriter(UnrealizedConversionCastOp(sizes, types=op.result_types)))
        op.erase()
