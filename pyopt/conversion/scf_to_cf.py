"""Turns the regions of scf's ops into blocks and branches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pyopt.define import Op, OpTable
from pyopt.define.interfaces.control_flow import holds_branches
from pyopt.dialects import arith, cf, scf
from pyopt.dialects.cf import Target
from pyopt.ir import Block, Builder, Operation, Region, Value, i64
from pyopt.passes.base import InertOption, Pass
from pyopt.rewrite import Rewriter
from pyopt.transforms.scf.forall_to_for import forall_to_for, parallel_to_for

LOWERINGS: OpTable[Callable[[Any, _Flattener], Sequence[Value]]] = OpTable()

Choice = Callable[[Operation], bool]


class ConvertScfToCf(Pass, name="convert-scf-to-cf"):
    """Lower structured loops and conditionals to blocks and branches."""

    allow_pattern_rollback = InertOption(True, "no rewrite is ever undone", harmless=(True, False))

    def run(self, op: Operation) -> None:
        for inner in op.walk()[1:]:
            if _is_scf(inner) and not may_branch(inner):
                assert inner.parent_op is not None
                raise inner.error(f"cannot become branches inside '{inner.parent_op.name}', which holds only one block")
        lower_to_cf(op)


def _is_scf(op: Operation) -> bool:
    return op.dialect == "scf"


def may_branch(op: Operation, is_lowered: Choice = _is_scf) -> bool:
    """Whether `op` needs no blocks, or the region that it stands in may have many or is itself lowered."""
    owner = op.parent_op
    if not op.regions or op.is_terminator or not isinstance(owner, Op):
        return True
    if is_lowered(owner) and not isinstance(owner, scf.InParallelOp):
        return True
    return holds_branches(owner)


def lower_to_cf(root: Operation, is_lowered: Choice = _is_scf) -> None:
    """`is_lowered` says which of scf's ops are to go."""

    def is_flattened(op: Operation) -> bool:
        return LOWERINGS.find(type(op)) is not None and is_lowered(op)

    rewriter = Rewriter()
    for op in filter(is_lowered, root.walk(children_first=True)[:-1]):
        if isinstance(op, scf.ForallOp):
            forall_to_for(op, rewriter)
        elif isinstance(op, scf.ParallelOp):
            parallel_to_for(op, rewriter)
        elif isinstance(op, scf.IfOp):
            rewriter.fold(op)
    owners = [op for op in root.walk() if op.regions and (op is root or not is_flattened(op))]
    for region in (region for op in owners for region in op.regions):
        if any(is_flattened(op) for block in region.blocks for op in block):
            flattener = _Flattener(is_lowered)
            flattener.add_region(region)
            region.set_blocks(flattener.blocks)


class _Flattener(Builder):
    """Lists the new blocks in order and appends to the last. Each op is moved once, however deep it was."""

    def __init__(self, is_lowered: Choice) -> None:
        super().__init__()
        self.is_lowered = is_lowered
        self.blocks: list[Block] = []

    def start(self, block: Block) -> Block:
        self.blocks.append(block)
        self.move_to(block)
        return block

    def add_region(self, region: Region, end: Block | None = None) -> None:
        """Keeps the region's blocks. Its yields become branches to `end`."""
        for block in region.take().blocks:
            self.add_block(block, end)

    def add_block(self, block: Block, end: Block | None = None) -> None:
        ops = [op.detach() for op in block]
        self.start(block)
        self.add_ops(ops)
        last = self.blocks[-1].last
        if end is not None and isinstance(last, scf.YieldOp):
            self.branch(end, last.operands)
            last.erase()

    def add_ops(self, ops: Sequence[Operation]) -> None:
        outer = self.loc
        for op in ops:
            lowering = LOWERINGS.find(type(op))
            if lowering is None or not self.is_lowered(op):
                self.blocks[-1].insert(op)
                continue
            self.loc = op.loc
            for result, value in zip(op.results, lowering(op, self), strict=True):
                result.replace_uses(value)
            for region in op.regions:
                region.blocks = []
            op.erase()
        self.loc = outer

    def take_terminator(self) -> list[Value]:
        """Erases the last op, and gives its operands."""
        last = self.blocks[-1].terminator
        last.erase()
        return last.operands

    def branch(self, block: Block, values: Sequence[Value] = ()) -> Operation:
        return self.insert(cf.BranchOp.build(block, values))


