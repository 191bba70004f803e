"""Stages, their proofs, and pipelines."""

from functools import partial
from typing import Any

import hurstle
import numpy as np

from suite.sweep import plain_filters as plain
from suite.sweep import plain_paths
from suite.sweep.features.diff import WINDOW, order
from suite.sweep.row import Case, Row, Unread, Ways, on_host, same_shape

BATCHES = 8
CLIP = """#include <hurstle/stage.h>
HST_STAGE void clip(int m, int n, const double in[m][n], double limit, double out[m][n])
{
    HST_PARALLEL for (int i = 0; i < m; i++)
        HST_PARALLEL for (int t = 0; t < n; t++)
            out[i][t] = in[i][t] > limit ? limit : in[i][t];
}
"""
ENERGY = """#include <hurstle/stage.h>
HST_STAGE void energy(int m, int n, const double in[m][n], double limit, double out[m])
{
    HST_PARALLEL for (int i = 0; i < m; i++) {
        double sum = 0;
        for (int t = 0; t < n; t++)
            sum += in[i][t] * in[i][t];
        out[i] = limit * sum;
    }
}
"""
RIVALS = {CLIP: lambda x, limit: x.clip(max=limit), ENERGY: lambda x, limit: limit * (x * x).sum(1)}


def _stage(source: str, case: Case) -> Ways:
    stage, x = hurstle.Stage(source, device=case.device), case.put(case.noise)
    limit = partial(case.value, low=1, high=2)
    (file := case.folder / "stage.c").write_text(source)
    words = ["run", file, stage.name, f"in=@{case.saved(case.noise)}"]
    words += ["--out", f"out={case.folder / 'out.npy'}"]
    return {
        "Python": lambda call: stage(x, limit=limit(call)),
        "command": case.command(lambda call: [*words, f"limit={limit(call)}"]),
        **case.rival(lambda call: RIVALS[source](x, limit(call))),
    }


def _proof(_case: Case) -> Ways:
    return {"Python": lambda _: float(bool(hurstle.verify(CLIP)))}


def _joined(batches: Any) -> Unread:
    kept = list(batches)
    return Unread(lambda: np.concatenate([on_host(each) for each in kept]))


def _to_host(case: Case, values: Any) -> Any:
    return values if case.xp is np else values.cpu()


def _host_pipeline(case: Case) -> Ways:
    """From the host and back, a batch at a time, with three rounds of a stage."""
    batches = np.array_split(case.prices, min(BATCHES, case.series))
    stage = hurstle.Stage(CLIP, device=case.device)

    def python(call: int) -> Unread:
        line = hurstle.Pipeline(batches, device=case.device)
        line = line.diff(order(case, call), window=WINDOW, warmup="partial", span="series")
        return _joined(line.stage(stage, limit=1).feed_back(3))

    def rival(call: int) -> Unread:
        kernel = plain.weights(order(case, call), WINDOW)
        parts = (plain.partial_sums(case.put(each), kernel) for each in batches)
        return _joined(_to_host(case, x.clip(max=1).clip(max=1).clip(max=1)) for x in parts)

    return {"Python": python, **case.rival(rival)}


def _simulated_pipeline(case: Case) -> Ways:
    batch = -(-case.series // BATCHES)
    count = -(-case.series // batch)
    shape: dict[str, Any] = {
        "batch": batch,
        "paths": count * batch,
        "steps": case.length,
        "dtype": "f32",
    }
    grid = plain_paths.Grid(case.xp, case.device, case.dtype, batch, case.length)

    def python(call: int) -> Unread:
        keywords: dict[str, Any] = {
            "sigma": case.value(call, 0.1, 0.3),
            "seed": call,
            "device": case.device,
        }
        return _joined(hurstle.Pipeline.simulate("gbm", **shape, **keywords))

    def rival(call: int) -> Unread:
        sigma = case.value(call, 0.1, 0.3)
        return _joined(_to_host(case, plain_paths.gbm(grid, sigma)) for _ in range(count))

    return {"Python": python, **case.rival(rival)}


ROWS = [
    Row("Stage, each value", partial(_stage, CLIP), "Stage command:run"),
    Row("Stage, a sum of each series", partial(_stage, ENERGY), ""),
    Row("verify", _proof, "verify", kinds=["cpu"], sizes=["small"]),
    Row("Pipeline, from the host", _host_pipeline, "Pipeline"),
    Row("Pipeline, simulated", _simulated_pipeline, "", "float32", agree=same_shape),
]
