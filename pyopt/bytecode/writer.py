"""Writes an op, with all inside it, as a file. The same IR always gives the same bytes."""

from __future__ import annotations

from pyopt.bytecode.container import OWN_RELEASE
from pyopt.bytecode.emitter import Chunk, Emitter
from pyopt.bytecode.encoder import Encoder, Numbering
from pyopt.bytecode.format import Has, Section, Version
from pyopt.bytecode.properties import Slot, is_native, slots_of, write_properties
from pyopt.bytecode.resources import ResourceWriter
from pyopt.bytecode.use_lists import use_orders, write_use_orders
from pyopt.define import Op, registry
from pyopt.ir import UNKNOWN, Attribute, Block, DictAttr, Operation, Region, Value
from pyopt.ir.diagnostics import advise
from pyopt.support.upstream import MLIR_DIALECTS
from pyopt.support.version import __version__
from pyopt.syntax.inputs import BYTECODE_MAGIC
from pyopt.syntax.resources import External

_PRODUCER = f"pyopt {__version__} as MLIR{OWN_RELEASE}.1"


def bytecode_chunks(
    op: Operation, version: int = Version.LATEST, external: External | None = None, elide_resources: bool = False
) -> list[Chunk]:
    """The bytes of an op that verifies, in pieces. Those of large constants and resources are not copies."""
    if op.results or op.operands or op.successors or (not op.is_isolated and any(map(Region.captures, op.regions))):
        raise op.error("cannot be the top of a bytecode file, as it has results or uses values or blocks outside it")
    writer, ops = _Writer(op, version), Emitter()
    ops.flagged(1, False)
    writer.write_op(op, ops)
    resources = ResourceWriter(writer.encoder, elide_resources)
    resources.write(external or {})
    sizes, entries = writer.encoder.entry_sections()

    file = Emitter()
    file.raw(BYTECODE_MAGIC)
    file.number(version)
    file.raw(_PRODUCER.encode() + b"\0")
    file.section(Section.DIALECTS, writer.dialect_section())
    file.section(Section.ATTRIBUTE_SIZES, sizes)
    file.section(Section.ATTRIBUTES, entries)
    file.section(Section.OPS, ops)
    file.section(Section.RESOURCE_SIZES, resources.sizes)
    file.section(Section.RESOURCES, resources.data)
    file.section(Section.STRINGS, writer.encoder.string_section())
    if version >= Version.PROPERTIES:
        file.section(Section.PROPERTIES, writer.property_section())
    return file.chunks


def as_stored(root: Operation) -> Operation:
    """A copy, as it reads back from the latest version."""
    copy = root.clone()
    for op in copy.walk():
        _spread_opaque_properties(op, op.attrs, Version.LATEST)
    return copy


def _spread_opaque_properties(op: Operation, attrs: dict[str, Attribute], version: int) -> None:
    """Makes an unregistered op's properties plain attributes, unless the file can hold them as one."""
    # MLIR would take the one attribute for the encoding that it has for an op of its own.
    if registry.OPAQUE_PROPERTIES not in attrs or (version >= Version.PROPERTIES and op.dialect not in MLIR_DIALECTS):
        return
    properties = attrs.pop(registry.OPAQUE_PROPERTIES)
    if not isinstance(properties, DictAttr) or any(key in attrs for key, _ in properties.entries):
        raise op.error(f"has properties that bytecode of version {version} cannot hold")
    attrs.update(properties.entries)


