"""Allocating, reading and writing memory."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pyopt.dialects import memref
from pyopt.interpreter.affine_values import evaluate_map
from pyopt.interpreter.data import Array, Datum, index_bits, require, scalar_width
from pyopt.interpreter.elementwise import combine
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.memory import CONSTANT, GLOBAL, HEAP, STACK, MemRef, row_major
from pyopt.interpreter.ops.scalars import datum_of
from pyopt.ir import DYNAMIC, AffineMap, MemRefType, Operation, TensorType, Type, UnitAttr, Value, element_type


def allocate(
    machine: Machine, type: MemRefType, sizes: Sequence[int], owner: str, symbols: Sequence[int] = ()
) -> MemRef:
    """New memory under the type's layout. Strides that neither it nor `symbols` give leave no gaps."""
    sizes, lanes, layout = machine.reserve(sizes), machine.lanes(type.element), None
    strided = memref.find_strides(type)
    if type.layout is None:
        offset, strides, count = 0, row_major(sizes), math.prod(sizes)
    elif strided and not (symbols and isinstance(type.layout, AffineMap)):
        offset, strides = _choose_strides(strided.offset, strided.strides, sizes, symbols)
        count = offset + 1 + sum((size - 1) * max(stride, 0) for size, stride in zip(sizes, strides) if size)
    elif isinstance(type.layout, AffineMap) and len(symbols) == type.layout.num_symbols:
        offset, layout = 0, (type.layout, tuple(symbols))
        images = evaluate_map(type.layout, [*np.indices(sizes, sparse=True), *symbols])
        extents = [int(np.max(image, initial=0)) + 1 for image in images]
        strides, count = row_major(extents), math.prod(extents)
        if strided and len(extents) == 1:
            units = [[int(dim == at) for dim in range(type.rank)] for at in range(-1, type.rank)]
            offset, *steps = (evaluate_map(type.layout, [*unit, *symbols])[0] for unit in units)
            strides, layout = tuple(step - offset for step in steps), None
    else:
        raise machine.cannot(f"needs memory with the layout of '{type}'")
    buffer = machine.allocate(count * math.prod(lanes), type, owner)
    return MemRef(buffer, sizes, strides, scalar_width(type), offset, lanes, layout=layout)


def _choose_strides(
    offset: int, strides: Sequence[int], sizes: Sequence[int], symbols: Sequence[int]
) -> tuple[int, tuple[int, ...]]:
    given = iter(symbols)
    offset, *chosen = (next(given, DYNAMIC) if number == DYNAMIC else number for number in (offset, *strides))
    span = 1 + sum(max(size - 1, 0) * abs(stride) for size, stride in zip(sizes, chosen) if stride != DYNAMIC)
    for dim in reversed(range(len(sizes))):
        if chosen[dim] == DYNAMIC:
            chosen[dim], span = span, span * max(sizes[dim], 1)
    if offset == DYNAMIC:
        offset = -sum(max(size - 1, 0) * min(stride, 0) for size, stride in zip(sizes, chosen))
    return offset, tuple(chosen)


def buffer_with(machine: Machine, type: Type, array: Array, owner: str) -> MemRef:
    """New memory of a memref type, ranked or not, that holds the array."""
    element = element_type(type)
    sizes = array.shape[: array.ndim - len(machine.lanes(element))]
    ranked = type if isinstance(type, MemRefType) else MemRefType(sizes, element)
    require(all(size in (DYNAMIC, found) for size, found in zip(ranked.shape, sizes)), f"the shape is not '{type}'")
    view = allocate(machine, ranked, sizes, HEAP if owner == CONSTANT else owner)
    view.assign(array)
    view.buffer.owner = owner
    return view


