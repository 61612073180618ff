"""Ops that pick a box of elements by an offset, a size and a stride in each dimension."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from pyopt.define import DENSE_I64, Op, Operands, Property
from pyopt.dialects.common.mixed import dynamic_part, join_mixed, simplified, static_part, verify_mixed
from pyopt.ir import DYNAMIC, Mixed, ShapedType

T = TypeVar("T")

BOX_FORMAT = (
    "`` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes) "
    "custom<DynamicIndexList>($strides, $static_strides)"
)


class Box(NamedTuple):
    offsets: Sequence[Mixed]
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]

    @property
    def fields(self) -> dict[str, Any]:
        """The keyword arguments that construct a `Slice` of this box."""
        lists = self._asdict().items()
        return {name: dynamic_part(items) for name, items in lists} | {
            f"static_{name}": static_part(items) for name, items in lists
        }

    def simplified(self) -> "Box":
        """With a number for each constant."""
        return Box(*([simplified(item) for item in items] for items in self))

    def with_valid_constants(self, zero_strides: bool = True) -> "Box":
        """As `simplified`, but for the negative offsets and sizes, which are allowed only as operands."""
        strides = [simplified(item) if zero_strides or simplified(item) != 0 else item for item in self.strides]
        return Box(natural_constants(self.offsets), natural_constants(self.sizes), strides)

    def with_more_numbers(self, zero_strides: bool = False) -> "Box | None":
        """With the valid constants of one list as numbers, so that a later list that overruns does not stop it."""
        for name, old, new in zip(self._fields, self, self.with_valid_constants(zero_strides)):
            if list(old) != new:
                return self._replace(**{name: new})
        return None

    def overrun(self, shape: Sequence[int]) -> str | None:
        """How the box's numbers show it to reach outside `shape`, if they do."""
        for dim, (extent, offset, size, stride) in enumerate(zip(shape, *map(static_part, self))):
            if DYNAMIC in (extent, offset):
                continue
            if offset >= extent:
                return f"offset {dim} is out-of-bounds: {offset} >= {extent}"
            if DYNAMIC not in (size, stride) and (last := offset + (size - 1) * stride) >= extent:
                return f"slice along dimension {dim} runs out-of-bounds: {last} >= {extent}"
        return None


def natural_constants(items: Iterable[Mixed]) -> list[Mixed]:
    """With a number for each constant that is not negative."""
    return [item if isinstance(number := simplified(item), int) and number < 0 else number for item in items]


def known_or(numbers: Iterable[int], items: Iterable[Mixed]) -> list[Mixed]:
    """Each number that a type gives, and the item where it is `DYNAMIC`."""
    return [item if number == DYNAMIC else number for number, item in zip(numbers, items)]


def without(items: Iterable[T], dims: Collection[int]) -> list[T]:
    return [item for dim, item in enumerate(items) if dim not in dims]


def match_from_right(full: Sequence[T], reduced: Sequence[T], may_drop: Callable[[int], bool]) -> frozenset[int] | None:
    """The positions to drop from `full` to leave `reduced`, the earliest where there is a choice."""
    left, dropped = list(reduced), set()
    for at in reversed(range(len(full))):
        if left and left[-1] == full[at]:
            left.pop()
        elif may_drop(at):
            dropped.add(at)
        else:
            return None
    return None if left else frozenset(dropped)


def dropped_unit_dims(full: Sequence[int], reduced: Sequence[int]) -> frozenset[int] | None:
    """The dimensions of size 1 to drop from `full` to leave `reduced`. None if there are no such."""
    return match_from_right(full, reduced, lambda dim: full[dim] == 1)


def first_unit_dims(shape: Sequence[int], count: int) -> list[int]:
    return [dim for dim, size in enumerate(shape) if size == 1][:count]


class Slice(Op):
    """Has a `Box`. Each op declares the three operand fields itself, to place them after its other operands.

    MLIR: OffsetSizeAndStrideOpInterface.
    """

    offsets: Operands
    sizes: Operands
    strides: Operands
    static_offsets = Property(DENSE_I64)
    static_sizes = Property(DENSE_I64)
    static_strides = Property(DENSE_I64)

    @property
    def mixed_offsets(self) -> list[Mixed]:
        return join_mixed(self.static_offsets, self.offsets)

    @property
    def mixed_sizes(self) -> list[Mixed]:
        return join_mixed(self.static_sizes, self.sizes)

    @property
    def mixed_strides(self) -> list[Mixed]:
        return join_mixed(self.static_strides, self.strides)

    @property
    def box(self) -> Box:
        return Box(self.mixed_offsets, self.mixed_sizes, self.mixed_strides)

    @property
    def has_unit_strides(self) -> bool:
        return all(simplified(stride) == 1 for stride in self.mixed_strides)

    @property
    def has_zero_offsets(self) -> bool:
        return all(simplified(offset) == 0 for offset in self.mixed_offsets)

    @property
    def has_constant_operand(self) -> bool:
        return any(value.constant_int is not None for value in self.operands)

    def covers(self, shape: Sequence[int]) -> bool:
        """Whether the box is all of a static `shape`."""
        return (
            tuple(map(simplified, self.mixed_sizes)) == tuple(shape) and self.has_zero_offsets and self.has_unit_strides
        )

    def verify_lists(self, offset_count: int, rank: int) -> None:
        for what, count, static, dynamic in (
            ("offset", offset_count, self.static_offsets, self.offsets),
            ("size", rank, self.static_sizes, self.sizes),
            ("stride", rank, self.static_strides, self.strides),
        ):
            if len(static) != count:
                raise self.error(f"expected {count} {what} values, got {len(static)}")
            verify_mixed(self, what, static, dynamic)
            if what != "stride" and (negative := [number for number in static if DYNAMIC < number < 0]):
                raise self.error(f"expected {what}s to be non-negative, but got {negative[0]}")

    def verify_part(self, whole: ShapedType, part: ShapedType) -> None:
        """Checks that the box lies in `whole` and has the shape of `part`, but for dimensions of size 1."""
        self.verify_lists(whole.rank, whole.rank)
        if part.element is not whole.element:
            raise self.error(f"expected element type to be '{whole.element}', but got '{part.element}'")
        if dropped_unit_dims(self.static_sizes, part.shape) is None:
            sizes = ", ".join("?" if size == DYNAMIC else str(size) for size in self.static_sizes)
            raise self.error(f"expected '{part}' to have the sizes [{sizes}], or those without some that are 1")
        if problem := self.box.overrun(whole.shape):
            raise self.error(problem)
