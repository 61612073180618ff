"""Runs the steps that rewrite tensors, and the copies and allocations that they turn into."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyopt.dialects import linalg, memref, tensor
from pyopt.dialects.transform import tensor as ops
from pyopt.ir import Operation
from pyopt.rewrite import Rewriter
from pyopt.script.state import Payload, State, interprets
from pyopt.transforms.linalg.destination_style import Creation, copy_to_memref, insertion_to_copy, to_destination_style
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.loops.base import Obstacle
from pyopt.transforms.memref.independence import make_alloca_independent
from pyopt.transforms.tensor.independence import make_empty_independent, make_pad_independent

_Independence = dict[type[Operation], Callable[[Any, int, Rewriter], Operation]]


@interprets(ops.RewriteInDestinationPassingStyleOp)
def rewrite_in_destination_style(op: ops.RewriteInDestinationPassingStyleOp, state: State) -> list[Payload]:
    targets: list[Creation] = []
    for target in state.ops(op.target):
        if not isinstance(target, Creation):
            raise refuse(target, "expected a tensor.from_elements, a tensor.generate or a tensor.pad")
        targets.append(target)
    return [[to_destination_style(target, state.rewriter) for target in targets]]


@interprets(ops.InsertSliceToCopyOp)
def insert_slice_to_copy(op: ops.InsertSliceToCopyOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, tensor.SliceInsertion, "a tensor.insert_slice or a tensor.parallel_insert_slice")
    return [[insertion_to_copy(target, state.rewriter) for target in targets]]


@interprets(ops.LinalgCopyToMemrefOp)
def linalg_copy_to_memref(op: ops.LinalgCopyToMemrefOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, linalg.CopyOp, "a linalg.copy")
    return [[copy_to_memref(target, state.rewriter) for target in targets]]


def _make_independent(op: ops.MakeLoopIndependent, rewrites: _Independence, state: State) -> list[Payload]:
    made = []
    for target in state.ops(op.target):
        if type(target) not in rewrites:
            raise refuse(target, f"expected a {' or a '.join(kind.name for kind in rewrites)}")
        try:
            made.append(rewrites[type(target)](target, op.num_loops, state.rewriter))
        except Obstacle as obstacle:
            raise refuse(target, f"cannot give this op the same sizes on all trips: {obstacle.message}") from None
    return [made]


@interprets(ops.MakeLoopIndependentOp)
def make_tensors_independent(op: ops.MakeLoopIndependentOp, state: State) -> list[Payload]:
    return _make_independent(op, {tensor.PadOp: make_pad_independent, tensor.EmptyOp: make_empty_independent}, state)


@interprets(ops.MemRefMakeLoopIndependentOp)
def make_buffers_independent(op: ops.MemRefMakeLoopIndependentOp, state: State) -> list[Payload]:
    return _make_independent(op, {memref.AllocaOp: make_alloca_independent}, state)
