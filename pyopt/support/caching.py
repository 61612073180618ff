"""A cache for functions of types and attributes, which a long-lived program never runs out of."""

from functools import lru_cache

remembered = lru_cache(maxsize=1 << 14)
