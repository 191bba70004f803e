"""The operators' forward and backward passes on CUDA, beside the frameworks' own operations."""

import importlib
import importlib.util
import os
import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from suite import report
from suite.rivals import differentiable as rivals

PATHS, STEPS, WINDOW = (256, 65_536), 1024, 64
ROUNDS, ROUND_SECONDS, SLOW_SECONDS = 3, 0.005, 0.05
MIN_SPEED, MAX_HOST_MICROSECONDS = 3, 25
OURS = "hurstle"

Call = Callable[[], Any]
Shape = tuple[int, int]


class Work(NamedTuple):
    """Each way takes a framework's Library and then the inputs, which all get gradients."""

    name: str
    inputs: list[Any]
    ours: Callable[..., Any]  # takes hurstle.torch or hurstle.jax, and the keyword of its seed
    rivals: dict[str, Callable[..., Any]]
    is_random: bool = True


class Way(NamedTuple):
    """A forward and backward pass, which gives the result and then the gradients."""

    name: str
    framework: str
    call: Call
    wait: Callable[[Any], Any]


def works(shape: Shape) -> Iterator[Work]:
    grid = {"paths": shape[0], "steps": shape[1]}
    yield Work(
        "fGn, in H",
        [0.3],
        lambda ops, seed, hurst: ops.simulate("fgn", hurst=hurst, **grid, **seed),
        {"FFT": lambda lib, hurst: rivals.fgn_by_embedding(lib, shape, hurst)},
    )
    yield Work(
        "`rbergomi`, in H, eta and rho",
        [0.1, 1.0, -0.7],
        lambda ops, seed, hurst, eta, rho: ops.simulate(
            "rbergomi", hurst=hurst, eta=eta, rho=rho, component="s", **grid, **seed
        ),
        {
            name: partial(lambda how, lib, *given: rivals.rbergomi(how, lib, shape, *given), each)
            for name, each in rivals.LONG_CONVOLUTIONS.items()
        },
    )
    yield Work(
        f"`diff`, window {WINDOW}, in x and d",
        [np.random.default_rng(1).standard_normal(shape, np.float32), 0.4],
        lambda ops, _seed, x, d: ops.diff(x, d, window=WINDOW, warmup="partial"),
        {
            name: partial(lambda how, lib, *given: rivals.diff(how, lib, WINDOW, *given), each)
            for name, each in rivals.SHORT_CONVOLUTIONS.items()
        },
        is_random=False,
    )


def _captured(torch: Any, call: Call) -> Call:
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        call()
    with torch.cuda.graph(graph):
        results = call()
    return lambda: graph.replay() or results


def torch_ways(work: Work) -> Iterator[Way]:
    torch, ops = (importlib.import_module(name) for name in ("torch", "hurstle.torch"))
    torch.backends.cudnn.allow_tf32 = False
    lib = rivals.Library(
        torch,
        lambda *shape: torch.randn(shape, device="cuda"),
        lambda *shape: torch.randn(shape, dtype=torch.complex64, device="cuda"),
        partial(torch.arange, device="cuda"),
        lambda *shape: torch.zeros(shape, device="cuda"),
        lambda x, kernel: torch.nn.functional.conv1d(x[:, None], kernel[None, None])[:, 0],
    )
    inputs = [torch.tensor(each, device="cuda", requires_grad=True) for each in work.inputs]
    position = torch.zeros((), dtype=torch.int64, device="cuda")
    forwards = {OURS: partial(work.ours, ops, {"seed": 1, "first_path": position})}
    forwards |= {name: partial(each, lib) for name, each in work.rivals.items()}
    cotangent = torch.ones_like(forwards[OURS](*inputs))

    def both(forward: Callable[..., Any]) -> Any:
        result = forward(*inputs)
        return result.detach(), *torch.autograd.grad(result, inputs, cotangent)

    def wait(_results: Any) -> None:
        torch.cuda.synchronize()

    for name, forward in forwards.items():
        yield Way(name, "PyTorch", partial(both, forward), wait)
        yield Way(name, "PyTorch's graph", _captured(torch, partial(both, forward)), wait)
        torch.cuda.empty_cache()


def jax_ways(work: Work) -> Iterator[Way]:
    jax, ops = (importlib.import_module(name) for name in ("jax", "hurstle.jax"))
    jax.config.update("jax_default_matmul_precision", "highest")
    jnp = jax.numpy

    def library(key: Any) -> rivals.Library:
        return rivals.Library(
            jnp,
            lambda *shape: jax.random.normal(key, shape),
            lambda *shape: jax.random.normal(key, shape, jnp.complex64),
            jnp.arange,
            lambda *shape: jnp.zeros(shape),
            lambda x, kernel: jax.lax.conv(x[:, None], kernel[None, None], (1,), "VALID")[:, 0],
        )

    forwards = {OURS: lambda key, *given: work.ours(ops, {"key": key}, *given)}
    for name, each in work.rivals.items():
        forwards[name] = partial(lambda how, key, *given: how(library(key), *given), each)
    key, inputs = jax.random.key(1), [jnp.asarray(each) for each in work.inputs]
    cotangent = jnp.ones(jax.eval_shape(forwards[OURS], key, *inputs).shape)

    def both(forward: Callable[..., Any], key: Any, cotangent: Any, *inputs: Any) -> Any:
        result, pull_back = jax.vjp(partial(forward, key), *inputs)
        return result, *pull_back(cotangent)

    for name, forward in forwards.items():
        call = partial(jax.jit(partial(both, forward)), key, cotangent, *inputs)
        yield Way(name, "JAX", call, jax.block_until_ready)


