"""Times the models of examples/models/ beside built-in ones, in samples a second of CPU time."""

import time
from pathlib import Path
from typing import Any

import hurstle
import numpy as np

MODELS = Path(__file__).resolve().parent.parent / "examples" / "models"
PATHS, STEPS, ROUNDS = 1024, 1024, 40
REVERTING = {"kappa": 1, "theta": 0, "sigma": 1}
PAIRS: list[tuple[str, str, dict[str, Any], dict[str, Any]]] = [
    ("ou.c", "ou", REVERTING, {}),
    ("gbm.c", "gbm", {"mu": 0.1, "sigma": 0.2, "x0": 1}, {}),
    ("ou.c", "fou", {**REVERTING, "hurst": 0.3}, {"hurst": 0.3}),
    ("double_well.c", "ou", {"sigma": 0.5, "x0": 1}, {}),
]


def seconds(model: str | Path, parameters: dict[str, Any], out: Any) -> float:
    start = time.process_time()
    hurstle.simulate(model, steps=STEPS, seed=1, device="cpu", out=out, **parameters)
    return time.process_time() - start


def main() -> None:
    for dtype in ("float32", "float64"):
        out = np.empty((PATHS, STEPS + 1), dtype)
        for file, name, own, built_in in PAIRS:
            rounds = [
                (seconds(MODELS / file, own, out), seconds(name, built_in, out))
                for _ in range(ROUNDS)
            ]
            ours, theirs = PATHS * STEPS / np.median(rounds, axis=0) / 1e6
            print(f"{dtype} {file:14} {ours:5.0f} M/s   {name:4} {theirs:5.0f} M/s")


if __name__ == "__main__":
    main()
