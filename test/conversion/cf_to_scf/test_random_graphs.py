"""Any graph of branches, reducible or not, computes the same once it is lifted."""

import random

import pytest

import pyopt
from pyopt.dialects.cf.ops import Jump
from pyopt.interpreter.console import Console
from pyopt.interpreter.machine import Machine


def function(seed):
    """Each block mixes its number into a state. The fuel makes sure that it ends."""
    choice, count = random.Random(seed), 2 + seed % 7
    lines = ["func.func @f(%x: i32) -> i32 {", *(f"%c{n} = arith.constant {n} : i32" for n in range(32))]
    lines.append("cf.br ^b0(%x, %c20 : i32, i32)")
    for at in range(count):
        jumps = [f"^b{choice.randrange(count)}(%t{at}, %g{at} : i32, i32)" for _ in range(3)]
        earlier = choice.choice([f"%s{at}", "%t0"] if at else ["%x"])  # The first block dominates the others.
        lines += [
            f"^b{at}(%s{at}: i32, %f{at}: i32):",
            f"%m{at} = arith.muli %s{at}, %c31 : i32  %a{at} = arith.addi %m{at}, %c{at} : i32",
            f"%h{at} = arith.shrui {earlier}, %c2 : i32  %t{at} = arith.xori %a{at}, %h{at} : i32",
            f"%g{at} = arith.subi %f{at}, %c1 : i32  %e{at} = arith.cmpi eq, %g{at}, %c0 : i32",
            f"%k{at} = arith.remui %t{at}, %c3 : i32  %b{at} = arith.cmpi eq, %k{at}, %c0 : i32",
            f"cf.cond_br %e{at}, ^out{at}, ^on{at}",
            f"^out{at}: return %t{at} : i32",
            f"^on{at}:",
            choice.choice(
                [
                    f"cf.br {jumps[0]}",
                    f"cf.cond_br %b{at}, {jumps[0]}, {jumps[1]}",
                    f"cf.cond_br %b{at}, {jumps[0]}, {jumps[1]}",
                    f"cf.switch %k{at} : i32, [default: {jumps[0]}, 0: {jumps[1]}, 1: {jumps[2]}]",
                ]
            ),
        ]
    return "\n".join([*lines, "}"])


def results(module):
    return [Machine(Console(print)).call(module.walk()[1], [x]) for x in range(6)]


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_lifting_keeps_the_results(first):
    for seed in range(first, first + 30):
        module = pyopt.parse(function(seed))
        expected = results(module)
        pyopt.run_passes(module, "lift-cf-to-scf")
        assert not list(module.find(Jump)) and results(module) == expected, seed
