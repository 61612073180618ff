"""`-inline`: which calls to replace, and in what order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator

from pyopt.analysis.call_graph import callees_first
from pyopt.define import CallableLike, CallLike, InliningHost
from pyopt.ir import Operation, Symbols
from pyopt.ir.diagnostics import advise
from pyopt.ir.symbols import references
from pyopt.passes.base import Option, Pass, UsageError
from pyopt.passes.pipeline import Nest, parse_pipeline
from pyopt.rewrite import GreedyOptions, apply_greedily
from pyopt.rewrite.rules import CANONICALIZATIONS
from pyopt.transforms.general.inlining import inline_call

_FREE_COPIES, _COPIES_PER_OP = 100_000, 100
"""How many ops may be copied in all. Functions that each call the one before twice would double at each link."""


class Inline(Pass, name="inline"):
    """Replace calls by the bodies of their callees, and erase the private functions that are then unused."""

    default_pipeline = Option("canonicalize", "The passes to run on each function, before and after inlining into it")
    op_pipelines = Option("", "Pipelines that replace it for some kinds of function, as in func.func(cse)")
    max_iterations = Option(4, "The most rounds of inlining into one function")
    inlining_threshold = Option(-1, "Inline only a callee with at most this percentage of the caller's ops; -1 for any")

    def run(self, op: Operation) -> None:
        if not op.is_symbol_table:
            raise op.error("was scheduled to run under the inliner, but does not define a symbol table")
        self.nests = parse_pipeline(self.op_pipelines)
        if not all(isinstance(nest, Nest) for nest in self.nests):
            raise UsageError("option 'op-pipelines' of pass 'inline' takes pipelines like 'func.func(canonicalize)'")
        for table in op.walk(children_first=True):
            if table.is_symbol_table:
                _Inliner(table, self._simplify, self.max_iterations, self.inlining_threshold).run()

    def _simplify(self, function: Operation) -> None:
        own = [nest for nest in self.nests if isinstance(nest, Nest) and nest.anchor == function.name]
        if own:
            self.manager.run(function, own[-1].steps)
        elif self.default_pipeline == "canonicalize":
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
        self.functions: dict[str, CallableLike] = {
            name: op
            for name, op in Symbols().table(table).items()
            if isinstance(op, CallableLike) and isinstance(op, InliningHost) and not op.is_declaration
        }
        self.callees: dict[CallableLike, dict[CallableLike, None]] = {}
        self.deferred: dict[CallableLike, None] = {}
        self.inlined: set[str] = set()
        self.limit = self.room = _FREE_COPIES + _COPIES_PER_OP * len(table.walk())
        self.sizes: dict[CallableLike, int] = {}

    def run(self) -> None:
        # As in MLIR, a function that only dead code calls is left to -symbol-dce.
        self.erase_unused(self.functions.keys() - _used_names(self.table))
        for function in self.functions.values():
            self.refresh(function)
        uses = Counter(_used_names(self.table))
        called_at_top = {self.callee(op) for each in self.functions.values() for op in each.entry}
        for function in callees_first(self.functions.values(), self.callees.__getitem__).functions:
            name = function.sym_name
            is_used_once = function.sym_visibility == "private" and uses[name] == 1 and function in called_at_top
            if is_used_once and self.threshold < 0 and len(function.regions[0].blocks) == 1:
                # Its calls are inlined once they are in the caller, or a long chain would be copied at each link.
                self.deferred[function] = None
            else:
                self.expand(function)
        for function in list(self.deferred):
            if function in self.deferred:
                del self.deferred[function]
                self.expand(function)
        self.erase_unused(self.inlined)

    def refresh(self, function: CallableLike) -> None:
        self.simplify(function)
        self.sizes[function] = len(function.walk())
        self.callees[function] = dict.fromkeys(filter(None, map(self.functions.get, _used_names(function))))

    def callee(self, op: Operation) -> CallableLike | None:
        symbol = op.callee_symbol if isinstance(op, CallLike) else None
        return self.functions.get(symbol.root) if symbol and not symbol.path else None

    def expand(self, caller: CallableLike) -> None:
        for _ in range(self.rounds):
            # The last first, so that splitting a block moves each op once.
            calls, changed = list(caller.find(CallLike)), False
            while calls:
                call = calls.pop()
                callee = self.callee(call)
                if callee is None or not self.is_wanted(call, caller, callee):
                    continue
                copied = inline_call(call, callee) if self.has_room(call, callee) else None
                if copied is None:
                    continue
                self.room -= len(copied)
                changed = True
                self.inlined.add(callee.sym_name)
                if callee in self.deferred:
                    del self.deferred[callee]
                    calls += [op for op in copied if isinstance(op, CallLike)]
            if not changed:
                return
            self.refresh(caller)

    def is_wanted(self, call: CallLike, caller: CallableLike, callee: CallableLike) -> bool:
        callees = self.callees[callee]
        if not (call.may_inline() and callee.may_inline()) or callee in callees or caller in callees:
            return False
        if callee is caller or next(op for op in call.ancestors() if op.is_isolated) is not caller:
            return False
        return self.threshold < 0 or 100 * len(callee.walk()) <= self.threshold * len(caller.walk())

    def has_room(self, call: CallLike, callee: CallableLike) -> bool:
        """Once one body does not fit, inlining ends, since smaller ones would only multiply the calls."""
        if 0 <= self.room < self.sizes[callee]:
            advise(f"inlining stops at this call: it would copy more than {self.limit} ops in all", call.loc)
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