def _keep_loop_annotations(loop: Operation, back_edge: Operation) -> None:
    back_edge.attrs.update(
        {key: attr for key, attr in loop.attrs.items() if key == cf.ROLLED or str(attr).startswith("#llvm.")}
    )


@LOWERINGS.register(scf.ForOp)
def _lower_for(op: scf.ForOp, out: _Flattener) -> Sequence[Value]:
    """header(i, xs): if i < upper, go to the body, which goes back with i + step; else go on with xs."""
    header, body, end = op.body, Block(), Block()
    ops = [inner.detach() for inner in header]
    out.branch(header, [op.lower_bound, *op.init_args])
    out.start(header)
    in_range = out(arith.CmpIOp(header.args[0], op.upper_bound, predicate="ult" if op.unsigned_cmp else "slt"))
    out.insert(cf.CondBranchOp.build(in_range, Target(body), Target(end)))
    out.start(body)
    out.add_ops(ops)
    carried = out.take_terminator()
    _keep_loop_annotations(op, out.branch(header, [out(arith.AddIOp(header.args[0], op.step)), *carried]))
    out.start(end)
    return header.args[1:]


@LOWERINGS.register(scf.WhileOp)
def _lower_while(op: scf.WhileOp, out: _Flattener) -> Sequence[Value]:
    """An `after` region that only hands its arguments back needs no block."""
    before, after, end = op.before, op.after, Block()
    only_forwards = after.first is after.last and op.yielded == after.args
    out.branch(before, op.inits)
    out.add_block(before)
    condition, *values = out.take_terminator()
    back_edge: Operation = out.insert(
        cf.CondBranchOp.build(condition, Target(before if only_forwards else after, values), Target(end))
    )
    if only_forwards:
        after.terminator.erase()
    else:
        out.add_block(after, before)
        back_edge = out.blocks[-1].terminator
    _keep_loop_annotations(op, back_edge)
    out.start(end)
    return values


@LOWERINGS.register(scf.IfOp)
def _lower_if(op: scf.IfOp, out: _Flattener) -> Sequence[Value]:
    join = Block(op.result_types, op.loc)
    out.insert(cf.CondBranchOp.build(op.condition, Target(op.then_block), Target(op.else_block or join)))
    for region in op.regions:
        out.add_region(region, join)
    out.start(join)
    if op.results:
        rest = Block()
        out.branch(rest)
        out.start(rest)
    return join.args


@LOWERINGS.register(scf.IndexSwitchOp)
def _lower_index_switch(op: scf.IndexSwitchOp, out: _Flattener) -> Sequence[Value]:
    join = Block(op.result_types, op.loc)
    # MLIR compares 32 bits, and so takes 2**32 + 1 for case 1.
    flag = out(arith.IndexCastOp(op.arg, type=i64))
    cases = [(number, Target(region.entry)) for number, region in zip(op.cases, op.case_regions)]
    out.insert(cf.SwitchOp.build(flag, Target(op.default_block), cases))
    for region in (*op.case_regions, op.regions[0]):
        out.add_region(region, join)
    return out.start(join).args


@LOWERINGS.register(scf.ExecuteRegionOp)
def _lower_execute_region(op: scf.ExecuteRegionOp, out: _Flattener) -> Sequence[Value]:
    join = Block(op.result_types, op.loc)
    out.branch(op.region.entry)
    out.add_region(op.region, join)
    return out.start(join).args
