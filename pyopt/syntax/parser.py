"""Reads ops, blocks and regions, and ties each name to its value or block."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pyopt.define import Op, registry
from pyopt.ir import UNKNOWN, Block, DictAttr, Error, Operation, Origin, Region, Type, Value
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.limits import MAX_REGION_DEPTH
from pyopt.ir.locations import Source
from pyopt.syntax import lexer
from pyopt.syntax.attribute_parser import AttributeParser
from pyopt.syntax.formats import compile_format
from pyopt.syntax.grammar import LINKED, Syntax
from pyopt.syntax.lexer import Located, Node, Token
from pyopt.syntax.machine import State, reads, start_state

if TYPE_CHECKING:
    from pyopt.syntax.fast.repeats import NewStatement, Repeats

Build = Callable[[Node, "Parser"], Operation]

_GENERIC = Syntax("generic_operation")


class Argument(NamedTuple):
    """A block argument as the text names it."""

    token: Token
    type: Type
    loc: Origin | None = None


class _Scope:
    """A region that is being read."""

    def __init__(self, default_dialect: str) -> None:
        self.default_dialect = default_dialect
        self.region = Region()
        self.block: Block | None = None
        self.names: list[str] = []
        self.blocks: dict[str, tuple[Block, Token]] = {}
        self.has_named_arguments = False
        self.statement: NewStatement | None = None


class OpenOp:
    """An op whose text is being read."""

    __slots__ = ("is_custom", "kind", "regions", "start")

    def __init__(self, kind: type[Operation], is_custom: bool, start: int) -> None:
        self.kind, self.is_custom, self.start = kind, is_custom, start
        self.regions = 0


def op_syntax(kind: type[Op]) -> Syntax | None:
    """The grammar of an op's custom form, if it has one."""
    if kind.rule is not None:
        return Syntax(kind.rule, kind.dialect)
    return None if kind.format is None else compile_format(kind).syntax


_CUSTOM_FORMS: dict[type[Op], tuple[State, Build]] = {}


def _custom_form(kind: type[Op]) -> tuple[State, Build] | None:
    if kind not in _CUSTOM_FORMS and (syntax := op_syntax(kind)):
        _CUSTOM_FORMS[kind] = start_state(syntax), kind.parse if kind.rule is not None else compile_format(kind).parse
    return _CUSTOM_FORMS.get(kind)


