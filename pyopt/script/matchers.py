"""Runs the steps that recognise structured ops, and `foreach_match`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from pyopt.dialects import linalg, transform
from pyopt.dialects.linalg.body_kinds import combiner_of, contraction_fault, is_elementwise
from pyopt.dialects.linalg.loop_roles import infer_contraction_dims, infer_convolution_dims
from pyopt.dialects.transform import Entity, matchers
from pyopt.dialects.transform.base import Matching
from pyopt.dialects.transform.types import OPS, VALUES
from pyopt.ir import Error, FloatType, IntegerAttr, IntegerType, element_type
from pyopt.script.control import call
from pyopt.script.handles import picked_positions
from pyopt.script.state import PartialFailure, Payload, State, interprets
from pyopt.transforms.linalg.refusal import Refusal, refuse

Rule = tuple[transform.NamedSequenceOp, transform.NamedSequenceOp]
"""A matcher and its action."""


def _require_only_matching(matcher: transform.NamedSequenceOp, state: State) -> None:
    """Whatever a matcher changed would stay changed where it then fails."""
    sequences = [matcher]
    for sequence in sequences:
        for step in sequence.walk()[1:]:
            if not step.is_terminator and not isinstance(step, Matching):
                raise step.error("may change the payload, so it cannot stand in a matcher")
            if isinstance(step, transform.IncludeOp | transform.CollectMatchingOp):
                name = step.target if isinstance(step, transform.IncludeOp) else step.matcher
                if (callee := step.sequence_named(name, state.symbols)) not in sequences:
                    sequences.append(callee)


def _rules(op: matchers.ForeachMatchOp, state: State) -> list[Rule]:
    rules = []
    for names in zip(op.matchers, op.actions):
        matcher, action = (op.sequence_named(name, state.symbols) for name in names)
        for name, sequence in zip(names, (matcher, action)):
            if sequence.is_declaration:
                raise Error(f"{name} is only declared, and no library defines it")
        _require_only_matching(matcher, state)
        rules.append((matcher, action))
    return rules


def _first_match(
    rules: Sequence[Rule], arguments: Sequence[Payload], state: State
) -> tuple[transform.NamedSequenceOp, list[Payload]] | None:
    """The action, and what the matcher yields for it."""
    for matcher, action in rules:
        try:
            return action, call(matcher, arguments, state)
        except Refusal:
            continue
    return None


@interprets(matchers.ForeachMatchOp)
def foreach_match(op: matchers.ForeachMatchOp, state: State) -> list[Payload]:
    rules, roots = _rules(op, state), state.ops(op.root)
    forwarded = [state[handle] for handle in op.forwarded_inputs]
    outputs: list[list[Entity]] = [[] for _ in op.forwarded_outputs]
    failure = PartialFailure("an action has failed")
    for root in roots:
        for candidate in filter(state.exists, root.walk(children_first=True)[: None if op.restrict_root else -1]):
            if (match := _first_match(rules, [[candidate], *forwarded], state)) is None:
                continue
            (action, arguments), refusals = match, list[Refusal]()
            for output, given in zip(outputs, call(action, arguments, state, refusals)):
                if len(given) != 1 and not op.flatten_results and not refusals:
                    count = f"{len(given)} items for one result, which needs 'flatten_results'"
                    raise Error(f"the action @{action.sym_name} yields {count}")
                output += given
            for refusal in refusals:
                failure.note(refusal.message, refusal.loc).note("when it acted on this op", candidate.loc)
    if failure.notes:
        failure.results = [roots, *outputs]
        raise failure
    return [roots, *outputs]


@interprets(matchers.MatchStructuredOp)
def match_structured(op: matchers.MatchStructuredOp, state: State) -> list[Payload] | None:
    target, suppresses = state.only_op(op.current), op.failure_propagation_mode == "suppress"
    if not isinstance(target, linalg.StructuredOp):
        if suppresses:
            return None
        raise refuse(target, "expected a structured op")
    if not suppresses:
        return state.run_block(op.body, [[target]])
    with state.entering(op.body, [[target]]) as steps:
        with suppress(Refusal):
            for step in steps:
                state.run(step)
        return [state[handle] if handle in state.payloads else [] for handle in op.body.terminator.operands]


def _target(op: matchers.StructuredPredicate, state: State) -> linalg.StructuredOp:
    target = state.only_op(op.operand_handle)
    assert isinstance(target, linalg.StructuredOp)
    return target


def _numbers(numbers: Iterable[int]) -> Payload:
    return [IntegerAttr(number) for number in numbers]


@interprets(matchers.MatchStructuredBodyOp)
def match_body(op: matchers.MatchStructuredBodyOp, state: State) -> None:
    target = _target(op, state)
    if (output := op.reduction_position) is not None:
        if not 0 <= output < len(target.outputs) or combiner_of(target, output) is None:
            raise refuse(target, f"the body does not reduce into output #{output} with one op")
    elif op.passthrough:
        if target.yielded != target.body.args[: len(target.inputs)]:
            raise refuse(target, "the body does not just yield its inputs")
    elif op.elementwise:
        if not is_elementwise(target):
            raise refuse(target, "the op is not elementwise")
    elif op.contraction is None:
        raise op.error("names no kind of body")
    elif fault := contraction_fault(target.body, *op.contraction):
        raise refuse(target, f"the body is not that contraction: {fault}")


@interprets(matchers.MatchStructuredClassifyContractionDimsOp)
def classify_contraction(op: matchers.StructuredPredicate, state: State) -> list[Payload]:
    if (roles := infer_contraction_dims(_target(op, state))) is None:
        raise Refusal("expected two inputs and one output")
    return list(map(_numbers, roles))


@interprets(matchers.MatchStructuredClassifyConvolutionDimsOp)
def classify_convolution(op: matchers.StructuredPredicate, state: State) -> list[Payload]:
    if (roles := infer_convolution_dims(_target(op, state))) is None:
        raise Refusal("expected an image with a sliding window, a filter and one output")
    return list(map(_numbers, roles))


@interprets(matchers.MatchStructuredDimOp)
def match_dims(op: matchers.MatchStructuredDimOp, state: State) -> list[Payload]:
    target = _target(op, state)
    loops = picked_positions(op.raw_dim_list, op.is_all or op.is_inverted, target.num_loops, target)
    for kind, is_asked in (("parallel", op.parallel), ("reduction", op.reduction)):
        if is_asked and any(target.iterator_types[loop] != kind for loop in loops):
            raise refuse(target, f"not all of the loops {loops} are '{kind}'")
    return [_numbers(target.static_loop_ranges[loop] for loop in loops) for _ in op.captured]


@interprets(matchers.MatchStructuredInputOp, matchers.MatchStructuredInitOp)
def match_operands(op: matchers.OperandPredicate, state: State) -> list[Payload]:
    target, captured = _target(op, state), list[Entity]()
    if isinstance(op, matchers.MatchStructuredInputOp):
        role, operands, maps = "input", target.inputs, target.input_maps
    else:
        role, operands, maps = "output", target.outputs, target.output_maps
    for at in picked_positions(op.raw_position_list, op.is_all or op.is_inverted, len(operands), target):
        if op.permutation and not maps[at].is_permutation:
            raise refuse(target, f"the map of {role} #{at} is no permutation")
        if op.projected_permutation and not maps[at].is_projected_permutation:
            raise refuse(target, f"the map of {role} #{at} is no projected permutation")
        for handle in op.captured:
            entity = operands[at].op if OPS(handle.type) else operands[at] if VALUES(handle.type) else maps[at]
            if entity is None:
                raise refuse(target, f"{role} #{at} is a block argument, so it has no producer")
            captured.append(entity)
    return [captured for _ in op.captured]


@interprets(matchers.MatchStructuredNumInputsOp)
def count_inputs(op: matchers.StructuredPredicate, state: State) -> list[Payload]:
    return [_numbers([len(_target(op, state).inputs)])]


@interprets(matchers.MatchStructuredNumInitsOp)
def count_inits(op: matchers.StructuredPredicate, state: State) -> list[Payload]:
    return [_numbers([len(_target(op, state).outputs)])]


@interprets(matchers.MatchStructuredRankOp)
def count_loops(op: matchers.StructuredPredicate, state: State) -> list[Payload]:
    return [_numbers([_target(op, state).num_loops])]


@interprets(matchers.MatchStructuredResultOp)
def match_result(op: matchers.MatchStructuredResultOp, state: State) -> list[Payload]:
    results = _target(op, state).results
    if not -len(results) <= op.position < len(results):
        raise Refusal(f"position overflow: the op has only {len(results)} results")
    result = results[op.position]
    if not (op.any or op.single):
        return [[result]]
    if not result.uses:
        raise Refusal(f"result #{op.position} is unused")
    if op.single and not result.has_one_use:
        raise Refusal(f"result #{op.position} has more than one use")
    return [result.users[-1:]]


@interprets(matchers.MatchStructuredElementalBitwidthOp)
def bitwidth(op: matchers.MatchStructuredElementalBitwidthOp, state: State) -> list[Payload]:
    values = state.values(op.operand_handle)
    if len(values) != 1:
        raise Refusal(f"requires exactly one payload value, but the handle has {len(values)}")
    element = element_type(values[0].type)
    if not isinstance(element, IntegerType | FloatType):
        raise Refusal(f"expected integers or floats, found '{values[0].type}'")
    return [_numbers([element.width])]
