"""How the body of a function takes the place of one call. MLIR: InliningUtils."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import CallableLike, CallLike, DependsOnScope, InliningHost, NeverReturns, ReturnLike
from pyopt.define.registry import find_op
from pyopt.ir import Block, Builder, Error, Operation, Region, Symbols, Value
from pyopt.ir.locations import CallSiteLocation


def inline_call(call: CallLike, callee: CallableLike) -> list[Operation] | None:
    """Gives the ops that took the place of the call, or None if they could not stand there."""
    host, region = call.parent_op, call.block.parent
    assert host is not None and region is not None
    is_straight = len(callee.regions[0].blocks) == 1 and isinstance(callee.entry.terminator, ReturnLike)
    if not _can_host(host, callee.regions[0], is_straight) or not _accepts(callee.entry, call.call_arguments):
        return None
    body = callee.regions[0].clone()
    ops = body.walk()
    for op in ops:
        op.loc = CallSiteLocation(op.loc.resolve(), call.loc.resolve())
    for arg, value in zip(body.entry.args, call.call_arguments):
        arg.replace_uses(value)
    if is_straight:
        results = _splice_block(body.entry, call)
        if not host.is_isolated and not _settle(ops[:-1]):
            for op in reversed(ops):
                op.erase()
            return None
    else:
        results = _splice_blocks(body, call, region)
    for result, value in zip(call.results, results):
        result.replace_uses(value)
    call.erase()
    return ops


def _can_host(host: Operation, body: Region, is_straight: bool) -> bool:
    if not isinstance(host, InliningHost):
        return False
    if not is_straight and not (host.takes_several_blocks and all(map(_can_go_on, body.blocks))):
        return False
    return host.can_host(body) and all(
        op.can_inline_into(host) if isinstance(op, DependsOnScope) else op.is_registered for op in body.walk()
    )


def _can_go_on(block: Block) -> bool:
    """Whether a block of the callee can end in the caller too."""
    end = block.terminator
    return bool(end.branch_name if isinstance(end, ReturnLike) else end.successors or isinstance(end, NeverReturns))


def _accepts(entry: Block, values: Sequence[Value]) -> bool:
    """Whether the users of the arguments could take `values` instead. Some ops mind what defines an operand."""
    given = dict(zip(entry.args, values))
    for user in dict.fromkeys(user for arg in entry.args for user in arg.uses):
        if not user.regions and not user.is_terminator:
            trial = Builder(user).insert(user.clone({old: given[old] for old in user.operands if old in given}))
            try:
                trial.check()
            except Error:
                return False
            finally:
                trial.erase()
    return True


def _settle(ops: list[Operation]) -> bool:
    """Gives whether all ops are valid where they now stand."""
    symbols = Symbols()
    try:
        for op in ops:
            if isinstance(op, DependsOnScope):
                op.settle_in(symbols)
    except Error:
        return False
    return True


def _splice_block(block: Block, call: Operation) -> list[Value]:
    *ops, terminator = block
    for op in ops:
        op.move_before(call)
    terminator.erase()
    return terminator.operands


def _splice_blocks(body: Region, call: Operation, region: Region) -> list[Value]:
    """The entry's ops join the caller's block, and each return becomes a branch to the rest of that block."""
    head = call.block
    rest = head.split(call)
    results = [rest.add_argument(type, call.loc) for type in call.result_types]
    for block in body.blocks:
        if isinstance(last := block.terminator, ReturnLike):
            branch = find_op(last.branch_name or "")
            assert branch is not None
            Builder(last).insert(branch.create(last.operands, successors=[rest]))
            last.erase()
    for op in body.entry:
        head.insert(op.detach())
    for block in reversed(body.blocks[1:]):
        region.insert(block, after=head)
    return results
