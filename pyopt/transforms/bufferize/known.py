"""Which ops a run of bufferization converts. MLIR: OpFilter."""

from __future__ import annotations

from pyopt.define import CallLike
from pyopt.dialects import bufferization, scf
from pyopt.ir import Operation, Region
from pyopt.transforms.bufferize.flow import touches_tensors
from pyopt.transforms.bufferize.model import model_of
from pyopt.transforms.bufferize.options import Options


def is_at_boundary(op: Operation) -> bool:
    return op.dialect == "func" or isinstance(op, CallLike)


class KnownOps:
    def __init__(self, options: Options) -> None:
        self.options = options
        self._answers: dict[Operation, bool] = {}
        self._regions: dict[Region, bool] = {}

    def __call__(self, op: Operation) -> bool:
        """Whether it is to be bufferized. The first answer stands, however the op changes."""
        if op not in self._answers:
            self._answers[op] = self._can_convert(op)
        return self._answers[op]

    def is_filtered_out(self, op: Operation) -> bool:
        """Whether the options ask to leave it on tensors."""
        if isinstance(op, bufferization.ToTensorOp | bufferization.ToBufferOp):
            return False
        return not self.options.allows(op.dialect) or (is_at_boundary(op) and not self.options.function_boundaries)

    def _converts_branches(self, region: Region) -> bool:
        """It is all or none of them, since they share the arguments of blocks."""
        if region not in self._regions:
            branches = (block.last for block in region.blocks if block.last and block.last.successors)
            self._regions[region] = all(map(self._has_model, filter(touches_tensors, branches)))
        return self._regions[region]

    def _has_model(self, op: Operation) -> bool:
        model = model_of(op)
        return model is not None and not self.is_filtered_out(op) and not model.declines(op)

    def _can_convert(self, op: Operation) -> bool:
        parent = op.parent_op
        if op.successors and op.block.parent:
            return (parent is None or self(parent)) and self._converts_branches(op.block.parent)
        if parent and (op.is_terminator or isinstance(parent, scf.InParallelOp)):
            return self(parent)
        return self._has_model(op) and not (parent and parent.is_sealed and not self(parent))
