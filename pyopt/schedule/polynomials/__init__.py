"""Elementary functions on vectors as inline arithmetic. LLVM would call libm once for each lane."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.dialects import arith, math, vector
from pyopt.dialects.arith.constants import uniform_float, uniform_int
from pyopt.ir import Operation, Value, VectorType, bf16, f16, f32, f64
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.polynomials import error_functions, exponentials, logarithms, powers, trigonometry
from pyopt.schedule.polynomials.arithmetic import Arithmetic
from pyopt.schedule.rows.exponents import BELOW_MAXIMUM
from pyopt.transforms.math.powers import by_squaring, half_power

Approximation = Callable[..., Value]
"""`function(arithmetic, *operands)`"""

_APPROXIMATIONS: dict[type[Operation], list[Approximation]] = {
    math.ExpOp: [exponentials.exp],
    math.Exp2Op: [exponentials.exp2],
    math.ExpM1Op: [exponentials.expm1],
    math.SinhOp: [exponentials.sinh],
    math.CoshOp: [exponentials.cosh],
    math.TanhOp: [exponentials.tanh],
    math.LogOp: [logarithms.log],
    math.Log2Op: [logarithms.log2],
    math.Log10Op: [logarithms.log10],
    math.Log1pOp: [logarithms.log1p],
    math.AsinhOp: [logarithms.asinh],
    math.AcoshOp: [logarithms.acosh],
    math.AtanhOp: [logarithms.atanh],
    math.PowFOp: [powers.powf],
    math.CbrtOp: [powers.cbrt],
    math.SinOp: [trigonometry.sin],
    math.CosOp: [trigonometry.cos],
    math.SincosOp: [trigonometry.sin, trigonometry.cos],
    math.TanOp: [trigonometry.tan],
    math.AsinOp: [trigonometry.asin],
    math.AcosOp: [trigonometry.acos],
    math.AtanOp: [trigonometry.atan],
    math.Atan2Op: [trigonometry.atan2],
    math.ErfOp: [error_functions.erf],
    math.ErfcOp: [error_functions.erfc],
}
"""One for each result."""
_CALL_THE_LIBRARY = (math.SinOp, math.CosOp, math.SincosOp, math.TanOp)
"""For huge arguments, in a loop over the lanes of a row."""
_MULTIPLIED_OUT = (-1, 0, 1, 2, 3, 4)
"""The exponents whose products lose little, and overflow only if the power does."""


class VectorPolynomials(TuningPass, name="math-vector-polynomials"):
    """Expand the elementary functions on vectors of f16, bf16, f32 and f64 into inline polynomials."""

    def run(self, op: Operation) -> None:
        if self.settings.exact_floats:
            return  # Their last bits differ from those of libm.
        for each in op.walk():
            if each.dialect == "math" and _can_expand(each):
                _expand(each, Target.of(self.settings).has_fma)


def _can_expand(op: Operation) -> bool:
    shape, parent = op.results[0].type, op.parent_op
    if (
        not isinstance(shape, VectorType)
        or shape.element not in (f16, bf16, f32, f64)
        or not parent
        or parent.is_sealed
    ):
        return False
    if isinstance(op, _CALL_THE_LIBRARY):
        return shape.rank == 1 and not shape.is_scalable
    return type(op) in _APPROXIMATIONS or _known_power(op) is not None


def _expand(op: Operation, has_fma: bool) -> None:
    rewriter, shape = Rewriter(op), op.results[0].vector_type
    do = Arithmetic(rewriter, shape if shape.element is f64 else shape.with_element(f32), has_fma)
    if power := _known_power(op):
        results = [power(do, do.cast(op.operands[0]))]
    elif isinstance(op, math.ExpOp) and BELOW_MAXIMUM in op.attrs:
        results = [exponentials.exp_below_maximum(do, do.cast(op.operand))]
    elif isinstance(op, math.ErfOp) and do.width == 32 and _is_only_added_to_one(op.result):
        x, scale = _scaled(op.operand)
        results = [error_functions.erf_beside_one(do, do.cast(x), scale)]
    else:
        operands = list(map(do.cast, op.operands))
        results = [approximate(do, *operands) for approximate in _APPROXIMATIONS[type(op)]]
    rewriter.replace(op, [arith.convert(rewriter, result, shape) for result in results])


def _known_power(op: Operation) -> Approximation | None:
    """A function of the base alone, for an exponent that needs no logarithm."""
    if not isinstance(op, math.PowFOp | math.FPowIOp):
        return None
    exponent = _before_broadcast(op.operands[1])
    if isinstance(op, math.FPowIOp):
        whole = uniform_int(exponent)
        return None if whole is None else lambda do, base: by_squaring(do, base, whole.signed)
    known = _number(exponent)
    if known is not None and known in _MULTIPLIED_OUT:
        return lambda do, base: by_squaring(do, base, int(known))
    if known is not None and abs(known) == 0.5:
        return lambda do, base: half_power(do, base, known)
    return None


def _before_broadcast(value: Value) -> Value:
    splat = value.producer(vector.BroadcastOp)
    return splat.source if splat else value


def _number(value: Value) -> float | None:
    known = uniform_float(_before_broadcast(value))
    return None if known is None else known.number


def _is_only_added_to_one(value: Value) -> bool:
    return all(
        isinstance(user, arith.AddFOp | arith.SubFOp) and 1 in map(_number, user.operands) for user in value.uses
    )


def _scaled(value: Value) -> tuple[Value, float]:
    """As a product with a constant, which a polynomial's coefficients can absorb if it is not far from 1."""
    if isinstance(op := value.op, arith.MulFOp | arith.DivFOp):
        for x, other in [op.operands] if isinstance(op, arith.DivFOp) else [op.operands, op.operands[::-1]]:
            if (number := _number(other)) and 1 / 16 <= number <= 16:
                return x, 1 / number if isinstance(op, arith.DivFOp) else number
    return value, 1.0
