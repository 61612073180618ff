"""How the lanes of a vector hold the partial results of a reduction, and how those become one number."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.ir import Builder, FloatType, IntegerType, Type, Value, VectorType, i1
from pyopt.schedule.loops.nest import Nest
from pyopt.schedule.loops.ranks import Ranks
from pyopt.transforms.arith.formulas import Formula
from pyopt.transforms.loops.reductions import match_reduction


class Accumulator:
    """The plain way: in the output's type, and updated by the body itself."""

    def __init__(self, builder: Builder, kind: str, element: Type) -> None:
        self.builder, self.kind, self.element = builder, kind, element

    def start(self, width: int) -> Value:
        type = VectorType((width,), self.element)
        return arith.constant(self.builder, vector.neutral_element(self.kind, type), type)

    def step(self, partial: Value, yielded: Value) -> Value:
        return yielded

    def fold(self, partial: Value, earlier: Value | None, lanes: int) -> Value:
        """Combines partial results into `lanes` of them, so that only one vector has to be reduced across its lanes."""
        width, parts = partial.vector_type.count, [partial]
        if width != lanes:
            picks = ([min(lane, width) for lane in range(first, first + lanes)] for first in range(0, width, lanes))
            parts = [self.builder(vector.ShuffleOp(partial, self.start(width), mask=mask)) for mask in picks]
        parts += [earlier] if earlier else []
        while len(parts) > 1:
            parts = [*parts[2:], vector.combine(self.builder, self.kind, parts[0], parts[1])]
        return parts[0]

    def finish(self, partial: Value, init: Value) -> Value:
        flags = ["reassoc"] if isinstance(self.element, FloatType) else []
        return self.builder(vector.ReductionOp(partial, init, kind=self.kind, fastmath=flags))


class _Masks(Accumulator):
    """Booleans as integers of all ones or all zeros, which is what comparisons give on most targets."""

    def step(self, partial: Value, yielded: Value) -> Value:
        return vector.combine(self.builder, self.kind, self.builder(arith.ExtSIOp(yielded, type=partial.type)), partial)

    def finish(self, partial: Value, init: Value) -> Value:
        return super().finish(Formula(self.builder).compare(partial, "slt", 0), init)


class _Extreme(Accumulator):
    """A maximum or minimum of floats, as one of integers."""

    def __init__(self, ranks: Ranks) -> None:
        super().__init__(ranks.builder, "minsi" if ranks.is_minimum else "maxsi", IntegerType(ranks.floats.width))
        self.ranks = ranks

    def step(self, partial: Value, yielded: Value) -> Value:
        return self.ranks.extreme(partial, self.ranks.of_float(yielded))

    def finish(self, partial: Value, init: Value) -> Value:
        return self.ranks.to_float(super().finish(partial, self.ranks.of_float(init)))


def accumulator_for(nest: Nest, output: int, kind: str) -> Accumulator:
    """Where that is not the plain one, the body is changed to yield just the term."""
    op, target = nest.op, nest.target
    old, new = op.body.args[len(op.inputs) + output], op.yielded[output]
    accumulator: Accumulator
    if new.type is i1 and kind in ("and", "or", "xor"):
        accumulator = _Masks(nest.builder, kind, IntegerType(target.vector_bits // nest.lanes))
    elif ranks := Ranks.for_op(nest.builder, new.op, target):
        accumulator = _Extreme(ranks)
    else:
        return Accumulator(nest.builder, kind, new.type)
    reduction = match_reduction(old, new)
    assert reduction is not None
    op.body.terminator.set_operand(output, reduction.term)
    reduction.combiner.erase()
    return accumulator
