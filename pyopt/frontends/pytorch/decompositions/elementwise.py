"""Elementwise ops. torch-mlir gets each with operands of one type, as it does not always promote as PyTorch does."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch._prims_common import ELEMENTWISE_TYPE_PROMOTION_KIND as PROMOTION
from torch._prims_common import elementwise_dtypes

from pyopt.frontends.pytorch.decompositions.primitives import COMPARISONS, FLOAT_FUNCTIONS, emit
from pyopt.frontends.pytorch.decompositions.table import Decomposition, aten, decomposes, widened
from pyopt.frontends.pytorch.refusal import Unsupported
from pyopt.frontends.pytorch.scalar_ops import mapped

_INTEGERS_OF_SIZE = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def as_tensor(value: Any, dtype: torch.dtype) -> Tensor:
    return value.to(dtype) if isinstance(value, Tensor) else torch.full((), value, dtype=dtype)


def promoting(*ops: Any, count: int, kind: Any = PROMOTION.DEFAULT) -> Callable[[Decomposition], Decomposition]:
    """As `decomposes`. The first `count` operands come as tensors of the type that PyTorch computes in."""

    def register(function: Decomposition) -> Decomposition:
        def promoted(*arguments: Any, **named: Any) -> Tensor:
            working, result = elementwise_dtypes(*arguments[:count], type_promotion_kind=kind)
            operands = [as_tensor(value, working) for value in arguments[:count]]
            return function(*operands, *arguments[count:], **named).to(result)

        return decomposes(*ops)(promoted)

    return register


def bits_of(x: Tensor) -> Tensor:
    return mapped("arith.bitcast", x, dtype=_INTEGERS_OF_SIZE[x.dtype.itemsize])


def _compare(op: Any, a: Any, b: Any) -> Tensor:
    dtype = torch.result_type(a, b)
    if op is aten.eq.Tensor and dtype.is_floating_point and isinstance(b, Tensor):
        return ~(a != b)  # torch-mlir folds `x == x` to true, though x may be a NaN.
    if dtype.is_complex and op in (aten.eq.Tensor, aten.ne.Tensor):
        differs = (torch.view_as_real(as_tensor(a, dtype)) != torch.view_as_real(as_tensor(b, dtype))).any(-1)
        return differs if op is aten.ne.Tensor else ~differs
    dtype = torch.int16 if dtype is torch.bool else dtype
    return emit(op, as_tensor(a, dtype), as_tensor(b, dtype))


def _round(op: Any, x: Tensor) -> Tensor:
    return emit(op, x) if x.is_floating_point() else x


for _op in FLOAT_FUNCTIONS:
    promoting(_op, count=1, kind=PROMOTION.INT_TO_FLOAT)(partial(emit, _op))
for _op in COMPARISONS:
    decomposes(_op.overloadpacket)(partial(_compare, _op))
for _op in aten.bitwise_and, aten.bitwise_or, aten.bitwise_xor:
    promoting(_op, count=2)(partial(emit, _op.Tensor))
for _op in aten.ceil.default, aten.floor.default, aten.round.default:
    promoting(_op, count=1)(partial(_round, _op))
for _op in aten.erfc, aten.exp2:
    promoting(_op, count=1, kind=PROMOTION.INT_TO_FLOAT)(partial(mapped, f"math.{_op.__name__}"))
promoting(aten.atan2, count=2, kind=PROMOTION.INT_TO_FLOAT)(partial(emit, aten.atan2.default))
promoting(aten.copysign, count=2, kind=PROMOTION.INT_TO_FLOAT)(partial(mapped, "math.copysign"))


@decomposes(aten._to_copy)
def to_copy(x: Tensor, *, dtype: torch.dtype | None = None, **_: Any) -> Tensor:
    if dtype in (None, x.dtype):
        return x
    if dtype.is_complex:
        return torch.complex(*(part.to(dtype.to_real()) for part in _parts(x)))
    if x.is_complex():
        return x != 0 if dtype is torch.bool else _parts(x)[0].to(dtype)
    if dtype is torch.bool:
        return x != 0
    if x.is_floating_point() and not dtype.is_floating_point and dtype.itemsize < 4:
        return x.to(torch.int32).to(dtype)  # It wraps, as on the processor.
    if dtype.is_floating_point and dtype.itemsize < 4 and x.dtype is not torch.float32:
        return x.float().to(dtype)
    return emit(aten._to_copy.default, x, dtype=dtype)


def _parts(x: Tensor) -> list[Tensor]:
    return list(torch.view_as_real(x).unbind(-1)) if x.is_complex() else [x, torch.zeros_like(x)]


@decomposes(aten.complex)
def complex_(real: Tensor, imaginary: Tensor) -> Tensor:
    return torch.view_as_complex(torch.stack(torch.broadcast_tensors(real, imaginary), -1))


@decomposes(aten._conj, aten._conj_physical, aten.conj_physical)
def conjugate(x: Tensor) -> Tensor:
    real, imaginary = _parts(x)
    return torch.complex(real, -imaginary) if x.is_complex() else x


@decomposes(aten.polar)
def polar(length: Tensor, angle: Tensor) -> Tensor:
    return torch.complex(length * angle.cos(), length * angle.sin())


def _add(op: Any, a: Tensor, b: Tensor, alpha: Any = 1) -> Tensor:
    if a.dtype is torch.bool:
        return a | b if alpha else a.expand(torch.broadcast_shapes(a.shape, b.shape))
    b = b if isinstance(alpha, int | float) and alpha == 1 else b * alpha
    if a.is_complex():
        return torch.view_as_complex(op(torch.view_as_real(a), torch.view_as_real(b)))
    return emit(op, a, b)


promoting(aten.add, count=2)(partial(_add, aten.add.Tensor))
promoting(aten.sub, count=2)(partial(_add, aten.sub.Tensor))


@promoting(aten.mul, count=2)
def multiply(a: Tensor, b: Tensor) -> Tensor:
    if a.is_complex():
        (p, q), (r, s) = _parts(a), _parts(b)
        return torch.complex(p * r - q * s, p * s + q * r)
    return a & b if a.dtype is torch.bool else emit(aten.mul.Tensor, a, b)


@promoting(aten.div.Tensor, aten.div.Scalar, count=2, kind=PROMOTION.INT_TO_FLOAT)
def divide(a: Tensor, b: Tensor) -> Tensor:
    return emit(aten.div.Tensor, a, b)


@decomposes(aten.div.Tensor_mode, aten.div.Scalar_mode)
def divide_and_round(a: Any, b: Any, *, rounding_mode: str | None) -> Tensor:
    return divide(a, b) if rounding_mode is None else (floor_divide if rounding_mode == "floor" else _truncate)(a, b)


@promoting(count=2)
def _truncate(a: Tensor, b: Tensor) -> Tensor:
    return (a / b).trunc() if a.is_floating_point() else mapped(f"arith.div{_sign(a)}i", a, b)


def _sign(x: Tensor) -> str:
    return "s" if x.dtype.is_signed else "u"


@promoting(aten.fmod, count=2)
def fmod(a: Tensor, b: Tensor) -> Tensor:
    return mapped("arith.remf" if a.is_floating_point() else f"arith.rem{_sign(a)}i", a, b)


def _overshoots(rest: Tensor, divisor: Tensor) -> Tensor:
    """Whether the division that left this remainder was rounded up."""
    return (rest != 0) & ((rest < 0) != (divisor < 0))


@promoting(aten.remainder, count=2)
def remainder(a: Tensor, b: Tensor) -> Tensor:
    rest = fmod(a, b)
    return torch.where(_overshoots(rest, b), rest + b, rest)


@promoting(aten.floor_divide, count=2)
def floor_divide(a: Tensor, b: Tensor) -> Tensor:
    rest = fmod(a, b)
    excess = _overshoots(rest, b).to(a.dtype)
    if not a.is_floating_point():
        return _truncate(a, b) - excess
    near = (a - rest) / b - excess
    whole = near.floor() + (near - near.floor() > 0.5)
    return torch.where(b == 0, a / b, torch.where(near == 0, torch.zeros_like(a).copysign(a / b), whole))


@promoting(aten.trunc, count=1)
def trunc(x: Tensor) -> Tensor:
    return mapped("math.trunc", x) if x.is_floating_point() else x


@promoting(aten.neg, count=1)
def negate(x: Tensor) -> Tensor:
    return emit(aten.neg.default, x) if x.is_floating_point() else x * -1


@decomposes(aten.abs)
def absolute(x: Tensor) -> Any:
    return torch.hypot(*_parts(x)) if x.is_complex() else NotImplemented if x.dtype.is_signed else x


@decomposes(aten.sign)
def sign(x: Tensor) -> Tensor:
    return x if x.dtype is torch.bool else (x > 0).to(x.dtype) - (x < 0).to(x.dtype)


@decomposes(aten.signbit)
def signbit(x: Tensor) -> Tensor:
    return (bits_of(x) if x.is_floating_point() else x) < 0


def _extreme(word: str, floats: str, a: Tensor, b: Tensor) -> Tensor:
    """torch-mlir's own ops drop a NaN in one of the operands."""
    return mapped(f"arith.{word}{floats}" if a.is_floating_point() else f"arith.{word}{_sign(a)}i", a, b)


