"""The speeds that hurstle is held to, each judged from times taken in the same row of one run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from suite import contenders as who
from suite import least_order, models, tables, whittle
from suite.jobs import count_label
from suite.tables import Results
from suite.timing import Failure, Timing

Verdict = Literal["met", "missed", "not measured"]
Scores = dict[str, float]


@dataclass(frozen=True)
class Bar:
    work: str
    table: str
    rows: Sequence[str]
    ours: str
    rivals: Sequence[str]  # the fastest in each row counts
    against: str
    # "speed": ours is at least `limit` times as fast. "time": it takes at most `limit` times as
    # long. "ms": it takes at most `limit` milliseconds.
    measure: Literal["speed", "time", "ms"]
    limit: float

    @property
    def text(self) -> str:
        if self.measure == "ms":
            return f"at most {self.limit:g} ms"
        bound = "at least" if self.measure == "speed" else "at most"
        return f"{bound} {self.limit:g}x the {self.measure} of {self.against}"

    def judge(self, results: Results) -> tuple[Scores, Verdict]:
        """A bar is met only if every row was measured. A row that hurstle fails misses it."""
        scores = {}
        missed = False
        for row in self.rows:
            cells = results.get(row, {})
            ours = cells.get(self.ours)
            missed |= isinstance(ours, Failure) and ours.kind != "absent"
            rivals = [cells.get(name) for name in self.rivals]
            times = [rival.seconds for rival in rivals if isinstance(rival, Timing)]
            if isinstance(ours, Timing) and len(times) == len(rivals):
                score = scores[row] = self._score(ours.seconds, times)
                missed |= score < self.limit if self.measure == "speed" else score > self.limit
        if missed:
            return scores, "missed"
        return scores, "met" if len(scores) == len(self.rows) else "not measured"

    def _score(self, ours: float, rivals: Sequence[float]) -> float:
        if self.measure == "ms":
            return 1e3 * ours
        return min(rivals) / ours if self.measure == "speed" else ours / min(rivals)


def _labels(counts: Iterable[int]) -> list[str]:
    return [count_label(count) for count in counts]


def _cufft(steps: Sequence[int], limit: float) -> Bar:
    # No batch of the longest paths fits the cache.
    rivals = [who.TUNED_CUFFT.name]
    if max(steps) <= who.LONG_STEPS:
        rivals.append(who.CACHED_CUFFT.name)
    against = "the faster tuned cuFFT" if len(rivals) > 1 else "tuned cuFFT"
    rows = _labels(steps)
    return Bar("fGn f32, CUDA", "gpu-fgn-f32", rows, who.CUDA, rivals, against, "speed", limit)


def _copy(dtype: str, limit: float) -> Bar:
    work = f"Differencing {dtype}, CUDA"
    rows = _labels(window for window in tables.GPU_WINDOWS if window <= 1000)
    return Bar(work, f"gpu-diff-{dtype}", rows, who.CUDA, [who.COPY.name], "a copy", "time", limit)


def _cupy(dtype: str, row: str, limit: float) -> Bar:
    work = f"Differencing {dtype}, CUDA"
    rivals = [who.CUPY_FFT.name] + ([] if row == tables.EXPANDING else [who.CUPY_OACONVOLVE.name])
    return Bar(work, f"gpu-diff-{dtype}", [row], who.CUDA, rivals, "CuPy's best", "speed", limit)


def _speed(work: str, table: str, rows: Sequence[str], ours: str, rival: str, limit: float) -> Bar:
    return Bar(work, table, rows, ours, [rival], rival, "speed", limit)


def _cpu_noise(steps: Iterable[int], ours: str, rival: str, limit: float) -> Bar:
    work = "fGn f32" + ours.removeprefix("hurstle")
    return _speed(work, "cpu-fgn", _labels(steps), ours, rival, limit)


def _cpu_diff(windows: Iterable[int], in_pieces: bool, limit: float) -> Bar:
    rivals = [who.CONVOLVE.name, who.OACONVOLVE.name]
    against = "the faster of numpy.convolve and oaconvolve"
    if in_pieces:
        rivals.append(who.OACONVOLVE_PIECES.name)
        against = "NumPy and SciPy's best"
    work = "Differencing f64, 1 thread"
    return Bar(work, "cpu-diff", _labels(windows), who.ONE_THREAD, rivals, against, "speed", limit)


def _least_order(limit: float) -> Bar:
    rows = _labels([least_order.WINDOW])
    rival = least_order.FRACDIFF.name
    return _speed("The least d, 1 thread", "least-d", rows, who.ONE_THREAD, rival, limit)


def _whittle(limit: float) -> Bar:
    rows = _labels([whittle.LENGTH])
    return _speed("Whittle, 1 thread", "whittle", rows, who.ONE_THREAD, whittle.FASTEST.name, limit)


def _models() -> list[Bar]:
    def on_gpu(rows: Sequence[str], rival: str, limit: float) -> Bar:
        return _speed("Models f32, CUDA", "gpu-models", rows, who.CUDA, rival, limit)

    best = [who.JAX.name, who.JAX_FFT.name]
    five = list(models.SPREADS)
    rival = who.STOCHASTIC_RS_MODEL.name
    return [
        on_gpu(["gbm", "ou"], who.WRITE.name, 0.6),
        on_gpu(["fou"], who.PLAIN_NOISE.name, 0.6),
        on_gpu([tables.OWN_HURST], who.PLAIN_NOISE.name, 0.2),
        on_gpu(["heston"], who.JAX.name, 3),
        Bar(
            "Models f32, CUDA", "gpu-models", ["rbergomi"], who.CUDA, best, "JAX's best", "speed", 3
        ),
        _speed("Models f32, 1 thread", "cpu-models", five, who.ONE_THREAD, rival, 3),
    ]


def main_bars(same_card: bool) -> list[Bar]:
    bars = [
        _cufft(tables.SHORT_STEPS, 2.5),
        _cufft(tables.MIDDLE_STEPS, 1),
        _cufft(tables.LONG_STEPS, 1),
        _copy("f64", 1.6),
        _cpu_noise([2048], who.ONE_THREAD, who.NUMPY_PATHS.name, 8),
        _cpu_noise([2048], who.TWO_THREADS, who.ONE_THREAD, 1.8),
        _cpu_diff(tables.CPU_WINDOWS[1:], False, 3),
        *_models(),
        _least_order(100),
        _whittle(20),
    ]
    rows = _labels(tables.SHORT_STEPS + tables.MIDDLE_STEPS)
    # With no table to look in, the bar reads "not measured".
    table = "gpu-fgn-f32" if same_card else ""
    return [
        *bars,
        _speed("fGn f32, OpenCL on the same card", table, rows, who.OPENCL, who.CUDA, 0.5),
    ]


def further_bars(cores: int, avx512: bool) -> list[Bar]:
    shapes = [tables.shape_label(*shape) for shape in tables.SHAPES]
    f64 = _labels(tables.F64_STEPS)
    pinned = _labels(tables.PINNED_STEPS)
    command = _labels([tables.COMMAND_STEPS])
    return [
        _cufft(tables.SHORT_STEPS, 3.5),
        _cufft(tables.MIDDLE_STEPS[:1], 1.8),
        _cufft(tables.MIDDLE_STEPS[1:], 2.7),
        _speed("fGn f64, CUDA", "gpu-fgn-f64", f64, who.CUDA, who.TORCH_PATHS.name, 2.5),
        _speed("fBm and other lengths", "gpu-fbm", shapes, who.CUDA, who.PADDED_NOISE.name, 0.85),
        _speed("fGn to pinned memory", "gpu-pinned", pinned, who.CUDA, who.BUS.name, 0.85),
        _speed(
            "fGn f32, CUDA", "gpu-models", [tables.OWN_HURST], who.CUDA, who.PLAIN_NOISE.name, 0.3
        ),
        *(_copy(dtype, 1.4) for dtype in ("f64", "f32")),
        *(_cupy(dtype, count_label(4000), 4) for dtype in ("f64", "f32")),
        *(_cupy(dtype, tables.EXPANDING, 1.3) for dtype in ("f64", "f32")),
        _cpu_noise(tables.CPU_STEPS, who.ONE_THREAD, who.NUMPY_PATHS.name, 8 if avx512 else 5),
        _cpu_noise(tables.CPU_STEPS, who.ALL_CORES, who.ONE_THREAD, 0.9 * cores),
        _cpu_noise(tables.CPU_STEPS, who.ALL_CORES, who.STOCHASTIC_RS, 3),
        _cpu_diff(tables.CPU_WINDOWS[1:], True, 5),
        _cpu_diff(tables.CPU_WINDOWS[:1], True, 1),
        Bar("The command", "command", command, who.COMMAND_TO_FILE.name, [], "", "ms", 10),
    ]
