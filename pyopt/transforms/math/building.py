"""What the expansions of math ops share."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from pyopt.dialects import arith
from pyopt.dialects.arith.folding import has_known_shape
from pyopt.dialects.arith.scalar import float_format
from pyopt.ir import (
    Builder,
    Operation,
    Type,
    Value,
    bf16,
    bit_width,
    element_type,
    f16,
    f32,
    f64,
    with_element,
)
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.arith.formulas import Formula, Term


class TypedFormula(Formula):
    """Each number in it is a constant of one type. Calling it applies an op."""

    __call__ = Formula.apply

    def __init__(self, builder: Builder, type: Type) -> None:
        super().__init__(builder)
        self.type = type

    def value(self, term: Term) -> Value:
        return term if isinstance(term, Value) else arith.constant(self.builder, term, self.type)

    def values(self, *terms: Term) -> list[Value]:
        return list(map(self.value, terms))

    @property
    def precision(self) -> int:
        return float_format(self.type).precision

    def widened(self) -> TypedFormula:
        """For steps whose errors are magnified, which 16 bits are too few for."""
        return TypedFormula(self.builder, with_element(self.type, f32)) if bit_width(self.type) < 32 else self

    def cast(self, value: Value) -> Value:
        return arith.convert(self.builder, value, self.type)


def expands(
    kind: type[Operation], elements: tuple[Type, ...] = (f16, bf16, f32, f64)
) -> Callable[[Callable[..., Value]], Pattern]:
    """Makes a pattern of `function(formula, *operands)`, for the types whose constants it can write and rely on."""

    def declare(function: Callable[..., Value]) -> Pattern:
        @wraps(function)
        def expand(op: Any, rewriter: Rewriter) -> bool:
            type = op.result.type
            if element_type(type) not in elements or not has_known_shape(type):
                return False
            return rewriter.replace(op, function(TypedFormula(rewriter, type), *op.operands))

        return pattern(kind)(expand)

    return declare
