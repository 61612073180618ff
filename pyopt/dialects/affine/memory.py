"""Ops that access memory at the subscripts that a map gives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

from pyopt.define import BOOL_ATTR, INDEX, MAP_ATTR, MEMREF, VECTOR, Int, Op, Operand, Operands, Property, Result
from pyopt.dialects.affine.applied import Applied, HasAffineOperands, read_results
from pyopt.dialects.affine.compose import canonical
from pyopt.dialects.affine.roles import roles_for
from pyopt.ir import (
    READ,
    WRITE,
    AffineMap,
    Attribute,
    Effect,
    MemRefType,
    Symbols,
    Type,
    Value,
    element_type,
    i32,
    index,
)
from pyopt.syntax import Node, Parser, Printer


class Access(NamedTuple):
    """`%buffer[%i + 1]`"""

    memref: Value
    subscripts: Applied

    @classmethod
    def read(cls, node: Node, type: Type, parser: Parser) -> Access:
        if not isinstance(type, MemRefType):
            raise node.error(f"expected a memref type, but got '{type}'")
        return cls(parser.value(node.children[0], type), read_results(node.children[1:], parser))

    def spell(self, printer: Printer) -> str:
        return f"{printer.value(self.memref)}[{self.subscripts.spell_results(printer)}]"


def _types(node: Node) -> list[Type]:
    return [child for child in node.children if isinstance(child, Type)]


class AccessOp(HasAffineOperands):
    """Accesses one memref. That and the map's operands are its last operands."""

    map = Property(MAP_ATTR)

    @property
    def access(self) -> Access:
        at = self.operand_span("memref").start
        return Access(self.operands[at], Applied(self.map, tuple(self.operands[at + 1 :])))

    def set_subscripts(self, subscripts: Applied) -> None:
        self.set_operands([*self.operands[: self.operand_span("memref").stop], *subscripts.operands])
        self.map = subscripts.map

    def applied_maps(self) -> Sequence[Applied]:
        return [self.access.subscripts]

    def verify(self) -> None:
        memref, subscripts = self.access
        if len(self.map.results) != memref.memref_type.rank:
            raise self.error("affine map num results must equal memref rank")
        subscripts.require_operands(self)

    def settle_in(self, symbols: Symbols) -> None:
        self.set_subscripts(canonical(self.access.subscripts, roles_for(symbols)))
        self.verify_symbols(symbols)


class ReadOp(AccessOp):
    memref = Operand(MEMREF)
    indices = Operands(INDEX)

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.memref)]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        type, *vector = _types(node)
        memref, (map, indices) = Access.read(node.children[0], type, parser)
        return cls.create([memref, *indices], vector or [element_type(type)], node.attrs | {"map": map})

    def print(self, printer: Printer) -> str:
        typed = [self.memref, self.result] if isinstance(self, AffineVectorLoadOp) else [self.memref]
        return f" {self.access.spell(printer)}{printer.dictionary(self, ('map',))} : {printer.types_of(typed)}"


class AffineLoadOp(ReadOp, name="affine.load"):
    """Reads one element."""

    result = Result(like="memref", via=element_type)

    rule = 'affine_access dictionary? ":" type'


class AffineVectorLoadOp(ReadOp, name="affine.vector_load"):
    """Reads a vector of the elements from the subscripts on."""

    result = Result(VECTOR)

    rule = 'affine_access dictionary? ":" type "," type'

    def verify(self) -> None:
        _require_same_elements(self, self.memref, self.result)


def _require_same_elements(op: Op, memref: Value, vector: Value) -> None:
    if not vector.vector_type.rank:
        raise op.error("requires a vector of rank 1 or more")
    if memref.memref_type.element is not vector.vector_type.element:
        raise op.error("requires memref and vector types of the same elemental type")


class WriteOp(AccessOp):
    value = Operand()
    memref = Operand(MEMREF)
    indices = Operands(INDEX)

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE, self.memref)]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        type, *vector = _types(node)
        memref, (map, indices) = Access.read(node.children[1], type, parser)
        value = parser.value(node.children[0], vector[0] if vector else element_type(type))
        return cls.create([value, memref, *indices], (), node.attrs | {"map": map})

    def print(self, printer: Printer) -> str:
        typed = [self.memref, self.value] if isinstance(self, AffineVectorStoreOp) else [self.memref]
        access = f"{printer.value(self.value)}, {self.access.spell(printer)}"
        return f" {access}{printer.dictionary(self, ('map',))} : {printer.types_of(typed)}"


class AffineStoreOp(WriteOp, name="affine.store"):
    """Writes one element."""

    value = Operand(like="memref", via=element_type)

    rule = 'VALUE "," affine_access dictionary? ":" type'


