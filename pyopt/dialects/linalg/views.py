"""Linalg's original view layer: flat buffers, ranges, and views that ranges cut out of buffers."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    INDEX,
    MEMREF,
    Body,
    HasParent,
    InliningHost,
    Int,
    LoopLike,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProperty,
    Property,
    Pure,
    RecursiveEffects,
    RegionSuccessor,
    RepeatsBody,
    Result,
    Terminator,
    ViewLike,
    exactly,
)
from pyopt.define.constraints import instance_of
from pyopt.dialects.common.functions import FunctionLike
from pyopt.dialects.common.shaped.layouts import is_strided
from pyopt.dialects.linalg.operands import element_of, shape_of
from pyopt.dialects.linalg.view_types import BufferType, RangeType, ViewType
from pyopt.ir import ALLOCATE, DYNAMIC, FREE, READ, WRITE, Effect, MemRefType, Type, Value, i64, index
from pyopt.syntax import Argument, Node, Parser, Printer

RANGE = exactly(RangeType())
BUFFER = instance_of("buffer", BufferType)
VIEW = instance_of("view", ViewType)


def _verify_step(op: Op, step: Value) -> None:
    if step.constant_int is not None and step.constant_int <= 0:
        raise op.error(f"expects a positive step, but got {step.constant_int}")


class RangeOp(Pure, name="linalg.range"):
    """The indices from `min` up to, but without, `max`, in positive steps."""

    min = Operand(INDEX)
    max = Operand(INDEX)
    step = Operand(INDEX)
    result = Result(RANGE)

    format = "$min `` `:` `` $max `` `:` `` $step attr-dict `:` type($result)"

    def verify(self) -> None:
        _verify_step(self, self.step)


class BufferAllocOp(Op, name="linalg.buffer_alloc"):
    """A new buffer on the heap. `size` counts its elements, unless the type does."""

    size = OptionalOperand(INDEX)
    alignment = OptionalProperty(Int(i64, minimum=1))
    buffer = Result(BUFFER)

    format = "($size^)? attr-dict `:` type($buffer)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(ALLOCATE, self.buffer)]

    def verify(self) -> None:
        assert isinstance(self.buffer.type, BufferType)
        if (self.buffer.type.size == DYNAMIC) != (self.size is not None):
            raise self.error("expects a size operand if, and only if, the type has no size")
        if self.alignment and self.alignment & (self.alignment - 1):
            raise self.error("expects the alignment to be a power of two")


class BufferDeallocOp(Op, name="linalg.buffer_dealloc"):
    """Frees a buffer."""

    buffer = Operand(BUFFER)

    format = "$buffer attr-dict `:` type($buffer)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(FREE, self.buffer)]


class BufferSizeOp(Pure, name="linalg.buffer_size"):
    """The number of elements in a buffer."""

    buffer = Operand(BUFFER)
    result = Result(INDEX)

    format = "$buffer attr-dict `:` type($buffer)"


class ViewOp(ViewLike, Pure, name="linalg.view"):
    """One dimension for each range, over the buffer seen as a row-major array whose extents are the ranges' ends."""

    buffer = Operand(BUFFER)
    ranges = Operands(RANGE)
    result = Result(VIEW)

    rule = 'VALUE "[" _values? "]" dictionary? ":" (plain_type "->")? plain_type'

    def verify(self) -> None:
        assert isinstance(self.buffer.type, BufferType)
        if (rank := len(shape_of(self.result.type))) != len(self.ranges):
            raise self.error(f"expects {rank} ranges, one for each dimension, but got {len(self.ranges)}")
        if self.buffer.type.element is not element_of(self.result.type):
            raise self.error("expects the buffer and the view to have the same element type")

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ViewOp:
        (name, *ranges), (*_, before, type) = node.tokens, node.children
        buffer = parser.value(name, before if isinstance(before, Type) else BufferType(element_of(type)))
        return cls(buffer, parser.values(ranges, RangeType(), node), type=type, attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        head = f" {printer.value(self.buffer)}[{printer.values(self.ranges)}]{printer.dictionary(self)}"
        return f"{head} : {printer.spell(self.buffer.type)} -> {printer.spell(self.result.type)}"


class SliceOp(ViewLike, Pure, name="linalg.slice"):
    """Part of a view or memref, sharing its memory. A range keeps a dimension, and an index drops it."""

    base = Operand(
        VIEW | MEMREF.where("strided memref", lambda type: isinstance(type, MemRefType) and is_strided(type))
    )
    indexings = Operands(RANGE | INDEX)
    result = Result(base.constraint)

    rule = 'VALUE "[" _values? "]" dictionary? ":" type "," _types'

    def verify(self) -> None:
        base, result = self.base.type, self.result.type
        if (rank := len(shape_of(base))) != len(self.indexings):
            raise self.error(f"expects {rank} ranges or indices, one for each dimension, but got {len(self.indexings)}")
        if (kept := self.operand_types.count(RangeType())) != len(shape_of(result)):
            raise self.error(f"expects a result of rank {kept}, the number of ranges, but got '{result}'")
        if type(base) is not type(result) or element_of(base) is not element_of(result):
            raise self.error(f"expects a result of the same kind and element type as '{base}', but got '{result}'")
        if isinstance(base, MemRefType) and base.memory_space is not self.result.memref_type.memory_space:
            raise self.error("expects the result to be in the memory space of the base")
        if isinstance(base, ViewType) and not (self.base.producer(ViewOp) or _is_function_argument(self.base)):
            raise self.error("expects its base to be a function argument or to come from 'linalg.view'")

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> SliceOp:
        *types, result = (child for child in node.children if isinstance(child, Type))
        return cls.create(parser.values(node.tokens, types, node), [result], node.attrs)

    def print(self, printer: Printer) -> str:
        head = f" {printer.value(self.base)}[{printer.values(self.indexings)}]{printer.dictionary(self)}"
        return f"{head} : {printer.types_of([*self.operands, self.result])}"


def _is_function_argument(value: Value) -> bool:
    block = value.block
    return value.op is None and block is not None and block.is_entry and isinstance(block.parent_op, FunctionLike)


class DimOp(Pure, name="linalg.dim"):
    """One size of a view."""

    view = Operand(VIEW)
    dimension = Property(Int(i64, minimum=0), "index")
    result = Result(INDEX)

    format = "$view `,` $dimension attr-dict `:` type($view)"

    def verify(self) -> None:
        if self.dimension >= len(shape_of(self.view.type)):
            raise self.error(f"index {self.dimension} is out of range for '{self.view.type}'")


class Access(Op):
    """Takes one index for each dimension of a view."""

    view: Operand
    indices: Operands

    def verify(self) -> None:
        if (rank := len(shape_of(self.view.type))) != len(self.indices):
            raise self.error(f"expects {rank} indices, one for each dimension, but got {len(self.indices)}")


class LoadOp(Access, name="linalg.load"):
    """Reads one element of a view."""

    view = Operand(VIEW)
    indices = Operands(INDEX)
    result = Result(like="view", via=element_of)

    format = "$view `[` $indices `]` attr-dict `:` type($view)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.view)]


class StoreOp(Access, name="linalg.store"):
    """Writes one element of a view."""

    value = Operand(like="view", via=element_of)
    view = Operand(VIEW)
    indices = Operands(INDEX)

    format = "$value `,` $view `[` $indices `]` attr-dict `:` type($view)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE, self.view)]


class TerminatorOp(Terminator, HasParent, Pure, name="linalg.terminator"):
    """Ends a trip of `linalg.for`."""

    format = "attr-dict"
    parents = ("linalg.for",)


class ForOp(LoopLike, RepeatsBody, RecursiveEffects, InliningHost, name="linalg.for"):
    """Counts from the lower bound up to, but without, the upper one."""

    lower_bound = Operand(INDEX)
    upper_bound = Operand(INDEX)
    step = Operand(INDEX)
    body = Body()

    rule = 'VALUE "=" VALUE "to" VALUE "step" VALUE region dictionary?'
    implicit_terminator = TerminatorOp

    def induction_variables(self) -> Sequence[Value]:
        return self.body.args

    def successor_inputs(self, target: RegionSuccessor) -> Sequence[Value]:
        return ()

    def verify(self) -> None:
        _verify_step(self, self.step)
        if self.body.arg_types != [index]:
            raise self.error("expects its body to have one argument, of index type")

    @classmethod
    def region_arguments(cls, node: Node, number: int) -> Sequence[Argument]:
        return [Argument(node.tokens[0], index)]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ForOp:
        return cls.create(parser.values(node.tokens[1:], index, node), (), node.attrs, [cls.terminate(node.regions[0])])

    def print(self, printer: Printer) -> str:
        counter, lower, upper, step = map(printer.value, (*self.body.args, *self.operands))
        body = printer.region(self.body, arguments=False, terminator=False)
        return f" {counter} = {lower} to {upper} step {step} {body}{printer.dictionary(self)}"
