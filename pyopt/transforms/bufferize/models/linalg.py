"""The model of all structured ops."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.ir import (
    DYNAMIC,
)
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.common import convert_in_place
from pyopt.transforms.bufferize.placements import (
    in_destinations,
)


def _visits_every_element(op: linalg.StructuredOp, at: int) -> bool:
    map = op.indexing_maps[at]
    others = (trips for loop, trips in enumerate(op.known_loop_ranges) if loop not in map.dim_positions)
    return map.is_projected_permutation and all(trips not in (0, DYNAMIC) for trips in others)


def _overwrites(op: linalg.StructuredOp, at: int) -> bool:
    return at in op.init_span() and not op.reads(at) and _visits_every_element(op, at)


def _reads_in_step(op: linalg.StructuredOp, read: int, written: int) -> bool:
    maps = op.indexing_maps
    return 0 <= read < len(op.inputs) and maps[read] is maps[written] and maps[written].is_permutation


@bufferizes(linalg.StructuredOp, place=in_destinations, ignores=_overwrites, reads_in_step=_reads_in_step)
def convert_structured(op: linalg.StructuredOp, b: Converter) -> None:
    convert_in_place(op, b)
