"""Ties the calls that lowerings make, to libc and the run-time library, to the symbols of the module."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import func, llvm
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.dialects.common.functions import FunctionLike
from pyopt.ir import Builder, Error, FloatType, Operation, StringAttr, SymbolRef, Symbols
from pyopt.ir.symbols import visibility


def link_calls(module: Operation, name: str, calls: Sequence[llvm.CallOp], symbols: Symbols) -> None:
    """Declares the callee, unless the program has: then its declaration or definition is used."""
    first = calls[0]
    inputs, results = tuple(first.operand_types), tuple(first.result_types)
    found = symbols.lookup(module, name)
    is_alike = isinstance(found, FunctionLike) and (found.argument_types, found.return_types) == (inputs, results)
    # A program may bring its own allocator or printer, but a function that it calls `erf` is not what `math.erf` means.
    is_libm = any(isinstance(type, FloatType) for type in results)
    if isinstance(found, FunctionLike) and (found.is_declaration or (is_alike and not is_libm)):
        if not (is_alike and isinstance(found, llvm.LLVMFuncOp) and not found.function_type.is_vararg):
            for call in calls:
                _call_by_address(call, found)
        return
    if found is not None:
        _rename(module, found, calls, symbols)
    signature = llvm.LLVMFunctionType(results[0] if results else llvm.void, inputs)
    symbols.insert(module, llvm.LLVMFuncOp(sym_name=name, function_type=signature, loc=first.loc))


def _call_by_address(call: llvm.CallOp, function: FunctionLike) -> None:
    """For a callee that has another signature, or is not yet converted."""
    builder = Builder(call)
    if isinstance(function, func.FuncOp):
        value = builder(func.ConstantOp(value=function.sym_name, type=function.function_type))
        address = builder(UnrealizedConversionCastOp([value], types=[llvm.ptr]))
    else:
        address = builder(llvm.AddressOfOp(global_name=function.sym_name, type=llvm.ptr))
    call.callee = None
    call.callee_operands = [address, *call.callee_operands]


def _rename(module: Operation, symbol: Operation, calls: Sequence[Operation], symbols: Symbols) -> None:
    """Moves a symbol of the program out of the way of the library's."""
    name = symbol.attrs["sym_name"]
    assert isinstance(name, StringAttr)
    if visibility(symbol) == "public":
        error = Error(f"this op needs the library function '{name.text}', but that name is taken", calls[0].loc)
        raise error.note("rename this symbol, or make it private", symbol.loc)
    old, new = SymbolRef(name.text), SymbolRef(symbols.insert(module, symbol.detach()))
    del symbols.table(module)[name.text]
    spared = set(calls)
    for op in module.walk():
        if op not in spared:
            op.attrs.update({key: new for key, attr in op.attrs.items() if attr is old})
