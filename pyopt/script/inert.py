"""The properties of steps that pyopt does not act on, and the warnings that they get."""

from __future__ import annotations

from pyopt.define import Op
from pyopt.dialects import transform
from pyopt.dialects.transform import vector_patterns
from pyopt.ir import Operation
from pyopt.ir.diagnostics import suggestion
from pyopt.passes.base import warn_unused

INERT: dict[tuple[type[Operation], str], str] = {
    (vector_patterns.ApplyLowerTransposePatternsOp, "avx2_lowering_strategy"): "'lowering_strategy' alone decides",
    (transform.PadOp, "transpose_paddings"): "'hoist_pad' takes its own transposition, as in MLIR",
    (transform.PrintOp, "skip_regions"): "regions are always printed",
}
"""What pyopt does instead. Any value but the default gets a warning."""

HARMLESS: dict[tuple[type[Operation], str], str] = {
    (transform.IncludeOp, "arg_attrs"): "the callee's own attributes decide, as in MLIR",
    (transform.IncludeOp, "res_attrs"): "the callee's own attributes decide, as in MLIR",
    (transform.LoopPeelOp, "fail_if_already_divisible"): "a loop with nothing to peel always fails, as in MLIR",
    (transform.PrintOp, "assume_verified"): "valid IR is printed the same either way",
    (transform.VectorizeChildrenAndApplyPatternsOp, "vectorize_nd_extract"): "extracts of any rank are vectorized",
    (transform.VectorizeOp, "vectorize_nd_extract"): "extracts of any rank are vectorized",
}
"""Why no value of these needs a warning."""


def warn_of_unused_attributes(step: Op) -> None:
    """An attribute that is no property and belongs to no dialect is most likely a misspelled property."""
    declaration = step.declaration
    for key, value in step.attrs.items():
        if key not in declaration.property_keys and "." not in key:
            advice = suggestion(key, declaration.property_keys)
            warn_unused(f"'{key}' has no effect: '{step.name}' has no such property{advice}", step.loc)
        elif (reason := INERT.get((type(step), key))) and value is not declaration.defaults.get(key):
            warn_unused(f"'{key}' of '{step.name}' has no effect: {reason}", step.loc)
