"""The dialect's attributes, and the kinds of property that hold them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Self

from pyopt.define import Carried, DialectAttr, Enum, EnumAttr, Flags, FlagsAttr, IntEnum, Kind, Op, Property
from pyopt.ir import Attribute, IntegerAttr, Speller, i32
from pyopt.syntax import Node


class FastmathFlagsAttr(FlagsAttr, name="llvm.fastmath"):
    cases = ("nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc")
    all_name = "fast"


class LinkageAttr(EnumAttr, name="llvm.linkage"):
    cases = (
        "private", "internal", "available_externally", "linkonce", "weak", "common", "appending", "extern_weak",
        "linkonce_odr", "weak_odr", "external",
    )  # fmt: skip


class CConvAttr(EnumAttr, name="llvm.cconv"):
    cases = ("ccc", "fastcc", "coldcc", "tailcc", "preserve_mostcc", "preserve_allcc", "swiftcc")


class TailCallKindAttr(EnumAttr, name="llvm.tailcallkind"):
    cases = ("none", "notail", "musttail", "tail")


class _Keyword(DialectAttr):
    def spell(self, nested: Speller) -> str:
        return f"#{self.attr_name}"


class ZeroAttr(_Keyword, name="llvm.zero"):
    """All bits zero, in any type."""


class UndefAttr(_Keyword, name="llvm.undef"):
    """Any value."""


class PoisonAttr(_Keyword, name="llvm.poison"):
    """A value that spoils whatever is computed from it."""


class MemoryEffectsAttr(DialectAttr, name="llvm.memory_effects"):
    """What a function may do to each kind of memory."""

    accesses: tuple[tuple[str, str], ...]

    rule = '"<" NAME "=" NAME ("," NAME "=" NAME)* ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        for access in node.children[1::2]:
            if access.text not in ("none", "read", "write", "readwrite"):
                raise access.error("expected one of none, read, write, readwrite")
        words = [token.text for token in node.children]
        return cls(tuple(zip(words[::2], words[1::2])))

    def spell(self, nested: Speller) -> str:
        return f"#{self.attr_name}<{', '.join(f'{memory} = {access}' for memory, access in self.accesses)}>"


class _BitFlags(Kind[frozenset[str]]):
    """Flags that are stored as the bits of an i32. A flag of several bits hides those that it implies."""

    def __init__(self, bits: Mapping[str, int]) -> None:
        self.bits = bits
        self.description = f"i32 of the flags {', '.join(bits)}"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, IntegerAttr) and self.wrap(self.unwrap(attr)) is attr

    def unwrap(self, attr: IntegerAttr) -> frozenset[str]:
        flags, left = set(), attr.value
        for flag, bits in self.bits.items():
            if left & bits == bits:
                flags.add(flag)
                left &= ~bits
        return frozenset(flags)

    def wrap(self, value: Iterable[str]) -> Attribute:
        bits = 0
        for flag in value:
            bits |= self.bits[flag]
        return IntegerAttr(bits, i32)

    def read(self, node: Node) -> Attribute:
        for word in node.children:
            if word.text not in ("none", *self.bits):
                raise word.error(f"expected one of {', '.join(self.bits)}, but found '{word.text}'")
        return self.wrap(word.text for word in node.children if word.text != "none")

    def names(self, attr: Attribute) -> list[str]:
        assert isinstance(attr, IntegerAttr)
        return [flag for flag in self.bits if flag in self.unwrap(attr)]


class _OverflowFlags(_BitFlags):
    rule = '"<" NAME ("," NAME)* ">"'

    def spell(self, attr: Attribute, nested: Speller) -> str:
        return f"<{', '.join(self.names(attr))}>"


class _NoWrapFlags(_BitFlags):
    rule = 'llvm_gep_flag ("|" llvm_gep_flag)*'

    def spell(self, attr: Attribute, nested: Speller) -> str:
        return "|".join(self.names(attr))


class QuotedEnum(IntEnum):
    def spell(self, attr: Attribute, nested: Speller) -> str:
        return f'"{self.cases[attr]}"'


NO_FLAGS: frozenset[str] = frozenset()
OVERFLOW = _OverflowFlags({"nsw": 1, "nuw": 2})
NO_WRAP = _NoWrapFlags({"inbounds": 3, "nusw": 2, "nuw": 4})
LINKAGE, CONVENTION, TAIL_KIND = Enum(LinkageAttr), Enum(CConvAttr), Enum(TailCallKindAttr)
VISIBILITY = IntEnum(["default", "hidden", "protected"])
UNNAMED_ADDR = IntEnum(["none", "local_unnamed_addr", "unnamed_addr"])
ORDERING = IntEnum(
    {"not_atomic": 0, "unordered": 1, "monotonic": 2, "acquire": 4, "release": 5, "acq_rel": 6, "seq_cst": 7}
)


class HasFastmath(Op):
    fastmath_flags = Property(Flags(FastmathFlagsAttr), "fastmathFlags", default=NO_FLAGS)


class HasOverflow(Op):
    """Gives poison where a flag is set and the result wraps: `nsw` read as signed, `nuw` as unsigned."""

    overflow_flags = Property(OVERFLOW, "overflowFlags", default=NO_FLAGS).encoded_as("number")


class HasAliasMetadata(Op):
    _aliasing = Carried("access_groups alias_scopes noalias_scopes tbaa")
