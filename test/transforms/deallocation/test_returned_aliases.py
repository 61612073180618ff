"""A result is replaced by a copy only where no caller can notice."""

import numpy as np
import pytest
from transforms.deallocation.heap import run

import pyopt

M = "memref<i32>"
CALLERS = {
    "writes the result": f"memref.store %nine, %r[] : {M}\n %x = memref.load %a[] : {M}",
    "writes the original": f"memref.store %nine, %a[] : {M}\n %x = memref.load %r[] : {M}",
    "a callee writes": f"call @set(%r, %nine) : ({M}, i32) -> ()\n %x = memref.load %a[] : {M}",
    "frees the result": f"memref.store %nine, %a[] : {M}\n %x = memref.load %r[] : {M}\n memref.dealloc %r : {M}",
}
HARMLESS = {
    "only reads": f"%y = memref.load %a[] : {M}\n %x = memref.load %r[] : {M}",
    "is done with the original": f"memref.store %nine, %r[] : {M}\n %x = memref.load %r[] : {M}",
}


def program(caller, visibility="private", callee="same"):
    return pyopt.parse(f"""
        func.func {visibility} @same(%m: {M}) -> {M} {{ return %m : {M} }}
        func.func {visibility} @handed_on(%m: {M}) -> {M} {{
          %r = call @same(%m) : ({M}) -> {M}
          return %r : {M} }}
        func.func private @set(%m: {M}, %x: i32) {{
          memref.store %x, %m[] : {M}
          return }}
        func.func @main(%nine: i32) -> i32 {{
          %one = arith.constant 1 : i32
          %a = memref.alloc() : {M}
          memref.store %one, %a[] : {M}
          %r = call @{callee}(%a) : ({M}) -> {M}
          {caller}
          return %x : i32 }}""")


@pytest.mark.parametrize("pipeline", ["ownership-based-buffer-deallocation", "buffer-deallocation-pipeline"])
@pytest.mark.parametrize(("visibility", "callee"), [("private", "same"), ("", "same"), ("", "handed_on")])
@pytest.mark.parametrize("name", CALLERS)
def test_deallocation(name, visibility, callee, pipeline):
    module = program(CALLERS[name], visibility, callee)
    pyopt.run_passes(module, pipeline)
    assert run(module, [9])[:2] == ([9], 0)
    if not visibility:
        assert run(module, [np.array(3)], callee) == ([3], 0, True, True), "a public function keeps its convention"


@pytest.mark.parametrize("callee", ["same", "handed_on"])
@pytest.mark.parametrize("name", CALLERS)
def test_out_params(name, callee, capsys):
    module = program(CALLERS[name], callee=callee)
    pyopt.run_passes(module, "buffer-results-to-out-params")
    assert run(module, [9])[0] == [9]
    assert "stays a result" in capsys.readouterr().err


@pytest.mark.parametrize("name", HARMLESS)
def test_copy_that_nobody_notices(name):
    for step, copy in ("ownership-based-buffer-deallocation", "clone"), ("buffer-results-to-out-params", "copy"):
        module = program(HARMLESS[name])
        pyopt.run_passes(module, step)
        assert copy in str(module.body.first)
