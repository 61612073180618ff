"""What a reduction is, and what takes the place of the values that one removes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from pyopt.define.registry import make_poison
from pyopt.dialects import arith
from pyopt.dialects.common.functions import Function
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    Block,
    Builder,
    DictAttr,
    FloatType,
    FunctionType,
    IntegerLikeType,
    Operation,
    Region,
    TensorType,
    Type,
    Value,
    VectorType,
    element_type,
)
from pyopt.ir.symbols import references


class Reduction(NamedTuple):
    """One way to make a module smaller. It may leave invalid IR, which is then not tried."""

    subject: str
    find: Callable[[Operation], Sequence[Any]]
    """The places where it applies, in an order that depends only on the module."""
    apply: Callable[[Operation, Sequence[Any]], None]
    """Changes the module at some of those places."""
    combines: bool = True
    """Whether it is worth trying at several places at once."""


def is_erased(op: Operation) -> bool:
    return op.parent is None


class StandIns:
    """Replaces values by new arguments of their function where it may, since nothing folds those, and else by zeros."""

    def __init__(self, module: Operation, may_add_arguments: bool = True) -> None:
        named = {name for op in module.walk() for each in references(op) for name in (each.root, *each.path)}
        functions = module.find(Function) if may_add_arguments else ()
        self.open_functions = {each for each in functions if each.sym_name not in named and not each.is_declaration}
        """Those whose signature nothing depends on."""
        self._waiting: list[tuple[Value, Block]] = []

    def replace(self, values: Iterable[Value], block: Block) -> None:
        """`finish` replaces those of their uses that are then left. All are inside `block`, or the ones after it."""
        self._waiting += [(value, block) for value in values]

    def function_around(self, block: Block) -> Function | None:
        owner = block.parent_op
        scope = next((op for op in (owner, *owner.ancestors()) if op.is_isolated), None) if owner else None
        return scope if isinstance(scope, Function) and scope in self.open_functions else None

    def finish(self) -> None:
        for value, block in self._waiting:
            if not value.uses or block.parent is None:
                continue
            if function := self.function_around(block):
                value.replace_uses(function.entry.add_argument(value.type))
            else:
                value.replace_uses(_zero(value.type, block.parent))
        for function in self.open_functions:
            _follow_body(function)


def _zero(type: Type, region: Region) -> Value:
    builder, element = Builder().move_to_start(region.entry), element_type(type)
    is_number = isinstance(element, FloatType | IntegerLikeType) and not getattr(element, "signedness", "")
    if is_number and (type is element or (isinstance(type, VectorType | TensorType) and type.is_static)):
        return arith.constant(builder, 0, type)
    return builder(make_poison(type))


def _follow_body(function: Function) -> None:
    """Gives a function the signature that its body has come to have."""
    if is_erased(function):
        return
    results = next((end.operand_types for end in function.returns()), function.return_types)
    function.function_type = FunctionType(tuple(function.entry.arg_types), tuple(results))
    for key, count in (("arg_attrs", len(function.entry.args)), ("res_attrs", len(results))):
        if isinstance(listed := function.attrs.get(key), ArrayAttr):
            padded: list[Attribute] = [*listed.items, *[DictAttr(())] * count]
            function.attrs[key] = ArrayAttr(tuple(padded[:count]))
