"""What tensors and memrefs have in common: their sizes, and how reshaping changes those."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects.common.shaped.reshapes import Collapse, Expand
from pyopt.dialects.common.shaped.sizes import Dim, Rank
from pyopt.dialects.common.shaped.slices import Slice
from pyopt.interpreter.data import require, spell_shape
from pyopt.interpreter.machine import Machine, interprets
from pyopt.ir import DYNAMIC


@interprets(Dim)
def dim(op: Dim, machine: Machine) -> int:
    sizes, number = machine.sizes(op.source), machine.integer(op.index)
    require(0 <= number < len(sizes), f"there is no dimension {number} in rank {len(sizes)}")
    return sizes[number]


@interprets(Rank)
def rank(op: Rank, machine: Machine) -> int:
    return len(machine.sizes(op.operands[0]))


def box_of(machine: Machine, op: Slice) -> tuple[list[int], list[int], list[int]]:
    return machine.integers(op.mixed_offsets), machine.integers(op.mixed_sizes), machine.integers(op.mixed_strides)


def box_within(machine: Machine, op: Slice, shape: Sequence[int]) -> tuple[list[int], list[int], list[int]]:
    """An empty slice touches nothing, but MLIR lets it start no further out than the end."""
    offsets, sizes, strides = box_of(machine, op)
    if any(size == 0 and not 0 <= offset <= limit for offset, size, limit in zip(offsets, sizes, shape)):
        machine.tolerate("an empty slice that starts outside its source")
    return offsets, sizes, strides


def collapsed_sizes(machine: Machine, op: Collapse) -> tuple[int, ...]:
    sizes = machine.sizes(op.src)
    require(op.reassociation or math.prod(sizes) == 1, "the source has more than one element")
    return tuple(math.prod(sizes[dim] for dim in group) for group in op.reassociation)


def expanded_sizes(machine: Machine, op: Expand) -> tuple[int, ...]:
    """A group's only dynamic size follows from the source, which wins if `output_shape` disagrees, as in MLIR."""
    old, new, static = machine.sizes(op.src), machine.integers(op.mixed_output_shape), op.result.shaped_type.shape
    fault = f"an output shape of {spell_shape(new)} and a source of {spell_shape(old)}"
    require(old or math.prod(new) == 1, f"it has {fault}")
    for size, group in zip(old, op.reassociation):
        if math.prod(new[dim] for dim in group) != size:
            unknown = [dim for dim in group if static[dim] == DYNAMIC]
            known = math.prod(new[dim] for dim in group if dim not in unknown)
            require(len(unknown) == 1 and known > 0, f"it has {fault}")
            machine.tolerate(fault)
            new[unknown[0]] = size // known
    return machine.reserve(new)
