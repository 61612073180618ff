"""Constants and globals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.define import (
    ANY_ATTR,
    FLAT_SYMBOL,
    I32_ATTR,
    I64_ATTR,
    STRING_ATTR,
    TYPE_ATTR,
    AnyRegion,
    ArrayOf,
    Carried,
    ConstantLike,
    Flag,
    IsolatedFromAbove,
    Op,
    OptionalProperty,
    Property,
    Pure,
    Result,
    Symbol,
)
from pyopt.dialects.llvm.attributes import LINKAGE, UNNAMED_ADDR, VISIBILITY, PoisonAttr, UndefAttr, ZeroAttr
from pyopt.dialects.llvm.types import (
    LLVM_TYPE,
    POINTER,
    LLVMArrayType,
    LLVMPointerType,
    LLVMStructType,
    innermost,
    is_compatible,
    member_type,
    scalar_count,
)
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    ComplexType,
    DenseElements,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerLikeType,
    IntegerType,
    Operation,
    Region,
    StringAttr,
    Symbols,
    Type,
    VectorType,
    i8,
)
from pyopt.ir.attributes import spell_name
from pyopt.syntax import Node, Parser, Printer


def string_type(text: str) -> LLVMArrayType:
    """The type of a string's bytes. No NUL is added."""
    return LLVMArrayType(i8, len(text.encode("utf-8", "surrogateescape")))


def fits(value: Attribute, type: Type) -> bool:
    """Whether the attribute can be a constant of the type."""
    if isinstance(value, IntegerAttr | FloatAttr):
        return _scalar_fits(value.type, type)
    if isinstance(value, StringAttr):
        return type is string_type(value.text)
    if isinstance(value, ArrayAttr):
        members = [member_type(type, at) for at in range(len(value.items) + 1)]
        is_whole = isinstance(type, LLVMArrayType | LLVMStructType) and members.pop() is None
        return is_whole and all(member and fits(item, member) for item, member in zip(value.items, members))
    if isinstance(value, ElementsAttr):
        return _elements_fit(value, type)
    return isinstance(value, ZeroAttr | UndefAttr | PoisonAttr)


def _scalar_fits(source: Type, type: Type) -> bool:
    if isinstance(source, FloatType):  # A format that LLVM lacks is held as its bits.
        return type is source or type is IntegerType(source.width)
    return isinstance(source, IntegerLikeType) and isinstance(type, IntegerType)


def _elements_fit(value: ElementsAttr, type: Type) -> bool:
    leaf, element = type, value.type.element
    while isinstance(leaf, LLVMArrayType | VectorType):
        if (
            isinstance(leaf, VectorType)
            and leaf.is_scalable
            and not (isinstance(value, DenseElements) and value.is_splat)
        ):
            return False
        leaf = leaf.element
    if isinstance(element, ComplexType):
        parts = leaf.members if isinstance(leaf, LLVMStructType) else ()
        is_pair = len(parts) == 2 and all(_scalar_fits(element.element, part) for part in parts)
        return is_pair and scalar_count(type) == 2 * value.type.count
    if isinstance(element, IntegerType) and leaf is not IntegerType(element.width):
        return False
    return _scalar_fits(element, leaf) and scalar_count(type) == value.type.count


class ConstantOp(ConstantLike, name="llvm.mlir.constant"):
    """A number, a string, or an array or a vector of numbers. The attribute's own type may be a builtin one."""

    value = Property(ANY_ATTR)
    result = Result(LLVM_TYPE)

    format = "`(` $value `)` attr-dict `:` type($result)"

    def verify_signature(self) -> None:
        if not fits(self.value, self.result.type):
            raise self.error(f"has a value that is not a constant of type '{self.result.type}'")


def materialize_constant(value: Attribute, type: Type) -> Operation | None:
    return ConstantOp(value=value, type=type) if is_compatible(type) and fits(value, type) else None


class _Filler(Pure):
    result = Result(LLVM_TYPE)

    format = "attr-dict `:` type($result)"


class ZeroOp(_Filler, name="llvm.mlir.zero"):
    """All bits zero: a null pointer, for one."""


class UndefOp(_Filler, name="llvm.mlir.undef"):
    """Any value, which may differ from use to use."""


class PoisonOp(_Filler, name="llvm.mlir.poison"):
    """A value that spoils whatever is computed from it."""


class Linked(Symbol, IsolatedFromAbove):
    """A function or a global: something that the linker sees."""

    linkage = Property(LINKAGE, default="external")
    visibility = Property(VISIBILITY, "visibility_", default="default")
    unnamed_addr = Property(UNNAMED_ADDR, default="none")
    alignment = OptionalProperty(I64_ATTR)
    section = OptionalProperty(STRING_ATTR)
    dso_local = Flag()

    @property
    def is_local(self) -> bool:
        """Whether other modules cannot name it."""
        return self.linkage in ("private", "internal") or self.sym_visibility == "private"

    @property
    def is_public(self) -> bool:
        """Unlike other symbols, a declaration need not say that it is private."""
        return self.sym_visibility in (None, "public") and not self.is_declaration

    @staticmethod
    def read_keywords(node: Node) -> dict[str, Any]:
        """Keywords for the constructor."""
        nodes = {field: node.find(f"llvm_{field}") for field in ("linkage", "visibility", "unnamed_addr")}
        return {field: found.text for field, found in nodes.items() if found}

    def verify(self) -> None:
        if self.is_declaration and self.linkage not in ("external", "extern_weak"):
            raise self.error("is only declared, so it must have 'external' or 'extern_weak' linkage")
        if self.alignment and (self.alignment < 0 or self.alignment & (self.alignment - 1)):
            raise self.error("requires the alignment to be a power of 2")


