"""From the text of a file to a verified module."""

from __future__ import annotations

from pyopt.dialects.builtin import ModuleOp
from pyopt.ir import Operation, verify
from pyopt.ir.limits import allow_deep_recursion
from pyopt.ir.locations import FileLocation, Source
from pyopt.syntax import Parser


def read_module(source: Source, allow_unregistered: bool = False) -> Operation:
    """Wraps the top-level ops in a module, unless they are just one."""
    allow_deep_recursion()
    block = Parser(source, allow_unregistered).read_file()
    if isinstance(block.first, ModuleOp) and block.first is block.last:
        module = block.first.detach()
    else:
        module = ModuleOp(body=block, loc=FileLocation(source.name, 0, 0))
    verify(module)
    return module
