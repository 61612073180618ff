"""Chooses the register tile and the cache blocks of a contraction, from its sizes and the target."""

from __future__ import annotations

import math

from pyopt.dialects import linalg
from pyopt.ir import DYNAMIC, bit_width
from pyopt.passes.target import Target
from pyopt.schedule.contractions.dot_products import DotProduct, factors_of
from pyopt.schedule.contractions.plan import Plan
from pyopt.schedule.spans import likely_sizes
from pyopt.schedule.views import unit_loop

# The model is of a core that starts two FMAs and two loads in each cycle, as AMD's have since Zen 2 and Intel's since
# Skylake. A rule of thumb follows from no manual: judge a change to one by tools/bench_kernels.py.
_FMA_PORTS = _LOAD_PORTS = 2
_FMA_LATENCY = 4
"""In cycles. So a register tile needs eight sums in flight to keep both ports busy."""
_CYCLES_FROM_L2 = 2
"""For one vector of the packed columns, at the 32 bytes a cycle that L2 gives."""
_LEAST_PANELS = 6
"""A rule of thumb: how many panels a block of columns in L2 holds, so that a panel of rows in L1 is used again."""
_STREAMS = 8
"""The rows of an unpacked operand that the hardware can prefetch at once."""
_STREAMED_COLUMNS, _FLIPPED_COLUMNS = 64, 256
"""Rules of thumb: how wide a block must be to pay for reading the rows again, and for summing them too."""
_MANY_ROWS = 1024
"""A rule of thumb: with more rows than this, the wait for a block of constants is too short to be worth hiding."""


def plan_for(op: linalg.GenericOp, target: Target, dot: DotProduct | None, is_exact: bool, is_prepacked: bool) -> Plan:
    """If `is_prepacked`, the columns are constants, which cost nothing to pack."""
    product, factors = linalg.match_product(op.body), factors_of(op)
    assert product is not None
    parallel, sizes = len(op.parallel_loops), likely_sizes(op)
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
    packs_columns = not is_readable or not (is_small or (all_rows <= 2 * rows and not is_prepacked))
    rows_are_near = row_unit in op.reduction_loops or m * k * inner_k * element <= target.l1_bytes // 2
    packs_rows = bool(product.lhs_casts) or (not rows_are_near and n > 2 * columns)
    if dot:  # It reads the rows where they are if they lie in whole groups.
        length, is_narrower = op.known_loop_ranges[-1], bit_width(op.inputs[0].type) < dot.left.bits
        packs_rows = is_narrower or row_unit != op.num_loops - 1 or length == DYNAMIC or length % dot.group != 0

    # The block of columns stays in L2 while the rows pass by. Deep blocks go over the output less often, and wide
    # ones over the rows, which matters more if those have to be packed each time.
    room = target.l2_bytes // 2 // element
    # Constants come from memory, though: a few panels at a time, while the next are on their way.
    streams = is_prepacked and not is_small and not packs_rows and all_rows <= _MANY_ROWS
    if streams:
        most_depth = room * 2 // 5 // columns
    elif not packs_columns and not is_small:
        most_depth = _STREAMS
    elif packs_rows:
        most_depth = math.isqrt(room) // 2
    else:
        most_depth = min(target.l1_bytes * 3 // 4 // (rows * element), room // (_LEAST_PANELS * columns))
    depth = _balanced(k, max(1, most_depth // inner_k), 1 if len(sizes) > parallel + 1 else 8)
    most_width = room * (5 if packs_rows else 4) // 4 // (depth * inner_k) if packs_columns else n
    flips = bool(dot and factors and dot.must_flip(*factors))
    if streams:
        wanted = _FLIPPED_COLUMNS if flips else _STREAMED_COLUMNS
        width = _streamed_width(n, columns, min(wanted, most_depth * columns // (k * inner_k)))
    else:
        width = _balanced(n, max(columns, most_width), columns)
    prefetches = (packs_columns or is_small) and all_rows * (n if streams else max(k * inner_k, n)) > room
    plan = Plan(rows, vectors, lanes, depth, width, packs_rows, packs_columns, prefetches, streams)
    if dot:
        return plan._replace(group=dot.group, factor_bits=dot.left.bits, flips_columns=flips, pairs_rows=dot.pairs_rows)
    return plan


def _streamed_width(n: int, columns: int, most: int) -> int:
    """Whole panels, and if possible a number that all blocks can have."""
    counts = range(max(1, most // columns), 0, -1)
    return columns * next(count for count in counts if n % (count * columns) == 0 or n % columns)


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
        return max(limits) + (loads + vectors) / 8 if rows else 0

    def total(tile: tuple[int, int]) -> float:
        rows, vectors = tile
        edges = bool(m % rows) + bool(n % (vectors * lanes))  # Each takes code of its own.
        panel = m // rows * cycles(rows, vectors) + cycles(m % rows, vectors)
        return -(-n // (vectors * lanes)) * panel * (1 + edges / 128)

    spare = 1 if is_fused else 2  # For the broadcast element, and for a product that is not fused.
    tiles = [
        (rows, vectors)
        for vectors in range(1, 7)
        for rows in range(height, min(m + height - 1, 12) + 1, height)
        if (rows + height) * vectors + spare <= registers
    ]
    return min(tiles, key=total)
