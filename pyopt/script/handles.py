"""Runs the steps that find payload, check it, or rearrange handles."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from pyopt.define import LoopLike
from pyopt.dialects import linalg, transform
from pyopt.dialects.transform import Entity
from pyopt.ir import UNIT, Attribute, Error, IntegerAttr, Operation, TypeAttr, element_type, verify
from pyopt.ir.diagnostics import report
from pyopt.script.state import Payload, State, interprets
from pyopt.syntax.printer import PrintOptions, print_chunks, printable_options
from pyopt.transforms.linalg.refusal import Refusal, refuse
from pyopt.transforms.linalg.tile_loops import is_tileable

_INTERFACES: dict[str, Callable[[Operation], bool]] = {
    "LinalgOp": lambda op: isinstance(op, linalg.StructuredOp),
    "TilingInterface": is_tileable,
    "LoopLikeInterface": lambda op: isinstance(op, LoopLike),
}


def _matches(op: transform.MatchOp, candidate: Operation) -> bool:
    wanted = op.op_attrs.entries if op.op_attrs else ()
    operands = op.filter_operand_types
    return (
        (op.ops is None or candidate.name in op.ops)
        and (op.interface is None or _INTERFACES[op.interface](candidate))
        and all(candidate.attrs.get(key) is value for key, value in wanted)
        and (op.filter_result_type is None or candidate.result_types == [op.filter_result_type])
        and (
            not operands
            or candidate.operand_types == [*operands] * (len(candidate.operands) if len(operands) == 1 else 1)
        )
    )


@interprets(transform.MatchOp)
def match(op: transform.MatchOp, state: State) -> list[Payload]:
    roots = state.ops(op.target)
    if len(roots) != 1:
        raise Error("requires exactly one target handle")
    return [[each for each in roots[0].walk(children_first=True) if _matches(op, each)]]


@interprets(transform.GetParentOp)
def get_parent(op: transform.GetParentOp, state: State) -> list[Payload]:
    found = []
    for target in state.ops(op.target):
        around = [
            each
            for each in target.ancestors()
            if (each.is_isolated or not op.isolated_from_above) and op.op_name in (None, each.name)
        ]
        if len(around) < op.nth_parent:
            if op.allow_empty_results:
                return [[]]
            raise refuse(target, "could not find a parent op that matches all requirements")
        found.append(around[op.nth_parent - 1])
    return [list(dict.fromkeys(found)) if op.deduplicate else found]


@interprets(transform.GetProducerOfOperand)
def get_producer(op: transform.GetProducerOfOperand, state: State) -> list[Payload]:
    found, at = [], op.operand_number
    for target in state.ops(op.target):
        producer = target.operands[at].op if 0 <= at < len(target.operands) else None
        if producer is None:
            raise refuse(target, f"could not find a producer for operand number: {at}")
        found.append(producer)
    return [found]


@interprets(transform.GetConsumersOfResult)
def get_consumers(op: transform.GetConsumersOfResult, state: State) -> list[Payload]:
    targets = state.ops(op.target)
    if len(targets) > 1:
        raise Error("handle must be mapped to exactly one payload op")
    if not all(0 <= op.result_number < len(target.results) for target in targets):
        raise Error("result number overflow")
    return [[user for target in targets for user in reversed(target.results[op.result_number].uses)]]


@interprets(transform.GetDefiningOp)
def get_defining_op(op: transform.GetDefiningOp, state: State) -> list[Payload]:
    values = state.values(op.target)
    if argument := next((value for value in values if value.op is None), None):
        raise Refusal("cannot get defining op of block argument").note("this one", argument.loc)
    return [[value.op for value in values if value.op]]


def picked_positions(listed: Sequence[int], is_inverted: bool, count: int, target: Operation) -> list[int]:
    """Those listed among `count`, where a negative one counts from the end, or else all others."""
    if not all(-count <= at < count for at in listed):
        raise refuse(target, f"position overflow: the op has only {count}")
    positions = [at % count for at in listed]
    if len(set(positions)) < len(positions):
        raise refuse(target, f"a position is listed twice, once from each end of the {count}")
    return [at for at in range(count) if at not in positions] if is_inverted else positions


@interprets(transform.GetOperandOp, transform.GetResultOp)
def pick_values(op: transform.Picking, state: State) -> list[Payload]:
    found = []
    for target in state.ops(op.target):
        values = target.operands if isinstance(op, transform.GetOperandOp) else target.results
        positions = picked_positions(op.raw_position_list, op.is_all or op.is_inverted, len(values), target)
        found += [values[at] for at in positions]
    return [found]


@interprets(transform.GetTypeOp)
def get_type(op: transform.GetTypeOp, state: State) -> list[Payload]:
    return [[TypeAttr(element_type(value.type) if op.elemental else value.type) for value in state.values(op.value)]]


@interprets(transform.SelectOp)
def select(op: transform.SelectOp, state: State) -> list[Payload]:
    return [[target for target in state.ops(op.target) if target.name == op.op_name]]


@interprets(transform.CastOp)
def cast(op: transform.CastOp, state: State) -> list[Payload]:
    return [state[op.target]]


@interprets(transform.MergeHandlesOp)
def merge(op: transform.MergeHandlesOp, state: State) -> list[Payload]:
    entities = [entity for handle in op.handles for entity in state[handle]]
    return [list(dict.fromkeys(entities)) if op.deduplicate else entities]


@interprets(transform.SplitHandleOp)
def split(op: transform.SplitHandleOp, state: State) -> list[Payload]:
    entities, count = state[op.handle], len(op.results)
    may_be_short = not op.fail_on_payload_too_small or (op.pass_through_empty_handle and not entities)
    if (len(entities) > count and op.overflow_result is None) or (len(entities) < count and not may_be_short):
        raise Refusal(f"expected to contain {count} payloads but it contains {len(entities)} payloads")
    parts: list[list[Entity]] = [entities[at : at + 1] for at in range(count)]
    if op.overflow_result is not None:
        parts[op.overflow_result] += entities[count:]
    return [*parts]


@interprets(transform.ReplicateOp)
def replicate(op: transform.ReplicateOp, state: State) -> list[Payload]:
    return [state[handle] * len(state[op.pattern]) for handle in op.handles]


@interprets(transform.NumAssociationsOp)
def count(op: transform.NumAssociationsOp, state: State) -> list[Payload]:
    return [[IntegerAttr(len(state[op.handle]))]]


@interprets(transform.ParamConstantOp)
def constant(op: transform.ParamConstantOp, state: State) -> list[Payload]:
    return [[op.value]]


@interprets(transform.MatchOperationNameOp)
def match_name(op: transform.MatchOperationNameOp, state: State) -> None:
    if state.only_op(op.operand_handle).name not in op.op_names:
        raise Refusal("wrong operation name")


@interprets(transform.MatchOperationEmptyOp)
def match_empty(op: transform.MatchOperationEmptyOp, state: State) -> None:
    if state[op.operand_handle]:
        raise Refusal("operation is not empty")


@interprets(transform.MatchParamCmpIOp)
def compare(op: transform.MatchParamCmpIOp, state: State) -> None:
    values, references = state.params(op.param), state.params(op.reference)
    if len(values) != len(references):
        raise Refusal(f"parameters have different payload lengths ({len(values)} vs {len(references)})")
    for value, reference in zip(values, references):
        if not isinstance(value, IntegerAttr) or not isinstance(reference, IntegerAttr):
            raise Error("non-integer parameter value not expected")
        if not getattr(operator, op.predicate)(value.signed, reference.signed):
            raise Refusal(f"expected parameter to be '{op.predicate}' {reference.signed}, got {value.signed}")


@interprets(transform.AnnotateOp)
def annotate(op: transform.AnnotateOp, state: State) -> None:
    targets = state.ops(op.target)
    values: list[Attribute] = state.params(op.param) if op.param else [UNIT]
    if len(values) not in (1, len(targets)):
        raise Refusal(f"parameter and target have different payload lengths ({len(values)} vs {len(targets)})")
    for at, target in enumerate(targets):
        target.attrs[op.attr_name] = values[at % len(values)]
        target.check()


@interprets(transform.PrintOp)
def print_payload(op: transform.PrintOp, state: State) -> None:
    print(f"[[[ IR printer: {f'{op.title} ' if op.title else ''}{'' if op.target else 'top-level '}]]]")
    for target in state.ops(op.target) if op.target else [state.root]:
        options = printable_options(target, PrintOptions(local_scope=op.use_local_scope))
        print("".join(print_chunks(target, options)).rstrip("\n"), flush=True)


@interprets(transform.VerifyOp)
def verify_payload(op: transform.VerifyOp, state: State) -> None:
    for target in state.ops(op.target):
        verify(target)


@interprets(transform.EmitRemarkAtOp)
def remark_at(op: transform.EmitRemarkAtOp, state: State) -> None:
    for entity in state[op.at]:
        if not isinstance(entity, Attribute):
            report(op.message, entity.loc, "remark")


@interprets(transform.EmitParamAsRemarkOp)
def remark_param(op: transform.EmitParamAsRemarkOp, state: State) -> None:
    text = " ".join([*filter(None, [op.message]), ", ".join(map(str, state.params(op.param)))])
    for place in state.ops(op.anchor) if op.anchor else [op]:
        report(text, place.loc, "remark")
