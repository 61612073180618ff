"""Rids functions of their memref results."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from pyopt.analysis.call_graph import CallGraph
from pyopt.analysis.returned_aliases import results_that_must_alias
from pyopt.dialects import func, memref
from pyopt.dialects.memref.casts import can_cast
from pyopt.ir import UNIT, DictAttr, MemRefType, Operation, Type, Value, is_memref
from pyopt.ir.diagnostics import advise
from pyopt.passes.base import ModulePass, Option
from pyopt.rewrite import Rewriter


def _changeable(root: Operation, with_public: bool) -> Iterator[tuple[func.FuncOp, list[func.CallOp]]]:
    """The functions that only `func.call` names, with their calls. Each comes after those that it calls."""
    graph = CallGraph(root)
    for function in graph.callees_first().functions:
        if isinstance(function, func.FuncOp) and not function.is_declaration and graph.is_only_called(function):
            calls = [call for call in graph.calls[function] if isinstance(call, func.CallOp)]
            if len(calls) == len(graph.calls[function]) and (with_public or graph.knows_all_callers(function)):
                yield function, calls


def _only(values: set[Value]) -> Value | None:
    return next(iter(values)) if len(values) == 1 else None


def _drop_results(function: func.FuncOp, dropped: Collection[int]) -> None:
    for end in function.returns():
        end.declaration.operands.erase(end, dropped)
    function.erase_from_signature((), dropped)


def _unless_empty(attrs: Sequence[DictAttr]) -> Sequence[DictAttr] | None:
    return attrs if any(each.entries for each in attrs) else None


def _replace_call(call: func.CallOp, extra: Sequence[Value], given: Mapping[int, Value]) -> None:
    """By one with more arguments, and without the results for which values are given."""
    kept = [result for result in call.results if result.index not in given]
    new = func.CallOp.create([*call.operands, *extra], [result.type for result in kept], dict(call.attrs))
    new.arg_attrs = call.arg_attrs and [*call.arg_attrs, *[DictAttr(())] * len(extra)]
    new.res_attrs = call.res_attrs and _unless_empty([call.res_attrs[result.index] for result in kept])
    rewriter = Rewriter(call)
    results = iter(rewriter.insert(new).results)
    rewriter.replace(call, [given.get(result.index) or next(results) for result in call.results])


def _cast(rewriter: Rewriter, value: Value, type: Type) -> Value:
    return value if value.type is type else rewriter(memref.CastOp(value, type=type))


def _before_casts(value: Value) -> Value:
    while cast := value.producer(memref.CastOp):
        value = cast.source
    return value


class DropEquivalentBufferResults(ModulePass, name="drop-equivalent-buffer-results"):
    """Drop each result of a private function that is one of its memref arguments."""

    def run(self, op: Operation) -> None:
        for function, calls in _changeable(op, with_public=False):
            arguments: dict[int, int] = {}
            for at, type in enumerate(function.return_types):
                source = _only({_before_casts(end.operands[at]) for end in function.returns()})
                is_argument = source and source.op is None and source.block is function.entry
                if source and is_argument and is_memref(type) and (source.type is type or can_cast(source.type, type)):
                    arguments[at] = source.index
            if arguments:
                _drop_results(function, arguments)
                for call in calls:
                    rewriter, types = Rewriter(call), call.result_types
                    _replace_call(
                        call, [], {at: _cast(rewriter, call.operands[n], types[at]) for at, n in arguments.items()}
                    )


class BufferResultsToOutParams(ModulePass, name="buffer-results-to-out-params"):
    """Turn memref results into arguments, which the caller allocates and the function copies into."""

    add_result_attr = Option(False, "Mark the new arguments with bufferize.result")
    hoist_static_allocs = Option(False, "Use the argument in place of a returned allocation of static size")
    hoist_dynamic_allocs = Option(False, "The same where the sizes are arguments of the function")
    modify_public_functions = Option(False, "Also change functions that are not private")

    def run(self, op: Operation) -> None:
        aliasing = results_that_must_alias(op)
        for function, calls in _changeable(op, self.modify_public_functions):
            types = {at: type for at, type in enumerate(function.return_types) if isinstance(type, MemRefType)}
            for at in sorted(aliasing.get(function, set()) & types.keys()):
                advise(f"result #{at} stays a result: a caller may write to memory that it shares", function.loc)
                del types[at]
            if not types:
                continue
            hoisted = {at: made for at in types if (made := self.allocation_to_hoist(function, at))}
            for call in calls:
                buffers = {at: _out_buffer(call, type, hoisted.get(at)) for at, type in types.items()}
                _replace_call(call, list(buffers.values()), buffers)
            self.add_parameters(function, types, hoisted)
            _drop_results(function, types)

    def allocation_to_hoist(self, function: func.FuncOp, at: int) -> memref.AllocOp | None:
        """One that runs once, and is this result and no other at every return."""
        ends = function.returns()
        value = _only({end.operands[at] for end in ends})
        made = value.producer(memref.AllocOp) if value else None
        if (
            made is None
            or made.parent is not function.entry
            or any(end.operands.count(made.memref) > 1 for end in ends)
        ):
            return None
        if not made.operands:
            return made if self.hoist_static_allocs else None
        are_arguments = all(size.op is None for size in made.operands)
        return made if self.hoist_dynamic_allocs and are_arguments else None

    def add_parameters(
        self, function: func.FuncOp, types: Mapping[int, Type], hoisted: Mapping[int, memref.AllocOp]
    ) -> None:
        attrs = [function.argument_attrs(arg.index) for arg in function.entry.args]
        for at, type in types.items():
            parameter = function.entry.add_argument(type, function.loc)
            attrs.append(function.result_attrs(at) | ({"bufferize.result": UNIT} if self.add_result_attr else {}))
            if at in hoisted:
                Rewriter().replace(hoisted[at], parameter)
            for end in () if at in hoisted else function.returns():
                Rewriter(end).insert(memref.CopyOp(end.operands[at], parameter))
        function.arg_attrs = _unless_empty(list(map(DictAttr.of, attrs)))


def _out_buffer(call: func.CallOp, type: MemRefType, hoisted: memref.AllocOp | None) -> Value:
    rewriter = Rewriter(call)
    if hoisted:
        return rewriter.clone(hoisted, {size: call.operands[size.index] for size in hoisted.operands}).memref
    if not type.is_static:
        raise call.error("cannot be given a buffer for a result of dynamic size")
    plain = memref.AllocOp.build(type.shape, type.element, type.memory_space)
    if plain.memref.type is not type and not can_cast(plain.memref.type, type):
        raise call.error(f"cannot be given a row-major buffer for its result of type '{type}'")
    return _cast(rewriter, rewriter(plain), type)
