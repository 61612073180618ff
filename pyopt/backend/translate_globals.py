"""Globals as LLVM IR."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING

from pyopt.backend.object_files import reserve
from pyopt.backend.spelling import (
    Untranslatable,
    aggregate_text,
    constant_text,
    dense,
    is_verbatim,
    scalar_text,
    type_text,
)
from pyopt.backend.unit import global_name, quote, quote_bytes
from pyopt.backend.weights import LEAST_BYTES, Slot
from pyopt.dialects import llvm
from pyopt.dialects.llvm.types import innermost, member_type, scalar_count
from pyopt.ir import (
    Block,
    DenseElements,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    Operation,
    TensorType,
    Type,
    Value,
    VectorType,
)
from pyopt.ir.dense import scalar_part, storage_bytes
from pyopt.passes.target import LINE_BYTES

if TYPE_CHECKING:
    from pyopt.backend.translate import Translator

_FILLED_AT_START = 1 << 20
"""A splat of more bytes than this is written when the program starts, and takes no room in the object file."""
_FAR_AWAY = 1 << 28
"""A global of more bytes than this is placed apart, so that the rest stays within reach of 32-bit offsets."""

_FILL = """define internal void @{function}() #0 {{
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr {element}, {pointer} {name}, i64 %i
  store {element} {value}, {pointer} %address
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, {count}
  br i1 %more, label %loop, label %done
