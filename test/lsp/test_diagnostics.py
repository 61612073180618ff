"""What `pyopt-lsp` reports: every fault, where it is, and nothing that only follows from another."""

import importlib
from pathlib import Path

import pytest
from lsprotocol import types as lsp

ROOT = Path(__file__).parents[2]
VALID = """#map = affine_map<(d0) -> (d0 + 1)>
!t = tensor<4xf32>
func.func @f(%a: index, %t: !t) -> index {
  %b = affine.apply #map(%a)
  %c:2 = scf.for %i = %a to %b step %a iter_args(%x = %a,
      %y = %b) -> (index, index) {
    %d = arith.addi %x, %i {note = "}"} : index
    scf.yield %d, %y : index, index
  }
  cf.br ^next(%c#1 : index)
^next(%e: index):
  return %e : index
}
func.func @g(%a: index, %t: !t) -> index {
  %b = call @f(%a, %t) : (index, !t) -> index
  return %b : index
}
"""


def lines(buffer):
    return [line for line, _, _ in buffer.problems()]


def test_they_follow_the_typing(editor):
    buffer = editor.open(VALID)
    assert buffer.problems() == []
    buffer.replace("%x, %i", "%x, %j")
    assert buffer.problems() == [(7, "%j", "use of undeclared SSA value name '%j'")]
    buffer.replace("%x, %j", "%x, %")
    buffer.replace("%x, % ", "%x, %y ")
    assert buffer.problems() == []
    buffer.replace("return %e", "retur %e")
    assert lines(buffer) == [12]
    buffer.close()
    assert buffer.diagnostics() == []


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("(d0 + 1)>", "(d0 +", 1),
        ("tensor<4xf32>\nfunc.func @f(%a: index, %t: !t)", "i1 !u = tensor<4x\nfunc.func @f(%a: index, %t: !u)", 2),
        ("@f(%a: index,", "@f(%a: ,", 3),
        ("func.func @f", "func.fun @f", 3),
        ("affine.apply #map(%a)", "", 4),
        ("affine.apply #map(%a)", "affine.ap", 4),
        ("%b = affine.apply", "%b affine.apply", 4),
        ("to %b step", "to step", 5),
        ("(index, index) {", "(index) {", 5),
        ('%x, %i {note = "}"} : index', "%x,", 7),
        ('{note = "}"} : index', "{note = 1 : index", 7),
        ('{note = "}"} : index', '{note = "unfinished', 7),
        ("%d, %y : index, index", "%d, %y :", 8),
        ("  }\n", "", 6),
        ("^next(%c#1 : index)", "^next(", 10),
        ("^next(%c#1 : index)", "^other(%c#1 : index)", 10),
        ("^next(%e: index):", "^next(%e: ):", 11),
        ("return %e : index\n}", "return %e : index", 3),
        ("return %e : index\n}", "return %e : index\n}\n}", 14),
        ("return %e : index", "return %e : index\n  arith.", 13),
        ("  return %e : index\n", "", 3),
    ],
)
def test_one_slip_gives_one_message_and_hides_no_other(editor, old, new, line):
    text = VALID.replace(old, new, 1).replace("  return %b : index", "  %z = arith.addf %a, %a : index\n  return")
    last = text.count("\n") - 1
    assert lines(editor.open(text)) == [line, last - 1, last]


def test_the_verifier_goes_on(editor):
    buffer = editor.open("""func.func @f(%a: i32) -> i32 {
  %0 = arith.addf %a, %a : i32 loc("other.py":90:1)
  %1 = arith.addi %2, %a : i32
  %2 = call @missing() : () -> i32
}
func.func private @f()""")
    found = buffer.diagnostics()
    assert [buffer.covered(each.range) for each in found] == [
        (2, "arith.addf"), (3, "arith.addi"), (4, "call"), (4, "call"), (6, "func.func"),
    ]  # fmt: skip
    assert buffer.covered(found[-1].related_information[0].location.range) == (1, "func.func")


def test_each_piece_of_a_split_file_stands_alone(editor):
    buffer = editor.open(f"{VALID}// -----\n{VALID}// ----------\n%0 = call\n// -----\n!u = !t\n")
    assert lines(buffer) == [37, 39]
    buffer.replace("!t = tensor<4xf32>\n", "!t = tensor<4xf32>\n\n")
    assert lines(buffer) == [38, 40]


def test_a_file_may_ask_for_unregistered_dialects(editor):
    text = '"some.op"() : () -> ()\n'
    assert "-allow-unregistered-dialect" in editor.open(text).problems()[0][2]
    assert editor.open(f"// RUN: pyopt %s --allow-unregistered-dialect\n{text}").problems() == []


def test_older_syntax_gets_one_warning(editor):
    buffer = editor.open("func @f(%a: i32) -> i32 {\n  %0 = addi %a, %a : i32\n  return %0 : i32\n}")
    assert [each.severity for each in buffer.diagnostics()] == [lsp.DiagnosticSeverity.Warning]
    buffer.replace("%a, %a", "%a, %b")
    assert [text for _, text, _ in buffer.problems()] == ["func", "%b"]
    assert buffer.definition("return %|0") == (2, "%0")


def test_a_flood_is_cut_short(editor):
    found = editor.open("arith.addi\n" * 1000).problems()
    assert len(found) == 201 and "only 200" in found[-1][2]


def test_nesting_up_to_the_limit_and_past_it(editor):
    buffer = editor.open("module {\n" * 1200 + "}\n" * 1200)
    assert buffer.problems() == [] and buffer.outline()
    assert [message for _, _, message in editor.open("module {\n" * 1300 + "}\n" * 1300).problems()] == [
        "regions may nest at most 1200 deep"
    ]
    assert editor.open("{" * 5000).problems() and editor.open("#a = " + "[" * 5000).problems()


def test_a_long_constant_is_checked_again_when_it_changes(editor):
    numbers = ", ".join(map(str, range(20_000)))
    buffer = editor.open(f"%0 = arith.constant dense<[{numbers}]> : tensor<20000xi32>\n%1 = arith.addi %0, %0 : i32")
    assert lines(buffer) == [2]
    buffer.replace("%0 : i32", "%0 : tensor<20000xi32>")
    assert lines(buffer) == []
    buffer.replace(" 777,", "")
    assert lines(buffer) == [1]


def test_damaged_files(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    paths = sorted((ROOT / "test" / "dialects").rglob("*.mlir"))[::4] + sorted((ROOT / "test" / "older").glob("*.mlir"))
    assert importlib.import_module("fuzz_editor").fuzz(400, 0, paths) == {}


def test_the_body_of_an_unknown_attribute_reads_after_unclosed_ones(editor):
    text = "// -allow-unregistered-dialect\n#a = #x.y<\n#b = #x.y<(\n#c = #x.y<[1]>\n#d = #x.y<]\n#e = #x.y<2>\n"
    assert lines(editor.open(text)) == [2, 3, 5]
