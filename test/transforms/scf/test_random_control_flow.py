"""Random loops, conditionals and index arithmetic compute what Python does, after each pass."""

import itertools
import random

import pytest

import pyopt
from pyopt.dialects import affine, scf
from pyopt.ir import verify
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.unrolling import unroll

ARGUMENTS = [(0, 0), (1, 7), (7, 1), (-5, 6), (9, -3), (4, 12)]
FUNCTIONS = 12


class Program:
    """Writes one function twice: as IR, and as Python."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), itertools.count()
        self.ir, self.python, self.depth = [], [], 1
        values = ["a", "b"]
        self.fill(values, 6)
        total = "a"
        for value in values[1:]:
            total = self.apply("(d0 * 3 + d1) mod 1009", [total, value])
        self.text = "\n".join(
            [f"func.func @f{seed}(%a: index, %b: index) -> index {{", *self.ir, f"return %{total} : index }}"]
        )
        scope = {}
        exec("\n".join(["def f(a, b):", *self.python, f" return {total}"]), scope)
        self.expected = scope["f"]

    def name(self):
        return f"v{next(self.numbers)}"

    def emit(self, ir, python="pass"):
        self.ir.append(ir)
        self.python.append(" " * self.depth + python)

    def define(self, ir, python):
        name = self.name()
        self.emit(f"%{name} = {ir}", f"{name} = {python}")
        return name

    def constant(self, low, high):
        number = self.random.randint(low, high)
        return self.define(f"arith.constant {number} : index", number)

    def apply(self, exprs, operands, op="apply"):
        python = (
            exprs.replace("mod", "%").replace("floordiv", "//").replace("d0", operands[0]).replace("d1", operands[1])
        )
        ir = f"affine.{op} affine_map<(d0, d1) -> ({exprs})>(%{operands[0]}, %{operands[1]})"
        return self.define(ir, python if op == "apply" else f"{op}({python})")

    def expr(self, depth=2):
        if depth == 0:
            return self.random.choice(["d0", "d1", str(self.random.randint(0, 5))])
        operator = self.random.choice(["+", "-", "*", "mod", "floordiv"])
        right = self.expr(depth - 1) if operator in "+-" else self.random.choice([2, 3, 4, 8])
        return f"({self.expr(depth - 1)} {operator} {right})"

    def pick(self, values, count=2):
        return [self.random.choice(values[-5:] if self.random.random() < 0.6 else values) for _ in range(count)]

    def bound(self, values):
        return self.constant(-2, 6) if self.random.random() < 0.5 else self.apply("d0 mod 9 - 2", self.pick(values))

    def fill(self, values, count):
        kinds = [self.arithmetic, self.digits] + [self.branch, self.loop, self.affine_loop, self.repeat] * (
            self.depth < 3
        )
        for _ in range(count):
            values += self.random.choice(kinds)(values)

    def body(self, values, targets, terminator="scf.yield"):
        self.depth += 1
        values = list(values)
        self.fill(values, self.random.randint(0, 2))
        x, y = self.pick(values)
        if self.random.random() < 0.7:
            x = self.apply("(d0 + d1 * 2) mod 97", [x, targets[0] if targets[0] in values else y])
        self.emit(f"{terminator} %{x}, %{y} : index, index }}", f"{', '.join(targets)} = {x}, {y}")
        self.depth -= 1

    def arithmetic(self, values):
        op = self.random.choice(["apply", "apply", "min", "max"])
        exprs = self.expr() if op == "apply" else f"{self.expr(1)}, {self.expr(1)}, d0"
        return [self.apply(exprs, self.pick(values), op)]

    def digits(self, values):
        whole = self.apply("d0 mod 24", self.pick(values))
        p, q, r = self.random.sample([2, 3, 4], 3)
        x, y, z = self.name(), self.name(), self.name()
        self.emit(
            f"%{x}, %{y}, %{z} = affine.delinearize_index %{whole} into ({p}, {q}, {r}) : index, index, index",
            f"{x}, {y}, {z} = {whole} // {q * r}, {whole} // {r} % {q}, {whole} % {r}",
        )
        first, last, size = self.random.choice([(x, y, q), (y, z, r), (z, y, q), (x, z, r)])
        joined = self.define(
            f"affine.linearize_index [%{first}, %{last}] by ({size}) : index", f"{first} * {size} + {last}"
        )
        return [y, joined]

    def branch(self, values):
        x, y = self.pick(values)
        test = self.define(f"arith.cmpi slt, %{x}, %{y} : index", f"{x} < {y}")
        found = []
        for _ in range(self.random.randint(1, 2)):
            results = [self.name(), self.name()]
            self.emit(f"%{results[0]}, %{results[1]} = scf.if %{test} -> (index, index) {{", f"if {test}:")
            self.body(values + found, results)
            self.emit("else {", "else:")
            self.body(values + found, results)
            found += results
        return found

    def counted(self, values, head, counter, trips, terminator):
        (x, y), (p, q), results = self.pick(values), (self.name(), self.name()), [self.name(), self.name()]
        self.emit("", f"{p}, {q} = {x}, {y}")
        carried = f"iter_args(%{p} = %{x}, %{q} = %{y}) -> (index, index)"
        self.emit(f"%{results[0]}, %{results[1]} = {head} {carried} {{", f"for {counter} in {trips}:")
        self.body([*values, counter, p, q], [p, q], terminator)
        self.emit("", f"{', '.join(results)} = {p}, {q}")
        return results

    def loop(self, values):
        i, low, high, step = self.name(), self.bound(values), self.bound(values), self.constant(1, 4)
        head = f"scf.for %{i} = %{low} to %{high} step %{step}"
        return self.counted(values, head, i, f"range({low}, {high}, {step})", "scf.yield")

    def affine_loop(self, values):
        i, low, step = self.name(), self.random.randint(-2, 4), self.random.randint(1, 4)
        high = self.random.choice([self.random.randint(0, 8), "b"])
        head = f"affine.for %{i} = {low} to {'%b' if high == 'b' else high} step {step}"
        return self.counted(values, head, i, f"range({low}, {high}, {step})", "affine.yield")

    def repeat(self, values):
        """A while loop that counts down, and hands its arguments on in another order."""
        (x, y), start, zero = self.pick(values), self.bound(values), self.constant(0, 0)
        n, p, q, m, s, t, test, *results = (self.name() for _ in range(10))
        types = "index, index, index"
        self.emit("", f"{m}, {s}, {t} = {start}, {x}, {y}")
        self.emit(
            f"%{results[0]}, %{results[1]}, %{results[2]} = scf.while (%{n} = %{start}, %{p} = %{x}, %{q} = %{y}) "
            f": ({types}) -> ({types}) {{ %{test} = arith.cmpi sgt, %{n}, %{zero} : index "
            f"scf.condition(%{test}) %{p}, %{n}, %{q} : {types} }} do {{ ^bb0(%{s}: index, %{m}: index, %{t}: index):",
            f"while {m} > 0:",
        )
        self.depth += 1
        fewer = self.apply("d0 - 1", [m, m])
        u, v = self.pick([x, y, s, t, self.apply("(d0 + d1) mod 97", [s, m])])
        self.emit(f"scf.yield %{fewer}, %{u}, %{v} : {types} }}", f"{m}, {s}, {t} = {fewer}, {u}, {v}")
        self.depth -= 1
        self.emit("", f"{', '.join(results)} = {s}, {m}, {t}")
        return self.random.sample(results, 2)


def parse(seeds):
    programs = {seed: Program(seed) for seed in seeds}
    return pyopt.parse("\n".join(program.text for program in programs.values())), programs


def check(module, programs):
    compiled = pyopt.jit(module, optimization=0)
    for (seed, program), arguments in itertools.product(programs.items(), ARGUMENTS):
        assert getattr(compiled, f"f{seed}")(*arguments) == program.expected(*arguments), program.text


@pytest.mark.parametrize(
    "pipeline",
    [
        "lower-affine,convert-scf-to-cf",
        "canonicalize",
        "lower-affine,convert-scf-to-cf,canonicalize",
        "scf-for-loop-peeling",
        "scf-for-loop-peeling{peel-front=true}",
    ],
)
def test_passes_keep_the_values(pipeline, seeds=range(FUNCTIONS)):
    module, programs = parse(seeds)
    pyopt.run_passes(module, pipeline)
    check(module, programs)


@pytest.mark.parametrize("factor", [2, 3])
def test_unrolling_keeps_the_values(factor, seeds=range(FUNCTIONS)):
    module, programs = parse(seeds)
    for op in module.walk(children_first=True):
        if isinstance(op, scf.ForOp | affine.AffineForOp):
            unroll(op, factor, Rewriter())
    verify(module)
    check(module, programs)


def test_canonicalizing_twice_equals_once(seeds=range(FUNCTIONS)):
    module, _ = parse(seeds)
    pyopt.run_passes(module, "canonicalize")
    once = str(module)
    pyopt.run_passes(module, "canonicalize")
    assert str(module) == once
