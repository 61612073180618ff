"""How the lanes of vectors hold the partial results of a reduction, and how those become one number."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, vector
from pyopt.ir import Builder, FloatType, IntegerType, Type, Value, VectorType, bit_width, i1, with_element
from pyopt.schedule.nest import Nest
from pyopt.transforms.arith.formulas import Formula
from pyopt.transforms.loops.reductions import match_reduction


class Accumulator:
    """The plain way: one vector of the output's type, which the body itself updates."""

    def __init__(self, builder: Builder, kinds: Sequence[str], element: Type) -> None:
        self.builder, self.element = builder, element
        self.kinds = kinds
        """The combining kind of each vector of the state."""

    def start(self, width: int) -> list[Value]:
        return [_neutral(self.builder, kind, VectorType((width,), self.element)) for kind in self.kinds]

    def step(self, state: Sequence[Value], yielded: Value) -> list[Value]:
        return [yielded]

    def finish(self, state: Sequence[Value], init: Value) -> Value:
        flags = ["reassoc"] if isinstance(self.element, FloatType) else []
        return self.builder(vector.ReductionOp(state[0], init, kind=self.kinds[0], fastmath=flags))


class _Masks(Accumulator):
    """Booleans as integers of all ones or all zeros, which is what comparisons give on most targets."""

    def step(self, state: Sequence[Value], yielded: Value) -> list[Value]:
        wide = self.builder(arith.ExtSIOp(yielded, type=state[0].type))
        return [vector.combine(self.builder, self.kinds[0], wide, state[0])]

    def finish(self, state: Sequence[Value], init: Value) -> Value:
        booleans = Formula(self.builder).compare(state[0], "slt", 0)
        return self.builder(vector.ReductionOp(booleans, init, kind=self.kinds[0]))


class _Extreme(Accumulator):
    """`maximumf` as three extremes of the bits, which are single instructions. x86 needs a long chain for each step.

    Read as signed, the largest bits are those of the maximum if any term has no sign, or of a NaN without one. If all
    have signs, the maximum has the least bits. A NaN with a sign has the largest unsigned bits.
    """

    def __init__(self, builder: Builder, element: FloatType, is_minimum: bool) -> None:
        super().__init__(builder, ("maxsi", "minui", "maxui"), IntegerType(element.width))
        self.floats, self.is_minimum, self.f = element, is_minimum, Formula(builder)
        self.all_but_sign = (1 << element.width - 1) - 1

    def bits(self, x: Value) -> Value:
        """A minimum is the negated maximum of the negated terms."""
        x = self.builder(arith.NegFOp(x)) if self.is_minimum else x
        return self.builder(arith.BitcastOp(x, type=with_element(x.type, self.element)))

    def step(self, state: Sequence[Value], yielded: Value) -> list[Value]:
        bits = self.bits(yielded)
        return [vector.combine(self.builder, kind, bits, old) for kind, old in zip(self.kinds, state)]

    def finish(self, state: Sequence[Value], init: Value) -> Value:
        builder, f = self.builder, self.f
        first = builder(vector.BroadcastOp(init, type=with_element(state[0].type, self.floats)))
        signed, least, unsigned = self.step(state, first)
        ranks = f.select(f.compare(signed, "sge", 0), signed, f.apply(arith.XOrIOp, least, self.all_but_sign))
        is_nan = f.compare(unsigned, "ugt", self.floats.format.encode(-float("inf")))
        rank = builder(vector.ReductionOp(f.select(is_nan, self.all_but_sign, ranks), kind="maxsi"))
        bits = f.select(f.compare(rank, "sge", 0), rank, f.apply(arith.XOrIOp, rank, self.all_but_sign))
        result = builder(arith.BitcastOp(bits, type=self.floats))
        return builder(arith.NegFOp(result)) if self.is_minimum else result


def accumulator_for(nest: Nest, output: int, kind: str) -> Accumulator:
    """Where that is not the plain one, the body is changed to yield just the term."""
    op, target = nest.op, nest.target
    old, new = op.body.args[len(op.inputs) + output], op.yielded[output]
    accumulator: Accumulator
    has_integer_maximum = "avx512f" in target.extensions or bit_width(new.type) <= 32
    if new.type is i1 and kind in ("and", "or", "xor"):
        accumulator = _Masks(nest.builder, [kind], IntegerType(target.vector_bits // nest.lanes))
    elif kind in ("maximumf", "minimumf") and target.architecture == "x86_64" and has_integer_maximum:
        assert isinstance(new.type, FloatType)
        accumulator = _Extreme(nest.builder, new.type, kind == "minimumf")
    else:
        return Accumulator(nest.builder, [kind], new.type)
    reduction = match_reduction(old, new)
    assert reduction is not None
    op.body.terminator.set_operand(output, reduction.term)
    reduction.combiner.erase()
    return accumulator


def fold_lanes(builder: Builder, kind: str, partial: Value, total: Value | None, lanes: int) -> Value:
    """Combines partial results into a vector of `lanes` at most, so that only one has to be reduced across lanes."""
    width = partial.vector_type.count
    if total is None and width <= lanes:
        return partial
    neutral = _neutral(builder, kind, partial.vector_type)
    parts = (
        [
            builder(vector.ShuffleOp(partial, neutral, mask=[min(lane, width) for lane in range(first, first + lanes)]))
            for first in range(0, width, lanes)
        ]
        if width != lanes
        else [partial]
    )
    parts += [total] if total else []
    while len(parts) > 1:
        parts = [*parts[2:], vector.combine(builder, kind, parts[0], parts[1])]
    return parts[0]


def _neutral(builder: Builder, kind: str, type: VectorType) -> Value:
    return arith.constant(builder, vector.neutral_element(kind, type), type)