class AffineVectorStoreOp(WriteOp, name="affine.vector_store"):
    """Writes a vector to the elements from the subscripts on."""

    value = Operand(VECTOR)

    rule = 'VALUE "," affine_access dictionary? ":" type "," type'

    def verify(self) -> None:
        _require_same_elements(self, self.memref, self.value)


class AffinePrefetchOp(AccessOp, name="affine.prefetch"):
    """Hints that an element will soon be needed, and how long it is worth keeping: from 0 to 3."""

    memref = Operand(MEMREF)
    indices = Operands(INDEX)
    is_write = Property(BOOL_ATTR, "isWrite")
    locality_hint = Property(Int(i32, 0, 3), "localityHint")
    is_data_cache = Property(BOOL_ATTR, "isDataCache")

    rule = "_affine_prefetch"

    def effects(self) -> Sequence[Effect]:
        """It counts as a write, because an op that only reads and has no result is dead."""
        return [Effect(WRITE, self.memref)]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        access, intent, locality, cache = node.children[:4]
        memref, (map, indices) = Access.read(access, node.children[-1], parser)
        hints = {"is_write": intent.text == "write", "locality_hint": locality, "is_data_cache": cache.text == "data"}
        return cls(memref, indices, map=map, attrs=node.attrs, **hints)

    def print(self, printer: Printer) -> str:
        intent, cache = "write" if self.is_write else "read", "data" if self.is_data_cache else "instr"
        attrs = printer.dictionary(self, self.declaration.property_keys)
        hints = f"{intent}, locality<{self.locality_hint}>, {cache}"
        return f" {self.access.spell(printer)}, {hints}{attrs} : {printer.spell(self.memref.type)}"


class DmaOp(HasAffineOperands):
    """Its operands are a memref and its subscripts for each attribute in `map_keys`, and then some sizes."""

    values = Operands()

    map_keys: ClassVar[Sequence[str]]
    size_counts: ClassVar[Sequence[int]]

    rule = 'affine_access ("," (affine_access | VALUE))* ","? ":" _types'

    @classmethod
    def build(cls, accesses: Sequence[Access], sizes: Sequence[Value]) -> Self:
        operands = [value for memref, subscripts in accesses for value in (memref, *subscripts.operands)]
        maps: dict[str, Attribute] = {key: access.subscripts.map for key, access in zip(cls.map_keys, accesses)}
        return cls.create([*operands, *sizes], (), maps)

    @property
    def accesses(self) -> list[Access]:
        found, at = [], 0
        for key in self.map_keys:
            map = self.attrs[key]
            assert isinstance(map, AffineMap)
            found.append(
                Access(self.operands[at], Applied(map, tuple(self.operands[at + 1 : at + 1 + map.num_inputs])))
            )
            at += 1 + map.num_inputs
        return found

    @property
    def sizes(self) -> list[Value]:
        """The number of elements, and for a strided transfer the stride and the elements in each."""
        return self.operands[sum(1 + len(access.subscripts.operands) for access in self.accesses) :]

    def applied_maps(self) -> Sequence[Applied]:
        return [Applied.of((), access.subscripts.operands) for access in self.accesses]

    def verify(self) -> None:
        maps = [map for key in self.map_keys if isinstance(map := self.attrs.get(key), AffineMap)]
        if len(maps) != len(self.map_keys):
            raise self.error(f"requires affine maps as {', '.join(self.map_keys)}")
        if len(self.operands) - sum(1 + map.num_inputs for map in maps) not in self.size_counts:
            raise self.error("incorrect number of operands")
        for memref, subscripts in self.accesses:
            if not isinstance(memref.type, MemRefType):
                raise self.error(f"expected a memref, but got '{memref.type}'")
            subscripts.require_operands(self)

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        written, types = node.all("affine_access"), _types(node)
        if not len(written) == len(types) == len(cls.map_keys) or node.children[: len(written)] != written:
            raise node.error(f"expected {len(cls.map_keys)} memrefs and their types")
        accesses = [Access.read(access, type, parser) for access, type in zip(written, types)]
        return cls.build(accesses, parser.values(node.tokens, index, node))

    def print(self, printer: Printer) -> str:
        accesses = ", ".join([access.spell(printer) for access in self.accesses])
        types = printer.types_of(access.memref for access in self.accesses)
        return f" {accesses}, {printer.values(self.sizes)} : {types}"


class AffineDmaStartOp(DmaOp, name="affine.dma_start"):
    """Starts to copy elements from the first memref to the second. An element of the third tells when it is done."""

    map_keys = ("src_map", "dst_map", "tag_map")
    size_counts = (1, 3)

    def effects(self) -> Sequence[Effect]:
        return [Effect(kind, access.memref) for kind, access in zip((READ, WRITE, WRITE), self.accesses)]


class AffineDmaWaitOp(DmaOp, name="affine.dma_wait"):
    """Waits for the copy that was started with the same tag."""

    map_keys = ("tag_map",)
    size_counts = (1,)
