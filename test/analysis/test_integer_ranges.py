"""Every number that a program computes lies in the range that is found for it."""

import itertools
import random

import numpy as np
import pytest

import pyopt
from pyopt import IntegerRangeAnalysis
from pyopt.dialects import func, scf

BINARY = ["addi", "subi", "muli", "andi", "ori", "minsi", "maxsi", "minui", "maxui"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def ranges_of_results(text):
    module = pyopt.parse(text)
    facts = IntegerRangeAnalysis().solve(module)
    return [facts.get(value) for value in list(module.find(func.ReturnOp))[-1].operands]


def random_statement(rng, name, names):
    a, b, c = (rng.choice(names[-5:]) for _ in range(3))
    constant = f"{name}k = arith.constant {rng.choice([1, 3, 7, 12, 100, -1, -5, -128, 127])} : i8\n"
    return constant + rng.choice(
        [
            f"{name} = arith.{rng.choice(BINARY)} {a}, {b} : i8",
            f"{name} = arith.{rng.choice([*BINARY, 'remui'])} {a}, {name}k : i8",
            f"{name} = arith.{rng.choice(['andi', 'remui'])} {a}, {name}k : i8",
            f"{name}c = arith.cmpi {rng.choice(PREDICATES)}, {a}, {b} : i8\n{name} = arith.select {name}c, {c}, {name}k : i8",
            f"{name}c = arith.cmpi {rng.choice(PREDICATES)}, {a}, {name}k : i8\n{name} = arith.{rng.choice(['extsi', 'extui'])} {name}c : i1 to i8",
            f"{name}t = arith.trunci {a} : i8 to i3\n{name} = arith.{rng.choice(['extsi', 'extui'])} {name}t : i3 to i8",
            f"{name} = scf.for {name}i = %zero to %three step %one iter_args({name}x = {a}) -> i8 : i8 {{\n"
            f"{name}y = arith.{rng.choice(BINARY)} {name}x, {rng.choice([b, f'{name}i'])} : i8\nscf.yield {name}y : i8 }}",
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_ranges_hold_in_every_run(seed):
    rng, names, lines = random.Random(seed), ["%x", "%y"], []
    for number in range(60):
        lines.append(random_statement(rng, f"%v{number}", names if number % 12 else names[:2]))
        names.append(f"%v{number}")
    types = ", ".join(["i8"] * len(names))
    constants = [f"%{name} = arith.constant {n} : i8" for name, n in (("zero", 0), ("one", 1), ("three", 3))]
    body = "\n".join([*constants, *lines, f"return {', '.join(names)} : {types}"])
    text = f"func.func @f(%x: i8, %y: i8) -> ({types}) {{\n{body}\n}}"
    ranges, function = ranges_of_results(text), pyopt.jit(text, optimization=0).f
    assert sum(len(each) < 256 for each in ranges) > 10
    runs = np.array([function(x, y) for x, y in itertools.product(range(-128, 128, 3), [-128, -7, -1, 0, 1, 6, 127])])
    for name, numbers, least, most in zip(names, ranges, runs.min(0), runs.max(0)):
        assert int(least) in numbers and int(most) in numbers, name


def test_ranges_follow_calls_and_skip_dead_branches():
    assert ranges_of_results("""
    func.func private @low(%x: i32) -> i32 {
      %mask = arith.constant 15 : i32
      %low = arith.andi %x, %mask : i32
      return %low : i32
    }
    func.func @f(%x: i32) -> i32 {
      %limit = arith.constant 16 : i32
      %low = call @low(%x) : (i32) -> i32
      %fits = arith.cmpi slt, %low, %limit : i32
      %result = scf.if %fits -> i32 { scf.yield %low : i32 } else { scf.yield %x : i32 }
      return %result : i32
    }""") == [range(16)]


def test_a_range_that_keeps_growing_is_given_up():
    assert ranges_of_results("""
    func.func @f(%n: i64) -> i64 {
      %one = arith.constant 1 : i64
      %sum = scf.for %i = %one to %n step %one iter_args(%x = %one) -> i64 : i64 {
        %next = arith.addi %x, %one : i64
        scf.yield %next : i64
      }
      return %sum : i64
    }""") == [range(-(2**63), 2**63)]


@pytest.mark.parametrize(
    ("loop", "start", "end", "step", "wanted"),
    [
        ("scf.for", 3, 127, 1, range(3, 127)),
        ("scf.for", 0, 100, 28, range(100)),
        ("scf.for", 0, 127, 100, range(-128, 127)),
        ("scf.for", 0, 9, "unknown", range(-128, 9)),
        ("scf.for unsigned", 100, -56, 1, range(-128, 128)),
    ],
)
def test_a_counter_that_may_wrap_around_has_no_least_value(loop, start, end, step, wanted):
    module = pyopt.parse(f"""
    func.func @f(%unknown: i8) {{
      %start = arith.constant {start} : i8
      %end = arith.constant {end} : i8
      {"" if step == "unknown" else f"%{step} = arith.constant {step} : i8"}
      {loop} %i = %start to %end step %{step} : i8 {{}}
      return
    }}""")
    assert IntegerRangeAnalysis().solve(module)[next(module.find(scf.ForOp)).induction_variable] == wanted
