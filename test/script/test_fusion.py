"""A producer that is fused into a loop gives the loop, and its other users, the values that it gave before."""

import numpy as np
import pytest
from script.test_values import compiled, match, numbers, step, tile

import pyopt

ADD_TO_OLD = """linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
    ins(%a : $T) outs(%b : $T) {
  ^bb0(%x: f32, %old: f32):
    %new = arith.addf %x, %old : f32
    linalg.yield %new : f32
  } -> $T"""
FILL = "linalg.fill ins(%one : f32) outs(%b : $T) -> $T"


def function(body, type="tensor<10xf32>"):
    return f"""func.func @f(%a: $T, %b: $T) -> $T {{
      %one = arith.constant 1.0 : f32
      {body}
      return %result : $T
    }}""".replace("$T", type)


def fuse(name, loop="%loop"):
    handle = f"%{name.split('.')[1]}"
    return [match(handle, name), step(f"{handle}s:2 = fuse_into_containing_op {handle} into {loop}", 2, 2)]


def assert_unchanged(program, steps, expect):
    arguments = numbers(10), numbers(10)[::-1].copy()
    before = pyopt.jit(program, optimization=0).f(*arguments)
    np.testing.assert_array_equal(compiled(program, steps, expect)(*arguments), before)


def loop(trips, offset, size, source="%p", init="%a"):
    """Negates a slice of `source` in each trip."""
    return f"""%loop = scf.forall (%i) in ({trips}) shared_outs(%o = {init}) -> $T {{
        %at = affine.apply affine_map<(i) -> ({offset})>(%i)
        %n = affine.min affine_map<(i) -> ({size})>(%i)
        %s = tensor.extract_slice {source}[%at] [%n] [1] : $T to tensor<?xf32>
        %t = linalg.negf ins(%s : tensor<?xf32>) outs(%s : tensor<?xf32>) -> tensor<?xf32>
        scf.forall.in_parallel {{
          tensor.parallel_insert_slice %t into %o[%at] [%n] [1] : tensor<?xf32> into $T
        }}
      }}"""


GRIDS = [
    (5, "i * 2", "2", True),
    (4, "i * 3", "10 - i * 3, 3", True),
    (1, "i * 16", "10 - i * 16, 16", True),
    (4, "i * 2", "2", False),
    (3, "i * 3", "10 - i * 3, 3", False),
    (3, "i * 3", "8 - i * 3, 3", False),
    (3, "i * 4", "10 - i * 4, 3", False),
    (3, "i * 3 + 1", "3", False),
]
LOOP = [match("%loop", "scf.forall")]
USE_BOTH = "%result = linalg.mul ins(%p, %loop : $T, $T) outs(%a : $T) -> $T"


@pytest.mark.parametrize(("trips", "offset", "size", "covers"), GRIDS)
def test_later_users_get_the_tiles_only_if_those_cover_the_result(trips, offset, size, covers):
    program = function(f"%p = {ADD_TO_OLD}\n{loop(trips, offset, size)}\n{USE_BOTH}")
    assert_unchanged(program, LOOP + fuse("linalg.generic"), ":2 = scf.forall" if covers else r"%\d = scf.forall")


@pytest.mark.parametrize(("trips", "offset", "size", "covers"), GRIDS)
def test_first_value_is_fused_only_if_the_tiles_cover_it(trips, offset, size, covers):
    body = f"%p = {FILL}\n{loop(trips, offset, size, '%o', '%p').replace('%loop', '%result')}"
    if covers:
        assert_unchanged(function(body), LOOP + fuse("linalg.fill"), "scf.forall.*linalg.fill")
    else:
        with pytest.raises(pyopt.Error, match="could not find next producer"):
            compiled(function(body), LOOP + fuse("linalg.fill"), "")


@pytest.mark.parametrize("type", ["tensor<10xf32>", "tensor<?xf32>"])
@pytest.mark.parametrize(
    ("keyword", "size"), [("tile_sizes", 4), ("tile_sizes", 1), ("num_threads", 3), ("num_threads", 7)]
)
def test_later_users_after_tiling(keyword, size, type):
    body = f"%p = {ADD_TO_OLD}\n%loop = linalg.abs ins(%p : $T) outs(%b : $T) -> $T\n{USE_BOTH}"
    steps = tile("linalg.abs", [size], "tile_using_forall", keyword=keyword) + fuse("linalg.generic", "%tiled#1")
    assert_unchanged(function(body, type), steps, ":2 = scf.forall")


@pytest.mark.parametrize("type", ["tensor<10xf32>", "tensor<?xf32>"])
@pytest.mark.parametrize("op", ["tile_using_for", "tile_using_forall"])
def test_two_ops_share_one_first_value(op, type):
    body = f"""%zeros = {FILL}
      %p = {ADD_TO_OLD.replace("%b", "%zeros")}
      %result = linalg.mul ins(%p, %a : $T, $T) outs(%zeros : $T) -> $T"""
    steps = tile("linalg.mul", [4], op) + fuse("linalg.generic", "%tiled#1") + fuse("linalg.fill", "%tiled#1")
    assert_unchanged(function(body, type), steps, r"scf.for.*linalg.fill.*linalg.generic")


def test_destination_that_another_trip_writes_is_not_read():
    body = f"""%p = {ADD_TO_OLD}
      %result = scf.forall (%i) in (10) shared_outs(%o = %b) -> $T {{
        %mirrored = affine.apply affine_map<(i) -> (9 - i)>(%i)
        %s = tensor.extract_slice %p[%i] [1] [1] : $T to tensor<1xf32>
        scf.forall.in_parallel {{
          tensor.parallel_insert_slice %s into %o[%mirrored] [1] [1] : tensor<1xf32> into $T
        }}
      }}"""
    assert_unchanged(function(body), LOOP + fuse("linalg.generic"), "scf.forall.*extract_slice %arg1")
    overwritten = body.replace(ADD_TO_OLD, "linalg.abs ins(%a : $T) outs(%b : $T) -> $T")
    assert_unchanged(function(overwritten), LOOP + fuse("linalg.abs"), "scf.forall.*extract_slice %arg3")


@pytest.mark.parametrize(("offset", "source"), [("1 - i", "%arg1"), ("i * 5", "%arg3")])
def test_sequential_loop_is_read_only_where_no_trip_has_written(offset, source):
    body = f"""%p = {ADD_TO_OLD}
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %result = scf.for %i = %c0 to %c2 step %c1 iter_args(%o = %b) -> $T {{
        %from = affine.apply affine_map<(i) -> (i * 5)>(%i)
        %to = affine.apply affine_map<(i) -> ({offset})>(%i)
        %s = tensor.extract_slice %p[%from] [5] [1] : $T to tensor<5xf32>
        %new = tensor.insert_slice %s into %o[%to] [5] [1] : tensor<5xf32> into $T
        scf.yield %new : $T
      }}"""
    assert_unchanged(function(body), [match("%loop", "scf.for"), *fuse("linalg.generic")], f"extract_slice {source}")
