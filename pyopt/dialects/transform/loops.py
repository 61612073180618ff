"""Ops that rewrite loops, conditionals and index arithmetic."""

from __future__ import annotations

from pyopt.define import BOOL_ATTR, DENSE_I64, STRING_ATTR, Flag, Int, Operand, Operands, Property, Result, Results
from pyopt.dialects.transform.base import SIGNATURE, Replacing, Rewriting, TransformOp
from pyopt.dialects.transform.types import OPS, handle_to
from pyopt.ir import i64

_ON_TARGET = "$target attr-dict `:` type($target)"


class LoopPeelOp(Rewriting, name="transform.loop.peel"):
    """Splits off the last, partial trip of each loop, or the first trip."""

    target = Operand(handle_to("scf.for"))
    peel_front = Property(BOOL_ATTR, default=False)
    fail_if_already_divisible = Property(BOOL_ATTR, default=False)
    peeled_loop = Result(OPS)
    remainder_loop = Result(OPS)

    format = f"$target {SIGNATURE}"


class LoopUnrollOp(Rewriting, name="transform.loop.unroll"):
    """Makes each trip of a loop do the work of `factor` trips."""

    factor = Property(Int(i64, minimum=1))

    format = _ON_TARGET


class ForallToForOp(Rewriting, name="transform.loop.forall_to_for"):
    """Turns the one `scf.forall` into a nest of `scf.for`, and gives each loop."""

    loops = Results(OPS)

    format = f"$target {SIGNATURE}"


class ForallToParallelOp(Rewriting, name="transform.loop.forall_to_parallel"):
    """Turns the one `scf.forall`, which must be on buffers, into an `scf.parallel`."""

    transformed = Results(OPS)

    format = f"$target {SIGNATURE}"


class ParallelForToNestedForOps(Rewriting, name="transform.loop.parallel_for_to_nested_fors"):
    """Turns the one `scf.parallel` into a nest of `scf.for`, and gives the outermost."""

    transformed = Results(OPS)

    format = f"$target {SIGNATURE}"


class LoopUnrollAndJamOp(Rewriting, name="transform.loop.unroll_and_jam"):
    """Unrolls each loop, and merges the copies of the loops inside it."""

    factor = Property(Int(i64, minimum=1))

    format = _ON_TARGET


class LoopCoalesceOp(Replacing, name="transform.loop.coalesce"):
    """Makes one loop of the perfect nest that each loop begins."""


class LoopFuseSiblingOp(Rewriting, name="transform.loop.fuse_sibling"):
    """Moves the body of a loop to the start of another with the same bounds."""

    source = Operand(OPS)
    fused_loop = Result(OPS)

    consumes = ("target", "source")
    format = f"$target `into` $source {SIGNATURE}"


class LoopOutlineOp(Rewriting, name="transform.loop.outline"):
    """Moves each op into a new function, and calls that."""

    func_name = Property(STRING_ATTR)
    function = Result(OPS)
    call = Result(OPS)

    format = f"$target {SIGNATURE}"


class LoopPipelineOp(Replacing, name="transform.loop.pipeline"):
    """Starts the vector reads of each loop some trips before they are used."""

    target = Operand(handle_to("scf.for"))
    iteration_interval = Property(Int(i64, minimum=1), default=1)
    read_latency = Property(Int(i64, minimum=0), default=10)


class LoopPromoteIfOneIterationOp(Rewriting, name="transform.loop.promote_if_one_iteration"):
    """Replaces each loop that has exactly one trip by its body."""

    format = _ON_TARGET


class HoistLoopInvariantSubsetsOp(TransformOp, name="transform.loop.hoist_loop_invariant_subsets"):
    """Makes each loop carry a part of a tensor that every trip takes out and puts back."""

    target = Operand(OPS)

    format = _ON_TARGET


class TakeAssumedBranchOp(TransformOp, name="transform.scf.take_assumed_branch"):
    """Replaces each `scf.if` by one of its branches, which the script promises is the one that runs."""

    target = Operand(OPS)
    take_else_branch = Flag()

    format = f"$target (`take_else_branch` $take_else_branch^)? {SIGNATURE}"


class SimplifyBoundedAffineOpsOp(Rewriting, name="transform.affine.simplify_bounded_affine_ops"):
    """Decides each `affine.min` and `affine.max`, given the least and the greatest value of some indices."""

    bounded_values = Operands(OPS)
    lower_bounds = Property(DENSE_I64)
    upper_bounds = Property(DENSE_I64)

    format = (
        "$target `with` `[` ($bounded_values^ `:` type($bounded_values))? `]` "
        "`within` $lower_bounds `and` $upper_bounds attr-dict `:` type($target)"
    )

    def verify(self) -> None:
        if not len(self.bounded_values) == len(self.lower_bounds) == len(self.upper_bounds):
            raise self.error("expects a lower and an upper bound for each bounded value")


class SimplifyMinMaxAffineOpsOp(Rewriting, name="transform.affine.simplify_min_max_affine_ops"):
    """Drops the results of each `affine.min` and `affine.max` that can never decide it."""

    format = _ON_TARGET
