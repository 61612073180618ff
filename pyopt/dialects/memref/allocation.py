"""Ops that make and free memory."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from math import prod
from typing import Self

from pyopt.define import (
    ANY_ATTR,
    ANY_MEMREF,
    FLAT_SYMBOL,
    INDEX,
    MEMREF,
    Body,
    Concurrent,
    DestructurableAllocation,
    Flag,
    HasParent,
    InliningHost,
    Int,
    NamesGlobal,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProperty,
    PromotableAllocation,
    Property,
    Pure,
    RecursiveEffects,
    Result,
    Results,
    RunsOneRegion,
    Symbol,
    Terminator,
    TypeOf,
)
from pyopt.dialects import ub
from pyopt.dialects.common.functions import FunctionLike
from pyopt.dialects.common.mixed import dynamic_part, join_mixed, static_part
from pyopt.dialects.common.shaped.layouts import has_identity_layout, layout_map
from pyopt.dialects.common.shaped.sizes import Named, verify_dynamic_sizes, verify_same_element
from pyopt.ir import (
    ALLOCATE,
    FREE,
    UNIT,
    Attribute,
    Effect,
    ElementsAttr,
    IntegerAttr,
    MemRefType,
    Mixed,
    Operation,
    Symbols,
    TensorType,
    Type,
    i64,
)
from pyopt.syntax import Directive, Node, Parser, Printer
from pyopt.syntax.read_elements import read_elements


class Alignment(Int):
    """A number of bytes that is a power of two."""

    def __init__(self, type: Type) -> None:
        super().__init__(type, 1)
        self.description = f"{type} attribute whose value is a positive power of two"

    def accepts(self, attr: Attribute) -> bool:
        return super().accepts(attr) and isinstance(attr, IntegerAttr) and attr.value.bit_count() == 1


class Allocation(Named):
    dynamic_sizes = Operands(INDEX)
    symbol_operands = Operands(INDEX)
    alignment = OptionalProperty(Alignment(i64))
    memref = Result(MEMREF)

    format = "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)"

    @classmethod
    def build(
        cls,
        sizes: Sequence[Mixed],
        element: Type,
        memory_space: Attribute | None = None,
        alignment: int | None = None,
    ) -> Self:
        type = MemRefType(static_part(sizes), element, None, memory_space)
        return cls(dynamic_part(sizes), alignment=alignment, type=type)

    @property
    def mixed_sizes(self) -> list[Mixed]:
        return join_mixed(self.memref.memref_type.shape, self.dynamic_sizes)

    def effects(self) -> Sequence[Effect]:
        return [Effect(ALLOCATE, self.memref)]

    def verify(self) -> None:
        type = self.memref.memref_type
        verify_dynamic_sizes(self, type, self.dynamic_sizes)
        wanted = layout_map(type).num_symbols if type.layout else 0
        if len(self.symbol_operands) != wanted:
            raise self.error(f"expected {wanted} symbol operands for the layout, but got {len(self.symbol_operands)}")


class AllocOp(Allocation, name="memref.alloc"):
    """Allocates memory on the heap."""

    result_name = "alloc"


_ALLOCATION_SCOPES = {"memref.alloca_scope", "affine.for", "affine.parallel", "scf.for", "scf.forall", "scf.parallel"}


def is_allocation_scope(op: Operation) -> bool:
    """Whether what `memref.alloca` gives inside the op lasts only until its region is left."""
    return isinstance(op, FunctionLike | Concurrent) or op.name in _ALLOCATION_SCOPES


_MOST_PARTS = 16
"""Of a memref that `-sroa` splits, as in MLIR."""


class AllocaOp(Allocation, PromotableAllocation, DestructurableAllocation, name="memref.alloca"):
    """Allocates memory on the stack, until the nearest allocation scope ends."""

    result_name = "alloca"

    def verify(self) -> None:
        if not any(map(is_allocation_scope, self.ancestors())):
            raise self.error("requires an ancestor op that is an allocation scope, such as a function")

    def slot_type(self) -> Type | None:
        type = self.memref.memref_type
        return type.element if all(size == 1 for size in type.shape) else None

    def default_value(self) -> Operation:
        return ub.PoisonOp(type=self.memref.memref_type.element)

    def part_count(self) -> int:
        return prod(self.memref.memref_type.shape)

    def allocate_part(self, part: Hashable) -> Operation | None:
        type = self.memref.memref_type
        if not (type.is_static and has_identity_layout(type) and 1 < prod(type.shape) <= _MOST_PARTS):
            return None
        is_inside = isinstance(part, tuple) and all(0 <= at < size for at, size in zip(part, type.shape))
        return AllocaOp.build([], type.element) if is_inside else None


class ReallocOp(Op, name="memref.realloc"):
    """Changes the length of a one-dimensional allocation, and keeps the elements that fit."""

    source = Operand(MEMREF.of_rank(1))
    dynamic_result_size = OptionalOperand(INDEX)
    alignment = OptionalProperty(Alignment(i64))
    result = Result(MEMREF.of_rank(1))

    format = "$source (`(` $dynamic_result_size^ `)`)? attr-dict `:` type($source) `to` type($result)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(FREE, self.source), Effect(ALLOCATE, self.result)]

    def verify(self) -> None:
        source, result = self.source.memref_type, self.result.memref_type
        if not (has_identity_layout(source) and has_identity_layout(result)):
            raise self.error("unsupported layout: source and result must be row-major")
        if source.memory_space is not result.memory_space:
            raise self.error("different memory spaces specified for source and result")
        verify_same_element(self, self.source, self.result)
        verify_dynamic_sizes(self, result, self.operands[1:])


class DeallocOp(Op, name="memref.dealloc"):
    """Frees what `memref.alloc` gave."""

    memref = Operand(ANY_MEMREF)

    format = "$memref attr-dict `:` type($memref)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(FREE, self.memref)]


class AllocaScopeReturnOp(Terminator, HasParent, Pure, name="memref.alloca_scope.return"):
    """Ends a `memref.alloca_scope` with its results."""

    values = Operands()

    format = "attr-dict ($values^ `:` type($values))?"
    parents = ("memref.alloca_scope",)


class AllocaScopeOp(RunsOneRegion, RecursiveEffects, InliningHost, name="memref.alloca_scope"):
    """Runs its body once, and then frees what that allocated on the stack."""

    outputs = Results()
    body = Body()

    rule = '("->" result_types)? region dictionary?'
    implicit_terminator = AllocaScopeReturnOp

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        return cls(body=cls.terminate(node.regions[0]), types=node["result_types"], attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        arrow = f" -> ({printer.types_of(self.results)})" if self.results else ""
        return f" {arrow} {printer.region(self.body, terminator=bool(self.results))}{printer.dictionary(self)}"

    def verify_regions(self) -> None:
        if self.body.args:
            raise self.error("region should have no arguments")
        if self.body.terminator.operand_types != self.result_types:
            raise self.error("expects its body to return values of its result types")


class GlobalValue(Directive):
    """A global's type, and its initial value without a type."""

    rule = "_memref_global_value"

    @staticmethod
    def read(node: Node, parser: Parser) -> tuple[Type, Attribute | None]:
        type = node.children[0]
        if not isinstance(type, MemRefType) or not type.is_static:
            raise node.error(f"type should be static shaped memref, but got '{type}'")
        if "memref_initial_value" in node:
            return type, read_elements(node.get("memref_initial_value"), TensorType(type.shape, type.element))
        return type, UNIT if "memref_uninitialized" in node else None

    @staticmethod
    def print(printer: Printer, type: MemRefType, value: Attribute | None) -> str:
        if not isinstance(value, ElementsAttr):
            return printer.spell(type) + (" = uninitialized" if value else "")
        return f"{printer.spell(type)} = {printer.spell(value).removesuffix(f' : {printer.spell(value.type)}')}"


