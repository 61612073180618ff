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
        self.sources: dict[int, list[int]] = {}
        """The arguments that each result may be a view of. In a whole program, this and the next two are empty."""
        self.twins: list[list[int]] = []
        """Groups of results that may lie in one buffer."""
        self.read_only: set[int] = set()
        """The results that may lie in a buffer which must not be written."""

    def shifted(self, by: int) -> Convention:
        if not by:
            return self
        moved = Convention()
        moved.written, moved.unread = {at + by for at in self.written}, {at + by for at in self.unread}
        moved.returned, moved.is_foreign = {result: at + by for result, at in self.returned.items()}, self.is_foreign
        moved.sources = {result: [at + by for at in sources] for result, sources in self.sources.items()}
        moved.twins, moved.read_only = self.twins, self.read_only
        return moved


class Conventions:
    """The functions under a root, each after those that it calls."""

    def __init__(self, root: Operation, whole_program: bool) -> None:
        self._graph = CallGraph(root)
        self.symbols = self._graph.symbols
        self._known = {function: _before_analysis(function, whole_program) for function in root.find(func.FuncOp)}
        order = self._graph.callees_first()
        self.functions = [function for function in order.functions if isinstance(function, func.FuncOp)]
        self.fixed = order.reentered | {self.symbols.lookup(op, op.value) for op in root.find(func.ConstantOp)}
        """Those that are called before their body is known, or by code that does not know whom it calls."""
        self.recursive = set(order.reentered)
        """Those that a chain of calls may come back to, and all that call them."""
        for function in order.functions:
            if function in self.recursive:
                self.recursive.update(
                    filter(None, (call.enclosing(func.FuncOp) for call in self._graph.calls[function]))
                )

    def of(self, function: func.FuncOp) -> Convention:
        return self._known[function]

    def record(self, function: func.FuncOp, convention: Convention) -> None:
        self._known[function] = convention

    def is_only_called(self, function: func.FuncOp) -> bool:
        return self._graph.is_only_called(function)

    def is_called(self, function: func.FuncOp) -> bool:
        return bool(self._graph.calls[function]) or not self.is_only_called(function)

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


def stated_access(function: func.FuncOp, at: int) -> str | None:
    given = function.argument_attrs(at).get("bufferization.access")
    return given.text if isinstance(given, StringAttr) else None


def _before_analysis(function: func.FuncOp, whole_program: bool) -> Convention:
    """An external function reads and writes each tensor, unless `bufferization.access` says less."""
    if whole_program and not function.is_declaration:
        return Convention()
    tensors = [at for at, type in enumerate(function.argument_types) if is_tensor(type)]
    convention = _foreign(tensors)
    for at in tensors if function.is_declaration else ():
        access = stated_access(function, at) or (
            "read" if whole_program and is_library_reader(function) else "read-write"
        )
        if "write" not in access:
            convention.written.remove(at)
        if "read" not in access:
            convention.unread.add(at)
    return convention
