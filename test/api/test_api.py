"""The public API. `promised.txt` holds what releases have promised: lines may be added to it, but never taken away."""

import inspect
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import pyopt
from pyopt import Builder, DenseElements, FloatAttr, IntegerAttr, Rewriter, TensorType, f32, i32
from pyopt.conversion.plugin_ops import LOWERINGS
from pyopt.define import registry
from pyopt.dialects import arith, func, linalg, tensor

ROOT = Path(__file__).parents[2]
LINES = Path(__file__).with_name("promised.txt").read_text().splitlines()
OP_LINES = [line for line in LINES if " has " in line]
PROMISES = [re.match(r"([\w.]+)(.*)", line).groups() for line in LINES if " has " not in line]
PROMISED = {path for path, _ in PROMISES}
TEXT = "func.func @f(%a: i32, %b: f32) -> i32 {\n  %0 = arith.addi %a, %a : i32\n  return %0 : i32\n}"


def resolve(path):
    first, *rest = path.split(".")
    found = import_module(f"pyopt.dialects.{first}") if rest and first.islower() else getattr(pyopt, first)
    for name in rest:
        made = {pyopt.Error: pyopt.Error("")}.get(found, found)
        found = None if name in getattr(found, "field_names", ()) else getattr(made, name, None) or declared(made, name)
    return found


def declared(kind, name):
    assert hasattr(kind, name) or name in kind.__annotations__, f"{kind} has no {name}"


@pytest.mark.parametrize(("path", "parameters"), PROMISES)
def test_a_promised_name_takes_what_it_took(path, parameters):
    found = resolve(path)
    if not parameters:
        return
    if hasattr(found, "field_names"):
        promised = parameters[1:-1].split(", ")
        assert list(found.field_names[: len(promised)]) == promised
        assert all(hasattr(found, name) for name in found.field_names[len(promised) :])
        return
    promised = inspect.signature(eval(f"lambda {parameters[1:-1]}: 0", vars(pyopt))).parameters
    actual = {name: each for name, each in inspect.signature(found).parameters.items() if name != "self"}
    positional = [name for name, each in promised.items() if each.kind is each.POSITIONAL_OR_KEYWORD]
    assert list(actual)[: len(positional)] == positional
    for name, each in promised.items():
        assert actual[name].kind in (each.kind, each.POSITIONAL_OR_KEYWORD)
        assert each.default is each.empty or actual[name].default == each.default
    added = [each for name, each in actual.items() if name not in promised]
    assert all(each.default is not each.empty for each in added)


def test_ops_keep_their_classes_and_fields():
    for line in OP_LINES:
        path, operands, others = re.fullmatch(r"(\S+) has (.*);(.*)", line).groups()
        declaration = resolve(path).declaration
        assert list(declaration.operands.names[: len(operands.split())]) == operands.split(), path
        assert set(others.split()) <= declaration.fields.keys(), path


def test_the_exports_the_promises_and_the_manual_agree():
    assert {path for path in PROMISED if "." not in path} == set(pyopt.__all__)
    code = " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs" / "python-api.md").read_text()))
    assert {path.rpartition(".")[2] for path in PROMISED} - {"__call__"} <= set(re.findall(r"\w+", code))


MISUSE = [
    (lambda m, add: pyopt.run_passes(TEXT, "cse"), TypeError, r"pyopt.parse\(text\) gives one"),
    (lambda m, add: pyopt.run_passes(m, ["cse"]), TypeError, "as one str"),
    (lambda m, add: pyopt.run_passes(m, "canonicalise"), ValueError, "did you mean 'canonicalize'"),
    (lambda m, add: pyopt.run_passes(m, "cse", threads=0), ValueError, "threads must be"),
    (lambda m, add: pyopt.parse(3), TypeError, "as a str"),
    (lambda m, add: pyopt.parse("%0 = arith.addi", filename="a.mlir"), pyopt.Error, "^a.mlir:1:"),
    (lambda m, add: pyopt.parse_type("i32 i32"), pyopt.Error, "1:5: error: expected the end"),
    (lambda m, add: pyopt.parse_attribute(""), pyopt.Error, "1:1: error: expected"),
    (lambda m, add: pyopt.jit(add), TypeError, "a whole module"),
    (lambda m, add: pyopt.jit(m, shared_libs="a.so"), TypeError, "a list of paths"),
    (lambda m, add: pyopt.jit(m, shared_libs=[ROOT / "none.so"]), pyopt.Error, "none.so"),
    (lambda m, add: pyopt.apply_patterns(m, [print]), TypeError, "@pattern"),
    (lambda m, add: pyopt.folds(print), TypeError, "needs the classes"),
    (lambda m, add: arith.AddIOp(add, add), TypeError, r"use its \.result"),
    (lambda m, add: arith.ExtSIOp(add.lhs, type="i64"), TypeError, "must be a Type"),
    (lambda m, add: arith.CmpIOp(add.lhs, add.lhs, predicate="lt"), ValueError, "slt"),
    (lambda m, add: arith.ConstantOp(value=3, type=i32), ValueError, "typed attribute"),
    (lambda m, add: Builder(add).insert(add), ValueError, "already in a block"),
    (lambda m, add: Builder(add)(func.ReturnOp([])), ValueError, "no result"),
    (lambda m, add: Rewriter().replace(add, add.operands), ValueError, "cannot replace"),
    (lambda m, add: FloatAttr(1.5, f32), TypeError, r"FloatAttr\.of"),
    (lambda m, add: IntegerAttr(1, f32), TypeError, "an integer type"),
    (lambda m, add: DenseElements.of(TensorType((2,), i32), [IntegerAttr(1, i32)] * 3), ValueError, "2 elements"),
]


