"""From the text or bytecode of a file to a verified module."""

from typing import Literal, NamedTuple

from pyopt.dialects.builtin import ModuleOp
from pyopt.ir import Block, Error, Operation, verify
from pyopt.ir.diagnostics import advise
from pyopt.ir.interned import Interned
from pyopt.ir.locations import FileLocation, Source
from pyopt.ir.resources import Resource
from pyopt.syntax import Parser
from pyopt.syntax.inputs import Bytecode
from pyopt.syntax.resources import External

OlderSyntax = Literal["warn", "quiet", "refuse"]
"""What to do with text for an earlier release of MLIR: upgrade it with or without a warning, or raise an error."""


class ReadOptions(Interned):
    allow_unregistered: bool = False
    implicit_module: bool = True
    older_syntax: OlderSyntax = "warn"


class File(NamedTuple):
    module: Operation
    external_resources: External
    was_upgraded: bool = False


def read_module(source: Source, options: ReadOptions) -> File:
    """Wraps the top-level ops in a module, unless they are just one."""
    if isinstance(source, Bytecode):
        return _read_bytecode(source, options)
    try:
        parser = Parser(source, options.allow_unregistered)
        module = _top_level(parser.read_file(), source, options)
        verify(module)
    except Error as error:
        return _read_older(source, options, error)
    return File(module, parser.finish())


def _top_level(block: Block, source: Source, options: ReadOptions) -> Operation:
    start = FileLocation(source.name, 0, 0)
    if block.first and block.first is block.last and (isinstance(block.first, ModuleOp) or not options.implicit_module):
        return block.first.detach()
    if options.implicit_module:
        return ModuleOp(body=block, loc=start)
    raise Error(f"source must contain a single top-level operation, found: {len(block.ops)}", start)


def _read_bytecode(source: Bytecode, options: ReadOptions) -> File:
    from pyopt.bytecode import Container, Reader  # Text does not pay for these.
    from pyopt.bytecode.container import OWN_RELEASE
    from pyopt.older.bytecode import ReleaseReader, as_generic_text

    file = Container(source)
    reader = (Reader if file.is_own_release else ReleaseReader)(file, options.allow_unregistered)
    try:
        try:
            verify(module := _top_level(reader.read_file(), source, options))
            was_upgraded = False
        except Error as error:
            if file.release >= OWN_RELEASE:
                raise
            text, resources = as_generic_text(Container(source))
            module, _, was_upgraded = _read_older(text, options, error, resources)
    except Error as error:
        if error.position is None:
            error.loc = source.start
        if not file.is_own_release:
            error.note(
                f"the bytecode is from {file.producer[:80]!a}, and pyopt follows MLIR {OWN_RELEASE}", source.start
            )
        raise
    reader.warn_of_losses()
    return File(module, reader.external_resources, was_upgraded)


def _read_older(
    source: Source, options: ReadOptions, todays_error: Error, resources: dict[str, Resource] | None = None
) -> File:
    """Reads the text again. `todays_error` stands unless the text has an older spelling."""
    from pyopt.older.catalog import CannotUpgrade  # Today's files do not pay for these.
    from pyopt.older.parser import OlderParser

    parser = OlderParser(source, options.allow_unregistered)
    parser.is_surely_older = resources is not None  # Bytecode names its release.
    parser.resources.update(resources or {})
    try:
        module = _top_level(parser.read_file(), source, options)
        parser.repair(module)
        verify(module)
    except CannotUpgrade as error:
        raise error from None
    except Error as error:
        raise (error if parser.first_upgrade else todays_error) from None
    first = parser.first_upgrade
    if first is None:
        raise todays_error
    if options.older_syntax == "refuse":
        raise Error(f"{first.description} is older syntax, which is refused", first.loc)
    if options.older_syntax == "warn":
        advise(f"older syntax was upgraded, starting with {first.description}", first.loc)
    return File(module, parser.finish(), was_upgraded=True)
