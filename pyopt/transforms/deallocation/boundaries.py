"""How ownership crosses a call.

A function gives its caller the ownership of each result, and so returns a copy of one that it does not own. With
dynamic ownership it returns a flag instead. That is asked for by an option, or forced where a copy would be noticed.
"""

from __future__ import annotations

from functools import cached_property

from pyopt.analysis.call_graph import CallGraph
from pyopt.analysis.returned_aliases import results_that_must_alias
from pyopt.define import CallLike
from pyopt.dialects import memref
from pyopt.dialects.common.functions import Function
from pyopt.ir import DictAttr, FunctionType, Operation, SymbolRef, Symbols, i1, is_memref
from pyopt.ir.symbols import references
from pyopt.transforms.deallocation.channels import takes_more


def privatize_aliasing_functions(root: Operation) -> set[Operation]:
    """Gives the functions that must not return copies. One whose type cannot change gets a twin for its calls."""
    functions = results_that_must_alias(root).keys() - {root}
    if not functions:
        return set()
    graph, found = CallGraph(root), set[Operation]()
    twins = []
    for function in (each for each in graph.calls if each in functions and isinstance(each, Function)):
        calls = [call for call in graph.calls[function] if takes_more(call, "results")]
        if graph.knows_all_callers(function) and calls == graph.calls[function]:
            found.add(function)
            continue
        twin = function.create([], [], dict(function.attrs), loc=function.loc)
        assert isinstance(twin, Function)
        twin.sym_name, twin.sym_visibility = f"{function.sym_name}_aliasing", "private"
        name = graph.symbols.insert(function, twin)
        twin.move_after(function)
        twins.append((twin, function))
        for call in calls:
            assert call.callee_symbol is not None
            first, *rest = *(call.callee_symbol.root, *call.callee_symbol.path)[:-1], name
            call.attrs["callee"] = SymbolRef(first, tuple(rest))
    for twin, function in twins:  # Only now, so that the calls in the bodies go to the twins too.
        twin.regions = (function.regions[0].clone(),)
        twin.regions[0].parent = twin
        found.add(twin)
    return found


class Boundaries:
    """Says which functions return a flag with each memref. All others give up the ownership of their results."""

    def __init__(self, root: Operation, is_dynamic: bool) -> None:
        self._root, self._is_dynamic, self._symbols = root, is_dynamic, Symbols()
        self._forced = privatize_aliasing_functions(root)

    @cached_property
    def _with_fixed_type(self) -> set[Operation | None]:
        """The functions that are named by something other than a call that can take more results."""
        ops = [self._root, *self._root.ancestors()][-1].walk()
        others = (op for op in ops if not (isinstance(op, CallLike) and takes_more(op, "results")))
        return {self._symbols.lookup(op, symbol) for op in others for symbol in references(op)}

    def returns_flags(self, function: Operation | None) -> bool:
        if function in self._forced:
            return True
        if not (self._is_dynamic and isinstance(function, Function) and any(map(is_memref, function.return_types))):
            return False
        is_hidden = function.sym_visibility == "private" and not function.is_declaration
        return is_hidden and function not in self._with_fixed_type

    def gets_flags(self, op: Operation) -> bool:
        """Whether it is a call of such a function, so that its results may be views of its arguments."""
        if not (isinstance(op, CallLike) and (self._is_dynamic or self._forced)):
            return False
        return self.returns_flags(op.resolve_callee(self._symbols))

    @cached_property
    def may_shift_views(self) -> bool:
        """Whether such a view may have another address than the argument."""
        return any([self._root, *self._root.ancestors()][-1].find(memref.ViewOp))

    def update_signature(self, function: Operation) -> None:
        if isinstance(function, Function) and self.returns_flags(function):
            flags = [i1 for type in function.return_types if is_memref(type)]
            function.function_type = FunctionType(function.function_type.inputs, (*function.return_types, *flags))
            if function.res_attrs:
                function.res_attrs = [*function.res_attrs, *[DictAttr.of({})] * len(flags)]
