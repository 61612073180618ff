"""The pass that finds a script in a module and runs it on that module."""

from __future__ import annotations

from pyopt.dialects import transform
from pyopt.ir import Error, Operation, StringAttr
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
from pyopt.script.state import State


class TransformInterpreter(Pass, name="transform-interpreter"):
    """Run the transform dialect script that the module holds."""

    rounds_differently = True

    entry_point = Option("__transform_main", "The named sequence to start at")
    debug_payload_root_tag = Option("", "Run on the op with this transform.target_tag, and not on the module")
    disable_expensive_checks = InertOption(False, "handles are always checked")

    def run(self, op: Operation) -> None:
        entry = next((each for each in op.find(transform.NamedSequenceOp) if each.sym_name == self.entry_point), None)
        if entry is None:
            raise Error(f"could not find a nested named sequence with name: {self.entry_point}", op.loc)
        if len(entry.argument_types) != 1 or not isinstance(entry.argument_types[0], transform.HandleType):
            raise entry.error("must take one handle to be an entry point")
        call(entry, [[self._payload_root(op)]], State(op, self.manager))

    def _payload_root(self, op: Operation) -> Operation:
        if not (tag := self.debug_payload_root_tag):
            return op
        tagged = [each for each in op.walk() if each.attrs.get("transform.target_tag") is StringAttr(tag)]
        if len(tagged) != 1:
            raise Error(f'expected one op with transform.target_tag = "{tag}", but found {len(tagged)}', op.loc)
        return tagged[0]
