"""Prints ops in their custom or generic form."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from pyopt.define import Op
from pyopt.define.layout import SEGMENTS
from pyopt.define.registry import OPAQUE_PROPERTIES
from pyopt.ir import Attribute, Block, Error, Operation, Region, Type, Value, verify
from pyopt.ir.attributes import quote, spell_entries
from pyopt.ir.dense import HEX_ABOVE
from pyopt.ir.interned import Interned, Spelled
from pyopt.ir.operation import Signature, signature_of
from pyopt.ir.types import spell_results
from pyopt.syntax.aliases import Spellings
from pyopt.syntax.comments import argument_comment, op_comment
from pyopt.syntax.formats import compile_format
from pyopt.syntax.naming import Names
from pyopt.syntax.resources import External, print_resources

_REGION = "\0"
"""Stands for a region in its op's text, so that a long one's text is never copied. Strings escape this character."""

_HOLE = "\ud800"
"""Stands on both sides of a value's number while a template is made. No decoded text has this character."""

_SHORT = 4_096
"""Text below this length is copied rather than kept in pieces, which take more memory."""
_BATCH, _LONG = 512, 1 << 20
"""How many pieces are handed out as one, and the most characters that such a one has."""

Chunks = list[Any]
"""Strings, and lists like itself."""


class PrintOptions(Interned):
    """MLIR: OpPrintingFlags."""

    generic: bool = False
    locations: bool = False
    local_scope: bool = False
    elide_above: int | None = None
    unique_names: bool = False
    hex_above: int = HEX_ABOVE
    longest_resource: int | None = None
    pretty_locations: bool = False
    names_from_locations: bool = False
    skip_regions: bool = False
    value_users: bool = False


def printable_options(op: Operation, options: PrintOptions) -> PrintOptions:
    """Asks for the generic form if the op does not verify, as custom forms take that for granted."""
    try:
        verify(op)
    except Error:
        return options.replace_fields(generic=True)
    return options


def print_chunks(
    op: Operation, options: PrintOptions, external: External | None = None, kind: "type[Printer] | None" = None
) -> Iterator[str]:
    """The text of an op that verifies (or of any op, in generic form), in pieces."""
    kind = kind or Printer
    use_aliases = op.parent is None and not options.local_scope
    scope = op if op.is_isolated else next((outer for outer in op.ancestors() if outer.is_isolated), op)
    names = Names(scope, options.generic, options.unique_names, options.names_from_locations, options.value_users)
    spellings = Spellings(use_aliases, options, {})
    chunks = kind(options, names, spellings).top_level(op)
    aliases = spellings.final_names()
    if any(spellings.texts[item] != name or item in spellings.seen_in_passing for item, name in aliases.items()):
        spellings = Spellings(use_aliases, options, aliases)
        chunks = kind(options, names, spellings).top_level(op)
    early: Chunks = []
    late: Chunks = []
    for item, name in aliases.items():
        (early if spellings.is_needed_early(item) else late).append(f"{name} = {spellings.definitions[item]}\n")
    if use_aliases:
        late += print_resources(spellings.resources, external or {}, options.longest_resource)
    pieces = _flatten([early, chunks, late], [])
    for at in range(0, len(pieces), _BATCH):
        batch = pieces[at : at + _BATCH]
        if sum(map(len, batch)) < _LONG:
            yield "".join(batch)
        else:  # Weights: whoever encodes them should not need a second copy.
            yield from (piece[start : start + _LONG] for piece in batch for start in range(0, len(piece), _LONG))


def print_each(ops: Iterable[Operation]) -> dict[Operation, str]:
    """The first line of each op, for messages. The values of a function are named once for all its ops."""
    options, texts = PrintOptions(local_scope=True, elide_above=16), {}
    printers: dict[Operation, Printer] = {}
    for op in ops:
        scope = next((outer for outer in op.ancestors() if outer.is_isolated), op)
        if scope not in printers:
            printers[scope] = Printer(options, Names(scope, False, False), Spellings(False, options, {}))
        texts[op] = "".join(_flatten(printers[scope].top_level(op), [])).partition("\n")[0]
    return texts


def _joined(chunks: Chunks) -> Chunks | str:
    is_short = len(chunks) < _BATCH and list not in map(type, chunks) and sum(map(len, chunks)) < _SHORT
    return "".join(chunks) if is_short else chunks


def _flatten(chunks: Chunks, pieces: list[str]) -> list[str]:
    for chunk in chunks:
        if type(chunk) is str:
            pieces.append(chunk)
        else:
            _flatten(chunk, pieces)
    return pieces


class _Template:
    """The text of all ops of one signature: a format that takes the names of `_named_values`, and its regions."""

    def __init__(self, text: str, regions: list[tuple[int, bool, bool, bool]]) -> None:
        self.text = text
        self.regions = regions
        """The position of each, and the flags for `Printer.region`."""


def _named_values(op: Operation) -> list[Value]:
    """The operands, and then the arguments of the regions."""
    values = op.operands
    for region in op.regions:
        if region.blocks:
            values = values + region.blocks[0].args
    return values


