"""omp's ops stay as they are, on LLVM's types. `mlir-translate` or `-lower-openmp` takes them from there."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import Converter, lowers
from pyopt.conversion.to_llvm.types import llvm_type
from pyopt.dialects import omp
from pyopt.ir import Operation, TypeAttr
from pyopt.rewrite.type_converter import Unconvertible


@lowers(omp.Construct, omp.LoopNestOp, omp.DeclareReductionOp, omp.YieldOp)
def convert_types(op: Operation, b: Converter) -> Operation:
    entries = [region.entry for region in op.regions if region.blocks]
    types = [type for entry in entries for type in entry.arg_types]
    if list(map(llvm_type, types)) != types and isinstance(op, omp.WsloopOp):
        raise Unconvertible("the types of its variables are not LLVM's, and it cannot hold casts")
    attrs = {
        key: TypeAttr(llvm_type(attr.type)) if isinstance(attr, TypeAttr) else attr for key, attr in op.attrs.items()
    }
    new = b.insert(type(op).create(b.values(op.operands), (), attrs, [region.take() for region in op.regions]))
    for entry in entries:
        b.convert_arguments(entry)
    return new
