"""Builds dense constants and dense arrays from what their rules matched."""

from __future__ import annotations

import sys
from binascii import a2b_hex
from contextlib import suppress
from typing import TYPE_CHECKING, TypeGuard

import pyopt.ir as ir
from pyopt.ir import Attribute, DenseElements, ElementsAttr, ShapedType, Type
from pyopt.ir.dense import DenseStrings, filled_bytes, scalar_part
from pyopt.ir.resources import DenseResource, SparseElements
from pyopt.syntax.lexer import LongString, Node, Token
from pyopt.syntax.machine import Machine, reads
from pyopt.syntax.read_attributes import scalar_bits

if TYPE_CHECKING:
    from pyopt.syntax.attribute_parser import AttributeParser

_DIGITS_AT_ONCE = 1 << 16
"""Weights are decoded in pieces that stay in the cache."""


def _literals(run: Token) -> list[str]:
    """The numbers of a `NUMBERS` token."""
    return "".join(run.text.split()).split(",")


def _numbers(run: Token, type: Type) -> list[int]:
    literals = _literals(run)
    bits = {text: scalar_bits(text, type, run) for text in dict.fromkeys(literals)}
    return [bits[text] for text in literals]


@reads("dense_array")
def _dense_array(node: Node, parser: Machine) -> Attribute:
    element, *runs = node.children
    if fault := array_element_fault(element):
        raise node.error(fault)
    return ir.DenseArray(element, tuple(number for run in runs for number in _numbers(run, element)))


def array_element_fault(element: Type) -> str | None:
    if not isinstance(element, ir.IntegerType | ir.FloatType):
        return f"expected integer or float type, got: '{element}'"
    return "element type bitwidth must be a multiple of 8" if element is not ir.i1 and element.width % 8 else None


@reads("elements_attribute")
def _elements_attribute(node: Node, parser: Machine) -> Attribute:
    return read_elements(*node.children)


def read_elements(node: Node, type: Type) -> ElementsAttr:
    """The constant that the rule `_elements` matched, once its type is known."""
    if not isinstance(type, ShapedType) or not type.is_static:
        raise node.error("elements literal must have a shaped type of static shape")
    if node.name == "resource_elements":
        return DenseResource(type, node.children[0])
    if node.name == "sparse_elements":
        return _sparse(node, type)
    return _dense(node, node.children[0] if node.children else None, type)


@reads("resource_elements")
def _resource_elements(node: Node, parser: AttributeParser) -> Node:
    node.children = [parser.resource(node.tokens[0].string())]
    return node


def _sparse(node: Node, type: ShapedType) -> SparseElements:
    literals = node.children
    if len(literals) == 1 and isinstance(literals[0], Token) and _length(literals[0]) == 2:
        # Two splats, `sparse<0, 5>`, lex as one run of numbers.
        literals = [Token(node.source, literals[0].offset, text) for text in _literals(literals[0])]
    if len(literals) == 1:
        raise node.error("expected indices and values in a sparse literal")
    at, of = literals or (None, None)
    shape = _shape(at, []) if _is_list(at) else (int(at is not None), type.rank)
    indices = _dense(node, at, ir.TensorType(shape, ir.i64))
    values = _dense(node, of, ir.TensorType(_shape(of, []) if _is_list(of) else shape[:1], type.element))
    assert isinstance(indices, DenseElements)
    sparse = SparseElements(type, indices, values)
    if fault := sparse_fault(sparse):
        raise node.error(fault)
    return sparse


def sparse_fault(sparse: SparseElements) -> str | None:
    type, shape = sparse.type, sparse.indices.type.shape
    has_rows = shape[1:] == (type.rank,) or (len(shape), type.rank) == (1, 1)
    if not has_rows or sparse.values.type.shape != shape[:1] or sparse.indices.type.element is not ir.i64:
        return f"expected a row of {type.rank} indices for each value of a sparse literal"
    if sparse.values.type.element is not type.element:
        return f"expected values of type '{type.element}' in a sparse literal"
    for row, coordinate in enumerate(sparse.coordinates()):
        if not all(0 <= at < extent for at, extent in zip(coordinate, type.shape)):
            return f"sparse index #{row} is not contained within the value shape, with index={list(coordinate)}"
    return None


