"""Which memrefs may overlap. Each case hands pairs to "test.apart" or "test.overlap", by the answer that it expects."""

import pytest

import pyopt
from pyopt.analysis.alias import AliasAnalysis, MemoryIndex
from pyopt.ir import is_memref

PROGRAM = """
!m = memref<4xf32>
memref.global @g : !m
memref.global @h : !m
func.func private @make() -> !m
func.func private @take(!m)
func.func @f(%x: !m, %y: !m, %c: i1, %n: index, %box: memref<!m>) {{
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %d = memref.alloca() : !m
  %g = memref.get_global @g : !m
  {}
  return
}}"""

CASES = {
    "roots": ("%h = memref.get_global @h : !m\n%g2 = memref.get_global @g : !m", "a-b a-d a-x a-g g-h", "a-a x-y x-g g-g2"),
    "views": ("%v = memref.assume_alignment %a, 4 : !m\n%w = memref.cast %v : !m to !m", "w-b w-x", "w-a w-v"),
    "select": ("%s = arith.select %c, %a, %g : !m", "s-b", "s-a s-g s-x"),
    "if": ("%s = scf.if %c -> !m { scf.yield %a : !m } else { scf.yield %b : !m }", "s-d s-x", "s-a s-b"),
    "affine.if": ("%s = affine.if affine_set<(i) : (i >= 0)>(%n) -> !m { affine.yield %a : !m } else { affine.yield %x : !m }", "s-b", "s-a s-y"),
    "switch": ("%s = scf.index_switch %n -> !m case 1 { scf.yield %a : !m } default { scf.yield %b : !m }", "s-d", "s-a s-b"),
    "scope": ("%s = memref.alloca_scope -> !m { memref.alloca_scope.return %a : !m }", "s-b", "s-a"),
    "blocks": ("%s = scf.execute_region -> !m { cf.cond_br %c, ^l(%a : !m), ^l(%b : !m) ^l(%p: !m): scf.yield %p : !m }", "s-d", "s-a s-b"),
    "unknown branch": ('%s = scf.execute_region -> !m { cf.cond_br %c, ^l(%a : !m), ^k ^k: "test.br"(%b)[^l] : (!m) -> () ^l(%p: !m): scf.yield %p : !m }', "s-d", "s-a s-b s-x"),
    "for": ("%r, %s, %t = scf.for %i = %n to %n step %n iter_args(%p = %a, %q = %b, %o = %d) -> (!m, !m, !m) { scf.yield %q, %p, %o : !m, !m, !m }", "r-t r-x t-a", "r-s r-a r-b t-d"),
    "affine.for": ("%r = affine.for %i = 0 to %n iter_args(%p = %a) -> !m { affine.yield %b : !m }", "r-d", "r-a r-b"),
    "while": ("%r = scf.while (%p = %a) : (!m) -> !m { scf.condition(%c) %p : !m } do { ^l(%q: !m): scf.yield %b : !m }", "r-d", "r-a r-b"),
    "reduction": ("%r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%a) -> !m { scf.reduce(%b : !m) { ^l(%p: !m, %q: !m): scf.reduce.return %q : !m } }", "r-d", "r-a r-b"),
    "call": ("call @take(%a) : (!m) -> ()\n%r = call @make() : () -> !m", "r-b a-x", "r-a r-x r-g"),
    "load": ("memref.store %a, %box[] : memref<!m>\n%r = memref.load %box[] : memref<!m>\n%e = memref.load %b[%n] : !m\n%k = memref.dim %b, %n : !m", "r-b", "r-a r-x"),
    "escape of a view": ("%v = arith.select %c, %a, %b : !m\ncall @take(%v) : (!m) -> ()\n%r = call @make() : () -> !m", "r-d", "r-a r-b"),
    "address": ("%p = memref.extract_aligned_pointer_as_index %a : !m -> index\n%r = call @make() : () -> !m", "r-b", "r-a"),
    "tensor": ("%t = bufferization.to_tensor %a : !m to tensor<4xf32>\n%r = bufferization.to_buffer %t : tensor<4xf32> to !m", "r-b", "r-a"),
    "promise": ("%p, %q = memref.distinct_objects %x, %y : !m, !m", "p-q p-a", "p-x p-y p-g"),
}  # fmt: skip


def parse(body):
    return pyopt.parse(PROGRAM.format(body), allow_unregistered=True)


def questions(name, pairs):
    return [f'"test.{name}"(%{pair.replace("-", ", %")}) : (!m, !m) -> ()' for pair in pairs.split()]


def answers(module, **options):
    """The questions are taken out first, since they would let their operands escape."""
    asked = [op for op in module.walk() if op.name in ("test.apart", "test.overlap")]
    for op in asked:
        op.erase()
    aliases = AliasAnalysis(module, **options)
    return [aliases.may_overlap(*op.operands) for op in asked], [op.name == "test.overlap" for op in asked]


@pytest.mark.parametrize("name", CASES)
def test_overlap(name):
    body, apart, overlap = CASES[name]
    found, wanted = answers(parse("\n".join([body, *questions("apart", apart), *questions("overlap", overlap)])))
    assert found == wanted


def test_distinct_arguments_may_still_be_globals():
    module = parse("\n".join([*questions("apart", "x-y"), *questions("overlap", "x-g x-x")]))
    found, wanted = answers(module, distinct_arguments=True)
    assert found == wanted


def test_a_long_chain_with_many_origins():
    lines = ["%s0 = memref.cast %a : !m to !m"]
    for n in range(3000):
        lines += [f"%m{n} = memref.alloc() : !m", f"%s{n + 1} = arith.select %c, %s{n}, %m{n} : !m"]
    lines += [*questions("apart", "s3000-b s2-m2"), *questions("overlap", "s3000-a s3000-m0 s3000-m1500 s3000-m2999")]
    found, wanted = answers(parse("\n".join(lines)))
    assert found == wanted


@pytest.mark.parametrize("name", CASES)
def test_index_misses_no_overlap(name):
    lent = "\ncall @take(%x) : (!m) -> ()\ncall @take(%y) : (!m) -> ()"
    function = pyopt.parse(PROGRAM.format(CASES[name][0] + lent), allow_unregistered=True).body.last
    values = [*function.entry.args, *(result for op in function.walk() for result in op.results)]
    buffers = [value for value in values if is_memref(value.type)]
    aliases = AliasAnalysis(function)
    index = MemoryIndex(aliases)
    for buffer in buffers:
        index.add(buffer, buffer)
    for buffer in buffers:
        assert index.near(buffer) >= {other for other in buffers if aliases.may_overlap(buffer, other)}
