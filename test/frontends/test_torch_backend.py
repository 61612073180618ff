"""Small functions through torch.compile: how tensors go in and out, what is checked, and what falls back."""

import gc
import inspect
import threading
import warnings

import numpy as np
import pytest

import pyopt

pytest.importorskip("torch_mlir")
torch = pytest.importorskip("torch")

from torch import nn  # noqa: E402
from torch.utils._pytree import tree_leaves  # noqa: E402

from pyopt.backend.jit import CompiledFunction  # noqa: E402
from pyopt.frontends.pytorch import FallbackWarning, lowering, to_linalg  # noqa: E402

pytestmark = pytest.mark.usefixtures("fresh_torch")


def compile(function, dynamic=None, **options):
    return torch.compile(
        function, backend="pyopt", fullgraph=True, dynamic=dynamic, options={"fallback": False, **options}
    )


def sharing(tensors):
    """Which of them lie in the same memory."""
    starts = [each.untyped_storage().data_ptr() for each in tensors if torch.is_tensor(each) and each.numel()]
    return [starts.index(start) for start in starts]


def assert_same(function, make_inputs, compiled=None):
    """In results, strides, what shares memory, and what becomes of the inputs."""
    outcomes = []
    for call in (compiled or compile(function), function):
        torch.manual_seed(0)
        inputs = make_inputs()
        outcomes.append(tree_leaves([inputs, call(*inputs)]))
    torch.testing.assert_close(*outcomes, check_stride=True)
    assert sharing(outcomes[0]) == sharing(outcomes[1])


@pytest.fixture
def calls(monkeypatch):
    """The arguments and results of each call of compiled code."""
    seen, original = [], CompiledFunction.__call__

    def spy(self, *arguments):
        seen.append((arguments, original(self, *arguments)))
        return seen[-1][1]

    monkeypatch.setattr(CompiledFunction, "__call__", spy)
    return seen


@pytest.fixture
def jits(monkeypatch):
    """The settings of each compilation."""
    seen, original = [], pyopt.api.jit
    monkeypatch.setattr(
        pyopt.api, "jit", lambda module, **settings: seen.append(settings) or original(module, **settings)
    )
    return seen


def test_dense_tensors_pass_without_copies(calls):
    inputs = torch.randn(2, 3, 4, 5).to(memory_format=torch.channels_last), torch.randn(9, 5, 4).bfloat16()[1].t()
    result = compile(lambda x, y: x + y)(*inputs)
    ((arrays, array),) = calls
    assert [each.ctypes.data for each in (*arrays, array)] == [each.data_ptr() for each in (*inputs, result)]
    assert all(each.flags.c_contiguous for each in arrays)
    assert inputs[0].untyped_storage().resizable()


LAYOUTS = {
    "transposed": lambda: torch.randn(6, 4).t(),
    "with gaps": lambda: torch.randn(9, 13)[1::2, 1::2],
    "repeated": lambda: torch.randn(6).expand(4, 6),
    "size 1": lambda: torch.randn(3, 1, 5).permute(2, 1, 0),
    "channels last": lambda: torch.randn(2, 3, 4, 5).to(memory_format=torch.channels_last),
    "0-d": lambda: torch.randn(()),
    "empty": lambda: torch.randn(0, 3),
    "negated lazily": lambda: torch.randn(4, dtype=torch.complex64).conj().imag,
}


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, dynamic):
    def function(x):
        return x * 2 + 1, x.sum(0)

    assert_same(function, lambda: [LAYOUTS[layout]()], compile(function, dynamic))


def test_dtypes():
    kinds = [
        torch.bfloat16,
        torch.float16,
        torch.float64,
        torch.uint8,
        torch.int8,
        torch.int16,
        torch.int32,
        torch.int64,
    ]

    def function(flags, *tensors):
        return ~flags, [(each * 3, each > 100, each.float()) for each in tensors]

    assert_same(function, lambda: [torch.rand(9) > 0.5, *(torch.randint(256, (9,)).to(kind) for kind in kinds)])


