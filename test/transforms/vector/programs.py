"""Builds many small functions on arrays, compiles them together, and compares each with NumPy."""

import numpy as np

import pyopt
from pyopt.rewrite import apply_greedily

DTYPES = {
    "i1": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
}
_ELEMENTS = {np.dtype(dtype): name for name, dtype in DTYPES.items()}


def _unsigned(combine):
    return lambda a, b: combine(a.view(f"u{a.itemsize}"), b.view(f"u{b.itemsize}")).view(a.dtype)


INTEGER_KINDS = {
    "add": np.add,
    "mul": np.multiply,
    "minsi": np.minimum,
    "maxsi": np.maximum,
    "minui": _unsigned(np.minimum),
    "maxui": _unsigned(np.maximum),
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
FLOAT_KINDS = {
    "add": np.add,
    "mul": np.multiply,
    "minnumf": np.fmin,
    "maxnumf": np.fmax,
    "minimumf": np.minimum,
    "maximumf": np.maximum,
}


def kinds_of(element):
    return FLOAT_KINDS if element[0] == "f" else INTEGER_KINDS


def random_array(random, shape, element, bound=50):
    """Whole numbers, so that float results do not depend on the order of operations."""
    low, high = (0, 1) if element == "i1" else (-bound, bound)
    numbers = [random.randint(low, high) for _ in range(int(np.prod(shape)))]
    return np.array(numbers, DTYPES[element]).reshape(shape)


def element_of(array):
    return _ELEMENTS[array.dtype]


def type_of(array, container="vector"):
    return f"{container}<{''.join(f'{size}x' for size in array.shape)}{element_of(array)}>"


def value_type(array):
    """An array of no dimensions stands for a scalar."""
    return type_of(array) if array.ndim else element_of(array)


def affine_map(count, dims):
    results = ", ".join("0" if dim is None else f"d{dim}" for dim in dims)
    return f"affine_map<({', '.join(f'd{dim}' for dim in range(count))}) -> ({results})>"


class Case:
    """`body` computes `%result` from the inputs. Each is there as a value `%name`, and as a memref `%name_memory`."""

    def __init__(self, body, expected, **inputs):
        self.body, self.expected, self.inputs = body, np.asarray(expected), inputs

    def function(self, name):
        arrays = {**self.inputs, "result": self.expected}
        arguments = ", ".join(f"%{key}_memory: {type_of(array, 'memref')}" for key, array in arrays.items())
        loads = "\n".join(f"%{key} = {_access('load', key, array)}" for key, array in self.inputs.items())
        store = _access("store %result,", "result", self.expected)
        lines = ["%c0 = arith.constant 0 : index", loads, self.body, store, "return", "}\n"]
        return "\n".join([f"func.func @{name}({arguments}) {{", *lines])


def _access(op, key, array):
    place = f"%{key}_memory[{', '.join(['%c0'] * array.ndim)}] : {type_of(array, 'memref')}"
    return f"vector.{op} {place}, {type_of(array)}" if array.ndim else f"memref.{op} {place}"


def check(cases, pipeline="", gone=None, optimization=0, patterns=()):
    """`gone` names an op that the pipeline and the patterns must leave none of."""
    module = pyopt.parse("".join(case.function(f"case{number}") for number, case in enumerate(cases)))
    if pipeline:
        pyopt.run_passes(module, pipeline)
    if patterns:
        apply_greedily(module, patterns)
    assert all(op.name != gone for op in module.walk())
    compiled = pyopt.jit(module, optimization=optimization)
    for number, case in enumerate(cases):
        result = np.zeros(case.expected.shape, case.expected.dtype)
        getattr(compiled, f"case{number}")(*(array.copy() for array in case.inputs.values()), result)
        np.testing.assert_array_equal(result, case.expected, err_msg=case.function("failing"))
