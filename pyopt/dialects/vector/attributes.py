"""The dialect's enumerations."""

from __future__ import annotations

from pyopt.define import Enum, EnumAttr
from pyopt.ir import FloatType, IntegerLikeType, Operation, Type

_FLOAT_KINDS = ("minnumf", "maxnumf", "minimumf", "maximumf")
_INTEGER_KINDS = ("minui", "minsi", "maxui", "maxsi", "and", "or", "xor")


class CombiningKindAttr(EnumAttr, name="vector.kind"):
    """How a reduction joins two elements."""

    cases = ("add", "mul", *_INTEGER_KINDS, *_FLOAT_KINDS)


class IteratorTypeAttr(EnumAttr, name="vector.iterator_type"):
    """Whether a loop of a contraction indexes the result or is reduced."""

    cases = ("parallel", "reduction")


class PrintPunctuationAttr(EnumAttr, name="vector.punctuation"):
    """What `vector.print` writes after its value."""

    cases = ("no_punctuation", "newline", "comma", "open", "close")


KIND = Enum(CombiningKindAttr)


def supports_kind(kind: str, element: Type) -> bool:
    if isinstance(element, FloatType):
        return kind not in _INTEGER_KINDS
    return isinstance(element, IntegerLikeType) and kind not in _FLOAT_KINDS


def verify_kind(op: Operation, kind: str, element: Type) -> None:
    if not supports_kind(kind, element):
        raise op.error(f"unsupported reduction type '{element}' for kind '{kind}'")
