"""`-buffer-deallocation-simplification`: settles at compile time what a dealloc would compare at run time."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cache

from pyopt.analysis.alias import AliasAnalysis
from pyopt.dialects import arith, memref
from pyopt.dialects.bufferization import DeallocOp
from pyopt.ir import ALLOCATE, Operation, Value, i1
from pyopt.passes.base import Pass
from pyopt.rewrite import GreedyOptions, Rewriter, apply_greedily
from pyopt.rewrite.rules import CANONICALIZATIONS, patterns


class Allocations:
    """Which memrefs of one function may be views of the same allocation. MLIR: BufferOriginAnalysis."""

    def __init__(self, scope: Operation) -> None:
        aliases = AliasAnalysis(scope)
        self.labels, self.labels_near = cache(aliases.labels), cache(aliases.labels_near)


class BufferList:
    """Some memrefs, filed so that finding those that may share an allocation with another looks at no others."""

    def __init__(self, buffers: Sequence[Value], allocations: Allocations) -> None:
        self._roots = [memref.underlying(buffer) for buffer in buffers]
        self._allocations = allocations
        self._by_label: dict[Hashable, list[int]] = {}
        for at, root in enumerate(self._roots):
            for label in allocations.labels(root):
                self._by_label.setdefault(label, []).append(at)

    def near(self, buffer: Value) -> Iterator[int]:
        """Their positions, in no order and perhaps more than once."""
        root = memref.underlying(buffer)
        for label in self._allocations.labels_near(root):
            for at in self._by_label.get(label, ()):
                if not (_is_newer(root, self._roots[at]) or _is_newer(self._roots[at], root)):
                    yield at

    def meets(self, buffer: Value, apart_from: int | None = None) -> bool:
        return any(at != apart_from for at in self.near(buffer))

    def is_view_of(self, at: int, buffer: Value) -> bool:
        return self._roots[at] is memref.underlying(buffer)


def _is_newer(buffer: Value, other: Value) -> bool:
    """An allocation is none of the arguments of its block, even where a loop hands it to one for the next trip."""
    op = buffer.op
    is_after = op is not None and other.op is None and other.block is op.parent
    return is_after and op is not None and (ALLOCATE, buffer) in (op.effects() or ())


def _keep(op: DeallocOp, positions: Sequence[int]) -> bool:
    buffers, conditions = op.memrefs, op.conditions
    op.memrefs, op.conditions = [buffers[at] for at in positions], [conditions[at] for at in positions]
    return len(positions) < len(buffers)


class _Simplifier:
    def __init__(self) -> None:
        self._allocations = cache(Allocations)

    def _index(self, op: Operation, buffers: Sequence[Value]) -> BufferList:
        scope = next((outer for outer in op.ancestors() if outer.is_isolated), op)
        return BufferList(buffers, self._allocations(scope))

    def drop_surely_retained(self, op: DeallocOp, rewriter: Rewriter) -> bool:
        """r = dealloc (m, n) if (c, d) retain (view(m)) -> r = (dealloc (n) if (d) retain (view(m))) or c"""
        retained, kept = self._index(op, op.retained), []
        for number, (buffer, condition) in enumerate(zip(op.memrefs, op.conditions)):
            if not retained.meets(buffer) or not all(retained.is_view_of(at, buffer) for at in retained.near(buffer)):
                kept.append(number)
                continue
            for result in (op.results[at] for at in sorted(set(retained.near(buffer)))):
                either = rewriter.move_after(op)(arith.OrIOp(result, condition))
                rewriter.replace_uses(result, either, lambda user: user is not either.op)  # noqa: B023
        return _keep(op, kept)

    def drop_unrelated_retained(self, op: DeallocOp, rewriter: Rewriter) -> bool:
        """dealloc (m) if (c) retain (n) -> dealloc (m) if (c), and false, when m and n are distinct."""
        freed, retained = self._index(op, op.memrefs), op.retained
        related = [at for at, buffer in enumerate(retained) if freed.meets(buffer)]
        if len(related) == len(retained):
            return False
        false = arith.constant(rewriter, 0, i1)
        new = rewriter.insert(DeallocOp(op.memrefs, op.conditions, [retained[at] for at in related]))
        flags = dict(zip(related, new.results))
        return rewriter.replace(op, [flags.get(at, false) for at in range(len(retained))])

    def split_off_unrelated(self, op: DeallocOp, rewriter: Rewriter) -> bool:
        """dealloc (m, n) -> dealloc (m); dealloc (n), when m is distinct from all others."""
        buffers, conditions, retained = op.memrefs, op.conditions, op.retained
        freed, spared = self._index(op, buffers), self._index(op, retained)
        alone = {at: None for at, buffer in enumerate(buffers) if not freed.meets(buffer, apart_from=at)}
        if len(buffers) < 2 or not alone:
            return False
        parts: list[tuple[int, Value]] = []
        for at in alone:
            near = sorted(set(spared.near(buffers[at])))
            part = rewriter.insert(DeallocOp([buffers[at]], [conditions[at]], [retained[each] for each in near]))
            parts += zip(near, part.results)
        rest = [at for at in range(len(buffers)) if at not in alone]
        remainder = DeallocOp([buffers[at] for at in rest], [conditions[at] for at in rest], retained)
        flags = list(rewriter.insert(remainder).results)
        for at, flag in parts:
            flags[at] = rewriter(arith.OrIOp(flags[at], flag))
        return rewriter.replace(op, flags)

    def settle_surely_owned(self, op: DeallocOp, rewriter: Rewriter) -> bool:
        """dealloc (m, n) if (true, d) retain (view(m)) -> dealloc (n) if (d) retain (view(m)), and true.

        That must settle every result, since m no longer tells the others that it is owned.
        """
        pairs = [(memref.underlying(buffer), condition) for buffer, condition in zip(op.memrefs, op.conditions)]
        owned = {root: condition for root, condition in pairs if condition.constant_int}
        roots = [memref.underlying(buffer) for buffer in op.retained]
        if not roots or not all(root in owned for root in roots):
            return False
        for result, root in zip(op.results, roots):
            rewriter.replace_uses(result, owned[root])
        spared = set(roots)
        return _keep(op, [at for at, (root, flag) in enumerate(pairs) if not (root in spared and flag.constant_int)])


class BufferDeallocationSimplification(Pass, name="buffer-deallocation-simplification"):
    """Split and shrink each bufferization.dealloc by what is known about aliasing, so that it compares less."""

    def run(self, op: Operation) -> None:
        own = _Simplifier()
        steps = own.drop_surely_retained, own.drop_unrelated_retained, own.split_off_unrelated, own.settle_surely_owned
        rules = [*patterns(DeallocOp, *steps), *CANONICALIZATIONS.for_class(DeallocOp)]
        # Merging blocks would make new memrefs, about which the analysis knows nothing.
        apply_greedily(op, rules, GreedyOptions(region_simplify="normal"))
