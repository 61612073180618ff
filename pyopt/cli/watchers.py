"""The observers of the passes that a command line asks for. Each is imported only if it is."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.cli.options import print_options
from pyopt.cli.parameters import Arguments
from pyopt.cli.unused import PassLog
from pyopt.passes import Pass
from pyopt.passes.manager import PassInstrumentation
from pyopt.passes.pipeline import make_pass
from pyopt.passes.profile import Profile
from pyopt.passes.progress import Progress

if TYPE_CHECKING:
    from pyopt.cli.reproducers import CrashRecorder
    from pyopt.cli.tracing import Tracer
    from pyopt.interpreter.checking.observer import PassChecker


class Watchers:
    def __init__(self, arguments: Arguments) -> None:
        self.arguments = arguments
        self.profile, self.log = Profile(), PassLog()
        self.dumped: list[type[Pass]] = []
        self.tracer = self._tracer() if arguments.trace_patterns else None
        self.checker = self._checker() if arguments.check_passes else None
        self.crashes = self._crash_recorder() if arguments.mlir_pass_pipeline_crash_reproducer else None
        writers: list[PassInstrumentation | None] = [self._dumper(), self.tracer]
        if not any(writers) and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            Progress.shown = Progress(sys.stderr)
            writers = [Progress.shown]
        # First in, last out: the checker raises after the others are done, and the profile times none of them.
        self.all = [each for each in (self.crashes, self.checker, *writers, self.log, self.profile) if each]

    def report(self, has_failed: bool) -> None:
        """At the end of the run."""
        arguments = self.arguments
        if not has_failed:
            if not arguments.verify_diagnostics:  # An error that was expected has cut the passes short.
                self.log.warn_of_unused_flags(arguments, self.dumped)
            if self.checker:
                print(self.checker.summary(), file=sys.stderr)
        if arguments.mlir_pass_statistics:
            from pyopt.passes.profile_reports import statistics_report

            sys.stderr.write(statistics_report(self.profile.finish(), arguments.mlir_pass_statistics_display == "list"))
        report_timing(self.profile, arguments)

    def _tracer(self) -> Tracer:
        from pyopt.cli.tracing import Tracer

        return Tracer(sys.stderr)

    def _checker(self) -> PassChecker:
        from pyopt.interpreter.checking.observer import CheckOptions, PassChecker  # It loads NumPy.

        arguments, usual = self.arguments, CheckOptions()
        limits = usual.limits._replace(steps=arguments.max_steps or usual.limits.steps)
        vscale = arguments.vscale or usual.vscale
        return PassChecker(CheckOptions(arguments.check_trials, arguments.check_seed, vscale, limits))

    def _crash_recorder(self) -> CrashRecorder:
        from pyopt.cli.reproducers import CrashRecorder

        arguments = self.arguments
        return CrashRecorder(
            arguments.mlir_pass_pipeline_crash_reproducer, arguments.mlir_pass_pipeline_local_reproducer
        )

    def _dumper(self) -> PassInstrumentation | None:
        def chosen(every: bool, lists: Sequence[str]) -> tuple[type[Pass], ...]:
            return (Pass,) if every else tuple(type(make_pass(name)) for names in lists for name in names.split(","))

        arguments = self.arguments
        before = chosen(arguments.mlir_print_ir_before_all, arguments.mlir_print_ir_before)
        after = chosen(arguments.mlir_print_ir_after_all, arguments.mlir_print_ir_after)
        self.dumped += before + after
        changes, failures = arguments.mlir_print_ir_after_change, arguments.mlir_print_ir_after_failure
        if not (before or after or changes or failures):
            return None
        from pyopt.passes.dumping import DumpOptions, FileTree, IRDumper, to_standard_error

        options = DumpOptions(
            before, after or (Pass,) * changes, changes, failures, arguments.mlir_print_ir_module_scope
        )
        folder = arguments.mlir_print_ir_tree_dir
        return IRDumper(options, print_options(arguments), FileTree(folder).write if folder else to_standard_error)


def report_timing(profile: Profile, arguments: Arguments) -> None:
    if not arguments.mlir_timing:
        arguments.warn_of("mlir_timing_display mlir_output_format", "without '--mlir-timing'")
        return
    from pyopt.passes.profile_reports import timing_report

    as_list, as_json = arguments.mlir_timing_display == "list", arguments.mlir_output_format == "json"
    sys.stderr.write(timing_report(profile.finish(), as_list, as_json))
