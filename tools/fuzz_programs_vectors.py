"""The statements of random programs that use the vector dialect."""

from __future__ import annotations

import math
from collections.abc import Sequence

from fuzz_programs_writer import FLOATS, MAX_LANES, Type, Value, Writer, listed, spell_map


def _mask(w: Writer, shape: Sequence[int]) -> Value:
    type = Type("vector", "i1", tuple(shape))
    if w.chance(0.3):
        return w.like(type)
    if w.chance(0.3):
        return w.op(f"vector.constant_mask {[w.random.randint(1, size) for size in shape]} : {type}", type)
    return w.op(f"vector.create_mask {w.indices([size + 2 for size in shape])} : {type}", type)


def _maybe_masked(w: Writer, text: str, shape: Sequence[int], type: Type) -> None:
    if w.chance(0.3):
        mask = _mask(w, shape)
        text = f"vector.mask {mask} {{ {text} }} : {mask.type} -> {type}"
    w.result(text, type)


def _kind(w: Writer, element: str) -> str:
    return w.random.choice(
        ("add add mul maximumf minnumf" if element in FLOATS else "add mul minsi maxui xor and").split()
    )


def _vector(element: str, shape: Sequence[int]) -> Type:
    return Type("vector" if shape else "scalar", element, tuple(shape))


def transfer(w: Writer) -> None:
    base, reads = w.tensor_or_memref(), w.chance(0.55)
    shape, rank = base.type.shape, w.random.randint(1, min(base.type.rank, 2))
    dims = w.random.sample(range(len(shape)), rank) if w.chance(0.4) else list(range(len(shape) - rank, len(shape)))
    type = Type("vector", base.type.element, w.shape("vector", rank))
    lanes = dict(zip(dims, type.shape))
    inside = {dim: lanes[dim] <= shape[dim] and w.chance(0.6) for dim in dims}
    place = f"{base}[{w.indices([size - lanes[at] + 1 if inside.get(at) else size for at, size in enumerate(shape)])}]"
    mask = f", {_mask(w, [lanes[dim] for dim in sorted(dims)])}" if w.chance(0.25) else ""
    bounds = listed([str(inside[dim]).lower() for dim in dims])
    tail = f"{mask} {{in_bounds = [{bounds}], permutation_map = {spell_map(len(shape), dims)}}}"
    if reads:
        w.result(f"vector.transfer_read {place}, {w.like(type.scalar)}{tail} : {base.type}, {type}", type)
        return
    text = f"vector.transfer_write {w.like(type)}, {place}{tail} : {type}, {base.type}"
    w.line(text) if base.type.kind == "memref" else w.result(text, base.type)


def contiguous_access(w: Writer) -> None:
    base = w.any("memref")
    if base.type.is_strided:
        return
    *outer, last = base.type.shape
    type = _vector(base.type.element, [w.random.choice([size for size in (1, *w.sizes) if size <= min(last, 16)])])
    place, choice = f"{base}[{w.indices([*outer, last - type.shape[0] + 1])}]", w.random.random()
    if choice < 0.25:
        w.result(f"vector.load {place} : {base.type}, {type}", type)
    elif choice < 0.5:
        w.line(f"vector.store {w.like(type)}, {place} : {base.type}, {type}")
    else:
        mask = _mask(w, type.shape)
        operands = f"{place}, {mask}, {w.like(type)} : {base.type}, {mask.type}, {type}"
        if choice < 0.75:
            w.result(f"vector.{w.random.choice(('maskedload', 'expandload'))} {operands} into {type}", type)
        else:
            w.line(f"vector.{w.random.choice(('maskedstore', 'compressstore'))} {operands}")


def vector_element(w: Writer) -> None:
    whole = w.any("vector")
    type, depth = whole.type, w.random.randint(1, whole.type.rank)
    position = listed([w.index(size) if w.chance(0.25) else w.random.randrange(size) for size in type.shape[:depth]])
    part = _vector(type.element, type.shape[depth:])
    if w.chance(0.5):
        w.result(f"vector.extract {whole}[{position}] : {part} from {type}", part)
    else:
        w.result(f"vector.insert {w.like(part)}, {whole}[{position}] : {part} into {type}", type)