for _op, _word in (aten.maximum, "max"), (aten.clamp_min, "max"), (aten.minimum, "min"), (aten.clamp_max, "min"):
    promoting(_op, count=2)(partial(_extreme, _word, "imumf"))
for _op, _word in (aten.fmax, "max"), (aten.fmin, "min"):
    promoting(_op, count=2)(partial(_extreme, _word, "numf"))


@decomposes(aten.clamp)
def clamp(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    x = x if min is None else x.clamp_min(min)
    return x if max is None else x.clamp_max(max)


@decomposes(aten.hardtanh)
def hardtanh(x: Tensor, min_val: Any = -1, max_val: Any = 1) -> Tensor:
    return clamp(x, as_tensor(min_val, x.dtype), as_tensor(max_val, x.dtype))


@decomposes(aten.relu)
def relu(x: Tensor) -> Any:
    return NotImplemented if x.is_floating_point() else x.clamp_min(0)


@promoting(aten.gelu, count=1)
def gelu(x: Tensor, approximate: str = "none") -> Tensor:
    if approximate == "none":
        return emit(aten.gelu.default, x)
    # torch-mlir has the root wrong from its fourth digit on.
    return 0.5 * x * (1 + (math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)).tanh())


@decomposes(aten.reciprocal)
def reciprocal(x: Tensor) -> Tensor:
    """torch-mlir's own ends the program at a zero."""
    return divide(1, x)