class GlobalOp(Symbol, name="memref.global"):
    """Memory that lasts as long as the program. Without an initial value, it is defined somewhere else."""

    global_type = Property(TypeOf(MemRefType, "memref"), key="type")
    initial_value = OptionalProperty(ANY_ATTR)
    constant = Flag()
    alignment = OptionalProperty(Alignment(i64))

    format = (
        "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<GlobalValue>($global_type, $initial_value) "
        "attr-dict"
    )

    def verify(self) -> None:
        type, value = self.global_type, self.initial_value
        if not type.is_static:
            raise self.error(f"type should be static shaped memref, but got '{type}'")
        if isinstance(value, ElementsAttr):
            if value.type.shape != type.shape or value.type.element is not type.element:
                raise self.error(f"initial value of type '{value.type}' does not fit '{type}'")
        elif value not in (None, UNIT):
            raise self.error(f"initial value should be a unit or elements attribute, but got {value}")


class GetGlobalOp(Pure, NamesGlobal, name="memref.get_global"):
    """The memory of a `memref.global`."""

    global_name = Property(FLAT_SYMBOL, key="name")
    result = Result(MEMREF.where("statically shaped memref", lambda type: getattr(type, "is_static", False)))

    format = "$global_name `:` type($result) attr-dict"

    @property
    def global_symbol(self) -> str:
        return self.global_name

    def verify_symbols(self, symbols: Symbols) -> None:
        found = symbols.lookup(self, self.global_name)
        if not isinstance(found, GlobalOp):
            raise self.error(f"'{self.global_name}' does not reference a valid global memref")
        if found.global_type is not self.result.type:
            raise self.error(
                f"result type '{self.result.type}' does not match type '{found.global_type}' of @{self.global_name}"
            )