class Printer:
    """What `Op.print` and directives get their text from. MLIR: OpAsmPrinter."""

    uses_templates = True
    """Whether ops of one signature share the work of printing. It changes only the speed."""

    def __init__(self, options: PrintOptions, names: Names, spellings: Spellings) -> None:
        self.options, self._names, self._spellings = options, names, spellings
        self.spell = spellings.__getitem__
        """The text of a type or an attribute."""
        self.newline = "\n"
        """A line break, and the current op's indentation."""
        self._default_dialect = "builtin"
        self._regions: list[Chunks | str] = []
        self.value: Callable[[Value], str] = names.values.__getitem__
        """The name of a value."""
        self._templates: dict[Signature, _Template | bool] = {}
        """True for a signature that has been seen and may get a template, and False for one that cannot."""

    def values(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.value, values))

    def spell_all(self, items: Iterable[Spelled]) -> str:
        return ", ".join(map(self.spell, items))

    def types_of(self, values: Iterable[Value]) -> str:
        spell = self.spell
        return ", ".join([spell(value.type) for value in values])

    def typed_values(self, values: Sequence[Value]) -> str:
        """`%a, %b : i32, f32`."""
        return f"{self.values(values)} : {self.types_of(values)}"

    def arrow(self, types: Sequence[Type]) -> str:
        """` -> i32` or ` -> (i32, f32)`, and nothing for no types."""
        return f" -> {spell_results(types, self.spell)}" if types else ""

    def function_type(self, inputs: Iterable[Value], results: Iterable[Value]) -> str:
        return f"({self.types_of(inputs)}) -> {spell_results([value.type for value in results], self.spell)}"

    def block(self, block: Block) -> str:
        return f"^bb{self._names.blocks[block]}" if block in self._names.blocks else "^INVALIDBLOCK"

    def argument(self, value: Value, attrs: Mapping[str, Attribute] | None = None) -> str:
        """`%arg0: i32 {attrs}`, and its location if those are shown."""
        if not attrs and not self.options.locations:
            return f"{self.value(value)}: {self.spell(value.type)}"
        location = self.argument_location(value)
        entries = f" {spell_entries(sorted(attrs.items()), self._spellings.spell_in_passing)}" if attrs else ""
        return f"{self.value(value)}: {self.spell(value.type)}{entries}{location}"

    def argument_location(self, value: Value) -> str:
        """` loc(...)`, and nothing unless locations are shown."""
        if not self.options.locations:
            return ""
        self.spell(value.loc.resolve())  # MLIR defines an alias for it, and then does not use that.
        return f" {self._spellings.in_full(value.loc.resolve(), self.spell)}"

    def inline(self, op: Operation) -> str:
        """An op inside the text of another, without its results and location."""
        if self.options.locations:
            self._spellings.spell(op.loc.resolve())  # As above.
        return self._text(op)

    def entries(self, attrs: Mapping[str, Attribute], keyword: bool = False) -> str:
        """` {a = 1, b}`, and nothing for no attributes."""
        return f"{' attributes' * keyword} {spell_entries(sorted(attrs.items()), self.spell)}" if attrs else ""

    def dictionary(self, op: Op, without: Container[str] = (SEGMENTS,), keyword: bool = False) -> str:
        """The op's attributes, but for those whose keys are in `without` and properties at their default."""
        defaults = op.declaration.defaults
        shown = {key: attr for key, attr in op.attrs.items() if key not in without and defaults.get(key) is not attr}
        return self.entries(shown, keyword)

    def region(
        self, region: Region | Block, arguments: bool = True, terminator: bool = True, empty_block: bool = False
    ) -> str:
        """Stands for a region, or that of a block. Call it in the order of the text, and use each result once.

        The flags say whether to show the entry block's arguments, its terminator, and its label when it is empty.
        """
        if self.options.skip_regions:
            self._regions.append("{...}")
            return _REGION
        if isinstance(region, Block):
            assert region.parent is not None
            region = region.parent
        saved = self.newline, self._default_dialect, self._regions
        newline = self.newline
        self.newline += "  "
        self._default_dialect = region.parent.default_dialect if isinstance(region.parent, Op) else ""
        chunks: Chunks = ["{"]
        for number, block in enumerate(region.blocks):
            if number or (arguments and block.args) or (empty_block and block.first is None):
                chunks.append(newline + self._label(block, number))
            if self.options.value_users:
                chunks += [self.newline + argument_comment(argument, self._names) for argument in block.args]
            op = block.first
            while op is not None and (terminator or number or op.next is not None or not op.is_terminator):
                self._operation(op, self.newline, chunks)
                op = op.next
        chunks.append(newline + "}")
        self.newline, self._default_dialect, self._regions = saved
        self._regions.append(_joined(chunks))
        return _REGION

    def _label(self, block: Block, number: int) -> str:
        arguments = f"({', '.join(map(self.argument, block.args))})" if block.args else ""
        if not number and not block.uses:
            return f"{self.block(block)}{arguments}:"
        sources = list(
            map(self.block, sorted(block.predecessors, key=lambda source: self._names.blocks.get(source, 0)))
        )
        if len(sources) > 1:
            comment = f"  // {len(sources)} preds: {', '.join(sources)}"
        else:
            comment = f"  // pred: {sources[0]}" if sources else "  // no predecessors" if number else ""
        return f"{self.block(block)}{arguments}:{comment}"

    def top_level(self, op: Operation) -> Chunks:
        chunks: Chunks = []
        self._operation(op, "", chunks)
        return [*chunks, "\n"]

    def _operation(self, op: Operation, start: str, chunks: Chunks) -> None:
        if op.results:
            start = f"{start}{self.value(op.results[0]) if len(op.results) == 1 else self._names.groups[op]} = "
        location = self._spellings.spell(op.loc.resolve()) if self.options.locations else ""
        signature = signature_of(op)
        template = self._templates.get(signature)
        if template is True:
            template = self._templates[signature] = _Recorder(self).template(op)
        if not isinstance(template, _Template):
            regions = self._regions = []
            text = self._text(op)
            if template is None:  # Only now, so that a template never decides the order of aliases.
                self._templates[signature] = self._can_share_text(op)
        elif op.regions:
            regions = self._regions = []
            text = template.text.format(*map(self.value, _named_values(op)))
            for at, arguments, terminator, empty_block in template.regions:
                self.region(op.regions[at], arguments, terminator, empty_block)
        else:
            regions, text = [], template.text.format(*map(self.value, op.operands))
        if op.dialect == self._default_dialect and text[0] != '"' and op.name.count(".") == 1:
            text = text[len(op.dialect) + 1 :]
        if len(regions) == 1 and isinstance(regions[0], str):
            chunks.append(start + text.replace(_REGION, regions[0], 1))
        elif regions:
            first, *rest = text.split(_REGION)
            chunks.append([start + first, *chain.from_iterable(zip(regions, rest, strict=True))])
        elif len(text) < _SHORT:
            chunks.append(start + text)
        else:
            chunks.append([start, text])
        if location and self.options.pretty_locations:
            chunks.append(f" {self._spellings.definitions.get(op.loc.resolve(), location)}")
        elif location:
            chunks.append(f" loc({location})" if location[0] == "#" else f" {location}")
        if self.options.value_users:
            chunks.append(op_comment(op, self._names))

    def _can_share_text(self, op: Operation) -> bool:
        if op.successors or not self.uses_templates:
            return False
        if not op.regions or self.options.generic:
            return True
        return isinstance(op, Op) and op.prints_by_signature and not self.options.locations

    def _text(self, op: Operation) -> str:
        """From the op's full name on."""
        if self.options.generic or not isinstance(op, Op) or (op.rule is None and op.format is None):
            return self._generic(op)
        return op.name + (op.print(self) if op.rule is not None else compile_format(type(op)).print(op, self))

    def _generic(self, op: Operation) -> str:
        # Aliases are numbered in this order: regions, types, attributes.
        regions = (
            f" ({', '.join([self.region(region, empty_block=True) for region in op.regions])})" if op.regions else ""
        )
        signature = self.function_type(op.operands, op.results)
        for key in sorted(op.attrs):
            self.spell(op.attrs[key])
        attrs = dict(op.attrs)
        if isinstance(op, Op):
            declared = [(key, attrs.pop(key)) for key in op.declaration.inherent_keys if key in attrs]
            properties = f" <{spell_entries(declared, self.spell)}>" if declared else ""
        else:
            properties = f" <{self.spell(attrs.pop(OPAQUE_PROPERTIES))}>" if OPAQUE_PROPERTIES in attrs else ""
        successors = f"[{', '.join(map(self.block, op.successors))}]" if op.successors else ""
        call = f"{quote(op.name)}({self.values(op.operands)})"
        return f"{call}{successors}{properties}{regions}{self.entries(attrs)} : {signature}"


