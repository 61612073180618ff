"""The ways through the regions of an op."""

import pytest

import pyopt
from pyopt.define import RegionBranch

IF = "scf.if %c { scf.yield }"
SWITCH = "%r = scf.index_switch %n -> f32 case 3 { scf.yield %x : f32 } default { scf.yield %x : f32 }"
WHILE = "scf.while (%p = %x) : (f32) -> () { scf.condition(%c) } do { scf.yield %x : f32 }"


def first_op(text):
    module = pyopt.parse(f"func.func @f(%c: i1, %n: index, %x: f32) {{ {text}\nreturn }}")
    return next(module.find(RegionBranch))


def place(op, region):
    return "out" if region is None else op.regions.index(region)


@pytest.mark.parametrize(
    "text, edges",
    [
        (IF, [("in", 0, []), ("in", "out", []), (0, "out", [])]),
        (SWITCH, [("in", 0, []), ("in", 1, []), (0, "out", [0]), (1, "out", [0])]),
        (WHILE, [("in", 0, [0]), (0, 1, []), (0, "out", []), (1, 0, [0])]),
        (
            "%r = scf.for %i = %n to %n step %n iter_args(%p = %x) -> f32 { scf.yield %p : f32 }",
            [("in", 0, [3]), ("in", "out", [3]), (0, 0, [0]), (0, "out", [0])],
        ),
        ("scf.forall (%i) in (%n) {}", [("in", 0, []), ("in", "out", []), (0, 0, []), (0, "out", [])]),
        (
            '%r = affine.parallel (%i) = (0) to (4) reduce ("addf") -> f32 { affine.yield %x : f32 }',
            [("in", 0, []), ("in", "out", []), (0, 0, []), (0, "out", [])],
        ),
        (
            "%r = scf.execute_region -> f32 { cf.cond_br %c, ^a, ^b ^a: ub.unreachable ^b: scf.yield %x : f32 }",
            [("in", 0, []), (0, "out", [0])],
        ),
    ],
)
def test_edges(text, edges):
    """Each is where it starts, where it ends, and the positions of the operands that it forwards."""
    op = first_op(text)
    found = []
    for edge in op.region_edges():
        assert [value.type for value in edge.sent] == [value.type for value in edge.inputs]
        start = "in" if edge.sender is op else place(op, edge.sender.block.parent)
        found.append((start, place(op, edge.target), list(edge.span)))
    assert found == edges


@pytest.mark.parametrize(
    "text, number, successors",
    [
        (IF, None, [0, "out"]), (IF, 1, [0]), (IF, 0, ["out"]),
        (SWITCH, None, [0, 1]), (SWITCH, 3, [1]), (SWITCH, 4, [0]),
        (WHILE, None, [1, "out"]), (WHILE, 1, [1]), (WHILE, 0, ["out"]),
    ],
)  # fmt: skip
def test_a_known_operand_decides(text, number, successors):
    op = first_op(text)
    sender = op.condition_op if text is WHILE else op
    assert [place(op, each) for each in op.feasible_successors(sender, lambda value: number)] == successors
