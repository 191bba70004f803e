"""What is PyTorch's own: its checks of an operator, the compiler, autocast, streams and graphs."""

import gc
import io
import sys

import hurstle
import pytest
from frameworks import GATHER, SCALE, prices
from needs import need, need_modules

need_modules("torch")

import hurstle.torch as ht  # noqa: E402
import torch  # noqa: E402
from hurstle import _core  # noqa: E402
from torch.testing import assert_close  # noqa: E402
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

EXACTLY = {"atol": 0, "rtol": 0, "equal_nan": True}


def need_cuda():
    need(torch.cuda.is_available(), "CUDA for PyTorch", "cuda")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        need_cuda()
    torch.compiler.reset()
    return request.param


def leaf(values, device, dtype=torch.float64):
    return torch.tensor(values, dtype=dtype, device=device, requires_grad=True)


# Each is a function, and the values of the inputs that get gradients.
DIFFERENTIABLE = {
    "fgn": (lambda h: ht.simulate("fgn", hurst=h, steps=8, paths=3, seed=1), [0.3]),
    "rbergomi": (
        lambda h, eta: ht.simulate(
            "rbergomi", hurst=h, eta=eta, rho=-0.5, steps=8, paths=2, seed=1
        ),
        [0.1, [1.0, 1.5]],
    ),
    "diff": (lambda x, d: ht.diff(x, d, window=5, warmup="drop", log=True), [prices(2, 12), 0.4]),
    "diff, an order each": (
        lambda x, d: ht.diff(x, d, expanding=True),
        [prices(2, 2, 9), [0.3, 1.2]],
    ),
    "diff in x": (lambda x: ht.diff(x, 0.4, threshold=0.05, warmup="partial"), [prices(12)]),
    "undiff": (
        lambda y, past, d: ht.undiff(y, d, history=past, start=6, window=5),
        [prices(2, 7), prices(2, 6), 0.4],
    ),
    "undiff in d": (lambda d: ht.undiff(torch.ones(2, 9).to(d), d, expanding=True), [[0.2, 0.6]]),
}
OTHERS = {
    "adf": (lambda x: ht.adf(x.detach()).p_value, [prices(2, 200)]),
    "stage": (
        lambda x: ht.run_stage(SCALE, x.detach().float(), by=0.5, shift=1, seed=0)[0],
        [prices(2, 5)],
    ),
}


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
        if operator.namespace == "hurstle":
            self.calls.append((operator, arguments))
        return operator(*arguments, **(keywords or {}))


@pytest.mark.parametrize("name", DIFFERENTIABLE | OTHERS)
def test_opcheck(name, device):
    function, values = (DIFFERENTIABLE | OTHERS)[name]
    with Recorder() as recorder:
        result = function(*(leaf(each, device) for each in values))
        if result.requires_grad:
            result.sum().backward()
    assert len(recorder.calls) == 1 + (name in DIFFERENTIABLE)
    for operator, (text, inputs, *others) in recorder.calls:
        learns = name in DIFFERENTIABLE and "backward" not in operator.name()
        fresh = [
            x.detach().clone().requires_grad_(learns and x.is_floating_point()) for x in inputs
        ]
        torch.library.opcheck(operator, (text, fresh, *others))


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradcheck(name, device):
    function, values = DIFFERENTIABLE[name]
    assert torch.autograd.gradcheck(function, [leaf(each, device) for each in values])


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_a_compiled_graph_is_whole_and_gives_the_same(name, device):
    function, values = DIFFERENTIABLE[name]
    inputs = [leaf(each, device) for each in values]
    results = [
        (result := way(*inputs), torch.autograd.grad(result.square().sum(), inputs))
        for way in (function, torch.compile(function, fullgraph=True, backend="aot_eager"))
    ]
    assert_close(*results, **EXACTLY)


def test_one_graph_serves_every_shape_and_a_new_setting_gets_its_own(device):
    graphs = []

    def backend(graph, _inputs):
        graphs.append(graph)
        return graph

    def features(x, window):
        return ht.diff(x, 0.4, window=window, warmup="drop")

    compiled = torch.compile(features, fullgraph=True, dynamic=True, backend=backend)
    for shape, window in [((2, 20), 5), ((3, 70), 5), ((3, 70), 6)]:
        x = torch.tensor(prices(*shape), device=device)
        assert_close(compiled(x, window), features(x, window), **EXACTLY)
    assert len(graphs) == 2


def test_an_exported_layer_opens_with_no_cache(device):
    layer, x = ht.FractionalDiff(0.3, window=4).to(device), torch.randn(2, 10, device=device)
    torch.export.save(torch.export.export(layer, (x,)), stored := io.BytesIO())
    hurstle.trim_memory()
    assert_close(torch.export.load(stored).module()(x), layer(x), **EXACTLY)


