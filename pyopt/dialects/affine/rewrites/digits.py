"""Simplifies `linearize_index` and `delinearize_index`, which undo each other."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from math import prod

from pyopt.dialects import arith
from pyopt.dialects.affine import AffineApplyOp, Applied
from pyopt.dialects.affine import AffineDelinearizeIndexOp as Delinearize
from pyopt.dialects.affine import AffineLinearizeIndexOp as Linearize
from pyopt.dialects.common.mixed import dynamic_part, known, static_part
from pyopt.ir import DYNAMIC, AffineExpr, IntegerAttr, Mixed, Value, index
from pyopt.ir.affine import Const, Symbol
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds

Basis = Sequence[Mixed | None]


@folds(Delinearize, Linearize)
def constant_basis(op: Delinearize | Linearize) -> Folded:
    """A size that is a positive constant becomes a number."""
    old = op.mixed_basis
    new = [number if (number := known(size)) is not None and number > 0 else size for size in old]
    if new == old:
        return None
    op.dynamic_basis, op.static_basis = dynamic_part(new), static_part(new)
    return True


@folds(Delinearize)
def trivial_delinearize(op: Delinearize) -> Folded:
    """One digit is the index itself, and the digits of a constant are constants."""
    if len(op.results) == 1:
        return op.linear_index
    rest = op.linear_index.constant_int
    if rest is None or op.dynamic_basis or not op.results:
        return None
    digits = []
    for size in reversed(op.static_basis[op.has_outer_bound :]):
        rest, digit = divmod(rest, size)
        digits.append(digit)
    return [IntegerAttr(digit, index) for digit in (rest, *reversed(digits))]


@folds(Linearize)
def trivial_linearize(op: Linearize) -> Folded:
    """One digit is the index itself, and constant digits give a constant."""
    if len(op.multi_index) == 1:
        return op.multi_index[0]
    total = 0
    for digit, size in zip(op.multi_index, op.padded_basis):
        if digit.constant_int is None or isinstance(size, Value):
            return None
        total = total * (size or 0) + digit.constant_int
    return IntegerAttr(total, index)


def _split_off(op: Delinearize, source: Linearize, joined: int, last: Sequence[Value], rewriter: Rewriter) -> bool:
    """Replaces the last results of `op`, which the last `joined` digits of `source` make up."""
    front: Sequence[Value] = ()
    if basis := op.padded_basis[: -len(last)]:
        rest = rewriter(Linearize.build(source.multi_index[:-joined], source.padded_basis[:-joined], disjoint=True))
        front = rewriter.insert(Delinearize.build(rest, basis)).results
    return rewriter.replace(op, [*front, *last])


@canonicalizes(Delinearize)
def delinearize_of_linearize(op: Delinearize, rewriter: Rewriter) -> bool:
    """delinearize(linearize disjoint [..., x] by (..., n)) into (..., n) has x as its last digit."""
    source = op.linear_index.producer(Linearize)
    if source is None or not source.disjoint:
        return False
    pairs = zip(reversed(source.mixed_basis), reversed(op.mixed_basis))
    count = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    return count > 0 and _split_off(op, source, count, source.multi_index[-count:], rewriter)


@canonicalizes(Delinearize)
def delinearize_unit_sizes(op: Delinearize, rewriter: Rewriter) -> bool:
    """A digit of size 1 is 0."""
    basis = op.padded_basis
    if 1 not in basis:
        return False
    zero, kept = arith.constant(rewriter, 0), [size for size in basis if size != 1]
    digits = iter(rewriter.insert(Delinearize.build(op.linear_index, kept)).results if kept else ())
    return rewriter.replace(op, [zero if size == 1 else next(digits) for size in basis])


@canonicalizes(Delinearize)
def delinearize_last_digit_apart(op: Delinearize, rewriter: Rewriter) -> bool:
    """delinearize(linearize disjoint [..., x] by (..., a * b)) into (..., a, b) ends with the digits of x."""
    source = op.linear_index.producer(Linearize)
    if source is None or not source.disjoint or not source.static_basis:
        return False
    for count in range(2, len(op.static_basis) + 1):
        sizes = op.static_basis[-count:]
        if DYNAMIC not in sizes and prod(sizes) == source.static_basis[-1]:
            last = rewriter.insert(Delinearize.build(source.multi_index[-1], sizes))
            return _split_off(op, source, 1, last.results, rewriter.move_to(last))
    return False


def _product(rewriter: Rewriter, sizes: Basis) -> Mixed | None:
    total: AffineExpr = Const(1)
    values: list[Value] = []
    for size in sizes:
        if size is None:
            return None
        if isinstance(size, Value):
            total *= Symbol(len(values))
            values.append(size)
        else:
            total *= size
    if isinstance(total, Const):
        return total.value
    return rewriter.folded(AffineApplyOp.build(Applied.of([total], (), values)))


def _run_length(op: Linearize, start: int, source: Delinearize) -> int:
    """How many digits from `start` on are consecutive results of `source`, with the same sizes."""
    first = op.multi_index[start].index
    own, theirs = op.padded_basis[start:], source.padded_basis[first:]
    # The size of a leading digit does not enter the value.
    if own[0] != theirs[0] and not (first == 0 and (start == 0 or (op.disjoint and theirs[0] is None))):
        return 0
    pairs = zip(zip(op.multi_index[start + 1 :], own[1:]), zip(source.results[first + 1 :], theirs[1:]))
    return 1 + len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


@canonicalizes(Linearize)
def linearize_of_delinearize(op: Linearize, rewriter: Rewriter) -> bool:
    """Consecutive digits of one `delinearize` that are joined again in the same basis are one larger digit."""
    digits, basis = list(op.multi_index), op.padded_basis
    for start, digit in enumerate(digits):
        source = digit.producer(Delinearize)
        length = _run_length(op, start, source) if source else 0
        if source is None or length < 2:
            continue
        run, first = slice(start, start + length), digit.index
        sizes, theirs = basis[run], source.padded_basis
        # A size that only `op` has may be defined after `source`.
        is_late = isinstance(sizes[0], Value) and sizes[0] is not theirs[first]
        size = _product(rewriter.move_to(op if is_late else source), sizes)
        joined = source.linear_index
        if length < len(theirs):
            merged, parts = (None, [None, *sizes[1:]]) if is_late else (size, sizes)
            theirs[first : first + length] = [merged]
            coarse = rewriter.move_to(source).insert(Delinearize.build(joined, theirs)).results
            joined = coarse[first]
            fine = rewriter.insert(Delinearize.build(joined, parts)).results
            rewriter.replace(source, [*coarse[:first], *fine, *coarse[first + 1 :]])
        digits = list(op.multi_index)
        digits[run], basis = [joined], op.padded_basis
        basis[run] = [size]
        return rewriter.move_to(op).replace(op, Linearize.build(digits, basis, op.disjoint))
    return False


@canonicalizes(Linearize)
def linearize_leading_zero(op: Linearize, rewriter: Rewriter) -> bool:
    """linearize [0, x, ...] -> linearize [x, ...]"""
    digits = op.multi_index
    if not digits or digits[0].constant_int != 0:
        return False
    return rewriter.replace(op, Linearize.build(digits[1:], op.padded_basis[1:], op.disjoint))


@canonicalizes(Linearize)
def linearize_unit_sizes(op: Linearize, rewriter: Rewriter) -> bool:
    """A digit of size 1 adds nothing if it is 0, as `disjoint` promises."""
    pairs = list(zip(op.multi_index, op.padded_basis))
    kept = [(digit, size) for digit, size in pairs if size != 1 or not (op.disjoint or digit.constant_int == 0)]
    if len(kept) == len(pairs):
        return False
    return rewriter.replace(op, Linearize.build([digit for digit, _ in kept], [size for _, size in kept], op.disjoint))
