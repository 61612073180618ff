"""Ops that rewrite tensors, and the copies and allocations that they turn into."""

from __future__ import annotations

from pyopt.define import I64_ATTR, Property
from pyopt.dialects.transform.base import Replacing


class RewriteInDestinationPassingStyleOp(Replacing, name="transform.structured.rewrite_in_destination_passing_style"):
    """Rewrites each `tensor.from_elements`, `tensor.generate` or `tensor.pad` as ops that fill an empty tensor."""


class InsertSliceToCopyOp(Replacing, name="transform.structured.insert_slice_to_copy"):
    """Makes each insertion insert a `linalg.copy` into the same slice. Gives the copies."""


class LinalgCopyToMemrefOp(Replacing, name="transform.structured.linalg_copy_to_memref"):
    """Replaces each `linalg.copy` between memrefs by a `memref.copy`."""


class MakeLoopIndependent(Replacing):
    num_loops = Property(I64_ATTR)


class MakeLoopIndependentOp(MakeLoopIndependent, name="transform.tensor.make_loop_independent"):
    """Makes each `tensor.pad` or `tensor.empty` a slice of one whose sizes use no counter of the nearest loops."""


class MemRefMakeLoopIndependentOp(MakeLoopIndependent, name="transform.memref.make_loop_independent"):
    """Makes each `memref.alloca` a view of one whose sizes use no counter of the nearest loops."""
