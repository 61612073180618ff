"""Softmaxes, norms, searches, lookups and masks of random shapes at -O3, against -O0."""

import platform
import random

import numpy as np
import pytest
from schedule.test_against_numpy import SEEDS, Case

import pyopt

CPUS = [None, "x86-64-v3", "x86-64"] if platform.machine() == "x86_64" else [None]
DTYPES = {"f16": "e", "f32": "f", "f64": "d", "i1": "?", "i8": "b", "i32": "i", "i64": "l"}
SIZES = [0, 1, 2, 3, 7, 16, 17, 40, 64, 65, 100, 128, 197, 300, 1000, 5003]
LOWEST = {"f16": "0xFC00", "f32": "0xFF800000", "f64": "0xFFF0000000000000"}


class Rows(Case):
    """Some of its loops are reduced, and the others are `kept`."""

    tolerance = 0

    def __init__(self, rng):
        self.letters = "abcd"[: rng.randint(1, 4)]
        super().__init__(rng, self.letters)
        self.sizes = {letter: rng.choice(SIZES[rng.random() < 0.8 :]) for letter in self.letters}
        while np.prod([max(size, 1) for size in self.sizes.values()]) > 200_000:
            self.sizes[rng.choice(self.letters)] = rng.choice(SIZES[1:7])
        reduced = self.letters[-1] if rng.random() < 0.5 else rng.sample(self.letters, min(2, len(self.letters)))
        self.kept = "".join(letter for letter in self.letters if letter not in reduced)
        self.numbers = np.random.default_rng(rng.getrandbits(32))

    def shape(self, letters):
        return [self.sizes[letter] for letter in letters]

    def given(self, letters, element, array):
        self.arrays.append(np.asarray(array).astype(DTYPES[element]))
        self.parameters.append(f"%p{len(self.parameters)}: {self.type(letters, element)}")
        return f"%p{len(self.parameters) - 1}", letters, element

    def normal(self, letters, element="f32"):
        return self.given(letters, element, self.numbers.standard_normal(self.shape(letters)))

    def awkward(self, letters, element):
        """With many ties, zeros of both signs, and a few infinities and NaNs of both signs."""
        shape, top = self.shape(letters), self.rng.choice([-3, 0, 1, 100])
        x = np.asarray(self.numbers.integers(top - self.rng.choice([2, 100]), top + 1, shape), float)
        if element[0] == "f":
            x = np.where((x == 0) & (self.numbers.random(shape) < self.rng.choice([0.5, 0.99])), -0.0, x)
            rare = self.numbers.choice([np.nan, -np.nan, np.inf, -np.inf], shape)
            x = np.where(self.numbers.random(shape) < self.rng.choice([0, 0.0005, 0.01]), rare, x)
        return self.given(letters, element, x * self.rng.choice([1, -1]))

    def map(self, letters, ins, body, element="f32"):
        return self.generic(letters, ins, self.empty(letters, element), body)

    def reduce(self, ins, start, body, element="f32"):
        return self.generic(self.letters, ins, self.filled(self.kept, start, element), body)

    def close(self, result):
        self.tolerance = 1e-3
        return self.finish(result, None)


def softmax(case):
    every, x = case.letters, case.normal(case.letters)
    top = case.reduce([x], LOWEST["f32"], "%y = arith.maximumf %x0, %acc : f32")
    lower = case.map(every, [x, top], "%y = arith.subf %x0, %x1 : f32")
    powers = case.map(every, [lower], "%y = math.exp %x0 : f32")
    sums = case.reduce([powers], "0.0", "%y = arith.addf %x0, %acc : f32")
    if case.rng.random() < 0.4:
        logarithms = case.map(case.kept, [sums], "%y = math.log %x0 : f32")
        return case.close(case.map(every, [lower, logarithms], "%y = arith.subf %x0, %x1 : f32"))
    shares = case.map(every, [powers, sums], "%y = arith.divf %x0, %x1 : f32")
    below = case.map(every, [x], "%c = arith.constant 2.0 : f32\n%y = arith.cmpf olt, %x0, %c : f32", "i1")
    all_below = case.reduce([below], "1", "%y = arith.andi %x0, %acc : i1", "i1")
    return case.close(case.map(every, [all_below, x, shares], "%y = arith.select %x0, %x1, %x2 : f32"))


