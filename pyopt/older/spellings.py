"""Older spellings of types and attributes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from pyopt.define import registry
from pyopt.ir import (
    Attribute,
    DenseElements,
    IntegerType,
    ShapedType,
    StridedLayout,
    StringAttr,
    TensorType,
    Type,
    VectorType,
    f16,
    f32,
    f64,
)
from pyopt.syntax import Node, Parser, reads
from pyopt.syntax.grammar import Syntax, read_file
from pyopt.syntax.machine import READERS
from pyopt.syntax.read_elements import read_elements


def older_syntax(start: str, dialect: str = "", rules: str = "") -> Syntax:
    return Syntax(start, dialect, rules + read_file("older"))


class Spelling(NamedTuple):
    first_token: str
    description: str
    rule: str
    build: Callable[[Node, Parser], Any]
    dialect: str = ""

    @property
    def syntax(self) -> Syntax:
        return older_syntax(self.rule, self.dialect)


@reads("older_layout")
def _layout(node: Node, parser: Parser) -> Attribute:
    offset, *strides = node.children
    return StridedLayout(tuple(strides), offset.children[0])


def _llvm(name: str) -> Callable[[Node, Parser], Type]:
    def build(node: Node, parser: Parser) -> Type:
        registry.load_dialect("llvm")
        return registry.TYPES[f"llvm.{name}"].parse(node)

    return build


@reads("older_inner_pointer")
def opaque_pointer(node: Node, parser: Parser) -> Type:
    """A pointer no longer tells what it points to."""
    return _llvm("ptr")(Node(node.source, node.offset, node.name, node.children[1:]), parser)


@reads("older_members")
def _members(node: Node, parser: Parser) -> Node:
    return Node(node.source, node.offset, "llvm_members", node.children)


reads("older_inner_array")(_llvm("array"))
reads("older_inner_struct")(_llvm("struct"))
reads("older_inner_function")(_llvm("func"))


def _vector(node: Node, parser: Parser) -> Type:
    size, element = node.children
    type: VectorType = READERS["vector_type"](
        Node(node.source, node.offset, node.name, [Node(node.source, size.offset, "dimensions", [size]), element]),
        parser,
    )
    return type


def _scalable_vector(node: Node, parser: Parser) -> Type:
    fixed, _, scalable = node.children[0].text.removesuffix("]x").partition("[")
    node.children[0].text = fixed + "".join(f"[{size}]x" for size in scalable.split("x"))
    return _vector(node, parser)


def _any_op(node: Node, parser: Parser) -> Type:
    registry.load_dialect("transform")
    return registry.TYPES["transform.any_op"]()


def _llvm_scalar(name: str, type: Type) -> Spelling:
    return Spelling(f"!llvm.{name}", f"'!llvm.{name}'", "BANG_NAME", lambda node, parser: type)


_TYPED_POINTER = "a pointer with an element type"

TYPES = (
    Spelling("memref", "a layout without 'strided'", "_older_memref", READERS["memref_type"]),
    Spelling("vector", "several scalable sizes in one bracket", "_older_scalable_vector", _scalable_vector),
    Spelling("!pdl.operation", "'!pdl.operation' as a handle", "BANG_NAME", _any_op),
    Spelling("!llvm.ptr", _TYPED_POINTER, "_older_pointer", opaque_pointer, "llvm"),
    Spelling("!llvm.array", _TYPED_POINTER, '"!llvm.array" _older_array_body', _llvm("array"), "llvm"),
    Spelling("!llvm.struct", _TYPED_POINTER, '"!llvm.struct" _older_struct_body', _llvm("struct"), "llvm"),
    Spelling("!llvm.func", _TYPED_POINTER, '"!llvm.func" _older_function_body', _llvm("func"), "llvm"),
    Spelling("!llvm.vec", "'!llvm.vec'", '"!llvm.vec" _older_array_body', _vector, "llvm"),
    *map(_llvm_scalar, ("half", "float", "double"), (f16, f32, f64)),
    *(_llvm_scalar(f"i{width}", IntegerType(width)) for width in (1, 8, 16, 32, 64, 128)),
)

VECTOR_KINDS = {"maxf": "maxnumf", "minf": "minnumf"}
"""These reductions were always lowered to the intrinsics that ignore NaN."""


def _vector_kind(node: Node, parser: Parser) -> Attribute:
    (name,) = node.tokens
    name.text = VECTOR_KINDS.get(name.text, name.text)
    return registry.ATTRIBUTES["vector.kind"].parse(node)


def _paired_elements(node: Node, parser: Parser) -> Attribute:
    type, numbers = node.children[-1], ",".join(run.text for run in node.tokens)
    if not (isinstance(type, ShapedType) and type.is_static and numbers.count(",") + 1 == type.count):
        raise node.error(f"expected one number for each element of '{type}'")
    flat = Node(node.source, node.offset, "dense_list", node.tokens)
    row = read_elements(
        Node(node.source, node.offset, "dense_elements", [flat]), TensorType((type.count,), type.element)
    )
    assert isinstance(row, DenseElements)
    return row.reshaped(type)


ATTRIBUTES = (
    Spelling("dense", "a constant in parentheses", "_older_dense", _paired_elements),
    Spelling("(", "a map without 'affine_map'", "_older_map", READERS["affine_map"]),
    Spelling("(", "a set without 'affine_set'", "_older_set", READERS["affine_set"]),
    Spelling("[", "an array written '[:type ...]'", "_older_dense_array", READERS["dense_array"]),
)


@reads("older_device_name")
def _device_name(node: Node, parser: Parser) -> Attribute:
    return StringAttr(node.children[0])


def _devices(node: Node, parser: Parser) -> Attribute:
    registry.load_dialect("dlti")
    return registry.ATTRIBUTES["dlti.target_system_spec"].parse(node)


DIALECT_ATTRIBUTES = (
    Spelling("#vector.kind", "'maxf' or 'minf'", '"#vector.kind" "<" NAME ">"', _vector_kind),
    Spelling("#dlti.target_system_spec", "a colon after a device", "_older_devices", _devices),
)

FILE = older_syntax("older_file")
STATEMENT = older_syntax("operation | attribute_alias | type_alias | older_type_alias | _metadata")
