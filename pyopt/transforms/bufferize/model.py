"""All that bufferization knows of one kind of op. MLIR: BufferizableOpInterface::ExternalModel.

The models are in `models/`, a module for each dialect. An op without one cannot be bufferized.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pyopt.define import OpTable
from pyopt.ir import Operation, Value
from pyopt.support.loading import LazyModule

if TYPE_CHECKING:
    from pyopt.transforms.bufferize.analysis import Analysis
    from pyopt.transforms.bufferize.buffer_types import BufferTypes
    from pyopt.transforms.bufferize.converter import Converter
    from pyopt.transforms.bufferize.in_place.analysis import OneShotAnalysis
    from pyopt.transforms.bufferize.places import Window
    from pyopt.transforms.bufferize.sharing import SharingOf, Use

ConversionT = TypeVar("ConversionT", bound=Callable[[Any, "Converter"], None])


def _no(*_: object) -> bool:
    return False


class Model(NamedTuple):
    """The defaults are safe for any op. `sharing` has none, since no guess about memory is."""

    convert: Callable[[Any, Converter], None]
    """Builds the op's work on buffers, and takes care of its regions and their terminators."""
    sharing: SharingOf
    """What the op writes, and where each of its tensors may lie. `sharing.py` has the usual ones."""
    declines: Callable[[Any], bool] = _no
    """Whether this one op is beyond the model."""
    ignores: Callable[[Any, int], bool] = _no
    """Whether the op reads no element of an operand, as when it replaces them all."""
    is_blank: Callable[[Any], bool] = _no
    """Whether its result is a new tensor of unspecified elements."""
    inserts: bool = False
    """Whether it writes its first operand over its second, or over the `window_spared` of that."""
    window_read: Callable[[Any], Window | None] = lambda op: None
    """The only part of its operand that it reads."""
    window_spared: Callable[[Any, int], Window | None] = lambda op, at: None
    """A part of an operand that it does not read."""

    # For -one-shot-bufferize

    is_elementwise: Callable[[Any, int, int], bool] = _no
    """Whether it goes through an operand that it reads and one that it writes side by side, in their own order."""
    runs_once: Callable[[Any], bool] = _no
    """For a loop, whether it has at most one trip."""
    copied_exits: Callable[[Any, OneShotAnalysis], Iterable[Use]] = lambda op, analysis: ()
    """The operands of its terminators that need a copy for `sharing` to be true."""
    infer: Callable[[Any, BufferTypes], None] | None = None
    """Visits its regions and defines the types of its buffers, where those do not follow from `sharing`."""

    # For -bufferize-program

    place: Callable[[Any, Analysis], None] | None = None
    """Tells the analysis where each tensor result lies, where that is known better than `sharing` says."""
    visits_regions: bool = False
    """Whether `place` has the analysis visit the op's regions. If not, that has been done before."""
    viewed: Callable[[Any], int | None] = lambda op: None
    """The operand that the op's only result is a view of. It counts as read only if the result is."""
    reads_in_step: Callable[[Any, int, int], bool] = _no
    """As `is_elementwise`, but in any one order."""


MODELS: OpTable[Model] = OpTable(LazyModule("pyopt.transforms.bufferize.models", __name__))


def bufferizes(*kinds: type, sharing: SharingOf, **facts: Any) -> Callable[[ConversionT], ConversionT]:
    """Registers a model, with `function(op, converter)` as its `convert`."""

    def register(function: ConversionT) -> ConversionT:
        MODELS.register(*kinds)(Model(function, sharing, **facts))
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
