"""Running a scalar op on constant operands: scalars, splats, and dense constants element by element."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import ub
from pyopt.dialects.arith.constants import constant_attr
from pyopt.dialects.arith.scalar import POISON, ScalarOp, UndefinedBehaviorError
from pyopt.ir import Attribute, DenseElements, FloatAttr, IntegerAttr, ShapedType, Type, UnrankedType
from pyopt.ir.attributes import raw_bits, scalar_attr

Condition = Callable[..., bool]
"""Says from one bit pattern of each operand whether to fold."""


def has_known_shape(type: Type) -> bool:
    """Whether there can be a constant of this type."""
    return type.is_static if isinstance(type, ShapedType) else not isinstance(type, UnrankedType)


def splat_if_static(number: int, type: Type) -> Attribute | None:
    """A constant of `type`, unless its shape is not known."""
    return constant_attr(number, type) if has_known_shape(type) else None


def fold_poison(op: ScalarOp) -> list[Attribute] | None:
    """op(..., poison, ...) -> poison"""
    return [ub.POISON_ATTR] * len(op.results) if any(map(ub.is_poison, op.operands)) else None


def fold_constants(op: ScalarOp, where: Condition | None = None) -> list[Attribute] | None:
    """The results, if all operands are constants and each element is defined, not poison, and allowed by `where`."""
    columns: list[Sequence[int]] = []
    for operand in op.operands:
        attr = operand.constant
        if isinstance(attr, IntegerAttr | FloatAttr):
            columns.append((raw_bits(attr),))
        elif isinstance(attr, DenseElements) and _has_shape(op.results[0].type, attr.type.shape):
            columns.append(attr.stored())
        else:
            return None
    count = max(map(len, columns)) if all(columns) else 0
    rows = list(zip(*[column if len(column) == count else [*column] * count for column in columns]))
    outcomes: dict[tuple[int, ...], list[int]] = {}
    for row in set(rows):
        if (where and not where(*row)) or (outcome := _run(op, row)) is None:
            return None
        outcomes[row] = outcome
    return [_attribute([outcomes[row][at] for row in rows], type) for at, type in enumerate(op.result_types)]


def _has_shape(type: Type, shape: tuple[int, ...]) -> bool:
    return isinstance(type, ShapedType) and type.shape == shape


def _run(op: ScalarOp, operands: Sequence[int]) -> list[int] | None:
    try:
        # Poison may be replaced by any value, so a broken promise is no reason to keep the op.
        results = op.run(operands, check_promises=False)
    except UndefinedBehaviorError:
        return None
    return [bits for bits in results if bits is not POISON] or None


def _attribute(elements: list[int], type: Type) -> Attribute:
    return DenseElements.of_raw(type, elements) if isinstance(type, ShapedType) else scalar_attr(elements[0], type)
