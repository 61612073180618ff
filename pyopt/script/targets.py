"""Checks of what a step on structured ops is given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.dialects import linalg
from pyopt.dialects.common.mixed import known
from pyopt.ir import Attribute, Mixed, Operation, Value
from pyopt.ir.dominance import Dominance
from pyopt.script.state import State
from pyopt.transforms.linalg.refusal import Refusal, refuse


def structured_ops(handle: Value, state: State) -> list[linalg.StructuredOp]:
    return state.targets(handle, linalg.StructuredOp, "a structured op")


def constant_sizes(sizes: Iterable[Mixed], what: str) -> list[int]:
    numbers = list(map(known, sizes))
    if None in numbers:
        raise Refusal(f"expected {what} to be parameters or constants")
    return [number for number in numbers if number is not None]


def available_sizes(sizes: Sequence[Mixed], target: Operation) -> Sequence[Mixed]:
    if not all(isinstance(size, int) or Dominance().is_available(size, target) for size in sizes):
        raise refuse(target, "expected each size to be computed before the target")
    return sizes


def require_mapping(mapping: Sequence[Attribute] | None, sizes: Sequence[Mixed], target: Operation) -> None:
    """An `scf.forall` over the loops that have a size needs no mapping, or one for each."""
    count = sum(known(size) != 0 for size in sizes)
    if mapping and len(mapping) != count:
        raise refuse(target, f"expected a mapping for each of the {count} loops")
