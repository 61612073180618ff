"""The `pyopt-runner` command, which takes the flags of mlir-runner."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.cli import files
from pyopt.cli.command import Command, exit_status
from pyopt.cli.options import DIAGNOSTICS, READING, comma_separated, shared_parameters
from pyopt.cli.parameters import Arguments, Parameter, flag
from pyopt.cli.pieces import PieceRunner
from pyopt.ir import Error, Operation
from pyopt.ir.locations import Source
from pyopt.passes.base import Settings, UsageError

_RESULTS = ("f32", "i32", "i64", "void")

COMMAND = Command(
    "pyopt-runner",
    "[OPTIONS] [FILE]",
    "Compile a module from FILE or standard input, call its entry function, and print the result. "
    "What is not yet in the llvm dialect is lowered first. One dash and two are the same.",
    [
        *shared_parameters("entry"),
        Parameter("--entry-point-result", "|".join(_RESULTS), "Check that it returns this.", choices=_RESULTS),
        Parameter(
            "--shared-libs", "PATHS", "Libraries to load, with commas between. MLIR's need not be there.", multiple=True
        ),
        Parameter("-O optimization", "LEVEL", "From 0 (the default) to 3.", bounds=(0, 3), default=0),
        Parameter("--march", "NAME", "The architecture, which must be this machine's."),
        Parameter("--mattr", "LIST", "Processor features, such as +avx2,-fma.", multiple=True),
        flag("dump-object-file", "Also write the module as an object file."),
        Parameter("--object-filename", "FILE", "That file; the input's name with .o by default."),
        flag("link-nested-modules", "Compile nested modules together with the outer one, as pyopt always does."),
        flag("host-supports-jit", "Print whether code can be run on this machine, and stop."),
        *READING,
        *DIAGNOSTICS,
    ],
)


def run_command(words: Sequence[str]) -> int:
    return COMMAND.run(
        words, lambda arguments: _tell_support() if arguments.host_supports_jit else _Run(arguments).run()
    )


def _tell_support() -> int:
    from pyopt.passes.target import Target

    try:
        Target.resolve()
        print("true")
    except Error:
        print("false")
    return 0


class _Run(PieceRunner):
    def __init__(self, arguments: Arguments) -> None:
        from pyopt.passes.target import Target

        super().__init__(arguments, "-")
        if arguments.march and not Target.resolve(arguments.march).is_host:
            raise UsageError(f"cannot run code for '{arguments.march}' on this machine; `pyopt --emit=obj` compiles it")
        self.settings = Settings(arguments.optimization, features=",".join(arguments.mattr) or None)
        self.object_path = arguments.object_filename or f"{arguments.file}.o"
        self.makes_other_files = arguments.dump_object_file
        if not arguments.dump_object_file:
            arguments.warn_of("object_filename", "without '--dump-object-file'")
        elif files.is_same_file(arguments.file, self.object_path):
            raise UsageError("the object file would replace the input; name another with '--object-filename'")

    def process(self, source: Source, output: files.Output) -> None:
        from pyopt.backend.run import run  # It loads LLVM, which `--help` does without.

        arguments, module = self.arguments, self.read(source).module
        if module.name != "builtin.module":
            raise module.error("is not a module, so it cannot be run")
        self._check_result(module)
        if arguments.dump_object_file:
            self._dump_object(module.clone())
        try:
            run(module, arguments.entry, comma_separated(arguments.shared_libs), self.settings)
        except SystemExit as stop:
            self.status = self.status or exit_status(stop)

    def _check_result(self, module: Operation) -> None:
        from pyopt.backend.run import entry_signature

        signature, claimed = entry_signature(module, self.arguments.entry), self.arguments.entry_point_result
        actual = ", ".join(map(str, signature.results)) or "void"
        if claimed not in (None, actual):
            raise signature.op.error(f"returns {actual}, but '--entry-point-result' says {claimed}")

    def _dump_object(self, module: Operation) -> None:
        from pyopt.backend.emit import emit_chunks

        with files.Output(self.object_path).opened() as output:
            output.write(emit_chunks(module, "obj", self.settings))
            output.commit()
