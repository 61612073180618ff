"""Cuts contractions into cache blocks, and copies each block's operands into the order that they are read in."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg
from pyopt.ir import AffineMap, Builder, Operation, Symbols, Value
from pyopt.ir.affine import Dim
from pyopt.passes.base import TuningPass
from pyopt.schedule.contractions.copies import ROW_TILES, Conversion, Copier
from pyopt.schedule.contractions.groups import Grouping
from pyopt.schedule.contractions.plan import Plan, planned_kernels
from pyopt.schedule.contractions.weights import bytes_behind, erase_unused_constants, prepacked
from pyopt.schedule.kernels import Kernel, tile_kernel

_MOST_STALE_BYTES = 32 << 20
"""The constants that stay in memory beside their packed forms before they are looked for and erased."""


class TileContractions(TuningPass, name="schedule-tile-contractions"):
    """Tile each planned contraction into blocks whose columns fit the cache."""

    def run(self, op: Operation) -> None:
        for kernel, plan in planned_kernels(op):
            n = len(kernel.main.parallel_loops) - 1
            other_columns = [loop for loop in range(n) if loop not in kernel.main.input_maps[1].unused_dims]
            tile_kernel(kernel, {**dict.fromkeys(other_columns, 1), n: plan.width, n + 1: plan.depth})


class PackContractions(TuningPass, name="schedule-pack-contractions"):
    """Copy the operands of each block into panels, widening them on the way. Constants are packed at once."""

    def run(self, op: Operation) -> None:
        symbols, packed_bytes = Symbols(), 0
        for kernel, plan in planned_kernels(op):
            if packed_bytes > _MOST_STALE_BYTES:
                erase_unused_constants(op)
                symbols, packed_bytes = Symbols(), 0
            packed_bytes += bytes_behind(kernel.main.inputs[1], symbols)
            if plan.group > 1:
                _pack_groups(kernel, plan, symbols)
                continue
            if plan.packs_columns:
                _pack_columns(Copier(kernel, plan), symbols)
            if plan.packs_rows:
                _pack_rows(Copier(_tile_rows(kernel, plan), plan))
        erase_unused_constants(op)


def _tile_rows(kernel: Kernel, plan: Plan) -> Kernel:
    m = len(kernel.main.parallel_loops) - 2
    return tile_kernel(kernel, {**dict.fromkeys(range(m), 1), m: ROW_TILES * plan.rows})


def _pack_groups(kernel: Kernel, plan: Plan, symbols: Symbols) -> None:
    grouping = Grouping(kernel.main, plan)
    grouping.pack_columns(Copier(kernel, plan), symbols)
    if plan.packs_rows:
        kernel = _tile_rows(kernel, plan)
        grouping.pack_rows(Copier(kernel, plan))
    grouping.rewrite_body(kernel.main)


def _pack_columns(block: Copier, symbols: Symbols) -> None:
    main, n, depth, columns = block.main, block.n, block.depth, block.plan.columns
    casts = _casts(main, 1)
    packed = None if casts else prepacked(block.builder, main.inputs[1], main.input_maps[1], n, depth, columns, symbols)
    if packed is None:
        packed = block.scratch(block.panel_sizes(block.bounds), main.outputs[0].memref_type.element)
        block.copy_to_panels([block.input(1)], packed, block.extents, _applying(casts))
    subscripts = (Dim(n) // columns, *map(Dim, depth), Dim(n) % columns)
    used = block.leading_part(packed, block.panel_sizes(block.extents))
    block.read_from(1, used, AffineMap(main.num_loops, 0, subscripts))
    _drop_casts(main, 1, casts)


def _pack_rows(block: Copier) -> None:
    main, loops = block.main, [block.n - 1, *block.depth]
    casts = _casts(main, 0)
    packed = block.scratch([block.bounds[loop] for loop in loops], main.outputs[0].memref_type.element)
    target = block.access(packed, loops)
    block.copy([block.input(0)], target, loops, block.extents, _applying(casts))
    block.read_from(0, *target.view(block.builder, range(main.num_loops), block.extents))
    _drop_casts(main, 0, casts)


def _casts(main: linalg.GenericOp, at: int) -> Sequence[Operation]:
    product = linalg.match_product(main.body)
    assert product is not None
    return product.rhs_casts if at else product.lhs_casts


def _applying(casts: Sequence[Operation]) -> Conversion:
    def convert(builder: Builder, elements: Sequence[Value]) -> Value:
        (value,) = elements
        for cast in casts:
            value = builder(cast.clone({cast.operands[0]: value}))
        return value

    return convert


def _drop_casts(main: linalg.GenericOp, at: int, casts: Sequence[Operation]) -> None:
    """The elements of a packed input are already cast."""
    element = main.body.args[at]
    if casts:
        element.type = casts[-1].result.type
        casts[-1].result.replace_uses(element)
        for cast in reversed(casts):
            cast.erase()
