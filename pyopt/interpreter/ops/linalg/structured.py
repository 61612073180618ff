"""Linalg's structured ops, and the few others that work on whole tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyopt.dialects import arith, linalg
from pyopt.dialects.arith.scalar import ScalarOp
from pyopt.dialects.math import ExpOp
from pyopt.interpreter.affine_values import evaluate_map
from pyopt.interpreter.data import (
    Array,
    Datum,
    Undefined,
    as_array,
    check_indices,
    from_numbers,
    is_number,
    require,
    scalar_type,
    spell_shape,
    spread,
    subarray,
)
from pyopt.interpreter.elementwise import compute
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.memory import MemRef
from pyopt.interpreter.ops.memref.access import contents
from pyopt.interpreter.ops.scf import points
from pyopt.interpreter.ops.tensor import writable
from pyopt.ir import Block, FloatType, Operation, Value, is_tensor
from pyopt.rewrite import Rewriter
from pyopt.rewrite.rules import RuleSet
from pyopt.transforms.linalg.winograd import WINOGRAD_DECOMPOSITIONS

_SETUP_COST = 256
"""In elements, as `Machine.spend` counts."""


def _loop_sizes(machine: Machine, op: linalg.StructuredOp) -> list[int]:
    shapes = [machine.sizes(value) if linalg.container(value.type) else () for value in op.operands]
    sizes = [shapes[operand][dim] for operand, dim in op.loop_sources]
    for number, (shape, map) in enumerate(zip(shapes, op.indexing_maps)):
        for dim, (size, loop) in enumerate(zip(shape, map.dim_positions)):
            if loop is not None and size != sizes[loop]:
                require(size > sizes[loop], f"dimension {dim} of operand #{number} is {size}, not {sizes[loop]}")
                machine.tolerate("operands of a structured op that differ in size")
    return sizes


def _independent_loops(op: linalg.StructuredOp, data: Sequence[Datum]) -> list[int]:
    """The loops whose trips cannot see each other's effects, so that the body can run on arrays of them at once."""
    body = op.body.ops[:-1]
    values = [*op.body.args, *(value for each in body for value in (*each.operands, *each.results))]
    is_scalar = all(isinstance(each, ScalarOp | linalg.IndexOp) or each.is_constant for each in body)
    if not is_scalar or not op.outputs or not all(is_number(value.type) for value in values):
        return []
    accesses = [(datum, map) for datum, map in zip(data, op.indexing_maps) if isinstance(datum, MemRef)]
    for written, map in zip(data[len(op.inputs) :], op.output_maps):
        if isinstance(written, MemRef):
            if any(view.buffer is written.buffer and (view, other) != (written, map) for view, other in accesses):
                return []
            if len(np.unique(written.everywhere())) < math.prod(written.sizes):
                return []
    return [loop for loop in range(op.num_loops) if all(loop in map.dim_positions for map in op.output_maps)]


def _element(datum: Datum, indices: Sequence[Any]) -> Datum:
    if isinstance(datum, MemRef):
        return datum.load(indices)
    check_indices(indices, datum.shape)
    return datum[tuple(indices)]


