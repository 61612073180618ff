"""Replaces a whole structured op, or one that moves elements, by ops on vectors that span all its loops."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, linalg, memref, tensor, ub, vector
from pyopt.dialects.common.mixed import known
from pyopt.dialects.linalg.packing import Relayout
from pyopt.dialects.vector.shapes import VectorDim
from pyopt.ir import DYNAMIC, AffineMap, DenseElements, MemRefType, Operation, Type, Value, VectorType, i1, index
from pyopt.ir.affine import Const, Dim
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.linalg.refusal import Refusal, refuse
from pyopt.transforms.linalg.vectorization import (
    bounds_or_mask,
    can_vectorize_body,
    is_lane_type,
    read_whole,
    reduction_kind,
    require,
    spread,
    vector_dims,
    vectorize_body,
    write_whole,
)
from pyopt.transforms.linalg.vectorize_convolution import match_window, vectorize_window
from pyopt.transforms.linalg.vectorize_layout import vectorize_insert_slice, vectorize_relayout


def _plain_maps(op: linalg.StructuredOp) -> list[AffineMap]:
    """The maps, with 0 for a loop of one trip where an input's subscript adds it to another, as a window does."""
    loops = [Const(0) if extent == 1 else Dim(loop) for loop, extent in enumerate(op.static_loop_ranges)]
    inputs = [
        map.with_results(expr if isinstance(expr, Dim) else expr.replace(loops) for expr in map.results)
        for map in op.input_maps
    ]
    return [*inputs, *op.output_maps]


def _check_vectorizable(op: linalg.StructuredOp) -> None:
    require(
        op, all(map.is_projected_permutation_with_zeros() for map in _plain_maps(op)), "a subscript is not one loop"
    )
    require(op, can_vectorize_body(op, (tensor.ExtractOp,)), "its body has an op with no vector form")
    require(op, all(is_lane_type(each.result.type) for each in op.find(tensor.ExtractOp)), "it extracts no number")
    for at, map in enumerate(op.output_maps):
        require(op, not map.unused_dims or reduction_kind(op, at) is not None, "it is no known kind of reduction")


