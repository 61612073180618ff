"""Which memory a function gets for each array argument, and how what it writes there comes back.

A tensor is a value, so it is copied if a memref could change it. A memref is the array itself where the layout allows,
and otherwise a copy. A copy does not see the writes to an array that overlaps it; a call that may have depended on them
is refused.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from pyopt.backend.arrays import ArrayPassing, bits_of, overlaps_itself
from pyopt.backend.bridge import Array, data_address
from pyopt.backend.uses import Use

_MOST_WORK = 100_000
"""For NumPy's exact test of overlap, whose time can be exponential."""


class Argument:
    __slots__ = ("given", "number", "passed", "passing", "use")

    def __init__(self, number: int, passing: ArrayPassing, use: Use, given: Array) -> None:
        self.number, self.passing, self.use = number, passing, use
        self.given = self.passed = given


class _Copy:
    """Stands in for the array of some memref arguments, which are all the same view."""

    def __init__(self, original: Array, array: Array, users: Sequence[Argument]) -> None:
        self.original, self.array, self.users = original, array, users
        self.neighbours: list[Argument] = []
        """The other arguments that share memory with the original."""
        self.is_folded = False
        """Whether elements of the original share memory that those of the copy do not."""
        self.before: Array | None = None
        """The bits before the call, if the original cannot be trusted to keep them."""


class Sharing:
    """Sets `passed` of each argument. With `reorders`, the function takes no two elements of an output to be one."""

    def __init__(self, arguments: Sequence[Argument], reorders: bool) -> None:
        self._reorders = reorders
        self._copies: list[_Copy] = []
        memrefs = [each for each in arguments if not each.passing.is_tensor]
        if not all(self._takes(each, each.given) for each in memrefs):
            self._copy_memrefs(memrefs)
        for each in arguments:
            if each.passing.is_tensor and (
                not each.passing.accepts(each.given) or any(_could_change(other, each.given) for other in memrefs)
            ):
                each.passed = each.passing.rearranged(each.given)

    def _takes(self, argument: Argument, array: Array) -> bool:
        if not argument.passing.accepts(array):
            return False
        is_unforeseen = self._reorders and argument.use.writes and argument.passing.has_dynamic_strides
        return not (is_unforeseen and overlaps_itself(array))

    def _copy_memrefs(self, memrefs: Sequence[Argument]) -> None:
        views: dict[object, list[Argument]] = defaultdict(list)
        for each in memrefs:
            array = each.given
            strides = tuple(stride for stride, size in zip(array.strides, array.shape) if size > 1)
            views[data_address(array), array.shape, strides, array.dtype].append(each)
        for alike in views.values():
            if not self._share(alike):
                for each in alike:
                    self._share([each])
        for copy in self._copies:
            writes = any(user.use.writes for user in copy.users)
            copy.is_folded = writes and overlaps_itself(copy.original) and not overlaps_itself(copy.array)
            copy.neighbours = [
                other
                for other in memrefs
                if other not in copy.users and (writes or other.use.writes) and _overlap(copy.original, other.given)
            ]
            if copy.is_folded or copy.neighbours:
                copy.before = bits_of(copy.array).copy()

    def _share(self, alike: Sequence[Argument]) -> bool:
        """Gives the arguments one array, if there is one that suits them all. For one argument there always is."""
        original = max((each.given for each in alike), key=lambda array: array.flags.writeable)
        for array in chain([original], (each.passing.rearranged(original) for each in alike)):
            if all(self._takes(each, array) for each in alike) or (len(alike) == 1 and array is not original):
                for each in alike:
                    each.passed = array
                if array is not original:
                    self._copies.append(_Copy(original, array, alike))
                return True
        return False

    def original_of(self, result: Array) -> Array:
        """For a result that is the whole copy of an argument, a view of the argument. Any other result stays."""
        for copy in self._copies:
            if result.__array_interface__ == copy.array.__array_interface__:
                return copy.original.view()
        return result

    def copy_back(self) -> None:
        """Raises `ValueError` with the rest of a sentence about the function."""
        if not self._copies:
            return
        involved = dict.fromkeys(self._involved())
        seen = {each: bits_of(each.passed).copy() for each in involved if not each.use.is_read_first}
        for copy in self._copies:
            if any(user.use.writes for user in copy.users):
                _write_back(copy)
        for each, bits in seen.items():
            if not np.array_equal(bits, bits_of(each.given)):
                raise _unreliable(each)

    def _involved(self) -> Iterator[Argument]:
        for copy in self._copies:
            if copy.before is not None:
                yield from (*copy.users, *copy.neighbours)


def _could_change(memref: Argument, tensor: Array) -> bool:
    return memref.use.writes and np.may_share_memory(tensor, memref.passed)


def _write_back(copy: _Copy) -> None:
    original = copy.original
    if copy.before is None and original.flags.writeable:
        original[...] = copy.array
        return
    changed = (bits_of(copy.array) != (bits_of(original) if copy.before is None else copy.before)).any(axis=-1)
    if not changed.any():
        return
    if not original.flags.writeable:
        raise ValueError("wrote to a memref argument whose array is read-only; the array is unchanged")
    if copy.is_folded and any(user.use.reads for user in copy.users):
        raise _unreliable(copy.users[0])
    original[changed] = copy.array[changed]


def _unreliable(argument: Argument) -> ValueError:
    return ValueError(
        f"wrote to memory in which argument {argument.number} overlaps itself or another argument, but had to work "
        "on a copy; pass arrays that do not overlap, or that have the layouts of their types"
    )


def _overlap(first: Array, second: Array) -> bool:
    try:
        return bool(np.shares_memory(first, second, _MOST_WORK))  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        return True
