"""`exp`, `log`, `tanh` and `erf` on vectors as inline arithmetic. LLVM would call libm once for each lane."""

from __future__ import annotations

import math as real
from collections.abc import Callable, Sequence

from pyopt.define import Op
from pyopt.dialects import arith, math
from pyopt.ir import Builder, FloatType, IntegerType, Operation, Value, VectorType, f32
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule import coefficients

Number = Value | float

# ln(2) in two parts. The first is short, so that multiplying it by an exponent is exact.
_LN2 = {32: (0.693359375, -2.1219444005469057e-4), 64: (0.6931471803691238, 1.9082149292705877e-10)}


class _Arithmetic:
    """Builds ops on vectors of one float type. A Python number stands for its splat."""

    def __init__(self, builder: Builder, type: VectorType, has_fma: bool) -> None:
        assert isinstance(type.element, FloatType)
        self.builder, self.type, self.has_fma = builder, type, has_fma
        self.format, self.width = type.element.format, type.element.width
        self.integers = type.with_element(IntegerType(self.width))
        self.fraction_bits = self.format.precision - 1
        self.bias = self.format.max_exponent

    def value(self, number: Number) -> Value:
        return number if isinstance(number, Value) else arith.constant(self.builder, number, self.type)

    def __call__(self, kind: type[Op], *operands: Number) -> Value:
        return self.builder(kind(*map(self.value, operands)))

    def on_bits(self, kind: type[Op], a: Value, b: Value | int) -> Value:
        return self.builder(kind(a, b if isinstance(b, Value) else arith.constant(self.builder, b, self.integers)))

    def bits(self, x: Value) -> Value:
        return self.builder(arith.BitcastOp(x, type=self.integers))

    def from_bits(self, bits: Value) -> Value:
        return self.builder(arith.BitcastOp(bits, type=self.type))

    def fma(self, a: Number, b: Number, c: Number) -> Value:
        return self(math.FmaOp, a, b, c) if self.has_fma else self(arith.AddFOp, self(arith.MulFOp, a, b), c)

    def polynomial(self, x: Value, factors: Sequence[float]) -> Value:
        total = self.value(factors[-1])
        for factor in reversed(factors[:-1]):
            total = self.fma(total, x, factor)
        return total

    def test(self, a: Value, predicate: str, b: Number) -> Value:
        return self.builder(arith.CmpFOp(a, self.value(b), predicate=predicate))

    def where(self, condition: Value, a: Number, b: Number) -> Value:
        return self(arith.SelectOp, condition, a, b)

    def at_most(self, x: Value, bound: float) -> Value:
        """NaN stays NaN."""
        return self.where(self.test(x, "ogt", bound), bound, x)

    def power_of_two(self, exponent: Value) -> Value:
        return self.from_bits(
            self.on_bits(arith.ShLIOp, self.on_bits(arith.AddIOp, exponent, self.bias), self.fraction_bits)
        )

    def reduce_exp(self, x: Value) -> tuple[Value, Value]:
        """The integer n and the e^r - 1 for which x = n ln(2) + r."""
        # Adding this leaves a whole number, in the low bits.
        magic = 1.5 * 2**self.fraction_bits
        shifted = self.fma(x, real.log2(real.e), magic)
        n, (high, low) = self(arith.SubFOp, shifted, magic), _LN2[self.width]
        r = self.fma(n, -low, self.fma(n, -high, x))
        tail = self.polynomial(r, coefficients.EXP[self.width])
        return self.on_bits(arith.SubIOp, self.bits(shifted), self.format.encode(magic)), self.fma(
            self(arith.MulFOp, r, r), tail, r
        )


def _exp(do: _Arithmetic, x: Value) -> Value:
    # What rounds to 0 is not computed, since underflow is slow on some processors.
    vanishes = do.test(x, "olt", (do.format.min_exponent - do.format.precision) * real.log(2))
    n, rest = do.reduce_exp(do.at_most(do.where(vanishes, 0.0, x), (do.bias + 2) * real.log(2)))
    # In two halves, because 2^n itself may be out of range.
    half = do.on_bits(arith.ShRSIOp, n, 1)
    first, second = do.power_of_two(half), do.power_of_two(do.on_bits(arith.SubIOp, n, half))
    return do.where(vanishes, 0.0, do(arith.MulFOp, do.fma(rest, first, first), second))


