"""Every float format of MLIR, with correctly rounded arithmetic on bit patterns."""

from __future__ import annotations

import math
from struct import Struct
from typing import Literal

Rounding = Literal["to_nearest_even", "to_nearest_away", "downward", "upward", "toward_zero"]

Specials = Literal["ieee", "nan_is_all_ones", "nan_is_negative_zero", "finite"]
"""Which bit patterns a format spends on values that are not numbers. Only "ieee" has infinities."""


class FloatFormat:
    """A binary float format. Its values are bit patterns, so NaN payloads and wide significands survive. MLIR: APFloat.

    A result that a format lacks is replaced: an infinity by NaN, or failing that by the largest number, and
    NaN by zero. Check `has_nan` and `has_infinity` where that matters.
    """

    def __init__(self, name: str, width: int, precision: int, min_exponent: int, specials: Specials = "ieee") -> None:
        self.name = name
        self.width = width
        self.precision = precision
        self.min_exponent = min_exponent
        self.has_infinity = specials == "ieee"
        self.has_nan = specials != "finite"
        self.has_negative_zero = specials != "nan_is_negative_zero"
        self._specials = specials
        self._sign = 1 << width - 1
        self._fraction_bits = precision - 1
        self._quiet = 1 << self._fraction_bits >> 1
        # A magnitude is the exponent field and the fraction. Consecutive numbers have consecutive magnitudes.
        self._largest = self._all_ones() - {"ieee": 1 << self._fraction_bits, "nan_is_all_ones": 1}.get(specials, 0)
        self.max_exponent = self._split(self._largest)[1] + self._fraction_bits

    def __repr__(self) -> str:
        return self.name

    # Layout

    def _all_ones(self) -> int:
        return self._sign - 1

    def _magnitude(self, bits: int) -> int:
        return bits & ~self._sign

    def _pack(self, negative: bool, magnitude: int) -> int:
        return magnitude | self._sign if negative and (magnitude or self.has_negative_zero) else magnitude

    def _split(self, magnitude: int) -> tuple[int, int]:
        steps = max((magnitude >> self._fraction_bits) - 1, 0)
        return magnitude - (steps << self._fraction_bits), self.min_exponent - self._fraction_bits + steps

    def _join(self, significand: int, exponent: int) -> int:
        return (exponent + self._fraction_bits - self.min_exponent << self._fraction_bits) + significand

    def decompose(self, bits: int) -> tuple[int, int]:
        """The `(significand, exponent)` of a finite value: its absolute value is `significand * 2**exponent`."""
        return self._split(self._magnitude(bits))

    # Special values

    def is_nan(self, bits: int) -> bool:
        if not self.has_negative_zero:
            return bits == self._sign
        return self._magnitude(bits) > self._largest + self.has_infinity

    def is_infinite(self, bits: int) -> bool:
        return self.has_infinity and self._magnitude(bits) == self._largest + 1

    def is_finite(self, bits: int) -> bool:
        return self._magnitude(bits) <= self._largest if self.has_negative_zero else bits != self._sign

    def is_zero(self, bits: int) -> bool:
        return bits == 0 or (bits == self._sign and self.has_negative_zero)

    def is_negative(self, bits: int) -> bool:
        """Whether the sign bit is set, as it is in -0.0."""
        return bool(bits & self._sign)

    def negate(self, bits: int) -> int:
        return bits ^ self._sign if self.has_negative_zero or self._magnitude(bits) else bits

    @property
    def nan(self) -> int:
        """The quiet NaN that invalid operations give."""
        return self._nan(False, 0)

    def _nan(self, negative: bool, payload: int) -> int:
        if self._specials == "ieee":
            return self._pack(negative, self._largest + 1 | self._quiet | payload)
        if self._specials == "nan_is_all_ones":
            return self._pack(negative, self._largest + 1)
        return self._sign if self.has_nan else 0

    def infinity(self, negative: bool = False) -> int:
        if self.has_infinity:
            return self._pack(negative, self._largest + 1)
        return self._nan(negative, 0) if self.has_nan else self.largest(negative)

    def largest(self, negative: bool = False) -> int:
        return self._pack(negative, self._largest)

    # Conversions

    def from_ratio(
        self, numerator: int, denominator: int, negative_zero: bool = False, rounding: Rounding = "to_nearest_even"
    ) -> int:
        """`numerator / denominator`, rounded once. `negative_zero` is the sign to use if the numerator is 0."""
        if not numerator:
            return self._pack(negative_zero, 0)
        negative = (numerator < 0) != (denominator < 0)
        numerator, denominator = abs(numerator), abs(denominator)
        leading = numerator.bit_length() - denominator.bit_length()
        if numerator << max(-leading, 0) < denominator << max(leading, 0):
            leading -= 1
        exponent = max(leading, self.min_exponent) - self._fraction_bits
        denominator <<= max(exponent, 0)
        significand, rest = divmod(numerator << max(-exponent, 0), denominator)
        outward = rounding == ("downward" if negative else "upward")
        if rounding == "to_nearest_even":
            significand += 2 * rest + (significand & 1) > denominator
        elif rounding == "to_nearest_away":
            significand += 2 * rest >= denominator
        elif outward and rest:
            significand += 1
        magnitude = self._join(significand, exponent)
        if magnitude <= self._largest:
            return self._pack(negative, magnitude)
        return self.infinity(negative) if outward or rounding.startswith("to_nearest") else self.largest(negative)

    def to_ratio(self, bits: int) -> tuple[int, int]:
        """A finite value in lowest terms. The denominator is a power of two."""
        significand, exponent = self.decompose(bits)
        if not significand:
            return 0, 1
        if bits & self._sign:
            significand = -significand
        if exponent >= 0:
            return significand << exponent, 1
        common = min((significand & -significand).bit_length() - 1, -exponent)
        return significand >> common, 1 << -exponent - common

    def from_int(self, n: int) -> int:
        return self.from_ratio(n, 1)

    def encode(self, x: float) -> int:
        """The value nearest to `x`, with ties to even."""
        if x and math.isfinite(x):
            return self.from_ratio(*x.as_integer_ratio())
        return F64.convert(F64.encode(x), self)[0]

    def decode(self, bits: int) -> float:
        """The nearest Python float, which is exact for all formats but f80 and f128."""
        if self.width > 64 or not self.is_finite(bits):
            return F64.decode(self.convert(bits, F64)[0])
        size = math.ldexp(*self.decompose(bits))
        return -size if bits & self._sign else size

    def convert(
        self, bits: int, target_format: FloatFormat, rounding: Rounding = "to_nearest_even"
    ) -> tuple[int, bool]:
        """The value in another format, and whether nothing was lost. A signaling NaN turns quiet, which is a loss."""
        negative = self.is_negative(bits)
        if self.is_nan(bits):
            payload = self._magnitude(bits) & (1 << self._fraction_bits) - 1
            moved, lost = divmod(payload << target_format._fraction_bits, 1 << self._fraction_bits)
            exact = not lost if target_format.has_infinity else target_format.has_nan and not self.has_infinity
            signaling = self.has_infinity and not payload & self._quiet
            return target_format._nan(negative and self.has_negative_zero, moved), exact and not signaling
        if self.is_infinite(bits):
            return target_format.infinity(negative), target_format.has_infinity
        ratio = self.to_ratio(bits)
        result = target_format.from_ratio(*ratio, negative, rounding)
        same_sign = target_format.is_negative(result) == negative
        return result, same_sign and target_format.is_finite(result) and target_format.to_ratio(result) == ratio

    # Arithmetic, rounded to nearest with ties to even

    def _first_nan(self, *operands: int) -> int | None:
        """An operation on NaNs gives the first of them, made quiet."""
        for bits in operands:
            if self.is_nan(bits):
                return bits | self._quiet if self.has_infinity else bits
        return None

    def add(self, a: int, b: int) -> int:
        return self._add(a, b, negate_b=False)

    def subtract(self, a: int, b: int) -> int:
        return self._add(a, b, negate_b=True)

    def _add(self, a: int, b: int, negate_b: bool) -> int:
        if (nan := self._first_nan(a, b)) is not None:
            return nan
        a_negative, b_negative = self.is_negative(a), self.is_negative(b) != negate_b
        if self.is_infinite(b):
            return self.nan if self.is_infinite(a) and a_negative != b_negative else self.infinity(b_negative)
        if self.is_infinite(a):
            return a
        (p, q), (r, s) = self.to_ratio(a), self.to_ratio(b)
        return self.from_ratio(p * s + (-r if negate_b else r) * q, q * s, a_negative and b_negative)

    def multiply(self, a: int, b: int) -> int:
        if (nan := self._first_nan(a, b)) is not None:
            return nan
        negative = self.is_negative(a ^ b)
        if self.is_infinite(a) or self.is_infinite(b):
            return self.nan if self.is_zero(a) or self.is_zero(b) else self.infinity(negative)
        (p, q), (r, s) = self.to_ratio(a), self.to_ratio(b)
        return self.from_ratio(p * r, q * s, negative)

    def divide(self, a: int, b: int) -> int:
        if (nan := self._first_nan(a, b)) is not None:
            return nan
        negative = self.is_negative(a ^ b)
        if self.is_infinite(b):
            return self.nan if self.is_infinite(a) else self._pack(negative, 0)
        if self.is_infinite(a) or self.is_zero(b):
            return self.nan if self.is_zero(a) else self.infinity(negative)
        (p, q), (r, s) = self.to_ratio(a), self.to_ratio(b)
        return self.from_ratio(p * s, q * r, negative)

    def remainder(self, a: int, b: int) -> int:
        """C's `fmod`: the result has the sign of `a`."""
        if (nan := self._first_nan(a, b)) is not None:
            return nan
        if self.is_infinite(a) or self.is_zero(b):
            return self.nan
        if self.is_infinite(b):
            return a
        (p, q), (r, s) = self.to_ratio(a), self.to_ratio(b)
        rest = abs(p * s) % abs(r * q)
        return self.from_ratio(-rest if p < 0 else rest, q * s, self.is_negative(a))

    def fma(self, a: int, b: int, c: int) -> int:
        """`a * b + c`, rounded once."""
        if not (self.is_finite(a) and self.is_finite(b)):
            return self.add(self.multiply(a, b), c)
        if not self.is_finite(c):
            return self.add(c, c)
        (p, q), (r, s), (t, u) = self.to_ratio(a), self.to_ratio(b), self.to_ratio(c)
        return self.from_ratio(p * r * u + t * q * s, q * s * u, self.is_negative((a ^ b) & c))

    def sqrt(self, a: int) -> int:
        if (nan := self._first_nan(a)) is not None:
            return nan
        if self.is_negative(a) and not self.is_zero(a):
            return self.nan
        if self.is_zero(a) or self.is_infinite(a):
            return a
        numerator, denominator = self.to_ratio(a)
        guard_bits = self.precision + 2
        square = numerator * denominator << 2 * guard_bits
        root = math.isqrt(square)
        # One more bit records that the root is inexact, so that it is never taken for a tie.
        return self.from_ratio(2 * root + (root * root != square), denominator << guard_bits + 1)

    def compare(self, a: int, b: int) -> int | None:
        """-1, 0 or 1 as `a` is less than, equal to or greater than `b`; None if either is NaN."""
        if self.is_nan(a) or self.is_nan(b):
            return None
        x = -self._magnitude(a) if a & self._sign else self._magnitude(a)
        y = -self._magnitude(b) if b & self._sign else self._magnitude(b)
        return (x > y) - (x < y)


