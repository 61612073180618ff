"""What a pass knows about each op, kept beside the pass and not in the op's class. MLIR: attachInterface."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from pyopt.ir import Operation
from pyopt.support.loading import LazyModule

EntryT = TypeVar("EntryT")
GivenT = TypeVar("GivenT")


class OpTable(Generic[EntryT]):
    """Maps classes of ops to entries, which are usually functions.

    An op takes the entry of the nearest class in its ancestry, so one entry can serve a family or an interface. With a
    `package`, the entries for a dialect are in its module of that name, which is imported when first needed.
    """

    def __init__(self, package: LazyModule | None = None) -> None:
        self.package = package
        self.entries: dict[type, EntryT] = {}
        self._found: dict[type, EntryT | None] = {}

    def register(self, *kinds: type) -> Callable[[GivenT], GivenT]:
        """A decorator that makes something the entry of these classes."""
        if not all(isinstance(kind, type) for kind in kinds):
            raise TypeError("the decorator needs the classes of the ops that the function is for, as in @lowers(MyOp)")

        def enter(entry: Any) -> Any:
            self.entries.update(dict.fromkeys(kinds, entry))
            self._found = {}  # A new one, so that a thread which has not seen the entry files its answer in the old.
            return entry

        return enter

    def find(self, kind: type[Operation]) -> EntryT | None:
        try:
            return self._found[kind]
        except KeyError:
            if self.package:
                self.package.load_child(kind.dialect)
            found = self._found
            found[kind] = next((self.entries[base] for base in kind.__mro__ if base in self.entries), None)
            return found[kind]
