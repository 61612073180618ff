"""`--report`: what the page holds, and that its diff finds just the lines that changed."""

import json
import random
import re
import subprocess
import sys
import zlib
from base64 import b64decode
from html import unescape
from itertools import pairwise

import pytest

from pyopt.cli.report.diff import unchanged_runs

HOSTILE = "</template></script><script>alert(1)</script><!-- &amp; $title"
PROGRAM = f"""func.func @"{HOSTILE}"(%a: i32) -> i32 {{
  %zero = arith.constant 0 : i32
  %b = arith.addi %a, %zero : i32
  return %b : i32
}}"""


@pytest.fixture
def report(tmp_path):
    def run(*words, text=PROGRAM):
        command = [sys.executable, "-m", "pyopt", "--report=page.html", *words]
        done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=tmp_path)
        page = (tmp_path / "page.html").read_text()
        steps = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
        texts = [
            zlib.decompress(b64decode(text)).decode() if is_packed else unescape(text)
            for is_packed, text in re.findall(r'(?s)<template id="\w+"( data-packed)?>(.*?)</template>', page)
        ]
        return done, page, steps, texts

    return run


def test_the_page_has_the_ir_after_each_pass(report):
    done, _, steps, texts = report("-canonicalize=top-down=false", "-cse")
    assert [step["title"] for step in steps] == ["input", "canonicalize", "cse"]
    _, canonicalize, cse = steps
    assert canonicalize["detail"] == "top-down=false" and ["arith.addi", 1, 0] in canonicalize["ops"]
    assert canonicalize["rules"] and cse["before"] == cse["after"]
    assert texts[cse["after"]] == done.stdout.strip()


def test_text_from_the_input_is_escaped(report):
    _, page, steps, texts = report("-pass-pipeline=builtin.module(func.func(cse))")
    assert HOSTILE in texts[0] and HOSTILE in steps[1]["detail"]
    assert "<script>alert" not in page and page.count("</script>") == 2
    assert not re.search(r"https?:|\bsrc=", page)


def test_a_long_text_is_packed(report):
    text = "\n".join(f"func.func private @function_number_{n}(i32)" for n in range(2000))
    done, page, _, texts = report(text=text)
    assert texts == [done.stdout.strip()] and len(page) < len(text) / 2


def test_a_failing_pass_is_on_the_page_with_its_steps(report):
    text = 'func.func @f() {\n"some.op"() : () -> ()\nreturn\n}'
    done, _, steps, _ = report("-allow-unregistered-dialect", "-convert-to-llvm", text=text)
    assert done.returncode == 1 and "canonicalize" in [step["title"] for step in steps[2:]]
    assert [step["title"] for step in steps if step["error"]] == ["convert-to-llvm"]
    assert "<stdin>:2:1" in steps[1]["error"]


def test_failures_outside_the_passes_are_on_the_page(report):
    _, _, steps, _ = report("-split-input-file", "--run", text=f"nonsense\n// -----\n{PROGRAM}")
    assert "is unknown" in steps[0]["error"] and "no function '@main'" in steps[-1]["error"]


def test_the_page_does_not_replace_the_input(tmp_path):
    (path := tmp_path / "a.mlir").write_text(PROGRAM)
    done = subprocess.run([sys.executable, "-m", "pyopt", path, "--report", path], capture_output=True)
    assert done.returncode == 2 and path.read_text() == PROGRAM


def kept(old, new):
    return [(i + n, j + n) for i, j, length in unchanged_runs(old, new) for n in range(length)]


def test_renumbering_is_no_change_but_another_operand_is():
    old = ["f(%arg0: i1, %arg1: i1)", "%0 = dead", "%1 = a %arg0", "%2 = b %1, %arg1", "%3 = c %1, %2"]
    new = ["f(%arg0: i1, %arg1: i1)", "%0 = a %arg0", "%1 = b %0, %arg1", "%2 = c %1, %0"]
    assert kept(old, new) == [(0, 0), (2, 1), (3, 2)]


def test_an_alias_counts_as_its_text():
    old, new = ["#map = a", "#map1 = b", "x #map1", "y #map"], ["#map = b", "x #map", "y #map"]
    assert kept(old, new) == [(1, 0), (2, 1)]


@pytest.mark.parametrize("seed", range(5))
def test_long_repetitive_texts_are_aligned(seed):
    chance = random.Random(seed)
    old = [f"op{chance.randrange(60)}" for _ in range(40)] * 200
    new = [line if chance.random() > 0.02 else "new" for line in old if line != old[7]]
    pairs = kept(old, new)
    assert all(old[i] == new[j] for i, j in pairs)
    assert all(a < c and b < d for (a, b), (c, d) in pairwise(pairs))
    assert len(pairs) > 0.9 * len(new)
