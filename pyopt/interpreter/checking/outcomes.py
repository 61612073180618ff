"""What a call is seen to do, and whether one call may stand in for another."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

import numpy as np

from pyopt.dialects import memref
from pyopt.dialects.arith.scalar import UndefinedBehaviorError
from pyopt.dialects.common.functions import FunctionLike
from pyopt.interpreter.checking.inputs import Trial, passed_as
from pyopt.interpreter.console import Console
from pyopt.interpreter.data import Array, Datum, Undefined, as_array, complex_parts, is_number, scalar_type, spell_shape
from pyopt.interpreter.machine import Machine, ProgramError, located
from pyopt.interpreter.memory import CONSTANT, MemRef
from pyopt.interpreter.ops.memref.access import initial_global
from pyopt.ir import ComplexType, FloatType, Operation, Type, f64, i1, i8
from pyopt.ir.attributes import spell_scalar
from pyopt.ir.symbols import symbol_name

_SHOWN_ELEMENTS = 16
OUTPUT = "the printed text"


class Seen(NamedTuple):
    """A result, or what some memory holds afterwards."""

    datum: Datum
    type: Type


class Recorder(Console):
    """Keeps the printed floats apart from the text, to be compared as numbers."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.floats: list[int] = []
        self.coarsest: FloatType = f64
        super().__init__(self.pieces.append)

    def real(self, bits: int, type: FloatType, form: str = "g") -> None:
        self.text("<float>")
        self.floats.append(type.format.convert(bits, f64.format)[0])
        self.coarsest = min(self.coarsest, type, key=lambda each: each.format.precision)

    def warn(self, message: str, op: Operation) -> None:
        pass

    def placement(self, text: str) -> None:
        pass


class Outcome(NamedTuple):
    machine: Machine
    seen: dict[str, Seen]
    """By a description, such as `result #0`."""
    fault: ProgramError | None = None


def observe(function: FunctionLike, trial: Trial, machine: Machine) -> Outcome:
    """Calls the function. Raises `NotInterpretableError` if that cannot be done."""
    machine.console = recorder = Recorder()
    machine.op, types = function, function.argument_types
    try:
        arguments = [passed_as(machine, type, datum, trial.has_gaps) for type, datum in zip(types, trial.arguments)]
        results = machine.call(function, arguments)
        seen = {
            f"result #{at}": Seen(_contents(machine, datum), scalar_type(type))
            for at, (datum, type) in enumerate(zip(results, function.return_types))
        }
        for at, (datum, type) in enumerate(zip(arguments, types)):
            if isinstance(datum, MemRef) and datum.buffer not in machine.lent:
                seen[f"the memory of argument #{at}"] = Seen(_contents(machine, datum), scalar_type(type))
    except UndefinedBehaviorError as fault:
        return Outcome(machine, {}, located(fault, function))
    except ProgramError as error:
        return Outcome(machine, {}, error)
    seen[OUTPUT] = Seen("".join(recorder.pieces), i8)
    seen["the printed floats"] = Seen(as_array(recorder.floats), f64)
    return Outcome(machine, seen)


def _contents(machine: Machine, datum: Datum) -> Datum:
    if isinstance(datum, Operation):
        return f"@{symbol_name(datum)}"
    if not isinstance(datum, MemRef):
        return datum
    machine.reserve(datum.sizes)
    return Undefined(datum.buffer.ended_by, "freed memory") if datum.buffer.ended_by else datum.contents()


def add_globals(first: Outcome, second: Outcome, functions: tuple[FunctionLike, FunctionLike]) -> None:
    """Adds the variables that either call has touched, and that both modules have."""
    outcomes = (first, second)
    names = {symbol_name(op) or "": None for each in outcomes for op in each.machine.globals}
    for name in names:
        variables = [each.machine.symbols.lookup(function, name) for each, function in zip(outcomes, functions)]
        if not all(variables) or type(variables[0]) is not type(variables[1]):
            continue
        for (machine, seen, _), variable in zip(outcomes, variables):
            assert variable is not None
            datum = machine.globals.get(variable)
            declared = getattr(variable, "global_type", i1)
            if datum is None and isinstance(variable, memref.GlobalOp):
                datum = initial_global(machine, variable, variable.global_type)
            if datum is not None and not (isinstance(datum, MemRef) and datum.buffer.owner == CONSTANT):
                seen[f"the global @{name}"] = Seen(_contents(machine, datum), scalar_type(declared))


