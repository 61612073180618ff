"""The Python side of structured ops: the table of named ops, and recognising contractions."""

import pytest

import pyopt
from pyopt.define import registry
from pyopt.dialects import linalg


def only_op(text):
    (op,) = pyopt.parse(text).find(linalg.StructuredOp)
    return op


def generic(body, output="(b, m, n)", iterators="parallel reduction parallel parallel"):
    maps = ", ".join(f"affine_map<(n, k, b, m) -> {each}>" for each in ("(b, k, m)", "(n, b, k)", output))
    kinds = ", ".join(f'"{kind}"' for kind in iterators.split())
    return only_op(f"""
    func.func @f(%a: memref<?x?x?xi8>, %b: memref<?x?x?xi32>) {{
      linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
          ins(%a, %b : memref<?x?x?xi8>, memref<?x?x?xi32>) outs(%b : memref<?x?x?xi32>) {{
      ^bb0(%x: i8, %y: i32, %z: i32):
        %wide = arith.extui %x : i8 to i32
        {body}
        linalg.yield %sum : i32
      }}
      return
    }}""")


PRODUCT = "%p = arith.muli %y, %wide : i32\n%sum = arith.addi %p, %z : i32"


def test_contraction_has_roles_and_casts():
    found = linalg.match_contraction(generic(PRODUCT))
    assert (found.batch, found.m, found.n, found.k) == ((2,), (3,), (0,), (1,))
    assert [cast.name for cast in found.product.lhs_casts] == ["arith.extui"]
    assert found.product.rhs_casts == ()


@pytest.mark.parametrize(
    "arguments",
    [
        [PRODUCT.replace("addi", "maxsi")],
        [PRODUCT.replace("%y, %wide", "%y, %y")],
        [PRODUCT.replace("%p, %z", "%p, %y")],
        [PRODUCT, "(b, m, n + k)"],
        [PRODUCT, "(b, m, n)", "parallel parallel parallel parallel"],
    ],
)
def test_other_ops_are_not_contractions(arguments):
    assert linalg.match_contraction(generic(*arguments)) is None


def test_table_ops_have_their_usual_class_names():
    assert linalg.DepthwiseConv2DNhwcHwcQOp is registry.find_op("linalg.depthwise_conv_2d_nhwc_hwc_q")
    assert linalg.NegFOp.name == "linalg.negf"
    assert "linalg.pooling_ndhwc_min" in registry.all_ops()
    assert not hasattr(linalg, "MissingOp")
