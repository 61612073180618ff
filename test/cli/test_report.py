"""`--report`: what the page holds, and that its diff finds just the lines that changed."""

import json
import random
import re
import shutil
import subprocess
import sys
import zlib
from base64 import b64decode
from html import unescape
from itertools import pairwise

import pytest

from pyopt.cli.report.diff import compare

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
            for is_packed, text in re.findall(r'(?s)<template id="text\d+"( data-packed)?>(.*?)</template>', page)
        ]
        return done, page, steps, texts

    return run


def start_of(page):
    return int(re.search(r'data-start="(\d+)"', page)[1])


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
    done, page, steps, _ = report("-allow-unregistered-dialect", "-convert-to-llvm", text=text)
    assert done.returncode == 1 and "canonicalize" in [step["title"] for step in steps[2:]]
    assert [step["title"] for step in steps if step["error"]] == ["convert-to-llvm", "converting to the llvm dialect"]
    assert steps[start_of(page)]["title"] == "converting to the llvm dialect"
    assert "<stdin>:2:1" in steps[1]["error"]


def test_the_page_opens_on_the_first_small_step_that_changed_something(report):
    _, page, steps, _ = report("-cse", "-convert-to-llvm")
    assert [step["title"] for step in steps[1 : start_of(page) + 1]] == ["cse", "convert-to-llvm", "canonicalize"]
    assert start_of(report("-cse")[1]) == 0


def test_the_last_conversion_and_llvm_are_steps(report):
    _, page, (*_, conversion, llvm), texts = report("--emit=asm", "-O0", text="func.func @f() {\n  return\n}")
    assert "func.func" in texts[conversion["before"]] and "llvm.func" in texts[conversion["after"]]
    assert "LLVM" in llvm["title"] and llvm["after"] is None
    assert float(re.findall(r'class="time">([\d.]+) m?s', page)[-1]) > 0


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs a browser")
def test_a_browser_shows_the_marks_and_the_text_as_text(report, tmp_path):
    note = '{a = #some.attr<😀\r<img src="x">>}'
    text = PROGRAM.replace("return %b : i32", f'"some.op"(%b) {note} : (i32) -> ()\n  return %b : i32')
    report("-allow-unregistered-dialect", "-canonicalize", text=text.replace("(%b) {", "(%b) {z = 1, "))
    flags = "headless no-sandbox disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    flags += f" virtual-time-budget=60000 dump-dom user-data-dir={tmp_path / 'profile'}"
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), (tmp_path / "page.html").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, timeout=600).stdout
    shown = re.search(r'(?s)<div id="content".*?</main>', page)[0]
    assert re.findall("<mark[^>]*>(.*?)</mark>", shown) == ["%0", "%0", "%arg0", "%arg0"]
    assert "&lt;img" in shown and "<img" not in page and "&lt;script&gt;alert" in shown


def test_failures_outside_the_passes_are_on_the_page(report):
    _, _, steps, _ = report("-split-input-file", "--run", text=f"nonsense\n// -----\n{PROGRAM}")
    assert "is unknown" in steps[0]["error"] and "no function '@main'" in steps[-1]["error"]


def test_the_page_does_not_replace_the_input(tmp_path):
    (path := tmp_path / "a.mlir").write_text(PROGRAM)
    done = subprocess.run([sys.executable, "-m", "pyopt", path, "--report", path], capture_output=True)
    assert done.returncode == 2 and path.read_text() == PROGRAM


def kept(old, new):
    return [(i + n, j + n) for i, j, length in compare(old, new).same for n in range(length)]


def test_renumbering_is_no_change_but_another_operand_is():
    old = ["f(%arg0: i1, %arg1: i1)", "%0 = dead", "%1 = a %arg0", "%2 = b %1, %arg1", "%3 = c %1, %2"]
    new = ["f(%arg0: i1, %arg1: i1)", "%0 = a %arg0", "%1 = b %0, %arg1", "%2 = c %1, %0"]
    assert kept(old, new) == [(0, 0), (2, 1), (3, 2)]


def marked(old, new):
    diff = compare(old, new)
    return [
        {at: [lines[at][start:end] for start, end in zip(columns[::2], columns[1::2])] for at, columns in marks.items()}
        for lines, marks in ((old, diff.removed), (new, diff.added))
    ]


def test_the_words_that_changed_are_marked_but_not_new_numbers():
    line = '%{} = linalg.generic {{maps = [#map], kinds = ["{}"]}} ins(%{}, %arg{} : tensor<4x{}xf32>) {{'
    head = "f(%arg0: i1, %arg1: i1)"
    old = [head, "%0 = dead", "%1 = a", line.format(2, "parallel", 1, 0, 8), "%3 = x.gone", "%4 = arith.addf %2 : f32"]
    new = [head, "%0 = a", line.format(1, "reduction", 0, 1, "?"), "%2 = arith.addf %1 fastmath<fast> : f32"]
    assert marked(old, new) == [
        {3: ["parallel", "%arg0", "8"], 5: []},
        {2: ["reduction", "%arg1", "?"], 3: ["fastmath<fast>"]},
    ]


def test_an_op_is_compared_with_the_one_that_took_its_place_if_they_are_alike():
    assert marked(["%0 = arith.addf %a, %b : f32"], ["%0 = llvm.fadd %a, %b : f32"]) == [
        {0: ["arith.addf"]},
        {0: ["llvm.fadd"]},
    ]
    assert marked(["scf.yield %a, %b : f32, f32"], ["cf.br ^bb1"]) == [{}, {}]


def test_one_word_in_a_very_long_line_is_marked():
    words = [f"w{number % 7}" for number in range(100_000)]
    old, new = (" ".join([first, *words, middle, *words, last]) for first, middle, last in ("abc", "axz"))
    assert marked([old], [new]) == [{0: ["b", "c"]}, {0: ["x", "z"]}]


def test_another_first_value_of_a_loop_is_a_change():
    old = ["f(%a: i1, %b: i1)", "%0:2 = scf.while (%x = %a, %y = %a) {"]
    assert marked(old, [old[0], old[1].replace("%x = %a", "%x = %b")]) == [{1: ["%a"]}, {1: ["%b"]}]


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
