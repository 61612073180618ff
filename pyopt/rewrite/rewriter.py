"""The changes that patterns and passes make, each announced so that a driver can follow them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.define.registry import materialize_constant
from pyopt.ir import Attribute, Block, Builder, Operation, Value
from pyopt.ir.builder import OpT
from pyopt.rewrite.listeners import fired
from pyopt.rewrite.rules import FOLDS


class Rewriter(Builder):
    """MLIR: PatternRewriter."""

    match_upstream = False
    """Whether to leave out the rewrites in which pyopt differs from MLIR on purpose."""

    def inserted(self, op: Operation) -> None:
        """Called when an op, with all inside it, is new."""

    def modified(self, op: Operation) -> None:
        """To be called after changing an op in place. A pattern need not call it for its own root."""

    def erasing(self, op: Operation) -> None:
        """Called before an op, with all inside it, is erased."""

    def insert(self, op: OpT) -> OpT:
        self.inserted(super().insert(op))
        return op

    def erase(self, op: Operation) -> bool:
        """Gives True, for a pattern to return."""
        if self.before is op:
            self.block, self.before = op.parent, op.next
        self.erasing(op)
        op.erase()
        return True

    def replace_uses(self, old: Value, new: Value, where: Callable[[Operation], bool] | None = None) -> None:
        users = old.users
        old.replace_uses(new, where)
        for user in users:
            self.modified(user)

    def replace(self, op: Operation, new: Operation | Value | Sequence[Value]) -> bool:
        """Replaces an op's results and erases it. An op that is in no block is inserted first. Gives True."""
        if isinstance(new, Operation):
            new = (new if new.parent else self.insert(new)).results
        values = [new] if isinstance(new, Value) else list(new)
        if len(values) != len(op.results):
            raise ValueError(f"this {op.name} has {len(op.results)} results, so {len(values)} values cannot replace it")
        for result, value in zip(op.results, values):
            self.replace_uses(result, value)
        return self.erase(op)

    def move_block(self, block: Block, args: Sequence[Value] = ()) -> None:
        """Moves all of a block's ops to the insertion point, with `args` for its arguments."""
        for arg, value in zip(block.args, args, strict=True):
            self.replace_uses(arg, value)
        target = self.before.parent if self.before else self.block
        assert target is not None
        for op in block:
            target.insert(op.detach(), self.before)
            self.modified(op)

    def move_body(self, block: Block, args: Sequence[Value] = ()) -> list[Value]:
        """As `move_block`, but erases the terminator and gives what it yielded."""
        terminator = block.terminator
        self.move_block(block, args)
        self.erase(terminator)
        return terminator.operands

    def fold(self, op: Operation) -> bool:
        """Applies the first fold that matches. The op is then erased, or changed in place."""
        if op.is_constant:
            return False
        for rule in FOLDS.for_class(type(op)):
            folded = rule.function(op)
            if folded is None or folded is False:
                continue
            if folded is True or (op.results and folded is op.results[0]):
                self.modified(op)
                return fired("fold", rule, op)
            values = self._materialize(op, [folded] if isinstance(folded, Value | Attribute) else folded)
            if values is not None:
                self.folded_to = values
                return self.replace(op, values) and fired("fold", rule, op)
        return op.is_commutative and self._constants_last(op)

    folded_to: Sequence[Value] = ()
    """What replaced the op that `fold` erased last."""

    def _materialize(self, op: Operation, folded: Sequence[Value | Attribute]) -> list[Value] | None:
        constants: dict[int, Operation] = {}
        for result, item in zip(op.results, folded, strict=True):
            if isinstance(item, Attribute):
                constant = materialize_constant(op.dialect, item, result.type)
                if constant is None:
                    return None
                constants[result.index] = constant
            else:
                assert item.type is result.type, f"a fold of {op.name} gave {item.type} for {result.type}"
        for constant in constants.values():
            self.inserted(Builder(op).insert(constant))
        return [item if isinstance(item, Value) else constants[at].result for at, item in enumerate(folded)]

    def _constants_last(self, op: Operation) -> bool:
        for value in op.operands[:-1]:
            if value.op is not None and value.op.is_constant:
                break
        else:
            return False
        ordered = sorted(op.operands, key=lambda value: value.constant is not None)
        if ordered == op.operands:
            return False
        op.set_operands(ordered)
        self.modified(op)
        return True

    def folded(self, op: Operation) -> Value:
        """Inserts an op of one result and folds it at once. Gives the value that is left."""
        return self.folded_results(op)[0]

    def folded_results(self, op: Operation) -> Sequence[Value]:
        self.insert(op)
        while self.fold(op):
            if op.parent is None:
                return self.folded_to
        return op.results
