"""Rewrites a nest so that each trip of some loops does the work of a vector of trips."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt.analysis.polyhedral.comparisons import Comparisons
from pyopt.analysis.value_bounds import stated_size
from pyopt.define import Elementwise
from pyopt.dialects import affine, arith, memref, ub, vector
from pyopt.dialects.affine import AffineForOp, AffineLoadOp, AffineStoreOp, Applied
from pyopt.dialects.affine.compose import canonical, simplest
from pyopt.dialects.vector.combining import vector_kind
from pyopt.dialects.vector.transfers import transfer_mask_type
from pyopt.ir import DYNAMIC, AffineMap, Block, Mixed, Operation, Type, Value, VectorType, i1
from pyopt.ir.affine import Const, Dim
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.ir.builder import OpT
from pyopt.ir.types import FloatType, IntegerLikeType
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import Obstacle
from pyopt.transforms.loops.footprint import AffineAccess
from pyopt.transforms.loops.nests import trip_count_divisor
from pyopt.transforms.loops.reductions import reductions_of


def varying_dim(op: AffineAccess, loop: AffineForOp) -> int | None:
    """The dimension along which the next trip accesses the next element. None if every trip accesses the same."""
    applied, counter = simplest(op.access.subscripts), loop.induction_variable
    if any(value.op and _depends_on(value, loop) for value in applied.operands):
        raise Obstacle("an access does not go from one element to the next", op)
    if counter not in applied.dims:
        return None
    dim = Dim(applied.dims.index(counter))
    varying = [at for at, expr in enumerate(applied.map.results) if dim.position in expr.dims]
    if len(varying) > 1 or dim.position in simplify_expr(applied.map.results[varying[0]] - dim).dims:
        raise Obstacle("an access does not go from one element to the next", op)
    return varying[0]


def _depends_on(value: Value, loop: AffineForOp) -> bool:
    seen, pending = {value}, [value]
    while pending:
        op = pending.pop().op
        inputs = set(op.operands if op and loop.contains(op) else ()) - seen
        seen |= inputs
        pending += inputs
    return loop.induction_variable in seen


class Widening(Rewriter):
    """Builds the new nest in front of the old. At an obstacle, it erases what it has built."""

    def __init__(self, root: AffineForOp, dims: Mapping[AffineForOp, int], shape: Sequence[int]) -> None:
        super().__init__(root)
        self.root, self.dims, self.shape = root, dims, tuple(shape)
        self.made: list[Operation] = []
        self.scalars: dict[Value, Value] = {}
        """For a value that varies from lane to lane, that of the first lane."""
        self.vectors: dict[Value, Value] = {}
        self.splats: dict[tuple[Block | None, Value], Value] = {}
        self.varying: set[Value] = {loop.induction_variable for loop in dims}
        self.spare: list[Operation] = []
        """Scalar copies, in case an index needs them."""
        self.home: Block | None = None
        """The body of the innermost new loop over vectors."""

    def insert(self, op: OpT) -> OpT:
        self.made.append(op)
        return super().insert(op)

    def run(self) -> None:
        try:
            self._loop(self.root)
        except Obstacle:
            for op in reversed(self.made):
                op.erase()
            raise
        self.replace(self.root, [self.scalars[result] for result in self.root.results])
        for op in reversed(self.spare):
            if op.is_unused:
                op.erase()

    def _type(self, element: Type, op: Operation) -> VectorType:
        if not isinstance(element, IntegerLikeType | FloatType):
            raise Obstacle(f"'{element}' cannot be the element of a vector", op)
        return VectorType(self.shape, element)

    def _scalar(self, value: Value, user: Operation) -> Value:
        if self.root.defines(value) and value not in self.scalars:
            raise Obstacle("an index is computed from what becomes a vector", user)
        return self.scalars.get(value, value)

    def _applied(self, applied: Applied, user: Operation) -> Applied:
        return Applied(applied.map, tuple(self._scalar(value, user) for value in applied.operands))

    def _vector(self, value: Value, user: Operation) -> Value:
        if value in self.vectors:
            return self.vectors[value]
        if value in self.varying:
            raise Obstacle("its counter is used as a value", user)
        is_constant, type = isinstance(value.op, arith.ConstantOp), self._type(value.type, user)
        key = self.home if is_constant else None, value
        if key not in self.splats:
            with self.at():
                if is_constant and value.constant:
                    if self.home:
                        self.move_to_start(self.home)
                    self.splats[key] = arith.constant(self, value.constant, type)
                else:
                    self.move_after_definition(scalar := self._scalar(value, user))
                    self.splats[key] = self(vector.BroadcastOp(scalar, type=type))
        return self.splats[key]

    def _loop(self, loop: AffineForOp) -> None:
        dim = self.dims.get(loop)
        if not self.varying.isdisjoint(loop.bound_operands):
            raise Obstacle("the bounds of an inner loop differ from lane to lane", loop)
        reductions = reductions_of(loop) if dim is not None else []
        identities = [arith.identity_attr(each.kind, each.term.type) for each in reductions]
        if dim is None:
            inits = [self._vector(init, loop) for init in loop.inits]
        else:
            inits = [arith.constant(self, x, self._type(init.type, loop)) for x, init in zip(identities, loop.inits)]
        lower, upper = (self._applied(bound, loop) for bound in loop.applied_maps())
        new = self.insert(AffineForOp.build(lower, upper, loop.step if dim is None else self.shape[dim], inits))
        self.scalars[loop.induction_variable] = new.induction_variable
        self.vectors.update(zip([*loop.iter_args, *loop.results], [*new.iter_args, *new.results]))
        outer_home, self.home = self.home, self.home if dim is None else new.body
        with self.at(new.body):
            end = self.insert(affine.AffineYieldOp())
            for op in loop.body.ops[:-1]:
                self.move_to(end).loc = op.loc
                self._op(op)
            end.set_operands([self._vector(value, loop) for value in loop.yielded])
            for each, old, init in zip(reductions, loop.iter_args, inits):
                combiner = self.vectors[each.combiner.result].op
                assert combiner is not None
                each._replace(combiner=combiner).forget_overflow()
                if self._has_tail(loop):
                    at = int(each.combiner.operands[0] is old)
                    mask = self.move_to(combiner)._mask([loop], VectorType(self.shape, i1))
                    combiner.set_operand(at, self(arith.SelectOp(mask, combiner.operands[at], init)))
        self.home = outer_home
        for each, identity, init, result in zip(reductions, identities, loop.inits, loop.results):
            total = self(vector.ReductionOp(self.vectors[result], kind=vector_kind(each.kind)))
            self.scalars[result] = total if init.constant is identity else arith.combine(self, each.kind, total, init)

    def _op(self, op: Operation) -> None:
        if isinstance(op, AffineForOp):
            self._loop(op)
        elif isinstance(op, AffineLoadOp | AffineStoreOp):
            self._access(op)
        elif op.regions or not (op.is_pure or isinstance(op, Elementwise)):
            raise Obstacle(f"'{op.name}' has no form on vectors", op)
        else:
            self._computation(op)

    def _computation(self, op: Operation) -> None:
        is_uniform = self.varying.isdisjoint(op.operands)
        if op.is_speculatable() and all(x in self.scalars or not self.root.defines(x) for x in op.operands):
            copy = self.clone(op, self.scalars)
            self.spare += [] if isinstance(op, affine.AffineApplyOp) else [copy]
            self.varying.update(() if is_uniform else op.results)
            if not isinstance(op, Elementwise):
                return
        if not isinstance(op, Elementwise):
            raise Obstacle(f"'{op.name}' has no form on vectors", op)
        if not op.is_speculatable() and any(map(self._has_tail, self._loops_around(op))):
            raise Obstacle(f"'{op.name}' could fail in the lanes beyond the last trip", op)
        operands, types = [self._vector(x, op) for x in op.operands], [self._type(x, op) for x in op.result_types]
        self.vectors.update(zip(op.results, self.insert(op.create(operands, types, dict(op.attrs))).results))

    def _loops_around(self, op: Operation) -> list[AffineForOp]:
        return [loop for loop in self.dims if loop.contains(op)]

    def _has_tail(self, loop: AffineForOp) -> bool:
        return trip_count_divisor(loop) % self.shape[self.dims[loop]] != 0

    def _access(self, op: AffineLoadOp | AffineStoreOp) -> None:
        type = self._type(op.memref.memref_type.element, op)
        if op.memref in self.varying or not memref.is_strided(op.memref.memref_type):
            raise Obstacle("a memref differs from lane to lane, or has a layout that transfers cannot follow", op)
        along = {loop: dim for loop in self._loops_around(op) if (dim := varying_dim(op, loop)) is not None}
        if len(set(along.values())) < len(along) or (isinstance(op, AffineStoreOp) and len(along) < len(self.shape)):
            raise Obstacle("the lanes of a vector would not have an element each", op)
        dims = {self.dims[loop]: Dim(dim) for loop, dim in along.items()}
        map = AffineMap(op.memref.memref_type.rank, 0, tuple(dims.get(at, Const(0)) for at in range(len(self.shape))))
        base, subscripts = self._scalar(op.memref, op), self._applied(op.access.subscripts, op)
        indices = list(subscripts.dims)
        if not subscripts.map.is_identity:
            indices = [self(affine.AffineApplyOp.build(subscripts.with_results([x]))) for x in subscripts.map.results]
        if isinstance(op, AffineLoadOp):
            padding = self(ub.PoisonOp(type=type.element))
            self.vectors[op.result] = self(vector.TransferReadOp.build(type, base, indices, padding, map))
            return
        # A transfer leaves out the lanes beyond the memref. MLIR also writes those that are only beyond the loop.
        mask = None
        if any(self._has_tail(loop) and not _ends_with_memref(op, loop, dim) for loop, dim in along.items()):
            mask = self._mask(sorted(along, key=along.__getitem__), transfer_mask_type(type, map))
        self.insert(vector.TransferWriteOp.build(self._vector(op.value, op), base, indices, map, mask=mask))

    def _mask(self, loops: Sequence[AffineForOp], type: VectorType) -> Value:
        """Of the lanes that stand for trips."""
        sizes = []
        for loop in loops:
            end, counter = self._applied(loop.upper_bound, loop), self.scalars[loop.induction_variable]
            left = Applied.of((x - Dim(len(end.dims)) for x in end.map.results), [*end.dims, counter], end.symbols)
            kind = affine.AffineApplyOp if len(end.map.results) == 1 else affine.AffineMinOp
            sizes.append(self(kind.build(canonical(left))))
        return self(vector.CreateMaskOp(sizes, type=type))


def _ends_with_memref(op: AffineStoreOp, loop: AffineForOp, dim: int) -> bool:
    """Whether a trip after the last would be out of bounds."""
    sizes: list[Mixed | None] = [op.memref.memref_type.shape[dim]]
    if sizes == [DYNAMIC]:
        queries = (user for user in op.memref.uses if isinstance(user, memref.DimOp))
        sizes = [stated_size(op.memref, dim), *(x.result for x in queries if x.operands[1].constant_int == dim)]
    compare = Comparisons(op.block)
    counter, subscript = compare.of(loop.induction_variable), compare.results(op.access.subscripts)[dim]
    beyond = [f"{subscript} - {counter} + {end}" for end in compare.results(loop.upper_bound)]
    return any(size is not None and all(compare.is_at_most(compare.of(size), x) for x in beyond) for size in sizes)
