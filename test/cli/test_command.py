"""The command's contract: exit statuses, files, encodings and diagnostics."""

import os
import pty
import subprocess
import sys

import pytest

PYOPT = [sys.executable, "-m", "pyopt"]
PROGRAM = """// caf\xe9
func.func @"gr\xfc\xdf"(%a: i32) -> i32 {
\t%zero = arith.constant 0 : i32
\t%b = arith.addi %a, %zero : i32
\treturn %b : i32
}
"""
CANONICAL = b"""module {
  func.func @"gr\\C3\\BC\\C3\\9F"(%arg0: i32) -> i32 {
    return %arg0 : i32
  }
}

"""


def run(*words, text=PROGRAM, **options):
    data = text.encode() if isinstance(text, str) else text
    done = subprocess.run([*PYOPT, *map(str, words)], input=data, capture_output=True, **options)
    assert b"Traceback" not in done.stderr
    return done.returncode, done.stdout, done.stderr.decode()


@pytest.mark.parametrize(
    "data",
    [
        PROGRAM.encode(),
        PROGRAM.replace("\n", "\r\n").encode(),
        PROGRAM.encode("utf-8-sig"),
        PROGRAM.replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + PROGRAM.encode("utf-16-be"),
        PROGRAM.rstrip().encode(),
        b"// \xff\x00\x80\n" + PROGRAM.encode(),
    ],
    ids=["plain", "crlf", "utf-8 mark", "powershell", "utf-16-be", "no final newline", "bytes in a comment"],
)
def test_files_as_people_save_them(data):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONHASHSEED": str(len(data))}
    assert run("-canonicalize", text=data, env=environment) == (0, CANONICAL, "")


@pytest.mark.parametrize(
    "words",
    [
        ["--canonicalize"],
        ["-canonicalize=max-iterations=2 top-down=false", "-", "-mlir-disable-threading"],
        ["-pass-pipeline=builtin.module(func.func(canonicalize{top-down=false}, cse))", "-verify-each=0"],
        ["--pass-pipeline", "any(canonicalize)", "-verify-roundtrip"],
    ],
)
def test_ways_to_name_a_pass(words):
    assert run(*words) == (0, CANONICAL, "")


@pytest.mark.parametrize(
    "words, message",
    [
        (["-canonicalise"], "did you mean 'canonicalize'?"),
        (["-canonicalize=max-iteration=2"], "did you mean 'max-iterations'?"),
        (["-canonicalize=max-iterations=many"], "takes a number, not 'many'"),
        (["-split-input-files"], "did you mean 'split-input-file'?"),
        (["-pass-pipeline=builtin.module(cse"], "unbalanced parentheses"),
        (["-pass-pipeline=builtin.module(cse)", "-cse"], "cannot be used with individual pass options"),
        (["--emit=exe"], "'exe' is not one of"),
        (["-O7"], "not in the range"),
    ],
)
def test_wrong_command_line(words, message):
    status, out, errors = run(*words)
    assert (status, out) == (2, b"")
    assert message in errors


def test_error_has_its_line_and_a_caret():
    status, out, errors = run(text=PROGRAM.replace("addi", "addii"))
    assert (status, out) == (1, b"")
    assert errors.splitlines() == [
        "<stdin>:4:7: error: custom op 'arith.addii' is unknown; did you mean 'arith.addi'?",
        "        %b = arith.addii %a, %zero : i32",
        "             ^",
    ]


def test_colour_on_a_terminal():
    reader, writer = pty.openpty()
    environment = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"TERM": "xterm"}
    subprocess.run(PYOPT, input=b"}", stderr=writer, env=environment)
    assert b"\x1b[31m" in os.read(reader, 4096)
    os.close(reader)
    os.close(writer)


def test_missing_files(tmp_path):
    assert "cannot open input file" in run(tmp_path / "none.mlir")[2]
    assert "cannot open output file" in run("-o", tmp_path / "none" / "out.mlir")[2]


def test_output_is_replaced_only_on_success(tmp_path):
    target, link = tmp_path / "out.mlir", tmp_path / "link.mlir"
    target.write_text("precious")
    target.chmod(0o640)
    link.symlink_to(target)
    assert run("-o", link, "-split-input-file", text=f"{PROGRAM}// -----\nwrong")[0] == 1
    assert run("-o", link, "--emit=obj", "-allow-unregistered-dialect", text='"x.y"() : () -> ()')[0] == 1
    assert target.read_text() == "precious"
    assert run("-o", link, "-canonicalize")[0] == 0
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (CANONICAL, 0o640)
    assert run(target, "-o", target)[0] == 0
    assert target.read_bytes() == CANONICAL
    assert link.is_symlink()
    assert sorted(tmp_path.iterdir()) == [link, target]


def test_failing_chunk_prints_nothing():
    status, out, errors = run("-split-input-file", "-canonicalize", text=f"{PROGRAM}// -----\n}}\n// -----\n{PROGRAM}")
    assert (status, out) == (1, CANONICAL + b"// -----\n" * 2 + CANONICAL)
    assert errors.startswith("<stdin>:8:1: error: ")


def test_closed_pipe_ends_the_run_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(PYOPT, input=PROGRAM.encode(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("damage", ["damaged", "unwritable"])
def test_a_bad_cache_only_costs_time(tmp_path, damage):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    if damage == "damaged":
        run(env=environment)
        for path in filter(os.path.isfile, tmp_path.rglob("*")):
            path.write_bytes(path.read_bytes()[:-3])
    else:
        (tmp_path / "pyopt").write_text("not a folder")
    assert run("-canonicalize", env=environment) == (0, CANONICAL, "")


def test_help_lists_every_pass():
    from pyopt.passes.registry import pass_names

    status, out, _ = run("-help")
    assert status == 0
    assert [name for name in pass_names() if f"--{name}" not in out.decode()] == []


@pytest.mark.parametrize(
    "comment, complaint",
    [
        ("expected-error@+1 {{is unknown}}", None),
        ("expected-error @below {{is unknown}}", None),
        ("expected-error-re@+1 {{op '{{[a-z]+}}' is}}", None),
        ("expected-error@+1 {{something else}}", 'expected error "something else" was not produced'),
        ("expected-error {{is unknown}}", "unexpected error: custom op"),
        ("expected-warning@+1 {{is unknown}}", "'error' diagnostic emitted when expecting a 'warning'"),
        ("expected-error-re@+1 {{a {{(}} b}}", "invalid regex"),
    ],
)
def test_verify_diagnostics(comment, complaint):
    status, _, errors = run("-verify-diagnostics", text=f"// {comment}\nnonsense\n")
    assert status == (complaint is not None)
    assert complaint in errors if complaint else errors == ""


def test_a_long_compile_shows_progress_on_a_terminal(tmp_path):
    script = "import pyopt.passes.progress as p, pyopt.cli.start as m; p.QUIET_SECONDS = 0; m.main()"
    command = [sys.executable, "-c", script, "--emit=obj", "-o", tmp_path / "out.o"]
    reader, writer = pty.openpty()
    subprocess.run(command, input=PROGRAM.encode(), stderr=writer, env=os.environ | {"TERM": "xterm"}, check=True)
    shown = os.read(reader, 4096)
    os.close(reader)
    os.close(writer)
    assert b"pyopt: convert-to-llvm (" in shown
    assert b"pyopt: generating machine code in LLVM (" in shown
    assert shown.endswith(b"\x1b[K\r")
    assert subprocess.run(command, input=PROGRAM.encode(), capture_output=True).stderr == b""
