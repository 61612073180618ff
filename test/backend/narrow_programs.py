"""One function for each op on bf16 and on i1, and each length of vector. The operands and the result are in memrefs."""

import re

LENGTHS = (1, 2, 3, 8, 17, 33, 64)
_LOOP_TRIPS = 37

# A line is the result's element, the operands' elements, and an op on %a, %b and %c. `<f32>` stands for a vector or a
# scalar of that element, and a result in brackets is a scalar in both cases.
_BFLOAT_LANEWISE = [
    *(
        f"bf16 = bf16 bf16: arith.{name} %a, %b : <bf16>"
        for name in ("addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf")
    ),
    *(f"bf16 = bf16: math.{name} %a : <bf16>" for name in ("absf", "sqrt", "floor", "ceil", "round", "roundeven")),
    *(f"i1 = bf16: math.{name} %a : <bf16>" for name in ("isnan", "isinf", "isfinite", "isnormal")),
    *(f"i1 = bf16 bf16: arith.cmpf {name}, %a, %b : <bf16>" for name in ("oeq", "olt", "uge", "one")),
    *(f"{wide} = bf16: arith.extf %a : <bf16> to <{wide}>" for wide in ("f32", "f64")),
    *(f"bf16 = {wide}: arith.truncf %a : <{wide}> to <bf16>" for wide in ("f32", "f64")),
    *(f"bf16 = {each}: arith.{sign}itofp %a : <{each}> to <bf16>" for each in ("i1", "i16", "i64") for sign in "su"),
    *(f"{each} = bf16: arith.fpto{sign}i %a : <bf16> to <{each}>" for each in ("i8", "i64") for sign in "su"),
    "bf16 = bf16: arith.negf %a : <bf16>",
    "bf16 = bf16 bf16: math.copysign %a, %b : <bf16>",
    "bf16 = bf16 bf16 bf16: math.fma %a, %b, %c : <bf16>",
    "bf16 = i1 bf16 bf16: arith.select %a, %b, %c : <i1>, <bf16>",
    "bf16 = f32: arith.truncf %a toward_zero : <f32> to <bf16>",
    "i16 = bf16: arith.bitcast %a : <bf16> to <i16>",
]
_MASK_LANEWISE = [
    *(
        f"i1 = i1 i1: arith.{name} %a, %b : <i1>"
        for name in ("addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui", "shli", "shrsi")
    ),
    *(f"i1 = i1: math.{name} %a : <i1>" for name in ("absi", "ctlz", "cttz", "ctpop")),
    *(f"i1 = i1 i1: arith.cmpi {name}, %a, %b : <i1>" for name in ("eq", "slt", "sge", "ugt")),
    *(f"{each} = i1: arith.ext{sign}i %a : <i1> to <{each}>" for each in ("i8", "i64") for sign in "su"),
    *(f"{each} = i1: arith.{sign}itofp %a : <i1> to <{each}>" for each in ("f16", "f32") for sign in "su"),
    *(f"i1 = {each}: arith.trunci %a : <{each}> to <i1>" for each in ("i16", "i64")),
    "i1 = i1 i1 i1: arith.select %a, %b, %c : <i1>, <i1>",
    "i1 = f32: arith.fptoui %a : <f32> to <i1>",
]
# %lane is in bounds, and unknown to the compiler.
_ON_VECTORS = [
    "[T] = T: vector.extract %a[%lane] : T from <T>",
    "T = T [T]: vector.insert %b, %a[%lane] : T into <T>",
    "T = [T]: vector.broadcast %a : T to <T>",
    "T = T T: vector.shuffle %a, %b PICKS : <T>, <T>",
    "T = T i1 T: vector.maskedload %a_memory[%c0], %b, %c : memref<NxT>, <i1>, <T> into <T>",
    "T = T i1 T: vector.expandload %a_memory[%c0], %b, %c : memref<NxT>, <i1>, <T> into <T>",
    "T = T [T]: vector.transfer_read %a_memory[%lane], %b : memref<NxT>, <T>",
    "T = T i1 T: vector.gather %a_memory[%c0] [%steps], %b, %c : memref<NxT>, <index>, <i1>, <T> into <T>",
    " = T i1 T: vector.maskedstore %a_memory[%c0], %b, %c : memref<NxT>, <i1>, <T>",
    " = T i1 T: vector.compressstore %a_memory[%c0], %b, %c : memref<NxT>, <i1>, <T>",
    " = T i1 T: vector.scatter %a_memory[%c0] [%steps], %b, %c : memref<NxT>, <index>, <i1>, <T>",
]


def _reductions(*kinds):
    for kind in kinds:
        reduction = f"vector.reduction <{kind}>, %a, %b : <T> into T"
        yield f"[T] = T [T]: {reduction}"
        yield f"[T] = T [T] i1: vector.mask %c {{ {reduction} }} : <i1> -> T"


def _program(line, length):
    """The body and the memrefs, as their element and shape by name. With no length, it is a loop over scalars."""
    signature, _, op = line.partition(": ")
    result, _, operands = signature.partition(" = ")
    size, place = length or _LOOP_TRIPS, "%c0" if length else "%i"
    op = re.sub(r"(?<= )<(bf16|[if]\d+|index)>", rf"vector<{size}x\1>" if length else r"\1", op)
    op = op.replace("Nx", f"{size}x").replace("PICKS", str([(5 * lane + 1) % (2 * size) for lane in range(size)]))
    memrefs = {}

    def access(action, name, spelled):
        element = spelled.strip("[]")
        memrefs[f"{name}_memory"] = element, (size,)
        text = f"{action} %{name}_memory[{place}] : memref<{size}x{element}>"
        return f"vector.{text}, vector<{size}x{element}>" if length and element == spelled else f"memref.{text}"

    lines = [f"%{name} = {access('load', name, each)}" for name, each in zip("abc", operands.split())]
    if "%lane" in op:
        lines += [f"%number = {access('load', 'number', '[i32]')}", "%any = arith.index_castui %number : i32 to index"]
        lines += ["%lane = arith.remui %any, %size : index"]
    if "%steps" in op:
        lines += [f"%steps = vector.step : vector<{size}xindex>"]
    lines += [f"%result = {op}", access("store %result,", "result", result)] if result else [op]
    if not length:
        lines = ["scf.for %i = %c0 to %size step %c1 {", *lines, "}"]
    constants = [f"%{name} = arith.constant {n} : index" for name, n in (("c0", 0), ("c1", 1), ("size", size))]
    return "\n".join(constants + lines), memrefs


def _programs(element, lanewise, kinds):
    on_vectors = [line.replace("T", element) for line in (*_ON_VECTORS, *_reductions(*kinds))]
    loops = [_program(line, None) for line in lanewise]
    return loops + [_program(line, length) for line in lanewise + on_vectors for length in LENGTHS]


def bfloat_programs():
    return _programs("bf16", _BFLOAT_LANEWISE, ("add", "mul", "maximumf", "minnumf"))


def mask_programs():
    return _programs("i1", _MASK_LANEWISE, ("add", "mul", "and", "or", "xor", "minsi", "maxsi", "minui", "maxui"))
