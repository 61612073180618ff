"""The steps that the approximations are written in."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, math, vector
from pyopt.dialects.scf import building
from pyopt.ir import Builder, FloatType, IntegerType, Operation, Value, VectorType
from pyopt.transforms.arith.formulas import Formula, Term
from pyopt.transforms.math.building import TypedFormula


class Arithmetic(TypedFormula):
    """Builds ops on vectors of one float type. A Python number stands for its splat."""

    type: VectorType

    def __init__(self, builder: Builder, type: VectorType, has_fma: bool) -> None:
        super().__init__(builder, type)
        assert isinstance(type.element, FloatType)
        self.has_fma, self.format, self.width = has_fma, type.element.format, type.element.width
        self.fraction_bits = self.format.precision - 1
        self.bias = self.format.max_exponent
        self.rounder = 1.5 * 2**self.fraction_bits
        """Adding this to a much smaller number rounds that to a whole one, which the low bits of the sum then hold."""
        self.on_bits = Formula(builder).apply

    def add(self, a: Term, b: Term) -> Value:
        return self(arith.AddFOp, a, b)

    def sub(self, a: Term, b: Term) -> Value:
        return self(arith.SubFOp, a, b)

    def mul(self, a: Term, b: Term) -> Value:
        return self(arith.MulFOp, a, b)

    def div(self, a: Term, b: Term) -> Value:
        return self(arith.DivFOp, a, b)

    def neg(self, x: Value) -> Value:
        return self(arith.NegFOp, x)

    def abs(self, x: Value) -> Value:
        return self(math.AbsFOp, x)

    def fma(self, a: Term, b: Term, c: Term) -> Value:
        return self(math.FmaOp, a, b, c) if self.has_fma else self.add(self.mul(a, b), c)

    def polynomial(self, x: Value, factors: Sequence[float]) -> Value:
        total = self.value(factors[-1])
        for factor in reversed(factors[:-1]):
            total = self.fma(total, x, factor)
        return total

    def at_most(self, x: Value, bound: float) -> Value:
        """NaN stays NaN."""
        return self.select(self.compare(x, "ogt", bound), bound, x)

    def at_least(self, x: Value, bound: float) -> Value:
        return self.select(self.compare(x, "olt", bound), bound, x)

    # Bits

    def bits(self, x: Value) -> Value:
        return self.builder(arith.BitcastOp(x, type=self.type.with_element(IntegerType(self.width))))

    def from_bits(self, bits: Value) -> Value:
        return self.builder(arith.BitcastOp(bits, type=self.type))

    def has_sign(self, x: Value) -> Value:
        return Formula(self.builder).compare(self.bits(x), "slt", 0)

    def times_sign(self, x: Value, sign: Value) -> Value:
        """Negates `x` where the top bit of `sign` is set."""
        top = self.on_bits(arith.AndIOp, self.bits(sign), -1 << self.width - 1)
        return self.from_bits(self.on_bits(arith.XOrIOp, self.bits(x), top))

    def shifted_left(self, bits: Value, distance: int) -> Value:
        return self.from_bits(self.on_bits(arith.ShLIOp, bits, distance))

    # Twice the precision

    def exact_sum(self, large: Term, small: Value) -> tuple[Value, Value]:
        """The rounded sum and what that lacks. `large` is 0, or has no smaller an exponent."""
        total = self.add(large, small)
        return total, self.add(self.sub(large, total), small)

    def exact_product(self, a: Value, b: Value) -> tuple[Value, Value]:
        """The rounded product and what that lacks. Without an FMA, the products of halves are exact."""
        product = self.mul(a, b)
        lack = self.neg(product)
        for x, y in [(a, b)] if self.has_fma else [(x, y) for x in self.halves(a) for y in self.halves(b)]:
            lack = self.fma(x, y, lack)
        return product, lack

    def halves(self, x: Value) -> tuple[Value, Value]:
        scaled = self.mul(x, 2.0 ** -(-self.format.precision // 2) + 1)
        high = self.sub(scaled, self.sub(scaled, x))
        return high, self.sub(x, high)

    # The library

    def unless(self, is_rare: Value, result: Value, kind: Callable[[Value], Operation], x: Value) -> Value:
        """`result`, but for the rare lanes, which get the scalar op. The vectors have one dimension."""
        builder = self.builder

        def in_lane(lane: Value, carried: Sequence[Value]) -> list[Value]:
            scalar = builder(kind(builder(vector.ExtractOp.build(carried[0], [lane]))))
            return [builder(vector.InsertOp.build(scalar, carried[0], [lane]))]

        def slowly() -> list[Value]:
            return [self.select(is_rare, building.count_to(builder, self.type.count, in_lane, [x])[0], result)]

        return building.update_if(builder, builder(vector.ReductionOp(is_rare, kind="or")), slowly, [result])[0]
