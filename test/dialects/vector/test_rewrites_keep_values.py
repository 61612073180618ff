"""Random chains of data-movement ops compute the same before and after canonicalization."""

import math
import random

import numpy as np
import pytest

import pyopt
from pyopt.dialects import func, vector
from pyopt.dialects.vector.rewrites.matchers import WALK_LIMIT
from pyopt.ir import DenseElements, verify


def spell(shape):
    return "i32" if shape is None else f"vector<{''.join(f'{size}x' for size in shape)}i32>"


class Program:
    """Builds a function in which each op mostly uses the one before. A shape of None is a scalar."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arguments, self.lines, self.values = [], [], []

    def shape(self, rank=None):
        rank = self.random.choice([0, 1, 1, 2, 2, 3, 3]) if rank is None else rank
        return tuple(self.random.choice([1, 1, 2, 2, 3, 4]) for _ in range(rank))

    def emit(self, text, shape):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        self.values.append((name, shape))
        return name, shape

    def some(self, shape):
        known = [name for name, other in self.values if other == shape]
        if known and self.random.random() < 0.5:
            return self.random.choice(known)
        if self.random.random() < 0.25:
            numbers = np.array([self.random.randrange(3) for _ in range(math.prod(shape or ()))]).reshape(shape or ())
            literal = numbers.tolist() if shape is None else f"dense<{numbers.tolist()}>"
            return self.emit(f"arith.constant {literal} : {spell(shape)}", shape)[0]
        self.arguments.append(f"%a{len(self.arguments)}: {spell(shape)}")
        return f"%a{len(self.arguments) - 1}"

    def position(self, shape):
        position = [self.random.randrange(size) for size in shape[: self.random.randint(0, len(shape))]]
        return position, shape[len(position) :] or None

    def box(self, shape):
        sizes = [self.random.choice([size, self.random.randint(1, size)]) for size in shape]
        return [self.random.randint(0, whole - size) for whole, size in zip(shape, sizes)], sizes

    def broadcast(self, value, shape):
        new = self.shape(self.random.randint(0, 2)) + tuple(n if n > 1 else self.shape(1)[0] for n in shape or ())
        return self.emit(f"vector.broadcast {value} : {spell(shape)} to {spell(new)}", new)

    def from_elements(self, value, shape):
        new = self.shape(self.random.randint(0, 2))
        elements = ", ".join([value] + [self.some(None) for _ in range(math.prod(new) - 1)])
        return self.emit(f"vector.from_elements {elements} : {spell(new)}", new)

    def extract(self, value, shape):
        position, part = self.position(shape)
        return self.emit(f"vector.extract {value}{position} : {spell(part)} from {spell(shape)}", part)

    def insert(self, value, shape):
        position, part = self.position(shape)
        text = f"vector.insert {self.some(part)}, {value}{position} : {spell(part)} into {spell(shape)}"
        return self.emit(text, shape)

    def transpose(self, value, shape):
        order = self.random.sample(range(len(shape)), len(shape))
        new = tuple(shape[dim] for dim in order)
        return self.emit(f"vector.transpose {value}, {order} : {spell(shape)} to {spell(new)}", new)

    def shape_cast(self, value, shape):
        left, new = math.prod(shape), ()
        while left > 1 or self.random.random() < 0.2:
            size = self.random.choice([n for n in range(1, left + 1) if left % n == 0])
            left, new = left // size, (size, *new)
        return self.emit(f"vector.shape_cast {value} : {spell(shape)} to {spell(new)}", new)

    def shuffle(self, value, shape):
        mask = [self.random.randrange(2 * (shape or (1,))[0]) for _ in range(self.random.randint(1, 3))]
        text = f"vector.shuffle {value}, {self.some(shape)} {mask} : {spell(shape)}, {spell(shape)}"
        return self.emit(text, (len(mask), *shape[1:]))

    def extract_slice(self, value, shape):
        offsets, sizes = self.box(shape[: self.random.randint(1, len(shape))])
        new = (*sizes, *shape[len(sizes) :])
        box = f"{{offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}}}"
        return self.emit(f"vector.extract_strided_slice {value} {box} : {spell(shape)} to {spell(new)}", new)

    def insert_slice(self, value, shape):
        offsets, sizes = self.box(shape)
        part = tuple(sizes[self.random.choice([0, self.random.randrange(len(sizes))]) :])
        box = f"{{offsets = {offsets}, strides = {[1] * len(part)}}}"
        text = f"vector.insert_strided_slice {self.some(part)}, {value} {box} : {spell(part)} into {spell(shape)}"
        return self.emit(text, shape)

    def step(self, value, shape):
        if shape is None:
            return self.random.choice([self.broadcast, self.from_elements])(value, shape)
        steps = [self.extract, self.extract, self.insert, self.insert, self.transpose, self.shape_cast, self.shuffle]
        steps += [self.broadcast] * 2 * (len(shape) < 4) + [self.extract_slice, self.insert_slice] * bool(shape)
        return self.random.choice(steps)(value, shape)

    def text(self, results):
        types = ", ".join(spell(shape) for _, shape in results)
        body = "\n".join([*self.lines, f"return {', '.join(name for name, _ in results)} : {types}"])
        return f"func.func @f({', '.join(self.arguments)}) -> ({types}) {{\n{body}\n}}\n"


def random_program(seed, length=5):
    program = Program(seed)
    shape = program.shape()
    value = program.some(shape), shape
    for _ in range(length):
        value = program.step(*value)
    return program.text([value])


def replaced(whole, where, part):
    whole = np.array(whole)
    whole[where] = part
    return whole


def box(offsets, sizes):
    return tuple(slice(offset, offset + size) for offset, size in zip(offsets, sizes))


def constant(op):
    if isinstance(op.value, DenseElements):
        return np.reshape(op.value.integers(), op.value.type.shape)
    return np.array(op.value.value)


MEANING = {
    "arith.constant": constant,
    "vector.broadcast": lambda op, x: np.broadcast_to(x, op.result.type.shape),
    "vector.extract": lambda op, x: x[op.static_position],
    "vector.insert": lambda op, x, y: replaced(y, op.static_position, x),
    "vector.extract_strided_slice": lambda op, x: x[box(op.offsets, op.sizes)],
    "vector.insert_strided_slice": lambda op, x, y: replaced(y, box(op.offsets, op.box), x),
    "vector.from_elements": lambda op, *xs: np.reshape(xs, op.result.type.shape),
    "vector.interleave": lambda op, x, y: np.stack([x, y], -1).reshape(op.result.type.shape),
    "vector.shape_cast": lambda op, x: x.reshape(op.result.type.shape),
    "vector.shuffle": lambda op, x, y: np.concatenate(np.atleast_1d(x, y))[list(op.mask)],
    "vector.transpose": lambda op, x: x.transpose(op.permutation),
}


def evaluate(module):
    """The results for arguments whose elements are all different."""
    body = next(module.find(func.FuncOp)).regions[0].entry
    values = {}
    for arg in body.args:
        shape = getattr(arg.type, "shape", ())
        values[arg] = np.arange(math.prod(shape)).reshape(shape) + 10_000 * (arg.index + 1)
    for op in body.ops[:-1]:
        inputs = [values[value] for value in op.operands]
        results = inputs[0].flat if isinstance(op, vector.ToElementsOp) else [MEANING[op.name](op, *inputs)]
        values.update(zip(op.results, map(np.array, results)))
    return [values[value].tolist() for value in body.terminator.operands]


def canonicalized(text):
    module = pyopt.parse(text)
    before = evaluate(module)
    pyopt.run_passes(module, "canonicalize")
    verify(module)
    assert evaluate(module) == before, text
    return module


def test_short_chains():
    for seed in range(300):
        module = canonicalized(random_program(seed))
        once = str(module)
        pyopt.run_passes(module, "canonicalize")
        assert str(module) == once


@pytest.mark.parametrize("seed", range(4))
def test_long_chains_of_any_inserts(seed):
    program, shape, results = Program(seed), (12, 10, 2), []
    value, _ = program.emit(f"vector.broadcast {program.some(None)} : i32 to {spell(shape)}", shape)
    for _ in range(6 * WALK_LIMIT):
        row, column = program.random.randrange(12), program.random.randrange(10)
        if seed % 2:
            where = f"{{offsets = [{row}, {column}, 0], strides = [1]}}"
            text = f"vector.insert_strided_slice {program.some((2,))}, {value} {where} : vector<2xi32>"
        else:
            text = f"vector.insert {program.some(None)}, {value}[{row}, {column}, {row % 2}] : i32"
        value, _ = program.emit(f"{text} into {spell(shape)}", shape)
        results.append(program.random.choice([program.extract] * 3 + [program.extract_slice])(value, shape))
    canonicalized(program.text(results))


def test_every_element_is_found_in_a_long_chain():
    program, shape = Program(0), (5 * WALK_LIMIT,)
    value = program.some(shape)
    for at in range(shape[0] - 1):
        value, _ = program.emit(f"vector.insert {program.some(None)}, {value}[{at}] : i32 into {spell(shape)}", shape)
    reads = [program.emit(f"vector.extract {value}[{at}] : i32 from {spell(shape)}", None) for at in range(shape[0])]
    assert not list(canonicalized(program.text(reads)).find(vector.InsertOp))
