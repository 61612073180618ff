"""Simplifies affine loops and conditionals."""

from __future__ import annotations

from pyopt.dialects.affine import AffineApplyOp, AffineForOp, AffineIfOp, AffineParallelOp, Applied
from pyopt.dialects.affine.compose import canonical, composed, constant_results, simplest
from pyopt.dialects.affine.ranges import drop_redundant_bounds
from pyopt.ir import AffineMap
from pyopt.ir.affine import Const
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _simplest_bound(bound: Applied, is_min: bool) -> Applied:
    numbers = [number for number in constant_results(bound) if number is not None]
    if len(numbers) == len(bound.map.results):
        return Applied(AffineMap.constant(min(numbers) if is_min else max(numbers)))
    bound = drop_redundant_bounds(simplest(bound), is_min)
    return bound.with_results(dict.fromkeys(bound.map.results))


@folds(AffineForOp)
def simplify_bounds(op: AffineForOp) -> Folded:
    """Each bound is composed, and loses the results that cannot decide it."""
    bounds = _simplest_bound(op.lower_bound, False), _simplest_bound(op.upper_bound, True)
    if bounds == (op.lower_bound, op.upper_bound):
        return None
    op.set_bounds(*bounds)
    return True


@folds(AffineForOp)
def loop_without_work(op: AffineForOp) -> Folded:
    """A loop of no trip gives its inits. One that only yields gives what the last trip would."""
    trips = op.static_trip_count
    if not op.results:
        return None
    only_yields = op.body.first is op.body.last
    if trips == 0 or (only_yields and op.yielded == op.iter_args):
        return op.init_args
    if not only_yields or trips is None or op.induction_variable in op.yielded:
        return None
    if trips > 1 and any(value.block is op.body and value is not arg for value, arg in zip(op.yielded, op.iter_args)):
        return None
    first = dict(zip(op.iter_args, op.init_args))
    return [first.get(value, value) for value in op.yielded]


@folds(AffineParallelOp)
def simplify_parallel_bounds(op: AffineParallelOp) -> Folded:
    """The bounds are composed."""
    bounds = tuple(simplest(each) for each in op.applied_maps())
    if bounds == op.applied_maps():
        return None
    op.set_bounds(*bounds)
    return True


@folds(AffineIfOp)
def simplify_condition(op: AffineIfOp) -> Folded:
    """The constraints are composed."""
    old = op.constraints
    new = canonical(composed(old) if any(value.producer(AffineApplyOp) for value in op.operands) else old)
    if new == old:
        return None
    op.condition, op.inputs = op.condition.with_map(new.map), new.operands
    return True


@canonicalizes(AffineIfOp)
def empty_else(op: AffineIfOp, rewriter: Rewriter) -> bool:
    """if A else {} -> if A"""
    block = op.else_block
    if op.results or block is None or block.first is not block.last:
        return False
    block.erase()
    return True


@canonicalizes(AffineIfOp)
def trivial_condition(op: AffineIfOp, rewriter: Rewriter) -> bool:
    """if (0 == 0) A else B -> A, and if (1 == 0) A else B -> B"""
    condition = op.condition
    if condition.equalities != (True,) or condition.constraints[0] not in (Const(0), Const(1)):
        return False
    block = op.then_block if condition.constraints[0] is Const(0) else op.else_block
    return rewriter.replace(op, rewriter.move_body(block) if block else [])
