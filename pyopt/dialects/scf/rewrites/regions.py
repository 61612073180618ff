"""Inlines regions that are sure to run once."""

from __future__ import annotations

from pyopt.dialects import cf
from pyopt.dialects.common.functions import FunctionLike
from pyopt.dialects.scf import ExecuteRegionOp, IndexSwitchOp, YieldOp
from pyopt.rewrite import Rewriter, canonicalizes


@canonicalizes(IndexSwitchOp)
def constant_case(op: IndexSwitchOp, rewriter: Rewriter) -> bool:
    """index_switch 2 case 2 A ... -> A"""
    number = op.arg.constant_int
    return number is not None and rewriter.replace(op, rewriter.move_body(op.block_for(number)))


@canonicalizes(ExecuteRegionOp)
def inline_one_block(op: ExecuteRegionOp, rewriter: Rewriter) -> bool:
    """execute_region { A } -> A"""
    if op.no_inline or len(op.region.blocks) > 1 or not isinstance(op.region.entry.last, YieldOp):
        return False
    return rewriter.replace(op, rewriter.move_body(op.region.entry))


@canonicalizes(ExecuteRegionOp)
def inline_blocks(op: ExecuteRegionOp, rewriter: Rewriter) -> bool:
    """The blocks join those of the region around, if that may have many. Each yield branches to what followed."""
    if op.no_inline or not isinstance(op.parent_op, FunctionLike | ExecuteRegionOp):
        return False
    start, outer = op.block, op.block.parent
    assert outer is not None
    rest = start.split(op.next)
    for end in op.yields:
        rewriter.move_to(end).replace(end, cf.BranchOp.build(rest, end.operands))
    blocks, at = op.region.take().blocks, outer.blocks.index(rest)
    outer.blocks[at:at] = blocks
    for block in blocks:
        block.parent = outer
    rewriter.move_to(op).insert(cf.BranchOp.build(blocks[0]))
    return rewriter.replace(op, [rest.add_argument(type, op.loc) for type in op.result_types])
