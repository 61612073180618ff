"""The attributes of tosa, and the kinds of its properties."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Self

from pyopt.define import Attr, DialectAttr, Enum, EnumAttr, Property
from pyopt.define.kinds import DenseInts, TypeOf
from pyopt.ir import (
    Attribute,
    DenseArray,
    DenseElements,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    Speller,
    Type,
    TypeAttr,
    TypedAttr,
    f16,
    f32,
    i32,
    i64,
    index,
)
from pyopt.syntax import Node


class NanMode(EnumAttr, name="tosa.nan_mode"):
    cases = ("PROPAGATE", "IGNORE")


class RoundingMode(EnumAttr, name="tosa.rounding_mode"):
    cases = ("SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND")


class ResizeMode(EnumAttr, name="tosa.resize_mode"):
    cases = ("NEAREST_NEIGHBOR", "BILINEAR")


class BlockSize(EnumAttr, name="tosa.block_size"):
    cases = ("BLOCK_SIZE_32",)


class _TargetEnum(EnumAttr):
    """A case that is no identifier stands in quotes."""

    rule = '"<" tosa_word ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        return cls(cls.read_case(node.children[0]))

    @classmethod
    def read_case(cls, word: Node) -> str:
        if (case := word.text.strip('"')) not in cls.cases:
            raise word.error(f"expected one of {', '.join(cls.cases)}, but found '{case}'")
        return case

    def spell(self, nested: Speller) -> str:
        return f"#{self.attr_name}<{_spell_case(self.case)}>"


def _spell_case(case: str) -> str:
    return case if case.isidentifier() else f'"{case}"'


class Profile(_TargetEnum, name="tosa.prof"):
    cases = ("pro_int", "pro_fp", "none")


class Extension(_TargetEnum, name="tosa.ext"):
    cases = (
        *("none", "int16", "int4", "bf16", "fp8e4m3", "fp8e5m2", "fft", "variable", "controlflow", "doubleround"),
        *("inexactround", "dynamic", "mxfp", "int64", "shape"),
    )


class Level(_TargetEnum, name="tosa.level"):
    cases = ("none", "8k")


class SpecificationVersion(_TargetEnum, name="tosa.specification_version"):
    cases = ("1.0", "1.1.draft")


class TargetEnvAttr(DialectAttr, name="tosa.target_env"):
    """The part of the specification that a module may use."""

    specification_version: str
    level: str
    profiles: tuple[str, ...]
    extensions: tuple[str, ...]
    rule = "_tosa_target"

    @classmethod
    def parse(cls, node: Node) -> Self:
        version, level, profiles, extensions = node.children
        return cls(
            SpecificationVersion.read_case(version),
            Level.read_case(level),
            tuple(map(Profile.read_case, profiles.children)),
            tuple(map(Extension.read_case, extensions.children)),
        )

    def spell(self, nested: Speller) -> str:
        version = f"specification_version = {_spell_case(self.specification_version)}"
        lists = f"profiles = [{', '.join(self.profiles)}], extensions = [{', '.join(self.extensions)}]"
        return f"#tosa.target_env<{version}, level = {_spell_case(self.level)}, {lists}>"


class ZeroPointsAttr(DialectAttr):
    """Zero points as earlier releases held them, before they became operands."""

    values: tuple[int, ...]
    keys: ClassVar[Sequence[str]]
    rule = "_tosa_zero_points"

    @classmethod
    def parse(cls, node: Node) -> Self:
        given = {key.text: value for key, value in zip(node.children[::2], node.children[1::2])}
        if given.keys() != set(cls.keys) or len(node.children) != 2 * len(cls.keys):
            raise node.error(f"expected a value for each of {', '.join(cls.keys)}")
        return cls(tuple(given[key] for key in cls.keys))

    def spell(self, nested: Speller) -> str:
        return f"#{self.attr_name}<{', '.join(f'{key} = {value}' for key, value in zip(self.keys, self.values))}>"


class UnaryQuantAttr(ZeroPointsAttr, name="tosa.unary_quant"):
    keys = ("input_zp", "output_zp")


class ConvQuantAttr(ZeroPointsAttr, name="tosa.conv_quant"):
    keys = ("input_zp", "weight_zp")


class MatMulQuantAttr(ZeroPointsAttr, name="tosa.matmul_quant"):
    keys = ("a_zp", "b_zp")


class PadQuantAttr(ZeroPointsAttr, name="tosa.pad_quant"):
    keys = ("input_zp",)


class Ints(DenseInts):
    """`array<i64: ...>` of one length."""

    def __init__(self, count: int) -> None:
        super().__init__(i64)
        self.count, self.description = count, f"an array of {count} i64"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, DenseArray) and attr.element is i64 and len(attr.values) == self.count


class _Accumulator(TypeOf[Type]):
    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, TypeAttr) and attr.type in (i32, IntegerType(48), f16, f32)


class _Number(Attr[TypedAttr]):
    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, IntegerAttr | FloatAttr)


class _Indices(Attr[DenseElements]):
    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, DenseElements) and attr.type.element is index


ACCUMULATOR = _Accumulator(Type, "i32, i48, f16 or f32")
NUMBER_ATTR = _Number(TypedAttr, "an integer or a float")
INDICES_ATTR = _Indices(DenseElements, "dense elements of index")


def nan_mode() -> Property[str]:
    return Property(Enum(NanMode), default="PROPAGATE")
