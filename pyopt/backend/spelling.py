"""Types and constants in LLVM IR's syntax."""

from collections.abc import Sequence
from contextvars import ContextVar

from pyopt.backend.unit import quote, quote_bytes
from pyopt.dialects.llvm import LLVMArrayType, LLVMFunctionType, LLVMPointerType, LLVMStructType, LLVMVoidType
from pyopt.dialects.llvm.types import scalar_count
from pyopt.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr, StringAttr, to_signed
from pyopt.ir.dense import DenseElements, ElementsAttr
from pyopt.ir.floats import F64
from pyopt.ir.interned import Attribute, Type
from pyopt.ir.resources import dense_form
from pyopt.ir.types import FloatType, IntegerType, VectorType, bf16, bit_width, f16, f32, f64, i1, i16
from pyopt.support.caching import remembered

_FLOATS = {"bf16": "bfloat", "f16": "half", "f32": "float", "f64": "double", "f80": "x86_fp80", "f128": "fp128"}
_FLOAT_PREFIXES = {"bf16": "R", "f16": "H", "f80": "K"}
_MOST_LANES = 65535  # The code generator counts a vector's lanes in 16 bits.

verbatim_structs: ContextVar[dict[str, str] | None] = ContextVar("verbatim_structs", default=None)
"""Set while a module is translated verbatim. It collects the bodies of the named structs."""


def is_verbatim() -> bool:
    """Whether LLVM IR is to say just what the ops say, for no target, and without going round LLVM's faults."""
    return verbatim_structs.get() is not None


class Untranslatable(Exception):
    """Something that LLVM IR cannot say. The translator adds the op's name and place."""


def carrier(type: Type) -> Type:
    """What LLVM holds the bits of a bf16 in: an `i16` in a vector, and otherwise a `half`, which C passes alike."""
    if is_verbatim():
        return type
    if isinstance(type, VectorType) and type.element is bf16:
        return type.with_element(i16)
    return f16 if type is bf16 else type


def type_text(type: Type) -> str:
    structs = verbatim_structs.get()
    if structs is None:
        return _remembered_text(type)
    if not isinstance(type, LLVMStructType) or type.name is None:
        return _text(type)
    structs[quote(type.name)] = "opaque" if type.is_opaque else _text(type)
    return f"%{quote(type.name)}"


def _text(type: Type) -> str:
    type = carrier(type)
    if isinstance(type, IntegerType) and not type.signedness and 0 < type.width <= 1 << 23:
        return f"i{type.width}"
    if isinstance(type, FloatType) and type.name in _FLOATS:
        return _FLOATS[type.name]
    if isinstance(type, LLVMPointerType):
        return f"ptr addrspace({type.address_space})" if type.address_space else "ptr"
    if isinstance(type, VectorType) and type.rank == 1:
        if type.count > _MOST_LANES:
            raise Untranslatable(f"uses '{type}', and LLVM compiles no vector of more than {_MOST_LANES} elements")
        return f"<{'vscale x ' * type.is_scalable}{type.count} x {type_text(type.element)}>"
    if isinstance(type, LLVMArrayType):
        return f"[{type.count} x {type_text(type.element)}]"
    if isinstance(type, LLVMStructType):
        return _braces([type_text(member) for member in type.members], type)
    if isinstance(type, LLVMFunctionType):
        return f"{type_text(type.result)} ({', '.join([*map(type_text, type.inputs), *['...'] * type.is_vararg])})"
    if isinstance(type, LLVMVoidType):
        return "void"
    raise Untranslatable(f"uses the type '{type}', which LLVM does not have")


_remembered_text = remembered(_text)


def _braces(members: Sequence[str], type: LLVMStructType) -> str:
    text = f"{{ {', '.join(members)} }}"
    return f"<{text}>" if type.is_packed else text


