"""The operator that simulates, in both frameworks, beside the plain function."""

import json
import math
from pathlib import Path

import hurstle
import numpy as np
import pytest
from hurstle import Choice, LogUniform, Mix, Uniform
from numpy.testing import assert_allclose, assert_array_equal

ROOT = Path(__file__).resolve().parents[2]
GREEKS = ROOT.parent / "shared" / "reference" / "greeks.json"
GRID = {"steps": 32, "paths": 6, "seed": 2**64 - 3, "dtype": "f64"}
MIX = Mix({"fgn": {"hurst": Uniform(0.1, 0.9)}, "garch": {"omega": LogUniform(0.01, 1)}}, [3, 1])
OWN = ROOT / "examples" / "models" / "ou.c"
JOBS = {
    "numbers": ("fbm", {"hurst": 0.2, "sigma": 2, "horizon": 3, "first_path": 2**63 + 1}),
    "a curve": ("rbergomi", {"xi0": {0: 0.04, 1: 0.09}, "component": ["v", "w1"], "every": 8}),
    "lists": ("garch", {"alpha": [0.2, 0.1], "beta": 0.5, "noise": True, "burn_in": 10}),
    "times": ("gbm", {"sigma": "0.1..0.3", "at": [0.25, 1], "antithetic": True, "first_path": 3}),
    "a range in a list": ("ar", {"ar": [Uniform(0.1, 0.3), 0.2], "sigma": 0.5}),
    "events": ("poisson", {"events": 3}),
    "a mix": (MIX, {"standardize": True}),
    "a model of one's own": (OWN, {"kappa": 2, "theta": 1, "sigma": 0.5}),
}


@pytest.mark.parametrize("name", JOBS)
def test_paths_are_the_plain_functions(fw, name):
    model, keywords = JOBS[name]
    expected = hurstle.simulate(model, device="cpu", **GRID, **keywords)
    assert_allclose(fw.get(fw.simulate(model, **GRID, **keywords)), expected, atol=1e-11)


@pytest.mark.parametrize("name", ["a curve", "times", "a mix"])
def test_a_compiled_step_takes_its_position_and_seed_from_the_device(fw, name):
    model, keywords = JOBS[name]

    @fw.compile
    def batch(seed, first):
        return fw.simulate(model, **(GRID | keywords | {"seed": seed, "first_path": first}))

    for seed, first in ((5, 0), (2**40, 2**33 + 6)):
        place = {"seed": seed, "first_path": first, "device": "cpu"}
        expected = hurstle.simulate(model, **(GRID | keywords | place))
        assert_allclose(fw.get(batch(fw.put(seed), fw.put(first))), expected, atol=1e-11)


def test_an_array_belongs_to_this_calls_draws_and_is_a_label(fw):
    hurst, before = np.array([0.1, 0.3, 0.5, 0.7]), np.full(5, 0.5)
    keywords = GRID | {"sigma": Choice([1, 2]), "first_path": 11, "paths_per_draw": 2}
    found = fw.simulate("fgn", hurst=fw.put(hurst), labels=True, **keywords)
    expected = hurstle.simulate("fgn", hurst=np.r_[before, hurst], labels=True, **keywords)
    assert_allclose(fw.get(found[0]), expected[0], atol=1e-10)
    assert_array_equal(fw.get(found[1]), expected[1])


def test_a_number_need_not_suit_the_default_of_an_array(fw):
    found = fw.simulate("garch", alpha=0.4, beta=fw.put([0.3]), **GRID)
    expected = hurstle.simulate("garch", alpha=0.4, beta=0.3, **GRID)
    assert_allclose(fw.get(found), expected, atol=1e-11)


@pytest.mark.parametrize("dtype", ["f32", "f16", "bf16"])
def test_narrow_paths_have_labels_of_f32(fw, dtype):
    keywords = GRID | {"labels": True, "standardize": True}
    paths, labels = fw.simulate(MIX, **keywords | {"dtype": dtype})
    expected = hurstle.simulate(MIX, **keywords | {"dtype": "f32"})
    assert str(paths.dtype).removeprefix("torch.") == dtype.replace("f", "float")
    assert_allclose(fw.get(paths).astype("f4"), expected[0], rtol=2**-8, atol=1e-4)
    assert fw.get(labels).dtype == np.float32
    assert_array_equal(fw.get(labels), expected[1])


