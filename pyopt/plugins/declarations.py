"""Checks a plugin's class as it is declared, so that a mistake shows there and not in some later use."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from pyopt.define import ConstantLike, DialectAttr, DialectType, Op, registry
from pyopt.define.fields import Stored
from pyopt.ir import Operation
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.interned import Spelled
from pyopt.passes.base import PASSES, Pass
from pyopt.passes.registry import load_builtin_pass
from pyopt.plugins.faults import DeclarationError
from pyopt.plugins.loading import PLUGIN_PACKAGES
from pyopt.syntax import format_elements as elements
from pyopt.syntax.formats import compile_format
from pyopt.syntax.grammar import Syntax
from pyopt.syntax.parser import op_syntax
from pyopt.syntax.table_store import load_table

_RESERVED_FIELDS = {*dir(Op), *Operation.__annotations__, "type", "types"} - {"result"}


def check_declaration(kind: type, name: str) -> None:
    """Raises `DeclarationError` for a class that cannot be registered under `name`."""
    PLUGIN_PACKAGES.add(kind.__module__.partition(".")[0])
    if issubclass(kind, Pass):
        _check_pass(kind, name)
        return
    if not re.fullmatch(r"[A-Za-z_]\w*(\.[\w$]+)+", name, re.ASCII):
        raise DeclarationError(f"the name '{name}' must have the form 'dialect.name'")
    if issubclass(kind, Op):
        _check_op(kind, name)
    elif issubclass(kind, DialectType | DialectAttr):
        _check_type_or_attribute(kind, name)


def _require_free(kind: type, name: str, table: Mapping[str, type]) -> None:
    """Running the same declaration again, as in a notebook, replaces it."""
    owner = table.get(name, kind)
    if (owner.__module__, owner.__qualname__) != (kind.__module__, kind.__qualname__):
        where = "pyopt itself" if registry.is_built_in(owner) else f"{owner.__name__} in {owner.__module__}"
        raise DeclarationError(f"the name '{name}' is already taken by {where}")


def _check_pass(kind: type[Pass], name: str) -> None:
    if not re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
        raise DeclarationError(f"the name '{name}' of a pass must consist of letters, digits and dashes")
    load_builtin_pass(name)
    _require_free(kind, name, PASSES)
    if kind.run is Pass.run:
        raise DeclarationError(f"pass '{name}' needs a method run(self, op)")
    for key, option in kind.options.items():
        if not isinstance(option.default, bool | int | float | str | tuple):
            raise DeclarationError(f"the default of option '{key}' must be a bool, int, float, str or tuple")


def _check_type_or_attribute(kind: type[DialectType | DialectAttr], name: str) -> None:
    dialect = registry.dialect_of(name)
    if dialect in registry.DIALECTS:
        registry.load_dialect(dialect)
    _require_free(kind, name, registry.TYPES if issubclass(kind, DialectType) else registry.ATTRIBUTES)
    if kind.spell is Spelled.spell:
        raise DeclarationError(f"'{name}' needs a method spell(self, nested) that gives its text")
    if not kind.rule and any(not hasattr(kind, field) for field in kind.field_names):
        raise DeclarationError(f"'{name}' needs a rule that reads its fields, such as '\"<\" integer \">\"'")
    _check_grammar(Syntax(kind.rule, dialect), name)


def _check_op(kind: type[Op], name: str) -> None:
    registry.load_builtin_op(name)
    _require_free(kind, name, registry.OPS)
    if taken := sorted(kind.declaration.fields.keys() & _RESERVED_FIELDS):
        raise DeclarationError(f"a field cannot be called '{taken[0]}', which every op already has")
    if kind.rule is not None:
        if kind.print is Op.print or not any("parse" in vars(base) for base in kind.__mro__ if base is not Op):
            raise DeclarationError(f"'{name}' has a rule, so it needs the methods parse and print")
    elif kind.format is not None:
        _check_format(kind)
    if syntax := op_syntax(kind):
        _check_grammar(syntax, name)
    if issubclass(kind, ConstantLike):
        if "value" not in kind.declaration.property_keys:
            raise DeclarationError(f"'{name}' is ConstantLike, so it needs a property called 'value'")
        registry.CONSTANT_OPS[kind.dialect] = kind


def _check_format(kind: type[Op]) -> None:
    """A format must hold all that is needed to build the op again."""
    declared = kind.declaration
    try:
        parts = list(_flatten(compile_format(kind).sequence))
    except ValueError as fault:
        unknown = re.search(r"unknown '\$?(\w+)'", str(fault))
        raise DeclarationError(f"{fault}{suggestion(unknown[1], declared.fields) if unknown else ''}") from None
    except IndexError:
        raise DeclarationError(f"the format of {kind.name} ends too early") from None
    except KeyError as fault:
        raise DeclarationError(f"the format of {kind.name} cannot use {fault} there") from None
    if sum(isinstance(part, elements.Dictionary) for part in parts) != 1:
        raise DeclarationError(f"the format of {kind.name} needs one attr-dict")
    variables = [part for part in parts if isinstance(part, elements.Variable)]
    typed = {part.name for part in variables if isinstance(part, elements.TypeVariable)}
    shown = [part.name for part in variables if not isinstance(part, elements.TypeVariable)]
    for field in declared.fields.values():
        if field.group not in ("attrs", "results") and field.name not in shown and field.group not in shown:
            raise DeclarationError(f"the format of {kind.name} leaves out ${field.name}")
    known = {name for name, field in declared.fields.items() if isinstance(field, Stored)}
    known |= {field.name for field in declared.typed if {field.name, field.group} & typed or field.constraint.only}
    for _ in declared.relations:
        for source, target, via in declared.relations:
            if source.name in known or (target.name in known and not via):
                known |= {source.name, target.name}
    for field in declared.typed:
        if field.name not in known and not (field.group == "results" and kind.infers_types()):
            raise DeclarationError(
                f"the format of {kind.name} does not give the type of '{field.name}'; "
                f"add type(${field.name}), or declare it with like=..."
            )


def _flatten(sequence: list[elements.Element]) -> Iterator[elements.Element]:
    for element in sequence:
        if isinstance(element, elements.Group):
            yield from _flatten(element.present + element.absent)
        elif isinstance(element, elements.Custom):
            yield from element.outputs
        elif isinstance(element, elements.FunctionalType):
            yield from (element.inputs, element.results)
        else:
            yield element


def _check_grammar(syntax: Syntax, name: str) -> None:
    try:
        load_table(syntax)
    except Exception as fault:  # Lark has no one class for all its complaints.
        complaint = str(fault).strip().partition("\n")[0]
        if complaint.startswith("Reduce/Reduce"):
            complaint = "the same text can be read in two ways; put a keyword or a bracket before one of the parts"
        raise DeclarationError(f"the syntax of '{name}' is not a valid grammar: {complaint}") from fault
