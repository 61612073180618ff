"""Reductions that remove arguments, results, operands and attributes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from pyopt.define import CallLike, Op, RegionBranch
from pyopt.define.fields import ONE
from pyopt.dialects.common.functions import Function
from pyopt.ir import ArrayAttr, BlockArgument, Operation, Symbols, Value
from pyopt.reduce.reductions import Reduction, StandIns

OpT = TypeVar("OpT", bound=Operation)


def _by_op(places: Iterable[tuple[OpT, int]]) -> dict[OpT, set[int]]:
    positions = defaultdict(set)
    for op, at in places:
        positions[op].add(at)
    return positions


def _erase_operands(op: Operation, positions: set[int]) -> None:
    if isinstance(op, Op) and op.declaration.operands.has_segments:
        op.declaration.operands.erase(op, positions)
    else:
        op.set_operands([value for at, value in enumerate(op.operands) if at not in positions])


def _erase_value(value: Value) -> None:
    if isinstance(value, BlockArgument):
        value.block.erase_arguments([value.index])
    elif value.op:
        value.op.set_results([result for result in value.op.results if result is not value])


# Signatures


def _definitions(module: Operation) -> list[Function]:
    return [function for function in module.find(Function) if not function.is_declaration]


def _unused_arguments(module: Operation) -> list[tuple[Function, int]]:
    return [(function, arg.index) for function in _definitions(module) for arg in function.entry.args if not arg.uses]


def _results(module: Operation) -> list[tuple[Function, int]]:
    return [(function, at) for function in _definitions(module) for at in range(len(function.return_types))]


def _trim_signatures(module: Operation, arguments: dict[Function, set[int]], results: dict[Function, set[int]]) -> None:
    stand_ins, symbols = StandIns(module), Symbols()
    for call in module.find(CallLike):
        if isinstance(callee := call.resolve_callee(symbols), Function):
            stand_ins.replace([call.results[at] for at in sorted(results[callee])], call.block)
            call.erase_from_signature(arguments[callee], results[callee])
    for function in _definitions(module):
        for end in function.returns():
            _erase_operands(end, results[function])
        function.erase_from_signature(arguments[function], results[function])
    stand_ins.finish()


# Values that regions hand on


def _handed_on(module: Operation) -> list[tuple[RegionBranch, Value]]:
    owners = module.find(RegionBranch)
    return list(dict.fromkeys((op, value) for op in owners for edge in op.region_edges() for value in edge.inputs))


def _stop_handing_on(module: Operation, places: Sequence[tuple[RegionBranch, Value]]) -> None:
    """Removes a result or a carried value, with each operand that becomes it and all else that those become."""
    ((op, first),) = places
    links = [(edge.sender, at, value) for edge in op.region_edges() for at, value in zip(edge.span, edge.inputs)]
    values, operands = [first], set[tuple[Operation, int]]()
    for value in values:
        operands |= {(sender, at) for sender, at, input in links if input is value}
        values += {input: None for sender, at, input in links if (sender, at) in operands and input not in values}
    stand_ins = StandIns(module)
    stand_ins.replace(values, op.block)
    for sender, positions in _by_op(operands).items():
        _erase_operands(sender, positions)
    for value in values:
        _erase_value(value)
    stand_ins.finish()


# Any op's parts


def _spare_operands(module: Operation) -> list[tuple[Operation, int]]:
    def spare(op: Operation) -> Iterable[int]:
        if not isinstance(op, Op):
            return range(len(op.operands))
        layout = op.declaration.operands
        return [at for each, field in enumerate(layout.fields) if field.arity != ONE for at in layout.span(op, each)]

    return [(op, at) for op in module.walk() for at in spare(op)]


def _drop_operands(module: Operation, places: Sequence[tuple[Operation, int]]) -> None:
    """Where a body has an argument or an array has an entry for each operand, as in linalg, those go too."""
    ((op, at),) = places
    count, stand_ins = len(op.operands), StandIns(module)
    for block in (region.entry for region in op.regions if region.blocks and len(region.entry.args) == count):
        stand_ins.replace([block.args[at]], op.block)
        block.erase_arguments([at])
    for key, attr in op.attrs.items():
        if isinstance(attr, ArrayAttr) and len(attr.items) == count and "iterator" not in key:
            op.attrs[key] = ArrayAttr(attr.items[:at] + attr.items[at + 1 :])
    _erase_operands(op, {at})
    stand_ins.finish()


def _spare_attributes(module: Operation) -> list[tuple[Operation, str]]:
    def is_spare(op: Operation, key: str) -> bool:
        return not isinstance(op, Op) or key not in op.declaration.property_keys or key in _optional_keys(op)

    return [(op, key) for op in module.walk() for key in op.attrs if is_spare(op, key)]


def _optional_keys(op: Op) -> list[str]:
    """Of the properties that may be left out, and are not at their default."""
    fields = op.declaration.properties
    return [each.key for each in fields if not each.is_required and op.attrs.get(each.key) is not each.default]


def _drop_attributes(module: Operation, places: Sequence[tuple[Operation, str]]) -> None:
    for op, key in places:
        del op.attrs[key]
        if isinstance(op, Op) and key in op.declaration.stored_defaults:
            op.attrs[key] = op.declaration.stored_defaults[key]


SIGNATURES = (
    Reduction("results", _results, lambda module, places: _trim_signatures(module, _by_op(()), _by_op(places))),
    Reduction(
        "arguments", _unused_arguments, lambda module, places: _trim_signatures(module, _by_op(places), _by_op(()))
    ),
)
PARTS = (
    Reduction("carried values", _handed_on, _stop_handing_on, combines=False),
    Reduction("operands", _spare_operands, _drop_operands, combines=False),
    Reduction("attributes", _spare_attributes, _drop_attributes),
)
