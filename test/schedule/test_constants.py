"""What is folded at compile time has the bits that -O0 computes."""

import numpy as np
import pytest

import pyopt

FLOAT_BODIES = [
    *(f"%r = arith.{name} %a, %b : T" for name in ("addf", "subf", "mulf", "divf")),
    *(f"%t = math.absf %a : T\n%r = {name} %t : T" for name in ("math.sqrt", "math.rsqrt", "arith.negf")),
    *(f"%t = arith.cmpf {name}, %a, %b : T\n%r = arith.select %t, %a, %b : T" for name in ("olt", "uge", "one", "ord")),
]
INTEGER_BODIES = [
    *(f"%r = arith.{name} %a, %b : T" for name in ("addi", "subi", "muli")),
    *(f"%t = arith.cmpi {name}, %a, %b : T\n%r = arith.select %t, %a, %b : T" for name in ("slt", "ult", "ne")),
    "%i = linalg.index 0 : index\n%t = arith.index_cast %i : index to T\n%r = arith.muli %a, %t : T",
]


@pytest.mark.parametrize(
    ("element", "dtype"), [("f16", "f2"), ("f32", "f4"), ("f64", "f8"), ("i8", "i1"), ("i32", "i4")]
)
def test_folded_bits(element, dtype):
    rng, type = np.random.default_rng(0), f"tensor<64x{element}>"
    if element[0] == "f":
        a, b = rng.standard_normal((2, 64)).astype(dtype)
        a[:5] = [0.0, -0.0, np.inf, np.finfo(dtype).max, np.finfo(dtype).smallest_subnormal]
    else:
        a, b = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (2, 64), dtype)
    bodies = FLOAT_BODIES if element[0] == "f" else INTEGER_BODIES
    text = "".join(
        f"""func.func @f{at}() -> {type} {{
          %x = arith.constant dense<"0x{a.tobytes().hex()}"> : {type}
          %y = arith.constant dense<"0x{b.tobytes().hex()}"> : {type}
          %e = tensor.empty() : {type}
          %z = linalg.map ins(%x, %y : {type}, {type}) outs(%e : {type}) (%a: T, %b: T, %out: T) {{
            {body}
            linalg.yield %r : T
          }}
          return %z : {type}
        }}""".replace("T", element)
        for at, body in enumerate(bodies)
    )
    plain, folded = pyopt.jit(text, optimization=0), pyopt.jit(text, exact_floats=True)
    for at, body in enumerate(bodies):
        assert folded[f"f{at}"]().tobytes() == plain[f"f{at}"]().tobytes(), body