@interprets(linalg.StructuredOp)
def structured(op: linalg.StructuredOp, machine: Machine) -> list[Datum]:
    sizes, first_output, body, maps = _loop_sizes(machine, op), len(op.inputs), op.body, op.indexing_maps
    data = machine.all(op.inputs)
    data += [writable(machine, machine[value]) if is_tensor(value.type) else machine[value] for value in op.outputs]
    for datum in data:
        if isinstance(datum, MemRef):
            machine.reserve(datum.sizes)
    if op.reduction_loops and any(isinstance(scalar_type(value.type), FloatType) for value in op.outputs):
        machine.may_round_differently = True
    machine.spend(_SETUP_COST)
    at_once = _independent_loops(op, data)
    grids = dict(zip(at_once, np.indices(machine.reserve([sizes[loop] for loop in at_once]), sparse=True)))
    count = math.prod(sizes[loop] for loop in at_once)
    is_indexed = [linalg.container(value.type) is not None for value in op.operands]
    index_ops = op.index_ops
    for trip in points([range(min(size, 1) if loop in grids else size) for loop, size in enumerate(sizes)]):
        machine.spend(count // 2)
        point = [grids.get(loop, counter) for loop, counter in enumerate(trip)]
        places = [evaluate_map(map, point) for map in maps]
        for index_op in index_ops:
            machine.values[index_op.result] = from_numbers(point[index_op.dim])
        arguments = [
            None if not argument.uses else _element(datum, place) if indexed else datum
            for argument, datum, place, indexed in zip(body.args, data, places, is_indexed)
        ]
        for output, place, item in zip(data[first_output:], places[first_output:], machine.run(body, arguments)):
            if isinstance(output, MemRef):
                output.store(place, item)
            else:
                check_indices(place, output.shape)
                output[subarray(place)] = item
    return [datum for datum, value in zip(data[first_output:], op.outputs) if is_tensor(value.type)]


@interprets(linalg.IndexOp)
def index(op: linalg.IndexOp, machine: Machine) -> Datum:
    """The op around it has set its value."""
    return machine[op.result]


def _whole(machine: Machine, value: Value) -> Array:
    return machine.array(value) if is_tensor(value.type) else contents(machine, value)


def _stored(machine: Machine, output: Value, result: Array) -> Array:
    sizes = machine.sizes(output)
    require(result.shape == sizes, f"the output is {spell_shape(sizes)}, not {spell_shape(result.shape)}")
    if not is_tensor(output.type):
        machine.memref(output).assign(result)
    return result


@interprets(linalg.SoftmaxOp)
def softmax(op: linalg.SoftmaxOp, machine: Machine) -> Array:
    source, element = np.moveaxis(_whole(machine, op.input), op.dimension, 0), scalar_type(op.input.type)
    if not isinstance(element, FloatType):
        raise machine.cannot("does not work on floats")
    machine.may_round_differently = True

    def reduced(kind: type[ScalarOp], rows: Array) -> Datum:
        total = rows[0]
        for row in rows[1:]:
            total = compute(machine, kind, element, total, row)
        return total

    if source.size:
        shifted = compute(machine, arith.SubFOp, element, source, reduced(arith.MaxNumFOp, source))
        powers = compute(machine, ExpOp, element, shifted)
        source = compute(machine, arith.DivFOp, element, powers, reduced(arith.AddFOp, powers))
    return _stored(machine, op.output, np.moveaxis(source, 0, op.dimension))


def _plain_indices(machine: Machine, op: linalg.Relayout) -> tuple[tuple[Array, ...], Array]:
    """For the elements of the packed tensor that stand for one of the plain tensor: its indices, and which they are."""
    plain, packed, tiles = machine.sizes(op.plain), machine.sizes(op.packed), machine.integers(op.mixed_tiles)
    if not op.keeps_element_type or scalar_type(op.plain.type) is not op.plain.shaped_type.element:
        raise machine.cannot("does not move scalars of one type")
    require(all(tile > 0 for tile in tiles), "a tile size is not positive")
    expected = tuple(linalg.packed_shape(plain, op.inner_dims_pos, tiles, op.outer_dims_perm))
    if packed != expected:
        is_larger = packed[len(plain) :] == tuple(tiles) and all(a >= b for a, b in zip(packed, expected))
        require(is_larger, f"the packed tensor is {spell_shape(packed)}, not {spell_shape(expected)}")
        machine.tolerate("a packed tensor that has more tiles than it needs")
    machine.spend(math.prod(packed))
    grid = list(np.indices(packed))
    indices = op.in_plain_order(grid)
    for dim, tile, within in zip(op.inner_dims_pos, tiles, grid[len(plain) :]):
        indices[dim] = indices[dim] * tile + within
    is_inside = np.all([index < size for index, size in zip(indices, plain)], axis=0)
    return tuple(index[is_inside] for index in indices), is_inside


@interprets(linalg.PackOp)
def pack(op: linalg.PackOp, machine: Machine) -> Array:
    indices, is_inside = _plain_indices(machine, op)
    require(op.padding_value or is_inside.all(), "the tiles do not divide the source, and there is no padding value")
    result = spread(machine[op.padding_value] if op.padding_value else Undefined(op), is_inside.shape).copy()
    result[is_inside] = machine.array(op.source)[indices]
    return result


@interprets(linalg.UnPackOp)
def unpack(op: linalg.UnPackOp, machine: Machine) -> Array:
    (indices, is_inside), result = _plain_indices(machine, op), writable(machine, machine[op.dest])
    result[indices] = machine.array(op.source)[is_inside]
    return result


@interprets(linalg.WinogradOp)
def winograd(op: Operation, machine: Machine) -> Array:
    """These are defined by the matrices that their decomposition has, and by nothing else."""
    block, copy = Block(), op.clone({value: Value(value.type) for value in op.operands})
    machine.values.update(zip(copy.operands, machine.all(op.operands)))
    block.insert(copy)
    block.insert(linalg.YieldOp(copy.results))
    rules = RuleSet(WINOGRAD_DECOMPOSITIONS).for_class(type(op))
    if not any(rule.function(copy, Rewriter().move_to(copy)) for rule in rules):
        raise machine.cannot("does not work on floats")
    machine.may_round_differently = True
    return as_array(machine.run(block)[0])
