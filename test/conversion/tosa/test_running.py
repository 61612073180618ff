"""Whole tosa programs through the JIT, and what it does with bad ones."""

import numpy as np
import pytest
from conversion.tosa.tosa_programs import QI8, QU8
from conversion.tosa.tosa_text import Case, Tensor

import pyopt
from pyopt.dialects import func
from pyopt.interpreter.checking.judge import CheckOptions, Counterexample, Judge
from pyopt.ir import Symbols

OPEN = (0, 1, 2, 3)
NO_ZERO_POINTS = [Tensor((1,), "f32", [0.0], is_constant=True)] * 2


def compiled(*case):
    return pyopt.jit(Case(*case).function(), optimization=1).f


def test_a_shape_argument_is_its_sizes():
    text = "func.func @f(%shape: !tosa.shape<2>, %x: tensor<3xf32>) -> tensor<3xf32> { return %x : tensor<3xf32> }"
    assert pyopt.jit(text).f(4, 5, np.arange(6, dtype="f")[::2]).tolist() == [0, 2, 4]


def test_quantized_arguments_are_their_integers():
    pair = Tensor((2,), QU8)
    larger = compiled("maximum", [pair.hiding(0), pair], [pair])(np.uint8([7]), np.uint8([200, 1]))
    assert (larger.dtype, larger.tolist()) == (np.uint8, [200, 7])


def test_quantizing_rounds_to_even_and_saturates():
    text = """!q = !quant.uniform<i8<-100:100>:f32:1, {2.0:10, 0.5:-3}>
    !blocks = !quant.uniform<u8:f32:{0:1, 1:2}, {{1.0:1}, {2.0:2}, {4.0:200}}>
    func.func @f(%x: tensor<3x2xf32>) -> (tensor<3x2x!q>, tensor<3x2xf32>, tensor<3x2x!blocks>) {
      %q = quant.qcast %x : tensor<3x2xf32> to tensor<3x2x!q>
      %back = quant.dcast %q : tensor<3x2x!q> to tensor<3x2xf32>
      %blocks = quant.qcast %x : tensor<3x2xf32> to tensor<3x2x!blocks>
      return %q, %back, %blocks : tensor<3x2x!q>, tensor<3x2xf32>, tensor<3x2x!blocks>
    }"""
    stored, back, blocks = pyopt.jit(text).f(np.float32([[5, 1e9], [7, -np.inf], [-3, 0.8]]))
    assert stored.tolist() == [[12, 100], [14, -100], [8, -1]]
    assert back.tolist() == [[4, 51.5], [8, -48.5], [-4, 1]]
    assert blocks.tolist() == [[6, 255], [6, 0], [199, 200]]
    assert verdict(text, "lower-tosa") is None


def verdict(text, passes):
    before, after = pyopt.parse(text), pyopt.parse(text)
    pyopt.run_passes(after, passes)
    return Judge(CheckOptions(), False, Symbols()).compare(*(next(each.find(func.FuncOp)) for each in (before, after)))


def test_a_wrong_fold_would_be_caught():
    """Negating twice is not the identity, as it saturates."""
    t, zero = f"tensor<4x{QI8}>", '%z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>'
    negate = f"tosa.negate {{}}, %z, %z : ({t}, tensor<1xi8>, tensor<1xi8>) -> {t}"
    bodies = f"{zero} %a = {negate.format('%x')} %b = {negate.format('%a')} return %b : {t}", f"return %x : {t}"
    modules = [pyopt.parse(f"func.func @f(%x: {t}) -> {t} {{ {body} }}") for body in bodies]
    found = Judge(CheckOptions(), False, Symbols()).compare(*(next(each.find(func.FuncOp)) for each in modules))
    assert isinstance(found, Counterexample)
    assert "is -127 before the pass, and -128 after it" in found.summary


