"""Inlining: which calls to replace and in what order, and how a body is spliced into its caller."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from pyopt.dialects import cf, func
from pyopt.dialects.affine.compose import canonical
from pyopt.dialects.affine.indexing import MapOp
from pyopt.dialects.affine.memory import AccessOp
from pyopt.dialects.affine.roles import roles_for
from pyopt.ir import Block, Builder, Error, Operation, Region, Symbols, Value
from pyopt.ir.diagnostics import report
from pyopt.ir.locations import CallSiteLocation
from pyopt.ir.symbols import references
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import GreedyOptions, apply_greedily
from pyopt.rewrite.rules import CANONICALIZATIONS

_HOSTS = ("func", "scf", "linalg", "tensor", "memref", "affine")
"""The dialects whose regions may take a function's body."""
_FREE_COPIES, _COPIES_PER_OP = 100_000, 100
"""How many ops may be copied in all. Functions that each call the one before twice would double at each link."""


class Inline(Pass, name="inline"):
    """Replace calls by the bodies of their callees, and erase the private functions that are then unused."""

    default_pipeline = Option("canonicalize", "The passes to run on each function, before and after inlining into it")
    max_iterations = Option(4, "The most rounds of inlining into one function")
    inlining_threshold = Option(-1, "Inline only a callee with at most this percentage of the caller's ops; -1 for any")

    def run(self, op: Operation) -> None:
        if not op.is_symbol_table:
            raise op.error("was scheduled to run under the inliner, but does not define a symbol table")
        for table in op.walk(children_first=True):
            if table.is_symbol_table:
                _Inliner(table, self._simplify, self.max_iterations, self.inlining_threshold).run()

    def _simplify(self, function: Operation) -> None:
        if self.default_pipeline == "canonicalize":
            options = GreedyOptions(
                top_down=True, region_simplify="normal", match_upstream=self.settings.match_upstream
            )
            apply_greedily(function, CANONICALIZATIONS, options)
        elif self.default_pipeline.strip("'\""):
            self.run_pipeline(function, self.default_pipeline)


def _used_names(root: Operation) -> Iterator[str]:
    return (symbol.root for op in root.walk() for symbol in references(op))


class _Inliner:
    """Works on callees before their callers, so that each body is simplified before it is copied."""

    def __init__(self, table: Operation, simplify: Callable[[Operation], None], rounds: int, threshold: int) -> None:
        self.table, self.simplify, self.rounds, self.threshold = table, simplify, rounds, threshold
        members = Symbols().table(table).items()
        self.functions = {name: op for name, op in members if isinstance(op, func.FuncOp) and not op.is_declaration}
        self.callees: dict[func.FuncOp, dict[str, None]] = {}
        self.deferred: dict[func.FuncOp, None] = {}
        self.inlined: set[str] = set()
        self.limit = self.room = _FREE_COPIES + _COPIES_PER_OP * len(table.walk())
        self.sizes: dict[func.FuncOp, int] = {}

    def run(self) -> None:
        # As in MLIR, a function that only dead code calls is left to -symbol-dce.
        self.erase_unused(self.functions.keys() - _used_names(self.table))
        for function in self.functions.values():
            self.refresh(function)
        uses = Counter(_used_names(self.table))
        called_at_top = {
            op.callee for each in self.functions.values() for op in each.entry if isinstance(op, func.CallOp)
        }
        for function in self.callees_first():
            name = function.sym_name
            is_used_once = function.sym_visibility == "private" and uses[name] == 1 and name in called_at_top
            if is_used_once and self.threshold < 0 and len(function.body.blocks) == 1:
                # Its calls are inlined once they are in the caller, or a long chain would be copied at each link.
                self.deferred[function] = None
            else:
                self.expand(function)
        for function in list(self.deferred):
            if function in self.deferred:
                del self.deferred[function]
                self.expand(function)
        self.erase_unused(self.inlined)

    def refresh(self, function: func.FuncOp) -> None:
        self.simplify(function)
        self.sizes[function] = len(function.walk())
        self.callees[function] = dict.fromkeys(name for name in _used_names(function) if name in self.functions)

    def callees_first(self) -> list[func.FuncOp]:
        order: list[func.FuncOp] = []
        seen: set[str] = set()
        path: list[tuple[func.FuncOp | None, Iterator[str]]] = [(None, iter(self.functions))]
        while path:
            function, callees = path[-1]
            name = next((name for name in callees if name not in seen), None)
            if name is not None:
                seen.add(name)
                path.append((self.functions[name], iter(self.callees[self.functions[name]])))
                continue
            path.pop()
            if function is not None:
                order.append(function)
        return order

    def expand(self, caller: func.FuncOp) -> None:
        for _ in range(self.rounds):
            # The last first, so that splitting a block moves each op once.
            calls, changed = list(caller.find(func.CallOp)), False
            while calls:
                call = calls.pop()
                callee = self.functions.get(call.callee)
                if callee is None or not self.is_wanted(call, caller, callee):
                    continue
                copied = inline_call(call, callee) if self.has_room(call, callee) else None
                if copied is None:
                    continue
                self.room -= len(copied)
                changed = True
                self.inlined.add(call.callee)
                if callee in self.deferred:
                    del self.deferred[callee]
                    calls += [op for op in copied if isinstance(op, func.CallOp)]
            if not changed:
                return
            self.refresh(caller)

    def is_wanted(self, call: func.CallOp, caller: func.FuncOp, callee: func.FuncOp) -> bool:
        callees = self.callees[callee]
        if call.no_inline or callee.no_inline or callee.sym_name in callees or caller.sym_name in callees:
            return False
        if callee is caller or next(op for op in call.ancestors() if op.is_isolated) is not caller:
            return False
        return self.threshold < 0 or 100 * len(callee.walk()) <= self.threshold * len(caller.walk())

    def has_room(self, call: func.CallOp, callee: func.FuncOp) -> bool:
        """Once one body does not fit, inlining ends, since smaller ones would only multiply the calls."""
        if 0 <= self.room < self.sizes[callee]:
            report(f"inlining stops at this call: it would copy more than {self.limit} ops in all", call.loc)
            self.room = -1
        return self.room >= 0

    def erase_unused(self, candidates: Collection[str]) -> None:
        uses = Counter(_used_names(self.table))
        pending = list(candidates)
        while pending:
            function = self.functions.get(name := pending.pop())
            if function is not None and not uses[name] and function.sym_visibility == "private":
                names = list(_used_names(function))
                uses.subtract(names)
                pending += [name for name in names if name in candidates]
                self.functions.pop(name).erase()


