"""Prints pyopt/schedule/coefficients.py: weighted least-squares fits at Chebyshev nodes, in 60 digits."""

import struct

import mpmath as mp

mp.mp.dps = 60
NODES = 200
ERF_CENTRE = 2


def fit(function, weight, low, high, degree, single):
    nodes = [(low + high + (high - low) * mp.cos(mp.pi * (at + 0.5) / NODES)) / 2 for at in range(NODES)]
    powers = mp.matrix([[weight(x) * x**power for power in range(degree + 1)] for x in nodes])
    wanted = mp.matrix([weight(x) * function(x) for x in nodes])
    solution = map(float, mp.lu_solve(powers.T * powers, powers.T * wanted))
    return tuple(float(f"{struct.unpack('f', struct.pack('f', c))[0]:.9g}") if single else c for c in solution)


def fits(single):
    half_ln2, root2 = mp.log(2) / 2 * 1.001, mp.sqrt(2)
    most_z = ((root2 - 1) / (root2 + 1)) ** 2 * 1.001
    erf_end = 4 if single else 6
    return {
        "EXP": fit(lambda r: (mp.expm1(r) - r) / r**2, lambda r: 1, -half_ln2, half_ln2, 4 if single else 10, single),
        "LOG": fit(
            lambda z: (2 * mp.atanh(z**0.5) / z**0.5 - 2) / z, lambda z: z, 0, most_z, 2 if single else 6, single
        ),
        "ERF_NEAR": fit(lambda z: mp.erf(z**0.5) / z**0.5 - 1, lambda z: 1, 0, 1, 6 if single else 12, single),
        "ERF_FAR": fit(
            lambda t: mp.log(mp.erfc(t + ERF_CENTRE)),
            lambda t: mp.erfc(t + ERF_CENTRE),
            1 - ERF_CENTRE,
            erf_end - ERF_CENTRE,
            6 if single else 17,
            single,
        ),
    }


MEANINGS = {
    "EXP": "(e^r - 1 - r) / r^2, for |r| up to ln(2) / 2.",
    "LOG": "(2 atanh(s) / s - 2) / z, in z = s^2.",
    "ERF_NEAR": "erf(x) / x - 1, in x^2, for |x| up to 1.",
    "ERF_FAR": "log(erfc(x)), in x - ERF_CENTRE, from x = 1 until erf(x) rounds to 1.",
}

if __name__ == "__main__":
    print('"""Polynomials by float width, lowest power first. Made by tools/fit_polynomials.py."""\n')
    print(f"ERF_CENTRE = {ERF_CENTRE}\n")
    singles, doubles = fits(True), fits(False)
    for name, meaning in MEANINGS.items():
        print(f'{name} = {{32: {singles[name]}, 64: {doubles[name]}}}\n"""{meaning}"""\n')
