"""The part of OpenMP that `-convert-scf-to-openmp` makes: teams of threads, shared loops, and reductions."""

from pyopt.dialects.omp.clauses import Construct
from pyopt.dialects.omp.loops import LoopNestOp, WsloopOp
from pyopt.dialects.omp.parallel import ParallelOp, TerminatorOp
from pyopt.dialects.omp.reductions import DeclareReductionOp, YieldOp

__all__ = ["Construct", "DeclareReductionOp", "LoopNestOp", "ParallelOp", "TerminatorOp", "WsloopOp", "YieldOp"]
