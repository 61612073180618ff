"""Bytecode between pyopt and MLIR's own tools."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import pyopt
from pyopt.bytecode.properties import slots_of
from pyopt.define.registry import OPAQUE_PROPERTIES, all_ops
from pyopt.dialects.builtin import ModuleOp
from pyopt.ir.diagnostics import handling_reports
from pyopt.support.upstream import MLIR_DIALECTS

TESTS = Path(__file__).parents[1]
SAMPLES = sorted([*TESTS.glob("dialects/*/*.mlir"), *TESTS.glob("bytecode/*.mlir")])
HEADERS = Path("/usr/lib/llvm-22/include/mlir")
IN_FULL = ("-mlir-print-op-generic", "-mlir-print-debuginfo")
MARKER = "// -----\n"


def mlir_opt(data, *flags, release=22, check=True):
    if not shutil.which(tool := f"mlir-opt-{release}"):
        pytest.skip(f"needs {tool}")
    data = data.encode() if isinstance(data, str) else data
    done = subprocess.run([tool, "-allow-unregistered-dialect", *flags], input=data, capture_output=True)
    assert not (check and done.returncode), done.stderr.decode(errors="replace")
    return done.stdout


def parse(data):
    return pyopt.parse(data, allow_unregistered=True, older_syntax="quiet")


def in_full(module):
    return pyopt.print_ir(module, generic=True, locations=True)


def valid_pieces(path):
    """One module of the pieces that both tools accept."""
    modules = []
    for piece in path.read_text().split(MARKER):
        try:
            modules.append(parse(piece))
        except pyopt.Error:
            continue
    answers = mlir_opt(MARKER.join(map(in_full, modules)), "-split-input-file", check=False).split(MARKER.encode())
    whole = ModuleOp(body=pyopt.Block())
    for module, answer in zip(modules, answers):
        if answer.strip():
            module.sym_name = None
            whole.body.insert(module)
    return whole


@pytest.mark.parametrize(
    "path", [each for each in SAMPLES if "invalid" not in each.name], ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_ops_go_both_ways(path):
    module = valid_pieces(path)
    assert module.body.first or path.stem == "views"  # Those are ops that MLIR once had.
    lacks_ops = any(OPAQUE_PROPERTIES in op.attrs and op.dialect in MLIR_DIALECTS for op in module.walk())
    text = in_full(module)
    for version in (6, 5) if path.stem != "builtin" else range(7):
        theirs = mlir_opt(text, "--emit-bytecode", f"--emit-bytecode-version={version}")
        expected = mlir_opt(theirs, *IN_FULL)
        if not lacks_ops:
            assert in_full(parse(theirs)) in (text, in_full(parse(expected)))  # MLIR misprints some constants.
        found = mlir_opt(pyopt.to_bytecode(module, version=version), *IN_FULL)
        if path.parent.name in MLIR_DIALECTS:
            assert found == expected
        else:  # The properties of an op that MLIR does not have come as attributes.
            assert in_full(parse(found)) == in_full(parse(expected))


@pytest.mark.skipif(not HEADERS.exists(), reason="needs libmlir-22-dev")
def test_every_declaration_gives_the_encoding_that_mlir_generates():
    ours, theirs = all_ops(), {}
    for path in HEADERS.rglob("*.cpp.inc"):
        header = path.with_name(path.name.replace(".cpp", ".h"))
        names = re.findall(r'(?ms)^class (\w+) : public ::mlir::Op<.*?StringLiteral\("([^"]+)"\)', header.read_text()) if header.exists() else []  # fmt: skip
        if known := [(kind, name) for kind, name in names if name in ours]:
            writers = dict(re.findall(r"(?ms)^void (\w+)::writeProperties\((.*?)^\}\n\n[:a-z]", path.read_text()))
            for kind, name in known:
                writes = re.findall(r"(?s)write(\w+)\(prop\.(\w+)|= prop\.(\w+);.*?\.write(\w+)", writers.get(kind, ""))
                theirs[name] = [(a or b, c or d) for c, a, b, d in writes if d != "SparseArray"]
    calls = {"required": "Attribute", "segments": "Attribute", "optional": "OptionalAttribute", "number": "VarInt", "flag": "OwnedBool"}  # fmt: skip
    assert len(theirs) > 500
    assert {name: [(slot.key, calls[slot.encoding]) for slot in slots_of(ours[name].declaration)] for name in theirs} == theirs  # fmt: skip


def users(module):
    place = {op: at for at, op in enumerate(module.walk())}
    values = [value for op in place for region in op.regions for value in (*region.entry.args, *op.results)]
    return [[place[user] for user in value.uses] for value in values]


@pytest.mark.parametrize("before", [0, 20], ids=["whole list", "pairs"])
def test_the_order_of_uses_is_kept(before):
    """Both parsers make an op after the ops inside it, so its use comes after theirs."""
    use = '"some.use"(%a) : (i1) -> ()\n'
    text = f'func.func @f(%a: i1, %b: i1) {{ {use * before} "some.op"(%a) ({{ {use * 2} }}) : (i1) -> () return }}'
    expected = users(parse(text))
    assert expected[0] != sorted(expected[0])
    assert users(parse(mlir_opt(text, "--emit-bytecode"))) == expected
    assert users(parse(mlir_opt(pyopt.to_bytecode(parse(text)), "--emit-bytecode"))) == expected


def test_an_unsigned_zero_point_stays_positive():
    """MLIR stores it in a signless integer, and prints -56."""
    text = '"some.op"() : () -> !quant.uniform<u8:f32:{0:1}, {1.0:200, 1.0:200}>'
    assert str(parse(mlir_opt(text, "--emit-bytecode"))) == str(parse(text))


def test_an_op_of_an_absent_dialect():
    text = '"gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index'
    assert b"gpu.thread_id  x" in mlir_opt(pyopt.to_bytecode(parse(text)))
    assert "dimension = #gpu<dim x>" in str(parse(mlir_opt(text, "--emit-bytecode", "--emit-bytecode-version=4")))
    with pytest.raises(pyopt.Error, match=r"'gpu.thread_id' cannot be read without its declaration.*version 4"):
        parse(mlir_opt(text, "--emit-bytecode"))


def test_an_attribute_that_pyopt_lacks_is_named():
    with pytest.raises(pyopt.Error, match="an encoding of the dialect 'llvm' that pyopt does not have"):
        parse(mlir_opt('"some.op"() {a = #llvm.di_file<"a" in "b">} : () -> ()', "--emit-bytecode"))


OLDER = """
func.func @f(%a: f32, %i: index, %v: vector<2x[4]xf32>) -> f32 {
  %w = arith.constant dense_resource<w> : tensor<1xf32>
  %m = memref.alloc(%i) : memref<?xf32>
  %x = memref.load %m[%i] : memref<?xf32>
  %y = arith.MAX %a, %x : f32
  %z = func.call @f(%y, %i, %v) : (f32, index, vector<2x[4]xf32>) -> f32
  %t = tensor.empty() : tensor<4xf32>
  %u = tensor.empty() : tensor<2x2xf32>
  %p = tensor.pack %t inner_dims_pos = [0] inner_tiles = [2] into %u : tensor<4xf32> -> tensor<2x2xf32>
  return %z : f32
}
{-# dialect_resources: {builtin: {w: "0x040000000000803F"}} #-}
"""


@pytest.mark.parametrize(("release", "maximum"), [(16, "maxf"), (19, "maximumf")])
def test_older_releases(release, maximum):
    text = OLDER.replace("MAX", maximum)
    data, warnings = mlir_opt(text, "--emit-bytecode", release=release), []
    with handling_reports(warnings.append):
        assert str(pyopt.parse(data)) == str(parse(text))
    assert "older syntax was upgraded" in warnings[0].message
    with pytest.raises(pyopt.Error, match=f"(?s)older syntax, which is refused.*from 'MLIR{release}"):
        pyopt.parse(data, older_syntax="refuse")


def test_an_older_release_leaves_no_doubt():
    """In today's text, a transfer without `in_bounds` would be a slip."""
    text = """func.func @f(%m: memref<4xf32>, %v: vector<4xf32>, %i: index) {
      vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<4xf32>
      return
    }"""
    assert str(parse(mlir_opt(text, "--emit-bytecode", release=16))) == str(parse(text))
