"""Each op of the llvm dialect as the text of an instruction, without the name of its result."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pyopt.backend.bfloat import is_bfloat
from pyopt.backend.bfloat_loops import loop_for
from pyopt.backend.expansions import expand
from pyopt.backend.extension import extension_marks, handed_over, received
from pyopt.backend.spelling import Untranslatable, element_alignment, is_verbatim, scalar_text, type_text
from pyopt.backend.unit import global_name, quote
from pyopt.define import Op, OpTable
from pyopt.dialects import llvm
from pyopt.ir import (
    FALSE,
    Attribute,
    DictAttr,
    FloatType,
    IntegerAttr,
    Operation,
    Type,
    TypeAttr,
    Value,
    element_type,
    f16,
    i32,
    with_element,
)

if TYPE_CHECKING:
    from pyopt.backend.translate import Translator

_PARAMETER_FLAGS = ("noalias", "noundef", "nonnull", "signext", "zeroext", "readonly", "writeonly", "readnone", "inreg")
_INSTRUCTION_FLAGS = {"isExact": " exact", "isDisjoint": " disjoint", "nonNeg": " nneg"}
_INTRINSIC_FAMILIES = {"x86": "x86_64", "aarch64": "aarch64", "riscv": "riscv64"} | dict.fromkeys(
    ("amdgcn", "arm", "bpf", "hexagon", "loongarch", "mips", "nvvm", "ppc", "s390", "spv", "wasm"), ""
)


class Operands:
    """The text of the values of one function."""

    def __init__(self, translator: Translator) -> None:
        self.translator = translator
        self.names: dict[Value, str] = {}
        self.lines: list[str] = []

    def temporary(self, type: str, instruction: str) -> str:
        """Writes an instruction that no op stands for, and gives its result with the type."""
        name = f"%t{len(self.lines)}"
        self.lines.append(f"  {name} = {instruction}")
        return f"{type} {name}"

    def operation(self, op: Operation) -> None:
        """Writes the instruction for an op, and names its result."""
        raise NotImplementedError

    def typed(self, value: Value, attributes: str = "") -> str:
        return f"{type_text(value.type)}{attributes} {self.names[value]}"

    def listed(self, values: Iterable[Value]) -> str:
        return ", ".join([self.typed(value) for value in values])

    def arguments(self, values: Sequence[Value], attrs: Sequence[DictAttr] | None) -> list[str]:
        attributes = [parameter_attributes(each.as_dict()) for each in attrs or ()] + [""] * len(values)
        return list(map(self.typed, values, attributes))


def parameter_attributes(attrs: Mapping[str, Attribute]) -> str:
    text = ""
    for key, attr in attrs.items():
        dialect, _, name = key.partition(".")
        if dialect != "llvm":
            continue
        if name in _PARAMETER_FLAGS and attr is not FALSE:
            text += f" {name}"
        elif name == "nocapture" and is_verbatim():
            text += " captures(none)"
        elif name in ("align", "dereferenceable", "dereferenceable_or_null") and isinstance(attr, IntegerAttr):
            text += f" {name}({attr.value})"
        elif name in ("byval", "byref", "sret", "elementtype") and isinstance(attr, TypeAttr):
            text += f" {name}({type_text(attr.type)})"
    return text


def _opcode(op: Op) -> str:
    """The instruction's name and its flags."""
    text = op.name.removeprefix("llvm.")
    if isinstance(op, llvm.HasOverflow):
        return text + _words(op.overflow_flags)
    if isinstance(op, llvm.HasFastmath):
        return text + _fastmath(op)
    return text + "".join([_INSTRUCTION_FLAGS.get(key, "") for key in op.attrs if key in op.declaration.property_keys])


def _words(flags: frozenset[str]) -> str:
    return "".join([f" {flag}" for flag in sorted(flags)]) if flags else ""


def _fastmath(op: Operation) -> str:
    """LLVM allows the flags only on what compares floats or gives them."""
    if not isinstance(op, llvm.HasFastmath) or not op.fastmath_flags or not op.results:
        return ""
    type = op.results[0].type
    is_float = isinstance(op, llvm.FCmpOp) or (
        isinstance(element_type(type), FloatType) and (is_verbatim() or not is_bfloat(type))
    )
    return _words(op.fastmath_flags) if is_float else ""


