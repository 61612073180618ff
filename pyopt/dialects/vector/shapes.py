"""Constraints on vector types, and arithmetic on their shapes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.define import I1, VECTOR
from pyopt.ir import Type, VectorType, i1

VectorDim = tuple[int, bool]
"""A size, and whether `vscale` multiplies it."""

UNIT_DIM: VectorDim = (1, False)

POISON_INDEX = -1
"""In a position or a shuffle mask, this selects poison."""


def dims_of(type: Type) -> list[VectorDim]:
    """The dimensions of a vector. A scalar has none."""
    return type.dims if isinstance(type, VectorType) else []


def is_scalable(type: Type) -> bool:
    return isinstance(type, VectorType) and type.is_scalable


def vector_or_scalar(dims: Sequence[VectorDim], element: Type) -> Type:
    return VectorType.of_dims(dims, element) if dims else element


def mask_type(type: VectorType) -> VectorType:
    return type.with_element(i1)


def is_broadcastable(source: Type, target: VectorType) -> bool:
    """Whether adding leading dimensions and stretching those of size 1 can turn `source` into `target`."""
    dims = dims_of(source)
    return (
        (source.element if isinstance(source, VectorType) else source) is target.element
        and len(dims) <= target.rank
        and all(old in (new, UNIT_DIM) for old, new in zip(reversed(dims), reversed(target.dims)))
    )


def linearize(position: Iterable[int], shape: Sequence[int]) -> int:
    """The row-major number of the first element at `position`, which may leave out trailing dimensions."""
    number, indices = 0, iter(position)
    for size in shape:
        number = number * size + next(indices, 0)
    return number


def delinearize(number: int, shape: Sequence[int]) -> list[int]:
    position = []
    for size in reversed(shape):
        number, at = divmod(number, size)
        position.append(at)
    return position[::-1]


RANKED_VECTOR = VECTOR.where("vector of rank 1 or more", lambda type: bool(dims_of(type)))
FIXED_VECTOR = VECTOR.where("fixed-length vector", lambda type: not is_scalable(type))
SCALABLE_VECTOR = VECTOR.where("scalable vector", is_scalable)
MASK = RANKED_VECTOR.of(I1)
