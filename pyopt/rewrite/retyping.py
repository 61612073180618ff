"""The conversion pattern for ops that only hold or hand on the values whose types change.

MLIR: populateSCFStructuralTypeConversions and populateFunctionOpInterfaceTypeConversionPattern.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import CallableLike, CallLike, RegionBranch
from pyopt.define.layout import SEGMENTS
from pyopt.ir import ArrayAttr, DenseArray, Operation, Type, TypeAttr, Value, i32
from pyopt.rewrite.conversion import ConversionRewriter, ConversionTarget, StandIn, apply_full_conversion
from pyopt.rewrite.type_converter import TypeConverter, Unconvertible


def types_in(op: Operation) -> list[Type]:
    """Of its operands, its results and its blocks' arguments, and in its attributes."""
    arguments = (arg for region in op.regions for block in region.blocks for arg in block.args)
    stated = [attr.type for attr in op.attrs.values() if isinstance(attr, TypeAttr)]
    return [*(value.type for value in (*op.operands, *op.results, *arguments)), *stated]


def has_legal_types(op: Operation, types: TypeConverter) -> bool:
    return all(map(types.is_legal, types_in(op)))


def convert_types(root: Operation, rewriter: ConversionRewriter) -> None:
    """Retypes every op, and the signature of the root."""
    retype_root(root, rewriter)
    target = ConversionTarget(lambda op: has_legal_types(op, rewriter.types), lambda op: retype)
    apply_full_conversion(root, target, rewriter, "its types cannot be converted")


def retype_root(root: Operation, rewriter: ConversionRewriter) -> None:
    """A conversion is of what is inside an op. But a function's signature goes with its body."""
    if isinstance(root, CallableLike) and not has_legal_types(root, rewriter.types):
        rewriter.apply(root, retype)


def retype(op: Operation, rewriter: ConversionRewriter) -> Sequence[StandIn] | None:
    """Where a value becomes several, an op that hands it on takes them all, and any other op is made once for each."""
    types = rewriter.types
    if isinstance(op, rewriter.cast_kind) and types.convert_all(op.operand_types) == types.convert_all(op.result_types):
        values = iter([each for operand in op.operands for each in rewriter.remapped(operand)])
        return [[next(values) for _ in types.convert(type)] for type in op.result_types]
    counts = {len(types.convert(type)) for type in types_in(op) if not types.is_legal(type)}
    if counts - {1} and not (op.is_terminator or isinstance(op, (*_HAND_VALUES_ON, rewriter.cast_kind))):
        return _once_for_each_part(op, rewriter, counts)
    _retype_in_place(op, rewriter)
    return None


_HAND_VALUES_ON = (CallableLike, CallLike, RegionBranch)


def _retype_in_place(op: Operation, rewriter: ConversionRewriter) -> None:
    types = rewriter.types
    stated = {key: types.convert(attr.type) for key, attr in op.attrs.items() if isinstance(attr, TypeAttr)}
    if any(len(parts) != 1 for parts in stated.values()):
        raise Unconvertible("a type in its attributes does not become exactly one")
    _repeat_attributes(op, types)
    op.attrs.update({key: TypeAttr(type) for key, (type,) in stated.items()})
    groups = [rewriter.remapped(value) for value in op.operands]
    if any(len(group) != 1 for group in groups):
        _resize_segments(op, list(map(len, groups)))
    op.set_operands(value for group in groups for value in group)
    for block in (*op.successors, *(block for region in op.regions for block in region.blocks)):
        rewriter.convert_arguments(block)
    if not types.are_legal(originals := op.results):
        op.set_result_types(types.convert_all(op.result_types))
        results = iter(op.results)
        for original in originals:
            parts = [next(results) for _ in types.convert(original.type)]
            is_same = types.is_legal(original.type)
            new = parts[0] if len(parts) == 1 else parts
            original.replace_uses(parts[0] if is_same else rewriter.move_after(op).stand_in(original.type, new))


def _repeat_attributes(op: Operation, types: TypeConverter) -> None:
    """Each part of an argument or result of a function or call keeps the attributes of the whole."""
    if isinstance(op, CallLike):
        lists: Sequence[Sequence[Type]] = [[value.type for value in op.call_arguments], op.result_types]
    else:
        lists = [op.argument_types, op.return_types] if isinstance(op, CallableLike) else []
    for key, wholes in zip(("arg_attrs", "res_attrs"), lists):
        if isinstance(attrs := op.attrs.get(key), ArrayAttr) and len(attrs.items) == len(wholes):
            repeated = (each for each, type in zip(attrs.items, wholes) for _ in types.convert(type))
            op.attrs[key] = ArrayAttr(tuple(repeated))


def _resize_segments(op: Operation, counts: Sequence[int]) -> None:
    """`counts` has the number of values that each operand becomes."""
    for key in (SEGMENTS, "case_operand_segments"):  # The second divides the last field of a switch.
        if isinstance(segments := op.attrs.get(key), DenseArray):
            start, sizes = len(counts) - sum(segments.values), []
            for size in segments.values:
                sizes.append(sum(counts[start : start + size]))
                start += size
            op.attrs[key] = DenseArray(i32, tuple(sizes))


def _once_for_each_part(op: Operation, rewriter: ConversionRewriter, counts: set[int]) -> list[list[Value]]:
    types, count = rewriter.types, min(counts)
    kept = [types.is_legal(type) for type in op.result_types]
    has_stated_types = any(isinstance(attr, TypeAttr) for attr in op.attrs.values())
    if len(counts) > 1 or op.regions or has_stated_types or (not count and any(kept)):
        raise Unconvertible("it works on a value that does not become exactly one")
    groups = [rewriter.remapped(value) * (count if types.is_legal(value.type) else 1) for value in op.operands]
    parts = [types.convert(type) * (count if is_kept else 1) for type, is_kept in zip(op.result_types, kept)]
    copies = [
        rewriter.insert(op.create([each[at] for each in groups], [each[at] for each in parts], dict(op.attrs)))
        for at in range(count)
    ]
    return [[copy.results[at] for copy in copies[: 1 if is_kept else count]] for at, is_kept in enumerate(kept)]
