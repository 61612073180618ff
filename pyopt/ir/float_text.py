"""Decimal float literals: reading them, and spelling them as MLIR does."""

from __future__ import annotations

from functools import lru_cache

from pyopt.ir.floats import FloatFormat

_DECISIVE_DIGITS = 12_000
"""No f128 and no midpoint of two has more significant digits, so later ones only break ties."""
_DECIMAL_RANGE = 5_000
"""Every format overflows above 10 to this power and underflows below its inverse."""
_DIGITS_AT_ONCE = 600
"""Python may refuse to convert a longer string to an int."""


def parse_float(format: FloatFormat, text: str) -> int:
    """The bits of a decimal literal. As in MLIR it is read as an f64 first, but f80 and f128 are read exactly."""
    if format.width <= 64:
        return format.encode(float(text))
    negative = text.startswith("-")
    mantissa, _, exponent_text = text.lstrip("-").lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    # `float` reads an exponent of any length, and is exact for those that matter.
    leading = int(max(-_DECIMAL_RANGE, min(float(exponent_text or 0) + len(digits) - len(fraction), _DECIMAL_RANGE)))
    digits = digits.rstrip("0")
    if len(digits) > _DECISIVE_DIGITS:
        digits = digits[:_DECISIVE_DIGITS] + "1"
    value = 0
    for start in range(0, len(digits), _DIGITS_AT_ONCE):
        chunk = digits[start : start + _DIGITS_AT_ONCE]
        value = value * 10 ** len(chunk) + int(chunk)
    exponent = leading - len(digits)
    value *= 10 ** max(exponent, 0)
    return format.from_ratio(-value if negative else value, 10 ** max(-exponent, 0), negative)


@lru_cache(maxsize=4096)
def spell_float(format: FloatFormat, bits: int) -> str:
    """Six digits if they identify the value, else as many as the format may need, else the bits in hexadecimal."""
    if not format.is_finite(bits):
        return f"0x{bits:X}"
    sign = "-" if format.is_negative(bits) else ""
    numerator, denominator = format.to_ratio(bits)
    if not numerator:
        return sign + "0.000000e+00"
    places = denominator.bit_length() - 1
    scaled = abs(numerator) * 5**places  # n / 2**k == n * 5**k / 10**k
    digits, leading = _round_to_digits(scaled, -places, 6)
    short = f"{sign}{digits[0]}.{digits[1:]:0<6}e{leading:+03}"
    if parse_float(format, short) == bits:
        return short
    enough = 2 + format.precision * 59 // 196
    digits, leading = _round_to_digits(scaled, -places, enough)
    padding = leading + 1 - len(digits)
    if leading < -3 or padding > 3 or leading >= enough:
        return f"{sign}{digits[0]}.{digits[1:] or 0}E{leading:+}"
    if padding >= 0:
        return f"0x{bits:X}"  # Without a point it would be read as an integer.
    if leading < 0:
        return f"{sign}0.{'0' * (-leading - 1)}{digits}"
    return f"{sign}{digits[: leading + 1]}.{digits[leading + 1 :]}"


def _round_to_digits(value: int, exponent: int, count: int) -> tuple[str, int]:
    """At most `count` digits of `value * 10**exponent`, and the power of ten of the first.

    LLVM first cuts off the digits that it estimates to be surplus (196/59 is about log2(10)), and only rounds
    if too many are left. That is why 0.7 is spelled 0.69999999999999996.
    """
    surplus = max(value.bit_length() - (count * 196 + 58) // 59, 0) * 59 // 196
    digits = str(value // 10**surplus)
    leading = exponent + surplus + len(digits) - 1
    if len(digits) > count:
        digits = str(int(digits[:count]) + (digits[count] >= "5"))
        leading += len(digits) - count
    return digits.rstrip("0"), leading