class GlobalOp(Linked, name="llvm.mlir.global"):
    """Memory that lasts as long as the program. It starts as `value`, or as what `initializer` returns."""

    linkage = Property(LINKAGE, default="external").encoded_as("required")
    sym_visibility = OptionalProperty(STRING_ATTR).encoded_as("discardable")
    global_type = Property(TYPE_ATTR)
    value = OptionalProperty(ANY_ATTR)
    constant = Flag()
    thread_local = Flag("thread_local_")
    externally_initialized = Flag()
    addr_space = Property(I32_ATTR, default=0)
    _carried = Carried("comdat dbg_exprs target_specific_attrs")
    initializer = AnyRegion(max_blocks=1)

    rule = (
        "llvm_linkage? llvm_visibility? llvm_thread_local? llvm_unnamed_addr? llvm_constant? symbol"
        ' llvm_initial_value dictionary? (":" type region?)?'
    )

    @property
    def is_declaration(self) -> bool:
        return self.value is None and not self.initializer.blocks and self.linkage in ("external", "extern_weak")

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> GlobalOp:
        value = node.get("llvm_initial_value")
        type = next((child for child in node.children if isinstance(child, Type)), None)
        if type is None and not isinstance(value, StringAttr):
            raise node.error("type can only be omitted for string globals")
        return cls(
            sym_name=next(child for child in node.children if isinstance(child, str)),
            global_type=type or string_type(value.text),
            value=value,
            constant="llvm_constant" in node or None,
            thread_local="llvm_thread_local" in node or None,
            initializer=node.regions[0] if node.regions else Region(),
            attrs=node.attrs,
            **cls.read_keywords(node),
        )

    def print(self, printer: Printer) -> str:
        words = [
            self.linkage,
            self.visibility,
            "thread_local" * self.thread_local,
            self.unnamed_addr,
            "constant" * self.constant,
        ]
        keywords = " ".join(word for word in words if word not in ("", "default", "none"))
        shown = (
            "linkage",
            "visibility_",
            "thread_local_",
            "unnamed_addr",
            "constant",
            "sym_name",
            "value",
            "global_type",
        )
        attrs = printer.entries({key: attr for key, attr in self.attrs.items() if key not in shown})
        head = f" {keywords} @{spell_name(self.sym_name)}({printer.spell(self.value) if self.value else ''}){attrs}"
        if isinstance(self.value, StringAttr):
            return head
        body = f" {printer.region(self.initializer)}" if self.initializer.blocks else ""
        return f"{head} : {printer.spell(self.global_type)}{body}"

    def verify(self) -> None:
        if not is_compatible(self.global_type):
            raise self.error("expects type to be a valid element type for an LLVM global")
        if self.value and self.initializer.blocks:
            raise self.error("cannot have both initializer value and region")
        is_splat = isinstance(self.value, IntegerAttr | FloatAttr)  # A lone number fills an array.
        if self.value and not fits(self.value, innermost(self.global_type) if is_splat else self.global_type):
            raise self.error(f"has a value that is not a constant of type '{self.global_type}'")

    def verify_regions(self) -> None:
        for block in self.initializer.blocks:
            if block.terminator.name != "llvm.return" or block.terminator.operand_types != [self.global_type]:
                raise self.error(f"initializer region must return a value of type '{self.global_type}'")
            if impure := next((op for op in block if not op.is_pure), None):
                raise impure.error("has side effects, which are not allowed in global initializers")


class AddressOfOp(Pure, name="llvm.mlir.addressof"):
    """A pointer to a global or a function."""

    global_name = Property(FLAT_SYMBOL)
    result = Result(POINTER)

    format = "$global_name attr-dict `:` type($result)"

    def verify_symbols(self, symbols: Symbols) -> None:
        found = symbols.lookup(self, self.global_name)
        if not isinstance(found, Linked):
            raise self.error("must reference a global defined by 'llvm.mlir.global' or 'llvm.func'")
        if isinstance(found, GlobalOp) and self.result.type is not LLVMPointerType(found.addr_space):
            raise self.error("pointer address space must match address space of the referenced global")


class Structors(Op):
    """Functions to call when the program starts or ends, by priority."""

    priorities = Property(ArrayOf(I32_ATTR))
    data = Property(ArrayOf(ANY_ATTR))

    @property
    def functions(self) -> Sequence[str]:
        raise NotImplementedError

    def verify_symbols(self, symbols: Symbols) -> None:
        if not len(self.functions) == len(self.priorities) == len(self.data):
            raise self.error("requires a priority and data for each function")
        for name in self.functions:
            if (found := symbols.lookup(self, name)) is None or found.name != "llvm.func":
                raise self.error(f"'{name}' does not reference a valid LLVM function")


_STRUCTORS = "`,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict"


class GlobalCtorsOp(Structors, name="llvm.mlir.global_ctors"):
    ctors = Property(ArrayOf(FLAT_SYMBOL))

    format = f"`ctors` `=` $ctors {_STRUCTORS}"

    @property
    def functions(self) -> Sequence[str]:
        return self.ctors


class GlobalDtorsOp(Structors, name="llvm.mlir.global_dtors"):
    dtors = Property(ArrayOf(FLAT_SYMBOL))

    format = f"`dtors` `=` $dtors {_STRUCTORS}"

    @property
    def functions(self) -> Sequence[str]:
        return self.dtors