class _Vectorizer:
    """Dimension `i` of each vector is loop `i`. A reduced output's vectors lack the loops that it is reduced along."""

    def __init__(self, op: linalg.StructuredOp, dims: Sequence[VectorDim], is_exact: bool, rewriter: Rewriter) -> None:
        self.op, self.dims, self.rewriter = op, dims, rewriter
        self.loops, self.maps = tuple(range(op.num_loops)), _plain_maps(op)
        self.extents = [self.size(op.operands[at], dim) for at, dim in op.loop_sources]
        self.is_full = [
            is_exact if extent == DYNAMIC else dim == (extent, False)
            for dim, extent in zip(dims, op.static_loop_ranges)
        ]
        self.masks: dict[tuple[int, ...], Value] = {}
        self.combiners = {op.yielded[at].op: at for at, map in enumerate(op.output_maps) if map.unused_dims}

    def size(self, value: Value, dim: int) -> Value:
        size, rewriter = value.shaped_type.shape[dim], self.rewriter
        kind = memref.DimOp if isinstance(value.type, MemRefType) else tensor.DimOp
        return rewriter(kind.build(rewriter, value, dim)) if size == DYNAMIC else arith.constant(rewriter, size)

    def type(self, loops: Sequence[int], element: Type) -> VectorType:
        return VectorType.of_dims([self.dims[loop] for loop in loops], element)

    def mask(self, loops: tuple[int, ...]) -> Value | None:
        if all(self.is_full[loop] for loop in loops):
            return None
        if loops not in self.masks:
            sizes = [self.extents[loop] for loop in loops]
            self.masks[loops] = self.rewriter(vector.CreateMaskOp(sizes, type=self.type(loops, i1)))
        return self.masks[loops]

    def lanes(self, at: int) -> Sequence[int]:
        """The loops of an operand's vector."""
        unused = self.op.indexing_maps[at].unused_dims if at in self.op.init_span() else ()
        return [loop for loop in self.loops if loop not in unused]

    def transfer(self, at: int, data: Value | None = None) -> Operation:
        """Reads operand number `at`, or writes `data` to it."""
        rewriter, base, positions = self.rewriter, self.op.operands[at], self.maps[at].dim_positions
        lanes, element = self.lanes(at), linalg.element_of(base.type)
        along = [Dim(positions.index(loop)) if loop in positions else Const(0) for loop in lanes]
        map, type = AffineMap(len(positions), 0, tuple(along)), self.type(lanes, element)
        origin = [arith.constant(rewriter, 0)] * len(positions)
        new: vector.TransferOp
        if data is None:
            new = vector.TransferReadOp.build(type, base, origin, rewriter(ub.PoisonOp(type=element)), map)
        else:
            new = vector.TransferWriteOp.build(spread(rewriter, data, type), base, origin, map)
        mask = self.mask(tuple(loop for loop in positions if loop is not None))
        new.in_bounds = [mask is not None] * len(lanes)
        return vector.masked(rewriter, new, mask)

    def read(self, at: int) -> Value:
        if not linalg.container(self.op.operands[at].type):
            return self.op.operands[at]
        value = self.transfer(at).result
        return value if value.vector_type.rank else self.rewriter(vector.ExtractOp.build(value, []))

    def position(self, loop: int) -> Value:
        steps = self.rewriter(vector.StepOp(type=self.type([loop], index)))
        if loop == self.loops[-1]:
            return steps
        swap = list(self.loops)
        swap[loop], swap[-1] = swap[-1], swap[loop]
        return self.rewriter(vector.TransposeOp.build(spread(self.rewriter, steps, self.type(swap, index)), swap))

    def spread(self, value: Value) -> Value:
        return spread(self.rewriter, value, self.type(self.loops, index))

    def special(self, op: Operation, operands: list[Value]) -> Sequence[Value] | None:
        if op in self.combiners:
            return self.reduce(op, operands).results
        if not any(isinstance(value.type, VectorType) for value in operands):
            return None
        if isinstance(op, tensor.ExtractOp):
            return [self.gather(op, operands[1:])]
        if not op.is_speculatable() and (mask := self.mask(self.loops)):
            # A division must not trap in the lanes that are masked off.
            *others, divisor = map(self.spread, operands)
            divisor = self.rewriter(arith.SelectOp(mask, divisor, arith.constant(self.rewriter, 1, divisor.type)))
            return self.rewriter.insert(op.create([*others, divisor], [divisor.type], dict(op.attrs))).results
        return None

    def reduce(self, combiner: Operation, operands: list[Value]) -> Operation:
        output = self.combiners[combiner]
        at = combiner.operands.index(self.op.body.args[len(self.op.inputs) + output])
        reduction = vector.MultiDimReductionOp(
            self.spread(operands[1 - at]),
            operands[at],
            kind=reduction_kind(self.op, output),
            reduction_dims=sorted(self.op.output_maps[output].unused_dims),
        )
        return vector.masked(self.rewriter, reduction, self.mask(self.loops))

    def gather(self, op: tensor.ExtractOp, indices: list[Value]) -> Value:
        rewriter, type = self.rewriter, self.type(self.loops, op.result.type)
        offsets = self.spread(indices[0])
        for dim, digit in enumerate(indices[1:], 1):
            size = self.spread(self.size(op.tensor, dim))
            offsets = rewriter(arith.AddIOp(self.spread(digit), rewriter(arith.MulIOp(offsets, size))))
        mask = self.mask(self.loops) or arith.constant(rewriter, 1, type.with_element(i1))
        origin = [arith.constant(rewriter, 0)] * len(indices)
        return rewriter(vector.GatherOp(op.tensor, origin, offsets, mask, arith.constant(rewriter, 0, type), type=type))

    def compute(self, args: list[Value]) -> list[Value]:
        return vectorize_body(self.rewriter, self.op, args, self.type(self.loops, index), self.position, self.special)

    def run(self) -> None:
        op = self.op
        values = self.compute([self.read(at) for at in range(len(op.operands))])
        writes = [self.transfer(at, value) for at, value in zip(op.init_span(), values)]
        self.rewriter.replace(op, [result for write in writes for result in write.results])


