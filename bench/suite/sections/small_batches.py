"""Models at the shapes of a training batch, and one long path, beside PyTorch and JAX on a GPU.

A figure is time on the stream, so nobody pays for Python: hurstle's calls and PyTorch's are
replayed from a CUDA graph, and JAX's are unrolled under one `jit`. HURSTLE_BENCH_MODELS, such as
"gbm,heston", picks some.
"""

import importlib
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import hurstle
import numpy as np

from suite import formulas, report
from suite.jobs import count_label
from suite.rivals.affine_models import GARCH_BURN_IN, MODELS

SHAPES = ((256, 1024), (64, 16384), (4096, 1024), (1, 1 << 20))
CALLS = 8
RUNS = 15
Run = Callable[[], Any]


class Torch:
    def __init__(self) -> None:
        self.xp = importlib.import_module("torch")

    def constant(self, values: formulas.Values) -> Any:
        return self.xp.tensor(values, dtype=self.xp.float32, device="cuda")

    def delayed(self, x: Any, steps: int, fill: float = 0) -> Any:
        return self.xp.nn.functional.pad(x, (steps, -steps), value=fill)

    def recurrence(self, gains: Any, inputs: Any) -> Any:
        for doubling in range(GARCH_BURN_IN.bit_length()):
            inputs = self.xp.addcmul(inputs, gains, self.delayed(inputs, 1 << doubling))
            gains = gains * self.delayed(gains, 1 << doubling)
        return inputs

    def captured(self, call: Run, calls: int) -> Run:
        call()
        graph = self.xp.cuda.CUDAGraph()
        with self.xp.cuda.graph(graph):
            results = [call() for _ in range(calls)]

        def run(_owner_of_its_inputs: Run = call) -> Any:
            graph.replay()
            self.xp.cuda.synchronize()
            return results[-1]

        return run

    def rival(self, model: str, paths: int, steps: int, calls: int) -> Run:
        make = MODELS[model](self, paths, steps)
        return self.captured(
            lambda: make(lambda *shape: self.xp.randn(shape, device="cuda"))[0], calls
        )

    def ours(self, model: str, paths: int, steps: int, calls: int) -> Run:
        simulate = importlib.import_module("hurstle.torch").simulate

        def call() -> Any:
            made = simulate(
                model, paths=paths, steps=steps, seed=1, dtype=self.xp.float32, device="cuda"
            )
            return made[:, 0] if made.ndim == 3 else made

        return self.captured(call, calls)


class Jax:
    def __init__(self) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        self.jax = importlib.import_module("jax")
        self.xp = self.jax.numpy

    def constant(self, values: formulas.Values) -> Any:
        return self.xp.asarray(values, dtype="float32")

    def delayed(self, x: Any, steps: int, fill: float = 0) -> Any:
        return self.xp.pad(x[:, :-steps], ((0, 0), (steps, 0)), constant_values=fill)

    def recurrence(self, gains: Any, inputs: Any) -> Any:
        def then(first: Any, second: Any) -> tuple[Any, Any]:
            return first[0] * second[0], second[0] * first[1] + second[1]

        return self.jax.lax.associative_scan(then, (gains, inputs), axis=1)[1]

    def rival(self, model: str, paths: int, steps: int, calls: int) -> Run:
        make = MODELS[model](self, paths, steps)
        random = self.jax.random
        # XLA's own generator, which is faster than the default.
        keys = list(random.split(random.key(1, impl="unsafe_rbg"), calls))
        one = self.jax.jit(lambda key: make(lambda *shape: random.normal(key, shape)))
        compiled = self.jax.jit(lambda keys: [one(key) for key in keys])
        return lambda: self.jax.block_until_ready(compiled(keys))[-1][0]


def _seconds(run: Run) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def microseconds(few: Run, many: Run) -> float:
    """What each of CALLS more calls adds, which leaves out the launch and the wait."""
    times = [(_seconds(few), _seconds(many)) for _ in range(RUNS)]
    return 1e6 * statistics.median(more - less for less, more in times) / CALLS


def _spread(paths: Any) -> float:
    last = np.asarray(paths[:, -1].tolist())
    return float(np.subtract(*np.quantile(last, [0.75, 0.25])))


def main() -> None:
    if not any(device.kind == "cuda" for device in hurstle.devices()):
        report.say("\nsmall-batches: no GPU")
        return
    torch = Torch()
    makers = {"hurstle": torch.ours, "PyTorch": torch.rival, "JAX": Jax().rival}
    only = os.environ.get("HURSTLE_BENCH_MODELS")
    names = only.split(",") if only else [model.name for model in hurstle.models()]
    report.start_table(
        "Small batches, f32, on the stream (us)",
        ["Model", "Paths x steps", *makers, "Over the better"],
    )
    for model in names:
        for paths, steps in SHAPES if model in MODELS else SHAPES[:1]:
            runs = [
                (make(model, paths, steps, 1), make(model, paths, steps, 1 + CALLS))
                for make in list(makers.values())[: len(makers) if model in MODELS else 1]
            ]
            spreads = [_spread(many()) for _, many in runs]
            if paths > 1000 and not math.isclose(min(spreads), max(spreads), rel_tol=0.15):
                sys.exit(f"{model}: the last values' spreads differ: {spreads}")
            ours, *rivals = (microseconds(*pair) for pair in runs)
            figures = [ours, *rivals, min(rivals) / ours] if rivals else [ours]
            cells = [*map(report.figure, figures), *[""] * (len(makers) + 1 - len(figures))]
            report.table_row([model, f"{paths:,} x {count_label(steps)}", *cells])


if __name__ == "__main__":
    main()
