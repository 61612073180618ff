"""The pass that finds a script in a module and runs it on that module."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pyopt.dialects import transform
from pyopt.dialects.transform.types import OPS
from pyopt.ir import Error, IntegerAttr, Operation, StringAttr, verify
from pyopt.ir.affine import fits_index
from pyopt.ir.symbols import nearest_table
from pyopt.passes.base import InertOption, Option, Pass
from pyopt.script import (  # noqa: F401 (they say how each step is run)
    bufferization,
    conversions,
    convolutions,
    functions,
    handles,
    linalg_patterns,
    loops,
    matchers,
    memref,
    packing,
    padding,
    patterns,
    promotion,
    reductions,
    splitting,
    structured,
    tensor,
    tensor_patterns,
    vector_patterns,
    vectorization,
    winograd,
)
from pyopt.script.control import call
from pyopt.script.libraries import library_for
from pyopt.script.state import Payload, State


class TransformInterpreter(Pass, name="transform-interpreter"):
    """Run the transform dialect script that the module holds."""

    rounds_differently = True

    entry_point = Option("__transform_main", "The named sequence to start at")
    debug_payload_root_tag = Option("", "Run on the op with this transform.target_tag, and not on the module")
    debug_bind_trailing_args = Option[tuple[str, ...]](
        (), "For each further argument: the ops of a name, their results as ^name, or integers as #1;2"
    )
    disable_expensive_checks = InertOption(False, "handles are always checked")

    def run(self, op: Operation) -> None:
        library, root = library_for(op, self.manager), self._payload_root(op)
        entry = self._entry_in(op) or self._entry_in(library.module)
        if entry is None:
            raise Error(f"could not find a nested named sequence with name: {self.entry_point}", op.loc)
        arguments = [[root], *(_trailing_argument(text, root) for text in self.debug_bind_trailing_args)]
        if script := nearest_table(entry):
            library.link_into(script)
            entry = self._entry_in(script) or entry
        _require_fit(entry, arguments)
        state = State(op, self.manager)
        call(entry, arguments, state)
        if state.unchecked:
            try:
                verify(op)
            except Error as error:
                raise error.note("after this step, which leaves that to the script", state.unchecked[-1].loc) from None

    def _entry_in(self, root: Operation) -> transform.NamedSequenceOp | None:
        """One that stands directly in `root` comes before any that is nested."""
        named = [each for each in root.find(transform.NamedSequenceOp) if each.sym_name == self.entry_point]
        return min(named, key=lambda each: each.parent_op is not root, default=None)

    def _payload_root(self, op: Operation) -> Operation:
        if not (tag := self.debug_payload_root_tag):
            return op
        tagged = [each for each in op.walk() if each.attrs.get("transform.target_tag") is StringAttr(tag)]
        if len(tagged) != 1:
            raise Error(f'expected one op with transform.target_tag = "{tag}", but found {len(tagged)}', op.loc)
        return tagged[0]


def _trailing_argument(text: str, root: Operation) -> Payload:
    if text.startswith("#"):
        numbers = text[1:].split(";")
        if not all(re.fullmatch(r"-?\d{1,19}", each) and fits_index(int(each)) for each in numbers):
            raise Error(f"expected 64-bit integers separated by ';' in '{text}'", root.loc)
        return [IntegerAttr(int(each)) for each in numbers]
    ops = [op for op in root.walk(children_first=True) if op.name == text.removeprefix("^")]
    return [result for op in ops for result in op.results] if text.startswith("^") else ops


def _require_fit(entry: transform.NamedSequenceOp, arguments: Sequence[Payload]) -> None:
    types = entry.argument_types
    if not types or not OPS(types[0]):
        raise entry.error("must take a handle to ops first, to be an entry point")
    if len(types) != len(arguments):
        counts = f"{len(types) - 1} further arguments, but 'debug-bind-trailing-args' gives {len(arguments) - 1}"
        raise entry.error(f"takes {counts}")
    for at, (type, payload) in enumerate(zip(types, arguments)):
        if isinstance(type, transform.HandleType) and not all(isinstance(each, type.kind) for each in payload):
            raise entry.error(f"cannot bind argument #{at}, of type '{type}', to what it is given")
