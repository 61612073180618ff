"""Reads one statement at a time, so that an error costs no more than the statement that it is in."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pyopt.define import Op, Symbol, registry
from pyopt.ir import Block, Error, NoneType, Operation, Region, Type, Value
from pyopt.ir.locations import Source, SourceOffset
from pyopt.ir.symbols import symbol_name
from pyopt.syntax import lexer
from pyopt.syntax.grammar import Syntax
from pyopt.syntax.lexer import Node, Token
from pyopt.syntax.machine import start_state
from pyopt.syntax.parser import Argument, OpenOp, Parser
from pyopt.syntax.tolerant.skimming import Skimmer
from pyopt.syntax.tolerant.spans import Definition, Scope, Span, Statement

IN_FILE = Syntax("operation | attribute_alias | type_alias | _metadata")
IN_REGION = Syntax("operation | block_label")

OnFault = Callable[[BaseException, int], None]
"""Takes an `Error` or any other exception, and the offset of the statement that it came from."""

_SYMBOL_AHEAD = re.compile(rf'(?>[ \t]++(?:\w++|"\w*+"))*+[ \t]*+({lexer.PATTERNS["SYMBOL"]})').match


class BrokenOp(Operation):
    """Stands where a statement could not be read. It may have been anything, a terminator too."""

    __slots__ = ()
    name, dialect = "<broken>", ""
    is_registered, is_terminator = False, True


class TolerantParser(Parser):
    """Hands each fault to `on_fault`, and leaves in `spans` where everything is.

    What a broken statement seems to define counts as defined, with any type, so that one slip gives one message.
    Ops and arguments are located at their text, whatever `loc(...)` they have.
    """

    templates_from = sys.maxsize  # A template would read its statement unseen.
    top_level = IN_FILE

    def __init__(self, source: Source, allow_unregistered: bool) -> None:
        super().__init__(source, allow_unregistered)
        self.on_fault: OnFault = lambda fault, offset: None
        self.before_statement: Callable[[], None] = lambda: None
        self.spans = self._here = Scope(0)
        self.broken_symbols: set[str] = set()
        self.broken_blocks: set[Block] = set()
        """Those whose label is broken, so that their arguments are not known."""
        self._statement = Statement(0)
        self._skimmer = Skimmer(source)
        self._untyped = Value(NoneType())
        self._untyped_arguments: list[tuple[int, str]] = []
        self._skipped_names: set[str] = set()
        """The values that text which was not read may have defined."""

    def read_file(self) -> Block:
        block = self.scope.block = Block()
        while self.kind != lexer.END:
            self._read_statement(self.top_level)
        self.spans.end = len(self.text)
        self._require_blocks()
        self._require_values()
        for location in self.later_locations.values():
            try:
                location.require()
            except Error as error:
                self._report(error, location.token.offset)
        return block

    # Statements and regions

    def _read_statement(self, syntax: Syntax) -> None:
        self.before_statement()
        outer, statement = self._statement, Statement(self.start)
        self._statement = statement
        self._here.statements.append(statement)
        try:
            self.run(start_state(syntax))
            statement.end = self.consumed
        except (Exception, SystemExit) as fault:  # A plugin may raise anything.
            self._recover(statement, fault)
        self._statement = outer

    def read_operation(self, before: object = None) -> Operation:
        self._note_op_name()
        return super().read_operation(before)

    def _note_op_name(self) -> None:
        self._statement.name = Span(self.start, self.end)
        with suppress(Error):
            is_generic = self.kind == lexer.STRING
            name = Token(self.source, self.start, self.token).string() if is_generic else self.full_name(self.token)
            self._statement.kind = registry.find_op(name)

    def add_operation(self, node: Node) -> None:
        if not isinstance(node.children[-1], Operation):
            node.children.pop()  # its location
        op = node.children[-1]
        super().add_operation(node)
        self._statement.kind, self._statement.symbol = type(op), symbol_name(op)

    def read_region(self, before: list[Any]) -> Region:
        outer, skipped_names = self._here, self._skipped_names
        scope = self._here = Scope(self.start, outer, self._statement)
        if self._open[-1].kind.is_isolated:
            self._skipped_names = set()
        try:
            region = super().read_region(before)
        finally:
            self._here, self._skipped_names = outer, skipped_names
        self._statement.regions.append(scope)
        return region

    def _read_statements(self) -> None:
        scope, owner, skimmer = self._here, self._statement, self._skimmer
        if owner.is_broken:
            kind = owner.kind
            self.scope.default_dialect = kind.default_dialect if kind and issubclass(kind, Op) else "func"
            arguments, self._untyped_arguments = self._untyped_arguments, []
            for offset, name in arguments:
                self._define_untyped(offset, name)
        scope.default_dialect = self.scope.default_dialect
        is_closed, margin = scope.start in skimmer.closers, skimmer.indentation(owner.start)
        while self.kind != lexer.END:
            is_outdented = (
                not is_closed and skimmer.starts_line(self.start) and skimmer.indentation(self.start) <= margin
            )
            if is_outdented and self.kind != lexer.BLOCK:
                break
            if self.token == "}":
                scope.end = self.end
                self.advance(self.end)
                return
            self._read_statement(IN_REGION)
        scope.end = self.start
        self.on_fault(self.error("expected a '}' to close this region", scope.start), scope.start)

    # Names

    def value(self, token: Token, type: Type) -> Value:
        if self.named_values.get(token.text.partition("#")[0]) is self._untyped:
            return Value(type)
        return super().value(token, type)

    def _define(self, token: Token, value: Value, suffix: str = "") -> None:
        try:
            super()._define(token, value, suffix)
        finally:
            if self.named_values.get(token.text + suffix) is value:
                self._note_definition(token.text, token.offset).types.append(value.type)

    def _note_definition(self, name: str, offset: int) -> Definition:
        return self._here.definitions.setdefault(name, Definition(offset, []))

    def _define_untyped(self, offset: int, name: str) -> None:
        if name not in self.named_values:
            self.named_values[name] = self._untyped
            self.scope.names.append(name)
            self._note_definition(name, offset)

    def add_block(self, node: Node) -> None:
        label = node.children[0]
        self._note_definition(label.text, label.offset)
        super().add_block(node)

    def _start_block(self, block: Block, arguments: Sequence[Argument]) -> None:
        super()._start_block(block, [Argument(token, type, token.loc) for token, type, _ in arguments])

    def define_alias(self, token: Token, value: Any) -> None:
        super().define_alias(token, value)
        self._note_definition(token.text, token.offset)

    def _never_defined(self, use: Token) -> None:
        try:
            if use.text.partition("#")[0] not in self._skipped_names:
                super()._never_defined(use)
        except Error as error:
            self.on_fault(error, use.offset)

    # After an error

    def _recover(self, statement: Statement, fault: BaseException) -> None:
        statement.is_broken = True
        self.advance(statement.start)
        first, kind = Token(self.source, self.start, self.token), self.kind
        self._skip(statement)
        if self._offset_of(fault) >= self.start and self.token not in ("}", ""):  # It ran into the next statement.
            fault = first.error("this statement ends too soon")
        elif isinstance(fault, Error) and 0 <= self._offset_of(fault) < first.offset:
            fault.loc = first.loc  # Nothing is missing from the line above.
        self._report(fault, statement.start)
        if kind == lexer.BLOCK and self._here.parent:
            self._salvage_block(first, statement)
        elif kind in (lexer.HASH_NAME, lexer.BANG_NAME) and not self._here.parent:
            self._note_definition(first.text, first.offset)
        else:
            self._salvage_op(statement)

    def _skip(self, statement: Statement) -> None:
        """Goes from a statement's first token to the next statement, and reads the regions that are not yet read."""
        skimmer, regions = self._skimmer, statement.regions
        start = statement.start
        if regions:
            start = position = regions[-1].end
        elif self.token == "{-#":
            position = skimmer.closers.get(start, start) + 1
        else:
            position = start if self.token == "{" else self.end
        results = {offset for offset, _ in skimmer.results(statement.start)}
        while not regions or regions[-1].start in skimmer.closers:  # An open region ends at the next statement.
            self.advance(position := skimmer.landmark(position))
            names = [(offset, name) for offset, name in skimmer.values(start, position) if offset not in results]
            self._skipped_names.update(name for _, name in names if name not in self.named_values)
            if self.token != "{":
                break
            self._untyped_arguments = names
            self._open.append(OpenOp(statement.kind or BrokenOp, False, statement.start))
            try:
                self.read_region([])
                start = position = regions[-1].end
            except Error:  # It is nested too deep.
                start = position = skimmer.closers.get(position, len(self.text) - 1) + 1
            self._open.pop()
        self.advance(position)
        statement.end = start + len(self.text[start:position].rstrip())

    def _offset_of(self, fault: BaseException) -> int:
        loc = fault.loc if isinstance(fault, Error) else None
        return loc.offset if isinstance(loc, SourceOffset) and loc.source is self.source else -1

    def _report(self, fault: BaseException, offset: int) -> None:
        """Unless it is about the use of an alias whose definition is broken."""
        at = self._offset_of(fault)
        name = Node(self.source, at, "", []).text if at >= 0 and self.text.startswith(("#", "!"), at) else ""
        if name not in self.spans.definitions or name in self.attribute_aliases or name in self.type_aliases:
            self.on_fault(fault, offset)

    def _salvage_block(self, label: Token, statement: Statement) -> None:
        self._note_definition(label.text, label.offset)
        block = self.block(label)
        if block is not self.scope.block:
            self._start_block(block if block.parent is None else Block(), ())
        self.broken_blocks.add(block)
        self._leave_gap(statement)
        for offset, name in self._skimmer.values(statement.start, statement.end):
            self._define_untyped(offset, name)

    def _salvage_op(self, statement: Statement) -> None:
        self._leave_gap(statement)
        for offset, name in self._skimmer.results(statement.start):
            self._skipped_names.add(name)
            self._define_untyped(offset, name)
        kind = statement.kind
        may_be_symbol = (issubclass(kind, Symbol) or kind.is_symbol_table) if kind else bool(statement.regions)
        if may_be_symbol and statement.name and (found := _SYMBOL_AHEAD(self.text, statement.name.end)):
            with suppress(Error):
                statement.symbol = Token(self.source, found.start(1), found[1]).string()
                self.broken_symbols.add(statement.symbol)

    def _leave_gap(self, statement: Statement) -> None:
        if self.scope.block is None:
            self.scope.block = self.scope.region.insert(Block())
        self.scope.block.insert(BrokenOp.create(loc=SourceOffset(self.source, statement.start)))
