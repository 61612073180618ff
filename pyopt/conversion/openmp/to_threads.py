"""Runs omp's teams on the threads of the run-time library. `dialects/omp/teams.py` says how they behave."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from pyopt.conversion.openmp.barriers import split_at_barriers
from pyopt.conversion.openmp.outlining import Outliner, building, call, take_captures
from pyopt.conversion.openmp.worksharing import Member, run_share
from pyopt.conversion.to_llvm.builder import LLVMBuilder
from pyopt.conversion.to_llvm.casts import is_openmp, require_lowered
from pyopt.dialects import llvm, omp
from pyopt.dialects.omp import teams
from pyopt.ir import Block, IntegerType, Operation, Region, Value, bit_width, i64
from pyopt.passes.base import ModulePass


class LowerOpenMP(ModulePass, name="lower-openmp"):
    """Replace omp's ops, in a module that is otherwise in the llvm dialect, by calls that run on pyopt's threads."""

    reads_target = True

    def run(self, op: Operation) -> None:
        if not any(map(is_openmp, op.walk())):
            return
        require_lowered(op, ignoring=is_openmp)
        outliner, has_orphans = Outliner(), teams.has_orphans(op)
        for inner in op.walk():
            self._check(inner, outliner)
        for parallel in list(op.find(omp.ParallelOp)):
            split_at_barriers(parallel)
        for parallel in list(op.find(omp.ParallelOp)):
            reason = teams.why_alone(parallel, has_orphans)
            if reason and (parallel.num_threads or self.settings.threads > 1):
                self.warn(parallel, f"this region runs on one thread, because {reason}")
            if parallel.region.blocks:
                _start_team(parallel, outliner, None if reason else self.settings.threads)
            parallel.erase()
        for loop in list(op.find(omp.WsloopOp)):
            _share_out(loop, outliner, None, {})
        for declaration in list(op.find(omp.DeclareReductionOp)):
            declaration.erase()
        require_lowered(op)

    def _check(self, op: Operation, outliner: Outliner) -> None:
        if isinstance(op, omp.Construct):
            if what := teams.refusal(op, outliner.symbols):
                raise op.error(f"has {what}, which pyopt cannot run")
            if not op.enclosing(llvm.LLVMFuncOp):
                raise op.error("is not inside a function")
        for clause in _ignored_clauses(op):
            self.warn(op, f"the clause '{clause}' has no effect on pyopt's threads")
        count = op.num_threads.constant_int if isinstance(op, omp.ParallelOp) and op.num_threads else None
        if count is not None and not 1 <= count <= teams.MOST_MEMBERS:
            self.warn(op, f"a team has from 1 to {teams.MOST_MEMBERS} threads, and not {count}")


def _ignored_clauses(op: Operation) -> Iterator[str]:
    if isinstance(op, omp.Construct) and op.allocate_vars:
        yield "allocate"
    if isinstance(op, omp.ParallelOp) and op.proc_bind_kind:
        yield "proc_bind"
    if isinstance(op, omp.WsloopOp) and (op.schedule_chunk or op.schedule_kind not in (None, "static", "auto")):
        yield "schedule"
    if isinstance(op, omp.LoopNestOp) and op.tile_sizes:
        yield "tiles"


Partials = Mapping[Value, Value]
"""For the argument that stands for a reduction's copy, the array in which each member leaves its result."""


def _team_size(b: LLVMBuilder, parallel: omp.ParallelOp, usual: int) -> Value:
    size = b.constant(usual)
    if parallel.num_threads:
        asked = b.resize(parallel.num_threads, IntegerType(max(bit_width(parallel.num_threads.type), 64)), signed=True)
        size = b.resize(b.binary(llvm.SMinOp, b.binary(llvm.SMaxOp, asked, 1), teams.MOST_MEMBERS), i64, signed=True)
    return b.select(parallel.if_expr, size, b.constant(1)) if parallel.if_expr else size


