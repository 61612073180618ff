"""Runs what the manual shows. Each page gets a folder of its own, with a copy of examples/.

- A block whose first line is a comment with a file's name is saved as that file.
- In a `console` block, each `$ ` line is run and must print the lines after it. `...` stands for any text.
- The `python` blocks of a page are run as one program; those with `>>>` are checked as doctests.
- Other blocks, such as `sh` and `py`, are not run.
"""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from pyopt.pipelines.catalog import MODULES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

RUN_PYTHON = """
import doctest, sys
names, runner = {"__name__": "__main__"}, doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
for path in sys.argv[1:]:
    code = open(path).read()
    if ">>> " in code:
        runner.run(test := doctest.DocTestParser().get_doctest(code, names, path, path, 0), clear_globs=False)
        names.update(test.globs)
    else:
        exec(compile(code, path, "exec"), names)
sys.exit(runner.failures)
"""


def blocks(page):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", page.read_text())


def matches(expected, found):
    def tidy(text):
        return "\n".join(line.rstrip() for line in text.strip().splitlines())

    parts = re.split(r"(?m)^ *\.\.\.$\n?|\.\.\.", tidy(expected))
    return re.fullmatch(".*".join(re.escape(part.strip()) for part in parts), tidy(found), re.DOTALL) is not None


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path):
    if page.name == "pytorch.md" and not find_spec("torch_mlir"):
        pytest.skip("needs the torch extra")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}

    def run(*command):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, cwd=tmp_path, env=environment, text=True, **streams)

    programs = []
    for language, text in blocks(page):
        if named := re.match(r"(?://|#) ([\w/.-]+\.\w+)\n", text):
            (tmp_path / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / named[1]).write_text(text)
        elif language == "python":
            programs.append(tmp_path / f"block{len(programs)}.py")
            programs[-1].write_text(text)
        elif language == "console":
            for command, expected in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text):
                done = run("bash", "-c", command)
                assert matches(expected, done.stdout), f"$ {command}\n{done.stdout}"
                assert done.returncode == 0 or "error:" in expected, f"$ {command} failed"
    if programs:
        done = run(sys.executable, "-c", RUN_PYTHON, *programs)
        assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text())
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_tutorial_shows_the_example_as_it_is():
    shown = [text for language, text in blocks(ROOT / "docs" / "tutorial.md") if language in ("py", "mlir")]
    examples = [(ROOT / "examples" / name).read_text() for name in ("modular.py", "power.mlir", "shifts.py")]
    assert [text for text in shown if text[0] not in "#/" and not any(text in each for each in examples)] == []


def test_the_references_are_up_to_date():
    done = subprocess.run([sys.executable, ROOT / "tools" / "make_reference.py", "--check"], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_the_reference_lists_every_pass():
    listed = re.findall(r"(?m)^\| `-([\w-]+)`", (ROOT / "docs" / "passes.md").read_text())
    assert listed == sorted(" ".join(MODULES.values()).split())


def test_matching_is_strict_apart_from_the_dots():
    assert matches("a\n...\nd ... f", "a\nb\nc\nd e f\n")
    assert not matches("a", "a\nb") and not matches("a\n...\nd", "a\nb\ne") and not matches("", "a")
