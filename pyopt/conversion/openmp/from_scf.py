"""Turns `scf.parallel` into a team of threads that shares out a loop."""

from __future__ import annotations

from pyopt.conversion.openmp import reductions
from pyopt.conversion.openmp.reductions import as_type, held_type
from pyopt.define import Concurrent, LoopLike
from pyopt.dialects import arith, llvm, memref, omp, scf
from pyopt.ir import Block, Builder, Operation, Symbols, Type, Value, i32, i64
from pyopt.ir.symbols import nearest_table
from pyopt.passes.base import ModulePass, Option, UsageError


class ConvertScfToOpenMP(ModulePass, name="convert-scf-to-openmp"):
    """Turn each `scf.parallel` into an OpenMP team that shares out the loop, with its reductions."""

    num_threads = Option(0, "The size of each team, or 0 to leave that open", least=0)

    rounds_differently = True

    def run(self, op: Operation) -> None:
        if self.num_threads >> 31:
            raise UsageError(f"-{self.name}: num-threads must be less than 2147483648")
        symbols = Symbols()
        for loop in list(op.find(scf.ParallelOp)):
            combiners = [region.entry for region in loop.body.terminator.regions]
            kinds = list(filter(None, map(reductions.kind_of, combiners)))
            if len(kinds) < len(combiners):
                self.warn(loop, "this loop is left as it is: the identity of one of its reductions is not known")
            elif not all(llvm.is_compatible(held_type(type)) for type in loop.result_types):
                self.warn(loop, "this loop is left as it is: it reduces a type that the llvm dialect does not have")
            else:
                declarations = list(map(reductions.declare, combiners, kinds))
                _convert(loop, [_insert(each, loop, symbols) for each in declarations], self.num_threads)


def _insert(declaration: Operation, user: Operation, symbols: Symbols) -> str:
    """Puts it just before the function that needs it."""
    name, table = symbols.insert(user, declaration), nearest_table(user)
    declaration.move_before(next(op for op in (user, *user.ancestors()) if op.parent_op is table))
    return name


def _convert(loop: scf.ParallelOp, names: list[str], threads: int) -> None:
    builder, types = Builder(loop), list(map(held_type, loop.result_types))
    variables = _variables(loop, builder)
    count = builder(llvm.ConstantOp(value=arith.constant_attr(threads, i32), type=i32)) if threads else None
    team, shared = Block(), Block([llvm.ptr] * len(names), loop.loc)
    builder.insert(omp.ParallelOp(num_threads=count, region=team))
    inside = Builder(team, loop.loc)
    by_reference = [False] * len(names)
    inside.insert(
        omp.WsloopOp(
            reduction_vars=variables, reduction_syms=names or None, reduction_byref=by_reference or None, body=shared
        )
    )
    inside.insert(omp.TerminatorOp())
    _accumulate(loop.body.terminator, shared.args, types)
    Builder(shared, loop.loc).insert(_loop_nest(loop))
    for result, variable, type in zip(loop.results, variables, types):
        result.replace_uses(as_type(builder, builder(llvm.LoadOp(variable, type=type)), result.type))
    loop.erase()


def _variables(loop: scf.ParallelOp, builder: Builder) -> list[Value]:
    """A place on the stack for each reduction, which holds its initial value."""
    home = _stack_home(loop) if loop.results else None
    early = Builder(loc=loop.loc).move_to_start(home) if home else builder
    one, variables = early(llvm.ConstantOp(value=arith.constant_attr(1, i64), type=i64)), []
    for init in loop.init_vals:
        variables.append(early(llvm.AllocaOp(one, elem_type=held_type(init.type), type=llvm.ptr)))
        builder.insert(llvm.StoreOp(as_type(builder, init, held_type(init.type)), variables[-1]))
    return variables


def _stack_home(op: Operation) -> Block | None:
    """Where a slot is set aside only once for each thread, if `op` may run many times and so must not do that."""
    is_repeated = False
    for owner in op.ancestors():
        is_repeated |= not op.block.is_entry
        is_shared_out = scf.is_parallel_loop(owner) or owner.name == "affine.parallel"
        if owner.is_isolated or isinstance(owner, Concurrent) or is_shared_out or not owner.is_registered:
            return op.block.parent.entry if is_repeated and op.block.parent else None
        is_repeated |= isinstance(owner, LoopLike | omp.LoopNestOp)
        op = owner
    return None


def _accumulate(end: Operation, copies: list[Value], types: list[Type]) -> None:
    """In place of `scf.reduce`, combines what a trip gives into the thread's own copies."""
    builder = Builder(end)
    for value, region, copy, type in zip(end.operands, end.regions, copies, types):
        total = reductions.combine(builder, region.entry, builder(llvm.LoadOp(copy, type=type)), value)
        builder.insert(llvm.StoreOp(total, copy))
    builder.insert(memref.AllocaScopeReturnOp())
    end.erase()


def _loop_nest(loop: scf.ParallelOp) -> omp.LoopNestOp:
    """It takes the loop's body, which frees its stack memory at the end of each trip."""
    body, scope = loop.body, Block()
    for op in list(body):
        scope.insert(op.detach())
    builder = Builder(body, loop.loc)
    builder.insert(memref.AllocaScopeOp(body=scope, types=()))
    builder.insert(omp.YieldOp())
    return omp.LoopNestOp(
        loop.lower_bound, loop.upper_bound, loop.step, collapse_num_loops=len(loop.step), region=loop.regions[0].take()
    )
