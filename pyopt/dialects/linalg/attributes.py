"""The dialect's enumerations."""

from __future__ import annotations

from pyopt.define import EnumAttr

PARALLEL, REDUCTION = "parallel", "reduction"
SIGNED, UNSIGNED = "cast_signed", "cast_unsigned"


class IteratorTypeAttr(EnumAttr, name="linalg.iterator_type"):
    """Whether a loop's trips are independent, or combine into one element."""

    cases = (PARALLEL, REDUCTION)


class TypeFnAttr(EnumAttr, name="linalg.type_fn"):
    """How integers are read when an input is cast to the output's type."""

    cases = (SIGNED, UNSIGNED)


class UnaryFnAttr(EnumAttr, name="linalg.unary_fn"):
    """A scalar function of one float."""

    cases = (
        "exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "square", "tanh", "erf",
    )  # fmt: skip


class BinaryFnAttr(EnumAttr, name="linalg.binary_fn"):
    """A scalar function of two numbers."""

    cases = (
        "add", "sub", "mul", "div", "div_unsigned", "max_signed", "min_signed", "max_unsigned", "min_unsigned", "powf",
    )  # fmt: skip


class TernaryFnAttr(EnumAttr, name="linalg.ternary_fn"):
    """A scalar function of three values."""

    cases = ("select",)


class ElementwiseKindAttr(EnumAttr, name="linalg.elementwise_kind"):
    """Any of the scalar functions."""

    cases = (*UnaryFnAttr.cases, *BinaryFnAttr.cases, *TernaryFnAttr.cases)


def arity(function: str) -> int:
    return 1 if function in UnaryFnAttr.cases else 2 if function in BinaryFnAttr.cases else 3
