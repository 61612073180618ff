"""The `dlti.*` attributes that ops may carry, and what a data layout may say."""

from __future__ import annotations

from pyopt.define import DialectType
from pyopt.dialects.dlti.attributes import DataLayoutSpecAttr, Key, MapAttr, TargetSystemSpecAttr, spell_key
from pyopt.ir import (
    Attribute,
    DenseElements,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    StringAttr,
    i64,
    index,
)

DATA_LAYOUT = "dlti.dl_spec"
ENDIANNESS = "dlti.endianness"

_KINDS = {DATA_LAYOUT: DataLayoutSpecAttr, "dlti.target_system_spec": TargetSystemSpecAttr, "dlti.map": MapAttr}
_FREE_ENTRIES = (
    "dlti.mangling_mode",
    "dlti.default_memory_space",
    "dlti.alloca_memory_space",
    "dlti.program_memory_space",
    "dlti.global_memory_space",
    "dlti.stack_alignment",
    "dlti.function_pointer_alignment",
    "dlti.legal_int_widths",
)


def check_annotation(op: Operation, key: str, attr: Attribute) -> None:
    if key not in _KINDS:
        raise op.error(f"attribute '{key}' is not supported by the dlti dialect")
    if not isinstance(attr, _KINDS[key]):
        raise op.error(f"'{key}' is expected to be a '#{key}'")
    if isinstance(attr, DataLayoutSpecAttr) and op.is_symbol_table:  # No other op has a layout of its own.
        for entry, value in attr.entries:
            if fault := _fault_of(entry, value):
                raise op.error(f"has a data layout in which {spell_key(entry)} {fault}")


def check_argument_annotation(function: Operation, key: str, attr: Attribute) -> None:
    """Any is allowed."""


def _fault_of(key: Key, value: Attribute) -> str | None:
    if key == ENDIANNESS:
        return None if value in (StringAttr("big"), StringAttr("little")) else 'is neither "big" nor "little"'
    if isinstance(key, str):
        return "is not a known entry" if key.startswith("dlti.") and key not in _FREE_ENTRIES else None
    if key is index:
        return None if isinstance(value, IntegerAttr) else "has no number of bits"
    if not isinstance(key, IntegerType | FloatType | DialectType):
        return "cannot be given a layout"
    # The required alignment and the preferred one; for a pointer, with its size before them and its index's after.
    counts, first = ((3, 4), 1) if _is_pointer(key) else ((1, 2), 0)
    if not (isinstance(value, DenseElements) and value.type.element is i64 and value.type.count in counts):
        return f"needs {counts[0]} or {counts[1]} elements of i64"
    alignments = value.integers()[first : first + 2]
    return "prefers an alignment below the one it requires" if alignments[-1] < alignments[0] else None


def _is_pointer(key: Key) -> bool:
    return isinstance(key, DialectType) and key.type_name == "llvm.ptr"
