"""Runs the steps that apply patterns and passes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pyopt.define import LoopLike
from pyopt.dialects import transform
from pyopt.dialects.transform.base import parameter_position
from pyopt.ir import ArrayAttr, Attribute, Error, FloatAttr, IntegerAttr, Operation, StringAttr
from pyopt.ir.effects import erase_dead_ops
from pyopt.passes.anchors import require_schedulable
from pyopt.passes.base import UsageError
from pyopt.passes.pipeline import make_pass
from pyopt.rewrite import GreedyOptions, Pattern, Rewriter, apply_greedily
from pyopt.rewrite.rules import CANONICALIZATIONS, RuleSet
from pyopt.script.control import require_outside
from pyopt.script.inert import warn_of_unused_attributes
from pyopt.script.pattern_sets import PATTERN_SETS, provide_pattern_sets
from pyopt.script.state import Payload, State, interprets
from pyopt.transforms.general.cse import eliminate_common_subexpressions
from pyopt.transforms.general.licm import hoist_invariants
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.scf.canonicalization import LOOP_BODY_PATTERNS

Rewrite = Callable[[Any, Rewriter], bool]

provide_pattern_sets({"canonicalization": [], "scf.for_loop_canonicalization": LOOP_BODY_PATTERNS})


class _Tracking(RuleSet[Rewrite]):
    """Patterns after which a handle to a replaced op stands for the new op of the same name in its place."""

    def __init__(self, patterns: Iterable[Pattern], canonicalize: bool, state: State) -> None:
        super().__init__(patterns)
        self.canonicalize, self.state = canonicalize, state
        self.tracking: dict[type[Operation], list[Pattern]] = {}

    def for_class(self, kind: type[Operation]) -> list[Pattern]:
        if kind not in self.tracking:
            rules = super().for_class(kind) + (CANONICALIZATIONS.for_class(kind) if self.canonicalize else [])
            self.tracking[kind] = [rule._replace(function=self._tracked(rule.function)) for rule in rules]
        return self.tracking[kind]

    def _tracked(self, rewrite: Rewrite) -> Rewrite:
        def run(root: Operation, rewriter: Rewriter) -> bool:
            near = [op for op in (root, *(value.op for value in root.operands)) if op and op.parent]
            places = [(op, op.block, op.prev, op.next) for op in near if self.state.is_held(op)]
            if not rewrite(root, rewriter):
                return False
            for op, block, before, after in places:
                new = before.next if before else block.first
                while new is not None and new is not after and new.name != op.name:
                    new = new.next
                if op.parent is None and new is not None and new is not after:
                    self.state.follow(op, new)
            return True

        return run


@contextmanager
def _following_twins(target: Operation, state: State) -> Iterator[None]:
    """Makes a handle to an op that gives way to an equal one, as in CSE, stand for that.

    The op's users tell which it is, since even an erased op remembers its last operands.
    """
    held = list(filter(state.is_held, target.walk()))
    uses = {op: [(user, user.operands.index(each)) for each in op.results for user in each.uses] for op in held}
    yield
    for op in (op for op in held if not state.exists(op)):
        for new in (value.op for user, at in uses[op] for value in user.operands[at : at + 1]):
            if new and new.parent and (new.name, new.attrs, {*new.operands}) == (op.name, op.attrs, {*op.operands}):
                state.follow(op, new)


def _eliminate_duplicates(target: Operation, state: State) -> bool:
    with _following_twins(target, state):
        return eliminate_common_subexpressions(target)


def rewrite_inside(
    target: Operation,
    patterns: Iterable[Pattern],
    state: State,
    canonicalize: bool = False,
    options: GreedyOptions | None = None,
) -> None:
    options = (options or GreedyOptions()).replace_fields(match_upstream=state.manager.settings.match_upstream)
    # Constants gather at the start of an isolated op, which may lie outside any other target.
    options = options.replace_fields(cse_constants=target.is_isolated)
    with _following_twins(target, state):
        has_converged = apply_greedily(target, _Tracking(patterns, canonicalize, state), options)
    if not has_converged:
        raise refuse(target, "greedy pattern application failed")


def _targets(op: transform.TransformOp, state: State) -> list[Operation]:
    targets = state.ops(op.operands[0])
    for target in targets:
        require_outside(op, target)
    return targets


@interprets(transform.ApplyPatternsOp)
def apply_patterns(op: transform.ApplyPatternsOp, state: State) -> None:
    sets = [named for named in op.patterns.walk() if isinstance(named, transform.PatternsOp)]
    for named in sets:
        warn_of_unused_attributes(named)
    patterns = [each for named in sets for each in PATTERN_SETS[named.name](named)]
    canonicalize = any(named.name == "transform.apply_patterns.canonicalization" for named in sets)
    options = GreedyOptions(max_iterations=op.max_iterations, max_rewrites=op.max_num_rewrites)
    for target in _targets(op, state):
        rewrite_inside(target, patterns, state, canonicalize, options)
        while op.apply_cse and _eliminate_duplicates(target, state):
            rewrite_inside(target, patterns, state, canonicalize, options)


@interprets(transform.ApplyCommonSubexpressionEliminationOp)
def apply_cse(op: transform.ApplyCommonSubexpressionEliminationOp, state: State) -> None:
    for target in _targets(op, state):
        _eliminate_duplicates(target, state)


@interprets(transform.ApplyDeadCodeEliminationOp)
def apply_dce(op: transform.ApplyDeadCodeEliminationOp, state: State) -> None:
    for target in _targets(op, state):
        erase_dead_ops(target)


@interprets(transform.ApplyLoopInvariantCodeMotionOp)
def apply_licm(op: transform.ApplyLoopInvariantCodeMotionOp, state: State) -> None:
    for loop in state.targets(op.target, LoopLike, "a loop"):
        hoist_invariants(loop)


def _spell_option(value: Attribute, parameters: Sequence[Sequence[Attribute]]) -> str:
    at = parameter_position(value)
    items = parameters[at] if at is not None and at < len(parameters) else None
    if items is not None or isinstance(value, ArrayAttr):
        return ",".join(
            _spell_option(item, ()) for item in (value.items if isinstance(value, ArrayAttr) else items or ())
        )
    if isinstance(value, IntegerAttr | FloatAttr):
        return str(value).partition(" ")[0]
    return value.text if isinstance(value, StringAttr) else str(value)


@interprets(transform.ApplyRegisteredPassOp)
def apply_pass(op: transform.ApplyRegisteredPassOp, state: State) -> list[Payload]:
    parameters = [state.params(handle) for handle in op.dynamic_options]
    options = " ".join(f"{key}={{{_spell_option(value, parameters)}}}" for key, value in op.options.entries)
    targets = _targets(op, state)
    try:
        step = make_pass(op.pass_name, options)
        for target in targets:
            require_schedulable(type(target), [step])
    except UsageError as error:
        raise Error(str(error)) from None
    for target in targets:
        if not target.is_isolated:
            raise refuse(target, "pass pipeline failed: a pass runs only on an op that is isolated from above")
        state.manager.run(target, [step])
    return [targets]
