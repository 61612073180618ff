"""What a call does to the buffers of its arguments, and the order in which to find that out."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects import func
from pyopt.ir import Operation, StringAttr, Symbols


class Convention:
    """Unless it says otherwise, a function only reads its tensor arguments and gives each result a new buffer."""

    def __init__(self) -> None:
        self.written: set[int] = set()
        self.unread: set[int] = set()
        self.returned: dict[int, int] = {}
        """For a result that is left in the buffer of an argument, that argument."""


class Conventions:
    """The functions under a root, each after those that it calls."""

    def __init__(self, root: Operation) -> None:
        self.symbols = Symbols()
        self.fixed = {self.symbols.lookup(op, op.value) for op in root.find(func.ConstantOp)}
        """Those that are called before their body is known, or by code that does not know whom it calls."""
        self._known = {function: _declared(function) for function in root.find(func.FuncOp)}
        self.functions = list(self._callees_first())

    def of(self, function: Operation | None) -> Convention:
        return self._known.get(function) or Convention() if isinstance(function, func.FuncOp) else Convention()

    def callee(self, call: Operation) -> func.FuncOp | None:
        found = self.symbols.lookup(call, call.callee) if isinstance(call, func.CallOp) else None
        return found if isinstance(found, func.FuncOp) else None

    def at_call(self, call: Operation) -> Convention:
        return self.of(self.callee(call))

    def _callees(self, function: func.FuncOp) -> Iterator[func.FuncOp]:
        return (callee for call in function.find(func.CallOp) if (callee := self.callee(call)) in self._known)

    def _callees_first(self) -> Iterator[func.FuncOp]:
        is_done: dict[func.FuncOp, bool] = {}
        path: list[tuple[func.FuncOp | None, Iterator[func.FuncOp]]] = [(None, iter(self._known))]
        while path:
            caller, callees = path[-1]
            callee = next(callees, None)
            if callee is None:
                path.pop()
                if caller is not None:
                    is_done[caller] = True
                    yield caller
            elif callee not in is_done:
                is_done[callee] = False
                path.append((callee, self._callees(callee)))
            elif not is_done[callee]:
                self.fixed.add(callee)


def _declared(function: func.FuncOp) -> Convention:
    convention = Convention()
    for at in range(len(function.argument_types)) if function.is_declaration else ():
        access = function.argument_attrs(at).get("bufferization.access")
        if isinstance(access, StringAttr) and "write" in access.text:
            convention.written.add(at)
    return convention
