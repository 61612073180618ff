"""Reads the ops, blocks and regions of a file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.bytecode.container import Container
from pyopt.bytecode.cursor import Cursor
from pyopt.bytecode.decoder import Decoder, Entry, Table
from pyopt.bytecode.format import Has, Section, Version
from pyopt.bytecode.properties import Slot, read_properties, slots_of
from pyopt.bytecode.resources import read_resources
from pyopt.bytecode.use_lists import UseOrder, read_use_orders
from pyopt.define import Op, registry
from pyopt.ir import UNKNOWN, Attribute, Block, DictAttr, Error, NoneType, Operation, Region, Value
from pyopt.ir.attributes import quote
from pyopt.ir.diagnostics import advise
from pyopt.ir.limits import MAX_REGION_DEPTH
from pyopt.ir.locations import Location, Source
from pyopt.syntax import Parser, Token

_FREE_SIZE = 1024
"""An op may use this much of what is shared without accounting for it, as that grows no faster than the file."""


class _Scope:
    """The values that operands can number: those of the open regions, back to the last one that is isolated."""

    def __init__(self) -> None:
        self.values: list[Value | None] = []
        self.next = self.end = 0
        """The numbers that the innermost region has still to define."""


class Reader:
    """MLIR: BytecodeReader."""

    decoder_class = Decoder

    def __init__(self, file: Container, allow_unregistered: bool = False) -> None:
        self.file = file
        self.version, self.allow_unregistered = file.version, allow_unregistered
        resources, self.external_resources = read_resources(file)
        self.decoder = self.decoder_class(file, resources, allow_unregistered)
        self._properties: list[Cursor] = []
        if (section := file.sections.get(Section.PROPERTIES)) and section.left:
            self._properties = [section.split(section.number(), "list of properties") for _ in range(section.count())]
        self._forms: dict[tuple[int, int, int], tuple[type[Operation], dict[str, Attribute], int]] = {}
        """The class, attributes and size of the ops that have the same name, dictionary and properties."""
        self._scope, self._depth = _Scope(), 0
        self._unclaimed = file.sections[Section.OPS].left
        """Each block and each value takes a byte at least, so regions together cannot claim more than this."""
        self._use_orders: list[UseOrder] = []

    def read_file(self) -> Block:
        """A block of the top-level ops, which are not yet verified."""
        cursor, block = self.file.sections[Section.OPS], Block()
        self._read_block(cursor, block, ())
        cursor.finish()
        for order in self._use_orders:
            order.apply(cursor)
        return block

    def warn_of_losses(self) -> None:
        for dialect in dict.fromkeys(self.file.versioned_dialects[:100]):
            message = f"the bytecode states a version of the dialect {dialect[:80]!a}, which pyopt does not keep"
            advise(message, self.file.source.start)

    # What an op is

    def op_class(self, name: str) -> type[Operation]:
        """The one that the generic form would give."""
        source = Source(quote(name))
        try:
            return Parser(source, self.allow_unregistered).generic_class(Token(source, 0, source.text))
        except Error as error:
            error.loc = None
            raise

    def layouts(self, name: str, kind: type[Operation]) -> list[Sequence[Slot]]:
        """The ways in which the op's properties may be stored, the likeliest first."""
        return [slots_of(kind.declaration)] if issubclass(kind, Op) else []

    def adapt(self, kind: type[Operation], attrs: dict[str, Attribute]) -> None:
        """May change the attributes that were read for an op."""

    def _form(self, cursor: Cursor, at: int, dictionary: int, properties: int) -> Any:
        name = self.file.op_names[cursor.within(at, len(self.file.op_names), "op name")]
        text = f"{name.dialect}.{name.rest}" if name.rest else name.dialect
        self.file.expand(max(len(text) - _FREE_SIZE, 0))
        kind, size = self.op_class(text), len(text)
        attrs = dict(kind.declaration.stored_defaults) if issubclass(kind, Op) else {}
        if dictionary >= 0:
            attrs.update(self._expect(self.decoder.attributes, dictionary, cursor, DictAttr).entries)
            size += self.decoder.attributes.sizes[dictionary]
        if properties >= 0:
            place = self._properties[cursor.within(properties, len(self._properties), "list of properties")]
            found, entry = self._read_properties(place, name.was_registered, kind)
            attrs |= found
            size += entry.size
        self.adapt(kind, attrs)
        return kind, attrs, size

    def _read_properties(
        self, place: Cursor, was_registered: bool, kind: type[Operation]
    ) -> tuple[dict[str, Attribute], Entry]:
        entry = Entry(self.decoder, place.at, place.end, place.part)
        if not was_registered:
            if not issubclass(kind, Op):
                return {registry.OPAQUE_PROPERTIES: entry.attribute()}, entry
            entries = entry.attribute(DictAttr).entries
            return {key: attr for key, attr in entries if key in kind.declaration.property_keys}, entry
        failures = []
        for slots in self.layouts(kind.name, kind):
            try:
                return read_properties(entry, slots, self.version), entry
            except Error as error:
                failures.append(error.note(f"in the properties of '{kind.name}'"))
                entry.at = place.at
        if failures:
            raise failures[0]
        raise Error(
            f"the properties of '{kind.name}' cannot be read without its declaration"
            f"{registry.absence_of(kind.dialect)}; text and bytecode of version 4 name them"
        )

    def _expect(self, table: Table, index: int, cursor: Cursor, kind: type) -> Any:
        value = table.get(index, cursor)
        if not isinstance(value, kind):
            raise cursor.error(f"expected a {kind.__name__}, but found a {type(value).__name__}")
        return value

    def _location(self, cursor: Cursor) -> Location:
        location: Location = self._expect(self.decoder.attributes, cursor.number(), cursor, Location)
        return location

    def _type(self, index: int, cursor: Cursor) -> Any:
        type = self.decoder.types.get(index, cursor)
        self._use(self.decoder.types.sizes[index])
        return type

    def _use(self, size: int) -> None:
        if size > _FREE_SIZE:
            self.file.expand(size)

    # Ops

    def _read_op(self, cursor: Cursor, block: Block, blocks: Sequence[Block]) -> None:
        number = cursor.number
        name, has, loc = number(), cursor.byte(), self._location(cursor)
        if has >= 2 * Has.PROPERTIES:
            raise cursor.error("an op has parts that no version of the format defines")
        key = name, number() if has & Has.ATTRIBUTES else -1, number() if has & Has.PROPERTIES else -1
        if key not in self._forms:
            try:
                self._forms[key] = self._form(cursor, *key)
            except Error as error:
                error.loc = error.loc or loc
                raise
        kind, attrs, size = self._forms[key]
        self._use(size)
        types = [self._type(number(), cursor) for _ in range(cursor.count())] if has & Has.RESULTS else ()
        operands = [self._operand(cursor) for _ in range(cursor.count())] if has & Has.OPERANDS else ()
        successors: Sequence[Block] = ()
        if has & Has.SUCCESSORS:
            successors = [blocks[cursor.index(len(blocks), "block")] for _ in range(cursor.count())]
        op = kind.create(operands, types, attrs.copy(), (), successors, loc)
        block.insert(op)
        for result in op.results:
            self._define(result, cursor)
        if has & Has.USE_LISTS:
            self._use_orders += read_use_orders(cursor, op.results)
        if has & Has.REGIONS:
            self._read_regions(cursor, op)

    def _operand(self, cursor: Cursor) -> Value:
        values = self._scope.values
        at = cursor.index(len(values), "value")
        value = values[at]
        if value is None:  # It is defined later.
            value = values[at] = Value(NoneType())
        return value

    def _define(self, value: Value, cursor: Cursor) -> None:
        scope = self._scope
        if scope.next == scope.end:
            raise cursor.error("a region defines more values than it has announced")
        if stand_in := scope.values[scope.next]:
            stand_in.replace_uses(value)
        scope.values[scope.next] = value
        scope.next += 1

    # Regions

    def _read_regions(self, cursor: Cursor, op: Operation) -> None:
        count, is_isolated = cursor.flagged()
        self._depth += 1
        if self._depth > MAX_REGION_DEPTH + 1:  # Text need not spell the module.
            raise self.file.source.error(f"regions may nest at most {MAX_REGION_DEPTH} deep")
        outer, inner = self._scope, cursor
        if is_isolated:
            self._scope = _Scope()
            if self.version >= Version.NESTED_SECTIONS:
                inner = cursor.section(Section.OPS)[1]
        op.regions = tuple([self._read_region(inner) for _ in range(inner.possible(count))])
        for region in op.regions:
            region.parent = op
        if inner is not cursor:
            inner.finish()
        self._scope = outer
        self._depth -= 1

    def _read_region(self, cursor: Cursor) -> Region:
        region = Region(*(Block() for _ in range(self._claim(cursor))))
        if region.blocks:
            scope = self._scope
            outer, start = (scope.next, scope.end), len(scope.values)
            scope.values += [None] * self._claim(cursor)
            scope.next, scope.end = start, len(scope.values)
            for block in region.blocks:
                self._read_block(cursor, block, region.blocks)
            if scope.next != scope.end:
                raise cursor.error("a region defines fewer values than it has announced")
            del scope.values[start:]
            scope.next, scope.end = outer
        return region

    def _claim(self, cursor: Cursor) -> int:
        count = cursor.count()
        self._unclaimed -= count
        if self._unclaimed < 0:
            raise cursor.error("the regions claim more blocks and values than the file has room for")
        return count

    def _read_block(self, cursor: Cursor, block: Block, blocks: Sequence[Block]) -> None:
        count, has_arguments = cursor.flagged()
        if has_arguments:
            for _ in range(cursor.count()):
                has_flag = self.version >= Version.OPTIONAL_ARGUMENT_LOCATIONS
                type, has_location = cursor.flagged() if has_flag else (cursor.number(), True)
                loc = self._location(cursor) if has_location else UNKNOWN
                self._define(block.add_argument(self._type(type, cursor), loc), cursor)
            if self.version >= Version.USE_LISTS and cursor.byte():
                self._use_orders += read_use_orders(cursor, block.args)
        for _ in range(cursor.possible(count)):
            self._read_op(cursor, block, blocks)
