"""What keeps the compiling of a whole network short and small."""

import gc
import re
import weakref

import numpy as np
import pytest
from backend.test_weights import dense

import pyopt
from pyopt.backend.emit import emit
from pyopt.passes import manager
from pyopt.passes.base import Settings

SIZE, LAYERS = 48, 10
TYPE = f"tensor<{SIZE}x{SIZE}xf32>"
MAPS = ", ".join(f"affine_map<(m, n, k) -> ({dims})>" for dims in ("m, k", "n, k", "m, n"))
WEIGHTS = np.random.default_rng(0).standard_normal((LAYERS, SIZE, SIZE), "f4") / 7


def network(weights, order=range(LAYERS)):
    constants = [f"%w{at} = arith.constant {dense(each)} : {TYPE}" for at, each in enumerate(weights)]
    layers = [
        f"""%e{at} = tensor.empty() : {TYPE}
        %z{at} = linalg.fill ins(%zero : f32) outs(%e{at} : {TYPE}) -> {TYPE}
        %x{at + 1} = linalg.matmul indexing_maps = [{MAPS}]
          ins(%x{at}, %w{used} : {TYPE}, {TYPE}) outs(%z{at} : {TYPE}) -> {TYPE}"""
        for at, used in enumerate(order)
    ]
    body = "\n".join(["%zero = arith.constant 0.0 : f32", *constants, *layers])
    return f"func.func @main(%x0: {TYPE}) -> {TYPE} {{\n{body}\nreturn %x{len(layers)} : {TYPE}\n}}"


@pytest.mark.parametrize("threads", [1, 2])
def test_values(threads):
    x = np.eye(SIZE, dtype="f4")
    actual = pyopt.jit(network(WEIGHTS), threads=threads).main(x)
    np.testing.assert_allclose(actual, np.linalg.multi_dot(WEIGHTS.astype("d").swapaxes(1, 2)), atol=1e-4)


@pytest.mark.parametrize("threads", [1, 2])
def test_layers_share_one_kernel_that_the_optimizer_passes_by(threads):
    text = emit(pyopt.parse(network(WEIGHTS)), "llvm", Settings(cpu="generic", threads=threads)).decode()
    with_products = [body for body in re.findall(r"^define .*?^}", text, re.M | re.S) if "fmuladd" in body]
    assert len(with_products) == 1 and "pyopt-tuned" in text and "optnone" not in text


def test_shared_weights_are_packed_once():
    module = pyopt.parse(network(WEIGHTS[:1], [0] * LAYERS))
    pyopt.run_passes(module, "convert-to-llvm")
    assert sum(op.name == "llvm.mlir.global" for op in module.walk()) == 1


def test_replaced_weights_are_freed_without_the_collector():
    module = pyopt.parse(network(WEIGHTS + 1))
    originals = [weakref.ref(op.value) for op in module.walk() if op.is_constant and str(op.result.type) == TYPE]
    gc.collect()
    gc.disable()
    try:
        pyopt.run_passes(module, "convert-to-llvm", cpu="generic")
        assert [each() for each in originals] == [None] * LAYERS
    finally:
        gc.enable()


def test_large_constants_that_differ_in_one_byte():
    type = pyopt.parse_type("tensor<100000xi8>")
    first, second, again = (pyopt.DenseElements(type, b"\1" * at + b"\2" + b"\1" * (99999 - at)) for at in (5, 6, 5))
    assert first is again and first is not second


@pytest.mark.parametrize("is_examined", [False, True])
def test_steps_on_a_large_module_are_verified_for_those_who_look(monkeypatch, is_examined):
    verified = []
    monkeypatch.setattr(manager, "_verify_after", lambda step, op: verified.append(step.name))
    monkeypatch.setattr(manager, "_MANY_OPS", 10)
    observers = [manager.PassInstrumentation()] if is_examined else []
    manager.PassManager(observers=observers).run_text(pyopt.parse(network(WEIGHTS)), "convert-to-llvm")
    assert verified[-1] == "convert-to-llvm" and ("bufferize-program" in verified) == is_examined