def _is_list(literal: Node | Token | None) -> TypeGuard[Node]:
    return isinstance(literal, Node) and literal.name == "dense_list"


def _dense(node: Node, literal: Node | Token | None, type: ShapedType) -> DenseElements | DenseStrings:
    leaves: list[Node | Token] = []
    if literal is None:
        if type.count:
            raise node.error(f"parsed zero elements, but type ({type}) expected at least 1")
    elif _is_list(literal):
        if (shape := _shape(literal, leaves)) != type.shape:
            raise node.error(
                f"inferred shape of elements literal ({list(shape)}) does not match type ({list(type.shape)})"
            )
    elif _length(literal) > 1:
        raise literal.error("expected '[' around several elements")
    else:
        leaves.append(literal)

    part = scalar_part(type.element)
    if not isinstance(part, ir.IntegerLikeType | ir.FloatType):
        strings = [leaf.string() for leaf in leaves if isinstance(leaf, Token) and _is_string(leaf)]
        if len(strings) != len(leaves):
            raise node.error(f"expected strings as elements of type '{type.element}'")
        return DenseStrings(type, tuple(strings))
    if isinstance(literal, Token) and _is_string(literal):
        return _from_hex(literal, type)
    values: list[int] = []
    for leaf in leaves:
        run = leaf.children[0] if isinstance(leaf, Node) else leaf
        if _is_string(run):
            raise run.error("expected a number, but found a string")
        if (run is leaf) != (part is type.element) or (run is not leaf and _length(run) != 2):
            raise run.error(f"expected an element of type '{type.element}'")
        values += _numbers(run, part)
    return DenseElements.of_raw(type, values)


def _is_string(token: Token) -> bool:
    return isinstance(token, LongString) or token.text[0] == '"'


def _length(leaf: Node | Token) -> int:
    return leaf.text.count(",") + 1 if isinstance(leaf, Token) and not _is_string(leaf) else 1


def _shape(node: Node, leaves: list[Node | Token]) -> tuple[int, ...]:
    """The shape of nested lists, whose elements are added to `leaves`."""
    length, inner = 0, set()
    for child in node.children:
        if _is_list(child):
            inner.add(_shape(child, leaves))
        else:
            inner.add(())
            leaves.append(child)
        length += _length(child)
    if len(inner) > 1:
        raise node.error("tensor literal is invalid; ranks are not consistent between elements")
    return (length, *next(iter(inner), ()))


def hex_bytes(token: Token, first: int = 0, most: int = sys.maxsize) -> bytes:
    """The bytes of a string such as "0x00FF", from the `first` on."""
    text, start = token.source.text, token.offset + len('"0x') + 2 * first
    last = (token.end if isinstance(token, LongString) else token.offset + len(token.text)) - 1
    end = min(last, start + 2 * most)

    def decode(data: memoryview) -> None:
        for at in range(start, end, _DIGITS_AT_ONCE):
            piece = a2b_hex(text[at : min(at + _DIGITS_AT_ONCE, end)])
            data[(at - start) // 2 :][: len(piece)] = piece

    if text.startswith('"0x', token.offset):
        with suppress(ValueError):
            return filled_bytes(max(end - start, 0) // 2, decode)
    raise token.error("expected string containing hex digits starting with `0x`")


def _from_hex(token: Token, type: ShapedType) -> DenseElements:
    dense = DenseElements.of_bytes(type, hex_bytes(token))
    if dense is None:
        raise token.error(f"elements hex data size is invalid for provided type: '{type}'")
    return dense
