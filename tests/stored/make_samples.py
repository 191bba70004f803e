"""Stores one of each thing that users store, as this release does, in samples/RELEASE.

It needs the packages that `make test-ecosystem` installs. docs/stored.md says when to run it.
"""

import os
import pickle
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import hurstle
import hurstle.dask
import numpy as np
import pyarrow.csv
from hurstle.sklearn import FractionalDiff, StationaryDiff
from hurstle.torch import PathDataset

HERE = Path(__file__).resolve().parent
COMMAND = os.path.abspath(os.environ.get("HURSTLE_COMMAND", "build/hurstle"))
KERNELS = HERE.parent / "prove" / "kernels" / "safe"
PROVED = (
    *("binary_search", "float_bins", "gather_hashed", "median", "scatter_add"),
    *("stencil_clamped", "transpose", "unpack_bits"),
)
OWN_MODEL = (HERE / "programs" / "own.c").read_text()
STAGES = (HERE / "programs" / "draws.c").read_text()


def command(words, *more, **options):
    job = [COMMAND, *words.split(), *more]
    return subprocess.run(job, stdout=subprocess.PIPE, check=True, **options).stdout


def keep(name, value):
    Path(f"{name}.pickle").write_bytes(pickle.dumps(value, 4))


def make_fits():
    command("simulate gbm s0=100 --steps 199 --paths 2 --seed 1 --device cpu -o prices.csv")
    differencing = "diff prices.csv --warmup partial --device cpu"
    for name, flags in {
        "searched": "--d auto --window 20 --log",
        "whole_first": "--d 1.3 --threshold 0.01 --whole-first",
        "expanding": "--d 0.4 --expanding",
    }.items():
        command(f"{differencing} {flags} --save-fit fit_{name}.json -o features_{name}.csv")


def make_pickles():
    table = pyarrow.csv.read_csv("prices.csv").drop_columns("time")
    prices = np.array(table.columns)
    order = hurstle.min_d(prices, window=20, log=True)
    order.save("fit_python.json")
    keep("stationary_diff", StationaryDiff(window=20, log=True, warmup="partial").fit(table))
    orders = dict.fromkeys(table.column_names, 1.3)
    keep(
        "fractional_diff",
        FractionalDiff(orders, threshold=0.01, whole_first=True, warmup="partial").fit(table),
    )
    keep("order", order)
    keep("estimate", hurstle.estimate(prices, log=True, increments=True))
    keep("unit_root", hurstle.adf(prices, log=True))
    keep("uniform", hurstle.Uniform(0.125, 0.375))
    keep("stage", hurstle.Stage(STAGES, device="cpu", checks="all"))
    keep("proof", hurstle.verify((KERNELS / "unpack_bits.c").read_text()))


def make_continuations():
    """Each goes on from the first 150 rows."""
    command(
        "diff prices.csv --d auto --log --window 20 --refit-every 75 "
        "--save-fit fit_walk.json -o features_walk.csv"
    )
    table = pyarrow.csv.read_csv("prices.csv")[:150]
    keep("filter", hurstle.Filter(fit="fit_searched.json", history=table))
    keep("dated_transformer", FractionalDiff(1.3, threshold=0.01, whole_first=True).fit(table))
    keep("walk", hurstle.min_d(table, log=True, window=20, refit_every=75))


def make_datasets():
    job = {"steps": 8, "seed": 1, "sigma": np.linspace(1, 2, 12), "x0": hurstle.Uniform(0, 1)}
    keep("dataset", PathDataset(OWN_MODEL, **job, batch=3, batches=2, position=3))
    hurstle.dask.write("shards_own", OWN_MODEL, **job, hurst=0.3, paths=5, chunk=2)
    hurstle.dask.write(
        "shards_parquet",
        "rbergomi",
        hurst=hurstle.Uniform(0.05, 0.45),
        xi0={0: 0.04, 1: 0.05},
        **{"steps": 8, "at": [0.5, 1], "antithetic": True, "dtype": "f32", "seed": 2**64 - 1},
        **{"first_path": 2**32 - 2, "paths": 4, "chunk": 2, "format": "parquet"},
    )


def make_certificates():
    for name in PROVED:
        command("verify --certificate certificates", KERNELS / f"{name}.c")


def make_image():
    """Without its machine code, which is large, and which loading then compiles."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "draws.c").write_text(STAGES)
        header = command("compile draws.c --emit header", cwd=folder).decode()
    rest = bytes(map(int, re.findall(r"\d+", header[header.rindex("= {") :])))
    with open("stages.image", "wb") as image:
        while rest:
            tag, size, _ = rest.split(b"\0", 2)
            end = len(tag) + len(size) + int(size) + 3
            if tag.split()[0] not in (b"cpu", b"ptx", b"cubin"):
                image.write(rest[:end])
            rest = rest[end:]


def main():
    folder = HERE / "samples" / hurstle.__version__
    folder.mkdir(parents=True)
    os.chdir(folder)
    try:
        for make in (
            make_fits,
            make_pickles,
            make_continuations,
            make_datasets,
            make_certificates,
            make_image,
        ):
            make()
    except BaseException:
        shutil.rmtree(folder)
        raise


if __name__ == "__main__":
    main()
