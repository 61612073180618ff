"""Simplifies `scf.for` and `scf.while`."""

from __future__ import annotations

from pyopt.define import DestinationStyle
from pyopt.dialects import arith, tensor
from pyopt.dialects.scf import ForOp, IfOp, WhileOp
from pyopt.dialects.scf.rewrites.conditionals import replace_uses_inside
from pyopt.dialects.tensor.casts import preserves_static_information
from pyopt.ir import Type, Value, i1
from pyopt.rewrite import Rewriter, canonicalizes


@canonicalizes(ForOp)
def trivial_loop(op: ForOp, rewriter: Rewriter) -> bool:
    """A loop of no trip is its inits, one of one trip its body, and one that only yields outer values those values."""
    trips = op.static_trip_count
    if trips is None:
        return False
    if trips == 0:
        return rewriter.replace(op, op.init_args)
    if trips == 1:
        return rewriter.replace(op, rewriter.move_body(op.body, [op.lower_bound, *op.init_args]))
    only_yields = op.body.first is op.body.last and all(value.block is not op.body for value in op.yielded)
    return only_yields and rewriter.replace(op, op.yielded)


def _keeps_shape(loop: ForOp, at: int, type: Type | None = None) -> bool:
    """Whether each trip yields a tensor of the shape that it got, or one known to have the shape of `type`."""
    pending, seen = [loop.yielded[at]], {loop.iter_args[at]}
    while pending:
        value = pending.pop()
        if value in seen or (type and preserves_static_information(type, value.type)):
            continue
        seen.add(value)
        op = value.op
        if isinstance(op, tensor.CastOp):
            pending.append(op.source)
        elif isinstance(op, DestinationStyle):
            pending.append(op.tied_init(value))
        elif isinstance(op, IfOp):
            pending += [region.entry.terminator.operands[value.index] for region in op.regions]
        elif isinstance(op, ForOp) and _keeps_shape(op, value.index):
            pending.append(op.init_args[value.index])
        else:
            return False
    return True


def retype(value: Value, type: Type, rewriter: Rewriter) -> Value:
    """Gives a result or an argument a more static type. Its users get a cast back, made at the insertion point."""
    cast = rewriter.insert(tensor.CastOp(value, type=value.type))
    rewriter.replace_uses(value, cast.result, lambda user: user is not cast)
    value.type = type
    return cast.result


@canonicalizes(ForOp)
def for_of_cast(op: ForOp, rewriter: Rewriter) -> bool:
    """for iter_args(cast t) -> cast(for iter_args(t)), when t is more static and no trip changes the shape"""
    for at, (init, result) in enumerate(zip(op.init_args, op.results)):
        cast = init.producer(tensor.CastOp)
        if cast is None or cast.source.type is init.type or not result.has_one_use:
            continue
        type = cast.source.type
        if preserves_static_information(init.type, type) and _keeps_shape(op, at, type):
            op.set_operand(op.operand_span("init_args")[at], cast.source)
            rewriter.modified(cast)
            retype(op.iter_args[at], type, rewriter.move_to_start(op.body))
            end = op.body.terminator
            end.set_operand(at, rewriter.move_to(end)(tensor.CastOp(end.operands[at], type=type)))
            retype(result, type, rewriter.move_after(op))
            return True
    return False


@canonicalizes(WhileOp)
def condition_true_in_body(op: WhileOp, rewriter: Rewriter) -> bool:
    """A condition that is handed to the second region is true there."""
    end = op.condition_op
    known = [arg for value, arg in zip(end.args, op.after.args) if value is end.condition and arg.uses]
    for arg in known:
        rewriter.replace_uses(arg, arith.constant(rewriter, 1, i1))
    return bool(known)


@canonicalizes(WhileOp)
def comparison_known_in_body(op: WhileOp, rewriter: Rewriter) -> bool:
    """After `condition(x < y) x`, the second region's x < y is true and its x >= y is false."""
    end, changed = op.condition_op, False
    test = end.condition.producer(arith.CmpIOp)
    if test is None:
        return False
    outcomes = {test.predicate: 1, arith.inverted_predicate(test.predicate): 0}
    for value, arg in zip(end.args, op.after.args):
        same = [[arg, test.rhs]] * (value is test.lhs) + [[test.lhs, arg]] * (value is test.rhs)
        for user in arg.users if same else ():
            if isinstance(user, arith.CmpIOp) and user.operands in same and user.predicate in outcomes:
                changed = rewriter.replace(user, arith.constant(rewriter, outcomes[user.predicate], i1))
    return changed


@canonicalizes(WhileOp)
def align_forwarded_arguments(op: WhileOp, rewriter: Rewriter) -> bool:
    """A condition that hands on just the first region's arguments does so in their order."""
    end, args = op.condition_op, op.before.args
    if end.args == args or len(end.args) != len(args) or set(end.args) != set(args):
        return False
    position = {value: at for at, value in enumerate(end.args)}
    end.args = args
    op.after.args = [op.after.args[position[arg]] for arg in args]
    for at, arg in enumerate(op.after.args):
        arg.index = at
    op.set_results([op.results[position[arg]] for arg in args])
    return True


@canonicalizes(WhileOp)
def move_if_into_body(op: WhileOp, rewriter: Rewriter) -> bool:
    """while { if c A; condition(c) } do B -> while { condition(c) } do { A; B }"""
    end = op.condition_op
    branch = end.prev
    if not isinstance(branch, IfOp) or branch.condition is not end.condition:
        return False
    otherwise = branch.else_block
    if otherwise and otherwise.first is not otherwise.last:
        return False
    forwarded = list(end.args)
    needed = [value for value in branch.then_region.captures() if value.block is op.before]
    for value in needed:
        replace_uses_inside(rewriter, branch.then_region, value, op.after.add_argument(value.type, value.loc))
    end.args = forwarded + needed
    op.set_results([*op.results, *(Value(value.type) for value in needed)])
    if_true = rewriter.move_to_start(op.after).move_body(branch.then_block)
    for value, arg in zip(forwarded, op.after.args):
        if value.op is branch:
            rewriter.replace_uses(arg, if_true[value.index])
    return rewriter.replace(branch, otherwise.terminator.operands if otherwise else [])