class Match(Enum):
    SAME = 0
    ROUNDING = 1
    """Floats differ by no more than another order of operations explains."""
    NOT_FINITE = 2
    """Floats differ, and one is infinite or NaN."""
    DIFFERENT = 3


class Difference(NamedTuple):
    match: Match
    what: str
    before: str
    after: str
    is_float: bool = False


def differences(before: Outcome, after: Outcome) -> Iterator[Difference]:
    """Where `after` is not a refinement of `before`. What was undefined may become anything, and a NaN any NaN."""
    for what, (old, type) in before.seen.items():
        if what not in after.seen or isinstance(old, Undefined):
            continue
        new = after.seen[what].datum
        if not isinstance(old, int | np.ndarray) or not is_number(type):
            if not np.array_equal(old, new):
                yield Difference(Match.DIFFERENT, what, repr(old), repr(new))
            continue
        old = as_array(old)
        new = np.broadcast_to(as_array(new), old.shape) if isinstance(new, Undefined) else as_array(new)
        if old.shape != new.shape:
            yield Difference(Match.DIFFERENT, f"the shape of {what}", spell_shape(old.shape), spell_shape(new.shape))
            continue
        console = before.machine.console
        precision = console.coarsest if what.startswith("the printed") and isinstance(console, Recorder) else type
        yield from _element_differences(what, old, new, type, precision)


def _element_differences(what: str, old: Array, new: Array, type: Type, precision: Type) -> Iterator[Difference]:
    unequal = np.argwhere(np.atleast_1d(old != new)).tolist()
    part = type.element if isinstance(type, ComplexType) else type
    slack = _slack(old, type, part if precision is type else precision) if unequal else 0
    reported = {Match.SAME}
    for position in unequal:
        a, b = (array[tuple(position[: old.ndim])] for array in (old, new))
        if isinstance(a, Undefined):
            continue
        match = Match.DIFFERENT
        if isinstance(part, FloatType) and not isinstance(b, Undefined):
            pairs = zip(_floats(a, type), _floats(b, type))
            match = max((_match_floats(x, y, part, slack) for x, y in pairs), key=lambda each: each.value)
        if match not in reported:
            reported.add(match)
            place = f"{what} at {position}" if old.ndim else what
            is_float = isinstance(part, FloatType) or isinstance(b, Undefined)
            yield Difference(match, place, spell_datum(a, type), spell_datum(b, type), is_float)


def _floats(bits: int, type: Type) -> tuple[int, ...]:
    return complex_parts(bits, type) if isinstance(type, ComplexType) else (bits,)


def _slack(array: Array, type: Type, precision: Type) -> float:
    """Half the digits of the largest element, since a small one may be what is left of large terms."""
    part = type.element if isinstance(type, ComplexType) else type
    if not (isinstance(part, FloatType) and isinstance(precision, FloatType)):
        return 0
    known = (bits for item in set(array.flat) if isinstance(item, int) for bits in _floats(item, type))
    largest = max((abs(part.format.decode(bits)) for bits in known if part.format.is_finite(bits)), default=0)
    return max(largest, 1) * math.pow(2, -precision.format.precision / 2)


def _match_floats(a: int, b: int, type: FloatType, slack: float) -> Match:
    floats = type.format
    if a == b or (floats.is_nan(a) and floats.is_nan(b)):
        return Match.SAME
    if not (floats.is_finite(a) and floats.is_finite(b)):
        return Match.NOT_FINITE
    return Match.ROUNDING if abs(floats.decode(a) - floats.decode(b)) <= slack else Match.DIFFERENT


def spell_datum(datum: Datum, type: Type) -> str:
    if isinstance(datum, np.ndarray):
        shown = [spell_datum(item, type) for item in datum.flat[:_SHOWN_ELEMENTS]]
        return f"[{', '.join(shown + ['...'] * (datum.size > _SHOWN_ELEMENTS))}]"
    scalar = scalar_type(type)
    if not isinstance(datum, int):
        return repr(datum)
    if isinstance(scalar, ComplexType):
        return f"({', '.join(spell_datum(part, scalar.element) for part in complex_parts(datum, scalar))})"
    return repr(scalar.format.decode(datum)) if isinstance(scalar, FloatType) else spell_scalar(datum, scalar)