def contents(machine: Machine, value: Value) -> Array:
    view = machine.memref(value)
    machine.spend(math.prod(machine.reserve(view.sizes)) // 8)
    return view.contents()


@interprets(memref.Allocation)
def allocation(op: memref.Allocation, machine: Machine) -> MemRef:
    type, owner = op.memref.memref_type, STACK if isinstance(op, memref.AllocaOp) else HEAP
    sizes = machine.fill_sizes(type.shape, op.dynamic_sizes)
    return allocate(machine, type, sizes, owner, machine.integers(op.symbol_operands))


@interprets(memref.DeallocOp)
def deallocation(op: memref.DeallocOp, machine: Machine) -> None:
    machine.memref(op.memref).buffer.free(op)


@interprets(memref.ReallocOp)
def reallocation(op: memref.ReallocOp, machine: Machine) -> MemRef:
    old, type = machine.memref(op.source), op.result.memref_type
    new = allocate(machine, type, machine.fill_sizes(type.shape, op.operands[1:]), HEAP)
    kept = [np.arange(min(old.sizes[0], new.sizes[0]))]
    new.store(kept, old.load(kept))
    old.buffer.free(op)
    return new


@interprets(memref.AllocaScopeOp)
def alloca_scope(op: memref.AllocaScopeOp, machine: Machine) -> list[Datum]:
    return machine.run_scope(op, op.body)


@interprets(memref.GetGlobalOp)
def get_global(op: memref.GetGlobalOp, machine: Machine) -> Datum:
    variable, type = machine.symbols.lookup(op, op.global_name), op.result.memref_type
    assert isinstance(variable, memref.GlobalOp)
    if variable not in machine.globals:
        machine.globals[variable] = initial_global(machine, variable, type)
    return machine.globals[variable]


def initial_global(machine: Machine, variable: memref.GlobalOp, type: MemRefType) -> MemRef:
    if variable.initial_value is None:
        raise machine.cannot(f"uses the external global '@{variable.sym_name}'")
    if isinstance(variable.initial_value, UnitAttr):
        return allocate(machine, type, type.shape, GLOBAL)
    array = datum_of(machine, variable.initial_value, TensorType(type.shape, type.element))
    return buffer_with(machine, type, array, CONSTANT if variable.constant else GLOBAL)


@interprets(memref.LoadOp)
def load(op: memref.LoadOp, machine: Machine) -> Datum:
    return machine.memref(op.memref).load(machine.integers(op.indices))


@interprets(memref.StoreOp)
def store(op: memref.StoreOp, machine: Machine) -> None:
    machine.memref(op.memref).store(machine.integers(op.indices), machine[op.value])


@interprets(memref.CopyOp)
def copy(op: memref.CopyOp, machine: Machine) -> None:
    machine.memref(op.target).assign(contents(machine, op.source))


@interprets(memref.AtomicRMWOp, memref.GenericAtomicRMWOp)
def atomic_update(op: memref.AtomicRMWOp | memref.GenericAtomicRMWOp, machine: Machine) -> Datum:
    view, indices = machine.memref(op.memref), machine.integers(op.indices)
    old = view.load(indices)
    if isinstance(op, memref.AtomicRMWOp):
        view.store(indices, combine(machine, op.kind, op.result.type, old, machine[op.value]))
    else:
        view.store(indices, machine.run(op.atomic_body, [old])[0])
    return old


def transfer_directly(machine: Machine, ends: Sequence[tuple[Value, list[int]]], sizes: Sequence[Value]) -> None:
    """A DMA transfer from the first memref to the second, which ends at once. The slower of them has any gaps."""
    count, *striding = machine.integers(sizes)
    steps = [np.arange(machine.reserve([count])[0])] * 2
    if striding:
        source_space, target_space = (memref.space_number(value.type) for value, _ in ends)
        if source_space is None or target_space is None or source_space == target_space:
            raise machine.cannot("is strided, and its memory spaces do not say on which side")
        stride, length = striding
        require(length > 0, "a stride has no elements")
        steps[source_space > target_space] = steps[0] // length * stride + steps[0] % length
    source, target = (machine.memref(value) for value, _ in ends)
    target.write(target.locate(ends[1][1]) + steps[1], source.read(source.locate(ends[0][1]) + steps[0]))


@interprets(memref.DmaStartOp)
def start_transfer(op: memref.DmaStartOp, machine: Machine) -> None:
    _, _, count, _, striding = op.parts()
    ends = [(access[0], machine.integers(access[1:])) for access in op.parts()[:2]]
    transfer_directly(machine, ends, [count, *striding])


@interprets(memref.PrefetchOp, memref.DmaWaitOp)
def nothing(op: Operation, machine: Machine) -> None:
    pass


@interprets(memref.ExtractAlignedPointerAsIndexOp)
def aligned_pointer(op: memref.ExtractAlignedPointerAsIndexOp, machine: Machine) -> int:
    if any(user.name not in ("arith.cmpi", "memref.store") for user in op.aligned_pointer.uses):
        machine.unspecified = "an address"
    return index_bits(machine.memref(op.source).address)
