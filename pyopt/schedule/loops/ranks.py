"""Floats as integers in the same order, so that each step of a maximum is one instruction. x86 needs six for floats."""

from __future__ import annotations

from functools import cache

from pyopt.dialects import arith, linalg
from pyopt.ir import Builder, FloatType, IntegerType, Operation, Value, with_element
from pyopt.passes.target import Target
from pyopt.transforms.arith.formulas import Formula


class Ranks:
    """Flipping the magnitude of negative numbers puts the bits in order, with -0 below +0 and NaNs at both ends.

    An offset then wraps the NaNs of one end around to the other, where they win as `maximumf` or `minimumf` wants.
    """

    def __init__(self, builder: Builder, floats: FloatType, is_minimum: bool) -> None:
        self.builder, self.floats, self.is_minimum, self.f = builder, floats, is_minimum, Formula(builder)
        nans = (1 << floats.format.precision - 1) - 1
        self.offset = nans if is_minimum else -nans
        self.of_float = cache(self._of_float)

    @classmethod
    def for_body(cls, builder: Builder, op: linalg.GenericOp, target: Target) -> Ranks | None:
        """If the op does nothing but take the extreme of its first input, and the target gains."""
        (extreme, *others), (term, *_, old) = op.body, op.body.args
        if len(others) > 1 or set(extreme.operands) != {term, old} or op.yielded != list(extreme.results):
            return None
        return cls.for_op(builder, extreme, target)

    @classmethod
    def for_op(cls, builder: Builder, op: Operation | None, target: Target) -> Ranks | None:
        """If it is such a step, and the target has an instruction for the integers."""
        if not isinstance(op, arith.MaximumFOp | arith.MinimumFOp) or not isinstance(type := op.result.type, FloatType):
            return None
        gains = "avx512f" in target.extensions or ("avx2" in target.extensions and type.width <= 32)
        return cls(builder, type, isinstance(op, arith.MinimumFOp)) if gains else None

    def _of_float(self, value: Value) -> Value:
        bits = self.builder(arith.BitcastOp(value, type=with_element(value.type, IntegerType(self.floats.width))))
        return self.f.apply(arith.AddIOp, self._flipped(bits), self.offset)

    def to_float(self, rank: Value) -> Value:
        bits = self._flipped(self.f.apply(arith.SubIOp, rank, self.offset))
        return self.builder(arith.BitcastOp(bits, type=with_element(rank.type, self.floats)))

    def extreme(self, a: Value, b: Value) -> Value:
        return self.f.apply(arith.MinSIOp if self.is_minimum else arith.MaxSIOp, a, b)

    def _flipped(self, bits: Value) -> Value:
        f, sign = self.f, self.floats.width - 1
        return f.apply(arith.XOrIOp, bits, f.apply(arith.AndIOp, f.apply(arith.ShRSIOp, bits, sign), (1 << sign) - 1))
