"""Replaces the ops on tensors by ops on buffers, with the copies that the analysis planned."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from pyopt.dialects import bufferization, func, linalg, memref
from pyopt.dialects.common.shaped.sizes import may_have_same_shape
from pyopt.dialects.memref.casts import memory_space
from pyopt.ir import (
    DYNAMIC,
    Attribute,
    Block,
    Error,
    MemRefType,
    Mixed,
    Operation,
    ShapedType,
    StridedLayout,
    Type,
    Value,
    is_tensor,
)
from pyopt.ir.dominance import reverse_postorder
from pyopt.transforms.bufferize.analysis import Plan
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.buffers import BufferBuilder, buffer_type, surely_has_layout, without_casts
from pyopt.transforms.bufferize.constants import ConstantPool
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.flow import touches_tensors
from pyopt.transforms.bufferize.known import KnownOps
from pyopt.transforms.bufferize.model import model_of
from pyopt.transforms.bufferize.options import Options


class Converter(BufferBuilder):
    """A tensor's buffer always has the tensor's own shape. Erased ops' results live on as keys of `buffers`.

    For a whole program it folds what it builds and puts allocations off. Otherwise it builds just what MLIR does.
    """

    def __init__(self, root: Operation, options: Options) -> None:
        super().__init__(options.alignment or None)
        self.options, self.is_known = options, KnownOps(options)
        self.conventions = Conventions(root, options.whole_program)
        self.types = BufferTypes(options, self.conventions, self.is_known)
        self.constants = ConstantPool(self.conventions.symbols, options)
        others = [op for op in root.walk() if (op is root or op.is_isolated) and not isinstance(op, func.FuncOp)]
        self.scopes = [*self.conventions.functions, *others]
        """What there is to `run` on, in a good order."""
        self.plan = Plan()
        self.buffers: dict[Value, Value] = {}
        self.recipes: dict[Value, Callable[[], Value]] = {}
        """How to make a new buffer for a tensor, where that is cheaper than a copy."""
        self.postponed: dict[Value, Callable[[], Value]] = {}
        """How to make the buffers that are made only if they are used. Their ops stay until then."""
        self.owned_results: dict[Operation, set[int]] = {}
        """For each function, the results that its caller frees."""
        self.allocations = 0
        self.decisions: Counter[bool] = Counter()
        """How many operands the one-shot analysis has left in place, and how many not."""

    def run(self, root: Operation) -> None:
        """Converts a function, or the ops of a module that are outside functions."""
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
                results, following = op.results, op.next
                self.go_before(op)
                model.convert(op, self)
                self.keep_for_unknown_users(reversed(results), following or block)

    def go_before(self, op: Operation) -> None:
        """A masked op must stay alone in its mask."""
        parent = op.parent_op
        self.move_to(parent if parent and parent.is_sealed else op)

    def _keep(self, op: Operation) -> None:
        is_dead = op.is_pure and op.is_unused and not op.is_terminator and not self.options.whole_program
        owner = (op.parent_op or op) if op.is_terminator else op
        if not (self.options.is_partial or self.is_known.is_filtered_out(owner) or is_dead):
            hint = "" if self.options.whole_program else " (allow-unknown-ops leaves it on tensors)"
            raise op.error(f"works on tensors, and cannot be bufferized{hint}")
        self.convert_regions(op)

    def keep_for_unknown_users(self, values: Iterable[Value], point: Operation | Block) -> None:
        """Makes tensors again, at `point`, of the buffers for values that are gone."""
        for value in () if self.options.whole_program else values:
            is_gone = value in self.buffers
            if (
                is_gone
                and not isinstance(value.op, bufferization.ToTensorOp)
                and not all(map(self.is_known, value.uses))
            ):
                with self.at(point):
                    self.loc = value.loc
                    kept = self(bufferization.ToTensorOp(self.buffer(value), type=value.type))
                value.replace_uses(kept, lambda user: not self.is_known(user))

    # Tensors and their buffers

    def buffer(self, tensor: Value) -> Value:
        if tensor not in self.buffers:
            with self.at():
                if tensor not in self.postponed:
                    return self._seam(tensor)
                self.buffers[tensor] = self.postponed[tensor]()
        return self.buffers[tensor]

    def _seam(self, tensor: Value) -> Value:
        if self.options.whole_program or tensor.block is None or (tensor.op and self.is_known(tensor.op)):
            raise Error("this tensor cannot be bufferized: what defines it is unknown, or comes too late", tensor.loc)
        self.move_after_definition(tensor)
        self.types.default_space(tensor.type, tensor.loc)
        return self(bufferization.ToBufferOp(tensor, type=self.types.of_unknown(tensor)))

    def operand(self, op: Operation, at: int) -> Value:
        """The buffer that the op is to use for an operand, which is a new one where the plan says so."""
        value = op.operands[at]
        if not is_tensor(value.type):
            return value
        needs_elements = self.plan.copied.get((op, at))
        return self.buffer(value) if needs_elements is None else self.duplicate(value, needs_elements)

    def allocate(self, type: Type, sizes: Sequence[Mixed] = (), space: Attribute | None = None) -> Value:
        self.allocations += 1
        is_open = space is None and is_tensor(type)
        return super().allocate(type, sizes, self.types.default_space(type, self.loc) if is_open else space)

    def size_of(self, buffer: Value, dim: int) -> Mixed:
        if self.options.whole_program or buffer.memref_type.shape[dim] != DYNAMIC:
            return memref.size_of(self, buffer, dim)
        return self(memref.DimOp.build(self, buffer, dim))

    def sizes_of(self, buffer: Value) -> list[Mixed]:
        return [self.size_of(buffer, dim) for dim in range(buffer.memref_type.rank)]

    def cast(self, buffer: Value, type: Type) -> Value:
        if self.options.whole_program or buffer.type is type or not memref.can_cast(buffer.type, type):
            return super().cast(buffer, type)
        return self(memref.CastOp(buffer, type=type))

    def fits(self, buffer: Value, type: Type) -> bool:
        return super().fits(buffer, type) if self.options.whole_program else surely_has_layout(buffer.type, type)

    def copy(self, source: Value, target: Value) -> Value:
        type = source.type
        if self.options.copies_with_linalg and isinstance(type, MemRefType) and not linalg.container(type.element):
            self.insert(linalg.CopyOp([source], [target]))
            return target
        return super().copy(source, target)

    def operands(self, op: Operation) -> list[Value]:
        return [self.operand(op, at) for at in range(len(op.operands))]

    def source_and_dest(self, op: Operation) -> tuple[Value, Value]:
        """The first two operands. The order of asking decides that of the ops which give them."""
        buffers = {at: self.operand(op, at) for at in ((0, 1) if self.options.whole_program else (1, 0))}
        return buffers[0], buffers[1]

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
        if not is_row_major and getattr(have, "shape", None) == getattr(type, "shape", None):
            return buffer
        if not isinstance(type, ShapedType):
            if isinstance(have, MemRefType) and is_row_major:
                buffer = self.row_major(buffer)  # In a whole program, that is the layout of all unranked buffers.
            return self.cast(buffer, buffer_type(type, True, space))
        if not isinstance(have, MemRefType):
            source = without_casts(buffer)
            if is_row_major and isinstance(source.type, MemRefType) and source.type.rank == type.rank:
                return self.with_shape_of(type, source)
            return self(memref.CastOp(buffer, type=buffer_type(type, is_row_major, space)))
        if is_row_major and have.layout is not None and not isinstance(have.layout, StridedLayout):
            have = have.replace_fields(layout=StridedLayout(*memref.strides_and_offset(have)))
        if not may_have_same_shape(have, type):  # A path of casts that cannot run still needs valid code.
            buffer = self.cast(buffer, have.with_shape([DYNAMIC] * have.rank))
        return self.cast(buffer, have.with_shape(type.shape))

    def row_major(self, buffer: Value) -> Value:
        """Only in a whole program is an unranked buffer known to be that."""
        if isinstance(buffer.type, MemRefType) or self.options.whole_program:
            return super().row_major(buffer)
        if buffer.producer(memref.ReshapeOp):
            return buffer
        if isinstance((ranked := without_casts(buffer)).type, MemRefType):
            return self.cast(super().row_major(ranked), buffer.type)
        return self.clone_as(buffer, buffer.type)

    def postpone(self, tensor: Value, recipe: Callable[[], Value]) -> None:
        """The buffer is made by `recipe` when it is first used, so that it takes memory no sooner."""
        if not self.options.whole_program:
            assert tensor.op is not None
            self.finish(tensor.op, recipe()) if tensor.uses else self.erase(tensor.op)
            return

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
