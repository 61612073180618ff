"""Reorders and merges the arguments and results of a function, and of its calls.

An *order* has, for each new position, the old one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from pyopt.dialects import func
from pyopt.ir import FunctionType, Operation, Symbols, Value
from pyopt.ir.symbols import references

T = TypeVar("T")


def _picked(items: Sequence[T], order: Sequence[int]) -> list[T]:
    return [items[at] for at in order]


def _pick_attributes(op: func.FuncOp | func.CallOp, arguments: Sequence[int], results: Sequence[int]) -> None:
    op.arg_attrs, op.res_attrs = (
        _picked(attrs, order) if attrs and order and max(order) < len(attrs) else None
        for attrs, order in ((op.arg_attrs, arguments), (op.res_attrs, results))
    )


def users_of(function: func.FuncOp, root: Operation) -> list[Operation]:
    """The ops inside `root` that name the function. A script that is about it does not count."""
    symbols = Symbols()
    return [
        op
        for op in root.walk()[1:]
        if op.dialect != "transform" and any(symbols.lookup(op, name) is function for name in references(op))
    ]


def reorder_function(function: func.FuncOp, arguments: Sequence[int], results: Sequence[int]) -> None:
    """An argument that is left out must be unused."""
    inputs, outputs = _picked(function.argument_types, arguments), _picked(function.return_types, results)
    function.function_type = FunctionType(tuple(inputs), tuple(outputs))
    _pick_attributes(function, arguments, results)
    if function.is_declaration:
        return
    function.entry.args = _picked(function.entry.args, arguments)
    for at, argument in enumerate(function.entry.args):
        argument.index = at
    for end in function.returns():
        end.set_operands(_picked(end.operands, results))


def reorder_call(call: func.CallOp, arguments: Sequence[int], results: Sequence[int]) -> None:
    call.set_operands(_picked(call.operands, arguments))
    call.set_results(_picked(call.results, results))
    _pick_attributes(call, arguments, results)


def merge_duplicate_arguments(function: func.FuncOp, call: func.CallOp) -> bool:
    """For a function with a body and no other call. Gives whether the call passed some value twice."""
    first: dict[Value, int] = {}
    for at, value in enumerate(call.operands):
        if first.setdefault(value, at) != at:
            function.entry.args[at].replace_uses(function.entry.args[first[value]])
    if len(first) == len(call.operands):
        return False
    arguments, results = list(first.values()), range(len(call.results))
    reorder_function(function, arguments, results)
    reorder_call(call, arguments, results)
    return True