done:
  ret void
}}"""


def global_text(op: llvm.GlobalOp, name: str, translator: Translator) -> str:
    if op.thread_local and translator.is_hosted:
        raise Untranslatable("is thread-local, which only object files and shared libraries support")
    type, is_constant, alignment = type_text(op.global_type), op.constant, op.alignment
    suffix = f", section {quote(op.section)}" if op.section else ""
    if op.is_declaration:
        value = ""
    elif op.initializer.blocks:
        value = _evaluate(op.initializer.entry, translator)
    elif (numbers := _numbers(op)) is None:
        value = constant_text(op.value, op.global_type) if op.value else "undef"
    elif is_verbatim() or not _is_laid_out_as_stored(numbers, op.global_type):
        value = constant_text(numbers, op.global_type)
    else:
        size = numbers.type.count * storage_bytes(numbers.type.element)
        type, alignment, value = f"[{size} x i8]", alignment or 16, "zeroinitializer"
        is_huge_splat = numbers.is_splat and size > _FILLED_AT_START and not (op.thread_local or op.section)
        if is_huge_splat and any(numbers.data):
            _fill_at_start(op, global_name(name), numbers, translator)
        elif size and (not numbers.is_splat or any(numbers.data)):
            data = numbers.data * (size // len(numbers.data))
            if size >= LEAST_BYTES and not translator.spells_weights and _is_ordinary(op):
                return _weights_text(op, Slot(name, size, max(alignment, LINE_BYTES), is_constant), data, translator)
            value = "c" + quote_bytes(data)
        is_constant &= not is_huge_splat
        if size > _FAR_AWAY and translator.unit.target.architecture == "x86_64" and not translator.is_hosted:
            suffix += ', code_model "large"'
    words = [
        _linkage(op, translator),
        "thread_local" * op.thread_local,
        op.unnamed_addr.replace("none", ""),
        f"addrspace({op.addr_space})" * bool(op.addr_space),
        "externally_initialized" * op.externally_initialized,
        "constant" if is_constant else "global",
        type,
        value,
    ]
    suffix += f", align {alignment}" if alignment else ""
    return f"{global_name(name)} = {' '.join(filter(None, words))}{suffix}"


def _is_ordinary(op: llvm.GlobalOp) -> bool:
    """Whether nothing says where its data goes, or that it is merged with that of another object file."""
    return not (op.thread_local or op.section or op.addr_space) and (op.is_local or op.linkage == "external")


def _weights_text(op: llvm.GlobalOp, slot: Slot, data: bytes, translator: Translator) -> str:
    """A global without its data, which is kept beside the text."""
    unit, name, kind = translator.unit, global_name(slot.name), "constant" if slot.is_constant else "global"
    unit.weights[slot] = data
    unit.weight_bytes += slot.size
    if translator.is_hosted:  # As for a library's data, the code loads the address, which may be anywhere.
        return f"{name} = external {kind} [{slot.size} x i8], align {slot.alignment}"
    is_far = unit.target.architecture == "x86_64" and unit.weight_bytes > _FAR_AWAY
    type, value, section = reserve(slot, len(unit.weights) - 1, unit.target, is_far)
    suffix = (f", section {quote(section)}" if section else "") + ', code_model "large"' * is_far
    # LLVM does not take the value of an `externally_initialized` global at its word.
    return (
        f"{name} = {translator.linkage(op)}externally_initialized {kind} {type} {value}{suffix}, align {slot.alignment}"
    )


def _linkage(op: llvm.GlobalOp, translator: Translator) -> str:
    if op.is_declaration and translator.is_hosted:  # Whatever it claims, a library's data may be far from this code.
        return "extern_weak" if op.linkage == "extern_weak" else "external"
    return translator.linkage(op).strip() or "external" * op.is_declaration


def _numbers(op: llvm.GlobalOp) -> DenseElements | None:
    value = op.value
    if isinstance(value, IntegerAttr | FloatAttr) and isinstance(op.global_type, llvm.LLVMArrayType | VectorType):
        type = TensorType((scalar_count(op.global_type),), innermost(op.global_type))
        return DenseElements.of_raw(type, [value.signed if isinstance(value, IntegerAttr) else value.bits])
    return dense(value) if isinstance(value, ElementsAttr) else None


def _is_laid_out_as_stored(numbers: DenseElements, type: Type) -> bool:
    """Whether the memory of the global is the bytes of the attribute, which are then not looked at one by one."""
    if not isinstance(type, llvm.LLVMArrayType):
        return False
    while isinstance(type, llvm.LLVMArrayType):
        type = type.element
    part = type.members[0] if isinstance(type, llvm.LLVMStructType) else type
    size = storage_bytes(scalar_part(numbers.type.element))
    return not isinstance(part, VectorType) and storage_bytes(part) == size and size in (1, 2, 4, 8)


def _fill_at_start(op: llvm.GlobalOp, name: str, splat: DenseElements, translator: Translator) -> None:
    unit, element = translator.unit, IntegerType(8 * len(splat.data))
    function = f"pyopt.fill.{len(unit.constructors)}"
    unit.entities[function] = _FILL.format(
        function=function,
        name=name,
        pointer=type_text(llvm.LLVMPointerType(op.addr_space)),
        element=type_text(element),
        value=scalar_text(int.from_bytes(splat.data, "little"), element),
        count=splat.type.count,
    )
    unit.constructors.append((0, f"@{function}"))


class _Aggregate:
    """A constant whose members are being replaced. The rest are `filler`."""

    def __init__(self, type: Type, filler: str) -> None:
        self.type, self.filler = type, filler
        self.members: dict[int, _Aggregate | str] = {}

    def __str__(self) -> str:
        types = [type for at in range(_length(self.type)) if (type := member_type(self.type, at))]
        return aggregate_text(
            [f"{type_text(t)} {self.members.get(at, self.filler)}" for at, t in enumerate(types)], self.type
        )


def _length(type: Type) -> int:
    assert isinstance(type, llvm.LLVMArrayType | llvm.LLVMStructType)
    return type.count if isinstance(type, llvm.LLVMArrayType) else len(type.members)


def _inserted(
    whole: _Aggregate | str, type: Type, path: Sequence[int], part: _Aggregate | str, in_place: bool
) -> _Aggregate | str:
    if not path:
        return part
    if isinstance(whole, str) and whole not in ("undef", "poison", "zeroinitializer"):
        raise Untranslatable("has an initializer that inserts into a constant other than undef, poison or zero")
    result = whole
    if isinstance(result, str):
        result = _Aggregate(type, result)
    elif not in_place:
        result = copy(result)
        result.members = dict(result.members)
    inner = member_type(type, path[0])
    assert inner is not None
    result.members[path[0]] = _inserted(result.members.get(path[0], result.filler), inner, path[1:], part, False)
    return result


def _evaluate(block: Block, translator: Translator) -> str:
    """The constant expression for what an initializer returns."""
    known: dict[Value, _Aggregate | str] = {}

    def typed(value: Value) -> str:
        return f"{type_text(value.type)} {known[value]}"

    for op in block.ops[:-1]:
        result: _Aggregate | str | None = literal_text(op, translator)
        if isinstance(op, llvm.InsertValueOp):
            result = _inserted(
                known[op.container], op.container.type, op.position, known[op.value], op.container.has_one_use
            )
        elif isinstance(op, llvm.GEPOp):
            indices = [typed(index) if isinstance(index, Value) else f"i32 {index}" for index in op.indices]
            result = f"getelementptr ({', '.join([type_text(op.elem_type), typed(op.base), *indices])})"
        elif isinstance(op, llvm.PtrToIntOp | llvm.IntToPtrOp | llvm.BitcastOp | llvm.AddrSpaceCastOp | llvm.TruncOp):
            result = f"{op.name.removeprefix('llvm.')} ({typed(op.arg)} to {type_text(op.result.type)})"
        elif isinstance(op, llvm.AddOp | llvm.SubOp | llvm.XOrOp):
            result = f"{op.name.removeprefix('llvm.')} ({typed(op.lhs)}, {typed(op.rhs)})"
        if result is None:
            raise op.error("is not supported in the initializer of a global")
        known[op.result] = result
    return str(known[block.terminator.operands[0]])


_FILLERS: dict[type, str] = {llvm.ZeroOp: "zeroinitializer", llvm.UndefOp: "undef", llvm.PoisonOp: "poison"}


def literal_text(op: Operation, translator: Translator) -> str | None:
    """The operand text for an op that needs no instruction."""
    if isinstance(op, llvm.ConstantOp):
        return constant_text(op.value, op.result.type)
    if isinstance(op, llvm.AddressOfOp):
        return translator.reference(op, op.global_name)
    return _FILLERS.get(type(op))
