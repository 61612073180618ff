"""Extracting from the far end of a long chain of inserts, as unrolling leaves them, without walking the chain."""

from __future__ import annotations

from bisect import bisect_right
from itertools import takewhile
from weakref import WeakKeyDictionary

from pyopt.dialects.vector import ExtractOp, ExtractStridedSliceOp, InsertOp, InsertStridedSliceOp
from pyopt.dialects.vector.rewrites.matchers import WALK_LIMIT, reroute
from pyopt.ir import Value
from pyopt.rewrite import Rewriter, canonicalizes

Insert = InsertOp | InsertStridedSliceOp
Key = tuple[int, ...]
"""The leading coordinates of the tiles that an op touches. Two ops are apart unless one's key starts the other's."""


def _tile(op: Insert) -> Key:
    return op.box if isinstance(op, InsertStridedSliceOp) else (1,) * op.dest.vector_type.rank


def _key(op: Insert | ExtractOp | ExtractStridedSliceOp, tile: Key) -> Key:
    if isinstance(op, InsertOp | ExtractOp):
        spans = [(at, 1) for at in takewhile(lambda at: at >= 0, op.static_position)]
    else:
        spans = list(zip(op.offsets, op.box if isinstance(op, InsertStridedSliceOp) else op.sizes))
    tiles = [(start // size, (start + length - 1) // size) for (start, length), size in zip(spans, tile)]
    return tuple(first for first, _ in takewhile(lambda ends: ends[0] == ends[1], tiles))


class _Chain:
    """Inserts of one block and tile size, each into the one before, indexed by where they write."""

    def __init__(self, tile: Key) -> None:
        self.tile = tile
        self.ops: list[Insert] = []
        self.exactly: dict[Key, list[int]] = {}
        self.within: dict[Key, list[int]] = {}

    def append(self, op: Insert) -> None:
        key = _key(op, self.tile)
        self.exactly.setdefault(key, []).append(len(self.ops))
        for length in range(len(key) + 1):
            self.within.setdefault(key[:length], []).append(len(self.ops))
        self.ops.append(op)

    def last_touching(self, key: Key, depth: int) -> int:
        """The place of the last insert, up to `depth`, that may write under `key`. -1 if there is none."""
        lists = [self.within.get(key, []), *(self.exactly.get(key[:length], []) for length in range(len(key)))]
        return max((places[at - 1] for places in lists if (at := bisect_right(places, depth))), default=-1)


Places = dict[Insert, tuple[_Chain, int]]

# Rewrites keep what each value means, so what was learnt about an insert holds for as long as its rewriter works.
_PLACES: WeakKeyDictionary[Rewriter, Places] = WeakKeyDictionary()


def _place(insert: Insert, places: Places) -> tuple[_Chain, int]:
    """The chain of an insert and its place there. This indexes the inserts before it that are new."""
    new = []
    op = insert.result.op
    while isinstance(op, Insert) and op not in places and op.parent is insert.parent:
        new.append(op)
        op = op.dest.op
    chain = places[op][0] if isinstance(op, Insert) and op.parent is insert.parent else None
    for op in reversed(new):
        if chain is None or chain.ops[-1] is not op.dest.op or chain.tile != _tile(op):
            chain = _Chain(_tile(op))
        places[op] = chain, len(chain.ops)
        chain.append(op)
    return places[insert]


def _skip_inserts(op: ExtractOp | ExtractStridedSliceOp, places: Places) -> tuple[Value, int]:
    """The earliest vector of the chain with the same elements for `op`, and the number of inserts since."""
    source, skipped = op.source, 0
    while isinstance(insert := source.op, Insert):
        if (outer := insert.parent_op) is None or outer.has_graph_regions:
            break  # Here a chain may be a cycle.
        chain, depth = _place(insert, places)
        found = chain.last_touching(_key(op, chain.tile), depth)
        target = chain.ops[max(found, 0)]
        if target.parent is not insert.parent:
            for stale in chain.ops:
                del places[stale]
            continue
        skipped += depth - found
        if found >= 0:
            return target.result, skipped
        source = target.dest
    return source, skipped


@canonicalizes(ExtractOp, ExtractStridedSliceOp)
def extract_past_inserts(op: ExtractOp | ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """extract(insert(..., insert(x, v))) -> extract(v), past more unrelated inserts than a fold looks at."""
    if not isinstance(op.source.op, Insert):
        return False
    source, skipped = _skip_inserts(op, _PLACES.setdefault(rewriter, {}))
    return skipped >= WALK_LIMIT and reroute(op, source)
