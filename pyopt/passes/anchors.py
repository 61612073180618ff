"""Which ops the steps of a pipeline run on, and what is said of a step that can run on none."""

from __future__ import annotations

from collections.abc import Container, Sequence

from pyopt.define.registry import all_ops, find_op
from pyopt.ir import Operation
from pyopt.ir.diagnostics import suggestion
from pyopt.passes.base import Pass, UsageError, warn_unused
from pyopt.passes.pipeline import ANY, Nest, Step


def children(op: Operation) -> list[Operation]:
    return [inner for region in op.regions for block in region.blocks for inner in block]


def steps_on(root: Operation, steps: Sequence[Step]) -> Sequence[Step]:
    """A whole pipeline's steps, without the name of `root` around them. Refuses those that cannot run as written."""
    if len(steps) == 1 and isinstance(outermost := steps[0], Nest):
        if outermost.anchor in (root.name, ANY):
            steps = outermost.steps
        elif all(inner.name != outermost.anchor for inner in children(root)):
            # On a module, `func.func(...)` is short for `builtin.module(func.func(...))`.
            fault = _fault_of(outermost.anchor)
            if fault or not root.is_symbol_table:
                raise UsageError(f"cannot run a '{outermost.anchor}' pipeline on '{root.name}'{fault and f': {fault}'}")
    require_schedulable(type(root), steps)
    return steps


def require_schedulable(kind: type[Operation] | None, steps: Sequence[Step]) -> None:
    """`kind` is None where the anchor does not name one op."""
    for step in steps:
        if isinstance(step, Nest):
            require_schedulable(None if step.anchor == ANY else find_op(step.anchor), step.steps)
        elif kind and not step.can_schedule_on(kind):
            raise UsageError(f"pass '{step.name}' cannot run on '{kind.name}'; run it on the module")


def warn_of_idle(root: Operation, steps: Sequence[Step], ran: Container[int]) -> None:
    """`ran` holds the `id` of each step that found an op to run on."""
    for step in steps:
        if isinstance(step, Pass):
            if id(step) not in ran:
                warn_unused(f"pass '{step.name}' did nothing: it cannot run on the ops that '{ANY}(...)' found")
        elif id(step) in ran:
            warn_of_idle(root, step.steps, ran)
        elif reason := _fault_of(step.anchor) or _misplacement(root, step.anchor):
            warn_unused(f"the passes in '{step.anchor}(...)' did nothing: {reason}")


def _fault_of(anchor: str) -> str:
    """Why no input could have an op for this anchor, if that is so."""
    if anchor == ANY:
        return ""
    if (kind := find_op(anchor)) is None:
        anchors = [name for name, each in all_ops().items() if each.is_isolated]
        short_for = [name for name in anchors if name.endswith(f".{anchor}")]
        return f"'{anchor}' is no known op" + suggestion(min(short_for, default=anchor), anchors)
    return "" if kind.is_isolated else f"'{anchor}' is not isolated from above"


def _misplacement(root: Operation, anchor: str) -> str:
    """Says nothing of an input that has no op for any anchor, as no other pipeline would do more."""
    names = {op.name for op in root.walk()[1:] if op.is_isolated}
    if anchor in names or (names and anchor == ANY):
        return "a nest takes only the ops directly inside the op of the nest around it, and it found none there"
    return f"there was no '{anchor}' to run them on" if names else ""
