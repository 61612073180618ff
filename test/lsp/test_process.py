"""The server as a process: which code it runs, what it keeps, and how it starts and ends."""

import gc
import subprocess
import sys

from lsp.editor_client import COMMAND, Editor

from pyopt.ir import Operation
from pyopt.lsp.documents import Document
from pyopt.lsp.reading import Piece
from pyopt.lsp.text import Text

PLUGIN = '''
import os, sys
from pyopt import Operand, Pure, Result

print("loading"); os.write(1, b"Content-Length: 1\\r\\n\\r\\n"); sys.stdin.read()

class NegOp(Pure, name="toy.neg"):
    """Flips the sign."""
    value = Operand()
    result = Result(like="value")
    format = "$value attr-dict `:` type($result)"

    def verify(self):
        print("verifying")
        if "crash" in self.attrs:
            1 / 0
        if "exit" in self.attrs:
            sys.exit(3)
'''
TEXT = "func.func @f(%a: i32) {\n  %0 = toy.neg %a : i32\n  return\n}"


def install(folder, name, source):
    (metadata := folder / f"{name}-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[pyopt.plugins]\n{name} = {name}\n")
    (folder / f"{name}.py").write_text(source)


def test_installed_plugins_are_known_and_cannot_disturb_it(tmp_path):
    install(tmp_path, "toy", PLUGIN)
    install(tmp_path, "broken", "import missing_module")
    editor = Editor(PYTHONPATH=str(tmp_path))
    buffer = editor.open(TEXT)
    assert buffer.problems() == [] and "Flips the sign." in buffer.hover("toy.|neg")
    assert buffer.completions("toy.|neg")["toy.neg"].detail == "Flips the sign."
    assert len(editor.shown) == 1 and "missing_module" in editor.shown[0]
    buffer.replace("%a : i32", "%a {crash} : i32")
    ((line, _, message),) = buffer.problems()
    assert line == 2 and "toy.py:16" in message and "ZeroDivisionError" in message
    buffer.replace("crash", "exit")
    assert "SystemExit" in buffer.problems()[0][2]
    status, errors = editor.quit()
    assert status == 0 and "loading" in errors and "verifying" in errors and "Traceback" not in errors


def test_a_plugin_file_is_loaded_by_a_flag(tmp_path):
    (tmp_path / "toy.py").write_text(PLUGIN)
    editor = Editor("--stdio", "--traceback", f"--load-dialect-plugin={tmp_path}/toy.py", "-allow-unregistered-dialect")
    assert editor.open(TEXT + '\n"some.op"() : () -> ()').problems() == []
    assert editor.open(TEXT.replace("%a : i32", "%a {crash} : i32")).problems()
    assert "1 / 0" in editor.quit()[1]


def test_opening_a_file_runs_nothing(tmp_path):
    leaves_a_mark = f"open({str(tmp_path / 'ran')!r}, 'w')"
    install(tmp_path, "toy", leaves_a_mark)
    for name in ("pygls", "difflib", "lit.cfg", "conftest"):
        (tmp_path / f"{name}.py").write_text(leaves_a_mark)
    editor = Editor(cwd=tmp_path)
    text = f"// RUN: pyopt --load-dialect-plugin=toy.py %s\n// RUN: touch ran\n{TEXT}"
    assert "'toy.neg' is unknown" in editor.open(text, (tmp_path / "a.mlir").as_uri()).problems()[0][2]
    assert editor.quit() == (0, "") and not (tmp_path / "ran").exists()


def test_without_the_extra_it_says_what_to_install():
    code = f"import sys; sys.modules['pygls'] = None; {COMMAND[-1]}"
    done = subprocess.run([sys.executable, "-c", code], input="", capture_output=True, text=True)
    assert done.returncode == 1 and "pip install 'pyopt-mlir[lsp]'" in done.stderr and not done.stdout


def test_it_ends_with_its_input():
    done = subprocess.run(COMMAND, input=b"Content-Length: 3\r\n\r\n{{{", capture_output=True, timeout=120)
    assert done.returncode == 1 and done.stderr == b""


def test_edits_leave_nothing_behind():
    def alive():
        gc.collect()
        return sum(isinstance(each, Operation | Piece | Text) for each in gc.get_objects())

    document, counts = Document(Text(""), 0, False), []
    for number in range(12):
        document.text = Text(TEXT.replace("toy.neg %a", f"arith.addi %a, %b{number}"))
        assert document.read(document.text).pieces[0].names.mentions
        counts += [alive()] if number in (1, 11) else []
    assert counts[0] == counts[1]
