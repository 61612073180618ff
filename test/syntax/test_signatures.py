"""What is checked or printed once for each signature must not look at anything else."""

from pathlib import Path

import pytest

import pyopt
from pyopt import Block, Op, Region, Value

DIALECTS = sorted(path for path in (Path(__file__).parents[1] / "dialects").iterdir() if any(path.glob("*.mlir")))


def bare_signature(op):
    """A twin that raises when asked for its place, its operands' origins, its successors' arguments or its body."""
    operands = [Value(value.type) for value in op.operands]
    regions = [Region(*(Block(block.arg_types) for block in region.blocks)) for region in op.regions]
    twin = op.create(operands, op.result_types, dict(op.attrs), regions, [Block() for _ in op.successors])
    del twin.parent, twin.prev, twin.next
    for value in operands:
        del value.op, value.uses
    for block in twin.successors:
        del block.args, block.first, block.last
    for block in (block for region in regions for block in region.blocks):
        del block.first, block.last
    return twin


def check_signatures(module):
    ops = [op for op in module.walk() if isinstance(op, Op)]
    for op in ops:
        twin = bare_signature(op)
        for base in reversed(type(op).__mro__):
            if "verify_signature" in vars(base):
                base.verify_signature(twin)
        if op.infers_types():
            assert list(twin.infer_types()) == op.result_types
    return len(ops)


@pytest.mark.parametrize("folder", DIALECTS, ids=lambda folder: folder.name)
def test_a_signature_is_all_that_its_checks_read(folder):
    checked = 0
    for path in sorted(folder.glob("*.mlir")):
        if "expected-error" not in (text := path.read_text()):
            for piece in text.split("// -----"):
                checked += check_signatures(pyopt.parse(piece, allow_unregistered=True))
    assert checked


@pytest.mark.parametrize("branch", ["llvm.br ^{}", "llvm.cond_br %c, ^{0}, ^{0}", "llvm.switch %c : i1, ^{} []"])
def test_each_branch_is_held_to_its_own_successor(branch):
    text = f"""llvm.func @f(%c: i1) {{
          {branch.format("plain")}
        ^plain:
          {branch.format("wants_a_value")}
        ^wants_a_value(%x: i32):
          llvm.return
        }}"""
    with pytest.raises(pyopt.Error, match=r":4:\d+: error: .* has 0 operands for successor #0"):
        pyopt.parse(text)
