"""Gives a slice of a memref a layout that is true.

`linalg.slice` may call its result a plain `memref<?x?xf32>` although the rows are apart. Today that type promises a
row-major buffer, so the slice, and every parameter and result that it flows to, gets dynamic strides instead.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from pyopt.dialects import func, memref
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.shaped.layouts import strides_and_offset, with_strides
from pyopt.dialects.linalg import views
from pyopt.ir import DYNAMIC, Builder, Error, FunctionType, MemRefType, Operation, Value, index
from pyopt.ir.symbols import Symbols


def _widened(type: MemRefType) -> MemRefType:
    return with_strides(type, type.shape, [DYNAMIC] * type.rank, DYNAMIC)


def promises_too_much(op: views.SliceOp) -> bool:
    """Whether the result's type tells an offset or a stride that may be wrong."""
    type = op.result.memref_type
    claimed, base = strides_and_offset(type), strides_and_offset(op.base.memref_type)
    if type.layout is None or claimed.offset != DYNAMIC:
        return True
    kept = [(each, stride) for each, stride in zip(op.indexings, base.strides) if each.type is not index]
    for (indexing, stride), claim in zip(kept, claimed.strides):
        made = indexing.producer(views.RangeOp)
        step = made.step.constant_int if made else None
        if claim != DYNAMIC and (step is None or stride == DYNAMIC or claim != stride * step):
            return True
    return False


class LayoutWidener:
    def __init__(self, root: Operation) -> None:
        self.root = root
        self.callees: dict[func.CallOp, func.FuncOp] = {}
        self.calls: dict[func.FuncOp, list[func.CallOp]] = defaultdict(list)
        self.changed: dict[func.FuncOp, None] = {}

    def widen(self, values: list[Value]) -> None:
        if not values:
            return
        symbols = Symbols()
        for call in self.root.find(func.CallOp):
            callee = symbols.lookup(call, call.callee)
            if isinstance(callee, func.FuncOp) and not callee.is_declaration and self.root.contains(callee):
                self.callees[call] = callee
                self.calls[callee].append(call)
        users: dict[Operation, None] = {}
        while values:
            value = values.pop()
            if value.type is not (wide := _widened(value.memref_type)):
                value.type = wide
                for user in value.uses:
                    values += self._reached(user, value)
                    users[user] = None
        for function in self.changed:
            self._cast_at_boundaries(function)
        for user in users:
            self._require_fit(user)

    def _reached(self, user: Operation, value: Value) -> Iterable[Value]:
        """The values that `user` passes `value` on to."""
        positions = [at for at, operand in enumerate(user.operands) if operand is value]
        if isinstance(user, func.CallOp) and (callee := self.callees.get(user)):
            self.changed[callee] = None
            return [callee.entry.args[at] for at in positions]
        if isinstance(user, func.ReturnOp) and isinstance(function := user.parent_op, func.FuncOp):
            results = list(function.return_types)
            fresh = [at for at in positions if results[at] is not value.type]
            for at in fresh:
                results[at] = value.type
            function.function_type = FunctionType(tuple(function.argument_types), tuple(results))
            self.changed[function] = None
            return [call.results[at] for at in fresh for call in self.calls[function]]
        if isinstance(user, views.SliceOp | memref.CastOp | memref.SubViewOp):
            return [result for result in user.results if isinstance(result.type, MemRefType)]
        return ()

    def _cast_at_boundaries(self, function: func.FuncOp) -> None:
        function.function_type = FunctionType(tuple(function.entry.arg_types), tuple(function.return_types))
        ends = [block.terminator for block in function.body.blocks if isinstance(block.terminator, func.ReturnOp)]
        for ops, types in ((self.calls[function], function.argument_types), (ends, function.return_types)):
            for op in ops:
                op.set_operands([cast_to(Builder(op), value, type) for value, type in zip(op.operands, types)])

    def _require_fit(self, user: Operation) -> None:
        if isinstance(user, views.SliceOp | func.ReturnOp) or user in self.callees:
            return
        passes_on = user.is_terminator or isinstance(user, func.CallOp)
        try:
            user.check()
            user.check_regions()
        except Error:
            passes_on = True
        if passes_on:
            raise user.error(
                "takes a 'linalg.slice' whose type has a layout that may be wrong; "
                "give the slice a type with dynamic strides and offset"
            )
