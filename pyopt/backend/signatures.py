"""What the functions of a module look like to a caller from outside."""

from typing import NamedTuple

from pyopt.dialects.llvm import LLVMFunctionType
from pyopt.ir.attributes import TypeAttr
from pyopt.ir.interned import Type
from pyopt.ir.operation import Operation
from pyopt.ir.symbols import symbol_name, visibility
from pyopt.ir.types import FunctionType


class Signature(NamedTuple):
    """A function's types as they were written. Lowering leaves only descriptors of its tensors and memrefs."""

    name: str
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]
    is_public: bool
    has_c_interface: bool
    op: Operation

    def __str__(self) -> str:
        return f"@{self.name}{FunctionType(self.inputs, self.results)}"


def signatures(module: Operation) -> dict[str, Signature]:
    """Those of the functions that have a body, by name."""
    found = {}
    for op in module.regions[0].entry:
        name, attr = symbol_name(op), op.attrs.get("function_type")
        if name is None or not isinstance(attr, TypeAttr) or not op.regions or not op.regions[0].blocks:
            continue
        is_public = visibility(op) == "public" and not getattr(op, "is_local", False)
        if isinstance(attr.type, FunctionType):
            wrapped = "llvm.emit_c_interface" in op.attrs
            found[name] = Signature(name, attr.type.inputs, attr.type.results, is_public, wrapped, op)
        elif isinstance(attr.type, LLVMFunctionType):
            found[name] = Signature(name, attr.type.inputs, attr.type.results, is_public, False, op)
    return found
