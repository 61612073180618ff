"""What the functions of a module look like to a caller from outside."""

from typing import NamedTuple

from pyopt.dialects.common.functions import FunctionLike
from pyopt.dialects.llvm import LLVMFuncOp
from pyopt.ir.interned import Type
from pyopt.ir.operation import Operation
from pyopt.ir.types import FunctionType
from pyopt.rewrite.type_converter import lowered_types

BARE_POINTERS = "llvm.bareptr"


class Signature(NamedTuple):
    """A function's types as they were written. Lowering leaves only descriptors of its tensors and memrefs."""

    name: str
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]
    is_public: bool
    has_c_interface: bool
    op: FunctionLike
    origins: list[int]
    """For each input, the argument that it comes from. A shape is one argument, but an input for each size."""

    @property
    def takes_bare_pointers(self) -> bool:
        return BARE_POINTERS in self.op.attrs

    def __str__(self) -> str:
        return f"@{self.name}{FunctionType(self.inputs, self.results)}"


def signatures(module: Operation) -> dict[str, Signature]:
    """Those of the functions that have a body, by name. A quantized type counts as the integers that hold it."""
    found, types = {}, lowered_types()
    for op in module.regions[0].entry:
        if isinstance(op, FunctionLike) and not op.is_declaration:
            is_public = op.is_public and not getattr(op, "is_local", False)
            wrapped = "llvm.emit_c_interface" in op.attrs and not isinstance(op, LLVMFuncOp)
            inputs, results = types.convert_all(op.argument_types), types.convert_all(op.return_types)
            origins = [at for at, type in enumerate(op.argument_types) for _ in types.convert(type)]
            found[op.sym_name] = Signature(op.sym_name, inputs, results, is_public, wrapped, op, origins)
    return found
