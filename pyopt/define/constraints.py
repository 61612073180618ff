"""Constraints on the types of operands and results."""

from __future__ import annotations

from collections.abc import Callable

import pyopt.ir as ir
from pyopt.ir import Type

_MOST_REMEMBERED = 1 << 14


class Constraint:
    """A described set of types. Where it has `only` one, the custom form need not write that type.

    MLIR: TypeConstraint.
    """

    def __init__(self, description: str, test: Callable[[Type], bool], only: Type | None = None) -> None:
        self.description, self.test, self.only = description, test, only
        self.accepted: set[Type] = set()

    def __call__(self, type: Type) -> bool:
        if type not in self.accepted:
            if not self.test(type):
                return False
            if len(self.accepted) > _MOST_REMEMBERED:
                self.accepted.clear()
            self.accepted.add(type)
        return True

    def __or__(self, other: Constraint) -> Constraint:
        return Constraint(f"{self.description} or {other.description}", lambda type: self(type) or other(type))

    def where(self, description: str, test: Callable[[Type], bool]) -> Constraint:
        """Narrowed by a further test, and described anew."""
        return Constraint(description, lambda type: self(type) and test(type))

    def of(self, element: Constraint) -> Constraint:
        """Containers of this kind whose elements meet a constraint: `VECTOR.of(FLOAT)`."""
        return self.where(f"{self.description} of {element.description}", lambda type: element(ir.element_type(type)))

    def of_rank(self, *ranks: int) -> Constraint:
        description = f"{'/'.join(f'{rank}D' for rank in ranks)} {self.description}"
        return self.where(description, lambda type: isinstance(type, ir.ShapedType) and type.rank in ranks)


def exactly(only: Type) -> Constraint:
    return Constraint(str(only), lambda type: type is only, only)


def instance_of(description: str, *classes: type[Type]) -> Constraint:
    return Constraint(description, lambda type: isinstance(type, classes))


def like(element: Constraint) -> Constraint:
    """A scalar, or a vector or tensor of them."""
    containers = (VECTOR | TENSOR).of(element)
    return Constraint(f"{element.description}-like", lambda type: element(type) or containers(type))


ANY = Constraint("any type", lambda type: True)
INDEX, I1, I32, I64 = exactly(ir.index), exactly(ir.i1), exactly(ir.i32), exactly(ir.i64)
INTEGER = instance_of("integer", ir.IntegerType)
SIGNLESS = Constraint("signless integer", lambda type: isinstance(type, ir.IntegerType) and not type.signedness)
SIGNLESS_OR_INDEX = SIGNLESS | INDEX
FLOAT = instance_of("floating-point", ir.FloatType)
SHAPED = instance_of("shaped type", ir.ShapedType, ir.UnrankedType)
VECTOR = instance_of("vector", ir.VectorType)
TENSOR = instance_of("tensor", ir.TensorType, ir.UnrankedTensorType)
RANKED_TENSOR = instance_of("ranked tensor", ir.TensorType)
MEMREF = instance_of("memref", ir.MemRefType)
ANY_MEMREF = instance_of("ranked or unranked memref", ir.MemRefType, ir.UnrankedMemRefType)
