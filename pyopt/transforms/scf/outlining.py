"""Moves an op into a function of its own."""

from __future__ import annotations

from pyopt.dialects import arith, func, scf
from pyopt.ir import Block, FunctionType, Operation, Symbols, Value, index
from pyopt.ir.symbols import nearest_table
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import Obstacle


def outline(op: Operation, name: str, symbols: Symbols, rewriter: Rewriter) -> tuple[func.FuncOp, func.CallOp]:
    """What it uses from outside becomes arguments. The name gets a suffix if it is taken.

    A constant index is also copied into the function, so that bounds and sizes stay known.
    """
    caller = op.enclosing(func.FuncOp)
    if caller is None or nearest_table(caller) is None or op.is_terminator or not op.regions:
        raise Obstacle("only an op with regions, inside a function of a module, can be outlined")
    used = (value for each in op.walk(children_first=True) for value in each.operands)
    arguments = [value for value in dict.fromkeys(used) if not op.defines(value)]
    body = Block((value.type for value in arguments), op.loc)
    signature = FunctionType(tuple(body.arg_types), tuple(op.result_types))
    function = func.FuncOp(sym_name=name, function_type=signature, body=body, loc=op.loc)
    callee = symbols.insert(caller, function)
    function.move_before(caller)
    mapping: dict[Value, Value] = dict(zip(arguments, body.args))
    rewriter.move_to(op).move_to(body)
    for value in reversed(arguments):
        if value.producer(arith.ConstantOp) and value.op and value.type is index:
            rewriter.clone(value.op, mapping)
    rewriter.insert(func.ReturnOp(rewriter.clone(op, mapping).results))
    # As in MLIR, the call stands in a region of its own.
    wrapper = rewriter.move_to(op).insert(scf.ExecuteRegionOp(region=Block(), types=op.result_types))
    call = rewriter.move_to(wrapper.region.entry).insert(func.CallOp(arguments, callee=callee, types=op.result_types))
    rewriter.insert(scf.YieldOp(call.results))
    rewriter.replace(op, wrapper)
    return function, call
