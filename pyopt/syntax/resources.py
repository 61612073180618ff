"""Reads and prints the `{-# ... #-}` section that holds a file's resources."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pyopt.ir.attributes import quote, spell_name
from pyopt.ir.resources import Resource
from pyopt.syntax.lexer import Node, Token
from pyopt.syntax.machine import reads
from pyopt.syntax.read_elements import hex_bytes

if TYPE_CHECKING:
    from pyopt.syntax.attribute_parser import AttributeParser

External = dict[str, dict[str, str]]
"""The resources of other tools, by group and key, each as its text."""


@reads("metadata_section")
def _section(node: Node, parser: AttributeParser) -> None:
    title = node.tokens[0].text
    if title not in ("dialect_resources", "external_resources"):
        raise node.error(f"unknown key '{title}' in file metadata dictionary")
    for group in node.all("resource_group"):
        owner = group.tokens[0].string()
        if title == "dialect_resources" and owner != "builtin":
            raise group.error(f"dialect '{owner}' has no resources")
        for entry in group.all("resource"):
            key, value = entry.children
            if title == "dialect_resources":
                if not (isinstance(value, Token) and read_blob(parser.resource(key.string()), value)):
                    raise entry.error(
                        f"expected the blob of '{key.string()}' to start with its alignment, a power of 2, in 4 bytes"
                    )
            else:
                text = quote(value.string()) if isinstance(value, Token) else str(value).lower()
                parser.external_resources.setdefault(owner, {})[key.string()] = text


def read_blob(resource: Resource, value: Token) -> bool:
    """Says whether the string starts with an alignment."""
    head = hex_bytes(value, most=4)
    resource.data, resource.alignment = hex_bytes(value, first=4), int.from_bytes(head, "little")
    return len(head) == 4 and not resource.alignment & (resource.alignment - 1)


def spell_blob(resource: Resource) -> str:
    return f'"0x{resource.alignment.to_bytes(4, "little").hex().upper()}{(resource.view() or b"").hex().upper()}"'


def print_resources(used: Iterable[Resource], external: External, longest: int | None = None) -> Iterator[str]:
    """Leaves out those whose text has more characters than `longest`."""

    def fits(length: int) -> bool:
        return longest is None or length <= longest

    held = {resource: len(view) for resource in used if (view := resource.view()) is not None}
    if not held and not external:
        return
    blobs = {each.name: spell_blob(each) for each, size in held.items() if fits(len('"0x01000000"') + 2 * size)}
    others = {
        owner: {key: text for key, text in entries.items() if fits(len(text))} for owner, entries in external.items()
    }
    sections = {"dialect_resources": {"builtin": blobs}, "external_resources": others}
    yield "\n{-#\n"
    separator = ""
    for title, groups in sections.items():
        if groups := {owner: entries for owner, entries in groups.items() if entries}:
            yield f"{separator}  {title}: {{"
            for number, (owner, entries) in enumerate(groups.items()):
                yield f"{',' * (number > 0)}\n    {spell_name(owner)}: {{"
                for at, (key, text) in enumerate(entries.items()):
                    yield f"{',' * (at > 0)}\n      {spell_name(key)}: "
                    yield text
                yield "\n    }"
            yield "\n  }"
            separator = ",\n"
    yield "\n#-}\n"
