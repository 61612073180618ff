"""Arrays that overlap give what plain loops give, with a tensor taken as a value, or a ValueError."""

import numpy as np
import pytest

import pyopt

TEXT = """
!v = memref<?xf32>
!m = memref<?x?xf32>
func.func @add(%a: !v, %b: !v, %c: !v) {
  linalg.add ins(%a, %b : !v, !v) outs(%c : !v)
  return
}
func.func @product(%a: !m, %b: !m, %c: !m) {
  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
  return
}
func.func @clear_then_read(%t: tensor<?xf32>, %m: !v) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  memref.store %zero, %m[%c0] : !v
  %x = tensor.extract %t[%c0] : tensor<?xf32>
  return %x : f32
}
func.func @bare(%m: memref<4xf32>, %k: i32) -> (f32, i32) attributes {llvm.bareptr} {
  %c2 = arith.constant 2 : index
  %x = memref.load %m[%c2] : memref<4xf32>
  return %x, %k : f32, i32
}
"""


@pytest.fixture(scope="module", params=[0, 3])
def module(request):
    return pyopt.jit(TEXT, optimization=request.param)


def test_one_array_as_input_and_output(module):
    for view in (np.s_[:], np.s_[::2], np.s_[::-1]):
        whole = np.arange(64, dtype=np.float32)
        expected = whole.copy()
        expected[view] *= 2
        module.add(whole[view], whole[view], whole[view])
        assert whole.tolist() == expected.tolist()


def test_a_shifted_output_sees_earlier_writes(module):
    whole = np.ones(65, np.float32)
    module.add(whole[:-1], np.ones(64, np.float32), whole[1:])
    assert whole.tolist() == list(range(1, 66))


def test_a_product_into_its_own_operand(module):
    a, b = np.random.default_rng(1).integers(-1, 2, (2, 4, 4)).astype(np.float32)
    expected = a.copy()
    for i, j, k in np.ndindex(4, 4, 4):
        expected[i, j] += expected[i, k] * b[k, j]
    module.product(a, b, a)
    assert a.tolist() == expected.tolist()


def test_copying_back_an_input_does_not_undo_a_result(module):
    whole = np.arange(8, dtype=np.float32)
    module.add(whole[::2], whole[::2], whole[:4])
    assert whole.tolist() == [0, 4, 8, 12, 4, 5, 6, 7]


def test_a_tensor_keeps_its_value(module):
    a = np.ones(3, np.float32)
    assert module.clear_then_read(a, a) == 1 and a[0] == 0


def test_bare_pointers(module):
    assert module.bare(np.arange(4, dtype=np.float32), 5) == (2, 5)
