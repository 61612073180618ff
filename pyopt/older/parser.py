"""A parser that tries today's spelling of each op, type and attribute, and then the older ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from pyopt.define import Op, registry
from pyopt.ir import UNKNOWN, Attribute, Block, Builder, DictAttr, Error, Operation, Origin, Region, Type, Value
from pyopt.ir.locations import Source, SourceOffset
from pyopt.older import catalog, spellings
from pyopt.older.catalog import CannotUpgrade, OlderOp, OlderText
from pyopt.older.names import REMOVED, RENAMED
from pyopt.older.properties import modernize_properties, renamed_keys
from pyopt.older.spellings import Spelling, older_syntax
from pyopt.rewrite import Rewriter
from pyopt.support.caching import remembered
from pyopt.syntax import Node, Parser, Token, lexer, reads
from pyopt.syntax.formats import compile_format
from pyopt.syntax.grammar import Syntax
from pyopt.syntax.machine import State, start_state
from pyopt.syntax.parser import Build, op_syntax

T = TypeVar("T")

_NEVER_PREFIXED = ("func", "module", "module_terminator")


class Upgrade(NamedTuple):
    """One older spelling that was read."""

    description: str
    loc: Origin
    is_doubtful: bool = False


def _prefix(name: str) -> str:
    return name.partition(".")[0] if "." in name else ""


@remembered
def _meanings(name: str) -> list[type[Op]]:
    """Today's op of this name, its older forms, and then those of the ops that it was renamed to."""
    catalog.load_spellings(_prefix(name))
    today = registry.find_op(name) if "." in name else None
    renamed = [kind for new in RENAMED.get(name, "").split() for kind in _meanings(new)]
    return list(dict.fromkeys([*filter(None, [today]), *catalog.OLDER_OPS.get(name, ()), *renamed]))


def custom_syntax(kind: type[Op]) -> Syntax | None:
    syntax = op_syntax(kind)
    return older_syntax(syntax.start, syntax.dialect, syntax.rules) if syntax and issubclass(kind, OlderOp) else syntax


def _link(kind: type[Op]) -> tuple[State, Build] | None:
    syntax = custom_syntax(kind)
    if syntax is None:
        return None
    if issubclass(kind, OlderText):
        return start_state(syntax), kind.read
    return start_state(syntax), kind.parse if kind.rule is not None else compile_format(kind).parse


_FORMS: dict[type[Op], tuple[State, Build] | None] = {}


class _Attempt:
    """One try at reading an op as `kind`, and what has to be undone if it fails."""

    def __init__(self, kind: type[Operation] | None, block: Block) -> None:
        self.kind, self.block, self.last = kind, block, block.last
        self.used: list[Value] = []
        self.undefined: list[str] = []


