"""From the text or bytecode of a file to a verified module."""

from collections.abc import Iterable, Mapping, Sequence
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

ONCE_UNREGISTERED = ("omp", "quant", "tm_tensor", "tosa")
"""An earlier pyopt passed any generic op of these through, so stored IR may hold forms that their verifiers refuse."""


class ReadOptions(Interned):
    allow_unregistered: bool = False
    implicit_module: bool = True
    older_syntax: OlderSyntax = "warn"
    may_pass_through: bool = True
    """Whether `allow_unregistered` also lets such forms in, with a warning."""


class File(NamedTuple):
    module: Operation
    external_resources: External
    was_upgraded: bool = False


class _Text(NamedTuple):
    """What today's parser or verifier has refused. Bytecode is turned into text for a second reading."""

    source: Source
    resources: Mapping[str, Resource] = {}
    release: Literal["unknown", "older", "today's"] = "unknown"
    """Only bytecode names its release."""


def read_module(source: Source, options: ReadOptions) -> File:
    """Wraps the top-level ops in a module, unless they are just one."""
    if isinstance(source, Bytecode):
        return _read_bytecode(source, options)
    try:
        parser = Parser(source, options.allow_unregistered)
        module = _top_level(parser.read_file(), source, options)
        verify(module)
    except Error as error:
        return _read_again(_Text(source), options, error)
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
            is_older = file.release < OWN_RELEASE
            if not is_older and not _may_pass_through(options, (name.dialect for name in file.op_names)):
                raise
            text = _Text(*as_generic_text(Container(source)), "older" if is_older else "today's")
            module, _, was_upgraded = _read_again(text, options, error)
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


def _may_pass_through(options: ReadOptions, dialects: Iterable[str]) -> bool:
    is_allowed = options.allow_unregistered and options.may_pass_through
    return is_allowed and any(dialect in ONCE_UNREGISTERED for dialect in dialects)


def _read_again(text: _Text, options: ReadOptions, todays_error: Error) -> File:
    """With the older spellings, and failing that with the ops of some dialects unchecked."""
    try:
        if text.release == "today's":
            raise todays_error
        return _read_older(text, options, todays_error)
    except Error as error:
        generic = [dialect for dialect in ONCE_UNREGISTERED if f'"{dialect}.' in text.source.text]
        if not _may_pass_through(options, generic):
            raise
        try:
            file = _read_older(text, options, error, opaque_dialects=generic)
        except Error:
            raise error from None
        advise(f"the ops of {' and '.join(generic)} pass through as unregistered, since {error.message}", error.loc)
        return file


def _read_older(text: _Text, options: ReadOptions, earlier_error: Error, opaque_dialects: Sequence[str] = ()) -> File:
    """`earlier_error` stands unless the text has an older spelling, or is right once those dialects are opaque."""
    from pyopt.older.catalog import CannotUpgrade  # Today's files do not pay for these.
    from pyopt.older.parser import OlderParser

    parser = OlderParser(text.source, options.allow_unregistered)
    parser.is_surely_older, parser.opaque_dialects = text.release == "older", opaque_dialects
    parser.resources.update(text.resources)
    try:
        module = _top_level(parser.read_file(), text.source, options)
        parser.repair(module)
        verify(module)
    except CannotUpgrade as error:
        raise error from None
    except Error as error:
        raise (error if parser.first_upgrade else earlier_error) from None
    if opaque_dialects and not parser.upgrades:
        return File(module, parser.finish())
    first = parser.first_upgrade
    if first is None:
        raise earlier_error
    if options.older_syntax == "refuse":
        raise Error(f"{first.description} is older syntax, which is refused", first.loc)
    if options.older_syntax == "warn":
        advise(f"older syntax was upgraded, starting with {first.description}", first.loc)
    return File(module, parser.finish(), was_upgraded=True)
