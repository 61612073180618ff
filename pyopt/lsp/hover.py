"""What to show for the op or name under the cursor, as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from inspect import cleandoc
from typing import Any

from pyopt.define import Op
from pyopt.define.fields import MANY, OPTIONAL, Field, Stored, Typed
from pyopt.ir import Operation
from pyopt.lsp.names import Mention, Names
from pyopt.lsp.problems import clipped
from pyopt.syntax.tolerant.spans import Span


def hover(names: Names, offset: int) -> tuple[Span, str] | None:
    if mention := names.mention_at(offset):
        definition = names.definitions.get(mention)
        return definition and (Span(mention.start, mention.end), _describe_name(names, mention, definition))
    statement = names.statement_at(offset)
    if statement and statement.name and statement.kind and statement.name.start <= offset <= statement.name.end:
        return statement.name, describe_op(statement.kind)
    return None


def typed_names(names: Names, definition: Mention) -> list[tuple[str, str]]:
    """Each value that a definition names, as it is used, with its type."""
    types = names.types.get(definition, [])
    return [(definition.text + f"#{number}" * (len(types) > 1), str(type)) for number, type in enumerate(types)]


def heading(names: Names, definition: Mention) -> str:
    """The statement that defines a name, up to its first region."""
    statement = names.statement_at(definition.start)
    if statement is None:
        return definition.text
    end = statement.regions[0].start if statement.regions else statement.end
    return clipped(names.text[statement.start : min(end, statement.start + 10_000)]).rstrip()


def _describe_name(names: Names, mention: Mention, definition: Mention) -> str:
    values = [f"{name} : {type}" for name, type in typed_names(names, definition)]
    if mention is not definition and len(values) > 1:
        used = mention.text + (mention.number or "#0")
        values = [each for each in values if each.startswith(f"{used} ")] or values
    return _code(clipped("\n".join(values)) or heading(names, definition), "mlir")


def describe_op(kind: type[Operation]) -> str:
    if not issubclass(kind, Op):
        return _code(clipped(kind.name)) + "\n\nAn op of an unregistered dialect."
    form = " ".join([kind.name, *(kind.format or "").split()])
    fields = "\n".join(f"- {line}" for line in _describe_fields(kind))
    return "\n\n".join(filter(None, [_code(form), cleandoc(kind.__doc__ or ""), fields]))


def _describe_fields(kind: type[Op]) -> Iterator[str]:
    declared = kind.declaration
    for role, fields in (
        ("operand", declared.operands.fields),
        ("property", declared.properties),
        ("region", declared.regions.fields),
        ("successor", declared.successors.fields),
        ("result", declared.results.fields),
    ):
        for field in fields:
            is_optional = field.arity == OPTIONAL or (isinstance(field, Stored) and not field.is_required)
            arity = "optional " if is_optional else "variadic " if field.arity == MANY else ""
            yield f"{arity}{role} `{field.key if isinstance(field, Stored) else field.name}`{_constraint(field)}"


def _constraint(field: Field[Any]) -> str:
    if isinstance(field, Typed) and field.like:
        return f": its type {'follows from' if field.via else 'is that of'} `{field.like}`"
    if isinstance(field, Typed | Stored):
        description = field.constraint.description if isinstance(field, Typed) else field.kind.description
        return ": " + re.sub(r"[<*_\[]", r"\\\g<0>", description)
    return ""


def _code(text: str, language: str = "") -> str:
    """With a fence that nothing in the text can close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"
