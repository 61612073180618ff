"""Prints pyopt/schedule/polynomials/coefficients.py: weighted least-squares fits at Chebyshev nodes, in 90 digits."""

import struct
import textwrap
from collections.abc import Callable
from typing import NamedTuple

import mpmath as mp

mp.mp.dps = 90
NODES = 200
PRECISION = {32: 24, 64: 53}
ERF_CENTRE = 2
ERF_END = {32: 4, 64: 6}
ERFC_END = {32: 10.25, 64: 27.5}


class Fit(NamedTuple):
    meaning: str
    function: Callable
    interval: tuple
    degree: int
    weight: Callable = lambda x: 1
    is_double: bool = False
    """Whether it is evaluated in f64 whatever the result's type."""

    def numbers(self, width):
        low, high = self.interval
        nodes = [(low + high + (high - low) * mp.cos(mp.pi * (at + 0.5) / NODES)) / 2 for at in range(NODES)]
        weights = [self.weight(x) for x in nodes]
        powers = mp.matrix([[w * x**power for power in range(self.degree + 1)] for x, w in zip(nodes, weights)])
        wanted = mp.matrix([w * self.function(x) for x, w in zip(nodes, weights)])
        solution = mp.lu_solve(powers.T * powers, powers.T * wanted)
        return tuple(literal(factor, 64 if self.is_double else width) for factor in solution)


class Parts(NamedTuple):
    """A constant as a sum of floats, with this many significant bits in each."""

    meaning: str
    constant: object
    bits: tuple

    def numbers(self, width):
        parts, rest = [], self.constant
        for bits in self.bits:
            with mp.workprec(bits):
                parts.append(+rest)
            rest -= parts[-1]
        return tuple(literal(part, width) for part in parts)


def literal(number, width):
    return float(f"{struct.unpack('f', struct.pack('f', float(number)))[0]:.9g}") if width == 32 else float(number)


