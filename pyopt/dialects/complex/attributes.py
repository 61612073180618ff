"""`#complex.number`."""

from __future__ import annotations

from typing import Self

from pyopt.define import DialectAttr
from pyopt.ir import ComplexType, FloatAttr, FloatType, Speller, Type, TypedAttr
from pyopt.syntax import Node
from pyopt.syntax.read_attributes import scalar_bits


class NumberAttr(DialectAttr, TypedAttr, name="complex.number"):
    """A complex number, as in `#complex.number<:f32 1.0, 2.0>`."""

    real: FloatAttr
    imaginary: FloatAttr
    rule = '"<" ":" type number "," number ">" (":" type)?'

    @property
    def value_type(self) -> Type:
        return ComplexType(self.real.type)

    @classmethod
    def parse(cls, node: Node) -> Self:
        element, *parts = node.children[:3]
        if not isinstance(element, FloatType):
            raise node.error(f"expected a float type for the parts of a complex number, but got '{element}'")
        return cls(*(FloatAttr(scalar_bits(part.text, element, node), element) for part in parts))

    def spell(self, nested: Speller) -> str:
        real, imaginary = (str(part).partition(" ")[0] for part in (self.real, self.imaginary))
        return f"#{self.attr_name}<:{nested(self.real.type)} {real}, {imaginary}> : {nested(self.value_type)}"
