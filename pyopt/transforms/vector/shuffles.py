"""Rearranges the lanes of rows with few shuffles."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, groupby

from pyopt.dialects import vector
from pyopt.ir import Builder, Value, VectorType
from pyopt.transforms.vector.building import extract, shuffle

Lane = tuple[Value, int]
"""A row of fixed length, and a position in it."""

_BLOCK = 4
"""Shuffles are cheapest within blocks of 128 bits, which hold this many floats."""


def pick_lanes(builder: Builder, lanes: Sequence[Lane]) -> Value:
    """A row of the given lanes. Runs from more than two rows are joined pairwise, so that the cost is n log n."""
    runs = [list(run) for _, run in groupby(lanes, key=lambda lane: lane[0])]
    first, last = lanes[0][0], lanes[-1][0]
    type = first.vector_type
    if len(runs) == 1 and [at for _, at in lanes] == list(range(type.count)):
        return first
    if len(runs) == len(lanes):
        elements = [extract(builder, row, at) for row, at in lanes]
        return builder(vector.FromElementsOp(elements, type=VectorType((len(lanes),), type.element)))
    if len(runs) <= 2:
        return shuffle(builder, first, last, [at if row is first else type.count + at for row, at in lanes])
    middle = len(runs) // 2
    low, high = (pick_lanes(builder, list(chain(*half))) for half in (runs[:middle], runs[middle:]))
    return shuffle(builder, low, high, range(len(lanes)))


def regroup(builder: Builder, rows: Sequence[Value], length: int, stride: int | None = None) -> list[Value]:
    """Lays rows end to end, and cuts out a new one of `length` lanes every `stride` lanes."""
    lanes = [(row, at) for row in rows for at in range(row.vector_type.count)]
    return [pick_lanes(builder, lanes[start : start + length]) for start in range(0, len(lanes), stride or length)]


def transpose_rows(builder: Builder, rows: Sequence[Value]) -> list[Value]:
    """The columns of a matrix, in about log2(rows) shuffles each."""
    height, width = len(rows), rows[0].vector_type.count
    if 1 in (height, width):
        return regroup(builder, rows, height)
    if height == width >= _BLOCK and height.bit_count() == 1:
        return _transpose_square(builder, list(rows))
    # Interleaving the two halves of a matrix log2(height) times transposes it, if the height is a power of two.
    rounds = (height - 1).bit_length()
    padded = [*rows, *[rows[0]] * (2**rounds - height)]
    half = len(padded) // 2
    zipped = [at for lane in range(width) for at in (lane, width + lane)]
    for _ in range(rounds):
        pairs = zip(padded[:half], padded[half:])
        padded = [shuffle(builder, a, b, picks) for a, b in pairs for picks in (zipped[:width], zipped[width:])]
    return regroup(builder, padded, height, len(padded))


def _transpose_square(builder: Builder, rows: list[Value]) -> list[Value]:
    """Transposes inside each block and then moves whole blocks. Each shuffle is one instruction on x86."""
    size = len(rows)

    def in_each_block(*picks: int) -> list[int]:
        return [start + at for start in range(0, size, _BLOCK) for at in picks]

    singles = [in_each_block(at, size + at, at + 1, size + at + 1) for at in (0, 2)]
    rows = [shuffle(builder, rows[at], rows[at + 1], picks) for at in range(0, size, 2) for picks in singles]
    doubles = [in_each_block(at, at + 1, size + at, size + at + 1) for at in (0, 2)]
    rows = [shuffle(builder, rows[at], rows[at + 2], picks) for at in in_each_block(0, 1) for picks in doubles]
    blocks = [[at for at in range(2 * size) if at // _BLOCK % 2 == parity] for parity in (0, 1)]
    distance = _BLOCK
    while distance < size:
        rows = [
            shuffle(builder, rows[at], rows[at + distance], picks)
            for start in range(0, size, 2 * distance)
            for picks in blocks
            for at in range(start, start + distance)
        ]
        distance *= 2
    return rows
