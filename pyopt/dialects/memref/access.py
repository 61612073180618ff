"""Ops that read and write memory."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Self

from pyopt.define import (
    ANY_MEMREF,
    BOOL_ATTR,
    FLOAT,
    INDEX,
    MEMREF,
    SIGNLESS,
    Body,
    DestructurableAccess,
    HasParent,
    InliningHost,
    Int,
    Op,
    Operand,
    Operands,
    OptionalProperty,
    PromotableAccess,
    Property,
    Pure,
    Result,
    Terminator,
)
from pyopt.dialects.arith import ATOMIC_RMW_KIND
from pyopt.dialects.common.shaped.sizes import may_have_same_shape, verify_indices, verify_same_element
from pyopt.dialects.memref.allocation import Alignment
from pyopt.ir import READ, WRITE, Effect, FloatType, MemRefType, Type, Value, element_type, i32, i64, index
from pyopt.ir.effects import has_no_effects
from pyopt.syntax import Node, Parser, Printer


class Access(Op):
    """Concerns the element of `memref` at `indices`."""

    memref: Operand
    indices: Operands

    def verify_signature(self) -> None:
        verify_indices(self, self.memref, self.indices)


class PlainAccess(Access, PromotableAccess, DestructurableAccess):
    nontemporal = Property(BOOL_ATTR, default=False, stores_default=False)
    alignment = OptionalProperty(Alignment(i64))

    def accessed_slot(self) -> Value:
        return self.memref

    def accessed_part(self, slot: Value) -> Hashable | None:
        position = tuple(value.constant_int for value in self.indices)
        return position if self.memref is slot and self.stored_value() is not slot and None not in position else None

    def rewire(self, part: Value) -> None:
        self.memref, self.indices, self.alignment = part, [], None


class LoadOp(PlainAccess, name="memref.load"):
    """Reads one element."""

    memref = Operand(MEMREF)
    indices = Operands(INDEX)
    result = Result(like="memref", via=element_type)

    format = "$memref `[` $indices `]` attr-dict `:` type($memref)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.memref)]


class StoreOp(PlainAccess, name="memref.store"):
    """Writes one element."""

    value = Operand(like="memref", via=element_type)
    memref = Operand(MEMREF)
    indices = Operands(INDEX)

    format = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE, self.memref)]

    def stored_value(self) -> Value:
        return self.value


class CopyOp(Op, name="memref.copy"):
    """Copies each element to a memref of the same shape, whatever the two layouts."""

    source = Operand(ANY_MEMREF)
    target = Operand(ANY_MEMREF)

    format = "$source `,` $target attr-dict `:` type($source) `to` type($target)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.source), Effect(WRITE, self.target)]

    def verify_signature(self) -> None:
        verify_same_element(self, self.source, self.target)
        if not may_have_same_shape(self.source.type, self.target.type):
            raise self.error("requires the same shape for all operands")


def _read_access(node: Node, type: Type, parser: Parser) -> list[Value]:
    """The memref and the indices that the rule `memref_access` matched."""
    memref, *indices = node.tokens
    return [parser.value(memref, type), *parser.values(indices, index, node)]


def _spell_access(printer: Printer, memref: Value, indices: Sequence[Value]) -> str:
    return f"{printer.value(memref)}[{printer.values(indices)}]"


class PrefetchOp(Access, name="memref.prefetch"):
    """Hints that an element will soon be used. It changes no value."""

    memref = Operand(MEMREF)
    indices = Operands(INDEX)
    is_write = Property(BOOL_ATTR, key="isWrite")
    locality_hint = Property(Int(i32, 0, 3), key="localityHint")
    is_data_cache = Property(BOOL_ATTR, key="isDataCache")

    rule = "_memref_prefetch"

    def effects(self) -> Sequence[Effect]:
        """It counts as a write, because an op that only reads and has no result is dead."""
        return [Effect(WRITE, self.memref)]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        access, direction, locality, cache, *_, type = node.children
        memref, *indices = _read_access(access, type, parser)
        is_write, is_data = direction.text == "write", cache.text == "data"
        return cls(memref, indices, is_write=is_write, locality_hint=locality, is_data_cache=is_data, attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        return (
            f" {_spell_access(printer, self.memref, self.indices)}, {'write' if self.is_write else 'read'}, "
            f"locality<{self.locality_hint}>, {'data' if self.is_data_cache else 'instr'}"
            f"{printer.entries(self.discardable_attrs)} : {printer.spell(self.memref.type)}"
        )


_ATOMIC_MEMREF = MEMREF.of(SIGNLESS | FLOAT)


class AtomicAccess(Access):
    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.memref), Effect(WRITE, self.memref)]


class AtomicRMWOp(AtomicAccess, name="memref.atomic_rmw"):
    """Combines a value into an element in one indivisible step, and gives the element as it was."""

    kind = Property(ATOMIC_RMW_KIND)
    value = Operand(SIGNLESS | FLOAT, like="memref", via=element_type)
    memref = Operand(_ATOMIC_MEMREF)
    indices = Operands(INDEX)
    result = Result(like="value")

    format = (
        "$kind $value `,` $memref `[` $indices `]` attr-dict "
        "`:` `(` type($value) `,` type($memref) `)` `->` type($result)"
    )

    def verify_signature(self) -> None:
        wants_float = self.kind.endswith("f")
        if self.kind not in ("assign", "maxnumf", "minnumf") and wants_float != isinstance(self.value.type, FloatType):
            raise self.error(
                f"with kind '{self.kind}' expects {'a floating-point' if wants_float else 'an integer'} type"
            )


class AtomicYieldOp(Terminator, HasParent, Pure, name="memref.atomic_yield"):
    """Gives the new value of the element that a `memref.generic_atomic_rmw` updates."""

    value = Operand()

    format = "$value attr-dict `:` type($value)"
    parents = ("memref.generic_atomic_rmw",)


class GenericAtomicRMWOp(AtomicAccess, InliningHost, name="memref.generic_atomic_rmw"):
    """Replaces an element, in one indivisible step, with what the body makes of it."""

    memref = Operand(_ATOMIC_MEMREF)
    indices = Operands(INDEX)
    result = Result(like="memref", via=element_type)
    atomic_body = Body()

    format = "$memref `[` $indices `]` `:` type($memref) $atomic_body attr-dict"

    def verify_regions(self) -> None:
        body, types = self.atomic_body, self.result_types
        if body.arg_types != types:
            raise self.error("expected one block argument, of the result's type")
        if not isinstance(body.last, AtomicYieldOp) or body.last.operand_types != types:
            raise self.error("expected the body to end with a 'memref.atomic_yield' of the result's type")
        for op in body.walk():
            if not has_no_effects(op):
                raise op.error(f"has side effects, which the body of '{self.name}' must not")


class DmaStartOp(Op, name="memref.dma_start"):
    """Starts to copy elements in the background. `memref.dma_wait` waits on the same tag for the end."""

    values = Operands()

    rule = "_memref_dma_start"

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        accesses = zip(node.all("memref_access"), node.children[-3:])
        source, target, tag = (_read_access(access, type, parser) for access, type in accesses)
        count, *striding = parser.values(node.tokens, index, node)
        return cls([*source, *target, count, *tag, *striding], attrs=node.attrs)

    def _access_at(self, at: int) -> list[Value]:
        type = self.operands[at].type if at < len(self.operands) else None
        if not isinstance(type, MemRefType) or at + type.rank >= len(self.operands):
            raise self.error(f"expected a memref and its indices from operand #{at} on")
        return self.operands[at : at + 1 + type.rank]

    def parts(self) -> tuple[list[Value], list[Value], Value, list[Value], list[Value]]:
        """The source, the target, the number of elements, the tag and the striding. A memref has its indices."""
        source = self._access_at(0)
        target = self._access_at(len(source))
        at = len(source) + len(target)
        tag = self._access_at(at + 1)
        return source, target, self.operands[at], tag, self.operands[at + 1 + len(tag) :]

    def print(self, printer: Printer) -> str:
        source, target, count, tag, striding = self.parts()
        texts = [_spell_access(printer, access[0], access[1:]) for access in (source, target, tag)]
        texts = [*texts[:2], printer.value(count), texts[2], *map(printer.value, striding)]
        return f" {', '.join(texts)}{printer.dictionary(self)} : {printer.types_of([source[0], target[0], tag[0]])}"

    def effects(self) -> Sequence[Effect]:
        source, target, _, tag, _ = self.parts()
        return [Effect(READ, source[0]), Effect(WRITE, target[0]), Effect(WRITE, tag[0])]

    def verify_signature(self) -> None:
        source, target, count, tag, striding = self.parts()
        if len(striding) not in (0, 2):
            raise self.error("incorrect number of operands")
        if any(value.type is not index for value in (*source[1:], *target[1:], count, *tag[1:], *striding)):
            raise self.error("expected indices, counts and strides to be of index type")


class DmaWaitOp(Op, name="memref.dma_wait"):
    """Waits for the end of the copy that was started with a tag."""

    tag_mem_ref = Operand(MEMREF)
    tag_indices = Operands(INDEX)
    num_elements = Operand(INDEX)

    format = "$tag_mem_ref `[` $tag_indices `]` `,` $num_elements attr-dict `:` type($tag_mem_ref)"

    def verify_signature(self) -> None:
        verify_indices(self, self.tag_mem_ref, self.tag_indices)
