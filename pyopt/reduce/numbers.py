"""Reductions that shrink shapes and simplify constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from pyopt.define.layout import SEGMENTS
from pyopt.dialects import arith
from pyopt.ir import (
    Attribute,
    DenseArray,
    DenseElements,
    FloatAttr,
    IntegerAttr,
    Operation,
    ShapedType,
    StridedLayout,
    TypedAttr,
    Value,
    i64,
    index,
)
from pyopt.ir.affine import Const
from pyopt.ir.dense import ElementsAttr, storage_bytes
from pyopt.ir.interned import Interned
from pyopt.ir.resources import DenseResource, SparseElements, dense_form
from pyopt.reduce.reductions import Reduction

Resize = Callable[[int], int]

# Shapes


class _Shrinking(NamedTuple):
    """A size changes in the whole module at once, so that the ops that share it still agree."""

    resize: Resize
    with_numbers: bool
    """Whether attributes follow too. They may be sizes and bounds, or just the same number by chance."""


def _values(module: Operation) -> list[Value]:
    ops = module.walk()
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    return [*(result for op in ops for result in op.results), *(arg for block in blocks for arg in block.args)]


def _shrinkings(module: Operation) -> list[_Shrinking]:
    """The boldest come first. Scaling the multiples of a size with it keeps reshapes and strides right."""
    found: dict[int, int] = {}
    _shrink(module, [_Shrinking(lambda size: found.setdefault(size, size), with_numbers=True)])  # It changes nothing.
    sizes = sorted(size for size in found if size > 1)
    resizes: list[Resize] = [partial(min, 1), partial(min, 2)] if sizes else []
    for old in reversed(sizes):
        smaller = dict.fromkeys(new for new in (1, 2, 3, 4, old // 2, old // 3, old - 1) if 0 < new < old)
        for new in smaller:
            resizes += [partial(_scaled, old, new)] if old % new == 0 else []
            resizes.append(partial(_replaced, old, new))
    return [_Shrinking(resize, with_numbers) for resize in resizes for with_numbers in (True, False)]


def _scaled(old: int, new: int, size: int) -> int:
    return size // old * new if size > 0 and size % old == 0 else size


def _replaced(old: int, new: int, size: int) -> int:
    return new if size == old else size


def _shrink(module: Operation, places: Sequence[_Shrinking]) -> None:
    (shrinking,) = places
    resized = _Resizer(*shrinking)
    for value in _values(module):
        value.type = resized(value.type)
    for op in module.walk():
        op.attrs = {key: attr if key == SEGMENTS else resized(attr) for key, attr in op.attrs.items()}


class _Resizer:
    """Gives a type or an attribute with other sizes, at any depth."""

    def __init__(self, resize: Resize, with_numbers: bool) -> None:
        self.resize, self.with_numbers = resize, with_numbers
        self.known: dict[Interned, Any] = {}

    def __call__(self, part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(self, part))
        if isinstance(part, Interned) and part not in self.known:
            self.known[part] = self._rebuilt(part)
        return self.known[part] if isinstance(part, Interned) else part

    def _rebuilt(self, part: Interned) -> Interned:
        if isinstance(part, ElementsAttr):
            type: ShapedType = self(part.type)
            if type is part.type:
                return part
            if dense := dense_form(part):
                return DenseElements(type, bytes(dense.data[: storage_bytes(type.element) * type.count]))
        fields = {name: self(getattr(part, name)) for name in part.field_names}
        for name in self._size_fields(part):
            old = fields[name]
            fields[name] = tuple(map(self.resize, old)) if isinstance(old, tuple) else self.resize(old)
        return part.replace_fields(**fields)

    def _size_fields(self, part: Interned) -> Sequence[str]:
        if isinstance(part, ShapedType):
            return ["shape"]
        if isinstance(part, StridedLayout):
            return ["strides", "offset"]
        if self.with_numbers and (isinstance(part, Const) or (isinstance(part, IntegerAttr) and part.type is index)):
            return ["value"]
        return ["values"] if self.with_numbers and isinstance(part, DenseArray) and part.element is i64 else []


# Constants


def _simpler(attr: Attribute | None, number: int | None) -> Attribute | None:
    """With no `number`, a splat of the first element. Else that number, in place of one that is not 0 or 1 already."""
    if number is None:
        if not isinstance(attr, DenseElements | DenseResource | SparseElements) or not attr.type.count:
            return None
        dense, size = dense_form(attr), storage_bytes(attr.type.element)
        splat = DenseElements(attr.type, bytes(dense.data[:size]) if dense else bytes(size))
        return None if splat is attr else splat
    element = attr.splat if isinstance(attr, DenseElements) else attr
    if not (isinstance(attr, TypedAttr) and isinstance(element, IntegerAttr | FloatAttr)):
        return None
    simplest = [arith.constant_attr(each, attr.value_type) for each in (0, 1)]
    return None if attr in simplest else simplest[number]


def _constants(number: int | None, module: Operation) -> list[tuple[Operation, str, Attribute]]:
    holders = [op for op in module.walk() if op.is_constant or number is None]
    return [(op, key, new) for op in holders for key, attr in op.attrs.items() if (new := _simpler(attr, number))]


def _simplify(module: Operation, places: Sequence[tuple[Operation, str, Attribute]]) -> None:
    for op, key, new in places:
        op.attrs[key] = new


SHAPES = Reduction("shapes", _shrinkings, _shrink, combines=False)
CONSTANTS = tuple(Reduction("constants", partial(_constants, number), _simplify) for number in (None, 0, 1))