class _NativeFormat(FloatFormat):
    """A format that `struct` packs, so that finite results can come from Python's own arithmetic.

    Rounding to a double first is harmless for + - * /, since 53 >= 2 * precision + 2 for the narrower formats.
    """

    def __init__(self, name: str, width: int, precision: int, min_exponent: int, code: str) -> None:
        super().__init__(name, width, precision, min_exponent)
        self._struct = Struct("<" + code)

    def encode(self, x: float) -> int:
        if x != x and self.width < 64:
            return super().encode(x)
        try:
            return int.from_bytes(self._struct.pack(x), "little")
        except OverflowError:
            return self.infinity(x < 0)

    def decode(self, bits: int) -> float:
        x: float = self._struct.unpack(bits.to_bytes(self._struct.size, "little"))[0]
        return super().decode(bits) if x != x and self.width < 64 else x

    def add(self, a: int, b: int) -> int:
        result = self.decode(a) + self.decode(b)
        return self.encode(result) if result == result else super().add(a, b)

    def subtract(self, a: int, b: int) -> int:
        result = self.decode(a) - self.decode(b)
        return self.encode(result) if result == result else super().subtract(a, b)

    def multiply(self, a: int, b: int) -> int:
        result = self.decode(a) * self.decode(b)
        return self.encode(result) if result == result else super().multiply(a, b)

    def divide(self, a: int, b: int) -> int:
        divisor = self.decode(b)
        result = self.decode(a) / divisor if divisor else math.nan
        return self.encode(result) if result == result else super().divide(a, b)


