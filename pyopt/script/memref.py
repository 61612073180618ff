"""Runs the steps that rewrite memrefs."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import LoopLike
from pyopt.dialects import memref
from pyopt.dialects.transform import memref as steps
from pyopt.ir import Symbols
from pyopt.ir.symbols import nearest_table
from pyopt.rewrite import Pattern
from pyopt.script.pattern_sets import populates, provide_pattern_sets
from pyopt.script.state import Payload, State, interprets
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.sizes import dim_of_aligned, dim_of_result, dim_of_shared_output
from pyopt.transforms.loops.base import Obstacle
from pyopt.transforms.memref import expand_strided_metadata, fold_aliases
from pyopt.transforms.memref.addresses import extract_address
from pyopt.transforms.memref.dead_stores import erase_dead_allocations
from pyopt.transforms.memref.expand import expand_reshape
from pyopt.transforms.memref.multibuffer import multibuffer, working_users
from pyopt.transforms.memref.stack import alloc_to_alloca, alloca_to_global
from pyopt.transforms.vector.forwarding import optimize_transfers

provide_pattern_sets(
    {
        "memref.expand_ops": [expand_reshape],
        "memref.expand_strided_metadata": expand_strided_metadata.PATTERNS,
        "memref.extract_address_computations": [extract_address],
        "memref.fold_memref_alias_ops": fold_aliases.PATTERNS,
        "memref.resolve_ranked_shaped_type_result_dims": [dim_of_result, dim_of_aligned, dim_of_shared_output],
    }
)


@populates(steps.ApplyAllocToAllocaOp)
def alloc_to_alloca_patterns(op: steps.ApplyAllocToAllocaOp) -> Sequence[Pattern]:
    return [alloc_to_alloca(op.size_limit)]


@interprets(steps.MemRefEraseDeadAllocAndStoresOp)
def erase_dead_alloc_and_stores(op: steps.MemRefEraseDeadAllocAndStoresOp, state: State) -> None:
    for target in filter(state.exists, state.ops(op.target)):
        optimize_transfers(target, state.rewriter)
        erase_dead_allocations(target, state.rewriter)


@interprets(steps.MemRefAllocaToGlobalOp)
def move_to_globals(op: steps.MemRefAllocaToGlobalOp, state: State) -> list[Payload]:
    targets, symbols = state.targets(op.target, memref.AllocaOp, "memref.alloca"), Symbols()
    for target in targets:
        if target.operands or nearest_table(target) is None:
            raise refuse(target, "expected an alloca of a static shape and layout, inside a module")
    pairs = [alloca_to_global(target, symbols, state.rewriter) for target in targets]
    return [[access for access, _ in pairs], [memory for _, memory in pairs]]


@interprets(steps.MemRefMultiBufferOp)
def multibuffer_each(op: steps.MemRefMultiBufferOp, state: State) -> list[Payload]:
    """A buffer that is used outside all loops is passed over."""
    results = []
    for target in state.targets(op.target, memref.AllocOp, "memref.alloc"):
        if all(user.enclosing(LoopLike) for user in working_users(target.memref)):
            try:
                results.append(multibuffer(target, op.factor, not op.skip_analysis, state.rewriter))
            except Obstacle as obstacle:
                refusal = refuse(target, f"the buffer cannot have a copy for each trip: {obstacle.message}")
                refusal.notes += obstacle.notes
                raise refusal from None
    return [results]
