"""The types of a script's values. Each value stands for a list of ops, of values, or of attributes."""

from __future__ import annotations

from typing import ClassVar, Self

from pyopt.define import Constraint, DialectAttr, DialectType, exactly, instance_of
from pyopt.ir import AffineMap, Attribute, IntegerAttr, IntegerType, Operation, Speller, Type, TypeAttr, Value
from pyopt.ir.attributes import quote
from pyopt.syntax import Node

Entity = Operation | Value | Attribute


class HandleType(DialectType):
    entity: ClassVar[type[Entity]]

    @property
    def kind(self) -> type[Entity]:
        """Whether it stands for ops, values or attributes."""
        return Attribute if issubclass(self.entity, Attribute) else self.entity

    def admits(self, entity: Entity) -> bool:
        return isinstance(entity, self.entity)

    def spell(self, nested: Speller) -> str:
        return f"!{self.type_name}"


class OpHandleType(HandleType):
    entity = Operation


class AnyOpType(OpHandleType, name="transform.any_op"):
    """Any ops."""


class OperationType(OpHandleType, name="transform.op"):
    """Ops of one name."""

    op_name: str
    rule = '"<" string ">"'

    def admits(self, entity: Entity) -> bool:
        return isinstance(entity, Operation) and entity.name == self.op_name

    def spell(self, nested: Speller) -> str:
        return f"!transform.op<{quote(self.op_name)}>"


class AnyValueType(HandleType, name="transform.any_value"):
    """Any values."""

    entity = Value


class ParamHandleType(HandleType):
    entity = Attribute


class AnyParamType(ParamHandleType, name="transform.any_param"):
    """Any attributes."""


class AffineMapParamType(ParamHandleType, name="transform.affine_map"):
    """Affine maps."""

    entity = AffineMap


class TypeParamType(ParamHandleType, name="transform.type"):
    """Types."""

    entity = TypeAttr


class ParamType(ParamHandleType, name="transform.param"):
    """Integers of one type."""

    integer: Type
    rule = '"<" type ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        if not isinstance(node.children[0], IntegerType):
            raise node.error("only supports integer types with width <=64")
        return cls(node.children[0])

    def admits(self, entity: Entity) -> bool:
        return isinstance(entity, IntegerAttr) and entity.type is self.integer

    def spell(self, nested: Speller) -> str:
        return f"!transform.param<{nested(self.integer)}>"


class ParamOperandAttr(DialectAttr, name="transform.param_operand"):
    """Among the options of a pass, stands for the parameter at this position."""

    position: Attribute
    rule = '"<" "index" "=" attribute ">"'

    def spell(self, nested: Speller) -> str:
        return f"#transform.param_operand<index = {nested(self.position)}>"


OPS = instance_of("handle to ops", OpHandleType)
VALUES = instance_of("handle to values", AnyValueType)
PARAMS = instance_of("parameter", ParamHandleType)
HANDLE = instance_of("handle or parameter", HandleType)
SIZES = OPS | PARAMS


def handle_to(name: str) -> Constraint:
    return exactly(OperationType(name))
