"""Recognises a contraction by its maps and body, whatever its op is called."""

from typing import NamedTuple

from pyopt.dialects.linalg.attributes import PARALLEL
from pyopt.dialects.linalg.structured import StructuredOp
from pyopt.ir import Block, Operation, Value
from pyopt.ir.effects import has_no_effects

_ADDS_OF = {
    "arith.mulf": "arith.addf",
    "arith.muli": "arith.addi",
    "arith.andi": "arith.ori",
    "complex.mul": "complex.add",
}


class Product:
    """A body that is exactly `out + casts(lhs) * casts(rhs)`, with the operands of each op in either order."""

    def __init__(
        self, multiply: Operation, add: Operation, lhs_casts: tuple[Operation, ...], rhs_casts: tuple[Operation, ...]
    ) -> None:
        self.multiply, self.add = multiply, add
        self.lhs_casts = lhs_casts
        """The pure ops of one operand that lead from the first input's element to the product, in order."""
        self.rhs_casts = rhs_casts


class Contraction(NamedTuple):
    """The loops of a contraction by their role, each in loop order. MLIR: ContractionDimensions."""

    batch: tuple[int, ...]
    """In both inputs and the output."""
    m: tuple[int, ...]
    """In the first input and the output."""
    n: tuple[int, ...]
    """In the second input and the output."""
    k: tuple[int, ...]
    """The reductions, which are in both inputs."""
    product: Product


def casts_to(value: Value, block: Block) -> tuple[Value, tuple[Operation, ...]]:
    """Where a chain of casts that ends in `value` starts, and its ops."""
    casts: list[Operation] = []
    while (op := value.op) and op.parent is block and len(op.operands) == 1 and not op.regions:
        if op.is_registered and not has_no_effects(op):
            break
        casts.append(op)
        value = op.operands[0]
    return value, tuple(reversed(casts))


def match_product(body: Block) -> Product | None:
    if len(body.args) != 3 or len(body.terminator.operands) != 1:
        return None
    lhs, rhs, out = body.args
    add = body.terminator.operands[0].op
    if add is None or len(add.operands) != 2 or out not in add.operands:
        return None
    multiply = add.operands[1 - add.operands.index(out)].op
    if multiply is None or _ADDS_OF.get(multiply.name) != add.name:
        return None
    casts = dict(casts_to(factor, body) for factor in multiply.operands)
    if casts.keys() != {lhs, rhs}:
        return None
    used = {multiply, add, body.terminator, *casts[lhs], *casts[rhs]}
    if not all(op in used or has_no_effects(op) for op in body):
        return None
    return Product(multiply, add, casts[lhs], casts[rhs])


def match_contraction(op: Operation) -> Contraction | None:
    """For a structured op of two inputs and one output in which every loop has one of the four roles."""
    if not isinstance(op, StructuredOp) or len(op.operands) != 3 or len(op.outputs) != 1:
        return None
    maps, product = op.indexing_maps, match_product(op.body)
    if product is None or not all(map.is_projected_permutation for map in maps):
        return None
    roles: dict[tuple[bool, ...], list[int]] = {
        (True, True, True): [], (True, False, True): [], (False, True, True): [], (True, True, False): [],
    }  # fmt: skip
    for loop, kind in enumerate(op.iterator_types):
        users = tuple(loop not in map.unused_dims for map in maps)
        if users not in roles or users[2] != (kind == PARALLEL):
            return None
        roles[users].append(loop)
    batch, m, n, k = map(tuple, roles.values())
    return Contraction(batch, m, n, k, product) if k else None
