"""Functions and calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.define import (
    ANY_ATTR,
    DENSE_I32,
    DICT_ATTR,
    FLAT_SYMBOL,
    STRING_ATTR,
    ArrayOf,
    Attr,
    Carried,
    Flag,
    IntEnum,
    Op,
    Operands,
    OptionalOperand,
    OptionalProperty,
    OptionalResult,
    Property,
    Pure,
    Terminator,
    TypeOf,
)
from pyopt.dialects.common.functions import FunctionLike
from pyopt.dialects.llvm.attributes import CONVENTION, TAIL_KIND, HasAliasMetadata, HasFastmath, MemoryEffectsAttr
from pyopt.dialects.llvm.constants import Linked
from pyopt.dialects.llvm.types import LLVM_TYPE, POINTER, LLVMFunctionType, is_compatible, void
from pyopt.ir import DictAttr, Symbols, Type, Value
from pyopt.ir.attributes import quote, spell_name
from pyopt.syntax import Node, Parser, Printer

_FUNCTION_TYPE = TypeOf(LLVMFunctionType, "LLVM function type")


class _CallSite(Op):
    """What a function and a call of it both say."""

    calling_convention = Property(CONVENTION, "CConv", default="ccc")
    memory_effects = OptionalProperty(Attr(MemoryEffectsAttr, "memory effects"))
    no_inline = Flag()
    always_inline = Flag()
    no_unwind = Flag()
    will_return = Flag()
    convergent = Flag()
    _hints = Carried("inline_hint")


class LLVMFuncOp(Linked, FunctionLike, _CallSite, name="llvm.func"):
    """A function, or without a body the declaration of one. It has one result at most."""

    function_type = Property(_FUNCTION_TYPE)
    passthrough = OptionalProperty(ArrayOf(ANY_ATTR))
    """Attributes for LLVM's function as they are: `"name"` or `["key", "value"]`."""
    target_cpu = OptionalProperty(STRING_ATTR)
    _carried = Carried(
        """arm_in_za arm_inout_za arm_locally_streaming arm_new_za arm_out_za arm_preserves_za arm_streaming
        arm_streaming_compatible comdat denormal_fp_math denormal_fp_math_f32 fp_contract frame_pointer
        function_entry_count garbageCollector instrument_function_entry instrument_function_exit
        intel_reqd_sub_group_size no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math optimize_none personality
        prefer_vector_width reciprocal_estimates reqd_work_group_size target_features tune_cpu uwtable_kind
        vec_type_hint vscale_range work_group_size_hint"""
    )

    rule = "llvm_linkage? llvm_visibility? llvm_unnamed_addr? llvm_convention? _function_signature"

    @property
    def argument_types(self) -> Sequence[Type]:
        return self.function_type.inputs

    @property
    def return_types(self) -> Sequence[Type]:
        return self.function_type.results

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> LLVMFuncOp:
        signature = cls.read_signature(node)
        if len(signature.results) > 1:
            raise node.error("failed to construct function type: expected zero or one function result")
        type = LLVMFunctionType(
            signature.results[0] if signature.results else void, signature.inputs, signature.is_variadic
        )
        fields = signature.fields | cls.read_keywords(node)
        return cls(function_type=type, calling_convention=_keyword(node, "llvm_convention"), **fields)

    def print(self, printer: Printer) -> str:
        words = (self.linkage, self.visibility, self.unnamed_addr, self.calling_convention)
        keywords = "".join(f" {word}" for word in words if word not in ("external", "default", "none", "ccc"))
        shown = ("linkage", "visibility_", "unnamed_addr", "CConv")
        return keywords + self.print_signature(printer, shown, self.function_type.is_vararg)

    def verify_signature(self) -> None:
        for type in (*self.argument_types, *self.return_types):
            if not is_compatible(type):
                raise self.error(f"has '{type}' in its signature, which is not an LLVM type")
        if self.linkage in ("common", "appending"):
            raise self.error(f"functions cannot have '{self.linkage}' linkage")
        if self.no_inline and self.always_inline:
            raise self.error("no_inline and always_inline attributes are incompatible")


