"""Ops of the llvm dialect that took their element type from a typed pointer."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.ir import Mixed, Operation, Type, Value
from pyopt.older.catalog import OlderOp
from pyopt.older.spellings import opaque_pointer
from pyopt.syntax import Node, Parser, Token


def _pointer(node: Node, name: Token, parser: Parser) -> tuple[Value, Type]:
    """The pointer, and the type that the text says it points to."""
    typed = node.find("older_pointer")
    assert typed is not None
    return parser.value(name, opaque_pointer(typed, parser)), typed.children[0]


class Load(OlderOp, names="llvm.load"):
    dialect = "llvm"
    rule = 'older_volatile? VALUE dictionary? ":" older_pointer'

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Operation:
        address, element = _pointer(node, node.tokens[0], parser)
        return llvm.LoadOp(address, type=element, volatile="older_volatile" in node, attrs=node.attrs)


class Store(OlderOp, names="llvm.store"):
    dialect = "llvm"
    rule = 'older_volatile? VALUE "," VALUE dictionary? ":" older_pointer'

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Operation:
        address, element = _pointer(node, node.tokens[1], parser)
        value = parser.value(node.tokens[0], element)
        return llvm.StoreOp(value, address, volatile="older_volatile" in node, attrs=node.attrs)


class GetElementPointer(OlderOp, names="llvm.getelementptr"):
    dialect = "llvm"
    rule = "_older_address"

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Operation:
        signature, (name, *names) = node.all("older_address_types")[0], node.tokens
        base, element = _pointer(signature, name, parser)
        values = iter(parser.values(names, signature.children[1:], node))
        indices: list[Mixed] = []
        for child in node.children:
            if isinstance(child, int) and abs(child) >= 2**31:
                raise node.error("a constant index must fit in 32 bits")
            if isinstance(child, Token | int) and child is not name:
                value = child if isinstance(child, int) else next(values)
                # A field of a struct must now be chosen by a literal.
                number = value.constant_int if isinstance(value, Value) and indices else None
                indices.append(number if number is not None and abs(number) < 2**31 else value)
        return llvm.GEPOp.of(base, element, indices, [flag.text for flag in node.all("llvm_gep_flag")])
