"""The enumerations of omp's clauses."""

from __future__ import annotations

from pyopt.define import EnumAttr
from pyopt.ir import Speller


class _Keyword(EnumAttr):
    """Written as in `#omp<orderkind concurrent>`."""

    rule = "NAME"

    def spell(self, nested: Speller) -> str:
        return f"#omp<{self.attr_name.removeprefix('omp.')} {self.case}>"


class ProcBindKindAttr(_Keyword, name="omp.procbindkind"):
    """Where a team's threads run."""

    cases = ("primary", "master", "close", "spread")


class OrderKindAttr(_Keyword, name="omp.orderkind"):
    """Lets a loop's trips run in any order."""

    cases = ("concurrent",)


class OrderModifierAttr(_Keyword, name="omp.order_mod"):
    """Whether loops of the same bounds share out their trips alike."""

    cases = ("reproducible", "unconstrained")


class ScheduleKindAttr(_Keyword, name="omp.schedulekind"):
    """How a loop's trips are shared out."""

    cases = ("static", "dynamic", "guided", "auto", "runtime", "distribute")


class ScheduleModifierAttr(_Keyword, name="omp.sched_mod"):
    """Whether each thread takes its trips in their order."""

    cases = ("none", "monotonic", "nonmonotonic", "simd")


class ReductionModifierAttr(EnumAttr, name="omp.reduction_modifier"):
    """Whether a reduction is a scan, or tasks take part in it."""

    cases = ("defaultmod", "inscan", "task")
    rule = '"(" NAME ")"'

    def spell(self, nested: Speller) -> str:
        return f"#omp<reduction_modifier({self.case})>"
