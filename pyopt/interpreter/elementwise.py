"""Applies a scalar op's own definition, the one that its folder uses, to scalars and to arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyopt.define.registry import find_op
from pyopt.dialects import arith
from pyopt.dialects.arith.scalar import ScalarOp
from pyopt.interpreter.data import Array, Datum, Undefined, as_array, require
from pyopt.interpreter.machine import Machine
from pyopt.ir import FloatType, Type, Value, element_type, f32, f64
from pyopt.support.caching import remembered

_NUMPY_FUNCTIONS: dict[type, Any] = {
    arith.AddFOp: np.add,
    arith.SubFOp: np.subtract,
    arith.MulFOp: np.multiply,
    arith.DivFOp: np.divide,
}
_NUMPY_TYPES: dict[Type, tuple[Any, Any]] = {f32: (np.uint32, np.float32), f64: (np.uint64, np.float64)}
_WORTH_NUMPY = 16

_ROUNDING_FLAGS = frozenset(("reassoc", "arcp", "contract", "afn"))
_NO_FAST_MATH = arith.FAST_MATH.wrap(arith.NO_FLAGS)
_SHOWING_NAN_BITS = ("arith.bitcast", "math.copysign")
_LEAVING_BITS_OPEN = (*_SHOWING_NAN_BITS, "arith.maxnumf", "arith.minnumf")


def apply(machine: Machine, op: ScalarOp, operands: Sequence[Datum]) -> list[Datum]:
    """One datum for each result. Arrays among the operands are broadcast against each other."""
    if np.ndarray not in map(type, operands):
        return _on_scalars(machine, op, operands)
    arrays = np.broadcast_arrays(*map(as_array, operands))
    shape, size = arrays[0].shape, arrays[0].size
    if size >= _WORTH_NUMPY and (quick := _by_numpy(op, arrays)) is not None:
        machine.spend(size // 4)
        return [quick]
    machine.spend(size)
    points = list(zip(*(array.ravel().tolist() for array in arrays)))
    distinct = dict.fromkeys(points)
    machine.spend(8 * len(distinct))
    outcomes = {point: _on_scalars(machine, op, point) for point in distinct}
    return [as_array([outcomes[point][at] for point in points]).reshape(shape) for at in range(len(op.results))]


def _on_scalars(machine: Machine, op: ScalarOp, operands: Sequence[Datum]) -> list[Datum]:
    if Undefined in map(type, operands):
        cause = next(each for each in operands if type(each) is Undefined)
        results = op.run([None if type(each) is Undefined else each for each in operands])
        return [cause if bits is None else bits for bits in results]
    results = op.run(operands)
    if op.attrs.get("fastmath", _NO_FAST_MATH) is not _NO_FAST_MATH or op.name in _LEAVING_BITS_OPEN:
        _note_liberties(machine, op, operands)
    return [Undefined(machine.op) if bits is None else bits for bits in results] if None in results else results


def _note_liberties(machine: Machine, op: ScalarOp, operands: Sequence[int]) -> None:
    type = element_type(op.operands[0].type)
    if not isinstance(type, FloatType):
        return
    flags = getattr(op, "fastmath", None) or arith.NO_FLAGS
    if flags & _ROUNDING_FLAGS:
        machine.may_round_differently = True
    if "nsz" in flags:
        machine.may_round_differently = True  # So that 0.0 and -0.0 count as close.
        if any(map(type.format.is_zero, operands)):
            machine.unspecified = "the sign of a zero"
    if op.name in _SHOWING_NAN_BITS and type.format.is_nan(operands[-1]):
        machine.unspecified = "the bits of a NaN"
    is_loose_extremum = isinstance(op, arith.MaxNumFOp | arith.MinNumFOp)
    if is_loose_extremum and operands[0] != operands[1] and all(map(type.format.is_zero, operands)):
        machine.unspecified = "the sign of a zero"


def _by_numpy(op: ScalarOp, arrays: Sequence[Array]) -> Array | None:
    """A short cut for the four basic operations, where IEEE 754 leaves NumPy no choice: without NaNs and flags."""
    function, types = _NUMPY_FUNCTIONS.get(type(op)), _NUMPY_TYPES.get(element_type(op.results[0].type))
    if function is None or types is None or getattr(op, "fastmath", None):
        return None
    bits, floats = types
    try:
        numbers = [array.astype(bits).view(floats) for array in arrays]
    except TypeError:  # An element is undefined.
        return None
    with np.errstate(all="ignore"):
        result = function(*numbers)
    return None if np.isnan(result).any() else as_array(result.view(bits).astype(object))


def same_shapes(operands: Sequence[Datum]) -> None:
    shapes = {operand.shape for operand in operands if isinstance(operand, np.ndarray)}
    require(len(shapes) <= 1, "the operands differ in shape")


@remembered
def _stand_in(name: str, operand: Type, count: int, result: Type) -> ScalarOp:
    kind = find_op(name)
    assert kind is not None and issubclass(kind, ScalarOp)
    return kind.create([Value(operand) for _ in range(count)], [result])


def compute(machine: Machine, kind: type[ScalarOp], type: Type, *operands: Datum, to: Type | None = None) -> Datum:
    """What an op of that kind gives for operands whose scalars are of `type`."""
    return apply(machine, _stand_in(kind.name, type, len(operands), to or type), operands)[0]


def combine(machine: Machine, kind: str, type: Type, lhs: Datum, rhs: Datum) -> Datum:
    """One step of a reduction or atomic update, by arith's name for its kind."""
    return rhs if kind == "assign" else compute(machine, arith.COMBINING_OPS[kind], type, lhs, rhs)
