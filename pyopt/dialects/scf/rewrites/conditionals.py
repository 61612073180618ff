"""Simplifies `scf.if`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith
from pyopt.dialects.scf import IfOp, YieldOp
from pyopt.dialects.scf.rewrites.forwarding import channels
from pyopt.ir import Block, Builder, Operation, Region, Value, i1
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds

_FEW_USES = 16


def _negated(condition: Value) -> Value | None:
    """c, for `xori c, true`."""
    op = condition.producer(arith.XOrIOp)
    return op.lhs if op and op.rhs.constant_int == 1 else None


def _only_yields(block: Block | None) -> bool:
    return block is None or block.first is block.last


def _yielded(block: Block | None) -> list[Value]:
    return block.terminator.operands if block else []


def replace_uses_inside(rewriter: Rewriter, region: Region, old: Value, new: Value) -> None:
    for user in _users_inside(region, old):
        user.set_operands([new if value is old else value for value in user.operands])
        rewriter.modified(user)


def _users_inside(region: Region, value: Value) -> list[Operation]:
    if len(value.uses) > _FEW_USES:
        return [op for op in region.walk() if op in value.uses]
    others = (user for user in value.uses if user is not region.parent)
    return [user for user in others if any(user.ancestor_in(block) for block in region.blocks)]


@folds(IfOp)
def negated_condition(op: IfOp) -> Folded:
    """if !c A else B -> if c B else A"""
    condition = _negated(op.condition)
    if condition is None or op.else_block is None:
        return None
    op.condition, op.regions = condition, op.regions[::-1]
    return True


def _aligned_regions(first: Operation | None, second: Operation | None) -> Sequence[Region]:
    """For two ifs on one condition or its negation, the second's regions in the order of the first's."""
    if not isinstance(first, IfOp) or not isinstance(second, IfOp):
        return ()
    if first.condition is second.condition:
        return second.regions
    is_opposite = _negated(second.condition) is first.condition or _negated(first.condition) is second.condition
    return second.regions[::-1] if is_opposite else ()


def _append_regions(own: Region, earlier: Sequence[Value], later: Sequence[Region], rewriter: Rewriter) -> None:
    """Moves regions of other ifs to the end of `own`, where each result so far is what was yielded for it."""
    if not own.blocks:
        Builder(own.insert(Block()), rewriter.loc).insert(YieldOp())
    end = own.entry.terminator
    yielded = dict(zip(earlier, end.operands))
    for region in later:
        assert region.parent is not None
        for op in region.walk():
            if not yielded.keys().isdisjoint(op.operands):
                op.set_operands([yielded.get(value, value) for value in op.operands])
                rewriter.modified(op)
        yielded.update(zip(region.parent.results, rewriter.move_to(end).move_body(region.entry)))
    end.set_operands(yielded.values())


@canonicalizes(IfOp)
def merge_adjacent_ifs(op: IfOp, rewriter: Rewriter) -> bool:
    """if c A else B; if c C else D -> if c {A; C} else {B; D}, and likewise when one condition is negated"""
    first: Operation = op
    while first.prev and _aligned_regions(first.prev, first):
        first = first.prev
    if first is op:
        return False
    # The whole run at once, or the growing list of results would be copied for each.
    run: dict[Operation, Sequence[Region]] = {}
    following = first.next
    while following and (regions := _aligned_regions(first, following)):
        run[following], following = regions, following.next
    for own, *later in zip(first.regions, *run.values()):
        if filled := [region for region in later if region.blocks]:
            _append_regions(own, first.results, filled, rewriter)
    first.set_results([result for each in (first, *run) for result in each.results])
    for each in run:
        each.results = ()
        rewriter.erase(each)
    rewriter.modified(first)
    return True


@canonicalizes(IfOp)
def merge_nested_ifs(op: IfOp, rewriter: Rewriter) -> bool:
    """if a { if b X } -> if (a and b) X, when neither else does any work"""
    inner = op.then_block.first
    if not isinstance(inner, IfOp) or inner.next is not op.then_block.last:
        return False
    if not _only_yields(op.else_block) or not _only_yields(inner.else_block):
        return False
    pairs = list(zip(_yielded(op.then_block), _yielded(op.else_block)))
    if any(x.op is inner and _yielded(inner.else_block)[x.index] is not y for x, y in pairs):
        return False
    both = rewriter(arith.AndIOp(op.condition, inner.condition))
    selected = [None if x.op is inner else rewriter(arith.SelectOp(op.condition, x, y)) for x, y in pairs]
    end = inner.then_block.terminator
    end.set_operands([end.operands[x.index] if x.op is inner else x for x, _ in pairs])
    otherwise = op.else_region.take() if pairs else None
    new = IfOp(both, then_region=inner.then_region.take(), else_region=otherwise, types=op.result_types)
    return rewriter.replace(op, [value or result for value, result in zip(selected, rewriter.insert(new).results)])


@canonicalizes(IfOp)
def condition_known_inside(op: IfOp, rewriter: Rewriter) -> bool:
    """c is true in the first region of `if c`, and false in the second."""
    condition, changed = op.condition, False
    if condition.constant is not None or len(condition.uses) == 1:
        return False
    for truth, region in zip((1, 0), op.regions):
        if _users_inside(region, condition):
            replace_uses_inside(rewriter, region, condition, arith.constant(rewriter, truth, i1))
            changed = True
    return changed


@canonicalizes(IfOp)
def result_to_select(op: IfOp, rewriter: Rewriter) -> bool:
    """if c { yield x } else { yield y } -> select c, x, y, when both come from outside"""
    hoisted = set()
    for result, x, y in zip(op.results, _yielded(op.then_block), _yielded(op.else_block)):
        if x.block is not op.then_block and y.block is not op.else_block:
            rewriter.replace_uses(result, x if x is y else rewriter(arith.SelectOp(op.condition, x, y)))
            hoisted.add(result.index)
    if hoisted:
        channels(op)[0].erase(hoisted, rewriter)
    return bool(hoisted)


@canonicalizes(IfOp)
def empty_else(op: IfOp, rewriter: Rewriter) -> bool:
    """if c A else {} -> if c A"""
    if op.results or op.else_block is None or not _only_yields(op.else_block):
        return False
    op.else_block.erase()
    return True


@canonicalizes(IfOp)
def constant_condition(op: IfOp, rewriter: Rewriter) -> bool:
    """if true A else B -> A"""
    if op.condition.constant_int is None:
        return False
    block = op.then_block if op.condition.constant_int else op.else_block
    return rewriter.replace(op, rewriter.move_body(block) if block else [])


@canonicalizes(IfOp)
def result_is_condition(op: IfOp, rewriter: Rewriter) -> bool:
    """if c { yield true } else { yield false } -> c, and the other way round -> !c"""
    changed = False
    for result, x, y in zip(op.results, _yielded(op.then_block), _yielded(op.else_block)):
        if result.type is i1 and result.uses and {x.constant_int, y.constant_int} == {0, 1}:
            value = op.condition
            if y.constant_int:
                value = rewriter(arith.XOrIOp(value, arith.constant(rewriter, 1, i1)))
            rewriter.replace_uses(result, value)
            changed = True
    return changed
