"""Arguments from files, completion in real shells, and the patterns of `expected-*-re`."""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = "func.func @f(%a: i8) -> i8 { %0 = arith.andi %a, %a : i8\nreturn %0 : i8 }"
ENVIRONMENT = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}


def test_arguments_come_from_files_as_people_save_them(command):
    Path("passes").write_bytes(b'\xef\xbb\xbf-canonicalize="max-iterations=2 top-down=false" \\\r\n@more\r\n')
    Path("more").write_text("-o 'out file.mlir'")
    assert command("@passes", text=PROGRAM) == (0, "", "")
    assert "return %arg0" in Path("out file.mlir").read_text()


@pytest.mark.parametrize(
    "data, message",
    [
        (b"@args", "includes itself"),
        (b"-o 'open", "no closing quotation"),
        ("-cse".encode("utf-16"), "not UTF-8"),
        (b"a\0b", "not text"),
    ],
)
def test_a_faulty_file_of_arguments(command, data, message):
    Path("args").write_bytes(data)
    status, _, said = command("@args")
    assert status == 2 and message in said


def test_a_word_that_names_no_file_stays(command):
    Path("@in.mlir").write_text(PROGRAM)
    assert "arith.andi" in command("@in.mlir")[1]


@pytest.mark.parametrize(
    "pattern, message",
    [
        ("[[:alpha:]]+[[:punct:]][[:lower:]]+", ""),
        ("[^[:space:][:digit:]]+", ""),
        (r"[][:alnum:].[]+", ""),
        ("[[:digit:]]+", "was not produced"),
        ("[[:letter:]]+", "no character class '[:letter:]'"),
    ],
)
def test_posix_classes(command, pattern, message):
    text = "// expected-error-re @below {{custom op '{{PATTERN}}' is unknown}}\narith.nope".replace("PATTERN", pattern)
    status, _, said = command("-verify-diagnostics", text=text)
    assert (status, said) == (0, "") if not message else status == 1 and message in said


COMPLETIONS = {
    "pyopt -canonicali": "ze ",
    "pyopt --mlir-print-ir-tree": "-dir=",
    "pyopt --emit=ll": "vm ",
    "pyopt --emit ob": "j ",
    "pyopt -canonicalize=max-it": "erations=",
    'pyopt -canonicalize="top-down=false region-simplify=ag': 'gressive" ',
    "pyopt -p 'func.func(cse,symbol-d": "ce' ",
    "pyopt -mlir-print-ir-after=cse,symbol-d": "ce ",
    "pyopt -cse some": "thing.mlir ",
    "pyopt-runner -entry-point-result=v": "oid ",
}


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_tab_in_bash(tmp_path):
    (tmp_path / "something.mlir").touch()
    terminal, inside = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), inside)
    environment = ENVIRONMENT | {"TERM": "dumb", "INPUTRC": os.devnull, "HISTFILE": os.devnull}
    shell = subprocess.Popen(["bash", "--norc", "-i"], cwd=tmp_path, env=environment, start_new_session=True, **streams)

    def line_after(keys):
        os.write(terminal, f"{keys}\x14".encode())
        shown = ""
        while not (found := re.search(r"<<([^$]*)>>", shown)):
            assert select.select([terminal], [], [], 60)[0], shown
            shown += os.read(terminal, 4096).decode()
        return found[1]

    try:
        show = """bind -x '"\\C-t": echo "<<$READLINE_LINE>>"; READLINE_LINE='"""
        line_after(f'eval "$(pyopt --completion=bash; pyopt-runner --completion=bash)"; {show}\n')
        assert {line: line_after(f"{line}\t").removeprefix(line) for line in COMPLETIONS} == COMPLETIONS
    finally:
        shell.kill()
        shell.wait()
        os.close(terminal)
        os.close(inside)


@pytest.mark.skipif(not shutil.which("fish"), reason="needs fish")
def test_fish(tmp_path):
    script = "pyopt --completion=fish | source; complete -C 'pyopt -canonicalize=max-it'"
    done = subprocess.run(["fish", "--no-config", "-c", script], env=ENVIRONMENT, cwd=tmp_path, capture_output=True)
    assert done.stdout.startswith(b"-canonicalize=max-iterations=\tThe most sweeps")


@pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")
def test_zsh_takes_its_script(command):
    script = "autoload -Uz compinit; compinit -u -D\n" + command("--completion=zsh")[1] + "print $_comps[pyopt]"
    assert subprocess.run(["zsh", "-f", "-c", script], capture_output=True).stdout == b"_pyopt\n"
    assert command("--completion=zsh", "--complete=pyopt --emit=ll")[1] == "llvm:\n"


def test_completion_runs_no_plugin_that_the_line_names(command):
    Path("plugin.py").write_text("open('ran', 'w')")
    assert command("--complete=pyopt --load-pass-plugin=plugin.py -canonicali")[1] == "ze\n"
    assert not Path("ran").exists()