def _result(op: Operation) -> str:
    return type_text(op.results[0].type) if op.results else "void"


INSTRUCTIONS: OpTable[Callable[[Any, Operands], str]] = OpTable()


def instruction_text(op: Operation, operands: Operands) -> str:
    """If the op needs several instructions, this is the last, and the others have been written."""
    if not is_verbatim() and (function := loop_for(op)):
        return f"call {_result(op)} {operands.translator.symbol(function)}({operands.listed(op.operands)})"
    if not is_verbatim() and (expansion := expand(op)):
        block, result = expansion
        operands.names.update(zip(block.args, [operands.names[value] for value in op.operands]))
        *steps, last = block
        for step in steps:
            operands.operation(step)
        if result is None:
            return instruction_text(last, operands)
        operands.operation(last)
        return _copy(result, operands)
    if instruction := INSTRUCTIONS.find(type(op)):
        return instruction(op, operands)
    raise Untranslatable("cannot stand inside a function")


def _copy(value: Value, operands: Operands) -> str:
    return f"select i1 true, {operands.listed([value] * 2)}"


# Arithmetic


@INSTRUCTIONS.register(llvm.BinaryOp)
def _binary(op: llvm.BinaryOp, operands: Operands) -> str:
    lhs, rhs = op.operands
    return f"{_opcode(op)} {operands.typed(lhs)}, {operands.names[rhs]}"


@INSTRUCTIONS.register(
    llvm.FNegOp, llvm.FreezeOp, llvm.SelectOp, llvm.ExtractElementOp, llvm.InsertElementOp, llvm.UnreachableOp
)
def _plain(
    op: llvm.FNegOp | llvm.FreezeOp | llvm.SelectOp | llvm.ExtractElementOp | llvm.InsertElementOp | llvm.UnreachableOp,
    operands: Operands,
) -> str:
    return f"{_opcode(op)} {operands.listed(op.operands)}"


@INSTRUCTIONS.register(llvm.CompareOp)
def _compare(op: llvm.CompareOp, operands: Operands) -> str:
    return f"{_opcode(op)} {op.predicate.lstrip('_')} {operands.typed(op.lhs)}, {operands.names[op.rhs]}"


@INSTRUCTIONS.register(llvm.CastOp)
def _cast(op: llvm.CastOp, operands: Operands) -> str:
    is_idle = isinstance(op, llvm.AddrSpaceCastOp) and op.arg.type is op.result.type
    return f"{'bitcast' if is_idle else _opcode(op)} {operands.typed(op.arg)} to {_result(op)}"


# Aggregates and vectors


@INSTRUCTIONS.register(llvm.ExtractValueOp, llvm.InsertValueOp)
def _member(op: llvm.ExtractValueOp | llvm.InsertValueOp, operands: Operands) -> str:
    if not op.position:
        return _copy(op.operands[-1], operands)
    return f"{op.name.removeprefix('llvm.')} {operands.listed(op.operands)}, {', '.join(map(str, op.position))}"


@INSTRUCTIONS.register(llvm.ShuffleVectorOp)
def _shuffle(op: llvm.ShuffleVectorOp, operands: Operands) -> str:
    lanes = ", ".join(["i32 poison" if lane < 0 else f"i32 {lane}" for lane in op.mask]) if any(op.mask) else ""
    type = type_text(op.result.vector_type.with_element(i32))
    return f"shufflevector {operands.listed(op.operands)}, {type} {f'<{lanes}>' if lanes else 'zeroinitializer'}"


# Memory


def _align(alignment: int | None) -> str:
    return f", align {alignment}" if alignment else ""


def _ordering(scope: str | None, *orderings: str) -> str:
    return (f" syncscope({quote(scope)})" if scope else "") + "".join(f" {ordering}" for ordering in orderings)


@INSTRUCTIONS.register(llvm.AllocaOp)
def _alloca(op: llvm.AllocaOp, operands: Operands) -> str:
    type = op.result.type
    space = (
        f", addrspace({type.address_space})" if isinstance(type, llvm.LLVMPointerType) and type.address_space else ""
    )
    return f"alloca {type_text(op.elem_type)}, {operands.typed(op.array_size)}{_align(op.alignment)}{space}"


