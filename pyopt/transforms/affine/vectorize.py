"""Chooses the affine loops to turn into vectors. `widening.py` rewrites them."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects.affine import AffineForOp
from pyopt.ir import Operation
from pyopt.passes.base import Option
from pyopt.transforms.affine.parallelize import require_independent_trips
from pyopt.transforms.affine.widening import Widening, varying_dim
from pyopt.transforms.loops.base import LoopPass, Obstacle, deciding, own_ops
from pyopt.transforms.loops.footprint import AffineAccess
from pyopt.transforms.loops.reductions import reductions_of

_MOST_DIMS = 3


class SuperVectorize(LoopPass, name="affine-super-vectorize"):
    """Turn parallel affine loops into steps over vectors of a given shape, with vector transfers."""

    rounds_differently = True

    virtual_vector_size = Option((), "The shape of the vectors: one size for each loop, up to 3", item=int, least=1)
    test_fastest_varying = Option((), "The dimension that each loop must run along, counted from the last", item=int)
    vectorize_reductions = Option(False, "Also take loops that carry sums, products and the like")

    def run(self, op: Operation) -> None:
        rank = len(self.virtual_vector_size)
        if not 1 <= rank <= _MOST_DIMS:
            self.warn(op, f"-{self.name} does nothing without 1 to {_MOST_DIMS} sizes as 'virtual-vector-size'")
            return
        if len(self.test_fastest_varying) not in (0, rank):
            raise op.error("needs as many numbers in 'test-fastest-varying' as in 'virtual-vector-size'")
        if self.vectorize_reductions and rank > 1:
            raise op.error("can have its reductions vectorized only with vectors of one dimension")
        super().run(op)

    def run_on(self, function: Operation) -> None:
        around_vectors: set[Operation] = set()
        loops = [op for op in own_ops(function, children_first=True) if isinstance(op, AffineForOp)]
        failures: dict[Operation, Obstacle] = {}
        for root in loops:
            if root in around_vectors:
                continue
            try:
                with deciding():
                    dims = self._match(root, 0)
                    ancestors = list(root.ancestors())
                    Widening(root, dims, self.virtual_vector_size).run()
                    around_vectors.update(ancestors)
            except Obstacle as obstacle:
                failures[root] = obstacle
        for loop, failure in failures.items():
            if loop.parent is not None:
                self.explain(loop, failure)

    def _match(self, loop: AffineForOp, dim: int) -> dict[AffineForOp, int]:
        """The loop, and for each further dimension of the vectors, the innermost loops in it that suit."""
        self._require_suitable(loop, dim)
        found = {loop: dim}
        if dim + 1 < len(self.virtual_vector_size):
            for inner in self._inner_matches(loop, dim + 1):
                found |= inner
            if len(found) == 1:
                raise Obstacle("no loop inside it suits the next dimension of the vectors")
        return found

    def _inner_matches(self, outer: AffineForOp, dim: int) -> Iterator[dict[AffineForOp, int]]:
        for loop in outer.body:
            if isinstance(loop, AffineForOp):
                deeper = list(self._inner_matches(loop, dim))
                try:
                    yield from deeper or [self._match(loop, dim)]
                except Obstacle:
                    continue

    def _require_suitable(self, loop: AffineForOp, dim: int) -> None:
        if loop.results and not self.vectorize_reductions:
            raise Obstacle("it carries values, and 'vectorize-reductions' is not set")
        reductions_of(loop, self.settings.exact_floats)
        require_independent_trips(loop, self.aliases)
        if loop.step != 1:
            raise Obstacle("its step is not 1")
        accesses = [op for op in loop.walk() if isinstance(op, AffineAccess)]
        along = {op.memref.memref_type.rank - 1 - at for op in accesses if (at := varying_dim(op, loop)) is not None}
        if len(along) > 1:
            raise Obstacle("its accesses run along different dimensions")
        wanted: tuple[int, ...] = self.test_fastest_varying
        if wanted and wanted[dim] >= 0 and not along <= {wanted[dim]}:
            raise Obstacle("it does not run along the dimension that 'test-fastest-varying' names")
