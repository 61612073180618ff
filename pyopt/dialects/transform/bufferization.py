"""Ops that bufferize tensors."""

from __future__ import annotations

from pyopt.define import BOOL_ATTR, STRING_ATTR, IntEnum, Operand, OptionalProperty, Property
from pyopt.dialects.transform.base import SIGNATURE, Replacing, TransformOp
from pyopt.dialects.transform.types import OPS
from pyopt.ir import i32

LAYOUT_MAP_OPTIONS = ("InferLayoutMap", "IdentityLayoutMap", "FullyDynamicLayoutMap")


class OneShotBufferizeOp(Replacing, name="transform.bufferization.one_shot_bufferize"):
    """Runs `-one-shot-bufferize` on each module or function."""

    function_boundary_type_conversion = OptionalProperty(IntEnum(LAYOUT_MAP_OPTIONS, i32))
    allow_return_allocs_from_loops = Property(BOOL_ATTR, default=False)
    allow_unknown_ops = Property(BOOL_ATTR, default=False)
    bufferize_function_boundaries = Property(BOOL_ATTR, default=False)
    dump_alias_sets = Property(BOOL_ATTR, default=False)
    test_analysis_only = Property(BOOL_ATTR, default=False)
    print_conflicts = Property(BOOL_ATTR, default=False)
    check_parallel_regions = Property(BOOL_ATTR, default=True)
    memcpy_op = Property(STRING_ATTR, default="memref.copy")

    format = f"(`layout` `{{` $function_boundary_type_conversion^ `}}`)? $target {SIGNATURE}"

    def verify(self) -> None:
        if self.memcpy_op not in ("memref.copy", "linalg.copy"):
            raise self.error("expects 'memcpy_op' to be 'memref.copy' or 'linalg.copy'")
        for key in ("print_conflicts", "dump_alias_sets"):
            if getattr(self, key) and not self.test_analysis_only:
                raise self.error(f"takes '{key}' only together with 'test_analysis_only'")


class WorksInside(TransformOp):
    """Changes what is inside each target, and leaves the handle usable."""

    target = Operand(OPS)

    format = "$target attr-dict `:` type($target)"


class EliminateEmptyTensorsOp(WorksInside, name="transform.bufferization.eliminate_empty_tensors"):
    """Computes a tensor that is only inserted into another right where it goes."""


class EliminateLinalgOpAnchoredEmptyTensorsOp(WorksInside, name="transform.structured.eliminate_empty_tensors"):
    """Computes an input of a parallel structured op in the op's own output, instead of in an empty tensor."""


class BufferLoopHoistingOp(WorksInside, name="transform.bufferization.buffer_loop_hoisting"):
    """Allocates a buffer that lives for one trip of a loop once, in front of the loop."""


class EmptyTensorToAllocTensorOp(Replacing, name="transform.bufferization.empty_tensor_to_alloc_tensor"):
    """Replaces each `tensor.empty` by a `bufferization.alloc_tensor`."""
