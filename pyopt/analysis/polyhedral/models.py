"""What the analysis asks of ops. An op without an answer is opaque, which is always safe.

The answers are external models, as bufferization's are: see `transforms/loops/models.py`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from pyopt.define import OpTable
from pyopt.ir import AffineMap, Block, IntegerSet, Mixed, Value

Formula = tuple[AffineMap, Sequence[Mixed]]
"""A map, and what its dimensions and then its symbols stand for."""


class Definition(NamedTuple):
    """An index as the one result of a formula, or as the least or the greatest of several."""

    formula: Formula
    choice: Literal["min", "max"] = "min"


class Counting(NamedTuple):
    """A counter runs from the greatest of `starts`, by `step`, while it is below all `ends`."""

    counter: Value
    starts: Formula
    ends: Formula
    step: Mixed


class Condition(NamedTuple):
    """A block runs if the operands are a point of the set, or if they are not."""

    points: IntegerSet
    operands: Sequence[Value]
    holds: bool


class Touch(NamedTuple):
    """A read or a write of the box that begins at `subscripts`, or of any elements if that is None."""

    kind: str
    memref: Value
    subscripts: Formula | None
    sizes: Sequence[int] = ()
    """Of the last dimensions. The others are 1."""
    is_certain: bool = True
    """Whether no element of the box is left out, as by a mask."""


DEFINITIONS: OpTable[Callable[[Any, Value], Definition | None]] = OpTable()
"""For a result of type `index`. As in `HasValueBounds`, indices are taken not to overflow."""

DOMAINS: OpTable[Callable[[Any, Block], Sequence[Counting] | Condition | None]] = OpTable()
"""When a block of the op runs."""

TOUCHES: OpTable[Callable[[Any], Sequence[Touch] | None]] = OpTable()
"""All that the op does to memory."""

VIEWS: OpTable[Callable[[Any], Formula | None]] = OpTable()
"""For a `ViewLike`: the subscripts in its source, affine in those in the view, which are the map's dimensions.

The operands are only those of the symbols.
"""
