"""Decodes the builtin types and attributes. Each gets the checks that its text would get."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pyopt.ir as ir
from pyopt.bytecode import read_affine
from pyopt.bytecode.format import SIGNEDNESS, AttrCode, TypeCode
from pyopt.ir import Attribute, DenseElements, ShapedType, StringAttr, Type
from pyopt.ir.attributes import DistinctAttr, wrap_integer
from pyopt.ir.dense import DenseStrings, scalar_part, storage_bytes
from pyopt.ir.locations import CallSiteLocation, FileLocation, FusedLocation, Location, NameLocation
from pyopt.ir.resources import DenseResource, SparseElements
from pyopt.syntax.read_elements import array_element_fault, sparse_fault
from pyopt.syntax.read_types import type_fault

if TYPE_CHECKING:
    from pyopt.bytecode.decoder import Entry

_FLOATS = {code: name for name, code in TypeCode.FLOATS.items()}
_FLOATS.update(enumerate(TypeCode.LATER_FLOATS, TypeCode.SCALABLE_VECTOR + 1))
_LAST_TO_COUNT_SCALABLE = 16


def read_type(entry: Entry) -> Type:
    type = _type(entry, entry.number())
    if fault := type_fault(type):
        raise entry.error(fault)
    return type


def _type(entry: Entry, code: int) -> Type:
    match code:
        case TypeCode.INTEGER:
            width, signedness = divmod(entry.number(), 4)
            return ir.IntegerType(width, SIGNEDNESS[entry.within(signedness, len(SIGNEDNESS), "signedness")])
        case TypeCode.INDEX:
            return ir.index
        case TypeCode.NONE:
            return ir.NoneType()
        case TypeCode.FUNCTION:
            return ir.FunctionType(entry.list_of(entry.type), entry.list_of(entry.type))
        case TypeCode.COMPLEX:
            return ir.ComplexType(entry.type())
        case TypeCode.TUPLE:
            return ir.TupleType(entry.list_of(entry.type))
        case TypeCode.TENSOR | TypeCode.ENCODED_TENSOR:
            encoding = entry.attribute() if code == TypeCode.ENCODED_TENSOR else None
            return ir.TensorType(entry.list_of(entry.signed), entry.type(), encoding)
        case TypeCode.UNRANKED_TENSOR:
            return ir.UnrankedTensorType(entry.type())
        case TypeCode.MEMREF | TypeCode.MEMREF_IN_SPACE:
            space = entry.attribute() if code == TypeCode.MEMREF_IN_SPACE else None
            return ir.MemRefType(entry.list_of(entry.signed), entry.type(), entry.attribute(), space)
        case TypeCode.UNRANKED_MEMREF | TypeCode.UNRANKED_MEMREF_IN_SPACE:
            space = entry.attribute() if code == TypeCode.UNRANKED_MEMREF_IN_SPACE else None
            return ir.UnrankedMemRefType(entry.type(), space)
        case TypeCode.SCALABLE_VECTOR if entry.decoder.file.release <= _LAST_TO_COUNT_SCALABLE:
            last, shape = entry.number(), entry.list_of(entry.signed)
            return ir.VectorType(shape, entry.type(), tuple(at >= len(shape) - last for at in range(len(shape))))
        case TypeCode.VECTOR | TypeCode.SCALABLE_VECTOR:
            scalable = tuple(map(bool, entry.blob())) if code == TypeCode.SCALABLE_VECTOR else ()
            return ir.VectorType(entry.list_of(entry.signed), entry.type(), scalable)
    if code not in _FLOATS:
        raise entry.unknown(code)
    return ir.FloatType(_FLOATS[code])


def read_attribute(entry: Entry) -> Attribute:
    match code := entry.number():
        case AttrCode.FILE_POINT:  # First, as nearly every op has one.
            return FileLocation(_name(entry), _coordinate(entry), _coordinate(entry), None)
        case AttrCode.STRING | AttrCode.TYPED_STRING:
            text, type = entry.string(), entry.type() if code == AttrCode.TYPED_STRING else None
            return StringAttr(text, None if type is ir.NoneType() else type)
        case AttrCode.ARRAY:
            return ir.ArrayAttr(entry.list_of(entry.attribute))
        case AttrCode.DICTIONARY:
            return _dictionary(entry)
        case AttrCode.FLAT_SYMBOL:
            return ir.SymbolRef(_name(entry))
        case AttrCode.SYMBOL:
            return ir.SymbolRef(_name(entry), entry.list_of(lambda: entry.attribute(ir.SymbolRef).root))
        case AttrCode.TYPE:
            return ir.TypeAttr(entry.type())
        case AttrCode.UNIT:
            return ir.UNIT
        case AttrCode.INTEGER:
            integer = entry.type(ir.IntegerLikeType)
            return ir.IntegerAttr(entry.bits(integer.bits), integer)
        case AttrCode.FLOAT:
            real = entry.type(ir.FloatType)
            return ir.FloatAttr(entry.bits(real.width), real)
        case AttrCode.DISTINCT:
            return DistinctAttr(object(), entry.attribute())
        case AttrCode.UNKNOWN:
            return ir.UNKNOWN
        case AttrCode.NAME:
            return NameLocation(_name(entry), entry.attribute(Location))
        case AttrCode.CALL_SITE:
            return CallSiteLocation(entry.attribute(Location), entry.attribute(Location))
        case AttrCode.FUSED | AttrCode.FUSED_WITH_METADATA:
            parts = entry.list_of(lambda: entry.attribute(Location))
            return FusedLocation(parts, entry.attribute() if code == AttrCode.FUSED_WITH_METADATA else None)
        case AttrCode.FILE_RANGE:
            return _file_range(entry)
        case AttrCode.DENSE_ARRAY:
            return _dense_array(entry)
        case AttrCode.DENSE_NUMBERS:
            return _dense_numbers(entry, _static_type(entry))
        case AttrCode.DENSE_STRINGS:
            return _dense_strings(entry, _static_type(entry))
        case AttrCode.DENSE_RESOURCE:
            shaped, resources = _static_type(entry), entry.decoder.resources
            resource = resources[entry.index(len(resources), "resource")]
            entry.grow(len(resource.name))
            return DenseResource(shaped, resource)
        case AttrCode.SPARSE:
            return _sparse(entry, _static_type(entry))
        case AttrCode.AFFINE_MAP:
            return read_affine.read_map(entry)
        case AttrCode.INTEGER_SET:
            return read_affine.read_set(entry)
        case AttrCode.STRIDED:
            offset = entry.signed()
            return ir.StridedLayout(entry.list_of(entry.signed), offset)
    raise entry.unknown(code)


def _name(entry: Entry) -> str:
    name: StringAttr = entry.attribute(StringAttr)
    return name.text


def _dictionary(entry: Entry) -> Attribute:
    pairs = entry.list_of(lambda: (_name(entry), entry.attribute()))
    entries = dict(pairs)
    if len(entries) < len(pairs) or "" in entries:
        raise entry.error("a key in a dictionary is empty or repeated")
    return ir.DictAttr.of(entries)


def _coordinate(entry: Entry) -> int:
    if (number := entry.number()) >> 32:
        raise entry.error(f"{number} is too large for a line or a column")
    return number


def _file_range(entry: Entry) -> Attribute:
    file = _name(entry)
    match entry.list_of(lambda: _coordinate(entry)):
        case line, column, end_line, end_column:
            return FileLocation(file, line, column, (end_line, end_column))
        case line, column, end_column:
            return FileLocation(file, line, column, (line, end_column))
        case point if len(point) <= 2:
            return FileLocation(file, *(point or [0]))
    raise entry.error("a range in a file has at most 4 numbers")


def _dense_array(entry: Entry) -> Attribute:
    element, count, data = entry.type(), entry.number(), entry.blob()
    if fault := array_element_fault(element):
        raise entry.error(fault)
    size = storage_bytes(element)
    if len(data) != count * size:
        raise entry.error(f"{len(data)} bytes are not {count} elements of type {element}")
    values = [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
    if isinstance(element, ir.IntegerType):
        values = [wrap_integer(value, element) for value in values]
    return ir.DenseArray(element, tuple(values))


def _static_type(entry: Entry) -> ShapedType:
    type: ShapedType = entry.type(ShapedType)
    if not type.is_static:
        raise entry.error("a constant must have a static shape")
    return type


def _is_numeric(type: ShapedType) -> bool:
    return isinstance(scalar_part(type.element), ir.IntegerLikeType | ir.FloatType)


def _dense_numbers(entry: Entry, type: ShapedType) -> Attribute:
    if not _is_numeric(type):
        raise entry.error("a constant of numbers has another type of element")
    size = len(entry.blob())
    data = entry.source.copy(entry.at - size, entry.at)
    dense = DenseElements.of_bytes(type, data)
    if dense is None:
        raise entry.error(f"{size} bytes are not the elements of a constant of its type")
    return dense


def _dense_strings(entry: Entry, type: ShapedType) -> Attribute:
    if _is_numeric(type):
        raise entry.error("a constant of strings has numbers as its type of element")
    is_splat = entry.number()
    return DenseStrings(
        type, tuple(entry.string() for _ in range(1 if is_splat else entry.possible(min(type.count, 2**64))))
    )


def _sparse(entry: Entry, type: ShapedType) -> Attribute:
    indices, values = entry.attribute(DenseElements), entry.attribute(DenseElements | DenseStrings)
    entry.decoder.file.expand(8 * (indices.type.count + values.type.count))  # Checking them expands a splat.
    sparse = SparseElements(type, indices, values)
    if fault := sparse_fault(sparse):
        raise entry.error(fault)
    return sparse
