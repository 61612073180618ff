"""From the text of a file to a verified module."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects.builtin import ModuleOp
from pyopt.ir import Error, Operation, verify
from pyopt.ir.limits import allow_deep_recursion
from pyopt.ir.locations import FileLocation, Source
from pyopt.syntax import Parser
from pyopt.syntax.resources import External


class ReadOptions(NamedTuple):
    allow_unregistered: bool = False
    implicit_module: bool = True


class File(NamedTuple):
    module: Operation
    external_resources: External


def read_module(source: Source, options: ReadOptions) -> File:
    """Wraps the top-level ops in a module, unless they are just one."""
    allow_deep_recursion()
    parser = Parser(source, options.allow_unregistered)
    block = parser.read_file()
    start = FileLocation(source.name, 0, 0)
    if block.first and block.first is block.last and (isinstance(block.first, ModuleOp) or not options.implicit_module):
        module = block.first.detach()
    elif options.implicit_module:
        module = ModuleOp(body=block, loc=start)
    else:
        raise Error(f"source must contain a single top-level operation, found: {len(block.ops)}", start)
    verify(module)
    return File(module, parser.external_resources)
