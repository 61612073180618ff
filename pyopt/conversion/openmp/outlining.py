"""Makes functions of the regions of omp's ops, once all is in the llvm dialect."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pyopt.conversion.to_llvm.builder import LLVMBuilder
from pyopt.dialects import llvm, omp
from pyopt.ir import Block, Builder, Operation, Region, Symbols, Type, Value, i64
from pyopt.ir.locations import Origin


@contextmanager
def building(point: Operation | Block, loc: Origin) -> Iterator[LLVMBuilder]:
    builder = LLVMBuilder()
    builder.move_to(point).loc = loc
    yield builder
    builder.finish()


def call(builder: Builder, function: llvm.LLVMFuncOp, *arguments: Value) -> llvm.CallOp:
    return builder.insert(llvm.CallOp(arguments, callee=function.sym_name, types=function.return_types))


def take_captures(region: Region) -> list[Value]:
    """Makes a region take what it uses from outside as further arguments, and gives those. Constants are copied."""
    top, passed = Builder().move_to_start(region.entry), []
    inner: dict[Value, Value] = {}
    for value in region.captures():
        if value.op is not None and value.op.is_pure and not value.op.operands:
            top.clone(value.op, inner)
        else:
            passed.append(value)
            inner[value] = region.entry.add_argument(value.type, value.loc)
    for op in region.walk():
        op.set_operands([inner.get(value, value) for value in op.operands])
    return passed


class Outliner:
    def __init__(self) -> None:
        self.symbols = Symbols()
        self._reducers: dict[Operation, tuple[llvm.LLVMFuncOp, llvm.LLVMFuncOp]] = {}

    def function(self, name: str, user: Operation, region: Region, result: Type = llvm.void) -> llvm.LLVMFuncOp:
        """A new function of the module, which returns where the region ended."""
        for end in [block.last for block in region.blocks]:
            if isinstance(end, omp.YieldOp | omp.TerminatorOp):
                Builder(end).insert(llvm.ReturnOp(None if result is llvm.void else end.operands[0]))
                end.erase()
        type = llvm.LLVMFunctionType(result, tuple(region.entry.arg_types))
        function = llvm.LLVMFuncOp(sym_name=name, function_type=type, linkage="internal", body=region, loc=user.loc)
        self.symbols.insert(user, function)
        return function

    def reducers(self, declaration: omp.DeclareReductionOp) -> tuple[llvm.LLVMFuncOp, llvm.LLVMFuncOp]:
        """`init(value)`, and `gather(variable, partials, count)`, which combines an array into a variable in order."""
        if declaration not in self._reducers:
            type = declaration.value_type
            init = self.function("omp_init", declaration, declaration.initializer.take(), type)
            combine = self.function("omp_combine", declaration, declaration.combiner.take(), type)
            gather = self.function("omp_gather", declaration, Region(Block([llvm.ptr, llvm.ptr, i64])))
            variable, partials, count = gather.entry.args
            with building(gather.entry, declaration.loc) as b:
                with b.loop(count) as at:
                    partial = b.load(b.offset(partials, type, at), type)
                    b.store(call(b, combine, b.load(variable, type), partial).result, variable)
                b.insert(llvm.ReturnOp())
            self._reducers[declaration] = init, gather
        return self._reducers[declaration]

    def private_copies(self, b: LLVMBuilder, op: omp.Construct, variables: Sequence[Value]) -> list[Value]:
        """The address of a fresh accumulator for each of an op's reductions."""
        copies = []
        for declaration, variable in zip(op.reductions(self.symbols), variables):
            type, init = declaration.value_type, self.reducers(declaration)[0]
            copies.append(b.stack_slot(type))
            b.store(call(b, init, b.load(variable, type)).result, copies[-1])
        return copies
