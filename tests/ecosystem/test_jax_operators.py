"""What is JAX's own: its check of gradients, shard_map, scan and 32-bit mode."""

import hurstle
import numpy as np
import pytest
from frameworks import import_jax, jax_device, prices
from numpy.testing import assert_allclose

jax = import_jax()

import hurstle.jax as hj  # noqa: E402
import jax.numpy as jnp  # noqa: E402
from hurstle import _core  # noqa: E402
from jax.sharding import Mesh, PartitionSpec  # noqa: E402
from jax.test_util import check_grads  # noqa: E402

ROWS, ALL = PartitionSpec("rows"), PartitionSpec()


@pytest.fixture(params=["cpu", "cuda"], autouse=True)
def device(request):
    with jax.default_device(jax_device(request.param)):
        yield request.param


DIFFERENTIABLE = {
    "fgn": (lambda h: hj.simulate("fgn", hurst=h, steps=8, paths=3, key=jax.random.key(1)), [0.3]),
    "rbergomi": (
        lambda h, eta: hj.simulate("rbergomi", hurst=h, eta=eta, steps=8, paths=2, seed=1),
        [0.1, [1.0, 1.5]],
    ),
    "diff": (lambda x, d: hj.diff(x, d, window=5, warmup="drop", log=True), [prices(2, 12), 0.4]),
    "diff, an order each": (
        lambda x, d: hj.diff(x, d, expanding=True),
        [prices(2, 2, 9), [0.3, 1.2]],
    ),
    "undiff": (
        lambda y, past, d: hj.undiff(y, d, history=past, start=6, window=5),
        [prices(2, 7), prices(2, 6), 0.4],
    ),
    "undiff in d": (lambda d: hj.undiff(jnp.ones((2, 9)), d, expanding=True), [[0.2, 0.6]]),
}


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_check_grads(name):
    function, values = DIFFERENTIABLE[name]
    check_grads(jax.jit(function), [jnp.array(each) for each in values], order=1, modes=["rev"])


def test_shards_give_the_whole_and_a_shared_order_gets_the_sum_of_their_gradients(device):
    def diff(x, d, shard=0):
        noise = hj.simulate("fgn", hurst=d, steps=30, paths=len(x), seed=1, first_path=2 * shard)
        return hj.diff(x + noise, d, window=5, warmup="drop")

    def part(x, d):
        return diff(x, d, jax.lax.axis_index("rows"))

    mesh = Mesh(jax.devices(device), ("rows",))
    sharded = jax.shard_map(part, mesh=mesh, in_specs=(ROWS, ALL), out_specs=ROWS)
    inputs = (jnp.array(prices(2 * mesh.size, 30)), jnp.array(0.4))

    def passes(way):
        result, pull_back = jax.vjp(way, *inputs)
        return result, *pull_back(result)

    for found, expected in zip(jax.jit(lambda: passes(sharded))(), passes(diff), strict=True):
        assert_allclose(found, expected, atol=1e-12)


def test_gradients_pass_through_scan_and_checkpoint():
    x = jnp.array(prices(3, 20))

    def thrice(d):
        body = jax.checkpoint(lambda y, _: (hj.diff(y, d, expanding=True), None))
        return jnp.square(jax.lax.scan(body, x, length=3)[0]).sum()

    def once(d):
        return jnp.square(hj.diff(x, 3 * d, expanding=True)).sum()

    assert_allclose(jax.grad(thrice)(0.1), jax.grad(once)(0.1))


def test_each_key_has_its_own_paths():
    def paths(key):
        return hj.simulate("bm", steps=8, key=key)

    keys = jax.random.split(jax.random.key(1), 3)
    batch = np.asarray(jax.vmap(paths)(keys))
    assert_allclose(batch, [paths(key) for key in keys])
    assert len(np.unique(batch[:, 0, -1])) == 3
    with pytest.raises(TypeError, match="one of seed and key"):
        hj.simulate("bm")


def test_nothing_leaks_over_ten_thousand_steps(device):
    @jax.jit
    def train(steps):
        def loss(d, index):
            x = hj.simulate("fgn", hurst=d, steps=16, paths=2, seed=index)
            return hj.diff(x, d, window=8, warmup="partial").sum()

        return jax.lax.fori_loop(0, steps, lambda i, total: total + jax.grad(loss)(0.3, i), 0.0)

    def held_after(steps):
        assert np.isfinite(train(steps))
        memory = _core.memory_describe(device)
        return memory["used_bytes"] + memory["cached_bytes"]

    assert held_after(100) == held_after(10_000)


def test_without_x64_all_is_f32():
    with jax.enable_x64(False):
        found = hj.diff(prices(2, 30), jnp.bfloat16(0.5), window=5)
        paths = jax.jit(lambda first: hj.simulate("bm", steps=8, seed=2**60, first_path=first))(7)
        with pytest.raises(ValueError, match="jax_enable_x64"):
            hj.simulate("bm", seed=1, dtype="f64")
    assert found.dtype == paths.dtype == np.float32
    assert_allclose(paths, hurstle.simulate("bm", steps=8, seed=2**60, first_path=7), atol=1e-5)
    assert_allclose(found, hurstle.diff(prices(2, 30), 0.5, window=5), atol=1e-5)
