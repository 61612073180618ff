"""Writes structured ops for a graph of control flow."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, Sequence

from pyopt.analysis.liveness import live_in
from pyopt.conversion.cf_to_scf.graph import Edge, Loop, Node, enclose_loops, meeting_point
from pyopt.define import CallableLike
from pyopt.dialects import arith, cf, func, scf, ub
from pyopt.dialects.affine.applied import AffineOp
from pyopt.ir import Block, Builder, Error, Operation, Region, Symbols, Type, Value, bit_width, i1, i32, index
from pyopt.ir.diagnostics import advise
from pyopt.ir.limits import DEEP_RECURSION
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter
from pyopt.rewrite.regions import erase_unreachable_blocks

_DEEPEST = 400
"""Structured ops around one another."""

Environment = ChainMap[Value, Value]
"""What each variable holds. The first map has what the innermost region has assigned."""


class LiftControlFlow(Pass, name="lift-cf-to-scf"):
    """Turn the branches of cf into scf.if, scf.index_switch and scf.while."""

    def run(self, op: Operation) -> None:
        for owner in op.walk(children_first=True):
            for region in owner.regions if isinstance(owner, CallableLike | scf.ExecuteRegionOp) else ():
                if len(region.blocks) > 1:
                    self._lift(region, owner)

    def _lift(self, region: Region, owner: Operation) -> None:
        erase_unreachable_blocks(region, Rewriter())
        for end in (block.terminator for block in region.blocks):
            if end.successors and not isinstance(end, cf.BranchOp | cf.CondBranchOp | cf.SwitchOp):
                raise end.error("is no branch of 'cf', so it cannot be lifted")
        affine_ops = [each for each in region.walk() if isinstance(each, AffineOp)]
        spare = region.clone() if affine_ops else Region()
        with DEEP_RECURSION:
            _Lifter(region, owner).run()
        try:
            symbols = Symbols()
            for each in affine_ops:
                each.verify_symbols(symbols)
        except Error:
            advise("its branches stay, as an affine op needs a value that would no longer be a symbol", owner.loc)
            dropped = region.take()
            region.set_blocks(spare.blocks)
            spare = dropped
        for unused in spare.walk():
            unused.erase()


class _Lifter:
    def __init__(self, region: Region, owner: Operation) -> None:
        self.region, self.owner, self.blocks = region, owner, list(region.blocks)
        self.own = {
            x for block in self.blocks for x in (*block.args, *(result for op in block for result in op.results))
        }
        self.top = Block()
        self.builder, self.depth = Builder(self.top, owner.loc), 0
        self.constants: dict[int | Type, Value] = {}
        self.exits: dict[Hashable, tuple[Operation, list[Value]]] = {}
        """Each kind of op that leaves the region, with variables for its operands."""
        self.end, self.kind = Node([]), Value(i32)

    def run(self) -> None:
        live = live_in(self.region, lambda value: value in self.own and value.block is not self.blocks[0])
        nodes = {block: Node([*block.args, *live[block]], block) for block in self.blocks}
        for block, node in nodes.items():
            end = block.terminator
            if isinstance(end, cf.BranchOp | cf.CondBranchOp | cf.SwitchOp):
                targets = end.targets[1:] + end.targets[:1] if isinstance(end, cf.SwitchOp) else end.targets
                node.edges = [Edge(nodes[each.block], zip(each.block.args, each.values)) for each in targets]
            else:
                node.edges = [self._exit(end)]
        self.end.live.update(dict.fromkeys([self.kind] * (len(self.exits) > 1)))
        entry, values = Edge(nodes[self.blocks[0]]), Environment()
        for arg in self.blocks[0].args:
            values[arg] = self.top.add_argument(arg.type, arg.loc)
        enclose_loops(entry, self.end)
        self._walk(entry, self.end, values)
        self.region.set_blocks([self.top])
        self._leave(values)
        for block in self.blocks:
            block.terminator.erase()

    def _exit(self, end: Operation) -> Edge:
        key = type(end), *end.attrs.items(), *end.operand_types
        _, variables = self.exits.setdefault(key, (end, list(map(Value, end.operand_types))))
        self.end.live.update(dict.fromkeys(variables))
        return Edge(self.end, [*zip(variables, end.operands), (self.kind, list(self.exits).index(key))])

    def _leave(self, values: Environment) -> None:
        """Only kinds of exit that differ, such as a return and `ub.unreachable`, still need a branch."""
        if not self.exits:
            owner = self.owner
            is_function = isinstance(owner, CallableLike)
            types = owner.return_types if isinstance(owner, CallableLike) else owner.result_types
            kind = func.ReturnOp if isinstance(owner, func.FuncOp) else ub.UnreachableOp if is_function else scf.YieldOp
            self.builder.insert(kind.create([] if kind is ub.UnreachableOp else list(map(self._constant, types))))
            return
        blocks = [self.region.insert(Block()) for _ in self.exits] if len(self.exits) > 1 else [self.top]
        if len(blocks) > 1:
            *cases, default = map(cf.Target, blocks)
            self.builder.insert(cf.SwitchOp.build(self._value(self.kind, values), default, list(enumerate(cases))))
        for block, (end, variables) in zip(blocks, self.exits.values()):
            self.builder.move_to(block).clone(end).set_operands(self._values(variables, values))

    def _constant(self, key: int | Type) -> Value:
        """A number, or for a type a value that nothing will use."""
        if key not in self.constants:
            builder = Builder(loc=self.owner.loc).move_to_start(self.top)
            made = arith.constant(builder, key, i32) if isinstance(key, int) else builder(ub.PoisonOp(type=key))
            self.constants[key] = made
        return self.constants[key]

    def _value(self, item: Value | int, values: Environment) -> Value:
        if isinstance(item, int):
            return self._constant(item)
        return values.get(item) or (self._constant(item.type) if item in self.own or not item.block else item)

    def _values(self, variables: Sequence[Value], values: Environment) -> list[Value]:
        return [self._value(variable, values) for variable in variables]

    def _walk(self, edge: Edge, end: Node, values: Environment) -> None:
        """Writes all from an edge up to a node."""
        self.depth += 1
        if self.depth > _DEEPEST:
            raise self.owner.error(f"has branches that would be more than {_DEEPEST} levels deep as structured ops")
        while True:
            values.update({variable: self._value(item, values) for variable, item in edge.assignments.items()})
            if (node := edge.target) is end:
                break
            if node.block:
                self._move_ops(node.block, values)
            if node.loop:
                self._write_loop(node.loop, values)
            edge = node.edges[0] if len(node.edges) == 1 else self._write_choice(node, end, values)
        self.depth -= 1

    def _move_ops(self, block: Block, values: Environment) -> None:
        for op in block.ops[:-1]:
            for each in op.walk():
                each.set_operands([values.get(value, value) for value in each.operands])
            self.builder.insert(op.detach())
            values.update((result, result) for result in op.results)

    def _write_choice(self, node: Node, end: Node, values: Environment) -> Edge:
        join, branches = meeting_point(node, end), [(Block(), values.new_child()) for _ in node.edges]
        for edge, (block, inner) in zip(node.edges, branches):
            with self.builder.at(block):
                self._walk(edge, join, inner)
        changed = [value for value in join.live if any(value in inner.maps[0] for _, inner in branches)]
        for block, inner in branches:
            with self.builder.at(block):
                self.builder.insert(scf.YieldOp(self._values(changed, inner)))
        blocks, types = [block for block, _ in branches], [value.type for value in changed]
        values.update(zip(changed, self._choice(node, blocks, types, values).results))
        return Edge(join)

    def _choice(self, node: Node, blocks: Sequence[Block], types: Sequence[Type], values: Environment) -> Operation:
        branch, builder = node.block.terminator if node.block else None, self.builder
        selector = self._value(branch.operands[0] if branch else node.selector or self.kind, values)
        builder.loc = branch.loc if branch else builder.loc
        if isinstance(branch, cf.CondBranchOp):
            return builder.insert(scf.IfOp(selector, types=types, then_region=blocks[0], else_region=blocks[1]))
        cases = [number for number, _ in branch.cases] if isinstance(branch, cf.SwitchOp) else range(len(blocks) - 1)
        if bit_width(selector.type) > 64:
            raise Error("a 'cf.switch' on more than 64 bits cannot be lifted", builder.loc)
        number = selector if selector.type is index else builder(arith.IndexCastUIOp(selector, type=index))
        signed = [case - (case >> 63 << 64) for case in cases]
        regions = list(map(Region, blocks[:-1]))
        return builder.insert(
            scf.IndexSwitchOp(number, cases=signed, default_block=blocks[-1], case_regions=regions, types=types)
        )

    def _write_loop(self, loop: Loop, values: Environment) -> None:
        types = [variable.type for variable in loop.carried]
        op = self.builder.insert(scf.WhileOp.build(self._values(loop.carried, values), types))
        inner = values.new_child(dict(zip(loop.carried, op.before.args)))
        enclose_loops(loop.entry, loop.latch)
        with self.builder.at(op.before):
            self._walk(loop.entry, loop.latch, inner)
            repeats = self.builder(arith.TruncIOp(inner[loop.repeats], type=i1))
            self.builder.insert(scf.ConditionOp(repeats, self._values(loop.carried, inner)))
            self.builder.move_to(op.after).insert(scf.YieldOp(op.after.args))
        values.update(zip(loop.carried, op.results))
