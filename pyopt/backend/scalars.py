"""Python numbers as the words that entries read and write. This much works without NumPy."""

import operator
import struct
from collections.abc import Sequence
from typing import Any

from pyopt.dialects.llvm import LLVMArrayType, LLVMPointerType, LLVMStructType
from pyopt.dialects.llvm.types import FLOAT_NAMES
from pyopt.ir.attributes import to_signed, wrap_integer
from pyopt.ir.interned import Type
from pyopt.ir.types import (
    ComplexType,
    FloatType,
    IntegerLikeType,
    IntegerType,
    ShapedType,
    UnrankedType,
    VectorType,
    i1,
    i64,
)

Scalar = bool | int | float | complex

_DOUBLE, _WORD = struct.Struct("d"), struct.Struct("q")


def is_scalar(type: Type) -> bool:
    if isinstance(type, ComplexType):
        return isinstance(type.element, FloatType) and type.element.name in FLOAT_NAMES
    return isinstance(type, IntegerLikeType | FloatType | LLVMPointerType)


def travels_as_double(type: Type) -> bool:
    """A float of any other format travels as its bits, since LLVM does not convert it."""
    return isinstance(type, FloatType) and type.name in FLOAT_NAMES and type.name != "bf16"


def word_count(type: Type) -> int:
    """The words that a value takes once it is lowered."""
    if isinstance(type, IntegerLikeType):
        return -(-type.bits // 64)
    if isinstance(type, ShapedType):
        return 0 if isinstance(type, VectorType) else 3 + 2 * type.rank
    if isinstance(type, ComplexType):
        return 2 * word_count(type.element)
    if isinstance(type, LLVMStructType):
        return sum(map(word_count, type.members))
    if isinstance(type, LLVMArrayType):
        return type.count * word_count(type.element)
    return 2 if isinstance(type, UnrankedType) else 1


def encode(value: Any, type: Type) -> Sequence[int]:
    """Raises TypeError for the wrong kind of number, and ValueError for an integer that does not fit."""
    if isinstance(type, FloatType | ComplexType):
        wanted = "a real" if isinstance(type, FloatType) else "a complex"
        if not isinstance(value, float) and not _is_number(value, isinstance(type, ComplexType)):
            raise TypeError(f"must be {wanted} number for {type}, not {value.__class__.__name__}")
        if isinstance(type, ComplexType):
            return [*encode(complex(value).real, type.element), *encode(complex(value).imag, type.element)]
        words: tuple[int] = _WORD.unpack(_DOUBLE.pack(float(value)))
        return words if travels_as_double(type) else [type.format.encode(float(value))]
    integer = type if isinstance(type, IntegerLikeType) else i64
    try:
        number = int(value) if _kind(value) == "b" else operator.index(value)
    except TypeError:
        raise TypeError(f"must be an integer for {type}, not {value.__class__.__name__}") from None
    least, greatest = bounds(integer)
    if not least <= number <= greatest:
        raise ValueError(f"is {number}, which does not fit in {type}")
    return [to_signed(number >> shift, 64) for shift in range(0, integer.bits, 64)]


def bounds(type: IntegerLikeType) -> tuple[int, int]:
    """A signless integer takes the numbers of both its signed and its unsigned reading."""
    signedness, count = type.signedness if isinstance(type, IntegerType) else "s", 1 << type.bits
    return 0 if signedness == "u" else -(count // 2), (count // 2 if signedness == "s" else count) - 1


def _kind(value: Any) -> str | None:
    """The kind of a NumPy scalar or array of rank 0."""
    return value.dtype.kind if getattr(value, "shape", None) == () else None


def _is_number(value: Any, may_be_complex: bool) -> bool:
    if isinstance(value, complex) or _kind(value) == "c":
        return may_be_complex
    return hasattr(value, "__float__") and getattr(value, "shape", ()) == ()


def decode(words: Sequence[int], type: Type) -> Scalar:
    if isinstance(type, FloatType):
        if not travels_as_double(type):
            return type.format.decode(words[0] % (1 << type.width))
        return float(_DOUBLE.unpack(_WORD.pack(words[0]))[0])
    if isinstance(type, ComplexType):
        return complex(decode(words[:1], type.element), decode(words[1:], type.element))
    number = words[0] if len(words) == 1 else sum(word % 2**64 << 64 * at for at, word in enumerate(words))
    if type is i1:
        return bool(number)
    return wrap_integer(number, type) if isinstance(type, IntegerLikeType) else number
