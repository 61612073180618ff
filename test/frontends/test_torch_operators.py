"""The corners of single ops, most of which torch-mlir alone gets wrong. tools/check_torch_ops.py tries all ops."""

import math
from functools import partial

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("torch_mlir")
F = torch.nn.functional

pytestmark = pytest.mark.usefixtures("fresh_torch")

ODD = [math.nan, -math.inf, math.inf, -0.0, 0.0, 0.1, -2.5, 3e9, 1e-40, 7.0, 7.0, math.nan]


def check(function, *arguments, dynamic=False):
    compiled = torch.compile(function, backend="pyopt", fullgraph=True, dynamic=dynamic, options={"fallback": False})
    torch.testing.assert_close(compiled(*arguments), function(*arguments), equal_nan=True, rtol=2e-5, atol=2e-6)


def test_a_nan_wins_on_either_side():
    def function(x):
        a, b, rows = x[:, None], x, x.view(4, 3)
        extremes = a.maximum(b), a.minimum(b), a.fmax(b), a.clamp(b, 5 + b), F.hardtanh(x), x.relu()
        return *extremes, *rows.max(1), rows.argmin(0), x.argmax(), *rows.cummax(0), *rows.median(1), x.nanmedian()

    check(function, torch.tensor(ODD))


def test_sorting_is_stable_and_puts_nan_last():
    def function(x):
        return *x.sort(stable=True), *x.sort(descending=True, stable=True), x.topk(5).values, x.kthvalue(11).values

    check(function, torch.tensor(ODD), dynamic=True)


@pytest.mark.parametrize("dynamic", [False, True])
def test_the_best_few_of_a_long_row(dynamic):
    def function(x, least, flags):
        odd = x[0].index_put([torch.arange(12) * 9], torch.tensor(ODD))
        extremes = odd.topk(7).values, odd.topk(7, largest=False).values, flags.topk(3, largest=False).values
        return *x.topk(9), *x.t().topk(2, 0, largest=False), *x.topk(0), x.topk(150).values, *extremes, *least.topk(1)

    least = torch.tensor([[-(2**63)], [5]])
    check(function, torch.randn(3, 200), least, torch.tensor([200, 0, 255, 7], dtype=torch.uint8), dynamic=dynamic)


def test_signs_and_remainders_are_exact():
    def function(x):
        a, b = x[1:-1, None], x[1:-1]
        return a.fmod(b), a % b, a // b, a.copysign(b), b.signbit(), a.nextafter(b).view(torch.int32), x == 0.1, x**0.5

    check(function, torch.tensor(ODD))


def test_ops_that_torch_mlir_folds_asserts_or_approximates():
    def function(x):
        return x == x, x.reciprocal(), F.gelu(x[3:-1].clamp(-3, 3), approximate="tanh"), *x.frexp()

    check(function, torch.tensor(ODD))


def test_integers_keep_all_their_bits():
    def function(n, small):
        return n // 3, n % -7, n / 2, n << 70, n >> 62, n ** (n % 3), small.max(), small.sort()[0], small > 100, -small

    check(function, torch.tensor([2**62 + 1, -(2**60) - 1, 5, -1]), torch.tensor([200, 3, 255], dtype=torch.uint8))


def test_scalars_and_empty_tensors():
    def function(one, none):
        of_one = one.sum(0), one.argmax(), one.cumsum(0), one.softmax(0), one.sort()[1], one.flip(0) + 1
        return *of_one, none.sum(1), none.prod(), none.all(1), none @ none.T, none.exp(), F.pad(none, [1, 0], value=2)

    check(function, torch.tensor(2.0), torch.ones(3, 0))


def test_scatters_take_negative_and_repeated_indices():
    def function(x, at, values):
        columns, index = x.index_put((at[:, None], at), values, accumulate=True), (at % 4).expand(3, 3)
        reduced = [x.scatter_reduce(1, index, values, kind, include_self=False) for kind in ("mean", "amin", "prod")]
        return columns, *reduced, x.index_add(1, at % 4, x[:, :3], alpha=2), x.index_fill(0, at, 5), x[at, at]

    check(function, torch.randn(4, 4), torch.tensor([-1, 0, 3]), torch.randn(3, 3))


