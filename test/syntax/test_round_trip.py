"""Printing and then parsing changes nothing, for random types, attributes and control flow."""

import importlib.util
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import pyopt
from pyopt import ir
from pyopt.define.registry import unregistered_op
from pyopt.dialects.builtin import ModuleOp
from pyopt.ir.affine import Const, Dim, Symbol
from pyopt.ir.attributes import scalar_attr
from pyopt.ir.floats import FORMATS

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def tuples(items, most=3):
    return st.lists(items, max_size=most).map(tuple)


texts = st.binary(max_size=6).map(lambda data: data.decode("utf-8", "surrogateescape")) | st.text(max_size=4)
names = texts.filter(bool)
integers = st.builds(ir.IntegerType, st.sampled_from([1, 3, 8, 33, 64, 130]), st.sampled_from(["", "s", "u"]))
numbers = integers | st.just(ir.index) | st.sampled_from(sorted(FORMATS)).map(ir.FloatType)
sizes = st.sampled_from([0, 1, 7, ir.DYNAMIC])


@st.composite
def scalars(draw, type=None):
    type = type or draw(numbers)
    if str(type) == "f80":  # Some of its bit patterns are no numbers.
        return ir.FloatAttr.of(draw(st.floats()), type)
    return scalar_attr(draw(st.integers(0, 2 ** ir.bit_width(type) - 1)), type)


@st.composite
def dense(draw):
    type = ir.TensorType(draw(st.sampled_from([(), (3,), (2, 0), (2, 1, 2), (101,)])), draw(numbers))
    some = draw(st.lists(scalars(type.element), min_size=1, max_size=3))
    return ir.DenseElements.of(type, (some * type.count)[: type.count])


@st.composite
def memrefs(draw):
    shape = draw(tuples(sizes))
    layout = draw(st.none() | st.builds(ir.StridedLayout, st.tuples(*[sizes] * len(shape)), sizes))
    return ir.MemRefType(
        shape, draw(numbers), layout, draw(st.sampled_from([None, ir.IntegerAttr(3), ir.StringAttr("x")]))
    )


types = st.recursive(
    numbers
    | memrefs()
    | st.builds(ir.TensorType, tuples(sizes), numbers)
    | st.builds(ir.UnrankedTensorType, numbers)
    | st.builds(ir.VectorType.of_dims, tuples(st.tuples(st.integers(1, 9), st.booleans())), numbers),
    lambda inner: st.builds(ir.TupleType, tuples(inner)) | st.builds(ir.FunctionType, tuples(inner), tuples(inner)),
    max_leaves=4,
)
terms = st.builds(
    lambda variable, factor: variable * factor, st.sampled_from([Dim(0), Symbol(0), Const(1)]), st.integers(-4, 4)
)
maps = st.builds(lambda a, b, n: ir.AffineMap(2, 1, (Dim(1) + a, b % n, b // n)), terms, terms, st.integers(1, 5))
attributes = st.recursive(
    scalars()
    | dense()
    | maps
    | texts.map(ir.StringAttr)
    | types.map(ir.TypeAttr)
    | st.builds(ir.SymbolRef, names, tuples(names)),
    lambda inner: (
        st.builds(ir.ArrayAttr, tuples(inner)) | st.dictionaries(names, inner, max_size=3).map(ir.DictAttr.of)
    ),
    max_leaves=4,
)


def reread(op):
    module = ModuleOp(body=ir.Block())
    module.body.insert(op)
    again = pyopt.parse(str(module), allow_unregistered=True)
    assert str(again) == str(module)
    return again.body.first


@seeded
@given(st.dictionaries(names, attributes, max_size=3), tuples(types))
def test_types_and_attributes(attrs, results):
    op = reread(unregistered_op("test.op").create((), results, dict(attrs)))
    assert (op.attrs, tuple(op.result_types)) == (attrs, results)


@seeded
@given(st.data())
def test_blocks_and_values(data):
    blocks = [ir.Block([ir.i32] * data.draw(st.integers(0, 2))) for _ in range(data.draw(st.integers(2, 5)))]
    everywhere = list(blocks[0].args)
    for block in blocks:
        visible = everywhere if block is blocks[0] else everywhere + block.args
        for remaining in reversed(range(data.draw(st.integers(1, 3)))):
            operands = data.draw(tuples(st.sampled_from(visible))) if visible else ()
            successors = () if remaining else data.draw(tuples(st.sampled_from(blocks[1:])))
            op = unregistered_op("test.op").create(
                operands, [ir.i32] * data.draw(st.integers(0, 3)), successors=successors
            )
            block.insert(op)
            visible += op.results

    def shape(root):
        ops, blocks = root.walk(), root.regions[0].blocks
        values = [*(arg for block in blocks for arg in block.args), *(result for op in ops for result in op.results)]
        return [(list(map(values.index, op.operands)), list(map(blocks.index, op.successors))) for op in ops]

    original = unregistered_op("test.region").create(regions=[ir.Region(*blocks)])
    assert shape(reread(original)) == shape(original)


def test_damaged_files():
    root = Path(__file__).parents[2]
    spec = importlib.util.spec_from_file_location("fuzz_parser", root / "tools" / "fuzz_parser.py")
    fuzzer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(fuzzer)
    valid, faults = fuzzer.fuzz(1000, 0, sorted((root / "test" / "dialects").rglob("*.mlir")))
    assert faults == {}
    assert 50 < valid < 950
