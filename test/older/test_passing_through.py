"""Generic ops that an earlier pyopt took for unregistered, in forms that neither verify nor upgrade."""

import subprocess
import sys

import pytest

import pyopt
from pyopt.ir.diagnostics import handling_reports

STORED = {
    "omp": """module {
  func.func @f(%arg0: index) {
    "omp.wsloop"(%arg0, %arg0, %arg0) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0, 0, 0>, schedule_val = #omp<schedulekind Static>}> ({
    ^bb0(%arg1: index):
      "omp.yield"() : () -> ()
    }) : (index, index, index) -> ()
    return
  }
}
""",
    "tosa": """module {
  func.func @f(%arg0: tensor<2xf32>, %arg1: tensor<1x2xi32>) -> tensor<?xf32> {
    %0 = "tosa.abs"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
    %1 = "tosa.pad"(%0, %arg1) : (tensor<2xf32>, tensor<1x2xi32>) -> tensor<?xf32>
    return %1 : tensor<?xf32>
  }
}
""",
    "quant": """module {
  func.func @f(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    %0 = "quant.qcast"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}
""",
    "tm_tensor": """module {
  func.func @f(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    %0 = "tm_tensor.scan"(%arg0) {dimension = 0 : i64} : (tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}
""",
}


def command(given, *flags):
    given = given if isinstance(given, bytes) else given.encode()
    return subprocess.run([sys.executable, "-m", "pyopt", *flags], input=given, capture_output=True)


def read(given):
    reports = []
    with handling_reports(reports.append):
        return pyopt.parse(given, allow_unregistered=True), list(map(str, reports))


@pytest.mark.parametrize("dialect", STORED)
def test_stored_text_opens_whole_with_one_warning(dialect):
    module, (warning,) = read(STORED[dialect])
    assert str(module).strip() == STORED[dialect].strip()
    assert warning.startswith("<string>:") and f"the ops of {dialect} pass through as unregistered, since" in warning
    pyopt.run_passes(module, "canonicalize,cse")
    assert str(module).strip() == STORED[dialect].strip()


@pytest.mark.parametrize("dialect", STORED)
def test_it_is_an_error_unless_unregistered_ops_are_allowed(dialect):
    with pytest.raises(pyopt.Error):
        pyopt.parse(STORED[dialect])


@pytest.mark.parametrize("dialect", STORED)
def test_its_bytecode_opens_too(dialect):
    written = command(STORED[dialect], "-allow-unregistered-dialect", "-emit-bytecode")
    module, (_,) = read(written.stdout)
    assert [op.name for op in module.walk()] == [op.name for op in read(STORED[dialect])[0].walk()]


@pytest.mark.parametrize("dialect", STORED)
def test_lowering_it_is_an_error(dialect):
    done = command(STORED[dialect], "-allow-unregistered-dialect", "--emit=llvm")
    assert done.returncode == 1 and b": error: " in done.stderr and b"internal" not in done.stderr


def test_older_syntax_around_it_is_upgraded():
    module, reports = read(STORED["tosa"].replace("func.func", "func"))
    assert str(module).strip() == STORED["tosa"].strip() and len(reports) == 2


def test_other_faults_stay_errors():
    with pytest.raises(pyopt.Error):
        read(STORED["tosa"].replace("    return", "    %2 = arith.addi %0, %0 : tensor<2xf32>\n    return"))
    with pytest.raises(pyopt.Error, match=r"tosa\.pad"):
        read(STORED["tosa"].replace('"tosa.abs"(%arg0)', "tosa.abs %arg0"))


def test_a_test_of_the_verifier_gets_its_error():
    text = STORED["quant"].replace("    %0 =", "    // expected-error @+1 {{quant.qcast}}\n    %0 =")
    assert command(text, "-allow-unregistered-dialect", "-verify-diagnostics").returncode == 0
