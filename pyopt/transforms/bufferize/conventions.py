"""What a call does to the buffers of its arguments, and the order in which to find that out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from pyopt.dialects import func
from pyopt.ir import Operation, StringAttr, Symbols, is_tensor
from pyopt.transforms.bufferize.flow import positions

CALLS = func.CallOp, func.CallIndirectOp

_LIBRARY_READER = re.compile(
    r"(_mlir_ciface_)?(printMemref(Shape|[0-4]d)?|verifyMemRef)(I8|I16|I32|I64|Ind|F16|BF16|F32|F64|C32|C64)"
)


class Convention:
    """Unless it says otherwise, a function only reads its tensor arguments and gives each result a new buffer."""

    def __init__(self) -> None:
        self.written: set[int] = set()
        self.unread: set[int] = set()
        self.returned: dict[int, int] = {}
        """For a result that is left in the buffer of an argument, that argument."""
        self.is_foreign = False
        """Whether the body is out of sight, so that a result may be a view of any argument or of another result."""


class Conventions:
    """The functions under a root, each after those that it calls."""

    def __init__(self, root: Operation) -> None:
        self.symbols = Symbols()
        self.fixed = {self.symbols.lookup(op, op.value) for op in root.find(func.ConstantOp)}
        """Those that are called before their body is known, or by code that does not know whom it calls."""
        self._known = {
            function: _declared(function) if function.is_declaration else Convention()
            for function in root.find(func.FuncOp)
        }
        self.functions = list(self._callees_first())

    def of(self, function: func.FuncOp) -> Convention:
        return self._known[function]

    def callee(self, call: Operation) -> func.FuncOp | None:
        found = self.symbols.lookup(call, call.callee) if isinstance(call, func.CallOp) else None
        return found if isinstance(found, func.FuncOp) and found in self._known else None

    def at_call(self, call: Operation) -> Convention:
        callee = self.callee(call)
        return self.of(callee) if callee else _foreign(positions(call.operands, is_tensor))

    def _callees(self, function: func.FuncOp) -> Iterator[func.FuncOp]:
        return (callee for call in function.find(func.CallOp) if (callee := self.callee(call)))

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


def is_library_reader(function: func.FuncOp) -> bool:
    """Whether this declares a function of MLIR's runner library that prints or compares buffers."""
    return function.is_declaration and _LIBRARY_READER.fullmatch(function.sym_name) is not None


def _foreign(tensors: Iterable[int]) -> Convention:
    convention = Convention()
    convention.written, convention.is_foreign = set(tensors), True
    return convention


def _declared(function: func.FuncOp) -> Convention:
    """An external function reads and writes each tensor, unless `bufferization.access` says less."""
    tensors = [at for at, type in enumerate(function.argument_types) if is_tensor(type)]
    convention = _foreign(tensors)
    for at in tensors:
        given = function.argument_attrs(at).get("bufferization.access")
        access = (
            given.text if isinstance(given, StringAttr) else "read" if is_library_reader(function) else "read-write"
        )
        if "write" not in access:
            convention.written.remove(at)
        if "read" not in access:
            convention.unread.add(at)
    return convention
