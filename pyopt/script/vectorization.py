"""Runs the steps that vectorize, and that hoist what vectorizing made."""

from __future__ import annotations

from pyopt.dialects import transform
from pyopt.dialects.vector.rewrites import TRANSFER_PATTERNS
from pyopt.script.control import require_outside
from pyopt.script.patterns import rewrite_inside
from pyopt.script.state import Payload, State, interprets
from pyopt.script.targets import constant_sizes
from pyopt.transforms.linalg.hoisting import hoist_broadcasts, hoist_transfers
from pyopt.transforms.linalg.vectorize import (
    PAD_VECTORIZATION,
    static_vectorization,
    step_to_constant,
    vectorize,
    vectorize_copy,
)
from pyopt.transforms.tensor.subsets import SLICES_INTO_TRANSFERS
from pyopt.transforms.vector.limits import is_too_large
from pyopt.transforms.vector.sinking import SINK_OPS
from pyopt.transforms.vector.to_contract import REDUCTION_TO_CONTRACT, contract_of_extensions
from pyopt.transforms.vector.transfer_permutation import TRANSFER_PERMUTATION_PATTERNS


@interprets(transform.VectorizeOp)
def vectorize_each(op: transform.VectorizeOp, state: State) -> None:
    sizes = constant_sizes(state.sizes(op.static_vector_sizes, op.vector_sizes), "the vector sizes")
    dims, is_exact = list(zip(sizes, op.scalable_sizes)), op.assume_dynamic_dims_match_vec_sizes
    for target in state.ops(op.target):
        vectorize(target, state.rewriter, dims, is_exact, op.create_named_contraction)


@interprets(transform.VectorizeChildrenAndApplyPatternsOp)
def vectorize_children(op: transform.VectorizeChildrenAndApplyPatternsOp, state: State) -> list[Payload]:
    patterns = [
        *SLICES_INTO_TRANSFERS,
        *static_vectorization(op.flatten_1d_depthwise_conv, is_too_large),
        vectorize_copy,
        step_to_constant,
        *SINK_OPS,
        *TRANSFER_PATTERNS,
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
