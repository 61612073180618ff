"""Simplifies branches."""

from __future__ import annotations

from itertools import zip_longest
from typing import TypeGuard

from pyopt.dialects import arith
from pyopt.dialects.cf.ops import AssertOp, BranchOp, CondBranchOp, Jump, SwitchOp, Target
from pyopt.ir import Block, Operation, i1
from pyopt.rewrite import Rewriter, canonicalizes


def _only_entrance(block: Block) -> Operation | None:
    """The branch with the one edge that leads to a block."""
    if len(block.uses) != 1:
        return None
    ((branch, edges),) = block.uses.items()
    return branch if edges == 1 else None


def _jump(op: Jump, rewriter: Rewriter, target: Target) -> bool:
    return rewriter.replace(op, BranchOp.build(*target))


def _leads_into_cycle(block: Block) -> bool:
    seen = set()
    while block not in seen and isinstance(block.last, BranchOp):
        seen.add(block)
        block = block.last.dest
    return block in seen


def _past_empty_block(target: Target) -> Target:
    """Where a block that does nothing but branch leads to. Any other target stays."""
    block, branch = target.block, target.block.first
    if not isinstance(branch, BranchOp) or any(user is not branch for arg in block.args for user in arg.uses):
        return target
    if _leads_into_cycle(block):
        return target
    passed = dict(zip(block.args, target.values))
    return Target(branch.dest, [passed.get(value, value) for value in branch.operands])


@canonicalizes(AssertOp)
def assert_of_true(op: AssertOp, rewriter: Rewriter) -> bool:
    """assert true -> nothing"""
    return op.arg.constant_int == 1 and rewriter.erase(op)


def _can_merge(op: Operation | None) -> TypeGuard[BranchOp]:
    if not isinstance(op, BranchOp) or op.dest is op.parent or _only_entrance(op.dest) is None:
        return False
    return all(value.op or value.block is not op.dest for value in op.operands)


@canonicalizes(BranchOp)
def merge_with_successor(op: BranchOp, rewriter: Rewriter) -> bool:
    """br ^b -> the ops of ^b, when nothing else goes there"""
    if not _can_merge(op):
        return False
    # A chain is merged from its start, or the other patterns would look through it once for each link.
    start = op
    while _can_merge(earlier := _only_entrance(start.block)) and earlier is not op:
        start = earlier
    block = start.block
    while _can_merge(branch := block.last):
        block = _merge(branch, rewriter)
    return True


def _merge(branch: BranchOp, rewriter: Rewriter) -> Block:
    """Gives the block that is left. The ops of the shorter one move, so that no op moves often."""
    first, second = branch.block, branch.dest
    for arg, value in zip(second.args, branch.operands):
        rewriter.replace_uses(arg, value)
    second.erase_arguments(range(len(second.args)))
    rewriter.erase(branch)
    if not _is_shorter(first, second):
        rewriter.move_to(first).move_block(second)
        second.erase()
        return first
    assert second.first is not None
    entrances = list(first.uses)
    second.take_place_of(first)
    rewriter.move_to(second.first).move_block(first)
    for op in (*entrances, second.terminator):
        rewriter.modified(op)
    return second


def _is_shorter(block: Block, other: Block) -> bool:
    """Counts no further than the shorter of the two."""
    return next((op is None for op, twin in zip_longest(block, other) if op is None or twin is None), False)


@canonicalizes(BranchOp)
def branch_past_empty_block(op: BranchOp, rewriter: Rewriter) -> bool:
    """br ^b, ^b: br ^c -> br ^c"""
    target = _past_empty_block(op.target(0))
    return target.block is not op.dest and _jump(op, rewriter, target)


