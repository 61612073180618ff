"""Generated programs compile for every kind of CPU, and give the right values wherever this machine can run them."""

import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
from backend.narrow_programs import bfloat_programs, mask_programs
from transforms.vector import test_rearrangements as rearrangements
from transforms.vector import test_transfers as transfers

import pyopt
from pyopt.ir.floats import FORMATS
from pyopt.passes.base import Settings

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))
from fuzz_programs import Stage, case_of, compare, load_everything
from fuzz_programs_cpus import CPUS, Call, EmulatorFault, run
from fuzz_programs_ops import write_program
from fuzz_programs_writer import Program, Type, Value

every_cpu = pytest.mark.parametrize("cpu", CPUS)


def run_or_skip(text, calls, cpu, level):
    try:
        found = run(pyopt.parse(text), calls, CPUS[cpu], Settings(level))
    except EmulatorFault as fault:
        pytest.skip(str(fault))
    if found is None:
        pytest.skip(f"it compiles, and nothing here runs code for {cpu}")
    return found


@every_cpu
def test_random_programs(cpu):
    load_everything()
    first = 30 * list(CPUS).index(cpu)
    cases = [case for seed in range(first, first + 30) if (case := case_of(write_program(seed))).runs]
    assert len(cases) >= 25
    assert compare(cases[:10], Stage(0, cpu)) + compare(cases[10:], Stage(3, cpu)) == []


def check_programs(programs, stage):
    load_everything()
    cases = {}
    for at, (body, memrefs) in enumerate(programs):
        values = [Value(f"%{name}", Type("memref", *type)) for name, type in memrefs.items()]
        parameters = ", ".join(f"{value}: {value.type}" for value in values)
        text = f"func.func @case{at}({parameters}) {{\n{body}\nreturn\n}}"
        cases[f"case{at}"] = case = case_of(Program(f"case{at}", text, values))
        assert case.runs, text
    findings = compare(list(cases.values()), stage)
    assert not findings, "\n".join(f"{each}\n{cases[each.program].program.text}" for each in findings)


@every_cpu
@pytest.mark.parametrize("level", [0, 3])
def test_ops_on_bfloat_and_masks(cpu, level):
    """Each CPU and level takes a share of its own."""
    programs = bfloat_programs() + mask_programs()
    Random(0).shuffle(programs)
    share = 2 * list(CPUS).index(cpu) + bool(level)
    check_programs(programs[share :: 2 * len(CPUS)], Stage(level, cpu, is_exact=True))


def near_ties(format, width):
    """Integers next to the points halfway between two numbers of a format, by less than an f32 or an f64 can show."""
    precision = format.precision
    tops = sorted({precision + 2, 15, 26, 31, 55, 63, 100, 126, 129, width - 2} & set(range(precision + 2, width - 1)))
    ties = [(1 << precision) + odd << top - precision for top in tops for odd in (1, 3)]
    numbers = [sign * (tie + step) for tie in ties for step in (-1, 0, 1) for sign in (1, -1)]
    return [number % (1 << width) for number in (*numbers, 0, -1, 1 << width - 1)]


def conversion(name, op, source, width, target, lanes):
    """Reads and writes bytes, so that any width will do. With no lanes it converts scalars."""
    bits = FORMATS[target].width
    given, raw, result, raw_result, word = (
        f"vector<{lanes}x{each}>" if lanes else each for each in (source, f"i{width}", target, f"i{bits}", "i64")
    )
    dialect, vectors = ("vector", (f", {raw}", f", {word}")) if lanes else ("memref", ("", ""))
    widened = f"arith.{'extui' if bits < 64 else 'bitcast'} %bits : {raw_result} to {word}"
    return f"""
    func.func @{name}(%bytes: memref<?xi8>, %out: memref<?xi64>) {{
      %c0 = arith.constant 0 : index
      %step = arith.constant {lanes or 1} : index
      %n = memref.dim %out, %c0 : memref<?xi64>
      %in = memref.view %bytes[%c0][%n] : memref<?xi8> to memref<?xi{width}>
      scf.for %i = %c0 to %n step %step {{
        %raw = {dialect}.load %in[%i] : memref<?xi{width}>{vectors[0]}
        %x = arith.bitcast %raw : {raw} to {given}
        %y = arith.{op} %x : {given} to {result}
        %bits = arith.bitcast %y : {result} to {raw_result}
        %word = {widened}
        {dialect}.store %word, %out[%i] : memref<?xi64>{vectors[1]}
      }}
      return
    }}"""


