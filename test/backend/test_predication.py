"""Each `llvm.intr.vp.*` op computes its active lanes, and touches no memory for the others, on every kind of CPU."""

import sys
from pathlib import Path

import numpy as np
import pytest

import pyopt
from pyopt.passes.base import Settings

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))
from fuzz_programs_cpus import CPUS, Call, EmulatorFault, run

MASK, LENGTH = [1, 0, 1, 1, 0, 1, 1, 1], 6
ACTIVE = np.array(MASK, bool) & (np.arange(8) < LENGTH)
A, C = np.array([12, 9, -7, 5, 3, -8, 6, 4]), np.arange(8)
B = np.array([4, 0, 2, 1, 0, 4, 0, 0])  # Zero in each inactive lane.
SAFE = np.where(ACTIVE, B, 1)
WORD = A % 2**32

INTEGER_OPS = {
    "add": A + B, "sub": A - B, "mul": A * B, "sdiv": np.trunc(A / SAFE), "udiv": WORD // SAFE, "srem": np.fmod(A, SAFE),
    "urem": WORD % SAFE, "ashr": A >> B, "lshr": WORD >> B, "shl": A << B, "or": A | B, "and": A & B, "xor": A ^ B,
    "smax": np.maximum(A, B), "smin": np.minimum(A, B), "umax": np.maximum(WORD, B), "umin": np.minimum(WORD, B),
}  # fmt: skip
FLOAT_OPS = {
    "fadd": (2, A + B), "fsub": (2, A - B), "fmul": (2, A * B), "fdiv": (2, A / SAFE), "frem": (2, np.fmod(A, SAFE)),
    "fneg": (1, -A), "fmuladd": (3, A * B + C), "fma": (3, A * B + C),
}  # fmt: skip
CASTS = [
    ("trunc", "i32", "i8", A), ("trunc", "i32", "i1", -(A & 1)), ("zext", "i8", "i32", A % 256), ("sext", "i8", "i64", A),
    *((op, source, target, A) for narrow in ("f16", "bf16", "f32") for op, source, target in [
        ("fptrunc", "f64", narrow), ("fpext", narrow, "f64"), ("sitofp", "i32", narrow)]),
    ("uitofp", "i8", "f32", A % 256),
]  # fmt: skip
TO_INTEGERS = [(op, source, "i32", right) for source in ("f32", "bf16") for op, right in [("fptosi", A), ("fptoui", C)]]


def vector(element):
    return f"vector<8x{element}>"


def constant(name, values, element):
    numbers = [float(each) if "f" in element else int(each) for each in values]
    return f"%{name} = arith.constant dense<{numbers}> : {vector(element)}"


def predicated(op, operands, result=None):
    """`operands` maps names to types. The mask and the length follow them."""
    operands = {**operands, "%mask": vector("i1"), "%length": "i32"}
    call = f'"llvm.intr.{op}"({", ".join(operands)}) : ({", ".join(operands.values())}) -> '
    return f"%r = {call}{result}" if result else f"{call}()"


def lanewise(op, source, target, inputs, right):
    names = "abc"[: len(inputs)]
    lines = [constant(name, values, source) for name, values in zip(names, inputs)]
    lines.append(predicated(f"vp.{op}", {f"%{name}": vector(source) for name in names}, vector(target)))
    return lines, target, right, ACTIVE


def choice(op, element, checked):
    type = vector(element)
    call = f'%r = "llvm.intr.vp.{op}"(%mask, %a, %b, %length) : (vector<8xi1>, {type}, {type}, i32) -> {type}'
    return [constant("a", A, element), constant("b", B, element), call], element, np.where(ACTIVE, A, B), checked


