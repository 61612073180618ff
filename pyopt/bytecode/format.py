"""The numbers that the format gives a meaning. MLIR: Bytecode/Encoding.h and BuiltinDialectBytecode.td."""

from enum import IntEnum

PADDING = b"\xcb"


class Version:
    """The first version that has each feature."""

    DIALECT_VERSIONS = 1
    NESTED_SECTIONS = 2
    USE_LISTS = 3
    OPTIONAL_ARGUMENT_LOCATIONS = COUNTED_OP_NAMES = 4
    PROPERTIES = 5
    PACKED_SEGMENTS = LATEST = 6


class Section(IntEnum):
    STRINGS = 0
    DIALECTS = 1
    ATTRIBUTES = 2
    """Types too."""
    ATTRIBUTE_SIZES = 3
    OPS = 4
    RESOURCES = 5
    RESOURCE_SIZES = 6
    DIALECT_VERSION = 7
    PROPERTIES = 8

    @property
    def title(self) -> str:
        return f"section of {self.name.lower().replace('_', ' ')}"


IS_ALIGNED = 0x80
"""Set in a section's number if padding precedes its data."""


class Has:
    """The bits that say which parts of an op follow."""

    ATTRIBUTES, RESULTS, OPERANDS, SUCCESSORS, REGIONS, USE_LISTS, PROPERTIES = (1 << bit for bit in range(7))


class ResourceKind:
    BLOB, BOOL, STRING = range(3)


class AttrCode:
    """What a builtin attribute starts with. The others, such as affine maps, are stored as text."""

    ARRAY, DICTIONARY, STRING, TYPED_STRING, FLAT_SYMBOL, SYMBOL, TYPE, UNIT, INTEGER, FLOAT = range(10)
    CALL_SITE, FILE_POINT, FUSED, FUSED_WITH_METADATA, NAME, UNKNOWN = range(10, 16)
    DENSE_RESOURCE, DENSE_ARRAY, DENSE_NUMBERS, DENSE_STRINGS, SPARSE, DISTINCT, FILE_RANGE = range(16, 23)


class TypeCode:
    INTEGER, INDEX, FUNCTION = range(3)
    FLOATS = {"bf16": 3, "f16": 4, "f32": 5, "f64": 6, "f80": 7, "f128": 8}
    COMPLEX, MEMREF, MEMREF_IN_SPACE, NONE, TENSOR, ENCODED_TENSOR, TUPLE = range(9, 16)
    UNRANKED_MEMREF, UNRANKED_MEMREF_IN_SPACE, UNRANKED_TENSOR, VECTOR, SCALABLE_VECTOR = range(16, 21)


SIGNEDNESS = ("", "s", "u")
"""By the two low bits of an integer type's number. The rest is its width."""
