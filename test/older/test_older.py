import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import pyopt
from pyopt.define import registry
from pyopt.ir.diagnostics import handling_reports
from pyopt.ir.locations import Source
from pyopt.older import catalog
from pyopt.older.inventory import older_syntaxes
from pyopt.older.names import REMOVED, RENAMED
from pyopt.older.parser import OlderParser
from pyopt.syntax.machine import start_state

HERE = Path(__file__).parent
OLDER = "func @f(%x: f32) -> f32 {\n  %y = addf %x, %x : f32\n  return %y : f32\n}"


def reports_of(text, **options):
    reports = []
    with handling_reports(reports.append):
        pyopt.parse(text, **options)
    return [str(report) for report in reports]


def test_one_warning_which_can_be_silenced():
    assert reports_of(OLDER) == ["<string>:1:1: warning: older syntax was upgraded, starting with 'func'"]
    assert reports_of(OLDER, older_syntax="quiet") == []
    assert reports_of(str(pyopt.parse(OLDER, older_syntax="quiet"))) == []


def test_older_syntax_can_be_refused():
    with pytest.raises(pyopt.Error, match="1:1: error: 'func' is older syntax"):
        pyopt.parse(OLDER, older_syntax="refuse")
    done = subprocess.run(
        [sys.executable, "-m", "pyopt", "--no-older-syntax"], input=OLDER, text=True, capture_output=True
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "is older syntax" in done.stderr


def test_todays_text_does_not_load_the_older_parser():
    code = "import sys, pyopt; pyopt.parse('func.func private @f()'); sys.exit('pyopt.older.parser' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_rule_compiles_and_every_new_name_exists():
    assert all(start_state(syntax) for syntax in older_syntaxes())
    for new in " ".join(RENAMED.values()).split():
        assert registry.find_op(new) or new in catalog.OLDER_OPS, new


def test_the_manual_lists_every_older_op():
    older_syntaxes()
    words = set(re.findall(r"[\w.]+", (HERE.parents[1] / "docs" / "older-syntax.md").read_text()))
    assert [name for name in (*RENAMED, *REMOVED, *catalog.OLDER_OPS) if name not in words] == []


class CountingParser(OlderParser):
    steps = 0

    def advance(self, position):
        self.steps += 1
        super().advance(position)


@pytest.mark.parametrize("innermost", ["f32", "oops"])
def test_nested_spellings_are_not_read_over_and_over(innermost):
    depth = 20
    type = "memref<2x" * depth + innermost + ", offset: 0, strides: [1]>" * depth
    loops = "scf.reduce(%x) : f32 {" * depth + f"%m = alloc() : {type}" + "}" * depth
    parser = CountingParser(Source(f"func @f(%x: f32) {{ {loops} }}", "nested"))
    if innermost == "f32":
        parser.read_file()
    else:
        with pytest.raises(pyopt.Error, match="oops"):
            parser.read_file()
    assert parser.steps < 100 * depth


def test_failed_attempts_leave_nothing_behind():
    # `memref.dim` is built and refused before `tensor.dim` fits, and %t is defined further on.
    module = pyopt.parse(
        """func @f(%i: index) {
          br ^second
        ^first:
          %n = dim %t, %i : tensor<4xf32>
          return
        ^second:
          %t = linalg.init_tensor [4] : tensor<4xf32>
          br ^first
        }""",
        older_syntax="quiet",
    )
    ops = module.walk()
    values = [value for op in ops for value in op.operands]
    assert {user.name for value in values for user in value.uses} == {"tensor.dim"}


def test_damaged_older_text_gets_a_located_error():
    generator = random.Random(5)
    texts = [(HERE / name).read_text() for name in ("standard.mlir", "run-buffers.mlir", "run-vectors.mlir")]
    pieces = [re.sub("//.*", "", piece) for text in texts for piece in text.split("// -----")]
    refused = 0
    for _ in range(150):
        words = re.findall(r"[\w.%#!@^]+|\s+|.", generator.choice(pieces))
        words[generator.randrange(len(words))] = generator.choice(["", *words])
        try:
            pyopt.parse("".join(words), older_syntax="quiet")
        except pyopt.Error as error:
            assert error.position is not None
            refused += 1
    assert refused > 50
