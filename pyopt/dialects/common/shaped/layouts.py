"""Where the elements of a memref lie, as far as its type tells. `DYNAMIC` stands for what it does not."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from pyopt.ir import DYNAMIC, AffineExpr, AffineMap, MemRefType, StridedLayout
from pyopt.ir.affine import Binary, Const, Dim, Symbol
from pyopt.ir.affine_simplify import simplify_expr, summands
from pyopt.ir.attributes import to_signed
from pyopt.support.caching import remembered


def plus(a: int, b: int) -> int:
    return DYNAMIC if DYNAMIC in (a, b) else to_signed(a + b, 64)


def times(a: int, b: int) -> int:
    if 0 in (a, b):
        return 0
    return DYNAMIC if DYNAMIC in (a, b) else to_signed(a * b, 64)


def product(sizes: Sequence[int]) -> int:
    """The size of several dimensions as one: unknown if any is, even beside a 0."""
    return DYNAMIC if DYNAMIC in sizes else reduce(times, sizes, 1)


def may_equal(a: int, b: int) -> bool:
    return a == b or DYNAMIC in (a, b)


def forgets(before: Iterable[int], after: Iterable[int]) -> bool:
    """Whether some number is known in `before` but not in `after`."""
    return any(a != DYNAMIC and b == DYNAMIC for a, b in zip(before, after))


def refined(first: Iterable[int], second: Iterable[int]) -> tuple[int, ...]:
    """The numbers of `first`, and where it does not know one, that of `second`."""
    return tuple(b if a == DYNAMIC else a for a, b in zip(first, second))


class Strided(NamedTuple):
    strides: tuple[int, ...]
    offset: int


def row_major_strides(shape: Sequence[int]) -> tuple[int, ...]:
    """As in MLIR, the strides outside an empty dimension count as unknown."""
    strides, running = [], 1
    for size in reversed(shape):
        strides.append(running)
        running = times(running, size) if size > 0 else DYNAMIC
    return tuple(reversed(strides))


@remembered
def find_strides(type: MemRefType) -> Strided | None:
    """None for a layout that is not linear in the subscripts."""
    layout = type.layout
    if layout is None:
        return Strided(row_major_strides(type.shape), 0)
    if isinstance(layout, StridedLayout):
        return Strided(layout.strides, layout.offset)
    terms = stride_terms(layout) if isinstance(layout, AffineMap) else None
    if terms is None:
        return None
    *strides, offset = (term.value if isinstance(term, Const) else DYNAMIC for term in terms)
    return Strided(tuple(strides), offset)


def stride_terms(layout: AffineMap) -> list[AffineExpr] | None:
    """Each stride and then the offset, as expressions of the map's symbols."""
    if len(layout.results) != 1:
        return None
    terms: list[AffineExpr] = [Const(0)] * (layout.num_dims + 1)
    if not _add_terms(simplify_expr(layout.results[0], layout.num_dims, layout.num_symbols), Const(1), terms):
        return None
    return [simplify_expr(term, layout.num_dims, layout.num_symbols) for term in terms]


def _add_terms(expr: AffineExpr, factor: AffineExpr, terms: list[AffineExpr]) -> bool:
    """Adds `expr * factor` to the coefficient of each dimension, and to the last of `terms` what has none."""
    for term in summands(expr):
        if isinstance(term, Dim):
            terms[term.position] += factor
        elif not isinstance(term, Binary):
            terms[-1] += term * factor
        elif term.kind != "*":
            return False
        else:
            inner, scale = (term.lhs, term.rhs) if term.rhs.is_symbolic else (term.rhs, term.lhs)
            if not scale.is_symbolic or not _add_terms(inner, factor * scale, terms):
                return False
    return True


def is_strided(type: MemRefType) -> bool:
    return find_strides(type) is not None


def strides_and_offset(type: MemRefType) -> Strided:
    """For a type that `is_strided`."""
    found = find_strides(type)
    assert found is not None, f"{type} is not strided"
    return found


def has_identity_layout(type: MemRefType) -> bool:
    """Whether the layout maps each subscript to itself, which `strided<[1]>` does too."""
    return type.layout is None or type.layout is StridedLayout((1,))


def layout_map(type: MemRefType) -> AffineMap:
    """The layout as a map. Each unknown offset and stride is a symbol."""
    layout = type.layout
    if not isinstance(layout, StridedLayout):
        return layout if isinstance(layout, AffineMap) else AffineMap.identity(type.rank)
    numbers = (layout.offset, *layout.strides)
    offset, *strides = (
        Symbol(numbers[:at].count(DYNAMIC)) if number == DYNAMIC else Const(number) for at, number in enumerate(numbers)
    )
    address = sum((Dim(dim) * stride for dim, stride in enumerate(strides)), offset)
    return AffineMap(type.rank, numbers.count(DYNAMIC), (address,))


def with_strides(type: MemRefType, shape: Iterable[int], strides: Iterable[int], offset: int) -> MemRefType:
    """Another view of the same kind of memory."""
    return MemRefType(tuple(shape), type.element, StridedLayout(tuple(strides), offset), type.memory_space)


def trailing_contiguous_dims(type: MemRefType) -> int:
    """How many of the innermost dimensions are known to leave no gaps between their elements."""
    if has_identity_layout(type):
        return type.rank
    found = find_strides(type)
    if found is None:
        return 0
    expected = 1
    for count, (size, stride) in enumerate(zip(reversed(type.shape), reversed(found.strides))):
        if size == 1:
            continue
        if stride != expected:
            return count
        if size == DYNAMIC:
            return count + 1
        expected *= size
    return type.rank


def has_unit_inner_stride(type: MemRefType) -> bool:
    found = find_strides(type)
    return found is not None and found.strides[-1:] in ((), (1,))
