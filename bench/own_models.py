"""Times the models of examples/models/ beside built-in ones: own_models.py [cpu|cuda]

On the CPU the rates are for a second of CPU time.
"""

import sys
import time
from pathlib import Path
from typing import Any

import hurstle
import numpy as np

MODELS = Path(__file__).resolve().parent.parent / "examples" / "models"
CPU_PATHS, GPU_PATHS, STEPS, ROUNDS = 1024, 2**18, 1024, 40
REVERTING = {"kappa": 1, "theta": 0, "sigma": 1}
PAIRS: list[tuple[str, str, dict[str, Any], dict[str, Any]]] = [
    ("ou.c", "ou", REVERTING, {}),
    ("gbm.c", "gbm", {"mu": 0.1, "sigma": 0.2, "x0": 1}, {}),
    ("ou.c", "fou", {**REVERTING, "hurst": 0.3}, {"hurst": 0.3}),
    ("double_well.c", "ou", {"sigma": 0.5, "x0": 1}, {}),
]


def seconds(model: str | Path, parameters: dict[str, Any], device: str, out: Any) -> float:
    clock = time.process_time if device == "cpu" else time.perf_counter
    start = clock()
    hurstle.simulate(model, steps=STEPS, seed=1, device=device, out=out, **parameters)
    return clock() - start


def main(device: str) -> None:
    paths = CPU_PATHS if device == "cpu" else GPU_PATHS
    for dtype in ("f32", "f64"):
        out = hurstle.simulate("ou", steps=STEPS, paths=paths, seed=1, dtype=dtype, device=device)
        for file, name, own, built_in in PAIRS:
            rounds = [
                (seconds(MODELS / file, own, device, out), seconds(name, built_in, device, out))
                for _ in range(ROUNDS)
            ]
            ours, theirs = paths * STEPS / np.median(rounds, axis=0) / 1e6
            print(f"{dtype} {file:14} {ours:7,.0f} M/s   {name:4} {theirs:7,.0f} M/s")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "cpu")