def inline_call(call: func.CallOp, callee: func.FuncOp) -> list[Operation] | None:
    """Gives the ops that took the place of the call, or None if they could not stand there."""
    host, region = call.parent_op, call.block.parent
    assert host is not None and region is not None
    is_straight = len(callee.body.blocks) == 1 and isinstance(callee.entry.terminator, func.ReturnOp)
    if not _can_host(host, callee.body, is_straight) or not _accepts(callee.entry, call.operands):
        return None
    body = callee.body.clone()
    ops = body.walk()
    for op in ops:
        op.loc = CallSiteLocation(op.loc.resolve(), call.loc.resolve())
    for arg, value in zip(body.entry.args, call.operands):
        arg.replace_uses(value)
    if is_straight:
        results = _splice_block(body.entry, call)
        if host.dialect == "affine" and not _adapt_affine_ops(ops[:-1]):
            for op in reversed(ops):
                op.erase()
            return None
    else:
        results = _splice_blocks(body, call, region)
    for result, value in zip(call.results, results):
        result.replace_uses(value)
    call.erase()
    return ops


def _can_host(host: Operation, body: Region, is_straight: bool) -> bool:
    ops = body.walk()
    if host.dialect not in _HOSTS or not all(op.is_registered for op in ops):
        return False
    if not is_straight and host.name not in ("func.func", "scf.execute_region"):
        return False
    if host.dialect == "affine":
        return all(op.is_pure or (op.dialect == "affine" and not op.regions) for op in body.entry)
    # What may be an affine symbol depends on where it is defined, and only the top of a function allows any value.
    return isinstance(host, func.FuncOp) or not any(op.dialect == "affine" for op in ops)


def _accepts(entry: Block, values: Sequence[Value]) -> bool:
    """Whether the users of the arguments could take `values` instead. A `linalg.slice` cannot take another slice."""
    given = dict(zip(entry.args, values))
    for user in dict.fromkeys(user for arg in entry.args for user in arg.uses):
        if not user.regions and not user.is_terminator:
            trial = Builder(user).insert(user.clone({old: given[old] for old in user.operands if old in given}))
            try:
                trial.check()
            except Error:
                return False
            finally:
                trial.erase()
    return True


def _adapt_affine_ops(ops: list[Operation]) -> bool:
    """What was a symbol in the callee may be only a dimension here, or neither. Gives whether all ops are valid."""
    symbols = Symbols()
    try:
        for op in ops:
            if isinstance(op, AccessOp):
                op.set_subscripts(canonical(op.access.subscripts, roles_for(symbols)))
            elif isinstance(op, MapOp):
                op.map, op.map_operands = canonical(op.applied, roles_for(symbols))
            op.verify_symbols(symbols)  # Which is also where affine ops check their operands.
    except Error:
        return False
    return True


def _splice_block(block: Block, call: Operation) -> list[Value]:
    *ops, terminator = block
    for op in ops:
        op.move_before(call)
    terminator.erase()
    return terminator.operands


def _splice_blocks(body: Region, call: Operation, region: Region) -> list[Value]:
    """The entry's ops join the caller's block, and each return becomes a branch to the rest of that block."""
    head = call.block
    rest = head.split(call)
    results = [rest.add_argument(type, call.loc) for type in call.result_types]
    for block in body.blocks:
        if isinstance(last := block.terminator, func.ReturnOp):
            Builder(last).insert(cf.BranchOp.build(rest, last.operands))
            last.erase()
    for op in body.entry:
        head.insert(op.detach())
    for block in reversed(body.blocks[1:]):
        region.insert(block, after=head)
    return results