class _ContractionVectorizer(_Vectorizer):
    """Each vector has the dimensions of its operand, and one `vector.contract` stands for the body."""

    def lanes(self, at: int) -> Sequence[int]:
        return self.op.indexing_maps[at].apply(self.loops)

    def compute(self, args: list[Value]) -> list[Value]:
        op = self.op
        contract = vector.ContractionOp.build(args[0], args[1], args[2], op.indexing_maps, op.iterator_types)
        return [vector.masked(self.rewriter, contract, self.mask(self.loops)).result]


def _is_plain_contraction(op: linalg.StructuredOp) -> bool:
    """Whether it converts its factors only as `vector.contract` does, by extending them as signed numbers."""
    roles = linalg.match_contraction(op)
    if roles is None or not roles.k or not isinstance(roles.product.multiply, arith.MulFOp | arith.MulIOp):
        return False
    casts = (*roles.product.lhs_casts, *roles.product.rhs_casts)
    return (
        reduction_kind(op, 0) == "add"
        and op.body.arg_types[0] is op.body.arg_types[1]
        and all(map.is_projected_permutation and map.results for map in op.input_maps)
        and all(isinstance(cast, arith.ExtFOp | arith.ExtSIOp) for cast in casts)
    )


def _fills_high_side(op: tensor.PadOp) -> bool:
    return op.constant_padding is not None and all(known(low) == 0 for low in op.mixed_low)


def _vectorize_pad(op: tensor.PadOp, given: Sequence[VectorDim], rewriter: Rewriter) -> None:
    """pad(t) -> transfer_write(transfer_read(t, padding), empty)"""
    result = op.result.tensor_type
    is_simple = _fills_high_side(op) and is_lane_type(result.element)
    require(op, is_simple, "expected one padding value, on the high side only")
    type = VectorType.of_dims(vector_dims(op, result.shape, given), result.element)
    zero, padding = arith.constant(rewriter, 0), op.padding_outside(rewriter)
    sizes = [arith.as_value(rewriter, op.result_size(rewriter, 0, dim)) for dim in result.dynamic_dims]
    data = read_whole(rewriter, op.source, type, zero, padding, *bounds_or_mask(op.source, type, True))
    dest = rewriter(tensor.EmptyOp(sizes, type=result))
    rewriter.replace(op, write_whole(rewriter, data, dest, zero, *bounds_or_mask(dest, type, True)))


def vectorize(
    op: Operation,
    rewriter: Rewriter,
    dims: Sequence[VectorDim] = (),
    is_exact: bool = False,
    contract: bool = False,
    flatten: bool = False,
) -> None:
    """`dims` must be at least the trip counts. `is_exact` promises that the dynamic ones are equal, so need no mask.

    With `contract`, a contraction becomes `vector.contract` at once, and not a product and a reduction.
    With `flatten`, a depthwise convolution has its positions and channels in one row.
    """
    rewriter.move_to(op)
    if isinstance(op, tensor.PadOp):
        _vectorize_pad(op, dims, rewriter)
    elif isinstance(op, Relayout):
        vectorize_relayout(op, dims, is_exact, rewriter)
    elif isinstance(op, tensor.InsertSliceOp):
        vectorize_insert_slice(op, dims, rewriter)
    elif isinstance(op, linalg.StructuredOp):
        has_views = any(isinstance(type, linalg.MemRefLike) for type in op.operand_types)
        require(op, not has_views, "it has a custom buffer type")
        extents, window = op.known_loop_ranges if dims else op.static_loop_ranges, match_window(op)
        if window and (window.is_static or (dims and window.can_mask)):
            vectorize_window(window, vector_dims(op, extents, dims), flatten, rewriter)
        else:
            _check_vectorizable(op)
            kind = _ContractionVectorizer if contract and _is_plain_contraction(op) else _Vectorizer
            kind(op, vector_dims(op, extents, dims), is_exact, rewriter).run()
    else:
        raise refuse(op, "Unsupported Op, cannot vectorize")


