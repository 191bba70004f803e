"""The operators of PyTorch and JAX, beside the plain functions that they must not fall behind."""

from collections.abc import Callable
from functools import partial
from typing import Any

import hurstle
import numpy as np

from suite.machine import Absent, package
from suite.sweep.features.diff import WINDOW, order
from suite.sweep.features.stages import CLIP
from suite.sweep.row import Case, Row, Ways

CUT = {"window": WINDOW, "warmup": "partial"}
# Each takes a module with the functions, the prices, and an order as that module likes one.
WORKS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "diff": lambda ops, x, d: ops.diff(x, d, **CUT),
    "undiff": lambda ops, x, d: ops.undiff(x, d, **CUT),
    "estimate": lambda ops, x, _: ops.estimate(x, method="whittle", increments=True).d,
    "adf": lambda ops, x, _: ops.adf(x).statistic,
    "kpss": lambda ops, x, _: ops.kpss(x).statistic,
    "min_d": lambda ops, x, _: ops.min_d(x).d,
}


def _placed(framework: str, case: Case, values: Any) -> Any:
    library = package(framework)
    if framework == "torch":
        if case.kind == "cuda" and not case.xp:
            raise Absent("PyTorch has no GPU")
        return library.as_tensor(np.asarray(values), device=case.device)
    if case.kind == "cuda" and library.default_backend() != "gpu":
        raise Absent("JAX has no GPU")
    case.stack.enter_context(library.enable_x64())
    return library.device_put(values, library.devices(case.kind)[0])


def _ways(framework: str, name: str, case: Case) -> Ways:
    x, ops = _placed(framework, case, case.prices), package(f"hurstle.{framework}")
    plain = case.put(case.prices)
    work: dict[Any, Callable[[Any], Any]]
    if name == "simulate":
        grid = {"paths": case.series, "steps": case.length, "seed": 1}
        ours = partial(ops.simulate, "fgn", **grid)
        theirs = partial(hurstle.simulate, "fgn", device=case.device, **grid)
        work = {ops: lambda d: ours(hurst=d), hurstle: lambda d: theirs(hurst=d)}
    elif name == "run_stage":
        stage = hurstle.Stage(CLIP, device=case.device)
        work = {
            ops: lambda _: ops.run_stage(stage, x, limit=50),
            hurstle: lambda _: stage(plain, limit=50),
        }
    elif name == "FractionalDiff":
        work = {
            ops: lambda d: ops.FractionalDiff(d, **CUT)(x),
            hurstle: partial(WORKS["diff"], hurstle, plain),
        }
    else:
        work = {ops: partial(WORKS[name], ops, x), hurstle: partial(WORKS[name], hurstle, plain)}

    def python(call: int) -> Any:
        result = work[ops](x[0, 0] * 0 + order(case, call))
        return result.block_until_ready() if framework == "jax" else result

    return {"Python": python, "the plain function": lambda call: work[hurstle](order(case, call))}


ROWS = [
    Row(
        f"{framework}.{name}",
        partial(_ways, framework, name),
        covers=f"{framework}.{name}",
        kinds=("cpu", "cuda"),
        cost=100 if name == "min_d" else 10,
    )
    for framework, own in (("torch", ["FractionalDiff"]), ("jax", []))
    for name in (*WORKS, "simulate", "run_stage", *own)
]
