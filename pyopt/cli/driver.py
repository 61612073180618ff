"""Does what the command line of `pyopt` asks with each piece of the input."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING

from pyopt.cli import files
from pyopt.cli.command import exit_status
from pyopt.cli.options import comma_separated, print_options
from pyopt.cli.parameters import Arguments
from pyopt.cli.pieces import PieceRunner
from pyopt.cli.unused import warn_of_unused_flags
from pyopt.cli.watchers import Watchers
from pyopt.conversion.plugin_ops import needs_plugin_lowering
from pyopt.ir import Error, Operation, verify
from pyopt.ir.locations import Source
from pyopt.passes import Settings
from pyopt.passes.anchors import steps_on
from pyopt.passes.base import UsageError
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import Nest, Step, make_pass, parse_pipeline, spell_pipeline
from pyopt.rewrite.listeners import listening
from pyopt.syntax.printer import print_chunks, printable_options
from pyopt.syntax.resources import External

if TYPE_CHECKING:
    from pyopt.cli.report import Recorder


def _refuse_contradictions(arguments: Arguments) -> None:
    if arguments.passes and arguments.pass_pipeline is not None:
        raise UsageError("'-pass-pipeline' cannot be used with individual pass options")
    if (arguments.run or arguments.interpret) and arguments.emit != "mlir":
        raise UsageError(f"'--{'interpret' if arguments.interpret else 'run'}' cannot be used with '--emit'")
    if arguments.emit_bytecode and (arguments.run or arguments.interpret or arguments.emit != "mlir"):
        raise UsageError("'--emit-bytecode' cannot be used with '--run', '--interpret' or '--emit'")
    if arguments.emit in ("obj", "shared"):
        if arguments.split_input_file:
            raise UsageError(f"'--emit={arguments.emit}' cannot be used with '-split-input-file'")
        if arguments.output == "-" and sys.stdout.isatty():
            raise UsageError(f"'--emit={arguments.emit}' gives binary data; name a file with '-o'")
    if (
        arguments.emit != "mlir"
        and os.path.isfile(arguments.file)
        and files.is_same_file(arguments.file, arguments.output)
    ):
        raise UsageError(f"'--emit={arguments.emit}' would replace the input; name another file with '-o'")
    for path in (arguments.mlir_generate_reproducer, arguments.mlir_pass_pipeline_crash_reproducer):
        if path and (files.is_same_file(path, arguments.file) or files.is_same_file(path, arguments.output)):
            raise UsageError(f"the reproducer '{path}' would replace the input or the output; name another file")


class Driver(PieceRunner):
    def __init__(self, arguments: Arguments) -> None:
        _refuse_contradictions(arguments)
        super().__init__(arguments, "-" if arguments.run or arguments.interpret else arguments.output)
        warn_of_unused_flags(arguments)
        reproducer = arguments.mlir_generate_reproducer or arguments.mlir_pass_pipeline_crash_reproducer
        self.makes_other_files = bool(arguments.report or arguments.emit == "shared" or reproducer)
        self.steps: list[Step] = [make_pass(*each) for each in arguments.passes]
        self.steps += parse_pipeline(arguments.pass_pipeline or "")
        self.watchers = Watchers(arguments)
        self.profile = self.watchers.profile
        self.recorder: Recorder | None = None
        settings = Settings(**{name: getattr(arguments, name) for name in Settings._fields})
        self.manager = PassManager(settings, self.watchers.all, arguments.verify_each)
        self.print_options = self.manager.print_options = print_options(arguments)

    @contextmanager
    def around_all(self) -> Iterator[None]:
        with ExitStack() as watching:
            if tracer := self.watchers.tracer:
                watching.enter_context(listening(tracer.fired))
            if self.arguments.report is not None:
                from pyopt.cli import report  # Few runs need it.

                self.recorder = report.Recorder(self.print_options, self.arguments.verify_each)
                *others, profile = self.manager.observers
                self.manager.observers = [*others, self.recorder, profile]
                watching.enter_context(report.writing_report(self.recorder, self.arguments))
            yield
            self.watchers.report(has_failed=bool(self.status))

    def process(self, source: Source, output: files.Output) -> None:
        if self.arguments.emit_bytecode and output.is_terminal:
            raise UsageError("'--emit-bytecode' gives binary data; name a file with '-o'")
        with self.recorder.recording(source) if self.recorder else nullcontext():
            with self.profile.stage("Parser"):
                module, resources, _ = self.read(source)
            if self.recorder:
                self.recorder.was_read(module)
            if self.arguments.verify_roundtrip:
                from pyopt.cli.round_trip import verify_round_trip  # It loads the bytecode.

                verify_round_trip(module, self.read_options)
            with self.manager.as_default():
                self._run_passes(module, resources)
                self._deliver(module, resources, output)

    def after_failure(self) -> Error | None:
        return self.watchers.crashes.write() if self.watchers.crashes else None

    def _steps_for(self, module: Operation, resources: External) -> Sequence[Step]:
        steps = steps_on(module, self.steps)
        if not self.arguments.run_reproducer:
            return steps
        from pyopt.cli.reproducers import take_reproducer

        stored = take_reproducer(module, resources, self.manager, self.arguments)
        return [*stored, *steps] if self.arguments.pass_pipeline is None else steps

    def _run_passes(self, module: Operation, resources: External) -> None:
        steps, crashes = self._steps_for(module, resources), self.watchers.crashes
        if self.arguments.dump_pass_pipeline:
            pipeline = spell_pipeline(Nest(module.name, [*steps]))
            print(f"Pass Manager with {len(steps)} passes:\n{pipeline}\n", file=sys.stderr)
        if crashes:
            crashes.start(module, steps, self.manager, resources)
        self.manager.run(module, steps)
        if crashes:
            crashes.finish()
        if path := self.arguments.mlir_generate_reproducer:
            from pyopt.cli.reproducers import write_reproducer

            write_reproducer(path, module, steps, self.manager, resources)

    def _deliver(self, module: Operation, resources: External, output: files.Output) -> None:
        """Runs, compiles or prints the module."""
        arguments = self.arguments
        if not arguments.interpret and (arguments.run or arguments.emit != "mlir") and needs_plugin_lowering(module):
            self.manager.run_text(module, "lower-plugin-ops")  # Before the back end reads the signatures.
        if arguments.run or arguments.interpret:
            status = self._execute(module)
            self.status = self.status or status
            return
        if arguments.emit != "mlir":
            from pyopt.backend.emit import emit_chunks

            with self.profile.stage("Compile"):
                output.write(emit_chunks(module, arguments.emit, self.manager.settings))
            return
        with self.profile.stage("Output"):
            if arguments.emit_bytecode:
                self._write_bytecode(module, resources, output)
                return
            options = self.print_options if self.manager.verify_each else printable_options(module, self.print_options)
            output.write_text(print_chunks(module, options, resources))
            output.write_text("" if options.local_scope else "\n")

    def _write_bytecode(self, module: Operation, resources: External, output: files.Output) -> None:
        from pyopt.bytecode import bytecode_chunks  # Text does not pay for it.

        if not self.manager.verify_each:
            verify(module)  # Bytecode has no generic form for ops that are malformed.
        version, elides = self.arguments.emit_bytecode_version, self.arguments.elide_resource_data_from_bytecode
        output.write(bytecode_chunks(module, version, resources, elides))

    def _execute(self, module: Operation) -> int:
        """The program's exit status."""
        arguments = self.arguments
        try:
            if arguments.interpret:
                from pyopt.interpreter.run import interpret  # It loads NumPy.

                with self.profile.stage("Interpret"):
                    interpret(module, arguments.entry, arguments.vscale or 1, arguments.max_steps)
                return 0
            from pyopt.backend.run import run  # The back end loads LLVM.

            libraries = comma_separated(arguments.shared_libs)
            with self.profile.stage("Compile and run"):
                return run(module, arguments.entry, libraries, self.manager.settings)
        except SystemExit as stop:
            return exit_status(stop)
