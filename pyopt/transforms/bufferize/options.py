"""What a run of bufferization is asked to do."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

INFERRED, IDENTITY, DYNAMIC_LAYOUT = LAYOUTS = ("infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map")


class Options(NamedTuple):
    whole_program: bool = False
    """No tensor may be left, and public functions never write to their arguments."""
    function_boundaries: bool = False
    function_layout: str = INFERRED
    unknown_layout: str = DYNAMIC_LAYOUT
    """Of the buffer for a tensor that an unknown op gives."""
    allow_unknown_ops: bool = False
    copy_before_write: bool = False
    unanalyzed_functions: Collection[str] = ()
    """Those in which every write gets a copy."""
    dialects: Collection[str] = ()
    """If there are any, the ops of all others count as unknown."""
    alignment: int = 64


WHOLE_PROGRAM = Options(whole_program=True, function_boundaries=True, function_layout=IDENTITY, unknown_layout=IDENTITY)