@pytest.mark.parametrize("rounding", ["SINGLE_ROUND", "DOUBLE_ROUND"])
def test_scaling_in_halves_equals_that_in_one_piece(rounding):
    operands = [Tensor((1,), element, hidden=(0,)) for element in ("i32", "i32", "i8")]
    module = pyopt.parse(Case("apply_scale", operands, operands[:1], {"rounding_mode": rounding}).function())
    whole = pyopt.jit(module).f
    pyopt.run_passes(module, "tosa-to-arith{include-apply-rescale use-32-bit}")
    assert "i64" not in str(module)
    random = np.random.default_rng(0)
    inputs = *random.integers(-(2**31), 2**31, (2, 5000), np.int32), random.integers(1, 64, 5000, np.int8)
    assert np.array_equal(pyopt.jit(module).f(*inputs), whole(*inputs))


def test_a_variable_outlives_a_call():
    count = pyopt.jit("""tosa.variable @sum = dense<1> : tensor<2xi32>
    func.func @f(%x: tensor<2xi32>) -> tensor<2xi32> {
      %old = tosa.variable_read @sum : tensor<2xi32>
      %new = tosa.add %old, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
      tosa.variable_write @sum, %new : tensor<2xi32>
      return %old : tensor<2xi32>
    }""").f
    assert [count(np.int32([2, 3])).tolist() for _ in range(3)] == [[1, 1], [3, 4], [5, 7]]


def test_ranks_are_inferred():
    add = pyopt.jit("""func.func @f(%x: tensor<?x2xf32>, %y: tensor<3x1xf32>) -> tensor<*xf32> {
      %sum = tosa.add %x, %y : (tensor<?x2xf32>, tensor<3x1xf32>) -> tensor<*xf32>
      %size = tosa.abs %sum : (tensor<*xf32>) -> tensor<*xf32>
      return %size : tensor<*xf32>
    }""").f
    assert add(np.float32([[1, 2]]), np.float32([[0], [-5], [5]])).tolist() == [[1, 2], [4, 3], [6, 7]]


def test_a_large_transform_takes_a_step_for_each_row_and_column():
    shape = 1, 256, 256
    image = np.random.default_rng(0).standard_normal(shape, np.float32)
    real, imaginary = compiled("rfft2d", [Tensor(shape, "f32")], [Tensor((1, 256, 129), "f32")] * 2)(image)
    assert np.allclose(real + 1j * imaginary, np.fft.rfft2(image), atol=1e-2)


@pytest.mark.parametrize("row", [2, -1, 2**30])
def test_a_row_that_is_not_there(row):
    values, rows, moved = Tensor((1, 2, 1), "f32"), Tensor((1, 1), "i32"), Tensor((1, 1, 1), "f32")
    arguments = np.ones(values.shape, np.float32), np.int32([[row]]), np.ones(moved.shape, np.float32)
    with pytest.raises(ValueError, match=f"'tosa.gather' has the index {row}, but only 2 rows"):
        compiled("gather", [values, rows], [moved])(*arguments[:2])
    with pytest.raises(ValueError, match=f"'tosa.scatter' has the index {row}, but only 2 rows"):
        compiled("scatter", [values, rows, moved], [values])(*arguments)


def test_open_sizes_that_do_not_fit():
    pair, image, window = Tensor((2,), "i8"), Tensor((1,) * 4, "f32", hidden=OPEN), {"kernel": [3, 3], "stride": [2, 2]}
    with pytest.raises(ValueError, match="has a table of 2 entries, but needs 256"):
        compiled("table", [pair, pair.hiding(0)], [pair])(np.int8([1, 127]), np.int8([0, 0]))
    with pytest.raises(ValueError, match="has 2 windows in dimension 1, but a result for 1"):
        compiled("max_pool2d", [image], [image.hiding()], window | {"pad": [0] * 4})(np.ones((1, 5, 3, 1), np.float32))
    mean = compiled("avg_pool2d", [image, *NO_ZERO_POINTS], [image], window | {"pad": [1] * 4, "acc_type": "f32"})
    assert mean(np.ones((1, 3, 3, 1), np.float32)).ravel().tolist() == [1] * 4
    with pytest.raises(ValueError, match="leaves a rest of 1 in dimension 2"):
        mean(np.ones((1, 3, 2, 1), np.float32))