def conversions():
    """The op, the source type and its width, the target, and the bits of some operands and of their results."""
    for target in ("bf16", "f16", "tf32", "f8E5M2", "f8E8M0FNU", "f32", "f64"):
        format = FORMATS[target]
        for width in (32, 64, 128, 256):
            numbers = near_ties(format, width)
            yield "uitofp", f"i{width}", width, target, numbers, [format.from_int(n) for n in numbers]
            signed = [format.from_int(n - (n >> width - 1 << width)) for n in numbers]
            yield "sitofp", f"i{width}", width, target, numbers, signed
        if target == "f8E8M0FNU":  # `truncf` keeps the exponent, and does not round.
            continue
        for source in (each for each in ("f32", "f64", "f128") if FORMATS[each].width > format.width):
            wide = FORMATS[source]
            powers = (format.min_exponent - 1, format.min_exponent, 0, format.max_exponent)
            ties = [
                wide.encode(sign * 2.0**power * (1 + odd / 2**format.precision))
                if wide.width < 128 or power < 1000
                else 1
                for power in powers
                for odd in (1, 2, 3, 2**format.precision - 1)
                for sign in (1, -1)
            ]
            numbers = [
                *(tie + step for tie in ties for step in (-1, 0, 1)),
                1,
                wide.largest(),
                wide.infinity(),
                wide.nan,
            ]
            yield "truncf", source, wide.width, target, numbers, [wide.convert(n, format)[0] for n in numbers]


def check_conversions(cases, cpu, level):
    text, calls = "", []
    for at, ((op, source, width, target, numbers, _), lanes) in enumerate(cases):
        text += conversion(f"case{at}", op, source, width, target, lanes)
        padded = numbers + [0] * (-len(numbers) % (lanes or 1))
        data = np.frombuffer(b"".join(number.to_bytes(width // 8, "little") for number in padded), np.uint8)
        calls.append(Call(f"case{at}", [data, np.zeros(len(padded), np.uint64)]))
    wrong = []
    for ((op, source, _, target, numbers, wanted), lanes), (_, found) in zip(
        cases, run_or_skip(text, calls, cpu, level)
    ):
        is_nan = FORMATS[target].is_nan
        wrong += [
            (op, source, target, lanes, hex(number), hex(bits), hex(right))
            for number, bits, right in zip(numbers, found.tolist(), wanted)
            if bits != right and not (is_nan(bits) and is_nan(right))
        ][:1]
    assert wrong == []


@every_cpu
def test_conversions_round_once(cpu):
    cases = [(each, lanes) for each in conversions() for lanes in (None, 4)]
    Random(0).shuffle(cases)
    share = list(CPUS).index(cpu)
    check_conversions(cases[share :: len(CPUS)], cpu, 3 * (share % 2))


@every_cpu
def test_vector_programs(cpu):
    random = Random(cpu)
    makers = [transfers.read, transfers.write] * 4 + [rearrangements.insert, rearrangements.gather]
    makers += [rearrangements.transpose, rearrangements.multi_reduction, rearrangements.create_mask]
    cases = [make(random) for make in makers]
    text = "".join(case.function(f"case{at}") for at, case in enumerate(cases))
    calls = [Call(f"case{at}", [*case.inputs.values(), np.zeros_like(case.expected)]) for at, case in enumerate(cases)]
    for case, (*_, result) in zip(cases, run_or_skip(text, calls, cpu, random.choice([0, 3]))):
        np.testing.assert_array_equal(result.view(case.expected.dtype), case.expected, case.function("failing"))
