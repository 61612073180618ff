"""The greedy driver skips work that cannot change anything, and no other."""

from collections import Counter

import pytest

import pyopt
from pyopt.dialects import arith, func, memref
from pyopt.rewrite import apply_greedily, pattern


def test_a_function_that_did_not_change_is_swept_once():
    module = pyopt.parse("""
        func.func @settled(%x: i32) -> i32 { %y = arith.muli %x, %x : i32  return %y : i32 }
        func.func @folds(%x: i32) -> i32 {
          %zero = arith.constant 0 : i32
          %y = arith.muli %x, %x : i32
          %z = arith.addi %y, %zero : i32
          return %z : i32
        }""")
    visits = Counter()

    @pattern(arith.MulIOp)
    def count(op, rewriter):
        visits[op.enclosing(func.FuncOp).sym_name] += 1
        return False

    assert apply_greedily(module, [count])
    assert visits["settled"] == 1 < visits["folds"]


def test_a_deep_nest_goes_once_its_only_effect_has_gone():
    opening = "".join(f"scf.for %i{n} = %n to %k step %k {{\n" for n in range(30))
    text = "func.func @f(%n: index, %k: index, %m: memref<index>) {\n"
    module = pyopt.parse(f"{text}{opening}memref.store %n, %m[] : memref<index>{'}' * 30} return }}")
    apply_greedily(module)
    assert str(module).count("scf.for") == 30
    apply_greedily(module, [pattern(memref.StoreOp)(lambda op, rewriter: rewriter.erase(op))])
    assert "scf.for" not in str(module)


def test_a_pattern_that_always_claims_a_change_is_named():
    @pattern(arith.MulIOp)
    def boasts(op, rewriter):
        return True

    module = pyopt.parse("func.func @f(%x: i32) -> i32 {\n %y = arith.muli %x, %x : i32\n return %y : i32 }")
    with pytest.raises(pyopt.Error, match=r":2:7: error: 'arith.muli' op never settles: pattern 'boasts'"):
        apply_greedily(module, [boasts])


@pytest.mark.parametrize("order", ["true", "false"])
@pytest.mark.parametrize(("factor", "modulus"), [(3, 7), (48271, 2147483647)])
def test_a_long_chain_of_remainders_keeps_its_value(order, factor, modulus):
    step = f"affine.apply affine_map<(d0) -> ((d0 * {factor} + 1) mod {modulus})>"
    lines = [f"%v{at + 1} = {step}(%v{at})" for at in range(150)]
    module = pyopt.parse("\n".join(["func.func @f(%v0: index) -> index {", *lines, "return %v150 : index }"]))
    pyopt.run_passes(module, f"canonicalize{{top-down={order}}}")
    expected = start = 2_000_000_000
    for _ in lines:
        expected = (expected * factor + 1) % modulus
    assert len(module.walk()) < len(lines) // 5
    assert pyopt.jit(module, optimization=0).f(start) == expected
