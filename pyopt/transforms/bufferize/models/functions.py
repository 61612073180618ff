"""The models of functions, and of all calls."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TypeVar

from pyopt.analysis.control_flow import exits
from pyopt.define import CallLike
from pyopt.dialects import arith, func, memref
from pyopt.dialects.scf.building import choose
from pyopt.ir import (
    FALSE,
    DictAttr,
    FunctionType,
    MemRefType,
    Operation,
    StridedLayout,
    Type,
    Value,
    is_memref,
    is_tensor,
)
from pyopt.ir.values import BlockArgument
from pyopt.passes.base import warn_unused
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.buffers import buffer_type, cast_type
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.flags import same_allocation
from pyopt.transforms.bufferize.flow import positions
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.options import IDENTITY, INFERRED
from pyopt.transforms.bufferize.sharing import (
    Alias,
    Sharing,
    Use,
)

T = TypeVar("T")

_HINTS = ("bufferization.writable", "bufferization.buffer_layout", "bufferization.access")


def boundary_type(type: Type, types: BufferTypes) -> Type:
    if isinstance(type, FunctionType):
        inputs, results = (tuple(boundary_type(each, types) for each in side) for side in (type.inputs, type.results))
        return FunctionType(inputs, results)
    if not is_tensor(type):
        return type
    return buffer_type(type, types.options.function_layout == IDENTITY, types.stated_space(type))


def _argument_type(types: BufferTypes, function: func.FuncOp | None, at: int, type: Type) -> Type:
    if function is None or types.options.whole_program or not is_tensor(type):
        return boundary_type(type, types)
    layout, plain = function.argument_attrs(at).get("bufferization.buffer_layout"), boundary_type(type, types)
    if layout is None:
        return plain
    if not types.conventions.is_only_called(function):
        warn_unused("'bufferization.buffer_layout' has no effect on a function that is used as a value", function.loc)
        return plain
    rank = len(layout.strides) if isinstance(layout, StridedLayout) else getattr(layout, "num_dims", None)
    if (
        not isinstance(plain, MemRefType)
        or rank != plain.rank
        or not memref.is_strided(plain.replace_fields(layout=layout))
    ):
        raise function.error(f"has a 'bufferization.buffer_layout' that is no strided layout of argument #{at}")
    return plain.replace_fields(layout=layout)


def _result_type(types: BufferTypes, callee: func.FuncOp | None, at: int, type: Type) -> Type:
    """A callee is converted before its callers, unless it is fixed."""
    if callee is None or callee in types.conventions.fixed or types.options.whole_program:
        return boundary_type(type, types)
    return boundary_type(callee.return_types[at], types)


def _kept_results(b: Converter, function: func.FuncOp | None, count: int) -> list[int]:
    """In a whole program, a result that is left in an argument's buffer is not returned."""
    returned = b.conventions.of(function).returned if function and b.options.whole_program else {}
    return [at for at in range(count) if at not in returned]


def _only(items: Sequence[T] | None, kept: Sequence[int]) -> list[T] | None:
    return [items[at] for at in kept] or None if items else None


def _function_sharing(op: func.FuncOp, conventions: Conventions) -> Sharing:
    args = () if op.is_declaration else op.entry.args
    return Sharing(
        read_only=[arg for arg in args if op.argument_attrs(arg.index).get("bufferization.writable") is FALSE]
    )


def _infer_function(op: func.FuncOp, types: BufferTypes) -> None:
    for arg in () if op.is_declaration else op.entry.args:
        types.define(arg, _argument_type(types, op, arg.index, arg.type))
    types.visit_regions(op)


@bufferizes(func.FuncOp, sharing=_function_sharing, infer=_infer_function)
def convert_function(op: func.FuncOp, b: Converter) -> None:
    returned = op.return_types
    kept = _kept_results(b, op, len(returned))
    inputs = tuple(_argument_type(b.types, op, at, type) for at, type in enumerate(op.argument_types))
    op.function_type = FunctionType(inputs, tuple(boundary_type(returned[at], b.types) for at in kept))
    op.res_attrs = _only(op.res_attrs, kept)
    if op.arg_attrs:
        hints = _HINTS if b.options.whole_program else _HINTS[:2] if not op.is_declaration else ()
        attrs = [DictAttr(tuple(entry for entry in each.entries if entry[0] not in hints)) for each in op.arg_attrs]
        op.arg_attrs = attrs if any(each.entries for each in attrs) else None
    b.owned_results[op] = {new for new, old in enumerate(kept) if is_tensor(returned[old])}
    if op.is_declaration:
        return
    args = op.entry.args
    for at in positions(args, is_tensor):
        old, args[at] = args[at], BlockArgument(inputs[at], op.entry, at, args[at].loc)
        b.buffers[old] = args[at]
        b.keep_for_unknown_users([old], op.entry.first or op.entry)
    b.convert_regions(op)
    for end in exits(op):
        b.move_to(end)
        end.set_operands([_passed(b, end, at, type) for at, type in zip(kept, op.return_types)])
    if b.options.function_layout == INFERRED and op not in b.conventions.fixed:
        _return_exact_types(op, b.owned_results[op] if b.conventions.is_called(op) else kept)


