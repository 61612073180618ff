"""The types of tosa, and the tensors that its ops take."""

from __future__ import annotations

from typing import Self

from pyopt.define import FLOAT, I1, I32, I64, RANKED_TENSOR, TENSOR, VECTOR, Constraint, DialectType, exactly
from pyopt.dialects.quant import QuantizedType
from pyopt.ir import (
    FloatType,
    IntegerType,
    ShapedType,
    Speller,
    TensorType,
    Type,
    bit_width,
    element_type,
    i8,
    i16,
    index,
)
from pyopt.syntax import Node

MAX_RANK = 1 << 16
"""Of a shape. Else a short splat could stand for a list that fills the memory."""


class ShapeType(DialectType, name="tosa.shape"):
    """A list of `rank` sizes or offsets, known when the program is compiled."""

    rank: int
    rule = '"<" integer ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        if not 0 <= node.children[0] <= MAX_RANK:
            raise node.error(f"the rank of a shape must be from 0 to {MAX_RANK}")
        return cls(node.children[0])

    def lowered(self) -> tuple[Type, ...]:
        return (index,) * self.rank

    def spell(self, nested: Speller) -> str:
        return f"!tosa.shape<{self.rank}>"


class MxInt8Type(DialectType, name="tosa.mxint8"):
    """Eight bits of fixed point, with six after the point. An element of block-scaled data."""

    def lowered(self) -> Type:
        return i8

    def spell(self, nested: Speller) -> str:
        return "!tosa.mxint8"


def stored_element(type: Type) -> Type:
    """The element of a tensor, or the integer that holds it if it is quantized: `i8` for `i8`, but `ui8` for `u8`."""
    element = element_type(type)
    return element.lowered() if isinstance(element, QuantizedType) else element


def is_unsigned(type: Type) -> bool:
    """Whether a type or its elements have no negative values. A boolean is 0 or 1."""
    element = stored_element(type)
    return isinstance(element, IntegerType) and (element.signedness == "u" or element.width == 1)


def integer_range(type: Type) -> range:
    """The values of an integer type, or of such elements."""
    width = bit_width(stored_element(type))
    return range(1 << width) if is_unsigned(type) else range(-1 << width - 1, 1 << width - 1)


def _floats(*names: str) -> Constraint:
    return Constraint(" or ".join(names), lambda type: isinstance(type, FloatType) and type.name in names)


INT = Constraint("signless or unsigned integer", lambda type: isinstance(type, IntegerType) and type.signedness != "s")
I8, I16 = exactly(i8), exactly(i16)
_QUANTIZED = Constraint(
    "quantized integer", lambda type: isinstance(type, QuantizedType) and type.storage.width in (4, 8, 16, 32)
)
_MXINT8 = exactly(MxInt8Type())
NUMBER = Constraint("numbers", INT | FLOAT | _QUANTIZED | _MXINT8)
BLOCK_DATA = _floats("f8E4M3FN", "f8E5M2", "f4E2M1FN", "f6E2M3FN", "f6E3M2FN") | _MXINT8
BLOCK_SCALE = _floats("f8E8M0FNU")


def tensor_of(element: Constraint = NUMBER, rank: int | None = None, least_rank: int = 0) -> Constraint:
    """Tensors that are not empty. One of unknown rank may stand for any."""

    def has_fitting_shape(type: Type) -> bool:
        if not isinstance(type, TensorType):
            return True
        return 0 not in type.shape and type.rank >= least_rank and rank in (None, type.rank)

    ranks = f" and rank {rank}" if rank else f" and at least rank {least_rank}" if least_rank else ""
    return TENSOR.of(element).where(f"a tensor of {element.description} with no size 0{ranks}", has_fitting_shape)


def scalar_of(element: Constraint) -> Constraint:
    description = f"a tensor of shape 1 that holds {element.description}"
    return TENSOR.of(element).where(description, lambda type: getattr(type, "shape", (1,)) == (1,))


def list_of(element: Constraint) -> Constraint:
    return RANKED_TENSOR.of(element).of_rank(1)


def lanes_of(element: Constraint) -> Constraint:
    """A scalar, or a vector or tensor of them."""
    vectors = VECTOR.of(element).where("a vector", lambda type: isinstance(type, ShapedType) and type.rank > 0)
    return Constraint(f"{element.description}, or a vector or tensor of them", element | vectors | tensor_of(element))


def shape_of_rank(rank: int) -> Constraint:
    return Constraint(f"!tosa.shape<{rank}>", lambda type: type is ShapeType(rank))


ANY_TENSOR, BOOLS, FLOATS, WIDE_INTS = tensor_of(), tensor_of(I1), tensor_of(FLOAT), tensor_of(I32 | I64)
TENSOR_1D, TENSOR_3D, TENSOR_4D, TENSOR_5D = (tensor_of(rank=rank) for rank in (1, 3, 4, 5))
AT_LEAST_1D = tensor_of(least_rank=1)
ZERO_POINT = scalar_of(INT | FLOAT)
SHAPE = Constraint("!tosa.shape", lambda type: isinstance(type, ShapeType))
