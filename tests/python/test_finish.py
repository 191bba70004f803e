"""Standardised paths, and those of 16 bits."""

import pickle

import hurstle
import numpy as np
import pytest

BF16 = np.dtype([("bfloat16", "u2")])
# Its values pass from under f16's least to over its greatest.
WIDE = {"sigma": hurstle.LogUniform(1e-9, 1e6), "seed": 1}


def made(model, device, **keywords):
    return np.asarray(hurstle.simulate(model, device=device, **{"seed": 1} | keywords))


def few_on_opencl(device, is_chosen):
    if device == "opencl" and not is_chosen:
        pytest.skip("PoCL takes seconds to compile each kernel")


def standardized(paths):
    paths = paths.astype(np.longdouble)
    paths -= paths[..., :1]
    return (paths - paths.mean(-1, keepdims=True)) / paths.std(-1, keepdims=True)


def bf16_bits(values):
    """Rounds in f64, where a tie is plain to see."""
    fraction, exponent = np.frexp(values.astype("f8"))
    return (np.ldexp(np.rint(fraction * 256), exponent - 8).astype("f4").view("u4") >> 16).astype(
        "u2"
    )


@pytest.mark.parametrize(("dtype", "tolerance"), [("f32", 2e-6), ("f64", 1e-14)])
@pytest.mark.parametrize("steps", [1, 62, 64, 257, 20_011])
def test_each_component_is_standardized(device, dtype, tolerance, steps):
    few_on_opencl(device, (dtype, steps) in [("f32", 257), ("f64", 62)])
    job = {"steps": steps, "paths": 5, "dtype": dtype, "noise": True, "s0": 1e9, "sigma": 1e-3}
    expected = standardized(made("gbm", device, **job))
    found = made("gbm", device, standardize=True, **job)
    assert abs(found - expected).max() < tolerance


@pytest.mark.parametrize(("model", "scale"), [("fgn", {"sigma": 1e-25}), ("gbm", {"mu": 70})])
def test_squares_neither_overflow_nor_vanish(cpu_or_cuda, model, scale):
    job = {"steps": 100, "paths": 3, "dtype": "f32", **scale}
    found = made(model, cpu_or_cuda, standardize=True, **job)
    assert abs(found - standardized(made(model, cpu_or_cuda, **job))).max() < 4e-6


def test_a_constant_path_gives_zeros(cpu_or_cuda):
    job = {"steps": 37, "paths": 3, "standardize": True}
    assert not made("gbm", cpu_or_cuda, s0=0.1, mu=0, sigma=0, **job).any()
    assert not made("gbm", cpu_or_cuda, at=[1], **job).any()


@pytest.mark.parametrize(
    ("model", "keywords"),
    [
        ("bm", WIDE | {"steps": 255, "paths": 1001}),
        ("bm", WIDE | {"steps": 20_000, "paths": 3}),
        ("fgn", {"steps": 100, "paths": 7, "first_path": 1}),
        ("fbm", {"steps": 20_000, "paths": 3}),
        ("heston", {"steps": 100, "paths": 300}),
        ("gbm", {"steps": 64, "paths": 70_001}),
        ("fou", {"steps": 1000, "paths": 37, "every": 4, "hurst": hurstle.Uniform(0.2, 0.7)}),
        ("fgn", {"steps": 9000, "paths": 3, "hurst": hurstle.Uniform(0.2, 0.7)}),
        ("heston", {"steps": 100, "paths": 3, "every": 5, "standardize": True}),
        ("poisson", {"events": 20, "paths": 3}),
    ],
)
def test_16_bits_are_f32_rounded_to_the_nearest(device, model, keywords):
    few_on_opencl(device, (model, keywords.get("steps")) in [("fgn", 100), ("gbm", 64)])
    plain = made(model, device, dtype="f32", **keywords)
    with np.errstate(over="ignore"):
        expected = plain.astype("f2")
    np.testing.assert_array_equal(
        made(model, device, dtype="f16", **keywords), expected, strict=True
    )
    bits = made(model, device, dtype="bf16", **keywords)["bfloat16"]
    is_nan = np.isnan(plain)
    np.testing.assert_array_equal(bits[~is_nan], bf16_bits(plain[~is_nan]))
    assert (bits[is_nan] & 0x7FFF > 0x7F80).all()


def test_16_bits_fill_any_view_and_have_f32_labels(cpu_or_cuda):
    job = WIDE | {"steps": 9, "device": cpu_or_cuda, "labels": True}
    paths, labels = hurstle.simulate("bm", dtype="bf16", paths=5, **job)
    room = np.zeros((10, 23), BF16)
    hurstle.simulate("bm", out=room[::-2, 1:21:2], **job)
    np.testing.assert_array_equal(room[::-2, 1:21:2], np.asarray(paths))
    room[::-2, 1:21:2] = 0
    assert not room["bfloat16"].any()
    expected = hurstle.simulate("bm", dtype="f32", paths=5, **job)[1]
    np.testing.assert_array_equal(np.asarray(labels), np.asarray(expected), strict=True)
    copied = pickle.loads(pickle.dumps(paths))
    np.testing.assert_array_equal(np.asarray(copied), np.asarray(paths), strict=True)


def test_the_command_writes_bf16_as_numpy_holds_it(command):
    command(
        *[
            "simulate",
            "gbm",
            "--paths",
            "3",
            "--seed",
            "1",
            "--device",
            "cpu",
            "--dtype",
            "bf16",
            "-o",
            "paths.npy",
        ]
    )
    expected = made("gbm", "cpu", paths=3, dtype="bf16")
    np.testing.assert_array_equal(np.load("paths.npy"), expected, strict=True)


def test_refusals():
    with pytest.raises(ValueError, match="event times cannot be standardized"):
        made("poisson", "cpu", events=3, standardize=True)
    with pytest.raises(ValueError, match="dtype is f16"):
        list(hurstle.Pipeline.simulate("gbm", batch=1, dtype="f16", device="cpu").diff(0.4))
