"""What holds for the tensors of one function whichever operands get copies. MLIR: AnalysisState."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pyopt.analysis.control_flow import runs_one_region
from pyopt.analysis.timeline import Timeline
from pyopt.define import AsksShape
from pyopt.dialects import scf
from pyopt.ir import Operation, Value, is_tensor
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.known import KnownOps
from pyopt.transforms.bufferize.model import is_blank, model_of
from pyopt.transforms.bufferize.sharing import Alias, Sharing, Use, anything, tensor_uses

_MOST_DEFINITIONS = 32
"""A choice among more counts as a definition itself, which keeps a long chain of choices linear."""


def own_tensors(op: Operation) -> list[Value]:
    """Those among its results and the arguments of its blocks."""
    arguments = (arg for region in op.regions for block in region.blocks for arg in block.args)
    return [value for value in (*op.results, *arguments) if is_tensor(value.type)]


class TensorGraph:
    def __init__(self, root: Operation, conventions: Conventions, is_known: KnownOps) -> None:
        self.root, self.conventions, self.is_known = root, conventions, is_known
        self.timeline = Timeline(root)
        self.ops: list[Operation] = []
        """Those with tensors, each after the ops inside it."""
        self.sharing: dict[Operation, Sharing] = {}
        self.values: list[Value] = []
        self.aliases_from: dict[Use, list[Alias]] = defaultdict(list)
        self.aliases_to: dict[Value, list[Alias]] = defaultdict(list)
        self.reading: dict[Value, list[Use]] = defaultdict(list)
        """For each tensor, the uses that need its elements."""
        self._reads: set[Use] = set()
        self._read_via: dict[Value, list[Use]] = defaultdict(list)
        self._origins: dict[Value, Sequence[Value]] = {}
        for op in root.walk(children_first=True):
            if op in self.timeline.end and (op is root or not op.is_isolated):
                self._add(op)
        for value in sorted(self.values, key=self.time_of):
            self._origins[value] = self._find_origins(value)

    def _add(self, op: Operation) -> None:
        uses, values = tensor_uses(op), own_tensors(op)
        if not uses and not values:
            return
        model = model_of(op)
        if not self.is_known(op):
            # A later run may turn an op that has a model into a view, which must not see the writes of this one.
            sharing = anything(op, exposes=model is not None)
        else:
            sharing = model.sharing(op, self.conventions) if model else Sharing()
        self.ops.append(op)
        self.sharing[op] = sharing
        self.values += [value for value in values if value.op or value.block in self.timeline.scopes]
        for alias in sharing.aliases:
            if alias.operand.op in self.timeline.end:
                self.aliases_from[alias.operand].append(alias)
                self.aliases_to[alias.value].append(alias)
        for use in uses:
            if (via := sharing.read_via.get(use.at)) is not None and not self.is_read(via):
                self._read_via[via].append(use)
            elif use.at not in sharing.unread and not self._ignores(use):
                self._mark_read(use)

    def _ignores(self, use: Use) -> bool:
        model = model_of(use.op) if self.is_known(use.op) else None
        return model is not None and (isinstance(use.op, AsksShape) or model.ignores(*use))

    def _mark_read(self, first: Use) -> None:
        pending = [first]
        while pending:
            use = pending.pop()
            self._reads.add(use)
            self.reading[use.value].append(use)
            pending += self._read_via.pop(use.value, ())

    def reads(self, use: Use) -> bool:
        return use in self._reads

    def is_read(self, value: Value) -> bool:
        return bool(self.reading.get(value))

    def writes(self, use: Use) -> bool:
        return use.at in self.sharing[use.op].written

    def is_writable(self, value: Value) -> bool:
        owner = value.op or (value.block.parent_op if value.block else None)
        if owner not in self.sharing or value in self.sharing[owner].read_only:
            return False
        return value.op is not None or value.block is None or all(map(self.is_known, value.block.uses))

    # Definitions

    def time_of(self, value: Value) -> int:
        if value.op is not None:
            return self.timeline.end.get(value.op, 0)
        return self.timeline.start.get(value.block.first, 0) if value.block and value.block.first else 0

    def origins(self, value: Value) -> Sequence[Value]:
        """Going back through views and choices: the values that are written, and the blank ones."""
        return self._origins.get(value, (value,))

    def definitions(self, value: Value) -> list[Value]:
        """The last writes of a tensor's elements. With none, they are unspecified. MLIR: findDefinitions."""
        return [origin for origin in self.origins(value) if not self._is_blank(origin)]

    def _is_blank(self, value: Value) -> bool:
        return value.op is not None and self.is_known(value.op) and is_blank(value)

    def _find_origins(self, value: Value) -> Sequence[Value]:
        op, aliases = value.op, self.aliases_to.get(value, ())
        is_handed_on = (alias.is_equivalent or alias.is_definite for alias in aliases)
        if op is None or not aliases or not all(is_handed_on) or any(self.writes(each.operand) for each in aliases):
            return (value,)
        found = {origin: None for alias in aliases for origin in self.origins(alias.operand.value)}
        start = self.timeline.start[op]
        if len(found) > _MOST_DEFINITIONS or any(
            self.time_of(each) > start and not self._is_blank(each) for each in found
        ):
            return (value,)
        return tuple(found)

    # Regions

    def repeats(self, op: Operation) -> bool:
        """Whether its regions may run more than once. MLIR: isRepetitiveRegion."""
        model = model_of(op) if self.is_known(op) else None
        return not (runs_one_region(op) or isinstance(op, scf.InParallelOp) or (model and model.runs_once(op)))
