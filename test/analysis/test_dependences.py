"""The distances that isl gives are those found by trying every two trips."""

import itertools
import random
import subprocess
import sys

import pytest

import pyopt
from pyopt.analysis.polyhedral import solver
from pyopt.analysis.polyhedral.dependences import dependences
from pyopt.analysis.polyhedral.scope import Scope
from pyopt.analysis.polyhedral.windows import box
from pyopt.dialects.affine import AffineForOp
from pyopt.transforms.loops.base import aliases_in

SUBSCRIPTS = ["%i", "%j", "%i + %j", "%i - %j + 6", "%j * 2 + 1", "%i floordiv 2", "(%i + %j) mod 3", "5 - %i", "2"]


def nest(read, written, inner="0 to 5"):
    return f"""func.func @f(%m: memref<16x16xi32>) {{
      affine.for %i = 0 to 6 {{ affine.for %j = {inner} {{
        %x = affine.load %m[{read}] : memref<16x16xi32>
        affine.store %x, %m[{written}] : memref<16x16xi32>
      }} }} return }}"""


def scope_and_accesses(text):
    loop = next(pyopt.parse(text).find(AffineForOp))
    scope = Scope(loop.block, aliases_in(loop))
    return scope, scope.accesses(loop)


@pytest.mark.parametrize("seed", range(40))
def test_distances_are_exact(seed):
    choice = random.Random(seed)
    texts = [", ".join(choice.choices(SUBSCRIPTS, k=2)) for _ in range(2)]
    inner, trips = choice.choice(
        [
            ("0 to 5", lambda i: range(5)),
            ("1 to 6 step 2", lambda i: range(1, 6, 2)),
            ("affine_map<(d0) -> (d0)>(%i) to 6", lambda i: range(i, 6)),
        ]
    )
    python = [text.replace("%", "").replace("floordiv", "//").replace("mod", "%") for text in texts]
    runs = [((i, j), at, eval(python[at], {"i": i, "j": j})) for i in range(6) for j in trips(i) for at in (0, 1)]
    expected = {}
    for (early, source, first), (late, target, second) in itertools.combinations(runs, 2):
        if first == second and 1 in (source, target):
            expected.setdefault((source, target), []).append([b - a for a, b in zip(early, late)])
    scope, accesses = scope_and_accesses(nest(*texts, inner))
    found = {(accesses.index(x.source), accesses.index(x.target)): x.distance for x in dependences(scope, accesses)}
    assert found == {key: [(min(each), max(each)) for each in zip(*rows)] for key, rows in expected.items()}


def test_a_box_is_as_small_as_can_be():
    scope, accesses = scope_and_accesses(nest("%i * 2 + %j, 3", "%i * 2 + 7, %j mod 2"))
    assert [(str(start), size) for start, size in box(scope, accesses, 1)] == [("d0 * 2", 8), ("0", 4)]


def test_a_question_that_is_too_hard_leaves_the_loop_alone():
    module = pyopt.parse(nest("%i + 9, %j + 9", "%i, %j"))
    solver._context().set_max_operations(10)
    try:
        pyopt.run_passes(module, "affine-parallelize")
    finally:
        solver._context().set_max_operations(solver._MOST_OPERATIONS)
    assert "affine.parallel" not in str(module)
    pyopt.run_passes(module, "affine-parallelize")
    assert "affine.for" not in str(module)


def test_isl_is_imported_only_for_a_question():
    script = "import sys, pyopt; pyopt.run_passes(pyopt.parse(''), 'affine-loop-fusion'); print('islpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
