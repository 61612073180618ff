"""Where the results of views and insertions lie, for the `place` of their models."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyopt.dialects.tensor.slices import SliceInsertion
from pyopt.ir import Operation
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.places import Place, Step, Window


def as_view(step: Callable[[Any], Step | None]) -> dict[str, Any]:
    """The facts of an op whose result lies in its first operand. `step` gives None if it is all of that, as it is."""

    def place(op: Operation, analysis: Analysis) -> None:
        source, taken = analysis.place_of(op.operands[0]), step(op)
        if op.operands[0] in analysis.blank:
            analysis.blank.add(op.result)
        analysis.define(op.result, source if taken is None else source.view(taken))

    return {"place": place, "viewed": lambda op: 0}


def as_insertion(op: Operation, analysis: Analysis) -> None:
    """Its first operand is written into the second, or a slice of that. It may lie there already."""
    if op.results:
        analysis.define(op.result, _inserted(op, analysis))


def _inserted(op: Operation, analysis: Analysis) -> Place:
    window = Window.of(op) if isinstance(op, SliceInsertion) else None
    source, dest = map(analysis.place_of, op.operands[:2])
    steps = source.steps_from(dest.view(window) if window else dest)
    if steps == ():
        analysis.plan.in_position.add(op)
        return dest
    place = analysis.write(op, 1, window, harmless=0)
    is_reshaped_in_position = steps is not None and all(isinstance(step, Operation) for step in steps)
    if not is_reshaped_in_position and source.overlaps(place.view(window) if window else place):
        analysis.copy(op, 0)
    return place
