"""How deep the input may nest. Code may recurse over nesting, because the parser refuses anything deeper."""

from pyopt.support.recursion import RecursionRoom

MAX_REGION_DEPTH = 1_200
MAX_NESTING = 256
"""Of types, attributes and brackets."""
MAX_ALIAS_TEXT = 2**26
"""The characters that aliases may stand for, beyond 32 times the file's own length."""

_FRAMES_PER_REGION = 25

DEEP_RECURSION = RecursionRoom(_FRAMES_PER_REGION * MAX_REGION_DEPTH)
"""Enough for any walk over input within the limits. Every way into pyopt takes it."""
