"""Constant tensors as NumPy arrays, for the passes that compute with weights at compile time."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyopt.dialects import arith, linalg, tensor
from pyopt.ir import AffineMap, Builder, DenseElements, FloatType, Operation, TensorType, Type, Value, bit_width, i1
from pyopt.ir.resources import DenseResource, dense_form
from pyopt.ir.types import IntegerLikeType
from pyopt.transforms.linalg.operands import overwrites

Array: TypeAlias = NDArray[Any]

_RESHAPES = tensor.ExpandShapeOp, tensor.CollapseShapeOp
_MOST_VIEWS = 8
_SMALL_BYTES = 1 << 16


def dtype_of(element: Type) -> np.dtype[Any] | None:
    """Integers are signed. NumPy has no `bf16`, so that is held as unsigned bits, which can only be moved."""
    if element is i1:
        return np.dtype(bool)
    if isinstance(element, FloatType):
        code = {"f16": "<f2", "bf16": "<u2", "f32": "<f4", "f64": "<f8"}.get(element.name)
        return np.dtype(code) if code else None
    is_machine_integer = isinstance(element, IntegerLikeType) and bit_width(element) in (8, 16, 32, 64)
    return np.dtype(f"<i{bit_width(element) // 8}") if is_machine_integer else None


def is_transpose(op: Operation | None) -> bool:
    """Whether an op is a generic that gives the elements of its one input, each once, in some order of dimensions."""
    if not isinstance(op, linalg.GenericOp) or (len(op.inputs), len(op.results)) != (1, 1) or len(op.body.ops) != 1:
        return False
    if op.yielded != [op.body.args[0]] or not isinstance(op.inputs[0].type, TensorType):
        return False
    is_one_to_one = all(map.is_direct and not map.unused_dims for map in op.indexing_maps)
    return is_one_to_one and overwrites(op, 0) and overwrites(op, 1)


def _views_of_constant(value: Value) -> list[Value]:
    """A constant, and the reshapes and transposes that lead from it to `value`. Empty if there is none."""
    chain: list[Value] = []
    while len(chain) <= _MOST_VIEWS:
        type = value.type
        if not isinstance(type, TensorType) or not type.is_static or type.encoding or not dtype_of(type.element):
            break
        chain.insert(0, value)
        if isinstance(value.constant, DenseElements | DenseResource):
            return chain
        if value.op is None or not (isinstance(value.op, _RESHAPES) or is_transpose(value.op)):
            break
        value = value.op.operands[0]
    return []


def is_constant(value: Value) -> bool:
    """A quick test of whether `array_of` may give an array."""
    return bool(_views_of_constant(value))


def is_sole_use(value: Value) -> bool:
    """Of a constant: whether its data goes when its one user does, so that a changed copy takes no more room."""
    return all(view.has_one_use for view in _views_of_constant(value))


def array_of(value: Value) -> Array | None:
    """The elements of a constant tensor, through reshapes and transposes. Read-only, and not a copy if NumPy can."""
    chain = _views_of_constant(value)
    data = dense_form(chain[0].constant) if chain else None
    if data is None:
        return None
    array = np.frombuffer(data.data, dtype_of(data.type.element))
    array = np.broadcast_to(array[0], data.type.shape) if data.is_splat else array.reshape(data.type.shape)
    for view in chain[1:]:
        if isinstance(view.op, linalg.GenericOp):
            array = over_dims(over_loops(array, view.op.input_maps[0]), view.op.output_maps[0])
        array = array.reshape(view.tensor_type.shape)
    return array


def compact(array: Array) -> Array:
    """With one element in each dimension along which the array only repeats itself, as a splat does."""
    return array[(*(slice(None) if stride else slice(1) for stride in array.strides), ...)]


def room_of(array: Array) -> int:
    """The bytes that may take the place of a constant. A large splat must not turn into as much data."""
    return max(compact(array).nbytes, min(array.nbytes, _SMALL_BYTES))


def over_loops(array: Array, map: AffineMap) -> Array:
    """What each point reads through a direct map: a dimension for each loop, of 1 if unused."""
    loops = [loop for loop in map.dim_positions if loop is not None]
    used = array[(*(0 if loop is None else slice(None) for loop in map.dim_positions), ...)]
    return np.expand_dims(used.transpose(np.argsort(loops)), tuple(map.unused_dims))


def over_dims(array: Array, map: AffineMap) -> Array:
    """The reverse of `over_loops`, for an array that has size 1 in the loops that the map does not use."""
    order = [loop for loop in map.dim_positions if loop is not None]
    shape = [1 if loop is None else array.shape[loop] for loop in map.dim_positions]
    return array.transpose([*order, *map.unused_dims]).reshape(shape)


def constant_of(builder: Builder, array: Array, element: Type) -> Value:
    type, stored = TensorType(array.shape, element), compact(array)
    return arith.constant(builder, DenseElements(type, (stored if stored.size == 1 else array).tobytes()), type)
