"""The base of the loop passes, and how one says why it leaves a loop alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pyopt.analysis.alias import AliasAnalysis
from pyopt.analysis.polyhedral.dependences import Dependence, are_comparable
from pyopt.analysis.polyhedral.scope import Access
from pyopt.analysis.polyhedral.solver import UndecidedError
from pyopt.define import Range
from pyopt.dialects.affine import AffineApplyOp
from pyopt.dialects.affine.compose import canonical
from pyopt.dialects.affine.roles import DIMENSION, Roles
from pyopt.ir import WRITE, Operation, Value
from pyopt.ir.diagnostics import Diagnostic, emit
from pyopt.passes.base import Pass
from pyopt.transforms.loops import models  # noqa: F401 (they describe ops to the analysis)

_LEFT_ALONE = "leaves this loop alone"


class Obstacle(Diagnostic):
    """Why a transformation is not made. It is raised before anything has changed."""

    def __init__(self, reason: str, culprit: Operation | None = None) -> None:
        super().__init__(reason)
        if culprit is not None:
            self.note("because of this op", culprit.loc)


class TooLarge(Obstacle):
    """A limit of pyopt's, and no fault of the loop. So it gets a warning."""


def _noun(access: Access) -> str:
    return "write" if access.kind == WRITE else "read"


def _spell_range(limits: Range) -> str:
    low, high = ("" if limit is None else str(limit) for limit in limits)
    return (low or "*") if low == high else f"{low}..{high}"


def broken(dependence: Dependence, consequence: str) -> Obstacle:
    """The obstacle of a dependence. `consequence` ends the sentence, as in "which tiling would reverse"."""
    source, target = dependence.source, dependence.target
    verb = "depends" if source.is_exact and target.is_exact and are_comparable(source, target) else "may depend"
    distance = f" at distance ({', '.join(map(_spell_range, dependence.distance))})" if dependence.depth else ""
    obstacle = Obstacle(f"a {_noun(target)} {verb} on a {_noun(source)}{distance}, {consequence}")
    obstacle.note(f"the {_noun(source)} that comes first", source.op.loc)
    obstacle.note(f"the {_noun(target)} that must come later", target.op.loc)
    if isinstance(source.memory, Value) and isinstance(target.memory, Value) and source.memory is not target.memory:
        obstacle.note("their memrefs may overlap", target.op.loc)
    return obstacle


@contextmanager
def deciding() -> Iterator[None]:
    """Makes an obstacle of a question that is too large."""
    try:
        yield
    except UndecidedError:
        raise Obstacle("its dependences are too many or too hard to work out") from None


def aliases_in(op: Operation) -> AliasAnalysis:
    """As MLIR's loop passes do, it takes distinct arguments of a function not to overlap."""
    return AliasAnalysis(op, distinct_arguments=True)


class LoopPass(Pass):
    """Works on one function at a time."""

    explains_loops = True

    def run(self, op: Operation) -> None:
        for each in op.walk():
            if each is op or each.is_isolated:
                self.aliases = aliases_in(each)
                self.run_on(each)
                settle_roles(each)

    def run_on(self, function: Operation) -> None:
        """Changes the ops that `own_ops` gives."""
        raise NotImplementedError

    @contextmanager
    def attempt(self, loop: Operation, outcome: str = _LEFT_ALONE) -> Iterator[None]:
        """Goes on after an obstacle, and with `--explain-loops` tells of it."""
        try:
            with deciding():
                yield
        except Obstacle as obstacle:
            self.explain(loop, obstacle, outcome)

    def explain(self, loop: Operation, obstacle: Obstacle, outcome: str = _LEFT_ALONE) -> None:
        severity = "warning" if isinstance(obstacle, TooLarge) else "remark"
        if self.settings.explain_loops or severity == "warning":
            remark = Diagnostic(f"-{self.name} {outcome}: {obstacle.message}", loop.loc, severity)
            remark.notes = obstacle.notes
            emit(remark)


def own_ops(function: Operation, children_first: bool = False) -> list[Operation]:
    """The ops inside, without those in another function or module."""
    found: list[Operation] = []
    for op in (op for region in function.regions for block in region.blocks for op in block):
        if op.is_isolated:
            continue
        ops = op.walk(children_first)
        foreign = {inner for each in ops if each.is_isolated for inner in each.walk()}
        found += [each for each in ops if each not in foreign] if foreign else ops
    return found


def settle_roles(function: Operation) -> None:
    """A symbol of an `affine.apply` may be any value but a dimension, and a counter may have taken its place."""
    roles = Roles()
    for op in own_ops(function):
        if isinstance(op, AffineApplyOp) and DIMENSION in map(roles, op.applied.symbols):
            op.map, op.map_operands = canonical(op.applied, roles)
