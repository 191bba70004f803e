"""fGn with a new Hurst exponent at each call, and what Python adds to filling a tensor."""

import ctypes
import importlib
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import hurstle
import numpy as np

from suite import report
from suite.library import Array, Library, Parameter, SimulationOptions

PATHS = 256
MILLISECOND_PATHS = 1 << 18
ROUNDS, ROUND_SECONDS = 5, 0.02
F32 = 1
# A call takes its H.
Call = Callable[[float], Any]


def _microseconds(*calls: Call) -> list[float]:
    """Medians. The calls take turns, and no H comes twice."""
    rng = np.random.default_rng(1)
    times: list[list[float]] = [[] for _ in calls]
    for call in calls:
        call(0.05)
        call(0.95)
    for _ in range(ROUNDS):
        for call, seconds in zip(calls, times, strict=True):
            end = perf_counter() + ROUND_SECONDS
            while perf_counter() < end:
                hurst = rng.uniform(0.05, 0.95)
                start = perf_counter()
                call(hurst)
                seconds.append(perf_counter() - start)
    return [1e6 * statistics.median(seconds) for seconds in times]


def _ours(device: str, paths: int, steps: int, dtype: str, hurst: Any) -> Any:
    return hurstle.simulate(
        "fgn", hurst=hurst, steps=steps, paths=paths, dtype=dtype, seed=1, device=device
    )


def _numpy(rng: np.random.Generator, lags: Any, hurst: float) -> Any:
    steps = len(lags) - 2
    powers = lags ** (2 * hurst)
    row = np.append(1, (powers[2:] - 2 * powers[1:-1] + powers[:-2]) / 2)
    eigenvalues = np.fft.rfft(np.concatenate([row, row[-2:0:-1]])).real
    normals = rng.standard_normal(2 * steps + 2).view(complex)
    normals[[0, -1]] *= 2**0.5
    return np.fft.irfft(normals * np.sqrt(eigenvalues * steps ** (1 - 2 * hurst)))[:steps]


def _torch(torch: Any, lags: Any, hurst: float) -> Any:
    steps = len(lags) - 2
    powers = lags ** (2 * hurst)
    row = torch.cat([powers[1:2], (powers[2:] - 2 * powers[1:-1] + powers[:-2]) / 2])
    eigenvalues = torch.fft.fft(torch.cat([row, row[1:-1].flip(0)])).real
    scales = (eigenvalues.clamp(min=0) * steps ** (-1 - 2 * hurst)).sqrt().float()
    normals = torch.randn(PATHS // 2, 2 * steps, dtype=torch.complex64, device="cuda")
    both = torch.fft.fft(normals * scales)[:, :steps]
    paths = torch.cat([both.real, both.imag])
    torch.cuda.synchronize()
    return paths


def _check(label: str, call: Call, steps: int) -> None:
    """Over a horizon of 1, a step has the variance steps^(-2H)."""
    hurst = 0.3
    paths = call(hurst)
    values = np.asarray(paths.cpu() if hasattr(paths, "cpu") else paths)
    if abs(np.mean(values**2) * steps ** (2 * hurst) - 1) > 8 / values.size**0.5:
        sys.exit(f"{label}: the variance is wrong")


def _row(label: str, ours: float, beside: str, theirs: float) -> None:
    report.table_row([label, report.figure(ours), beside, report.figure(theirs)])


def _against(label: str, steps: int, ours: Call, name: str, rival: Call) -> None:
    _check(label, ours, steps)
    _check(name, rival, steps)
    times = _microseconds(ours, rival)
    _row(label, times[0], name, times[1])


def _on_gpu(torch: Any, steps: int) -> None:
    ours = partial(_ours, "cuda", PATHS, steps, "f32")
    lags = torch.arange(steps + 2, dtype=torch.float64, device="cuda")
    shape = f"{PATHS} x {steps:,}, f32"
    _against(f"A new H, {shape}", steps, ours, "PyTorch", partial(_torch, torch, lags))
    tensors = list(0.05 + 0.9 * torch.rand(1000, PATHS, device="cuda"))
    torch.cuda.synchronize()
    _check("A tensor of H", lambda hurst: ours(torch.full((PATHS,), hurst, device="cuda")), steps)
    times = _microseconds(lambda hurst: ours(tensors[int(1000 * hurst)]), lambda _: ours(0.3))
    _row(f"A new tensor of H, {shape}", times[0], "one H again", times[1])


def _into_tensor(torch: Any, library: Library, paths: int) -> None:
    steps = 1024
    out = torch.empty(paths, steps, device="cuda")
    device = library.create("device_open", b"cuda")
    options = SimulationOptions(
        size=ctypes.sizeof(SimulationOptions),
        model=b"fgn",
        parameters=ctypes.pointer(Parameter(b"hurst", 0.3)),
        parameter_count=1,
        steps=steps,
        dtype=F32,
    )
    plan = library.create("simulation_create", device, options)
    view = Array(out.data_ptr(), 0, device, None, F32, 2, (paths, steps), (steps, 1))
    in_c = partial(library.call, "simulation_run", plan, 1, 0, view, None)
    in_c()
    expected = out.clone()
    in_python = partial(hurstle.simulate, "fgn", hurst=0.3, steps=steps, seed=1, out=out.zero_())
    if not torch.equal(in_python(), expected):
        sys.exit("Python and C fill a tensor differently")
    times = _microseconds(lambda _: in_python(), lambda _: in_c())
    _row(f"`out=` a tensor, {paths:,} x {steps:,}, f32", times[0], "C, through ctypes", times[1])
    library.call("simulation_free", plan)


def main(build: Path, scale: float) -> None:
    report.start_table("A new value at each call, blocking (us)", ["Work", "hurstle", "Beside", ""])
    rival = partial(_numpy, np.random.default_rng(1), np.arange(1026.0))
    ours = partial(_ours, "cpu", 1, 1024, "f64")
    _against("A new H, one path of 1,024 on the CPU, f64", 1024, ours, "NumPy", rival)
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        torch = None
    if torch is None or not torch.cuda.is_available():
        report.say("\nThere is no GPU with PyTorch here.")
        return
    for steps in (1024, 65536):
        _on_gpu(torch, steps)
    _into_tensor(torch, Library(build / "libhurstle.so"), max(2, round(scale * MILLISECOND_PATHS)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
