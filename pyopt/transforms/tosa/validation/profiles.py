"""The types that the specification lets each op have, and the profile and extensions that each of them needs."""

from __future__ import annotations

from functools import cache
from itertools import product
from typing import NamedTuple

from pyopt.dialects import tosa
from pyopt.ir import element_type

Signature = tuple[str, ...]
"""The elements of an op's data operands, its accumulator and its results. Just one, if they are all the same."""

_FLOATS, _INTEGERS, _FP8 = "f16|f32|bf16", "i8|i16|i32", "f8E4M3FN|f8E5M2"
_BLOCKS, _SCALE = f"f4E2M1FN|f6E2M3FN|f6E3M2FN|!tosa.mxint8|{_FP8}", "f8E8M0FNU"
_STORABLE = f"i1|{_INTEGERS}|i64|{_FLOATS}|{_FP8}"

_ALLOWED = {
    "argmax": f"i8|i16|{_FLOATS}|{_FP8} i32|i64, i32|i64 i64",
    "avg_pool2d": f"T=i8|i16 i32 T, T=f16|bf16 f32 T, T={_FP8} f16 T, f16|f32",
    "conv2d conv3d depthwise_conv2d transpose_conv2d": f"""i8 i8|i4 i32 i32 i32, i16 i8 i48 i48 i48, f16|f32,
        T=f16|bf16 T T f32 T, T={_FP8} T f16 f16 f16""",
    "matmul": f"i8 i8 i32, i16 i16 i48, f16|f32, T=f16|bf16 T f32, {_FP8} {_FP8} f16|f32",
    "max_pool2d": f"i8|i16|{_FLOATS}|{_FP8}",
    "clamp": f"i8|i16|{_FLOATS}",
    "erf sigmoid tanh pow ceil cos exp floor log reciprocal rsqrt sin reduce_product": _FLOATS,
    "add sub maximum minimum abs reduce_sum": f"i32|i64|{_FLOATS}",
    "mul": f"T=i8|i16 T i32, i32|i64|{_FLOATS}",
    "intdiv clz": "i32|i64",
    """arithmetic_right_shift logical_left_shift logical_right_shift
        bitwise_and bitwise_or bitwise_xor bitwise_not""": f"{_INTEGERS}|i64",
    "logical_and logical_or logical_xor logical_not reduce_all reduce_any": "i1",
    "table": "i8, i16 i16 i32",
    "negate reduce_max reduce_min": f"{_INTEGERS}|i64|{_FLOATS}",
    "select": f"i1|{_INTEGERS}|i64|{_FLOATS}",
    "equal greater greater_equal": f"T=i32|i64|{_FLOATS} T i1",
    "concat pad reshape reverse slice tile transpose": _STORABLE,
    "gather": f"T={_INTEGERS}|{_FLOATS}|{_FP8} i32|i64 T, i64",
    "scatter": f"T={_INTEGERS}|{_FLOATS}|{_FP8} i32|i64 T T, i64",
    "resize": f"i8 i32, i16 i48, i8|i16|{_FLOATS}",
    "cast": f"""i1|{_FLOATS} {_INTEGERS}, {_INTEGERS} i1|{_FLOATS}, i8 i16|i32, i16 i8|i32, i32 i8|i16|i64, i64 i32,
        f32 f16|bf16, f16|bf16 f32, {_FLOATS} {_FP8}, {_FP8} {_FLOATS}""",
    "rescale": f"{_INTEGERS}|i48 {_INTEGERS}",
    "const": f"{_STORABLE}|i4|i48|{_BLOCKS}|{_SCALE}",
    "identity": f"{_STORABLE}|i4|i48",
    "dim": f"{_STORABLE}|{_BLOCKS}|{_SCALE}",
    "variable variable_read variable_write": "i8|f16|f32",
    "fft2d rfft2d": "f32",
    "matmul_t_block_scaled": f"T={_BLOCKS} {_SCALE} T {_SCALE} f32",
    "cast_from_block_scaled": f"{_BLOCKS} {_SCALE} f32|bf16",
    "cast_to_block_scaled": f"f32|bf16 {_BLOCKS} {_SCALE}",
}
"""Signatures, with commas between them. `a|b` stands for either, and `T` repeats the choice after `T=`."""

