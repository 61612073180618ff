"""From a module in the llvm dialect to the text of LLVM IR. Only what can be reached from outside is translated."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyopt.backend import runtime
from pyopt.backend.loader import defines, process
from pyopt.backend.spelling import Untranslatable
from pyopt.backend.translate_functions import function_text
from pyopt.backend.translate_globals import global_text
from pyopt.backend.unit import Unit, global_name
from pyopt.dialects import llvm
from pyopt.ir import Operation, Symbols
from pyopt.passes.target import Target

if TYPE_CHECKING:
    from pyopt.backend.constant_folding import ConstantInstructions


def translate(module: Operation, target: Target, spells_weights: bool) -> Unit:
    """LLVM IR that defines every symbol that the module does not keep to itself."""
    translator = Translator(module, target, spells_weights=spells_weights)
    for op in _top_level(module):
        if isinstance(op, llvm.Linked):
            if not op.is_local and not op.is_declaration:
                translator.symbol(op)
        elif not isinstance(op, llvm.Structors) and op.dialect != "transform":
            raise op.error("was not lowered to the llvm dialect, so no code can be generated for it")
    return translator.finish()


def _top_level(module: Operation) -> Iterator[Operation]:
    """The ops of a module and of those inside it, which all go into one unit."""
    for op in module.regions[0].entry:
        yield from _top_level(op) if op.name == "builtin.module" else (op,)


class Hosting(NamedTuple):
    """For code that runs in this process: nothing is exported, and a failure returns to the caller."""

    overrides: Callable[[str], bool]
    """Tells which names a library that the user gave defines, in place of the run-time library."""
    aborts: Sequence[Operation]
    """The calls that return to the caller instead, as sites 1, 2, ..."""
    stand_ins: Mapping[str, str]
    """The functions of the run-time library to call in place of some that the module declares."""


class Translator:
    def __init__(
        self, module: Operation, target: Target, hosting: Hosting | None = None, spells_weights: bool = False
    ) -> None:
        self.unit = Unit(target)
        self.spells_weights = spells_weights
        """Whether the text holds the data of every global, however large."""
        self.is_hosted = hosting is not None
        self.constants: ConstantInstructions | None = None
        """Where the instructions on constants go, if not into the functions."""
        self.reached_sites: set[int] = set()
        self._overrides, aborts, self._stand_ins = hosting or Hosting(lambda name: False, (), {})
        self._sites = {call: site for site, call in enumerate(aborts, 1)}
        self._symbols = Symbols()
        self._names: dict[Operation, str] = {}
        self._pending: list[llvm.Linked] = []
        ops = list(_top_level(module))
        linked = [op for op in ops if isinstance(op, llvm.Linked)]
        self._reserved = {op.sym_name for op in linked if op.is_declaration or not self.is_internal(op)}
        for op in ops:
            if isinstance(op, llvm.Structors):
                table = self.unit.constructors if isinstance(op, llvm.GlobalCtorsOp) else self.unit.destructors
                table += [(priority, self.reference(op, name)) for priority, name in zip(op.priorities, op.functions)]

    def is_internal(self, op: llvm.Linked) -> bool:
        return not op.is_declaration and (self.is_hosted or op.is_local)

    def lookup(self, user: Operation, name: str) -> llvm.Linked:
        found = self._symbols.lookup(user, name)
        if not isinstance(found, llvm.Linked):
            raise user.error(f"refers to '@{name}', which was not lowered to the llvm dialect")
        return found

    def reference(self, user: Operation, name: str) -> str:
        """The operand text for a symbol that `user` names."""
        return self.symbol(self.lookup(user, name), user)

    def symbol(self, op: llvm.Linked, user: Operation | None = None) -> str:
        """The operand text for a function or a global, which is then part of the unit."""
        if op not in self._names:
            self._names[op] = self._enter(op, user or op)
        return global_name(self._names[op])

    def _enter(self, op: llvm.Linked, user: Operation) -> str:
        name = op.sym_name
        if op.is_declaration:
            name = self._stand_ins.get(name, name)
            if runtime.provides(name) and not self._overrides(name):
                self.unit.from_runtime.append(name)
                return name
            if not name.startswith("llvm.") and op.linkage != "extern_weak":
                self.unit.externals.setdefault(name, user.loc)
        elif self.is_hosted and isinstance(op, llvm.GlobalOp):
            name = f"pyopt.global.{len(self._names)}"  # The linker may be told its address, and takes only plain names.
        elif self.is_internal(op):
            # Under the name of a library function, it would capture the calls that LLVM and the run-time library make.
            if name in self._reserved or name in self.unit.entities or is_library_name(name):
                name = f"local.{len(self._names)}.{name}"
        elif self.unit.entities.get(name, "declare").startswith("declare"):
            self.unit.externals.pop(name, None)
        else:
            raise op.error(f"defines '@{name}', which another module in this file defines too")
        if not (op.is_declaration and name in self.unit.entities):
            self.unit.entities[name] = "declare" if op.is_declaration else ""
            self._pending.append(op)
        return name

    def failure(self, call: llvm.CallOp) -> int | None:
        """If the call ends the program and need not end the process, the number that stands for it."""
        site = self._sites.get(call)
        if site:
            self.reached_sites.add(site)
            self.unit.from_runtime.append("pyopt.fail")
        return site

    def finish(self) -> Unit:
        for op in self._pending:  # It grows on the way.
            name = self._names[op]
            if op.is_declaration and not self.unit.entities[name].startswith("declare"):
                continue
            try:
                if isinstance(op, llvm.LLVMFuncOp):
                    self.unit.entities[name] = function_text(op, global_name(name), self)
                elif isinstance(op, llvm.GlobalOp):
                    self.unit.entities[name] = global_text(op, name, self)
            except Untranslatable as reason:
                raise op.error(str(reason)) from None
        return self.unit

    def linkage(self, op: llvm.Linked) -> str:
        """The words that say who can see a symbol, each followed by a space."""
        if self.is_internal(op):
            return "private " if op.linkage == "private" else "internal "
        words = (op.linkage, "dso_local" if op.dso_local else "default", op.visibility)
        return "".join(f"{word} " for word in words if word not in ("external", "default"))

    def shadows_library(self, op: llvm.Linked) -> bool:
        return not op.is_declaration and not self.is_internal(op) and is_library_name(op.sym_name)


def is_library_name(name: str) -> bool:
    return not name or name.startswith(("llvm.", "pyopt.")) or runtime.provides(name) or defines(process(), name)
