"""The limits of docs/limits.md: a job at one runs, and a job past it is refused at once."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
from command import refused, run

MEMORY_CAP = 256 << 20
SECONDS_CAP = 2
SIMULATING = "--steps 8 --seed 1 --device cpu --threads 1 -o out.npy"
DIFFERENCING = "--warmup partial --device cpu --threads 1 -o out.npy"


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))


def many(count, value=0.001):
    return ",".join([str(value)] * count)


def rising(count):
    return ",".join(str(i + 1) for i in range(count))


def check(job, at, past, saying):
    """`job` has {} for the size. `at` is None where the job at the limit would be long."""
    before = os.listdir()
    refused(job.format(past), saying=saying, preexec_fn=cap)
    assert os.listdir() == before
    if at is not None:
        run(job.format(at), preexec_fn=cap)


SIMULATIONS = {
    "steps": ("fbm --steps {}", None, 2**26 + 1, "67108864"),
    "listed events": ("poisson --events {}", None, 2**26 + 1, "67108864"),
    "seed": ("fbm --seed {}", 2**64 - 1, 2**64, "--seed"),
    "index": ("fbm --paths 2 --first-path {}", 2**64 - 2, 2**64 - 1, "2^64 - 1"),
    "index of long paths": (
        "fbm --steps 67108864 --paths 2 --first-path {}",
        *(None, 2**64 - 1, "2^64 - 1"),
    ),
    "bytes": ("fbm --steps 67108864 --paths {}", None, 2**34, "overflows"),
    "CSV of a long path": ("fbm --format csv --steps {}", None, 2**25 + 1, "33554432"),
    "CSV of components": ("heston --format csv --paths {}", None, 2**21, "33554432"),
    "horizon": ("bm --horizon {}", 1e12, 1.01e12, "1e+12"),
    "step": ("bm --horizon {}", 8.01e-15, 7.99e-15, "1e-15"),
    "expected events": ("poisson jump_rate={}", None, 1.01e7, "1e+07"),
    "branching events": ("hawkes alpha={}", None, 100, "1e+07"),
    "stationary start": ("fou start=stationary kappa={}", None, 8 / 2**26, "67108864"),
    "varying exponent": ("fbm hurst=0.01..0.99 --steps {}", None, 2**21, "2048"),
    "lags": ("ar ar={}", many(96), many(97), "the most is 96"),
    "lags of a variance": ("arch alpha={}", many(96), many(97), "the most is 96"),
    "seasonal lags": ("sarima seasonal_ar=0.1,0.1 period={}", 48, 49, "the most is 96"),
    "period": ("sarima period={}", 96, 97, "96"),
    "burn-in": ("garch burn_in={}", 10**6, 10**6 + 1, "1e+06"),
    "regimes": ("regime_gbm q=1 sigma={}", many(64), many(65), "64"),
    "switches": ("regime_gbm q={}", 80_000, 80_100, "10000"),
    "factors": ("adg kappa={}", many(4), many(5), "the most is 4"),
    "maturities": ("hjm maturities={}", rising(20), rising(21), "20"),
    "characters": ("bm sigma=0.{}", "1" * 125, "1" * 126, "sigma"),
    "threads": ("bm --threads {}", None, 1025, "1024"),
}


@pytest.mark.parametrize("name", SIMULATIONS)
def test_simulation(name):
    job, *sizes = SIMULATIONS[name]
    check(f"simulate {SIMULATING} {job}", *sizes)


@pytest.mark.parametrize(
    ("words", "status", "saying"),
    [
        ("fbm -o absent/out.npy", 1, "cannot write absent/out.npy"),
        ("fbm --plot absent/plot.svg", 1, "cannot write absent/plot.svg"),
        ("fbm hurst=0.1..0.4 --labels absent/h.csv", 1, "cannot write absent/h.csv"),
        ("fbm --paths 1e8", 1, f"at least {8 * 10**8 * 2**26} bytes"),
        ("fbm hurst=0.1 --labels h.csv", 2, "--labels has nothing to write"),
        ("stationary autocovariance=@two.npy --labels h.csv", 2, "--labels has nothing to write"),
        ("fbm hurst=@two.npy --paths 3", 2, "path 2 needs element 2"),
        ("fbm hurst=@two.npy --paths 5 --antithetic", 2, "path 4 needs element 2"),
    ],
)
def test_what_needs_no_plan_is_refused_before_one(words, status, saying):
    np.save("two.npy", [0.2, 0.1])
    model, _, rest = words.partition(" ")
    job = f"simulate {model} {SIMULATING} --steps {2**26} {rest}"
    refused(job, status=status, saying=saying, preexec_fn=cap)
    assert os.listdir() == ["two.npy"]


SERIES = {
    "threshold": (f"diff {DIFFERENCING} --d 0.01 --threshold {{}}", 1e-8, 1e-12, "1048576"),
    "window": (f"diff {DIFFERENCING} --d 0.4 --window {{}}", 2**28, 2**28 + 1, "268435456"),
    "order": (f"diff {DIFFERENCING} --d {{}}", 1000, 1e9, "too large"),
    "whole differences": (f"diff {DIFFERENCING} --whole-first --d {{}}", 1000, 1e9, "too large"),
    "AR order": ("estimate --threads 1 --method arfima --ar {}", 8, 9, "from 0 to 8"),
    "MA order": ("estimate --threads 1 --method arfima --ma {}", 8, 9, "from 0 to 8"),
}


@pytest.mark.parametrize("name", SERIES)
def test_series(name):
    np.save("in.npy", np.random.default_rng(1).normal(size=300))
    job, *sizes = SERIES[name]
    check(f"{job} in.npy", *sizes)


@pytest.mark.parametrize(
    ("length", "flags", "saying"),
    [
        (2**28 + 1, "--expanding -o out.npy", "268435456"),
        (2**28 + 1, "--expanding --inverse -o out.npy", "268435456"),
        (2**28 + 1, "--expanding --plot out.svg -o out.npy", "268435456"),
        (2**27, "", "33554432"),
        (2**27, "--d auto", "33554432"),
        (2**27, "--inverse", "33554432"),
        (2**27, "--plot out.svg --warmup drop", "33554432"),
    ],
)
def test_a_long_series_is_refused_before_it_is_read(length, flags, saying):
    np.lib.format.open_memmap("in.npy", "w+", np.float32, (length,))
    check(f"diff in.npy --d 0.4 --device cpu --threads 1 {flags}", None, None, saying)


def test_values_that_a_nest_uses():
    for count in (243, 244):
        values = "".join(f"const float v{i} = a * {i};" for i in range(count))
        total = "+".join(f"v{i}" for i in range(count))
        Path(f"{count}.c").write_text(
            "#include <hurstle/stage.h>\n"
            f"HST_STAGE void sum(float a, float out[4]) {{ {values}\n"
            f"HST_PARALLEL for (int i = 0; i < 4; i++) out[i] = {total}; }}\n"
        )
    job = "compile --emit c --checks all"
    run(job, "243.c", preexec_fn=cap)
    assert "the most is 245" in run(job, "244.c", status=2, preexec_fn=cap).stderr
