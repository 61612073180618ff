"""Inserts a check for each requirement of an op that is not sure to hold.

A check stays in the block of its op, so it runs just when the op would. It goes as early there as it can: then it
comes before any op that a rewrite merges with its own, and parts no two kernels that the schedule would join.
"""

from __future__ import annotations

from collections import defaultdict

from pyopt.ir import Block, Builder, Operation, ShapedType, UnrankedType, Value, index, is_tensor
from pyopt.ir.effects import all_effects, can_run_anywhere
from pyopt.passes.base import Pass
from pyopt.transforms.checks import (
    linalg_ops,  # noqa: F401 (they register)
    shaped_ops,  # noqa: F401 (they register)
)
from pyopt.transforms.checks.emission import Emitter
from pyopt.transforms.checks.quantities import Quantities
from pyopt.transforms.checks.requirements import MODELS, Needs, Requirement

_LONGEST_CHAIN = 20
"""How many scalar ops in a row are computed again, to let a check come earlier."""


class InsertRuntimeChecks(Pass, name="insert-runtime-checks"):
    """Check at run time, once for each op, the sizes that its types leave open."""

    def run(self, op: Operation) -> None:
        known = Quantities()
        plans: dict[Block, _Plan] = {}
        for each in op.walk()[1:]:
            if not (model := MODELS.find(type(each))):
                continue
            needs = Needs(each, known)
            model(each, needs)
            if needs.requirements:
                host = each
                while (outer := host.parent_op) and outer.is_terminator:  # Its region holds nothing else.
                    host = outer
                if host.block not in plans:
                    plans[host.block] = _Plan(host.block, known)
                plans[host.block].add(needs, host)
        for plan in plans.values():
            plan.emit()


class _Plan:
    """The checks of one block. A *place* is the number of its original ops that come before."""

    def __init__(self, block: Block, known: Quantities) -> None:
        self.known, self.ops = known, block.ops
        self.places = {op: at for at, op in enumerate(self.ops)}
        self.checks: dict[int, list[tuple[Requirement, Operation]]] = defaultdict(list)
        self._planned: dict[object, int] = {}
        self._earliest: dict[Value, int] = {}
        # An op that may print or end the program comes first: it may be the program's own test of the same sizes.
        self._after_effects: list[int] = []
        self._before_producers: dict[Operation, int] = {}
        floor = 0
        for at, op in enumerate(self.ops):
            self._after_effects.append(floor)
            if any(is_tensor(value.type) for value in op.operands):
                self._before_producers[op] = self._producers_floor(op, floor)
            if (effects := all_effects(op)) is None or any(effect.value is None for effect in effects):
                floor = at + 1
                self._before_producers.pop(op, None)

    def _producers_floor(self, op: Operation, floor: int) -> int:
        producers = [value.op for value in op.operands if value.op is not None and is_tensor(value.type)]
        return min([floor, *(self._before_producers.get(producer, floor) for producer in producers)])

    def add(self, needs: Needs, host: Operation) -> None:
        place = self.places[host]
        if not needs.reads_memory:
            place = self._after_effects[place]
            if needs.binds_producers:
                place = self._producers_floor(needs.op, place)
        for requirement in needs.requirements:
            own = max(place, self._place_of_symbols(requirement.symbols, 0))
            key = requirement.conditions, requirement.excuses
            if own < self._planned.get(key, len(self.ops)):
                self._planned[key] = own
                self.checks[own].append((requirement, needs.op))

    def _place_of_symbols(self, symbols: set[int] | frozenset[int], depth: int) -> int:
        inputs = (value for at in symbols for value in self.known.unknowns[at].inputs)
        return max((self._place_of(value, depth) for value in inputs), default=0)

    def _place_of(self, value: Value, depth: int) -> int:
        """The first at which the value is there, or can be computed again."""
        op = value.op
        if op not in self.places:
            return 0
        if value not in self._earliest:
            self._earliest[value] = self.places[op] + 1
            if depth < _LONGEST_CHAIN and not isinstance(value.type, ShapedType | UnrankedType):
                if value.type is index and (expr := self.known.definition(value)):
                    self._earliest[value] = self._place_of_symbols(expr.symbols, depth + 1)
                elif not op.regions and can_run_anywhere(op):
                    self._earliest[value] = max((self._place_of(each, depth + 1) for each in op.operands), default=0)
        return self._earliest[value]

    def emit(self) -> None:
        for place, checks in self.checks.items():

            def is_there(value: Value, place: int = place) -> bool:
                return value.op not in self.places or self.places[value.op] < place

            emitter = Emitter(Builder(self.ops[place]), self.known, is_there)
            for requirement, op in checks:
                emitter.check(requirement, op.loc)
