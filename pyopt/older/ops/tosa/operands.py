"""Properties that were renamed, retyped or made operands."""

from __future__ import annotations

from pyopt.define import DENSE_I32
from pyopt.dialects import tosa
from pyopt.ir import (
    DenseElements,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    StringAttr,
    element_type,
    f32,
    i8,
    i32,
)
from pyopt.ir.resources import dense_form
from pyopt.older.ops.tosa.base import Draft, declare_older, upgrades
from pyopt.older.properties import integers_in

declare_older("tosa.div")
declare_older("tosa.int_div")


@upgrades("const const_shape")
def values(draft: Draft) -> None:
    """The key was `value`, and unsigned quantized numbers were stored as signless ones."""
    if "value" in draft.attrs:
        draft.attrs["values"] = draft.take("value")
    stored = tosa.stored_element(draft.result_type)
    if isinstance(stored, IntegerType) and stored is not element_type(draft.result_type) and stored.signedness:
        dense = dense_form(draft.attrs.get("values"))
        if dense and dense.type.element is IntegerType(stored.width):
            draft.attrs["values"] = DenseElements(dense.type.with_element(stored), dense.data)


@upgrades("argmax concat reverse reduce_all reduce_any reduce_max reduce_min reduce_prod reduce_product reduce_sum")
def narrow_axis(draft: Draft) -> None:
    if isinstance(axis := draft.attrs.get("axis"), IntegerAttr) and abs(axis.value) < 2**31:
        draft.attrs["axis"] = IntegerAttr(axis.value, i32)


@upgrades("reshape slice tile resize")
def shape_operands(draft: Draft) -> None:
    keys = "new_shape", "start", "size", "multiples", "scale", "offset", "border"
    draft.operands += [tosa.const_shape(draft.builder, draft.take_integers(key)) for key in keys if key in draft.attrs]


def constant_operand(draft: Draft, name: str) -> list[int]:
    """The numbers of the second operand, which was a tensor."""
    if (numbers := integers_in(draft.operands[1].constant)) is None:
        raise draft.old.cannot_upgrade(f"its '{name}' must be a constant")
    return numbers


@upgrades("transpose")
def permutation(draft: Draft) -> None:
    if len(draft.operands) == 2:
        perms = [dim if abs(dim) < 2**31 else -1 for dim in constant_operand(draft, "perms")]
        draft.attrs["perms"] = DENSE_I32.wrap(perms)
        draft.operands.pop()


@upgrades("pad")
def padding_shape(draft: Draft) -> None:
    if len(draft.operands) > 1 and not isinstance(draft.operands[1].type, tosa.ShapeType):
        draft.operands[1] = tosa.const_shape(draft.builder, constant_operand(draft, "padding"))
    if len(draft.operands) == 3 and tosa.shape_of(draft.operands[2]) == ():
        draft.operands[2] = tosa.reshaped(draft.builder, draft.operands[2], [1])


@upgrades("mul")
def shift_operand(draft: Draft) -> None:
    if len(draft.operands) == 2:
        draft.operands.append(draft.splat(draft.take_integer("shift") if "shift" in draft.attrs else 0, i8))


@upgrades("reluN")
def from_zero(draft: Draft) -> None:
    draft.attrs.update(min_int=IntegerAttr(0), min_fp=FloatAttr.of(0, f32))


@upgrades("clamp reluN")
def limits(draft: Draft) -> None:
    """It had both integer and float limits, of fixed types."""
    if "min_val" in draft.attrs:
        return
    element = tosa.stored_element(draft.result_type)
    for side in "min", "max":
        integer, real = draft.take_integer(f"{side}_int"), draft.take(f"{side}_fp")
        if isinstance(element, IntegerType):
            allowed = tosa.integer_range(element)
            draft.attrs[f"{side}_val"] = IntegerAttr(max(allowed.start, min(allowed.stop - 1, integer)), element)
        elif isinstance(element, FloatType) and isinstance(real, FloatAttr):
            draft.attrs[f"{side}_val"] = FloatAttr.of(real.number, element)


@upgrades("transpose_conv2d")
def no_out_shape(draft: Draft) -> None:
    draft.attrs.pop("out_shape", None)


@upgrades("custom")
def custom_names(draft: Draft) -> None:
    if "identifier" in draft.attrs:
        draft.attrs["operator_name"] = draft.take("identifier")
        draft.attrs["domain_name"] = draft.attrs.pop("config", StringAttr(""))
        draft.attrs.setdefault("implementation_attrs", StringAttr(""))
