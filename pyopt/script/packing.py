"""Runs the steps that choose packed layouts."""

from __future__ import annotations

from pyopt.dialects import linalg, transform
from pyopt.dialects.transform.packing import PackGreedilyOp, PackTransposeOp
from pyopt.script.control import by_result
from pyopt.script.state import Payload, State, interprets
from pyopt.script.targets import available_sizes, structured_ops
from pyopt.transforms.linalg.layouts import transpose_pack
from pyopt.transforms.linalg.pack_matmul import Blocking, matmul_loops, pack_matmul
from pyopt.transforms.linalg.packing import lower_pack, lower_unpack, pack_loops
from pyopt.transforms.linalg.refusal import Refusal, refuse


@interprets(transform.PackOp)
def pack(op: transform.PackOp, state: State) -> list[Payload]:
    targets, sizes = structured_ops(op.target, state), state.sizes(op.static_packed_sizes, op.packed_sizes)
    if len(targets) > 1:
        raise Refusal(f"requires target to map to exactly 1 LinalgOp (got {len(targets)})")
    return [[pack_loops(target, available_sizes(sizes, target), state.rewriter) for target in targets]]


@interprets(PackGreedilyOp)
def pack_greedily(op: PackGreedilyOp, state: State) -> list[Payload]:
    sizes, found = state.sizes(op.static_matmul_packed_sizes, op.matmul_packed_sizes), []
    blocking = Blocking(sizes, op.matmul_padded_sizes_next_multiple_of or (0, 0, 0), op.matmul_inner_dims_order)
    for target in state.ops(op.target):
        if not isinstance(target, linalg.StructuredOp):
            continue
        if loops := matmul_loops(target):
            available_sizes(sizes, target)
            target = pack_matmul(target, loops, blocking, state.rewriter)
        found.append(target)
    return [found]


def _pack_for(target: linalg.Relayout, compute: linalg.StructuredOp) -> linalg.PackOp:
    """The target, or for an unpack, the pack that its source starts as."""
    if isinstance(target, linalg.PackOp):
        if not target.result.has_one_use or target.result.users != [compute]:
            raise refuse(target, "expected the compute op to be the only use of the pack")
        return target
    if target.source.op is not compute:
        raise refuse(target, "expected the unpack to read a result of the compute op")
    pack = compute.tied_init(target.source).producer(linalg.PackOp)
    if pack is None or not pack.result.has_one_use:
        raise refuse(target, "expected that result to start as a pack with no other use")
    return pack


@interprets(PackTransposeOp)
def pack_transpose(op: PackTransposeOp, state: State) -> list[Payload]:
    targets, computes = state.ops(op.target_pack_or_un_pack_op), state.ops(op.target_linalg_op)
    if not targets:
        return [[], [], []]
    if len(targets) != 1 or len(computes) != 1:
        counts = f"{len(targets)} and {len(computes)}"
        raise Refusal(f"expected one pack or unpack and one compute op, but the handles have {counts}")
    (target,), (compute,) = targets, computes
    if not isinstance(target, linalg.Relayout):
        raise refuse(target, "expected a linalg.pack or linalg.unpack")
    if not isinstance(compute, linalg.StructuredOp):
        raise refuse(compute, "expected the compute op to be a structured op")
    pack = _pack_for(target, compute)
    packed, pack, unpacks = transpose_pack(pack, compute, op.outer_perm, op.inner_perm, state.rewriter)
    return [[packed], [pack], unpacks]


@interprets(transform.LowerPackOp)
def lower_each_pack(op: transform.LowerPackOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, linalg.PackOp, "linalg.pack")
    return by_result(lower_pack(target, state.rewriter, op.with_insert_slice) for target in targets)


@interprets(transform.LowerUnPackOp)
def lower_each_unpack(op: transform.LowerUnPackOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, linalg.UnPackOp, "linalg.unpack")
    return by_result(lower_unpack(target, state.rewriter, op.with_extract_slice) for target in targets)
