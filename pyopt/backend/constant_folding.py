"""Has LLVM fold the instructions on constants alone, as its IRBuilder does under mlir-translate, and no others."""

from __future__ import annotations

import re

import llvmlite.binding as binding

from pyopt.dialects import llvm
from pyopt.ir import Operation

_ADDRESSING = (llvm.GEPOp, llvm.PtrToIntOp, llvm.AddrSpaceCastOp, llvm.InsertValueOp, llvm.ExtractValueOp)
"""Those that give a constant even of a symbol's address."""
_FOLDABLE = (
    *(llvm.BinaryOp, llvm.CompareOp, llvm.CastOp, llvm.FNegOp, llvm.SelectOp, llvm.GEPOp, llvm.ShuffleVectorOp),
    *(llvm.ExtractValueOp, llvm.InsertValueOp, llvm.ExtractElementOp, llvm.InsertElementOp),
)
_PLACEHOLDER = re.compile(r"\0(\d+)\0")
"""LLVM's strings escape this character."""


class ConstantInstructions:
    """Takes them out of the functions. Each leaves a placeholder, until LLVM has said what its value is."""

    def __init__(self) -> None:
        self._instructions: list[tuple[str, str]] = []
        self._is_address: dict[Operation | None, bool] = {}
        """Of each op that gives a constant: whether it depends on the address of a symbol."""

    def note_literal(self, op: Operation) -> None:
        self._is_address[op] = isinstance(op, llvm.AddressOfOp)

    def can_take(self, op: Operation) -> bool:
        if not isinstance(op, _FOLDABLE) or not all(value.op in self._is_address for value in op.operands):
            return False
        return isinstance(op, _ADDRESSING) or not any(self._is_address[value.op] for value in op.operands)

    def take(self, op: Operation, type: str, instruction: str) -> str:
        self._is_address[op] = any(self._is_address[value.op] for value in op.operands)
        self._instructions.append((type, instruction))
        return f"\0{len(self._instructions) - 1}\0"

    def __getstate__(self) -> object:
        """LLVM works in a child process, which needs no ops."""
        return {"_instructions": self._instructions}

    def filled_in(self, text: str) -> str | None:
        """The text of a module with constants for its placeholders. None if LLVM leaves an instruction."""
        used = sorted({int(number) for number in _PLACEHOLDER.findall(text)})
        if not used:
            return text
        lines = [f"%c{at} = {instruction}" for at, (_, instruction) in enumerate(self._instructions)]
        types = {at: self._instructions[at][0] for at in used}
        lines += [f'call void @pyopt.keep() [ "keep"({type} poison, {type} %c{at}) ]' for at, type in types.items()]
        body = _PLACEHOLDER.sub(r"%c\1", "\n".join(lines))
        probe = f"declare void @pyopt.keep()\ndefine void @pyopt.probe() {{\n{body}\nret void\n}}"
        context = binding.create_context()  # Its own, as a context gives a struct's name only once.
        module = binding.parse_assembly(f"{_PLACEHOLDER.sub('poison', text)}\n{probe}", context)
        *calls, _ = _combined(module.get_function("pyopt.probe"))
        if len(calls) != len(used):
            return None
        # The first operand shows how LLVM writes the type, and so where the second one's value starts.
        pairs = [call.partition('"keep"(')[2].removesuffix(") ]").partition(" poison, ") for call in calls]
        constants = {at: typed.removeprefix(f"{type} ") for at, (type, _, typed) in zip(used, pairs)}
        return _PLACEHOLDER.sub(lambda found: constants[int(found[1])], text)


def _combined(function: binding.ValueRef) -> list[str]:
    """The instructions that are left of a function of one block."""
    binding.initialize_native_target()
    machine = binding.Target.from_default_triple().create_target_machine()
    passes = binding.create_new_function_pass_manager()
    passes.add_instruction_combine_pass()
    passes.run(function, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options()))
    return str(function).strip().splitlines()[1:-1]