@canonicalizes(CondBranchOp)
def constant_condition(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """cond_br true, ^a, ^b -> br ^a"""
    condition = op.condition.constant_int
    return condition is not None and _jump(op, rewriter, op.target(0 if condition else 1))


@canonicalizes(CondBranchOp)
def conditional_past_empty_blocks(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """cond_br c, ^a, ^b, ^a: br ^d -> cond_br c, ^d, ^b"""
    if_true, if_false = map(_past_empty_block, op.targets)
    if (if_true.block, if_false.block) == op.successors:
        return False
    new = CondBranchOp.build(op.condition, if_true, if_false)
    new.branch_weights = op.branch_weights
    return rewriter.replace(op, new)


@canonicalizes(CondBranchOp)
def same_successors(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """cond_br c, ^a(x), ^a(y) -> br ^a(select c, x, y). A select is worth it only if the blocks can then merge."""
    if_true, if_false = op.targets
    if if_true.block is not if_false.block or (if_true != if_false and len(if_true.block.uses) > 1):
        return False
    pairs = zip(if_true.values, if_false.values)
    values = [x if x is y else rewriter(arith.SelectOp(op.condition, x, y)) for x, y in pairs]
    return _jump(op, rewriter, Target(if_true.block, values))


def _earlier_test(op: CondBranchOp | SwitchOp) -> Operation | None:
    """The branch of the same kind, on the same value, that is the only way to `op`."""
    earlier = _only_entrance(op.block)
    return earlier if earlier and type(earlier) is type(op) and earlier.operands[0] is op.operands[0] else None


@canonicalizes(CondBranchOp)
def repeated_condition(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """cond_br c, ^a, _, ^a: cond_br c, ^b, _ -> ^a: br ^b"""
    earlier = _earlier_test(op)
    return earlier is not None and _jump(op, rewriter, op.target(earlier.successors.index(op.block)))


@canonicalizes(CondBranchOp)
def condition_known_in_successor(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """In a block that only one side of `cond_br c` leads to, c is a constant."""
    condition, changed = op.condition, False
    for truth, block in zip((1, 0), op.successors):
        if len(condition.uses) > 1 and _only_entrance(block):
            users = [user for user in block if user in condition.uses]
            if users:
                constant = arith.constant(rewriter, truth, i1)
                for user in users:
                    user.set_operands(constant if value is condition else value for value in user.operands)
                    rewriter.modified(user)
                changed = True
    return changed


@canonicalizes(CondBranchOp)
def unreachable_side(op: CondBranchOp, rewriter: Rewriter) -> bool:
    """cond_br c, ^a, ^b, ^a: ub.unreachable -> br ^b"""
    for at, block in enumerate(op.successors):
        if block.first is not None and block.first.name == "ub.unreachable":
            return _jump(op, rewriter, op.target(1 - at))
    return False


def _with_cases(op: SwitchOp, rewriter: Rewriter, default: Target, cases: list[tuple[int, Target]]) -> bool:
    changed = default != op.target(0) or cases != op.cases
    return changed and rewriter.replace(op, SwitchOp.build(op.flag, default, cases))


@canonicalizes(SwitchOp)
def cases_like_default(op: SwitchOp, rewriter: Rewriter) -> bool:
    """A case that goes where the default does is dropped, and a switch without cases is a br."""
    default, cases = op.target(0), op.cases
    if not cases:
        return _jump(op, rewriter, default)
    first: dict[int, Target] = {}
    kept = [(number, target) for number, target in cases if first.setdefault(number, target) != default]
    return _with_cases(op, rewriter, default, kept)


@canonicalizes(SwitchOp)
def constant_flag(op: SwitchOp, rewriter: Rewriter) -> bool:
    """switch 2, [2: ^a, ...] -> br ^a"""
    flag = op.flag.constant_int
    return flag is not None and _jump(op, rewriter, op.target_for(flag))


@canonicalizes(SwitchOp)
def switch_past_empty_blocks(op: SwitchOp, rewriter: Rewriter) -> bool:
    """switch x, [2: ^a], ^a: br ^b -> switch x, [2: ^b]"""
    cases = [(number, _past_empty_block(target)) for number, target in op.cases]
    return _with_cases(op, rewriter, _past_empty_block(op.target(0)), cases)


@canonicalizes(SwitchOp)
def repeated_flag(op: SwitchOp, rewriter: Rewriter) -> bool:
    """After a case of a switch on the same flag, the flag is known. After its default, its cases are ruled out."""
    earlier = _earlier_test(op)
    if not isinstance(earlier, SwitchOp):
        return False
    for number, target in earlier.cases:
        if target.block is op.parent:
            return _jump(op, rewriter, op.target_for(number))
    ruled_out = {number for number, _ in earlier.cases}
    return _with_cases(op, rewriter, op.target(0), [case for case in op.cases if case[0] not in ruled_out])