class Parser(AttributeParser):
    """MLIR: OpAsmParser."""

    def __init__(self, source: Source, allow_unregistered: bool = False) -> None:
        super().__init__(source, allow_unregistered)
        self.scope = _Scope("builtin")
        self.named_values: dict[str, Value] = {}
        self._undefined: dict[str, tuple[Value, Token]] = {}
        self._open: list[OpenOp] = []
        self._argument_locations: dict[Token, Origin] = {}
        self._repeats: Repeats | None = None
        if self.uses_templates:
            from pyopt.syntax.fast import repeats  # A short text does not pay for it.

            self._repeats = repeats.Repeats(self)

    @property
    def depth(self) -> int:
        """How many ops are being read."""
        return len(self._open)

    @property
    def awaits_values(self) -> bool:
        """Whether some value has been used but not yet defined."""
        return bool(self._undefined)

    def read_file(self) -> Block:
        """A block of the top-level ops."""
        block = self.scope.block = Block()
        self.run(start_state(Syntax("file")))
        if self.kind != lexer.END:
            raise self.error(f"expected an operation or an alias definition, but found {self.token[:40]!a}")
        self._require_blocks()
        self._require_values()
        for location in self.later_locations.values():
            location.require()
        return block

    # For `Op.parse`

    def value(self, token: Token, type: Type) -> Value:
        """The value that a name stands for. If it is defined later, a stand-in for it."""
        value = self.named_values.get(token.text)
        if value is None:
            name = token.text.removesuffix("#0")
            if name not in self.named_values and name.partition("#")[0] in self.named_values:
                raise token.error("reference to invalid result number")
            value = self.named_values.get(name) or self._undefined.setdefault(name, (Value(type), token))[0]
        if value.type is not type:
            message = f"use of value '{token.text}' expects different type than prior uses: '{type}' vs '{value.type}'"
            raise token.error(message).note("prior use here", value.loc if value.block else None)
        return value

    def values(self, tokens: Sequence[Token], types: Sequence[Type] | Type, at: Located) -> list[Value]:
        """Takes a type for each name, or one for all."""
        if isinstance(types, Type):
            return [self.value(token, types) for token in tokens]
        if len(tokens) != len(types):
            raise at.error(
                f"number of operands and types do not match: got {len(tokens)} operands and {len(types)} types"
            )
        return list(map(self.value, tokens, types))

    def typed_values(self, node: Node | None) -> list[Value]:
        """For a node whose children are names and then their types."""
        if node is None:
            return []
        return self.values(node.tokens, [child for child in node.children if isinstance(child, Type)], node)

    def block(self, token: Token) -> Block:
        if token.text not in self.scope.blocks:
            self.scope.blocks[token.text] = Block(), token
        return self.scope.blocks[token.text][0]

    # Ops

    def read_operation(self, before: object = None) -> Operation:
        token = self.take()
        kind: type[Operation]
        build: Build
        if token.text[0] == '"':
            kind, state, build = self.generic_class(token), start_state(_GENERIC), self._build_generic
        else:
            kind, state, build = self.custom_form(token)
        self._open.append(OpenOp(kind, token.text[0] != '"', token.offset))
        try:
            node = self.run(state)
            node.offset = token.offset
            op = build(node, self)
        except Error as error:
            if error.loc is None or error.loc is UNKNOWN:
                error.loc = token.loc
            raise
        finally:
            self._open.pop()
        op.loc = token.loc
        for region in op.regions:
            if region.blocks and (last := region.blocks[-1].last) and last.loc is UNKNOWN and not last.operands:
                last.loc = op.loc
        return op

    def full_name(self, written: str) -> str:
        """Of an op in custom form, which may leave out the default dialect."""
        return written if "." in written else f"{self.scope.default_dialect}.{written}"

    def custom_form(self, token: Token) -> tuple[type[Op], State, Build]:
        name = self.full_name(token.text)
        kind = registry.find_op(name)
        if kind is None:
            raise _UnknownOp(f"custom op '{token.text}' is unknown", token.text, token)
        form = _custom_form(kind)
        if form is None:
            raise token.error(f"'{name}' has no custom form")
        return kind, *form

    def generic_class(self, token: Token) -> type[Operation]:
        name = token.string()
        if not name or "\0" in name:
            raise token.error("an operation name may not be empty or hold a null character")
        if kind := registry.find_op(name):
            return kind
        dialect = registry.DIALECTS.get(registry.dialect_of(name))
        if "." in name and dialect and not self.takes_unknown_names(dialect):
            raise _UnknownOp(f"unregistered operation '{name}' in a dialect that does not allow them", name, token)
        if not self.allow_unregistered:
            absence = registry.absence_of(registry.dialect_of(name))
            raise token.error(
                f"operation '{name}' is of an unregistered dialect{absence}; -allow-unregistered-dialect accepts it"
            )
        return registry.unregistered_op(name)

    def _build_generic(self, outer: Node, parser: "Parser") -> Operation:
        (node,) = outer.children
        kind, signature, attrs = self._open[-1].kind, node.children[-1], node.attrs
        properties = node.get("generic_properties")
        if issubclass(kind, Op):
            if properties is not None and not isinstance(properties, DictAttr):
                raise outer.error(f"expected a dictionary as the properties of '{kind.name}'")
            declared = {
                key: attr
                for key, attr in (properties.entries if properties else ())
                if key in kind.declaration.property_keys
            }
            attrs = kind.declaration.stored_defaults | attrs | declared
        elif properties is not None:
            attrs[registry.OPAQUE_PROPERTIES] = properties
        operands = self.values(node.tokens, signature.inputs, outer)
        successors = list(map(self.block, node["generic_successors"]))
        return kind.create(operands, signature.results, attrs, node["generic_regions"], successors)

    def add_operation(self, node: Node) -> None:
        names = node.children
        if not isinstance(names[-1], Operation):
            names[-2].loc = names[-1]
            names.pop()
        op = names.pop()
        scope = self.scope
        if scope.block is None:
            scope.block = scope.region.insert(Block())
        scope.block.insert(op)
        if len(names) == 1 == len(op.results) and type(names[0]) is Token:
            self._define(names[0], op.results[0])
        elif names:
            self._name_results(op, names)
        if self._repeats and scope.statement:
            self._repeats.remember(scope.statement, op, node.offset)
        self._read_repeats()

    def _read_repeats(self) -> None:
        if self._repeats:
            self.scope.statement = self._repeats.read()

    def _name_results(self, op: Operation, names: list[Any]) -> None:
        groups = [
            (name, 1) if type(name) is Token else (name.children[0], name.children[1].integer()) for name in names
        ]
        if (named := sum(count for _, count in groups)) != len(op.results):
            raise names[0].error(f"operation defines {len(op.results)} results but was provided {named} to bind")
        results = iter(op.results)
        for token, count in groups:
            if count == 0:
                raise token.error("expected named operation to have at least 1 result")
            for number in range(count):
                self._define(token, next(results), f"#{number}" if number else "")

    def _define(self, token: Token, value: Value, suffix: str = "") -> None:
        name = token.text + suffix
        if name in self.named_values:
            raise token.error(f"redefinition of SSA value '{name}'").note(
                "previously defined here", self.named_values[name].loc
            )
        if "#" in token.text:
            raise token.error("a result number is not allowed where a value is defined")
        self.named_values[name] = value
        self.scope.names.append(name)
        if name in self._undefined:
            stand_in, use = self._undefined.pop(name)
            if stand_in.type is not value.type:
                error = token.error(f"definition of SSA value '{name}' has type '{value.type}'")
                raise error.note(f"previously used here with type '{stand_in.type}'", use.loc)
            stand_in.replace_uses(value)

    # Regions

    def read_region(self, before: list[Any]) -> Region:
        if len(self._open) > MAX_REGION_DEPTH:
            raise self.error(f"regions may nest at most {MAX_REGION_DEPTH} deep")
        owner, outer, undefined = self._open[-1], self.scope, self._undefined
        arguments: Sequence[Argument] = ()
        default_dialect = outer.default_dialect
        if owner.is_custom and issubclass(owner.kind, Op):
            arguments = owner.kind.region_arguments(Node(self.source, owner.start, "start", before), owner.regions)
            default_dialect = owner.kind.default_dialect
        owner.regions += 1
        scope = self.scope = _Scope(default_dialect)
        if owner.kind.is_isolated:
            self._undefined = {}
        try:
            if arguments:
                scope.has_named_arguments = True
                self._start_block(Block(), arguments)
            self.advance(self.end)
            self._read_statements()
            self._require_blocks()
            if owner.kind.is_isolated:
                self._require_values()
        finally:
            for name in scope.names:
                del self.named_values[name]
            self.scope, self._undefined = outer, undefined
        return scope.region

    def _read_statements(self) -> None:
        """All that follows the `{` of a region."""
        self._read_repeats()
        self.run(start_state(LINKED["region"]).after("{"))

    def add_block(self, node: Node) -> None:
        token, *arguments = node.children
        scope = self.scope
        if scope.has_named_arguments and len(scope.region.blocks) == 1 and scope.region.entry.first is None:
            raise token.error("invalid block name in region with named arguments")
        block = self.block(token)
        if block.parent is not None:
            raise token.error(f"redefinition of block '{token.text}'")
        self._start_block(block, arguments)
        self._read_repeats()

    def _start_block(self, block: Block, arguments: Sequence[Argument]) -> None:
        self.scope.block = self.scope.region.insert(block)
        for token, type, loc in arguments:
            self._define(token, block.add_argument(type, loc or self._argument_locations.pop(token, token.loc)))

    def locate_argument(self, node: Node) -> Token:
        """Keeps the location after a name for the block that is to come, so that the op sees only the name."""
        name: Token = node.children[0]
        self._argument_locations[name] = node.children[1]
        return name

    def _require_blocks(self) -> None:
        for block, token in self.scope.blocks.values():
            if block.parent is None:
                self._never_defined(token)

    def _require_values(self) -> None:
        if self._undefined:
            for token in sorted((token for _, token in self._undefined.values()), key=lambda token: token.offset):
                self._never_defined(token)

    def _never_defined(self, use: Token) -> None:
        complaint = "reference to an undefined block" if use.text[0] == "^" else "use of undeclared SSA value name"
        raise use.error(f"{complaint} '{use.text}'")


class _UnknownOp(Error):
    """Its suggestion loads every dialect, so that waits until the message is wanted. For older syntax it never is."""

    def __init__(self, complaint: str, name: str, token: Token) -> None:
        super().__init__(complaint, token.loc)
        self._complaint, self._name = complaint, name
        del self.message

    @cached_property
    def message(self) -> str:  # type: ignore[override]
        if absence := registry.absence_of(registry.dialect_of(self._name)):
            return f"{self._complaint}{absence}; its ops can pass through in generic form"
        exact = [known for known in registry.all_ops() if known.partition(".")[2] == self._name]
        return self._complaint + (f"; did you mean '{exact[0]}'?" if exact else suggestion(self._name, registry.OPS))


reads("operation")(lambda node, parser: parser.add_operation(node))
reads("block_label")(lambda node, parser: parser.add_block(node))
reads("argument_name")(lambda node, parser: parser.locate_argument(node))
reads("argument")(lambda node, parser: Argument(*node.children))
