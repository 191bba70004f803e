"""`device="auto"` with arrays on the host, beside each device by name. The bar is 1.2."""

from collections.abc import Callable
from functools import partial
from typing import Any

import hurstle
import numpy as np

from suite.sweep.row import Case, Row, Ways

# Given the case and the device's name.
Work = Callable[[Case, str], Any]


def _ways(work: Work, case: Case) -> Ways:
    def on(device: str, _call: int) -> Any:
        return np.asarray(work(case, device))

    hurstle.Array(np.zeros(1), case.device)  # each is timed with the GPU already started
    names = {"Python": "auto", 'device="cpu"': "cpu", f'device="{case.kind}"': case.device}
    return {name: partial(on, device) for name, device in names.items()}


def _simulate(model: str, **keywords: Any) -> Work:
    def work(case: Case, device: str) -> Any:
        shape = {"paths": case.series, "steps": case.length}
        return hurstle.simulate(model, seed=1, device=device, **shape, **keywords)

    return work


def _diff(**keywords: Any) -> Work:
    return lambda case, device: hurstle.diff(case.prices, 0.4, device=device, **keywords)


WORKS = {
    "diff": _diff(window=100),
    "diff, expanding": _diff(expanding=True),
    "diff, direct": _diff(window=200, method="direct"),
    "gbm": _simulate("gbm"),
    "gbm, at": _simulate("gbm", at=[1]),
    **{model: _simulate(model) for model in ("fbm", "heston", "cir", "rbergomi", "cgmy")},
}
ROWS = [
    Row(f"auto, {name}", partial(_ways, work), "", tolerance=1e-6, kinds=["cuda"])
    for name, work in WORKS.items()
]
