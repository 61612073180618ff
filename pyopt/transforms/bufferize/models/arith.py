"""The models of constants, and of a choice between whole tensors."""

from __future__ import annotations

from pyopt.dialects import arith, memref
from pyopt.dialects.scf.building import choose
from pyopt.ir import (
    ComplexType,
    DenseElements,
    Type,
    Value,
    element_type,
    is_tensor,
)
from pyopt.transforms.bufferize.buffers import buffer_type
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.common import filled
from pyopt.transforms.bufferize.sharing import (
    Alias,
    Sharing,
    Use,
    read_only_results,
    viewing,
)

_LARGEST_STORED_SPLAT = 1024
"""In elements. A larger splat is filled in at run time, and takes no room in the object file."""


@bufferizes(arith.ConstantOp, sharing=read_only_results)
def convert_constant(op: arith.ConstantOp, b: Converter) -> None:
    value, type = op.value, op.result.tensor_type
    splat = value.splat if isinstance(value, DenseElements) and not isinstance(type.element, ComplexType) else None

    def fill() -> Value:
        assert splat is not None
        return filled(b, b.allocate(type), b(arith.ConstantOp(value=splat, type=type.element)))

    def load() -> Value:
        b.move_to(op)
        stored = buffer_type(type, True, b.types.default_space(type, op.loc))
        return b(memref.GetGlobalOp(global_name=b.constants.name_for(op, stored), type=stored))

    if not b.options.whole_program:
        b.finish(op, load())
        return
    if splat is not None and type.count > _LARGEST_STORED_SPLAT:
        b.postpone(op.result, fill)
        return
    b.postponed[op.result] = load
    if splat is not None:
        b.recipes[op.result] = fill


def _select_sharing(op: arith.SelectOp, conventions: Conventions) -> Sharing:
    return Sharing(
        [Alias(Use(op, at), op.result, is_definite=False) for at in (1, 2)], read_via={1: op.result, 2: op.result}
    )


@bufferizes(arith.SelectOp, sharing=_select_sharing, declines=lambda op: is_tensor(op.operands[0].type))
def convert_select(op: arith.SelectOp, b: Converter) -> None:
    condition, *choices = b.operands(op)
    type = b.types.common([choice.type for choice in choices])
    choices = [b.coerce(choice, type) for choice in choices]
    if not b.options.whole_program:
        b.finish(op, b(arith.SelectOp(condition, *choices)))
        return
    # Each side of a conditional can free the buffer that it does not choose.
    b.finish(op, choose(b, condition, lambda: choices[:1], lambda: choices[1:])[0])


def _with_element_of(op: arith.IndexCastOp, buffer: Type) -> Type:
    return buffer.replace_fields(element=element_type(op.result.type))


@bufferizes(
    arith.IndexCastOp,
    sharing=viewing(is_equivalent=True),
    infer=lambda op, types: types.define(op.result, _with_element_of(op, types.of(op.operands[0]))),
)
def convert_index_cast(op: arith.IndexCastOp, b: Converter) -> None:
    """Nothing lowers this, so it is the last resort, for a filter that rules out a `linalg.generic`."""
    source = b.buffer(op.operands[0])
    b.finish(op, b(arith.IndexCastOp(source, type=_with_element_of(op, source.type))))