def test_results_share_memory_as_in_pytorch():
    def function(x):
        y = x.exp()
        twins = (x + 1, x + 1, x.clone(), x.clone(), torch.zeros(3), torch.zeros(3), torch.tensor([1.0, 2.0]))
        return (
            x,
            x[1:].t(),
            y,
            y,
            y[:, ::2],
            y.split(2),
            (x * 2)[0].expand(5, -1),
            y.as_strided((2, 2), (1, 3), 1),
            twins,
        )

    assert_same(function, lambda: [torch.randn(4, 6)])


def test_a_constant_result_is_new_each_time():
    compiled = compile(lambda x: (x + 1, torch.tensor([1.0, 2.0]), torch.ones(2000)))
    for each in compiled(torch.ones(2)):
        each.zero_()
    assert [float(each.sum()) for each in compiled(torch.ones(2))] == [4, 3, 2000]


def update(x, y):
    x.mul_(2)
    x[0] += y[1]
    return x + y


def overlapping():
    x = torch.randn(5, 3)
    return x[:4], x[1:]


@pytest.mark.parametrize(
    "inputs",
    [
        lambda: (torch.randn(4, 3), torch.randn(4, 3)),
        lambda: (torch.randn(3, 4).t(), torch.randn(4, 3)),
        lambda: (torch.randn(8, 7)[::2, 1::2], torch.randn(4, 3)),
        lambda: [torch.randn(4, 3)] * 2,
        overlapping,
    ],
    ids=["apart", "transposed", "with gaps", "the same", "overlapping"],
)
def test_updates_in_place(inputs):
    assert_same(update, inputs)


def test_a_swap_reads_the_old_values():
    def swap(x, y):
        old = x.clone()
        x.copy_(y)
        y.copy_(old)

    assert_same(swap, lambda: (torch.randn(4), torch.randn(4)))


def test_a_cache_is_updated_where_it_is(calls):
    def step(cache, at, row):
        cache.index_copy_(1, at, row)
        return cache.sum(1)

    compiled, cache = compile(step), torch.zeros(2, 5, 3)
    totals = [compiled(cache, torch.tensor([at]), torch.full((2, 1, 3), at + 1.0))[0, 0] for at in range(4)]
    assert totals == [1, 3, 6, 10] and cache[1, :, 2].tolist() == [1, 2, 3, 4, 0]
    with pytest.raises(IndexError):
        compiled(cache, torch.tensor([5]), torch.ones(2, 1, 3))
    assert cache[1, :, 2].tolist() == [1, 2, 3, 4, 0]
    assert all(result.shape == (2, 3) for _, result in calls) and cache._version > 0


def test_an_update_leaves_the_old_value_to_those_who_need_it():
    def function(x, y, z):
        before, turned = x * 1, x.t().clone()
        x.copy_(turned @ x)
        y.zero_()
        z.copy_(z.flip(0))
        z[1:] += z[:-1].clone()
        return before, x, x[0], y + 1, z.clone()

    for dynamic in (False, True):
        assert_same(
            function, lambda: (torch.randn(9, 9), torch.randn(5, 3).t(), torch.randn(70)), compile(function, dynamic)
        )


