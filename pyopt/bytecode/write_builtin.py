"""Encodes the builtin types and attributes. Each function says whether the item has an encoding other than its text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyopt.ir as ir
from pyopt.bytecode.emitter import Emitter
from pyopt.bytecode.format import SIGNEDNESS, AttrCode, TypeCode
from pyopt.ir import Attribute, StringAttr, Type
from pyopt.ir.attributes import DistinctAttr, to_unsigned
from pyopt.ir.dense import DenseStrings, storage_bytes
from pyopt.ir.locations import CallSiteLocation, FileLocation, FusedLocation, NameLocation, UnknownLocation
from pyopt.ir.resources import DenseResource, SparseElements

if TYPE_CHECKING:
    from pyopt.bytecode.encoder import Encoder


def write_type(type: Type, out: Emitter, encoder: Encoder) -> bool:
    attributes, types = encoder.attributes, encoder.types

    def start(plain: int, extended: int, extra: Attribute | None) -> None:
        out.numbers([plain] if extra is None else [extended, attributes[extra]])

    def shape(sizes: Sequence[int], element: Type) -> None:
        out.number(len(sizes))
        for size in sizes:
            out.signed(size)
        out.number(types[element])

    match type:
        case ir.IntegerType():
            out.numbers([TypeCode.INTEGER, type.width << 2 | SIGNEDNESS.index(type.signedness)])
        case ir.IndexType():
            out.number(TypeCode.INDEX)
        case ir.NoneType():
            out.number(TypeCode.NONE)
        case ir.FloatType() if type.name in TypeCode.FLOATS:
            out.number(TypeCode.FLOATS[type.name])
        case ir.FunctionType():
            out.number(TypeCode.FUNCTION)
            out.counted([types[each] for each in type.inputs])
            out.counted([types[each] for each in type.results])
        case ir.ComplexType():
            out.numbers([TypeCode.COMPLEX, types[type.element]])
        case ir.TupleType():
            out.number(TypeCode.TUPLE)
            out.counted([types[each] for each in type.members])
        case ir.TensorType():
            start(TypeCode.TENSOR, TypeCode.ENCODED_TENSOR, type.encoding)
            shape(type.shape, type.element)
        case ir.UnrankedTensorType():
            out.numbers([TypeCode.UNRANKED_TENSOR, types[type.element]])
        case ir.MemRefType():
            start(TypeCode.MEMREF, TypeCode.MEMREF_IN_SPACE, type.memory_space)
            shape(type.shape, type.element)
            out.number(attributes[type.layout or ir.AffineMap.identity(type.rank)])
        case ir.UnrankedMemRefType():
            start(TypeCode.UNRANKED_MEMREF, TypeCode.UNRANKED_MEMREF_IN_SPACE, type.memory_space)
            out.number(types[type.element])
        case ir.VectorType():
            out.number(TypeCode.SCALABLE_VECTOR if type.is_scalable else TypeCode.VECTOR)
            if type.is_scalable:
                out.blob(bytes(type.scalable))
            shape(type.shape, type.element)
        case _:
            return False
    return True


def write_attribute(attr: Attribute, out: Emitter, encoder: Encoder) -> bool:
    attributes, types = encoder.attributes, encoder.types

    def name(text: str) -> int:
        return attributes[StringAttr(text, None)]

    match attr:
        case FileLocation() if attr.end in (None, (attr.line, attr.column)):
            out.numbers([AttrCode.FILE_POINT, name(attr.file), attr.line, attr.column])
        case FileLocation() if attr.end:
            out.numbers([AttrCode.FILE_RANGE, name(attr.file)])
            out.counted([attr.line, attr.column, *attr.end[attr.end[0] == attr.line :]])
        case StringAttr():
            out.numbers([AttrCode.TYPED_STRING if attr.type else AttrCode.STRING, encoder.strings[attr.text]])
            if attr.type:
                out.number(types[attr.type])
        case ir.ArrayAttr():
            out.number(AttrCode.ARRAY)
            out.counted([attributes[item] for item in attr.items])
        case ir.DictAttr():
            out.numbers([AttrCode.DICTIONARY, len(attr.entries)])
            for key, value in attr.entries:
                out.numbers([name(key), attributes[value]])
        case ir.SymbolRef():
            out.numbers([AttrCode.SYMBOL if attr.path else AttrCode.FLAT_SYMBOL, name(attr.root)])
            if attr.path:
                out.counted([attributes[ir.SymbolRef(inner)] for inner in attr.path])
        case ir.TypeAttr():
            out.numbers([AttrCode.TYPE, types[attr.type]])
        case ir.UnitAttr():
            out.number(AttrCode.UNIT)
        case ir.IntegerAttr():
            out.numbers([AttrCode.INTEGER, types[attr.type]])
            out.bits(attr.unsigned, attr.width)
        case ir.FloatAttr():
            out.numbers([AttrCode.FLOAT, types[attr.type]])
            out.bits(attr.bits, attr.type.width)
        case DistinctAttr():
            out.numbers([AttrCode.DISTINCT, attributes[attr.referenced]])
        case UnknownLocation():
            out.number(AttrCode.UNKNOWN)
        case NameLocation():
            out.numbers([AttrCode.NAME, name(attr.name), attributes[attr.child]])
        case CallSiteLocation():
            out.numbers([AttrCode.CALL_SITE, attributes[attr.callee], attributes[attr.caller]])
        case FusedLocation():
            out.number(AttrCode.FUSED_WITH_METADATA if attr.metadata else AttrCode.FUSED)
            out.counted([attributes[part] for part in attr.parts])
            if attr.metadata:
                out.number(attributes[attr.metadata])
        case ir.DenseArray():
            size = storage_bytes(attr.element)
            out.numbers([AttrCode.DENSE_ARRAY, types[attr.element], len(attr.values)])
            out.blob(b"".join([to_unsigned(value, 8 * size).to_bytes(size, "little") for value in attr.values]))
        case ir.DenseElements():
            out.numbers([AttrCode.DENSE_NUMBERS, types[attr.type]])
            out.blob(attr.to_bytes())
        case DenseStrings():
            out.numbers([AttrCode.DENSE_STRINGS, types[attr.type], attr.is_splat])
            out.numbers(encoder.strings[text] for text in attr.strings)
        case DenseResource():
            out.numbers([AttrCode.DENSE_RESOURCE, types[attr.type], encoder.resources[attr.resource]])
        case SparseElements():
            out.numbers([AttrCode.SPARSE, types[attr.type], attributes[attr.indices], attributes[attr.values]])
        case _:
            return False
    return True
