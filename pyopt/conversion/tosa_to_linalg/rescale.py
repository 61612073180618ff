"""`tosa.rescale`, which takes integers from one quantization to another."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversion.tosa_common.elements import Scalars, is_float, is_unsigned
from pyopt.conversion.tosa_common.lowering import TosaBuilder, refuse
from pyopt.conversion.tosa_to_linalg.tables import lowers
from pyopt.dialects import arith, tensor, tosa
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.ir import AffineMap, DenseElements, IntegerType, TensorType, Type, Value, bit_width, element_type, i8, i32

_LONGEST_SHIFT = 63


class _Inputs:
    """The inputs of the generic. Whatever is the same for all elements and known is a scalar constant instead."""

    def __init__(self, b: TosaBuilder, input: Value) -> None:
        self.b, self.rank = b, input.tensor_type.rank
        self.values, self.maps = [input], [AffineMap.identity(self.rank)]

    def add(self, value: Value, per_channel: bool) -> int:
        """Gives the position of its element among the body's arguments."""
        if not per_channel:
            single = cast_to(self.b, value, value.tensor_type.with_shape([1]))
            value = self.b(tensor.CollapseShapeOp.build(single, []))
        self.values.append(value)
        self.maps.append(AffineMap.minor_identity(self.rank, int(per_channel)))
        return len(self.values) - 1

    def add_known(self, numbers: Sequence[int], element: Type) -> Value | int:
        if len(numbers) == 1:
            return self.b.constant(numbers[0], element)
        return self.add(
            arith.constant(self.b, DenseElements.of_raw(TensorType((len(numbers),), element), numbers)), True
        )


def _scales(op: tosa.RescaleOp, inputs: _Inputs, multiplier: Value, shift: Value) -> tuple[list[Value | int], str]:
    """The multiplier and the shift, and the rounding that they need. TOSA lets an inexact one be a single one."""
    rounding = "DOUBLE_ROUND" if op.rounding_mode == "DOUBLE_ROUND" else "SINGLE_ROUND"
    known_multipliers, known_shifts = map(tosa.constant_elements, (op.multiplier, op.shift))
    if known_multipliers is None or known_shifts is None:
        return [inputs.add(each, op.per_channel) for each in (multiplier, shift)], rounding
    pairs = zip(known_multipliers.integers(), known_shifts.integers())
    multipliers, shifts = zip(*((0, 0) if pair[1] > _LONGEST_SHIFT else pair for pair in pairs))
    scales = [inputs.add_known(multipliers, i32), inputs.add_known(shifts, i8)]
    return scales, rounding if max(shifts) > 31 else "SINGLE_ROUND"


def _retyped(f: Scalars, value: Value, type: Type) -> Value:
    return value if value.type is type else f.builder(UnrealizedConversionCastOp([value], types=[type]))


@lowers(tosa.RescaleOp)
def rescale(op: tosa.RescaleOp, b: TosaBuilder, input: Value, multiplier: Value, shift: Value, *zeros: Value) -> Value:
    type, source = b.type_of(op.result), input.tensor_type.element
    if is_float(op.input) or is_float(op.result):
        raise refuse(op, "TOSA defines it only for integers")
    target = type.element
    signs = op.input_unsigned or is_unsigned(op.input), op.output_unsigned or is_unsigned(op.result)
    if not b.is_tuned:  # MLIR keeps unsigned tensors here, and casts their elements.
        input = op.input if isinstance(element_type(op.input.type), IntegerType) else input
        type = op.result.tensor_type if isinstance(element_type(op.result.type), IntegerType) else type
    sizes, inputs = b.sizes_like(type, input), _Inputs(b, input)
    scales, rounding = _scales(op, inputs, multiplier, shift)
    known = [tosa.constant_scalar(zero, unsigned) for zero, unsigned in zip((op.input_zp, op.output_zp), signs)]
    places = [inputs.add(zero, False) if number is None else 0 for zero, number in zip(zeros, known)]

    def body(f: Scalars, *args: Value) -> Value:
        wide = source if bit_width(source) > 32 else i32
        wide = IntegerType(64) if signs[0] and bit_width(source) == 32 else wide
        input_zero, output_zero = (
            f.convert(args[place], type, unsigned) if number is None else f.constant(number, type)
            for place, number, unsigned, type in zip(places, known, signs, (wide, i32))
        )
        value = f.subtract(f.convert(_retyped(f, args[0], source), wide, signs[0]), input_zero)
        by, amount = (args[each] if isinstance(each, int) else each for each in scales)
        result = f.add(f.scale(value, by, amount, rounding), output_zero)
        return _retyped(f, f.saturate(result, target, signs[1]), type.element)

    return b.map(inputs.values, b.empty(type, sizes), body, inputs.maps)
