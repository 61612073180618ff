"""Seeded arguments for a function, edge values among them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from pyopt.dialects.common.functions import FunctionLike
from pyopt.interpreter.data import Array, Datum, as_array, is_number, representation, scalar_type, scalar_width
from pyopt.interpreter.machine import Machine, NotInterpretableError
from pyopt.interpreter.memory import CALLER
from pyopt.interpreter.ops.memref.access import allocate, buffer_with
from pyopt.ir import (
    DYNAMIC,
    ComplexType,
    FloatAttr,
    FloatType,
    IntegerAttr,
    MemRefType,
    ShapedType,
    StridedLayout,
    Type,
    VectorType,
    element_type,
    index,
    is_memref,
    is_tensor,
)
from pyopt.ir.attributes import raw_bits, to_unsigned
from pyopt.support.caching import remembered

_DISTINCT_ELEMENTS = 251  # A larger array repeats so many. It is a prime, so that no two nearby rows are the same.


class Trial(NamedTuple):
    arguments: list[Datum]
    """A memref is given as the array that it holds."""
    is_tame: bool
    """Whether the floats are small whole numbers, whose sums and products hardly depend on their order."""
    has_gaps: bool
    """Whether memrefs get an offset and spaced rows where their types leave those open."""


@remembered
def edge_values(type: Type) -> Sequence[int]:
    """The most telling come first."""
    if isinstance(type, FloatType):
        floats = type.format
        numbers = (math.nan, -0.0, math.inf, 0.0, -math.inf, 1.0, -1.0, 0.5)
        return [*map(floats.encode, numbers), floats.largest(), floats.largest(True), int(floats.width != 80)]
    width = scalar_width(type)
    least = 1 << width >> 1
    return [to_unsigned(number, width) for number in (least, -1, least - 1, 0, 1, least + 1, 2, width, width - 1, -2)]


class _Drawer:
    """Trials take turns: tame, one edge value everywhere, a mix, and a mix with tame indices."""

    def __init__(self, function: FunctionLike, machine: Machine, random: Random) -> None:
        self.function, self.machine, self.random = function, machine, random
        self.constants: dict[Type, list[int]] = {}
        sizes = {2, 3, 4}
        for op in function.walk():
            attr = op.constant_value() if op.is_constant else None
            if isinstance(attr := getattr(attr, "splat", attr), IntegerAttr | FloatAttr):
                self.constants.setdefault(attr.type, []).append(raw_bits(attr))
            for type in (*op.operand_types, *op.result_types):
                sizes.update(size for size in getattr(type, "shape", ()) if 0 < size <= 32)
        self.sizes = sorted(sizes)

    def trial(self, number: int) -> Trial:
        self.round, self.turn = divmod(number, 4)
        self.size = self.random.choice(self.sizes) if self.round % 2 else self.sizes[-1 - self.round // 2 % 2]
        arguments = [self.argument(representation(type)) for type in self.function.argument_types]
        return Trial(arguments, self.turn == 0, self.round % 3 == 2)

    def argument(self, type: Type) -> Datum:
        scalar = scalar_type(type)
        if not is_number(scalar):
            raise NotInterpretableError(f"no input of type '{type}' can be made", self.function.loc)
        if scalar is type:
            return self.scalar(type)
        shape = self.machine.reserve(self.shape(type))
        # An array of one edge value would hide which element went where.
        elements = [self.scalar(scalar, at > 0) for at in range(min(math.prod(shape), _DISTINCT_ELEMENTS))]
        return np.resize(as_array(elements), shape)

    def shape(self, type: Type) -> tuple[int, ...]:
        if isinstance(type, VectorType):
            return self.machine.lanes(type)
        sizes = type.shape if isinstance(type, ShapedType) else (DYNAMIC,) * (1 + self.round % 3)
        varies = self.round % 4 == 3
        chosen = (self.random.choice([0, 1, *self.sizes]) if varies else self.size for _ in sizes)
        outer = tuple(new if size == DYNAMIC else size for size, new in zip(sizes, chosen))
        return outer + self.machine.lanes(element_type(type))

    def scalar(self, type: Type, mixed: bool = False) -> int:
        if isinstance(type, ComplexType):
            return self.scalar(type.element, mixed) | self.scalar(type.element, True) << scalar_width(type) // 2
        random, edges, width = self.random, edge_values(type), scalar_width(type)
        if self.turn == 0 or (self.turn == 3 and type is index):
            return self.tame(type)
        if self.turn == 1 and not mixed:
            return edges[self.round % len(edges)]
        kind = random.random()
        if kind < 0.45:
            return random.choice(edges[:5] if kind < 0.3 else edges)
        if kind < 0.6 and type in self.constants:
            return to_unsigned(random.choice(self.constants[type]) + random.choice((0, 0, -1, 1)), width)
        if kind < 0.8:
            return self.tame(type)
        return type.format.encode(random.gauss(0, 100)) if isinstance(type, FloatType) else random.getrandbits(width)

    def tame(self, type: Type) -> int:
        if type is index:
            options = ([0], [self.size], [1], [0, 1, self.size], [0, 1, 2, 3])
            return self.random.choice(options[min(self.round, 3 + self.round % 2)])
        number = self.random.randint(-4, 8)
        return type.format.from_int(number) if isinstance(type, FloatType) else to_unsigned(number, scalar_width(type))


def trials(function: FunctionLike, machine: Machine, seed: int) -> Iterator[Trial]:
    """Endlessly many, but only one if there are no arguments. They depend on nothing but the function and the seed."""
    drawer = _Drawer(function, machine, Random(f"{seed} {function.sym_name}"))
    return map(drawer.trial, count() if function.argument_types else range(1))


def passed_as(machine: Machine, type: Type, datum: Datum, has_gaps: bool) -> Datum:
    """An argument as a function with a parameter of this type takes it."""
    type = representation(type)
    if not is_memref(type):
        return datum
    if not (has_gaps and isinstance(type, MemRefType) and isinstance(type.layout, StridedLayout)):
        return buffer_with(machine, type, datum, CALLER)
    array: Array = datum
    sizes, offset = array.shape[: type.rank], [3] if type.layout.offset == DYNAMIC else []
    view = allocate(machine, type, [size + 1 for size in sizes], CALLER, offset)._replace(sizes=sizes)
    view.assign(array)
    return view


def takes_same_arguments(before: FunctionLike, after: FunctionLike) -> bool:
    """Whether the signatures agree, but for tensors that have become memrefs, and layouts."""

    def essence(type: Type) -> object:
        type = representation(type)
        return (getattr(type, "shape", None), element_type(type)) if is_memref(type) or is_tensor(type) else type

    return all(
        list(map(essence, old)) == list(map(essence, new))
        for old, new in ((before.argument_types, after.argument_types), (before.return_types, after.return_types))
    )
