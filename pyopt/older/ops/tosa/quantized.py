"""Zero points and scales were attributes, and the type of an accumulator went without saying."""

from __future__ import annotations

from pyopt.define import BOOL_ATTR
from pyopt.dialects import tosa
from pyopt.dialects.tosa.attributes import PadQuantAttr, RoundingMode, ZeroPointsAttr
from pyopt.ir import (
    DYNAMIC,
    TRUE,
    DenseElements,
    FloatType,
    IntegerType,
    TensorType,
    Type,
    TypeAttr,
    element_type,
    f16,
    f32,
    i8,
    i16,
    i32,
)
from pyopt.older.ops.tosa.base import Draft, upgrades

_CONVOLUTIONS = "conv2d conv3d depthwise_conv2d transpose_conv2d fully_connected"


def _add_zero_points(draft: Draft, *elements: Type) -> None:
    info = draft.attrs.pop("quantization_info", None)
    if info and not (isinstance(info, ZeroPointsAttr) and len(info.values) == len(elements)):
        raise draft.old.error(f"expects 'quantization_info' to hold {len(elements)} zero points")
    for number, element in zip(info.values if isinstance(info, ZeroPointsAttr) else (0, 0), elements):
        if (
            number
            and isinstance(tosa.stored_element(element), IntegerType)
            and number not in tosa.integer_range(element)
        ):
            raise draft.old.cannot_upgrade(f"its zero point {number} does not fit in '{element}'")
        draft.operands.append(draft.splat(number, element))


@upgrades(f"{_CONVOLUTIONS} matmul")
def zero_points_of_factors(draft: Draft) -> None:
    if len(draft.operands) == (2 if draft.old.name == "tosa.matmul" else 3):
        _add_zero_points(draft, *(tosa.stored_element(value.type) for value in draft.operands[:2]))


@upgrades("avg_pool2d negate")
def zero_points_of_both_sides(draft: Draft) -> None:
    if len(draft.operands) == 1:
        _add_zero_points(draft, tosa.stored_element(draft.operands[0].type), tosa.stored_element(draft.result_type))


@upgrades("pad")
def zero_point_as_border(draft: Draft) -> None:
    if "input_zp" in draft.attrs:
        draft.attrs["quantization_info"] = PadQuantAttr((draft.take_integer("input_zp"),))
    if len(draft.operands) == 2:
        _add_zero_points(draft, element_type(draft.result_type))
    draft.attrs.pop("quantization_info", None)


@upgrades(f"{_CONVOLUTIONS} avg_pool2d")
def accumulator(draft: Draft) -> None:
    if not draft.operands or "acc_type" in draft.attrs:
        return
    element = tosa.stored_element(draft.operands[0].type)
    if isinstance(element, FloatType):
        draft.attrs["acc_type"] = TypeAttr(f16 if element.width == 8 else f32)
    else:
        is_wide = element is i16 and draft.old.name != "tosa.avg_pool2d"
        draft.attrs["acc_type"] = TypeAttr(IntegerType(48) if is_wide else i32)


@upgrades("fully_connected")
def as_convolution(draft: Draft) -> None:
    """It is a convolution of images of one pixel, whose result is reshaped."""
    shapes = [tosa.shape_of(value) for value in draft.operands[:2]]
    if len(draft.operands) != 5 or not all(shape and len(shape) == 2 and shape != (DYNAMIC,) * 2 for shape in shapes):
        raise draft.old.cannot_upgrade(
            "write a 'tosa.matmul' instead, as its operands are no matrices with a known size"
        )
    (rows, depth), (columns, weight_depth) = (shape or () for shape in shapes)
    builder, (input, weight, *others) = draft.builder, draft.operands
    input, weight = (
        tosa.reshaped(builder, input, [rows, 1, 1, depth]),
        tosa.reshaped(builder, weight, [columns, 1, 1, weight_depth]),
    )
    type = TensorType((rows, 1, 1, columns), element_type(draft.result_type))
    attrs = {"acc_type": draft.take("acc_type")}
    sums = tosa.Conv2DOp(input, weight, *others, pad=[0] * 4, stride=[1, 1], dilation=[1, 1], attrs=attrs, type=type)
    draft.operands = [builder(sums), tosa.const_shape(builder, [rows, columns])]


@upgrades("rescale apply_scale")
def rounding_mode(draft: Draft) -> None:
    if "double_round" in draft.attrs:
        draft.attrs["rounding_mode"] = RoundingMode(
            "DOUBLE_ROUND" if draft.take("double_round") is TRUE else "SINGLE_ROUND"
        )


@upgrades("rescale")
def scale_operands(draft: Draft) -> None:
    """Only its types could make a side unsigned, and any number of multipliers but one went by channel."""
    if len(draft.operands) == 1:
        for key, item in ("multiplier", i32 if draft.attrs.get("scale32") is TRUE else i16), ("shift", i8):
            numbers = draft.take_integers(key)
            values = DenseElements.of_raw(TensorType((len(numbers),), item), numbers)
            draft.operands.append(draft.builder(tosa.ConstOp.of(values)))
        draft.attrs["per_channel"] = BOOL_ATTR.wrap(len(numbers) != 1)
    if len(draft.operands) == 3:
        for side, type in ("input", draft.operands[0].type), ("output", draft.result_type):
            is_unsigned = tosa.is_unsigned(type) or draft.attrs.get(f"{side}_unsigned") is TRUE
            draft.attrs[f"{side}_unsigned"] = BOOL_ATTR.wrap(is_unsigned)
            number, element = draft.take_integer(f"{side}_zp"), tosa.stored_element(type)
            if isinstance(element, IntegerType):
                if number not in tosa.integer_range(IntegerType(element.width, "u" * is_unsigned)):
                    raise draft.old.cannot_upgrade(f"its zero point {number} does not fit in '{element}'")
                element = IntegerType(element.width)
            draft.operands.append(draft.splat(number, element))
