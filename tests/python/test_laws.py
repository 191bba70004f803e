"""The laws that a parameter is drawn from."""

import pickle

import hurstle
import numpy as np
import pytest
from hurstle import Choice, LogUniform, Uniform
from stream_format import WORD, parameter_word

SEED, FIRST, DRAWS = 2**40 + 1, 2**32 - 100, 300
CHOICES = [0.3, 0.1, 0.1, 0.45, 0.7]


def drawn(device, dtype):
    laws = {"sigma": LogUniform(1e-9, 1e3), "hurst": Choice(CHOICES)}
    job = {"steps": 8, "paths": DRAWS, "first_path": FIRST, "seed": SEED, "labels": "named"}
    paths, labels = hurstle.simulate("fgn", **laws, **job, device=device, dtype=dtype)
    return np.asarray(paths), {name: np.asarray(column) for name, column in labels.items()}


def words(name):
    return np.array([parameter_word(SEED, name, FIRST + i) for i in range(DRAWS)])


@pytest.mark.parametrize(("dtype", "tolerance"), [("f4", 1e-5), ("f8", 1e-13)])
def test_draws_follow_the_format_and_agree_between_devices(device, dtype, tolerance):
    labels = drawn(device, dtype)[1]
    expected = 1e-9 * 1e12 ** ((words("sigma") + 0.5) / WORD)
    np.testing.assert_allclose(labels["sigma"], expected, rtol=tolerance)
    np.testing.assert_array_equal(
        labels["hurst"], np.array(CHOICES, dtype)[words("hurst") * 5 // WORD]
    )
    np.testing.assert_equal(labels, drawn("cpu", dtype)[1])


def test_a_path_uses_its_labels(device):
    paths, labels = drawn(device, "f8")
    for i in range(0, DRAWS, 37):
        values = {name: column[i] for name, column in labels.items()}
        alone = hurstle.simulate(
            "fgn", **values, steps=8, seed=SEED, first_path=FIRST + i, device="cpu"
        )
        np.testing.assert_allclose(paths[i], alone[0], rtol=0, atol=1e-11 * values["sigma"])


def test_laws_are_values():
    for law in (LogUniform(1, 2), Choice(np.arange(3))):
        assert {pickle.loads(pickle.dumps(law)), law} == {law}


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"sigma": LogUniform(0, 1)}, "log-uniform range of sigma runs from 0 to 1"),
        ({"sigma": LogUniform(1e-40, 1), "dtype": "f32"}, "within what f32 holds"),
        ({"sigma": LogUniform(2, 1)}, "runs down from 2 to 1"),
        ({"sigma": Choice([1, -1])}, "sigma is -1 in one of its choices"),
        ({"sigma": "choice:"}, "not 'choice:'"),
        ({"sigma": "choice:1..2"}, "not 'choice:1..2'"),
        ({"sigma": "log:2"}, "not 'log:2'"),
        ({"d": Choice([0, 1])}, "d is the same on every path"),
        ({"ar": Choice([0.5, 1.5])}, "not stationary"),
    ],
)
def test_refusals(parameters, message):
    with pytest.raises(ValueError, match=message):
        hurstle.simulate("arima", device="cpu", **parameters)


@pytest.mark.parametrize("values", [[], ["normal"], 3, {1, 2}])
def test_a_choice_is_among_numbers_in_order(values):
    with pytest.raises((TypeError, ValueError), match="number"):
        Choice(values)


def inside(shape, labels, name, row):
    """The list or curve that one path has."""
    levels = shape.values() if isinstance(shape, dict) else shape
    own = [labels[f"{name}[{i}]"][row] if hasattr(x, "low") else x for i, x in enumerate(levels)]
    return dict(zip(shape, own, strict=True)) if isinstance(shape, dict) else own


RATES = {0.1: Uniform(0.01, 0.03), 0.47: 0.02, 0.9: LogUniform(0.01, 0.1)}
PAIR = [Uniform(0.02, 0.1), Uniform(0.03, 0.04)]


