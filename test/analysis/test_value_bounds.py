"""What is known of the index `%v`, inside a loop over `%i`."""

import pytest

import pyopt
from pyopt import ValueBounds

PROGRAM = """
func.func @f(%n: index, %t: tensor<?xf32>) {{
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  scf.for %i = %c0 to %c10 step %c4 {{
    {}
    "test.ask"(%v) : (index) -> ()
  }}
  return
}}"""

CASES = {
    "the last trip": ("%v = affine.apply affine_map<(i) -> (i)>(%i)", (0, 8)),
    "scaled": ("%v = affine.apply affine_map<(i) -> (7 - 2 * i)>(%i)", (-9, 7)),
    "a remainder": ("%v = affine.apply affine_map<()[n] -> (n mod 3)>()[%n]", (0, 2)),
    "an argument": ("%v = affine.apply affine_map<(i)[n] -> (i + n)>(%i)[%n]", (None, None)),
    "a minimum": ("%v = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%n]", (None, 4)),
    "a maximum": ("%v = affine.max affine_map<(i)[n] -> (i + 1, n)>(%i)[%n]", (1, None)),
    "any size": ("%v = tensor.dim %t, %c0 : tensor<?xf32>", (0, None)),
    "the size of an updated slice": (
        "%size = affine.min affine_map<(i) -> (4, 10 - i)>(%i)\n"
        "%s = tensor.extract_slice %t[%i] [%size] [1] : tensor<?xf32> to tensor<?xf32>\n"
        "%u = linalg.copy ins(%s : tensor<?xf32>) outs(%s : tensor<?xf32>) -> tensor<?xf32>\n"
        "%v = tensor.dim %u, %c0 : tensor<?xf32>",
        (2, 4),
    ),
    "an op that says nothing": ('%v = "test.index"() : () -> index', (None, None)),
}


def asked(statements):
    module = pyopt.parse(PROGRAM.format(statements), allow_unregistered=True)
    return next(op for op in module.walk() if op.name == "test.ask").operands[0]


@pytest.mark.parametrize(("statements", "expected"), CASES.values(), ids=CASES)
def test_ranges(statements, expected):
    assert ValueBounds().of(asked(statements)) == expected


@pytest.mark.parametrize(("expr", "divisor"), [("i", 4), ("3 * i + 6", 6), ("i + 1", 1)])
def test_divisors(expr, divisor):
    assert ValueBounds().divisor(asked(f"%v = affine.apply affine_map<(i) -> ({expr})>(%i)")) == divisor


def test_one_object_answers_any_number_of_questions():
    bounds, value = ValueBounds(), asked(CASES["scaled"][0])
    assert {bounds.of(value) for _ in range(500)} == {(-9, 7)}


def test_shared_operands_do_not_take_exponential_time():
    doubled = "".join(f"%v{at + 1} = affine.max affine_map<(a, b) -> (a, b)>(%v{at}, %v{at})\n" for at in range(300))
    low, high = ValueBounds().of(asked(doubled.replace("%v0", "%i").replace("%v300", "%v")))
    assert low in (0, None) and high in (8, None)
