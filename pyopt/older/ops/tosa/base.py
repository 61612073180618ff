"""An older tosa op differs from today's in several independent ways, which changed in different releases."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from pyopt.define import ANY_ATTR, Operands, OptionalProperty, Results
from pyopt.dialects import tosa
from pyopt.ir import Attribute, Builder, DenseArray, FloatType, IntegerAttr, IntegerType, Operation, Type, Value
from pyopt.older.catalog import OLDER_OPS, OlderOp, todays_op
from pyopt.older.properties import integers_in, modernize_properties

RENAMED = {
    "tosa.div": "tosa.intdiv",
    "tosa.int_div": "tosa.intdiv",
    "tosa.reluN": "tosa.clamp",
    "tosa.reduce_prod": "tosa.reduce_product",
    "tosa.fully_connected": "tosa.reshape",
}
_OLDER_KEYS = """value quantization_info new_shape start size multiples scale offset border shift multiplier input_zp
    output_zp double_round out_shape min_int max_int min_fp max_fp identifier config"""


class Draft:
    """The parts of the new op, which each step edits."""

    def __init__(self, old: OlderTosaOp, builder: Builder) -> None:
        self.old, self.builder = old, builder
        self.operands = list(old.operands)
        self.attrs = {key: attr for key, attr in old.attrs.items() if key in old.declaration.property_keys}

    @property
    def result_type(self) -> Type:
        return self.old.results[0].type

    def take(self, key: str) -> Attribute:
        if key not in self.attrs:
            raise self.old.error(f"requires attribute '{key}'")
        return self.attrs.pop(key)

    def take_integer(self, key: str) -> int:
        if not isinstance(attr := self.take(key), IntegerAttr):
            raise self.old.error(f"expects '{key}' to be an integer")
        return attr.value

    def take_integers(self, key: str) -> Sequence[int]:
        attr = self.take(key)
        if isinstance(attr, DenseArray) and isinstance(attr.element, IntegerType):
            return attr.values
        if (numbers := integers_in(attr)) is None:
            raise self.old.error(f"expects '{key}' to be a list of integers")
        return numbers

    def splat(self, number: float, element: Type) -> Value:
        if not isinstance(tosa.stored_element(element), IntegerType | FloatType):
            raise self.old.error(f"cannot have elements of '{element}'")
        return self.builder(tosa.ConstOp.splat(number, element))


StepT = TypeVar("StepT", bound=Callable[[Draft], None])
_STEPS: dict[str, list[Callable[[Draft], None]]] = defaultdict(list)


class OlderTosaOp(OlderOp):
    """Has every property that it has today or had before, of any kind."""

    inputs = Operands()
    outputs = Results()

    format = tosa.TosaOp.format

    def upgrade(self, builder: Builder) -> Operation:
        kind, draft = todays_op(RENAMED.get(self.name, self.name)), Draft(self, builder)
        if not self.results and kind is not tosa.CustomOp:
            raise self.error("requires a result")
        parts = draft.operands.copy(), draft.attrs.copy()
        for step in _STEPS[self.name]:
            step(draft)
        if parts == (draft.operands, draft.attrs) and self.name == kind.name:
            raise self.error("is in no older form")  # Today's complaint comes first, and is the one shown.
        new = kind.create(draft.operands, self.result_types, kind.declaration.stored_defaults | draft.attrs)
        modernize_properties(new)
        return new


def declare_older(name: str) -> None:
    keys = {*_OLDER_KEYS.split(), *todays_op(RENAMED.get(name, name)).declaration.property_keys}
    fields = {f"_{key}": OptionalProperty(ANY_ATTR, key) for key in sorted(keys)}
    type("OlderTosaOp", (OlderTosaOp,), fields, names=name)


def upgrades(names: str) -> Callable[[StepT], StepT]:
    """Registers `step(draft)`, which does nothing to an op that has today's form in its respect."""

    def register(step: StepT) -> StepT:
        for name in (f"tosa.{each}" for each in names.split()):
            if name not in OLDER_OPS:
                declare_older(name)
            _STEPS[name].append(step)
        return step

    return register
