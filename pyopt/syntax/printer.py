"""Prints ops in their custom or generic form."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pyopt.define import Op
from pyopt.define.layout import SEGMENTS
from pyopt.define.registry import OPAQUE_PROPERTIES
from pyopt.ir import Attribute, Block, Error, Operation, Region, Type, Value, verify
from pyopt.ir.attributes import quote, spell_entries
from pyopt.ir.interned import Spelled
from pyopt.ir.types import spell_results
from pyopt.syntax.aliases import Spellings
from pyopt.syntax.formats import compile_format
from pyopt.syntax.naming import Names
from pyopt.syntax.resources import External, print_resources

_REGION = "\0"
"""Stands for a region in its op's text, so that the region's text is never copied. Strings escape this character."""

Chunks = list[Any]
"""Strings, and lists like itself."""


class PrintOptions(NamedTuple):
    generic: bool = False
    locations: bool = False
    local_scope: bool = False
    elide_above: int | None = None
    unique_names: bool = False


def printable_options(op: Operation, options: PrintOptions) -> PrintOptions:
    """Asks for the generic form if the op does not verify, as custom forms take that for granted."""
    try:
        verify(op)
    except Error:
        return options._replace(generic=True)
    return options


def print_chunks(op: Operation, options: PrintOptions, external: External | None = None) -> Iterator[str]:
    """The text of an op that verifies (or of any op, in generic form), in pieces."""
    use_aliases = op.parent is None and not options.local_scope
    scope = op if op.is_isolated else next((outer for outer in op.ancestors() if outer.is_isolated), op)
    names = Names(scope, options.generic, options.unique_names)
    spellings = Spellings(use_aliases, options.elide_above, {})
    chunks = Printer(options, names, spellings).top_level(op)
    aliases = spellings.final_names()
    if any(spellings.texts[item] != name or item in spellings.seen_in_passing for item, name in aliases.items()):
        spellings = Spellings(use_aliases, options.elide_above, aliases)
        chunks = Printer(options, names, spellings).top_level(op)
    early: Chunks = []
    late: Chunks = []
    for item, name in aliases.items():
        (early if spellings.is_needed_early(item) else late).append(f"{name} = {spellings.definitions[item]}\n")
    if use_aliases:
        late += print_resources(spellings.resources, external or {})
    pending: Chunks = [late, chunks, early]
    while pending:
        chunk = pending.pop()
        if isinstance(chunk, str):
            yield chunk
        else:
            pending += reversed(chunk)


class Printer:
    """What `Op.print` and directives get their text from."""

    def __init__(self, options: PrintOptions, names: Names, spellings: Spellings) -> None:
        self.options, self._names, self._spellings = options, names, spellings
        self.spell = spellings.__getitem__
        """The text of a type or an attribute."""
        self.newline = "\n"
        """A line break, and the current op's indentation."""
        self._default_dialect = "builtin"
        self._regions: list[Chunks] = []

    def value(self, value: Value) -> str:
        return self._names.values.get(value, "<<UNKNOWN SSA VALUE>>")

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
        location = ""
        if self.options.locations:
            self.spell(value.loc.resolve())  # MLIR defines an alias for it, and then does not use that.
            location = f" {value.loc.resolve().spell(self.spell)}"
        entries = f" {spell_entries(sorted(attrs.items()), self._spellings.spell_in_passing)}" if attrs else ""
        return f"{self.value(value)}: {self.spell(value.type)}{entries}{location}"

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
            for op in block:
                if terminator or number or op.next is not None or not op.is_terminator:
                    self._operation(op, self.newline, chunks)
        chunks.append(newline + "}")
        self.newline, self._default_dialect, self._regions = saved
        self._regions.append(chunks)
        return _REGION

    def _label(self, block: Block, number: int) -> str:
        arguments = f"({', '.join(map(self.argument, block.args))})" if block.args else ""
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
            start += f"{self._names.values[op.results[0]] if len(op.results) == 1 else self._names.groups[op]} = "
        location = self._spellings.spell(op.loc.resolve()) if self.options.locations else ""
        regions = self._regions = []
        if self.options.generic or not isinstance(op, Op) or (op.rule is None and op.format is None):
            text = self._generic(op)
        else:
            is_implied = op.dialect == self._default_dialect and op.name.count(".") == 1
            start += op.name[len(op.dialect) + 1 :] if is_implied else op.name
            text = op.print(self) if op.rule is not None else compile_format(type(op)).print(op, self)
        if regions:
            first, *rest = text.split(_REGION)
            chunks.append(start + first)
            for region, after in zip(regions, rest, strict=True):
                chunks += region, after
        else:
            chunks += start, text
        if location:
            chunks.append(f" loc({location})" if location[0] == "#" else f" {location}")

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
            declared = self.entries({key: attrs.pop(key) for key in op.declaration.property_keys if key in attrs})
            properties = declared and f" <{declared[1:]}>"
        else:
            properties = f" <{self.spell(attrs.pop(OPAQUE_PROPERTIES))}>" if OPAQUE_PROPERTIES in attrs else ""
        successors = f"[{', '.join(map(self.block, op.successors))}]" if op.successors else ""
        call = f"{quote(op.name)}({self.values(op.operands)})"
        return f"{call}{successors}{properties}{regions}{self.entries(attrs)} : {signature}"