def tail(function):
    """For an odd function of slope 1: (f(x) - x) / x^3, in z = x^2."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def scaled_erfc(q):
    x = ERF_CENTRE * (1 + q) / (1 - q)
    return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x) - 1


def tables(width):
    def by_width(single, double):
        return single if width == 32 else double

    def itself(z):
        return z

    def exp2_tail(r):
        return mp.expm1(r * mp.ln2) / r

    full, short = PRECISION[width], by_width(12, 32)
    halves, half_ln2 = (-0.5, 0.5), mp.ln2 / 2 * 1.001
    log_range = 0, ((mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)) ** 2 * 1.001
    angles = 0, (mp.pi / 4 * by_width(1.02, 1.001)) ** 2
    atanh_tail, end = tail(mp.atanh), mp.mpf(ERFC_END[width])
    return {
        "LN2": Parts("Its first part is short, so that its product with an exponent is exact.", +mp.ln2, (short, full)),
        "LOG10_2": Parts("Likewise.", mp.log10(2), (short, full)),
        "LOG2_E": Parts("In two parts.", 1 / mp.ln2, (full, full)),
        "LOG10_E": Parts("In two parts.", 1 / mp.ln10, (full, full)),
        "TWO_THIRDS": Parts("In two parts.", mp.mpf(2) / 3, (full, full)),
        "HALF_PI": Parts("In three parts.", mp.pi / 2, (full,) * 3),
        "HALF_PI_SHORT": Parts("In parts that multiply exactly without an FMA.", mp.pi / 2, (*[full // 2] * 3, full)),
        "EXP": Fit(
            "(e^r - 1 - r) / r^2, for |r| up to ln(2) / 2.",
            lambda r: (mp.expm1(r) - r) / r**2,
            (-half_ln2, half_ln2),
            by_width(4, 10),
        ),
        "EXP2": Fit("(2^r - 1) / r, for |r| up to 1/2.", exp2_tail, halves, by_width(5, 10), abs),
        "SINH": Fit("(sinh(x) - x) / x^3, in x^2, for |x| up to 1.", tail(mp.sinh), (0, 1), by_width(2, 6), itself),
        "LOG": Fit("(2 atanh(s) - 2s) / s^3, in s^2.", lambda z: 2 * atanh_tail(z), log_range, by_width(2, 6), itself),
        "POWER_LOG": Fit(
            "In s^2. For f32, 2 atanh(s) / (s ln(2)). For f64, (2 atanh(s) - 2s - 2s^3 / 3) / s^5.",
            by_width(lambda z: 2 * (1 + z * atanh_tail(z)) / mp.ln2, lambda z: (2 * atanh_tail(z) - mp.mpf(2) / 3) / z),
            log_range,
            by_width(4, 7),
            by_width(lambda z: 1, lambda z: z * z),
            is_double=True,
        ),
        **by_width({"POWER_EXP2": Fit("As EXP2, in f64 for a result in f32.", exp2_tail, halves, 5, abs, True)}, {}),
        "SIN": Fit("(sin(r) - r) / r^3, in r^2, for |r| up to pi / 4.", tail(mp.sin), angles, by_width(2, 5), itself),
        "COS": Fit(
            "(cos(r) - 1 + r^2 / 2) / r^4, likewise.",
            lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
            angles,
            by_width(2, 5),
            lambda z: z * z,
        ),
        "ATAN": Fit("(atan(x) - x) / x^3, in x^2, for |x| up to 1.", tail(mp.atan), (0, 1), by_width(7, 19), itself),
        "ASIN": Fit("(asin(x) - x) / x^3, in x^2, for |x| to 1/2.", tail(mp.asin), (0, 0.25), by_width(4, 11), itself),
        "ERF_NEAR": Fit(
            "erf(x) / x - 1, in x^2, for |x| up to 1.", lambda z: mp.erf(z**0.5) / z**0.5 - 1, (0, 1), by_width(6, 12)
        ),
        "ERF_FAR": Fit(
            "log(erfc(x)), in x - ERF_CENTRE, from x = 1 to ERF_END, where erf(x) rounds to 1.",
            lambda t: mp.log(mp.erfc(t + ERF_CENTRE)),
            (1 - ERF_CENTRE, ERF_END[width] - ERF_CENTRE),
            by_width(6, 17),
            lambda t: mp.erfc(t + ERF_CENTRE),
        ),
        **by_width(
            {
                "ERF_WHOLE": Fit(
                    "log2(erfc(x)) / x, from x = 0 to ERF_END.",
                    lambda x: mp.log(mp.erfc(x), 2) / x,
                    (0, ERF_END[32]),
                    6,
                    lambda x: x * mp.erfc(x),
                )
            },
            {},
        ),
        **by_width({"ERF_EXP2": Fit("As EXP2, with fewer digits.", exp2_tail, halves, 4, abs)}, {}),
        "ERFC": Fit(
            "erfc(x) exp(x^2) (1 + 2x) - 1, in (x - ERF_CENTRE) / (x + ERF_CENTRE), from x = 0 to ERFC_END.",
            scaled_erfc,
            (-1, (end - ERF_CENTRE) / (end + ERF_CENTRE)),
            by_width(9, 24),
        ),
    }


if __name__ == "__main__":
    print('"""Constants and polynomials by float width, lowest power first. Made by tools/fit_polynomials.py."""\n')
    print(f"ERF_CENTRE = {ERF_CENTRE}\nERF_END = {ERF_END}\nERFC_END = {ERFC_END}\n\n# fmt: off")
    by_width = {width: tables(width) for width in PRECISION}
    for name, table in by_width[32].items():
        print(f"{name}: dict[int, tuple[float, ...]] = {{")
        for width in (width for width in PRECISION if name in by_width[width]):
            line = f"{width}: {by_width[width][name].numbers(width)},"
            print(textwrap.fill(line, 120, initial_indent=" " * 4, subsequent_indent=" " * 9, break_on_hyphens=False))
        print(f'}}\n"""{table.meaning}"""\n')
    print("# fmt: on")
