"""The limits of the specification's level 8K."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyopt.dialects import tosa
from pyopt.ir import TensorType, Type, bit_width, is_tensor

_MOST_RANK, _MOST_BYTES, _MOST_WINDOW, _MOST_SCALE, _MOST_NESTING, _MOST_TENSORS = 6, 2**31 - 1, 8192, 256, 5, 64


def level_faults(op: tosa.TosaOp, version: str) -> Iterator[str]:
    for what, amounts, limit in _amounts(op):
        if max(amounts, default=0) > limit:
            yield f"has {what} of {max(amounts)}, but level 8k allows only {limit}"
    for type in _tensor_types(op):
        if not isinstance(type, TensorType) or (version == "1.0" and not type.is_static):
            yield f"has a '{type}', but level 8k needs known ranks, and in version 1.0 known sizes too"


def _tensor_types(op: tosa.TosaOp) -> list[Type]:
    if isinstance(op, tosa.YieldOp | tosa.ApplyScaleOp):
        return []
    types = [op.variable_type] if isinstance(op, tosa.VariableOp) else op.operand_types + op.result_types
    return list(filter(is_tensor, types))


def _bytes(type: TensorType) -> int:
    return type.count * (1 if isinstance(type.element, tosa.MxInt8Type) else max(bit_width(type) // 8, 1))


def _amounts(op: tosa.TosaOp) -> Iterator[tuple[str, Sequence[int], int]]:
    types = [type for type in _tensor_types(op) if isinstance(type, TensorType)]
    yield "a size in bytes", [_bytes(type) for type in types if type.is_static], _MOST_BYTES
    if isinstance(op, tosa.ControlFlowOp | tosa.CustomOp | tosa.ConcatOp):
        yield "a list of tensors", [len(op.operands) - isinstance(op, tosa.IfOp), len(op.results)], _MOST_TENSORS
    if isinstance(op, tosa.ControlFlowOp):
        depth = next((depth for depth, outer in enumerate(op.ancestors(), 1) if outer.is_isolated), 0)
        yield "a depth of nesting", [depth], _MOST_NESTING
    elif not isinstance(op, tosa.CustomOp):
        yield "a rank", [type.rank for type in types], _MOST_RANK
    if isinstance(op, tosa.WindowOp):
        dilation = op.dilation if isinstance(op, tosa.ForwardConvolutionOp) else (1, 1)
        yield "a window", [size * step for size, step in zip(op.window, dilation)], _MOST_WINDOW
        yield "a stride", op.stride, _MOST_WINDOW
        yield "a padding", op.padding, _MOST_WINDOW
    if isinstance(op, tosa.FourierOp):
        yield "a height or width", tosa.sizes_of(op.input_real, 3)[1:], _MOST_WINDOW
    if isinstance(op, tosa.ResizeOp) and (scale := tosa.constant_shape(op.scale)):
        yield "a scale", [up // down for up, down in zip(scale[::2], scale[1::2]) if down], _MOST_SCALE
