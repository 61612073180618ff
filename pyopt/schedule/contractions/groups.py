"""Packs the operands of a contraction for dot products, which take a *group* of steps of its last loop at once.

Element (k..., n) of the columns goes to (n floordiv columns, k... floordiv group, n mod columns, k mod group), so a
vector has a group for each of its lanes. A group fills one integer, a *word*, and is moved as that.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from pyopt.dialects import arith, linalg, memref
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import dynamic_part, static_part
from pyopt.ir import AffineMap, Builder, IntegerType, MemRefType, Mixed, Symbols, Type, Value, bit_width, i8
from pyopt.ir.affine import Dim
from pyopt.schedule.contractions.copies import Conversion, Copier, unchanged
from pyopt.schedule.contractions.dot_products import BF16, FLIPPED_ZERO, S8, S16, Factor, factors_of
from pyopt.schedule.contractions.plan import PLAN, Plan
from pyopt.schedule.contractions.weights import Groups, prepacked
from pyopt.schedule.views import Access

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Grouping:
    def __init__(self, main: linalg.GenericOp, plan: Plan) -> None:
        factors = factors_of(main)
        if factors is None or not all(each.bits == plan.factor_bits or each.fits(S16) for each in factors):
            raise main.error(
                f"must widen both inputs from {plan.factor_bits} bits to 32 for the dot products of its '{PLAN}'"
            )
        self.plan, self.given, self.k = plan, factors, main.num_loops - 1
        rows, columns = (each if each.bits == plan.factor_bits else S16 for each in factors)
        self.packed = rows, columns.flipped if plan.flips_columns else columns
        self.word = IntegerType(plan.group * plan.factor_bits)

    def pack_columns(self, block: Copier, symbols: Symbols) -> None:
        main, n, depth, columns, group = block.main, block.n, block.depth, self.plan.columns, self.plan.group
        extents, element = self.in_groups(block, block.extents), self.packed[1].element
        groups = Groups(group, element, partial(_convert_array, self.given[1], self.packed[1]))
        packed = prepacked(block.builder, main.inputs[1], main.input_maps[1], n, depth, columns, symbols, groups)
        if packed is None:
            sizes = block.panel_sizes(self.in_groups(block, block.bounds))
            buffer = self.scratch(block, sizes)
            packed = _view(block.builder, buffer, [*sizes, group], element)
            sources, convert = self.words_of_columns(block)
            block.copy_to_panels(sources, _view(block.builder, buffer, sizes, self.word), extents, convert)
        k = Dim(self.k)
        subscripts = (Dim(n) // columns, *map(Dim, depth[:-1]), k // group, Dim(n) % columns, k % group)
        used = block.leading_part(packed, [*block.panel_sizes(extents), group])
        block.read_from(1, used, AffineMap(main.num_loops, 0, subscripts))

    def pack_rows(self, block: Copier) -> None:
        """The reduction grows to whole groups."""
        rows, _ = self.padded(block, 0, [block.n - 1, *block.depth])
        extents = self.in_whole_groups(block, block.extents)
        block.read_from(0, *rows.view(block.builder, range(block.main.num_loops), extents))

    def rewrite_body(self, main: linalg.GenericOp) -> None:
        for op in reversed(main.body.ops):
            op.erase()
        builder, (*elements, sum) = Builder(main.body), main.body.args
        for element, factor in zip(elements, self.packed):
            element.type = factor.element
        left, right = (factor.widen(builder, element) for element, factor in zip(elements, self.packed))
        if self.plan.flips_columns:
            right = builder(arith.SubIOp(right, arith.constant(builder, FLIPPED_ZERO[self.packed[1]], sum.type)))
        multiply, add = (arith.MulFOp, arith.AddFOp) if self.packed[0] == BF16 else (arith.MulIOp, arith.AddIOp)
        builder.insert(linalg.YieldOp([builder(add(sum, builder(multiply(left, right))))]))

    def words_of_columns(self, block: Copier) -> tuple[list[Access], Conversion]:
        """The sources and the conversion of a copy in which the last loop counts groups."""
        source, k, group, length = block.input(1), self.k, self.plan.group, block.extents[self.k]
        if source.strides[k] == 1:  # The words are there, but only a buffer of bytes can be viewed as such.
            return [self.padded(block, 1, [block.n, *block.depth])[1]], unchanged
        given = self.given[1]
        if self.plan.packs_rows and not (isinstance(length, int) and length % group == 0):
            source, given = self.padded(block, 1, [*block.depth, block.n])[0], self.packed[1]
        strides = {**source.strides, k: index_math.multiply(block.builder, source.strides[k], group)}
        sources = [block.moved(source, k, step)._replace(strides=strides) for step in range(group)]
        return sources, partial(self.join, given)

    def join(self, given: Factor, builder: Builder, elements: Sequence[Value]) -> Value:
        """The word of a group. All targets are little-endian."""
        parts, bits, is_flipped = [], self.plan.factor_bits, self.packed[1] not in (given, S16)
        for at, element in enumerate(elements):
            part = element if is_flipped else _convert(given, self.packed[1], builder, [element])
            if given == BF16:
                part = builder(arith.BitcastOp(part, type=IntegerType(bits)))
            part = builder(arith.ExtUIOp(part, type=self.word))
            parts.append(builder(arith.ShLIOp(part, arith.constant(builder, at * bits, self.word))))
        word = reduce(lambda low, high: builder(arith.OrIOp(low, high)), parts)
        if is_flipped:
            top_bits = int.from_bytes(b"\x80" * len(elements), "little", signed=True)
            return builder(arith.XOrIOp(word, arith.constant(builder, top_bits, self.word)))
        return word

    def padded(self, block: Copier, at: int, loops: list[int]) -> tuple[Access, Access]:
        """A dense copy of an input, with zeros up to whole groups: its elements, and its words if k comes last."""
        builder, k = block.builder, self.k
        bounds, whole = self.in_groups(block, block.bounds), self.in_whole_groups(block, block.bounds)
        buffer = self.scratch(block, [bounds[loop] for loop in loops])
        words = _view(builder, buffer, [bounds[loop] for loop in loops], self.word)
        target = block.access(_view(builder, buffer, [whole[loop] for loop in loops], self.packed[at].element), loops)
        length = block.extents[k]
        missing = index_math.subtract(builder, self.in_whole_groups(block, block.extents)[k], length)
        if missing != 0:
            block.clear(block.moved(target, k, length), loops, [*block.extents[:k], missing])
        convert = partial(_convert, self.given[at], self.packed[at])
        block.copy([block.input(at)], target, loops, block.extents, convert)
        return target, block.access(words, loops)

    def scratch(self, block: Copier, sizes: Sequence[Mixed]) -> Value:
        """Bytes for that many words."""
        count: Mixed = bit_width(self.word) // 8
        for size in sizes:
            count = index_math.multiply(block.builder, count, size)
        return block.scratch([count], i8)

    def in_groups(self, block: Copier, extents: Sequence[Mixed]) -> list[Mixed]:
        return [*extents[: self.k], index_math.divide_up(block.builder, extents[self.k], self.plan.group)]

    def in_whole_groups(self, block: Copier, extents: Sequence[Mixed]) -> list[Mixed]:
        *others, groups = self.in_groups(block, extents)
        return [*others, index_math.multiply(block.builder, groups, self.plan.group)]


def _view(builder: Builder, buffer: Value, sizes: Sequence[Mixed], element: Type) -> Value:
    type = MemRefType(static_part(sizes), element)
    return builder(memref.ViewOp(buffer, arith.constant(builder, 0), dynamic_part(sizes), type=type))


def _convert(given: Factor, packed: Factor, builder: Builder, elements: Sequence[Value]) -> Value:
    (element,) = elements
    if given == packed:
        return element
    if packed == S16:
        return builder(given.extension(element, type=packed.element))
    return builder(arith.XOrIOp(element, arith.constant(builder, -128, i8)))


def _convert_array(given: Factor, packed: Factor, bits: NDArray[Any]) -> NDArray[Any]:
    """As `_convert`, on the unsigned integers that hold a constant's bits."""
    if given == packed:
        return bits
    return bits.view("i1" if given == S8 else "u1").astype("i2") if packed == S16 else bits ^ 0x80