@decomposes(aten.pow)
def power(base: Any, exponent: Any) -> Tensor:
    working, result = elementwise_dtypes(base, exponent, type_promotion_kind=PROMOTION.DEFAULT)
    base = as_tensor(base, working)
    if isinstance(exponent, int | float):
        if exponent in (0.5, -0.5):  # PyTorch takes the root, which differs at minus infinity.
            return (base.sqrt() if exponent > 0 else base.rsqrt()).to(result)
        if exponent in (0, 1, 2, 3):
            return math.prod([base] * int(exponent - 1), start=base if exponent else torch.ones_like(base)).to(result)
    if working.is_complex or working is torch.bool:
        raise Unsupported(f"aten.pow has no lowering for {working}")
    exponent = as_tensor(exponent, working)
    if working.is_floating_point:
        return mapped("math.powf", base, exponent).to(result)
    # `math.ipowi` would divide by a base of zero.
    base, exponent = base.long(), exponent.long()
    inverse = torch.where(base.abs() == 1, torch.where(exponent & 1 == 1, base, 1), 0)
    return torch.where(exponent < 0, inverse, mapped("math.ipowi", base, exponent.clamp_min(0))).to(result)


def _shift(op: str, a: Tensor, b: Tensor) -> Tensor:
    """By more than the width, every bit is shifted out."""
    last = 8 * a.dtype.itemsize - 1
    is_far, name = (b < 0) | (b > last), op.format(_sign(a))
    shifted = mapped(name, a, torch.where(is_far, last, b))
    return shifted if name == "arith.shrsi" else torch.where(is_far, 0, shifted)


