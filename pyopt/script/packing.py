"""Runs the steps that choose packed layouts."""

from __future__ import annotations

from pyopt.dialects import linalg, transform
from pyopt.script.control import by_result
from pyopt.script.state import Payload, State, interprets
from pyopt.script.targets import available_sizes, structured_ops
from pyopt.transforms.linalg.packing import lower_pack, lower_unpack, pack_loops
from pyopt.transforms.linalg.refusal import Refusal


@interprets(transform.PackOp)
def pack(op: transform.PackOp, state: State) -> list[Payload]:
    targets, sizes = structured_ops(op.target, state), state.sizes(op.static_packed_sizes, op.packed_sizes)
    if len(targets) > 1:
        raise Refusal(f"requires target to map to exactly 1 LinalgOp (got {len(targets)})")
    return [[pack_loops(target, available_sizes(sizes, target), state.rewriter) for target in targets]]


@interprets(transform.LowerPackOp)
def lower_each_pack(op: transform.LowerPackOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, linalg.PackOp, "linalg.pack")
    return by_result(lower_pack(target, state.rewriter, op.with_insert_slice) for target in targets)


@interprets(transform.LowerUnPackOp)
def lower_each_unpack(op: transform.LowerUnPackOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, linalg.UnPackOp, "linalg.unpack")
    return by_result(lower_unpack(target, state.rewriter, op.with_extract_slice) for target in targets)


# Vectors