@pytest.mark.parametrize("d", [0.4, [0.2, 0.4]])
def test_an_exported_layer_takes_any_batch_and_length(d, device):
    layer = ht.FractionalDiff(d, window=5).to(device)
    sizes = {0: torch.export.Dim("batch"), 2: torch.export.Dim("time", min=8)}
    example = torch.randn(3, 2, 20, device=device)
    exported = torch.export.export(layer, (example,), dynamic_shapes=(sizes,)).module()
    for shape in ((2, 2, 8), (5, 2, 33)):
        x = torch.randn(shape, device=device)
        assert_close(exported(x), layer(x), **EXACTLY)


def test_a_compiled_function_takes_one_mix_after_another(device):
    def batch(mix):
        return ht.simulate(mix, steps=4, paths=8, seed=1, device=device)

    compiled = torch.compile(batch, fullgraph=True, backend="aot_eager")
    for high, weight in ((0.2, 1), (0.5, 3), (0.9, 9)):
        mix = hurstle.Mix({"fgn": {"hurst": hurstle.Uniform(0.1, high)}, "gn": {}}, [weight, 2])
        assert_close(compiled(mix), batch(mix), **EXACTLY)


def test_a_mix_refuses_a_tensor_that_needs_a_gradient():
    with pytest.raises(TypeError, match=r"a Mix has no gradient; give hurst\.detach"):
        ht.simulate(hurstle.Mix({"fgn": {"hurst": leaf(0.3, "cpu")}}))


def test_a_vectorised_jacobian_is_refused_for_one_that_works():
    def features(x):
        return ht.diff(x, 0.4, window=3, warmup="drop")

    x, jacobian = torch.tensor(prices(6)), torch.autograd.functional.jacobian
    with pytest.raises(NotImplementedError, match=r"use torch\.func\.jacrev"):
        jacobian(features, x, vectorize=True)
    assert_close(torch.func.jacrev(features)(x), jacobian(features, x))


def test_a_layer_learns_each_channels_order(device):
    x = torch.tensor(prices(4, 2, 60), dtype=torch.float32, device=device).log()
    orders = torch.tensor([0.2, 0.7], device=device)
    target = ht.diff(x, orders, window=10, warmup="drop")
    layer = ht.FractionalDiff([0.5, 0.5], window=10).to(device)
    optimiser = torch.optim.LBFGS(layer.parameters(), line_search_fn="strong_wolfe")

    def closure():
        optimiser.zero_grad()
        (loss := (layer(x) - target).square().sum()).backward()
        return loss

    optimiser.step(closure)
    assert_close(layer.d.detach(), orders, atol=1e-3, rtol=0)


def test_under_autocast_the_filter_stays_in_f32(device):
    linear, x = torch.nn.Linear(30, 30, device=device), torch.randn(4, 30, device=device)
    layer = ht.FractionalDiff(0.4, window=8).to(device)
    with torch.autocast(device, torch.bfloat16):
        hidden = linear(x)
        result = layer(hidden)
    assert (hidden.dtype, result.dtype) == (torch.bfloat16, torch.float32)
    assert_close(result, layer(hidden.float()), **EXACTLY)
    result.sum().backward()
    assert linear.weight.grad.abs().sum() > 0
    assert layer.d.grad != 0


def test_views_are_read_as_they_are(device):
    x = torch.tensor(prices(12, 6), device=device)
    for view in (x.T, x[::2, 1:], x[:1].expand(3, 6), (1j * x).conj().imag):
        expected = ht.diff(view.resolve_neg().contiguous(), 0.4, window=3)
        assert_close(ht.diff(view, 0.4, window=3), expected, **EXACTLY)


def test_what_cannot_be_done_is_refused():
    x = torch.tensor(prices(2, 40))
    assert ht.diff(x.to("meta"), 0.4, window=5, warmup="drop").shape == (2, 36)
    with pytest.raises(ValueError, match="on meta, where one on the CPU is needed"):
        ht.diff(x, torch.tensor(0.4, device="meta"), window=5)
    with pytest.raises(TypeError, match="hurst must be a tensor"):
        ht.simulate("fgn", hurst=x.numpy()[0], paths=40)
    with pytest.raises(TypeError, match="no gradient"):
        ht.adf(x.clone().requires_grad_())
    with torch.autograd.forward_ad.dual_level(), pytest.raises(NotImplementedError, match="jvp"):
        ht.diff(torch.autograd.forward_ad.make_dual(x, x), 0.4, window=5)


