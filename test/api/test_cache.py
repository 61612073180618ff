"""`jit(cache=...)` gives what compiling would give, whatever has happened to the folder."""

import shutil
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from backend.test_weights import FIRST, SECOND, TABLE
from backend.test_weights import TEXT as WEIGHTS

import pyopt
from pyopt.api import caching
from pyopt.backend import program
from pyopt.passes.base import UsageWarning

ADD = """
func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>, %ok: i1) -> tensor<?xf32> {
  cf.assert %ok, "not ok"
  %sum = arith.addf %a, %b : tensor<?xf32>
  return %sum : tensor<?xf32>
}"""
ONES = np.ones(3, "f4")


@pytest.fixture(autouse=True)
def without_the_plugins_of_other_tests(monkeypatch):
    monkeypatch.setattr(caching, "plugin_code", list)


@pytest.fixture
def compilations(monkeypatch):
    """Grows by one with each module that is really compiled."""
    seen, compile_entries = [], program.compile_entries
    monkeypatch.setattr(program, "compile_entries", lambda *a, **k: seen.append(a) or compile_entries(*a, **k))
    return seen


def python(folder, script, wait=True):
    command = [sys.executable, "-B", "-c", f"import sys, pyopt\n{textwrap.dedent(script)}"]
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return child.communicate()[0].strip() if wait else child


@pytest.mark.parametrize("form", [str, pyopt.parse], ids=["text", "module"])
def test_weights_and_fresh_variables(tmp_path, compilations, form):
    for _ in range(3):
        module = pyopt.jit(form(WEIGHTS), cache=tmp_path / "new" / "folder")
        assert module.twice() == (FIRST, SECOND)
    shutil.rmtree(tmp_path / "new")
    np.testing.assert_array_equal(module.table(), TABLE)
    assert len(compilations) == 1


def test_failures_keep_their_messages(tmp_path, compilations):
    def outcomes():
        add = pyopt.jit(ADD, cache=tmp_path).add
        with pytest.raises(pyopt.Error, match=r"<string>:3:3: .*not ok") as assertion:
            add(ONES, ONES, False)
        with pytest.raises(ValueError, match="<string>:4:10") as sizes:
            add(ONES, ONES[:2], True)
        return repr(add), add(ONES, ONES, True).tolist(), str(assertion.value), str(sizes.value)

    assert outcomes() == outcomes() and len(compilations) == 1


def test_what_changes_the_code_changes_the_key(tmp_path, compilations):
    programs = [ADD, "\n" + ADD, ADD.replace("addf", "mulf"), *(pyopt.parse(ADD, filename=name) for name in "ab")]
    settings = [{"threads": 2}, {"optimization": 1}, {"exact_floats": True}, {"cpu": "generic"}]
    for _ in range(2):
        for each in programs:
            pyopt.jit(each, cache=tmp_path)
        for each in settings:
            pyopt.jit(ADD, cache=tmp_path, **each)
        assert len(compilations) == len(programs) + len(settings)


@pytest.mark.parametrize("form", [str, pyopt.parse], ids=["text", "module"])
def test_resources_are_part_of_the_key(tmp_path, form):
    for byte in (1, 2):
        text = f"""func.func @f() -> tensor<2xi8> {{
          %w = arith.constant dense_resource<w> : tensor<2xi8>
          return %w : tensor<2xi8>
        }} {{-# dialect_resources: {{ builtin: {{ w: "0x01000000000{byte}" }} }} #-}}"""
        assert pyopt.jit(form(text), cache=tmp_path).f().tolist() == [0, byte]


def test_damage_only_costs_time(tmp_path, compilations):
    pyopt.jit(WEIGHTS, cache=tmp_path, optimization=0)
    (entry,) = tmp_path.iterdir()
    good = entry.read_bytes()
    places = [0, 9, 15, 20, 60, good.index(b"\x7fELF") + 70 if b"\x7fELF" in good else 2000, len(good) - 1]
    damaged = [good[:at] for at in places] + [good[:at] + bytes([good[at] ^ 0x80]) + good[at + 1 :] for at in places]
    for contents in damaged:
        entry.write_bytes(contents)
        assert pyopt.jit(WEIGHTS, cache=tmp_path, optimization=0).twice() == (FIRST, SECOND)
        assert entry.read_bytes() == good
    assert len(compilations) == 1 + len(damaged)


