"""The scalar functions and casts that the bodies of named ops are made of."""

from __future__ import annotations

from pyopt.define import registry
from pyopt.ir import (
    Attribute,
    Block,
    ComplexType,
    Error,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Origin,
    Type,
    Value,
    i1,
    index,
)

UNARY_OPS = {
    "exp": "math.exp", "log": "math.log", "abs": "math.absf", "ceil": "math.ceil", "floor": "math.floor",
    "negf": "arith.negf", "round": "math.round", "sqrt": "math.sqrt", "rsqrt": "math.rsqrt", "tanh": "math.tanh",
    "erf": "math.erf",
}  # fmt: skip

BINARY_OPS: dict[str, tuple[str | None, ...]] = {
    #               float             integer        i1            complex
    "add":          ("arith.addf",     "arith.addi",  "arith.ori",   "complex.add"),
    "sub":          ("arith.subf",     "arith.subi",  None,          "complex.sub"),
    "mul":          ("arith.mulf",     "arith.muli",  "arith.andi",  "complex.mul"),
    "div":          ("arith.divf",     "arith.divsi", None,          "complex.div"),
    "div_unsigned": (None,             "arith.divui", None,          None),
    "max_signed":   ("arith.maximumf", "arith.maxsi", "arith.maxsi", None),
    "min_signed":   ("arith.minimumf", "arith.minsi", "arith.minsi", None),
    "max_unsigned": (None,             "arith.maxui", None,          None),
    "min_unsigned": (None,             "arith.minui", None,          None),
    "powf":         ("math.powf",      None,          None,          None),
}  # fmt: skip


def binary_op_name(function: str, type: Type) -> str | None:
    """The op that computes a binary function on a type, if there is one."""
    fits = isinstance(type, FloatType), isinstance(type, IntegerType) and type is not i1, type is i1
    column = (*fits, isinstance(type, ComplexType))
    return BINARY_OPS[function][column.index(True)] if True in column else None


def cast_op_name(source: Type, target: Type, unsigned: bool) -> str | None:
    """The op that converts between two different types, if there is one."""
    sign = "ui" if unsigned else "si"
    match source, target:
        case IntegerType(), IntegerType() if source.width != target.width:
            return f"arith.ext{sign}" if source.width < target.width else "arith.trunci"
        case FloatType(), FloatType() if source.width != target.width:
            return "arith.extf" if source.width < target.width else "arith.truncf"
        case FloatType(), IntegerType():
            return f"arith.fpto{sign}"
        case IntegerType(), FloatType():
            return f"arith.{sign}tofp"
    return "arith.index_cast" if source is index and isinstance(target, IntegerType) else None


class ScalarBuilder:
    """Appends scalar ops to a block. It finds them by name, so a dialect is loaded only if a body needs it."""

    def __init__(self, block: Block, loc: Origin, unsigned: bool = False) -> None:
        self.block, self.loc, self.unsigned = block, loc, unsigned

    def emit(self, name: str, type: Type, *operands: Value, **attrs: Attribute) -> Value:
        kind = registry.find_op(name)
        defaults = kind.declaration.stored_defaults if kind else {}
        op = (kind or registry.unregistered_op(name)).create(operands, [type], defaults | attrs, loc=self.loc)
        self.block.insert(op)
        return op.result

    def constant(self, number: float, type: Type) -> Value:
        value = FloatAttr.of(number, type) if isinstance(type, FloatType) else IntegerAttr(int(number), type)
        return self.emit("arith.constant", type, value=value)

    def cast(self, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        if isinstance(type, ComplexType):
            return self._to_complex(value, type)
        name = cast_op_name(value.type, type, self.unsigned)
        if name is None:
            raise Error(f"could not cast operand of type '{value.type}' to '{type}'", self.loc)
        return self.emit(name, type, value)

    def _to_complex(self, value: Value, type: ComplexType) -> Value:
        if isinstance(value.type, ComplexType):
            parts = [self.emit(f"complex.{part}", value.type.element, value) for part in ("re", "im")]
            return self.emit("complex.create", type, *[self.cast(part, type.element) for part in parts])
        return self.emit("complex.create", type, self.cast(value, type.element), self.constant(0, type.element))

    def apply(self, function: str, *operands: Value) -> Value:
        """Any function that `linalg.elementwise` has as a kind."""
        if function == "select":
            return self.emit("arith.select", operands[1].type, *operands)
        return self.unary(function, *operands) if len(operands) == 1 else self.binary(function, *operands)

    def unary(self, function: str, value: Value) -> Value:
        if not isinstance(value.type, FloatType):
            raise Error(f"'{function}' is not defined on '{value.type}'", self.loc)
        if function == "reciprocal":
            return self.binary("div", self.constant(1, value.type), value)
        if function == "square":
            return self.binary("mul", value, value)
        return self.emit(UNARY_OPS[function], value.type, value)

    def binary(self, function: str, lhs: Value, rhs: Value) -> Value:
        name = binary_op_name(function, lhs.type)
        if name is None or lhs.type is not rhs.type:
            raise Error(f"'{function}' is not defined on '{lhs.type}' and '{rhs.type}'", self.loc)
        return self.emit(name, lhs.type, lhs, rhs)
