"""Input within the limits works, and input beyond them is refused with a location."""

import pytest

import pyopt
from pyopt.passes.registry import find_pass, pass_names


def nested(depth):
    opening = [
        "scf.if %c {",
        "scf.for %i{n} = %c0 to %n step %c1 {{",
        "scf.execute_region {",
        "scf.for %i{n} = %c0 to %c1 step %c1 {{",
    ]
    lines = [opening[n % 4].format(n=n) if n % 2 else opening[n % 4] for n in range(depth)]
    closing = ["scf.yield }" if n % 4 == 2 else "}" for n in reversed(range(depth))]
    return "\n".join(
        [
            "func.func @f(%c: i1, %n: index, %m: memref<index>) {",
            "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index",
            *lines,
            "%x = arith.addi %n, %c1 : index\nmemref.store %x, %m[] : memref<index>",
            *closing,
            "return }",
        ]
    )


def test_a_thousand_regions_go_through_every_pass():
    original = pyopt.parse(nested(1000))
    assert str(pyopt.parse(str(original))) == str(original)
    for kind in dict.fromkeys(map(find_pass, pass_names())):
        if kind.name != "transform-interpreter":  # It needs a script.
            module = original.clone()
            pyopt.run_passes(module, kind.name)
            assert any(op.name.endswith(".store") for op in module.walk()), kind.name


def attribute(text):
    return f'"x.y"() {{a = {text}}} : () -> ()'


def doubling(mark, first, twice):
    lines = [f"{mark}a0 = {first}", *(f"{mark}a{n + 1} = {twice.format(f'{mark}a{n}')}" for n in range(40))]
    return "\n".join([*lines, attribute(f"{mark}a40")])


@pytest.mark.parametrize(
    "text, message",
    [
        (nested(5000), "regions may nest at most"),
        ('"x.y"() ({' * 5000, "regions may nest at most"),
        (attribute("[" * 100_000), "may nest at most"),
        (attribute("{a = " * 100_000), "may nest at most"),
        (attribute("tuple<" * 100_000), "may nest at most"),
        (attribute("(" * 100_000), "may nest at most"),
        (attribute("dense<" + "[" * 100_000 + "1" + "]" * 100_000 + "> : tensor<1xi8>"), "may nest at most"),
        (attribute("affine_map<(d) -> (" + "(" * 100_000 + "d" + ")" * 100_000 + ")>"), "may nest at most"),
        (attribute("affine_map<(d) -> (" + "-" * 100_000 + "d)>"), "may nest at most"),
        (attribute("affine_map<(d, e) -> (" + "d + e + " * 2000 + "d)>"), "operations deep"),
        (attribute("loc(" + '"a"(' * 100_000 + "unknown" + ")" * 100_001), "may nest at most"),
        (doubling("#", "1", "[{0}, {0}]"), "aliases may stand for at most"),
        (doubling("!", "i1", "tuple<{0}, {0}>"), "aliases may stand for at most"),
        (doubling("#", "loc(unknown)", "loc(callsite({0} at {0}))"), "aliases may stand for at most"),
        ("#a0 = 1\n" + "".join(f"#a{n + 1} = [#a{n}]\n" for n in range(10_000)), "may nest at most"),
        (attribute("1" * 100_000), "too many digits"),
        (attribute("i99999999"), "bitwidth is limited"),
        ('%x:999999999999 = "x.y"() : () -> i1', "defines 1 results"),
    ],
    ids=lambda value: value[:24],
)
def test_refusal(text, message):
    with pytest.raises(pyopt.Error, match=rf"^<string>:\d+:\d+: error: .*{message}"):
        pyopt.parse(text, allow_unregistered=True)


@pytest.mark.parametrize("opening, closing", [("[", "]"), ("{a = ", "}"), ("tuple<", ">")])
def test_deep_brackets_within_the_limit(opening, closing):
    text = opening * 250 + "i1" + closing * 250
    assert text in str(pyopt.parse(attribute(text), allow_unregistered=True))


def test_a_huge_splat_stays_one_element():
    type = "tensor<1000000x1000000xf32>"
    module = pyopt.parse(f"""
      func.func @f() -> {type} {{
        %a = arith.constant dense<1.5> : {type}
        %b = arith.mulf %a, %a : {type}
        return %b : {type}
      }}""")
    pyopt.run_passes(module, "canonicalize")
    assert f"dense<2.250000e+00> : {type}" in str(module)
