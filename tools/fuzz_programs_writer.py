"""The state of a random program while it is written: its text, and the values that later ops may use.

The writer knows the run-time size behind every `?`, and the range of every index, so that accesses stay in bounds.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

INTEGERS, FLOATS = ("i8", "i16", "i32", "i64"), ("bf16", "f32", "f64")
MAX_ELEMENTS, MAX_LANES = 1200, 24

Shape = tuple[int, ...]


class Type(NamedTuple):
    kind: str  # "scalar", "vector", "tensor" or "memref"
    element: str
    shape: Shape = ()
    dynamic: frozenset[int] = frozenset()
    is_strided: bool = False

    def __str__(self) -> str:
        if self.kind == "scalar":
            return self.element
        sizes = "".join("?x" if dim in self.dynamic else f"{size}x" for dim, size in enumerate(self.shape))
        layout = f", strided<[{', '.join('?' * self.rank)}], offset: ?>" if self.is_strided else ""
        return f"{self.kind}<{sizes}{self.element}{layout}>"

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def scalar(self) -> Type:
        return Type("scalar", self.element)

    def of(self, element: str) -> Type:
        return self._replace(element=element)

    def shaped(self, shape: Sequence[int]) -> Type:
        return Type(self.kind, self.element, tuple(shape))


INDEX = Type("scalar", "index")


class Value(NamedTuple):
    name: str
    type: Type
    bounds: tuple[int, int] | None = None
    """The least and the greatest that an index may be."""
    root: str | None = None
    """The memref that this one is a view of."""

    def __str__(self) -> str:
        return self.name

    @property
    def memory(self) -> str:
        return self.root or self.name


def width_of(element: str) -> int:
    return int(element.lstrip("bfi"))


def listed(items: object) -> str:
    assert isinstance(items, list | tuple | range)
    return ", ".join(map(str, items))


def typed(values: Sequence[Value]) -> str:
    return f"{listed(values)} : {listed([value.type for value in values])}" if values else ""


def spell_map(loops: int, dims: Sequence[int]) -> str:
    return f"affine_map<({listed([f'd{loop}' for loop in range(loops)])}) -> ({listed([f'd{dim}' for dim in dims])})>"


class Program(NamedTuple):
    name: str
    text: str
    arguments: list[Value]


class Writer:
    def __init__(self, seed: int, statements: Sequence[Callable[[Writer], object]], overlaps: bool = False) -> None:
        """With `overlaps`, the operands of a linalg op are often memrefs that share memory."""
        self.random = random = Random(seed)
        self.name, self.statements, self.overlaps = f"program{seed}", statements, overlaps
        # Few sizes and elements, so that the results of one op often fit the next.
        self.sizes = [random.choice((1, 2, 3, 4)), random.choice((2, 3, 4, 5, 6, 8))]
        self.sizes.append(random.choice((2, 4, 7, 8, 16, 17, 33, 70)))
        self.elements = [random.choice(("i1", *INTEGERS, "i32", *FLOATS, "bf16", "f32", "f32")) for _ in range(2)]
        self.dynamic_share = random.choice((0, 0, 0.3, 0.7))
        self.lines: list[str] = []
        self.declarations: list[str] = []
        self.arguments: list[Value] = []
        self.scopes: list[list[Value]] = [[]]
        self.used: set[str] = set()
        self.count = 0

    def program(self, length: int) -> Program:
        self.write(length)
        results = [each for each in self.scopes[0] if each.name not in self.used and each.type.kind != "memref"][-4:]
        tensors = [each for each in self.scopes[0] if each.type.kind == "tensor" and each not in results]
        results += self.random.sample(tensors, min(len(tensors), self.random.randint(0, 1)))
        results += [each for each in self.scopes[0] if each.type.kind == "memref" and not each.root]
        results = list(map(self._returnable, results))
        self.line(f"return {typed(results)}")
        parameters = listed([f"{each}: {each.type}" for each in self.arguments])
        head = f"func.func @{self.name}({parameters}) -> ({listed([each.type for each in results])}) {{"
        return Program(self.name, "\n".join([*self.declarations, head, *self.lines, "}", ""]), self.arguments)

    def _returnable(self, value: Value) -> Value:
        if value.type.kind != "vector":
            return value
        if value.type.element == "i1":
            value = self.op(f"arith.extui {value} : {value.type} to {value.type.of('i8')}", value.type.of("i8"))
        empty = self.empty(value.type._replace(kind="tensor"))
        zeros = listed([self.constant(INDEX, 0)] * value.type.rank)
        return self.op(f"vector.transfer_write {value}, {empty}[{zeros}] : {value.type}, {empty.type}", empty.type)

    # Text

    def write(self, length: int) -> None:
        for _ in range(length):
            self.random.choice(self.statements)(self)

    def line(self, text: str) -> None:
        self.lines.append("  " * len(self.scopes) + text)

    def declare(self, head: str, tail: str) -> str:
        """Writes a symbol beside the function, and gives its name."""
        name = f"@{self.name}_{len(self.declarations)}"
        self.declarations.append(f"{head} {name}{tail}")
        return name

    def fresh(self, type: Type, bounds: tuple[int, int] | None = None, root: str | None = None) -> Value:
        self.count += 1
        return Value(f"%v{self.count}", type, bounds, root)

    def op(self, text: str, type: Type, root: str | None = None) -> Value:
        """An op whose result only the caller knows of, until it is given to `offer`."""
        value = self.fresh(type, root=root)
        self.line(f"{value} = {text}")
        return value

    def offer(self, *values: Value) -> None:
        self.scopes[-1] += values

    def result(self, text: str, type: Type, root: str | None = None) -> Value:
        self.offer(value := self.op(text, type, root))
        return value

    @contextmanager
    def region(self, head: str, arguments: Sequence[Value] = (), tail: str = "}") -> Iterator[None]:
        self.line(head)
        self.scopes.append(list(arguments))
        yield
        self.scopes.pop()
        self.line(tail)

    # Choices

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def element(self) -> str:
        return self.elements[self.chance(0.25)]

    def shape(self, kind: str, rank: int | None = None) -> Shape:
        rank = rank if rank is not None else self.random.choice((1, 1, 2, 2, 2, 3))
        shape = [self.random.choice(self.sizes) for _ in range(rank)]
        while math.prod(shape) > (MAX_LANES if kind == "vector" else MAX_ELEMENTS):
            shape[shape.index(max(shape))] = self.random.randint(1, 4)
        return tuple(shape)

    def known(self, fits: Callable[[Value], object], share: float = 0.85) -> Value | None:
        """A value in scope, more likely a late one. With the probability `1 - share`, none."""
        values = [value for scope in (self.arguments, *self.scopes) for value in scope if fits(value)]
        if not values or not self.chance(share):
            return None
        value = values[-1] if self.chance(0.5) else self.random.choice(values)
        self.used.add(value.name)
        return value

    def any(self, kind: str, rank: int | None = None) -> Value:
        """A value of a kind. Only a scalar has rank 0."""

        def fits(value: Value) -> bool:
            type = value.type
            is_number = type.element != "index" and (type.element != "i1" or "i1" in self.elements)
            is_usable = is_number and (kind == "scalar" or type.rank)
            return bool(is_usable) and type.kind == kind and rank in (None, type.rank)

        return self.known(fits) or self.new(
            Type(kind, self.element(), () if kind == "scalar" else self.shape(kind, rank))
        )

    def tensor_or_memref(self, rank: int | None = None) -> Value:
        return self.any("memref" if self.overlaps or self.chance(0.3) else "tensor", rank)

    def like(self, type: Type, apart_from: Sequence[Value] = ()) -> Value:
        """A value of that kind, element and run-time shape. A memref shares no memory with those `apart_from`."""
        taken = {value.memory for value in apart_from} if type.kind == "memref" else ()
        return self.known(lambda value: value.type[:3] == type[:3] and value.memory not in taken) or self.new(type)

    def exactly(self, type: Type) -> Value:
        return self.cast(self.like(type), type)

    def cast(self, value: Value, type: Type) -> Value:
        if value.type == type:
            return value
        return self.op(f"{type.kind}.cast {value} : {value.type} to {type}", type, value.memory)

    def new(self, type: Type) -> Value:
        type = type.shaped(type.shape)
        if type.element == "i1" and type.kind != "memref" and (compared := self.element()) != "i1":
            return self.comparison(type.of(compared))
        if type.element == "index":
            return self.index(8)
        if type.kind != "memref" and math.prod(type.shape) <= MAX_LANES and self.chance(0.3):
            return self.constant(type)
        if type.kind == "vector":
            source, zeros = self.new(type._replace(kind="tensor")), listed([self.constant(INDEX, 0)] * type.rank)
            padding = self.constant(type.scalar)
            return self.op(f"vector.transfer_read {source}[{zeros}], {padding} : {source.type}, {type}", type)
        dynamic = frozenset(dim for dim in range(type.rank) if self.chance(self.dynamic_share))
        self.arguments.append(value := self.fresh(type._replace(dynamic=dynamic)))
        return value

    def comparison(self, type: Type) -> Value:
        is_float = type.element in FLOATS
        predicates = "oeq olt oge one ord ult une uno" if is_float else "eq ne slt sle sgt sge ult ule ugt uge"
        operands = f"{self.random.choice(predicates.split())}, {self.exactly(type)}, {self.exactly(type)}"
        return self.result(f"arith.cmp{'f' if is_float else 'i'} {operands} : {type}", type.of("i1"))

    def literal(self, element: str) -> str:
        if element in FLOATS:
            return self.random.choice(("0.0", "-0.0", "1.0", "1.0", "-1.0", "2.0", "0.5", "3.0"))
        if element == "i1":
            return self.random.choice("01")
        least = -(1 << width_of(element) - 1)
        return str(self.random.choice((0, 0, 1, 1, -1, -1, 2, 3, 4, 7, -5, least, -least - 1)))

    def constant(self, type: Type, number: int | None = None) -> Value:
        def nested(shape: Shape) -> str:
            return f"[{listed([nested(shape[1:]) for _ in range(shape[0])])}]" if shape else self.literal(type.element)

        text = str(number) if number is not None else nested(type.shape if self.chance(0.5) else ())
        return self.op(f"arith.constant {text if type.kind == 'scalar' else f'dense<{text}>'} : {type}", type)

    def number(self, number: int) -> Value:
        """An index of that value, which the compiler may or may not be able to see."""
        if self.chance(0.5):
            return self.constant(INDEX, number)
        found = self.known(lambda value: value.bounds == (number, number), 1)
        if not found:
            self.arguments.append(found := self.fresh(INDEX, (number, number)))
        return found

    def index(self, limit: int) -> Value:
        """An index from 0 up to, but without, `limit`."""
        counter = self.known(lambda value: value.bounds and value.bounds[0] < value.bounds[1] < limit, 0.7)
        return counter or self.number(self.random.randrange(limit))

    def indices(self, shape: Sequence[int]) -> str:
        return listed([self.index(size) for size in shape])

    def empty(self, type: Type) -> Value:
        sizes = listed([self.number(type.shape[dim]) for dim in sorted(type.dynamic)])
        return self.op(f"tensor.empty({sizes}) : {type}", type)
