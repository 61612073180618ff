"""The numbers that the format gives a meaning."""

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
    """What a builtin attribute starts with. MLIR 22 stores the last three as text."""

    ARRAY, DICTIONARY, STRING, TYPED_STRING, FLAT_SYMBOL, SYMBOL, TYPE, UNIT, INTEGER, FLOAT = range(10)
    CALL_SITE, FILE_POINT, FUSED, FUSED_WITH_METADATA, NAME, UNKNOWN = range(10, 16)
    DENSE_RESOURCE, DENSE_ARRAY, DENSE_NUMBERS, DENSE_STRINGS, SPARSE, DISTINCT, FILE_RANGE = range(16, 23)
    AFFINE_MAP, INTEGER_SET, STRIDED = range(23, 26)


class TypeCode:
    INTEGER, INDEX, FUNCTION = range(3)
    FLOATS = {"bf16": 3, "f16": 4, "f32": 5, "f64": 6, "f80": 7, "f128": 8}
    COMPLEX, MEMREF, MEMREF_IN_SPACE, NONE, TENSOR, ENCODED_TENSOR, TUPLE = range(9, 16)
    UNRANKED_MEMREF, UNRANKED_MEMREF_IN_SPACE, UNRANKED_TENSOR, VECTOR, SCALABLE_VECTOR = range(16, 21)
    LATER_FLOATS = (
        "tf32", "f8E5M2", "f8E4M3", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f8E3M4", "f4E2M1FN",
        "f6E2M3FN", "f6E3M2FN", "f8E8M0FNU",
    )  # fmt: skip
    """They follow in turn. MLIR 22 stores them as text."""


SIGNEDNESS = ("", "s", "u")
"""By the two low bits of an integer type's number. The rest is its width."""