@INSTRUCTIONS.register(llvm.GEPOp)
def _address(op: llvm.GEPOp, operands: Operands) -> str:
    indices = "".join([f", {operands.typed(at)}" if isinstance(at, Value) else f", i32 {at}" for at in op.indices])
    return f"getelementptr{_words(op.no_wrap_flags)} {type_text(op.elem_type)}, {operands.typed(op.base)}{indices}"


@INSTRUCTIONS.register(llvm.LoadOp, llvm.StoreOp)
def _access(op: llvm.LoadOp | llvm.StoreOp, operands: Operands) -> str:
    if isinstance(op, llvm.LoadOp):
        opcode, type, text = "load", op.result.type, f"{_result(op)}, {operands.typed(op.addr)}"
    else:
        opcode, type, text = "store", op.value.type, operands.listed(op.operands)
    if op.ordering != "not_atomic":
        opcode, text = f"{opcode} atomic", text + _ordering(op.syncscope, op.ordering)
    hint = ", !nontemporal !{i32 1}" * op.nontemporal
    if "invariant" in op.attrs and is_verbatim():
        hint += ", !invariant.load !{}"
    return f"{opcode}{' volatile' * op.volatile} {text}{_align(op.alignment or element_alignment(type))}{hint}"


@INSTRUCTIONS.register(llvm.AtomicRMWOp)
def _update(op: llvm.AtomicRMWOp, operands: Operands) -> str:
    head = f"atomicrmw{' volatile' * op.volatile} {op.bin_op.lstrip('_')}"
    return f"{head} {operands.listed(op.operands)}{_ordering(op.syncscope, op.ordering)}{_align(op.alignment)}"


@INSTRUCTIONS.register(llvm.AtomicCmpXchgOp)
def _exchange(op: llvm.AtomicCmpXchgOp, operands: Operands) -> str:
    head = f"cmpxchg{' weak' * op.weak}{' volatile' * op.volatile}"
    ordering = _ordering(op.syncscope, op.success_ordering, op.failure_ordering)
    return f"{head} {operands.listed(op.operands)}{ordering}{_align(op.alignment)}"


@INSTRUCTIONS.register(llvm.FenceOp)
def _fence(op: llvm.FenceOp, operands: Operands) -> str:
    return f"fence{_ordering(op.syncscope, op.ordering)}"


# Calls


@INSTRUCTIONS.register(llvm.ReturnOp)
def _return(op: llvm.ReturnOp, operands: Operands) -> str:
    return f"ret {operands.listed(op.operands) or 'void'}"


@INSTRUCTIONS.register(llvm.CallOp)
def _call(op: llvm.CallOp, operands: Operands) -> str:
    translator, convention = operands.translator, op.calling_convention
    if site := translator.failure(op):
        return f"call {_result(op)} @pyopt.fail(i32 {site})"
    attrs = [each.as_dict() for each in op.arg_attrs or ()] + [{}] * len(op.arguments)
    if op.callee is None:
        callee = operands.names[op.operands[0]]
    else:
        function = translator.lookup(op, op.callee)
        assert isinstance(function, llvm.LLVMFuncOp)
        callee, convention = translator.symbol(function, op), function.calling_convention
        for at in range(len(function.argument_types)):
            attrs[at] = extension_marks(function.argument_attrs(at)) | attrs[at]
    target = translator.unit.target
    arguments = [
        operands.typed(value, parameter_attributes(handed_over(value.type, own, target)))
        for value, own in zip(op.arguments, attrs)
    ]
    tail = "" if op.tail_call_kind == "none" else f"{op.tail_call_kind} "
    returns = parameter_attributes(received(op.result.type, op.res_attrs[0].as_dict(), target)) if op.res_attrs else ""
    head = f"{tail}call{_fastmath(op)}{f' {convention}' * (convention != 'ccc')}{returns}"
    type = type_text(op.var_callee_type) if op.var_callee_type else _result(op)
    inlining = " noinline" * op.no_inline + " alwaysinline" * op.always_inline
    return f"{head} {type} {callee}({', '.join(arguments)}){inlining}"


@INSTRUCTIONS.register(llvm.InlineAsmOp)
def _assembly(op: llvm.InlineAsmOp, operands: Operands) -> str:
    flags = (
        " sideeffect" * op.has_side_effects
        + " alignstack" * op.is_align_stack
        + " inteldialect" * (op.asm_dialect == "intel")
    )
    return (
        f"call {_result(op)} asm{flags} {quote(op.asm_string)}, {quote(op.constraints)}({operands.listed(op.operands)})"
    )