def test_without_a_seed_pytorchs_generator_gives_one(device):
    torch.manual_seed(1)
    first, second = (ht.simulate("fgn", steps=8, device=device) for _ in range(2))
    torch.manual_seed(1)
    assert_close(ht.simulate("fgn", steps=8, device=device), first, **EXACTLY)
    assert first.dtype == torch.float32
    assert not torch.equal(first, second)


@pytest.mark.parametrize("backend", [None, "inductor"])
def test_a_position_may_advance_before_the_backward_pass(backend, device):
    hurst, position = leaf(0.3, device), torch.tensor(4, device=device)

    def batch():
        paths = ht.simulate("fgn", hurst=hurst, steps=8, paths=4, seed=1, first_path=position)
        position.add_(4)
        return paths

    paths = (torch.compile(batch, fullgraph=True, backend=backend) if backend else batch)()
    position.add_(4)
    expected = ht.simulate("fgn", hurst=hurst, steps=8, paths=4, seed=1, first_path=4)
    assert_close(*(torch.autograd.grad(each.square().sum(), hurst) for each in (paths, expected)))


def test_a_new_seed_compiles_nothing_more(device):
    def batch(seed):
        return ht.simulate(
            "fgn", hurst=hurstle.Uniform(0.1, 0.4), steps=8, seed=seed, device=device
        )

    compiled = torch.compile(batch, fullgraph=True, backend="aot_eager")
    for seed in range(20):
        with torch.compiler.set_stance("fail_on_recompile" if seed > 2 else "default"):
            assert_close(compiled(seed), batch(seed), **EXACTLY)


def step(d, x, position=0):
    """A little of everything, forward and backward."""
    noise = ht.simulate("fgn", hurst=d, steps=512, paths=64, seed=1, first_path=position)
    features = ht.diff(x + noise, d, window=32, warmup="partial")
    levels = ht.undiff(features, 0.2, window=32, warmup="partial")
    scaled, _ = ht.run_stage(SCALE, features.detach(), by=0.5, shift=1, seed=0)
    return scaled, *torch.autograd.grad(levels.sum(), d)


def test_a_busy_side_stream_orders_the_work_and_does_not_hold_the_host():
    need_cuda()
    d, source = leaf(0.3, "cuda", torch.float32), torch.randn(64, 512, device="cuda")
    expected, side = step(d, source), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        d = leaf(0.3, "cuda", torch.float32)
        step(d, x := torch.zeros_like(source))
        torch.cuda._sleep(10**9)
        found = step(d, x.copy_(source))
        assert not side.query()
    side.synchronize()
    assert_close(found, expected, **EXACTLY)


def test_a_graph_outlives_its_plans_and_makes_new_paths_at_each_replay():
    need_cuda()
    d, x = leaf(0.3, "cuda", torch.float32), torch.randn(64, 512, device="cuda")
    hurstle.trim_memory()
    graph, position = torch.cuda.CUDAGraph(), torch.tensor(0, device="cuda")
    with torch.cuda.graph(graph):
        found = step(d, x, position)
        position += 64
    hurstle.trim_memory()
    for replay, order in enumerate((0.1, 0.45)):
        x.normal_()
        d.data.fill_(order)
        expected = step(d.detach().requires_grad_(), x, torch.tensor(64 * replay, device="cuda"))
        graph.replay()
        assert_close(found, expected, **EXACTLY)


def test_a_stage_that_must_be_waited_for_cannot_be_captured():
    need_cuda()
    x = torch.ones(3, device="cuda")
    at = x.int()
    with torch.cuda.graph(torch.cuda.CUDAGraph()), pytest.raises(RuntimeError, match="captured"):
        ht.run_stage(GATHER, x, at)


def held(device):
    gc.collect()
    ours = _core.memory_describe(device)
    theirs = torch.cuda.memory_allocated() if device == "cuda" else 0
    return ours["used_bytes"] + ours["cached_bytes"] + theirs, sys.getallocatedblocks()


def test_nothing_leaks_over_ten_thousand_steps(device):
    d = leaf(0.3, device, torch.float32)

    def train(steps):
        for index in range(steps):
            x = ht.simulate("fgn", hurst=d, sigma=1.0 + index, steps=16, paths=2, seed=index)
            ht.diff(x, index / 20_000, window=8, warmup="partial").sum().backward()

    train(100)
    before = (*held(device), _core.thread_footprint())
    train(10_000)
    device_bytes, objects, host_bytes = (*held(device), _core.thread_footprint())
    assert device_bytes == before[0]
    assert objects < before[1] + 1000
    assert host_bytes < before[2] + 10_000