def accesses(element, size):
    """The memory holds A and then C, and is used from its second element on, so that no vector is aligned."""
    type, memory = vector(element), f"memref<16x{element}>"
    start = [
        constant("a", A, element), constant("b", B, element), constant("c", C, element),
        f"%m = memref.alloca() : {memory}",
        *(f"%c{at} = arith.constant {at} : index" for at in (0, 1, 8)),
        f"vector.store %a, %m[%c0] : {memory}, {type}", f"vector.store %c, %m[%c8] : {memory}, {type}",
        f"%index = memref.extract_aligned_pointer_as_index %m : {memory} -> index",
        "%word = arith.index_cast %index : index to i64", "%first = llvm.inttoptr %word : i64 to !llvm.ptr",
        f"%p = llvm.getelementptr %first[1] : (!llvm.ptr) -> !llvm.ptr, {element}",
        f"%stride = arith.constant {2 * size} : i32",
    ]  # fmt: skip
    for prefix, step, place in (("vp.", 1, {}), ("experimental.vp.strided.", 2, {"%stride": "i32"})):
        place, held = {"%p": "!llvm.ptr", **place}, np.concatenate([A, C])
        yield [*start, predicated(f"{prefix}load", place, type)], element, held[1::step][:8].copy(), ACTIVE
        held[1::step][:8][ACTIVE] = B[ACTIVE]
        store = predicated(f"{prefix}store", {"%b": type, **place})
        yield [*start, store, f"%r = vector.load %m[%c1] : {memory}, {type}"], element, held[1:9], slice(None)


def addresses():
    pointers = vector("!llvm.ptr")
    there = predicated("vp.inttoptr", {"%a": vector("i64")}, pointers).replace("%r", "%p")
    return (
        [constant("a", A, "i64"), there, predicated("vp.ptrtoint", {"%p": pointers}, vector("i64"))],
        "i64",
        A,
        ACTIVE,
    )


def casts(table):
    return [lanewise(op, source, target, [C if op == "fptoui" else A], right) for op, source, target, right in table]


def all_but_truncations():
    for op, right in INTEGER_OPS.items():
        yield lanewise(op, "i32", "i32", [A, B], right.astype(np.int64).astype(np.int32))
    for element in ("f16", "bf16", "f32", "f64"):
        for op, (count, right) in FLOAT_OPS.items():
            yield lanewise(op, element, element, [A, B, C][:count], right)
    yield from casts(CASTS)
    for element, size in (("i8", 1), ("bf16", 2), ("f32", 4), ("i64", 8)):
        yield choice("select", element, slice(LENGTH))
        yield choice("merge", element, slice(None))
        yield from accesses(element, size)
    yield addresses()


def function(number, lines, element):
    """The mask and the length are arguments, so that LLVM cannot fold them."""
    widen = "arith.sitofp" if "f" not in element else "arith.bitcast" if element == "f64" else "arith.extf"
    return f"""func.func @f{number}(%flags: memref<8xi8>, %length: i32, %out: memref<8xf64>) {{
      %zero = arith.constant 0 : index
      %bytes = vector.load %flags[%zero] : memref<8xi8>, vector<8xi8>
      %mask = arith.trunci %bytes : vector<8xi8> to vector<8xi1>
      {chr(10).join(lines)}
      %wide = {widen} %r : {vector(element)} to vector<8xf64>
      vector.store %wide, %out[%zero] : memref<8xf64>, vector<8xf64>
      return
    }}"""


@pytest.mark.parametrize("cpu", ["x86-64", "x86-64-v3", "znver4", "aarch64", "neoverse-v2", "riscv64", "riscv64-v"])
@pytest.mark.parametrize("cases", [list(all_but_truncations()), casts(TO_INTEGERS)], ids=["most", "to-integers"])
def test_active_lanes(cpu, cases):
    module = pyopt.parse("\n".join(function(at, *case[:2]) for at, case in enumerate(cases)))
    arguments = [np.array(MASK, "u1"), np.array(LENGTH, "u4"), np.zeros(8, "u8")]
    try:
        found = run(module, [Call(f"f{at}", arguments) for at in range(len(cases))], CPUS[cpu], Settings(0))
    except EmulatorFault as fault:
        pytest.skip(str(fault))
    if found is None:
        pytest.skip(f"it compiles, and nothing here runs code for {cpu}")
    for (lines, _, right, checked), (*_, out) in zip(cases, found):
        assert out.view("f8")[checked].tolist() == right[checked].tolist(), lines[-2:]


@pytest.mark.parametrize(
    ("op", "result", "message"),
    [
        ("trunc", "vector<8xi64>", "narrower"),
        ("sitofp", "vector<8xi64>", "requires floating"),
        ("sext", "vector<4xi64>", "same shape"),
    ],
)
def test_a_cast_is_verified_as_the_plain_one(op, result, message):
    call = predicated(f"vp.{op}", {"%a": vector("i32")}, result)
    with pytest.raises(pyopt.Error, match=message):
        pyopt.parse(f"func.func @f(%a: vector<8xi32>, %mask: vector<8xi1>, %length: i32) {{ {call}\nreturn }}")