class _Writer:
    """MLIR: BytecodeWriter."""

    def __init__(self, root: Operation, version: int) -> None:
        self.version, self.encoder = version, Encoder()
        self._kinds, self._properties = Numbering[type[Operation]](), Numbering[bytes]()
        self._forms: dict[tuple[object, ...], tuple[int, list[int]]] = {}
        """For the ops of one class and the same attributes: which of dictionary and properties they have, and where."""
        self._values: dict[Value, int] = {}
        self._blocks: dict[Block, int] = {}
        self._next_value = 0
        self._positions = {op: at for at, op in enumerate(root.walk())} if version >= Version.USE_LISTS else {}
        self._lost: set[str] = set()

    def dialect_section(self) -> Emitter:
        """Once every dialect is numbered."""
        out, names, strings = Emitter(), Emitter(), self.encoder.strings

        def write_name(kind: type[Operation]) -> None:
            index = strings[kind.name.partition(".")[2]]
            names.number(index << 1 | kind.is_registered if self.version >= Version.PROPERTIES else index)

        self.encoder.write_groups(names, [(kind.dialect, kind) for kind in self._kinds], write_name)
        out.counted([strings[name] << (self.version >= Version.DIALECT_VERSIONS) for name in self.encoder.dialects])
        if self.version >= Version.COUNTED_OP_NAMES:
            out.number(len(self._kinds))
        out.extend(names)
        return out

    def property_section(self) -> Emitter:
        out = Emitter()
        out.number(len(self._properties))
        for each in self._properties:
            out.blob(each)
        return out

    # Attributes and properties

    def _form(self, op: Operation) -> tuple[int, list[int]]:
        attrs = dict(op.attrs)
        properties = self._take_declared(op, attrs) if isinstance(op, Op) else self._take_opaque(op, attrs)
        has, numbers = 0, []
        if attrs:
            has |= Has.ATTRIBUTES
            numbers.append(self.encoder.attributes[DictAttr.of(attrs)])
        if properties is not None:
            has |= Has.PROPERTIES
            numbers.append(self._properties[properties])
        return has, numbers

    def _take_declared(self, op: Op, attrs: dict[str, Attribute]) -> bytes | None:
        """Properties that stay in the dictionary reach any reader, even one that does not know the op."""
        slots = slots_of(op.declaration) if op.dialect in MLIR_DIALECTS and registry.is_built_in(type(op)) else ()
        for slot in slots:
            if slot.encoding == "required" and slot.key not in attrs:
                attrs[slot.key] = op.declaration.defaults[slot.key]
        if self.version < Version.PROPERTIES:
            for slot in filter(is_native, slots):
                self._drop(op, slot, attrs)
            return None
        encoded = write_properties(attrs, slots, self.version, self.encoder) if slots else None
        for slot in slots:
            attrs.pop(slot.key, None)
        return encoded

    def _drop(self, op: Op, slot: Slot, attrs: dict[str, Attribute]) -> None:
        attr = attrs.pop(slot.key, None)
        if attr not in (None, op.declaration.defaults.get(slot.key)) and slot.key not in self._lost:
            self._lost.add(slot.key)
            advise(f"bytecode before version {Version.PROPERTIES} has no place for '{slot.key}', so it is lost", op.loc)

    def _take_opaque(self, op: Operation, attrs: dict[str, Attribute]) -> bytes | None:
        _spread_opaque_properties(op, attrs, self.version)
        properties = attrs.pop(registry.OPAQUE_PROPERTIES, None)
        if properties is None:
            return None
        out = Emitter()
        out.number(self.encoder.attributes[properties])
        return b"".join(out.chunks)

    # Ops and regions

    def write_op(self, op: Operation, out: Emitter) -> None:
        key = (type(op), *op.attrs.items())
        if key not in self._forms:
            self._forms[key] = self._form(op)
        has, numbers = self._forms[key]
        orders = use_orders(op.results, self._positions)
        has |= Has.RESULTS * bool(op.results) | Has.OPERANDS * bool(op.operands) | Has.USE_LISTS * bool(orders)
        has |= Has.SUCCESSORS * bool(op.successors) | Has.REGIONS * bool(op.regions)
        out.number(self._kinds[type(op)])
        out.byte(has)
        out.number(self.encoder.attributes[op.loc.resolve()])
        out.numbers(numbers)
        if op.results:
            out.counted([self.encoder.types[result.type] for result in op.results])
        if op.operands:
            out.counted([self._values[operand] for operand in op.operands])
        if op.successors:
            out.counted([self._blocks[block] for block in op.successors])
        if orders:
            write_use_orders(out, orders, len(op.results))
        if op.regions:
            self._write_regions(op, out)

    def _write_regions(self, op: Operation, out: Emitter) -> None:
        out.flagged(len(op.regions), op.is_isolated)
        inner = Emitter() if op.is_isolated and self.version >= Version.NESTED_SECTIONS else out
        outer_values = self._next_value
        for region in op.regions:
            self._next_value = 0 if op.is_isolated else outer_values
            self._write_region(region, inner)
        self._next_value = outer_values
        if inner is not out:
            out.section(Section.OPS, inner)

    def _write_region(self, region: Region, out: Emitter) -> None:
        """Its own values are numbered first, and those of each region inside it from there."""
        out.number(len(region.blocks))
        if not region.blocks:
            return
        values: list[Value] = []
        for at, block in enumerate(region.blocks):
            self._blocks[block] = at
            values += block.args
            for op in block:
                values += op.results
        self._values.update(zip(values, range(self._next_value, self._next_value + len(values))))
        self._next_value += len(values)
        out.number(len(values))
        for block in region.blocks:
            ops = block.ops
            out.flagged(len(ops), bool(block.args))
            if block.args:
                self._write_arguments(block, out)
            for op in ops:
                self.write_op(op, out)

    def _write_arguments(self, block: Block, out: Emitter) -> None:
        out.number(len(block.args))
        for argument in block.args:
            type, loc = self.encoder.types[argument.type], argument.loc.resolve()
            has_flag = self.version >= Version.OPTIONAL_ARGUMENT_LOCATIONS
            out.number(type << 1 | (loc is not UNKNOWN) if has_flag else type)
            if loc is not UNKNOWN or not has_flag:
                out.number(self.encoder.attributes[loc])
        if self.version >= Version.USE_LISTS:
            orders = use_orders(block.args, self._positions)
            out.byte(Has.USE_LISTS * bool(orders))
            if orders:
                write_use_orders(out, orders, len(block.args))