def test_windows_that_overhang():
    def function(x):
        values, places = F.max_pool2d(x, 3, 2, 1, (1, 2), ceil_mode=True, return_indices=True)
        averages = [F.avg_pool2d(x, 3, 2, 1, True, includes) for includes in (False, True)]
        adaptive = *F.adaptive_max_pool2d(x, (4, 3), True), F.adaptive_avg_pool2d(x, (4, 3))
        return values, places, *averages, *adaptive, F.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), 2)

    check(function, torch.randn(2, 6, 8))


def test_convolutions_and_paddings_that_cut():
    def function(x, weight):
        spread = F.conv_transpose1d(x, weight, stride=2, padding=3, output_padding=1, groups=2)
        return spread, F.pad(x, [-2, 3, 1, -1]), F.interpolate(x[None], (3, 4), mode="bicubic", antialias=True)

    check(function, torch.randn(1, 4, 9), torch.randn(4, 3, 2))


def test_searches_and_histograms():
    def function(x, edges):
        found = torch.searchsorted(edges, x), torch.bucketize(x, edges, right=True)
        return *found, x.histc(4, -3, 7), x[3:-1].histogram(edges).hist, torch.nonzero_static(x > 0, size=7)

    check(function, torch.tensor(ODD), torch.tensor([-3.0, 0, 0.1, 5, 7]))


def test_special_functions():
    def function(x, p):
        return x.lgamma(), x.digamma(), x.polygamma(2), x.erfc(), torch.special.ndtri(p), (2 * p - 1).erfinv()

    x, p = [-7.25, -0.4, 1e-3, 1, 2.5, 40, 1e9], [0, 1e-30, 0.1, 0.5, 0.500001, 0.99, 1, 2]
    check(function, *(torch.tensor(each, dtype=torch.float64) for each in (x, p)))


def test_fourier_transforms():
    def function(x):
        return torch.fft.rfft(x, norm="ortho"), torch.fft.irfft(torch.complex(x, x)[:, :4], 7)

    check(function, torch.randn(3, 40, dtype=torch.float64))


def test_an_op_that_is_no_primitive_is_refused():
    with pytest.raises(Exception, match=r"aten\.linalg_qr has no lowering"):
        check(torch.linalg.qr, torch.ones(3, 3))


def test_constants_of_uint8():
    def function(x, cleared):
        high = torch.full((3,), 200, dtype=torch.uint8)
        alone = high, high[:0].clone(), high.float(), high > 100, high // 3, high + high, high.sum()
        mixed = (
            torch.cat([x, high]),
            torch.where(x > 5, high, x),
            high.index_put([x[:1].long()], x[2:]),
            x.maximum(high),
        )
        return *alone, *mixed, cleared.fill_(250).clone()

    check(function, torch.tensor([1, 7, 255], dtype=torch.uint8), torch.zeros(2, dtype=torch.uint8))


def test_the_angle_of_a_real_number_keeps_its_dtype():
    compiled = torch.compile(torch.angle, backend="pyopt", options={"fallback": False})
    for dtype in torch.bfloat16, torch.float64:
        expected = torch.tensor([math.pi, 0], dtype=dtype)
        torch.testing.assert_close(compiled(torch.tensor([-2, 3], dtype=dtype)), expected, rtol=0, atol=0)


def test_evenly_spaced_integers_have_whole_ends():
    def function(x):
        spaced = partial(torch.linspace, dtype=torch.int64)
        return spaced(4.3, 1, 50), spaced(0, 2**25 + 3, 4), spaced(x[0], x[1], 5), spaced(2, 9, 1), spaced(2, 9, 0)

    check(function, torch.tensor([1.7, 30.2]))