class _Recorder(Printer):
    """Prints an op with holes for its values' names and its regions."""

    def __init__(self, printer: Printer) -> None:
        super().__init__(printer.options, printer._names, printer._spellings)
        self._calls: list[tuple[Region | None, bool, bool, bool]] = []

    def region(
        self, region: Region | Block, arguments: bool = True, terminator: bool = True, empty_block: bool = False
    ) -> str:
        self._calls.append((region.parent if isinstance(region, Block) else region, arguments, terminator, empty_block))
        return _REGION

    def template(self, op: Operation) -> _Template | bool:
        """Or whether to try again with another op of its signature."""
        values = _named_values(op)
        holes = {value: f"{_HOLE}{at}{_HOLE}" for at, value in enumerate(values)}
        if len(holes) < len(values):
            return True  # The text would not tell which of two equal operands stands where.
        self.value = lambda value: holes.get(value, self.newline)
        text = self._text(op)
        if self.newline in text:
            return False  # It depends on the indentation, or names some other value.
        pieces = text.replace("{", "{{").replace("}", "}}").split(_HOLE)
        pieces[1::2] = [f"{{{number}}}" for number in pieces[1::2]]
        return _Template("".join(pieces), [(op.regions.index(call[0]), *call[1:]) for call in self._calls])
