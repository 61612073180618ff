"""The `bufferization.*` attributes that other dialects' ops and function arguments may carry."""

from __future__ import annotations

from pyopt.ir import ALLOCATE, FALSE, FREE, TRUE, AffineMap, Attribute, Operation, StridedLayout, StringAttr

_ACCESSES = [StringAttr(word) for word in ("none", "read", "write", "read-write")]


def check_annotation(op: Operation, key: str, attr: Attribute) -> None:
    if key != "bufferization.manual_deallocation":
        raise op.error(f"attribute '{key}' is not supported on an op by the bufferization dialect")
    if not any(effect.kind in (ALLOCATE, FREE) for effect in op.effects() or ()):
        raise op.error(f"attribute '{key}' can be used only on ops that allocate or free")


def check_argument_annotation(function: Operation, key: str, attr: Attribute) -> None:
    if key == "bufferization.writable":
        if attr not in (TRUE, FALSE):
            raise function.error(f"'{key}' is expected to be a boolean attribute")
        if not function.regions[0].blocks:
            raise function.error(f"'{key}' is invalid on external functions")
    elif key == "bufferization.access":
        if attr not in _ACCESSES:
            raise function.error(f"'{key}' is expected to be one of {', '.join(map(str, _ACCESSES))}")
    elif key == "bufferization.buffer_layout":
        if not isinstance(attr, AffineMap | StridedLayout):
            raise function.error(f"'{key}' is expected to be a memref layout")
    else:
        raise function.error(f"attribute '{key}' is not supported on an argument by the bufferization dialect")
