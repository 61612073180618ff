"""Work is counted in calls, which unlike time is the same on every run."""

import cProfile
import pstats

import pytest

import pyopt
from pyopt.dialects import func, scf
from pyopt.transforms.general import inline


def else_if_chain(depth, sibling):
    twin = "%s{0} = scf.if %c -> i32 {{ scf.yield %x : i32 }} else {{ scf.yield %y : i32 }}" if sibling else ""
    level = twin + " %v{0} = scf.if %c -> i32 {{ scf.yield " + ("%s{0}" if sibling else "%y") + " : i32 }} else {{\n"
    closing = "".join(f"scf.yield %v{at} : i32 }}\n" for at in range(depth - 1, 0, -1))
    body = "".join(map(level.format, range(depth))) + "scf.yield %x : i32 }\n" + closing
    return pyopt.parse(f"func.func @f(%c: i1, %x: i32, %y: i32) -> i32 {{ {body} return %v0 : i32 }}")


@pytest.mark.parametrize("sibling", [False, True])
def test_cse_is_linear_in_the_depth_of_a_nest(sibling):
    def calls(depth):
        module = else_if_chain(depth, sibling)
        with cProfile.Profile() as profile:
            pyopt.run_passes(module, "cse")
        assert len(list(module.find(scf.IfOp))) == depth + sibling
        return pstats.Stats(profile).total_calls

    calls(2)
    assert calls(200) < 12 * calls(20)


def test_inlining_stops_before_a_module_explodes(monkeypatch, capsys):
    monkeypatch.setattr(inline, "_FREE_COPIES", 0)
    monkeypatch.setattr(inline, "_COPIES_PER_OP", 5)
    text = "func.func private @f0(%x: i32) -> i32 { %y = arith.muli %x, %x : i32  %z = arith.xori %y, %x : i32  return %z : i32 }"
    for at in range(1, 13):
        text += f"""func.func {"private" * (at < 12)} @f{at}(%x: i32) -> i32 {{
          %y = call @f{at - 1}(%x) : (i32) -> i32
          %z = call @f{at - 1}(%y) : (i32) -> i32
          return %z : i32 }}"""
    pyopt.run_passes(module := pyopt.parse(text), "inline")
    assert capsys.readouterr().err.count("warning: inlining stops at this call") == 1
    assert len(module.walk()) < 300 and "f0" not in [op.sym_name for op in module.find(func.FuncOp)]
    expected = 12346
    for _ in range(2**12):
        expected = (expected * expected ^ expected) % 2**32
    assert pyopt.jit(module, optimization=0).f12(12346) % 2**32 == expected
