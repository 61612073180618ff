"""The `?` sizes of a function's arguments that must agree, such as the inner dimensions of a matrix product."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pyopt.define import Elementwise
from pyopt.dialects import linalg
from pyopt.ir import DYNAMIC, Block, Operation, ShapedType, Value


class ArgumentSize(NamedTuple):
    argument: int
    dim: int

    def __str__(self) -> str:
        return f"dimension {self.dim} of argument {self.argument + 1}"


class Agreement(NamedTuple):
    size: ArgumentSize
    other: ArgumentSize | int
    op_name: str

    def complaint(self, values: Sequence[Any]) -> str | None:
        """What is wrong with these arguments, if anything. They are taken to be arrays of the right ranks."""
        size, other, op_name = self
        actual = values[size.argument].shape[size.dim]
        wanted = other if isinstance(other, int) else values[other.argument].shape[other.dim]
        if actual == wanted:
            return None
        source = "" if isinstance(other, int) else f", as {other} is"
        return f"{size} is {actual}, but '{op_name}' needs it to be {wanted}{source}"


def agreements(entry: Block) -> list[Agreement]:
    """Those that the ops of the entry block require, since these run on every call."""
    known = {(arg, dim): ArgumentSize(arg.index, dim) for arg in entry.args for dim in _dynamic_dims(arg)}
    if not known:
        return []
    found: dict[tuple[ArgumentSize, ArgumentSize | int], Agreement] = {}
    for op in entry:
        for group in _equal_sizes(op):
            sizes = list(dict.fromkeys(known[place] for place in group if place in known))
            if not sizes:
                continue
            static = [extent for value, dim in group if (extent := value.shaped_type.shape[dim]) != DYNAMIC]
            other = static[0] if static else sizes[0]
            for size in sizes:
                if size != other:
                    found.setdefault((size, other), Agreement(size, other, op.name))
            known.update((place, sizes[0]) for place in group if place not in known)
    return list(found.values())


def _dynamic_dims(value: Value) -> list[int]:
    return value.type.dynamic_dims if isinstance(value.type, ShapedType) else []


def _equal_sizes(op: Operation) -> Iterable[list[tuple[Value, int]]]:
    """Groups of dimensions of the op's operands and results."""
    loops: list[tuple[Value, Iterable[int | None]]] = []
    if isinstance(op, linalg.StructuredOp):
        maps = [*op.indexing_maps, *op.output_maps]
        loops = [(value, map.dim_positions) for value, map in zip([*op.operands, *op.results], maps)]
    elif isinstance(op, Elementwise):
        loops = [(v, range(v.type.rank)) for v in (*op.operands, *op.results) if isinstance(v.type, ShapedType)]
    groups = defaultdict(list)
    for value, positions in loops:
        for dim, loop in enumerate(positions):
            if loop is not None and isinstance(value.type, ShapedType):
                groups[loop].append((value, dim))
    return groups.values()