def _keyword(node: Node, rule: str) -> str | None:
    found = node.find(rule)
    return found.text if found else None


class ReturnOp(Terminator, Pure, name="llvm.return"):
    arg = OptionalOperand(LLVM_TYPE)

    format = "attr-dict ($arg^ `:` type($arg))?"

    def verify(self) -> None:
        function = self.parent_op
        if isinstance(function, LLVMFuncOp) and self.operand_types != list(function.return_types):
            raise self.error(f"does not return the function's result type '{function.function_type.result}'")


class _Call(HasFastmath):
    callee_operands = Operands(LLVM_TYPE)
    op_bundle_operands = Operands()
    op_bundle_sizes = Property(DENSE_I32, default=()).encoded_as("required")
    arg_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    res_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    _bundles = Carried("op_bundle_tags")
    output = OptionalResult(LLVM_TYPE)

    @property
    def arguments(self) -> Sequence[Value]:
        return self.callee_operands

    @staticmethod
    def read_signature(node: Node, parser: Parser) -> tuple[list[Value], dict[str, Any]]:
        """The arguments, and keywords for the constructor."""
        inputs, results = node.all("llvm_argument_type"), node.all("bare_result") + node.all("function_result")
        fields: dict[str, Any] = {"types": [result.children[0] for result in results], "attrs": node.attrs}
        for key, nodes in (("arg_attrs", inputs), ("res_attrs", results)):
            if any(each.attrs for each in nodes):
                fields[key] = [DictAttr.of(each.attrs) for each in nodes]
        return parser.values(node.tokens, [each.children[0] for each in inputs], node), fields

    def print_signature(self, printer: Printer) -> str:
        def spell(values: Sequence[Value], attrs: Sequence[DictAttr] | None) -> str:
            extras = [printer.entries(each.as_dict()) for each in attrs] if attrs else [""] * len(values)
            return ", ".join(printer.spell(value.type) + extra for value, extra in zip(values, extras))

        results = spell(self.results, self.res_attrs)
        if self.res_attrs or not results:
            results = f"({results})"
        return f"({spell(self.arguments, self.arg_attrs)}) -> {results}"

    def verify_signature(self) -> None:
        if self.op_bundle_operands or self.op_bundle_sizes:
            raise self.error("has operand bundles, which pyopt supports only on 'llvm.intr.assume'")
        for attrs, values in ((self.arg_attrs, self.arguments), (self.res_attrs, self.results)):
            if attrs and len(attrs) != len(values):
                raise self.error("expects one attribute dictionary for each argument and result")


_IN_SIGNATURE = ("operandSegmentSizes", "arg_attrs", "res_attrs")


