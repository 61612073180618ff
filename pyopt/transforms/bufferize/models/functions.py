"""The models of functions, and of all calls."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TypeVar

from pyopt.analysis.control_flow import exits
from pyopt.define import CallLike
from pyopt.dialects import arith, func
from pyopt.dialects.common.structured import set_results
from pyopt.dialects.scf.building import choose
from pyopt.ir import DictAttr, FunctionType, Operation, Type, Value, is_memref, is_tensor
from pyopt.ir.values import BlockArgument
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffers import buffer_type
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.flags import same_allocation
from pyopt.transforms.bufferize.flow import positions
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.options import IDENTITY, INFERRED, Options
from pyopt.transforms.bufferize.placements import no_tensor_results
from pyopt.transforms.bufferize.places import Place

T = TypeVar("T")


def boundary_type(type: Type, options: Options) -> Type:
    if isinstance(type, FunctionType):
        inputs, results = (
            tuple(boundary_type(each, options) for each in types) for types in (type.inputs, type.results)
        )
        return FunctionType(inputs, results)
    return buffer_type(type, options.function_layout == IDENTITY) if is_tensor(type) else type


def _result_type(b: Converter, function: func.FuncOp | None, at: int, type: Type) -> Type:
    """A buffer that the function's own body allocates is known to be row-major."""
    if function is None or function.is_declaration or function in b.conventions.fixed:
        return boundary_type(type, b.options)
    is_new = is_tensor(type) and at not in b.conventions.of(function).returned
    return buffer_type(type) if is_new and b.options.function_layout == INFERRED else boundary_type(type, b.options)


def _kept_results(b: Converter, function: func.FuncOp | None, count: int) -> list[int]:
    """In a whole program, a result that is left in an argument's buffer is not returned."""
    returned = b.conventions.of(function).returned if function and b.options.whole_program else {}
    return [at for at in range(count) if at not in returned]


def _only(items: Sequence[T] | None, kept: Sequence[int]) -> list[T] | None:
    return [items[at] for at in kept] or None if items else None


def _without_hints(attrs: DictAttr) -> DictAttr:
    return DictAttr(tuple(entry for entry in attrs.entries if not entry[0].startswith("bufferization.")))


@bufferizes(func.FuncOp, place=no_tensor_results)
def convert_function(op: func.FuncOp, b: Converter) -> None:
    returned = op.return_types
    kept = _kept_results(b, op, len(returned))
    inputs = tuple(boundary_type(type, b.options) for type in op.argument_types)
    op.function_type = FunctionType(inputs, tuple(_result_type(b, op, at, returned[at]) for at in kept))
    op.res_attrs = _only(op.res_attrs, kept)
    if op.arg_attrs and b.options.whole_program:
        attrs = [_without_hints(each) for each in op.arg_attrs]
        op.arg_attrs = attrs if any(each.entries for each in attrs) else None
    b.owned_results[op] = {new for new, old in enumerate(kept) if is_tensor(returned[old])}
    if op.is_declaration:
        return
    args = op.entry.args
    for at in positions(args, is_tensor):
        old, args[at] = args[at], BlockArgument(inputs[at], op.entry, at, args[at].loc)
        b.buffers[old] = args[at]
    b.convert_regions(op)
    for end in exits(op):
        b.move_to(end)
        end.set_operands([_passed(b, end, at, type) for at, type in zip(kept, op.return_types)])


def _passed(b: Converter, op: Operation, at: int, type: Type) -> Value:
    return b.coerce(b.operand(op, at), type) if is_tensor(op.operands[at].type) else op.operands[at]


def _place_call(op: CallLike, analysis: Analysis) -> None:
    convention = analysis.conventions.at_call(op)
    passed = {
        at: analysis.write(op, at) if at in convention.written else analysis.place_of(op.operands[at])
        for at in positions(op.operands, is_tensor)
    }
    results = positions(op.results, is_tensor)
    # In a whole program, a foreign result that is not a new buffer is found out at run time, and copied.
    if results and convention.is_foreign and not analysis.options.whole_program:
        lent = [Place.read_only() for _ in positions(op.operands, is_memref)]
        anywhere = Place.any_of([analysis.fresh(), *passed.values(), *lent])
        for at in results:
            analysis.define(op.results[at], Place(anywhere.storage, anywhere.born))
        return
    for at in results:
        analysis.define(
            op.results[at], passed[convention.returned[at]] if at in convention.returned else analysis.fresh()
        )


def _is_beyond_call_model(op: CallLike) -> bool:
    return any(at not in op.argument_span() for at in positions(op.operands, is_tensor))


@bufferizes(CallLike, place=_place_call, declines=_is_beyond_call_model)
def convert_call(op: CallLike, b: Converter) -> None:
    callee = b.conventions.callee(op)
    convention = b.conventions.at_call(op)
    buffers = b.operands(op)
    passed = list(buffers)
    for at in positions(op.operands, is_tensor):
        passed[at] = b.coerce(buffers[at], boundary_type(op.operands[at].type, b.options))
    op.set_operands(passed)
    b.move_after(op)
    for at in sorted(convention.written.intersection(convention.returned.values())):
        if not b.fits(buffers[at], passed[at].type):
            b.copy(passed[at], buffers[at])
    results = list(op.results)
    known = [value for value in (*passed, *results) if is_memref(value.type)]
    for at in positions(results, is_tensor):
        old, results[at] = results[at], Value(_result_type(b, callee, at, results[at].type))
        if at in convention.returned:
            b.define(old, buffers[convention.returned[at]])
            continue
        is_doubted = convention.is_foreign and b.options.whole_program and known
        b.buffers[old] = _unshared(b, results[at], known) if is_doubted else results[at]
        b.owned.add(b.buffers[old])
        known.append(results[at])
    kept = _kept_results(b, callee, len(results))
    set_results(op, [results[at] for at in kept])
    if isinstance(op, func.CallOp | func.CallIndirectOp):
        op.res_attrs = _only(op.res_attrs, kept)


def _unshared(b: Converter, buffer: Value, others: Sequence[Value]) -> Value:
    """The buffer, or a copy of it if it turns out to be a view of one of the others."""
    matches = [same_allocation(b, buffer, other) for other in others]
    is_shared = reduce(lambda x, y: b(arith.OrIOp(x, y)), matches)
    return choose(b, is_shared, lambda: [b.clone_buffer(buffer, buffer.type)], lambda: [buffer])[0]


def retype_function_values(root: Operation, options: Options) -> None:
    for op in root.walk():
        args = (arg for region in op.regions for block in region.blocks for arg in block.args)
        for value in (*op.results, *args):
            if isinstance(value.type, FunctionType):
                value.type = boundary_type(value.type, options)
