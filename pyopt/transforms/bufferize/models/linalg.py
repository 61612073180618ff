"""The models of all structured ops, and of softmax."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.ir import DYNAMIC, is_tensor
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.common import convert_in_place
from pyopt.transforms.bufferize.sharing import (
    Sharing,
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


def _sharing(op: linalg.StructuredOp, conventions: Conventions) -> Sharing:
    """An input that the body does not use only gives sizes."""
    unused = [at for at in range(len(op.inputs)) if is_tensor(op.operands[at].type) and not op.reads(at)]
    return in_destinations(op, conventions)._replace(unread=unused)


def _place(op: linalg.StructuredOp, analysis: Analysis) -> None:
    """What `_sharing` says, but sooner: these are most of the ops of a model."""
    for result, written in zip(op.results, [analysis.write(op, at) for at in op.init_span()[: len(op.results)]]):
        analysis.define(result, written)


def _is_elementwise(op: linalg.StructuredOp, read: int, written: int) -> bool:
    return op.is_all_parallel and all(op.indexing_maps[at].is_identity for at in (read, written))


@bufferizes(
    linalg.StructuredOp,
    sharing=_sharing,
    ignores=_overwrites,
    is_elementwise=_is_elementwise,
    place=_place,
    reads_in_step=_reads_in_step,
)
def convert_structured(op: linalg.StructuredOp, b: Converter) -> None:
    convert_in_place(op, b)


@bufferizes(
    linalg.SoftmaxOp,
    sharing=in_destinations,
    declines=lambda op: not all(map(is_tensor, op.operand_types)),
    ignores=lambda op, at: at == 1,
)
def convert_softmax(op: linalg.SoftmaxOp, b: Converter) -> None:
    convert_in_place(op, b)