class OlderParser(Parser):
    """An attempt that reaches a region is final, so that no op is read more often than it has spellings."""

    def __init__(self, source: Source, allow_unregistered: bool = False) -> None:
        super().__init__(source, allow_unregistered)
        self.upgrades: list[Upgrade] = []
        self.is_surely_older = False
        self._attempts: list[_Attempt] = []
        self._regions_read = 0
        self._outcomes: dict[tuple[int, str], tuple[Any, int] | Error] = {}

    @property
    def first_upgrade(self) -> Upgrade | None:
        """The first in the text of those that show the file to be older."""
        sure = (upgrade for upgrade in self.upgrades if self.is_surely_older or not upgrade.is_doubtful)
        return min(sure, key=lambda upgrade: getattr(upgrade.loc, "offset", len(self.text)), default=None)

    def read_file(self) -> Block:
        block = self.scope.block = Block()
        self.run(start_state(spellings.FILE))
        if self.kind != lexer.END:
            raise self.error(f"expected an operation or an alias definition, but found {self.token[:40]!a}")
        self._require_blocks()
        self._require_values()
        for location in self.later_locations.values():
            location.require()
        return block

    def repair(self, root: Operation) -> None:
        """Changes the ops that today's syntax reads but today's verifier refuses."""
        rewriter = Rewriter()
        for op in root.walk():
            if not op.is_registered:
                continue
            catalog.load_spellings(op.dialect)
            for repair in catalog.REPAIRS.get(op.name, ()):
                is_in_place = op.parent is not None or (op is root and op.is_symbol_table)
                if is_in_place and repair.function(op, rewriter.move_to(op)):
                    self.upgrades.append(Upgrade(f"this form of '{op.name}'", op.loc, repair.is_doubtful))

    # Ops

    def read_operation(self, before: object = None) -> Operation:
        token = Token(self.source, self.start, self.token)
        written, is_generic = token.string(), token.text[0] == '"'
        if _prefix(written) in self.opaque_dialects:
            if not is_generic:
                raise token.error(f"'{written}' cannot pass through in its custom form")
            return self._attempt(registry.unregistered_op(written), token)
        name = written.removeprefix("std.")
        today = None
        if "." in written:
            today = registry.find_op(written)
        elif not is_generic:
            today = registry.find_op(f"{self.scope.default_dialect}.{written}")
        kinds = list(dict.fromkeys([*filter(None, [today]), *_meanings(name)]))
        if is_generic and "." not in written and written not in _NEVER_PREFIXED:
            return self._attempt(None, token)
        if not kinds:
            if name in REMOVED:
                raise CannotUpgrade(f"'{written}' is no longer part of MLIR; use {REMOVED[name]} instead", token.loc)
            return self._attempt(None, token)
        if today is None:
            self.upgrades.append(Upgrade(f"'{written}'", token.loc))
        failures: list[tuple[int, Error]] = []
        for kind in kinds:
            regions_read = self._regions_read
            try:
                op = self._attempt(kind, token, has_rivals=len(kinds) > 1)
            except Error as error:
                if self._regions_read != regions_read or isinstance(error, CannotUpgrade):
                    raise
                failures.append((self.start, error))
                self.advance(token.offset)
                continue
            if today is not None and kind is not today:
                is_doubtful = kind.is_doubtful if issubclass(kind, OlderOp) else "." in written
                self.upgrades.append(Upgrade(f"this form of '{written}'", token.loc, is_doubtful))
            return op
        raise max(failures, key=lambda failure: failure[0])[1]  # The spelling that fitted longest is the one meant.

    def _attempt(self, kind: type[Operation] | None, token: Token, has_rivals: bool = False) -> Operation:
        scope = self.scope
        if scope.block is None:
            scope.block = scope.region.insert(Block())
        attempt = _Attempt(kind, scope.block)
        self._attempts.append(attempt)
        try:
            op = super().read_operation()
            if isinstance(op, Op) and modernize_properties(op):
                self.upgrades.append(Upgrade(f"an attribute of '{op.name}'", op.loc, token.text[0] != '"'))
            if isinstance(op, OlderOp):
                if has_rivals and self.token == "->":  # This spelling is only the start of the one that is meant.
                    raise self.error("expected the end of the operation, but found '->'")
                return _upgraded(op, Builder(attempt.block, op.loc))
            if has_rivals and isinstance(op, Op) and not op.regions:
                op.declaration.check(op)
            return op
        except Error:
            self._undo(attempt)
            raise
        finally:
            self._attempts.pop()

    def _undo(self, attempt: _Attempt) -> None:
        while (inserted := attempt.block.last) is not attempt.last and inserted is not None:
            inserted.erase()
        for value in attempt.used:
            while value.uses and (user := next(reversed(value.uses))).parent is None:
                del value.uses[user]
        for name in attempt.undefined:
            self._undefined.pop(name, None)

    def value(self, token: Token, type: Type) -> Value:
        attempt, undefined = self._attempts[-1], len(self._undefined)
        value = super().value(token, type)
        attempt.used.append(value)
        if len(self._undefined) > undefined:
            attempt.undefined.append(next(reversed(self._undefined)))
        return value

    def type_of(self, token: Token) -> Type | None:
        """For a form that does not write the type of an operand. None if the value is not defined yet."""
        value = self.named_values.get(token.text.removesuffix("#0"))
        return value.type if value else None

    def read_region(self, before: list[Any]) -> Region:
        self._regions_read += 1
        return super().read_region(before)

    def custom_form(self, token: Token) -> tuple[type[Op], State, Build]:
        kind = self._attempts[-1].kind
        if kind is None or not issubclass(kind, Op):
            return super().custom_form(token)
        form = _FORMS[kind] = _FORMS.get(kind) or _link(kind)
        if form is None:
            raise token.error(f"'{kind.name}' has no custom form")
        state, build = form
        respell = catalog.RESPELLINGS.get(kind.name)
        if respell is None:
            return kind, state, build

        def build_respelled(node: Node, parser: Parser) -> Operation:
            if respell(node):
                self.upgrades.append(Upgrade(f"this form of '{kind.name}'", token.loc))
            return build(node, parser)

        return kind, state, build_respelled

    def generic_class(self, token: Token) -> type[Operation]:
        return self._attempts[-1].kind or super().generic_class(token)

    def _build_generic(self, outer: Node, parser: Parser) -> Operation:
        op = super()._build_generic(outer, parser)
        properties = outer.children[0].get("generic_properties")
        if isinstance(op, Op) and isinstance(properties, DictAttr):
            op.attrs.update(entry for entry in properties.entries if entry[0] in renamed_keys(op))
        return op

    # Types and attributes

    def read_type(self, before: object = None) -> Type:
        return self._read_either(super().read_type, spellings.TYPES)

    def read_plain_type(self, before: object = None) -> Type:
        return self._read_either(super().read_plain_type, spellings.TYPES)

    def read_attribute(self, before: object = None) -> Attribute:
        return self._read_either(super().read_attribute, spellings.ATTRIBUTES)

    def read_dialect_attribute(self, before: object = None) -> Attribute:
        return self._read_either(super().read_dialect_attribute, spellings.DIALECT_ATTRIBUTES)

    def _read_either(self, read_today: Callable[[], T], older: Sequence[Spelling]) -> T:
        """Remembers each outcome, because the text around this one may be read several times."""
        candidates = [spelling for spelling in older if spelling.first_token == self.token]
        if not candidates:
            return read_today()
        key = self.start, read_today.__name__
        if key not in self._outcomes:
            self._outcomes[key] = self._first_success(read_today, candidates)
        outcome = self._outcomes[key]
        if isinstance(outcome, Error):
            raise outcome
        value: T = outcome[0]
        self.advance(outcome[1])
        return value

    def _first_success(self, read_today: Callable[[], Any], older: Sequence[Spelling]) -> tuple[Any, int] | Error:
        start = self.start
        failures: list[tuple[int, Error]] = []
        for spelling in (None, *older):
            self.advance(start)
            try:
                if spelling is None:
                    return read_today(), self.consumed
                value = spelling.build(self.run_nested(spelling.syntax), self)
            except Error as error:
                failures.append((self.start, error))
                continue
            self.upgrades.append(Upgrade(spelling.description, SourceOffset(self.source, start)))
            return value, self.consumed
        furthest, failure = max(failures, key=lambda each: each[0])
        self.advance(furthest)
        return failure


def _upgraded(old: OlderOp, builder: Builder) -> Operation:
    old.check()
    new = old.upgrade(builder)
    if new.result_types != old.result_types:
        wanted, found = (", ".join(map(str, op.result_types)) for op in (new, old))
        raise old.error(f"expects the result type '{wanted}', but got '{found}'")
    new.attrs = old.discardable_attrs | new.attrs
    for op in new.walk():
        if op is new or op.loc is UNKNOWN:
            op.loc = old.loc
    old.erase()
    return new


@reads("older_type_alias")
def _type_alias(node: Node, parser: OlderParser) -> None:
    parser.define_alias(*node.children)
    parser.upgrades.append(Upgrade("'type' in an alias", node.loc))
