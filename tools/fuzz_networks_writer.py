"""Writes a function of linalg ops on tensors, spelled as front ends spell them, and keeps arguments to call it with."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

DTYPES = {"f32": "f4", "f64": "f8", "bf16": "u2", "i1": "?", "i8": "i1", "i32": "i4", "i64": "i8"}


class Open(int):
    """A size that types leave open. `name` is the index value that holds it."""

    name: str


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]
    element: str

    @property
    def type(self) -> str:
        return f"tensor<{''.join('?x' if isinstance(n, Open) else f'{n}x' for n in self.shape)}{self.element}>"

    @property
    def loops(self) -> str:
        return " ".join("abcdefg"[: len(self.shape)])


def _index(size: int) -> str:
    return size.name if isinstance(size, Open) else str(size)


def _typed(tensors: Sequence[Tensor]) -> str:
    return f"{', '.join(each.name for each in tensors)} : {', '.join(each.type for each in tensors)}"


class Network:
    def __init__(self, seed: int) -> None:
        self.random, self.numbers = Random(seed), np.random.default_rng(seed)
        self.element = "f64" if self.chance(0.1) else "f32"
        self.lines: list[str] = []
        self.arguments: dict[Tensor, NDArray[Any]] = {}
        self.results: list[Tensor] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    @property
    def text(self) -> str:
        parameters = ", ".join(f"{each.name}: {each.type}" for each in self.arguments)
        head = f"func.func @network({parameters}) -> ({', '.join(each.type for each in self.results)}) {{"
        return "\n  ".join([head, *self.lines, f"return {_typed(self.results)}"]) + "\n}\n"

    def define(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def tensor(self, text: str, shape: Sequence[int], element: str) -> Tensor:
        """`text` has `$` for the type of its result."""
        result = Tensor("", tuple(shape), element)
        return result._replace(name=self.define(text.replace("$", result.type)))

    # Sizes

    def size(self, op: str, first: int, second: int) -> int:
        """Their sum or product, which is open if either is."""
        value = first + second if op == "addi" else first * second
        if not isinstance(first, Open) and not isinstance(second, Open):
            return value
        names = [n.name if isinstance(n, Open) else self.define(f"arith.constant {n} : index") for n in (first, second)]
        size = Open(value)
        size.name = self.define(f"arith.{op} {', '.join(names)} : index")
        return size

    # Sources

    def argument(self, data: NDArray[Any], element: str, shape: Sequence[int]) -> Tensor:
        argument = Tensor(f"%arg{len(self.arguments)}", tuple(shape), element)
        self.arguments[argument] = data
        for dim, size in enumerate(shape):
            if isinstance(size, Open) and not hasattr(size, "name"):
                at = self.define(f"arith.constant {dim} : index")
                size.name = self.define(f"tensor.dim {argument.name}, {at} : {argument.type}")
        return argument

    def given(self, data: NDArray[Any], element: str, shape: Sequence[int], is_constant: bool = False) -> Tensor:
        if element == "bf16":
            data = data.astype("f4").view("u4") >> 16
        data = np.asarray(data, DTYPES[element])
        if not is_constant or element == "i1" or any(isinstance(size, Open) for size in shape):
            return self.argument(data, element, shape)
        return self.tensor(f'arith.constant dense<"0x{data.tobytes().hex()}"> : $', shape, element)

    def input(self, shape: Sequence[int]) -> Tensor:
        return self.given(self.numbers.normal(size=shape), self.element, shape)

    def weights(self, shape: Sequence[int], terms: int = 1, least: float = -1.0) -> Tensor:
        """Mostly constant. A sum of `terms` products with them stays near 1."""
        data = self.numbers.uniform(least, 1.0, shape) / math.sqrt(terms)
        return self.given(data, self.element, shape, self.chance(0.85))

    def scalar(self, value: float, element: str) -> str:
        if element[0] == "i":
            return self.define(f"arith.constant {int(value)} : {element}")
        bits = np.array(value, DTYPES[element]).view(f"u{int(element[1:]) // 8}")
        return self.define(f"arith.constant {int(bits):#x} : {element}")

    def empty(self, shape: Sequence[int], element: str) -> Tensor:
        sizes = ", ".join(size.name for size in shape if isinstance(size, Open))
        return self.tensor(f"tensor.empty({sizes}) : $", shape, element)

    def filled(self, shape: Sequence[int], value: float, element: str) -> Tensor:
        scalar, empty = self.scalar(value, element), self.empty(shape, element)
        return self.tensor(f"linalg.fill ins({scalar} : {element}) outs({empty.name} : $) -> $", shape, element)

    # Structured ops

    def named(self, op: str, inputs: Sequence[Tensor], init: Tensor) -> Tensor:
        return self.tensor(f"linalg.{op} ins({_typed(inputs)}) outs({init.name} : $) -> $", init.shape, init.element)

    def generic(
        self, body: str, inputs: Sequence[tuple[Tensor, str]], outputs: Sequence[tuple[Tensor, str]]
    ) -> list[Tensor]:
        """Each operand comes with its subscripts, as in `a b*2+c 0`.

        `body` has `;` between ops, and ends with what it yields. It calls the operands' elements `%x0` and so on, the
        result of its op number n `%tn`, and the network's type of float `T`.
        """
        operands = [*inputs, *outputs]
        parallel = re.findall("[a-z]", outputs[0][1])
        loops = dict.fromkeys([*parallel, *(loop for _, map in inputs for loop in re.findall("[a-z]", map))])
        maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(map.split())})>" for _, map in operands]
        kinds = ['"parallel"' if loop in parallel else '"reduction"' for loop in loops]
        *steps, yielded = body.replace("T", self.element).split(";")
        inits = [init for init, _ in outputs]
        lines = [
            f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{', '.join(kinds)}]}}",
            f"ins({_typed([each for each, _ in inputs])})" if inputs else "",
            f"outs({_typed(inits)}) {{",
            f"^bb0({', '.join(f'%x{at}: {each.element}' for at, (each, _) in enumerate(operands))}):",
            *(step if "cf.assert" in step else f"%t{at} = {step.strip()}" for at, step in enumerate(steps)),
            f"linalg.yield {yielded.strip()} : {', '.join(init.element for init in inits)}",
            f"}} -> ({', '.join(init.type for init in inits)})",
        ]
        names = [f"%v{len(self.lines)}_{at}" for at in range(len(inits))]
        self.lines.append(f"{', '.join(names)} = " + "\n    ".join(filter(None, lines)))
        return [init._replace(name=name) for init, name in zip(inits, names)]

    def map(self, body: str, first: Tensor, *others: Tensor, element: str = "") -> Tensor:
        """The others broadcast to the first, as in NumPy."""
        loops, inputs = first.loops.split(), [(first, first.loops)]
        for other in others:
            skipped = len(loops) - len(other.shape)
            triples = zip(loops[skipped:], other.shape, first.shape[skipped:])
            inputs.append((other, " ".join(loop if mine == whole else "0" for loop, mine, whole in triples)))
        return self.generic(body, inputs, [(self.empty(first.shape, element or self.element), first.loops)])[0]

    def reduce(self, body: str, x: Tensor, dims: Sequence[int], start: float) -> Tensor:
        """The result keeps the dimensions, with size 1."""
        shape = [1 if dim in dims else size for dim, size in enumerate(x.shape)]
        kept = " ".join("0" if dim in dims else loop for dim, loop in enumerate(x.loops.split()))
        return self.generic(body, [(x, x.loops)], [(self.filled(shape, start, x.element), kept)])[0]

    def transpose(self, x: Tensor, order: Sequence[int]) -> Tensor:
        init = self.empty([x.shape[dim] for dim in order], x.element)
        text = f"linalg.transpose ins({_typed([x])}) outs({init.name} : $) permutation = {list(order)}"
        return self.tensor(text, init.shape, x.element)

    def broadcast(self, x: Tensor, shape: Sequence[int], dim: int) -> Tensor:
        """`x` lies along `dim`."""
        init, added = self.empty(shape, x.element), [each for each in range(len(shape)) if each != dim]
        text = f"linalg.broadcast ins({_typed([x])}) outs({init.name} : $) dimensions = {added}"
        return self.tensor(text, shape, x.element)

    # Shapes

    def expand(self, x: Tensor, *groups: Sequence[int]) -> Tensor:
        """Each dimension becomes a group of sizes."""
        shape = [size for group in groups for size in group]
        dims = iter(range(len(shape)))
        text = f"tensor.expand_shape {x.name} {[[next(dims) for _ in group] for group in groups]}"
        return self.tensor(f"{text} output_shape [{', '.join(map(_index, shape))}] : {x.type} into $", shape, x.element)

    def collapse(self, x: Tensor, first: int) -> Tensor:
        """Joins dimension `first` with the next."""
        groups = [[dim, dim + 1] if dim == first else [dim] for dim in range(len(x.shape)) if dim != first + 1]
        shape = [*x.shape[:first], self.size("muli", *x.shape[first : first + 2]), *x.shape[first + 2 :]]
        return self.tensor(f"tensor.collapse_shape {x.name} {groups} : {x.type} into $", shape, x.element)

    def pad(self, x: Tensor, low: Sequence[int], high: Sequence[int], value: float) -> Tensor:
        shape = [self.size("addi", n, a + b) if a + b else n for n, a, b in zip(x.shape, low, high)]
        scalar, indices = self.scalar(value, x.element), ", ".join(f"%i{dim}: index" for dim in range(len(shape)))
        body = f"{{ ^bb0({indices}): tensor.yield {scalar} : {x.element} }}"
        return self.tensor(
            f"tensor.pad {x.name} low{list(low)} high{list(high)} {body} : {x.type} to $", shape, x.element
        )

    def insert(self, x: Tensor, into: Tensor, offsets: Sequence[int], strides: Sequence[int]) -> Tensor:
        box = f"{list(offsets)} [{', '.join(map(_index, x.shape))}] {list(strides)}"
        return self.tensor(
            f"tensor.insert_slice {x.name} into {into.name}{box} : {x.type} into $", into.shape, x.element
        )

    def slice(self, x: Tensor, dim: int, start: int, size: int) -> Tensor:
        shape, rank = [*x.shape[:dim], size, *x.shape[dim + 1 :]], len(x.shape)
        box = f"{[start * (at == dim) for at in range(rank)]} [{', '.join(map(_index, shape))}] {[1] * rank}"
        return self.tensor(f"tensor.extract_slice {x.name}{box} : {x.type} to $", shape, x.element)

    def concat(self, dim: int, first: Tensor, second: Tensor) -> Tensor:
        shape = [*first.shape[:dim], self.size("addi", first.shape[dim], second.shape[dim]), *first.shape[dim + 1 :]]
        text = f"tensor.concat dim({dim}) {first.name}, {second.name} : ({first.type}, {second.type}) -> $"
        return self.tensor(text, shape, first.element)
