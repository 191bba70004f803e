"""The data set of PyTorch, and Dask's arrays and files."""

import itertools
from typing import Any

import numpy as np

from suite.machine import package
from suite.sweep import plain_filters, plain_paths
from suite.sweep.features.diff import WINDOW, order
from suite.sweep.row import Case, Row, Unread, Ways, same_shape

CHUNKS = 4


def _dataset(case: Case) -> Ways:
    keywords = {"batch": case.series, "steps": case.length, "seed": 1, "device": case.device}
    batches = iter(package("hurstle.torch").PathDataset("fgn", hurst=0.3, **keywords))
    grid = plain_paths.Grid(case.xp, case.device, case.dtype, case.series, case.length)
    return {
        "Python": lambda _: next(batches).paths,
        **case.rival(lambda _: plain_paths.fgn(grid, 0.3)),
    }


def _lazy_diff(case: Case) -> Ways:
    ours = package("hurstle.dask")
    x = package("dask.array").from_array(case.prices, (-(-case.series // CHUNKS), -1))

    def rival(call: int) -> Any:
        return x.map_blocks(plain_filters.diff, order(case, call), WINDOW, meta=x._meta).compute()

    return {
        "Python": lambda call: ours.diff(x, order(case, call), window=WINDOW).compute(),
        "Dask": rival,
    }


def _job(case: Case, call: int) -> dict[str, Any]:
    shape = {"paths": case.series, "steps": case.length, "chunk": -(-case.series // CHUNKS)}
    return shape | {"hurst": case.value(call, 0.1, 0.4), "seed": call, "dtype": "f32"}


def _lazy_paths(case: Case) -> Ways:
    ours = package("hurstle.dask")
    grid = plain_paths.Grid(np, "cpu", case.dtype, case.series, case.length)
    return {
        "Python": lambda call: ours.simulate("fgn", **_job(case, call)).compute(),
        "NumPy": lambda call: plain_paths.fgn(grid, _job(case, call)["hurst"]),
    }


def _shards(case: Case) -> Ways:
    ours, folders = package("hurstle.dask"), itertools.count()

    def python(call: int) -> Unread:
        folder = case.folder / str(next(folders))
        ours.write(folder, "fgn", **_job(case, call))
        return Unread(
            lambda: np.concatenate([np.load(f) for f in sorted(folder.glob("paths-*.npy"))])
        )

    return {"Python": python}


ROWS = [
    Row(
        "PathDataset",
        _dataset,
        "torch.PathDataset",
        "float32",
        agree=same_shape,
        kinds=["cpu", "cuda"],
    ),
    Row("dask.diff", _lazy_diff, "dask.diff", kinds=["cpu"]),
    Row("dask.simulate", _lazy_paths, "dask.simulate", "float32", agree=same_shape, kinds=["cpu"]),
    Row("dask.write", _shards, "dask.write", "float32", kinds=["cpu"], cost=4),
]
