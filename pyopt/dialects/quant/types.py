"""Types whose integers stand for real numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from pyopt.define import F64_ATTR, DialectType
from pyopt.define.kinds import spell_float
from pyopt.ir import FloatAttr, FloatType, IntegerType, Speller, Type, f64
from pyopt.syntax import Node

MAX_STORAGE_BITS = 32


class Storage(NamedTuple):
    """The integers that hold the values, and the part of their range that is used."""

    width: int
    is_signed: bool
    least: int
    greatest: int

    @classmethod
    def whole(cls, width: int, is_signed: bool) -> Storage:
        least = -(1 << width - 1) if is_signed else 0
        return cls(width, is_signed, least, least + (1 << width) - 1)

    @classmethod
    def parse(cls, node: Node) -> Storage:
        (written,) = node.all("quant_storage")
        name = written.text
        width = int(name.lstrip("sui"))
        if not 0 < width <= MAX_STORAGE_BITS:
            raise written.error(f"a quantized type is stored in 1 to {MAX_STORAGE_BITS} bits, not {width}")
        whole = cls.whole(width, name[0] != "u")
        least, greatest = written.children[1:] or whole[2:]
        if not whole.least <= least < greatest <= whole.greatest:
            raise written.error(f"the storage range must rise, and lie within {whole.least} to {whole.greatest}")
        return cls(width, whole.is_signed, least, greatest)

    def __str__(self) -> str:
        limits = "" if self == self.whole(self.width, self.is_signed) else f"<{self.least}:{self.greatest}>"
        return f"{'i' if self.is_signed else 'u'}{self.width}{limits}"


class Scaling(NamedTuple):
    """The stored integer `q` stands for `(q - zero_point) * scale`."""

    scale: float
    zero_point: int = 0

    @classmethod
    def parse(cls, node: Node, expressed: FloatType) -> Scaling:
        scale, *zero_point = _real(node.children[0]), *node.children[1:]
        narrowed = FloatAttr.of(scale, expressed).number
        if not (narrowed > 0 and math.isfinite(narrowed)):
            raise node.error(f"a scale must be a positive number within the range of {expressed}")
        if zero_point and not -(2**63) <= zero_point[0] < 2**63:
            raise node.error("a zero point must fit in 64 bits")
        return cls(scale, *zero_point)

    def spell(self, type: FloatType = f64) -> str:
        scale = str(FloatAttr.of(self.scale, type)).partition(" ")[0]
        return f"{scale}:{self.zero_point}" if self.zero_point else scale


class ScalingGrid(NamedTuple):
    scalings: Sequence[Scaling]
    """In row-major order."""
    blocks: Sequence[tuple[int, int, int]]
    """For each dimension along which they change: the dimension, the size of a block, and the number of blocks."""


class QuantizedType(DialectType):
    """What all of them have: the integers in memory, and the float type that they approximate."""

    storage: Storage
    expressed: FloatType | None

    @property
    def storage_type(self) -> IntegerType:
        return IntegerType(self.storage.width)

    def lowered(self) -> Type:
        return IntegerType(self.storage.width, "" if self.storage.is_signed else "u")

    def scaling_grid(self) -> ScalingGrid | None:
        """None if the type does not say what its integers stand for."""
        return None

    def spell_types(self) -> str:
        return f"{self.storage}:{self.expressed}" if self.expressed else str(self.storage)


class AnyQuantizedType(QuantizedType, name="quant.any"):
    """Leaves open how the integers map to real numbers."""

    rule = '"<" quant_storage quant_expressed? ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        return cls(Storage.parse(node), _expressed(node) if "quant_expressed" in node else None)

    def spell(self, nested: Speller) -> str:
        return f"!quant.any<{self.spell_types()}>"


class CalibratedQuantizedType(QuantizedType, name="quant.calibrated"):
    """Floats whose range has been measured, but which have no storage yet."""

    least: float
    greatest: float
    rule = '"<" quant_calibrated ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        expressed, least, greatest = node["quant_calibrated"]
        if not _real(least) < _real(greatest):
            raise node.error("the calibrated range must rise")
        return cls(Storage(0, False, 0, 0), _float_type(expressed, node), _real(least), _real(greatest))

    def lowered(self) -> Type:
        return self.expressed or self

    def spell(self, nested: Speller) -> str:
        return f"!quant.calibrated<{self.expressed}<{spell_float(self.least)}:{spell_float(self.greatest)}>>"


class UniformQuantizedType(QuantizedType, name="quant.uniform"):
    """One scaling for all elements. The two types below are written under this name too."""

    scaling: Scaling
    rule = "_quant_uniform"

    @classmethod
    def parse(cls, node: Node) -> Any:
        storage, expressed = Storage.parse(node), _expressed(node)
        if "quant_blocks" in node:
            return UniformQuantizedSubChannelType.from_parts(storage, expressed, node)
        if "quant_axis" in node:
            if not 0 <= (axis := node.get("quant_axis")) < 2**31:
                raise node.error(f"{axis} cannot be the quantized dimension")
            scalings = tuple(Scaling.parse(each, expressed) for each in node.all("quant_scaling"))
            return UniformQuantizedPerAxisType(storage, expressed, axis, scalings)
        return cls(storage, expressed, Scaling.parse(node.children[-1], expressed))

    def scaling_grid(self) -> ScalingGrid:
        return ScalingGrid([self.scaling], ())

    def spell(self, nested: Speller) -> str:
        return f"!quant.uniform<{self.spell_types()}, {self.scaling.spell()}>"


class UniformQuantizedPerAxisType(QuantizedType):
    """A scaling for each position along one dimension of a tensor."""

    axis: int
    scalings: tuple[Scaling, ...]
    type_name = UniformQuantizedType.type_name

    def scaling_grid(self) -> ScalingGrid:
        return ScalingGrid(self.scalings, [(self.axis, 1, len(self.scalings))])

    def spell(self, nested: Speller) -> str:
        scalings = ",".join(each.spell() for each in self.scalings)
        return f"!quant.uniform<{self.spell_types()}:{self.axis}, {{{scalings}}}>"


class UniformQuantizedSubChannelType(QuantizedType):
    """A scaling for each block of a tensor."""

    blocks: tuple[tuple[int, int], ...]
    """Each dimension that is cut into blocks, with their size."""
    grid: tuple[int, ...]
    """The shape of `scalings`, which are in row-major order."""
    scalings: tuple[Scaling, ...]
    type_name = UniformQuantizedType.type_name

    @classmethod
    def from_parts(cls, storage: Storage, expressed: FloatType, node: Node) -> Self:
        numbers, leaves = node["quant_blocks"], list[Node]()
        blocks, grid = tuple(zip(numbers[::2], numbers[1::2])), _grid_shape(node.children[-1], leaves)
        if not all(0 <= dim < 2**31 and 0 < size < 2**63 for dim, size in blocks):
            raise node.error("each block needs a dimension that is not negative, and a positive size")
        scalings = (Scaling.parse(leaf, expressed) for leaf in leaves)
        stored = (Scaling(FloatAttr.of(scale, expressed).number, zero_point) for scale, zero_point in scalings)
        return cls(storage, expressed, blocks, grid, tuple(stored))

    def scaling_grid(self) -> ScalingGrid:
        return ScalingGrid(self.scalings, [(dim, size, self.grid[dim]) for dim, size in sorted(self.blocks)])

    def spell(self, nested: Speller) -> str:
        texts = [each.spell(self.expressed or f64) for each in self.scalings]
        for size in reversed(self.grid):
            texts = [f"{{{', '.join(texts[at : at + size])}}}" for at in range(0, len(texts), size)]
        blocks = ", ".join(f"{dim}:{size}" for dim, size in self.blocks)
        return f"!quant.uniform<{self.spell_types()}:{{{blocks}}}, {texts[0]}>"


def _grid_shape(node: Node, leaves: list[Node]) -> tuple[int, ...]:
    """The shape of nested braces, whose scalings are added to `leaves`."""
    if node.name == "quant_scaling":
        leaves.append(node)
        return ()
    inner: Sequence[tuple[int, ...]] = [_grid_shape(child, leaves) for child in node.children]
    if len(set(inner)) > 1:
        raise node.error("the rows of the scales must have one shape")
    return len(inner), *inner[0]


def _real(node: Node) -> float:
    attr = F64_ATTR.read(node)
    assert isinstance(attr, FloatAttr)
    return attr.number


def _expressed(node: Node) -> FloatType:
    return _float_type(node.get("quant_expressed"), node)


def _float_type(type: Type, node: Node) -> FloatType:
    if not isinstance(type, FloatType):
        raise node.error(f"a quantized type expresses floats, not '{type}'")
    return type
