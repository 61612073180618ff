"""Replaces linalg ops by calls of a library that the user supplies."""

from __future__ import annotations

from pyopt.conversion.to_llvm.func import C_INTERFACE
from pyopt.dialects import func, linalg, memref
from pyopt.dialects.common.shaped.layouts import find_strides
from pyopt.ir import (
    DYNAMIC,
    UNIT,
    FunctionType,
    IntegerAttr,
    MemRefType,
    Operation,
    ShapedType,
    StridedLayout,
    Symbols,
    Type,
    Value,
    is_tensor,
)
from pyopt.passes.base import ModulePass
from pyopt.rewrite import Rewriter


class ConvertLinalgToStandard(ModulePass, name="convert-linalg-to-std"):
    """Turn each structured op on memrefs into a call of a C function that is named after it and its types."""

    def run(self, op: Operation) -> None:
        tables: dict[Operation, dict[str, Operation]] = {}
        for each in list(op.find(linalg.StructuredOp)):
            module = next(outer for outer in each.ancestors() if outer.is_symbol_table)
            if module not in tables:
                tables[module] = dict(Symbols().table(module))
            name, rewriter = _library_name(each), Rewriter(each)
            arguments = [_with_any_strides(rewriter, operand, each) for operand in each.operands]
            type = FunctionType(tuple(value.type for value in arguments), ())
            if name not in tables[module]:
                tables[module][name] = _declare(name, type, each, module)
            declared = tables[module][name]
            if not (isinstance(declared, func.FuncOp) and declared.function_type is type):
                raise each.error(f"needs @{name} to be a function of type '{type}'").note(
                    "it is declared here", declared.loc
                )
            rewriter.replace(each, func.CallOp(arguments, callee=name, types=[]))


def _library_name(op: linalg.StructuredOp) -> str:
    if any(map(is_tensor, op.operand_types)):
        raise op.error("cannot become a library call before it is bufferized")
    if isinstance(op, linalg.GenericOp) and op.library_call:
        return op.library_call
    if isinstance(op, linalg.GenericOp | linalg.MapOp | linalg.ReduceOp):
        raise op.error("cannot become a library call: nothing names a function that does what its body does")
    return "_".join([op.name.replace(".", "_"), *map(_mangled, op.operand_types)])


def _mangled(type: Type) -> str:
    if not isinstance(type, ShapedType):
        return str(type)
    sizes = "".join("sx" if size == DYNAMIC else f"{size}x" for size in type.shape)
    if not isinstance(type, MemRefType):
        return f"vector{sizes.removesuffix('x')}{_mangled(type.element)}"
    space = f"as{type.memory_space.value}" if isinstance(type.memory_space, IntegerAttr) else ""
    return f"view{sizes}{_mangled(type.element)}{space}"


def _with_any_strides(rewriter: Rewriter, value: Value, op: Operation) -> Value:
    """So that one function serves all layouts."""
    type = value.type
    if not isinstance(type, MemRefType):
        return value
    if find_strides(type) is None:
        raise op.error(f"cannot pass '{type}' to a library, as its layout is not strided")
    general = type.replace_fields(layout=StridedLayout((DYNAMIC,) * type.rank, DYNAMIC))
    return value if general is type else rewriter(memref.CastOp(value, type=general))


def _declare(name: str, type: FunctionType, user: Operation, module: Operation) -> Operation:
    declaration = func.FuncOp(sym_name=name, function_type=type, sym_visibility="private", attrs={C_INTERFACE: UNIT})
    declaration.loc, body = user.loc, module.regions[0].entry
    body.insert(declaration, body.last)
    return declaration
