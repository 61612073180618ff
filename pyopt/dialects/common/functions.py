"""What the functions of all dialects share: a signature, attributes on its parts, and a body that may be missing."""

from collections.abc import Collection, Container, Mapping, Sequence
from typing import Any, Self

from pyopt.define import (
    DICT_ATTR,
    AnyRegion,
    ArrayOf,
    CallableLike,
    OptionalProperty,
    Property,
    TypeOf,
)
from pyopt.define.registry import check_annotations
from pyopt.ir import Attribute, DictAttr, FunctionType, Origin, Region, Type
from pyopt.ir.attributes import spell_name
from pyopt.syntax import Argument, Node, Parser, Printer, Token

TUNED = "schedule.tuned"
"""Marks a function that is not inlined, and in which the schedule has left LLVM nothing to optimize."""


class Signature:
    """What the rule `_function_signature` matched."""

    def __init__(
        self, inputs: tuple[Type, ...], results: tuple[Type, ...], is_variadic: bool, fields: dict[str, Any]
    ) -> None:
        self.inputs, self.results, self.is_variadic = inputs, results, is_variadic
        self.fields = fields
        """Keywords for the op's constructor: all but its type."""


def _part(node: Node, kind: type) -> Any:
    return next((child for child in node.children if isinstance(child, kind)), None)


def _attrs_of(nodes: Sequence[Node]) -> list[DictAttr] | None:
    return [DictAttr.of(node.attrs) for node in nodes] if any(node.attrs for node in nodes) else None


class FunctionLike(CallableLike):
    """Has `argument_types` and `return_types` even without a body. MLIR: FunctionOpInterface."""

    arg_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    res_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    body = AnyRegion()

    def argument_attrs(self, at: int) -> dict[str, Attribute]:
        return self.arg_attrs[at].as_dict() if self.arg_attrs else {}

    def result_attrs(self, at: int) -> dict[str, Attribute]:
        return self.res_attrs[at].as_dict() if self.res_attrs else {}

    def verify(self) -> None:
        for what, attrs, types in (
            ("argument", self.arg_attrs, self.argument_types),
            ("result", self.res_attrs, self.return_types),
        ):
            if attrs is not None and len(attrs) != len(types):
                raise self.error(
                    f"expects one attribute dictionary for each {what}, but has {len(attrs)} for {len(types)}"
                )
            if any("." not in key for each in attrs or () for key, _ in each.entries):
                raise self.error(f"{what}s may only have dialect attributes")
        for each in self.arg_attrs or ():
            check_annotations(self, each.as_dict(), "check_argument_annotation")
        if self.body.blocks and self.entry.arg_types != list(self.argument_types):
            raise self.error("entry block must have the arguments of the function signature")

    @classmethod
    def region_arguments(cls, node: Node, index: int) -> Sequence[Argument]:
        named = [parameter for parameter in node.all("parameter") if parameter.tokens]
        return [Argument(_part(each, Token), _part(each, Type), _location(each)) for each in named]

    @classmethod
    def read_signature(cls, node: Node) -> Signature:
        parameters, results = node.all("parameter"), node.all("bare_result") + node.all("function_result")
        for parameter in parameters:
            if bool(parameter.tokens) != bool(parameters[0].tokens):
                raise parameter.error(
                    "expected SSA identifier" if parameters[0].tokens else "expected type instead of SSA identifier"
                )
        dots = node.find("variadic_parameter")
        if dots and (len(node.all("variadic_parameter")) > 1 or (parameters and parameters[-1].offset > dots.offset)):
            raise dots.error("variadic arguments must be in the end of the argument list")
        attrs: Mapping[str, Attribute] = node.get("function_attributes", {})
        for key in ("sym_name", "sym_visibility", "function_type"):
            if key in attrs and (key != "sym_visibility" or "function_visibility" in node or cls.writes_visibility()):
                raise node.error(f"'{key}' is an inferred attribute and should not be specified in the dictionary")
        body: Region | None = node.get("function_body")
        if body is not None and not body.blocks:
            raise node.error("expected non-empty function body")
        visibility = node.find("function_visibility")
        fields = {
            "sym_name": node.get("function_name"),
            "sym_visibility": visibility.text if visibility else None,
            "arg_attrs": _attrs_of(parameters),
            "res_attrs": _attrs_of(results),
            "attrs": attrs,
            "body": body,
        }
        inputs, outputs = (tuple(_part(each, Type) for each in nodes) for nodes in (parameters, results))
        return Signature(inputs, outputs, dots is not None, fields)

    @classmethod
    def writes_visibility(cls) -> bool:
        """Whether the visibility stands before the name, and not among the attributes."""
        return cls.rule == "_function"

    def print_signature(self, printer: Printer, without: Container[str] = (), is_variadic: bool = False) -> str:
        """All from the name on. `without` has the keys of further attributes that are shown elsewhere."""
        parameters = [
            printer.argument(self.entry.args[at], self.argument_attrs(at))
            if self.body.blocks
            else printer.spell(type) + printer.entries(self.argument_attrs(at))
            for at, type in enumerate(self.argument_types)
        ] + ["..."] * is_variadic
        types = self.return_types
        results = ", ".join(
            [printer.spell(type) + printer.entries(self.result_attrs(at)) for at, type in enumerate(types)]
        )
        if len(types) > 1 or (types and (isinstance(types[0], FunctionType) or self.result_attrs(0))):
            results = f"({results})"
        hidden = {key for key in self.attrs if key in _SHOWN or key in without}
        if self.writes_visibility():
            hidden.add("sym_visibility")
        attrs = printer.dictionary(self, hidden, keyword=True)
        body = f" {printer.region(self.body, arguments=False)}" if self.body.blocks else ""
        return f" @{spell_name(self.sym_name)}({', '.join(parameters)}){results and ' -> '}{results}{attrs}{body}"


_SHOWN = ("sym_name", "function_type", "arg_attrs", "res_attrs")


def _location(parameter: Node) -> Origin | None:
    last = parameter.children[-1]
    return last if isinstance(last, Origin) else None


class Function(FunctionLike):
    """A function whose type is a builtin function type."""

    function_type = Property(TypeOf(FunctionType, "function type"))

    rule = "_function"

    @property
    def argument_types(self) -> Sequence[Type]:
        return self.function_type.inputs

    @property
    def return_types(self) -> Sequence[Type]:
        return self.function_type.results

    def may_change_signature(self) -> bool:
        return True

    def erase_from_signature(self, arguments: Collection[int], results: Collection[int]) -> None:
        super().erase_from_signature(arguments, results)
        kept = tuple(type for at, type in enumerate(self.return_types) if at not in results)
        self.function_type = FunctionType(tuple(self.entry.arg_types), kept)

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        signature = cls.read_signature(node)
        if signature.is_variadic:
            raise node.error(f"'{cls.name}' cannot be variadic")
        return cls(function_type=FunctionType(signature.inputs, signature.results), **signature.fields)

    def print(self, printer: Printer) -> str:
        return (f" {self.sym_visibility}" if self.sym_visibility else "") + self.print_signature(printer)