def norm(case):
    every, x = case.letters, case.normal(case.shuffled(case.letters))
    wide = case.map(every, [x], "%y = arith.extf %x0 : f32 to f64", "f64")
    sums = case.reduce([wide], "0.0", "%y = arith.addf %x0, %acc : f64", "f64")
    means = case.map(case.kept, [sums], "%n = arith.constant 99.0 : f64\n%y = arith.divf %x0, %n : f64", "f64")
    centred = case.map(every, [wide, means], "%y = arith.subf %x0, %x1 : f64", "f64")
    squares = case.reduce([centred], "1.0", "%s = arith.mulf %x0, %x0 : f64\n%y = arith.addf %s, %acc : f64", "f64")
    scales = case.map(case.kept, [squares], "%s = arith.truncf %x0 : f64 to f32\n%y = math.rsqrt %s : f32")
    body = "%s = arith.mulf %x0, %x1 : f32\n%y = arith.mulf %s, %x2 : f32"
    scaled = case.map(every, [x, scales, case.normal(case.rng.choice(every))], body)
    if case.rng.random() < 0.3:
        init = case.normal(case.kept)
        return case.close(case.generic(every, [scaled], init, "%y = arith.maximumf %x0, %acc : f32"))
    return case.close(scaled)


def extreme(case):
    element, kind = case.rng.choice(list(LOWEST)), case.rng.choice(["maximumf", "minimumf"])
    x, init = case.awkward(case.letters, element), case.awkward(case.kept, element)
    return case.finish(case.generic(case.letters, [x], init, f"%y = arith.{kind} %x0, %acc : {element}"), None)


SEARCHES = [
    "%top = arith.maximumf %x, %best : T \n %wins = arith.cmpf ogt, %x, %best : T",
    "%top = arith.minimumf %best, %x : T \n %wins = arith.cmpf ole, %x, %best : T",
    "%wins = arith.cmpf olt, %x, %best : T \n %top = arith.select %wins, %x, %best : T",
    """%more = arith.cmpf ugt, %x, %best : T \n %sane = arith.cmpf ord, %best, %best : T
       %wins = arith.andi %more, %sane : i1 \n %top = arith.select %wins, %x, %best : T""",
    """%more = arith.cmpf ogt, %best, %x : T \n %nan = arith.cmpf une, %best, %best : T
       %stays = arith.ori %more, %nan : i1 \n %top = arith.select %stays, %best, %x : T
       %tie = arith.cmpf oeq, %best, %x : T \n %first = arith.cmpi slt, %at, %here : i64
       %keeps = arith.andi %tie, %first : i1 \n %loses = arith.ori %stays, %keeps : i1
       %true = arith.constant true \n %wins = arith.xori %loses, %true : i1""",
    "%top = arith.maxsi %x, %best : T \n %wins = arith.cmpi sge, %x, %best : T",
]


def search(case):
    body = case.rng.choice(SEARCHES)
    element = case.rng.choice(["i8", "i32"] if "maxsi" in body else list(LOWEST))
    every, kept = case.letters, case.kept
    x, best, at = case.awkward(every, element), case.awkward(kept, element), case.filled(kept, "0", "i64")
    maps = ", ".join(f"affine_map<({', '.join(every)}) -> ({', '.join(each)})>" for each in (every, kept, kept))
    kinds = ", ".join('"parallel"' if loop in kept else '"reduction"' for loop in every)
    types = f"{case.type(kept, element)}, {case.type(kept, 'i64')}"
    case.lines.append(f"""%tops, %places = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
        ins({x[0]} : {case.type(every, element)}) outs({best[0]}, {at[0]} : {types}) {{
      ^bb0(%x: {element}, %best: {element}, %at: i64):
        %i = linalg.index {len(every) - 1} : index
        %here = arith.index_cast %i : index to i64
        {body.replace(": T", f": {element}")}
        %place = arith.select %wins, %here, %at : i64
        linalg.yield %top, %place : {element}, i64
      }} -> ({types})""")
    return case.finish(("%places", kept, "i64") if case.rng.random() < 0.7 else ("%tops", kept, element), None)


