"""How a contraction is to be computed: its register tile, its cache blocks and what is packed.

A planned contraction has the loops (outer parallel..., m, n, k...). Its first input gives the *rows* of a register
tile, one broadcast element each. Its second gives the *columns*, whole vectors along n, where the output has stride 1.
"""

from __future__ import annotations

from typing import NamedTuple

from pyopt.ir import DenseArray, DictAttr, IntegerAttr, Operation, i1, i64
from pyopt.schedule.kernels import Kernel, kernels_in

PLAN = "schedule.plan"
_SWITCHES = ("packs_rows", "packs_columns", "prefetches", "streams", "flips_columns", "pairs_rows")


class Plan(NamedTuple):
    """Kept on its op, as a dictionary of these fields."""

    rows: int
    """The register tile has this many rows, of `vectors` vectors of `lanes` elements each."""
    vectors: int
    lanes: int
    depth: int
    """The cache block of the first reduction loop."""
    width: int
    """The cache block of n."""
    packs_rows: bool
    packs_columns: bool
    prefetches: bool
    """Whether the rows and the output are too large to stay in cache."""
    streams: bool = False
    """Whether the columns are constants whose next block is fetched while one is in use."""
    group: int = 1
    """How many steps of the last reduction loop a dot product takes at once. The next three are only for those."""
    factor_bits: int = 0
    """The width of the elements that it multiplies."""
    flips_columns: bool = False
    """Whether the columns are packed with their top bit flipped, because it needs them of the other signedness."""
    pairs_rows: bool = False
    """Whether it multiplies two rows by two columns, and not one row by a vector of columns."""

    @property
    def columns(self) -> int:
        return self.vectors * self.lanes

    @classmethod
    def of(cls, op: Operation) -> Plan | None:
        attr = op.attrs.get(PLAN)
        if isinstance(attr, DictAttr):
            numbers = {name: each.value for name, each in attr.as_dict().items() if isinstance(each, IntegerAttr)}
        elif isinstance(attr, DenseArray):  # As the first release wrote it.
            numbers = dict(zip(cls._fields, attr.values))
        else:
            return None
        needed = [name for name in cls._fields if name not in cls._field_defaults]
        if not numbers.keys() >= set(needed) or min(numbers[name] for name in needed[:5]) < 1:
            raise op.error(f"needs {', '.join(needed)} in its '{PLAN}', the first five of them positive")
        fields = {**cls._field_defaults, **numbers}
        plan = cls._make(bool(fields[name]) if name in _SWITCHES else fields[name] for name in cls._fields)
        is_word = plan.factor_bits in (8, 16) and plan.group * plan.factor_bits in (32, 64)
        if plan.group != 1 and not (is_word and plan.packs_columns and (plan.lanes == 4 or not plan.pairs_rows)):
            raise op.error(f"needs packed columns, and groups of 32 or 64 bits, for the dot products of its '{PLAN}'")
        return plan

    def as_attribute(self) -> DictAttr:
        fields = [(name, n) for name, n in self._asdict().items() if n != self._field_defaults.get(name)]
        return DictAttr.of({name: IntegerAttr(int(n), i1 if isinstance(n, bool) else i64) for name, n in fields})


def planned_kernels(root: Operation) -> list[tuple[Kernel, Plan]]:
    return [(kernel, plan) for kernel in kernels_in(root) if (plan := Plan.of(kernel.main))]
