"""However a run ends, and whatever its streams are, the status tells the truth and no file is damaged."""

import os
import resource
import shlex
import signal
import subprocess
import sys

import pytest

PYOPT = [sys.executable, "-m", "pyopt"]
PROGRAM = "func.func @main() {\n  return\n}\n"
PRINTED = "module {\n  func.func @main() {\n    return\n  }\n}\n\n"
PRINTING_SCRIPT = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.print
    transform.yield
  }
}"""
needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").write_text("precious")
    return tmp_path


def shell(words, text=PROGRAM, **options):
    """`words` may redirect."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    done = subprocess.run(f"exec {shlex.join(PYOPT)} {words}", shell=True, input=text, text=True, **options)
    assert not any(word in (done.stderr or "") for word in ("Traceback", "internal error", "Exception"))
    return done.returncode, done.stdout, done.stderr


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.fixture
def broken_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def exiting(status):
    return f"""func.func private @exit(i32)
    func.func @main() {{
      %status = arith.constant {status} : i32
      vector.print %status : i32
      call @exit(%status) : (i32) -> ()
      return
    }}"""


@pytest.mark.parametrize("way", ["--run"])
def test_the_status_is_that_of_the_first_program_to_fail(way):
    text = "\n// -----\n".join(map(exiting, [0, 7, 3]))
    assert shell(f"{way} -split-input-file", text) == (7, "0\n// -----\n7\n// -----\n3\n", "")


@needs_full_device
@pytest.mark.parametrize(
    "words", ["", "--help", "--version", "--list-passes", "--emit=llvm", "-transform-interpreter -o out"]
)
def test_a_full_standard_output_is_an_error(words, folder):
    status, _, errors = shell(f"{words} > /dev/full", PRINTING_SCRIPT if "transform" in words else PROGRAM)
    assert (status, errors) == (1, "pyopt: error: cannot write the output: No space left on device\n")
    assert contents(folder) == {"out": "precious"}


@needs_full_device
@pytest.mark.parametrize("words", ["-o /dev/full", "-o out --report /dev/full"])
def test_a_full_file_is_named(words, folder):
    assert shell(words) == (1, "", "pyopt: error: cannot write output file '/dev/full': No space left on device\n")
    assert contents(folder) == {"out": "precious"}


@needs_full_device
def test_a_dump_that_cannot_be_written_fails_the_run():
    assert shell("-cse -mlir-print-ir-after-all 2> /dev/full")[0] == 1


@pytest.mark.parametrize("words", ["-o out", "> cut"])
def test_half_a_write_is_an_error(words, folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    environment = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    shell("")  # The parser's tables are stored whole.
    status, _, errors = shell(words, preexec_fn=limit, env=environment)
    assert (status, "File too large" in errors) == (1, True)
    assert contents(folder).items() - {("cut", PRINTED[:10])} == {("out", "precious")}


def test_a_broken_pipe_hides_no_failure(broken_pipe, folder):
    assert shell("", "wrong", stderr=broken_pipe)[0] == 1
    assert shell("-split-input-file", f"wrong\n// -----\n{PROGRAM}", stdout=broken_pipe)[0] == 1
    assert shell("-transform-interpreter -o out", PRINTING_SCRIPT, stdout=broken_pipe) == (141, None, "")
    assert contents(folder) == {"out": "precious"}


def test_dumps_that_nobody_reads_do_not_stop_the_run(broken_pipe, folder):
    assert shell("-cse -mlir-print-ir-after-all -o out", stderr=broken_pipe)[0] == 0
    assert contents(folder) == {"out": PRINTED}


def test_closed_streams(folder):
    assert shell("<&-") == (1, "", "pyopt: error: cannot open input file '<stdin>': Bad file descriptor\n")
    for words in ("", "--help"):
        assert shell(f"{words} >&-") == (1, "", "pyopt: error: cannot write the output: Bad file descriptor\n")
    assert shell("-mlir-timing 2>&-") == (0, PRINTED, "")
    assert shell("2>&-", "wrong") == (1, "", "")
    (folder / "in").write_text(PROGRAM)
    assert shell("in -o out -cse -mlir-print-ir-after-all <&- >&- 2>&-")[0] == 0
    assert contents(folder) == {"in": PROGRAM, "out": PRINTED}


@pytest.mark.parametrize("path", ["new/", "new/.", "out/", ".", "''", "loop"])
def test_a_name_that_is_no_file_is_refused(path, folder):
    (folder / "loop").symlink_to("loop")
    status, _, errors = shell(f"-o {path}")
    assert (status, "cannot open output file" in errors) == (1, True)
    assert sorted(os.listdir()) == ["loop", "out"]
    assert (folder / "out").read_text() == "precious"


def test_a_file_that_may_not_be_written_is_not_replaced(folder, monkeypatch):
    from pyopt import Error
    from pyopt.cli.files import Output

    monkeypatch.setattr(os, "access", lambda path, mode: False)  # No permission binds the superuser.
    with pytest.raises(Error, match="Permission denied"), Output("out").opened():
        pass
    assert contents(folder) == {"out": "precious"}


@pytest.mark.parametrize("words", ["-o /dev/stdout >> out", "-o /dev/fd/5 5>> out"])
def test_the_name_of_a_stream_means_the_stream(words, folder):
    assert shell(words)[0] == 0
    assert contents(folder) == {"out": "precious" + PRINTED}


def test_a_named_pipe_stays_one(folder):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert shell("-o pipe")[0] == 0
    assert os.read(reader, 4096).decode() == PRINTED
    assert (folder / "pipe").is_fifo()
    os.close(reader)


def test_compiled_code_does_not_replace_its_source(folder):
    (folder / "out").write_text(PROGRAM)
    status, _, errors = shell("out --emit=obj -o ./out")
    assert (status, "would replace the input" in errors) == (2, True)
    assert contents(folder) == {"out": PROGRAM}


WAITING_PASS = """import sys, pyopt
class Wait(pyopt.Pass, name="wait"):
    def run(self, op):
        print("waiting", flush=True)
        sys.stdin.read()
"""


@pytest.mark.parametrize(
    "ending, action, status",
    [
        (signal.SIGTERM, signal.SIG_DFL, -signal.SIGTERM),
        (signal.SIGHUP, signal.SIG_DFL, -signal.SIGHUP),
        (signal.SIGINT, signal.SIG_DFL, 130),
        (signal.SIGHUP, signal.SIG_IGN, 0),
    ],
)
def test_a_signal_leaves_the_files_as_they_were(ending, action, status, folder):
    before = {"in": PROGRAM, "wait.py": WAITING_PASS, "out": "precious", "page": "dear"}
    for name, text in before.items():
        (folder / name).write_text(text)
    with subprocess.Popen(
        [*PYOPT, "in", "--load-pass-plugin=wait.py", "-wait", "-o", "out", "--report", "page"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: signal.signal(ending, action),
    ) as process:
        assert process.stdout.readline() == b"waiting\n"
        process.send_signal(ending)
        assert process.communicate() == (b"", b"")
    assert process.returncode == status
    assert contents(folder) == before if status else contents(folder)["out"] == PRINTED
