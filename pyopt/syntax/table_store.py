"""Finds a table among those shipped in the wheel or in the user's cache, and has Lark build it otherwise.

A table is filed under a checksum of all its source, so a stale one is never found. A cache that is damaged or
cannot be written only costs time.
"""

from __future__ import annotations

import marshal
import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from itertools import accumulate
from typing import Any

from pyopt.syntax.grammar import FOLDER, Syntax

PREBUILT = os.path.join(FOLDER, "tables.bin")
_LAYOUT_VERSION = 2


def table_key(syntax: Syntax) -> str:
    crc, adler, length = _checksums_of_files(syntax.dialect)
    own = f"\0{_LAYOUT_VERSION}\0{syntax.start}\0{syntax.rules}".encode()
    return f"{zlib.crc32(own, crc):08x}{zlib.adler32(own, adler):08x}{length + len(own):x}"


@cache
def _checksums_of_files(dialect: str) -> tuple[int, int, int]:
    source = Syntax("", dialect).scope.encode()
    return zlib.crc32(source), zlib.adler32(source), len(source)


def seal(data: Any) -> bytes:
    body = marshal.dumps(data, 4)
    return zlib.crc32(body).to_bytes(4, "little") + body


def _unseal(sealed: bytes) -> Any:
    body = sealed[4:]
    return marshal.loads(body) if body and zlib.crc32(body).to_bytes(4, "little") == sealed[:4] else None


def _read(path: str, start: int = 0, length: int = -1) -> Any:
    try:
        with open(path, "rb") as file:
            file.seek(start)
            return _unseal(file.read(length))
    except OSError:
        return None


def bundle(tables: Mapping[str, Any]) -> bytes:
    """Many tables as one file, with an index in front so that a run reads only those that it needs."""
    sealed = [seal(table) for table in tables.values()]
    index = seal((" ".join(tables), list(accumulate(map(len, sealed), initial=0))))
    return b"".join([len(index).to_bytes(4, "little"), index, *sealed])


@cache
def _prebuilt_index() -> tuple[list[str], list[int], int]:
    """The keys, where each one's table starts, and what those places count from."""
    with suppress(OSError), open(PREBUILT, "rb") as file:
        length = min(int.from_bytes(file.read(4), "little"), os.fstat(file.fileno()).st_size)
        if index := _unseal(file.read(length)):
            return index[0].split(), index[1], file.tell()
    return [], [], 0


def _prebuilt(key: str) -> Any:
    keys, starts, base = _prebuilt_index()
    if key not in keys:
        return None
    at = keys.index(key)
    return _read(PREBUILT, base + starts[at], starts[at + 1] - starts[at])


def _cache_folder() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(os.path.join("~", ".cache"))
    return os.path.join(base, "pyopt", "tables")


def load_table(syntax: Syntax) -> Any:
    key = table_key(syntax)
    if table := _prebuilt(key):
        return table
    path = os.path.join(_cache_folder(), key)
    table = _read(path)
    if table is None:
        from pyopt.syntax.table_builder import build_table  # Importing Lark takes longer than most runs.

        table = build_table(syntax)
        with suppress(OSError):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(f"{path}.{os.getpid()}.{id(table)}", "wb") as file:
                file.write(seal(table))
            os.replace(file.name, path)
    return table
