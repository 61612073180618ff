"""Long hexadecimal strings take a path of their own through the lexer, and are forgotten once they are read."""

import gc
import subprocess
import sys
import weakref

import pytest

import pyopt

DATA = bytes(range(256)) * 600
DIGITS = DATA.hex().upper()
TYPE = f"tensor<{len(DATA)}xi8>"
DENSE = f'%0 = arith.constant dense<"0x{DIGITS}"> : {TYPE}'
RESOURCE = f"""%0 = arith.constant dense_resource<w> : {TYPE}
{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{DIGITS}" }} }} #-}}"""


def first_op(text):
    return pyopt.parse(text, allow_unregistered=True).regions[0].entry.first


def test_dense_and_resource():
    assert first_op(DENSE).value.data == first_op(RESOURCE).value.resource.data == DATA


@pytest.mark.parametrize(("written", "meant"), [("", ""), ("xyz", "xyz"), (r"\"\n\41", '"\nA')])
def test_it_is_still_a_string(written, meant):
    op = first_op(f'"a.b"() {{text = ["0x{DIGITS}{written}", 1], "0x{DIGITS}"}} : () -> ()')
    assert op.attrs["text"].items[0].text == f"0x{DIGITS}{meant}" and f"0x{DIGITS}" in op.attrs


@pytest.mark.parametrize("text", [DENSE, RESOURCE], ids=["dense", "resource"])
@pytest.mark.parametrize(
    ("end", "message"),
    [('0"', "hex digits"), ('zz"', "hex digits"), ('  "', "hex digits"), ('éé"', "hex digits"), ('\n"', "to end the")],
)
def test_faults(text, end, message):
    with pytest.raises(pyopt.Error, match=message):
        pyopt.parse(text.replace('FF"', "FF" + end))


def test_the_text_is_not_kept():
    assert len(first_op(DENSE).loc.source.text) < 3000


def test_a_resource_goes_with_its_module():
    resource = weakref.ref(first_op(RESOURCE).value.resource)
    gc.collect()
    assert resource() is None


@pytest.mark.parametrize("gap", [" ", "\n", "\r\n"])
def test_later_messages_show_the_right_place(tmp_path, gap):
    constants = [DENSE.replace("%0", f"%{number}") for number in range(4)]
    text = gap.join(["func.func @main() {", *constants, '"a.b"(%3) : (' + TYPE + ") -> ()", "return }"])
    (tmp_path / "k.mlir").write_bytes(b"\xef\xbb\xbf" + text.encode())
    command = [sys.executable, "-m", "pyopt", "k.mlir", "-allow-unregistered-dialect", "--emit=llvm"]
    head, line, caret = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr.splitlines()[:3]
    assert head.startswith(f"k.mlir:1:{text.index('a.b')}: error" if gap == " " else "k.mlir:6:1: error")
    assert line[caret.index("^") :].startswith('"a.b"(%3)')
