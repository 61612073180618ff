"""Runs the ops that are `Interpretable`, which see Python's numbers and not the machine's bit patterns."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from pyopt.define import DialectType, Interpretable
from pyopt.interpreter.data import Datum, Undefined, as_array, defined
from pyopt.interpreter.machine import Machine, interprets
from pyopt.ir import Block, FloatType, IntegerLikeType, Region, Type, VectorType, element_type, i1, is_tensor
from pyopt.ir.attributes import to_signed, to_unsigned


def parts_of(type: Type) -> Type | tuple[Type, ...]:
    """What holds a value of a plugin's type."""
    while isinstance(type, DialectType) and (lowered := type.lowered()) is not type:
        if not isinstance(lowered, Type):
            return tuple(lowered)
        type = lowered
    return type


def _each_element(convert: Any, array: Any, type: Type) -> Any:
    elements = as_array(array)
    result = np.empty(elements.shape, object)
    for at in np.ndindex(*elements.shape):
        result[at] = convert(elements[at], element_type(type))
    result.flags.writeable = False
    return result


def _to_python(datum: Datum, declared: Type) -> Any:
    type = parts_of(declared)
    if isinstance(datum, Undefined):
        return None
    if isinstance(type, tuple):
        return tuple(map(_to_python, datum, type))
    if is_tensor(type) or isinstance(type, VectorType):
        return _each_element(_to_python, datum, type)
    if isinstance(type, IntegerLikeType):
        return bool(datum) if type is i1 else datum if str(type).startswith("ui") else to_signed(datum, type.bits)
    return type.format.decode(datum) if isinstance(type, FloatType) else datum


def _from_python(value: Any, declared: Type) -> Datum:
    type = parts_of(declared)
    if value is None:
        return Undefined.uninitialized(None)
    if isinstance(type, tuple):
        return tuple(_from_python(*pair) for pair in zip(value, type, strict=True))
    if is_tensor(type) or isinstance(type, VectorType):
        return _each_element(_from_python, value, type)
    if isinstance(type, IntegerLikeType):
        return to_unsigned(int(value) if isinstance(value, np.bool_) else operator.index(value), type.bits)
    return type.format.encode(float(value)) if isinstance(type, FloatType) else value


class _Evaluator:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def run(self, body: Block | Region, *arguments: Any) -> list[Any]:
        machine, entry = self._machine, body if isinstance(body, Block) else body.entry
        data = [_from_python(*pair) for pair in zip(arguments, entry.arg_types, strict=True)]
        yielded = machine.run_scope(machine.op, body, data)
        return list(map(_to_python, yielded, machine.last_exit.operand_types)) if yielded else []

    def print(self, text: str) -> None:
        self._machine.console.text(text)


@interprets(Interpretable)
def declared(op: Interpretable, machine: Machine) -> list[Datum]:
    for value in op.operands:
        if not isinstance(machine[value], np.ndarray):
            defined(machine[value], "an operand")
    given = op.interpret(_Evaluator(machine), *map(_to_python, machine.all(op.operands), op.operand_types))
    results = [given] if len(op.results) == 1 else given or []
    return [_from_python(*pair) for pair in zip(results, op.result_types, strict=True)]
