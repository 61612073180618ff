"""The globals that hold the elements of constant tensors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from pyopt.dialects import arith, memref
from pyopt.ir import Operation, Symbols, Type
from pyopt.ir.symbols import nearest_table
from pyopt.transforms.bufferize.options import Options


class ConstantPool:
    def __init__(self, symbols: Symbols, options: Options) -> None:
        self.symbols, self.options, self.alignment = symbols, options, options.alignment or None
        self._names: dict[Operation, dict[tuple[int, Type], str]] = {}
        self._suffixes: dict[Operation, Iterator[int]] = defaultdict(count)

    def name_for(self, op: arith.ConstantOp, type: Type) -> str:
        """Of a global with the op's value. MLIR: getGlobalFor."""
        module = nearest_table(op)
        if module is None:
            raise op.error("needs a module around it to hold its elements")
        if module not in self._names:
            self._names[module] = {} if self.options.whole_program else self._existing(module)
        names = self._names[module]
        key = id(op.value), type  # Not the data itself, which is to be freed with the global.
        if key not in names:
            definition = memref.GlobalOp(
                sym_name=self._new_name(op, module),
                sym_visibility="private",
                global_type=type,
                initial_value=op.value,
                constant=True,
                alignment=self.alignment,
                loc=op.loc,
            )
            names[key] = self.symbols.insert(op, definition)
        return names[key]

    def _existing(self, module: Operation) -> dict[tuple[int, Type], str]:
        return {
            (id(op.initial_value), op.global_type): op.sym_name
            for op in reversed(module.regions[0].entry.ops)
            if isinstance(op, memref.GlobalOp) and op.constant and op.alignment == self.alignment
        }

    def _new_name(self, op: arith.ConstantOp, module: Operation) -> str:
        type = op.result.tensor_type
        name = wanted = f"__constant_{'x'.join(map(str, type.shape))}x{type.element}"
        if self.options.whole_program:
            return "".join(letter if letter.isalnum() else "_" for letter in name)
        while name in self.symbols.table(module):
            name = f"{wanted}_{next(self._suffixes[module])}"
        return name
