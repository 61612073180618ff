"""Whether the slices that the trips of a loop take divide a tensor among them, with no gap and no overlap."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.analysis.value_bounds import stated_size
from pyopt.define import DestinationStyle
from pyopt.dialects import affine, scf, tensor
from pyopt.dialects.common.mixed import known
from pyopt.dialects.tensor.slices import TensorSlice
from pyopt.ir import DYNAMIC, AffineExpr, Mixed, TensorType, Value
from pyopt.ir.affine import Const, Dim, Symbol
from pyopt.ir.affine_simplify import simplify_expr

TileLoop = scf.ForOp | scf.ForallOp

_MOST_DEPTH = 16
"""Index arithmetic that is nested deeper than this is opaque."""


def _is_update(value: Value, of: Value) -> bool:
    while value is not of:
        op = value.op
        if isinstance(op, DestinationStyle):
            value = op.tied_init(value)
        elif isinstance(op, scf.ForOp) and _is_update(op.yielded[value.index], op.iter_args[value.index]):
            value = op.inits[value.index]
        else:
            return False
    return True


def first_value(value: Value) -> Value:
    """For a tensor that loops carry and only update, what the outermost starts from. Any other value stays."""
    while value.op is None and value.block and isinstance(loop := value.block.parent_op, TileLoop):
        if value not in loop.iter_args:
            break
        at = loop.iter_args.index(value)
        if isinstance(loop, scf.ForOp) and not _is_update(loop.yielded[at], value):
            break
        value = loop.operands[at - len(loop.results)]
    return value


def _origin(value: Value) -> Value:
    """The tensor that this one is an update of, and so has the sizes of."""
    while True:
        value = first_value(value)
        if not isinstance(value.op, DestinationStyle):
            return value
        value = value.op.tied_init(value)


def _ranges(loop: TileLoop) -> Iterable[Sequence[Mixed]]:
    """The start, the end and the step of each counter."""
    return zip(*loop.bounds) if isinstance(loop, scf.ForallOp) else [loop.bound_operands]


def _is_zero(expr: AffineExpr) -> bool:
    return simplify_expr(expr) is Const(0)


class Grid:
    """Recognizes slices that move as tiling makes them: each counter steps along a dimension of its own.

    Indices become expressions. What changes from trip to trip is a dimension there, the counters first, and all else
    a symbol. Steps and tile sizes are taken to be positive.
    """

    def __init__(self, *nest: TileLoop) -> None:
        """The outermost loop is first."""
        self.nest = nest
        counters = [counter for loop in nest for counter in loop.induction_variables()]
        self.exprs: dict[Value | tuple[Value, int], AffineExpr] = {each: Dim(at) for at, each in enumerate(counters)}
        ranges = [[self._expr(bound) for bound in each] for loop in nest for each in _ranges(loop)]
        self.is_box = all(_is_zero(start) and not end.dims and not step.dims for start, end, step in ranges)
        self.steps = [step for _, _, step in ranges]
        self.trips = [end.ceildiv(step) for _, end, step in ranges]

    def covers(self, part: TensorSlice) -> bool:
        """Whether the slices are proven to divide all of the tensor."""
        gaps = self._gaps(part)
        return gaps is not None and all(gap is Const(0) for gap in gaps)

    def may_cover(self, part: TensorSlice) -> bool:
        """Whether they divide a box that starts where the tensor does, and is not known to end elsewhere."""
        gaps = self._gaps(part)
        return gaps is not None and all(gap is Const(0) or not isinstance(gap, Const) for gap in gaps)

    def is_same_box(self, first: TensorSlice, second: TensorSlice) -> bool:
        pairs = (pair for lists in zip(first.box, second.box) for pair in zip(*lists))
        return all(_is_zero(self._expr(one) - self._expr(other)) for one, other in pairs)

    def _gaps(self, part: TensorSlice) -> list[AffineExpr] | None:
        """Along each dimension, how much of the tensor lies beyond the last slice."""
        body = part.parent_op.parent if isinstance(part.parent_op, scf.InParallelOp) else part.parent
        if not self.is_box or not part.has_unit_strides or body is not self.nest[-1].body:
            return None
        once: dict[AffineExpr, AffineExpr] = {Dim(at): Const(0) for at, n in enumerate(self.trips) if n is Const(1)}
        unused = {at for at in range(len(self.trips)) if Dim(at) not in once}
        gaps = []
        for dim, (start, size) in enumerate(zip(part.mixed_offsets, part.mixed_sizes)):
            offset, *limits = (
                simplify_expr(each.substitute(once)) for each in (self._expr(start), *self._limits(size))
            )
            extent = self._extent(offset, limits) if offset.dims <= unused else None
            if extent is None:
                return None
            unused -= offset.dims
            gaps.append(simplify_expr(self._size(part.whole, dim) - extent))
        return None if unused else gaps

    def _extent(self, offset: AffineExpr, limits: Sequence[AffineExpr]) -> AffineExpr | None:
        """How far tiles reach that start at `offset`, and whose size is the least of `limits`."""
        if not offset.dims:
            numbers = [limit.value for limit in limits if isinstance(limit, Const)]
            size = Const(min(numbers)) if len(numbers) == len(limits) else limits[0] if len(limits) == 1 else None
            return size if size and not size.dims and _is_zero(offset) else None
        counter = min(offset.dims)
        factor, trips = offset.substitute({Dim(counter): Const(1)}), self.trips[counter]
        stride = simplify_expr(factor * self.steps[counter])
        others = [limit for limit in limits if not _is_zero(limit - stride)]
        if factor.dims or not _is_zero(offset - Dim(counter) * factor) or len(others) != len(limits) - 1:
            return None
        if not others:
            return trips * stride
        end = simplify_expr(others[0] + offset)
        spare = simplify_expr(trips * stride - end)
        is_reached = (
            (isinstance(spare, Const) and spare.value >= 0)
            or _is_zero(trips - end.ceildiv(stride))
            or _is_zero(stride - end.ceildiv(trips))
        )
        return end if len(others) == 1 and not end.dims and is_reached else None

    def _limits(self, size: Mixed) -> list[AffineExpr]:
        """The expressions of which a size is the least, whether or not it is kept from going below 0."""
        op = None if isinstance(size, int) else size.op
        if isinstance(op, affine.AffineMaxOp) and set(op.map.results) in ({Const(0), Dim(0)}, {Const(0), Symbol(0)}):
            return self._limits(op.operands[0 if Dim(0) in op.map.results else op.map.num_dims])
        return self._results(op, 0) if isinstance(op, affine.AffineMinOp) else [self._expr(size)]

    def _results(self, op: affine.AffineApplyOp | affine.AffineMinOp, depth: int) -> list[AffineExpr]:
        inputs, count = [self._expr(operand, depth + 1) for operand in op.operands], op.map.num_dims
        return [result.replace(inputs[:count], inputs[count:]) for result in op.map.results]

    def _expr(self, item: Mixed, depth: int = 0) -> AffineExpr:
        if isinstance(item, int) or known(item) is not None:
            return Const(known(item) or 0)
        if item not in self.exprs:
            op = item.op if depth < _MOST_DEPTH else None
            if isinstance(op, affine.AffineApplyOp):
                self.exprs[item] = self._results(op, depth)[0]
            elif isinstance(op, tensor.DimOp) and op.known_dim is not None and isinstance(op.source.type, TensorType):
                self.exprs[item] = self._size(op.source, op.known_dim, depth + 1)
            else:
                self.exprs[item] = self._unknown(item)
        return self.exprs[item]

    def _size(self, value: Value, dim: int, depth: int = 0) -> AffineExpr:
        value = _origin(value)
        if (number := value.tensor_type.shape[dim]) != DYNAMIC:
            return Const(number)
        if (size := stated_size(value, dim)) is not None:
            return self._expr(size, depth)
        return self.exprs.setdefault((value, dim), self._unknown(value))

    def _unknown(self, value: Value) -> AffineExpr:
        owner = value.op or (value.block.parent_op if value.block else None)
        is_inside = owner is not None and self.nest[0].contains(owner)
        return (Dim if is_inside else Symbol)(len(self.exprs))