promoting(aten.bitwise_left_shift, aten.__lshift__, count=2)(partial(_shift, "arith.shli"))
promoting(aten.bitwise_right_shift, aten.__rshift__, count=2)(partial(_shift, "arith.shr{}i"))


@decomposes(aten.where.self)
def where(condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
    dtype = torch.result_type(a, b)
    return emit(aten.where.self, condition.bool(), a.to(dtype), b.to(dtype))


@decomposes(aten.logical_not)
def logical_not(x: Tensor) -> Tensor:
    return ~x.bool()


@decomposes(aten.isnan)
def isnan(x: Tensor) -> Tensor:
    return x != x


@promoting(aten.hypot, count=2)
def hypot(a: Tensor, b: Tensor) -> Tensor:
    large, small = torch.maximum(a.abs(), b.abs()), torch.minimum(a.abs(), b.abs())
    length = torch.where(large == 0, 0, large * (1 + (small / large) ** 2).sqrt())
    return torch.where(a.isinf() | b.isinf(), math.inf, length)


@decomposes(aten.nextafter)
def nextafter(a: Tensor, b: Tensor) -> Tensor:
    a, b = a.to(torch.result_type(a, b)), b.to(torch.result_type(a, b))
    bits = torch.where(a == 0, bits_of(torch.zeros_like(b).copysign(b)), bits_of(a))
    step = torch.where((a == 0) | ((a < b) == (a > 0)), 1, -1).to(bits.dtype)
    return torch.where(a.isnan() | b.isnan(), a + b, torch.where(a == b, b, (bits + step).view(a.dtype)))


@decomposes(aten.frexp.Tensor)
def frexp(x: Tensor) -> Any:
    if x.dtype is torch.float64:
        return NotImplemented
    bits, is_plain = bits_of(x.double()), x.isfinite() & (x != 0)  # No such number is subnormal as a float64.
    exponent = torch.where(is_plain, ((bits >> 52) & 0x7FF) - 1022, 0)
    return (bits - (exponent << 52)).view(torch.float64).to(x.dtype), exponent.int()


@decomposes(aten.view.dtype)
def view_as_dtype(x: Tensor, dtype: torch.dtype) -> Tensor:
    if dtype.itemsize != x.dtype.itemsize or any(each.is_complex or each is torch.bool for each in (dtype, x.dtype)):
        raise Unsupported(f"a view of {x.dtype} as {dtype} has no lowering")
    return mapped("arith.bitcast", x, dtype=dtype)


@decomposes(aten.round.decimals)
def round_to_decimals(x: Tensor, *, decimals: int) -> Tensor:
    scale, wide = 10.0 ** abs(decimals), widened(x)
    return ((wide * scale).round() / scale if decimals >= 0 else (wide / scale).round() * scale).to(x.dtype)


@decomposes(aten.angle)
def angle(x: Tensor) -> Tensor:
    if x.is_complex():
        return torch.atan2(*_parts(x)[::-1])
    return torch.where(x.isnan(), x, (x < 0).to(torch.result_type(x, 1.0)) * math.pi)
