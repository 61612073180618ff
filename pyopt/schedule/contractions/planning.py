"""Puts the loops and inputs of each contraction in the order that a plan needs, and gives it one."""

from __future__ import annotations

import math
from itertools import product

from pyopt.dialects import arith, linalg, scf
from pyopt.dialects.arith import index_math
from pyopt.ir import DYNAMIC, AffineMap, Builder, FloatType, Operation, Symbols
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.contractions.blocking import plan_for
from pyopt.schedule.contractions.dot_products import DotProduct, dot_products_of, factors_of
from pyopt.schedule.contractions.plan import PLAN
from pyopt.schedule.contractions.weights import can_prepack
from pyopt.schedule.kernels import WINDOW, Kernel, extents_of, kernels_in
from pyopt.schedule.spans import likely_sizes
from pyopt.schedule.views import Access, simplify_views, unit_loop
from pyopt.transforms.linalg.interchange import interchange
from pyopt.transforms.linalg.tiling import tile_of

_FEW_COLUMNS = 16
"""Fewer leave too many lanes idle."""
_LITTLE_REUSE = 16
"""A rule of thumb: an input that is used no more often than this does not pay for being transposed."""


class PlanContractions(TuningPass, name="schedule-plan-contractions"):
    """Order the loops of each matmul-like kernel, and choose its register tile, cache blocks and packing."""

    def run(self, op: Operation) -> None:
        symbols = Symbols()
        for kernel in kernels_in(op):
            if WINDOW not in kernel.main.attrs:
                self.plan(kernel, symbols)

    def plan(self, kernel: Kernel, symbols: Symbols) -> None:
        op, target = kernel.main, Target.of(self.settings)
        roles = linalg.match_contraction(op)
        if roles is None or not isinstance(roles.product.add, arith.AddFOp | arith.AddIOp):
            return
        n = unit_loop(op.outputs[0], op.output_maps[0])
        if n is None or n in roles.batch:
            return
        columns = 1 if n in roles.n else 0
        is_exact = self.settings.exact_floats and isinstance(op.yielded[0].type, FloatType)
        factors = None if is_exact else factors_of(op)
        dots = [dot for dot in dot_products_of(target) if factors and dot.serves(*factors)]
        is_cast = bool((roles.product.lhs_casts, roles.product.rhs_casts)[columns])
        is_prepacked = (bool(dots) or not is_cast) and can_prepack(op.inputs[columns], symbols)

        # Packing at run time must pay for itself. With exact floats, though, vectors along k would split the sums.
        pays = roles.m and roles.n and (is_exact or not _is_few_dot_products(op, roles))
        if not pays and not (is_prepacked and likely_sizes(op)[n] >= _FEW_COLUMNS):
            return
        if columns == 0:
            _swap_inputs(op)
        if not roles.m or not roles.n:
            _add_row_loop(kernel)
        op = _order_loops(kernel)
        if not is_prepacked:
            _bypass_for_one_row(Kernel.around(op))
        dot = _choose_dot_product(op, dots) if dots else None
        op.attrs[PLAN] = plan_for(op, target, dot, is_exact, is_prepacked).as_attribute()


def _order_loops(kernel: Kernel) -> linalg.GenericOp:
    op = kernel.main
    roles, n = linalg.match_contraction(op), unit_loop(op.outputs[0], op.output_maps[0])
    assert roles is not None and n is not None
    m = max(reversed(roles.m), key=lambda loop: min(likely_sizes(op)[loop], 16))
    outer = [loop for loop in (*roles.batch, *roles.n, *roles.m) if loop not in (m, n)]
    return simplify_views(kernel, [*outer, m, n]).main


def _add_row_loop(kernel: Kernel) -> None:
    """Makes the product of a vector and a matrix that of a matrix of one row."""
    for op in kernel.ops:
        builder, loops = Builder(op), range(op.num_loops + 1)
        extents = [1, *extents_of(builder, op)]
        maps = [map.compose(AffineMap.of_dims(len(loops), loops[1:])) for map in op.indexing_maps]
        for at in [*[0] * (op is kernel.main), *op.init_span()]:
            access = Access.of(builder, op.operands[at], maps[at])
            view, maps[at] = access._replace(strides={0: 0, **access.strides}).view(builder, loops, extents)
            op.set_operand(at, view)
        op.indexing_maps, op.iterator_types = maps, [linalg.PARALLEL, *op.iterator_types]


def _bypass_for_one_row(kernel: Kernel) -> None:
    """Where the number of rows is unknown, keeps an unplanned copy for a single one, which packing would only slow."""
    main = kernel.main
    m = len(main.parallel_loops) - 2
    is_only_row_loop = [loop for loop in main.parallel_loops if loop in main.input_maps[1].unused_dims] == [m]
    if main.known_loop_ranges[m] != DYNAMIC or not is_only_row_loop:
        return
    builder, ops = Builder(kernel.first), kernel.outermost_ops
    is_one_row = index_math.compare(builder, "eq", extents_of(builder, main)[m], 1)
    choice = builder.insert(scf.IfOp.build(is_one_row, with_else=True))
    first_row = [0 if loop == m else None for loop in range(main.num_loops)]
    single, general = (Rewriter(region.entry, main.loc) for region in choice.regions)
    for op in ops:
        assert isinstance(op, linalg.GenericOp)
        tile = tile_of(single, op, first_row[: op.num_loops], [1] * op.num_loops)
        general.insert(op.detach())
        if op is kernel.main and isinstance(tile, linalg.GenericOp):
            main = tile
    single.insert(scf.YieldOp())
    general.insert(scf.YieldOp())
    simplify_views(Kernel.around(main))


def _is_few_dot_products(op: linalg.GenericOp, roles: linalg.Contraction) -> bool:
    """Whether both inputs lie along a long reduction, and one is reused too little to pay for transposing it."""
    sizes, units = likely_sizes(op), {unit_loop(value, map) for value, map in zip(op.inputs, op.input_maps)}
    reuse = min(math.prod(sizes[loop] for loop in loops) for loops in (roles.m, roles.n))
    return any(units == {k} and sizes[k] >= 8 * reuse for k in roles.k) and reuse <= _LITTLE_REUSE


def _swap_inputs(op: linalg.GenericOp) -> None:
    first, second, output = op.indexing_maps
    op.indexing_maps = [second, first, output]
    op.inputs = op.inputs[::-1]
    op.body.args[:2] = op.body.args[1::-1]
    op.body.args[0].index, op.body.args[1].index = 0, 1


def _choose_dot_product(op: linalg.GenericOp, dots: list[DotProduct]) -> DotProduct:
    """The instruction that the reduction takes fewest of. The loop whose steps it groups becomes the last."""
    factors, sizes = factors_of(op), likely_sizes(op)
    assert factors is not None
    along_rows = unit_loop(op.inputs[0], op.input_maps[0])

    def cost(choice: tuple[DotProduct, int]) -> tuple[float, bool, bool]:
        dot, loop = choice
        count = -(-sizes[loop] // dot.group) / sizes[loop] / dot.lanes
        return count * (1 if dot.accumulates else 2), dot.must_flip(*factors), loop != along_rows

    dot, grouped = min(product(dots, op.reduction_loops), key=cost)
    interchange(op, sorted(range(op.num_loops), key=lambda loop: loop == grouped), Rewriter(op))
    return dot
