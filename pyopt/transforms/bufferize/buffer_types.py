"""Foresees the types of buffers, since a loop's body is converted before what it yields. MLIR: getBufferType."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.memref.casts import memory_space
from pyopt.ir import Attribute, Error, Operation, Region, TensorType, Type, Value, is_tensor
from pyopt.ir.dominance import reverse_postorder
from pyopt.ir.locations import Origin
from pyopt.transforms.bufferize.buffers import buffer_type, common_type
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.known import KnownOps
from pyopt.transforms.bufferize.model import model_of
from pyopt.transforms.bufferize.options import IDENTITY, Options


class BufferTypes:
    def __init__(self, options: Options, conventions: Conventions, is_known: KnownOps) -> None:
        self.options, self.conventions, self.is_known = options, conventions, is_known
        self._types: dict[Value, Type] = {}
        self._has_widened = False

    def default_space(self, type: Type, loc: Origin) -> Attribute | None:
        if self.options.must_infer_space:
            raise Error("nothing says which memory space this buffer is in, as must-infer-memory-space demands", loc)
        return self.stated_space(type)

    def stated_space(self, type: Type) -> Attribute | None:
        return type.encoding if self.options.encoding_is_space and isinstance(type, TensorType) else None

    def common(self, types: Sequence[Type]) -> Type:
        """One that each of some buffers of one shape can be cast to."""
        if self.options.whole_program or len(set(types)) == 1:
            return common_type(types)
        return buffer_type(types[0], False, memory_space(types[0]))

    def of(self, tensor: Value) -> Type:
        if self.options.whole_program:
            return buffer_type(tensor.type)
        return self._types.get(tensor) or self.of_unknown(tensor)

    def of_unknown(self, tensor: Value) -> Type:
        return buffer_type(tensor.type, self.options.unknown_layout == IDENTITY, self.stated_space(tensor.type))

    def define(self, tensor: Value, type: Type) -> None:
        self._types[tensor] = type

    def receive(self, targets: Sequence[Value], sources: Sequence[Value]) -> None:
        """Block arguments get one more value each."""
        for target, source in zip(targets, sources):
            if is_tensor(target.type):
                old = self._types.get(target)
                self._types[target] = self.common([old, self.of(source)]) if old else self.of(source)
                self._has_widened |= old is not None and self._types[target] is not old

    def infer(self, root: Operation) -> None:
        """An argument's layout can only get less exact, and only once."""
        self._types.clear()
        self._has_widened = True
        while self._has_widened:
            self._has_widened = False
            self._visit(root)

    def visit_regions(self, op: Operation) -> None:
        for region in op.regions:
            self.visit_region(region)

    def visit_region(self, region: Region) -> None:
        for block in reverse_postorder(region):
            for op in block:
                if not op.is_isolated:
                    self._visit(op)

    def _visit(self, op: Operation) -> None:
        model = model_of(op) if self.is_known(op) else None
        if model and model.infer:
            model.infer(op, self)
            return
        self.visit_regions(op)
        if model and (results := [result for result in op.results if is_tensor(result.type)]):
            sources: dict[Value, list[Type]] = {result: [] for result in results}
            for alias in model.sharing(op, self.conventions).aliases:
                whole = self.of(alias.operand.value)
                sources[alias.value].append(whole if alias.is_equivalent else self._any_view(alias.value, whole))
            for result, types in sources.items():
                self.define(result, self.common(types) if types else self.of_new(result))

    def of_new(self, tensor: Value) -> Type:
        return buffer_type(tensor.type, True, self.stated_space(tensor.type))

    @staticmethod
    def _any_view(view: Value, whole: Type) -> Type:
        return buffer_type(view.type, False, memory_space(whole))
