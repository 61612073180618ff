"""What is remembered for a repeated statement or signature changes the speed, and nothing else."""

import math
import random
import re
from pathlib import Path

import pytest

import pyopt
from pyopt.ir.locations import Source
from pyopt.syntax import Parser, Printer
from pyopt.syntax.fast import templates
from pyopt.syntax.printer import PrintOptions, print_chunks

STATEMENTS = [
    "%r = arith.addi %i, %i : index",
    "%r = arith.cmpi slt, %i, %i : index",
    "%r = arith.mulf %f, %f fastmath<fast> : f32",
    '%r = "arith.subi"(%i, %i) : (index, index) -> index',
    "%r = affine.load %m[%i + %i * 2, symbol(%i)] : memref<8x8xf32>",
    "memref.store %f, %m[%i, %i] : memref<8x8xf32>  // of %f",
    '%r = arith.addf %f, %f {note = "%f {0}"} : f32',
    '%r = "some.op"(%f) {body = #some.text<%f>} : (f32) -> f32',
    '%r = arith.negf %f : f32 loc("here":1:2)',
    "%r = arith.negf %f : f32 LOC",
    "%r = arith.negf %f {place = LOC} : f32 LOC",
    "%r = arith.negf %f : f32  // LOC",
    '%r = arith.negf %f : f32 loc(callsite(#early at "there":3:4))',
    '%r = arith.negf %f {note = "^bb1"} : f32 loc( #late)',
    "affine.for %k LOC = 0 to 4 {\n    %t = arith.addi %k, %i : index LOC\n  } LOC",
    "vector.print\n  %r = arith.negf %f : f32\n  vector.print\n    %f : f32\n  vector.print %f : f32",
    "cf.br ^to\n^to:",
    "cf.cond_br %c, ^to(%i : index), ^to(%i : index) LOC\n^to(%r: index LOC):",
    "cf.cond_br %c, ^to, ^end\n^to:",
    "%r:2 = arith.mulsi_extended %i, %i : index",
    "%r, %s = arith.mulsi_extended %i, %i : index",
    "%r = arith.addi %pair#0, %pair#1 : index",
    "%r = affine.load %m[%pair#0, %pair] : memref<8x8xf32>",
    "arith.addi %i, %i : index",
    "%r = arith.addi %i,\n      %i : index",
    "%r = arith.negf %f : f32  %s = arith.negf %f : f32",
    "%r = arith.negf %f : f32\n  loc(unknown)",
    "%r = arith.negf %f : f32",
    "linalg.matmul ins(%m, %m : !m, !m) outs(%m : !m)",
    "scf.for %k = %i to %i step %i {\n    %t = arith.addi %k, %i : index\n  }",
    "scf.for %k = %i to %i step %i {\n    %t = arith.addi %k, %i : index\n  }\n  {tag}",
    "%r = scf.if %c -> f32 {\n    scf.yield %f : f32\n  } else {\n    scf.yield %f : f32\n  }",
    "scf.if %c {\n    memref.store %f, %m[%i, %i] : !m\n  }",
    "scf.if %c {\n    memref.store %f, %m[%i, %i] : !m\n  }\n  else {\n  }",
    "scf.execute_region {\n    cf.br ^next\n  ^next:\n    scf.yield\n  }",
    '"some.graph"() ({\n    %t = arith.negf %k : f32\n    %k = arith.negf %t : f32\n  }) : () -> ()',
    'linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]} ins(%m : !m) '
    "outs(%m : !m) {\n  ^bb0(%k: f32, %t: f32):\n    %r = arith.addf %k, %f : f32\n    linalg.yield %r : f32\n  }",
]
HEAD = """#id = affine_map<(i, j) -> (i, j)>
!m = memref<8x8xf32>
#early = loc("a.py":1:2)
#second = loc("a:b.py":03:4)
func.func @f(%i0: index, %i1: index, %f0: f32, %f1: f32, %m0: !m, %m1: !m, %c0: i1, %c1: i1) {
  %pair:2 = arith.mulsi_extended %i0, %i1 : index
"""