SIZED = {
    "reshapes": lambda x: (x.reshape(x.shape[1], -1) + 1, x.flatten() + 1, x.view(-1, 1, x.shape[1]).cumsum(0)),
    "sizes as results": lambda x: (x.shape[0] * 2, x.numel(), (x + 1)[: x.shape[0] // 2]),
    "formulas": lambda x: x[: x.shape[0] % 4 + 2] * x.shape[1] ** -0.5 + torch.sym_max(x.shape[0], 8),
    "joined": lambda x: torch.cat([x, x + 1, x[1:]]).softmax(0) @ x.t(),
    "a formula of 1": lambda x: x[: x.shape[0] // 6] + x,
    "strided": lambda x: x.exp().as_strided((x.shape[0] - 1, 2), (x.shape[1], 1), 1) + 1,
}


@pytest.mark.parametrize("name", SIZED)
def test_dynamic_sizes(name):
    compiled = compile(SIZED[name], dynamic=True)
    assert_same(SIZED[name], lambda: [torch.randn(6, 7)], compiled)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_same(SIZED[name], lambda: [torch.randn(11, 4)], compiled)


def test_python_numbers_may_change():
    compiled, x = compile(lambda x, count, scale: x.repeat(count) * scale + count), torch.randn(3)
    for count, scale in [(2, 0.5), (3, 1.5), (4, -2.5)]:
        torch.testing.assert_close(compiled(x, count, scale), x.repeat(count) * scale + count)


INDEXING = {
    "embedding": lambda x, at: nn.functional.embedding(at, x),
    "index": lambda x, at: x[at],
    "second index": lambda x, at: x[torch.tensor([0, 1]), at],
    "gather": lambda x, at: x.gather(1, at[None]),
    "index_select": lambda x, at: x.index_select(1, at),
    "index_put": lambda x, at: x.index_put([at], x[0]),
    "index_add": lambda x, at: x.index_add(0, at, x[:2]),
    "scatter": lambda x, at: x.scatter(1, at[None], x),
    "nll_loss": lambda x, at: nn.functional.nll_loss(x[:2], at),
    "one_hot": lambda x, at: nn.functional.one_hot(at, 4),
}


@pytest.mark.parametrize("name", INDEXING)
def test_an_index_out_of_range_raises(name):
    function, x = INDEXING[name], torch.randn(4, 4)
    compiled = compile(function)
    for number in (4, -5, 2**40, -(2**63), -1, -4, 3):
        at = torch.tensor([1, number])
        try:
            expected = function(x, at)
        except (IndexError, RuntimeError):
            with pytest.raises((IndexError, RuntimeError)):
                compiled(x, at)
        else:
            torch.testing.assert_close(compiled(x, at), expected)


def test_integer_division_does_not_trap():
    def function(x, y):
        return x // y, x % y, x.fmod(y), x.div(y, rounding_mode="trunc"), x // -1

    compiled, least = compile(function), -(2**31)
    x = torch.tensor([7, -7, least], dtype=torch.int32)
    found = compiled(x, torch.tensor([2, 2, -1], dtype=torch.int32))
    assert [each.tolist() for each in found] == [[3, -4, least], [1, 1, 0], [1, -1, 0], [3, -3, least], [-7, 7, least]]
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        compiled(x, torch.tensor([2, 0, 1], dtype=torch.int32))


def test_an_assertion_is_kept():
    def function(x):
        torch._assert_async((x > 0).all(), "must be positive")
        return x.log()

    compiled = compile(function)
    assert compiled(torch.ones(2)).tolist() == [0, 0]
    with pytest.raises(RuntimeError, match="must be positive"):
        compiled(torch.zeros(2))


def layers():
    return nn.Sequential(nn.Linear(40, 50), nn.BatchNorm1d(50), nn.ReLU()).eval()


@pytest.mark.parametrize("freeze", [False, True])
def test_a_model_follows_its_weights(freeze, calls):
    model, x = layers(), torch.randn(3, 40)
    compiled = compile(model, freeze=freeze)
    torch.testing.assert_close(compiled(x), model(x))
    model[0].bias.add_(1)
    torch.testing.assert_close(compiled(x), model(x))
    model[0].weight = nn.Parameter(torch.randn(50, 40) / 8)
    torch.testing.assert_close(compiled(x), model(x))
    assert [len(arguments) for arguments, _ in calls] == ([1, 2, 1] if freeze else [7, 7, 7])


def test_models_that_share_a_graph_keep_their_own_frozen_weights(jits, calls):
    models, x = [layers(), layers()], torch.randn(3, 40)
    compiled = compile(lambda model, x: model(x), freeze=True)
    for model in models * 2:
        torch.testing.assert_close(compiled(model, x), model(x))
    assert len(jits) == 2 and all(len(arguments) == 1 for arguments, _ in calls)


def test_weights_that_are_replaced_again_and_again_stop_being_frozen(jits):
    model, x = nn.Linear(2, 2), torch.randn(2)
    compiled = compile(model, freeze=True)
    for _ in range(9):
        model.weight = nn.Parameter(torch.randn(2, 2))
        gc.collect()
        torch.testing.assert_close(compiled(x), model(x))
    assert len(jits) <= 6


def test_a_buffer_that_the_graph_updates_is_not_frozen(jits):
    model, twin, x = nn.BatchNorm1d(4), nn.BatchNorm1d(4), torch.randn(8, 4)
    compiled = compile(model, freeze=True)
    for _ in range(3):
        torch.testing.assert_close(compiled(x), twin(x))
    torch.testing.assert_close(model.state_dict(), twin.state_dict())
    assert len(jits) == 1


@pytest.mark.parametrize("freeze", [False, True])
def test_no_data_goes_through_torch_mlir(freeze, monkeypatch):
    texts, original = [], lowering._to_linalg
    monkeypatch.setattr(lowering, "_to_linalg", lambda text: texts.append(text) or original(text))
    model, table = nn.Linear(300, 300), list(range(300))
    compile(lambda x: model(x) + torch.tensor(table), freeze=freeze)(torch.ones(300))
    assert len(texts) == 1 and "literal" not in texts[0]


def test_threads_follow_pytorch_unless_told(jits):
    before, x = torch.get_num_threads(), torch.randn(512, 512)
    try:
        following, told = compile(lambda x: x + 1), compile(lambda x: x + 2, threads=3)
        for count in (2, 1):
            torch.set_num_threads(count)
            torch.testing.assert_close(following(x), x + 1)
        torch.testing.assert_close(told(x), x + 2)
    finally:
        torch.set_num_threads(before)
    assert [settings["threads"] for settings in jits] == [2, 1, 3]


def test_python_threads_may_call_at_once():
    compiled, wrong = compile(lambda x: x.t() @ x), []
    compiled(torch.ones(64, 64))

    def work(number):
        with torch.no_grad():
            wrong.extend(number for _ in range(200) if compiled(torch.full((64, 64), number))[5, 5] != 64 * number**2)

    threads = [threading.Thread(target=work, args=(float(number),)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert wrong == []


def test_inference_mode_and_autocast():
    with torch.inference_mode():
        model, x = layers(), torch.randn(3, 40)
        torch.testing.assert_close(compile(model, freeze=True)(x), model(x))
        with torch.autocast("cpu", torch.bfloat16):
            torch.testing.assert_close(compile(model)(x), model(x), atol=2e-2, rtol=2e-2)


def test_compiled_code_is_kept_in_the_cache(tmp_path):
    for _ in range(2):
        torch.compiler.reset()
        assert compile(lambda x: x + 1, cache=tmp_path, exact_floats=True)(torch.ones(2)).tolist() == [2, 2]
        assert len(list(tmp_path.iterdir())) == 1


@torch.library.custom_op("pyopt_test::twice", mutates_args=())
def twice(x: torch.Tensor) -> torch.Tensor:
    return x * 2


twice.register_fake(torch.empty_like)

REFUSED = {
    "pyopt_test.twice has no lowering": lambda x: twice(x) + 1,
    "random numbers": lambda x: x + torch.rand(3),
    "depends on data": lambda x: x[x > 0] + 1,
    "higher-order op 'cond'": lambda x: torch.cond(x.sum() > 0, torch.sin, torch.cos, [x]),
}


def assert_falls_back(function, x, cause):
    compiled = torch.compile(function, backend="pyopt", fullgraph=True)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            torch.manual_seed(0)
            found = compiled(x)
    (warning,) = (str(each.message) for each in caught if each.category is FallbackWarning)
    assert cause in warning and "test_torch_backend.py" in warning
    torch.manual_seed(0)
    torch.testing.assert_close(found, function(x))
    with pytest.raises((RuntimeError, pyopt.Error), match=cause):
        compile(function)(x)
    return found


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_compiled_runs_in_pytorch(cause):
    assert_falls_back(REFUSED[cause], torch.tensor([1.0, -2.0, 3.0]), cause)


def test_another_device_runs_in_pytorch():
    assert_falls_back(lambda x: x + 1, torch.ones(3, device="meta"), "device 'meta'")


def test_gradients_come_from_pytorch():
    with torch.enable_grad():
        x = torch.tensor([1.0, 2.0], requires_grad=True)
        assert_falls_back(lambda x: (x * x).sum(), x, "needs gradients").backward()
        assert x.grad.tolist() == [2, 4]
        assert compile(lambda x: x.detach() * 2)(x).tolist() == [2, 4]


def test_a_limit_that_shows_in_a_call_falls_back(monkeypatch):
    original = lowering._to_linalg
    failing = '%never = arith.constant false\n cf.assert %never, "unimplemented"\n return'
    monkeypatch.setattr(lowering, "_to_linalg", lambda text: original(text).replace("return", failing))
    assert_falls_back(lambda x: (x + 1).t(), torch.ones(3, 2), "does not take these inputs: unimplemented")


def test_a_crash_of_torch_mlir_is_survived(tmp_path, monkeypatch):
    tool = tmp_path / "torch-mlir-opt"
    tool.write_text("#!/bin/sh\nulimit -c 0\nkill -ABRT $$\n")
    tool.chmod(0o755)
    monkeypatch.setattr(lowering, "_TOOL", tool)
    assert_falls_back(lambda x: x + 1, torch.ones(3), "torch-mlir crashed")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"options": {"freez": True}}, "no option 'freez'; did you mean 'freeze'"),
        ({"options": {"threads": 0}}, "'threads' must be a whole number"),
        ({"options": {"fallback": "no"}}, "'fallback' must be True or False"),
        ({"options": {"cache": 3}}, "'cache' must be the path"),
        ({"mode": "max-autotune"}, "no mode 'max-autotune'"),
    ],
)
def test_a_wrong_option_is_an_error(given, message):
    with pytest.raises(RuntimeError, match=message):
        torch.compile(lambda x: x + 1, backend="pyopt", **given)(torch.ones(2))


class Scaled(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.plain = nn.Embedding(10, 4), torch.randn(4)
        self.register_buffer("scale", torch.randn(4), persistent=False)

    def forward(self, words, unused, *, shift):
        return {"sum": self.words(words).flatten(0, 1) * self.scale + self.plain + shift, "nothing": None}


def test_a_model_as_linalg():
    model, length = Scaled(), torch.export.Dim("length")
    examples, shapes = (torch.randint(10, (2, 3)), torch.ones(1)), {"words": {1: length}, "unused": None, "shift": None}
    module = to_linalg(model, examples, {"shift": 2.0}, dynamic_shapes=shapes)
    assert "@main(%arg0: tensor<2x?xi64>, %arg1: tensor<1xf32>) -> tensor<?x4xf32>" in str(module)
    pyopt.run_passes(module, "canonicalize,linalg-fuse-elementwise-ops")
    function, words = pyopt.jit(module).main, torch.randint(10, (2, 5))
    np.testing.assert_allclose(function(words, examples[1]), model(words, None, shift=2.0)["sum"], atol=1e-5)
    with pytest.raises(pyopt.Error, match="index out of range"):
        function(words + 10, examples[1])


def test_the_public_names_keep_their_parameters():
    assert list(inspect.signature(to_linalg).parameters)[:4] == ["model", "args", "kwargs", "dynamic_shapes"]
    assert issubclass(FallbackWarning, UserWarning)


def test_a_function_as_linalg():
    assert pyopt.jit(to_linalg(lambda x: x.t() * 2, (torch.ones(1, 2),))).main(np.float32([[1, 2]])).tolist() == [
        [2],
        [4],
    ]
    with pytest.raises(pyopt.Error, match="overwrites"):
        to_linalg(lambda x: x.add_(1), (torch.ones(2),))
    with pytest.raises(pyopt.Error, match="random numbers"):
        to_linalg(lambda x: x + torch.rand(2), (torch.ones(2),))