def test_narrow_paths_have_gradients(fw):
    def last(sigma):
        return fw.simulate("bm", sigma=sigma, **GRID | {"dtype": "bf16"})[:, -1].sum()

    expected = hurstle.simulate("bm", **GRID)[:, -1].sum()
    assert_allclose(fw.get(fw.grad(last)(fw.put(np.float32(2)))), expected, atol=1e-4)


def test_a_model_of_ones_own_has_gradients(fw):
    def last(theta):
        return fw.simulate(OWN, kappa=2, theta=theta, sigma=0.5, x0=0, **GRID)[:, -1].mean()

    assert_allclose(fw.get(fw.grad(last)(fw.put(1.0))), 1 - math.exp(-2))


TWO_STATES = """#include <hurstle/stage.h>
HST_MODEL void pair(hst_real x[2], const hst_real dw[1], hst_real t, hst_real dt)
{
    x[0] += 2 * x[1] * dt + dw[0];
}
"""


@pytest.mark.parametrize(
    ("shape", "others", "slope"),
    [
        ((), {}, 18),
        ((6,), {}, 3),
        ((6, 2), {}, [1, 2]),
        ((1, 2), {}, [6, 12]),
        ((6,), {"x0_0": 5.0}, 2),
    ],
)
def test_the_start_of_several_states_has_a_gradient(fw, shape, others, slope):
    def last(x0):
        return fw.simulate(TWO_STATES, x0=x0, **others, **GRID)[:, 0, -1].sum()

    found = fw.get(fw.grad(last)(fw.put(np.ones(shape))))
    assert_allclose(found, np.broadcast_to(slope, shape))


@pytest.mark.parametrize("shape", [(6,), (6, 2)])
def test_the_start_of_several_states_is_the_plain_functions(fw, shape):
    x0 = np.random.default_rng(1).random(shape)
    batch = fw.compile(lambda x0: fw.simulate(TWO_STATES, x0=x0, labels=True, **GRID))
    expected = hurstle.simulate(TWO_STATES, x0=x0, labels=True, **GRID)
    for found, wanted in zip(batch(fw.put(x0)), expected, strict=True):
        assert_allclose(fw.get(found), wanted, atol=1e-11)
    with pytest.raises(ValueError, match=r"\(draws, 2\)"):
        fw.simulate(TWO_STATES, x0=fw.put(np.ones((6, 3))), **GRID)


def test_an_edited_model_is_read_again(fw):
    source = "#include <hurstle/stage.h>\nHST_MODEL void drift(hst_real x[1], const hst_real dw[1],"
    for rate in (1, 2):
        body = f"hst_real t, hst_real dt) {{ x[0] += {rate} * dt; }}\n"
        Path("drift.c").write_text(source + body)
        assert_allclose(fw.get(fw.simulate("drift.c", x0=0, **GRID))[:, -1], rate)


def test_vmap_gives_each_value_the_same_noise_and_its_own_gradient(fw):
    def energy(sigma):
        return (fw.simulate("fgn", hurst=0.3, sigma=sigma, **GRID) ** 2).sum()

    sigmas, unit = np.array([0.5, 2.0]), np.square(hurstle.simulate("fgn", hurst=0.3, **GRID)).sum()
    assert_allclose(fw.get(fw.vmap(energy)(fw.put(sigmas))), sigmas**2 * unit)
    assert_allclose(fw.get(fw.vmap(fw.grad(energy))(fw.put(sigmas))), 2 * sigmas * unit)


def mean_and_error(fw, payoff, model, name, parameters, paths=20_000, **keywords):
    """Of the payoff's derivative, from a value for each path."""

    def total(values):
        given = parameters | {name: values}
        return payoff(fw.simulate(model, paths=paths, seed=1, **given, **keywords)).sum()

    slopes = fw.get(fw.grad(total)(fw.put(np.full(paths, float(parameters[name])))))
    return slopes.mean(), slopes.std() / math.sqrt(paths)


