import math
import operator
import random
from fractions import Fraction

import pytest

from pyopt.ir.float_text import parse_float, spell_float
from pyopt.ir.floats import FORMATS, FloatFormat

F16, F32, F64, F80, F128 = (FORMATS[name] for name in ("f16", "f32", "f64", "f80", "f128"))
every_format = pytest.mark.parametrize("format", FORMATS.values(), ids=str)
small_formats = pytest.mark.parametrize("format", [f for f in FORMATS.values() if f.width <= 8], ids=str)


def exact(format, bits):
    return Fraction(*format.to_ratio(bits))


def finite_samples(format, count):
    rng = random.Random(format.name)
    leading_bit = 1 << 63 if format is F80 else 0
    samples = (rng.getrandbits(format.width) | leading_bit for _ in range(count))
    return [bits for bits in samples if format.is_finite(bits)]


@pytest.mark.parametrize(
    ("name", "largest", "least", "nan"),
    [
        ("f16", 65504, 2**-24, 0x7E00),
        ("bf16", 255 * 2**120, 2**-133, 0x7FC0),
        ("tf32", 2047 * 2**117, 2**-136, 0x3FE00),
        ("f8E5M2", 57344, 2**-16, 0x7E),
        ("f8E4M3", 240, 2**-9, 0x7C),
        ("f8E3M4", 15.5, 2**-6, 0x78),
        ("f8E4M3FN", 448, 2**-9, 0x7F),
        ("f8E5M2FNUZ", 57344, 2**-17, 0x80),
        ("f8E4M3FNUZ", 240, 2**-10, 0x80),
        ("f8E4M3B11FNUZ", 30, 2**-13, 0x80),
        ("f6E3M2FN", 28, 2**-4, None),
        ("f6E2M3FN", 7.5, 2**-3, None),
        ("f4E2M1FN", 6, 0.5, None),
    ],
)
def test_range(name, largest, least, nan):
    format = FORMATS[name]
    assert (format.decode(format.largest()), format.decode(1)) == (largest, least)
    assert (format.nan if format.has_nan else None) == nan


def test_formats_that_lack_special_values():
    no_infinity, no_nan, one_zero = FORMATS["f8E4M3FN"], FORMATS["f4E2M1FN"], FORMATS["f8E4M3FNUZ"]
    assert no_infinity.decode(no_infinity.encode(464.0)) == 448
    assert no_infinity.is_nan(no_infinity.encode(465.0))
    assert no_nan.decode(no_nan.encode(-1e9)) == -6
    assert one_zero.encode(-0.0) == one_zero.encode(-1e-9) == one_zero.negate(0) == 0


def test_exponent_only_format():
    format = FORMATS["f8E8M0FNU"]
    assert [format.encode(x) for x in (0.0, 1.0, 2.9, 3.0, 2.0**127, -1.0)] == [0, 127, 128, 129, 254, 255]
    assert format.decode(0) == 2**-127
    assert math.isnan(format.decode(255))


def test_f80_stores_its_leading_bit():
    assert F80.encode(-1.0) == 0xBFFF_8000_0000_0000_0000
    assert F80.infinity() == 0x7FFF_8000_0000_0000_0000
    assert F80.is_nan(0x3FFF_0000_0000_0000_0001)
    assert F80.to_ratio(1) == (1, 2**16445)


@small_formats
def test_rounding_between_neighbours(format):
    for low in range(format.largest()):
        a, b = exact(format, low), exact(format, low + 1)
        even = low + 1 if low % 2 or format.precision == 1 else low
        for share, nearest in ((Fraction(1, 3), low), (Fraction(1, 2), even), (Fraction(2, 3), low + 1)):
            ratio = (a + (b - a) * share).as_integer_ratio()
            assert format.from_ratio(*ratio) == nearest
            assert format.from_ratio(*ratio, rounding="to_nearest_away") == low + (share >= 0.5)
            assert format.from_ratio(*ratio, rounding="upward") == low + 1
            assert format.from_ratio(*ratio, rounding="downward") == low
            assert format.from_ratio(*ratio, rounding="toward_zero") == low


def test_directed_rounding_of_negative_and_huge_values():
    assert F16.decode(F16.from_ratio(-2049, 1, rounding="downward")) == -2050
    assert F16.decode(F16.from_ratio(-2049, 1, rounding="upward")) == -2048
    assert F16.from_ratio(10**9, 1, rounding="toward_zero") == F16.largest()
    assert F16.from_ratio(-(10**9), 1, rounding="upward") == F16.largest(negative=True)
    assert F16.from_ratio(-(10**9), 1, rounding="downward") == F16.infinity(negative=True)


def test_an_integer_is_rounded_once():
    assert F32.decode(F32.from_int(2**60 + 2**36 + 1)) == 2**60 + 2**37


