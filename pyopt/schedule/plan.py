"""Chooses the register tile and the cache blocks of each contraction, from its sizes and the target.

A planned contraction has the loops (outer parallel..., m, n, k...). Its first input gives the *rows* of a register
tile, one broadcast element each. Its second gives the *columns*, whole vectors along n, where the output has stride 1.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from pyopt.dialects import arith, linalg, scf
from pyopt.dialects.arith import index_math
from pyopt.ir import DYNAMIC, Builder, DenseArray, DictAttr, FloatType, IntegerAttr, Operation, bit_width, i1, i64
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.dot_products import DotProduct, dot_products_of, factors_of
from pyopt.schedule.kernels import WINDOW, Kernel, extents_of, kernels_in
from pyopt.schedule.views import simplify_views, unit_loop
from pyopt.transforms.linalg.interchange import interchange
from pyopt.transforms.linalg.tiling import tile_of

PLAN = "schedule.plan"
_SWITCHES = ("packs_rows", "packs_columns", "prefetches", "streams", "flips_columns", "pairs_rows")

# The model is of a core that starts two FMAs and two loads in each cycle, as AMD's have since Zen 2 and Intel's since
# Skylake. A rule of thumb follows from no manual: judge a change to one by tools/bench_kernels.py.
_LARGE = 1024
"""What a size that is unknown is taken to be: more than fits any cache block."""
_FMA_PORTS = _LOAD_PORTS = 2
_FMA_LATENCY = 4
"""In cycles. So a register tile needs eight sums in flight to keep both ports busy."""
_CYCLES_FROM_L2 = 2
"""For one vector of the packed columns, at the 32 bytes a cycle that L2 gives."""
_LEAST_PANELS = 6
"""A rule of thumb: how many panels a block of columns in L2 holds, so that a panel of rows in L1 is used again."""
_LITTLE_REUSE = 16
"""A rule of thumb: an input that is used no more often than this does not pay for being transposed."""
_STREAMS = 8
"""The rows of an unpacked operand that the hardware can prefetch at once."""


class Plan(NamedTuple):
    """Kept on its op, as a dictionary of these fields."""

    rows: int
    """The register tile has this many rows, of `vectors` vectors of `lanes` elements each."""
    vectors: int
    lanes: int
    depth: int
    """The cache block of the first reduction loop."""
    width: int
    """The cache block of n."""
    packs_rows: bool
    packs_columns: bool
    prefetches: bool
    """Whether the rows and the output are too large to stay in cache."""
    streams: bool = False
    """Whether the columns are constants whose next block is fetched while one is in use."""
    group: int = 1
    """How many steps of the last reduction loop a dot product takes at once. The next three are only for those."""
    factor_bits: int = 0
    """The width of the elements that it multiplies."""
    flips_columns: bool = False
    """Whether the columns are packed with their top bit flipped, because it needs them of the other signedness."""
    pairs_rows: bool = False
    """Whether it multiplies two rows by two columns, and not one row by a vector of columns."""

    @property
    def columns(self) -> int:
        return self.vectors * self.lanes

    @classmethod
    def of(cls, op: Operation) -> Plan | None:
        attr = op.attrs.get(PLAN)
        if isinstance(attr, DictAttr):
            numbers = {name: each.value for name, each in attr.as_dict().items() if isinstance(each, IntegerAttr)}
        elif isinstance(attr, DenseArray):  # As the first release wrote it.
            numbers = dict(zip(cls._fields, attr.values))
        else:
            return None
        needed = [name for name in cls._fields if name not in cls._field_defaults]
        if not numbers.keys() >= set(needed) or min(numbers[name] for name in needed[:5]) < 1:
            raise op.error(f"needs {', '.join(needed)} in its '{PLAN}', the first five of them positive")
        fields = {**cls._field_defaults, **numbers}
        plan = cls._make(bool(fields[name]) if name in _SWITCHES else fields[name] for name in cls._fields)
        if plan.group != 1 and not (
            plan.group * plan.factor_bits in (32, 64) and plan.factor_bits in (8, 16) and plan.packs_columns
        ):
            raise op.error(f"needs packed columns, and groups of 32 or 64 bits, for the dot products of its '{PLAN}'")
        return plan

    def as_attribute(self) -> DictAttr:
        fields = [(name, n) for name, n in self._asdict().items() if n != self._field_defaults.get(name)]
        return DictAttr.of({name: IntegerAttr(int(n), i1 if isinstance(n, bool) else i64) for name, n in fields})


def planned_kernels(root: Operation) -> list[tuple[Kernel, Plan]]:
    return [(kernel, plan) for kernel in kernels_in(root) if (plan := Plan.of(kernel.main))]


class PlanContractions(TuningPass, name="schedule-plan-contractions"):
    """Order the loops of each matmul-like kernel, and choose its register tile, cache blocks and packing."""

    def run(self, op: Operation) -> None:
        for kernel in kernels_in(op):
            is_exact = self.settings.exact_floats and isinstance(kernel.main.yielded[0].type, FloatType)
            if WINDOW not in kernel.main.attrs and (oriented := _orient(kernel, is_exact)):
                _bypass_for_one_row(Kernel.around(oriented))
                target = Target.of(self.settings)
                dot = None if is_exact else _choose_dot_product(oriented, target)
                oriented.attrs[PLAN] = _plan(oriented, target, dot, is_exact).as_attribute()


def _orient(kernel: Kernel, is_exact: bool) -> linalg.GenericOp | None:
    """Puts the inputs and loops in the planned order, if the kernel reuses both inputs as a matmul does."""
    op = kernel.main
    roles = linalg.match_contraction(op)
    if roles is None or not roles.m or not roles.n or not isinstance(roles.product.add, arith.AddFOp | arith.AddIOp):
        return None
    n = unit_loop(op.outputs[0], op.output_maps[0])
    if n is None or n in roles.batch:
        return None
    if not is_exact and _is_few_dot_products(op, roles):  # Vectors along k would split the sums.
        return None
    row_loops, column_loops = roles.m, roles.n
    if n in roles.m:
        _swap_inputs(op)
        row_loops, column_loops = column_loops, row_loops
    m = max(reversed(row_loops), key=lambda loop: min(_sizes(op)[loop], 16))
    outer = [loop for loop in (*roles.batch, *column_loops, *row_loops) if loop not in (m, n)]
    return simplify_views(kernel, [*outer, m, n]).main


def _bypass_for_one_row(kernel: Kernel) -> None:
    """Where the number of rows is unknown, keeps an unplanned copy for a single one, which packing would only slow."""
    main = kernel.main
    m = len(main.parallel_loops) - 2
    is_only_row_loop = [loop for loop in main.parallel_loops if loop in main.input_maps[1].unused_dims] == [m]
    if main.known_loop_ranges[m] != DYNAMIC or not is_only_row_loop:
        return
    builder, ops = Builder(kernel.first), list(dict.fromkeys((kernel.first, main, kernel.last)))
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
    sizes, units = _sizes(op), {unit_loop(value, map) for value, map in zip(op.inputs, op.input_maps)}
    reuse = min(math.prod(sizes[loop] for loop in loops) for loops in (roles.m, roles.n))
    return any(units == {k} and sizes[k] >= 8 * reuse for k in roles.k) and reuse <= _LITTLE_REUSE


def _swap_inputs(op: linalg.GenericOp) -> None:
    first, second, output = op.indexing_maps
    op.indexing_maps = [second, first, output]
    op.inputs = op.inputs[::-1]
    op.body.args[:2] = op.body.args[1::-1]
    op.body.args[0].index, op.body.args[1].index = 0, 1


def _sizes(op: linalg.GenericOp) -> list[int]:
    return [_LARGE if size == DYNAMIC else size for size in op.known_loop_ranges]


def _choose_dot_product(op: linalg.GenericOp, target: Target) -> DotProduct | None:
    """The instruction that the reduction takes fewest of. The loop whose steps it groups becomes the last."""
    factors, sizes = factors_of(op), _sizes(op)
    if factors is None:
        return None
    along_rows = unit_loop(op.inputs[0], op.input_maps[0])

    def cost(choice: tuple[DotProduct, int]) -> tuple[float, bool, bool]:
        dot, loop = choice
        count = -(-sizes[loop] // dot.group) / sizes[loop] / dot.lanes
        return count * (1 if dot.accumulates else 2), dot.must_flip(*factors), loop != along_rows

    choices = [(dot, loop) for dot in dot_products_of(target) if dot.serves(*factors) for loop in op.reduction_loops]
    if not choices:
        return None
    dot, grouped = min(choices, key=cost)
    interchange(op, sorted(range(op.num_loops), key=lambda loop: loop == grouped), Rewriter(op))
    return dot


def _plan(op: linalg.GenericOp, target: Target, dot: DotProduct | None, is_exact: bool) -> Plan:
    product = linalg.match_product(op.body)
    assert product is not None
    parallel, sizes = len(op.parallel_loops), _sizes(op)
    m, n, k = sizes[parallel - 2 : parallel + 1]
    inner_k = math.prod(sizes[parallel + 1 :])
    all_rows = math.prod(sizes[loop] for loop in range(parallel) if loop in op.input_maps[1].unused_dims)
    element = bit_width(product.add.result.type) // 8
    lanes, is_fused = target.vector_bits // 8 // element, target.has_fma and not is_exact
    if dot:
        element, lanes, is_fused = dot.left.bits // 8, dot.lanes, dot.accumulates
    rows, vectors = _register_tile(m, n, lanes, target.vector_registers, is_fused, 2 if dot and dot.pairs_rows else 1)
    columns = vectors * lanes

    row_unit, column_unit = (unit_loop(value, map) for value, map in zip(op.inputs, op.input_maps))
    is_small = k * inner_k * n * element <= target.l1_bytes // 2
    is_readable = (
        column_unit == parallel - 1
        and not product.rhs_casts
        and op.known_loop_ranges[parallel - 1] != DYNAMIC
        and n % columns == 0
    )
    packs_columns = not is_readable or not (is_small or all_rows <= 2 * rows)
    rows_are_near = row_unit in op.reduction_loops or m * k * inner_k * element <= target.l1_bytes // 2
    packs_rows = bool(product.lhs_casts) or (not rows_are_near and n > 2 * columns)
    if dot:  # It reads the rows where they are if they lie in whole groups.
        length, is_narrower = op.known_loop_ranges[-1], bit_width(op.inputs[0].type) < dot.left.bits
        packs_rows = is_narrower or row_unit != op.num_loops - 1 or length == DYNAMIC or length % dot.group != 0

    # The block of columns stays in L2 while the rows pass by. Deep blocks go over the output less often, and wide
    # ones over the rows, which matters more if those have to be packed each time.
    room = target.l2_bytes // 2 // element
    if not packs_columns and not is_small:
        most_depth = _STREAMS
    elif packs_rows:
        most_depth = math.isqrt(room) // 2
    else:
        most_depth = min(target.l1_bytes * 3 // 4 // (rows * element), room // (_LEAST_PANELS * columns))
    depth = _balanced(k, max(1, most_depth // inner_k), 1 if len(sizes) > parallel + 1 else 8)
    most_width = room * (5 if packs_rows else 4) // 4 // (depth * inner_k) if packs_columns else n
    width = _balanced(n, max(columns, most_width), columns)
    prefetches = packs_columns and all_rows * max(k * inner_k, n) > room
    plan = Plan(rows, vectors, lanes, depth, width, packs_rows, packs_columns, prefetches)
    if dot and (factors := factors_of(op)):
        flips = dot.must_flip(*factors)
        return plan._replace(group=dot.group, factor_bits=dot.left.bits, flips_columns=flips, pairs_rows=dot.pairs_rows)
    return plan


def _balanced(size: int, most: int, multiple: int) -> int:
    """The block that cuts `size` into the fewest equal blocks of at most about `most`."""
    blocks = -(-size // max(multiple, most // multiple * multiple))
    return -(-size // (blocks * multiple)) * multiple


def _register_tile(m: int, n: int, lanes: int, registers: int, is_fused: bool, height: int) -> tuple[int, int]:
    """The rows and vectors that cover an m by n output in the fewest cycles for each step of the reduction.

    One instruction covers `height` rows.
    """

    def cycles(rows: int, vectors: int) -> float:
        loads = rows + vectors
        # The last term prefers, of tiles that keep the FMA units busy, the one that loads least.
        limits = rows * vectors / _FMA_PORTS, loads / _LOAD_PORTS, vectors * _CYCLES_FROM_L2, _FMA_LATENCY + 0.5
        return max(limits) + (loads + vectors) / 16 if rows else 0

    def total(tile: tuple[int, int]) -> float:
        rows, vectors = tile
        return -(-n // (vectors * lanes)) * (m // rows * cycles(rows, vectors) + cycles(m % rows, vectors))

    spare = 1 if is_fused else 2  # For the broadcast element, and for a product that is not fused.
    tiles = [
        (rows, vectors)
        for vectors in range(1, 7)
        for rows in range(height, min(m + height - 1, 12) + 1, height)
        if (rows + height) * vectors + spare <= registers
    ]
    return min(tiles, key=total)