@pytest.mark.parametrize("steps", [17, 300])
@pytest.mark.parametrize(
    ("model", "shapes"),
    [
        ("ar", {"ar": [Uniform(-0.4, 0.4), -0.2, Uniform(0, 0.3)]}),
        ("ma", {"ma": [0.5, Uniform(-2, 2)]}),
        ("sarima", {"ar": PAIR, "ma": [0.3], "seasonal_ar": [0.2, 0.1], "seasonal_ma": PAIR}),
        ("arfima", {"ar": PAIR, "ma": PAIR}),
        ("gjr_garch", {"alpha": PAIR, "gamma": PAIR, "beta": [0.5, Uniform(0.1, 0.2)]}),
        ("egarch", {"beta": [0.5, Uniform(0.1, 0.2)]}),
        ("rbergomi", {"xi0": RATES}),
        ("bergomi", {"xi0": RATES}),
        ("hull_white", {"theta": RATES}),
        ("ho_lee", {"forward": RATES}),
        ("hull_white_2f", {"forward": RATES}),
        ("cir_2f", {"shift": RATES}),
        ("adg", {"phi": RATES, "kappa": PAIR, "c": PAIR}),
    ],
)
def test_a_path_uses_the_ranges_inside_its_lists(cpu_or_cuda, model, shapes, steps):
    job = {"steps": steps, "seed": SEED}
    paths, labels = hurstle.simulate(
        model, **shapes, **job, paths=35, labels="named", device=cpu_or_cuda
    )
    labels = {name: np.asarray(column) for name, column in labels.items()}
    for row in (0, 1, 34):
        own = {name: inside(shape, labels, name, row) for name, shape in shapes.items()}
        alone = hurstle.simulate(model, **own, **job, first_path=row, device="cpu")[0]
        np.testing.assert_allclose(np.asarray(paths)[row], alone, rtol=1e-9, atol=1e-11)


def test_a_range_inside_is_drawn_by_its_name(device):
    job = {"steps": 1, "paths": DRAWS, "first_path": FIRST, "seed": SEED, "labels": "named"}
    paths, labels = hurstle.simulate(
        "bergomi", xi0={0: 0.1, 1: Uniform(1, 3)}, eta=0, **job, device=device
    )
    expected = 1 + 2 * (words("xi0[1]") + 0.5) / WORD
    np.testing.assert_array_equal(np.asarray(labels["xi0[1]"]), expected)
    np.testing.assert_allclose(np.asarray(paths)[:, 1, 1], expected, rtol=1e-14)


def test_the_burn_in_is_that_of_the_slowest_corner():
    job = {"steps": 5, "seed": 1, "alpha": [0.001, 0.001], "device": "cpu"}
    paths, labels = hurstle.simulate("garch", beta=[0, Uniform(0.5, 0.995)], labels=True, **job)
    expected = hurstle.simulate("garch", beta=[0, labels[0, 0]], burn_in=4000, **job)
    np.testing.assert_allclose(paths, expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("model", "parameters", "message"),
    [
        ("ar", {"ar": [Uniform(0, 0.6), 0.5]}, "ends of the ranges, .* not stationary"),
        ("ar", {"ar": [Uniform(1.1, 1.2), -0.5, 0.1]}, "over two lags that must be under 1"),
        ("ma", {"ma": [Uniform(0, 1)] * 13}, "at most 12 ranges"),
        ("garch", {"beta": [0.1, Uniform(0, 3)]}, r"beta\[1\] is 3 at one end"),
        ("sarima", {"ar": PAIR, "seasonal_ar": PAIR}, "only one of them"),
        ("regime_gbm", {"sigma": PAIR}, "takes no range inside a list or a curve, as in sigma"),
        ("bergomi", {"xi0": "0:0.1..,1:2"}, r"xi0\[0\] must be"),
        ("bergomi", {"xi0": "0..1:0.1,2:2"}, "xi0 must be"),
    ],
)
def test_refusals_of_ranges_inside(model, parameters, message):
    with pytest.raises(ValueError, match=message):
        hurstle.simulate(model, steps=4, device="cpu", **parameters)
