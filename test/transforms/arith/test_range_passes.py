"""The passes that act on ranges leave each value that was defined as it was."""

import itertools
import random

import pytest
from transforms.scalar_runs import assert_same, function_of, interpreted

from pyopt.dialects import arith

OPS = [
    "addi",
    "subi",
    "muli",
    "shli",
    "shrui",
    "shrsi",
    "divui",
    "divsi",
    "ceildivui",
    "ceildivsi",
    "floordivsi",
    "remui",
    "remsi",
    "andi",
    "ori",
    "xori",
    "maxsi",
    "maxui",
    "minsi",
    "minui",
]
NARROWING = "arith-int-range-narrowing{int-bitwidths-supported=2,3,4,6}"


def random_operand(rng, name):
    """An i8 that is made from an argument of 3 bits."""
    return f"""%{name}1 = arith.{rng.choice(["extsi", "extui"])} %{name} : i3 to i8
        %{name}2 = arith.constant {rng.choice([0, 0, 0, 1, 4, -4, -1, 5])} : i8
        %{name}3 = arith.{rng.choice(["addi", "addi", "minsi", "maxsi", "minui"])} %{name}1, %{name}2 : i8
    """


def random_function(rng, name):
    if name in arith.INTEGER_PREDICATES:
        statement, result = f"%r = arith.cmpi {name}, %a3, %b3 : i8", "i1"
    else:
        flags = rng.choice(["", "overflow<nsw>", "overflow<nuw>"]) if name in OPS[:4] else ""
        statement, result = f"%r = arith.{name} %a3, %b3 {flags} : i8", "i8"
    return function_of(random_operand(rng, "a") + random_operand(rng, "b") + statement, ["i3", "i3"], result)


@pytest.mark.parametrize("name", [*OPS, *arith.INTEGER_PREDICATES])
def test_values_stay(name):
    rng, narrowed = random.Random(name), 0
    for _ in range(16):
        text = random_function(rng, name)
        before = interpreted(text)
        wanted = {row: before(*row) for row in itertools.product(range(8), repeat=2)}
        if set(wanted.values()) == {None}:
            continue
        for pipeline in "int-range-optimizations", "arith-unsigned-when-equivalent", NARROWING:
            after = interpreted(text, pipeline)
            if after.text != before.text:
                assert_same(lambda *row, wanted=wanted: wanted[row], after, wanted)
        narrowed += not any(name in line and line.endswith(": i8") for line in after.text.splitlines())
    assert narrowed
