"""What each type becomes in a conversion."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from pyopt.define import DialectType
from pyopt.ir import FunctionType, ShapedType, TupleType, Type, UnrankedType, Value, with_element

Types = tuple[Type, ...]


class Unconvertible(Exception):
    """Says why an op or a type cannot be converted. A pattern raises it before it changes anything."""


class TypeConverter:
    """Maps a type to none, one or several. MLIR: TypeConverter.

    `rule` gives the types that stand for one, or None to have the converter look inside it. A function or tuple type
    then lists the new types in place of the old. A tensor or memref of pairs becomes a pair of them.
    """

    def __init__(self, rule: Callable[[Type], Type | Sequence[Type] | None]) -> None:
        self.rule = rule
        self._converted: dict[Type, Types] = {}

    def convert(self, type: Type) -> Types:
        if type not in self._converted:
            given = self.rule(type)
            parts = self._inside(type) if given is None else (given,) if isinstance(given, Type) else tuple(given)
            self._converted[type] = parts
        return self._converted[type]

    def convert_all(self, types: Iterable[Type]) -> Types:
        return tuple(part for type in types for part in self.convert(type))

    def is_legal(self, type: Type) -> bool:
        return self.convert(type) == (type,)

    def are_legal(self, values: Iterable[Value]) -> bool:
        return all(self.is_legal(value.type) for value in values)

    def _inside(self, type: Type) -> Types:
        if isinstance(type, FunctionType):
            return (FunctionType(self.convert_all(type.inputs), self.convert_all(type.results)),)
        if isinstance(type, TupleType):
            return (TupleType(self.convert_all(type.members)),)
        if isinstance(type, ShapedType | UnrankedType) and not self.is_legal(type.element):
            return tuple(with_element(type, part) for part in self.convert(type.element))
        return (type,)


def lowered_types(is_chosen: Callable[[DialectType], bool] = lambda type: True) -> TypeConverter:
    """Takes the types of dialects to those that hold their values in compiled code."""

    def rule(type: Type) -> Types | None:
        if not (isinstance(type, DialectType) and is_chosen(type)):
            return None
        lowered = type.lowered()
        return (
            (type,) if lowered is type else types.convert_all([lowered] if isinstance(lowered, Type) else lowered or ())
        )

    types = TypeConverter(rule)
    return types
