"""Older functions."""

from __future__ import annotations

import re

from pyopt.dialects import func
from pyopt.ir import StringAttr
from pyopt.older.catalog import has_sound_fields, repairs, respells
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node

_VISIBILITY = re.compile(r'sym_visibility"?\s*=\s*"(public|private|nested)"')


@respells("func.func")
def visibility_as_attribute(node: Node) -> bool:
    """func @f() attributes {sym_visibility = "private"} -> func.func private @f()"""
    attributes = node.find("function_attributes")
    if node.text == "func.func" or attributes is None or "function_visibility" in node:
        return False
    word = _VISIBILITY.search(node.source.text, attributes.offset) if "sym_visibility" in attributes.attrs else None
    if word is None or attributes.attrs["sym_visibility"] is not StringAttr(word[1]):
        return False
    del attributes.children[0]["sym_visibility"]
    node.children.append(Node(node.source, word.start(1), "function_visibility", []))
    return True


@repairs("func.func", doubtful=True)
def public_declaration(op: func.FuncOp, rewriter: Rewriter) -> bool:
    """A function without a body must now be private."""
    if not has_sound_fields(op) or not op.is_declaration or "sym_visibility" in op.attrs:
        return False
    op.sym_visibility = "private"
    return True
