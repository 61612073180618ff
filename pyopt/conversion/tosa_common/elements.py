"""How the elements of tosa's tensors are held, and arithmetic on one of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

from pyopt.dialects import arith, linalg, tensor, tosa
from pyopt.ir import FloatType, Operation, Type, Value, bit_width, element_type, i32
from pyopt.ir.types import signless
from pyopt.rewrite.type_converter import lowered_types
from pyopt.transforms.arith.formulas import Formula, Term


def held_as(element: Type) -> Type:
    """The float or signless integer that arith computes with."""
    (lowered,) = lowered_types().convert(element)
    return signless(lowered)


def is_float(value: Value) -> bool:
    return isinstance(element_type(value.type), FloatType)


def is_unsigned(value: Value) -> bool:
    """Of a tosa op's own operand or result, since what stands for it is signless. True counts as 1."""
    return tosa.is_unsigned(value.type)


def integer_limits(type: Type, unsigned: bool) -> tuple[int, int]:
    width = bit_width(type)
    return (0, (1 << width) - 1) if unsigned else (-(1 << width - 1), (1 << width - 1) - 1)


def limits(element: Type, unsigned: bool) -> tuple[float, float]:
    """The least and the greatest value, which for most floats are the infinities."""
    if not isinstance(element, FloatType):
        return integer_limits(element, unsigned)
    floats = element.format
    if floats.has_infinity:
        return -math.inf, math.inf
    largest = floats.decode(floats.largest())
    return floats.decode(0) if element is arith.E8M0 else -largest, largest


class Scalars(Formula):
    """Builds the body of a linalg op. Each method picks the op for its operands' type."""

    __call__ = Formula.apply

    def constant(self, number: float, type: Type) -> Value:
        return arith.constant(self.builder, number, type)

    def constants(self, numbers: Iterable[float], type: Type) -> list[Value]:
        return [self.constant(number, type) for number in numbers]

    def _either(self, floats: Callable[..., Operation], integers: Callable[..., Operation], *terms: Term) -> Value:
        values = self.values(*terms)
        return self(floats if is_float(values[0]) else integers, *values)

    def add(self, a: Term, b: Term) -> Value:
        return self._either(arith.AddFOp, arith.AddIOp, a, b)

    def subtract(self, a: Term, b: Term) -> Value:
        return self._either(arith.SubFOp, arith.SubIOp, a, b)

    def multiply(self, a: Term, b: Term) -> Value:
        return self._either(arith.MulFOp, arith.MulIOp, a, b)

    def maximum(self, a: Term, b: Term, unsigned: bool = False) -> Value:
        return self._either(arith.MaximumFOp, arith.MaxUIOp if unsigned else arith.MaxSIOp, a, b)

    def minimum(self, a: Term, b: Term, unsigned: bool = False) -> Value:
        return self._either(arith.MinimumFOp, arith.MinUIOp if unsigned else arith.MinSIOp, a, b)

    def clamp(self, value: Value, low: Term, high: Term, unsigned: bool = False) -> Value:
        _, low, high = self.values(value, low, high)
        if is_float(value):
            return self.maximum(self.minimum(value, high), low)
        return self.minimum(high, self.maximum(low, value, unsigned), unsigned)

    def saturate(self, value: Value, type: Type, unsigned: bool = False) -> Value:
        """The integer of another type that is nearest to a signed one."""
        (low, high), (least, greatest) = integer_limits(type, unsigned), integer_limits(value.type, False)
        return self.convert(self.clamp(value, max(low, least), min(high, greatest)), type)

    def is_nan(self, value: Value) -> Value:
        return self.compare(value, "uno", value)

    def convert(self, value: Value, type: Type, unsigned: bool = False) -> Value:
        return arith.convert(self.builder, value, type, unsigned)

    def at_least_i32(self, value: Value, unsigned: bool = False) -> Value:
        return self.convert(value, i32, unsigned) if bit_width(value.type) < 32 else value

    def scale(self, value: Value, multiplier: Value, shift: Value, rounding: str, type: Type = i32) -> Value:
        return self.builder(tosa.ApplyScaleOp(value, multiplier, shift, rounding_mode=rounding, type=type))

    def position(self, loop: int) -> Value:
        return self.builder(linalg.IndexOp(dim=loop))

    def extract(self, source: Value, indices: Sequence[Value]) -> Value:
        return self.builder(tensor.ExtractOp(source, indices))
