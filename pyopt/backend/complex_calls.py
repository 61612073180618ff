"""Makes calls of libm on `complex<f32>` work, such as those of `-convert-complex-to-libm`.

The llvm dialect passes such a number as two floats, but C on x86-64 packs them into one register. For two doubles
the conventions agree. So the module gets its own `csqrtf`, which calls `csqrt`.
"""

from __future__ import annotations

from pyopt.conversion.to_llvm.builder import LLVMBuilder
from pyopt.dialects import llvm
from pyopt.ir import Block, Operation, Type, Value, f32, f64

_FUNCTIONS = """cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj creal csin
    csinh csqrt ctan ctanh"""
_NARROW_NAMES = {f"{name}f" for name in _FUNCTIONS.split()}
_NARROW, _WIDE = (llvm.LLVMStructType((part, part)) for part in (f32, f64))
_WIDENED: dict[Type, Type] = {f32: f64, _NARROW: _WIDE}


def define_narrow_functions(module: Operation) -> None:
    for function in list(module.find(llvm.LLVMFuncOp)):
        if function.sym_name in _NARROW_NAMES and function.is_declaration:
            results = function.return_types
            if set(function.argument_types) == {_NARROW} and results and results[0] in _WIDENED:
                _define(function, results[0])


def _define(function: llvm.LLVMFuncOp, result: Type) -> None:
    function.linkage = "internal"
    entry, builder = function.regions[0].insert(Block(function.argument_types)), LLVMBuilder()
    builder.move_to(entry).loc = function.loc

    def resized(value: Value, type: Type) -> Value:
        if isinstance(type, llvm.LLVMStructType):
            parts = [resized(builder.extract(value, at), part) for at, part in enumerate(type.members)]
            return builder.aggregate(type, {(at,): part for at, part in enumerate(parts)})
        return builder((llvm.FPExtOp if type is f64 else llvm.FPTruncOp)(value, type=type))

    call = builder.call(function.sym_name[:-1], [resized(number, _WIDE) for number in entry.args], _WIDENED[result])
    builder.insert(llvm.ReturnOp(resized(call.result, result)))
    builder.finish()
