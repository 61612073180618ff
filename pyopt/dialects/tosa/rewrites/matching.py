"""What the folds of tosa ask of their operands, and how they give their results."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tosa
from pyopt.ir import Attribute, DenseElements, Error, FloatType, IntegerType, Operation, TensorType, Value, element_type
from pyopt.rewrite import Rewriter


def is_plain(value: Value) -> bool:
    """Whether its elements are the numbers that they stand for, which quantized ones are not."""
    return isinstance(element_type(value.type), IntegerType | FloatType)


def is_static(value: Value) -> bool:
    return isinstance(value.type, TensorType) and value.type.is_static


def splat_of(value: Value) -> Attribute | None:
    elements = tosa.constant_elements(value)
    return elements.splat if elements and is_plain(value) else None


def filled(op: Operation, element: Attribute | None) -> DenseElements | None:
    """The op's result as a splat, if a constant can have its type."""
    if element is None or not (is_static(op.result) and is_plain(op.result)):
        return None
    return DenseElements.of(op.result.type, [element])


def unchanged(op: Operation, value: Value) -> Value | None:
    """A value that equals the op's result, if it has its type too."""
    return value if value.type is op.result.type else None


def unbroadcast(op: tosa.ElementwiseOp, value: Value) -> Value | None:
    """As `unchanged`, for one input. A dynamic size may be 1, so it counts only if the other inputs have 1 there."""
    shapes = [tosa.shape_of(each) for each in op.inputs if each is not value]
    own = tosa.shape_of(value)
    if own is None or not all(
        shape is not None and all(size == 1 or size == kept > 0 for size, kept in zip(shape, own)) for shape in shapes
    ):
        return None
    return unchanged(op, value)


def verifies(op: Operation) -> bool:
    """Looking through an op may show sizes that its type hid, and that a faulty program then contradicts."""
    try:
        op.check()
    except Error:
        return False
    return True


def rewire(op: Operation, operands: Sequence[Value], **properties: Sequence[int]) -> bool:
    """Changes an op in place, unless it would then not verify."""
    old_operands, old_attrs = op.operands.copy(), op.attrs.copy()
    op.set_operands(operands)
    for name, value in properties.items():
        setattr(op, name, value)
    if not (is_sound := verifies(op)):
        op.set_operands(old_operands)
        op.attrs = old_attrs
    return is_sound


def replace_if_sound(rewriter: Rewriter, op: Operation, new: Operation) -> bool:
    if verifies(new):
        return rewriter.replace(op, new)
    new.erase()
    return False
