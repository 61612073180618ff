"""What a run of bufferization is asked to do."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

INFERRED, IDENTITY, DYNAMIC_LAYOUT = LAYOUTS = ("infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map")
BOTTOM_UP, TOP_DOWN, FROM_TERMINATORS, FUZZER = HEURISTICS = (
    "bottom-up",
    "top-down",
    "bottom-up-from-terminators",
    "fuzzer",
)


class Options(NamedTuple):
    """MLIR: OneShotBufferizationOptions."""

    whole_program: bool = False
    """No tensor may be left, public functions never write to their arguments, and the code need not be MLIR's."""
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
    copies_with_linalg: bool = False
    must_infer_space: bool = False
    """Whether it is an error if nothing says which memory space a buffer is in."""
    encoding_is_space: bool = False

    loops_may_yield_allocs: bool = True
    """If not, it is an error for a counted loop to yield another buffer than it got."""
    check_parallel_regions: bool = True
    heuristic: str = BOTTOM_UP
    seed: int = 0
    analysis_only: bool = False
    """The decisions are written on the ops, and nothing else changes."""
    dump_alias_sets: bool = False
    print_conflicts: bool = False

    def allows(self, dialect: str) -> bool:
        return not self.dialects or dialect in self.dialects

    @property
    def is_partial(self) -> bool:
        """Whether ops may be left on tensors."""
        return self.allow_unknown_ops or bool(self.dialects)


WHOLE_PROGRAM = Options(whole_program=True, function_boundaries=True, function_layout=IDENTITY, unknown_layout=IDENTITY)