class _X87Format(FloatFormat):
    """f80, which stores the leading bit of its significand. A normal exponent without that bit is a NaN."""

    _LEADING = 1 << 63

    def _all_ones(self) -> int:
        return (self._sign >> 1) - 1

    def _magnitude(self, bits: int) -> int:
        exponent, fraction = (bits & ~self._sign) >> 64, bits & self._LEADING - 1
        if bits & self._LEADING:
            return max(exponent, 1) << 63 | fraction
        return self._largest + 1 | (fraction or self._quiet) if exponent else fraction

    def _pack(self, negative: bool, magnitude: int) -> int:
        exponent, fraction = divmod(magnitude, self._LEADING)
        return super()._pack(negative, exponent << 64 | self._LEADING | fraction if exponent else fraction)


class _PowerOfTwoFormat(FloatFormat):
    """An exponent alone. With no zero and no sign, zero becomes the least value and a negative number NaN."""

    def __init__(self, name: str, width: int, min_exponent: int) -> None:
        # Laid out as a format one bit wider whose sign is never set.
        super().__init__(name, width + 1, 1, min_exponent, "nan_is_all_ones")
        self.width = width

    def _pack(self, negative: bool, magnitude: int) -> int:
        return self._all_ones() if negative and magnitude else magnitude

    def _split(self, magnitude: int) -> tuple[int, int]:
        return 1, self.min_exponent + magnitude

    def _join(self, significand: int, exponent: int) -> int:
        return max(exponent - self.min_exponent + significand - 1, 0)

    def is_zero(self, bits: int) -> bool:
        return False

    def negate(self, bits: int) -> int:
        return self.nan