@pytest.mark.parametrize("format", [F16, F32, F64], ids=str)
def test_exact_arithmetic_agrees_with_the_hardware(format):
    slow = FloatFormat("slow", format.width, format.precision, format.min_exponent)
    special = [format.encode(x) for x in (0.0, -0.0, 1.0, -1.0, math.inf, -math.inf, math.nan)]
    values = [*special, 1, format.largest(), *finite_samples(format, 25)]
    for a in values:
        for b in values:
            for operation in ("add", "subtract", "multiply", "divide"):
                assert getattr(slow, operation)(a, b) == getattr(format, operation)(a, b)
            x, y = format.decode(a), format.decode(b)
            assert format.compare(a, b) == (None if math.isnan(x) or math.isnan(y) else (x > y) - (x < y))
            if math.isfinite(x) and abs(y) > 0:
                assert format.remainder(a, b) == format.encode(math.fmod(x, y))
        if format.decode(a) >= 0:
            assert format.sqrt(a) == format.encode(math.sqrt(format.decode(a)))


@pytest.mark.parametrize("format", [F80, F128], ids=str)
def test_wide_arithmetic_is_within_half_a_unit(format):
    a, b = format.from_ratio(1, 3), format.from_ratio(-22, 7)
    for ours, true in ((format.add, operator.add), (format.multiply, operator.mul), (format.divide, operator.truediv)):
        expected = true(exact(format, a), exact(format, b))
        assert abs(exact(format, ours(a, b)) / expected - 1) <= Fraction(1, 2**format.precision)


def test_fma_rounds_once():
    a, b = F32.encode(1 + 2**-23), F32.encode(1 - 2**-23)
    assert F32.decode(F32.fma(a, b, F32.encode(-1.0))) == -(2**-46)
    assert F32.fma(F32.largest(), F32.largest(), F32.infinity(negative=True)) == F32.infinity(negative=True)
    assert F32.fma(F32.encode(-0.0), a, F32.encode(-0.0)) == F32.encode(-0.0)
    assert F32.fma(F32.encode(-0.0), a, 0) == 0


def test_nan_results():
    one = F32.encode(1.0)
    assert F32.subtract(one, 0xFF800001) == 0xFFC00001
    assert F32.multiply(0x7FC00002, 0xFFC00003) == 0x7FC00002
    assert F32.divide(0, 0) == F32.remainder(one, 0) == F32.sqrt(F32.negate(one)) == 0x7FC00000


def test_convert_reports_loss():
    assert F64.convert(F64.encode(1.5), F16) == (0x3E00, True)
    assert F64.convert(F64.encode(0.1), F32) == (0x3DCCCCCD, False)
    assert F64.convert(F64.encode(1e10), F16) == (0x7C00, False)
    assert F16.convert(0x7E01, F32) == (0x7FC02000, True)
    assert F16.convert(0x7C01, F32) == (0x7FC02000, False)
    assert F16.convert(0x8000, FORMATS["f8E5M2FNUZ"]) == (0, False)
    assert FORMATS["f8E8M0FNU"].convert(0xFF, F32)[0] == F32.nan


@pytest.mark.parametrize(
    ("name", "literal", "spelled"),
    [
        ("f32", "1.0", "1.000000e+00"),
        ("f32", "-0.0", "-0.000000e+00"),
        ("f32", "0.33333333333", "0.333333343"),
        ("f32", "1.0e-5", "9.99999974E-6"),
        ("f32", "1234.567", "1234.56702"),
        ("f32", "16777216.0", "0x4B800000"),
        ("f32", "1.0e39", "0x7F800000"),
        ("f64", "0.7", "0.69999999999999996"),
        ("f64", "1.0e-300", "1.000000e-300"),
        ("f64", "0.0012345678", "0.0012345678000000001"),
        ("bf16", "0.1", "1.000980e-01"),
    ],
)
def test_spelling(name, literal, spelled):
    assert spell_float(FORMATS[name], parse_float(FORMATS[name], literal)) == spelled


@every_format
def test_spelling_round_trips(format):
    for bits in finite_samples(format, 60):
        text = spell_float(format, bits)
        assert (int(text, 16) if text.startswith("0x") else parse_float(format, text)) == bits


@pytest.mark.parametrize("format", [F80, F128], ids=str)
def test_wide_literals_are_exact(format):
    assert parse_float(format, "-0.1") == format.from_ratio(-1, 10)
    assert parse_float(format, "2.5E+500") == format.from_int(25 * 10**499)
    tie = f"{2**format.precision + 1}." + "0" * 50_000
    assert exact(format, parse_float(format, tie)) == 2**format.precision
    assert exact(format, parse_float(format, tie + "1")) == 2**format.precision + 2


@pytest.mark.parametrize("format", [F32, F80, F128], ids=str)
def test_huge_exponents(format):
    assert parse_float(format, "1.0e" + "9" * 5000) == format.infinity()
    assert parse_float(format, "-1.0e-999999999") == format.encode(-0.0)
    assert parse_float(format, "0.0e999999999") == 0
    assert parse_float(format, "0." + "0" * 99_999 + "1e100000") == format.encode(1.0)
