"""Takes each piece of an input file through a command's work, and reports or checks the diagnostics."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from pyopt.cli import files, reporting
from pyopt.cli.parameters import Arguments
from pyopt.cli.streams import silence
from pyopt.ir import Error, Operation
from pyopt.ir.diagnostics import Diagnostic, handling_reports, op_speller
from pyopt.ir.locations import Source
from pyopt.older.reading import File, OlderSyntax, ReadOptions, read_module
from pyopt.passes.base import UsageError
from pyopt.syntax.printer import PrintOptions, print_chunks

if TYPE_CHECKING:
    from pyopt.cli.expectations import Verifier

_OUTPUT_NOT_WRITTEN = 141
"""As a shell reports a broken pipe. It is no failure otherwise, but here it has kept a file from being written."""
_HIDDEN = {"errors": ("warning", "remark"), "warnings": ("remark",), "remarks": ()}


class PieceRunner:
    """The base of the commands that read MLIR. It heeds the options in `options.READING` and `options.DIAGNOSTICS`."""

    def __init__(self, arguments: Arguments, output_path: str) -> None:
        self.arguments, self.output_path, self.status = arguments, output_path, 0
        self.makes_other_files = False
        older: OlderSyntax = "quiet" if arguments.no_older_syntax_warning else "warn"
        self.read_options = ReadOptions(
            arguments.allow_unregistered_dialect,
            not arguments.no_implicit_module,
            "refuse" if arguments.no_older_syntax else older,
            may_pass_through=not arguments.verify_diagnostics,  # A test of a verifier expects its error.
        )
        if not arguments.split_input_file:
            arguments.warn_of("output_split_marker", "without '--split-input-file'")
        if arguments.verify_diagnostics:
            shaping = "mlir_diagnostic_verbosity_level mlir_disable_diagnostic_notes mlir_print_op_on_diagnostic"
            arguments.warn_of(shaping, "with '--verify-diagnostics'")
        else:
            arguments.warn_of("ignore_wording", "without '--verify-diagnostics'")

    def process(self, source: Source, output: files.Output) -> None:
        """The work on one piece."""
        raise NotImplementedError

    def after_failure(self) -> Error | None:
        """What more there is to say when a piece has failed."""
        return None

    @contextmanager
    def around_all(self) -> Iterator[None]:
        yield

    def read(self, source: Source) -> File:
        file = read_module(source, self.read_options)
        if file.was_upgraded:  # One warning is enough for all the pieces of a file.
            self.read_options = self.read_options.replace_fields(older_syntax="quiet")
        return file

    def run(self) -> int:
        """The exit status: that of the first piece of the input that fails."""
        arguments = self.arguments
        if arguments.file == "-" and os.isatty(0):
            print("(reading MLIR from the terminal; ctrl-d ends it, ctrl-c aborts)", file=sys.stderr)
        output = files.Output(self.output_path)
        with ExitStack() as cleanup:
            if output.path != "-" or self.makes_other_files:
                from pyopt.cli.termination import unwinding_on_signals  # Only a run that makes files needs it.

                cleanup.enter_context(unwinding_on_signals())
            if arguments.mlir_print_op_on_diagnostic and not arguments.verify_diagnostics:
                cleanup.callback(op_speller.reset, op_speller.set(_spell_for_note))
            whole = files.read_source(arguments.file)
            cleanup.enter_context(output.opened())
            try:
                with self.around_all():
                    self._process_all(whole, output)
                sys.stdout.flush()
            except BrokenPipeError:
                silence(1)
                return self.status or (_OUTPUT_NOT_WRITTEN if output.draft else 0)
            if not self.status:
                output.commit()
        return self.status

    def _process_all(self, whole: Source, output: files.Output) -> None:
        arguments = self.arguments
        sources = files.split_source(whole, arguments.split_input_file) if arguments.split_input_file else [whole]
        for number, source in enumerate(sources):
            if number:
                output.write_text([arguments.output_split_marker, "\n"])
            if not self._process_reporting(source, whole, output):
                self.status = self.status or 1

    def _process_reporting(self, source: Source, whole: Source, output: files.Output) -> bool:
        verifier = self._verifier()
        handle = verifier.collect if verifier else self._shower(whole)
        try:
            with handling_reports(handle):
                self.process(source, output)
            succeeded = True
        except Error as error:
            handle(error)
            if sequel := self.after_failure():
                handle(sequel)
            succeeded = False
        except (BrokenPipeError, MemoryError):
            raise
        except Exception as fault:
            self._show_fault(fault, whole)
            if sequel := self.after_failure():
                reporting.show(sequel, whole)
            return False
        if not verifier:
            return succeeded
        faults = verifier.mismatches(source)
        for fault_found in faults:
            reporting.show(fault_found, whole)
        return not any(isinstance(each, Error) for each in faults)

    def _show_fault(self, fault: Exception, whole: Source) -> None:
        """Raises those that are no fault of pyopt's or of a plugin."""
        if reporting.show_plugin_fault(fault, self.arguments.traceback, whole):
            return
        if isinstance(fault, OSError | UsageError):
            raise fault
        if isinstance(fault.__cause__, OSError):  # A pass could not print.
            raise fault.__cause__ from None
        reporting.show_internal_error(fault, self.arguments.traceback)

    def _shower(self, whole: Source) -> Callable[[Diagnostic], None]:
        def show(diagnostic: Diagnostic) -> None:
            if self.arguments.mlir_disable_diagnostic_notes:
                diagnostic.notes.clear()
            if diagnostic.severity not in _HIDDEN[self.arguments.mlir_diagnostic_verbosity_level]:
                reporting.show(diagnostic, whole)

        return show

    def _verifier(self) -> Verifier | None:
        if not (mode := self.arguments.verify_diagnostics):
            return None
        from pyopt.cli.expectations import Verifier

        return Verifier(mode == "only-expected", self.arguments.ignore_wording)


def _spell_for_note(op: Operation, diagnostic: Diagnostic) -> str:
    """An op with an error may be in no state for its custom form."""
    options = PrintOptions(generic=isinstance(diagnostic, Error), local_scope=True, elide_above=16)
    text = "".join(print_chunks(op, options)).rstrip("\n")
    return f"\n{text}" if "\n" in text else text
