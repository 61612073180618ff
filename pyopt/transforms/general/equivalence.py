"""Structural equivalence: two ops compute the same when their keys are equal, so a dictionary finds twins at once."""

from __future__ import annotations

from pyopt.ir import Block, Operation, Value

Key = tuple[object, ...]


def structure_key(op: Operation) -> Key:
    """All that tells an op from another, but for its location and the identity of what it defines."""
    return _nested_key(op) if op.regions or op.successors else outer_key(op)


def outer_key(op: Operation) -> Key:
    """As `structure_key`, without the regions and successors."""
    operands = op.operands
    return (
        type(op),
        tuple(sorted(operands, key=id) if op.is_commutative else operands),
        op.results[0].type if len(op.results) == 1 else tuple(op.result_types),
        frozenset(op.attrs.items()),
    )


def _nested_key(root: Operation) -> Key:
    """Values and blocks inside go by their position in the text; those outside by their identity."""
    ops = root.walk()
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    inner: list[Value | Block] = [
        *blocks,
        *(arg for block in blocks for arg in block.args),
        *(result for op in ops for result in op.results),
    ]
    positions = {item: ~at for at, item in enumerate(inner)}  # Negative, so that none is an id.

    def describe(op: Operation) -> Key:
        operands = [positions.get(value, id(value)) for value in op.operands]
        return (
            type(op),
            tuple(sorted(operands) if op.is_commutative else operands),
            tuple(op.result_types),
            frozenset(op.attrs.items()),
            tuple([positions.get(block, id(block)) for block in op.successors]),
            tuple([len(region.blocks) for region in op.regions]),
            None if op is root else positions[op.block],
        )

    return tuple(map(describe, ops)), tuple([tuple(block.arg_types) for block in blocks])
