"""What the ops of a script share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from pyopt.define import DENSE_I64, Kind, Op, Operand, Property, Result
from pyopt.dialects.transform.types import OPS, ParamOperandAttr
from pyopt.ir import (
    DYNAMIC,
    Attribute,
    DenseArray,
    DictAttr,
    FunctionType,
    IntegerAttr,
    Operation,
    Region,
    Type,
    Value,
    i1,
)
from pyopt.ir.attributes import quote
from pyopt.syntax import Directive, Node, Parser, Printer, Token, read_mixed, spell_mixed

SIGNATURE = "attr-dict `:` functional-type(operands, results)"


class TransformOp(Op):
    """A step of a script. MLIR: TransformOpInterface."""

    consumes: ClassVar[Sequence[str]] = ()
    """The operand fields whose payload may be gone afterwards, so that no handle to it may be used again."""
    allows_repeats: ClassVar[bool] = False
    """Whether a handle that it consumes may list an op twice."""

    def consumed_handles(self) -> list[Value]:
        return [self.operands[at] for field in self.consumes for at in self.operand_span(field)]

    def result_names(self) -> Sequence[str]:
        """Where there are several result fields, each goes by its own name."""
        fields = self.declaration.results.fields
        return [field.name for field in fields][: len(self.results)] if len(fields) > 1 else ()


class Matching(TransformOp):
    """Leaves the payload as it is, so that it may stand in a matcher. MLIR: MatchOpInterface."""


class Rewriting(TransformOp):
    """Rewrites each op of `target`."""

    target = Operand(OPS)

    consumes: ClassVar[Sequence[str]] = ("target",)


class Replacing(Rewriting):
    """Gives what stands in the place of its targets."""

    transformed = Result(OPS)

    format = f"$target {SIGNATURE}"


class Descriptor(Op):
    """Stands in a region of a step, and says how that is to work."""

    format = "attr-dict"


def verify_descriptors(step: Op, region: Region, kind: type[Descriptor], what: str) -> None:
    for op in region.walk():
        if not isinstance(op, kind):
            raise step.error(f"expects the ops in its region to name {what}").note("this one does not", op.loc)


def is_consumed(handle: Value) -> bool:
    return any(isinstance(user, TransformOp) and handle in user.consumed_handles() for user in handle.uses)


class DenseBools(Kind[Sequence[bool]]):
    description = "i1 dense array attribute"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, DenseArray) and attr.element is i1

    def unwrap(self, attr: DenseArray) -> Sequence[bool]:
        return tuple(map(bool, attr.values))

    def wrap(self, value: Sequence[bool]) -> Attribute:
        return DenseArray(i1, tuple(map(int, value)))


class ScalableIndexList(Directive):
    """`[%n, 4, [8]]`: operands, numbers, and which of them `vscale` multiplies."""

    rule = "_transform_sizes"

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        scalable = [isinstance(child, Node) for child in node.children]
        sizes = [child.children[0] if isinstance(child, Node) else child for child in node.children]
        return (*read_mixed(sizes), scalable)

    @staticmethod
    def print(printer: Printer, values: Sequence[Value], static: Sequence[int], scalable: Sequence[bool]) -> str:
        dynamic = iter(values)
        texts = [printer.value(next(dynamic)) if size == DYNAMIC else str(size) for size in static]
        return f"[{', '.join(f'[{text}]' if any(scalable[at : at + 1]) else text for at, text in enumerate(texts))}]"


class PackedOrDynamicIndexList(Directive):
    """`[%n, 4]`, or `*(%all)` for one handle that has every size."""

    rule = "_transform_packable"

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        if "transform_packed" in node:
            return node.get("transform_packed"), [], []
        return (None, *read_mixed(node.children))

    @staticmethod
    def print(printer: Printer, packed: Value | None, values: Sequence[Value], static: Sequence[int]) -> str:
        return f"*({printer.value(packed)})" if packed else f"[{spell_mixed(printer, values, static)}]"


class TransformPositions(Directive):
    """`all`, `except(0, 1)` or `0, -1`."""

    rule = "_transform_positions"

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        if "transform_all" in node:
            return [], False, True
        return node["transform_except"] or node.children, "transform_except" in node, False

    @staticmethod
    def print(printer: Printer, positions: Sequence[int], is_inverted: bool, is_all: bool) -> str:
        listed = ", ".join(map(str, positions))
        return "all" if is_all else f"except({listed})" if is_inverted else listed


def verify_positions(op: Operation, positions: Sequence[int], is_inverted: bool, is_all: bool) -> None:
    if is_all == bool(positions) or (is_all and is_inverted):
        raise op.error("expects either 'all' or a list of positions")
    if len(set(positions)) != len(positions):
        raise op.error("expected the listed values to be unique")


class SemiFunctionType(Directive):
    """`(operand) -> results`, or only the operand's type where there is no result."""

    rule = "type"

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        (written,) = node.children
        if not isinstance(written, FunctionType):
            return written, []
        if len(written.inputs) != 1:
            raise node.error("expected the type of exactly one operand")
        return written.inputs[0], list(written.results)

    @staticmethod
    def print(printer: Printer, operand: Type, results: Sequence[Type]) -> str:
        return printer.spell(FunctionType((operand,), tuple(results)) if results else operand)


class TransformBindings(Directive):
    """`%root, %more : types`, or nothing."""

    rule = "_transform_bindings"
    may_be_absent = True

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        tokens, types = node.tokens, node.children[len(node.tokens) :]
        return tokens[0], types[0], tokens[1:], types[1:]

    @staticmethod
    def print(printer: Printer, root: Value | None, root_type: Any, extra: Sequence[Value], extra_types: Any) -> str:
        if root is None:
            return ""
        types = printer.types_of([root, *extra])
        return f"{printer.values([root, *extra])} : {f'({types})' if extra else types}"


class TransformPassOptions(Directive):
    """`{"name" = attribute, "other" = %parameter}`."""

    rule = "_transform_options"

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        options: dict[str, Attribute] = {}
        parameters: list[Token] = []
        for key, value in (option.children for option in node.children):
            if isinstance(value, Token):
                parameters.append(value)
                value = ParamOperandAttr(IntegerAttr(len(parameters) - 1))
            options[key.string()] = value
        return DictAttr.of(options), parameters

    @staticmethod
    def print(printer: Printer, options: DictAttr, parameters: Sequence[Value]) -> str:
        def spell(value: Attribute) -> str:
            at = parameter_position(value)
            return printer.spell(value) if at is None else printer.value(parameters[at])

        return f"{{{', '.join(f'{quote(key)} = {spell(value)}' for key, value in options.entries)}}}"


def parameter_position(option: Attribute) -> int | None:
    """Which operand gives an option of a pass, if one does."""
    if isinstance(option, ParamOperandAttr) and isinstance(option.position, IntegerAttr):
        return option.position.value
    return None


def number_list() -> Property[Sequence[int]]:
    """A list that is empty unless it is given."""
    return Property(DENSE_I64, default=(), stores_default=False)


def verify_permutation(op: Operation, what: str, numbers: Sequence[int]) -> None:
    if sorted(numbers) != list(range(len(numbers))):
        raise op.error(f"expects {what} to be a permutation, found {list(numbers)}")
