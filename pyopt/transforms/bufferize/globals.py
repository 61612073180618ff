"""Lowers the ml_program dialect's globals to those of the memref dialect."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.dialects import bufferization, memref, ml_program
from pyopt.dialects.ml_program.ops import ExternAttr, GlobalAccess
from pyopt.ir import (
    UNIT,
    Attribute,
    Builder,
    DenseElements,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerLikeType,
    MemRefType,
    Operation,
    Symbols,
    TensorType,
    Value,
)
from pyopt.passes.base import Pass


class LowerMLProgram(Pass, name="lower-ml-program"):
    """Make a `memref.global` of each `ml_program.global` that is used, and erase the others."""

    def run(self, op: Operation) -> None:
        used = _lower_accesses(op, lambda variable: True)
        for variable in op.find(ml_program.GlobalOp):
            _lower_global(variable) if variable in used else variable.erase()


def lower_tensor_globals(root: Operation) -> None:
    """Leaves the globals of other types, and those that no buffer could hold."""

    def is_wanted(variable: ml_program.GlobalOp) -> bool:
        return isinstance(variable.global_type, TensorType) and variable.global_type.is_static

    _lower_accesses(root, is_wanted)
    for variable in filter(is_wanted, root.find(ml_program.GlobalOp)):
        _lower_global(variable)


def _lower_accesses(root: Operation, is_wanted: Callable[[ml_program.GlobalOp], bool]) -> set[ml_program.GlobalOp]:
    """Gives the globals that they used."""
    symbols, used = Symbols(), set()
    for access in root.find(GlobalAccess):
        if is_wanted(variable := _global_of(access, symbols)):
            if symbols.lookup(access, variable.sym_name) is not variable:
                raise access.error("cannot be lowered: its global is in another module")
            _lower_access(access, variable)
            used.add(variable)
    return used


def _lower_global(variable: ml_program.GlobalOp) -> None:
    Builder(variable).insert(
        memref.GlobalOp(
            sym_name=variable.sym_name,
            sym_visibility=variable.sym_visibility,
            global_type=_storage(variable),
            initial_value=_initial_value(variable),
            constant=not variable.is_mutable,
        )
    )
    variable.erase()


def _global_of(access: GlobalAccess, symbols: Symbols) -> ml_program.GlobalOp:
    return access.verified_global(symbols, (*access.operand_types, *access.result_types)[0])


def _storage(variable: ml_program.GlobalOp) -> MemRefType:
    type = variable.global_type
    if isinstance(type, TensorType) and type.is_static:
        return MemRefType(type.shape, type.element)
    if isinstance(type, IntegerLikeType | FloatType):
        return MemRefType((), type)
    raise variable.error(f"cannot be lowered: '{type}' is neither a number nor a tensor of static shape")


def _initial_value(variable: ml_program.GlobalOp) -> Attribute | None:
    value, type = variable.value, _storage(variable)
    if value is None or isinstance(value, ExternAttr):
        return None if value else UNIT
    if isinstance(value, IntegerAttr | FloatAttr) and value.type is type.element:
        return DenseElements.of(TensorType(type.shape, type.element), [value])
    if isinstance(value, ElementsAttr) and (value.type.shape, value.type.element) == (type.shape, type.element):
        return value
    raise variable.error(f"cannot be lowered: its value is not a constant of type '{variable.global_type}'")


def _lower_access(access: GlobalAccess, variable: ml_program.GlobalOp) -> None:
    builder, type = Builder(access), _storage(variable)
    memory = builder(memref.GetGlobalOp(global_name=variable.sym_name, type=type))
    if access.results:
        access.result.replace_uses(_read(builder, memory, variable))
    elif isinstance(variable.global_type, TensorType):
        source = builder(bufferization.ToBufferOp(access.operands[0], read_only=True, type=type))
        builder.insert(memref.CopyOp(source, memory))
    else:
        builder.insert(memref.StoreOp(access.operands[0], memory))
    access.erase()


def _read(builder: Builder, memory: Value, variable: ml_program.GlobalOp) -> Value:
    if not isinstance(variable.global_type, TensorType):
        return builder(memref.LoadOp(memory))
    tensor = builder(bufferization.ToTensorOp(memory, restrict=True, type=variable.global_type))
    if not variable.is_mutable:
        return tensor
    # A tensor keeps its value, whatever is stored in the global later.
    return builder(bufferization.AllocTensorOp(copy=tensor, type=tensor.type))
