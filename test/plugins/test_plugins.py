"""Plugins as their author meets them: through the command, right and wrong."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"

PRELUDE = """\
from pyopt import *
from pyopt.dialects import arith

class NegOp(Pure, name="toy.neg"):
    value = Operand(INTEGER)
    result = Result(like="value")
    format = "$value attr-dict `:` type($value)"
"""
PROGRAM = """\
func.func @main() -> i32 {
  %0 = arith.constant 7 : i32
  %1 = toy.neg %0 : i32
  return %1 : i32
}
"""


@pytest.fixture
def pyopt(tmp_path):
    def run(*words, text=PROGRAM, **files):
        for name, source in files.items():
            (tmp_path / f"{name}.py").write_text(dedent(source))
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-P", "-m", "pyopt", *words]
        return subprocess.run(command, input=text, capture_output=True, text=True, cwd=tmp_path, env=environment)

    return run


def op(body, name="toy.a"):
    return f'class A(Op, name="{name}"):  # here\n' + "".join(f"    {line}\n" for line in body.split("; "))


FAULTS = {
    "import": ("x = 1 / 0  # here", "ZeroDivisionError"),
    "python syntax": ("def f(:  # here", "SyntaxError"),
    "exit": ("raise SystemExit(0)  # here", "SystemExit"),
    "op of a dialect that is not loaded yet": (op("pass", "math.sin"), "'math.sin' is already taken by pyopt itself"),
    "op twice": (op("pass", "toy.neg"), "already taken by NegOp"),
    "no dialect": (op("pass", "plain"), "the form 'dialect.name'"),
    "unknown field": (op('lhs = Operand(INDEX); format = "$lsh attr-dict"'), "unknown '$lsh' in the format"),
    "field left out": (op('lhs = Operand(INDEX); format = "attr-dict"'), "leaves out $lhs"),
    "type left out": (op('result = Result(); format = "attr-dict"'), "does not give the type of 'result'"),
    "no attr-dict": (op('format = "`x`"'), "needs one attr-dict"),
    "cut short": (op('format = "attr-dict type("'), "ends too early"),
    "stray bracket": (op('format = "attr-dict ) `x`"'), "unmatched ')'"),
    "unknown directive": (op('format = "custom<Nope>() attr-dict"'), "cannot use 'Nope'"),
    "ambiguous": (op('a = Operands(INDEX); b = Operands(INDEX); format = "$a $b attr-dict"'), "read in two ways"),
    "like nothing": (op('result = Result(like="lhs")'), "no such field"),
    "reserved field": (op("operands = Operands()"), "cannot be called 'operands'"),
    "type without text": ('class T(DialectType, name="toy.t"): pass  # here', "needs a method spell"),
    "unknown rule": (
        'class T(DialectType, name="toy.t"):  # here\n    rule = "nope"\n    def spell(self, nested): return ""',
        "not a valid grammar",
    ),
    "pass taken": ('class P(Pass, name="cse"): run = print  # here', "'cse' is already taken"),
    "option taken": ('class P(Pass, name="run"): run = print  # here', "taken by an option"),
    "no run": ('class P(Pass, name="mine"): pass  # here', "needs a method run"),
    "fold": ("@folds(NegOp)\ndef f(op):\n    return op.nope  # here", "AttributeError"),
    "fold of a number": ("@folds(NegOp)  # here\ndef f(op):\n    return 7", "using f: "),
    "pattern": ("@canonicalizes(NegOp)\ndef f(op, rewriter):\n    open('missing')  # here", "FileNotFoundError"),
    "building": ("@canonicalizes(NegOp)\ndef f(op, rewriter):\n    arith.AddIOp(op.value, 1)  # here", "not int"),
    "lowering": ("@lowers(NegOp)  # here\ndef f(op, builder, value):\n    pass", "where [i32] are needed"),
}
PASS_FAULTS = {
    "exception": ("\n    def run(self, op):\n        raise KeyError('k')  # here", "KeyError: 'k'"),
    "pipeline": ("\n    def run(self, op):\n        self.run_pipeline(op, 'nope')  # here", "not a registered pass"),
    "invalid IR": ("  # here\n    def run(self, op):\n        op.walk()[-1].erase()", "made invalid IR"),
}


def assert_blamed(done, source, message, name="toy.py"):
    number, line = next(each for each in enumerate(source.splitlines(), 1) if "# here" in each[1])
    assert done.returncode == 1
    assert done.stderr.startswith(f"{name}:{number}:"), done.stderr
    assert message in done.stderr.splitlines()[0] and line in done.stderr
    assert "Traceback" not in done.stderr and "internal error" not in done.stderr


@pytest.mark.parametrize(("source", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_shows_the_plugins_line(pyopt, source, message):
    done = pyopt("--load-dialect-plugin=toy.py", "-canonicalize", "-lower-plugin-ops", toy=PRELUDE + source)
    assert_blamed(done, PRELUDE + source, message)


@pytest.mark.parametrize(("body", "message"), PASS_FAULTS.values(), ids=PASS_FAULTS)
def test_a_fault_of_a_pass_shows_its_line(pyopt, body, message):
    source = f'{PRELUDE}class Mine(Pass, name="mine"):{body}'
    assert_blamed(pyopt("-mine", "--load-pass-plugin", "toy.py", toy=source), source, message)


def test_a_fault_of_a_verifier_shows_the_op_too(pyopt):
    source = PRELUDE + "    def verify(self):\n        int('x')  # here"
    done = pyopt("--load-dialect-plugin=toy.py", toy=source)
    assert_blamed(done, source, "ValueError")
    assert "<stdin>:3:8: note: while working on this 'toy.neg'" in done.stderr
    assert "Traceback" in pyopt("--load-dialect-plugin=toy.py", "--traceback").stderr


def test_a_fault_of_a_parser_in_a_neighbouring_file(pyopt):
    source = dedent("""\
        from pyopt import DialectAttr
        class Colour(DialectAttr, name="toy.colour"):
            word: str
            rule = '"<" string ">"'
            @classmethod
            def parse(cls, node):
                return cls({"r": "r"}[node.children[0]])  # here
            def spell(self, nested):
                return f'#toy.colour<"{self.word}">'
        """)
    text = 'module attributes {toy.c = #toy.colour<"r">} {}'
    assert '#toy.colour<"r">' in pyopt("--load-dialect-plugin=toy.py", text=text, toy="import c", c=source).stdout
    assert_blamed(pyopt("--load-dialect-plugin=toy.py", text=text.replace('"r"', '"g"')), source, "KeyError", "c.py")


def test_a_file_is_run_once_however_it_is_reached(pyopt):
    loads = ["--load-pass-plugin=a.py", "--load-dialect-plugin=toy.py", "--load-pass-plugin=./toy.py"]
    done = pyopt(*loads, toy=PRELUDE + "print('loaded')", a="import toy")
    assert done.returncode == 0 and done.stdout.count("loaded") == 1


def test_a_file_may_have_the_name_of_another_module(pyopt):
    assert "toy.neg" in pyopt("--load-dialect-plugin=math.py", math=PRELUDE + "import math; math.sqrt(4)").stdout


def test_files_that_are_no_plugins(pyopt, tmp_path):
    (tmp_path / "libToy.so").write_bytes(b"\x7fELF\0")
    assert "is not Python source" in pyopt("--load-pass-plugin=libToy.so").stderr
    assert "cannot open plugin 'missing.py'" in pyopt("--load-pass-plugin=missing.py").stderr
    assert pyopt("--load-pass-plugin").returncode == 2


def test_ir_does_not_load_the_file_that_it_names(pyopt):
    done = pyopt("--load-pass-plugin=empty.py", empty="", toy=PRELUDE + "print('loaded')")
    assert "custom op 'toy.neg' is unknown" in done.stderr and not done.stdout


def test_an_op_without_a_lowering_cannot_run(pyopt):
    done = pyopt("--load-dialect-plugin=toy.py", "--run", toy=PRELUDE)
    assert done.stderr.startswith("<stdin>:3:8: error: 'toy.neg' op cannot be lowered")


def test_a_lowering_must_end(pyopt):
    source = PRELUDE + "@lowers(NegOp)\ndef again(op, builder, value):\n    return builder(NegOp(value))"
    assert "keeps giving ops" in pyopt("--load-dialect-plugin=toy.py", "--run", toy=source).stderr


def test_an_op_with_a_region_is_lowered_before_the_ops_in_it(pyopt):
    source = PRELUDE + dedent("""
        class YieldOp(Terminator, Pure, name="toy.yield"):
            value = Operand()
            format = "$value attr-dict `:` type($value)"

        class TwiceOp(RecursiveEffects, name="toy.twice"):
            value = Operand()
            body = Body()
            result = Result(like="value")
            format = "$value `:` type($value) $body attr-dict"

        @lowers(TwiceOp)
        def lower_twice(op, builder, value):
            return builder.clone_body(op.body, builder.clone_body(op.body, [value]))

        @lowers(NegOp)
        def lower_neg(op, builder, value):
            return builder(arith.SubIOp(arith.constant(builder, 0, value.type), value))
        """)
    text = """func.func @main() -> i32 {
      %c = arith.constant 3 : i32
      %r = toy.twice %c : i32 {
      ^bb0(%x: i32):
        %n = toy.neg %x : i32
        %y = arith.muli %n, %x : i32
        toy.yield %y : i32
      }
      return %r : i32
    }"""
    assert pyopt("--load-dialect-plugin=toy.py", "--run", text=text, toy=source).stdout == "-81\n"


@pytest.mark.parametrize("how", ["--run", "--interpret", "-canonicalize --check-passes --run -O0"])
def test_the_example_dialect_computes(pyopt, how):
    done = pyopt(f"--load-dialect-plugin={EXAMPLES}/modular.py", f"{EXAMPLES}/power.mlir", *how.split())
    assert done.stdout == f"{pow(4 * 5, 5, 13)}\n", done.stderr


def install(tmp_path, name, source):
    metadata = tmp_path / "site" / f"{name}-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[pyopt.plugins]\n{name} = {name}\n")
    (tmp_path / "site" / f"{name}.py").write_text(source)


def test_an_installed_plugin_is_loaded_only_for_an_unknown_name(pyopt, tmp_path):
    mine = 'class P(Pass, name="mine"):\n    "Do little."\n    def run(self, op): print("ran")\nprint("loaded")'
    install(tmp_path, "toy", PRELUDE + mine)
    assert "toy.neg" in pyopt().stdout
    assert "ran" in pyopt("-mine", text="").stdout
    assert "ran" in pyopt("-pass-pipeline=builtin.module(mine)", text="").stdout
    assert "Do little." in pyopt("--help").stdout
    assert "toy" in pyopt("--show-dialects").stdout
    ordinary = pyopt("-canonicalize", "-cse", "--run", "-O1", text=(EXAMPLES / "dense_layer.mlir").read_text())
    assert ordinary.returncode == 0 and "loaded" not in ordinary.stdout


def test_a_broken_installed_plugin_only_warns(pyopt, tmp_path):
    install(tmp_path, "broken", "import missing_module")
    install(tmp_path, "toy", PRELUDE)
    done = pyopt()
    assert done.returncode == 0 and "broken.py:1:1: warning: ModuleNotFoundError" in done.stderr


SIZED_BY_A_CONSTANT = """
from pyopt import *

class ZerosOp(Pure, name="toy.zeros"):
    count = Operand(INDEX)
    result = Result(TENSOR)
    format = "$count attr-dict"

    def infer_types(self):
        return [TensorType((self.count.constant_int,), f32)]
"""


def test_each_op_of_a_plugin_is_verified_by_itself(pyopt):
    text = "".join(
        f'%c{size} = arith.constant {size} : index\n%z{size} = "toy.zeros"(%c{size}) : (index) -> tensor<4xf32>\n'
        for size in (4, 5)
    )
    done = pyopt("--load-dialect-plugin=toy.py", text=text, toy=SIZED_BY_A_CONSTANT)
    assert done.stderr.startswith("<stdin>:4:7: error: 'toy.zeros' op inferred type(s) 'tensor<5xf32>'")


def test_each_op_of_a_plugin_infers_its_own_types_in_a_long_text(pyopt):
    text = "".join(f"%c{size} = arith.constant {size} : index\n%z{size} = toy.zeros %c{size}\n" for size in range(300))
    done = pyopt("--load-dialect-plugin=toy.py", "-mlir-print-op-generic", text=text, toy=SIZED_BY_A_CONSTANT)
    assert all(f"tensor<{size}xf32>" in done.stdout for size in range(300)), done.stderr
