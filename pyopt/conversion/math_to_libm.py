"""Turns math ops into calls of the C library's functions."""

from __future__ import annotations

from collections.abc import Mapping

from pyopt.conversion.lanes import has_countable_lanes, replace_each_lane
from pyopt.dialects import arith, func
from pyopt.ir import UNIT, Attribute, Builder, FunctionType, Operation, Symbols, Value, element_type, f32, f64
from pyopt.ir.symbols import nearest_table
from pyopt.passes.base import Pass

_NAMES = """acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor fma log log10 log1p
    log2 round roundeven sin sinh sqrt tan tanh trunc"""
_FUNCTIONS = {f"math.{name}": name for name in _NAMES.split()} | {"math.absf": "fabs", "math.powf": "pow"}


class MathToLibm(Pass, name="convert-math-to-libm"):
    """Replace math ops by calls of the C library, one for each lane of a vector."""

    def run(self, op: Operation) -> None:
        symbols = Symbols()
        for inner in op.walk():
            if inner.name in _FUNCTIONS:
                _call_libm(inner, symbols)


def _call_libm(op: Operation, symbols: Symbols) -> None:
    type = op.result.type
    element = element_type(type)
    if not has_countable_lanes(type) or str(element) not in ("f16", "bf16", "f32", "f64"):
        return
    wide = f64 if element is f64 else f32
    name = _FUNCTIONS[op.name] + ("" if wide is f64 else "f")
    if not declare(op, name, FunctionType((wide,) * len(op.operands), (wide,)), symbols, {"llvm.readnone": UNIT}):
        return
    builder = Builder(op)

    def call(*scalars: Value) -> Value:
        arguments = [arith.convert(builder, scalar, wide) for scalar in scalars]
        return arith.convert(builder, builder(func.CallOp(arguments, callee=name, types=[wide])), element)

    replace_each_lane(op, builder, call)


def declare(
    user: Operation, name: str, type: FunctionType, symbols: Symbols, attrs: Mapping[str, Attribute] | None = None
) -> bool:
    """False if the name stands for something else."""
    found = symbols.lookup(user, name)
    if found is None and nearest_table(user):
        declaration = func.FuncOp(
            sym_name=name, sym_visibility="private", function_type=type, attrs=attrs, loc=user.loc
        )
        symbols.insert(user, declaration)
        return True
    return isinstance(found, func.FuncOp) and found.is_declaration and found.function_type is type