def test_an_entry_under_another_name_is_not_used(tmp_path):
    for text in (ADD, WEIGHTS):
        pyopt.jit(text, cache=tmp_path)
    first, second = tmp_path.iterdir()
    contents = first.read_bytes()
    second.replace(first)
    second.write_bytes(contents)
    assert list(pyopt.jit(ADD, cache=tmp_path)) == ["add"]


def test_a_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(UsageWarning, match="cannot write to the cache folder"):
        assert pyopt.jit(ADD, cache=tmp_path / "file" / "folder").add(ONES, ONES, True)[0] == 2


@pytest.mark.parametrize("cache", [True, "", 3])
def test_not_a_path(cache):
    with pytest.raises(TypeError, match="path of a folder"):
        pyopt.jit(ADD, cache=cache)


def test_warnings_come_again(tmp_path, capsys, compilations):
    for _ in range(2):
        pyopt.jit("func @one() -> i32 { %0 = constant 1 : i32  return %0 : i32 }", cache=tmp_path)
    first, second = capsys.readouterr().err.splitlines()
    assert first == second and first.startswith("<string>:1:1: warning: older") and len(compilations) == 1


def test_processes_at_once_and_one_after(tmp_path):
    (tmp_path / "k.mlir").write_text(WEIGHTS)
    script = """
        print(*pyopt.jit(open("k.mlir").read(), cache="cache").twice())
        print(any(name.startswith(("pyopt.transforms", "pyopt.schedule")) for name in sys.modules))"""
    children = [python(tmp_path, script, wait=False) for _ in range(3)]
    assert {child.communicate()[0].splitlines()[0] for child in children} == {f"{FIRST} {SECOND}"}
    assert python(tmp_path, script) == f"{FIRST} {SECOND}\nFalse"
    assert len(list((tmp_path / "cache").iterdir())) == 1


PLUGIN = """
import pyopt
from pyopt.dialects import arith

class AnswerOp(pyopt.Op, name="my.answer"):
    result = pyopt.Result(pyopt.INDEX)

@pyopt.lowers(AnswerOp)
def lower(op, builder):
    from numbers_of_mine import ANSWER
    return arith.constant(builder, ANSWER)
"""
ASK = """print(pyopt.jit('func.func @f() -> index { %0 = "my.answer"() : () -> index  return %0 : index }', cache="c").f())"""


@pytest.mark.parametrize("load", ["pyopt.load_plugin('mine.py')", "import mine"])
def test_plugins_and_what_they_import(tmp_path, load):
    (tmp_path / "mine.py").write_text(PLUGIN)
    for answer in (41, 42):
        (tmp_path / "numbers_of_mine.py").write_text(f"ANSWER = {answer}")
        assert python(tmp_path, f"{load}\n{ASK}") == str(answer)
    assert len(list((tmp_path / "c").iterdir())) == 2


@pytest.mark.parametrize(
    ("load", "reason"),
    [(PLUGIN, "no source file"), ("import mine, os, time; os.utime('mine.py', (time.time() + 1,) * 2)", "has changed")],
    ids=["typed in", "edited"],
)
def test_code_that_no_file_shows_is_not_kept(tmp_path, load, reason):
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "numbers_of_mine.py").write_text("ANSWER = 42")
    printed = python(tmp_path, f"{load}\n{ASK}")
    assert reason in printed and printed.endswith("42") and not (tmp_path / "c").exists()


@pytest.mark.skipif(not shutil.which("cc"), reason="needs cc")
def test_shared_libraries(tmp_path):
    (tmp_path / "mine.c").write_text("long nanoTime(void) { return 5; }")
    subprocess.run(["cc", "-shared", "-fPIC", "mine.c", "-o", "mine.so"], cwd=tmp_path, check=True)

    def result(name, libraries):
        text = f"func.func private @{name}() -> i64  func.func @f() -> i64 {{ %0 = call @{name}() : () -> i64  return %0 : i64 }}"
        return python(tmp_path, f"print(pyopt.jit({text!r}, shared_libs={libraries}, cache='c').f())")

    assert result("nanoTime", []) != "5" and result("nanoTime", ["mine.so"]) == "5"
    (tmp_path / "mine.c").write_text("long of_mine(void) { return 7; }")
    subprocess.run(["cc", "-shared", "-fPIC", "mine.c", "-o", "mine.so"], cwd=tmp_path, check=True)
    assert result("of_mine", ["mine.so"]) == "7" and "neither the module nor a library" in result("of_mine", [])
