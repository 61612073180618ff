"""Runs the steps that bufferize tensors."""

from __future__ import annotations

from pyopt.dialects import builtin, func, tensor
from pyopt.dialects.transform.bufferization import (
    LAYOUT_MAP_OPTIONS,
    BufferLoopHoistingOp,
    EliminateEmptyTensorsOp,
    EliminateLinalgOpAnchoredEmptyTensorsOp,
    EmptyTensorToAllocTensorOp,
    OneShotBufferizeOp,
)
from pyopt.script.state import Payload, State, interprets
from pyopt.transforms.bufferize.empty_tensors import compute_inputs_in_outputs, to_alloc_tensor
from pyopt.transforms.bufferize.in_place.elimination import eliminate_empty_tensors
from pyopt.transforms.bufferize.one_shot import one_shot_bufferize
from pyopt.transforms.bufferize.options import INFERRED, LAYOUTS, Options
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.memref.placement import BufferLoopHoisting


def _options(op: OneShotBufferizeOp, state: State) -> Options:
    layout = op.function_boundary_type_conversion
    return Options(
        function_boundaries=op.bufferize_function_boundaries,
        function_layout=LAYOUTS[LAYOUT_MAP_OPTIONS.index(layout)] if layout else INFERRED,
        allow_unknown_ops=op.allow_unknown_ops,
        loops_may_yield_allocs=op.allow_return_allocs_from_loops or not state.rewriter.match_upstream,
        check_parallel_regions=op.check_parallel_regions,
        analysis_only=op.test_analysis_only,
        dump_alias_sets=op.dump_alias_sets,
        print_conflicts=op.print_conflicts,
        copies_with_linalg=op.memcpy_op == "linalg.copy",
    )


@interprets(OneShotBufferizeOp)
def bufferize(op: OneShotBufferizeOp, state: State) -> list[Payload]:
    targets = state.ops(op.target)
    for target in targets:
        if not isinstance(target, builtin.ModuleOp | func.FuncOp):
            raise refuse(target, "only a module or a function can be bufferized")
        if op.bufferize_function_boundaries and not isinstance(target, builtin.ModuleOp):
            raise refuse(target, "function boundaries can only be bufferized for a whole module")
    for target in targets:
        one_shot_bufferize(target, _options(op, state))
    return [targets]


@interprets(EliminateEmptyTensorsOp)
def eliminate_inserted_empties(op: EliminateEmptyTensorsOp, state: State) -> None:
    for target in state.ops(op.target):
        eliminate_empty_tensors(target)


@interprets(EliminateLinalgOpAnchoredEmptyTensorsOp)
def eliminate_input_empties(op: EliminateLinalgOpAnchoredEmptyTensorsOp, state: State) -> None:
    for target in state.ops(op.target):
        compute_inputs_in_outputs(target)


@interprets(BufferLoopHoistingOp)
def hoist_buffers(op: BufferLoopHoistingOp, state: State) -> None:
    for target in state.ops(op.target):
        BufferLoopHoisting().run(target)


@interprets(EmptyTensorToAllocTensorOp)
def allocate_empties(op: EmptyTensorToAllocTensorOp, state: State) -> list[Payload]:
    return [[to_alloc_tensor(empty) for empty in state.targets(op.target, tensor.EmptyOp, "a tensor.empty")]]