_NOT_DATA = ("shift", "multiplier")
_EXTENSION_OF_TYPE = {
    "bf16": "bf16",
    "f8E4M3FN": "fp8e4m3",
    "f8E5M2": "fp8e5m2",
    "i4": "int4",
    "i48": "int16",
    "i64": "int64",
    **dict.fromkeys(["f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "!tosa.mxint8", _SCALE], "mxfp"),
}
_EXTENSION_OF_OP = {
    tosa.FourierOp: "fft",
    tosa.ControlFlowOp: "controlflow",
    tosa.ComputedShapeOp: "shape",
    **dict.fromkeys([tosa.VariableOp, tosa.VariableReadOp, tosa.VariableWriteOp], "variable"),
}
_NEED_INT16 = tosa.ArgMaxOp, tosa.PoolOp, tosa.ClampOp, tosa.TableOp, tosa.ConcatOp, tosa.ResizeOp
_INTEGERS_OF_BOTH_PROFILES = (
    "add",
    "sub",
    "intdiv",
    "logical_left_shift",
    "logical_right_shift",
    "const",
    "identity",
    "dim",
)
DRAFT_EXTENSIONS = {"int64", "mxfp", "shape"}

BOTH_PROFILES = frozenset({"pro_int", "pro_fp"})
ELEMENTS = frozenset(f"{_STORABLE}|i4|i48|{_BLOCKS}|{_SCALE}".split("|"))


def _shortened(elements: list[str]) -> Signature:
    return tuple(elements[:1] if len(set(elements)) == 1 else elements)


@cache
def allowed_signatures(name: str) -> set[Signature] | None:
    """None for an op that takes any."""
    rows = next((rows for names, rows in _ALLOWED.items() if name.removeprefix("tosa.") in names.split()), None)
    if rows is None:
        return None
    choices = (product(*(word.removeprefix("T=").split("|") for word in row.split())) for row in rows.split(","))
    return {_shortened([each[0] if word == "T" else word for word in each]) for row in choices for each in row}


def signature_of(op: tosa.TosaOp) -> Signature:
    """Signedness does not count."""
    fields = op.declaration.operands
    is_data = [not name.endswith("_zp") and name not in _NOT_DATA for name in fields.names]
    operands = [value for values, counts in zip(fields.split(op), is_data) for value in values if counts]
    types = [value.type for value in operands[isinstance(op, tosa.SelectOp) :]]
    if isinstance(op, tosa.ConvolutionOp | tosa.AvgPool2dOp):
        types.append(op.acc_type)
    types += [op.element] if isinstance(op, tosa.VariableOp) else op.result_types
    return _shortened(
        [str(element_type(each)).removeprefix("u") for each in types if not isinstance(each, tosa.ShapeType)]
    )


class Needs(NamedTuple):
    profiles: frozenset[str]
    """Any one of these."""
    extensions: frozenset[str]
    """All of these."""
    is_draft: bool
    """Whether version 1.0 lacks it."""


def needs_of(op: tosa.TosaOp) -> Needs:
    signature = signature_of(op) if allowed_signatures(op.name) else ()
    extensions = {_EXTENSION_OF_TYPE[each] for each in signature if each in _EXTENSION_OF_TYPE}
    extensions.update(extension for kind, extension in _EXTENSION_OF_OP.items() if isinstance(op, kind))
    if isinstance(op, _NEED_INT16) and "i16" in signature and "i64" not in signature:
        extensions.add("int16")
    if isinstance(op, tosa.BlockScaledOp):
        extensions -= {"fp8e4m3", "fp8e5m2"}
    is_wider_product = isinstance(op, tosa.MatMulOp) and "f8" in signature[0] and signature[1:] != (signature[0], "f16")
    is_draft = is_wider_product or not extensions.isdisjoint(DRAFT_EXTENSIONS)
    return Needs(_profiles(op, signature), frozenset(extensions), is_draft)


def _profiles(op: tosa.TosaOp, signature: Signature) -> frozenset[str]:
    if signature in ((), ("i1",)) or "i64" in signature:
        return BOTH_PROFILES
    if any(each[0] != "i" for each in signature):
        return frozenset({"pro_fp"})
    is_shared = op.name.removeprefix("tosa.") in _INTEGERS_OF_BOTH_PROFILES and signature[0] not in ("i4", "i48")
    is_shared |= isinstance(op, tosa.MulOp) and signature == ("i32",)
    return BOTH_PROFILES if is_shared else frozenset({"pro_int"})