def scalar_text(bits: int, type: Type) -> str:
    """An integer, or a float from its bit pattern."""
    type = carrier(type)
    if type is i1:
        return "true" if bits & 1 else "false"
    if isinstance(type, IntegerType):
        # Python refuses to write very long numbers in decimal.
        return str(to_signed(bits, type.width)) if type.width <= 4096 else f"u0x{bits % (1 << type.width):X}"
    if not isinstance(type, FloatType):
        raise Untranslatable(f"has a number as a value of type '{type}'")
    if type is f64:
        return f"0x{bits:016X}"
    if type is f32:  # Written as the double of the same value, with a NaN's payload kept as it is.
        if f32.format.is_nan(bits):
            return f"0x{bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29:016X}"
        return f"0x{F64.encode(f32.format.decode(bits)):016X}"
    if type.name == "f128":
        return f"0xL{bits % 2**64:016X}{bits >> 64:016X}"
    return f"0x{_FLOAT_PREFIXES[type.name]}{bits:0{type.width // 4}X}"


def constant_text(value: Attribute, type: Type) -> str:
    """The constant of that type, without the type."""
    if isinstance(value, IntegerAttr):
        return scalar_text(value.signed, type)
    if isinstance(value, FloatAttr):
        return scalar_text(value.bits, type)
    if isinstance(value, StringAttr):
        return "c" + quote_bytes(value.text.encode("utf-8", "surrogateescape"))
    if isinstance(value, ElementsAttr):
        return _elements_text(dense(value).stored(), type)
    if isinstance(value, ArrayAttr) and isinstance(type, LLVMStructType | LLVMArrayType):
        members = type.members if isinstance(type, LLVMStructType) else [type.element] * type.count
        return aggregate_text(
            [f"{type_text(t)} {constant_text(item, t)}" for item, t in zip(value.items, members)], type
        )
    if (keyword := str(value)) in ("#llvm.zero", "#llvm.undef", "#llvm.poison"):
        return keyword.removeprefix("#llvm.").replace("zero", "zeroinitializer")
    raise Untranslatable(f"has a value that is not a constant of type '{type}'")


def dense(value: ElementsAttr) -> DenseElements:
    """The numbers of a constant of any kind."""
    numbers = dense_form(value)
    if numbers is None:
        raise Untranslatable("has a value whose data is elided or incomplete; export the model with its weights")
    return numbers


def _elements_text(stored: Sequence[int], type: Type) -> str:
    """`stored` holds every scalar of the type in order, or those of the one element that is repeated."""
    if not any(stored):
        return "zeroinitializer"
    type = carrier(type)
    if isinstance(type, LLVMStructType):
        return _braces([f"{type_text(t)} {scalar_text(bits, t)}" for bits, t in zip(stored, type.members)], type)
    if not isinstance(type, LLVMArrayType | VectorType):
        return scalar_text(stored[0], type)
    inner, step = type_text(type.element), scalar_count(type.element)
    if len(stored) <= step:
        item = f"{inner} {_elements_text(stored, type.element)}"
        return f"splat ({item})" if isinstance(type, VectorType) else aggregate_text([item] * type.count, type)
    parts = (stored[at : at + step] for at in range(0, len(stored), step))
    return aggregate_text([f"{inner} {_elements_text(part, type.element)}" for part in parts], type)


def aggregate_text(items: list[str], type: Type) -> str:
    if isinstance(type, LLVMStructType):
        return _braces(items, type)
    return f"<{', '.join(items)}>" if isinstance(type, VectorType) else f"[{', '.join(items)}]"


def element_alignment(type: Type) -> int | None:
    """For vectors, which LLVM would otherwise take to be aligned to their whole size, as `malloc` does not promise."""
    while isinstance(type, LLVMArrayType):
        type = type.element
    if not isinstance(type, VectorType) or is_verbatim():
        return None
    bits = 64 if isinstance(type.element, LLVMPointerType) else bit_width(type)
    return bits // 8 if bits in (16, 32, 64) else 1
