"""Sizes that disagree raise ValueError before anything is read, whichever way they reach an op."""

import numpy as np
import pytest

import pyopt

PRELUDE = """
!v = tensor<?xf32>
!m = tensor<?x?xf32>
!b = memref<?xf32>
func.func private @add(%a: !v, %b: !v) -> !v {
  %r = arith.addf %a, %b : !v
  return %r : !v
}
"""
CONSTANTS = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%c3 = arith.constant 3 : index\n"

# The signature, the body, the value in NumPy, shapes that agree, and shapes that do not.
CASES = {
    "dim and empty": (
        "(%a: !v, %b: !v) -> !v",
        """%n = tensor.dim %a, %c0 : !v
        %e = tensor.empty(%n) : !v
        %r = linalg.copy ins(%b : !v) outs(%e : !v) -> !v""",
        lambda a, b: b,
        [5, 5],
        [5, 4],
    ),
    "convolution": (
        "(%a: !v, %k: !v, %o: !v) -> !v",
        "%r = linalg.conv_1d ins(%a, %k : !v, !v) outs(%o : !v) -> !v",
        lambda a, k, o: o + np.correlate(a, k),
        [7, 3, 5],
        [6, 3, 5],
    ),
    "cast": ("(%a: !v) -> tensor<4xf32>", "%r = tensor.cast %a : !v to tensor<4xf32>", lambda a: a, [4], [3]),
    "copy": ("(%a: !b, %r: !b) -> !b", "memref.copy %a, %r : !b to !b", lambda a, b: a, [4, 4], [9, 4]),
    "slice": (
        "(%a: !v) -> tensor<3xf32>",
        "%r = tensor.extract_slice %a[1] [3] [2] : !v to tensor<3xf32>",
        lambda a: a[1:6:2],
        [6],
        [5],
    ),
    "insertion": (
        "(%a: !v, %b: !v) -> !v",
        "%n = tensor.dim %a, %c0 : !v\n%r = tensor.insert_slice %a into %b[2] [%n] [1] : !v into !v",
        lambda a, b: np.concatenate([b[:2], a]),
        [3, 5],
        [4, 5],
    ),
    "concatenation": (
        "(%a: !m, %b: !m) -> !m",
        "%r = tensor.concat dim(0) %a, %b : (!m, !m) -> !m",
        lambda a, b: np.concatenate([a, b]),
        [(2, 3), (4, 3)],
        [(2, 3), (4, 2)],
    ),
    "reshape": (
        "(%a: !v) -> tensor<?x2xf32>",
        "%r = tensor.expand_shape %a [[0, 1]] output_shape [%c3, 2] : !v into tensor<?x2xf32>",
        lambda a: a.reshape(3, 2),
        [6],
        [4],
    ),
    "private callee": ("(%a: !v, %b: !v) -> !v", "%r = call @add(%a, %b) : (!v, !v) -> !v", np.add, [3, 3], [3, 2]),
    "inside a loop": (
        "(%a: !v, %b: !v) -> !v",
        """%r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> !v {
          %y = arith.mulf %x, %b : !v
          scf.yield %y : !v
        }""",
        lambda a, b: a * b**3,
        [3, 3],
        [3, 1],
    ),
    "softmax": (
        "(%a: !m, %o: !m) -> !m",
        "%r = linalg.softmax dimension(1) ins(%a : !m) outs(%o : !m) -> !m",
        lambda a, o: np.exp(a) / np.exp(a).sum(1, keepdims=True),
        [(2, 3), (2, 3)],
        [(2, 3), (2, 4)],
    ),
    "pack": (
        "(%a: !v, %o: tensor<?x2xf32>) -> tensor<?x2xf32>",
        "%r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %o : !v -> tensor<?x2xf32>",
        lambda a, o: a.reshape(3, 2),
        [6, (3, 2)],
        [6, (4, 2)],
    ),
}


def arrays(shapes):
    random = np.random.default_rng(0)
    return [random.integers(-3, 4, shape).astype(np.float32) for shape in shapes]


@pytest.mark.parametrize("level", [0, 3])
@pytest.mark.parametrize("case", CASES)
def test_sizes(case, level):
    signature, body, expected, agreeing, disagreeing = CASES[case]
    text = f"{PRELUDE}func.func @f{signature} {{\n{CONSTANTS}{body}\nreturn %r : {signature.split('->')[1]}\n}}"
    function = pyopt.jit(text, optimization=level).f
    with pytest.raises(ValueError, match=r"in f\(\), .*'\w+\.\w+'.* \(at <string>:\d+:\d+\)"):
        function(*arrays(disagreeing))
    np.testing.assert_allclose(function(*arrays(agreeing)), expected(*arrays(agreeing)), rtol=1e-6)


def test_an_op_that_does_not_run_is_not_checked():
    function = pyopt.jit(f"""{PRELUDE}func.func @f(%a: !v, %b: !v, %adds: i1) -> !v {{
      %r = scf.if %adds -> !v {{
        %sum = arith.addf %a, %b : !v
        scf.yield %sum : !v
      }} else {{
        scf.yield %b : !v
      }}
      return %r : !v
    }}""").f
    a, b = arrays([3, 2])
    assert function(a, b, False).tolist() == b.tolist()
    with pytest.raises(ValueError, match=r"is 2, but 'arith\.addf' needs it to be 3"):
        function(a, b, True)


@pytest.mark.parametrize("level", [0, 3])
def test_a_failed_allocation_raises(level):
    text = """func.func @f(%n: index) -> tensor<?x?xf32> {
      %one = arith.constant 1.0 : f32
      %r = tensor.splat %one[%n, %n] : tensor<?x?xf32>
      return %r : tensor<?x?xf32>
    }"""
    function = pyopt.jit(text, optimization=level).f
    for size in (1 << 28, 1 << 31, 1 << 32):  # The last two wrap around in 64 bits.
        with pytest.raises(MemoryError, match="cannot allocate"):
            function(size)
    with pytest.raises(ValueError, match="negative size -1"):
        function(-1)
    assert function(2).tolist() == [[1, 1], [1, 1]]
