"""The `pyopt-translate` command, which takes the flags of mlir-translate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pyopt.cli import files
from pyopt.cli.command import Command
from pyopt.cli.options import DIAGNOSTICS, PRINTING, READING, TIMING, shared_parameters
from pyopt.cli.parameters import Arguments, Parameter, flag
from pyopt.cli.pieces import PieceRunner
from pyopt.cli.watchers import report_timing
from pyopt.ir.locations import Source
from pyopt.passes.base import UsageError
from pyopt.passes.profile import Profile

_ABSENT = """
deserialize-spirv export-smtlib import-llvm import-wasm irdl-to-cpp mlir-to-cpp serialize-spirv test-import-llvmir
test-spirv-roundtrip test-spirv-roundtrip-debug test-to-llvmir
"""


class TranslateCommand(Command):
    def take_other(self, word: str, arguments: Arguments) -> None:
        if word.lstrip("-") in _ABSENT.split():
            raise UsageError(
                f"'{word}' is a translation of MLIR 22 that pyopt does not have; it has '--mlir-to-llvmir'"
            )
        super().take_other(word, arguments)


COMMAND = TranslateCommand(
    "pyopt-translate",
    "--mlir-to-llvmir [OPTIONS] [FILE]",
    "Translate a module in the llvm dialect, from FILE or standard input, to LLVM IR. One dash and two are the same.",
    [
        flag("mlir-to-llvmir", "Write LLVM IR. That is the only translation."),
        *shared_parameters("output mlir_disable_threading"),
        *(each for each in READING if each.attribute != "output_split_marker"),
        Parameter("--output-split-marker", "MARKER", "What stands between the pieces' outputs.", default=""),
        *DIAGNOSTICS,
        flag("error-diagnostics-only", "Show no warnings or remarks."),
        *TIMING,
        *(each.as_hidden() for each in PRINTING),
    ],
)


def run_command(words: Sequence[str]) -> int:
    return COMMAND.run(words, lambda arguments: _Translation(arguments).run())


class _Translation(PieceRunner):
    def __init__(self, arguments: Arguments) -> None:
        if not arguments.mlir_to_llvmir:
            raise UsageError("name the translation to do: '--mlir-to-llvmir'")
        super().__init__(arguments, arguments.output)
        arguments.warn_of(" ".join(each.attribute for each in PRINTING), "when no MLIR is printed")
        if arguments.error_diagnostics_only:
            arguments.mlir_diagnostic_verbosity_level = "errors"
        self.profile = Profile()

    @contextmanager
    def around_all(self) -> Iterator[None]:
        yield
        report_timing(self.profile, self.arguments)

    def process(self, source: Source, output: files.Output) -> None:
        from pyopt.backend.verbatim import translate_verbatim  # It loads LLVM, which `--help` does without.

        with self.profile.stage("Parser"):
            module = self.read(source).module
        with self.profile.stage("Translate MLIR to LLVMIR"):
            output.write([translate_verbatim(module)])
