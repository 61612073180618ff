"""Does what the command line asks with each piece of the input."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING

import pyopt
from pyopt.cli import files, reporting
from pyopt.cli.command import exit_status
from pyopt.cli.options import print_options
from pyopt.cli.parameters import Arguments
from pyopt.cli.streams import silence
from pyopt.cli.tracing import Tracer
from pyopt.cli.unused import PassLog, warn_of_unused_flags
from pyopt.conversion.plugin_ops import needs_plugin_lowering
from pyopt.ir import Error, Operation
from pyopt.ir.diagnostics import InternalError, handling_reports
from pyopt.ir.locations import Source
from pyopt.older.reading import ReadOptions, read_module
from pyopt.passes import Pass, Settings
from pyopt.passes.anchors import steps_on
from pyopt.passes.base import UsageError
from pyopt.passes.instrumentation import IRDumper, Timer
from pyopt.passes.manager import PassInstrumentation, PassManager
from pyopt.passes.pipeline import Nest, Step, make_pass, parse_pipeline, spell_pipeline
from pyopt.passes.progress import Progress
from pyopt.rewrite.listeners import listening
from pyopt.syntax.printer import PrintOptions, print_chunks, printable_options

if TYPE_CHECKING:
    from pyopt.cli.expectations import Verifier
    from pyopt.cli.report import Recorder
    from pyopt.interpreter.checking.observer import PassChecker


_OUTPUT_NOT_WRITTEN = 141
"""As a shell reports a broken pipe. It is no failure otherwise, but here it has kept a file from being written."""


class Driver:
    def __init__(self, arguments: Arguments) -> None:
        self.arguments, self.status = arguments, 0
        if arguments.passes and arguments.pass_pipeline is not None:
            raise UsageError("'-pass-pipeline' cannot be used with individual pass options")
        if (arguments.run or arguments.interpret) and arguments.emit != "mlir":
            raise UsageError(f"'--{'interpret' if arguments.interpret else 'run'}' cannot be used with '--emit'")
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
        warn_of_unused_flags(arguments)
        self.steps: list[Step] = [make_pass(*each) for each in arguments.passes]
        self.steps += parse_pipeline(arguments.pass_pipeline or "")
        self.settings = Settings(**{name: getattr(arguments, name) for name in Settings._fields})
        self.read_options = ReadOptions(arguments.allow_unregistered_dialect, not arguments.no_implicit_module)
        if arguments.no_older_syntax or arguments.no_older_syntax_warning:
            self.read_options = self.read_options.replace_fields(
                older_syntax="refuse" if arguments.no_older_syntax else "quiet"
            )
        self.print_options = print_options(arguments)
        self.timer, self.log = Timer(), PassLog()
        self.dumped: list[type[Pass]] = []
        self.tracer = Tracer(sys.stderr) if arguments.trace_patterns else None
        self.recorder: Recorder | None = None
        watchers = [*self._dumpers(), *filter(None, [self.tracer])]
        if not watchers and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            Progress.shown = Progress(sys.stderr)
            watchers = [Progress.shown]
        self.checker = self._checker() if arguments.check_passes else None
        watchers = [*filter(None, [self.checker]), *watchers]  # First in, so it raises after the others are done.
        self.manager = PassManager(self.settings, [*watchers, self.log, self.timer], arguments.verify_each)

    def _checker(self) -> PassChecker:
        from pyopt.interpreter.checking.observer import CheckOptions, PassChecker  # It loads NumPy.

        arguments, usual = self.arguments, CheckOptions()
        limits = usual.limits._replace(steps=arguments.max_steps or usual.limits.steps)
        vscale = arguments.vscale or usual.vscale
        return PassChecker(CheckOptions(arguments.check_trials, arguments.check_seed, vscale, limits))

    def _dumpers(self) -> list[PassInstrumentation]:
        def chosen(every: bool, lists: Sequence[str]) -> list[type[Pass]]:
            return [Pass] if every else [type(make_pass(name)) for names in lists for name in names.split(",")]

        def spell(op: Operation) -> str:
            return "".join(print_chunks(op, printable_options(op, self.print_options)))

        arguments = self.arguments
        before = chosen(arguments.mlir_print_ir_before_all, arguments.mlir_print_ir_before)
        after = chosen(arguments.mlir_print_ir_after_all, arguments.mlir_print_ir_after)
        self.dumped += before + after
        changes, failures = arguments.mlir_print_ir_after_change, arguments.mlir_print_ir_after_failure
        if changes and not after:
            after = [Pass]
        return [IRDumper(spell, sys.stderr, before, after, changes, failures)] if before or after or failures else []

    def run(self) -> int:
        """The exit status: that of the first piece of the input that fails."""
        arguments = self.arguments
        if arguments.file == "-" and os.isatty(0):
            print("(reading MLIR from the terminal; ctrl-d ends it, ctrl-c aborts)", file=sys.stderr)
        output = files.Output("-" if arguments.run or arguments.interpret else arguments.output)
        with ExitStack() as cleanup:
            if output.path != "-" or arguments.report or arguments.emit == "shared":
                from pyopt.cli.termination import unwinding_on_signals  # Only a run that makes files needs it.

                cleanup.enter_context(unwinding_on_signals())
            whole = files.read_source(arguments.file)
            cleanup.enter_context(output.opened())
            try:
                with self._watching():
                    self._process_all(whole, output)
                sys.stdout.flush()
            except BrokenPipeError:
                silence(1)
                return self.status or (_OUTPUT_NOT_WRITTEN if output.draft else 0)
            if not self.status:
                output.commit()
        return self.status

    @contextmanager
    def _watching(self) -> Iterator[None]:
        with ExitStack() as watching:
            if self.tracer:
                watching.enter_context(listening(self.tracer.fired))
            if self.arguments.report is not None:
                from pyopt.cli import report  # Few runs need it.

                self.recorder = report.Recorder(self.print_options, self.arguments.verify_each)
                *others, timer = self.manager.observers
                self.manager.observers = [*others, self.recorder, timer]
                watching.enter_context(report.writing_report(self.recorder, self.arguments))
            yield

    def _process_all(self, whole: Source, output: files.Output) -> None:
        arguments = self.arguments
        sources = files.split_source(whole, arguments.split_input_file) if arguments.split_input_file else [whole]
        for number, source in enumerate(sources):
            if number:
                output.write_text([arguments.output_split_marker, "\n"])
            if not self._process_reporting(source, whole, output):
                self.status = self.status or 1
        if not self.status:
            if not arguments.verify_diagnostics:  # An error that was expected has cut the passes short.
                self.log.warn_of_unused_flags(arguments, self.dumped)
            if self.checker:
                print(self.checker.summary(), file=sys.stderr)
        if arguments.mlir_timing:
            sys.stderr.write(self.timer.report())

    def _process_reporting(self, source: Source, whole: Source, output: files.Output) -> bool:
        verifier = self._verifier()
        handle = verifier.collect if verifier else lambda diagnostic: reporting.show(diagnostic, whole)
        try:
            with handling_reports(handle), self.recorder.recording(source) if self.recorder else nullcontext():
                self._process(source, output)
            succeeded = True
        except Error as error:
            handle(error)
            succeeded = False
        except (BrokenPipeError, MemoryError):
            raise
        except Exception as fault:
            if reporting.show_plugin_fault(fault, self.arguments.traceback, whole):
                return False
            if isinstance(fault, OSError | UsageError):
                raise
            if isinstance(fault.__cause__, OSError):  # A pass could not print.
                raise fault.__cause__ from None
            reporting.show_internal_error(fault, self.arguments.traceback)
            return False
        if not verifier:
            return succeeded
        faults = verifier.mismatches(source)
        for fault_found in faults:
            reporting.show(fault_found, whole)
        return not any(isinstance(each, Error) for each in faults)

    def _verifier(self) -> Verifier | None:
        if not (mode := self.arguments.verify_diagnostics):
            return None
        from pyopt.cli.expectations import Verifier

        return Verifier(mode == "only-expected", self.arguments.ignore_wording)

    def _process(self, source: Source, output: files.Output) -> None:
        arguments = self.arguments
        with self.timer.stage("Parser"):
            module, resources, was_upgraded = read_module(source, self.read_options)
        if self.recorder:
            self.recorder.was_read(module)
        if was_upgraded:  # One warning is enough for all the pieces of a file.
            self.read_options = self.read_options.replace_fields(older_syntax="quiet")
        if arguments.verify_roundtrip:
            self._check_round_trip(module)
        steps = steps_on(module, self.steps)
        if arguments.dump_pass_pipeline:
            print(
                f"Pass Manager with {len(steps)} passes:\n{spell_pipeline(Nest(module.name, [*steps]))}\n",
                file=sys.stderr,
            )
        with self.manager.as_default():
            self.manager.run(module, steps)
            if (
                not arguments.interpret
                and (arguments.run or arguments.emit != "mlir")
                and needs_plugin_lowering(module)
            ):
                self.manager.run_text(module, "lower-plugin-ops")  # Before the back end reads the signatures.
            if arguments.run or arguments.interpret:
                status = self._execute(module)
                self.status = self.status or status
                return
            if arguments.emit != "mlir":
                from pyopt.backend.emit import emit_chunks

                with self.timer.stage("Compile"):
                    output.write(emit_chunks(module, arguments.emit, self.settings))
                return
        with self.timer.stage("Output"):
            options = self.print_options if arguments.verify_each else printable_options(module, self.print_options)
            output.write_text(print_chunks(module, options, resources))
            output.write_text("" if options.local_scope else "\n")

    def _execute(self, module: Operation) -> int:
        """The program's exit status."""
        arguments = self.arguments
        try:
            if arguments.interpret:
                from pyopt.interpreter.run import interpret  # It loads NumPy.

                with self.timer.stage("Interpret"):
                    interpret(module, arguments.entry, arguments.vscale or 1, arguments.max_steps)
                return 0
            from pyopt.backend.run import run  # The back end loads LLVM.

            libraries = [path for paths in arguments.shared_libs for path in paths.split(",") if path]
            with self.timer.stage("Compile and run"):
                return run(module, arguments.entry, libraries, self.settings)
        except SystemExit as stop:
            return exit_status(stop)

    def _check_round_trip(self, module: Operation) -> None:
        def generic(op: Operation) -> str:
            return "".join(print_chunks(op, PrintOptions(generic=True)))

        original = generic(module)
        for form, text in (("custom", pyopt.print_ir(module)), ("generic", original)):
            try:
                again = read_module(
                    Source(text, "<round trip>"), self.read_options.replace_fields(older_syntax="refuse")
                ).module
            except Error as error:
                raise InternalError(f"the {form} form cannot be read back: {error}") from error
            if generic(again) != original:
                raise Error(f"printing the {form} form and reading it again changes the IR", module.loc)
