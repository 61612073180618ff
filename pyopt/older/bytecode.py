"""Reads bytecode from other releases of MLIR, whose ops may have other properties or names."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.bytecode import Decoder, Reader
from pyopt.bytecode.container import OWN_RELEASE, Container
from pyopt.bytecode.properties import Slot, slots_of
from pyopt.define import registry
from pyopt.ir import Attribute, DenseArray, Error, IntegerAttr, OpaqueAttr, OpaqueType, Operation
from pyopt.ir.interned import Spelled
from pyopt.ir.locations import Source
from pyopt.ir.resources import Resource
from pyopt.older.releases import slots_in
from pyopt.syntax.printer import PrintOptions, print_chunks

_PROMISES = ("fastmath", "fastmathFlags", "invariant", "nonNeg", "nontemporal")
"""Properties of later releases that only allow more, so that an op is still right without them."""
_ONCE_ATTRIBUTES = ("dst_map", "src_map", "tag_map")


class ReleaseReader(Reader):
    def layouts(self, name: str, kind: type[Operation]) -> list[Sequence[Slot]]:
        """A snapshot, or a release that is not listed, may still have the properties of the one before."""
        today = registry.find_op(name)
        slots = slots_of(today.declaration) if today else ()
        releases = self.file.release, min(self.file.release - 1, OWN_RELEASE)
        layouts = [slots_in(release, name, slots) for release in releases]
        return [each for each in dict.fromkeys(layouts) if each or today]

    def adapt(self, kind: type[Operation], attrs: dict[str, Attribute]) -> None:
        today = registry.find_op(kind.name)
        if today is None or self.file.release <= OWN_RELEASE:
            return
        known = {*today.declaration.property_keys, *_ONCE_ATTRIBUTES}
        for key in [slot.key for slot in slots_in(self.file.release, kind.name, ()) if slot.key not in known]:
            if key in attrs and not _is_zero(attrs.pop(key)) and key not in _PROMISES:
                raise Error(f"'{kind.name}' has the property '{key}', which is newer than MLIR {OWN_RELEASE}")


def _is_zero(attr: Attribute) -> bool:
    return (isinstance(attr, IntegerAttr) and not attr.value) or (isinstance(attr, DenseArray) and not attr.values)


class _VerbatimDecoder(Decoder):
    def parse_text(self, text: str, is_type: bool) -> Spelled:
        try:
            return super().parse_text(text, is_type)
        except Error:
            return OpaqueType(text) if is_type else OpaqueAttr(text)


class _VerbatimReader(ReleaseReader):
    decoder_class = _VerbatimDecoder

    def op_class(self, name: str) -> type[Operation]:
        return registry.unregistered_op(name)


def as_generic_text(file: Container) -> tuple[Source, dict[str, Resource]]:
    """The ops as they were written, for the parser of older syntax to upgrade, and the resources that they name."""
    reader = _VerbatimReader(file, allow_unregistered=True)
    options = PrintOptions(generic=True, locations=True, longest_resource=0)
    text = "".join(chunk for op in reader.read_file() for chunk in print_chunks(op.detach(), options))
    return Source(text, f"{file.source.name} (as text)"), reader.decoder.named_resources
