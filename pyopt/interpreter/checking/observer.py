"""Watches the pass manager, and raises an error after the first pass that changes what a function does."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects.common.functions import FunctionLike
from pyopt.interpreter.checking.blame import blame
from pyopt.interpreter.checking.judge import CheckOptions, Counterexample, Doubt, Judge
from pyopt.interpreter.checking.outcomes import spell_datum
from pyopt.interpreter.data import Datum
from pyopt.interpreter.plugins import interpretable
from pyopt.ir import Block, Error, MemRefType, Operation, SymbolRef, TensorType, Type, Value
from pyopt.ir.diagnostics import report
from pyopt.ir.symbols import Symbols, references, symbol_name, visibility
from pyopt.passes import Pass
from pyopt.passes.manager import PassInstrumentation

__all__ = ["CheckOptions", "PassChecker"]

Path = tuple[str, ...]


class PassChecker(PassInstrumentation):
    def __init__(self, options: CheckOptions | None = None) -> None:
        self.options = options or CheckOptions()
        self.agreed = self.unchanged = self.not_checked = 0
        self._copies: list[Operation] = []  # One for each pass that is running, as passes run others.
        self._told: set[tuple[Path, str]] = set()

    def before(self, step: Pass, op: Operation) -> None:
        self._copies.append(op.clone())

    def failed(self, step: Pass, op: Operation) -> None:
        self._copies.pop()

    def after(self, step: Pass, op: Operation) -> None:
        original = self._copies[-1]
        try:
            self._check(step, original, op)
        finally:
            self._copies.pop()

    def summary(self) -> str:
        return f"check-passes: {self.agreed} agreed, {self.unchanged} unchanged, {self.not_checked} not checked"

    def _check(self, step: Pass, original: Operation, op: Operation) -> None:
        if not (isinstance(op, FunctionLike) or op.is_symbol_table):
            self._doubt(step, (op.name,), op, Doubt("it is neither a function nor a module"))
            return
        judge = Judge(self.options, step.rounds_differently, _SymbolsAround(op))
        functions, is_same = dict(_functions(op)), _structure(original) == _structure(op)
        called = {symbol.root for each in original.walk() for symbol in references(each)}
        runnable = {} if is_same else _runnable(original)
        changed = {} if is_same else _runnable(op)
        for path, before in _functions(original):
            after = functions.get(path)
            if is_same or (after and _is_self_contained(before) and _structure(before) == _structure(after)):
                self.unchanged += 1
                continue
            verdict: Counterexample | Doubt | None = Doubt("the pass has removed it")
            if runnable[path].argument_types != before.argument_types:
                verdict = Doubt("only its plugin knows which values its arguments may have")
            elif after:
                verdict = judge.compare(runnable[path], changed[path])
            if isinstance(verdict, Counterexample) and visibility(before) == "private" and path[-1] in called:
                # Its callers are compared too, and show whether the inputs that it really gets are affected.
                verdict = Doubt(f"it is private, so the pass may rely on its callers, but {verdict.summary}")
            if isinstance(verdict, Counterexample):
                raise self._miscompile(step, original, path, judge, verdict)
            if verdict:
                self._doubt(step, path, before, verdict)
            else:
                self.agreed += 1

    def _doubt(self, step: Pass, path: Path, op: Operation, doubt: Doubt) -> None:
        self.not_checked += 1
        if (path, doubt.reason) not in self._told:
            self._told.add((path, doubt.reason))
            report(f"'{_spell(path)}' is not checked across pass '{step.name}': {doubt.reason}", op.loc)

    def _miscompile(self, step: Pass, original: Operation, path: Path, judge: Judge, found: Counterexample) -> Error:
        before = _runnable(original)[path]
        error = Error(f"pass '{step.name}' changes what '{_spell(path)}' does: {found.summary}", before.loc)
        if arguments := list(map(_spell_argument, found.trial.arguments, before.argument_types)):
            error.note(f"the arguments are ({', '.join(arguments)})")
        if found.fault:
            error.note("it ends here", found.fault.loc)

        def is_wrong(candidate: Operation) -> bool:
            after = _runnable(candidate).get(path)
            return after is not None and isinstance(judge.attempt(before, after, found.trial), Counterexample)

        if firing := blame(step, original, is_wrong):
            rewrite = f"the {firing.kind} '{firing.rule.name}' on this '{firing.op.name}'"
            error.note(f"the difference first shows after {rewrite}", firing.op.loc)
        return error


class _SymbolsAround(Symbols):
    """The copy of a function that a nested pass runs on is in no module, so it uses the symbols of the original's."""

    def __init__(self, anchor: Operation) -> None:
        super().__init__()
        self.anchor = anchor

    def lookup(self, user: Operation, symbol: SymbolRef | str) -> Operation | None:
        return super().lookup(user, symbol) or super().lookup(self.anchor, symbol)


def _functions(op: Operation, outer: Path = ()) -> Iterator[tuple[Path, FunctionLike]]:
    """Those with a body, by the names of the modules around them and their own."""
    if isinstance(op, FunctionLike):
        if not op.is_declaration and op.dialect != "transform":
            yield (*outer, op.sym_name), op
    elif op.is_symbol_table:
        unnamed = 0
        for inner in op.regions[0].entry:
            name = symbol_name(inner)
            unnamed += inner.is_symbol_table and name is None
            yield from _functions(inner, (*outer, name or str(unnamed)) if inner.is_symbol_table else outer)


def _runnable(op: Operation) -> dict[Path, FunctionLike]:
    try:
        return dict(_functions(interpretable(op)))
    except Error:  # The ops that stay are reported where they are met.
        return dict(_functions(op))


def _spell(path: Path) -> str:
    return "::".join(f"@{name}" for name in path)


def _spell_argument(datum: Datum, type: Type) -> str:
    """With the sizes that were drawn for each `?`."""
    if isinstance(type, TensorType | MemRefType):
        type = TensorType(datum.shape[: type.rank], type.element)
        return f"{spell_datum(datum, type)} : {type.spell_shape(str)}"
    return f"{spell_datum(datum, type)} : {type}"


def _is_self_contained(function: Operation) -> bool:
    return not any(True for op in function.walk() for _ in references(op))


def _structure(root: Operation) -> list[object]:
    """Equal for two ops exactly if they are the same but for locations."""
    numbers: dict[Value | Block, int] = {}

    def numbered(*items: Value | Block) -> list[int]:
        return [numbers.setdefault(item, len(numbers)) for item in items]

    return [
        (
            op.name,
            op.attrs,
            op.result_types,
            numbered(*op.results, *op.operands, *op.successors, *([op.block] if op is not root else [])),
            [[(numbered(block, *block.args), block.arg_types) for block in region.blocks] for region in op.regions],
        )
        for op in root.walk()
    ]
