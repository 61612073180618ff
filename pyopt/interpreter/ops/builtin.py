"""The cast that conversions leave."""

from __future__ import annotations

from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.interpreter.data import Datum, representation
from pyopt.interpreter.machine import Machine, interprets


@interprets(UnrealizedConversionCastOp)
def conversion_cast(op: UnrealizedConversionCastOp, machine: Machine) -> list[Datum]:
    if list(map(representation, op.operand_types)) != list(map(representation, op.result_types)):
        raise machine.cannot("does not say how to convert between its types")
    return machine.all(op.operands)
