"""Builds small programs on tensors of any element type, and compiles them after a pass or a script."""

import re

import numpy as np
from script.test_values import ANY

import pyopt

ELEMENTS = {"float32": "f32", "int8": "i8", "int32": "i32", "bool": "i1"}
TYPES = [("float32", "float32"), ("int8", "int32"), ("int8", "float32"), ("bool", "bool")]


def numbers(shape, dtype="float32"):
    values = np.random.default_rng([len(shape), *shape]).integers(-4, 5, shape)
    return values > 2 if dtype == "bool" else values.astype(dtype)


def type_of(array, dynamic=False):
    return f"tensor<{''.join('?x' if dynamic else f'{size}x' for size in array.shape)}{ELEMENTS[array.dtype.name]}>"


def one_op(name, arrays, dynamic=False, body=""):
    """A function of one structured op, whose last operand is its output."""
    types = [type_of(array, dynamic) if array.ndim else ELEMENTS[array.dtype.name] for array in arrays]
    *inputs, output = names = [f"%a{at}" for at in range(len(arrays))]
    return f"""func.func @f({", ".join(map(": ".join, zip(names, types)))}) -> {types[-1]} {{
      %0 = {name} ins({", ".join(inputs)} : {", ".join(types[:-1])}) outs({output} : {types[-1]}) {body} -> {types[-1]}
      return %0 : {types[-1]}
    }}"""


def after_passes(program, passes, expect, gone=None):
    module = pyopt.parse(program)
    pyopt.run_passes(module, passes)
    assert re.search(expect, str(module), re.DOTALL)
    assert not gone or not re.search(gone, str(module))
    return pyopt.jit(module, optimization=0).f


def after_script(program, steps, expect, gone=None):
    """`%op` holds the structured ops. In a step, `@` is the type of a handle, and `S.` stands for the dialect."""
    text = steps.replace("@", ANY).replace("S.", "transform.structured.")
    script = f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{
        %op = transform.structured.match interface{{LinalgOp}} in %root : ({ANY}) -> {ANY}
        {text}
        transform.yield
      }}
    }}"""
    return after_passes(f"{program}\n{script}", "transform-interpreter,transform-erase-schedule", expect, gone)


def after_patterns(program, name, expect, gone=None):
    steps = f"""%f = S.match ops{{["func.func"]}} in %root : (@) -> @
                transform.apply_patterns to %f {{ transform.apply_patterns.{name} }} : @"""
    return after_script(program, steps, expect, gone)


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
