"""`-buffer-deallocation-pipeline`: the passes of `transforms/deallocation`, in MLIR's order."""

from __future__ import annotations

from functools import reduce

from pyopt.define import CallableLike, ReturnLike
from pyopt.dialects import arith, bufferization, memref
from pyopt.dialects.scf.building import choose
from pyopt.ir import Builder, Operation, Value, is_memref
from pyopt.passes.base import Option, Pass
from pyopt.transforms.bufferize.buffer_ops import lower_buffer_ops
from pyopt.transforms.bufferize.flags import same_allocation
from pyopt.transforms.deallocation.boundaries import privatize_aliasing_functions
from pyopt.transforms.deallocation.manual import freed_by
from pyopt.transforms.deallocation.ownership_based import DYNAMIC_OWNERSHIP_HELP
from pyopt.transforms.deallocation.simplification import Allocations, BufferList


def _separate_results(end: Operation, allocations: Allocations) -> None:
    """Code outside the module frees each result, so one that shares its allocation with an earlier one is copied."""
    positions = [at for at, type in enumerate(end.operand_types) if is_memref(type)]
    if len(positions) < 2:
        return
    buffers, b = [end.operands[at] for at in positions], Builder(end)
    results = BufferList(buffers, allocations)
    for number, (at, buffer) in enumerate(zip(positions, buffers)):
        earlier = sorted({other for other in results.near(buffer) if other < number})
        if any(results.is_view_of(other, buffer) for other in earlier):
            end.set_operand(at, _copy_if(b, None, buffer))
        elif earlier:
            matches = [same_allocation(b, buffer, buffers[other]) for other in earlier]
            end.set_operand(at, _copy_if(b, reduce(lambda x, y: b(arith.OrIOp(x, y)), matches), buffer))


def _copy_if(b: Builder, condition: Value | None, buffer: Value) -> Value:
    return choose(b, condition, lambda: [b(bufferization.CloneOp(buffer, type=buffer.type))], lambda: [buffer])[0]


class BufferDeallocation(Pass, name="buffer-deallocation-pipeline"):
    """Free each buffer. A function never frees its arguments, and its caller frees its results."""

    private_function_dynamic_ownership = Option(False, DYNAMIC_OWNERSHIP_HELP)

    def run(self, op: Operation) -> None:
        # A program that frees buffers itself counts on realloc to free the old one.
        if not any(freed_by(each) for each in op.walk() if not isinstance(each, memref.ReallocOp)):
            self.run_pipeline(op, "expand-realloc{emit-deallocs=false}")
        self.run_pipeline(op, "canonicalize")
        privatize_aliasing_functions(op)
        for function in op.find(CallableLike):
            if function.is_public and not self.settings.match_upstream:
                allocations = Allocations(function)
                for end in (block.last for block in function.regions[0].blocks):
                    if isinstance(end, ReturnLike):
                        _separate_results(end, allocations)
        option = f"private-function-dynamic-ownership={self.private_function_dynamic_ownership}"
        self.run_pipeline(
            op,
            f"ownership-based-buffer-deallocation{{{option}}},canonicalize,buffer-deallocation-simplification,"
            "bufferization-lower-deallocations,cse,canonicalize",
        )
        if not self.settings.match_upstream:  # So that the lowering to LLVM needs no further step.
            lower_buffer_ops(op)
