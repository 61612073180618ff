"""Writes the manual's lists of ops, passes and MLIR's names. With --check, fails if they are out of date."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from inspect import cleandoc
from pathlib import Path
from typing import Any

import pyopt.dialects  # noqa: F401 (it names the dialects)
from pyopt.define import Op, registry
from pyopt.define.fields import MANY, OPTIONAL, Field, Stored
from pyopt.passes.pipeline import spell_option
from pyopt.passes.registry import find_pass, pass_names
from pyopt.pipelines.catalog import register_builtin_passes

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
TEXT_ONLY = ("llvm", "transform")
"""The dialects whose classes are not public."""
NOTICE = "<!-- Written by tools/make_reference.py. Change the declarations, and run it again. -->"


def summary(kind: type) -> str:
    """The docstring's first paragraph, fit for a table's cell."""
    text = " ".join(cleandoc(kind.__doc__ or "").partition("\n\n")[0].split())
    pieces = text.replace("|", "\\|").split("`")
    return "`".join(piece if at % 2 else piece.replace("<", "&lt;") for at, piece in enumerate(pieces))


def is_public(kind: type[Op]) -> bool:
    package = import_module(f"pyopt.dialects.{kind.dialect}")
    return kind.dialect not in TEXT_ONLY and getattr(package, kind.__name__, None) is kind


def spell_field(field: Field[Any]) -> str:
    is_optional = field.arity == OPTIONAL or (isinstance(field, Stored) and not field.is_required)
    return field.name + ("*" if field.arity == MANY else "?" if is_optional else "")


def signature(kind: type[Op]) -> str:
    """`AddIOp(lhs, rhs; overflow_flags?) -> result`"""
    declared = kind.declaration
    groups = declared.operands.fields, [*declared.properties, *declared.regions.fields, *declared.successors.fields]
    operands, named, results = (", ".join(map(spell_field, each)) for each in (*groups, declared.results.fields))
    return f"{kind.__name__}({operands}{named and f'; {named}'}){results and f' -> {results}'}"


def ops_page() -> Iterator[str]:
    ops = dict(sorted(registry.all_ops().items()))
    dialects = sorted({kind.dialect for kind in ops.values()})
    yield f"# Ops\n\n{NOTICE}\n"
    yield "The ops are written as in MLIR 22. The class of each is in `pyopt.dialects.<dialect>`, and is shown as"
    yield "`Class(operands; properties, regions and successors) -> results`. A field with `?` is optional, and one with"
    yield "`*` is a list. [The Python API](python-api.md#building) says how to use them.\n"
    yield ", ".join(f"[{dialect}](#{dialect})" for dialect in dialects)
    for dialect in dialects:
        own = {name: kind for name, kind in ops.items() if kind.dialect == dialect}
        yield f"\n## {dialect}\n"
        if registry.DIALECTS[dialect].is_partial:
            yield "The dialect's other ops count as unregistered.\n"
        for title, mark, table in (("Types", "!", registry.TYPES), ("Attributes", "#", registry.ATTRIBUTES)):
            if names := [f"`{mark}{name}`" for name in sorted(table) if registry.dialect_of(name) == dialect]:
                yield f"{title}: {', '.join(names)}.\n"
        has_classes = dialect not in TEXT_ONLY
        yield "| Op | Meaning | Class |\n|---|---|---|" if has_classes else "| Op | Meaning |\n|---|---|"
        for name, kind in own.items():
            if kind.__doc__ or has_classes:
                python = f" `{signature(kind)}` |" if is_public(kind) else " |" * has_classes
                yield f"| `{name}` | {summary(kind)} |{python}"
        if not has_classes and (rest := [f"`{name}`" for name, kind in own.items() if not kind.__doc__]):
            yield f"\nThese do what their names say: {', '.join(rest)}."


def passes_page() -> Iterator[str]:
    yield f"# Passes\n\n{NOTICE}\n"
    yield 'Name a pass as a flag, with its options as in `-canonicalize="max-iterations=2 top-down=false"`, or in a'
    yield "pipeline, as in `canonicalize{max-iterations=2},cse`. Each option is shown with its default.\n"
    yield "| Pass | What it does | Options |\n|---|---|---|"
    for name in pass_names():
        kind = find_pass(name)
        assert kind is not None
        if kind.name != name:
            yield f"| `-{name}` | The same as `-{kind.name}`. | |"
            continue
        options = [
            f"`{key}={spell_option(option.default)}`: {option.help.rstrip('.')}"
            + (f" ({', '.join(f'`{choice}`' for choice in option.choices)})." if option.choices else ".")
            for key, option in kind.options.items()
        ]
        yield f"| `-{name}` | {summary(kind)} | {'<br>'.join(options)} |"


def docstrings(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Of the classes, functions and constants in a scope, by their names."""
    for node, following in zip(scope.body, [*scope.body[1:], None]):
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            yield prefix + node.name, ast.get_docstring(node) or ""
            if isinstance(node, ast.ClassDef):
                yield from docstrings(node, f"{node.name}.")
        elif isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(following, ast.Expr):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            yield prefix + ast.unparse(target), str(getattr(following.value, "value", ""))


def glossary_page() -> Iterator[str]:
    rows = []
    for path in sorted((ROOT / "pyopt").rglob("*.py")):
        tree, place = ast.parse(path.read_text("utf-8")), path.relative_to(ROOT / "pyopt").as_posix()
        for name, text in (("", ast.get_docstring(tree) or ""), *docstrings(tree)):
            if found := re.search(r"(?:^|\.\s+)MLIR: (\S+?(?: and \S+?)?)\.", text):
                ours = f"`{name}`" if name else "The module"
                rows += [(theirs, ours, f"[{place}](../pyopt/{place})") for theirs in found[1].split(" and ")]
    yield f"# MLIR's names in pyopt\n\n{NOTICE}\n"
    yield "Where to read about a concept that you know from MLIR. Each row is from a docstring's `MLIR: Name.`"
    yield "Only the names in [the Python API](python-api.md) are public.\n"
    yield "| In MLIR | In pyopt | File |\n|---|---|---|"
    for theirs, ours, link in sorted(rows, key=lambda row: row[0].lower()):
        yield f"| `{theirs}` | {ours} | {link} |"


def main() -> None:
    register_builtin_passes()
    for name, page in (("ops", ops_page), ("passes", passes_page), ("glossary", glossary_page)):
        path, text = DOCS / f"{name}.md", "\n".join(page()) + "\n"
        if "--check" not in sys.argv:
            path.write_text(text, "utf-8")
        elif not path.exists() or path.read_text("utf-8") != text:
            sys.exit(f"docs/{path.name} is out of date; run tools/make_reference.py")


if __name__ == "__main__":
    main()
