"""Warnings for flags that have no effect in the company that they are given in."""

from __future__ import annotations

from pyopt.cli.options import PRINTING
from pyopt.cli.parameters import Arguments
from pyopt.ir import Operation
from pyopt.passes.base import Pass, warn_unused
from pyopt.passes.manager import PassInstrumentation

_PRINTING = " ".join(each.attribute for each in PRINTING)
_PRINTING_PASSES = ("print-ir", "snapshot-op-locations", "view-op-graph")
_DUMPING = ("mlir_print_ir_before", "mlir_print_ir_after")


def warn_of_unused_flags(arguments: Arguments) -> None:
    """Those that the command line alone shows to be unused."""
    executes = arguments.run or arguments.interpret
    dumps = any(value for name, value in vars(arguments).items() if name.startswith(_DUMPING))
    pipeline = f"{arguments.passes} {arguments.pass_pipeline}"
    has_printing_passes = any(name in pipeline for name in _PRINTING_PASSES)
    writes_ir = arguments.report or arguments.mlir_generate_reproducer or arguments.mlir_pass_pipeline_crash_reproducer
    prints = (
        dumps
        or writes_ir
        or has_printing_passes
        or not (executes or arguments.emit != "mlir" or arguments.emit_bytecode)
    )
    for is_used, attributes, reason in (
        (executes, "entry entry_point_result", "without '--run' or '--interpret'"),
        (not executes, "output", "when the program is run: it prints to standard output"),
        (not arguments.interpret, "run shared_libs", "with '--interpret'"),
        (executes, "shared_libs", "without '--run'"),
        (
            arguments.emit_bytecode,
            "emit_bytecode_version elide_resource_data_from_bytecode",
            "without '--emit-bytecode'",
        ),
        (arguments.check_passes, "check_trials check_seed", "without '--check-passes'"),
        (arguments.check_passes or arguments.interpret, "max_steps", "without '--interpret' or '--check-passes'"),
        (
            dumps,
            "mlir_print_ir_module_scope mlir_print_ir_tree_dir",
            "without a flag such as '--mlir-print-ir-after-all'",
        ),
        (arguments.mlir_pass_statistics, "mlir_pass_statistics_display", "without '--mlir-pass-statistics'"),
        (
            arguments.mlir_pass_pipeline_crash_reproducer,
            "mlir_pass_pipeline_local_reproducer",
            "without '--mlir-pass-pipeline-crash-reproducer'",
        ),
        (arguments.pass_pipeline is None, "run_reproducer", "on the pipeline, which '--pass-pipeline' replaces"),
        (arguments.mlir_print_debuginfo, "mlir_pretty_debuginfo", "without '--mlir-print-debuginfo'"),
        (prints, _PRINTING, "when no MLIR is printed"),
    ):
        if not is_used:
            arguments.warn_of(attributes, reason)


class PassLog(PassInstrumentation):
    """Finds the flags that only a pass could have used, since passes and scripts may run other passes."""

    examines_steps = False

    def __init__(self) -> None:
        self.kinds: set[type[Pass]] = set()

    def before(self, step: Pass, op: Operation) -> None:
        self.kinds.add(type(step))

    def warn_of_unused_flags(self, arguments: Arguments, dumped: list[type[Pass]]) -> None:
        for kind in dumped:
            if kind is not Pass and not any(issubclass(each, kind) for each in self.kinds):
                warn_unused(f"no IR was printed for pass '{kind.name}', as it did not run")
        if not any(kind.explains_loops for kind in self.kinds):
            arguments.warn_of("explain_loops", "without a pass that may leave a loop alone")
        tuning = {kind.name for kind in self.kinds if kind.reads_target}
        if arguments.match_upstream:
            tuning.discard("convert-to-llvm")
        if arguments.run or arguments.emit != "mlir" or tuning:
            return
        reason = "unless code is compiled, as by '--run', '--emit' or '-convert-to-llvm'"
        arguments.warn_of("optimization target cpu features threads", reason)
        if not arguments.interpret:  # The interpreter is always exact, and checks everything.
            arguments.warn_of("exact_floats runtime_checks" + " vscale" * (not arguments.check_passes), reason)
