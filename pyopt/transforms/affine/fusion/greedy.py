"""Chooses which nests to fuse, and how deep. MLIR: GreedyFusion."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice

from pyopt.analysis.polyhedral.dependences import carried_dependence, dependences
from pyopt.analysis.polyhedral.scope import MOST_LOOPS, Access, Scope
from pyopt.analysis.polyhedral.solver import UndecidedError
from pyopt.define import LoopLike
from pyopt.dialects import memref
from pyopt.dialects.affine import AffineForOp
from pyopt.ir import READ, WRITE, Block, Operation, Value
from pyopt.ir.dominance import Dominance
from pyopt.passes.base import Option
from pyopt.rewrite import Rewriter
from pyopt.transforms.affine.fusion.cost import added_cost, cost_of, runs_of
from pyopt.transforms.affine.fusion.graph import Graph, Node
from pyopt.transforms.affine.fusion.interchange import sink_sequential_loops
from pyopt.transforms.affine.fusion.legality import Fusion
from pyopt.transforms.affine.fusion.private import FastMemory, privatize
from pyopt.transforms.affine.fusion.slices import Slice, insert_slice, loops_around, slice_for
from pyopt.transforms.loops.base import LoopPass, Obstacle, broken, deciding, own_ops
from pyopt.transforms.loops.footprint import element_bytes

_MOST_SIBLINGS = 64
"""That are tried for one memref of one nest."""
_SMALL_NEST = 100
"""In ops."""


class LoopFusion(LoopPass, name="affine-loop-fusion"):
    """Fuse affine loop nests that produce and consume a buffer, or that read the same one."""

    compute_tolerance = Option(0.3, "The share of more work that fusing may cost", least=0)
    fast_mem_space = Option(-1, "The memory space for small private buffers; -1 for none", least=-1)
    local_buf_threshold = Option(0, "The size up to which a private buffer goes there, in KiB", least=0)
    maximal = Option(False, "Fuse as deep as is legal, whatever it costs")
    mode = Option("greedy", "Which kinds of nests to fuse", choices=("greedy", "producer", "sibling"))

    def run_on(self, function: Operation) -> None:
        for op in (*own_ops(function, children_first=True), function):
            for block in (block for region in op.regions for block in region.blocks):
                if sum(isinstance(each, AffineForOp) for each in block) > 1:
                    with self.attempt(op):
                        _Greedy(self, block).run()


def _hosts(target: Node, accesses: Iterable[Access]) -> list[AffineForOp]:
    """The loops around all the accesses, the outermost first."""
    paths = [loops_around(access.op, target.op) for access in accesses]
    return [loops[0] for loops in zip(*paths) if len(set(loops)) == 1]


def _distinct(accesses: Iterable[Access]) -> list[Access]:
    """One of each that are in the same loops and have the same subscripts."""
    return list({(each.memory, each.domain, each.element): each for each in accesses}.values())


class _Greedy:
    def __init__(self, options: LoopFusion, block: Block) -> None:
        self.options, self.scope = options, Scope(block, options.aliases)
        self.graph = Graph(self.scope)
        self.costs: dict[Node, int | None] = {}
        self.obstacles: dict[Node, dict[Node, Obstacle]] = {}
        self.fused: set[Node] = set()
        self.sunk: set[Node] = set()
        self.to_free: dict[Value, None] = {}
        self.copied: set[tuple[Node, Node]] = set()
        self.spare_ops = 1000 + len(block.walk())
        """How many more may be copied out of large nests, and of those that stay. This keeps the work linear."""

    def run(self) -> None:
        mode, nests = (
            self.options.mode,
            [node for node in self.graph.nodes.values() if isinstance(node.op, AffineForOp)],
        )
        idle = {op for op in self.graph.block if op.is_unused}
        for phase in {"greedy": ("alone", "siblings", "all"), "producer": ("all",), "sibling": ("siblings",)}[mode]:
            # From the last, so that a growing nest is the destination, which is neither copied nor analysed whole.
            for target in reversed(nests):
                if target.is_fusible and phase == "siblings":
                    self.fuse_siblings(target)
                elif target.is_fusible:
                    self.fuse_producers(target, only_consumer=phase == "alone")
        for op in self.graph.block:
            if isinstance(op, memref.AllocOp) and op.is_unused and op not in idle:
                op.erase()
        self.free_private_buffers()
        self.explain(nests)

    def free_private_buffers(self) -> None:
        """MLIR frees none. In a loop, that would leak in every trip."""
        block = self.graph.block
        if block.parent_op and any(isinstance(op, LoopLike) for op in (block.parent_op, *block.parent_op.ancestors())):
            for buffer in self.to_free:
                if buffer.uses:
                    Rewriter(block.terminator).insert(memref.DeallocOp(buffer))

    def explain(self, nests: Sequence[Node]) -> None:
        involved = {node for target, sources in self.obstacles.items() for node in (target, *sources)} | self.fused
        for target in nests:
            for source, obstacle in self.obstacles.get(target, {}).items():
                if source.op.parent is not None and target.op.parent is not None:
                    obstacle.note("the other nest", source.op.loc)
                    self.options.explain(target.op, obstacle, "does not fuse another nest into this loop")
            if target not in involved:
                reason = "no nest beside it produces or reads what it reads"
                self.options.explain(target.op, Obstacle("it carries values" if target.op.results else reason))

    @contextmanager
    def attempt(self, source: Node, target: Node) -> Iterator[None]:
        try:
            with deciding():
                yield
            self.obstacles.get(target, {}).pop(source, None)
        except Obstacle as obstacle:
            self.obstacles.setdefault(target, {}).setdefault(source, obstacle)

    def cost(self, node: Node) -> int | None:
        if node not in self.costs:
            self.costs[node] = cost_of([node.op])
        return self.costs[node]

    # Producers

    def fuse_producers(self, target: Node, only_consumer: bool) -> None:
        """With `only_consumer`, those on whose buffers no other op depends."""
        graph = self.graph
        with suppress(UndecidedError):
            if target not in self.sunk and sink_sequential_loops(target.loop, self.scope):
                graph.drop_all(target)
                graph.add(target, target.op.walk())
        self.sunk.add(target)
        near = {node for buffer in target.loads for node, _ in graph.users(buffer, [WRITE])}
        while near:
            candidates = graph.in_order(node for node in near if node.is_fusible and node is not target)
            near = set()
            for source in reversed(candidates):
                buffers = [buffer for buffer in source.stores if buffer in target.loads]
                if not buffers or (source, target) in self.copied or not source.op.is_before(target.op):
                    continue
                with self.attempt(source, target):
                    if source.size > max(self.spare_ops, _SMALL_NEST):
                        raise Obstacle("the other nest is large, and too much has been copied already")
                    if only_consumer and any(len(graph.dependents(source, each)) > 1 for each in buffers):
                        continue
                    affected = graph.neighbours(source)
                    if self._fuse_producer(source, target, buffers):
                        near |= affected

    def _fuse_producer(self, source: Node, target: Node, buffers: Sequence[Value]) -> bool:
        graph = self.graph
        stores = [access for each in source.stores.values() for access in each.values()]
        used = [x for each in buffers for group in (target.loads, target.stores) for x in group.get(each, {}).values()]
        if not any(graph.conflict(source, target, memory) for memory in {access.memory for access in used}):
            return False
        point = graph.meeting_point(source, target)
        hosts = self._without_carriers(_hosts(target, used), used)
        store_ops = {access.op for access in stores}
        pairs = [pair for pair in graph.pairs(source, target) if pair[0].op in store_ops]
        is_needed = any(
            not graph.is_local(memory) or any(node is not target for node in graph.dependents(source, memory))
            for memory, kind in source.accesses
            if kind == WRITE
        )
        fusion = self._choose(source, target, hosts, pairs, may_drop=not is_needed, may_keep=True)
        private = [buffer for buffer in buffers if self._may_privatize(fusion, buffer)]
        self._fuse(fusion, point)
        fast = FastMemory(self.options.fast_mem_space, 1024 * self.options.local_buf_threshold)
        for buffer in private:
            was_leaked = graph.is_local(buffer) and isinstance(buffer.op, memref.AllocOp)
            if (new := privatize(graph, target, fusion.slice.host, buffer, fast)) and (
                buffer in self.to_free or not was_leaked
            ):
                self.to_free[new] = None
        return True

    def _without_carriers(self, hosts: list[AffineForOp], used: Sequence[Access]) -> list[AffineForOp]:
        """A slice goes outside any loop that carries a dependence among the consumer's own accesses."""
        for each in dependences(self.scope, used):
            for depth in range(len(hosts)):
                if carried := each.carried_by(depth):
                    if not depth:
                        raise broken(carried, "so no slice can go inside its outermost loop")
                    hosts = hosts[:depth]
                    break
        return hosts

    def _may_privatize(self, fusion: Fusion, buffer: Value) -> bool:
        graph, source, target = self.graph, fusion.source, fusion.target
        if element_bytes(buffer.memref_type.element) is None:
            return False
        if not graph.is_local(buffer) and (not fusion.keeps_source or buffer in target.stores):
            return False
        if buffer in target.stores or not fusion.keeps_source:
            if graph.is_read_after(buffer, source, target):
                return False
        elif graph.dependents(target, buffer):
            return False
        if buffer in source.loads and graph.dependents(source, buffer, later=False):
            return False
        return fusion.keeps_source or all(node is target for node in graph.dependents(source, buffer))

    # Siblings

    def fuse_siblings(self, target: Node) -> None:
        graph, tried = self.graph, {target}
        pending = deque(sorted(target.loads, key=lambda each: each.index if each.op is None else 1 << 30))
        while pending:
            buffer = pending.popleft()
            readers = graph.in_order(node for node, _ in graph.users(buffer, [READ]) if node not in tried)
            for source in islice(readers if buffer.op else reversed(readers), _MOST_SIBLINGS):
                if source.is_fusible and len(source.loads.get(buffer, ())) == 1 and len(source.stores) < 2:
                    tried.add(source)
                    with self.attempt(source, target):
                        loaded = list(source.loads)
                        if self._fuse_sibling(source, target, buffer):
                            pending += loaded

    def _fuse_sibling(self, source: Node, target: Node, buffer: Value) -> bool:
        graph = self.graph
        if graph.conflict(source, target):
            return False
        if any(each in source.stores and graph.dependents(source, each, later=False) for each in source.loads):
            raise Obstacle("the other nest updates a buffer that an earlier op uses")
        point = graph.meeting_point(*graph.in_order([source, target]))
        (load,), used = source.loads[buffer].values(), _distinct(target.loads[buffer].values())
        whole = [
            each
            for each in loops_around(load.op, source.op)
            if each.results or carried_dependence(each, self.scope.aliases)
        ]
        pairs = [(load, each) for each in used]
        self._fuse(self._choose(source, target, _hosts(target, used), pairs, whole=whole), point)
        return True

    # Both

    def _choose(
        self,
        source: Node,
        target: Node,
        hosts: Sequence[AffineForOp],
        pairs: Sequence[tuple[Access, Access]],
        whole: Collection[AffineForOp] = (),
        may_drop: bool = False,
        may_keep: bool = False,
    ) -> Fusion:
        """The deepest that pays and is legal. Runs in no slice may be dropped, or the source kept for them."""
        if source.has_conditional or target.has_conditional:
            raise Obstacle("as in MLIR, nests with an 'affine.if' are not fused")
        accesses = source.all_accesses()
        domains = list({access.domain: None for access in accesses})
        obstacles: list[Obstacle] = []
        for host in reversed(hosts):
            try:
                with deciding():
                    inside = [pair for pair in pairs if host.contains(pair[1].op)]
                    found = slice_for(self.scope, source.loop, host, inside, whole)
                    if found.trips.depth + max((each.depth for each in domains), default=0) > MOST_LOOPS:
                        raise UndecidedError
                    self._require_profit(found, source, target, accesses)
                    is_maximal = found.is_maximal([self.scope.domain(source.loop.body), *domains])
                    if not (is_maximal or may_keep):
                        raise Obstacle("the other nest has trips that this one does not need")
                    fusion = Fusion(self.graph, source, target, found, not (is_maximal or may_drop))
                    if fusion.keeps_source and source.size > self.spare_ops:
                        raise Obstacle("the other nest would have to stay, and too much has been copied already")
                    fusion.require_legal(is_maximal and not found.repeats(domains))
                    return fusion
            except Obstacle as obstacle:
                obstacles.append(obstacle)
        raise obstacles[0] if obstacles else Obstacle("no loop is around all the accesses to the shared buffer")

    def _require_profit(self, found: Slice, source: Node, target: Node, accesses: Sequence[Access]) -> None:
        """A slice needs less memory the deeper it goes, so the deepest that is cheap enough is the best."""
        if self.options.maximal:
            return
        own, other = self.cost(source), self.cost(target)
        if own is None or other is None or (added := added_cost(found, source, target)) is None:
            raise Obstacle("the cost model needs constant numbers of trips; 'maximal' does without it")
        if any(element_bytes(each.memref_type.element) is None for each in source.stores):
            raise Obstacle("the cost model needs the sizes of the elements; 'maximal' does without it")
        if (more := added - own) <= 0:
            return
        share, tolerance = more / max(own + other, 1), self.options.compute_tolerance
        if share > tolerance:
            raise Obstacle(f"it would take {share:.0%} more work, and 'compute-tolerance' allows {tolerance:.0%}")
        for each in dependences(self.scope, accesses):
            for depth in range(each.depth):
                if each.source.kind != each.target.kind and (carried := each.carried_by(depth)):
                    raise broken(carried, "so trips of the other nest are not repeated")

    def _fuse(self, fusion: Fusion, point: Operation) -> None:
        graph, source, target, host = self.graph, fusion.source, fusion.target, fusion.slice.host
        inputs = (value for value in fusion.slice.starts().operands if not target.op.defines(value))
        if not all(Dominance().is_available(value, point) for value in inputs):
            raise Obstacle("the bounds of the slice depend on a value that is defined between the two nests")
        ops = insert_slice(fusion.slice, Rewriter())
        if (cost := self.costs.get(target)) is not None:
            added = cost_of(ops)
            self.costs[target] = None if added is None else cost + added * runs_of(host.body.terminator, target.op)
        graph.add(target, (inner for op in ops for inner in op.walk()))
        if point is not target.op:
            target.op.move_before(point)
        self.fused |= {source, target}
        self.sunk.discard(target)
        self.spare_ops -= source.size if fusion.keeps_source or source.size > _SMALL_NEST else 0
        if fusion.keeps_source:
            self.copied.add((source, target))
        else:
            graph.drop_all(source)
            source.op.erase()
