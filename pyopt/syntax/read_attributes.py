"""Builds numbers, strings and the simple builtin attributes from what their rules matched."""

from __future__ import annotations

import pyopt.ir as ir
from pyopt.ir import Attribute, Type
from pyopt.ir.attributes import scalar_attr, wrap_integer
from pyopt.ir.float_text import parse_float
from pyopt.syntax.lexer import Located, Node, Token, parse_integer
from pyopt.syntax.machine import Machine, reads


def scalar_bits(text: str, type: Type, at: Located) -> int:
    """The integer, or the float's bit pattern, that a literal stands for in a type."""
    if text in ("true", "false"):
        if not isinstance(type, ir.IntegerType) or type.width != 1:
            raise at.error("expected i1 type for 'true' or 'false' values")
        return int(text == "true")
    if isinstance(type, ir.FloatType):
        if "." in text:
            if text[0] == "-" and type.name == "f8E8M0FNU":
                raise at.error(f"{type} has no negative values")
            return parse_float(type.format, text)
        if "x" not in text:
            raise at.error("unexpected decimal integer literal for a floating point value").note(
                "add a trailing dot to make the literal a float"
            )
        if text[0] == "-":
            raise at.error("hexadecimal float literal should not have a leading minus")
        if (bits := int(text, 16)) >> type.width:
            raise at.error("hexadecimal float constant out of range for type")
        return bits
    if "." in text:
        raise at.error("floating point value not valid for specified type")
    if not isinstance(type, ir.IntegerLikeType):
        raise at.error("integer literal not valid for specified type")
    value = parse_integer(text, at)
    signedness = type.signedness if isinstance(type, ir.IntegerType) else "s"
    if value < 0 and signedness == "u":
        raise at.error("negative integer literal not valid for unsigned integer type")
    bits = (~value).bit_length() + 1 if value < 0 else value.bit_length() + (signedness == "s" and value > 0)
    if bits > type.bits:
        raise at.error("integer constant out of range for type")
    return wrap_integer(value, type)


@reads("integer")
def _integer(node: Node, parser: Machine) -> int:
    (digits,) = node.tokens
    value = digits.integer() if digits.offset == node.offset else -digits.integer()
    if not -(2**63) <= value < 2**63:
        raise node.error("integer value too large")
    return value


@reads("number")
def _number(node: Node, parser: Machine) -> Token:
    (digits,) = node.tokens
    return digits if digits.offset == node.offset else Token(node.source, node.offset, f"-{digits.text}")


@reads("real")
def _real(node: Node, parser: Machine) -> float:
    text = _number(node, parser).text
    is_decimal_integer = text.lstrip("-").isdecimal()
    return float(text) if is_decimal_integer else ir.f64.format.decode(scalar_bits(text, ir.f64, node))


@reads("word")
def _word(node: Node, parser: Machine) -> str:
    return node.text


@reads("boolean")
def _boolean(node: Node, parser: Machine) -> bool:
    return node.text == "true"


@reads("string")
@reads("symbol")
def _string(node: Node, parser: Machine) -> str:
    return node.tokens[0].string()


@reads("number_attribute")
def _number_attribute(node: Node, parser: Machine) -> Attribute:
    number, *typed = node.children
    type = typed[0] if typed else ir.f64 if "." in number.text else ir.i64
    return scalar_attr(scalar_bits(number.text, type, node), type)


@reads("boolean_attribute")
def _boolean_attribute(node: Node, parser: Machine) -> Attribute:
    return ir.TRUE if node.children[0] else ir.FALSE


@reads("string_attribute")
def _string_attribute(node: Node, parser: Machine) -> Attribute:
    return ir.StringAttr(*(part for part in node.children if part is not ir.NoneType()))


@reads("unit_attribute")
def _unit(node: Node, parser: Machine) -> Attribute:
    return ir.UNIT


@reads("type_attribute")
def _type(node: Node, parser: Machine) -> Attribute:
    return ir.TypeAttr(node.children[0])


@reads("array_attribute")
def _array(node: Node, parser: Machine) -> Attribute:
    return ir.ArrayAttr(tuple(node.children))


@reads("dictionary_attribute")
def _dictionary(node: Node, parser: Machine) -> Attribute:
    return ir.DictAttr.of(node.children[0])


def dictionary_entries(node: Node) -> dict[str, Attribute]:
    entries: dict[str, Attribute] = {}
    for entry in node.children:
        key, *value = entry.children
        name = key.string()
        if not name:
            raise entry.error("expected valid attribute name")
        if name in entries:
            raise entry.error(f"duplicate key '{name}' in dictionary attribute")
        entries[name] = value[0] if value else ir.UNIT
    return entries


@reads("symbol_reference")
def _symbol_reference(node: Node, parser: Machine) -> Attribute:
    root, *path = node.children
    return ir.SymbolRef(root, tuple(path))


@reads("maybe_dynamic")
def _maybe_dynamic(node: Node, parser: Machine) -> int:
    return node.children[0] if node.children else ir.DYNAMIC


@reads("strided_layout")
def _strided(node: Node, parser: Machine) -> Attribute:
    strides = tuple(child for child in node.children if isinstance(child, int))
    return ir.StridedLayout(strides, node.get("strided_offset", 0))
