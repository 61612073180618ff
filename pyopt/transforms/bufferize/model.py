"""All that bufferization knows of one kind of op. MLIR: BufferizableOpInterface::ExternalModel.

The models are in `models/`, a module for each dialect. An op without one cannot be bufferized.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pyopt.define import OpTable
from pyopt.ir import Operation, Value
from pyopt.support.loading import LazyModule

if TYPE_CHECKING:
    from pyopt.transforms.bufferize.analysis import Analysis
    from pyopt.transforms.bufferize.converter import Converter
    from pyopt.transforms.bufferize.places import Window

ConversionT = TypeVar("ConversionT", bound=Callable[[Any, "Converter"], None])


def _no(*_: object) -> bool:
    return False


class Model(NamedTuple):
    """The defaults are safe for any op. `place` has none, since no guess about memory is."""

    convert: Callable[[Any, Converter], None]
    """Builds the op's work on buffers, and takes care of its regions and their terminators."""
    place: Callable[[Any, Analysis], None]
    """Tells the analysis what the op writes, and where each tensor result lies. `placements.py` has the usual ones."""
    visits_regions: bool = False
    """Whether `place` has the analysis visit the op's regions. If not, that has been done before."""
    declines: Callable[[Any], bool] = _no
    """Whether this one op is beyond the model."""
    viewed: Callable[[Any], int | None] = lambda op: None
    """The operand that the op's only result is a view of. It counts as read only if the result is."""
    ignores: Callable[[Any, int], bool] = _no
    """Whether the op reads no element of an operand, as when it replaces them all."""
    is_blank: Callable[[Any], bool] = _no
    """Whether its result is a new tensor of unspecified elements."""
    reads_in_step: Callable[[Any, int, int], bool] = _no
    """Whether it reads an element of one operand only just before it writes the same element of another."""
    window_read: Callable[[Any], Window | None] = lambda op: None
    """The only part of its operand that it reads."""
    window_spared: Callable[[Any, int], Window | None] = lambda op, at: None
    """A part of an operand that it does not read."""


MODELS: OpTable[Model] = OpTable(LazyModule("pyopt.transforms.bufferize.models", __name__))


def bufferizes(
    *kinds: type, place: Callable[[Any, Analysis], None], **facts: Any
) -> Callable[[ConversionT], ConversionT]:
    """Registers a model, with `function(op, converter)` as its `convert`."""

    def register(function: ConversionT) -> ConversionT:
        MODELS.register(*kinds)(Model(function, place, **facts))
        return function

    return register


def model_of(op: Operation) -> Model | None:
    return MODELS.find(type(op))


def viewed_operand(op: Operation) -> int | None:
    model = model_of(op)
    return model.viewed(op) if model else None


def is_blank(value: Value) -> bool:
    model = model_of(value.op) if value.op else None
    return model is not None and model.is_blank(value.op)
