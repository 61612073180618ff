"""Definitions, references, renaming, hover, completion and the outline, in a sound file and in a broken one."""

import pytest
from lsp.editor_client import Editor
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from pyopt.define import registry
from pyopt.dialects.tensor import ExtractOp
from pyopt.lsp.hover import describe_op

TEXT = """#map = affine_map<(d0) -> (d0 + 1)>
!t = tensor<4xf32>
module @outer {
  module @"in ner" {
    func.func private @f(!t)
  }
  func.func @f(%a: index, %t: !t) -> (index, !t) {
    %pair:2 = scf.for %i = %a to %a step %a iter_args(%x = %a, %y = %t) -> (index, !t) {
      %v = affine.apply #map(%x)  // %v and @f in a comment
      scf.yield %v, %y : index, !t
    }
    %v = arith.addi %pair#0, %pair {note = "%v @f"} : index loc(#here)
    cf.br ^second
  ^last:
    return %late, %pair#1 : index, !t
  ^second:
    %late = arith.addi %v, %a : index
    cf.br ^last
  }
  func.func @g(%a: index, %t: !t) attributes {other = @"in ner"::@f} {
    %r:2 = call @f(%a, %t) : (index, !t) -> (index, !t)
    %s:2 = call @"f"(%r#0, %t) : (index, !t) -> (index, !t)
    call @generic() : () -> ()
    return
  }
  "func.func"() <{function_type = () -> (), sym_name = "generic", sym_visibility = "private"}> ({}) : () -> ()
}
#here = loc("a.py":1:2)
"""
BROKEN = TEXT.replace("step %a", "step").replace("call @generic() : () -> ()", "call @generic(")


@pytest.fixture(scope="module", params=[TEXT, BROKEN], ids=["sound", "broken"])
def buffer(editor, request):
    buffer = editor.open(request.param)
    assert [line for line, _, _ in buffer.problems()] == [8, 23] * (request.param is BROKEN)
    return buffer


@pytest.mark.parametrize(
    ("place", "definition", "references"),
    [
        ("yield %|v", (9, "%v"), [9, 10]),
        ("addi %v|, %a", (12, "%v"), [12, 17]),
        ("#map(|%x)", (8, "%x"), [8, 9]),
        ("%pair#|1", (8, "%pair"), [8, 12, 12, 15]),
        ("return %|late", (17, "%late"), [15, 17]),
        ("@f(%|a, %t)", (20, "%a"), [20, 21]),
        ("br ^|second", (16, "^second"), [13, 16]),
        ("call @|f", (7, "@f"), [7, 21, 22]),
        ('call @"|f"', (7, "@f"), [7, 21, 22]),
        ("::@|f", (5, "@f"), [5, 20]),
        ('= @"in| ner"', (4, '@"in ner"'), [4, 20]),
        ("call @|generic", (26, '"generic"'), [23, 26]),
        ("apply #|map", (1, "#map"), [1, 9]),
        ("loc(#|here", (28, "#here"), [12, 28]),
        ("// %|v", None, []),
        ('"%v @|f"', None, []),
    ],
)
def test_definition_and_references(buffer, place, definition, references):
    assert buffer.definition(place) == definition
    assert buffer.references(place) == references
    assert len(buffer.references(place, with_definition=False)) == max(len(references) - 1, 0)


@pytest.mark.parametrize(
    ("place", "name", "changes"),
    [
        ("%pair#|1", "both", {"%pair": "%both"}),
        ("yield %|v", "%late", {"%v = affine": "%late = affine", "yield %v": "yield %late"}),  # That one comes later.
        ("%|pair:2", "%x", {"%pair": "%x"}),  # A loop's results are defined after its body.
        ("^|last:", "^exit", {"^last": "^exit"}),
        ("!|t =", "row", {"!t": "!row"}),
        ("#|map =", "#next", {"#map": "#next"}),
        ("func @|f(%a", '@"a b"', {"@f(%a": '@"a b"(%a', '@"f"': '@"a b"'}),
        ("::@|f", "g", {"private @f": "private @g", "::@f": "::@g"}),  # In another table than the other @g.
        ('module @"in| ner"', "inner", {'@"in ner"': "@inner"}),
        ("call @|generic", '"x\\22y"', {"@generic": '@"x\\22y"', '"generic"': '"x\\22y"'}),
    ],
)
def test_rename(buffer, place, name, changes):
    expected = buffer.text
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert buffer.renamed(place, name) == expected


