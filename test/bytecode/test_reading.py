"""Files that no tool would write: cut short, damaged, cyclic, deep or huge. And those of other releases."""

import tracemalloc
from pathlib import Path

import pytest

import pyopt
from pyopt.bytecode.emitter import Emitter
from pyopt.bytecode.format import AttrCode, Has, Section, TypeCode
from pyopt.ir.diagnostics import handling_reports

ROOT = Path(__file__).parents[2]
HUGE = 2**62


def numbers(*values):
    """`bytes` stand for themselves."""
    out = Emitter()
    for value in values:
        out.raw(value) if isinstance(value, bytes) else out.number(value)
    return b"".join(out.chunks)


def section(kind, data):
    return numbers(bytes([kind]), len(data), data)


def op(has=0, *parts):
    return numbers(0, bytes([has]), 0, *parts)


def file(ops=None, attributes=(), types=(), name="some.op", properties=(), release=22, dialect=(2,)):
    """A file of one kind of op. Attribute 0 is the unknown location, 1 the string "a", and 2 a dictionary of the last."""
    entries = [[AttrCode.UNKNOWN], [AttrCode.STRING, 3], [AttrCode.DICTIONARY, 1, 1, len(attributes) + 2], *attributes]
    groups = [[numbers(*each) for each in group] for group in (entries, types) if group]
    sizes = [numbers(0, len(group), *(2 * len(each) + 1 for each in group)) for group in groups]
    strings = [f"{text}\0".encode() for text in ("builtin", *name.split("."), "a")]
    return b"".join([
        b"ML\xefR", numbers(6), b"MLIR%d.1.0\0" % release,
        section(Section.STRINGS, numbers(len(strings), *map(len, strings[::-1]), *strings)),
        section(Section.DIALECTS, numbers(2, 0, *dialect, 1, 1, 1, 2 * 2 + 1)),
        section(Section.ATTRIBUTE_SIZES, numbers(len(entries), len(types), *sizes)),
        section(Section.ATTRIBUTES, b"".join(each for group in groups for each in group)),
        section(Section.PROPERTIES, numbers(len(properties), *(numbers(len(each), each) for each in properties))),
        section(Section.OPS, ops or numbers(2, op(Has.ATTRIBUTES, 2) if attributes else op())),
    ])  # fmt: skip


def parse(data):
    return pyopt.parse(data, allow_unregistered=True)


def nest(depth, claim=0):
    return numbers(2, op(Has.REGIONS, 2, 1, claim, 2) * depth, op())


F32, I8 = [TypeCode.FLOATS["f32"]], [TypeCode.INTEGER, 8 << 2]
LONG = [TypeCode.TENSOR, 1, 2**63, 0]
BAD = {
    "a list claims": [
        file(numbers(HUGE)),
        file(numbers(2, op(Has.OPERANDS, HUGE))),
        file(numbers(2, op(Has.REGIONS, HUGE))),
        file(numbers(2, op(Has.REGIONS, 2, HUGE))),
        file(numbers(2, op(Has.REGIONS, 2, 1, HUGE))),
        file(attributes=[[AttrCode.ARRAY, HUGE]]),
        file(attributes=[[AttrCode.INTEGER, 0, HUGE]], types=[[TypeCode.INTEGER, 100 << 2]]),
    ],
    "claim more blocks and values": [file(nest(1000, claim=5000) + bytes(5000))],
    "ends too soon": [file(attributes=[[AttrCode.DENSE_NUMBERS, 1, HUGE]], types=[F32, LONG])],
    "are not": [
        file(attributes=[[AttrCode.DENSE_NUMBERS, 1, 8, bytes(8)]], types=[F32, LONG]),
        file(attributes=[[AttrCode.DENSE_ARRAY, 0, HUGE, 1, b"x"]], types=[I8]),
    ],
    "claims .* inputs": [file(attributes=[[AttrCode.AFFINE_MAP, HUGE]])],
    "contains itself": [
        file(attributes=[[AttrCode.ARRAY, 1, 3]]),
        file(attributes=[[AttrCode.TYPE, 1]], types=[F32, [TypeCode.ENCODED_TENSOR, 3, 0, 0]]),
    ],
    "nest at most 256": [file(attributes=[[AttrCode.ARRAY, 1, at] if at > 2 else [AttrCode.UNIT] for at in range(2, 9000)])],
    "nest at most 1200": [file(nest(50_000))],
    "2000 operations deep": [file(attributes=[[AttrCode.AFFINE_MAP, 3, 0, 1, *[3] * 90_000]])],
    "at most 64 MB": [
        file(attributes=[[AttrCode.ARRAY, 2, at, at] if at > 2 else [AttrCode.UNIT] for at in range(2, 100)]),
        file(numbers(2 * 5000, op(Has.ATTRIBUTES, 2) * 5000), [[AttrCode.ARRAY, 9000, *[0] * 9000]]),
        file(
            attributes=[[AttrCode.DENSE_NUMBERS, 1, 8, bytes(8)], [AttrCode.SPARSE, 1, 3, 3]],
            types=[[TypeCode.INTEGER, 64 << 2], LONG],
        ),
    ],
    "refers to value #0": [file(numbers(2, op(Has.OPERANDS, 1, 0)))],
    "refers to block #0": [file(numbers(2, op(Has.SUCCESSORS, 1, 0)))],
    "fewer values": [file(numbers(2, op(Has.REGIONS, 2, 1, 1, 2, op(Has.OPERANDS, 1, 0))))],
    "cannot stand here": [file(attributes=[[AttrCode.FLOAT, 0, 0]], types=[I8])],
    "positive constant sizes": [file(attributes=[[AttrCode.TYPE, 1]], types=[F32, [TypeCode.VECTOR, 1, 0, 0]])],
    "kind #99, which pyopt does not have.*MLIR30": [file(attributes=[[99]], release=30)],
    "saved as text": [file().decode("cp437").encode("utf-16"), file().decode("latin-1").encode()],
    "version 7, from 'new'": [b"ML\xefR\x0fnew\0"],
}  # fmt: skip