def summary(work: Work, results: Any) -> list[Any]:
    """What every way must agree on: the size of a path's steps, or else a sample of everything."""
    arrays = [each[: PATHS[0]] if each.ndim else each for each in results]
    arrays = [np.asarray(each.cpu() if hasattr(each, "cpu") else each) for each in arrays]
    return [np.abs(np.diff(arrays[0])).mean()] if work.is_random else arrays


def seconds_of(way: Way) -> float:
    def timed(calls: int) -> float:
        start = perf_counter()
        for _ in range(calls):
            results = way.call()
        way.wait(results)
        return (perf_counter() - start) / calls

    once = timed(1)
    if once > SLOW_SECONDS:
        return once
    calls = max(2, round(ROUND_SECONDS / once))
    return statistics.median(timed(calls) for _ in range(ROUNDS))


def measure(work: Work, ways: Iterator[Way]) -> dict[tuple[str, str], float]:
    expected, seconds = None, {}
    for way in ways:
        found = summary(work, way.call())
        expected = expected or found
        for ours, theirs in zip(expected, found, strict=True):
            tolerance = 0.05 if work.is_random else 1e-3
            np.testing.assert_allclose(theirs, ours, atol=tolerance * np.abs(ours).max())
        seconds[way.name, way.framework] = seconds_of(way)
    return seconds


def _rows(work: Work, shape: Shape, seconds: dict[tuple[str, str], float]) -> None:
    for framework in dict.fromkeys(framework for _, framework in seconds):
        ours = seconds[OURS, framework]
        best, name = min((seconds[name, framework], name) for name in work.rivals)
        cells = [f"{work.name}, {shape[0]:,} x {shape[1]:,}", framework, report.figure(1e6 * ours)]
        cells += [f"{report.figure(1e6 * best)} ({name})", f"{best / ours:.1f}x"]
        report.table_row([*cells, "met" if best >= MIN_SPEED * ours else "**missed**"])


def host_calls(torch: Any) -> dict[str, Call]:
    ops = importlib.import_module("hurstle.torch")
    x, value = torch.randn(PATHS[0], STEPS, device="cuda"), torch.tensor(0.3, device="cuda")
    learnt = value.clone().requires_grad_()
    simulate = partial(ops.simulate, paths=PATHS[0], steps=STEPS, seed=1, device=x.device)
    return {
        "fGn": lambda: simulate("fgn", hurst=0.3),
        "fGn, with a gradient in H": lambda: simulate("fgn", hurst=learnt),
        "`gbm`": lambda: simulate("gbm", sigma=0.3),
        "`rbergomi`": lambda: simulate("rbergomi", hurst=0.1),
        "`rbergomi`, H on the card": lambda: simulate("rbergomi", hurst=value),
        "`diff`": lambda: ops.diff(x, 0.4, window=WINDOW),
        "`diff`, with a gradient in d": lambda: ops.diff(x, learnt, window=WINDOW),
        "For scale: `x * d`, with a gradient in d": lambda: x * learnt,
    }


def host_seconds(torch: Any, call: Call) -> float:
    """Few enough calls at a time that the driver's queue never fills."""
    seconds = []
    for _ in range(10):
        torch.cuda.synchronize()
        for _ in range(50):
            start = perf_counter()
            call()
            seconds.append(perf_counter() - start)
    return statistics.median(seconds)


def main(scale: float) -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    torch = importlib.util.find_spec("torch") and importlib.import_module("torch")
    if not (torch and torch.cuda.is_available()):
        report.say("\n## Training\n\nNot measured: PyTorch has no GPU.")
        return
    has_jax = importlib.util.find_spec("jax") and importlib.import_module("jax").default_backend()
    headings = ["Forward and backward, `f32`", "In", "hurstle, µs", "Best rival, µs", "Speed"]
    report.start_table("Training", [*headings, f"Bar of {MIN_SPEED}x"])
    for paths in PATHS:
        shape = (max(PATHS[0], 2 * round(scale * paths / 2)), STEPS)
        for work in works(shape):
            seconds = measure(work, torch_ways(work))
            _rows(
                work, shape, seconds | (measure(work, jax_ways(work)) if has_jax == "gpu" else {})
            )
    headings = ["A warm call from PyTorch", "µs", f"Bar of {MAX_HOST_MICROSECONDS}"]
    report.start_table("The host's time", headings)
    for name, call in host_calls(torch).items():
        held = 1e6 * host_seconds(torch, call)
        report.table_row(
            [name, f"{held:.1f}", "met" if held < MAX_HOST_MICROSECONDS else "**missed**"]
        )


if __name__ == "__main__":
    main(float(sys.argv[2]))
