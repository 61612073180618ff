"""Numbers whose Python operators insert ops, so that a formula reads as it would on paper."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from pyopt.dialects import arith, math
from pyopt.dialects.arith.scalar import float_format
from pyopt.ir import Builder, FloatAttr, FloatType, Operation, Type, Value

INFINITY, NAN = float("inf"), float("nan")


class Calculator:
    """Computes in one float type. With `has_headroom`, the inputs are so narrow that their products are exact."""

    def __init__(
        self, builder: Builder, type: Type, flags: frozenset[str] = arith.NO_FLAGS, has_headroom: bool = False
    ) -> None:
        assert isinstance(type, FloatType)
        self.builder, self.type, self.flags, self.has_headroom = builder, type, flags, has_headroom
        self.format = float_format(type)
        self._made: dict[object, Value] = {}

    def insert(self, kind: Callable[..., Operation], *operands: Value, **properties: Any) -> Value:
        """Each different op is made only once."""
        key = kind, operands, *properties.values()
        if key not in self._made:
            self._made[key] = self.builder(kind(*operands, **properties))
        return self._made[key]

    def apply(self, kind: Callable[..., Operation], *terms: Term) -> Real:
        return Real(self, self.insert(kind, *(self.real(term).value for term in terms), fastmath=self.flags))

    def real(self, term: Term) -> Real:
        return term if isinstance(term, Real) else self._constant(self.format.encode(float(term)))

    def power_of_two(self, exponent: int) -> Real:
        """It may be beyond the range of Python's floats."""
        return self._constant(self.format.from_ratio(1 << max(exponent, 0), 1 << max(-exponent, 0)))

    @property
    def least_normal(self) -> Real:
        return self.power_of_two(self.format.min_exponent)

    def _constant(self, bits: int) -> Real:
        return Real(self, self.insert(arith.ConstantOp, value=FloatAttr(bits, self.type)))

    def converted(self, value: Value) -> Real:
        return Real(self, arith.convert(self.builder, value, self.type))


class Truth:
    def __init__(self, calculator: Calculator, value: Value) -> None:
        self.calculator, self.value = calculator, value

    def __and__(self, other: Truth) -> Truth:
        return Truth(self.calculator, self.calculator.insert(arith.AndIOp, self.value, other.value))

    def __or__(self, other: Truth) -> Truth:
        return Truth(self.calculator, self.calculator.insert(arith.OrIOp, self.value, other.value))


def _operator(kind: Callable[..., Operation], is_reflected: bool = False) -> Callable[[Real, Term], Real]:
    return lambda self, other: self.calculator.apply(kind, *((other, self) if is_reflected else (self, other)))


def _comparison(predicate: str) -> Callable[[Real, Term], Truth]:
    def compare(self: Real, other: Term) -> Truth:
        calculator = self.calculator
        operands = self.value, calculator.real(other).value
        return Truth(calculator, calculator.insert(arith.CmpFOp, *operands, predicate=predicate))

    return compare


class Real:
    def __init__(self, calculator: Calculator, value: Value) -> None:
        self.calculator, self.value = calculator, value

    __add__, __radd__ = _operator(arith.AddFOp), _operator(arith.AddFOp, is_reflected=True)
    __sub__, __rsub__ = _operator(arith.SubFOp), _operator(arith.SubFOp, is_reflected=True)
    __mul__, __rmul__ = _operator(arith.MulFOp), _operator(arith.MulFOp, is_reflected=True)
    __truediv__, __rtruediv__ = _operator(arith.DivFOp), _operator(arith.DivFOp, is_reflected=True)
    __pow__ = _operator(math.PowFOp)
    __lt__, __gt__, __ge__ = _comparison("olt"), _comparison("ogt"), _comparison("oge")
    equals, differs_from, is_unordered_with = _comparison("oeq"), _comparison("une"), _comparison("uno")
    _is_not_below = _comparison("uge")

    def __neg__(self) -> Real:
        return Real(self.calculator, self.calculator.insert(arith.NegFOp, self.value))

    def __abs__(self) -> Real:
        return self.calculator.apply(math.AbsFOp, self)

    @property
    def is_zero(self) -> Truth:
        return self.equals(0)

    @property
    def is_nan(self) -> Truth:
        return self.is_unordered_with(self)

    @property
    def is_infinite(self) -> Truth:
        return abs(self).equals(INFINITY)

    @property
    def is_finite(self) -> Truth:
        return abs(self) < INFINITY

    @property
    def is_not_finite(self) -> Truth:
        return abs(self)._is_not_below(INFINITY)


Term = Real | float


class Number:
    """A complex number."""

    def __init__(self, re: Real, im: Real) -> None:
        self._part: Callable[[int], Real] = (re, im).__getitem__

    @classmethod
    def on_demand(cls, part: Callable[[int], Real]) -> Number:
        """One whose parts are fetched where they are first needed."""
        number = cls.__new__(cls)
        number._part = cache(part)
        return number

    @property
    def re(self) -> Real:
        return self._part(0)

    @property
    def im(self) -> Real:
        return self._part(1)

    def __iter__(self) -> Iterator[Real]:
        return iter((self.re, self.im))


def where(condition: Truth, if_true: Term, if_false: Term) -> Real:
    calculator = condition.calculator
    choices = (calculator.real(term).value for term in (if_true, if_false))
    return Real(calculator, calculator.insert(arith.SelectOp, condition.value, *choices))


def either(condition: Truth, if_true: Number | tuple[Term, Term], if_false: Number) -> Number:
    """`where`, of complex numbers."""
    re, im = if_true
    return Number(where(condition, re, if_false.re), where(condition, im, if_false.im))


def _function(kind: Callable[..., Operation]) -> Callable[..., Real]:
    return lambda *terms: next(term for term in terms if isinstance(term, Real)).calculator.apply(kind, *terms)


sqrt, floor, fma, copysign = map(_function, (math.SqrtOp, math.FloorOp, math.FmaOp, math.CopySignOp))
exp, expm1, log, log1p = map(_function, (math.ExpOp, math.ExpM1Op, math.LogOp, math.Log1pOp))
sin, cos, tan, atan2 = map(_function, (math.SinOp, math.CosOp, math.TanOp, math.Atan2Op))
sinh, cosh = map(_function, (math.SinhOp, math.CoshOp))


def larger_and_smaller(a: Real, b: Real) -> tuple[Real, Real]:
    """The two magnitudes, in that order. A NaN counts as the smaller."""
    is_second = (abs(a) < abs(b)) | a.is_nan
    return where(is_second, abs(b), abs(a)), where(is_second, abs(a), abs(b))
