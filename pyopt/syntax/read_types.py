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


def type_fault(type: Type) -> str | None:
    """What is wrong with a builtin type whose parts are sound. Bytecode gets the same checks."""
    match type:
        case ir.IntegerType() if type.width > MAX_INTEGER_WIDTH:
            return f"integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits"
        case ir.ComplexType() if not isinstance(type.element, ir.IntegerType | ir.FloatType):
            return "invalid element type for complex"
        case ir.VectorType() if any(size <= 0 for size in type.shape) or len(type.scalable) != type.rank:
            return "vector types must have positive constant sizes"
        case ir.VectorType() if not isinstance(type.element, (*_NUMBERS, DialectType)):
            return f"vector elements must be integers, indices or floats, but got '{type.element}'"
        case ir.ShapedType() if any(DYNAMIC < size < 0 for size in type.shape):
            return "a dimension cannot be negative"
        case ir.TensorType() | ir.UnrankedTensorType():
            is_valid = isinstance(type.element, (*_NUMBERS, *_FOREIGN, ir.ComplexType, ir.VectorType))
            return None if is_valid else f"invalid tensor element type: '{type.element}'"
        case ir.MemRefType():
            return _memref_fault(type) or _layout_fault(type.layout, type.rank)
        case ir.UnrankedMemRefType():
            return _memref_fault(type)
    return None


def _memref_fault(type: ir.MemRefType | ir.UnrankedMemRefType) -> str | None:
    element = type.element
    if not (isinstance(element, (*_NUMBERS, DialectType, ir.ComplexType, ir.VectorType)) or ir.is_memref(element)):
        return f"invalid memref element type: '{element}'"
    return None if isinstance(type.memory_space, MemorySpace | None) else "unsupported memory space attribute"


def _layout_fault(layout: Attribute | None, rank: int) -> str | None:
    if not isinstance(layout, ir.AffineMap | ir.StridedLayout):
        return None if layout is None else "unsupported layout attribute"
    dims = layout.num_dims if isinstance(layout, ir.AffineMap) else len(layout.strides)
    return None if dims == rank else f"memref layout mismatch between rank and layout: {rank} != {dims}"


def _checked(type: Type, node: Node) -> Type:
    if fault := type_fault(type):
        raise node.error(fault)
    return type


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
    return _checked(ir.IntegerType(parse_integer(digits, node), signedness), node)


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
    return _checked(ir.VectorType.of_dims(dims, element), node if all(size > 0 for size, _ in dims) else dimensions)


@reads("tensor_type")
def _tensor(node: Node, parser: Machine) -> Type:
    dimensions, element, *encoding = node.children
    sizes = _dimensions(dimensions)
    if sizes != ["*"]:
        return _checked(ir.TensorType(tuple(_size(size, dimensions) for size in sizes), element, *encoding), node)
    if encoding:
        raise node.error("cannot apply encoding to unranked tensor")
    return _checked(ir.UnrankedTensorType(element), node)


@reads("memref_type")
def _memref(node: Node, parser: Machine) -> Type:
    dimensions, element, *attrs = node.children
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
        return _checked(ir.UnrankedMemRefType(element, space), node)
    if fault := _layout_fault(layout, len(sizes)):  # Here, since the type drops any identity.
        raise node.error(fault)
    return _checked(ir.MemRefType(tuple(_size(size, dimensions) for size in sizes), element, layout, space), node)


@reads("complex_type")
def _complex(node: Node, parser: Machine) -> Type:
    return _checked(ir.ComplexType(node.children[0]), node)


@reads("tuple_type")
def _tuple(node: Node, parser: Machine) -> Type:
    return ir.TupleType(tuple(node.children))
