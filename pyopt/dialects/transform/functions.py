"""Ops that rewrite functions and calls."""

from __future__ import annotations

from pyopt.define import (
    DENSE_I32,
    SYMBOL_REF,
    AnyRegion,
    Flag,
    Operand,
    OptionalOperand,
    OptionalProperty,
    Property,
    Result,
)
from pyopt.dialects.transform.base import SIGNATURE, Descriptor, TransformOp, verify_descriptors
from pyopt.dialects.transform.types import OPS, VALUES


class CastShapeDynamicDimsOp(Descriptor, name="transform.type_conversion.tensor.cast_shape_dynamic_dims"):
    """Allows a `tensor.cast`. That of an argument may claim sizes only with `ignore_dynamic_info`."""

    ignore_dynamic_info = Flag()

    format = "(`ignore_dynamic_info` $ignore_dynamic_info^)? attr-dict"


class CastAndCallOp(TransformOp, name="transform.func.cast_and_call"):
    """Calls a function on `inputs`, and uses its results in place of `outputs`. The region says how to cast."""

    insertion_point = Operand(OPS)
    insert_after = Flag()
    inputs = OptionalOperand(VALUES)
    outputs = OptionalOperand(VALUES)
    function_name = OptionalProperty(SYMBOL_REF)
    function = OptionalOperand(OPS)
    result = Result(OPS)
    conversions = AnyRegion(max_blocks=1)

    format = (
        "($function_name^)? ($function^)? (`(` $inputs^ `)`)? (`->` $outputs^)? "
        "(`after` $insert_after^) : (`before`)? $insertion_point "
        # A brace after the insertion point starts the region, so attributes without one need their keyword.
        "($conversions^ attr-dict) : (attr-dict-with-keyword)? `:` functional-type(operands, results)"
    )
    needs_terminators = False
    has_graph_regions = True

    def verify(self) -> None:
        verify_descriptors(self, self.conversions, CastShapeDynamicDimsOp, "type conversions")
        if (self.function is None) == (self.function_name is None):
            raise self.error("expects the function either by name or as a handle")


class ChangingSignature(TransformOp):
    """Changes the function of a name in the one `module`."""

    module = Operand(OPS)
    function_name = Property(SYMBOL_REF)
    transformed_module = Result(OPS)
    transformed_function = Result(OPS)

    consumes = ("module",)


class ReplaceFuncSignatureOp(ChangingSignature, name="transform.func.replace_func_signature"):
    """Reorders a function's arguments and results. Each list has the old position for each new one."""

    args_interchange = Property(DENSE_I32)
    results_interchange = Property(DENSE_I32)
    adjust_func_calls = Flag()

    format = (
        "$function_name `args_interchange` `=` $args_interchange `results_interchange` `=` $results_interchange "
        f"`at` $module {SIGNATURE}"
    )


class DeduplicateFuncArgsOp(ChangingSignature, name="transform.func.deduplicate_func_args"):
    """Merges the arguments of a function to which its one call passes the same value."""

    format = f"$function_name `at` $module {SIGNATURE}"
