"""Runs the steps that pad operands and hoist the padding."""

from __future__ import annotations

from pyopt.dialects import scf, tensor
from pyopt.dialects.transform import padding as ops
from pyopt.script.control import joined
from pyopt.script.state import Payload, State, interprets
from pyopt.script.targets import available_sizes, constant_sizes, structured_ops
from pyopt.transforms.linalg.hoist_padding import build_packing_loop_nest, hoist_pad
from pyopt.transforms.linalg.pad_loops import pad_loops
from pyopt.transforms.linalg.padding import PaddingOptions, pad_operands
from pyopt.transforms.linalg.refusal import refuse


@interprets(ops.PadOp)
def pad(op: ops.PadOp, state: State) -> list[Payload]:
    multiples = constant_sizes(state.sizes(op.static_pad_to_multiple_of, op.pad_to_multiple_of), "the multiples")
    options = PaddingOptions(
        dict(zip(op.padding_dimensions, multiples or [1] * len(op.padding_dimensions))),
        op.padding_values,
        op.nofold_flags,
        op.copy_back_op,
        op.use_prescribed_tensor_shapes,
    )
    padded = [pad_operands(target, options, state.rewriter) for target in structured_ops(op.target, state)]
    return joined([[each.op], each.pads, each.copies] for each in padded)


@interprets(ops.PadTilingInterfaceOp)
def pad_iteration_space(op: ops.PadTilingInterfaceOp, state: State) -> list[Payload]:
    targets = structured_ops(op.target, state)
    rounds: list[list[Payload]] = []
    for at, target in enumerate(targets):
        sizes = available_sizes(state.sizes(op.static_padding_sizes, op.padding_sizes, at, len(targets)), target)
        padded = pad_loops(target, sizes, op.pad_to_multiple_of, op.padding_values, state.rewriter)
        rounds.append([[padded.op], padded.pads])
    return joined(rounds)


@interprets(ops.HoistPadOp)
def hoist_pads(op: ops.HoistPadOp, state: State) -> list[Payload]:
    pads = state.targets(op.target, tensor.PadOp, "a tensor.pad")
    return [[hoist_pad(pad, op.num_loops, op.transpose, state.rewriter) for pad in pads]]


@interprets(ops.HoistPadBuildPackingLoopNestOp)
def pack_pads(op: ops.HoistPadBuildPackingLoopNestOp, state: State) -> list[Payload]:
    pad, loop = state.only_op(op.target), state.only_op(op.loop)
    if not isinstance(pad, tensor.PadOp) or not isinstance(loop, scf.ForOp):
        raise refuse(pad, "expected a tensor.pad and an scf.for")
    return [[build_packing_loop_nest(pad, loop, op.transpose, state.rewriter)]]