def lookup(case):
    """The table has a row for each number, or a column."""
    every, last, element = case.letters, case.letters[-1], case.rng.choice(["f32", "f32", "i1", "f64"])
    case.sizes["v"] = 11
    by = case.rng.choice([every, every[:-1], every[:-1], last])
    ids = case.given(by, "i64", case.numbers.integers(0, 11, case.shape(by)))
    layout = case.shuffled("v" + last)
    table = case.given(layout, element, case.numbers.integers(0, 3, case.shape(layout)))
    finish = case.rng.choice(["arith.ori %e, %e"] if element == "i1" else ["arith.negf %e", "math.exp %e"])
    body = f"""%v = arith.index_cast %x0 : i64 to index
        %{last} = linalg.index {len(every) - 1} : index
        %count = arith.constant 11 : index
        %fits = arith.cmpi ult, %v, %count : index
        cf.assert %fits, "no such row"
        %e = tensor.extract {table[0]}[%{layout[0]}, %{layout[1]}] : {case.type(layout, element)}
        %r = {finish} : {element}"""
    if element != "i1" and case.rng.random() < 0.3:
        return case.close(
            case.reduce([ids, case.normal(every)], "0.0", f"{body}\n%y = arith.addf %r, %acc : {element}", element)
        )
    identity = "arith.ori" if element == "i1" else "arith.addf"
    return case.close(case.map(every, [ids], f"{body}\n%y = {identity} %r, %r : {element}", element))


def masks(case):
    every, kind = case.letters, case.rng.choice(["andi", "ori", "xori", "addi", "maxui"])
    density = case.rng.choice([0.002, 0.5, 0.998])
    a, b = (
        case.given(letters, "i1", case.numbers.random(case.shape(letters)) < density)
        for letters in (case.shuffled(every), case.rng.choice([every, every[:-1], every[-1]]))
    )
    both = case.map(every, [a, b], "%y = arith.andi %x0, %x1 : i1", "i1")
    if case.rng.random() < 0.5:
        return case.finish(
            case.reduce([both], str(int(kind == "andi")), f"%y = arith.{kind} %x0, %acc : i1", "i1"), None
        )
    chosen = case.map(every, [both, case.normal(every), case.normal("")], "%y = arith.select %x0, %x1, %x2 : f32")
    return case.finish(case.rng.choice([both, chosen]), None)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make", [softmax, norm, extreme, search, lookup, masks])
def test_random_shapes(make, seed):
    rng = random.Random(seed)
    cases = [make(Rows(rng)) for _ in range(3)]
    text = "".join(case.text(f"f{at}") for at, case in enumerate(cases))
    plain, tuned = pyopt.jit(text, optimization=0), pyopt.jit(text, cpu=CPUS[seed % len(CPUS)], threads=1 + seed % 2)
    for at, case in enumerate(cases):
        wanted, got = (each[f"f{at}"](*case.arrays) for each in (plain, tuned))
        np.testing.assert_allclose(got, wanted, rtol=case.tolerance, atol=case.tolerance / 10, err_msg=case.text("f"))
        if not case.tolerance:
            assert np.array_equal(np.signbit(got) | np.isnan(got), np.signbit(wanted) | np.isnan(wanted))


def test_division_by_a_sum_at_the_ends_of_the_range():
    case = Rows(random.Random(0))
    case.letters, case.kept, case.sizes, case.dynamic = "ab", "a", {"a": 6, "b": 32}, set()
    x = case.given("ab", "f32", np.outer([1e-44, 1e-40, 1e37, 0, np.inf, 3e38], np.ones(32)))
    sums = case.reduce([x], "0.0", "%y = arith.addf %x0, %acc : f32")
    case.finish(case.map("ab", [x, sums], "%y = arith.divf %x0, %x1 : f32"), None)
    wanted = np.outer([1 / 32, 1 / 32, 1 / 32, np.nan, np.nan, 0], np.ones(32))
    np.testing.assert_allclose(pyopt.jit(case.text("f")).f(*case.arrays), wanted, rtol=2e-7)


@pytest.mark.parametrize("bad", [0, 17, 36])
def test_an_assertion_fails_before_its_load(bad):
    function = pyopt.jit("""
      func.func @f(%ids: memref<?xindex>, %table: memref<8xf32>, %out: memref<?xf32>) {
        %count = arith.constant 8 : index
        linalg.map ins(%ids : memref<?xindex>) outs(%out : memref<?xf32>) (%id: index, %old: f32) {
          %fits = arith.cmpi ult, %id, %count : index
          cf.assert %fits, "no such row"
          %x = memref.load %table[%id] : memref<8xf32>
          %y = math.exp %x : f32
          linalg.yield %y : f32
        }
        return
      }""").f
    ids, table, out = np.arange(37) % 8, np.arange(8, dtype="f"), np.empty(37, "f")
    function(ids, table, out)
    np.testing.assert_allclose(out, np.exp(table[ids]), rtol=1e-6)
    ids[bad] = 1 << 44
    with pytest.raises(Exception, match="no such row"):
        function(ids, table, out)
