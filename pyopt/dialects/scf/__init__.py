"""The scf dialect: loops and conditionals whose bodies are regions."""

from pyopt.dialects.scf.branching import ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp
from pyopt.dialects.scf.loops import ConditionOp, ForOp, WhileOp, trip_count
from pyopt.dialects.scf.parallel import (
    INDEPENDENT,
    ForallOp,
    InParallelOp,
    ParallelOp,
    ReduceOp,
    ReduceReturnOp,
    is_parallel_loop,
)

__all__ = [
    "INDEPENDENT",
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
    "is_parallel_loop",
    "trip_count",
]
