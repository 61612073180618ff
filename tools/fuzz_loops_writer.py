"""Writes a random function of affine nests that stay in bounds, and a `@main` that prints what it does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from math import prod
from random import Random
from typing import NamedTuple

SYMBOLS = (-1, 7)
"""The least and the greatest value of `%n` and `%m`."""
ARGUMENTS = {"A": (12, 12), "B": (12, 12), "U": (24,), "V": (24,)}
ROW = "memref<24xi32>"


class Index(NamedTuple):
    """A value or an expression, with its range."""

    text: str
    low: int
    high: int


class Buffer(NamedTuple):
    name: str
    shape: tuple[int, ...]
    type: str


def memref(shape: tuple[int, ...], layout: str = "") -> str:
    return f"memref<{''.join(f'{size}x' for size in shape)}i32{layout and ', ' + layout}>"


class Writer:
    def __init__(self, seed: int, wanted: Sequence[str]) -> None:
        self.random, self.numbers = Random(seed), count()
        self.lines: list[str] = []
        self.buffers = [Buffer(f"%{name}", shape, memref(shape)) for name, shape in ARGUMENTS.items()]
        self.counters: list[Index] = []
        self.values = ["%k"]
        self.written: list[Buffer] = []
        self.disorder = self.random.choice([0.05, 0.15, 0.3, 0.6])
        """How often a choice is an awkward one. Tidy programs are those that the passes change most."""
        self.extents = self.random.choices([1, 2, 3, 4, 4, 5, 6, 8], k=2)
        for _ in range(self.random.randint(1, 4)):
            if self.lines or self.chance(0.5):
                for _ in range(self.random.choice([0, 0, 1, 2])):
                    self.random.choice([self.local, self.local, self.view, self.view, self.other])()
            self.loop(self.random.choice([1, 1, 2, 2, 2, 3]))
        for method in wanted:
            with self.region(f"affine.for {(name := self.name())} = 0 to 3", Index(name, 0, 2)):
                getattr(self, method)()

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def rarely(self, weight: float = 1.0) -> bool:
        return self.chance(self.disorder * weight)

    def name(self) -> str:
        return f"%v{next(self.numbers)}"

    def define(self, text: str) -> str:
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def constant(self, number: int, type: str = "index") -> str:
        return self.define(f"arith.constant {number} : {type}")

    @contextmanager
    def region(self, head: str, *counters: Index) -> Iterator[None]:
        saved = list(self.counters), list(self.values), list(self.buffers)
        self.lines.append(head + " {")
        self.counters += counters
        yield
        self.lines.append("}")
        self.counters, self.values, self.buffers = saved

    # Buffers

    def tiled_local(self) -> None:
        self.local(has_layout=True)
        self.store()

    def local(self, has_layout: bool = False) -> None:
        shape = self.random.choice([(8,), (8, 8), (self.extents[0],), tuple(self.extents), (1,)])
        layouts = ["(d0) -> (d0 floordiv 4, d0 mod 4)", "(d0, d1) -> (d1, d0 + 1)"]
        type = memref(shape, f"affine_map<{layouts[len(shape) - 1]}>" if has_layout or self.rarely(0.5) else "")
        buffer = Buffer(self.define(f"memref.{self.random.choice(['alloc', 'alloca'])}() : {type}"), shape, type)
        self.fill(buffer, [])
        self.buffers.append(buffer)
        self.written.append(buffer)

    def fill(self, buffer: Buffer, point: list[str]) -> None:
        if len(point) == len(buffer.shape):
            self.lines.append(f"affine.store {self.computed()}, {buffer.name}[{', '.join(point)}] : {buffer.type}")
            return
        counter = Index(self.name(), 0, buffer.shape[len(point)] - 1)
        with self.region(f"affine.for {counter.text} = 0 to {counter.high + 1}", counter):
            self.fill(buffer, [*point, counter.text])

    def view(self) -> None:
        """Another way to memory that the function already has."""
        grid, row, shift = self.random.choice(["%A", "%B"]), self.random.choice(["%U", "%V"]), self.random.randint(0, 3)
        square, line = memref((12, 12)), memref((24,))
        outer = (
            self.counters[-1].text if self.counters and 0 <= self.counters[-1].low <= self.counters[-1].high < 12 else 1
        )
        offset = "?" if isinstance(outer, str) else 12
        views = [
            (f"subview {row}[{shift}] [20] [1] : {line} to", (20,), ([1], shift)),
            (f"subview {row}[{shift}] [10] [2] : {line} to", (10,), ([2], shift)),
            (f"subview {grid}[1, {shift}] [9, 9] [1, 1] : {square} to", (9, 9), ([12, 1], 12 + shift)),
            (f"subview {grid}[{outer}, 0] [1, 12] [1, 1] : {square} to", (12,), ([1], offset)),
            (f"transpose {grid} (i, j) -> (j, i) : {square} to", (12, 12), ([1, 12], 0)),
            (f"collapse_shape {grid} [[0, 1]] : {square} into", (144,), None),
            (f"expand_shape {row} [[0, 1]] output_shape [4, 6] : {line} into", (4, 6), None),
            (f"reinterpret_cast {row} to offset: [1], sizes: [8, 8], strides: [1, 1] : {line} to", (8, 8), ([1, 1], 1)),
            (f"cast {row} : {line} to", (24,), ("[?]", "?")),
            ("get_global @U :", (24,), None),
        ]
        text, shape, strides = self.random.choice(views)
        layout = "strided<{}, offset: {}>".format(*strides) if strides else ""
        type = memref(shape, layout)
        self.buffers.append(Buffer(self.define(f"memref.{text} {type}"), shape, type))
        self.written.append(self.buffers[-1])

    # Indices

    def subscript(self, size: int, usual: Index | None) -> str:
        symbol = Index(f"symbol({self.random.choice(['%n', '%m'])})", *SYMBOLS)
        a, b = (self.random.choice(self.counters or [symbol]) for _ in range(2))
        index = usual or Index("0", 0, 0)
        if self.rarely(0.6):
            index = self.random.choice(
                [
                    a,
                    Index("0", 0, 0),
                    symbol,
                    Index(f"{a.text} + {b.text}", a.low + b.low, a.high + b.high),
                    Index(f"{a.text} - {b.text}", a.low - b.high, a.high - b.low),
                    Index(f"{a.text} * 2", a.low * 2, a.high * 2),
                    Index(f"-{a.text}", -a.high, -a.low),
                    Index(f"{a.text} floordiv 2", a.low // 2, a.high // 2),
                    Index(f"{a.text} + {symbol.text}", a.low + symbol.low, a.high + symbol.high),
                    Index(f"{a.text} * {symbol.text}", -100, 100),
                ]
            )
        if index.high - index.low >= size:
            return f"({index.text}) mod {size}"
        least = 0 if index.low >= 0 and index.high < size else -index.low
        spare = size - 1 - index.high - least
        return f"{index.text} + {least + self.random.randint(0, min(spare, 2) if self.rarely(2) else 0)}"

    def element(self, buffer: Buffer) -> str:
        usual: list[Index | None] = [None] * 2 + self.counters[: len(buffer.shape) + self.chance(0.3)]
        subscripts = map(self.subscript, buffer.shape, usual[-len(buffer.shape) :])
        return f"{buffer.name}[{', '.join(subscripts)}] : {buffer.type}"

    def operands(self, template: str) -> str:
        """A map or a set over the innermost counter and `%n`."""
        return f"{template}({self.counters[-1].text if self.counters else '%m'})[%n]"

    # Statements

    def load(self) -> str:
        recent = [buffer for buffer in self.written[-3:] if buffer in self.buffers]
        buffer = self.random.choice(recent if recent and self.chance(0.5) else self.buffers)
        return self.define(f"affine.load {self.element(buffer)}")

    def operand(self) -> str:
        if self.counters and self.rarely(0.3):
            return self.define(f"arith.index_cast {self.odd_index().text} : index to i32")
        return self.load() if self.chance(0.7) else self.random.choice(self.values)

    def odd_index(self, kind: int | None = None) -> Index:
        """From 0 to 23."""
        counter = self.random.choice(self.counters).text
        small = self.define(f"affine.apply affine_map<(d0) -> (d0 mod 6)>({counter})")
        kind = self.random.randrange(4) if kind is None else kind
        if kind == 0:
            others = self.random.choice(["7, s0 + 8", "6", "5"])
            return Index(self.define(f"affine.min affine_map<(d0)[s0] -> (d0 + 1, {others})>({small})[%n]"), 1, 6)
        if kind == 1:
            self.lines.append(
                f"{(name := self.name())}:2 = affine.delinearize_index {small} into (2, 3) : index, index"
            )
            return Index(self.define(f"affine.linearize_index [{name}#1, {name}#0] by (3, 4) : index"), 0, 11)
        if kind == 2:
            number = self.define(f"arith.index_cast {self.load()} : i32 to index")
            return Index(self.define(f"arith.andi {number}, {self.constant(7)} : index"), 0, 7)
        return Index(self.define(f"arith.addi {small}, {self.constant(2)} : index"), 2, 7)

    def computed(self) -> str:
        value = self.operand()
        for _ in range(self.random.randint(0, 2)):
            value = self.define(
                f"arith.{self.random.choice(['addi', 'subi', 'muli', 'xori'])} {value}, {self.operand()} : i32"
            )
        self.values.append(value)
        return value

    def store(self) -> None:
        value, buffer = self.computed(), self.random.choice(self.buffers)
        self.lines.append(f"affine.store {value}, {self.element(buffer)}")
        self.written.append(buffer)

    def statement(self) -> None:
        if not self.rarely(0.6):
            self.store()
            return
        self.random.choice([self.conditional, self.indirect, self.view, self.local, self.other, self.other])()

    def conditional(self) -> None:
        constraint = self.random.choice(
            ["d0 - 2 >= 0", "d0 mod 2 == 0", "s0 - d0 >= 0, d0 + d0 - 1 >= 0", "s0 - 3 >= 0"]
        )
        with self.region("affine.if " + self.operands(f"affine_set<(d0)[s0] : ({constraint})>")):
            self.store()
        if self.chance(0.4):
            with self.region("else"):
                self.store()

    def indirect(self, given: Index | None = None) -> None:
        row = self.random.choice(["%U", "%V"])
        index = (given or self.odd_index()).text if self.counters else self.constant(3)
        old = self.define(f"memref.load {row}[{index}] : {ROW}")
        new = self.define(f"arith.addi {old}, {self.operand()} : i32")
        self.lines.append(f"memref.store {new}, {row}[{index}] : {ROW}")

    def other(self) -> None:
        """Something that is not affine."""
        self.random.choice([self.print, self.call, self.linalg, self.foralls, self.tensor_loop, self.short_loops])()

    def print(self) -> None:
        self.lines.append(f"vector.print {self.operand()} : i32")

    def call(self) -> None:
        self.lines.append("func.call @bump() : () -> ()")

    def linalg(self) -> None:
        self.lines.append(f"linalg.add ins(%U, %V : {ROW}, {ROW}) outs(%V : {ROW})")

    def foralls(self) -> None:
        for start in self.random.sample([0, 4], 2):
            with self.region(f"scf.forall ({(counter := self.name())}) in (4)"):
                shifts = self.random.choice([start, 4 - start, 5 if start == 0 else 9]), start
                source, target = (self.define(f"arith.addi {counter}, {self.constant(x)} : index") for x in shifts)
                value = self.define(f"memref.load %U[{source}] : {ROW}")
                self.lines.append(f"memref.store {self.define(f'arith.addi {value}, %k : i32')}, %U[{target}] : {ROW}")

    def short_loops(self) -> None:
        end = self.define("affine.min " + self.operands("affine_map<(d0)[s0] -> (3, s0 - d0)>"))
        bounds, two = f"{self.constant(0)} to {end} step {self.constant(1)}", self.constant(2)
        for _ in range(2):
            with self.region(f"scf.for {(counter := self.name())} = {bounds}"):
                index = self.define(f"arith.{self.random.choice(['addi', 'muli'])} {counter}, {two} : index")
                self.lines.append(
                    f"memref.store {self.computed()}, {self.random.choice(['%U', '%V'])}[{index}] : {ROW}"
                )

    def parallel_tile(self) -> None:
        end = self.define("affine.min " + self.operands("affine_map<(d0)[s0] -> (3, s0 - d0)>"))
        bounds = f"({self.constant(0)}) to ({end}) step ({self.constant(self.random.randint(1, 2))})"
        with self.region(f"scf.parallel ({(counter := self.name())}) = {bounds}"):
            value = self.define(f"memref.load %U[{counter}] : {ROW}")
            self.lines.append(f"memref.store {value}, %V[{counter}] : {ROW}")

    def digits(self) -> None:
        self.indirect(self.odd_index(1))

    def extremum(self) -> None:
        self.indirect(self.odd_index(0))

    def raisable(self) -> None:
        self.indirect(self.odd_index(3))

    def viewed(self) -> None:
        self.view()
        self.store()

    def tensor_loop(self) -> None:
        whole, part = "tensor<8xi32>", "tensor<2xi32>"
        first, carried, result = self.define(f"tensor.splat {self.operand()} : {whole}"), self.name(), self.name()
        bounds = f"{self.constant(0)} to {self.random.choice(['%n', self.constant(3)])} step {self.constant(1)}"
        with self.region(f"{result} = scf.for {self.name()} = {bounds} iter_args({carried} = {first}) -> {whole}"):
            for start in self.random.choices([0, 1, 2, 4], k=2):
                taken = self.define(f"tensor.extract_slice {carried}[{start}] [2] [1] : {whole} to {part}")
                new = self.define(f"arith.addi {taken}, {taken} : {part}")
                carried = self.define(
                    f"tensor.insert_slice {new} into {carried}[{start}] [2] [1] : {part} into {whole}"
                )
            self.lines.append(f"scf.yield {carried} : {whole}")
        self.values.append(self.define(f"tensor.extract {result}[{self.constant(self.random.randrange(6))}] : {whole}"))
        self.lines.append(f"affine.store {self.values[-1]}, %V[23] : memref<24xi32>")

    # Loops

    def bounds(self) -> tuple[str, int, int]:
        """With the range of the counter."""
        extent = self.extents[len(self.counters) % 2]
        if not self.rarely(1.2):
            return f"0 to {extent}", 0, extent - 1
        _, low, high = self.counters[-1] if self.counters else Index("%m", *SYMBOLS)

        def map(results: str) -> str:
            return self.operands(f"affine_map<(d0)[s0] -> ({results})>")

        return self.random.choice(
            [
                (f"1 to {extent + 1}", 1, extent),
                (f"0 to {extent - 1}", 0, max(extent - 2, 0)),
                (f"1 to 8 step {self.random.randint(2, 3)}", 1, 7),
                ("0 to %n", 0, 6),
                ("0 to %m", 0, 6),
                ("2 to %n step 2", 2, 6),
                ("%m to 7", -1, 6),
                (f"0 to {map('d0 + 1')}", 0, max(high, 0)),
                (f"{map('d0')} to 6", min(low, 5), 5),
                (f"{map('d0')} to {map('d0 + 2')}", low, high + 1),
                (f"0 to min {map('s0, 5')}", 0, 4),
                (f"max {map('d0 - 1, 0')} to min {map('d0 + 2, s0')}", 0, 6),
            ]
        )

    def loop(self, depth: int) -> None:
        (bounds, low, high), name = self.bounds(), self.name()
        carried = [self.name() for _ in range(self.random.randint(1, 2) if self.chance(0.1 + self.disorder / 4) else 0)]
        head, result = f"affine.for {name} = {bounds}", self.name()
        types = ", ".join(["i32"] * len(carried))
        if carried:
            inits = ", ".join(f"{each} = {self.random.choice(self.values)}" for each in carried)
            head = f"{result}:{len(carried)} = {head} iter_args({inits}) -> ({types})"
        with self.region(head, Index(name, low, high)):
            is_reduction = not self.rarely(1.5)
            self.values += [] if is_reduction else carried
            self.body(depth, may_be_empty=bool(carried))
            if carried:
                kinds = ["addi", "addi", "muli", "maxsi", "ori"]
                new = [
                    self.define(f"arith.{self.random.choice(kinds)} {each}, {self.computed()} : i32")
                    if is_reduction or self.chance(0.5)
                    else self.random.choice(self.values)
                    for each in carried
                ]
                self.lines.append(f"affine.yield {', '.join(new)} : {types}")
        for at in range(len(carried)):
            self.values.append(f"{result}#{at}")
            self.lines.append(f"affine.store {result}#{at}, {self.element(self.random.choice(self.buffers))}")

    def body(self, depth: int, may_be_empty: bool) -> None:
        if depth == 1:
            for _ in range(self.random.choice([0, 0, 1] if may_be_empty else [1, 1, 1, 2, 3])):
                self.statement()
            return
        steps = [lambda: self.loop(depth - 1)] * (1 + self.chance(0.15)) + [self.statement] * self.chance(0.25)
        for step in self.random.sample(steps, len(steps)):
            step()


def write_program(seed: int, wanted: Sequence[str] = ()) -> str:
    """`wanted` names methods of `Writer`, for statements that the function must have."""
    writer, random = Writer(seed, wanted), Random(~seed)
    types = [*map(memref, ARGUMENTS.values()), "index", "index", "i32"]
    names = [*(f"%{name}" for name in ARGUMENTS), "%n", "%m", "%k"]
    lines = []
    for name, shape in ARGUMENTS.items():
        data = "".join(random.randint(-99, 99).to_bytes(4, "little", signed=True).hex() for _ in range(prod(shape)))
        lines.append(f'memref.global "private" @{name} : {memref(shape)} = dense<"0x{data}">')
    lines += [f"func.func @kernel({', '.join(map(': '.join, zip(names, types)))}) {{", *writer.lines, "return", "}"]
    lines += [
        "func.func @bump() {",
        "%U = memref.get_global @U : memref<24xi32>",
        "%x = affine.load %U[1] : memref<24xi32>",
        "%y = affine.load %U[2] : memref<24xi32>",
        "%z = arith.addi %x, %y : i32",
        "affine.store %z, %U[1] : memref<24xi32>",
        "return",
        "}",
        "func.func @main() {",
        *(f"%{name} = memref.get_global @{name} : {memref(shape)}" for name, shape in ARGUMENTS.items()),
        "%k = arith.constant 3 : i32",
        "%zero = arith.constant 0 : index",
    ]
    for run, least in enumerate((3, SYMBOLS[0])):
        lines += [f"%{x}{run} = arith.constant {random.randint(least, SYMBOLS[1] - 4 * run)} : index" for x in "nm"]
        lines.append(f"func.call @kernel({', '.join(names[:4])}, %n{run}, %m{run}, %k) : ({', '.join(types)}) -> ()")
        for name, shape in ARGUMENTS.items():
            vector, origin = memref(shape).replace("memref", "vector"), ", ".join(["%zero"] * len(shape))
            lines.append(f"%all{name}{run} = vector.load %{name}[{origin}] : {memref(shape)}, {vector}")
            lines.append(f"vector.print %all{name}{run} : {vector}")
    return "\n".join([*lines, "return", "}", ""])