@pytest.mark.parametrize(("misuse", "kind", "message"), MISUSE, ids=[message for _, _, message in MISUSE])
def test_misuse_is_explained_and_changes_nothing(misuse, kind, message):
    module = pyopt.parse(TEXT)
    with pytest.raises(kind, match=message):
        misuse(module, next(module.find(arith.AddIOp)))
    assert str(module) == str(pyopt.parse(TEXT))


@pytest.mark.parametrize("use", [pyopt.verify, pyopt.jit, lambda module: pyopt.run_passes(module, "cse")])
def test_an_invalid_op_is_found_before_any_work(use):
    module = pyopt.parse(TEXT)
    add = next(module.find(arith.AddIOp))
    add.rhs = add.parent.args[1]
    with pytest.raises(pyopt.Error, match=r"<string>:2:8: error: 'arith\.addi' op requires 'rhs'"):
        use(module)


@pytest.fixture
def forgetting_declarations(monkeypatch):
    """Other tests go through all the ops there are."""
    monkeypatch.setattr(LOWERINGS, "entries", {})
    yield
    del registry.OPS["api_test.gram"], registry.DIALECTS["api_test"]


def test_a_plugins_op_on_tensors_is_lowered_to_linalg(forgetting_declarations):
    class GramOp(pyopt.Pure, name="api_test.gram"):
        value = pyopt.Operand(pyopt.TENSOR)
        result = pyopt.Result(pyopt.TENSOR)
        format = "$value attr-dict `:` functional-type($value, $result)"

    @pyopt.lowers(GramOp)
    def lower_gram(op, builder, value):
        maps = [pyopt.parse_attribute(f"affine_map<(i, j) -> {each}>") for each in ("(j, i)", "(i, j)")]
        flipped = builder(tensor.EmptyOp.build(value.type.shape[::-1], f32))
        flip = builder.insert(linalg.GenericOp.build([value], [flipped], maps, ["parallel"] * 2))
        Builder(flip.body).insert(linalg.YieldOp(flip.body.args[:1]))
        empty = builder(tensor.EmptyOp.build(op.result.type.shape, f32))
        zeros = builder(linalg.FillOp.build([arith.constant(builder, 0.0, f32)], [empty]))
        return builder(linalg.MatmulOp.build([value, flip.result], [zeros]))

    module = pyopt.parse("""func.func @gram(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
      %y = api_test.gram %x : (tensor<2x3xf32>) -> tensor<2x2xf32>
      return %y : tensor<2x2xf32>
    }""")
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    assert (pyopt.jit(module).gram(x) == x @ x.T).all()
    assert next(module.find(GramOp)).result.type is pyopt.parse_type("tensor<2x2xf32>")


def test_settings_reach_the_passes():
    text = "func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> { return %t : tensor<4xf32> }"
    ours, upstream = pyopt.parse(text), pyopt.parse(text)
    pyopt.run_passes(ours, "convert-to-llvm", optimization=0)
    pyopt.run_passes(upstream, "convert-to-llvm", match_upstream=True)
    assert "tensor" not in str(ours) and "tensor" in str(upstream)


def test_importing_loads_nothing_heavy():
    code = "import pyopt, sys; print({'numpy', 'llvmlite', 'lark', 'inspect', 'importlib.metadata'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_the_host_is_left_alone():
    code = """if True:
        import gc, sys
        state = lambda: (list(sys.meta_path), sys.getrecursionlimit(), gc.get_freeze_count(), gc.isenabled())
        before = state()
        import pyopt
        depth = 1100
        text = "func.func @f(%c: i1) {" + "scf.if %c {" * depth + "}" * depth + "return }"
        module = pyopt.parse(text)
        assert len(module.clone().walk()) == 3 + 2 * depth and str(module).count("scf.if") == depth
        assert len(str(pyopt.parse_type("tuple<" * 250 + ">" * 250))) == 7 * 250
        pyopt.jit(module).f(True)
        assert state() == before, state()
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_affine_maps_are_built_and_taken_apart():
    i, j, n = pyopt.AffineDim(0), pyopt.AffineDim(1), pyopt.AffineSymbol(0)
    map = pyopt.AffineMap(2, 1, (i * 4 + n, j // 3))
    assert map is pyopt.parse_attribute("affine_map<(i, j)[n] -> (i * 4 + n, j floordiv 3)>")
    assert list(map.evaluate([2, -1], [5])) == [13, -1]
    quotient = map.results[1]
    assert (quotient.kind, quotient.lhs.position, quotient.rhs.value) == ("floordiv", 1, 3)
    assert j.ceildiv(3).evaluate([0, 4]) == 2
    swap = pyopt.AffineMap(2, 0, (j, i))
    assert (swap.is_permutation, swap.is_identity, swap.compose(swap).is_identity) == (True, False, True)
