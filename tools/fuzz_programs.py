"""Writes random programs, and compares the interpreter with `-canonicalize` and with compiled code.

Each program is compiled for this machine at -O0, at -O3 and at -O3 with exact floats, and for one of several CPUs.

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
from fuzz_programs_cpus import CPUS, Bits, Call, EmulatorFault, bits_dtype, run
from fuzz_programs_ops import write_program
from fuzz_programs_writer import FLOATS, Program

import pyopt
from pyopt.dialects.common.functions import FunctionLike
from pyopt.interpreter import Datum, Limits, NotInterpretableError
from pyopt.interpreter.checking.inputs import Trial, edge_values
from pyopt.interpreter.checking.judge import CheckOptions, Counterexample, Judge
from pyopt.interpreter.checking.outcomes import Outcome, Seen, differences, observe
from pyopt.interpreter.data import as_array, scalar_type, scalar_width
from pyopt.ir import FloatType, Operation, Type, bf16, i1, is_tensor
from pyopt.ir.symbols import Symbols
from pyopt.passes.base import Settings
from pyopt.passes.manager import PassManager
from pyopt.support.isolation import isolated

_OPTIONS = CheckOptions(limits=Limits(steps=300_000, elements=1 << 20))


class Finding(NamedTuple):
    program: str
    stage: str
    what: str


class Stage(NamedTuple):
    level: int | None
    """That of -O, or None to interpret the program after `-canonicalize`."""
    cpu: str | None = None
    """One of `CPUS`, or None for the JIT."""
    is_exact: bool = False

    def __str__(self) -> str:
        if self.level is None:
            return "-canonicalize"
        return f"-O{self.level}{' with exact floats' * self.is_exact}{f' for {self.cpu}' if self.cpu else ''}"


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


def case_of(program: Program) -> Case:
    function, judge = _functions(pyopt.parse(program.text))[program.name], Judge(_OPTIONS, False, Symbols())
    trials = [_trial(program, function, is_tame) for is_tame in (True, False)]
    try:
        runs = [(trial, observe(function, trial, judge.machine())) for trial in trials]
    except NotInterpretableError:
        runs = []
    return Case(program, function, [(trial, outcome) for trial, outcome in runs if not outcome.fault])


def _value_dtype(type: Type) -> str:
    """NumPy's type for a value. It has none for bf16, whose arrays the JIT takes as bits."""
    scalar = scalar_type(type)
    kind = "b" if scalar is i1 else "u" if scalar is bf16 else "f" if isinstance(scalar, FloatType) else "i"
    return f"{kind}{bits_dtype(type).itemsize}"


def _to_python(bits: Bits, type: Type) -> Any:
    if type is bf16:
        return bf16.format.decode(bits.item())
    array = bits.copy().view(_value_dtype(type))
    return array.item() if scalar_type(type) is type else array


def _from_python(found: Any, type: Type) -> Bits:
    if scalar_type(type) is type:
        found = np.array(bf16.format.encode(found) if type is bf16 else found, _value_dtype(type))
    return np.array(found).view(bits_dtype(type))


def _run_in_process(module: Operation, calls: Sequence[Call], stage: Stage) -> list[list[Bits]]:
    functions, found = _functions(module), []
    compiled = pyopt.jit(module, optimization=stage.level or 0, exact_floats=stage.is_exact)
    for name, bits in calls:
        inputs, outputs = functions[name].argument_types, functions[name].return_types
        arguments = list(map(_to_python, bits, inputs))
        results = compiled[name](*arguments)
        values = [*([results] if len(outputs) == 1 else results or ()), *arguments]
        found.append(list(map(_from_python, values, (*outputs, *inputs))))
    return found


def _outcomes(cases: Sequence[Case], stage: Stage) -> list[Outcome] | None:
    """For each run of each case. None if the code compiles, and cannot be run here."""
    module, runs = pyopt.parse(""), [(case, *each) for case in cases for each in case.runs]
    for case in cases:
        for op in case.function.block:
            module.regions[0].entry.insert(op.clone())
    if stage.level is None:
        pyopt.run_passes(module, "canonicalize")
        functions, judge = _functions(module), Judge(_OPTIONS, False, Symbols())
        return [observe(functions[case.program.name], trial, judge.machine(30)) for case, trial, _ in runs]
    calls = [Call(case.program.name, _argument_bits(case, trial)) for case, trial, _ in runs]
    with PassManager(verify_each=False).as_default():  # LLVM verifies the outcome, at far less cost.
        if stage.cpu:
            found = run(module, calls, CPUS[stage.cpu], Settings(stage.level, exact_floats=stage.is_exact))
        else:
            found = _run_in_process(module, calls, stage)
    return found and [
        Outcome(expected.machine, _seen(case.function, call, arrays))
        for (case, _, expected), call, arrays in zip(runs, calls, found)
    ]


def _argument_bits(case: Case, trial: Trial) -> list[Bits]:
    pairs = zip(trial.arguments, case.function.argument_types)
    return [as_array(datum).astype(bits_dtype(type)) for datum, type in pairs]


