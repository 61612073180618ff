"""Builds the builtin types from what their rules matched."""

from __future__ import annotations

import re

import pyopt.ir as ir
from pyopt.define.registry import DialectAttr, DialectType
from pyopt.ir import DYNAMIC, Attribute, Type
from pyopt.ir.attributes import OpaqueAttr
from pyopt.ir.floats import FORMATS
from pyopt.syntax.lexer import Node, parse_integer
from pyopt.syntax.machine import Machine, reads

MAX_INTEGER_WIDTH = 2**24 - 1
_NUMBERS = (ir.IntegerLikeType, ir.FloatType)
_FOREIGN = (ir.OpaqueType, DialectType)

MemorySpace = ir.IntegerAttr | ir.StringAttr | ir.DictAttr | DialectAttr | OpaqueAttr
"""The attributes that a memref type may have as one."""


@reads("scalar_type")
def _scalar(node: Node, parser: Machine) -> Type:
    name = node.children[0].text
    if name in FORMATS:
        return ir.FloatType(name)
    if name in ("index", "none"):
        return ir.index if name == "index" else ir.NoneType()
    signedness, _, digits = name.partition("i")
    if not digits:
        raise node.error(f"unknown float type '{name}'")
    if (width := parse_integer(digits, node)) > MAX_INTEGER_WIDTH:
        raise node.error(f"integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits")
    return ir.IntegerType(width, signedness)


@reads("function_type")
def _function(node: Node, parser: Machine) -> Type:
    inputs, results = node.children
    return ir.FunctionType(tuple(inputs.children), tuple(results.children))


def _dimensions(node: Node) -> list[str]:
    return re.sub(r"\s", "", node.children[0].text).split("x")[:-1] if node.children else []


def _size(text: str, node: Node) -> int:
    if text == "?":
        return DYNAMIC
    if not text.isdigit() or (size := parse_integer(text, node)) >= 2**63:
        raise node.error(f"invalid dimension '{text}'")
    return size


@reads("vector_type")
def _vector(node: Node, parser: Machine) -> Type:
    dimensions, element = node.children
    dims = [(_size(text.strip("[]"), dimensions), text[0] == "[") for text in _dimensions(dimensions)]
    if any(size <= 0 for size, _ in dims):
        raise dimensions.error("vector types must have positive constant sizes")
    if not isinstance(element, (*_NUMBERS, DialectType)):
        raise node.error(f"vector elements must be integers, indices or floats, but got '{element}'")
    return ir.VectorType.of_dims(dims, element)


@reads("tensor_type")
def _tensor(node: Node, parser: Machine) -> Type:
    dimensions, element, *encoding = node.children
    if not isinstance(element, (*_NUMBERS, *_FOREIGN, ir.ComplexType, ir.VectorType)):
        raise node.error(f"invalid tensor element type: '{element}'")
    sizes = _dimensions(dimensions)
    if sizes != ["*"]:
        return ir.TensorType(tuple(_size(size, dimensions) for size in sizes), element, *encoding)
    if encoding:
        raise node.error("cannot apply encoding to unranked tensor")
    return ir.UnrankedTensorType(element)


@reads("memref_type")
def _memref(node: Node, parser: Machine) -> Type:
    dimensions, element, *attrs = node.children
    if not (isinstance(element, (*_NUMBERS, DialectType, ir.ComplexType, ir.VectorType)) or ir.is_memref(element)):
        raise node.error(f"invalid memref element type: '{element}'")
    layout: Attribute | None = None
    space: Attribute | None = None
    for attr in attrs:
        if space is not None:
            raise node.error("expected the memory space to be last in a memref type")
        if isinstance(attr, ir.AffineMap | ir.StridedLayout):
            layout = attr
        elif isinstance(attr, MemorySpace):
            space = attr
        else:
            raise node.error("unsupported memory space attribute")
    sizes = _dimensions(dimensions)
    if sizes == ["*"]:
        if layout:
            raise node.error("cannot have a layout for an unranked memref type")
        return ir.UnrankedMemRefType(element, space)
    if isinstance(layout, ir.AffineMap | ir.StridedLayout):
        rank = layout.num_dims if isinstance(layout, ir.AffineMap) else len(layout.strides)
        if rank != len(sizes):
            raise node.error(f"memref layout mismatch between rank and layout: {len(sizes)} != {rank}")
    return ir.MemRefType(tuple(_size(size, dimensions) for size in sizes), element, layout, space)


@reads("complex_type")
def _complex(node: Node, parser: Machine) -> Type:
    if not isinstance(node.children[0], ir.IntegerType | ir.FloatType):
        raise node.error("invalid element type for complex")
    return ir.ComplexType(node.children[0])


@reads("tuple_type")
def _tuple(node: Node, parser: Machine) -> Type:
    return ir.TupleType(tuple(node.children))
