"""Runs the steps that rewrite convolutions, and that change how other named ops see their operands."""

from __future__ import annotations

from pyopt.dialects.transform.convolutions import (
    ConvertConv2DToImg2ColOp,
    FlattenElementwiseOp,
    TransposeConv2DOp,
    TransposeMatmulOp,
)
from pyopt.script.control import by_result
from pyopt.script.state import Payload, State, interprets
from pyopt.script.targets import structured_ops
from pyopt.transforms.linalg.flatten import flatten_elementwise
from pyopt.transforms.linalg.img2col import convert_to_img2col
from pyopt.transforms.linalg.transposed_operands import transpose_filter, transpose_matmul_input


@interprets(ConvertConv2DToImg2ColOp)
def convert_each_to_img2col(op: ConvertConv2DToImg2ColOp, state: State) -> list[Payload]:
    return by_result(convert_to_img2col(target, state.rewriter) for target in structured_ops(op.target, state))


@interprets(TransposeConv2DOp)
def transpose_each_filter(op: TransposeConv2DOp, state: State) -> list[Payload]:
    return [[transpose_filter(target, state.rewriter) for target in structured_ops(op.target, state)]]


@interprets(TransposeMatmulOp)
def transpose_each_matmul(op: TransposeMatmulOp, state: State) -> list[Payload]:
    at = ("lhs", "rhs").index(op.input_to_transpose)
    return [[transpose_matmul_input(target, at, state.rewriter) for target in structured_ops(op.target, state)]]


@interprets(FlattenElementwiseOp)
def flatten_each(op: FlattenElementwiseOp, state: State) -> list[Payload]:
    return [[flatten_elementwise(target, state.rewriter) for target in structured_ops(op.target, state)]]