def _seen(function: FunctionLike, call: Call, arrays: Sequence[Bits]) -> dict[str, Seen]:
    inputs, outputs = function.argument_types, function.return_types
    for at, (before, after, type) in enumerate(zip(call.arguments, arrays[len(outputs) :], inputs)):
        if is_tensor(type) and not np.array_equal(before, after):
            raise AssertionError(f"it writes to the tensor in argument #{at}")
    names = [f"result #{at}" for at in range(len(outputs))]
    names += [f"the memory of argument #{at}" for at in range(len(inputs))]
    triples = zip(names, arrays, (*outputs, *inputs))
    return {what: Seen(bits.astype(object), scalar_type(type)) for what, bits, type in triples}


def _where_defined(found: Outcome, expected: Outcome) -> Outcome:
    """What compiled code gave, without the elements that the program leaves undefined."""
    seen, is_defined = {}, np.vectorize(lambda element: isinstance(element, int), otypes=[bool])
    for what in found.seen.keys() & expected.seen.keys():
        wanted = as_array(expected.seen[what].datum)
        seen[what] = found.seen[what]._replace(
            datum=np.where(is_defined(wanted), as_array(found.seen[what].datum), wanted)
        )
    return found._replace(seen=seen)


def _compare(cases: Sequence[Case], stages: Sequence[Stage]) -> Iterator[Finding]:
    """An exact stage must also give the bits of the stage before it, even where the interpreter allows others."""
    runs, earlier = [(case, *each) for case in cases for each in case.runs], None
    for stage in stages:
        judge = Judge(_OPTIONS, bool(stage.level) and not stage.is_exact, Symbols())
        outcomes, findings = _outcomes(cases, stage), dict[str, str]()
        for at, ((case, trial, expected), found) in enumerate(zip(runs, outcomes or ())):
            verdict = judge.weigh(case.function, trial, expected, found)
            if isinstance(verdict, Counterexample) or (verdict and not verdict.vacuous):
                what = verdict.summary if isinstance(verdict, Counterexample) else verdict.reason
                findings.setdefault(case.program.name, what)
            elif stage.is_exact and earlier and not expected.machine.unspecified:
                for each in differences(_where_defined(earlier[at], expected), found):
                    findings.setdefault(case.program.name, f"{each.what} is {each.after}, and {each.before} at -O0")
        yield from (Finding(name, str(stage), what) for name, what in findings.items())
        earlier = outcomes


def compare(cases: Sequence[Case], *stages: Stage) -> list[Finding]:
    """Runs in a child process. If anything fails or crashes there, each half of the cases is tried by itself."""

    def work() -> list[Finding] | str:
        try:
            return list(_compare(cases, stages))
        except EmulatorFault:
            return [] if len(cases) <= 1 else "the emulator fails"
        except Exception as fault:
            return f"{type(fault).__name__}: {fault}"

    outcome = isolated(work)
    if isinstance(outcome.value, list):
        return outcome.value
    if len(cases) <= 1:
        what = outcome.value or f"it crashes, with status {outcome.status}"
        return [Finding(case.program.name, " or ".join(map(str, stages)), what) for case in cases]
    half = len(cases) // 2
    return compare(cases[:half], *stages) + compare(cases[half:], *stages)


def load_everything() -> None:
    """Or every child process would load the modules again."""
    for module in pkgutil.walk_packages(pyopt.__path__, "pyopt."):
        if not module.name.startswith(("pyopt.__main__", "pyopt.frontends", "pyopt.lsp")):  # Those need extras.
            import_module(module.name)


def fuzz(seeds: range, counts: Counter[str], cpus: Sequence[str], batch: int = 50) -> Iterator[Finding]:
    """Many programs share one compilation, which costs far less than one each. The batches take the CPUs in turn."""
    load_everything()
    for start in range(0, len(seeds), batch):
        cases = [case_of(write_program(seed)) for seed in seeds[start : start + batch]]
        counts.update("compared" if case.runs else "undefined or too large" for case in cases)
        cases = [case for case in cases if case.runs]
        with_floats = [case for case in cases if any(name in case.program.text for name in FLOATS)]
        yield from compare(cases, Stage(None))
        yield from compare([case for case in cases if case not in with_floats], Stage(0))
        yield from compare(with_floats, Stage(0), Stage(3, is_exact=True))
        yield from compare(cases, Stage(3))
        rounds, turn = divmod(seeds[start] // batch, len(cpus))
        yield from compare(cases, Stage(0 if rounds % 3 == 2 else 3, cpus[turn]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=200, help="how many programs to try")
    parser.add_argument("--start", type=int, default=0, help="the seed of the first")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program, and stop")
    parser.add_argument("--cpu", action="append", choices=CPUS, help="compile for this CPU, not for each in turn")
    arguments = parser.parse_args()
    if arguments.show is not None:
        print(write_program(arguments.show).text, end="")
        return 0
    gc.set_threshold(200_000)  # IR is many small objects, nearly all alive.
    counts = Counter[str]()
    for finding in fuzz(range(arguments.start, arguments.start + arguments.count), counts, arguments.cpu or list(CPUS)):
        counts["findings"] += 1
        print(*finding, sep=": ", flush=True)
    print(", ".join(f"{count} {what}" for what, count in {"compared": 0, "findings": 0, **counts}.items()))
    return int(counts["findings"] > 0)


if __name__ == "__main__":
    sys.exit(main())
