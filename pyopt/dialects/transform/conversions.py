"""Ops that run dialect conversions, and the op that replaces payload by a given op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from pyopt.define import (
    BOOL_ATTR,
    I64_ATTR,
    STRING_ATTR,
    AnyRegion,
    ArrayOf,
    Body,
    Flag,
    Operand,
    OptionalProperty,
    Property,
    Regions,
    Result,
)
from pyopt.define.registry import DIALECTS
from pyopt.dialects.transform.base import Descriptor, Rewriting, TransformOp, verify_descriptors
from pyopt.dialects.transform.types import OPS
from pyopt.ir import Operation, Region, Value
from pyopt.ir.diagnostics import suggestion
from pyopt.syntax import Directive, Node, Parser, Printer


class ConversionPatternsOp(Descriptor):
    """Names a set of conversion patterns. MLIR: ConversionPatternDescriptorOpInterface."""

    needs_type_converter: ClassVar[bool] = True


class ApplyToLLVMConversionPatternsOp(ConversionPatternsOp, name="transform.apply_conversion_patterns.dialect_to_llvm"):
    """The lowerings of one dialect to the llvm dialect."""

    dialect_name = Property(STRING_ATTR)

    format = "$dialect_name attr-dict"

    def verify(self) -> None:
        if self.dialect_name not in DIALECTS:
            raise self.error(
                f"names the unknown dialect '{self.dialect_name}'{suggestion(self.dialect_name, DIALECTS)}"
            )
        if not (DIALECTS[self.dialect_name].lowered_by or "").endswith("-to-llvm"):
            raise self.error(f"names the dialect '{self.dialect_name}', which has no direct lowering to llvm")


class ApplyFuncToLLVMConversionPatternsOp(
    ConversionPatternsOp, name="transform.apply_conversion_patterns.func.func_to_llvm"
):
    """The lowerings of functions, calls and returns to the llvm dialect."""


class ApplyVectorToLLVMConversionPatternsOp(
    ConversionPatternsOp, name="transform.apply_conversion_patterns.vector.vector_to_llvm"
):
    """The lowerings of the vector ops that LLVM has instructions for."""

    reassociate_fp_reductions = Property(BOOL_ATTR, default=False)
    force_32bit_vector_indices = Property(BOOL_ATTR, default=True)
    use_vector_alignment = Property(BOOL_ATTR, default=False)


class ApplySCFToControlFlowPatternsOp(
    ConversionPatternsOp, name="transform.apply_conversion_patterns.scf.scf_to_control_flow"
):
    """The lowerings of loops and conditionals to blocks and branches."""

    needs_type_converter = False


class ApplySCFStructuralConversionPatternsOp(
    ConversionPatternsOp, name="transform.apply_conversion_patterns.scf.structural_conversions"
):
    """Gives the values that loops and conditionals hand on their converted types."""


class MemrefToLLVMTypeConverterOp(
    Descriptor, name="transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter"
):
    """Converts builtin types to LLVM's, and says how memrefs are allocated and passed."""

    use_aligned_alloc = Property(BOOL_ATTR, default=False, stores_default=False)
    index_bitwidth = Property(I64_ATTR, default=64, stores_default=False)
    use_generic_functions = Property(BOOL_ATTR, default=False, stores_default=False)
    use_bare_ptr_call_conv = Property(BOOL_ATTR, default=False, stores_default=False)
    data_layout = OptionalProperty(STRING_ATTR)


class OneRegion(Directive):
    """A list of exactly one region."""

    rule = "region"

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        return [node.regions]

    @staticmethod
    def print(printer: Printer, regions: Sequence[Region]) -> str:
        return printer.region(regions[0])


class ApplyConversionPatternsOp(TransformOp, name="transform.apply_conversion_patterns"):
    """Converts each target and all in it. Every op must end up legal, or with `partial_conversion` not illegal."""

    target = Operand(OPS)
    legal_ops = OptionalProperty(ArrayOf(STRING_ATTR))
    illegal_ops = OptionalProperty(ArrayOf(STRING_ATTR))
    legal_dialects = OptionalProperty(ArrayOf(STRING_ATTR))
    illegal_dialects = OptionalProperty(ArrayOf(STRING_ATTR))
    partial_conversion = Flag()
    preserve_handles = Flag()
    patterns = AnyRegion(max_blocks=1)
    default_type_converter_region = Regions()

    format = (
        "`to` $target $patterns (`with` `type_converter` custom<OneRegion>($default_type_converter_region)^)? "
        "attr-dict `:` type($target)"
    )
    needs_terminators = False
    has_graph_regions = True

    def consumed_handles(self) -> list[Value]:
        return [] if self.preserve_handles else [self.target]

    @property
    def pattern_sets(self) -> list[ConversionPatternsOp]:
        return [each for each in self.patterns.walk() if isinstance(each, ConversionPatternsOp)]

    @property
    def type_converter(self) -> MemrefToLLVMTypeConverterOp | None:
        return next(self.find(MemrefToLLVMTypeConverterOp), None)

    def verify(self) -> None:
        if len(self.regions) > 2:
            raise self.error("has at most one region for a type converter")
        verify_descriptors(self, self.patterns, ConversionPatternsOp, "sets of conversion patterns")
        for region in self.default_type_converter_region:
            if len(region.walk()) != 1:
                raise self.error("expects exactly one op to name its type converter")
            verify_descriptors(self, region, MemrefToLLVMTypeConverterOp, "a type converter")


class ReplaceOp(Rewriting, name="transform.structured.replace"):
    """Replaces each target, which must use no value from outside, by a copy of the op in the region."""

    replacement = Result(OPS)
    body = Body()

    format = "$target attr-dict-with-keyword $body `:` functional-type(operands, results)"
    needs_terminators = False
    has_graph_regions = True
    is_isolated = True

    @property
    def pattern(self) -> Operation:
        return self.body.ops[0]

    def verify(self) -> None:
        if len(self.body.ops) != 1:
            raise self.error("expects its region to hold exactly one op")
        if self.pattern.operands:
            raise self.pattern.error("cannot be a replacement, since it has operands")
        if self.pattern.regions and not self.pattern.is_isolated:
            raise self.pattern.error("cannot be a replacement, since its regions are not isolated from above")
