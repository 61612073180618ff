"""The way into isl: it is imported on first use, reads sets as text, and has a limit on its work."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from types import ModuleType
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from islpy import Context, Map, Set, Val, dim_type

_MOST_OPERATIONS = 100_000
"""For one question. Integer programming can take exponential time."""

_PARAMETER, _UNKNOWN = re.compile(r"\bp\d+"), re.compile(r"\bu\d+")


class UndecidedError(Exception):
    """A question was too large to answer."""


@cache
def _isl() -> ModuleType:
    import islpy  # It takes longer to import than most runs of pyopt last.

    return islpy


@cache
def _context() -> Context:
    context = cast("Context", _isl().Context())
    context.set_max_operations(_MOST_OPERATIONS)
    return context


def dim_kind(name: str) -> dim_type:
    """`param`, `in_`, `out`, `set` or `div`."""
    return cast("dim_type", getattr(_isl().dim_type, name))


@contextmanager
def question() -> Iterator[None]:
    """All use of isl is inside one of these."""
    _context().reset_operations()
    try:
        yield
    except _isl().Error as error:
        if _is_exhausted():
            raise UndecidedError from error
        raise
    finally:
        _context().reset_operations()


def _is_exhausted() -> bool:
    """isl has one class for all its errors. At the limit, even the smallest step fails."""
    try:
        _isl().Set.read_from_str(_context(), "{ [] }")
    except _isl().Error:
        return True
    return False


def parameters_in(text: str) -> list[str]:
    return list(dict.fromkeys(_PARAMETER.findall(text)))


def has_unknowns(text: str) -> bool:
    return _UNKNOWN.search(text) is not None


def _written(points: str, constraints: Iterable[str]) -> str:
    """The names `p0`, `p1`... are parameters, and `u0`, `u1`... stand for any number."""
    condition = " and ".join(constraints) or "true"
    if unknowns := dict.fromkeys(_UNKNOWN.findall(condition)):
        condition = f"exists ({', '.join(unknowns)}: {condition})"
    return f"[{', '.join(parameters_in(points + ' ' + condition))}] -> {{ {points} : {condition} }}"


def point(letter: str, count: int) -> str:
    """`[i0, i1]`"""
    return f"[{', '.join(f'{letter}{at}' for at in range(count))}]"


@lru_cache(maxsize=4096)
def integer_set(points: str, *constraints: str) -> Set:
    """With no `points`, a set of values of the parameters."""
    return cast("Set", _isl().Set.read_from_str(_context(), _written(points, constraints)))


@lru_cache(maxsize=4096)
def relation(source: str, target: str, *constraints: str) -> Map:
    return cast("Map", _isl().Map.read_from_str(_context(), _written(f"{source} -> {target}", constraints)))


def number(value: Val) -> int | None:
    """None for an infinity, and for the extreme of an empty set."""
    return int(value.to_python()) if value.is_int() else None
