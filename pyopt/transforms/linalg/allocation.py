"""Bufferizes one op into a new allocation, and leaves the ops around it on tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.define import DestinationStyle, KnowsResultSizes
from pyopt.dialects import arith, bufferization, linalg, memref, scf, tensor, vector
from pyopt.dialects.memref.views import subview_type
from pyopt.ir import DYNAMIC, Attribute, MemRefType, Operation, StridedLayout, TensorType, Value, is_tensor
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.destination_style import fill_border, has_no_border, require_no_cropping
from pyopt.transforms.linalg.refusal import refuse

_View = tensor.ExtractSliceOp | tensor.CastOp | tensor.CollapseShapeOp | tensor.ExpandShapeOp
_Update = (
    linalg.StructuredOp
    | vector.TransferWriteOp
    | tensor.InsertOp
    | tensor.InsertSliceOp
    | bufferization.MaterializeInDestinationOp
)


class AllocationOptions(NamedTuple):
    memory_space: Attribute | None = None
    copy_op: str = "bufferization.materialize_in_destination"
    on_stack: bool = False
    destination_only: bool = False
    """Whether the op stays on tensors, and only its destination moves to the new buffer."""
    frees: bool = False
    """Whether the buffer is freed at the end of its block, whatever still uses the tensor then."""


def _has_no_elements(value: Value) -> bool:
    while isinstance(value.op, _View):
        value = value.op.operands[0]
    return isinstance(value.op, tensor.EmptyOp) or (
        isinstance(value.op, bufferization.AllocTensorOp) and value.op.copy is None
    )


def _destination(op: Operation) -> int | None:
    """The one operand whose buffer the results lie in."""
    span: Sequence[int] = [0] if isinstance(op, _View) else []
    if isinstance(op, DestinationStyle | scf.ForOp):
        span = op.init_span() if isinstance(op, DestinationStyle) else range(3, len(op.operands))
    tensors = [at for at in span if is_tensor(op.operands[at].type)]
    return tensors[0] if len(tensors) == 1 else None


def _unmasked(op: Operation) -> tuple[Operation, vector.MaskOp | None]:
    """For a mask or the op in one, both of them."""
    mask = op if isinstance(op, vector.MaskOp) else op.parent_op
    return (mask.maskable_op or op, mask) if isinstance(mask, vector.MaskOp) else (op, None)


class Allocator(Rewriter):
    """MLIR: linalg::bufferizeToAllocation."""

    def __init__(self, options: AllocationOptions) -> None:
        super().__init__()
        self.options = options
        self.new_ops: list[Operation] = []

    def inserted(self, op: Operation) -> None:
        self.new_ops.append(op)

    def run(self, target: Operation) -> Value:
        """For an op that has passed `check`. Gives the new buffer."""
        op, mask = _unmasked(target)
        self.move_to(mask or op)
        if isinstance(op, tensor.PadOp | bufferization.AllocTensorOp):
            buffer = self._allocate(op.result)
            self._initialize(op, buffer)
            self.replace(op, self._as_tensor(buffer, op.result))
            return buffer
        at = _destination(op)
        assert at is not None
        dest = op.operands[at]
        buffer = self._allocate(dest)
        if not _has_no_elements(dest):
            self._copy(dest, buffer)
        if self.options.destination_only:
            op.set_operand(at, self._as_tensor(buffer, dest))
        else:
            result = self._view(op, buffer) if isinstance(op, _View) else self._update(op, at, buffer, mask)
            self.replace(mask or op, self._as_tensor(result, op.result))
        return buffer

    def check(self, target: Operation) -> None:
        op, _ = _unmasked(target)
        types = [type for type in (*op.operand_types, *op.result_types) if is_tensor(type)]
        if not all(isinstance(type, TensorType) for type in types):
            raise refuse(op, "cannot move this op to a new buffer: expected ranked tensors")
        if isinstance(op, tensor.PadOp):
            require_no_cropping(op)
        elif isinstance(op, bufferization.AllocTensorOp):
            return
        elif _destination(op) is None:
            raise refuse(op, "cannot move this op to a new buffer: expected its results to lie in one tensor operand")
        elif not self.options.destination_only and not isinstance(op, _View | _Update):
            raise refuse(
                op, "cannot move this op to a new buffer: it has no form on memrefs (try bufferize_destination_only)"
            )

    def _allocate(self, like: Value) -> Value:
        type, op, options = like.tensor_type, like.op, self.options
        sizes = [
            op.result_size(self, like.index, dim)
            if isinstance(op, KnowsResultSizes)
            else tensor.size_of(self, like, dim)
            for dim in type.dynamic_dims
        ]
        kind = memref.AllocaOp if options.on_stack else memref.AllocOp
        buffer_type = MemRefType(type.shape, type.element, None, options.memory_space)
        allocation = self.insert(kind([arith.as_value(self, size) for size in sizes], type=buffer_type))
        if options.frees and not options.on_stack:
            block = allocation.block
            with self.at(block.last if block.last and block.last.is_terminator else block):
                self.insert(memref.DeallocOp(allocation.result))
        return allocation.result

    def _as_tensor(self, buffer: Value, like: Value) -> Value:
        return self(bufferization.ToTensorOp(buffer, restrict=True, writable=True, type=like.type))

    def _as_buffer(self, value: Value) -> Value:
        """For reading. Nothing is known yet of where the tensor will lie."""
        if not isinstance(type := value.type, TensorType):
            return value
        strided = MemRefType(type.shape, type.element, StridedLayout((DYNAMIC,) * type.rank, DYNAMIC))
        return self(bufferization.ToBufferOp(value, read_only=True, type=strided))

    def _copy(self, source: Value, buffer: Value) -> None:
        if self.options.copy_op == "bufferization.materialize_in_destination":
            self.insert(bufferization.MaterializeInDestinationOp(source, buffer, writable=True))
        else:
            kind = memref.CopyOp if self.options.copy_op == "memref.copy" else linalg.CopyOp
            self.insert(kind(self._as_buffer(source), buffer))

    def _initialize(self, op: tensor.PadOp | bufferization.AllocTensorOp, buffer: Value) -> None:
        if isinstance(op, bufferization.AllocTensorOp):
            if op.copy is not None:
                self._copy(op.copy, buffer)
            return
        if not has_no_border(op):
            fill_border(op, buffer, self)
        if 0 not in op.source.tensor_type.shape:
            sizes = tensor.sizes_of(self, op.source)
            self._copy(op.source, self(memref.SubViewOp.build(buffer, op.mixed_low, sizes, [1] * len(sizes))))

    def _subview(self, op: tensor.ExtractSliceOp | tensor.InsertSliceOp, buffer: Value) -> Value:
        return self(memref.SubViewOp.build(buffer, *op.box, subview_type(buffer.memref_type, op.box, op.dropped_dims)))

    def _view(self, op: _View, buffer: Value) -> Value:
        if isinstance(op, tensor.ExtractSliceOp):
            return self._subview(op, buffer)
        type = buffer.memref_type.with_shape(op.result.tensor_type.shape)
        if isinstance(op, tensor.CastOp):
            return self(memref.CastOp(buffer, type=type))
        if isinstance(op, tensor.CollapseShapeOp):
            return self(memref.CollapseShapeOp.build(buffer, op.reassociation, type))
        return self(memref.ExpandShapeOp.build(buffer, op.reassociation, op.mixed_output_shape, type))

    def _update(self, op: Operation, at: int, buffer: Value, mask: vector.MaskOp | None) -> Value:
        if isinstance(op, tensor.InsertOp):
            self.insert(memref.StoreOp(op.operands[0], buffer, op.indices))
        elif isinstance(op, tensor.InsertSliceOp | bufferization.MaterializeInDestinationOp):
            source = self._as_buffer(op.source)
            part = self._subview(op, buffer) if isinstance(op, tensor.InsertSliceOp) else buffer
            self.insert(memref.CopyOp(source, part))
        else:
            operands = [buffer if each == at else self._as_buffer(value) for each, value in enumerate(op.operands)]
            new = op.create(operands, [], dict(op.attrs), [region.take() for region in op.regions])
            self.insert(vector.MaskOp.build(new, mask.mask) if mask else new)
        return buffer