class CallOp(_Call, _CallSite, HasAliasMetadata, name="llvm.call"):
    """Calls `callee`, or without one the pointer that is the first operand. A variadic callee's type must be given."""

    callee = OptionalProperty(FLAT_SYMBOL)
    var_callee_type = OptionalProperty(_FUNCTION_TYPE)
    tail_call_kind = Property(TAIL_KIND, "TailCallKind", default="none")

    rule = (
        'llvm_convention? llvm_tail_kind? llvm_callee "(" _values? ")" llvm_vararg? dictionary?'
        ' ":" llvm_callee_type? _llvm_call_signature'
    )

    @classmethod
    def of(cls, function: LLVMFuncOp, arguments: Sequence[Value]) -> CallOp:
        type = function.function_type
        variadic, convention = type if type.is_vararg else None, function.calling_convention
        return cls(
            arguments,
            callee=function.sym_name,
            var_callee_type=variadic,
            calling_convention=convention,
            types=type.results,
        )

    @property
    def arguments(self) -> Sequence[Value]:
        return self.callee_operands[self.callee is None :]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> CallOp:
        callee, pointer_type = node.get("llvm_callee"), node.get("llvm_callee_type")
        if isinstance(callee, str) != (pointer_type is None):
            raise node.error(
                "expected the type of the callee before the signature, if and only if the call is indirect"
            )
        arguments, fields = cls.read_signature(node, parser)
        return cls(
            [parser.value(callee, pointer_type), *arguments] if pointer_type else arguments,
            callee=None if pointer_type else callee,
            var_callee_type=node.get("llvm_vararg"),
            calling_convention=_keyword(node, "llvm_convention"),
            tail_call_kind=_keyword(node, "llvm_tail_kind"),
            **fields,
        )

    def print(self, printer: Printer) -> str:
        keywords = "".join(
            f" {word}" for word in (self.calling_convention, self.tail_call_kind) if word not in ("ccc", "none")
        )
        if self.callee is None:
            callee, pointer_type = printer.value(self.operands[0]), f"{printer.spell(self.operands[0].type)}, "
        else:
            callee, pointer_type = f"@{spell_name(self.callee)}", ""
        variadic = f" vararg({printer.spell(self.var_callee_type)})" if self.var_callee_type else ""
        attrs = printer.dictionary(self, (*_IN_SIGNATURE, "callee", "var_callee_type", "CConv", "TailCallKind"))
        signature = pointer_type + self.print_signature(printer)
        return f"{keywords} {callee}({printer.values(self.arguments)}){variadic}{attrs} : {signature}"

    def verify_signature(self) -> None:
        if self.callee is None and not (self.operands and POINTER(self.operands[0].type)):
            raise self.error("must have either a `callee` attribute or a pointer as its first operand")
        if self.var_callee_type:
            if not self.var_callee_type.is_vararg:
                raise self.error("expected var_callee_type to be a variadic function type")
            self._require_signature(self.var_callee_type)

    def verify_symbols(self, symbols: Symbols) -> None:
        if self.callee is None:
            return
        function = symbols.lookup(self, self.callee)
        if not isinstance(function, LLVMFuncOp):
            raise self.error(f"'{self.callee}' does not reference a valid LLVM function")
        if function.function_type.is_vararg and not self.var_callee_type:
            raise self.error("missing var_callee_type attribute for vararg call")
        self._require_signature(function.function_type)

    def _require_signature(self, type: LLVMFunctionType) -> None:
        passed = tuple(value.type for value in self.arguments)
        if (passed[: len(type.inputs)] if type.is_vararg else passed) != type.inputs:
            raise self.error(f"has operands that do not match the callee's type '{type}'")
        if tuple(self.result_types) != type.results:
            raise self.error(f"has a result that does not match the callee's type '{type}'")


class CallIntrinsicOp(_Call, name="llvm.call_intrinsic"):
    """Calls any of LLVM's intrinsics by name."""

    intrin = Property(STRING_ATTR)

    rule = 'string "(" _values? ")" dictionary? ":" _llvm_call_signature'

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> CallIntrinsicOp:
        arguments, fields = cls.read_signature(node, parser)
        return cls(arguments, intrin=node.children[0], **fields)

    def print(self, printer: Printer) -> str:
        attrs = printer.dictionary(self, (*_IN_SIGNATURE, "intrin"))
        return f" {quote(self.intrin)}({printer.values(self.arguments)}){attrs} : {self.print_signature(printer)}"

    def verify_signature(self) -> None:
        if not self.intrin.startswith("llvm."):
            raise self.error("intrinsic name must start with 'llvm.'")


class InlineAsmOp(Op, name="llvm.inline_asm"):
    """Instructions of the target, with LLVM's constraints on the operands."""

    asm_string = Property(STRING_ATTR)
    constraints = Property(STRING_ATTR)
    arguments = Operands(LLVM_TYPE)
    has_side_effects = Flag()
    is_align_stack = Flag()
    asm_dialect = OptionalProperty(IntEnum(["att", "intel"]))
    tail_call_kind = Property(TAIL_KIND, default="none")
    _carried = Carried("operand_attrs")
    output = OptionalResult(LLVM_TYPE)

    format = """(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)?
        (`asm_dialect` `=` $asm_dialect^)? attr-dict $asm_string `,` $constraints $arguments
        `:` functional-type($arguments, results)"""