def _return_exact_types(op: func.FuncOp, results: Iterable[int]) -> None:
    """return(cast(m)) -> return(m), where all returns agree on the type of `m`"""
    ends, types = exits(op), list(op.return_types)
    for at in results:
        sources = [
            cast.source if (cast := end.operands[at].producer(memref.CastOp)) else end.operands[at] for end in ends
        ]
        if len({source.type for source in sources}) == 1:
            types[at] = sources[0].type
            for end, source in zip(ends, sources):
                end.set_operand(at, source)
    op.function_type = FunctionType(op.function_type.inputs, tuple(types))


def _passed(b: Converter, op: Operation, at: int, type: Type) -> Value:
    return b.coerce(b.operand(op, at), type) if is_tensor(op.operands[at].type) else op.operands[at]


def _place_call(op: CallLike, analysis: Analysis) -> None:
    convention = analysis.conventions.at_call(op)
    passed = {
        at: analysis.write(op, at) if at in convention.written else analysis.place_of(op.operands[at])
        for at in positions(op.operands, is_tensor)
    }
    # A foreign result that is not a new buffer is found out at run time, and copied.
    for at in positions(op.results, is_tensor):
        analysis.define(
            op.results[at], passed[convention.returned[at]] if at in convention.returned else analysis.fresh()
        )


def _is_beyond_call_model(op: CallLike) -> bool:
    return any(at not in op.argument_span() for at in positions(op.operands, is_tensor))


def _call_sharing(op: CallLike, conventions: Conventions) -> Sharing:
    convention, results = conventions.at_call(op), positions(op.results, is_tensor)
    sources, twins, read_only = convention.sources, convention.twins, convention.read_only
    if convention.is_foreign:
        sources, twins = dict.fromkeys(results, positions(op.operands, is_tensor)), [results] if results else []
        read_only = set(results) if positions(op.operands, is_memref) else read_only
    aliases = [
        Alias(Use(op, source), op.results[at], is_kept, is_kept)
        for at in results
        for source in sources.get(at, ())
        for is_kept in [convention.returned.get(at) == source]
    ]
    return Sharing(
        aliases,
        convention.written,
        convention.unread,
        read_only=[op.results[at] for at in read_only],
        twins=[[op.results[at] for at in group] for group in twins],
    )


def _infer_call(op: CallLike, types: BufferTypes) -> None:
    for at in positions(op.results, is_tensor):
        result = op.results[at]
        type = _result_type(types, types.conventions.callee(op), at, result.type)
        types.define(result, cast_type(type, result.type))


@bufferizes(CallLike, sharing=_call_sharing, declines=_is_beyond_call_model, infer=_infer_call, place=_place_call)
def convert_call(op: CallLike, b: Converter) -> None:
    callee = b.conventions.callee(op)
    convention = b.conventions.at_call(op)
    buffers = b.operands(op)
    passed = list(buffers)
    for at in positions(op.operands, is_tensor):
        passed[at] = b.coerce(buffers[at], _parameter_type(b, op, at))
    op.set_operands(passed)
    b.move_after(op)
    returned = convention.returned if b.options.whole_program else {}
    for at in sorted(convention.written.intersection(returned.values())):
        if not b.fits(buffers[at], passed[at].type):
            b.copy(passed[at], buffers[at])
    results = list(op.results)
    known = [value for value in (*passed, *results) if is_memref(value.type)]
    for at in positions(results, is_tensor):
        old, results[at] = results[at], Value(_result_type(b.types, callee, at, results[at].type))
        if at in returned:
            b.define(old, buffers[returned[at]])
            continue
        is_doubted = convention.is_foreign and b.options.whole_program and known
        b.define(old, _unshared(b, results[at], known) if is_doubted else results[at])
        b.owned.add(b.buffers[old])
        known.append(results[at])
    kept = _kept_results(b, callee, len(results))
    op.set_results([results[at] for at in kept])
    if isinstance(op, func.CallOp | func.CallIndirectOp):
        op.res_attrs = _only(op.res_attrs, kept)


def _parameter_type(b: Converter, op: CallLike, at: int) -> Type:
    callee = b.conventions.callee(op)
    if callee is None or not b.is_known(callee):
        return boundary_type(op.operands[at].type, b.types)
    number = at - op.argument_span().start
    return _argument_type(b.types, callee, number, callee.argument_types[number])


def _unshared(b: Converter, buffer: Value, others: Sequence[Value]) -> Value:
    """The buffer, or a copy of it if it turns out to be a view of one of the others."""
    matches = [same_allocation(b, buffer, other) for other in others]
    is_shared = reduce(lambda x, y: b(arith.OrIOp(x, y)), matches)
    return choose(b, is_shared, lambda: [b.clone_buffer(buffer, buffer.type)], lambda: [buffer])[0]


def retype_function_values(root: Operation, types: BufferTypes) -> None:
    for op in root.walk():
        args = (arg for region in op.regions for block in region.blocks for arg in block.args)
        for value in (*op.results, *args):
            if isinstance(value.type, FunctionType):
                value.type = boundary_type(value.type, types)
