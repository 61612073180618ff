"""The patterns on packs, unpacks and pads keep the values that NumPy gives."""

import random

import numpy as np
import pytest
from script.layout_programs import (
    after_patterns,
    numbers,
    same,
    type_of,
)


def packed(plain, dims, tiles, order, padding=9):
    tile_of = dict(zip(dims, tiles))
    widths = [(0, -size % tile_of.get(dim, 1)) for dim, size in enumerate(plain.shape)]
    padded = np.pad(plain, widths, constant_values=padding)
    split = [n for dim, size in enumerate(padded.shape) for n in (size // tile_of.get(dim, 1), tile_of.get(dim, 1))]
    whole = padded.reshape(split).transpose(
        [*(2 * dim for dim in order), *(2 * dim + 1 for dim in [*dims, *sorted(set(order) - set(dims))])]
    )
    return whole.reshape(whole.shape[: plain.ndim + len(dims)]).copy()


def tiling(dims, tiles, order):
    return f"outer_dims_perm = {order} inner_dims_pos = {dims} inner_tiles = {tiles}"


def packed_type(array, count, dynamic):
    sizes = ["?" if dynamic and at < array.ndim - count else size for at, size in enumerate(array.shape)]
    return f"tensor<{''.join(f'{size}x' for size in sizes)}f32>"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("unpack", [False, True])
@pytest.mark.parametrize("on_packed", [False, True])
def test_fold_a_transpose(on_packed, unpack, seed):
    choose, dynamic = random.Random(seed), seed % 2 == 1
    plain, layout = numbers((5, 3, 7)), (choose.sample(range(3), 2), [2, 4], choose.sample(range(3), 3))
    tiled = packed(plain, *layout)
    permutation = [[1, 2, 0], [2, 0, 1]][seed // 2] + [4, 3] * on_packed
    # Each value of the program, in the direction of packing.
    if on_packed:
        chain = [plain, tiled, tiled.transpose(permutation).copy()]
    else:
        chain = [plain.transpose(np.argsort(permutation)).copy(), plain, tiled]
    if unpack:
        chain, permutation = chain[::-1], np.argsort(permutation).tolist()
    types = [packed_type(each, each.ndim - 3, dynamic) for each in chain]
    relayout = "linalg.unpack %v{0}" if unpack else "linalg.pack %v{0} padding_value(%nine : f32)"
    ops = [
        f"{relayout} {tiling(*layout)} into %d{{0}} : {{1}} -> {{2}}",
        f"linalg.transpose ins(%v{{0}} : {{1}}) outs(%d{{0}} : {{2}}) permutation = {permutation}",
    ][:: 1 if on_packed != unpack else -1]
    program = f"""func.func @f(%v0: {types[0]}, %d0: {types[1]}, %d1: {types[2]}) -> {types[2]} {{
      %nine = arith.constant 9.0 : f32
      %v1 = {ops[0].format(0, *types[:2])}
      %v2 = {ops[1].format(1, *types[1:])}
      return %v2 : {types[2]}
    }}"""
    f = after_patterns(program, "tensor.fold_into_pack_and_unpack", "pack", "transpose")
    same(f(chain[0], *map(np.zeros_like, chain[1:])), chain[2])


def test_fold_a_pad_and_a_slice():
    plain, layout = numbers((5, 3, 6)), ([2, 0], [4, 8], [1, 2, 0])
    program = f"""func.func @f(%a: tensor<5x3x6xf32>, %x: f32) -> (tensor<3x2x1x4x8xf32>, tensor<2x3x7xf32>) {{
      %padded = tensor.pad %a low[0, 0, 0] high[3, 0, 2] {{
        ^bb0(%i: index, %j: index, %k: index): tensor.yield %x : f32
      }} : tensor<5x3x6xf32> to tensor<8x3x8xf32>
      %d = tensor.empty() : tensor<3x2x1x4x8xf32>
      %p = linalg.pack %padded {tiling(*layout)} into %d : tensor<8x3x8xf32> -> tensor<3x2x1x4x8xf32>
      %e = tensor.empty() : tensor<8x3x8xf32>
      %u = linalg.unpack %p {tiling(*layout)} into %e : tensor<3x2x1x4x8xf32> -> tensor<8x3x8xf32>
      %s = tensor.extract_slice %u[0, 0, 0] [2, 3, 7] [1, 1, 1] : tensor<8x3x8xf32> to tensor<2x3x7xf32>
      return %p, %s : tensor<3x2x1x4x8xf32>, tensor<2x3x7xf32>
    }}"""
    tiled, part = after_patterns(program, "tensor.fold_into_pack_and_unpack", "unpack", r"\.pad|slice")(plain, 9)
    same(tiled, packed(plain, *layout))
    same(part, np.pad(plain[:2], [(0, 0), (0, 0), (0, 1)], constant_values=9))


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(
    ("shape", "layout"),
    [
        ((3, 5), ([1, 0], [8, 3], [1, 0])),
        ((2, 3, 4, 1), ([1], [4], [0, 2, 1, 3])),
        ((3, 2, 1, 5), ([3, 2, 0], [6, 1, 4], [3, 1, 0, 2])),
    ],
)
def test_decompose_one_tile(shape, layout, dynamic):
    plain = numbers(shape)
    tiled, (dims, _, order) = packed(plain, *layout), layout
    sizes = ["?" if dynamic and dim not in dims else size for dim, size in zip(order, tiled.shape)]
    a, b = type_of(plain, dynamic), f"tensor<{'x'.join(map(str, [*sizes, *layout[1]]))}xf32>"
    program = f"""func.func @f(%plain: {a}, %tiled: {b}, %x: f32) -> ({b}, {a}) {{
      %p = linalg.pack %plain padding_value(%x : f32) {tiling(*layout)} into %tiled : {a} -> {b}
      %u = linalg.unpack %tiled {tiling(*layout)} into %plain : {b} -> {a}
      return %p, %u : {b}, {a}
    }}"""
    there, back = after_patterns(program, "linalg.decompose_pack_unpack", "transpose", "pack")(plain, -tiled, 9)
    same(there, tiled)
    same(back, -plain)


@pytest.mark.parametrize("border", ["%x", "%sum"])
def test_decompose_pad(border):
    a = numbers((2, 3), "int32")
    program = f"""func.func @f(%a: tensor<?x3xi32>, %n: index, %x: i32) -> tensor<?x6xi32> {{
      %0 = tensor.pad %a low[%n, 1] high[1, 2] {{
      ^bb0(%i: index, %j: index):
        %row = arith.index_cast %i : index to i32
        %sum = arith.addi %x, %row : i32
        tensor.yield {border} : i32
      }} : tensor<?x3xi32> to tensor<?x6xi32>
      return %0 : tensor<?x6xi32>
    }}"""
    expected = 7 + np.indices((5, 6), np.int32)[0] * (border == "%sum")
    expected[2:4, 1:4] = a
    same(after_patterns(program, "linalg.decompose_pad", "insert_slice", r"\.pad")(a, 2, 7), expected)


def test_pad_vectorization():
    program = """func.func @f(%whole: tensor<4x5xf32>, %n: index, %x: f32) -> (tensor<?x3xf32>, tensor<4x5xf32>) {
      %zero = arith.constant 0 : index
      %rest = affine.apply affine_map<(n) -> (3 - n)>(%n)
      %a = tensor.extract_slice %whole[0, 0] [%n, 3] [1, 1] : tensor<4x5xf32> to tensor<?x3xf32>
      %p = tensor.pad %a low[0, 0] high[%rest, 1] {
        ^bb0(%i: index, %j: index): tensor.yield %x : f32
      } : tensor<?x3xf32> to tensor<3x4xf32>
      %v = vector.transfer_read %p[%zero, %zero], %x {in_bounds = [true, true]} : tensor<3x4xf32>, vector<3x4xf32>
      %negated = arith.negf %v : vector<3x4xf32>
      %w = vector.transfer_write %negated, %p[%zero, %zero] {in_bounds = [true, true]} : vector<3x4xf32>, tensor<3x4xf32>
      %trimmed = tensor.extract_slice %w[0, 0] [%n, 3] [1, 1] : tensor<3x4xf32> to tensor<?x3xf32>
      %inserted = tensor.insert_slice %p into %whole[1, 1] [3, 4] [1, 1] : tensor<3x4xf32> into tensor<4x5xf32>
      return %trimmed, %inserted : tensor<?x3xf32>, tensor<4x5xf32>
    }"""
    whole = numbers((4, 5))
    trimmed, inserted = after_patterns(program, "linalg.pad_vectorization", "transfer", r"\.pad")(whole, 2, 9)
    expected = whole.copy()
    expected[1:, 1:] = np.pad(whole[:2, :3], (0, 1), constant_values=9)
    same(trimmed, -whole[:2, :3])
    same(inserted, expected)
