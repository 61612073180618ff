"""Runs the steps that rewrite structured ops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.conversion.linalg_to_loops import lower_to_loops
from pyopt.dialects import arith, linalg, scf, transform, vector
from pyopt.dialects.common.mixed import known
from pyopt.dialects.vector.rewrites import TRANSFER_PATTERNS
from pyopt.ir import Error, Mixed, Operation, Value
from pyopt.ir.dominance import Dominance
from pyopt.script.control import by_result, joined, require_outside
from pyopt.script.patterns import rewrite_inside
from pyopt.script.state import Payload, State, interprets
from pyopt.transforms.linalg.generalize import generalize
from pyopt.transforms.linalg.hoisting import hoist_broadcasts, hoist_transfers
from pyopt.transforms.linalg.interchange import interchange
from pyopt.transforms.linalg.packing import lower_pack, lower_unpack, pack_loops
from pyopt.transforms.linalg.padding import PaddingOptions, pad_operands
from pyopt.transforms.linalg.refusal import Refusal, refuse
from pyopt.transforms.linalg.slices import SLICES_INTO_TRANSFERS
from pyopt.transforms.linalg.specialize import specialize
from pyopt.transforms.linalg.tile_and_fuse import fuse_into, fuse_producers
from pyopt.transforms.linalg.tile_loops import LoopTiling, Tiled, normalize_forall
from pyopt.transforms.linalg.vectorize import (
    PAD_VECTORIZATION,
    step_to_constant,
    vectorize,
    vectorize_copy,
    vectorize_static,
)
from pyopt.transforms.vector.to_contract import REDUCTION_TO_CONTRACT, contract_of_extensions, sink_rearrangement
from pyopt.transforms.vector.transfer_permutation import TRANSFER_PERMUTATION_PATTERNS


def _structured(handle: Value, state: State) -> list[linalg.StructuredOp]:
    return state.targets(handle, linalg.StructuredOp, "a structured op")


def _numbers(sizes: Iterable[Mixed], what: str) -> list[int]:
    numbers = list(map(known, sizes))
    if None in numbers:
        raise Refusal(f"expected {what} to be parameters or constants")
    return [number for number in numbers if number is not None]


def _available(sizes: Sequence[Mixed], target: Operation) -> Sequence[Mixed]:
    if not all(isinstance(size, int) or Dominance().is_available(size, target) for size in sizes):
        raise refuse(target, "expected each size to be computed before the target")
    return sizes


@interprets(transform.GeneralizeOp)
def generalize_each(op: transform.GeneralizeOp, state: State) -> list[Payload]:
    return [[generalize(target, state.rewriter) for target in _structured(op.target, state)]]


@interprets(transform.SpecializeOp)
def specialize_each(op: transform.SpecializeOp, state: State) -> list[Payload]:
    found = []
    for target in _structured(op.target, state):
        named = specialize(target, state.rewriter) if isinstance(target, linalg.GenericOp) else target
        if named is None:
            raise refuse(target, "transform.structured.specialize failed to apply")
        found.append(named)
    return [found]


@interprets(transform.InterchangeOp)
def interchange_each(op: transform.InterchangeOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, linalg.GenericOp, "linalg.generic")
    for target in targets if op.iterator_interchange else ():
        interchange(target, op.iterator_interchange, state.rewriter)
    return [targets]


@interprets(transform.ConvertToLoopsOp)
def convert_to_loops(op: transform.ConvertToLoopsOp, state: State) -> list[Payload]:
    loops = []
    for target in _structured(op.target, state):
        if not target.has_buffer_semantics:
            raise refuse(target, "expected the target to work on buffers")
        loops += lower_to_loops(target, state.rewriter.move_to(target))
    return [loops]


# Tiling and fusion


def _tile_and_loops(tiled: Tiled, op: Operation) -> list[Operation | None]:
    """A size from a parameter may be 0, and then its result has no loop."""
    missing = len(op.results) - 1 - len(tiled.loops)
    return [tiled.tile.op, *tiled.loops, *[None] * missing]


@interprets(transform.TileUsingForOp)
def tile_using_for(op: transform.TileUsingForOp, state: State) -> list[Payload]:
    targets, rewriter, rounds = state.ops(op.target), state.rewriter, []
    for at, target in enumerate(targets):
        sizes = _available(state.sizes(op.static_sizes, op.dynamic_sizes, at, len(targets)), target)
        tiling = LoopTiling(target, rewriter, sizes, op.interchange)
        for loop in sorted(tiling.split):
            if op.scalable_sizes[loop]:
                size = arith.as_value(rewriter, sizes[loop])
                tiling.sizes[loop] = rewriter(arith.MulIOp(size, rewriter(vector.VectorScaleOp())))
        rounds.append(_tile_and_loops(tiling.with_for_loops(), op))
    return by_result(rounds)


@interprets(transform.TileUsingForallOp)
def tile_using_forall(op: transform.TileUsingForallOp, state: State) -> list[Payload]:
    packed, rounds = op.packed_num_threads or op.packed_tile_sizes, []
    static, dynamic = op.static_num_threads or op.static_tile_sizes, op.num_threads or op.tile_sizes
    sizes = state.indices(packed) if packed else state.sizes(static, dynamic)
    for target in state.ops(op.target):
        tiling = LoopTiling(target, state.rewriter, _available(sizes, target))
        if op.mapping and len(op.mapping) != len(tiling.split):
            raise refuse(target, f"expected a mapping for each of the {len(tiling.split)} loops")
        tiled = tiling.with_threads() if op.static_num_threads or op.packed_num_threads else tiling.with_forall()
        for loop in tiled.loops:
            assert isinstance(loop, scf.ForallOp)
            normalize_forall(loop, state.rewriter)
            loop.mapping = op.mapping
        rounds.append(_tile_and_loops(tiled, op))
    return by_result(rounds)


@interprets(transform.FuseOp)
def fuse(op: transform.FuseOp, state: State) -> list[Payload]:
    sizes, rounds = state.sizes(op.static_tile_sizes, op.tile_sizes), []
    order = _numbers(state.sizes(op.static_tile_interchange, op.tile_interchange), "the interchange")
    for target in state.ops(op.target):
        if not state.exists(target):
            raise refuse(target, "the target has already been fused into another")
        tiling = LoopTiling(target, state.rewriter, _available(sizes, target), order)
        apart = [all(tiling.tiler.writes_apart(loop, each.index) for loop in tiling.split) for each in target.results]
        tiled = tiling.with_forall() if op.use_forall else tiling.with_for_loops()
        fuse_producers(tiled, apart, state.rewriter, op.apply_cleanup)
        rounds.append(_tile_and_loops(tiled, op))
    return by_result(rounds)


@interprets(transform.FuseIntoContainingOp)
def fuse_into_containing(op: transform.FuseIntoContainingOp, state: State) -> list[Payload]:
    containers = state.ops(op.containing_op)
    if len(containers) != 1:
        raise Error(f"requires exactly one containing_op handle (got {len(containers)})")
    return [fuse_into(state.ops(op.producer_op), containers[0], state.rewriter), containers]


# Layout


@interprets(transform.PadOp)
def pad(op: transform.PadOp, state: State) -> list[Payload]:
    multiples = _numbers(state.sizes(op.static_pad_to_multiple_of, op.pad_to_multiple_of), "the multiples")
    options = PaddingOptions(
        dict(zip(op.padding_dimensions, multiples or [1] * len(op.padding_dimensions))),
        op.padding_values,
        op.nofold_flags,
        op.copy_back_op,
        op.use_prescribed_tensor_shapes,
    )
    padded = [pad_operands(target, options, state.rewriter) for target in _structured(op.target, state)]
    return joined([[each.op], each.pads, each.copies] for each in padded)


@interprets(transform.PackOp)
def pack(op: transform.PackOp, state: State) -> list[Payload]:
    targets, sizes = _structured(op.target, state), state.sizes(op.static_packed_sizes, op.packed_sizes)
    if len(targets) > 1:
        raise Refusal(f"requires target to map to exactly 1 LinalgOp (got {len(targets)})")
    return [[pack_loops(target, _available(sizes, target), state.rewriter) for target in targets]]


@interprets(transform.LowerPackOp)
def lower_each_pack(op: transform.LowerPackOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, linalg.PackOp, "linalg.pack")
    return by_result(lower_pack(target, state.rewriter, op.with_insert_slice) for target in targets)


@interprets(transform.LowerUnPackOp)
def lower_each_unpack(op: transform.LowerUnPackOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, linalg.UnPackOp, "linalg.unpack")
    return by_result(lower_unpack(target, state.rewriter, op.with_extract_slice) for target in targets)


# Vectors


@interprets(transform.VectorizeOp)
def vectorize_each(op: transform.VectorizeOp, state: State) -> None:
    sizes = _numbers(state.sizes(op.static_vector_sizes, op.vector_sizes), "the vector sizes")
    dims, is_exact = list(zip(sizes, op.scalable_sizes)), op.assume_dynamic_dims_match_vec_sizes
    for target in state.ops(op.target):
        vectorize(target, state.rewriter, dims, is_exact, op.create_named_contraction)


@interprets(transform.VectorizeChildrenAndApplyPatternsOp)
def vectorize_children(op: transform.VectorizeChildrenAndApplyPatternsOp, state: State) -> list[Payload]:
    patterns = [
        vectorize_static,
        vectorize_copy,
        step_to_constant,
        sink_rearrangement,
        *TRANSFER_PATTERNS,
        *SLICES_INTO_TRANSFERS,
        *TRANSFER_PERMUTATION_PATTERNS * (not op.disable_transfer_permutation_map_lowering_patterns),
        *REDUCTION_TO_CONTRACT * (not op.disable_multi_reduction_to_contract_patterns),
        *[contract_of_extensions] * op.fold_type_extensions_into_contract,
        *PAD_VECTORIZATION * op.vectorize_padding,
    ]
    targets = state.ops(op.target)
    for target in targets:
        require_outside(op, target)
        if not target.is_isolated:
            raise op.error("requires isolated-from-above targets").note("non-isolated target", target.loc)
        rewrite_inside(target, patterns, state)
    return [targets]


@interprets(transform.HoistRedundantVectorTransfersOp)
def hoist_each_transfer(op: transform.HoistRedundantVectorTransfersOp, state: State) -> list[Payload]:
    for target in state.ops(op.target):
        hoist_transfers(target, op.verify_non_zero_trip)
    return [state[op.target]]


@interprets(transform.HoistRedundantVectorBroadcastsOp)
def hoist_each_broadcast(op: transform.HoistRedundantVectorBroadcastsOp, state: State) -> list[Payload]:
    for target in state.ops(op.target):
        hoist_broadcasts(target, state.rewriter)
    return [state[op.target]]
