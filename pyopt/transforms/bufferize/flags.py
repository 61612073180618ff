"""Conditions under which a buffer is owned. Most turn out to be constants, and leave no trace in the IR."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, memref
from pyopt.ir import Block, Builder, Operation, Value, i1
from pyopt.transforms.bufferize.flow import Passing


class Computed:
    """A condition that may be known only at run time."""

    def __init__(self, *inputs: Flag) -> None:
        self.inputs: list[Flag] = []
        self.dependents: list[Computed] = []
        self.outcomes: frozenset[bool] = frozenset()
        self.value: Value | None = None
        for flag in inputs:
            self.add_input(flag)

    def add_input(self, flag: Flag) -> None:
        self.inputs.append(flag)
        if isinstance(flag, Computed):
            flag.dependents.append(self)

    def evaluate(self) -> frozenset[bool]:
        raise NotImplementedError

    def emit(self) -> Value:
        """Called in the order of creation."""
        raise NotImplementedError

    def connect(self) -> None:
        """Called once every condition has its value."""


Flag = bool | Computed
EITHER = frozenset((False, True))


def outcomes(flag: Flag) -> frozenset[bool]:
    return frozenset((flag,)) if isinstance(flag, bool) else flag.outcomes


def constant(flag: Flag) -> bool | None:
    """What a solved flag always is. One that is never computed counts as false."""
    possible = outcomes(flag)
    return None if possible == EITHER else True in possible


def as_value(builder: Builder, flag: Flag) -> Value:
    if (known := constant(flag)) is not None:
        return arith.constant(builder, int(known), i1)
    assert isinstance(flag, Computed) and flag.value is not None
    return flag.value


class Carried(Computed):
    """Goes beside a buffer from the ops `senders` to a block's arguments, or to an op's results."""

    def __init__(self, target: Block | Operation) -> None:
        super().__init__()
        self.target = target
        self.senders: list[tuple[Passing, Flag]] = []

    def receive(self, sender: Passing, flag: Flag) -> None:
        self.add_input(flag)
        self.senders.append((sender, flag))

    def evaluate(self) -> frozenset[bool]:
        return frozenset().union(*map(outcomes, self.inputs))

    def emit(self) -> Value:
        if isinstance(self.target, Block):
            return self.target.add_argument(i1)
        self.target.set_results([*self.target.results, Value(i1)])
        return self.target.results[-1]

    def connect(self) -> None:
        for sender, flag in self.senders:
            sender.set_values([*sender.values, as_value(Builder(sender.op), flag)])


class Logic(Computed):
    """`first or second`, `first and second`, or `first and not second`, computed before the op `point`."""

    OR, AND, AND_NOT = range(3)

    def __init__(self, kind: int, first: Flag, second: Flag, point: Operation) -> None:
        super().__init__(first, second)
        self.kind, self.point = kind, point

    def evaluate(self) -> frozenset[bool]:
        firsts, seconds = map(outcomes, self.inputs)
        return frozenset((a or b, a and b, a and not b)[self.kind] for a in firsts for b in seconds)

    def emit(self) -> Value:
        builder = Builder(self.point)
        first, second = self.inputs
        if constant(second) is not None:
            return as_value(builder, first)
        other = as_value(builder, second)
        if self.kind == self.AND_NOT:
            other = builder(arith.XOrIOp(other, arith.constant(builder, 1, i1)))
        if constant(first) is not None:
            return other
        return builder((arith.OrIOp if self.kind == self.OR else arith.AndIOp)(as_value(builder, first), other))


class SameAllocation(Computed):
    """Whether two buffers are views of one allocation. It matters only when `owned` holds."""

    def __init__(self, owned: Flag, buffers: Sequence[Value], point: Operation) -> None:
        super().__init__(owned)
        self.buffers, self.point = buffers, point

    def evaluate(self) -> frozenset[bool]:
        owned = outcomes(self.inputs[0])
        return EITHER if True in owned else owned

    def emit(self) -> Value:
        return same_allocation(Builder(self.point), *self.buffers)


def same_allocation(builder: Builder, first: Value, second: Value) -> Value:
    addresses = [builder(memref.ExtractAlignedPointerAsIndexOp(buffer)) for buffer in (first, second)]
    return builder(arith.CmpIOp(*addresses, predicate="eq"))


def solve(conditions: Sequence[Computed]) -> None:
    """Finds what each condition can be, and puts into the IR those that can be either."""
    pending = list(reversed(conditions))
    while pending:
        condition = pending.pop()
        if (found := condition.evaluate()) != condition.outcomes:
            condition.outcomes = found
            pending += condition.dependents
    dynamic = [condition for condition in conditions if condition.outcomes == EITHER]
    for condition in dynamic:
        condition.value = condition.emit()
    for condition in dynamic:
        condition.connect()
