"""-mem2reg on random graphs of blocks, with loops of several entries and blocks that never run."""

from random import Random

import pytest

import pyopt
from pyopt.interpreter.console import Console
from pyopt.interpreter.run import interpret
from pyopt.passes import Settings
from pyopt.passes.manager import PassManager
from pyopt.transforms.general.mem2reg import Mem2Reg

SLOT = "memref<i32>"


def program(random):
    """Each block spends one unit of fuel, so that every run ends."""
    count, lines = random.randint(2, 8), ["func.func @main() {"]
    lines += [f"%k{n} = arith.constant {n} : i32" for n in (0, 1, 2, 3, 30)]
    for name, first in ("fuel", 30), ("a", 1), ("b", 2), ("c", 3):
        lines += [f"%{name} = memref.alloca() : {SLOT}", f"memref.store %k{first}, %{name}[] : {SLOT}"]
    lines.append("cf.br ^b0")
    for n in range(count):
        lines += [f"^b{n}:", f"%f{n} = memref.load %fuel[] : {SLOT}", f"%g{n} = arith.subi %f{n}, %k1 : i32"]
        lines.append(f"memref.store %g{n}, %fuel[] : {SLOT}")
        for step in range(random.randint(0, 3)):
            name, (source, target) = f"{n}_{step}", random.choices("abc", k=2)
            lines += [f"%x{name} = memref.load %{source}[] : {SLOT}", f"vector.print %x{name} : i32"]
            lines.append(f"%y{name} = arith.addi %x{name}, %g{n} : i32")
            lines.append(f"memref.store %{random.choice('xy')}{name}, %{target}[] : {SLOT}")
        first, second, third = (f"^b{random.randrange(count)}" for _ in range(3))
        lines += [f"%more{n} = arith.cmpi sgt, %g{n}, %k0 : i32", f"cf.cond_br %more{n}, ^next{n}, ^end", f"^next{n}:"]
        lines += [f"%way{n} = arith.remui %g{n}, %k3 : i32"]
        lines += [f"cf.switch %way{n} : i32, [default: {first}, 1: {second}, 2: {third}]"]
    return "\n".join([*lines, "^end:", f"%r = memref.load %a[] : {SLOT}", "vector.print %r : i32", "return }"])


def printed_by(module):
    parts = []
    interpret(module, console=Console(parts.append))
    return "".join(parts)


@pytest.mark.parametrize("start", [0, 50])
def test_the_same_numbers_without_memory(start):
    for seed in range(start, start + 50):
        module = pyopt.parse(program(Random(seed)))
        expected = printed_by(module)
        pyopt.run_passes(module, "mem2reg")
        assert "memref" not in str(module) and printed_by(module) == expected, seed


def test_a_new_store_between_ops_whose_numbers_leave_no_gap():
    module = pyopt.parse(
        f"""func.func @f(%old: i32, %new: i32) -> i32 {{
          %slot = memref.alloca() : {SLOT}
          memref.store %old, %slot[] : {SLOT}
          %loaded = memref.load %slot[] : {SLOT}
          return %loaded : i32
        }}"""
    )
    _, store, load, end = ops = module.walk()[2:]
    for number, op in enumerate(ops):
        op.order = number
    old, new = end.block.args
    end.block.insert(store.clone({old: new}), load)
    step = Mem2Reg()
    step.manager = PassManager(Settings())
    step.run(module)  # Without the verifier, which might number the ops first.
    assert end.operands == [new]
