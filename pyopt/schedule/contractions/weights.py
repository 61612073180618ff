"""Packs the constant operand of a contraction at compile time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pyopt.define import ViewLike
from pyopt.dialects import memref
from pyopt.dialects.arith import index_math
from pyopt.ir import (
    DYNAMIC,
    AffineMap,
    Builder,
    DenseElements,
    MemRefType,
    Mixed,
    Operation,
    Symbols,
    TensorType,
    Type,
    Value,
)
from pyopt.ir.dense import filled_bytes, storage_bytes
from pyopt.ir.effects import erase_dead_ops
from pyopt.ir.resources import dense_form
from pyopt.ir.symbols import references
from pyopt.passes.target import LINE_BYTES

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Groups(NamedTuple):
    """For dot products, each lane of a panel holds `size` steps of the last loop, as elements of another type."""

    size: int
    element: Type
    convert: Callable[[NDArray[Any]], NDArray[Any]]


def prepacked(
    builder: Builder,
    block: Value,
    map: AffineMap,
    n: int,
    depth: Sequence[int],
    columns: int,
    symbols: Symbols,
    groups: Groups | None = None,
) -> Value | None:
    """The panels (panel, k..., lane) from a block's first on, if the block is a tile of a constant global."""
    whole, tiles = block, []
    while isinstance(whole.op, memref.SubViewOp):
        tiles.append(whole.op)
        whole = whole.op.source
    found = constant_behind(whole, symbols)
    if found is None:
        return None
    getter, data = found

    dims = {loop: dim for dim, loop in enumerate(map.dim_positions)}
    outer = [dim for loop, dim in dims.items() if loop != n and loop not in depth]
    order = [*outer, *(dims[loop] for loop in depth), dims[n]]
    panels = _panels(data, whole.memref_type, order, len(outer), columns, groups)
    if panels is None:
        return None
    value = derived_constant(panels, getter, "packed", symbols)
    type = value.memref_type

    starts: list[Mixed] = [0] * len(order)
    for tile in tiles:
        starts = [index_math.add(builder, start, tile.mixed_offsets[dim]) for start, dim in zip(starts, order)]
    starts = [*starts[: len(outer)], index_math.divide(builder, starts[-1], columns), *starts[len(outer) : -1], 0]
    if groups:
        starts[-2:] = index_math.divide(builder, starts[-2], groups.size), 0, 0
    sizes = [index_math.subtract(builder, size, start) for size, start in zip(type.shape, starts)][len(outer) :]
    steps = memref.strides_and_offset(type).strides
    position: Mixed = 0
    for start, step in zip(starts, steps):
        position = index_math.add(builder, position, index_math.multiply(builder, start, step))
    return builder(memref.ReinterpretCastOp.build(value, position, sizes, steps[len(outer) :]))


def bytes_behind(block: Value, symbols: Symbols) -> int:
    """The size of the constant that a block is a tile of, or 0."""
    found = constant_behind(_same_base(block), symbols)
    return len(found[1].data) if found else 0


def can_prepack(view: Value, symbols: Symbols) -> bool:
    return constant_behind(view, symbols) is not None


def constant_behind(view: Value, symbols: Symbols) -> tuple[memref.GetGlobalOp, DenseElements] | None:
    getter = _same_base(view).op
    if not isinstance(getter, memref.GetGlobalOp) or getter.result.memref_type.layout is not None:
        return None
    original = symbols.lookup(getter, getter.global_name)
    assert isinstance(original, memref.GlobalOp)
    strides, offset = memref.strides_and_offset(view.memref_type)
    if not original.constant or DYNAMIC in (offset, *strides, *view.memref_type.shape):
        return None
    data = dense_form(original.initial_value)
    if data is None or data.type.element is not view.memref_type.element:
        return None
    # Panels of overlapping windows, such as those of a convolution's image, would be much larger than the data.
    return (getter, data) if view.memref_type.count <= data.type.count else None


def derived_constant(data: DenseElements, getter: memref.GetGlobalOp, suffix: str, symbols: Symbols) -> Value:
    """Gets a new global beside the one that it is made from. Weights that several kernels read alike are kept once."""
    name, type = f"{getter.global_name}_{suffix}", MemRefType(data.type.shape, data.type.element)
    known = symbols.lookup(getter, name)
    derived = memref.GlobalOp(
        sym_name=name,
        sym_visibility="private",
        global_type=type,
        initial_value=data,
        constant=True,
        alignment=LINE_BYTES,
        loc=getter.loc,
    )
    if known is None or known.attrs != derived.attrs:
        name = symbols.insert(getter, derived)
    return Builder(getter)(memref.GetGlobalOp(global_name=name, type=type))


def _same_base(view: Value) -> Value:
    """The earliest memref from whose start the offset of `view` counts. A `memref.view` moves that start."""
    while isinstance(view.op, ViewLike) and not isinstance(view.op, memref.ViewOp):
        view = view.op.view_source
    return view


def _panels(
    data: DenseElements, view: MemRefType, order: list[int], outer: int, columns: int, groups: Groups | None
) -> DenseElements | None:
    """A view of the data as (outer..., panel, k..., lane). None if it reaches outside the data."""
    import numpy as np

    *leading, width = (view.shape[dim] for dim in order)
    count = -(-width // columns)
    type = TensorType((*leading[:outer], count, *leading[outer:], columns), view.element)
    if data.is_splat and not groups:
        return data.reshaped(type)
    size = storage_bytes(view.element)
    strides, offset = memref.strides_and_offset(view)
    step = 0 if data.is_splat else size
    try:
        elements = np.ndarray(view.shape, f"u{size}", data.data, offset * step, [stride * step for stride in strides])
    except ValueError:
        return None
    source, (whole, rest) = elements.transpose(order), divmod(width, columns)

    def fill(room: memoryview) -> None:
        target = np.moveaxis(np.ndarray(type.shape, source.dtype, room), outer, -2)
        target[..., :whole, :] = source[..., : whole * columns].reshape(*leading, whole, columns)
        target[..., whole:, :rest] = source[..., None, whole * columns :]

    packed = filled_bytes(type.count * size, fill)
    if not groups:
        return DenseElements(type, packed)
    panels = np.ndarray(type.shape, source.dtype, packed)
    panels = np.pad(panels, [(0, 0)] * len(leading) + [(0, -leading[-1] % groups.size), (0, 0)])
    panels = groups.convert(panels).reshape(*panels.shape[:-2], -1, groups.size, columns).swapaxes(-1, -2)
    return DenseElements(TensorType(panels.shape, groups.element), panels.tobytes())


def erase_unused_constants(root: Operation) -> None:
    """Weights that are now read only in packed form would otherwise be in the object file twice."""
    erase_dead_ops(root)
    used = {name for op in root.walk() for symbol in references(op) for name in (symbol.root, *symbol.path)}
    for op in root.find(memref.GlobalOp):
        if op.constant and op.sym_visibility == "private" and op.sym_name not in used:
            op.erase()
            op.attrs.pop("initial_value", None)  # An erased op lives on until the collector runs.
