"""Runs the steps that run other steps."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from pyopt.dialects import transform
from pyopt.ir import Error, Operation
from pyopt.script.state import Payload, State, interprets
from pyopt.transforms.linalg.refusal import Refusal

_MAX_DEPTH = 50


def call(
    sequence: transform.NamedSequenceOp,
    arguments: Sequence[Payload],
    state: State,
    suppressed: list[Refusal] | None = None,
) -> list[Payload]:
    if sequence.is_declaration:
        raise Error(f"unresolved external named sequence @{sequence.sym_name}", sequence.loc)
    if sequence in state.running or len(state.running) > _MAX_DEPTH:
        raise Error("recursion not allowed in named sequences, nor nesting this deep", sequence.loc)
    state.running.append(sequence)
    try:
        return state.run_block(sequence.entry, arguments, suppressed)
    finally:
        state.running.pop()


def joined(rounds: Iterable[Sequence[Payload]]) -> list[Payload]:
    """For each result, its payload from all rounds."""
    return [[entity for payload in payloads for entity in payload] for payloads in zip(*rounds)]


@interprets(transform.IncludeOp)
def include(op: transform.IncludeOp, state: State) -> list[Payload]:
    arguments = [state[handle] for handle in op.handles]
    callee = op.sequence_named(op.target, state.symbols)
    return call(callee, arguments, state, [] if op.failure_propagation_mode == "suppress" else None)


@interprets(transform.SequenceOp)
def sequence(op: transform.SequenceOp, state: State) -> list[Payload]:
    arguments = [state[handle] for handle in op.operands]
    return state.run_block(op.body, arguments, [] if op.failure_propagation_mode == "suppress" else None)


@interprets(transform.ForeachOp)
def foreach(op: transform.ForeachOp, state: State) -> list[Payload]:
    payloads = [state[handle] for handle in op.targets]
    if not op.with_zip_shortest and len(set(map(len, payloads))) > 1:
        raise Refusal(f"expected payloads of one size, but found {', '.join(str(len(each)) for each in payloads)}")
    rounds = []
    for entities in zip(*payloads):
        if not all(map(state.exists, entities)):
            raise Error("an earlier trip has erased the payload of this one")
        rounds.append(state.run_block(op.body, [[entity] for entity in entities]))
    return joined(rounds)


@interprets(transform.CollectMatchingOp)
def collect_matching(op: transform.CollectMatchingOp, state: State) -> list[Payload]:
    matcher, rounds = op.sequence_named(op.matcher, state.symbols), []
    for root in state.ops(op.root):
        for candidate in root.walk(children_first=True):
            with suppress(Refusal):
                rounds.append(call(matcher, [[candidate]], state))
    return joined(rounds)


def require_outside(step: Operation, target: Operation) -> None:
    if target.contains(step):
        error = Error("cannot apply transform to itself (or one of its ancestors)", step.loc)
        raise error.note("target payload op", target.loc)


@interprets(transform.AlternativesOp)
def alternatives(op: transform.AlternativesOp, state: State) -> list[Payload]:
    originals = state.ops(op.scope) if op.scope else [state.root]
    for original in originals:
        require_outside(op, original)
        if not original.is_isolated or original.parent is None:
            raise Error("only nested ops that are isolated from above can be the scope of alternatives")
    for region in op.alternatives:
        copies = [state.rewriter.move_to(original).clone(original) for original in originals]
        try:
            results = state.run_block(region.entry, [copies])
        except Refusal:
            for copy in copies:
                copy.erase()
        else:
            for original in originals:
                original.erase()
            return results
    raise Refusal("all alternatives failed")


Rounds = Iterable[Sequence[Operation | None]]


def by_result(rounds: Rounds) -> list[Payload]:
    """From what each target gave: an op, or none, for each result."""
    return joined([[op] if op else [] for op in ops] for ops in rounds)
