"""The cast that conversions leave."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyopt.define import DialectType
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.interpreter.data import Datum, representation
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.ops.declared import parts_of
from pyopt.ir import Type
from pyopt.ir.types import signless
from pyopt.rewrite.retyping import types_in
from pyopt.rewrite.type_converter import lowered_types


@interprets(UnrealizedConversionCastOp)
def conversion_cast(op: UnrealizedConversionCastOp, machine: Machine) -> list[Datum]:
    if _held_as(op.operand_types) != _held_as(op.result_types):
        raise machine.cannot("does not say how to convert between its types")
    if any(len(_held_as([type])) != 1 and not isinstance(type, DialectType) for type in types_in(op)):
        raise machine.cannot("takes apart a container whose elements are lowered to several values")
    parts = iter([part for value in op.operands for part in _spread(machine[value], value.type)])
    return [_gathered(parts, type) for type in op.result_types]


def _held_as(types: Sequence[Type]) -> list[Type]:
    """The sign of an integer changes nothing about its bits."""
    return [signless(representation(type)) for type in lowered_types().convert_all(types)]


def _spread(datum: Datum, type: Type) -> list[Datum]:
    """A value of a plugin's type that is lowered to several is a tuple."""
    members = parts_of(type)
    if isinstance(members, Type):
        return [datum]
    return [part for each, member in zip(datum, members) for part in _spread(each, member)]


def _gathered(parts: Iterator[Datum], type: Type) -> Datum:
    members = parts_of(type)
    return next(parts) if isinstance(members, Type) else tuple(_gathered(parts, member) for member in members)