def _intrinsic_call(op: Operation, arguments: Iterable[str], name: str | None = None) -> str:
    """LLVM's parser declares an intrinsic, and adds the types to its name, when it meets a call."""
    callee = global_name(name or op.name.replace(".intr.", "."))
    return f"call{_fastmath(op)} {_result(op)} {callee}({', '.join(arguments)})"


@INSTRUCTIONS.register(llvm.CallIntrinsicOp)
def _named_intrinsic(op: llvm.CallIntrinsicOp, operands: Operands) -> str:
    target = operands.translator.unit.target
    if is_verbatim():
        return _intrinsic_call(op, operands.arguments(op.arguments, op.arg_attrs), op.intrin)
    if _INTRINSIC_FAMILIES.get(op.intrin.split(".")[1], target.architecture) != target.architecture:
        raise Untranslatable(f"calls '{op.intrin}', which is not an intrinsic of '{target.triple}'")
    if not any(is_bfloat(value.type) for value in (*op.operands, *op.results)):
        return _intrinsic_call(op, operands.arguments(op.arguments, op.arg_attrs), op.intrin)
    # An instruction that is asked for by name is the one place where LLVM gets its own `bfloat`.
    arguments = []
    for value, text in zip(op.arguments, operands.arguments(op.arguments, op.arg_attrs)):
        if is_bfloat(value.type):
            text = operands.temporary(
                _native_text(value.type), f"bitcast {operands.typed(value)} to {_native_text(value.type)}"
            )
        arguments.append(text)
    if not (op.results and is_bfloat(op.result.type)):
        return _intrinsic_call(op, arguments, op.intrin)
    native = _native_text(op.result.type)
    result = operands.temporary(native, f"call {native} {global_name(op.intrin)}({', '.join(arguments)})")
    return f"bitcast {result} to {_result(op)}"


def _native_text(type: Type) -> str:
    return type_text(with_element(type, f16)).replace("half", "bfloat")


@INSTRUCTIONS.register(llvm.IntrinsicOp)
def _intrinsic(op: llvm.IntrinsicOp, operands: Operands) -> str:
    arguments = operands.arguments(op.operands, getattr(op, "arg_attrs", None))
    for key in op.immediates:
        number = op.attrs[key]
        assert isinstance(number, IntegerAttr)
        arguments.append(f"{type_text(number.type)} {scalar_text(number.value, number.type)}")
    return _intrinsic_call(op, arguments)


@INSTRUCTIONS.register(llvm.MaskedAccess)
def _masked(op: llvm.MaskedAccess, operands: Operands) -> str:
    address = op.operands[0 if op.results else 1]
    alignment = f" align {op.alignment or 1}"
    arguments = [operands.typed(value, alignment * (value is address)) for value in op.operands]
    return _intrinsic_call(op, arguments + [f"{_result(op)} poison"] * (3 - len(arguments)))


@INSTRUCTIONS.register(llvm.VPLoadOp, llvm.VPStoreOp)
def _predicated_access(op: llvm.VPLoadOp | llvm.VPStoreOp, operands: Operands) -> str:
    least = element_alignment((op.results or op.operands)[0].type)
    alignment = f" align {least}" if least else ""
    return _intrinsic_call(op, [operands.typed(value, alignment * (value is op.ptr)) for value in op.operands])


@INSTRUCTIONS.register(llvm.AssumeOp)
def _assume(op: llvm.AssumeOp, operands: Operands) -> str:
    bundles = ", ".join(f"{quote(tag)}({operands.listed(values)})" for tag, values in op.bundles)
    return _intrinsic_call(op, [operands.typed(op.cond)]) + (bundles and f" [ {bundles} ]")


@INSTRUCTIONS.register(llvm.ConstrainedFPTruncOp)
def _rounded(op: llvm.ConstrainedFPTruncOp, operands: Operands) -> str:
    modes = f'metadata !"round.{op.roundingmode}"', f'metadata !"fpexcept.{op.exception_behavior}"'
    return _intrinsic_call(op, [operands.typed(op.arg), *modes])
