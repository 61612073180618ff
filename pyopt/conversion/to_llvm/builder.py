"""Builds ops of the llvm dialect: constants once a function, and index arithmetic folded and shared."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from pyopt.conversion.to_llvm.library import link_calls
from pyopt.conversion.to_llvm.types import member_type
from pyopt.define import Op
from pyopt.define.interfaces.control_flow import holds_branches
from pyopt.dialects import llvm
from pyopt.dialects.common.functions import FunctionLike
from pyopt.ir import (
    Attribute,
    Block,
    Builder,
    DenseElements,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Mixed,
    Operation,
    Region,
    StringAttr,
    Symbols,
    Type,
    Value,
    VectorType,
    bit_width,
    element_type,
    i1,
    i64,
    with_element,
)
from pyopt.ir.attributes import to_signed
from pyopt.ir.symbols import nearest_table
from pyopt.rewrite.type_converter import Unconvertible

Position = tuple[int, ...]


class LLVMBuilder(Builder):
    """All values given and taken have LLVM types. A `Mixed` is an `i64` or its number. Call `finish` at the end."""

    def __init__(self) -> None:
        super().__init__()
        self.symbols = Symbols()
        self._homes: dict[Block, Block] = {}
        self._constants: dict[tuple[Block, object], Value] = {}
        self._recent: dict[object, Value] = {}
        self._parts: dict[Value, Mapping[Position, Value]] = {}
        self._strings: dict[tuple[Operation, str], str] = {}
        self._library_calls: dict[tuple[Operation, str], list[llvm.CallOp]] = defaultdict(list)
        self._auxiliary: list[Operation] = []
        self._cuts: dict[Block, list[tuple[Operation, Block]]] = defaultdict(list)

    @property
    def current(self) -> Block:
        block = self.block if self.before is None else self.before.parent
        assert block is not None
        return block

    def auxiliary(self, op: Operation) -> Value:
        """Inserts an op that `finish` erases if nothing has come to use it."""
        self._auxiliary.append(op)
        return self(op)

    def shared(self, key: object, make: Callable[[], Value]) -> Value:
        """What `make` gave for this key earlier in the block, or else gives now."""
        key = (self.current, key)
        if key not in self._recent:
            self._recent[key] = make()
        return self._recent[key]

    def finish(self) -> None:
        self._cut_blocks()
        symbols = Symbols()
        for (module, name), calls in self._library_calls.items():
            link_calls(module, name, calls, symbols)
        for op in reversed(self._auxiliary):
            if op.parent is not None and op.is_unused:
                op.erase()

    # Constants

    def _hoisted(self, key: object, make: Callable[[], Operation]) -> Value:
        block = self.current
        home = self._homes.get(block) or self._homes.setdefault(block, _function_entry(block))
        value = self._constants.get((home, key))
        if value is None:
            op = make()
            op.loc = self.loc
            home.insert(op, home.first)
            self._auxiliary.append(op)
            value = self._constants[home, key] = op.results[0]
        return value

    def attribute(self, attr: Attribute, type: Type) -> Value:
        return self._hoisted((attr, type), lambda: llvm.ConstantOp(value=attr, type=type))

    def constant(self, number: float, type: Type = i64) -> Value:
        """A scalar, or a 1-D vector with it in each lane."""
        element = element_type(type)
        attr = FloatAttr.of(number, element) if isinstance(element, FloatType) else IntegerAttr(int(number), element)
        return self.attribute(DenseElements.of(type, [attr]) if isinstance(type, VectorType) else attr, type)

    def poison(self, type: Type) -> Value:
        return self._hoisted(("poison", type), lambda: llvm.PoisonOp(type=type))

    def zero(self, type: Type) -> Value:
        """All bits clear, for any type."""
        return self._hoisted(("zero", type), lambda: llvm.ZeroOp(type=type))

    # Integers

    def index(self, item: Mixed) -> Value:
        return self.constant(item) if isinstance(item, int) else item

    def _arithmetic(self, kind: type[llvm.BinaryOp], left: Mixed, right: Mixed) -> Value:
        def make() -> Value:
            return self.auxiliary(kind(self.index(left), self.index(right), type=i64))

        return self.shared((kind, left, right), make)

    def add(self, left: Mixed, right: Mixed) -> Mixed:
        if isinstance(left, int):
            if isinstance(right, int):
                return to_signed(left + right, 64)
            left, right = right, left
        return left if right == 0 else self._arithmetic(llvm.AddOp, left, right)

    def multiply(self, left: Mixed, right: Mixed) -> Mixed:
        if isinstance(left, int):
            if isinstance(right, int):
                return to_signed(left * right, 64)
            left, right = right, left
        if right in (0, 1):
            return left if right == 1 else 0
        return self._arithmetic(llvm.MulOp, left, right)

    def quotient(self, size: Mixed, divisor: int) -> Mixed:
        if isinstance(size, int):
            return size // divisor
        return size if divisor == 1 else self._arithmetic(llvm.UDivOp, size, divisor)

    def product(self, factors: Iterable[Mixed]) -> Mixed:
        total: Mixed = 1
        for factor in sorted(factors, key=lambda factor: isinstance(factor, Value)):
            total = self.multiply(total, factor)
        return total

    def binary(self, kind: type[Op], left: Value, right: Value | float) -> Value:
        """An op whose two operands and result have one type."""
        return self(kind(left, right if isinstance(right, Value) else self.constant(right, left.type), type=left.type))

    def compare(self, predicate: str, left: Value, right: Value | float) -> Value:
        """`icmp` or `fcmp`, by the type."""
        kind = llvm.FCmpOp if isinstance(element_type(left.type), FloatType) else llvm.ICmpOp
        other = right if isinstance(right, Value) else self.constant(right, left.type)
        return self(kind(left, other, predicate=predicate, type=with_element(left.type, i1)))

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self(llvm.SelectOp(condition, if_true, if_false, type=if_true.type))

    def resize(self, value: Value, type: Type, signed: bool) -> Value:
        """An integer, or a vector of them, at another width."""
        if bit_width(type) == bit_width(value.type):
            return value
        if bit_width(type) < bit_width(value.type):
            return self(llvm.TruncOp(value, type=type))
        return self((llvm.SExtOp if signed else llvm.ZExtOp)(value, type=type))

    def bitcast(self, value: Value, type: Type) -> Value:
        return value if value.type is type else self(llvm.BitcastOp(value, type=type))

    def map_lanes(self, type: Type, function: Callable[..., Value], *operands: Value) -> Value:
        """`function` of scalars, applied to them or to each lane of vectors. `type` is that of the result."""
        if not isinstance(type, VectorType):
            return function(*operands)
        if type.is_scalable:
            raise Unconvertible("it works lane by lane, and the lanes of a scalable vector cannot be counted")
        result = self.poison(type)
        for lane in map(self.constant, range(type.count)):
            scalars = [self(llvm.ExtractElementOp(operand, lane)) for operand in operands]
            result = self(llvm.InsertElementOp(result, function(*scalars), lane))
        return result

    # Structs and arrays

    def extract(self, aggregate: Value, *position: int) -> Value:
        """A member. One that was put there by `aggregate` is given back as it is."""
        if not position:
            return aggregate
        parts = self._parts.get(aggregate, {})
        for length in range(len(position), 0, -1):
            if position[:length] in parts:
                return self.extract(parts[position[:length]], *position[length:])
        type = member_type(aggregate.type, position)
        return self.auxiliary(llvm.ExtractValueOp(aggregate, position=position, type=type))

    def replace_member(self, aggregate: Value, member: Value, *position: int) -> Value:
        if not position:
            return member
        return self.auxiliary(llvm.InsertValueOp(aggregate, member, position=position, type=aggregate.type))

    def aggregate(self, type: Type, parts: Mapping[Position, Value]) -> Value:
        """A struct or array from its members. The position `()` stands for the whole."""
        if () in parts:
            return parts[()]
        whole = self.poison(type)
        for position, part in parts.items():
            whole = self.replace_member(whole, part, *position)
        if parts:
            self._parts[whole] = parts
        return whole

    # Memory

    def offset(self, pointer: Value, element: Type, count: Mixed, in_bounds: bool = False) -> Value:
        """The address `count` elements on. `in_bounds` promises that it lies in the same allocation."""
        if count == 0:
            return pointer

        def make() -> Value:
            fits = isinstance(count, int) and abs(count) < 1 << 28  # What MLIR keeps in the op itself.
            flags = ["inbounds"] if in_bounds else []
            return self.auxiliary(llvm.GEPOp.of(pointer, element, [count if fits else self.index(count)], flags))

        return self.shared((pointer, element, count, in_bounds), make)

    def size_in_bytes(self, element: Type, count: Mixed = 1) -> Mixed:
        if isinstance(element, IntegerType | FloatType) and element.width <= 64:
            return self.multiply(count, 1 << (max(element.width, 8) - 1).bit_length() - 3)
        # Only the target's data layout knows: this is the address of element `count` in an array at address 0.
        return self(llvm.PtrToIntOp(self.offset(self.zero(llvm.ptr), element, count), type=i64))

    def load(self, pointer: Value, type: Type) -> Value:
        return self(llvm.LoadOp(pointer, type=type))

    def store(self, value: Value, pointer: Value) -> None:
        self.insert(llvm.StoreOp(value, pointer))

    def cast_pointer(self, pointer: Value, type: Type) -> Value:
        return pointer if pointer.type is type else self(llvm.AddrSpaceCastOp(pointer, type=type))

    def stack_slot(self, element: Type, count: int = 1, alignment: int | None = None) -> Value:
        """Memory that is set aside once, on entry to the region, however often this point is reached."""
        size, region = self.constant(count), self.current.parent
        assert region is not None
        with self.at():
            if size.block is region.entry:
                self.move_after_definition(size)
            else:
                self.move_to_start(region.entry)
            return self(llvm.AllocaOp(size, elem_type=element, alignment=alignment, type=llvm.ptr))

    def spill(self, value: Value) -> Value:
        """The address of a copy, which is valid until this point is reached again."""
        slot = self.stack_slot(value.type)
        self.store(value, slot)
        return slot

    # Symbols

    @property
    def module(self) -> Operation:
        owner = self.current.parent_op
        table = nearest_table(owner) if owner else None
        if table is None:
            raise Unconvertible("it is not inside a module")
        return table

    def address_of(self, name: str, type: Type = llvm.ptr) -> Value:
        return self._hoisted(("address", name), lambda: llvm.AddressOfOp(global_name=name, type=type))

    def call(self, name: str, arguments: Sequence[Value], result: Type | None = None) -> llvm.CallOp:
        """Calls a function of libc or of the run-time library, which `finish` declares if the module lacks it."""
        module = self.module
        call = self.insert(llvm.CallOp(arguments, callee=name, types=[result] if result else []))
        self._library_calls[module, name].append(call)
        return call

    def string(self, text: str) -> Value:
        """The address of a constant C string."""
        key = self.module, text
        if key not in self._strings:
            type = llvm.string_type(text + "\0")
            data = llvm.GlobalOp(
                sym_name="string", global_type=type, value=StringAttr(text + "\0"), constant=True, linkage="private"
            )
            data.loc = self.loc
            self._strings[key] = self.symbols.insert(self.module, data)
        return self.address_of(self._strings[key])

    # Control flow

    @property
    def can_branch(self) -> bool:
        region = self.current.parent
        if region is None:
            return False
        owner = region.parent
        return (
            len(region.blocks) > 1
            or isinstance(owner, FunctionLike)
            or (isinstance(owner, Op) and holds_branches(owner))
        )

    def require_branches(self) -> None:
        """For a lowering to call first, if it is going to call `start`."""
        if not self.can_branch:
            raise Unconvertible("it needs branches, which the op around it cannot hold")

    def branch(self, condition: Value, if_true: Block, if_false: Block) -> None:
        self.insert(llvm.CondBrOp(condition, true_dest=if_true, false_dest=if_false))

    @contextmanager
    def loop(self, count: Mixed) -> Iterator[Mixed]:
        """What is inserted inside the `with` statement runs for each index below `count`."""
        if count == 1:
            yield 0
            return
        head, body, done = Block([i64]), Block(), Block()
        (index,) = head.args
        self.insert(llvm.BrOp([self.constant(0)], dest=head))
        self.start(head)
        self.branch(self.compare("slt", index, self.index(count)), body, done)
        self.start(body)
        yield index
        self.insert(llvm.BrOp([self.index(self.add(index, 1))], dest=head))
        self.start(done)

    def start(self, block: Block) -> None:
        """After a terminator: what follows goes in `block`. It is moved by `finish`, so that each op moves once."""
        current = self.current
        terminator = current.last if self.before is None else self.before.prev
        assert terminator is not None
        self._cuts[current].append((terminator, block))
        self._recent.clear()

    def _cut_blocks(self) -> None:
        regions: dict[Region, None] = {}
        for whole, cuts in self._cuts.items():
            assert whole.parent is not None
            regions[whole.parent] = None
            for terminator, block in reversed(cuts):
                while terminator.next is not None:
                    block.insert(terminator.next.detach())
        for region in regions:
            pieces = [[whole, *(block for _, block in self._cuts.get(whole, ()))] for whole in region.blocks]
            region.set_blocks(block for each in pieces for block in each)


def _function_entry(block: Block) -> Block:
    while (owner := block.parent_op) and owner.parent and owner.is_registered and not owner.is_isolated:
        block = owner.parent
    return block.parent.entry if block.parent else block
