"""Canonicalizations of the func dialect."""

from pyopt.dialects.func.ops import CallIndirectOp, CallOp
from pyopt.ir import SymbolRef
from pyopt.rewrite import Rewriter, canonicalizes


@canonicalizes(CallIndirectOp)
def call_of_constant(op: CallIndirectOp, rewriter: Rewriter) -> bool:
    """call_indirect(constant @f)(args) -> call @f(args)"""
    callee = op.callee.constant
    return isinstance(callee, SymbolRef) and rewriter.replace(
        op, CallOp(op.arguments, callee=callee, types=op.result_types)
    )
