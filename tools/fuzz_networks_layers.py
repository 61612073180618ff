"""Random stacks of layers: on images, on sequences, and on narrow numbers.

Each layer keeps its values near 1 and is smooth, so that another order of a sum changes the results only a little.
Whatever jumps, such as an argmax, takes an argument.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from fuzz_networks_writer import Network, Open, Tensor

ADD, SUBTRACT, MULTIPLY, DIVIDE = (f"arith.{op} %x0, %x1 : T; %t0" for op in ("addf", "subf", "mulf", "divf"))
_ONE, _HALF = "arith.constant 1.0 : T", "arith.constant 0.5 : T"
_ACTIVATIONS = (
    "arith.constant 0.0 : T; arith.cmpf ugt, %x0, %t0 : T; arith.select %t1, %x0, %t0 : T; %t2",
    f"{_ONE}; arith.negf %t0 : T; arith.maximumf %x0, %t1 : T; arith.minimumf %t2, %t0 : T; %t3",
    f"{_ONE}; arith.negf %x0 : T; math.exp %t1 : T; arith.addf %t2, %t0 : T; arith.divf %x0, %t3 : T; %t4",
    f"{_HALF}; math.erf %x0 : T; arith.addf %t1, %t0 : T; arith.mulf %t2, %x0 : T; %t3",
    "arith.constant 0.75 : T; math.absf %x0 : T; arith.addf %t1, %t0 : T; math.powf %t2, %t0 : T; %t3",
    "math.tanh %x0 : T; math.expm1 %t0 : T; %t1",
    "math.absf %x0 : T; math.log1p %t0 : T; %t1",
    *(f"math.{function} %x0 : T; %t0" for function in ("tanh", "sin", "cos", "atan", "erfc")),
)
_WIDTHS = (1, 3, 4, 8, 16, 17, 24, 32, 40, 64, 96)
_MOST_ELEMENTS = 150_000


def _maybe_open(net: Network, size: int, probability: float) -> int:
    return Open(size) if net.chance(probability) else size


def activation(net: Network, x: Tensor) -> Tensor:
    return net.map(net.pick(*_ACTIVATIONS), x)


def _maximum(net: Network, x: Tensor, dim: int, is_least: bool = False) -> list[Tensor]:
    """With the index of its first place."""
    loops, shape = x.loops.split(), [*x.shape[:dim], *x.shape[dim + 1 :]]
    kept = " ".join([*loops[:dim], *loops[dim + 1 :]])
    op, predicate, start = ("minimumf", "olt", math.inf) if is_least else ("maximumf", "ogt", -math.inf)
    body = f"""linalg.index {len(shape)} : index; arith.index_cast %t0 : index to i64; arith.{op} %x0, %x1 : T;
        arith.cmpf {predicate}, %x0, %x1 : T; arith.select %t3, %t1, %x2 : i64; %t2, %t4"""
    inits = net.filled(shape, start, x.element), net.filled(shape, 0, "i64")
    return net.generic(body, [(x, x.loops)], [(init, kept) for init in inits])


def _shifted(net: Network, x: Tensor, dim: int) -> Tensor:
    top, _ = _maximum(net, x, dim)
    groups = [[size] for size in top.shape]
    groups[max(dim - 1, 0)].insert(min(dim, 1), 1)
    return net.map(SUBTRACT, x, net.expand(top, *groups))


def softmax(net: Network, x: Tensor, dim: int | None = None) -> Tensor:
    dim = net.random.randrange(len(x.shape)) if dim is None else dim
    powers = net.map("math.exp %x0 : T; %t0", _shifted(net, x, dim))
    return net.map(DIVIDE, powers, net.reduce(ADD, powers, [dim], 0))


def log_softmax(net: Network, x: Tensor) -> Tensor:
    dim = net.random.randrange(len(x.shape))
    shifted = _shifted(net, x, dim)
    total = net.reduce(ADD, net.map("math.exp %x0 : T; %t0", shifted), [dim], 0)
    return net.map(SUBTRACT, shifted, net.map("math.log %x0 : T; %t0", total))


def _mean(net: Network, x: Tensor, dims: Sequence[int]) -> Tensor:
    count = math.prod(x.shape[dim] for dim in dims)
    return net.map(f"arith.constant {count}.0 : T; arith.divf %x0, %t0 : T; %t1", net.reduce(ADD, x, dims, 0))


def norm(net: Network, x: Tensor) -> Tensor:
    rank = len(x.shape)
    dims = net.pick([rank - 1], [rank - 1], [1], range(1, rank), range(2, rank))
    centred = net.map(SUBTRACT, x, _mean(net, x, dims)) if net.chance(0.7) else x
    variance = _mean(net, net.map(MULTIPLY, centred, centred), dims)
    return net.map(MULTIPLY, centred, net.map(f"{_HALF}; arith.addf %x0, %t0 : T; math.rsqrt %t1 : T; %t2", variance))


def argmax(net: Network, x: Tensor) -> Tensor:
    """A further result, from data with ties, zeros of both signs, and perhaps NaNs."""
    pool = [*range(-9, 9), -0.0, -math.inf, *[math.nan] * net.chance(0.3)]
    data = net.given(net.numbers.choice(pool, x.shape), x.element, x.shape)
    net.results += _maximum(net, data, net.random.randrange(len(x.shape)), net.chance(0.3))[net.pick(0, 1) :]
    return x


# Images: (batch, channel, place...)


def _per_channel(net: Network, x: Tensor, values: Tensor) -> Tensor:
    return net.expand(values, [x.shape[1], *[1] * (len(x.shape) - 2)])


def batch_norm(net: Network, x: Tensor) -> Tensor:
    channels = x.shape[1:2]
    invert = (
        f'{_ONE}; math.sqrt %x0 : T; arith.cmpf one, %t1, %t0 : T; cf.assert %t2, "is 1"; arith.divf %t0, %t1 : T; %t4'
    )
    scale = net.map(invert, net.map(f"{_ONE}; arith.addf %x0, %t0 : T; %t1", net.weights(channels, least=0.1)))
    for body, values in (SUBTRACT, None), (MULTIPLY, scale), (MULTIPLY, None), (ADD, None):
        x = net.map(body, x, _per_channel(net, x, values or net.weights(channels)))
    return x


def _windows(net: Network, x: Tensor, border: float, keeps_size: bool) -> tuple[Tensor, list[int], list[int], str]:
    """The padded image, the sizes of the window and of the output, and the op's attributes."""
    places = x.shape[2:]
    is_same = keeps_size or any(isinstance(size, Open) for size in places)
    size, stride = net.pick(1, 2, 3, 3, 3, 3, 5), 1 if is_same else net.pick(1, 1, 2, 3)
    dilation = net.pick(1, 1, 1, 2) if border == 0 else 1
    window = [net.pick(1, 3, 4) if net.chance(0.1) else size for _ in places]
    reach = [(each - 1) * dilation for each in window]
    total = [far if is_same or far >= n else net.pick(0, far, far, far // 2) for n, far in zip(places, reach)]
    low, high = [each // 2 for each in total], [each - each // 2 for each in total]
    output = list(places) if is_same else [(n + t - far - 1) // stride + 1 for n, t, far in zip(places, total, reach)]
    steps = {"strides": stride, "dilations": dilation}
    attributes = ", ".join(f"{name} = dense<{step}> : vector<{len(places)}xi64>" for name, step in steps.items())
    return net.pad(x, [0, 0, *low], [0, 0, *high], border), window, output, f"{{{attributes}}}"


def _bias(net: Network, shape: Sequence[int]) -> Tensor:
    return net.broadcast(net.weights(shape[1:2]), shape, 1) if net.chance(0.5) else net.filled(shape, 0, net.element)


def _convolution_name(x: Tensor) -> str:
    return ("conv_1d_ncw_fcw", "conv_2d_nchw_fchw", "conv_3d_ncdhw_fcdhw")[len(x.shape) - 3]


def convolution(net: Network, x: Tensor, like: Tensor | None = None) -> Tensor:
    padded, window, output, attributes = _windows(net, x, 0, like is not None)
    filters = like.shape[1] if like else net.pick(*_WIDTHS)
    weights = net.weights([filters, x.shape[1], *window], x.shape[1] * math.prod(window))
    init = _bias(net, [x.shape[0], filters, *output])
    return net.named(f"{_convolution_name(x)} {attributes}", [padded, weights], init)


def depthwise(net: Network, x: Tensor) -> Tensor:
    padded, window, output, attributes = _windows(net, x, 0, False)
    name = ("1d_ncw_cw", "2d_nchw_chw", "3d_ncdhw_cdhw")[len(window) - 1]
    weights, init = net.weights([x.shape[1], *window], math.prod(window)), _bias(net, [*x.shape[:2], *output])
    return net.named(f"depthwise_conv_{name} {attributes}", [padded, weights], init)


def grouped(net: Network, x: Tensor) -> Tensor:
    if len(x.shape) != 4:
        return x
    padded, window, output, attributes = _windows(net, x, 0, False)
    groups, filters = math.gcd(x.shape[1], net.pick(2, 4, 8, 96)), net.pick(1, 2, 4, 16)
    channels = x.shape[1] // groups
    image = net.expand(padded, x.shape[:1], [groups, channels], *([size] for size in padded.shape[2:]))
    weights = net.weights([groups, filters, channels, *window], channels * math.prod(window))
    init = net.filled([x.shape[0], groups, filters, *output], 0, net.element)
    return net.collapse(net.named(f"conv_2d_ngchw_gfchw {attributes}", [image, weights], init), 1)


def transposed(net: Network, x: Tensor) -> Tensor:
    """A convolution of the image with zeros between its pixels, and with the weights turned round."""
    if len(x.shape) != 4 or any(isinstance(size, Open) for size in x.shape[2:]):
        return x
    size, stride, filters = net.pick(2, 3, 4), net.pick(2, 2, 3), net.pick(*_WIDTHS[:8])
    border = net.random.randrange(size // 2, size)
    weights = net.weights([x.shape[1], filters, size, size], x.shape[1])
    indices = "".join(f"linalg.index {loop} : index;" for loop in range(4))
    turn = f"""{indices} arith.constant {size - 1} : index; arith.subi %t4, %t2 : index; arith.subi %t4, %t3 : index;
        tensor.extract {weights.name}[%t1, %t0, %t5, %t6] : {weights.type}; %t7"""
    (turned,) = net.generic(turn, [], [(net.filled([filters, x.shape[1], size, size], 0, x.element), "a b c d")])
    places = [(n - 1) * stride + 1 + 2 * border + net.pick(0, 1) for n in x.shape[2:]]
    zeros = net.filled([*x.shape[:2], *places], 0, x.element)
    spread = net.insert(x, zeros, [0, 0, border, border], [1, 1, stride, stride])
    init = _bias(net, [x.shape[0], filters, *(n - size + 1 for n in places)])
    return net.named("conv_2d_nchw_fchw", [spread, turned], init)


def pooling(net: Network, x: Tensor) -> Tensor:
    if len(x.shape) == 5:
        return x
    kind, start = net.pick(("max", -math.inf), ("sum", 0))
    padded, window, output, attributes = _windows(net, x, start, False)
    init = net.filled([*x.shape[:2], *output], start, x.element)
    name = f"pooling_{'ncw' if len(window) == 1 else 'nchw'}_{kind} {attributes}"
    return net.map("math.tanh %x0 : T; %t0", net.named(name, [padded, net.empty(window, x.element)], init))


def residual(net: Network, x: Tensor) -> Tensor:
    return net.map(ADD, batch_norm(net, convolution(net, x, like=x)), x)


def excitation(net: Network, x: Tensor) -> Tensor:
    means = _mean(net, x, range(2, len(x.shape)))
    return net.map(MULTIPLY, x, activation(net, convolution(net, means, like=means)))


def branches(net: Network, x: Tensor) -> Tensor:
    joined = net.concat(1, activation(net, convolution(net, x, like=x)), x)
    return net.slice(joined, 1, 1, x.shape[1]) if net.chance(0.4) else joined


def image(net: Network) -> Tensor:
    rank = net.pick(1, 2, 2, 2, 2, 3)
    sides = ((1, 9, 50, 130), (1, 5, 7, 14, 17, 28, 33), (2, 5, 8))[rank - 1]
    places = [_maybe_open(net, net.pick(*sides), 0.05) for _ in range(rank)]
    return net.input([_maybe_open(net, net.pick(1, 1, 2), 0.2), net.pick(*_WIDTHS), *places])


# Sequences: (batch, place, feature)


def _product(net: Network, first: Tensor, second: Tensor) -> Tensor:
    init = net.filled([*first.shape[:-1], second.shape[-1]], 0, net.element)
    return net.named("matmul" if len(first.shape) == 2 else "batch_matmul", [first, second], init)


def linear(net: Network, x: Tensor, width: int = 0) -> Tensor:
    (batch, length, features), width = x.shape, width or net.pick(*_WIDTHS, 200)
    weights = net.transpose(net.weights([width, features], features), [1, 0])
    if net.chance(0.5):
        result = net.expand(_product(net, net.collapse(x, 0), weights), [batch, length], [width])
    else:
        init = net.empty([batch, features, width], x.element)
        result = _product(net, x, *net.generic("%x0", [(weights, "b c")], [(init, "a b c")]))
    return net.map(ADD, result, net.weights([width])) if net.chance(0.7) else result


def _masked(net: Network, scores: Tensor, kind: str) -> Tensor:
    batch, _, rows, columns = scores.shape
    shape = net.pick([batch, 1, 1, columns], [batch, 1, rows, columns], [rows, columns])
    is_kept = net.numbers.random(shape) < 0.7
    is_kept[..., 0] |= kind != "safe"
    hidden = net.scalar(-math.inf, scores.element)
    if kind == "causal":
        body = "linalg.index 2 : index; linalg.index 3 : index; arith.cmpi ule, %t1, %t0 : index"
        return net.map(f"{body}; arith.select %t2, %x0, {hidden} : T; %t3", scores)
    if kind == "added":
        return net.map(ADD, scores, net.given(np.where(is_kept, 0, -math.inf), scores.element, shape))
    return net.map(f"arith.select %x1, %x0, {hidden} : T; %t0", scores, net.given(is_kept, "i1", shape))


def attention(net: Network, x: Tensor) -> Tensor:
    heads, depth, (batch, _, features) = net.pick(1, 2, 3), net.pick(8, 16, 20, 64), x.shape
    other = net.input([batch, _maybe_open(net, net.pick(1, 19, 300), 0.3), 8]) if net.chance(0.3) else x

    def by_head(source: Tensor, order: Sequence[int]) -> Tensor:
        split = net.expand(linear(net, source, heads * depth), [batch], source.shape[1:2], [heads, depth])
        return net.collapse(net.transpose(split, order), 0)

    def product(first: Tensor, second: Tensor) -> Tensor:
        result = _product(net, first, second)
        return net.expand(result, [batch, heads], *([size] for size in result.shape[1:]))

    scores = product(by_head(x, [0, 2, 1, 3]), by_head(other, [0, 2, 3, 1]))
    scores = net.map(f"arith.constant {depth**-0.5:.3f} : T; arith.mulf %x0, %t0 : T; %t1", scores)
    if kind := net.pick("", "causal", "added", "chosen", "safe"):
        scores = _masked(net, scores, kind)
    shares = softmax(net, scores, 3)
    if kind == "safe":  # A row that is all hidden gives zeros, not NaNs.
        is_hidden = f"arith.cmpf oeq, %x0, {net.scalar(-math.inf, x.element)} : T; %t0"
        is_blank = net.reduce("arith.andi %x0, %x1 : i1; %t0", net.map(is_hidden, scores, element="i1"), [3], 1)
        shares = net.map("arith.constant 0.0 : T; arith.select %x1, %t0, %x0 : T; %t1", shares, is_blank)
    if net.chance(0.1):
        net.results.append(shares)
    mixed = product(net.collapse(shares, 0), by_head(other, [0, 2, 1, 3]))
    return net.map(ADD, linear(net, net.collapse(net.transpose(mixed, [0, 2, 1, 3]), 2), features), x)


def embedding(net: Network, x: Tensor) -> Tensor:
    table = net.weights([net.pick(1, 11, 60), x.shape[2]])
    words = net.given(net.numbers.integers(table.shape[0], size=x.shape[:2]), "i64", x.shape[:2])
    body = f"""arith.index_cast %x0 : i64 to index; linalg.index 2 : index; arith.constant {table.shape[0]} : index;
        arith.cmpi ult, %t0, %t2 : index; cf.assert %t3, "no such word";
        tensor.extract {table.name}[%t0, %t1] : {table.type}; %t5"""
    return net.map(ADD, x, *net.generic(body, [(words, "a b")], [(net.empty(x.shape, x.element), "a b c")]))


def sequence(net: Network) -> Tensor:
    length = _maybe_open(net, net.pick(1, 2, 7, 33, 64, 130, 260), 0.3)
    return net.input([_maybe_open(net, net.pick(1, 1, 2), 0.15), length, net.pick(*_WIDTHS)])


# Narrow numbers


def narrow_contraction(net: Network) -> Tensor:
    """A product or a convolution of int8 or bf16."""
    sizes = {loop: net.pick(1, 2, 5, 16, 23, 64, 70) for loop in "mnk"} | {"b": 2, "r": 3}
    subscripts = net.pick(*(f"{a}, {b}, m n" for a in ("m k", "k m") for b in ("k n", "n k")))
    subscripts = net.pick(subscripts, subscripts, "b m k, b k n, b m n", "b m+r k, r k n, b m n")
    if "+" not in subscripts:
        sizes |= {loop: _maybe_open(net, sizes[loop], 0.2) for loop in "mnk"}
    maps, is_integer = subscripts.split(", "), net.chance(0.6)
    shapes = [[sizes.get(each) or sizes["m"] + 2 for each in map.split()] for map in maps]
    narrow, wide = ("i8", "i32") if is_integer else ("bf16", "f32")
    data = [net.numbers.integers(-128, 128, shape) / (1 if is_integer else 64) for shape in shapes[:2]]
    inputs = [net.given(data[at], narrow, shapes[at], net.chance(0.5 * at)) for at in (0, 1)]
    kind, widenings = ("i", ("extsi", "extsi", "extui")) if is_integer else ("f", ("extf",))
    body = "".join(f"arith.{net.pick(*widenings)} %x{at} : {narrow} to {wide};" for at in (0, 1))
    body += f"arith.mul{kind} %t0, %t1 : {wide}; arith.add{kind} %x2, %t2 : {wide}; %t3"
    init = net.filled(shapes[2], net.pick(0, 0, 2**31 - 1 if is_integer else 3), wide)
    return net.generic(body, list(zip(inputs, maps)), [(init, maps[2])])[0]


_ANYWHERE = (activation, activation, softmax, log_softmax, norm, argmax)
_ON_IMAGES = (*[convolution, depthwise, batch_norm, residual] * 3, grouped, transposed, pooling, excitation, branches)
_ON_SEQUENCES = (*[linear, attention] * 3, embedding)


def write_network(seed: int) -> Network:
    net = Network(seed)
    if net.chance(0.15):
        net.results += [narrow_contraction(net) for _ in range(3)]
        return net
    start, layers = net.pick((image, _ON_IMAGES), (image, _ON_IMAGES), (sequence, _ON_SEQUENCES))
    x = start(net)
    for _ in range(net.random.randint(1, 6)):
        if net.chance(0.08) and x not in net.arguments:
            net.results.append(x)
        x = net.pick(*layers, *_ANYWHERE)(net, x)
        if math.prod(x.shape) > _MOST_ELEMENTS:
            break
    net.results.append(x)
    return net