def _try_to_vectorize(op: Operation, rewriter: Rewriter, flatten: bool = False) -> bool:
    try:
        vectorize(op, rewriter, flatten=flatten)
    except Refusal:
        return False
    return True


def static_vectorization(flatten: bool, is_too_large: Callable[[Type], bool]) -> list[Pattern]:
    @pattern(linalg.StructuredOp)
    def vectorize_static(op: Operation, rewriter: Rewriter) -> bool:
        return _try_to_vectorize(op, rewriter, flatten)

    @pattern(Relayout, tensor.InsertSliceOp)
    def vectorize_move(op: Relayout | tensor.InsertSliceOp, rewriter: Rewriter) -> bool:
        """The outer loops of a tiling move whole blocks, which may be more than a vector can hold."""
        if isinstance(op, linalg.PackOp) and op.padding_value and op.padding_value.constant is None:
            return False  # As in MLIR.
        moved = op.packed if isinstance(op, Relayout) else op.source if op.source.tensor_type.is_static else op.dest
        shape = tuple(max(size, 1) for size in moved.tensor_type.shape)
        return not is_too_large(VectorType(shape, i1)) and _try_to_vectorize(op, rewriter)

    return [vectorize_static, vectorize_move]


@pattern(memref.CopyOp)
def vectorize_copy(op: memref.CopyOp, rewriter: Rewriter) -> bool:
    """memref.copy(a, b) -> transfer_write(transfer_read(a), b), for static shapes."""
    source, target = op.operands
    if not all(isinstance(type, MemRefType) and type.is_static and type.count for type in op.operand_types):
        return False
    type = source.memref_type
    if not is_lane_type(type.element):
        return False
    origin, padding = [arith.constant(rewriter, 0)] * type.rank, rewriter(ub.PoisonOp(type=type.element))
    data = rewriter(vector.TransferReadOp.build(VectorType(type.shape, type.element), source, origin, padding))
    return rewriter.replace(op, vector.TransferWriteOp.build(data, target, origin))


@pattern(vector.StepOp)
def step_to_constant(op: vector.StepOp, rewriter: Rewriter) -> bool:
    """step : vector<4xindex> -> [0, 1, 2, 3]"""
    type = op.result.vector_type
    return not type.is_scalable and rewriter.replace(
        op, arith.ConstantOp(value=DenseElements.of_raw(type, range(type.count)))
    )


@pattern(vector.TransferReadOp)
def read_of_pad(op: vector.TransferReadOp, rewriter: Rewriter) -> bool:
    """transfer_read(pad(t, x)) -> transfer_read(t, padding = x), when only the high side is padded."""
    pad = op.base.producer(tensor.PadOp)
    if pad is None or not _fills_high_side(pad) or op.has_out_of_bounds_dim or op.has_any_mask:
        return False
    # A read checks its bounds only along the dimensions that its vector runs along.
    along = op.permutation_map.dim_positions
    if any(known(high) != 0 and dim not in along for dim, high in enumerate(pad.mixed_high)):
        return False
    padding = pad.padding_outside(rewriter)
    return rewriter.replace(op, op.build(op.vector_type, pad.source, op.indices, padding, op.permutation_map))


@pattern(tensor.PadOp)
def vectorize_unread_pad(op: tensor.PadOp, rewriter: Rewriter) -> bool:
    """Leaves a pad to `read_of_pad` while a structured op that is still to be vectorized uses it."""
    is_awaited = any(isinstance(user, linalg.StructuredOp | vector.TransferReadOp) for user in op.result.uses)
    return not is_awaited and _try_to_vectorize(op, rewriter)


PAD_VECTORIZATION = [read_of_pad, vectorize_unread_pad]