def program(rng, slips):
    """A few statements, many times over. `slips` is the chance that a name is one of another use."""
    chosen, lines = rng.sample(STATEMENTS, 4), []

    def rename(name):
        if rng.random() < slips:
            return rng.choice(["%i0", "%f1", "%pair", f"%r{rng.randrange(20)}", "%k", "%i0#1"])
        return {"r": f"%r{len(lines)}", "s": f"%s{len(lines)}"}.get(name[1]) or f"{name[0]}{rng.randrange(2)}"

    def locate(_):
        if rng.random() < slips:
            return rng.choice(["loc(#id)", "loc(#nowhere)", 'loc("a.py":9999999999:1)', "%i0"])
        return rng.choice(["loc(#early)", "loc(#second)", f'loc("b.py":{rng.randrange(3)}:7)'])

    def relabel(_):
        return rng.choice(["^b0", "^gone", "%c0"]) if rng.random() < slips else f"^b{len(lines)}"

    for _ in range(20):
        line = re.sub(r"\^to", relabel, re.sub("LOC", locate, re.sub(r"%([rsifmc])\b", rename, rng.choice(chosen))))
        lines.append("  " + line + rng.choice(["", "", "\n", " "]))
    late = rng.choice(["late", "early"]) if rng.random() < 5 * slips else "late"
    tail = f'  cf.br ^end\n^end:\n  return\n}}\n#other = loc("c.py":5:6)\n#{late} = loc("c.py":7:8)\n'
    return HEAD + "\n".join([*lines, tail])


def outcome(text):
    try:
        module = pyopt.parse(text, allow_unregistered=True, older_syntax="refuse")
    except pyopt.Error as error:
        return str(error)
    styles = [PrintOptions(), PrintOptions(generic=True), PrintOptions(generic=True, locations=True)]
    return ["".join(print_chunks(module, options)) for options in styles]


def assert_same_without_templates(text, monkeypatch):
    quick = outcome(text)
    with monkeypatch.context() as patch:
        patch.setattr(Parser, "templates_from", math.inf)
        patch.setattr(Printer, "uses_templates", False)
        assert quick == outcome(text), text
    return quick


@pytest.fixture(autouse=True)
def templates_for_short_text(monkeypatch):
    monkeypatch.setattr(Parser, "templates_from", 0)


@pytest.fixture
def replays(monkeypatch):
    results, build = [], templates.Template.build
    monkeypatch.setattr(templates.Template, "build", lambda *given: results.append(build(*given)) or results[-1])
    return results


def test_valid_programs(monkeypatch, replays):
    for seed in range(100):
        assert isinstance(assert_same_without_templates(program(random.Random(seed), 0), monkeypatch), list)
    assert sum(replays) > 100


def test_programs_with_wrong_names(monkeypatch, replays):
    for seed in range(150):
        assert_same_without_templates(program(random.Random(seed), 0.02), monkeypatch)
    assert False in replays


@pytest.mark.parametrize("dialect", ["affine", "linalg", "llvm", "memref", "scf", "tensor", "vector"])
def test_the_ops_of_each_dialect(dialect, monkeypatch, replays):
    for path in sorted((Path(__file__).parents[1] / "dialects" / dialect).glob("*.mlir")):
        printed = outcome(path.read_text())
        if isinstance(printed, list):
            aliases, module = re.split(r"(?m)^(?=module)", printed[0].partition("{-#")[0], maxsplit=1)
            assert_same_without_templates(aliases + module * 3, monkeypatch)
            located = pyopt.parse(aliases + module * 2, allow_unregistered=True)
            assert isinstance(assert_same_without_templates(pyopt.print_ir(located, locations=True), monkeypatch), list)
    assert any(replays)


def test_a_name_means_what_the_dialect_around_it_says():
    text = "func.func @f() {\n  return\n}\nfunc.func @g() {\n  scf.execute_region {\n  return\n}\n}"
    with pytest.raises(pyopt.Error, match=r"6:3: error: custom op 'return' is unknown"):
        Parser(Source(text)).read_file()


def test_an_op_is_verified_in_its_own_place_though_its_signature_has_passed():
    body = "{\n  return %x : i32\n}\n"
    with pytest.raises(pyopt.Error, match=r"<string>:5:3: error"):
        pyopt.parse(f"func.func @f(%x: i32) -> i32 {body}func.func @g(%x: i32) -> i64 {body}")
