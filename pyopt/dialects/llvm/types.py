"""The types that LLVM has and the builtin ones lack, and constraints on the types that it has at all."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Self

from pyopt.define import SIGNLESS, Constraint, DialectType, instance_of
from pyopt.ir import FloatType, IntegerType, Speller, Type, VectorType, i1
from pyopt.ir.attributes import quote
from pyopt.support.caching import remembered
from pyopt.syntax import Node, reads

FLOAT_NAMES = ("f16", "bf16", "f32", "f64", "f80", "f128")


class LLVMType(DialectType):
    def spell(self, nested: Speller) -> str:
        def inner(type: Type) -> str:
            return nested(type).removeprefix("!llvm.")

        return f"!{self.type_name}{self.spell_body(inner)}"

    def spell_body(self, inner: Callable[[Type], str]) -> str:
        return ""


class LLVMVoidType(LLVMType, name="llvm.void"):
    """What a function that returns nothing returns."""


class LLVMPointerType(LLVMType, name="llvm.ptr"):
    address_space: int = 0

    rule = "_llvm_pointer_body?"

    @classmethod
    def parse(cls, node: Node) -> Self:
        if node.children and not 0 <= node.children[0] < 1 << 24:
            raise node.error("invalid address space")
        return cls(*node.children)

    def spell_body(self, inner: Callable[[Type], str]) -> str:
        return f"<{self.address_space}>" if self.address_space else ""


class LLVMArrayType(LLVMType, name="llvm.array"):
    element: Type
    count: int

    rule = "_llvm_array_body"

    @classmethod
    def parse(cls, node: Node) -> Self:
        size, element = node.children
        if not (count := re.fullmatch(r"(\d{1,19})\s*x\s*", size.text)):
            raise size.error("expected one fixed size")
        return cls(_member(element, node), int(count[1]))

    def spell_body(self, inner: Callable[[Type], str]) -> str:
        return f"<{self.count} x {inner(self.element)}>"


class LLVMStructType(LLVMType, name="llvm.struct"):
    members: tuple[Type, ...]
    is_packed: bool = False
    name: str | None = None
    is_opaque: bool = False

    rule = "_llvm_struct_body"

    @classmethod
    def parse(cls, node: Node) -> Self:
        if "llvm_opaque" in node and "llvm_struct_name" not in node:
            raise node.error("only identified structs can be opaque")
        members = tuple(_member(type, node) for type in node["llvm_members"])
        return cls(members, "llvm_packed" in node, node.get("llvm_struct_name"), "llvm_opaque" in node)

    def spell_body(self, inner: Callable[[Type], str]) -> str:
        body = "opaque" if self.is_opaque else f"{'packed ' * self.is_packed}({', '.join(map(inner, self.members))})"
        return f"<{body}>" if self.name is None else f"<{quote(self.name)}, {body}>"


class LLVMFunctionType(LLVMType, name="llvm.func"):
    result: Type
    inputs: tuple[Type, ...]
    is_vararg: bool = False

    rule = "_llvm_function_body"

    @property
    def results(self) -> tuple[Type, ...]:
        return () if self.result is void else (self.result,)

    @classmethod
    def parse(cls, node: Node) -> Self:
        result, *inputs = node.children
        is_vararg = bool(inputs) and isinstance(inputs[-1], Node)
        inputs = inputs[: len(inputs) - is_vararg]
        if any(isinstance(type, Node) for type in inputs):
            raise node.error("variadic arguments must be in the end of the argument list")
        return cls(
            result if result is void else _member(result, node), tuple(_member(t, node) for t in inputs), is_vararg
        )

    def spell_body(self, inner: Callable[[Type], str]) -> str:
        return f"<{inner(self.result)} ({', '.join([*map(inner, self.inputs), *['...'] * self.is_vararg])})>"


def _member(type: Type, node: Node) -> Type:
    if isinstance(type, LLVMVoidType | LLVMFunctionType):
        raise node.error(f"no value has the type '{type}'")
    return type


reads("llvm_void")(lambda node, parser: void)
reads("llvm_pointer")(lambda node, parser: LLVMPointerType.parse(node))
reads("llvm_array")(lambda node, parser: LLVMArrayType.parse(node))
reads("llvm_struct")(lambda node, parser: LLVMStructType.parse(node))
reads("llvm_function_type")(lambda node, parser: LLVMFunctionType.parse(node))

void: LLVMVoidType = LLVMVoidType()
ptr: LLVMPointerType = LLVMPointerType()


@remembered
def is_compatible(type: Type) -> bool:
    """Whether a value of LLVM IR can have the type."""
    if isinstance(type, IntegerType):
        return not type.signedness
    if isinstance(type, FloatType):
        return type.name in FLOAT_NAMES
    if isinstance(type, VectorType):
        is_scalar = isinstance(type.element, IntegerType | FloatType | LLVMPointerType)
        return type.rank == 1 and is_scalar and is_compatible(type.element)
    if isinstance(type, LLVMArrayType):
        return is_compatible(type.element)
    if isinstance(type, LLVMStructType):
        return all(map(is_compatible, type.members))
    return isinstance(type, LLVMPointerType)


def member_type(aggregate: Type, position: int) -> Type | None:
    """The type of a member of an array or a struct, if it has that member."""
    if isinstance(aggregate, LLVMArrayType) and 0 <= position < aggregate.count:
        return aggregate.element
    if isinstance(aggregate, LLVMStructType) and 0 <= position < len(aggregate.members):
        return aggregate.members[position]
    return None


@remembered
def scalar_count(type: Type) -> int:
    """The numbers and pointers in a value of the type."""
    if isinstance(type, LLVMArrayType | VectorType):
        return type.count * scalar_count(type.element)
    return sum(map(scalar_count, type.members)) if isinstance(type, LLVMStructType) else 1


def innermost(type: Type) -> Type:
    """The element of nested arrays and vectors."""
    return innermost(type.element) if isinstance(type, LLVMArrayType | VectorType) else type


def lanes(type: Type) -> list[tuple[int, bool]]:
    """The one dimension of a vector, and none for anything else."""
    return type.dims if isinstance(type, VectorType) else []


def same_lanes(type: Type, element: Type) -> Type:
    return type.with_element(element) if isinstance(type, VectorType) else element


def bool_like(type: Type) -> Type:
    return same_lanes(type, i1)


def or_vector(scalar: Constraint) -> Constraint:
    return scalar | LLVM_VECTOR.of(scalar)


LLVM_TYPE = Constraint("LLVM dialect-compatible type", is_compatible)
LLVM_VECTOR = LLVM_TYPE.where("LLVM dialect-compatible vector", lambda type: isinstance(type, VectorType))
LLVM_FLOAT = LLVM_TYPE.where("floating point LLVM type", lambda type: isinstance(type, FloatType))
AGGREGATE = LLVM_TYPE.where("LLVM aggregate type", lambda type: isinstance(type, LLVMArrayType | LLVMStructType))
POINTER = instance_of("LLVM pointer type", LLVMPointerType)
INTEGERS, FLOATS, POINTERS = or_vector(SIGNLESS), or_vector(LLVM_FLOAT), or_vector(POINTER)
