"""Reductions that remove ops, regions and blocks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.define import Branch
from pyopt.dialects import cf
from pyopt.ir import Builder, Operation, Value
from pyopt.ir.symbols import symbol_name
from pyopt.reduce.reductions import Reduction, StandIns, is_erased
from pyopt.rewrite import Rewriter
from pyopt.rewrite.regions import erase_unreachable_blocks


def _symbols(module: Operation) -> list[Operation]:
    return [op for op in module.walk()[1:] if symbol_name(op) is not None]


def _inner_ops(module: Operation) -> list[Operation]:
    """Users first, so that what they alone needed is unused by its turn."""
    return [op for op in reversed(module.walk()[1:]) if not op.is_terminator and symbol_name(op) is None]


def _erase(ops: Sequence[Operation], stand_ins: StandIns) -> None:
    for op in ops:
        if not is_erased(op):
            stand_ins.replace(op.results, op.block)
            op.erase()


def _keep_alive(values: Iterable[Value], stand_ins: StandIns) -> None:
    """Returns those that have lost their last use, so that no pass drops them and a wrong one still shows."""
    for value in dict.fromkeys(values):
        maker = value.op
        if maker and not value.uses and not is_erased(maker) and not maker.is_constant:
            function = stand_ins.function_around(maker.block)
            if function and function.body.blocks == [maker.block]:
                for end in function.returns():
                    end.set_operands([*end.operands, value])


def _erase_for_arguments(module: Operation, ops: Sequence[Operation]) -> None:
    stand_ins = StandIns(module)
    used = [value for op in ops for inner in op.walk() for value in inner.operands]
    _erase(ops, stand_ins)
    _keep_alive(used, stand_ins)
    stand_ins.finish()


def _erase_for_zeros(module: Operation, ops: Sequence[Operation]) -> None:
    stand_ins = StandIns(module, may_add_arguments=False)
    _erase(ops, stand_ins)
    stand_ins.finish()


def _not_stand_ins(module: Operation) -> list[Operation]:
    return [op for op in _inner_ops(module) if not op.is_constant or op.is_unused]


def _like(result: Value, op: Operation) -> list[Value]:
    return [value for value in op.operands if value.type is result.type]


def _passing_on(module: Operation) -> list[Operation]:
    return [op for op in _inner_ops(module) if op.results and all(_like(result, op) for result in op.results)]


def _bypass(ops: Sequence[Operation], which: int) -> None:
    for op in ops:
        if not is_erased(op):
            for result in op.results:
                result.replace_uses(_like(result, op)[which])
            op.erase()


def _bodies(module: Operation) -> list[tuple[Operation, int]]:
    holders = [op for op in module.walk()[1:] if op.is_symbol_table or symbol_name(op) is None]
    return [(op, at) for op in holders for at, region in enumerate(op.regions) if len(region.blocks) == 1]


def _unwrap(module: Operation, bodies: Sequence[tuple[Operation, int]]) -> None:
    """Puts the ops of a region in the place of its owner. What it yields takes the results' place, or is returned."""
    stand_ins = StandIns(module)
    for op, at in bodies:
        if is_erased(op):
            continue
        body, place = op.regions[at].entry, op.block
        end = body.last if body.last and body.last.is_terminator else None
        for inner in body:
            if inner is not end:
                inner.move_before(op)
        stand_ins.replace(body.args, place)
        yielded = end.operands if end else []
        if [value.type for value in yielded] == op.result_types:
            for result, value in zip(op.results, yielded):
                result.replace_uses(value)
        _erase([op], stand_ins)
        _keep_alive(yielded, stand_ins)
    stand_ins.finish()


def _edges(module: Operation) -> list[tuple[Branch, int]]:
    branches = [op for op in module.find(Branch) if len(op.successors) > 1 or _is_only_way_in(op, 0)]
    return [(op, at) for op in branches for at in range(len(op.successors))]


def _is_only_way_in(branch: Branch, at: int) -> bool:
    return branch.successors[at].predecessors == [branch.block] and branch.successors[at] is not branch.block


def _follow(module: Operation, edges: Sequence[tuple[Branch, int]]) -> None:
    """Makes a branch take one edge always, or else joins the two blocks of its only edge."""
    for branch, at in edges:
        if is_erased(branch):
            continue
        block, target, values = branch.block, branch.successors[at], branch.successor_operands(at)
        if len(branch.successors) > 1:
            Builder(branch).insert(cf.BranchOp.create(values, successors=[target]))
        else:
            for argument, value in zip(target.args, values):
                argument.replace_uses(value)
            for op in target:
                op.move_before(branch)
        branch.erase()
        assert block.parent is not None
        erase_unreachable_blocks(block.parent, Rewriter())


SYMBOLS = Reduction("functions", _symbols, _erase_for_zeros)
OPS = (
    Reduction("ops", _inner_ops, _erase_for_arguments),
    Reduction("ops", _not_stand_ins, _erase_for_zeros),
    Reduction("ops", _passing_on, lambda module, ops: _bypass(ops, 0)),
    Reduction("ops", _passing_on, lambda module, ops: _bypass(ops, -1)),
)
REGIONS = (Reduction("regions", _bodies, _unwrap), Reduction("branches", _edges, _follow))
