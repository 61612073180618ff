"""Writes random programs, and compares the interpreter with `-canonicalize` and with code compiled at -O0 and -O3.

python tools/fuzz_programs.py --count 10000     the programs with seeds from 0 on
python tools/fuzz_programs.py --show 1234       the text of one
"""

from __future__ import annotations

import argparse
import gc
import pkgutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import import_module
from random import Random
from typing import Any, NamedTuple

import numpy as np
from fuzz_programs_ops import write_program
from fuzz_programs_writer import Program

import pyopt
from pyopt.dialects.functions import FunctionLike
from pyopt.interpreter import Array, Datum, Limits, NotInterpretableError
from pyopt.interpreter.checking.inputs import Trial, edge_values
from pyopt.interpreter.checking.judge import CheckOptions, Counterexample, Judge
from pyopt.interpreter.checking.outcomes import Outcome, Seen, observe
from pyopt.interpreter.data import as_array, scalar_type, scalar_width
from pyopt.ir import FloatType, Operation, Type, i1, is_memref
from pyopt.ir.symbols import Symbols
from pyopt.passes.isolation import isolated
from pyopt.passes.manager import PassManager

_OPTIONS = CheckOptions(limits=Limits(steps=300_000, elements=1 << 20))


class Finding(NamedTuple):
    program: str
    stage: str
    what: str


class Case(NamedTuple):
    program: Program
    function: FunctionLike
    runs: list[tuple[Trial, Outcome]]
    """The inputs for which the program is defined, and what the interpreter makes of each."""


def _trial(program: Program, function: FunctionLike, is_tame: bool) -> Trial:
    random, arguments = Random(f"{program.name} {is_tame}"), list[Datum]()
    for value, declared in zip(program.arguments, function.argument_types):
        type = scalar_type(declared)
        pool = [
            type.format.from_int(n) if isinstance(type, FloatType) else n % (1 << scalar_width(type))
            for n in range(-4, 6)
        ]
        elements = random.choices(pool if is_tame else [*pool, *edge_values(type)], k=int(np.prod(value.type.shape)))
        if value.type.kind == "scalar":
            arguments.append(value.bounds[0] if value.bounds else elements[0])
        else:
            arguments.append(as_array(elements).reshape(value.type.shape))
    return Trial(arguments, is_tame, has_gaps=False)


def _functions(module: Operation) -> dict[str, FunctionLike]:
    return {op.sym_name: op for op in module.find(FunctionLike)}


def _case(program: Program) -> Case:
    function, judge = _functions(pyopt.parse(program.text))[program.name], Judge(_OPTIONS, False, Symbols())
    trials = [_trial(program, function, is_tame) for is_tame in (True, False)]
    try:
        runs = [(trial, observe(function, trial, judge.machine())) for trial in trials]
    except NotInterpretableError:
        runs = []
    return Case(program, function, [(trial, outcome) for trial, outcome in runs if not outcome.fault])


def _dtypes(type: Type) -> tuple[str, str]:
    """NumPy's type for the bits of a scalar, and for its value."""
    scalar, size = scalar_type(type), max(scalar_width(type) // 8, 1)
    return f"u{size}", "?" if scalar is i1 else f"{'f' if isinstance(scalar, FloatType) else 'i'}{size}"


def _to_numpy(datum: Datum, type: Type) -> Any:
    bits, value = _dtypes(type)
    array = as_array(datum).astype(bits).view(value)
    return array.item() if scalar_type(type) is type else array


def _from_numpy(found: Any, type: Type) -> Array:
    bits, value = _dtypes(type)
    return np.array(found, dtype=value).view(bits).astype(object)


def _call_compiled(compiled: Any, case: Case, trial: Trial) -> dict[str, Seen]:
    inputs, outputs = case.function.argument_types, case.function.return_types
    arguments = list(map(_to_numpy, trial.arguments, inputs))
    results = compiled[case.program.name](*arguments)
    named = [
        (f"result #{at}", result, outputs[at])
        for at, result in enumerate([results] if len(outputs) == 1 else results or ())
    ]
    for at, (argument, type) in enumerate(zip(arguments, inputs)):
        named.append((f"the memory of argument #{at}", argument, type))
        if (
            np.ndim(argument)
            and not is_memref(type)
            and not np.array_equal(_from_numpy(argument, type), trial.arguments[at])
        ):
            raise AssertionError(f"it writes to the tensor in argument #{at}")
    return {what: Seen(_from_numpy(found, type), scalar_type(type)) for what, found, type in named}


def _compare(cases: Sequence[Case], stage: str) -> Iterator[Finding]:
    module, judge = pyopt.parse(""), Judge(_OPTIONS, stage == "-O3", Symbols())
    for case in cases:
        module.regions[0].entry.insert(case.function.clone())
    if stage == "-canonicalize":
        pyopt.run_passes(module, "canonicalize")
        functions = _functions(module)
    else:
        with PassManager(verify_each=False).as_default():  # LLVM verifies the outcome, at far less cost.
            compiled = pyopt.jit(module, optimization=int(stage[2:]))
    for case in cases:
        for trial, expected in case.runs:
            if stage == "-canonicalize":
                found = observe(functions[case.program.name], trial, judge.machine(30))
            else:
                found = Outcome(expected.machine, _call_compiled(compiled, case, trial))
            verdict = judge.weigh(case.function, trial, expected, found)
            if isinstance(verdict, Counterexample) or (verdict and not verdict.vacuous):
                what = verdict.summary if isinstance(verdict, Counterexample) else verdict.reason
                yield Finding(case.program.name, stage, what)
                break


def _compare_safely(cases: Sequence[Case], stage: str) -> list[Finding]:
    """Runs in a child process. If anything fails or crashes there, each half of the cases is tried by itself."""

    def work() -> list[Finding] | str:
        try:
            return list(_compare(cases, stage))
        except Exception as fault:
            return f"{type(fault).__name__}: {fault}"

    outcome = isolated(work)
    if isinstance(outcome.value, list):
        return outcome.value
    if len(cases) == 1:
        return [Finding(cases[0].program.name, stage, outcome.value or f"it crashes, with status {outcome.status}")]
    half = len(cases) // 2
    return _compare_safely(cases[:half], stage) + _compare_safely(cases[half:], stage)


def fuzz(seeds: range, counts: Counter[str], batch: int = 50) -> Iterator[Finding]:
    """Many programs share one compilation, which costs far less than one each."""
    for module in pkgutil.walk_packages(pyopt.__path__, "pyopt."):  # Or every child process would load them again.
        if module.name != "pyopt.__main__":
            import_module(module.name)
    for start in range(0, len(seeds), batch):
        cases = [_case(write_program(seed)) for seed in seeds[start : start + batch]]
        counts.update("compared" if case.runs else "undefined or too large" for case in cases)
        for stage in ("-canonicalize", "-O0", "-O3"):
            yield from _compare_safely([case for case in cases if case.runs], stage)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=200, help="how many programs to try")
    parser.add_argument("--start", type=int, default=0, help="the seed of the first")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program, and stop")
    arguments = parser.parse_args()
    if arguments.show is not None:
        print(write_program(arguments.show).text, end="")
        return 0
    gc.set_threshold(200_000)  # IR is many small objects, nearly all alive.
    counts = Counter[str]()
    for finding in fuzz(range(arguments.start, arguments.start + arguments.count), counts):
        counts["findings"] += 1
        print(*finding, sep=": ", flush=True)
    print(", ".join(f"{count} {what}" for what, count in {"compared": 0, "findings": 0, **counts}.items()))
    return int(counts["findings"] > 0)


if __name__ == "__main__":
    sys.exit(main())
