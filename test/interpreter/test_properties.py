import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from pyopt.dialects import arith
from pyopt.interpreter import Machine
from pyopt.interpreter.checking.inputs import edge_values
from pyopt.interpreter.data import as_array
from pyopt.interpreter.elementwise import apply
from pyopt.ir import Value, f32, f64

FUZZER = Path(__file__).parents[2] / "tools" / "fuzz_programs.py"


@pytest.mark.parametrize("type", [f32, f64], ids=str)
@pytest.mark.parametrize("kind", [arith.AddFOp, arith.SubFOp, arith.MulFOp, arith.DivFOp])
def test_arrays_get_the_bits_that_scalars_do(kind, type):
    random, op = Random(0), kind(Value(type), Value(type))
    numbers = [*edge_values(type), *(random.getrandbits(type.width) for _ in range(20))]
    for b in numbers:
        for row in (numbers, [a for a in numbers if type.format.is_finite(a) and not type.format.is_zero(a)]):
            (found,) = apply(Machine(), op, [as_array(row), b])
            assert found.tolist() == [op.run([a, b])[0] for a in row]


def test_random_programs_agree_with_the_interpreter():
    done = subprocess.run([sys.executable, FUZZER, "--count=64"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(done.stdout.split()[0]) >= 56


def test_the_fuzzer_finds_a_wrong_fold():
    script = f"""
import sys
sys.path.insert(0, {str(FUZZER.parent)!r})
import fuzz_programs
from pyopt.dialects import arith
from pyopt.rewrite import folds
folds(arith.MulFOp, arith.MulIOp)(lambda op: op.lhs)
sys.exit(fuzz_programs.main())
"""
    done = subprocess.run([sys.executable, "-c", script, "--count=16"], capture_output=True, text=True)
    assert done.returncode == 1
    assert ": -canonicalize: " in done.stdout and ": -O3: " in done.stdout, done.stdout + done.stderr
