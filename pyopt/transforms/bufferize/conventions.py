"""What a call does to the buffers of its arguments, and the order in which to find that out."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pyopt.analysis.call_graph import CallGraph
from pyopt.define import CallLike
from pyopt.dialects import func
from pyopt.ir import Operation, StringAttr, is_tensor
from pyopt.transforms.bufferize.flow import positions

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

    def shifted(self, by: int) -> Convention:
        if not by:
            return self
        moved = Convention()
        moved.written, moved.unread = {at + by for at in self.written}, {at + by for at in self.unread}
        moved.returned, moved.is_foreign = {result: at + by for result, at in self.returned.items()}, self.is_foreign
        return moved


class Conventions:
    """The functions under a root, each after those that it calls."""

    def __init__(self, root: Operation) -> None:
        self._graph = CallGraph(root)
        self.symbols = self._graph.symbols
        self._known = {
            function: _declared(function) if function.is_declaration else Convention()
            for function in root.find(func.FuncOp)
        }
        order = self._graph.callees_first()
        self.functions = [function for function in order.functions if isinstance(function, func.FuncOp)]
        self.fixed = order.reentered | {self.symbols.lookup(op, op.value) for op in root.find(func.ConstantOp)}
        """Those that are called before their body is known, or by code that does not know whom it calls."""

    def of(self, function: func.FuncOp) -> Convention:
        return self._known[function]

    def callee(self, call: Operation) -> func.FuncOp | None:
        found = self._graph.callee(call)
        return found if isinstance(found, func.FuncOp) else None

    def at_call(self, call: CallLike) -> Convention:
        """With arguments numbered as the call's operands are."""
        if (callee := self.callee(call)) is None:
            return _foreign(positions(call.operands, is_tensor))
        return self.of(callee).shifted(call.argument_span().start)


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