F64 = _NativeFormat("f64", 64, 53, -1022, "d")

FORMATS: dict[str, FloatFormat] = {
    each.name: each
    for each in (
        _NativeFormat("f16", 16, 11, -14, "e"),
        _NativeFormat("f32", 32, 24, -126, "f"),
        F64,
        _X87Format("f80", 80, 64, -16382),
        FloatFormat("f128", 128, 113, -16382),
        FloatFormat("bf16", 16, 8, -126),
        FloatFormat("tf32", 19, 11, -126),
        FloatFormat("f8E5M2", 8, 3, -14),
        FloatFormat("f8E4M3", 8, 4, -6),
        FloatFormat("f8E3M4", 8, 5, -2),
        FloatFormat("f8E4M3FN", 8, 4, -6, "nan_is_all_ones"),
        FloatFormat("f8E5M2FNUZ", 8, 3, -15, "nan_is_negative_zero"),
        FloatFormat("f8E4M3FNUZ", 8, 4, -7, "nan_is_negative_zero"),
        FloatFormat("f8E4M3B11FNUZ", 8, 4, -10, "nan_is_negative_zero"),
        _PowerOfTwoFormat("f8E8M0FNU", 8, -127),
        FloatFormat("f6E3M2FN", 6, 3, -2, "finite"),
        FloatFormat("f6E2M3FN", 6, 4, 0, "finite"),
        FloatFormat("f4E2M1FN", 4, 2, 0, "finite"),
    )
}
