"""What convolutions and pooling share: padding, the sizes of results, and zero points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.conversion.tosa_common.elements import Scalars, is_float, is_unsigned
from pyopt.conversion.tosa_common.lowering import TosaBuilder, refuse
from pyopt.dialects import arith, tensor, tosa
from pyopt.ir import FloatType, Mixed, Operation, Type, Value, bit_width, element_type, i1


def window_count(b: TosaBuilder, size: Value, pad: Sequence[int], taps: Value, stride: int, dilation: int) -> Value:
    """(size + padding - the window's extent) / stride + 1"""
    f, one = Scalars(b), b.index(1)
    padded = f.add(f.add(size, pad[0]), pad[1])
    extent = f.add(f.multiply(dilation, f.subtract(taps, one)), one)
    return f.add(f(arith.DivUIOp, f.subtract(padded, extent), stride), one)


def pad_image(b: TosaBuilder, image: Value, pad: Sequence[int], value: Value | float) -> Value:
    """`pad` has a pair for each dimension between the batch and the channels."""
    if not any(pad):
        return image
    scalar = value if isinstance(value, Value) else b.constant(value, image.tensor_type.element)
    low: list[Mixed] = [0, *pad[::2], 0]
    return b(tensor.PadOp.build(image, low, [0, *pad[1::2], 0], scalar))


class Signed(NamedTuple):
    """A tensor whose integers are signed, as linalg's named ops read them, with the one that stands for zero."""

    values: Value
    zero: Value | int

    @classmethod
    def of(cls, b: TosaBuilder, original: Value, zero_point: Value) -> Signed:
        """Unsigned integers and their zero point move down by half their range, which keeps their differences."""
        values, unsigned = b.signless(original), is_unsigned(original)
        zero = zero_of(b, zero_point, unsigned)
        if unsigned:
            values = b.map([values], b.empty_like(values, values.tensor_type.element), flip_sign)
        return cls(values, zero)


def zero_of(b: TosaBuilder, zero_point: Value, unsigned: bool) -> Value | int:
    """Floats have none."""
    if is_float(zero_point):
        return 0
    if (known := tosa.constant_scalar(zero_point, unsigned)) is not None:
        return int(known) - (unsigned << bit_width(zero_point.type) - 1)
    zero = b.only_element(b.signless(zero_point))
    return flip_sign(Scalars(b), zero) if unsigned else zero


def flip_sign(f: Scalars, x: Value) -> Value:
    return f(arith.XOrIOp, x, 1 << bit_width(x.type) - 1)


def as_scalar(f: Scalars, zero: Value | int, type: Type) -> Value:
    return f.constant(zero, type) if isinstance(zero, int) else f.convert(zero, type)


def require_summable(op: Operation, *terms: Value) -> None:
    """The verifiers leave the types open where TOSA lists none."""
    elements = [element_type(value.type) for value in (*terms, op.result)] + [getattr(op, "acc_type", None)]
    if len({isinstance(element, FloatType) for element in elements if element}) > 1 or i1 in elements:
        raise refuse(op, "its operands, accumulator and result must all be floats, or all integers of several bits")