def _start_team(parallel: omp.ParallelOp, outliner: Outliner, usual_size: int | None) -> None:
    """Inserts what stands for the op before it. Without `usual_size`, the team has one member."""
    loops = teams.shared_loops(parallel) if usual_size else []
    reductions = [
        each
        for op in (*loops, parallel)
        for each in zip(op.regions[0].entry.args, op.reduction_vars, op.reductions(outliner.symbols))
    ]
    with building(parallel, parallel.loc) as b:
        size = _team_size(b, parallel, usual_size) if usual_size else b.constant(1)
        mark = b(llvm.StackSaveOp(type=llvm.ptr))
        partials = {
            copy: b(llvm.AllocaOp(size, elem_type=declaration.value_type, type=llvm.ptr))
            for copy, _, declaration in reductions
        }
        work, captures = _member_function(parallel, outliner, loops, size, partials)
        type = llvm.LLVMStructType(tuple(value.type for value in captures))
        context = b(llvm.AllocaOp(b.constant(1), elem_type=type, type=llvm.ptr))
        b.store(b.aggregate(type, {(at,): value for at, value in enumerate(captures)}), context)
        b.call(
            "pyopt_parallel_for", [b.address_of(_thread_function(work, type, outliner).sym_name), context, size, size]
        )
        for copy, variable, declaration in reductions:
            call(b, outliner.reducers(declaration)[1], variable, partials[copy], size)
        b.insert(llvm.StackRestoreOp(mark))


def _member_function(
    parallel: omp.ParallelOp, outliner: Outliner, loops: Sequence[omp.WsloopOp], size: Value, partials: Partials
) -> tuple[llvm.LLVMFuncOp, list[Value]]:
    """A function of the region. It takes a member's number, and then the values that are given with it."""
    entry = parallel.region.entry
    arguments, number = list(entry.args), entry.add_argument(i64)
    member = Member(number, size)
    assert entry.first is not None
    with building(entry.first, parallel.loc) as b:
        copies = outliner.private_copies(b, parallel, parallel.reduction_vars)
    for end in [block.last for block in parallel.region.blocks if isinstance(block.last, omp.TerminatorOp)]:
        with building(end, end.loc) as b:
            _leave_results(b, parallel, outliner, copies, [partials[each] for each in arguments], number)
    for argument, copy in zip(arguments, copies):
        argument.replace_uses(copy)
    entry.erase_arguments(range(len(arguments)))
    for loop in loops:
        _share_out(loop, outliner, member, partials)
    captures = take_captures(parallel.region)
    return outliner.function("omp_member", parallel, parallel.region.take()), captures


def _thread_function(work: llvm.LLVMFuncOp, captures: llvm.LLVMStructType, outliner: Outliner) -> llvm.LLVMFuncOp:
    """What `pyopt_parallel_for` calls. It runs several members in turn if there are fewer threads."""
    function = outliner.function("omp_thread", work, Region(Block([llvm.ptr, i64, i64])))
    context, begin, end = function.entry.args
    with building(function.entry, work.loc) as b:
        packed = b.load(context, captures)
        values = [b.extract(packed, at) for at in range(len(captures.members))]
        with b.loop(b.binary(llvm.SubOp, end, begin)) as at:
            call(b, work, b.index(b.add(begin, at)), *values)
        b.insert(llvm.ReturnOp())
    return function


def _leave_results(
    b: LLVMBuilder, op: omp.Construct, outliner: Outliner, copies: Sequence[Value], arrays: Sequence[Value], at: Value
) -> None:
    for declaration, copy, array in zip(op.reductions(outliner.symbols), copies, arrays):
        b.store(b.load(copy, declaration.value_type), b.offset(array, declaration.value_type, at))


def _share_out(loop: omp.WsloopOp, outliner: Outliner, member: Member | None, partials: Partials) -> None:
    """Without a `member`, one thread runs all the trips, and its results are combined at once."""
    nest = loop.body.first
    assert isinstance(nest, omp.LoopNestOp)
    with building(loop, loop.loc) as b:
        copies = outliner.private_copies(b, loop, loop.reduction_vars)
        for argument, copy in zip(loop.body.args, copies):
            argument.replace_uses(copy)
        captures = take_captures(nest.region)
        trip = outliner.function("omp_trip", loop, nest.region.take())
        trip.always_inline = True
        run_share(b, nest, member or Member(b.constant(0), b.constant(1)), lambda at: call(b, trip, *at, *captures))
        if member:
            _leave_results(b, loop, outliner, copies, [partials[each] for each in loop.body.args], member.number)
        else:
            for declaration, variable, copy in zip(loop.reductions(outliner.symbols), loop.reduction_vars, copies):
                call(b, outliner.reducers(declaration)[1], variable, copy, b.constant(1))
    loop.erase()