def _tanh(do: _Arithmetic, x: Value) -> Value:
    """e / (e + 2), where e = exp(2|x|) - 1."""
    size = do.at_most(do(math.AbsFOp, x), 20.0)
    n, rest = do.reduce_exp(do(arith.AddFOp, size, size))
    scale = do.power_of_two(n)
    e = do.fma(rest, scale, do(arith.SubFOp, scale, 1.0))
    return do(math.CopySignOp, do(arith.DivFOp, e, do(arith.AddFOp, e, 2.0)), x)


def _log(do: _Arithmetic, x: Value) -> Value:
    """n ln(2) + 2 atanh(f / (2 + f)), where x = 2^n (1 + f) and 1 + f is within a factor sqrt(2) of 1."""
    is_subnormal = do.test(x, "olt", 2.0**do.format.min_exponent)
    bits = do.bits(do(arith.MulFOp, x, do.where(is_subnormal, 2.0**do.width, 1.0)))
    exponent = do.on_bits(
        arith.ShRSIOp, do.on_bits(arith.SubIOp, bits, do.format.encode(real.sqrt(0.5))), do.fraction_bits
    )
    mantissa = do.from_bits(do.on_bits(arith.SubIOp, bits, do.on_bits(arith.ShLIOp, exponent, do.fraction_bits)))
    n = do(arith.SubFOp, do.builder(arith.SIToFPOp(exponent, type=do.type)), do.where(is_subnormal, do.width, 0.0))
    f = do(arith.SubFOp, mantissa, 1.0)
    s = do(arith.DivFOp, f, do(arith.AddFOp, f, 2.0))
    z = do(arith.MulFOp, s, s)
    # 2s = f - s f, so the large part of the result is the exact f.
    correction = do(arith.MulFOp, s, do.fma(z, do.polynomial(z, coefficients.LOG[do.width]), do(arith.NegFOp, f)))
    high, low = _LN2[do.width]
    result = do.fma(n, high, do(arith.AddFOp, f, do.fma(n, low, correction)))
    result = do.where(do.test(x, "oeq", real.inf), x, result)
    return do.where(do.test(x, "ogt", 0.0), result, do.where(do.test(x, "oeq", 0.0), -real.inf, real.nan))


def _erf(do: _Arithmetic, x: Value) -> Value:
    size = do.at_most(do(math.AbsFOp, x), 4.0 if do.width == 32 else 6.0)
    near = do.fma(size, do.polynomial(do(arith.MulFOp, size, size), coefficients.ERF_NEAR[do.width]), size)
    centred = do(arith.SubFOp, size, coefficients.ERF_CENTRE)
    n, rest = do.reduce_exp(do.polynomial(centred, coefficients.ERF_FAR[do.width]))
    scale = do.power_of_two(n)
    far = do(arith.SubFOp, 1.0, do.fma(rest, scale, scale))
    return do(math.CopySignOp, do.where(do.test(size, "ult", 1.0), near, far), x)


_EXPANSIONS: dict[type[Operation], Callable[[_Arithmetic, Value], Value]] = {
    math.ExpOp: _exp,
    math.TanhOp: _tanh,
    math.LogOp: _log,
    math.ErfOp: _erf,
}


class VectorPolynomials(TuningPass, name="math-vector-polynomials"):
    """Expand exp, log, tanh and erf on vectors of f16, bf16, f32 and f64 into inline polynomials."""

    def run(self, op: Operation) -> None:
        if self.settings.exact_floats:
            return  # Their last bits differ from those of libm.
        for each in op.walk():
            expand = _EXPANSIONS.get(type(each))
            if expand is None or not isinstance(shape := each.result.type, VectorType) or not each.block.parent_op:
                continue
            if str(shape.element) not in ("f16", "bf16", "f32", "f64") or each.block.parent_op.is_sealed:
                continue
            rewriter, has_fma = Rewriter(each), Target.of(self.settings).has_fma
            wide = shape.with_element(f32) if str(shape.element) in ("f16", "bf16") else shape
            result = expand(_Arithmetic(rewriter, wide, has_fma), arith.convert(rewriter, each.operands[0], wide))
            rewriter.replace(each, arith.convert(rewriter, result, shape))
