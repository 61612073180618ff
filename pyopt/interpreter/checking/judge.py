"""Decides whether a function after a pass does what it did before."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from pyopt.dialects.common.functions import FunctionLike
from pyopt.interpreter.checking.inputs import Trial, takes_same_arguments, trials
from pyopt.interpreter.checking.outcomes import Match, Outcome, add_globals, differences, observe
from pyopt.interpreter.data import scalar_type
from pyopt.interpreter.machine import (
    FailedAssertionError,
    LimitError,
    Limits,
    Machine,
    NotInterpretableError,
    ProgramError,
)
from pyopt.ir import FloatType
from pyopt.ir.symbols import Symbols

_GROWTH = 30
"""How many times more steps and memory the function may take after the pass, which may have lowered it."""


class CheckOptions(NamedTuple):
    trials: int = 48
    seed: int = 0
    vscale: int = 2
    limits: Limits = Limits(steps=100_000, elements=1 << 18)
    """For one call. Once all calls of a function have together taken as many steps, no more are made."""


class Counterexample(NamedTuple):
    trial: Trial
    summary: str
    fault: ProgramError | None = None


class Doubt(NamedTuple):
    """Why a trial proves nothing. If it is `vacuous`, the pass cannot have been wrong for it."""

    reason: str
    vacuous: bool = False


class Judge:
    def __init__(self, options: CheckOptions, rounds_differently: bool, symbols: Symbols) -> None:
        """`rounds_differently` says that the pass may reorder, fuse or approximate any arithmetic on floats."""
        self.options, self.rounds_differently, self.symbols = options, rounds_differently, symbols
        self.steps = 0

    def machine(self, growth: int = 1) -> Machine:
        machine = Machine(None, self.options.vscale, Limits(*(limit * growth for limit in self.options.limits)))
        machine.symbols = self.symbols
        return machine

    def compare(self, before: FunctionLike, after: FunctionLike) -> Counterexample | Doubt | None:
        """None if they agree on some inputs, and there is no doubt about the others."""
        if not takes_same_arguments(before, after):
            return Doubt("its signature has changed")
        self.steps, agreed, doubts = 0, False, list[Doubt]()
        drawing = self.machine()
        drawing.op = before
        try:
            for trial in islice(trials(before, drawing, self.options.seed), self.options.trials):
                if self.steps >= self.options.limits.steps * (1 if agreed else 2):
                    break
                verdict = self.attempt(before, after, trial)
                if isinstance(verdict, Counterexample):
                    return verdict
                agreed |= verdict is None
                doubts += [verdict] if verdict else []
        except LimitError as error:
            doubts.append(Doubt(f"it is too large: {error.message}", vacuous=True))
        except NotInterpretableError as error:
            return Doubt(error.message)
        return next((doubt for doubt in doubts if not doubt.vacuous), None if agreed else doubts[0])

    def attempt(self, before: FunctionLike, after: FunctionLike, trial: Trial) -> Counterexample | Doubt | None:
        machine = self.machine()
        try:
            old = observe(before, trial, machine)
        except LimitError as error:
            # An edge value as a loop bound or a size ends here, and must not use up the budget at once.
            self.steps += min(machine.steps, self.options.limits.steps) // (1 if trial.is_tame else 4)
            return Doubt(f"it is too large: {error.message}", vacuous=True)
        self.steps += machine.steps + sum(getattr(each, "size", 0) for each in trial.arguments) // 16
        if old.fault and not isinstance(old.fault, FailedAssertionError):
            return Doubt(f"every input tried meets {old.fault.message}", vacuous=True)
        try:
            new = observe(after, trial, self.machine(_GROWTH))
        except LimitError as error:
            self.steps += self.options.limits.steps
            return Doubt(f"after the pass, {error.message}")
        if not (old.fault or new.fault):
            add_globals(old, new, (before, after))
        return self.weigh(before, trial, old, new)

    def weigh(self, function: FunctionLike, trial: Trial, old: Outcome, new: Outcome) -> Counterexample | Doubt | None:
        """Compares two outcomes, of which the first has no undefined behaviour."""
        if old.fault and new.fault:
            return Doubt(f"for every input tried, {old.fault.message}", vacuous=True)
        if old.fault or new.fault:
            first, second = (f"ends with {each.fault.message}" if each.fault else "returns" for each in (old, new))
            found = Counterexample(trial, f"it {first} before the pass, and {second} after it", new.fault or old.fault)
            return self._excused(old, found)
        doubt = None
        is_loose = old.machine.may_round_differently or (self.rounds_differently and _has_floats(function))
        for difference in differences(old, new):
            if is_loose and difference.match is Match.ROUNDING:
                continue
            summary = f"{difference.what} is {difference.before} before the pass, and {difference.after} after it"
            if not is_loose or (trial.is_tame and difference.is_float and difference.match is Match.DIFFERENT):
                return self._excused(old, Counterexample(trial, summary))
            # With huge values, another order of operations can give anything. That is expected, so it is no doubt.
            doubt = Doubt(f"{summary}, which another order of rounding may explain", vacuous=not trial.is_tame)
        return doubt

    def _excused(self, old: Outcome, found: Counterexample) -> Counterexample | Doubt:
        if old.machine.unspecified:
            return Doubt(f"every input tried depends on {old.machine.unspecified}", vacuous=True)
        return found


def _has_floats(function: FunctionLike) -> bool:
    ops = function.walk()
    return any(op.name == "func.call" for op in ops) or any(
        isinstance(scalar_type(type), FloatType) for op in ops for type in op.result_types
    )
