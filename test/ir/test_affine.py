import itertools
import random

import pytest

from pyopt.ir.affine import Binary, Const, Dim, Symbol, combine
from pyopt.ir.affine_map import AffineMap, concat_maps
from pyopt.ir.affine_simplify import constant_bounds, linear_coefficients, simplify_expr, simplify_map
from pyopt.ir.integer_set import IntegerSet

d0, d1, d2 = map(Dim, range(3))
s0, s1 = map(Symbol, range(2))


def random_tree(rng, depth):
    """An expression that no operator has simplified."""
    if depth == 0:
        return rng.choice([d0, d1, s0, s1, Const(rng.randint(-4, 8))])
    kind = rng.choice(["+", "+", "+", "*", "*", "mod", "floordiv", "ceildiv"])
    lhs = random_tree(rng, depth - 1)
    if kind == "+":
        return Binary(kind, lhs, random_tree(rng, rng.randrange(depth)))
    return Binary(kind, lhs, rng.choice([s0, s0, s1, *map(Const, (1, 2, 3, 4, 8, -1, -2))]))


def rebuilt(expr):
    return combine(expr.kind, rebuilt(expr.lhs), rebuilt(expr.rhs)) if isinstance(expr, Binary) else expr


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (2 + s0 + d1, "d1 + s0 + 2"),
        (d1 + d0, "d0 + d1"),
        (5 - d0, "-d0 + 5"),
        (d0 - (d1 + s0) - 3, "d0 - (d1 + s0) - 3"),
        (d0 - 3 * d1, "d0 - d1 * 3"),
        (d0 * 3 - d0, "d0 * 2"),
        (d0 * 2 * s0, "(d0 * s0) * 2"),
        (d0 - d0 // 4 * 4, "d0 mod 4"),
        (d0 - d0 // s0 * s0, "d0 mod s0"),
        (d1 + d0 - d0 // 4 * 4, "d0 + d1 - (d0 floordiv 4) * 4"),
        (d0 + d1 - d1 // 4 * 4, "d0 + d1 mod 4"),
        ((d0 * 8 + d1) // 4, "d0 * 2 + d1 floordiv 4"),
        ((d0 * 8 + d1).ceildiv(4), "(d0 * 8 + d1) ceildiv 4"),
        ((d0 * 8 + d1) % 4, "d1 mod 4"),
        (d0 % 12 % 4, "d0 mod 4"),
        (d0 % 12 % 5, "(d0 mod 12) mod 5"),
        (Const(-7) // 2, "-4"),
        (Const(-7).ceildiv(2), "-3"),
        (Const(-7) % 2, "1"),
        (Const(7) // 0, "7 floordiv 0"),
        (Const(7) % -2, "7 mod -2"),
        (Const(2**62) * 2, f"{2**62} * 2"),
        (d0 * 2**62 * 4, f"(d0 * {2**62}) * 4"),
        (d0 + (2**63 - 1) + 1, f"d0 + {2**63 - 1} + 1"),
    ],
)
def test_operators_simplify_locally(expr, text):
    assert str(expr) == text


def test_queries():
    expr = (d0 * 6 + d2 * s1 * 9) % 12
    assert (expr.dims, expr.symbols, expr.depth, expr.size) == ({0, 2}, {1}, 5, 11)
    assert expr.largest_known_divisor == 3
    assert not expr.is_pure_affine
    assert not expr.is_symbolic
    assert not ((d0 * 4) // 8).is_multiple_of(4)
    assert list((d0 + d0 // 2).walk()) == [d0, Const(2), d0 // 2, d0 + d0 // 2]
    assert (d0 + s1).spell("%i{}".format, "symbol(%n{})".format) == "%i0 + symbol(%n1)"


def test_substitution_is_simultaneous():
    assert (d0 - d1 + s0).replace([d1, d0]) is d1 - d0 + s0
    assert (d0 // 2 + d0).substitute({d0 // 2: s0, d0: d1}) is d1 + s0
    assert (d0 + d1 + s0).shift_dims(1, offset=1).shift_symbols(1) is d0 + d2 + s1


def test_evaluate():
    assert (d0 % s0 + d1.ceildiv(3)).evaluate([-1, 4], [5]) == 6
    assert (d0 // s0).evaluate([1], [0]) is None
    assert (d0 + 1).evaluate([None]) is None


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (d1 + d0 * 2 + s0 - d1 - d0, "d0 + s0"),
        ((d0 * 2 + 4) // 6, "(d0 + 2) floordiv 3"),
        ((d0 * 4 + d1 * 8).ceildiv(4), "d0 + d1 * 2"),
        (d0 % 4 + d0 // 4 * 4, "d0"),
        ((d0 * s0 + s1 * s0) // s0, "d0 + s1"),
        ((d0 * s0 + s0) % s0, "0"),
        ((d0 - d0 % s0) % s0, "0"),
        (d0 // -2 + d1 - d1, "d0 floordiv -2 + d1 - d1"),
        # MLIR 22 changes the value of these.
        ((d0 - d0 % s0) // s0, "(d0 - d0 mod s0) floordiv s0"),
        ((d0 * s0 + d0 % s0) * 2, "(d0 * s0) * 2 + (d0 mod s0) * 2"),
        ((s0 // 2 + s0 // 3) // s0, "(s0 floordiv 2 + s0 floordiv 3) floordiv s0"),
    ],
)
def test_simplify(expr, text):
    assert str(simplify_expr(expr, 3, 2)) == text


def test_simplification_keeps_values_and_bounds_hold():
    rng = random.Random(0)
    for _ in range(1500):
        tree = random_tree(rng, rng.randint(1, 5))
        built = rebuilt(tree)
        simple = simplify_expr(built, 2, 2)
        low, high = constant_bounds(built, [(-9, 9), (2, 5)], [(1, 6), (1, None)])
        for _ in range(4):
            point = [rng.randint(-9, 9), rng.randint(2, 5)], [rng.randint(1, 6), rng.randint(1, 9)]
            value = tree.evaluate(*point)
            if value is not None:
                assert built.evaluate(*point) == simple.evaluate(*point) == value, tree
                assert low is None or low <= value, tree
                assert high is None or value <= high, tree


def test_long_sums_need_no_deep_recursion():
    expr = sum(map(Dim, range(3000)), Const(0))
    assert simplify_expr(expr - d0, 3000, 0).size == expr.size - 2
    assert str(expr).count("+") == 2999
    assert expr.shift_dims(1).evaluate(range(3001)) == 3000 * 3001 // 2


def test_nested_remainders_do_not_explode():
    expr = d0
    for modulus in range(100, 140):
        expr = (expr + d1) % modulus
    assert simplify_expr(expr, 2, 0) is expr


def test_linear_coefficients():
    assert linear_coefficients((d0 + s0) * 3 - d0 - 7, 2, 1) == [2, 0, 3, -7]
    assert linear_coefficients(d0 % 2, 1, 0) is None
    assert linear_coefficients(d0 * s0, 1, 1) is None


def test_constant_bounds():
    assert constant_bounds(d0 * 2 + d1 - d0, [(0, 3), (1, 2)]) == (1, 5)
    assert constant_bounds(10 - d0, [(0, None)]) == (None, 10)
    assert constant_bounds(d0 % 8, [(9, 11)]) == (1, 3)
    assert constant_bounds(d0 % 8, [(7, 9)]) == (0, 7)
    assert constant_bounds(d0.ceildiv(4), [(-5, 5)]) == (-1, 2)


def test_spelling_of_maps_and_sets():
    assert str(AffineMap(2, 1, (d0 + s0, Const(3)))) == "affine_map<(d0, d1)[s0] -> (d0 + s0, 3)>"
    assert str(AffineMap.identity(0)) == "affine_map<() -> ()>"
    even_below = IntegerSet(1, 1, (s0 - d0, d0 % 2), (False, True))
    assert str(even_below) == "affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 mod 2 == 0)>"
    assert [even_below.contains([i], [3]) for i in (1, 2, 4)] == [False, True, False]


def test_kinds_of_map():
    def kinds(*results):
        map = AffineMap(3, 0, results)
        names = ("identity", "minor_identity", "permutation", "projected_permutation")
        return {name for name in names if getattr(map, "is_" + name)}

    assert kinds(d0, d1, d2) == {"identity", "minor_identity", "permutation", "projected_permutation"}
    assert kinds(d1, d2) == {"minor_identity", "projected_permutation"}
    assert kinds(d1, d0, d2) == {"permutation", "projected_permutation"}
    assert kinds(d1, d1) == kinds(d0 + 1) == kinds(d1, Const(0)) == set()
    assert AffineMap(2, 0, (d1, Const(0))).is_projected_permutation_with_zeros()
    assert not AffineMap(1, 0, (d0, Const(0))).is_projected_permutation_with_zeros()


def test_permutations_invert():
    for order in itertools.permutations(range(3)):
        map = AffineMap.of_dims(3, order)
        assert map.apply("abc") == ["abc"[i] for i in order]
        assert map.inverse_permutation().compose(map) is AffineMap.identity(3)
    assert AffineMap(2, 0, (d0 + d1, d1, d0, d1)).inverse_permutation() is AffineMap.of_dims(4, [2, 1])
    assert AffineMap(2, 0, (d1,)).inverse_permutation() is None


def test_symbols_stay_apart_when_maps_combine():
    outer, inner = AffineMap(1, 1, (d0 + s0,)), AffineMap(2, 1, (d1 * s0,))
    assert outer.compose(inner) is AffineMap(2, 2, (d1 * s1 + s0,))
    assert concat_maps([outer, inner]) is AffineMap(2, 2, (d0 + s0, d1 * s1))


def test_removing_inputs_and_results():
    map = AffineMap(3, 2, (d2 + s1, d0 + d2))
    assert map.unused_dims == {1}
    assert map.compress_unused_dims() is AffineMap(2, 2, (d1 + s1, d0 + d1))
    assert map.compress_unused_symbols() is AffineMap(3, 1, (d2 + s0, d0 + d2))
    assert map.project_dims({0}) is AffineMap(2, 2, (d1 + s1, d1))
    assert map.drop_results([0]).evaluate([1, None, 2]) == (3,)
    assert simplify_map(map.with_results([d0 + d1 - d0])).dim_positions == (1,)