@pytest.mark.parametrize(
    ("message", "data"), [pytest.param(key, data, id=key) for key, files in BAD.items() for data in files]
)
def test_a_bad_file_is_refused_in_little_memory(message, data):
    parse(file())  # What is imported does not count.
    tracemalloc.start()
    try:
        with pytest.raises(pyopt.Error, match=f"^<string>:0:0: error: .*{message}"):
            parse(data)
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


def test_nesting_up_to_the_limits_is_read():
    deep = '"some.op"() ({' * 1200 + "}) : () -> ()" * 1199 + f"}}) {{a = {'[' * 256}{']' * 256}}} : () -> ()"
    module = parse(deep)
    assert str(parse(pyopt.to_bytecode(module))) == str(module)


def test_every_prefix_is_refused():
    data = pyopt.to_bytecode(parse((ROOT / "test/bytecode/builtin.mlir").read_text().split("// -----")[-1]))
    for size in range(4, len(data)):
        with pytest.raises(pyopt.Error, match="cut short"):
            parse(data[:size])


def test_damaged_files(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    from fuzz_bytecode import fuzz

    valid, faults = fuzz(1500, 1, sorted(ROOT.glob("test/bytecode/*.mlir")))
    assert not faults
    assert 50 < valid < 1000


def test_the_version_of_a_dialect_is_not_dropped_in_silence():
    warnings = []
    with handling_reports(warnings.append):
        parse(file(dialect=(3, section(Section.DIALECT_VERSION, b"1.0"))))
    assert ["version of the dialect 'some'" in each.message for each in warnings] == [True]


@pytest.mark.parametrize(
    ("attribute", "text"),
    [
        ([AttrCode.AFFINE_MAP, 8], "affine_map<(i, j) -> (i, j)>"),
        ([AttrCode.AFFINE_MAP, 13, 2, 0, 1], "affine_map<(i, j, k) -> (k, i, j)>"),
        ([AttrCode.AFFINE_MAP, 14, 2, 2, 0], "affine_map<(i, j, k) -> (k, i)>"),
        ([AttrCode.AFFINE_MAP, 7, 1, 2, 3, 0, 0, 4, 1, 0, 2, 6, 7, 0, 0, 2, 14], "affine_map<(i)[s] -> (i + s * 3, i ceildiv 7)>"),
        ([AttrCode.INTEGER_SET, 1, 1, 2, 0, 0, 1, 0, b"\1\0"], "affine_set<(i)[s] : (i == 0, s >= 0)>"),
        ([AttrCode.STRIDED, 10, 2, 2**64 - 1, 6], "strided<[?, 3], offset: 5>"),
        ([AttrCode.TYPE, 0], "f8E4M3FN"),
    ],
)  # fmt: skip
def test_encodings_of_later_releases(attribute, text):
    module = parse(file(attributes=[attribute], types=[[24]], release=24))
    assert module.body.first.attrs["a"] is pyopt.parse_attribute(text)


def test_properties_of_later_releases():
    def add(*properties):
        adding = op(Has.PROPERTIES | Has.RESULTS | Has.OPERANDS, 0, 1, 0, 2, 0, 0)
        data = file(numbers(2, adding), types=[F32], name="arith.addf", properties=[numbers(*properties)], release=24)
        parse(data)

    with pytest.raises(pyopt.Error, match=r"(?s)'roundingmode', which is newer than MLIR 22.*from 'MLIR24"):
        add(0, 2 * 1 + 1)
    for known in ((0, 0), (0,)):  # These get as far as the operands.
        with pytest.raises(pyopt.Error, match="refers to value #0"):
            add(*known)
