"""Runs the steps of Winograd's convolution."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.dialects.transform.winograd import DecomposeWinogradOp, WinogradConv2DOp
from pyopt.script.control import by_result
from pyopt.script.state import Payload, State, interprets
from pyopt.transforms.linalg.refusal import Refusal
from pyopt.transforms.linalg.winograd_convolution import winograd_convolution
from pyopt.transforms.linalg.winograd_loops import winograd_to_loops


@interprets(WinogradConv2DOp)
def winograd_conv2d(op: WinogradConv2DOp, state: State) -> list[Payload]:
    if state.manager.settings.exact_floats:
        raise Refusal("Winograd's convolution is rounded differently, which --exact-floats forbids")
    return by_result([winograd_convolution(target, op.fmr, state.rewriter).op] for target in state.ops(op.target))


@interprets(DecomposeWinogradOp)
def decompose_winograd_op(op: DecomposeWinogradOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, linalg.WinogradOp, "a Winograd transform")
    return [[winograd_to_loops(target, state.rewriter) for target in targets]]