def vector_slice(w: Writer) -> None:
    whole = w.any("vector")
    type, sizes = whole.type, [w.random.randint(1, size) for size in whole.type.shape]
    offsets = [w.random.randint(0, limit - size) for size, limit in zip(sizes, type.shape)]
    part, attrs = type.shaped(sizes), f"offsets = {offsets}, strides = {[1] * type.rank}"
    if w.chance(0.6):
        w.result(f"vector.extract_strided_slice {whole} {{{attrs}, sizes = {sizes}}} : {type} to {part}", part)
    else:
        w.result(f"vector.insert_strided_slice {w.like(part)}, {whole} {{{attrs}}} : {part} into {type}", type)


def vector_rearrangement(w: Writer) -> None:
    source, choice = w.any("vector"), w.random.random()
    type, count = source.type, math.prod(source.type.shape)
    if choice < 0.25:
        order = w.random.sample(range(type.rank), type.rank)
        new = type.shaped([type.shape[dim] for dim in order])
        w.result(f"vector.transpose {source}, {order} : {type} to {new}", new)
    elif choice < 0.5:
        outer = w.random.choice([size for size in range(1, 7) if count % size == 0])
        new = type.shaped(w.random.choice(([count], [outer, count // outer], [outer, 1, count // outer])))
        w.result(f"vector.shape_cast {source} : {type} to {new}", new)
    elif choice < 0.7:
        picks = [w.random.randrange(2 * type.shape[0]) for _ in range(w.random.choice((type.shape[0], 1, 2)))]
        w.result(
            f"vector.shuffle {source}, {w.like(type)} {picks} : {type}, {type}",
            type.shaped([len(picks), *type.shape[1:]]),
        )
    elif choice < 0.85 or count > MAX_LANES // 2 or type.rank > 2:
        smaller = [size if w.chance(0.6) else 1 for size in type.shape[w.random.randint(0, type.rank) :]]
        part = w.like(_vector(type.element, smaller))
        w.result(f"vector.broadcast {part} : {part.type} to {type}", type)
    else:
        new = type.shaped([w.random.randint(1, 2), *type.shape])
        w.result(f"vector.broadcast {source} : {type} to {new}", new)


def vector_reduction(w: Writer) -> None:
    source = w.any("vector")
    type, kind = source.type, _kind(w, source.type.element)
    dims = sorted(w.random.sample(range(type.rank), w.random.randint(1, type.rank)))
    total = _vector(type.element, [size for dim, size in enumerate(type.shape) if dim not in dims])
    if type.rank == 1 and w.chance(0.7):
        start = f", {w.like(total)}" if w.chance(0.5) else ""
        _maybe_masked(w, f"vector.reduction <{kind}>, {source}{start} : {type} into {total}", type.shape, total)
    else:
        text = f"vector.multi_reduction <{kind}>, {source}, {w.like(total)} {dims} : {type} to {total}"
        _maybe_masked(w, text, type.shape, total)


def vector_product(w: Writer) -> None:
    element, sizes = w.element(), w.shape("vector", 3)
    if w.chance(0.3):
        a, b, c = (w.like(_vector(element, shape)) for shape in (sizes[:1], sizes[1:2], sizes[:2]))
        text = f"vector.outerproduct {a}, {b}, {c} {{kind = #vector.kind<{_kind(w, element)}>}} : {a.type}, {b.type}"
        _maybe_masked(w, text, sizes[:2], c.type)
        return
    roles = w.random.choice(([[0, 2], [2, 1], [0, 1]], [[0, 1], [1], [0]], [[0], [0], []], [[0, 1], [0, 1], [0]]))
    operand_dims, loops = [w.random.sample(dims, len(dims)) for dims in roles], max(roles[0]) + 1
    a, b, c = (w.like(_vector(element, [sizes[dim] for dim in dims])) for dims in operand_dims)
    iterators = listed(['"parallel"' if loop in roles[2] else '"reduction"' for loop in range(loops)])
    maps = listed([spell_map(loops, dims) for dims in operand_dims])
    attrs = f"indexing_maps = [{maps}], iterator_types = [{iterators}]"
    _maybe_masked(
        w, f"vector.contract {{{attrs}}} {a}, {b}, {c} : {a.type}, {b.type} into {c.type}", sizes[:loops], c.type
    )


VECTOR_STATEMENTS = [transfer, transfer, contiguous_access, vector_element, vector_element, vector_slice]
VECTOR_STATEMENTS += [
    vector_rearrangement,
    vector_rearrangement,
    vector_rearrangement,
    vector_reduction,
    vector_product,
]
