"""`-bufferization-lower-deallocations`: turns `bufferization.dealloc` into comparisons of addresses, and frees.

A memref is freed if its condition holds, it is not retained, and no memref before it has freed its allocation.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from pyopt.define import ViewLike
from pyopt.dialects import arith, func, memref
from pyopt.dialects.bufferization import DeallocOp
from pyopt.dialects.scf.building import count_to, when
from pyopt.ir import (
    DYNAMIC,
    Block,
    Builder,
    FunctionType,
    MemRefType,
    Operation,
    Region,
    Symbols,
    Type,
    Value,
    i1,
    index,
)
from pyopt.ir.symbols import nearest_table
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter


def _address(b: Builder, buffer: Value) -> Value:
    """`memref.view` moves the pointer, as a view of another dialect may, so the address is taken before those."""
    view = buffer
    while isinstance(op := view.op, ViewLike):
        view = op.view_source
        if op.dialect != "memref" or isinstance(op, memref.ViewOp):
            buffer = view
    return b(memref.ExtractAlignedPointerAsIndexOp(buffer))


def _free_if(b: Builder, buffer: Value, condition: Value) -> None:
    with when(b, condition):
        b.insert(memref.DeallocOp(buffer))


def _lower_one(op: DeallocOp, b: Builder) -> list[Value]:
    (buffer,), (condition,) = op.memrefs, op.conditions
    if not op.retained:
        _free_if(b, buffer, condition)
        return []
    address = _address(b, buffer)
    differs = [b(arith.CmpIOp(address, _address(b, other), predicate="ne")) for other in op.retained]
    is_unwanted = reduce(lambda first, second: b(arith.AndIOp(first, second)), differs)
    _free_if(b, buffer, b(arith.AndIOp(is_unwanted, condition)))
    true = arith.constant(b, 1, i1)
    return [b(arith.AndIOp(b(arith.XOrIOp(each, true)), condition)) for each in differs]


def _lower_in_line(op: DeallocOp, b: Rewriter) -> list[Value]:
    """Compares each pair, so the code grows as the square of the lists."""
    true = arith.constant(b, 1, i1)
    spared = [arith.constant(b, 0, i1)] * len(op.retained)
    retained = [_address(b, buffer) for buffer in op.retained]
    earlier: list[tuple[Value, Value]] = []
    for address, condition in [(_address(b, buffer), flag) for buffer, flag in zip(op.memrefs, op.conditions)]:
        same = [b(arith.CmpIOp(address, other, predicate="eq")) for other in retained]
        spared = [b.folded(arith.OrIOp(old, b.folded(arith.AndIOp(condition, new)))) for old, new in zip(spared, same)]
        same += [
            b.folded(arith.AndIOp(frees, b(arith.CmpIOp(address, other, predicate="eq")))) for other, frees in earlier
        ]
        for exception in same:
            condition = b.folded(arith.AndIOp(condition, b.folded(arith.XOrIOp(exception, true))))
        earlier.append((address, condition))
    for buffer, (_, frees) in zip(op.memrefs, earlier):
        _free_if(b, buffer, frees)
    return spared


def _lower_to_call(op: DeallocOp, b: Builder, helper: str) -> list[Value]:
    """Hands the lists to the helper in buffers, so the code grows only as they do."""

    def allocate(element: Type, count: int) -> Value:
        return b(memref.AllocOp.build([count], element))

    def fill(target: Value, values: Sequence[Value], convert: Callable[[Builder, Value], Value]) -> None:
        for at, value in enumerate(values):
            b.insert(memref.StoreOp(convert(b, value), target, [arith.constant(b, at)]))

    def of_any_length(*buffers: Value) -> list[Value]:
        return [b(memref.CastOp(each, type=each.memref_type.with_shape((DYNAMIC,)))) for each in buffers]

    count, retained_count = len(op.memrefs), len(op.retained)
    addresses, conditions, retained = allocate(index, count), allocate(i1, count), allocate(index, retained_count)
    fill(addresses, op.memrefs, _address)
    fill(conditions, op.conditions, lambda _, value: value)
    fill(retained, op.retained, _address)
    inputs = of_any_length(addresses, conditions, retained)
    frees, spared = allocate(i1, count), allocate(i1, retained_count)
    arguments = [inputs[0], inputs[2], inputs[1], *of_any_length(frees, spared)]
    b.insert(func.CallOp(arguments, callee=helper, types=[]))
    for at, buffer in enumerate(op.memrefs):
        _free_if(b, buffer, b(memref.LoadOp(frees, [arith.constant(b, at)])))
    flags = [b(memref.LoadOp(spared, [arith.constant(b, at)])) for at in range(retained_count)]
    for scratch in (addresses, retained, conditions, frees, spared):
        b.insert(memref.DeallocOp(scratch))
    return flags


def _helper_function(op: Operation) -> func.FuncOp:
    """Takes the addresses to free, those to retain and the conditions. Writes what to free and what is spared."""
    types = tuple(MemRefType((DYNAMIC,), element) for element in (index, index, i1, i1, i1))
    body = Block(types, op.loc)
    addresses, retained, conditions, frees, spared = body.args
    b = Builder(body, op.loc)
    false, true = arith.constant(b, 0, i1), arith.constant(b, 1, i1)
    count, retained_count = (b(memref.DimOp.build(b, each, 0)) for each in (addresses, retained))

    def load(buffer: Value, at: Value) -> Value:
        return b(memref.LoadOp(buffer, [at]))

    def store(value: Value, buffer: Value, at: Value) -> list[Value]:
        b.insert(memref.StoreOp(value, buffer, [at]))
        return []

    def decide(number: Value, _: Sequence[Value]) -> list[Value]:
        address, is_owned = load(addresses, number), load(conditions, number)

        def unless(exception: Value, so_far: Sequence[Value]) -> list[Value]:
            return [b(arith.AndIOp(so_far[0], b(arith.XOrIOp(exception, true))))]

        def against_retained(at: Value, so_far: Sequence[Value]) -> list[Value]:
            same = b(arith.CmpIOp(load(retained, at), address, predicate="eq"))
            store(b(arith.OrIOp(load(spared, at), b(arith.AndIOp(same, is_owned)))), spared, at)
            return unless(same, so_far)

        def against_earlier(at: Value, so_far: Sequence[Value]) -> list[Value]:
            same = b(arith.CmpIOp(load(addresses, at), address, predicate="eq"))
            return unless(b(arith.AndIOp(same, load(frees, at))), so_far)

        is_unwanted = count_to(b, retained_count, against_retained, [is_owned])
        return store(count_to(b, number, against_earlier, is_unwanted)[0], frees, number)

    count_to(b, retained_count, lambda at, _: store(false, spared, at))
    count_to(b, count, decide)
    b.insert(func.ReturnOp([]))
    type = FunctionType(types, ())
    function = func.FuncOp(sym_name="dealloc_helper", sym_visibility="private", function_type=type, body=Region(body))
    function.loc = op.loc
    return function


def lower_deallocations(root: Operation, use_helper: bool = True) -> None:
    """The helper goes only into a module that is `root` or inside it. Elsewhere the comparisons stand in line."""
    symbols = Symbols()
    helpers: dict[Operation, str] = {}
    for op in root.find(DeallocOp):
        rewriter, table = Rewriter(op), nearest_table(op)
        if not op.memrefs:
            flags = [arith.constant(rewriter, 0, i1) for _ in op.results]
        elif len(op.memrefs) == 1:
            flags = _lower_one(op, rewriter)
        elif use_helper and table and root.contains(table):
            if table not in helpers:
                helpers[table] = symbols.insert(op, helper := _helper_function(op))
                table.regions[0].entry.insert(helper.detach())
            flags = _lower_to_call(op, rewriter, helpers[table])
        else:
            flags = _lower_in_line(op, rewriter)
        rewriter.replace(op, flags)


class LowerDeallocations(Pass, name="bufferization-lower-deallocations"):
    """Lower bufferization.dealloc to memref.dealloc under conditions."""

    def run(self, op: Operation) -> None:
        lower_deallocations(op)
