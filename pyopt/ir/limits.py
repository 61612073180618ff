"""How deep the input may nest. Code may recurse over nesting, because the parser refuses anything deeper."""

import sys

MAX_REGION_DEPTH = 1_200
MAX_NESTING = 256
"""Of types, attributes and brackets."""
MAX_ALIAS_TEXT = 2**26
"""The characters that aliases may stand for, beyond 32 times the file's own length."""

_FRAMES_PER_REGION = 25


def allow_deep_recursion() -> None:
    """Makes room for any walk over input within the limits."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_PER_REGION * MAX_REGION_DEPTH))
