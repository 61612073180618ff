"""What the search can remove. The command is a function here, so that no process starts."""

import re
from pathlib import Path

import pytest

import pyopt
from pyopt.reduce.commands import CommandLine
from pyopt.reduce.failures import Failure, Outcome
from pyopt.reduce.search import Search

TESTS = Path(__file__).parents[1]


def reduced(text, is_kept):
    """Each candidate must read back and verify."""

    class Offline(Search):
        def _run(self, text, command):
            pyopt.parse(text.decode(), allow_unregistered=True)
            return Outcome(int(bool(is_kept(text.decode()))), "", "", 0)

    search = Offline(Failure(Outcome(1, "", "", 0)), Path("unused"), 1, lambda *step: None)
    assert search.start(pyopt.parse(text, allow_unregistered=True), CommandLine(["tool", "{}"], bool))
    search.finish()
    return search.best.text.decode()


def has(*patterns):
    return lambda text: all(re.search(pattern, text, re.DOTALL) for pattern in patterns)


def test_sizes_shrink_together_through_a_reshape():
    text = """func.func @f(%t: tensor<1536x7xf32>) -> tensor<12x128x7xf32> {
      %r = tensor.expand_shape %t [[0, 1], [2]] output_shape [12, 128, 7] : tensor<1536x7xf32> into tensor<12x128x7xf32>
      return %r : tensor<12x128x7xf32>
    }"""
    assert "tensor<1x1xf32> into tensor<1x1x1xf32>" in reduced(text, has("expand_shape"))
    assert "tensor<12x1xf32> into tensor<12x1x1xf32>" in reduced(text, has("into tensor<12x"))


def test_constants():
    text = """func.func @f() -> (tensor<3xi32>, f32) {
      %a = arith.constant dense<[5, 6, 7]> : tensor<3xi32>
      %b = arith.constant 2.5 : f32
      return %a, %b : tensor<3xi32>, f32
    }"""
    assert has("dense<0> : tensor<1xi32>", "1.0+e")(reduced(text, has("dense", r"constant [1-9]\.")))
    assert "dense<[5, 6]>" in reduced(text, has("5, 6"))


def test_carried_values_and_attributes():
    text = """func.func @f(%n: index, %x: f32, %y: i8) -> i8 {
      %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %y) -> (f32, i8) {
        %c = arith.addi %b, %b overflow<nsw> {note} : i8
        scf.yield %a, %c : f32, i8
      }
      return %r#1 : i8
    }"""
    small = reduced(text, has("iter_args.*addi"))
    assert not re.search("f32|nsw|note", small), small


def test_operands_of_a_generic():
    text = """#id = affine_map<(i) -> (i)>
    func.func @f(%a: memref<4xi8>, %b: memref<4xi16>, %c: memref<4xf32>) {
      linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel"]}
          ins(%a, %b : memref<4xi8>, memref<4xi16>) outs(%c : memref<4xf32>) {
      ^body(%x: i8, %y: i16, %z: f32):
        linalg.yield %z : f32
      }
      return
    }"""
    assert "i8" not in reduced(text, has(r"ins\([^)]*i16"))


def test_branches():
    text = """func.func @f(%c: i1, %x: f32) -> f32 {
      cf.cond_br %c, ^a, ^b(%x : f32)
    ^a:
      cf.br ^b(%x : f32)
    ^b(%y: f32):
      %r = math.exp %y : f32
      return %r : f32
    }"""
    assert "^" not in reduced(text, has("math.exp"))


def test_a_call_follows_its_function():
    text = """func.func @g(%a: i8, %b: f32) -> (i8, f32) { return %a, %b : i8, f32 }
    func.func @f(%a: i8, %b: f32) -> f32 {
      %r:2 = call @g(%a, %b) : (i8, f32) -> (i8, f32)
      return %r#1 : f32
    }"""
    assert "call @g() : () -> ()" in reduced(text, has("call @g"))


def test_unknown_ops():
    text = '%a = "my.make"() {size = 3} : () -> i8\n"my.hold"(%a) ({ "my.use"(%a, %a) : (i8, i8) -> () }) : (i8) -> ()'
    assert reduced(text, has("my.use")) == 'module {\n  "my.use"() : () -> ()\n}\n'


@pytest.mark.parametrize(
    ("words", "dropped", "left"),
    [
        ("opt -cse --dry-run -inline=x=1 f", [0, 1], "opt --dry-run f"),
        ("opt -p any(a(cse{k=(1,2)},b(cse)),cse)", [1], "opt -p any(a(cse{k=(1,2)}),cse)"),
        ("opt --pass-pipeline=any(a(cse),x{p={y,z}})", [0, 1], "opt --pass-pipeline=any()"),
    ],
)
def test_dropping_passes(words, dropped, left):
    command = CommandLine(words.split(), lambda name: name in ("cse", "inline"))
    assert " ".join(command.without(dropped).words) == left
