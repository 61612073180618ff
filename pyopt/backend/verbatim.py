"""LLVM IR that says just what a module in the llvm dialect says, as mlir-translate gives it."""

from __future__ import annotations

from functools import partial

from llvmlite.binding import parse_assembly

from pyopt.backend.codegen import reason_for
from pyopt.backend.constant_folding import ConstantInstructions
from pyopt.backend.spelling import verbatim_structs
from pyopt.backend.translate import Translator
from pyopt.backend.unit import quote, structor_table
from pyopt.define import Op
from pyopt.define.layout import SEGMENTS
from pyopt.dialects import llvm
from pyopt.ir import Error, Operation, StringAttr
from pyopt.ir.diagnostics import advise
from pyopt.passes.child import in_child
from pyopt.passes.target import Target

_NAME = "LLVMDialectModule"
_HEADINGS = {"llvm.data_layout": "target datalayout", "llvm.target_triple": "target triple"}
_FLAGS = '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}'


class _VerbatimTranslator(Translator):
    """Every symbol keeps its name, and no declaration is filled in from the run-time library."""

    def is_internal(self, op: llvm.Linked) -> bool:
        return op.linkage in ("private", "internal")

    def _enter(self, op: llvm.Linked, user: Operation) -> str:
        self._pending.append(op)
        self.unit.entities[op.sym_name] = "declare" if op.is_declaration else ""
        return op.sym_name


def translate_verbatim(module: Operation) -> bytes:
    if module.name != "builtin.module":
        raise module.error("is not a module, so it cannot be translated to LLVM IR")
    _warn_of_omissions(module)
    return _printed(module, ConstantInstructions()) or _printed(module, None)


def _warn_of_omissions(module: Operation) -> None:
    """Once for each attribute that pyopt only carries along, unless another dialect owns it."""
    seen = {"optimize_none", SEGMENTS}
    for op in module.walk():
        if op.name == module.name and op is not module:
            advise("a nested module is left out of the LLVM IR", op.loc)
        elif isinstance(op, Op) and op.dialect == "llvm":
            for key in sorted(op.attrs.keys() - {field.key for field in op.declaration.properties} - seen):
                seen.add(key)
                if "." not in key:
                    advise(f"the attribute '{key}' is left out of the LLVM IR", op.loc)


def _printed(module: Operation, constants: ConstantInstructions | None) -> bytes:
    """Nothing if LLVM cannot fold all of the `constants`."""
    outcome = in_child(partial(_reprinted, _text(module, constants), constants))
    if isinstance(outcome.value, bytes):
        return outcome.value
    raise Error(f"LLVM does not accept this module: {reason_for(outcome)}", module.loc)


def _text(module: Operation, constants: ConstantInstructions | None) -> str:
    token = verbatim_structs.set(structs := dict[str, str]())
    try:
        translator = _VerbatimTranslator(module, Target.resolve(), spells_weights=True)
        translator.constants = constants
        symbols = [op for op in module.regions[0].entry if isinstance(op, llvm.Linked)]
        for op in module.regions[0].entry:
            if isinstance(op, llvm.Linked):
                translator.symbol(op)
            elif not isinstance(op, llvm.Structors) and op.name != module.name:
                raise op.error("is not in the llvm dialect; `pyopt -convert-to-llvm` lowers it")
        unit = translator.finish()
    finally:
        verbatim_structs.reset(token)
    stated = {heading: module.attrs.get(key) for key, heading in _HEADINGS.items()}
    parts = [
        *(f"{heading} = {quote(attr.text)}" for heading, attr in stated.items() if isinstance(attr, StringAttr)),
        *(f"%{name} = type {body}" for name, body in structs.items()),
        *(unit.entities[op.sym_name] for op in symbols),
        structor_table("llvm.global_ctors", unit.constructors),
        structor_table("llvm.global_dtors", unit.destructors),
        _FLAGS,
    ]
    return "\n".join(parts)


def _reprinted(text: str, constants: ConstantInstructions | None) -> bytes | str:
    """As LLVM prints it, with numbers for values and blocks. Or else why it is not valid."""
    try:
        whole = constants.filled_in(text) if constants else text
        if whole is None:
            return b""
        module = parse_assembly(f'source_filename = "{_NAME}"\n{whole}')
        module.verify()
    except RuntimeError as error:
        return str(error).removeprefix("LLVM IR parsing error")
    module.name = _NAME
    for function in module.functions:
        blocks = list(function.blocks)
        for value in (*function.arguments, *blocks, *(each for block in blocks for each in block.instructions)):
            value.name = ""
    return str(module).encode()
