"""The models of constants, and of a choice between whole tensors."""

from __future__ import annotations

from pyopt.dialects import arith, memref
from pyopt.dialects.scf.building import choose
from pyopt.ir import (
    ComplexType,
    DenseElements,
    Value,
)
from pyopt.ir.symbols import nearest_table
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffers import buffer_type, common_type
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.common import filled
from pyopt.transforms.bufferize.places import Place

_LARGEST_STORED_SPLAT = 1024
"""In elements. A larger splat is filled in at run time, and takes no room in the object file."""


@bufferizes(arith.ConstantOp, place=lambda op, analysis: analysis.define(op.result, Place.read_only()))
def convert_constant(op: arith.ConstantOp, b: Converter) -> None:
    value, type = op.value, op.result.tensor_type
    splat = value.splat if isinstance(value, DenseElements) and not isinstance(type.element, ComplexType) else None

    def fill() -> Value:
        assert splat is not None
        return filled(b, b.allocate(type), b(arith.ConstantOp(value=splat, type=type.element)))

    def load() -> Value:
        b.move_to(op)
        return b(memref.GetGlobalOp(global_name=_global_for(op, b), type=buffer_type(type)))

    if splat is not None and type.count > _LARGEST_STORED_SPLAT:
        b.postpone(op.result, fill)
        return
    b.postponed[op.result] = load
    if splat is not None:
        b.recipes[op.result] = fill


def _global_for(op: arith.ConstantOp, b: Converter) -> str:
    key, type = (nearest_table(op), op.value), op.result.tensor_type
    if key[0] is None:
        raise op.error("needs a module around it to hold its elements")
    if key not in b.globals:
        name = f"__constant_{'x'.join(map(str, type.shape))}x{type.element}"
        definition = memref.GlobalOp(
            sym_name="".join(letter if letter.isalnum() else "_" for letter in name),
            sym_visibility="private",
            global_type=buffer_type(type),
            initial_value=op.value,
            constant=True,
            alignment=b.alignment,
            loc=op.loc,
        )
        b.globals[key] = b.conventions.symbols.insert(op, definition)
    return b.globals[key]


def _place_select(op: arith.SelectOp, analysis: Analysis) -> None:
    analysis.define(op.result, Place.any_of([analysis.place_of(value) for value in op.operands[1:]]))


@bufferizes(arith.SelectOp, place=_place_select)
def convert_select(op: arith.SelectOp, b: Converter) -> None:
    condition, *choices = b.operands(op)
    type = common_type([choice.type for choice in choices])
    choices = [b.coerce(choice, type) for choice in choices]
    if not b.options.whole_program:
        b.finish(op, b(arith.SelectOp(condition, *choices)))
        return
    # Each side of a conditional can free the buffer that it does not choose.
    b.finish(op, choose(b, condition, lambda: choices[:1], lambda: choices[1:])[0])
