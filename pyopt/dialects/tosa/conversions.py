"""Ops that change the type of elements."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import BOOL_ATTR, I32, Elementwise, Enum, Operand, Property, Pure, Result
from pyopt.dialects.tosa.attributes import RoundingMode
from pyopt.dialects.tosa.base import shape_of
from pyopt.dialects.tosa.constants import constant_scalar
from pyopt.dialects.tosa.elementwise import ElementwiseOp
from pyopt.dialects.tosa.syntax import WithEnum
from pyopt.dialects.tosa.types import ANY_TENSOR, I8, I16, INT, ZERO_POINT, lanes_of, list_of, stored_element
from pyopt.ir import DYNAMIC, IntegerType, Value, bit_width, element_type, i16, i32


class IdentityOp(ElementwiseOp, name="tosa.identity"):
    """Its input."""

    input1 = Operand(ANY_TENSOR)


class CastOp(ElementwiseOp, name="tosa.cast"):
    """Converts each element. A float becomes the nearest integer that fits, and a narrower integer keeps low bits."""

    input = Operand(ANY_TENSOR)

    def verify_signature(self) -> None:
        self.require_same_shapes(self.input, self.output)


class RescaleOp(ElementwiseOp, WithEnum, name="tosa.rescale"):
    """`(input - input_zp) * multiplier >> shift`, rounded, plus `output_zp`, saturated."""

    input = Operand(ANY_TENSOR)
    multiplier = Operand(list_of(I16 | I32))
    shift = Operand(list_of(I8))
    input_zp = Operand(ZERO_POINT)
    output_zp = Operand(ZERO_POINT)
    scale32 = Property(BOOL_ATTR)
    rounding_mode = Property(Enum(RoundingMode))
    per_channel = Property(BOOL_ATTR)
    input_unsigned = Property(BOOL_ATTR)
    output_unsigned = Property(BOOL_ATTR)

    @property
    def inputs(self) -> Sequence[Value]:
        return self.operands[:1]

    def verify_signature(self) -> None:
        for name, data, zero_point in ("input", self.input, self.input_zp), ("output", self.output, self.output_zp):
            element, other = stored_element(data.type), element_type(zero_point.type)
            if not (
                isinstance(element, IntegerType) and isinstance(other, IntegerType) and element.width == other.width
            ):
                raise self.error(f"expects '{name}' and '{name}_zp' to hold integers of one width")
        if element_type(self.multiplier.type) is not (wanted := i32 if self.scale32 else i16):
            raise self.error(f"expects a multiplier of '{wanted}', as 'scale32' is {str(self.scale32).lower()}")
        if (shape := shape_of(self.input)) is None:
            return
        if self.per_channel and not shape:
            raise self.error("cannot scale a tensor of rank 0 by channel")
        count = shape[-1] if self.per_channel else 1
        for name, value in ("multiplier", self.multiplier), ("shift", self.shift):
            if count != DYNAMIC and (found := value.tensor_type.shape[0]) not in (DYNAMIC, count):
                raise self.error(f"expects '{name}' to have size {count}, not {found}")

    def verify(self) -> None:
        sides = ("input_zp", self.input_zp, self.input_unsigned), ("output_zp", self.output_zp, self.output_unsigned)
        for name, value, unsigned in sides:
            allowed = (0, 32768) if unsigned and bit_width(value.type) == 16 else (0,)
            if bit_width(value.type) != 8 and (found := constant_scalar(value, unsigned)) not in (None, *allowed):
                raise self.error(f"expects '{name}' to be {' or '.join(map(str, allowed))}, not {found}")


class ApplyScaleOp(WithEnum, Elementwise, Pure, name="tosa.apply_scale"):
    """`value * multiplier >> shift`, rounded and computed in 64 bits: the heart of a rescale."""

    value = Operand(lanes_of(INT))
    multiplier = Operand(lanes_of(INT))
    shift = Operand(lanes_of(I8))
    rounding_mode = Property(Enum(RoundingMode))
    output = Result(lanes_of(INT))
