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
from pyopt.transforms.linalg.refusal import Refusal

Rule = tuple[transform.NamedSequenceOp, transform.NamedSequenceOp]
"""A matcher and its action."""


def _require_only_matching(matcher: transform.NamedSequenceOp, state: State) -> None:
    """Whatever a matcher changed would stay changed where it then fails."""
    sequences = [matcher]
    for sequence in sequences:
        for step in sequence.walk()[1:]:
            if not step.is_terminator and not isinstance(step, Matching):
                raise Error("expected operations in the match part to implement MatchOpInterface", step.loc)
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
                raise Error(f"unresolved external symbol {name}")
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
    failure = PartialFailure("actions failed")
    for root in roots:
        for candidate in filter(state.exists, root.walk(children_first=True)[: None if op.restrict_root else -1]):
            if (match := _first_match(rules, [[candidate], *forwarded], state)) is None:
                continue
            (action, arguments), refusals = match, list[Refusal]()
            for output, given in zip(outputs, call(action, arguments, state, refusals)):
                if len(given) != 1 and not op.flatten_results and not refusals:
                    raise Error(
                        f"action @{action.sym_name} has results associated with multiple payload entities, "
                        "but flattening was not requested"
                    )
                output += given
            for refusal in refusals:
                failure.note(f"failed action: {refusal.message}", action.loc)
                failure.note("when applied to this matching payload", candidate.loc)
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
        raise Refusal("expected a Linalg op")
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
            raise Refusal("could not match reduction")
    elif op.passthrough:
        if target.yielded != target.body.args[: len(target.inputs)]:
            raise Refusal("not a passthrough")
    elif op.elementwise:
        if not is_elementwise(target):
            raise Refusal("not elementwise")
    elif op.contraction is None:
        raise Error("unknown body condition")
    elif fault := contraction_fault(target.body, *op.contraction):
        raise Refusal(f"contraction: {fault}")


@interprets(matchers.MatchStructuredClassifyContractionDimsOp)
def classify_contraction(op: matchers.StructuredPredicate, state: State) -> list[Payload]:
    if (roles := infer_contraction_dims(_target(op, state))) is None:
        raise Refusal("could not infer contraction dimensions")
    return list(map(_numbers, roles))


@interprets(matchers.MatchStructuredClassifyConvolutionDimsOp)
def classify_convolution(op: matchers.StructuredPredicate, state: State) -> list[Payload]:
    if (roles := infer_convolution_dims(_target(op, state))) is None:
        raise Refusal("could not infer convolution dimensions")
    return list(map(_numbers, roles))


@interprets(matchers.MatchStructuredDimOp)
def match_dims(op: matchers.MatchStructuredDimOp, state: State) -> list[Payload]:
    target = _target(op, state)
    loops = picked_positions(op.raw_dim_list, op.is_all or op.is_inverted, target.num_loops, target, "dimensions")
    for kind, is_asked in (("parallel", op.parallel), ("reduction", op.reduction)):
        if is_asked and any(target.iterator_types[loop] != kind for loop in loops):
            raise Refusal(f"expects dimension(s) to be {kind}")
    return [_numbers(target.static_loop_ranges[loop] for loop in loops) for _ in op.captured]


@interprets(matchers.MatchStructuredInputOp, matchers.MatchStructuredInitOp)
def match_operands(op: matchers.OperandPredicate, state: State) -> list[Payload]:
    target, captured = _target(op, state), list[Entity]()
    if isinstance(op, matchers.MatchStructuredInputOp):
        role, group, operands, maps = "input", "DPS inputs", target.inputs, target.input_maps
    else:
        role, group, operands, maps = "output(init)", "DPS inits (outputs)", target.outputs, target.output_maps
    for at in picked_positions(op.raw_position_list, op.is_all or op.is_inverted, len(operands), target, group):
        if op.permutation and not maps[at].is_permutation:
            raise Refusal(f"the indexing map for {role} #{at} is not a permutation")
        if op.projected_permutation and not maps[at].is_projected_permutation:
            raise Refusal(f"the indexing map for {role} #{at} is not a projected permutation")
        for handle in op.captured:
            entity = operands[at].op if OPS(handle.type) else operands[at] if VALUES(handle.type) else maps[at]
            if entity is None:
                raise Refusal(f"{role} #{at} is not produced by an operation")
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
        raise Refusal(f"position {op.position} overflows the number of results(ints) of the payload operation")
    result = results[op.position]
    if not (op.any or op.single):
        return [[result]]
    if not result.uses:
        raise Refusal(f"no users of the result #{op.position}")
    if op.single and not result.has_one_use:
        raise Refusal("more than one result user with single user requested")
    return [result.users[-1:]]


@interprets(matchers.MatchStructuredElementalBitwidthOp)
def bitwidth(op: matchers.MatchStructuredElementalBitwidthOp, state: State) -> list[Payload]:
    values = state.values(op.operand_handle)
    if len(values) != 1:
        raise Refusal(f"requires exactly one payload value, but the handle has {len(values)}")
    element = element_type(values[0].type)
    if not isinstance(element, IntegerType | FloatType):
        raise Refusal(f"unsupported type for bitwidth extraction: '{values[0].type}'")
    return [_numbers([element.width])]
