"""Does an op on narrow floats in a wider format, between an extension and a rounding."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from pyopt.dialects import arith, vector
from pyopt.ir import Builder, FloatType, Operation, Type, Value, element_type, with_element
from pyopt.rewrite.folding import folds_away
from pyopt.transforms.arith.contraction_bodies import is_in_named_contraction

_CONTRACT = frozenset({"contract"})
"""Lets `-canonicalize` drop a rounding that is extended again."""


def holds_all_of(wide: FloatType, narrow: FloatType) -> bool:
    """Whether an extension from one to the other is valid and exact."""
    big, small = wide.format, narrow.format
    has_range = big.max_exponent >= small.max_exponent
    has_depth = big.min_exponent - big.precision <= small.min_exponent - small.precision
    return big.width > small.width and big.precision >= small.precision and has_range and has_depth


class FloatWidener:
    """Each value is extended once, right after its definition. `warn` hears of the ops that must stay as they are."""

    def __init__(
        self, is_unsupported: Callable[[FloatType], bool], target: FloatType, warn: Callable[[Operation, str], None]
    ) -> None:
        self.is_unsupported, self.target, self.warn = is_unsupported, target, warn
        self._extended: dict[Value, Value] = {}

    def widen_all(self, ops: Iterable[Operation]) -> None:
        """The ops must come after those that define their operands. They fold first, while no cast is in the way."""
        for op in [op for op in ops if self._unsupported_in(op) and not folds_away(op)]:
            self._widen(op)

    def _unsupported_in(self, op: Operation) -> list[FloatType]:
        return [type for value in (*op.operands, *op.results) if (type := self._unsupported_element(value.type))]

    def _widen(self, op: Operation) -> None:
        if lossy := [type for type in self._unsupported_in(op) if not holds_all_of(self.target, type)]:
            self.warn(op, f"'{op.name}' stays in {lossy[0]}, which cannot be extended exactly to {self.target}")
            return
        if is_in_named_contraction(op):
            self.warn(op, f"'{op.name}' stays as it is in a named linalg op; run -linalg-generalize-named-ops first")
            return
        op.set_operands([self._extend(value) for value in op.operands])
        if isinstance(mask := op.parent_op, vector.MaskOp):  # Its region has no room for a rounding.
            self._retype(op, lambda result, type: result)
            op = mask
        builder = Builder().move_after(op)
        self._retype(op, lambda result, type: builder(arith.TruncFOp(result, type=type, fastmath=_CONTRACT)))

    def _unsupported_element(self, type: Type) -> FloatType | None:
        element = element_type(type)
        return element if isinstance(element, FloatType) and self.is_unsupported(element) else None

    def _widened(self, type: Type) -> Type:
        return with_element(type, self.target) if self._unsupported_element(type) else type

    def _extend(self, value: Value) -> Value:
        if (type := self._widened(value.type)) is value.type:
            return value
        if value not in self._extended:
            builder = Builder(loc=value.loc)
            builder.move_after_definition(value)
            self._extended[value] = builder(arith.ExtFOp(value, type=type, fastmath=_CONTRACT))
        return self._extended[value]

    def _retype(self, op: Operation, restore: Callable[[Value, Type], Value]) -> None:
        originals = op.results
        op.set_result_types([self._widened(type) for type in op.result_types])
        for original, result in zip(originals, op.results):
            original.replace_uses(result if result.type is original.type else restore(result, original.type))
