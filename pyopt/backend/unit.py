"""A module of LLVM IR while its text is being put together."""

import re

from pyopt.backend import runtime
from pyopt.backend.weights import Weights
from pyopt.ir.locations import Origin
from pyopt.passes.target import Target

START, STOP = "pyopt.start", "pyopt.stop"
"""In a unit for the JIT, the functions to call after loading it and before unloading it."""
TUNED = '"pyopt-tuned"'
"""The attribute of a function that the schedule has left nothing to optimize in."""
NO_UNROLLING = ", !llvm.loop !0"
"""Follows the branch that closes such a loop."""

_is_bare = re.compile(r"[a-zA-Z$._][a-zA-Z$._0-9]*").fullmatch


def quote_bytes(data: bytes) -> str:
    """An LLVM string literal. Anything but plain text is escaped throughout, which is far quicker for much data."""
    if re.fullmatch(rb"[ !#-\[\]-~]*\0?", data):
        return '"' + data.decode().replace("\0", "\\00") + '"'
    return '"\\' + data.hex("\\") + '"'


def quote(text: str) -> str:
    return quote_bytes(text.encode("utf-8", "surrogateescape"))


def global_name(name: str) -> str:
    return "@" + (name if _is_bare(name) else quote(name))


class Unit:
    """Functions and globals by name, with what they need from outside."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.entities: dict[str, str] = {}
        self.from_runtime: list[str] = []
        self.externals: dict[str, Origin] = {}
        """The symbols that are used but not defined, and where each is first used."""
        self.constructors: list[tuple[int, str]] = []
        """The priority and the operand text of each function to call at start-up."""
        self.destructors: list[tuple[int, str]] = []
        self.weights: Weights = {}
        """The data that the text leaves out."""
        self.weight_bytes = 0

    def text(self, *, for_jit: bool = False) -> str:
        """The whole module, with the parts of the run-time library that it needs."""
        own = "\n\n".join(self.entities.values())
        library = runtime.definitions(self.from_runtime, self.entities)
        helpers = runtime.implicit_helpers(own) + runtime.implicit_helpers("".join(library.values()))
        library |= runtime.definitions(helpers, self.entities)
        destructors = self.destructors + [(0, f"@{runtime.STOP_THREADS}")] * ("pyopt_parallel_for" in library)
        library |= runtime.definitions([name[1:] for _, name in destructors], self.entities)
        parts = [f'target triple = "{self.target.triple}"', own, *library.values()]
        kept = [f"ptr @{name}" for name in dict.fromkeys(helpers) if name in library]
        if not for_jit:  # LLVM must not split, merge or drop the room that it reserves.
            kept += [f"ptr {global_name(slot.name)}" for slot in self.weights]
        if kept:
            array = f"[{len(kept)} x ptr] [{', '.join(kept)}]"
            parts.append(f'@llvm.compiler.used = appending global {array}, section "llvm.metadata"')
        if for_jit:  # The JIT runs no initializers of an object file.
            parts += [_caller(START, sorted(self.constructors)), _caller(STOP, sorted(destructors, reverse=True))]
        else:
            parts += [
                structor_table("llvm.global_ctors", self.constructors),
                structor_table("llvm.global_dtors", destructors),
            ]
        features = f' "target-features"="{self.target.features}"' if self.target.features else ""
        parts.append(f'attributes #0 = {{ "target-cpu"="{self.target.cpu}"{features}{self._tuning()} }}')
        if NO_UNROLLING in own:
            parts.append('!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}')
        return "\n\n".join(filter(None, parts)) + "\n"

    def _tuning(self) -> str:
        return ' "prefer-vector-width"="512"' if "avx512f" in self.target.extensions else ""


def _caller(name: str, functions: list[tuple[int, str]]) -> str:
    calls = "".join(f"  call void {function}()\n" for _, function in functions)
    return f"define void @{name}() {{\n{calls}  ret void\n}}"


def structor_table(name: str, functions: list[tuple[int, str]]) -> str:
    rows = [f"{{ i32, ptr, ptr }} {{ i32 {priority}, ptr {function}, ptr null }}" for priority, function in functions]
    return f"@{name} = appending global [{len(rows)} x {{ i32, ptr, ptr }}] [{', '.join(rows)}]" if rows else ""