def test_the_slope_of_fbms_variance_in_h_is_the_closed_forms(fw):
    found, error = mean_and_error(
        fw, lambda x: x[:, -1] ** 2, "fbm", "hurst", {"hurst": 0.3}, steps=16, horizon=4
    )
    assert abs(found - 2 * math.log(4) * 4**0.6) < 4 * error < 0.1 * found


@pytest.mark.parametrize("name", ["s0", "sigma", "mu"])
def test_a_calls_greeks_are_the_published_ones(fw, name):
    if not GREEKS.exists():
        pytest.skip("there is no ../shared/reference")
    (case,) = (
        each for each in json.loads(GREEKS.read_text())["prices"] if each["id"] == "gbm_call"
    )
    discount, strike = math.exp(-case["discount_rate"]), case["payoff"]["strike"]

    def payoff(prices):
        return discount * fw.xp.clip(prices[:, -1] - strike, 0, None)

    found, error = mean_and_error(fw, payoff, "gbm", name, case["parameters"], steps=4)
    assert abs(found - case["greeks"][f"d_{name}"]) < 4 * error < 0.1 * found


def test_a_biased_gradient_is_refused_by_name(fw):
    with pytest.raises(fw.refusal, match=r"\bxi\b"):
        fw.get(fw.grad(lambda xi: fw.simulate("rough_heston", xi=xi, **GRID).sum())(fw.put(0.3)))


def test_an_array_inside_a_list_of_lags_is_refused(fw):
    with pytest.raises(TypeError, match="several lags has no gradient here"):
        fw.grad(lambda first: fw.simulate("ar", ar=[first, 0.1], **GRID).sum())(fw.put(0.5))


def test_a_long_burn_in_makes_a_path_the_same_in_any_batch(fw):
    def first_path(other, **keywords):
        given = GRID | {"paths": 2, "alpha": 0.05, "beta": fw.put([0.8, other])} | keywords
        return fw.get(fw.simulate("garch", **given))[0]

    assert not np.allclose(first_path(0.8), first_path(0.949))
    assert_allclose(first_path(0.8, burn_in=16_000), first_path(0.949, burn_in=16_000))


def test_a_bad_value_is_an_error_unless_only_the_card_can_see_it(fw):
    fw.simulate("fgn", hurst=0.5, **GRID)
    with pytest.raises(fw.refusal, match=r"hurst is 1\.5"):
        fw.get(fw.simulate("fgn", hurst=1.5, **GRID))
    hurst = fw.put([0.5, 0.5, 0.5, 1.5, 0.5, 0.5])
    if fw.device == "cpu":
        with pytest.raises(fw.refusal, match="hurst"):
            fw.get(fw.simulate("fgn", hurst=hurst, **GRID))
    else:
        is_missing = np.isnan(fw.get(fw.simulate("fgn", hurst=hurst, **GRID)))
        assert is_missing[3].all()
        assert not is_missing[[0, 1, 4, 5]].any()


@pytest.mark.parametrize(
    ("keywords", "kind", "message"),
    [
        ({"hurts": 0.3}, ValueError, "hurts"),
        ({"hurst": np.array([0.3, 0.4])}, ValueError, "hurst has 2 values, but 6 paths take 6"),
        ({"hurst": [0.3, 0.4]}, TypeError, "takes no list"),
        ({"hurst": object()}, TypeError, "takes no object"),
        ({"labels": True}, ValueError, "labels needs"),
        ({"labels": "named"}, TypeError, 'no labels="named"; give True'),
        ({"shard": (0, 2)}, TypeError, "no shard; give each its own first_path"),
        ({"out": np.zeros((6, 32))}, TypeError, "takes no out"),
        ({"paths": -1}, ValueError, "paths is -1"),
        ({"steps": 1.0}, TypeError, "steps must be"),
        ({"seed": np.array(0.5)}, TypeError, "seed must be"),
        ({"first_path": -1}, ValueError, "first_path is -1"),
        ({"dtype": "i4"}, ValueError, "dtype is"),
    ],
)
def test_mistakes_are_named(fw, keywords, kind, message):
    given = {key: fw.put(x) if isinstance(x, np.ndarray) else x for key, x in keywords.items()}
    with pytest.raises(kind, match=message):
        fw.simulate("fgn", **GRID | given)
