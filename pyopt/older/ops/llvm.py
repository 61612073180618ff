"""Older ops of the llvm dialect. Most took their element type from a typed pointer."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.ir import Mixed, Operation, SymbolRef, Type, TypeAttr, Value
from pyopt.ir.symbols import Symbols, nearest_table
from pyopt.older.catalog import OlderText, repairs
from pyopt.older.spellings import opaque_pointer
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node, Parser, Token


def _pointer(node: Node, name: Token, parser: Parser) -> tuple[Value, Type]:
    """The pointer, and the type that the text says it points to."""
    typed = node.find("older_pointer")
    assert typed is not None
    return parser.value(name, opaque_pointer(typed, parser)), typed.children[0]


class Load(OlderText, names="llvm.load"):
    dialect = "llvm"
    rule = 'older_volatile? VALUE dictionary? ":" older_pointer'

    @classmethod
    def read(cls, node: Node, parser: Parser) -> Operation:
        address, element = _pointer(node, node.tokens[0], parser)
        return llvm.LoadOp(address, type=element, volatile="older_volatile" in node, attrs=node.attrs)


class Store(OlderText, names="llvm.store"):
    dialect = "llvm"
    rule = 'older_volatile? VALUE "," VALUE dictionary? ":" older_pointer'

    @classmethod
    def read(cls, node: Node, parser: Parser) -> Operation:
        address, element = _pointer(node, node.tokens[1], parser)
        value = parser.value(node.tokens[0], element)
        return llvm.StoreOp(value, address, volatile="older_volatile" in node, attrs=node.attrs)


class GetElementPointer(OlderText, names="llvm.getelementptr"):
    dialect = "llvm"
    rule = "_older_address"

    @classmethod
    def read(cls, node: Node, parser: Parser) -> Operation:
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


@repairs("builtin.module", doubtful=True)
def variadic_calls(module: Operation, rewriter: Rewriter) -> bool:
    """A call of a variadic function must now give the function's type."""
    symbols, changed = Symbols(), False
    for call in module.find(llvm.CallOp) if len(module.regions) == 1 else ():
        name = call.attrs.get("callee")
        if nearest_table(call) is module and isinstance(name, SymbolRef):
            callee = symbols.lookup(call, name)
            type = callee.attrs.get("function_type") if callee else None
            if isinstance(type, TypeAttr) and getattr(type.type, "is_vararg", False):
                changed |= "var_callee_type" not in call.attrs
                call.attrs.setdefault("var_callee_type", type)
    return changed
