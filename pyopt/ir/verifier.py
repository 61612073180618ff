"""The rules that hold for all IR: terminators, dominance, isolation and symbols. Each op then checks its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.ir.blocks import Block, Region
from pyopt.ir.diagnostics import Error
from pyopt.ir.dominance import DominatorTree
from pyopt.ir.operation import Operation, Signature, signature_of
from pyopt.ir.resources import is_large_constant
from pyopt.ir.symbols import Symbols
from pyopt.ir.values import Value

_Remaining = tuple[Sequence[Callable[[Operation], None]], bool]
"""Checks to run on an op, and whether it has symbols to verify."""

_passed: dict[Signature, _Remaining] = {}
"""For each signature that an op has passed with, what is left to do for the next."""
_MOST_SIGNATURES = 50_000


def verify(root: Operation) -> None:
    """Raises an `Error` at the first fault in `root` or the ops inside it."""
    verifier = Verifier()
    root.check()
    if root.regions:
        captured = () if root.is_isolated else (value for region in root.regions for value in region.captures())
        verifier.regions_of(root, set(captured))
    symbols = Symbols()
    for op in verifier.symbol_users:
        op.verify_symbols(symbols)


class Verifier:
    """Walks blocks down their dominator tree, so that `visible` is just the values that may be used."""

    def __init__(self) -> None:
        self.symbol_users: list[Operation] = []

    def regions_of(self, op: Operation, visible: set[Value]) -> None:
        if op.is_isolated:
            visible = set()
        for region in op.regions:
            blocks = region.blocks
            if not blocks:
                continue
            if blocks[0].uses:
                raise op.error("entry block of region may not have predecessors")
            if len(blocks) == 1:
                visible.difference_update(self.block(blocks[0], op, visible, op.has_graph_regions))
            else:
                self.branching_region(region, op, visible)
        self.check_regions(op)

    def check_regions(self, op: Operation) -> None:
        op.check_regions()

    def tolerates(self, op: Operation, fault: BaseException) -> bool:
        """Whether to go on after a fault of `op`, as an editor would."""
        return False

    def branching_region(self, region: Region, owner: Operation, visible: set[Value]) -> None:
        if owner.has_graph_regions and owner.is_registered:
            raise owner.error("expects graph region to have 0 or 1 blocks")
        for block in region.blocks:
            self.successors(block)
        tree = DominatorTree(region)
        pending: list[Block | list[Value]] = [region.entry]
        while pending:
            item = pending.pop()
            if isinstance(item, Block):
                pending.append(self.block(item, owner, visible, False))
                pending += reversed(tree.children[item])
            else:
                visible.difference_update(item)
        if unreachable := [block for block in region.blocks if not tree.is_reachable(block)]:
            # No path leads here, so every definition in the region dominates.
            everything = [value for block in region.blocks for value in _definitions(block)]
            visible.update(everything)
            for block in unreachable:
                self.block(block, owner, visible, False)
            visible.difference_update(everything)

    def successors(self, block: Block) -> None:
        if any(successor.parent is not block.parent for successor in block.successors):
            raise block.terminator.error("branches to a block of a different region")

    def block(self, block: Block, owner: Operation, visible: set[Value], is_graph: bool) -> list[Value]:
        """Returns the values that the block made visible."""
        defined = _definitions(block) if is_graph else list(block.args)
        visible.update(defined)
        op = block.first
        while op is not None:
            try:
                if not visible.issuperset(op.operands):
                    raise _unavailable_operand(op, visible)
                if op.next is not None and (op.is_terminator or op.successors):
                    raise op.error("must be the last operation in the parent block")
                signature = signature_of(op)
                checks, uses_symbols = _passed.get(signature) or _check_first(op, signature)
                for check in checks:
                    check(op)
            except (Exception, SystemExit) as fault:
                if not self.tolerates(op, fault):
                    raise
                uses_symbols = False
            if op.regions:
                self.regions_of(op, visible)
            if uses_symbols:
                self.symbol_users.append(op)
            for result in op.results:
                visible.add(result)
                defined.append(result)
            op = op.next
        assert block.parent is not None
        if owner.needs_terminators or len(block.parent.blocks) > 1:
            if block.last is None:
                raise Error("empty block: expect at least a terminator", owner.loc)
            if block.last.is_registered and not block.last.is_terminator:
                raise Error(f"block with no terminator, has '{block.last.name}'", block.last.loc)
        return defined


def _check_first(op: Operation, signature: Signature) -> _Remaining:
    op.check()
    uses_symbols = type(op).verify_symbols is not Operation.verify_symbols
    if op.goes_by_signature and not any(map(is_large_constant, op.attrs.values())):  # Weights must not be kept alive.
        if len(_passed) >= _MOST_SIGNATURES:
            _passed.clear()
        _passed[signature] = op.checks_beyond_signature(), uses_symbols
    return (), uses_symbols


def _definitions(block: Block) -> list[Value]:
    return [*block.args, *(result for op in block for result in op.results)]


def _unavailable_operand(op: Operation, visible: set[Value]) -> Error:
    at, value = next((at, value) for at, value in enumerate(op.operands) if value not in visible)
    if value.block is None:
        return op.error(f"operand #{at} is the result of an erased op").note("it was defined here", value.loc)
    barrier = next((outer for outer in op.ancestors() if outer.is_isolated), None)
    if barrier and not barrier.defines(value):
        error = op.error("using value defined outside the region")
        return error.note("required by region isolation constraints", barrier.loc)
    return Error(f"operand #{at} does not dominate this use", op.loc).note("operand defined here", value.loc)
