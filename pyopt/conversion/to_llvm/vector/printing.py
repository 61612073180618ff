"""Lowers the `vector.print` of a scalar, a string or a mark to a call of the run-time library."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import Converter, lowers
from pyopt.conversion.to_llvm.floats import convert_float
from pyopt.dialects import vector
from pyopt.ir import FloatType, IntegerLikeType, IntegerType, Value, bf16, f16, f32, f64, i16, i64
from pyopt.rewrite.type_converter import Unconvertible

_MARKS = {"newline": "printNewline", "comma": "printComma", "open": "printOpen", "close": "printClose"}


@lowers(vector.PrintOp)
def lower_print(op: vector.PrintOp, b: Converter) -> None:
    if op.source:
        _print_scalar(b, op.source)
    if op.string_literal is not None:
        b.call("printString", [b.string(op.string_literal)])
    elif op.punctuation in _MARKS:
        b.call(_MARKS[op.punctuation], [])


def _print_scalar(b: Converter, original: Value) -> None:
    type = original.type
    if type in (f16, bf16):
        b.call("printF16" if type is f16 else "printBF16", [b.bitcast(b.value(original), i16)])
    elif type is f32:
        b.call("printF32", [b.value(original)])
    elif isinstance(type, FloatType):
        b.call("printF64", [convert_float(b, b.value(original), type, f64)])
    elif isinstance(type, IntegerLikeType) and type.bits <= 64:
        is_signed = isinstance(type, IntegerType) and type.signedness != "u"
        wide = b.resize(b.value(original), i64, signed=is_signed and type.bits > 1)  # True prints as 1.
        b.call("printI64" if is_signed else "printU64", [wide])
    else:
        raise Unconvertible(f"the run-time library cannot print '{type}'")
