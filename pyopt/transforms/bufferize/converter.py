"""Replaces the ops on tensors by ops on buffers, with the copies that the analysis planned."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.define import CallLike
from pyopt.dialects import bufferization, func, linalg, memref
from pyopt.dialects.common.shaped.sizes import may_have_same_shape
from pyopt.dialects.memref.casts import memory_space
from pyopt.ir import DYNAMIC, Block, Error, MemRefType, Operation, ShapedType, StridedLayout, Type, Value, is_tensor
from pyopt.ir.dominance import reverse_postorder
from pyopt.transforms.bufferize.analysis import Analysis, Plan
from pyopt.transforms.bufferize.buffers import BufferBuilder, buffer_type, without_casts
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.flow import touches_tensors
from pyopt.transforms.bufferize.model import model_of
from pyopt.transforms.bufferize.options import IDENTITY, Options


def _is_at_boundary(op: Operation) -> bool:
    return op.dialect == "func" or isinstance(op, CallLike)


class Converter(BufferBuilder):
    """A tensor's buffer always has the tensor's own shape. Erased ops' results live on as keys of `buffers`."""

    def __init__(self, options: Options, conventions: Conventions) -> None:
        super().__init__(options.alignment or None)
        self.options, self.conventions = options, conventions
        self.plan = Plan()
        self.buffers: dict[Value, Value] = {}
        self.recipes: dict[Value, Callable[[], Value]] = {}
        """How to make a new buffer for a tensor, where that is cheaper than a copy."""
        self.postponed: dict[Value, Callable[[], Value]] = {}
        """How to make the buffers that are made only if they are used. Their ops stay until then."""
        self.globals: dict[tuple[Operation | None, object], str] = {}
        self.owned_results: dict[Operation, set[int]] = {}
        """For each function, the results that its caller frees."""
        self._is_known: dict[Operation, bool] = {}

    def is_known(self, op: Operation) -> bool:
        """Whether it is to be bufferized. That is settled once, before anything changes."""
        if op not in self._is_known:
            self._is_known[op] = self._can_convert(op)
        return self._is_known[op]

    def _can_convert(self, op: Operation) -> bool:
        options = self.options
        if op.is_terminator and not op.successors and (parent := op.parent_op):
            return self.is_known(parent)
        if options.dialects and op.dialect not in options.dialects:
            return False
        if _is_at_boundary(op) and not options.function_boundaries:
            return False
        model = model_of(op)
        return model is not None and not model.declines(op)

    def run(self, root: Operation) -> None:
        """Converts a function, or the ops of a module that are outside functions."""
        self.plan = Analysis(root, self.options, self.conventions, self.is_known).run()
        if isinstance(root, func.FuncOp) and self.is_known(root) and (model := model_of(root)):
            model.convert(root, self)
        else:
            self.convert_regions(root)
        for value in self.postponed:
            assert value.op is not None
            value.op.erase()
        self.postponed.clear()

    def convert_regions(self, op: Operation) -> None:
        with self.at():
            for region in op.regions:
                for block in reverse_postorder(region):
                    self._convert_block(block)

    def _convert_block(self, block: Block) -> None:
        for op in block.ops:
            if op.is_isolated:
                continue
            if not touches_tensors(op) and not (op.dialect == "bufferization" and self.is_known(op)):
                if op.regions:
                    self.convert_regions(op)
            elif not self.is_known(op):
                self._keep(op)
            elif model := model_of(op):
                self.go_before(op)
                model.convert(op, self)

    def go_before(self, op: Operation) -> None:
        """A masked op must stay alone in its mask."""
        parent = op.parent_op
        self.move_to(parent if parent and parent.is_sealed else op)

    def _keep(self, op: Operation) -> None:
        """An unknown op still takes tensors."""
        if not self.options.allow_unknown_ops and not _is_at_boundary(op) and not self.options.dialects:
            hint = "" if self.options.whole_program else " (allow-unknown-ops leaves it on tensors)"
            raise op.error(f"works on tensors, and cannot be bufferized{hint}")
        self.go_before(op)
        for at, value in enumerate(op.operands):
            if value in self.postponed or (value in self.buffers and not self._is_kept(value)):
                op.set_operand(at, self(bufferization.ToTensorOp(self.buffer(value), type=value.type)))
        self.convert_regions(op)

    def _is_kept(self, tensor: Value) -> bool:
        seam = self.buffers[tensor].producer(bufferization.ToBufferOp)
        return seam is not None and seam.tensor is tensor

    # Tensors and their buffers

    def buffer(self, tensor: Value) -> Value:
        if tensor not in self.buffers:
            with self.at():
                self.buffers[tensor] = self.postponed[tensor]() if tensor in self.postponed else self._seam(tensor)
        return self.buffers[tensor]

    def _seam(self, tensor: Value) -> Value:
        block = tensor.block
        if self.options.whole_program or block is None:
            raise Error("this tensor cannot be bufferized: what defines it is unknown, or comes too late", tensor.loc)
        self.move_after(tensor.op) if tensor.op else self.move_to_start(block)
        type = buffer_type(tensor.type, self.options.unknown_layout == IDENTITY)
        return self(bufferization.ToBufferOp(tensor, read_only=True, type=type))

    def operand(self, op: Operation, at: int) -> Value:
        """The buffer that the op is to use for an operand, which is a new one where the plan says so."""
        value = op.operands[at]
        if not is_tensor(value.type):
            return value
        needs_elements = self.plan.copied.get((op, at))
        return self.buffer(value) if needs_elements is None else self.duplicate(value, needs_elements)

    def copy(self, source: Value, target: Value) -> Value:
        type = source.type
        if self.options.copies_with_linalg and isinstance(type, MemRefType) and not linalg.container(type.element):
            self.insert(linalg.CopyOp([source], [target]))
            return target
        return super().copy(source, target)

    def operands(self, op: Operation) -> list[Value]:
        return [self.operand(op, at) for at in range(len(op.operands))]

    def duplicate(self, tensor: Value, needs_elements: bool = True) -> Value:
        type = tensor.type
        if tensor in self.recipes and (needs_elements or tensor.constant is None):
            return self.recipes[tensor]()
        if tensor.constant is not None and not needs_elements:
            return self.allocate(type)
        buffer = self.buffer(tensor)
        new = self.allocate_like(buffer, memory_space(buffer.type))
        return self.copy(buffer, new) if needs_elements else new

    def define(self, tensor: Value, buffer: Value) -> None:
        self.buffers[tensor] = self.with_shape_of(tensor.type, buffer)

    def finish(self, op: Operation, buffer: Value) -> None:
        """Erases an op whose result is now in `buffer`."""
        self.define(op.result, buffer)
        self.erase(op)

    def with_shape_of(self, type: Type, buffer: Value) -> Value:
        have, space = buffer.type, memory_space(buffer.type)
        is_row_major = self.options.whole_program
        if not isinstance(type, ShapedType):
            if isinstance(have, MemRefType) and is_row_major:
                buffer = self.row_major(buffer)  # In a whole program, that is the layout of all unranked buffers.
            return self.cast(buffer, buffer_type(type, True, space))
        if not isinstance(have, MemRefType):
            source = without_casts(buffer)
            if isinstance(source.type, MemRefType) and source.type.rank == type.rank:
                return self.with_shape_of(type, source)
            return self(memref.CastOp(buffer, type=buffer_type(type, is_row_major, space)))
        if have.layout is not None and not isinstance(have.layout, StridedLayout):
            have = have.replace_fields(layout=StridedLayout(*memref.strides_and_offset(have)))
        if not may_have_same_shape(have, type):  # A path of casts that cannot run still needs valid code.
            buffer = self.cast(buffer, have.with_shape([DYNAMIC] * have.rank))
        return self.cast(buffer, have.with_shape(type.shape))

    def row_major(self, buffer: Value) -> Value:
        """Only in a whole program is an unranked buffer known to be that."""
        if isinstance(buffer.type, MemRefType) or self.options.whole_program:
            return super().row_major(buffer)
        if isinstance((ranked := without_casts(buffer)).type, MemRefType):
            return self.cast(super().row_major(ranked), buffer.type)
        return self.clone_as(buffer, buffer.type)

    def postpone(self, tensor: Value, recipe: Callable[[], Value]) -> None:
        """The buffer is made by `recipe` when it is first used, so that it takes memory no sooner."""

        def make() -> Value:
            assert tensor.op is not None
            block = tensor.op.block
            user = self.before.ancestor_in(block) if self.before else None
            point = user or tensor.op
            while isinstance(point.prev, linalg.StructuredOp) and not point.prev.results and point is not tensor.op:
                point = point.prev  # Neighbouring linalg ops may become one kernel.
            self.move_to(point)
            return recipe()

        self.recipes[tensor], self.postponed[tensor] = recipe, make
