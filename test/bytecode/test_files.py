"""Bytecode through the command and the API, and files whose resources stay on the disk."""

import os
import pickle
import pty
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import pyopt
from pyopt.dialects import arith, func

COUNT = 1 << 20
WEIGHTS = np.arange(COUNT, dtype=np.int32)
MODEL = f"""
func.func @weight(%i: index) -> i32 {{
  %w = arith.constant dense_resource<w> : tensor<{COUNT}xi32>
  %x = tensor.extract %w[%i] : tensor<{COUNT}xi32>
  return %x : i32
}}
{{-# dialect_resources: {{builtin: {{w: "0x40000000{WEIGHTS.tobytes().hex()}"}}}} #-}}
"""
SMALL = b"func.func @main() -> i32 {\n %0 = arith.constant 7 : i32\n return %0 : i32\n}"


def run(*words, data=SMALL, **options):
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run([sys.executable, "-m", "pyopt", *map(str, words)], input=data, stderr=subprocess.PIPE, **options)  # fmt: skip
    assert b"Traceback" not in done.stderr
    return done.returncode, done.stdout, done.stderr.decode()


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model.mlirbc"
    path.write_bytes(pyopt.to_bytecode(pyopt.parse(MODEL)))
    return path


def resource(module):
    return next(module.find(arith.ConstantOp)).value.resource


def test_the_command_reads_what_it_writes_and_always_writes_the_same():
    first, second = (run("--emit-bytecode", env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second and first[1].startswith(b"ML\xefR\x0d")
    assert run("--run", "-split-input-file", data=first[1]) == (0, b"7\n", "")


def test_a_terminal_gets_no_binary():
    reader, writer = pty.openpty()
    status, _, errors = run("--emit-bytecode", stdout=writer)
    os.close(reader), os.close(writer)
    assert status == 2 and "name a file with '-o'" in errors


def test_flags_that_do_not_fit():
    assert run("--emit-bytecode", "--emit=llvm")[0] == run("--emit-bytecode", "--emit-bytecode-version=7")[0] == 2
    assert "no effect without '--emit-bytecode'" in run("--elide-resource-data-from-bytecode")[2]


def test_an_old_version_says_what_it_loses():
    text = b"func.func @f(%a: i32) {\n %0 = llvm.add %a, %a overflow<nsw> : i32\n return\n}"
    status, data, errors = run("--emit-bytecode", "--emit-bytecode-version=4", data=text)
    assert status == 0 and "<stdin>:2:7: warning: bytecode before version 5 has no place for 'overflowFlags'" in errors
    assert "llvm.add %arg0, %arg0 : i32" in str(pyopt.parse(data))


def test_the_output_may_replace_the_input(model):
    before = model.read_bytes()
    assert run(model, "--emit-bytecode", "-o", model) == (0, b"", "")
    assert model.read_bytes() == before
    assert run(model, "--emit-bytecode", "--elide-resource-data-from-bytecode", "-o", model)[0] == 0
    assert model.stat().st_size < 1000 and resource(pyopt.parse(model)).data is None


def test_a_damaged_file_leaves_the_output_alone(model):
    cut = model.read_bytes()[:-100]
    model.write_bytes(cut)
    status, _, errors = run(model, "--emit-bytecode", "-o", model)
    assert (status, model.read_bytes()) == (1, cut)
    assert errors.startswith(f"{model}:0:0: error: the bytecode is cut short")


def test_text_does_not_load_the_package():
    code = "import pyopt, sys; pyopt.parse(b'module {}'); assert 'pyopt.bytecode' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_resources_are_not_copied(model):
    data = model.read_bytes()
    pyopt.parse(data)
    tracemalloc.start()
    modules = [pyopt.parse(model), pyopt.parse(data)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < WEIGHTS.nbytes // 10
    for module in modules:
        assert (resource(module).view(), resource(module).alignment) == (WEIGHTS.tobytes(), 64)
    assert pickle.loads(pickle.dumps(resource(modules[0]))).data == WEIGHTS.tobytes()


def test_a_file_that_is_replaced_stays_readable(model):
    module = pyopt.parse(model)
    model.with_suffix(".new").write_text("other")
    model.with_suffix(".new").replace(model)
    assert resource(module).data == WEIGHTS.tobytes()


@pytest.mark.parametrize("keeps_size", [False, True])
def test_a_file_that_is_overwritten_gives_an_error(model, keeps_size):
    os.utime(model, (1, 1))
    module = pyopt.parse(model)
    model.write_bytes(bytes(model.stat().st_size * keeps_size))
    with pytest.raises(pyopt.Error, match="overwritten while its resources were still in use"):
        pyopt.to_bytecode(module)


def test_jit_takes_bytes_and_paths(model, tmp_path):
    assert pyopt.jit(model, cache=tmp_path / "cache").weight(1234) == 1234
    model.write_bytes(model.read_bytes().replace(WEIGHTS[1234:1236].tobytes(), bytes(8)))
    assert pyopt.jit(model, cache=tmp_path / "cache").weight(1234) == 0
    assert pyopt.jit(SMALL).main() == pyopt.jit(bytearray(pyopt.to_bytecode(pyopt.parse(SMALL)))).main() == 7


def test_resources_of_one_name_stay_apart():
    text = 'arith.constant dense_resource<w> : tensor<1xi8> {-# dialect_resources: {builtin: {w: "0x01000000%s"}} #-}'
    module = pyopt.parse(text % "01")
    module.body.insert(pyopt.parse(text % "02").body.first.detach())
    assert [op.value.resource.data for op in pyopt.parse(pyopt.to_bytecode(module)).body] == [b"\1", b"\2"]


def test_only_an_op_that_stands_alone_is_written():
    module = pyopt.parse(SMALL)
    assert str(pyopt.parse(pyopt.to_bytecode(next(module.find(func.FuncOp))))) == str(module)
    with pytest.raises(pyopt.Error, match="cannot be the top of a bytecode file"):
        pyopt.to_bytecode(next(module.find(func.ReturnOp)))


def test_a_transform_library(tmp_path):
    library = """module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        transform.debug.emit_remark_at %root, "from bytecode" : !transform.any_op
        transform.yield
      }
    }"""
    (tmp_path / "library.mlirbc").write_bytes(pyopt.to_bytecode(pyopt.parse(library)))
    for path in (tmp_path / "library.mlirbc", tmp_path):
        status, _, errors = run(f"-transform-preload-library=transform-library-paths={path}", "-transform-interpreter")
        assert status == 0 and "remark: from bytecode" in errors
