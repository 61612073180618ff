"""Cuts contractions into cache blocks, and copies each block's operands into the order that they are read in."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, linalg, memref
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import UNIT, AffineMap, Builder, Mixed, Operation, Symbols, Value
from pyopt.ir.affine import Dim
from pyopt.passes.base import TuningPass
from pyopt.schedule.kernels import MAIN, Kernel, extents_of, tile_kernel
from pyopt.schedule.plan import Plan, planned_kernels
from pyopt.schedule.views import Access
from pyopt.schedule.weights import erase_unused_constants, prepacked

_ALIGNMENT = 64
_ROW_TILES = 16
"""How many register tiles of rows are packed at a time."""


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
        symbols = Symbols()
        for kernel, plan in planned_kernels(op):
            if plan.packs_columns:
                _pack_columns(kernel, plan, symbols)
            if plan.packs_rows:
                m = len(kernel.main.parallel_loops) - 2
                _pack_rows(tile_kernel(kernel, {**dict.fromkeys(range(m), 1), m: _ROW_TILES * plan.rows}), plan)
        erase_unused_constants(op)


def _builder_for(kernel: Kernel) -> Builder:
    """Before the kernel's ops, but after the views that they use."""
    if kernel.prologue:
        kernel.first.move_before(kernel.main)
    return Builder(kernel.first)


def _scratch(builder: Builder, kernel: Kernel, sizes: Sequence[Mixed]) -> Value:
    element = kernel.main.outputs[0].memref_type.element
    buffer = builder(memref.AllocOp.build(sizes, element, alignment=_ALIGNMENT))
    Builder().move_after(kernel.last).insert(memref.DeallocOp(buffer))
    return buffer


def _at_most(extent: Mixed, bound: int) -> int:
    return extent if isinstance(extent, int) else bound


def _pack_columns(kernel: Kernel, plan: Plan, symbols: Symbols) -> None:
    """Element (k..., n) goes to (n floordiv columns, k..., n mod columns). The last panel is filled up with zeros."""
    main, builder = kernel.main, _builder_for(kernel)
    extents, n, depth = extents_of(builder, main), len(main.parallel_loops) - 1, main.reduction_loops
    casts = _casts(main, 1)
    packed = None if casts else prepacked(builder, main.inputs[1], main.input_maps[1], n, depth, plan.columns, symbols)
    if packed is None:
        panels = -(-_at_most(extents[n], plan.width) // plan.columns)
        inner = [extents[loop] for loop in depth[1:]]
        packed = _scratch(builder, kernel, [panels, _at_most(extents[n + 1], plan.depth), *inner, plan.columns])
        _copy_panels(builder, main, packed, extents, plan.columns, casts)
    panels_used = index_math.divide_up(builder, extents[n], plan.columns)
    sizes = [panels_used, *(extents[loop] for loop in depth), plan.columns]
    used = builder(memref.SubViewOp.build(packed, [0] * len(sizes), sizes, [1] * len(sizes)))
    subscripts = (Dim(n) // plan.columns, *map(Dim, depth), Dim(n) % plan.columns)
    _read_from(main, 1, used, AffineMap(main.num_loops, 0, subscripts), casts)


def _copy_panels(
    builder: Builder,
    main: linalg.GenericOp,
    packed: Value,
    extents: list[Mixed],
    columns: int,
    casts: Sequence[Operation],
) -> None:
    n, depth = len(main.parallel_loops) - 1, main.reduction_loops
    panel = main.num_loops  # A further loop, which leaves to n only the place within a panel.
    source = Access.of(builder, main.inputs[1], main.input_maps[1])
    source.strides[panel] = index_math.multiply(builder, source.strides[n], columns)
    target = Access.of(builder, packed, AffineMap.of_dims(panel + 1, [panel, *depth, n]))
    whole = index_math.divide(builder, extents[n], columns)
    rest = index_math.subtract(builder, extents[n], index_math.multiply(builder, whole, columns))

    def sizes(panels: Mixed, lanes: Mixed) -> list[Mixed]:
        return [*extents[:n], lanes, *extents[n + 1 :], panels]

    if whole != 0:
        # The source is read in the order of its memory.
        loops = [*depth, panel, n] if source.strides[n] == 1 else [panel, *depth, n]
        _copy(builder, source, target, loops, sizes(whole, columns), casts)
    if rest != 0:
        source, target = (
            each._replace(
                offset=index_math.add(builder, each.offset, index_math.multiply(builder, whole, each.strides[panel]))
            )
            for each in (source, target)
        )
        with building.when(builder, None if isinstance(rest, int) else index_math.compare(builder, "ne", rest, 0)):
            zero = arith.constant(builder, 0, packed.memref_type.element)
            _copy(builder, Access(zero, 0, {}), target, [*depth, n], sizes(1, columns), ())
            _copy(builder, source, target, [*depth, n], sizes(1, rest), casts)


def _pack_rows(kernel: Kernel, plan: Plan) -> None:
    main, builder = kernel.main, _builder_for(kernel)
    extents, m = extents_of(builder, main), len(main.parallel_loops) - 2
    loops = [m, *main.reduction_loops]
    bounds = [_at_most(extents[m], _ROW_TILES * plan.rows), _at_most(extents[m + 2], plan.depth)]
    packed = _scratch(builder, kernel, [*bounds, *(extents[loop] for loop in loops[2:])])
    target = Access.of(builder, packed, AffineMap.of_dims(main.num_loops, loops))
    casts = _casts(main, 0)
    _copy(builder, Access.of(builder, main.inputs[0], main.input_maps[0]), target, loops, extents, casts)
    view, map = target.view(builder, range(main.num_loops), extents)
    _read_from(main, 0, view, map, casts)


def _casts(main: linalg.GenericOp, at: int) -> Sequence[Operation]:
    product = linalg.match_product(main.body)
    assert product is not None
    return product.rhs_casts if at else product.lhs_casts


def _copy(
    builder: Builder,
    source: Access,
    target: Access,
    loops: Sequence[int],
    extents: Sequence[Mixed],
    casts: Sequence[Operation],
) -> None:
    (read, read_map), (written, write_map) = (each.view(builder, loops, extents) for each in (source, target))
    copy = linalg.GenericOp.build([read], [written], [read_map, write_map], [linalg.PARALLEL] * len(loops))
    inside, value = Builder(copy.body), copy.body.args[0]
    for cast in casts:
        value = inside(cast.clone({cast.operands[0]: value}))
    inside.insert(linalg.YieldOp([value]))
    builder.insert(copy).attrs[MAIN] = UNIT


def _read_from(main: linalg.GenericOp, at: int, packed: Value, map: AffineMap, casts: Sequence[Operation]) -> None:
    """Gives the contraction a packed input, whose elements are already cast."""
    main.set_operand(at, packed)
    main.indexing_maps = [map if position == at else old for position, old in enumerate(main.indexing_maps)]
    element = main.body.args[at]
    if casts:
        casts[-1].result.replace_uses(element)
        for cast in reversed(casts):
            cast.erase()
    element.type = packed.memref_type.element
