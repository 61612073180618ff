"""Where a module's `dlti.dl_spec` departs from the one layout that pyopt lowers to."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects import llvm
from pyopt.dialects.dlti import DataLayoutSpecAttr
from pyopt.dialects.dlti.annotations import ENDIANNESS
from pyopt.ir import DenseElements, IntegerAttr, Operation, StringAttr, index
from pyopt.ir.diagnostics import advise


def warn_of_other_layout(module: Operation, spec: object) -> None:
    if isinstance(spec, DataLayoutSpecAttr) and (departures := list(_departures(spec))):
        advise(
            f"the data layout asks for {' and '.join(departures)}, but this is lowered for a little-endian target with"
            " indices and pointers of 64 bits",
            module.loc,
        )


def _departures(spec: DataLayoutSpecAttr) -> Iterator[str]:
    entries = dict(spec.entries)
    if isinstance(bits := entries.get(index), IntegerAttr) and bits.value != 64:
        yield f"indices of {bits.value} bits"
    if isinstance(sizes := entries.get(llvm.ptr), DenseElements) and (size := sizes.integers()[0]) != 64:
        yield f"pointers of {size} bits"
    if entries.get(ENDIANNESS) is StringAttr("big"):
        yield "big-endian numbers"
