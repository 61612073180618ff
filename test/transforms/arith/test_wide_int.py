"""An emulated op gives what the wide one does: for all operands at small widths, and for a sample at 64 bits."""

import itertools
import random

import numpy as np
import pytest
from transforms.scalar_runs import assert_same, function_of, interpreted

from pyopt.dialects import arith
from pyopt.ir import FloatType

BINARY = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui", "shli", "shrui", "shrsi"]


def check(statement, arguments, result, half, rows):
    """Runs the op on scalars, and its emulation on one vector of all the rows. `$` marks the types."""
    wide, rows = f"i{2 * half}", list(rows)
    before = interpreted(function_of(statement.replace("$", "").replace("!", ""), arguments, result))
    pipeline = f"arith-emulate-wide-int{{widest-int-supported={half}}}"

    def split(bits, type):
        return [bits % (1 << half), bits >> half] if type == wide else bits

    def joined(datum):
        return datum[0] + (datum[1] << half) if result == wide and datum is not None else datum

    scalar = interpreted(function_of(statement.replace("$", "").replace("!", ""), arguments, result), pipeline)
    assert wide not in scalar.text.replace(f"_{wide}", "")

    def emulated(*row):
        return joined(
            scalar(*(np.array(split(*each), object) if each[1] == wide else each[0] for each in zip(row, arguments)))
        )

    assert_same(before, emulated, rows)
    some = [row for row in rows[:: len(rows) // 24 + 1] if before(*row) is not None]
    shaped = statement.replace("$", f"vector<{len(some)}x").replace("!", ">")
    types = [f"vector<{len(some)}x{type}>" for type in (*arguments, result)]
    columns = [np.array([split(bits, type) for bits in column], object) for column, type in zip(zip(*some), arguments)]
    lanes = interpreted(function_of(shaped, types[:-1], types[-1]), pipeline)(*columns)
    assert list(map(joined, lanes)) == [before(*row) for row in some]


def numbers(width, count=60):
    """All of them if they are few. Otherwise those near the ends and the middle, and some with long runs of bits."""
    if width <= 8:
        return list(range(1 << width))
    rng = random.Random(width)
    edges = [(base + step) % (1 << width) for base in (0, 1 << width // 2, 1 << width - 1) for step in (-1, 0, 1)]
    sparse = [sum(1 << at for at in rng.sample(range(width), 3)) for _ in range(count)]
    return edges + sparse + [rng.getrandbits(rng.randint(1, width)) for _ in range(count)]


@pytest.mark.parametrize("name", BINARY)
def test_arithmetic(name):
    check(f"%r = arith.{name} %a, %b : $i4!", ["i4", "i4"], "i4", 2, itertools.product(range(16), repeat=2))
    rights = [0, 1, 31, 32, 33, 63] if name.startswith("sh") else numbers(64, 0)
    check(f"%r = arith.{name} %a, %b : $i64!", ["i64", "i64"], "i64", 32, itertools.product(numbers(64, 2), rights))


@pytest.mark.parametrize("predicate", arith.INTEGER_PREDICATES)
def test_comparisons(predicate):
    check(f"%r = arith.cmpi {predicate}, %a, %b : $i4!", ["i4", "i4"], "i1", 2, itertools.product(range(16), repeat=2))


def test_select():
    rows = itertools.product((0, 1), range(16), (5, 10))
    check("%r = arith.select %a, %b, %c : $i1!, $i4!", ["i1", "i4", "i4"], "i4", 2, rows)


@pytest.mark.parametrize(
    ("name", "source", "target", "half"),
    [
        *((name, source, "i8", 4) for name in ("extsi", "extui") for source in ("i1", "i3", "i4")),
        *(("trunci", "i8", target, 4) for target in ("i3", "i4")),
        *(
            (name, *types, half)
            for name in ("index_cast", "index_castui")
            for half in (4, 32, 64)
            for types in itertools.permutations(("index", f"i{2 * half}"))
        ),
        *(
            (name, f"i{2 * half}", target, half)
            for name in ("uitofp", "sitofp")
            for half, target in [
                (4, "f16"),
                (4, "f8E4M3FN"),
                (8, "bf16"),
                (16, "f16"),
                (16, "bf16"),
                (32, "f32"),
                (32, "f64"),
            ]
        ),
    ],
)
def test_casts(name, source, target, half):
    width = 64 if source == "index" else int(source[1:])
    check(f"%r = arith.{name} %a : ${source}! to ${target}!", [source], target, half, zip(numbers(width)))


def test_a_float_is_rounded_once():
    ties = [(1 << 63) + (1 << 39) + 1, (1 << 40) + (1 << 16) + 1, (1 << 56) + (1 << 32) + 1, (1 << 56) + (3 << 32) - 1]
    check("%r = arith.uitofp %a : $i64! to $f32!", ["i64"], "f32", 32, zip(ties))


@pytest.mark.parametrize("name", ["fptoui", "fptosi"])
@pytest.mark.parametrize(("source", "half"), [("f8E4M3FN", 4), ("f8E4M3FN", 16), ("f16", 32), ("f32", 32), ("f64", 32)])
def test_from_floats(name, source, half):
    sizes = [0.0, 0.75, *(number * 1.25 for number in numbers(2 * half, 20))]
    rows = zip(dict.fromkeys(FloatType(source).format.encode(sign * size) for size in sizes for sign in (1, -1)))
    check(f"%r = arith.{name} %a : ${source}! to $i{2 * half}!", [source], f"i{2 * half}", half, rows)
