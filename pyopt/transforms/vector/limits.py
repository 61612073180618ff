"""The largest vector that is compiled. Each row becomes code of its own, and LLVM's time grows faster than a block."""

from __future__ import annotations

from math import prod

from pyopt.ir import Operation, Type, VectorType

_MOST_ELEMENTS = 1 << 16
_MOST_ROWS = 1 << 12


def is_too_large(type: Type) -> bool:
    return isinstance(type, VectorType) and (type.count > _MOST_ELEMENTS or prod(type.shape[:-1]) > _MOST_ROWS)


def refuse_large_vectors(root: Operation) -> None:
    for op in root.walk():
        for value in (*op.operands, *op.results):
            if is_too_large(value.type):
                raise op.error(
                    f"uses '{value.type}', but a vector may have at most {_MOST_ELEMENTS:,} elements in "
                    f"{_MOST_ROWS:,} rows; tile the computation, or write it on tensors"
                )
