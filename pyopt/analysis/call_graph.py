"""Which functions call which."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pyopt.define import CallableLike, CallLike
from pyopt.ir import Operation, Symbols
from pyopt.ir.symbols import references


class CallOrder(NamedTuple):
    functions: list[CallableLike]
    """Each after those that it calls, as far as cycles allow."""
    reentered: set[CallableLike]
    """Those that are called by one that comes earlier, or by themselves. Every cycle has one."""


class CallGraph:
    """Of the functions inside `root`, as they were when it was made. MLIR: CallGraph."""

    def __init__(self, root: Operation) -> None:
        self.symbols = Symbols()
        ops = root.walk()
        self.calls: dict[CallableLike, list[CallLike]] = {op: [] for op in ops if isinstance(op, CallableLike)}
        """For each function, the calls of it."""
        self._root, self._callees = root, dict[CallLike, CallableLike]()
        self._mentions: Counter[Operation | None] = Counter()
        for op in ops:
            if op.attrs and op is not root:
                self._mentions.update(self.symbols.lookup(op, symbol) for symbol in references(op))
            if isinstance(op, CallLike) and (callee := op.resolve_callee(self.symbols)) in self.calls:
                self._callees[op] = callee
                self.calls[callee].append(op)

    def callee(self, call: Operation) -> CallableLike | None:
        """None for the call of a value, or of a function outside the root."""
        return self._callees.get(call) if isinstance(call, CallLike) else None

    def is_only_called(self, function: CallableLike) -> bool:
        """Whether nothing inside the root names it but calls, so that no value can stand for it."""
        return self._mentions[function] == len(self.calls[function])

    def knows_all_callers(self, function: CallableLike) -> bool:
        return function is not self._root and function.sym_visibility == "private" and self.is_only_called(function)

    def callees_first(self) -> CallOrder:
        return callees_first(self.calls, lambda function: filter(None, map(self.callee, function.walk())))


def callees_first(
    functions: Iterable[CallableLike], callees: Callable[[CallableLike], Iterable[CallableLike]]
) -> CallOrder:
    """A depth-first search without recursion, as a chain of calls may be long."""
    order = CallOrder([], set())
    is_done: dict[CallableLike, bool] = {}
    path: list[tuple[CallableLike | None, Iterator[CallableLike]]] = [(None, iter(functions))]
    while path:
        function, remaining = path[-1]
        callee = next(remaining, None)
        if callee is None:
            path.pop()
            if function is not None:
                is_done[function] = True
                order.functions.append(function)
        elif callee not in is_done:
            is_done[callee] = False
            path.append((callee, iter(callees(callee))))
        elif not is_done[callee]:
            order.reentered.add(callee)
    return order
