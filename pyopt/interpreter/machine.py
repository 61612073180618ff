"""Runs blocks of ops. What each op does is in `ops/`, registered with `@interprets`."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pyopt.define import OpTable
from pyopt.dialects.arith.scalar import UndefinedBehaviorError
from pyopt.interpreter.console import Console
from pyopt.interpreter.data import (
    Array,
    Datum,
    Undefined,
    UndefinedUseError,
    as_array,
    defined,
    require,
    scalar_width,
    spell_shape,
    spread,
)
from pyopt.interpreter.memory import STACK, Buffer, DeadBufferError, MemRef
from pyopt.ir import (
    DYNAMIC,
    Block,
    Error,
    Mixed,
    Operation,
    Region,
    TensorType,
    Type,
    Value,
    VectorType,
    bit_width,
    element_type,
    index,
    is_tensor,
)
from pyopt.ir.attributes import to_signed
from pyopt.ir.symbols import Symbols
from pyopt.support.loading import LazyModule
from pyopt.support.recursion import RecursionRoom

Semantics = Callable[[Any, "Machine"], Any]
SemanticsT = TypeVar("SemanticsT", bound=Semantics)

SEMANTICS: OpTable[Semantics] = OpTable(LazyModule("pyopt.interpreter.ops", __name__))

_ARRAY_TYPES = frozenset((VectorType, TensorType))
_ELEMENTS_PER_STEP = 8
_STEPS_PER_AGGREGATE = 4  # So that a step takes about the same time, whatever the ops.
_MAX_CALL_DEPTH = 5000
_DEEP_CALLS = RecursionRoom(200_000)


def interprets(*kinds: type) -> Callable[[SemanticsT], SemanticsT]:
    """Makes `function(op, machine)` the meaning of some ops, or of a family.

    It gives the datum of the op's result, or a list if there may be several. It may raise `UndefinedBehaviorError`.
    """
    return SEMANTICS.register(*kinds)


class ProgramError(Error):
    """The program has undefined behaviour, or fails one of its own assertions."""


class FailedAssertionError(ProgramError):
    pass


class NotInterpretableError(Error):
    """The program may be right, but has an op with no known meaning, or is beyond the limits."""


class LimitError(NotInterpretableError):
    pass


class Limits(NamedTuple):
    steps: int = 20_000_000
    """An op is one step, and so are a few elements that it handles."""
    elements: int = 1 << 26
    """In one vector, tensor or buffer."""


class Jump(NamedTuple):
    """What the semantics of a branch gives."""

    block: Block
    arguments: Sequence[Datum]


class Machine:
    def __init__(self, console: Console | None = None, vscale: int = 1, limits: Limits | None = None) -> None:
        self.console = console or Console(sys.stdout.write)
        self.vscale, self.limits = vscale, limits or Limits()
        self.steps = 0
        self.symbols = Symbols()
        self.globals: dict[Operation, Datum] = {}
        self.values: dict[Value, Datum] = {}
        """Those of the function that is running."""
        self.op: Operation
        """The op that is running."""
        self.last_exit: Operation
        """The terminator that ended the last region."""
        self.may_round_differently = False
        """Whether an op ran whose floats may be computed in another order or precision."""
        self.unspecified: str | None = None
        """Something that happened whose outcome MLIR leaves open. The machine does as compiled code would."""
        self.lent: set[Buffer] = set()
        """Buffers that ops on tensors were given leave to overwrite."""
        self._stack: list[Buffer] = []
        self._next_address = 1 << 32
        self._depth = 0

    # Operands

    def __getitem__(self, value: Value) -> Datum:
        try:
            return self.values[value]
        except KeyError:
            raise self.cannot("uses a value before it is computed") from None

    def all(self, values: Iterable[Value]) -> list[Datum]:
        return [self[value] for value in values]

    def integer(self, value: Mixed, use: str = "an index or size") -> int:
        """A number that must be defined, read as signed."""
        if isinstance(value, int):
            return value
        bits: int = defined(self[value], use)
        return bits if value.type is index and not bits >> 63 else to_signed(bits, bit_width(value.type))

    def integers(self, values: Iterable[Mixed], use: str = "an index or size") -> list[int]:
        return [self.integer(value, use) for value in values]

    def array(self, value: Value) -> Array:
        """A vector or tensor, or a scalar as an array of no dimensions."""
        datum = self[value]
        if type(datum) is Undefined and is_tensor(value.type):
            raise UndefinedUseError("the shape of a tensor", datum)
        return as_array(datum)

    def memref(self, value: Value) -> MemRef:
        view: MemRef = defined(self[value], "a memref")
        return view

    def mask(self, value: Value) -> Array:
        return as_array(defined(self[value], "a mask")).astype(bool)

    def sizes(self, value: Value) -> tuple[int, ...]:
        """Of a tensor or memref."""
        if not is_tensor(value.type):
            return self.memref(value).sizes
        shape = self.array(value).shape
        return shape[: len(shape) - len(self.lanes(element_type(value.type)))]

    # Types

    def lanes(self, type: Type) -> tuple[int, ...]:
        """The shape of a vector at this `vscale`. Any other type has no lanes."""
        if not isinstance(type, VectorType):
            return ()
        shape = tuple(size * self.vscale if scalable else size for size, scalable in type.dims)
        if math.prod(shape) > self.limits.elements:
            self.reserve(shape)
        return shape

    def shape(self, type: Type, dynamic_sizes: Iterable[Value] = ()) -> tuple[int, ...]:
        """The shape of the array for a new vector or ranked tensor."""
        if not isinstance(type, TensorType):
            return self.lanes(type)
        return self.reserve(self.fill_sizes(type.shape, dynamic_sizes) + self.lanes(type.element))

    def fill_sizes(self, shape: Sequence[int], dynamic_sizes: Iterable[Value]) -> tuple[int, ...]:
        numbers = iter(self.integers(dynamic_sizes))
        return tuple(next(numbers) if size == DYNAMIC else size for size in shape)

    # Resources

    def reserve(self, shape: Sequence[int]) -> tuple[int, ...]:
        """To be called before making an array, so that a huge one is an error and not a crash."""
        require(all(size >= 0 for size in shape), "a size is negative")
        if math.prod(filter(None, shape)) > self.limits.elements:
            message = f"needs {spell_shape(shape)} elements, and the limit is {self.limits.elements}"
            raise LimitError(f"'{self.op.name}' op {message}", self.op.loc)
        return tuple(shape)

    def spend(self, elements: int) -> None:
        self.steps += 1 + elements // _ELEMENTS_PER_STEP
        if self.steps > self.limits.steps:
            raise LimitError(f"the program has not ended after {self.limits.steps} steps", self.op.loc)

    def allocate(self, count: int, type: Type, owner: str) -> Buffer:
        """Room for `count` scalars of a type."""
        self.reserve([count])
        self.spend(count // _ELEMENTS_PER_STEP)
        buffer = Buffer(count, scalar_width(type), owner, self.op, self._next_address)
        self._next_address += 1 << 32
        if owner == STACK:
            self._stack.append(buffer)
        return buffer

    def tolerate(self, fault: str) -> None:
        """For a broken rule that leads to no bad access by itself: warns, and goes on as compiled code does."""
        self.unspecified = fault
        self.console.warn(f"the outcome of '{self.op.name}' is not specified for {fault}", self.op)

    def cannot(self, what: str) -> NotInterpretableError:
        return NotInterpretableError(f"cannot interpret '{self.op.name}': it {what}", self.op.loc)

    # Running

    def call(self, function: Operation, arguments: Sequence[Datum] = ()) -> list[Datum]:
        """Runs a function that has a body, and gives its results."""
        if self._depth >= _MAX_CALL_DEPTH:
            raise LimitError(f"calls are nested more than {_MAX_CALL_DEPTH} deep", self.op.loc)
        if not self._depth:
            self.op = function
        outer, self.values = self.values, {}
        self._depth += 1
        try:
            with _DEEP_CALLS:
                return self.run_scope(function, function.regions[0], arguments)
        finally:
            self.values = outer
            self._depth -= 1

    def run_scope(self, owner: Operation, body: Region | Block, arguments: Sequence[Datum] = ()) -> list[Datum]:
        """As `run`, and then releases the stack memory that the body has allocated."""
        height = len(self._stack)
        yielded = self.run(body, arguments)
        while len(self._stack) > height:
            self._stack.pop().end(owner)
        return yielded

    def run(self, body: Region | Block, arguments: Sequence[Datum] = ()) -> list[Datum]:
        """Runs from the first block until a terminator leaves the region, and gives that terminator's operands."""
        block = body if isinstance(body, Block) else body.entry
        values, outer = self.values, self.op
        values.update(zip(block.args, arguments))
        op = block.first
        while op is not None:
            self.op = running = op
            self.spend(0)
            semantics = SEMANTICS.find(type(op))
            if semantics is None:
                if not op.is_terminator or op.successors:
                    raise self.cannot("has no semantics")
                break
            try:
                outcome = semantics(op, self)
                if type(outcome) is Jump:
                    values.update(zip(outcome.block.args, outcome.arguments))
                    op = outcome.block.first
                    continue
                for result, datum in zip(op.results, outcome if type(outcome) is list else (outcome,)):
                    is_plain = type(datum) is int and type(result.type) not in _ARRAY_TYPES
                    values[result] = datum if is_plain else self._fitted(datum, result.type)
            except UndefinedBehaviorError as fault:
                raise located(fault, running) from None
            except RecursionError:
                raise LimitError("calls and regions are nested too deep", running.loc) from None
            op = op.next
        yielded = self.all(op.operands) if op else []
        self.last_exit, self.op = self.op, outer
        return yielded

    def _fitted(self, datum: Datum, type: Type) -> Datum:
        """Settles what NumPy leaves open: whether a single element is an array. Checks static sizes too."""
        self.steps += _STEPS_PER_AGGREGATE
        if isinstance(datum, np.ndarray):
            self.steps += datum.size // _ELEMENTS_PER_STEP**2
            if isinstance(type, TensorType):
                fits = datum.ndim == type.rank + len(self.lanes(type.element))
                if not fits or any(size not in (DYNAMIC, found) for size, found in zip(type.shape, datum.shape)):
                    raise UndefinedBehaviorError(f"the result's shape, {spell_shape(datum.shape)}, is not '{type}'")
            return datum if datum.ndim or isinstance(type, VectorType) or is_tensor(type) else datum.item()
        if isinstance(type, VectorType) or (isinstance(type, TensorType) and type.is_static):
            return spread(datum, self.shape(type))
        return datum


def located(fault: UndefinedBehaviorError, op: Operation) -> ProgramError:
    error = ProgramError(f"undefined behaviour in '{op.name}': {fault}", op.loc)
    if isinstance(fault, UndefinedUseError) and (origin := fault.value.origin):
        error.note(f"the {fault.value.what} comes from this '{origin.name}'", origin.loc)
    if isinstance(fault, DeadBufferError) and fault.ended_by:
        error.note(f"the memory was released by this '{fault.ended_by.name}'", fault.ended_by.loc)
    return error
