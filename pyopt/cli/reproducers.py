"""Reproducers: files that hold IR together with the pipeline to run on it, in the form that mlir-opt has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.cli import files
from pyopt.cli.options import shared_parameters
from pyopt.cli.parameters import Arguments
from pyopt.dialects.func import FuncOp
from pyopt.ir import Error, Operation
from pyopt.ir.attributes import quote
from pyopt.ir.locations import Source
from pyopt.passes.anchors import children, steps_on
from pyopt.passes.base import Pass, Settings, UsageError, warn_unused
from pyopt.passes.dumping import describe_op
from pyopt.passes.manager import PassInstrumentation, PassManager
from pyopt.passes.pipeline import Nest, Step, parse_pipeline, spell_as_given, spell_option
from pyopt.passes.registry import title_of
from pyopt.support.upstream_passes import ON_FUNCTIONS
from pyopt.syntax.lexer import Token
from pyopt.syntax.printer import print_chunks, printable_options
from pyopt.syntax.resources import External

_MLIR, _OWN = "mlir_reproducer", "pyopt_reproducer"
"""The groups of resources. The second has the settings that only pyopt has; mlir-opt hands it on unread."""
_MLIR_KEYS = {"pipeline", "disable_threading", "verify_each"}


def write_reproducer(
    path: str, root: Operation, steps: Sequence[Step], manager: PassManager, resources: External
) -> None:
    entries = {
        "pipeline": quote(spell_as_given(Nest(root.name, _nested_for_mlir(root, steps)))),
        "disable_threading": "true",
        "verify_each": spell_option(manager.verify_each),
    }
    usual = Settings()._asdict()
    own = {key: quote(spell_option(value)) for key, value in manager.settings._asdict().items() if value != usual[key]}
    readable = manager.print_options.replace_fields(
        local_scope=False, pretty_locations=False, skip_regions=False, longest_resource=None
    )
    resources = resources | {_MLIR: entries, _OWN: own}
    with files.Output(path).opened() as output:
        output.write_text(print_chunks(root, printable_options(root, readable), resources))
        output.commit()


def _nested_for_mlir(root: Operation, steps: Sequence[Step]) -> list[Step]:
    """pyopt runs a pass on functions over a whole module too. Where it comes to the same, mlir-opt gets its nest."""
    is_flat = root.is_symbol_table and all(isinstance(op, FuncOp) for op in children(root) if op.regions)

    def is_moved(step: Step) -> bool:
        return is_flat and isinstance(step, Pass) and step.name in ON_FUNCTIONS and step.can_schedule_on(FuncOp)

    return [Nest(FuncOp.name, [step]) if is_moved(step) else step for step in steps]


def take_reproducer(module: Operation, resources: External, manager: PassManager, arguments: Arguments) -> list[Step]:
    """Gives the file's pipeline, and gives `manager` those of its settings that the command line does not name."""
    entries, stored = resources.pop(_MLIR, {}), resources.pop(_OWN, {})
    if "pipeline" not in entries:
        warn_unused(f"'--run-reproducer' has no effect, as the input has no pipeline in a resource '{_MLIR}'")
    try:
        if unknown := (entries.keys() - _MLIR_KEYS) | (stored.keys() - set(Settings._fields)):
            raise UsageError(f"the key '{min(unknown)}' is unknown")
        stored |= entries
        values = {key: getattr(arguments, key) for key in (*Settings._fields, "verify_each")}
        for each in shared_parameters(" ".join(values)):
            if each.attribute in stored and each not in arguments.given:
                values[each.attribute] = each.read(each.attribute, _unquoted(stored[each.attribute]), iter(()))
        manager.verify_each = values.pop("verify_each")
        manager.settings = Settings(**values)
        return list(steps_on(module, parse_pipeline(_unquoted(entries.get("pipeline", "")))))
    except UsageError as fault:
        raise Error(f"cannot run the reproducer: {fault}", module.loc) from None


def _unquoted(text: str) -> str:
    return Token(Source(text), 0, text).string()


class _Attempt(NamedTuple):
    """Steps that have started on `op`, and a copy of it from before."""

    op: Operation
    copy: Operation | None
    steps: Sequence[Step]
    manager: PassManager


class CrashRecorder(PassInstrumentation):
    """Keeps what it takes to run the pipeline again or, if `is_local`, the innermost pass that is running.

    It is the first observer, and so the last to hear that a pass is done: a failed check of that pass counts too.
    """

    examines_steps = False

    def __init__(self, path: str, is_local: bool) -> None:
        self.path, self.is_local = path, is_local
        self.resources: External = {}
        self._pipeline: _Attempt | None = None
        self._running: list[_Attempt] = []

    def start(self, module: Operation, steps: Sequence[Step], manager: PassManager, resources: External) -> None:
        self.resources, self._running = resources, []
        self._pipeline = _Attempt(module, module.clone(), steps, manager) if steps and not self.is_local else None

    def finish(self) -> None:
        """A pass that runs after the pipeline, as the lowering for `--run` does, is a pipeline of its own."""
        self._pipeline = None

    def before(self, step: Pass, op: Operation) -> None:
        can_be_named = all(each.is_isolated for each in (op, *op.ancestors())) and not op.operands
        is_kept = can_be_named and (self.is_local or not (self._pipeline or self._running))
        self._running.append(_Attempt(op, op.clone() if is_kept else None, [step], step.manager))

    def after(self, step: Pass, op: Operation) -> None:
        while self._running.pop().steps[0] is not step:
            pass  # One of its steps has failed, and it went on.

    def write(self) -> Error | None:
        """After a failure. Gives the message about the file, or None if no pass was running."""
        running, self._running = self._running, []
        attempt = self._pipeline or next((each for each in reversed(running) if each.copy), None)
        self._pipeline = None
        if not running or attempt is None or attempt.copy is None:
            return None
        (step,), op = running[-1].steps, running[-1].op
        assert isinstance(step, Pass)
        culprit = f"`{title_of(type(step))}` failed on {describe_op(op)}"
        root, steps = attempt.copy, attempt.steps
        if attempt.op.parent:  # The IR is of no more use, so the copy can take the op's place.
            attempt.op.block.insert(root, attempt.op)
            attempt.op.detach()
        for outer in attempt.copy.ancestors():
            root, steps = outer, [Nest(root.name, [*steps])]
        write_reproducer(self.path, root, steps, attempt.manager, self.resources)
        return Error("the pass pipeline has failed", root.loc).note(f"{culprit}; reproducer generated at `{self.path}`")
