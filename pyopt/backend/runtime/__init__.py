"""The run-time library. It is LLVM IR, and a module gets only the parts that it refers to."""

import os
import re
from collections.abc import Container, Iterable
from functools import cache

from pyopt.backend.runtime.elements import element_functions

STOP_THREADS = "pyopt.pool.stop"

# The code generator calls these on its own, so they are chosen by what the module's text mentions.
_IMPLICIT = {
    "half": ("__extendhfsf2", "__extendhfdf2", "__truncsfhf2", "__truncdfhf2"),
    "bfloat": ("__truncsfbf2", "__truncdfbf2"),
    "@llvm.powi": ("__powisf2", "__powidf2"),
}
_FILES = ("libc", "scalars", "memrefs", "floats", "threads", "failures")
_ENTITY = re.compile(r"^(?:define .*?^\}|(?:declare |@)[^\n]*)", re.MULTILINE | re.DOTALL)
_SYMBOL = re.compile(r"@([\w.]+)")


@cache
def _library() -> dict[str, str]:
    """The text of each function and global, by name."""
    entities = list(element_functions())
    for name in _FILES:
        with open(os.path.join(os.path.dirname(__file__), f"{name}.ll")) as file:
            entities += _ENTITY.findall(file.read())
    return {found[1]: text for text in entities if (found := _SYMBOL.search(text))}


def provides(name: str) -> bool:
    """Whether the library defines a function of that name."""
    return _library().get(name, "").startswith("define")


def public_names() -> list[str]:
    return [name for name, text in _library().items() if re.match("define (?!internal)", text) and "." not in name]


def implicit_helpers(text: str) -> list[str]:
    """The functions that machine code for this LLVM IR may call although the IR does not."""
    return [name for sign, names in _IMPLICIT.items() if sign in text for name in names]


def definitions(wanted: Iterable[str], present: Container[str]) -> dict[str, str]:
    """The text of the `wanted` symbols and of all that they use, apart from those already `present`."""
    library = _library()
    found: dict[str, str] = {}
    pending = list(wanted)
    while pending:
        name = pending.pop()
        if name in library and name not in found and name not in present:
            # Weak, so that several objects share one copy and a program can bring its own.
            found[name] = re.sub(r"^define (?!internal)", "define weak hidden ", library[name])
            pending += _SYMBOL.findall(library[name])
    return found
