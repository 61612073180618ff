"""Each buffer is freed exactly once on every path, also through ops that the random programs lack."""

from pathlib import Path

import numpy as np
import pytest
from transforms.deallocation.heap import run

import pyopt

M = "memref<2xi32>"
LOWER = "bufferization-lower-deallocations"
PIPELINES = [
    "ownership-based-buffer-deallocation",
    f"ownership-based-buffer-deallocation,{LOWER}",
    f"ownership-based-buffer-deallocation,func.func({LOWER})",
    "buffer-deallocation-pipeline,convert-bufferization-to-memref",
]


def new(name, source="%given"):
    return f"{name} = memref.alloc() : {M}\n memref.copy {source}, {name} : {M} to {M}"


BODIES = {
    "switch": f"""
        {new("%a")}
        {new("%b")}
        %flag = arith.index_cast %n : index to i32
        cf.switch %flag : i32, [default: ^join(%given : {M}), 0: ^join(%a : {M}), 1: ^other, 2: ^join(%b : {M})]
      ^other:
        {new("%c", "%b")}
        cf.br ^join(%c : {M})
      ^join(%result: {M}):
        memref.copy %a, %given : {M} to {M}""",
    "loop of blocks": f"""
        {new("%a")}
        cf.br ^head(%zero, %a, %given : index, {M}, {M})
      ^head(%i: index, %result: {M}, %older: {M}):
        {new("%b", "%older")}
        %next = arith.addi %i, %one : index
        %more = arith.cmpi ult, %i, %n : index
        cf.cond_br %more, ^head(%next, %b, %result : index, {M}, {M}), ^done
      ^done:
        memref.copy %a, %b : {M} to {M}""",
    "affine loop and index switch": f"""
        %result = affine.for %i = 0 to %n iter_args(%old = %given) -> {M} {{
          %next = scf.index_switch %i -> {M}
          case 1 {{ scf.yield %old : {M} }}
          default {{ {new("%a", "%old")}
            scf.yield %a : {M} }}
          affine.yield %next : {M}
        }}""",
    "plugin's loop": f"""
        %result = sig.repeat %n from %given : {M} {{
        ^bb0(%old: {M}):
          {new("%a", "%old")}
          sig.yield %a : {M}
        }}""",
    "unranked": f"""
        {new("%a")}
        %any = memref.cast %a : {M} to memref<*xi32>
        cf.br ^next(%any : memref<*xi32>)
      ^next(%same: memref<*xi32>):
        %result = memref.cast %same : memref<*xi32> to {M}""",
    "tiled layout": f"""
        %a = memref.alloc() : memref<2xi32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
        memref.copy %given, %a : {M} to memref<2xi32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
        %result = memref.alloc() : {M}
        memref.copy %a, %result : memref<2xi32, affine_map<(i) -> (i floordiv 2, i mod 2)>> to {M}""",
    "shifted view in a later block": f"""
        %bytes = memref.alloc() : memref<16xi8>
        %four = arith.constant 4 : index
        %view = memref.view %bytes[%four][] : memref<16xi8> to {M}
        %early = arith.cmpi eq, %n, %zero : index
        cf.cond_br %early, ^exit, ^later
      ^exit:
        return %given : {M}
      ^later:
        memref.copy %given, %view : {M} to {M}
        {new("%result", "%view")}""",
    "stack": f"""
        %result = memref.alloca() : {M}
        memref.copy %given, %result : {M} to {M}""",
    "realloc": f"""
        {new("%a")}
        %size = arith.addi %n, %one : index
        %longer = arith.addi %size, %one : index
        %b = memref.realloc %a(%longer) : {M} to memref<?xi32>
        %result = memref.realloc %b : memref<?xi32> to {M}""",
    "realloc and a free by hand": f"""
        {new("%a")}
        %b = memref.realloc %a : {M} to memref<8xi32>
        %part = memref.reinterpret_cast %b to offset: [0], sizes: [2], strides: [1] : memref<8xi32> to {M}
        {new("%result", "%part")}
        memref.dealloc %b : memref<8xi32>""",
}


def program(body):
    return pyopt.parse(f"""func.func @main(%given: {M}, %n: index) -> {M} {{
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        {body}
        return %result : {M} }}""")


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize("name", BODIES)
def test_freed_once(name, pipeline):
    is_plugin = "plugin" in name
    if is_plugin:
        pyopt.load_plugin(Path(__file__).parents[3] / "examples" / "signals.py")
    module = program(BODIES[name])
    pyopt.run_passes(module, pipeline + ",lower-plugin-ops" * is_plugin)
    for n in range(4):
        assert run(module, [np.array([5, 6]), n]) == ([[5, 6]], 0, True, True)


@pytest.mark.parametrize("name", ["switch", "loop of blocks", "affine loop and index switch", "realloc"])
def test_compiled(name):
    module = program(BODIES[name])
    pyopt.run_passes(module, "buffer-deallocation-pipeline")
    main = pyopt.jit(module).main
    for n in range(4):
        assert main(np.array([5, 6], np.int32), n).tolist() == [5, 6]


@pytest.mark.parametrize("pipeline", [LOWER, f"func.func({LOWER})"])
def test_owner_after_an_alias_that_is_not(pipeline):
    module = program(f"""
        {new("%a")}
        %no = arith.constant false
        %yes = arith.constant true
        bufferization.dealloc (%a, %a, %a : {M}, {M}, {M}) if (%no, %yes, %yes)
        {new("%result")}""")
    pyopt.run_passes(module, pipeline)
    assert run(module, [np.array([5, 6]), 0])[1] == 0
