"""The scf dialect: loops and conditionals whose bodies are regions."""

from pyopt.dialects.scf.branching import ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp
from pyopt.dialects.scf.loops import ConditionOp, ForOp, WhileOp, trip_count
from pyopt.dialects.scf.parallel import ForallOp, InParallelOp, ParallelOp, ReduceOp, ReduceReturnOp

__all__ = [
    "ConditionOp",
    "ExecuteRegionOp",
    "ForOp",
    "ForallOp",
    "IfOp",
    "InParallelOp",
    "IndexSwitchOp",
    "ParallelOp",
    "ReduceOp",
    "ReduceReturnOp",
    "WhileOp",
    "YieldOp",
    "trip_count",
]