@pytest.mark.parametrize(
    ("place", "name", "reason"),
    [
        ("yield %|v", "%a", "already in use"),
        ("@f(%|a: index", "%y", "already in use"),
        ("return %|late", "v", "already in use"),
        ("^|last:", "second", "already in use"),
        ("func @|g", '@"f"', "already in use"),
        ("#|map =", "here", "already in use"),
        ("yield %|v", "a b", "not a valid name for a value"),
        ("yield %|v", "%w#1", "not a valid name"),
        ("yield %|v", "1a", "not a valid name"),
        ("yield %|v", "", "not a valid name"),
        ("^|last:", "%last", "not a valid name for a block"),
        ("#|map =", "my.map", "not a valid name for an alias"),
        ("func @|g", "a-b", "in quotes"),
        ("func @|g", '@""', "not a valid name"),
        ("func @|g", '@"\\q"', "not a valid name"),
        ("scf.|for", "x", "only a value"),
    ],
)
def test_rename_is_refused(buffer, place, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        buffer.renamed(place, name)


def test_a_rename_captures_no_undefined_name(editor):
    buffer = editor.open("func.func @f(%a: i32) -> i32 {\n  return %b : i32\n}")
    with pytest.raises(JsonRpcException, match="already in use"):
        buffer.renamed("%|a", "b")
    with pytest.raises(JsonRpcException, match="not defined"):
        editor.request(lsp.TEXT_DOCUMENT_PREPARE_RENAME, lsp.PrepareRenameParams(buffer.id, buffer.at("%|b")))


def test_hover(buffer):
    assert "%t : tensor<4xf32>" in buffer.hover("%y = %|t")
    assert "%r#0 : index\n%r#1 : tensor<4xf32>" in buffer.hover("%|r:2")
    assert buffer.hover("%|r#0") == "```mlir\n%r#0 : index\n```"
    assert "affine_map<(d0) -> (d0 + 1)>" in buffer.hover("apply #|map")
    assert "func.func @f(%a: index, %t: !t) -> (index, !t)\n" in buffer.hover("call @|f")
    assert "operand `lower_bound`" in buffer.hover("scf.f|or") and "func.call" in buffer.hover("ca|ll @f")
    assert buffer.hover("iter_|args") is None


def test_hover_shows_an_ops_documentation(editor):
    assert ExtractOp.__doc__.splitlines()[0] in editor.open("%0 = tensor.extract").hover("tensor.|extract")


def test_every_op_can_be_described():
    assert [name for name, kind in registry.all_ops().items() if name not in describe_op(kind)] == []


def test_text_in_a_hover_stays_text(editor):
    shown = editor.open('#a = "``` <b>\\FF"\n#b = #a').hover("= #|a")
    assert shown == '````mlir\n#a = "``` <b>\\FF"\n````'


def test_completion_of_names(buffer):
    assert set(buffer.completions("yield %|v")) == {"%v", "%i", "%x", "%y", "%a", "%t"}
    in_g = buffer.completions('"f"(%r#|0')
    assert set(in_g) == {"%a", "%t", "%r#0", "%r#1"} and in_g["%r#1"].detail == "tensor<4xf32>"
    assert buffer.covered(in_g["%a"].text_edit.range) == (22, "%r#")
    assert set(buffer.completions("br ^|second")) == {"^last", "^second"}
    assert set(buffer.completions("call @|f")) == {'@"in ner"', "@f", "@g", "@generic"}
    assert {"#map", "#arith.fastmath"} < set(buffer.completions("apply #|map"))
    assert buffer.completions("// %|v") == buffer.completions('"%v @|f"') == buffer.completions(": ind|ex loc") == {}


def test_completion_of_ops(editor):
    buffer = editor.open('func.func @f() {\n  %a, %b = arith.ad\n  "scf.\n  \n}')
    choices = buffer.completions("arith.ad|")
    assert {"arith.addf", "linalg.matmul", "llvm.load"} < set(choices)
    assert buffer.covered(choices["arith.addf"].text_edit.range) == (2, "arith.ad")
    assert buffer.covered(buffer.completions("scf.|")["scf.for"].text_edit.range) == (3, "scf.")
    assert "func.return" in buffer.completions("  |\n}")


def test_outline(buffer):
    assert buffer.outline() == {
        "#map": {}, "!t": {}, "@outer": {"@in ner": {"@f": {}}, "@f": {}, "@g": {}, "@generic": {}},
    }  # fmt: skip


def test_ops_of_an_unknown_dialect_are_no_obstacle(editor):
    buffer = editor.open("""hw.module @m {
  hw.kernel @k(%a: f32) launch {
    %0 = hw.negate %a : f32
    hw.done %0
  }
}
hw.start @m::@k""")
    assert buffer.outline() == {"@m": {"@k": {}}} and buffer.definition("::@|k") == (2, "@k")
    assert buffer.references("done %|0") == [3, 4] and buffer.references("negate %|a") == [2, 3]


def test_names_stay_in_their_piece(editor):
    buffer = editor.open(f"{TEXT}// -----\n{TEXT.replace('#map(%x)', '#map (%x)')}")
    assert buffer.references("#|map (%x)") == [30, 38]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8", "utf-32"])
def test_positions(encoding):
    editor = Editor(encoding=encoding)
    assert editor.capabilities.position_encoding == encoding
    for newline in ("\n", "\r\n", "\r"):
        text = '\ufefffunc.func @"😀é"(%a: i32) { // \f \u2028 \x85\n  %b = arith.addi %a, %a {s = "😀😀"} : i32 %c = arith.addi %b, %d : i32\n  return\n}\n'
        buffer = editor.open(text.replace("\n", newline))
        assert [problem[:2] for problem in buffer.problems()] == [(2, "%d")]
        assert buffer.renamed("addi %|a", "x") == buffer.text.replace("%a", "%x")
        buffer.replace("%d", "%a")
        assert buffer.problems() == [] and buffer.definition("addi %|b") == (2, "%b")
    assert editor.quit() == (0, "")


def test_places_that_do_not_exist(editor):
    buffer = editor.open("")
    for id in (buffer.id, lsp.TextDocumentIdentifier("file:///never/opened.mlir")):
        assert editor.request(lsp.TEXT_DOCUMENT_HOVER, lsp.HoverParams(id, lsp.Position(99, 99))) is None
    assert buffer.outline() == {}
