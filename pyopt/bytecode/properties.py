"""How an op's properties are encoded, which follows from its declaration. MLIR generates this code for each op."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from pyopt.bytecode.decoder import Entry
from pyopt.bytecode.emitter import Emitter
from pyopt.bytecode.encoder import Encoder
from pyopt.bytecode.format import Version
from pyopt.define.declaration import Declaration
from pyopt.define.fields import Encoding
from pyopt.define.layout import SEGMENTS
from pyopt.ir import FALSE, UNIT, Attribute, DenseArray, IntegerAttr, i32
from pyopt.support.caching import remembered

_MOST_POSITION_BITS = 8


class Slot(NamedTuple):
    key: str
    encoding: Encoding | Literal["segments"]
    length: int = 0
    """The number of segments."""


@remembered
def slots_of(declared: Declaration) -> tuple[Slot, ...]:
    slots = [Slot(field.key, field.encoding) for field in declared.properties if field.encoding != "discardable"]
    slots += [Slot(key, "optional") for key in declared.carried_keys]
    if declared.operands.has_segments:
        slots.append(Slot(SEGMENTS, "segments", len(declared.operands.fields)))
    return in_file_order(slots)


def in_file_order(slots: Iterable[Slot]) -> tuple[Slot, ...]:
    """Those that hold an attribute come first, sorted by key, as if the segments were one too."""
    return tuple(sorted(slots, key=lambda slot: (is_native(slot), slot.key)))


def is_native(slot: Slot) -> bool:
    """Whether MLIR holds it as a plain C++ value. Before version 5, such a property has no place in the file."""
    return slot.encoding in ("number", "flag")


def _in_order(slots: Sequence[Slot], version: int) -> Sequence[Slot]:
    if version < Version.PACKED_SEGMENTS:
        return [slot._replace(encoding="required") if slot.encoding == "segments" else slot for slot in slots]
    return sorted(slots, key=lambda slot: slot.encoding == "segments")


def read_properties(entry: Entry, slots: Sequence[Slot], version: int) -> dict[str, Attribute]:
    found: dict[str, Attribute] = {}
    for key, encoding, length in _in_order(slots, version):
        if encoding == "required":
            found[key] = entry.attribute()
        elif encoding == "optional":
            index, is_there = entry.flagged()
            if is_there:
                found[key] = entry.refer(entry.decoder.attributes, index, Attribute)
        elif encoding == "number":
            found[key] = IntegerAttr(entry.number(), i32)
        elif encoding == "segments":
            found[key] = DenseArray(i32, _read_segments(entry, length))
        elif entry.byte():
            found[key] = UNIT
    entry.finish()
    return found


def _read_segments(entry: Entry, length: int) -> tuple[int, ...]:
    """Either the first sizes in turn, or those that are not zero, each with its position in its low bits."""
    sizes = [0] * length
    count, is_sparse = entry.flagged()
    shift = entry.index(_MOST_POSITION_BITS + 1, "bit") if is_sparse and count else 0
    for at in range(entry.possible(count)):
        size, position = divmod(entry.number(), 1 << shift)
        sizes[entry.within(position if is_sparse else at, length, "group of operands")] = size
    return tuple(sizes)


def write_properties(attrs: Mapping[str, Attribute], slots: Sequence[Slot], version: int, encoder: Encoder) -> bytes:
    out = Emitter()
    for key, encoding, _ in _in_order(slots, version):
        attr = attrs.get(key)
        if encoding == "required":
            out.number(encoder.attributes[attrs[key]])
        elif encoding == "optional":
            out.flagged(0 if attr is None else encoder.attributes[attr], attr is not None)
        elif encoding == "number":
            out.number(attr.unsigned if isinstance(attr, IntegerAttr) else 0)
        elif encoding == "flag":
            out.byte(attr not in (None, FALSE))
        else:
            assert isinstance(attr, DenseArray)
            out.flagged(len(attr.values), False)
            out.numbers(attr.values)
    return b"".join(out.chunks)
