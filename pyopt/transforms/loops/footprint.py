"""How much memory a nest touches."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod

from pyopt.analysis.polyhedral.scope import Access, Scope
from pyopt.analysis.polyhedral.windows import box
from pyopt.dialects.affine.memory import ReadOp, WriteOp
from pyopt.ir import DYNAMIC, FloatType, IntegerType, MemRefType, Type, Value, VectorType, bit_width

AffineAccess = ReadOp | WriteOp


def element_bytes(type: Type) -> int | None:
    """Of integers, floats and vectors of them. MLIR: getMemRefIntOrFloatEltSizeInBytes."""
    lanes, scalar = (type.count, type.element) if isinstance(type, VectorType) else (1, type)
    return -(-lanes * bit_width(scalar) // 8) if isinstance(scalar, IntegerType | FloatType) else None


def by_memref(accesses: Iterable[Access]) -> dict[Value, list[Access]]:
    """The affine loads and stores, under the memref that each names."""
    groups: dict[Value, list[Access]] = {}
    for access in accesses:
        if isinstance(access.op, AffineAccess):
            groups.setdefault(access.op.memref, []).append(access)
    return groups


def box_bytes(scope: Scope, accesses: Sequence[Access], depth: int = 0) -> int | None:
    """Of the box around what some accesses to one memref reach in a trip of `depth` loops."""
    memory = accesses[0].memory
    if not isinstance(memory, Value) or not isinstance(type := memory.type, MemRefType):
        return None
    sizes = list(type.shape)
    if all(each.memory is memory and each.element is not None and each.rank >= type.rank for each in accesses):
        windows = box(scope, accesses, depth)[accesses[0].rank - type.rank :]
        for dim, found in enumerate(windows):
            if found:
                sizes[dim] = found.size if sizes[dim] == DYNAMIC else min(found.size, sizes[dim])
    size = element_bytes(type.element)
    return None if size is None or DYNAMIC in sizes else size * prod(sizes)


def footprint_bytes(scope: Scope, accesses: Iterable[Access]) -> int | None:
    """MLIR: getMemoryFootprintBytes."""
    sizes = [box_bytes(scope, group) for group in by_memref(accesses).values()]
    return None if None in sizes else sum(filter(None, sizes))
