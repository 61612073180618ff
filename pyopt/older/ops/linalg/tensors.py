"""Older ops of the linalg dialect that are not structured ops."""

from __future__ import annotations

from pyopt.define import (
    ANY_ATTR,
    DENSE_I64,
    I64_ARRAY,
    INDEX,
    MAP_ATTR,
    RANKED_TENSOR,
    ArrayOf,
    Operand,
    Operands,
    Property,
    Result,
)
from pyopt.dialects import arith, linalg, memref, tensor
from pyopt.dialects.common.shaped.reshapes import Groups, collapsed_shape
from pyopt.dialects.linalg import views
from pyopt.dialects.linalg.packing import packed_shape
from pyopt.dialects.linalg.view_types import BufferType, RangeType
from pyopt.dialects.memref.queries import STRIDED_MEMREF
from pyopt.ir import ArrayAttr, Builder, FloatType, IntegerLikeType, Operation, is_tensor
from pyopt.older.catalog import OlderOp, OlderText, fails_only_own_rules, repairs
from pyopt.older.ops.reshapes import expansion
from pyopt.older.parser import OlderParser
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node, Parser
from pyopt.syntax.machine import READERS

_GROUPS, _MAPS = ArrayOf(I64_ARRAY), ArrayOf(MAP_ATTR)


class InitTensor(OlderOp, names="linalg.init_tensor"):
    sizes = Operands(INDEX)
    static_sizes = Property(DENSE_I64)
    result = Result(RANKED_TENSOR)

    format = "custom<DynamicIndexList>($sizes, $static_sizes) attr-dict `:` type($result)"

    def verify(self) -> None:
        if tuple(self.static_sizes) != self.result.tensor_type.shape:
            raise self.error(f"has sizes that do not match '{self.result.type}'")

    def upgrade(self, builder: Builder) -> Operation:
        return tensor.EmptyOp(self.sizes, type=self.result.type)


class Reshape(OlderOp, names="linalg.reshape linalg.tensor_reshape"):
    """Collapsed or expanded, as the ranks said. Each group could be written as a map."""

    src = Operand(RANKED_TENSOR | STRIDED_MEMREF)
    reassociation = Property(ANY_ATTR)
    result = Result(RANKED_TENSOR | STRIDED_MEMREF)

    format = "$src $reassociation attr-dict `:` type($src) `into` type($result)"

    @property
    def groups(self) -> Groups:
        attr, rank = self.reassociation, max(self.src.shaped_type.rank, self.result.shaped_type.rank)
        groups: Groups | None = None
        if isinstance(attr, ArrayAttr) and _GROUPS.accepts(attr):
            groups = _GROUPS.unwrap(attr)
        elif isinstance(attr, ArrayAttr) and _MAPS.accepts(attr):
            groups = [[-1 if dim is None else dim for dim in map.dim_positions] for map in _MAPS.unwrap(attr)]
        if groups is None or (groups and [dim for group in groups for dim in group] != list(range(rank))):
            raise self.error("expects groups that list each dimension once, in order")
        return groups

    def upgrade(self, builder: Builder) -> Operation:
        source, result, groups = self.src.shaped_type, self.result.shaped_type, self.groups
        dialect = tensor if is_tensor(source) else memref
        if source.rank >= result.rank:
            collapse = tensor.CollapseShapeOp if is_tensor(source) else memref.CollapseShapeOp
            return collapse(self.src, reassociation=groups, type=result)
        if collapsed_shape(result.shape, groups) != source.shape:
            raise self.error(f"cannot expand '{source}' into '{result}' by these groups")
        return expansion(self, builder, dialect.ExpandShapeOp, dialect.DimOp, groups)


class Transpose(OlderText, names="linalg.transpose"):
    """Permuted the dimensions of a memref without a copy, and wrote only the operand's type."""

    rule = 'VALUE _older_map dictionary? ":" type'

    @classmethod
    def read(cls, node: Node, parser: Parser) -> Operation:
        map, type = READERS["affine_map"](node, parser), node.children[-1]
        if not (STRIDED_MEMREF(type) and map.is_permutation and map.num_dims == type.rank):
            raise node.error("expected a strided memref and a permutation of its dimensions")
        return memref.TransposeOp.build(parser.value(node.tokens[0], type), map)


class ViewOfSizedBuffer(OlderText, names="linalg.view"):
    """The buffer's type was not written, whatever its size."""

    rule = 'VALUE "[" _values? "]" dictionary? ":" type'

    @classmethod
    def read(cls, node: Node, parser: Parser) -> Operation:
        assert isinstance(parser, OlderParser)
        (name, *ranges), type = node.tokens, node.children[-1]
        buffer = parser.value(name, parser.type_of(name) or BufferType(linalg.element_of(type)))
        return views.ViewOp(buffer, parser.values(ranges, RangeType(), node), type=type, attrs=node.attrs)


# A packed tensor could have more tiles than the plain one needs.


def _full_plain_shape(op: linalg.Relayout) -> list[int] | None:
    """The plain shape that fills all the tiles, for a static op whose only fault is that it has too many."""
    if not fails_only_own_rules(op):
        return None
    plain, packed, tiles = op.plain.tensor_type, op.packed.tensor_type, op.static_inner_tiles
    is_tiling = len(tiles) == len(op.inner_dims_pos) == packed.rank - plain.rank and min(tiles, default=0) > 0
    if not (is_tiling and plain.is_static and packed.is_static) or sorted(op.outer_order) != list(range(plain.rank)):
        return None
    tile_of = dict(zip(op.inner_dims_pos, tiles))
    full = [count * tile_of.get(dim, 1) for dim, count in enumerate(op.in_plain_order(packed.shape))]
    needed = [-(-size // tile_of.get(dim, 1)) * tile_of.get(dim, 1) for dim, size in enumerate(plain.shape)]
    return full if full != needed and all(have >= need for have, need in zip(full, needed)) else None


@repairs("linalg.pack", doubtful=True)
def pack_with_spare_tiles(op: linalg.PackOp, rewriter: Rewriter) -> bool:
    """pack(t) -> pack(pad(t))"""
    full = _full_plain_shape(op)
    if full is None:
        return False
    source = op.source.tensor_type
    if op.padding_value is None and not isinstance(source.element, IntegerLikeType | FloatType):
        return False
    padding = op.padding_value or arith.constant(rewriter, 0, source.element)
    high = [size - have for size, have in zip(full, source.shape)]
    op.set_operand(0, rewriter(tensor.PadOp.build(op.source, [0] * len(full), high, padding)))
    return True


@repairs("linalg.unpack", doubtful=True)
def unpack_with_spare_tiles(op: linalg.UnPackOp, rewriter: Rewriter) -> bool:
    """unpack(t) -> unpack(extract_slice(t))"""
    if _full_plain_shape(op) is None or not all(0 <= dim < op.dest.tensor_type.rank for dim in op.inner_dims_pos):
        return False
    sizes = packed_shape(op.dest.tensor_type.shape, op.inner_dims_pos, op.static_inner_tiles, op.outer_dims_perm)
    op.set_operand(0, rewriter(tensor.ExtractSliceOp.build(op.source, [0] * len(sizes), sizes, [1] * len(sizes))))
    return True
