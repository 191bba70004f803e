"""The tables: which jobs are run, by whom, and in what unit they are shown."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from suite import contenders as who
from suite import formulas, least_order, models, whittle
from suite.jobs import DiffJob, Direction, Job, PathJob, TransferJob, count_label, type_label
from suite.timing import Contender, Result

Unit = Literal["ms", "G samples/s", "M samples/s", "GB/s"]
# By row, then by contender's name.
Results = dict[str, dict[str, Result]]

GPU_SAMPLES = 1 << 28
GPU_VALUES = 10**8
CPU_SAMPLES = 1 << 24
CPU_VALUES = 10**7
MIN_SIZE = 1 << 14

SHORT_STEPS = (256, 512, 1024, 2048, 4096)
MIDDLE_STEPS = (8192, 16384, 65536, 1 << 20)
LONG_STEPS = (1 << 22, 1 << 24, 1 << 26)
# Paths and steps.
SMALL_BATCHES = ((256, 1024), (64, 16384), (256, 65536), (2, 1 << 20))
F64_STEPS = (1024, 4096, 65536)
PINNED_STEPS = (1024, 65536)
CPU_STEPS = (256, 1024, 2048, 4096, 16384, 65536)
SHAPES: Sequence[tuple[Literal["fgn", "fbm"], int]] = (
    ("fgn", 252),
    ("fgn", 1000),
    ("fbm", 252),
    ("fbm", 1024),
    ("fbm", 4096),
    ("fbm", 65536),
)
GPU_WINDOWS = (10, 44, 318, 927, 4000)
CPU_WINDOWS = (10, 80, 318, 927, 4000)
LENGTHS_WINDOW = 318
LENGTHS_VALUES = (10**5, 10**6, 10**7, 10**8)
EXPANDING = "expanding"
COMMAND_STEPS = 1024
OWN_HURST = "fgn, an H for each path"


@dataclass(frozen=True)
class Table:
    key: str  # what --only and --skip call it
    title: str
    heading: str  # of the first column
    unit: Unit
    rows: dict[str, Job]
    contenders: Sequence[Contender]
    with_errors: bool = False

    @property
    def on_gpu(self) -> bool:
        return self.key.startswith("gpu-")

    @property
    def cell_seconds(self) -> float:
        """How long a contender is timed for in one row."""
        return 0.15 if self.on_gpu else 0.3


def shape_label(model: str, steps: int) -> str:
    return f"{'fBm' if model == 'fbm' else 'fGn'} {count_label(steps)}"


def _scaled_samples(samples: int, scale: float) -> int:
    return max(MIN_SIZE, 1 << round(math.log2(max(1, samples * scale))))


def _scaled_values(values: int, scale: float) -> int:
    return max(MIN_SIZE, round(values * scale))


def _noise_rows(lengths: Iterable[int], samples: int, dtype: str = "float32") -> dict[str, Job]:
    return {
        count_label(steps): PathJob("fgn", steps, samples // steps, dtype)
        for steps in lengths
        if 2 * steps <= samples
    }


def _window_rows(windows: Iterable[int], values: int, dtype: str) -> dict[str, Job]:
    return {count_label(window): DiffJob(values, window, dtype) for window in windows}


def _by_length(key: str, place: str, scale: float, contenders: Sequence[Contender]) -> Table:
    counts = (_scaled_values(values, scale) for values in LENGTHS_VALUES)
    rows: dict[str, Job] = {count_label(count): DiffJob(count, LENGTHS_WINDOW) for count in counts}
    title = f"Differencing f64 on the {place} by length, window {LENGTHS_WINDOW}"
    return Table(key, title, "Values", "ms", rows, contenders, with_errors=True)


def _gpu_paths(samples: int) -> list[Table]:
    size = f"{count_label(samples)} samples"
    tuned = [who.TUNED_CUFFT, who.CACHED_CUFFT]
    frameworks = [who.TORCH_PATHS, who.CUPY_PATHS]
    shapes: dict[str, Job] = {
        shape_label(model, steps): PathJob(model, steps, paths)
        for model, steps in SHAPES
        if (paths := samples // formulas.next_power_of_two(steps)) >= 2
    }
    batches: dict[str, Job] = {
        f"{paths} x {count_label(steps)}": PathJob("fgn", steps, paths)
        for paths, steps in SMALL_BATCHES
        if paths * steps <= samples
    }
    return [
        Table(
            "gpu-fgn-f32",
            f"fGn f32 on the GPU, {size}",
            "Steps",
            "G samples/s",
            _noise_rows(SHORT_STEPS + MIDDLE_STEPS + LONG_STEPS, samples),
            [who.CUDA_PATHS, who.OPENCL_PATHS, who.WRITE, *tuned, *frameworks, who.NAIVE_CUFFT],
        ),
        Table(
            "gpu-batches",
            "Small batches of fGn f32 on the GPU, from the call to its end",
            "Paths x steps",
            "ms",
            batches,
            [who.CUDA_PATHS, who.WRITE, who.TUNED_CUFFT, who.TORCH_PATHS],
        ),
        Table(
            "gpu-fgn-f64",
            f"fGn f64 on the GPU, {size}",
            "Steps",
            "G samples/s",
            _noise_rows(F64_STEPS, samples, "float64"),
            [who.CUDA_PATHS, who.WRITE, *frameworks],
        ),
        Table(
            "gpu-fbm",
            f"fBm and other lengths, f32: the paths of {size} at the next power of two",
            "Model and steps",
            "ms",
            shapes,
            [who.CUDA_PATHS, who.PADDED_NOISE, who.TORCH_PATHS],
        ),
        Table(
            "gpu-pinned",
            f"fGn f32 delivered to pinned host memory, {size}",
            "Steps",
            "G samples/s",
            _noise_rows(PINNED_STEPS, samples),
            [who.PINNED_PATHS, who.BUS, who.PINNED_CUFFT],
        ),
    ]


def _gpu_diff(values: int, dtype: str) -> Table:
    ours = [who.CUDA_DIFF, who.OPENCL_DIFF] if dtype == "float64" else [who.CUDA_DIFF]
    return Table(
        f"gpu-diff-{type_label(dtype)}",
        f"Differencing {count_label(values)} {type_label(dtype)} values on the GPU",
        "Window",
        "ms",
        _window_rows(GPU_WINDOWS, values, dtype) | {EXPANDING: DiffJob(values, values, dtype)},
        [*ours, who.COPY, who.CUPY_OACONVOLVE, who.CUPY_FFT, who.NUMBA, who.CONV1D],
    )


def _gpu_tables(scale: float) -> list[Table]:
    samples = _scaled_samples(GPU_SAMPLES, scale)
    values = _scaled_values(GPU_VALUES, scale)
    return [
        Table(
            "gpu-ceilings",
            f"The GPU's ceilings, on {4 * samples / 2**20:,g} MiB; a copy counts both its sides",
            "Move",
            "GB/s",
            {direction: TransferJob(direction, samples) for direction in get_args(Direction)},
            [who.RAW_TRANSFER, who.CUDA_TRANSFER, who.OPENCL_TRANSFER],
        ),
        *_gpu_paths(samples),
        _gpu_diff(values, "float64"),
        _gpu_diff(values, "float32"),
        _by_length(
            "gpu-lengths",
            "GPU",
            scale,
            [who.CUDA_DIFF, who.COPY, who.CUPY_OACONVOLVE, who.NUMBA, who.CONV1D],
        ),
    ]


def _cpu_tables(scale: float, cores: int) -> list[Table]:
    values = _scaled_values(CPU_VALUES, scale)
    one = who.cpu_diff(who.ONE_THREAD, 1)
    two = who.cpu_diff(who.TWO_THREADS, 2)
    every = who.cpu_diff(who.ALL_CORES, cores)
    fastest = [who.OACONVOLVE_PIECES, who.FFTW_DIFF]
    return [
        Table(
            "cpu-fgn",
            "fGn f32 on the CPU; rivals have one thread unless marked",
            "Steps",
            "M samples/s",
            _noise_rows(CPU_STEPS, _scaled_samples(CPU_SAMPLES, scale)),
            who.cpu_paths(cores),
        ),
        Table(
            "cpu-diff",
            f"Differencing {count_label(values)} f64 values on the CPU; rivals have one thread",
            "Window",
            "ms",
            _window_rows(CPU_WINDOWS, values, "float64"),
            [one, two, every, who.HOST_COPY, who.CONVOLVE, who.OACONVOLVE, *fastest, who.FRACDIFF],
        ),
        _by_length("cpu-lengths", "CPU", scale, [one, every, *fastest]),
        Table(
            "command",
            "One f64 fGn path from the command, start to exit",
            "Steps",
            "ms",
            {count_label(COMMAND_STEPS): PathJob("fgn", COMMAND_STEPS, 1, "float64")},
            [who.COMMAND_TO_FILE, who.COMMAND_TO_PIPE],
        ),
    ]


def _least_order(scale: float, cores: int) -> Table:
    job = least_order.OrderJob(least_order.SERIES).resized(scale)
    ours = [least_order.ours(who.ONE_THREAD, 1), least_order.ours(who.ALL_CORES, cores)]
    return Table(
        "least-d",
        f"The least d by ADF of {job.series} random walks of {least_order.ROWS:,} rows",
        "Window",
        "ms",
        {count_label(least_order.WINDOW): job},
        [*ours, least_order.FRACDIFF],
    )


def _whittle(scale: float, cores: int) -> Table:
    job = whittle.WhittleJob(whittle.SERIES).resized(scale)
    ours = [whittle.ours(who.ONE_THREAD, 1), whittle.ours(who.ALL_CORES, cores)]
    return Table(
        "whittle",
        f"Whittle's estimate of H for {job.series:,} series of fGn",
        "Steps",
        "ms",
        {count_label(whittle.LENGTH): job},
        [*ours, whittle.FASTEST, whittle.DEFAULT],
    )


def _model_tables(scale: float, cores: int) -> list[Table]:
    def rows(names: Iterable[str], samples: int) -> dict[str, Job]:
        paths = max(models.CHECKED_PATHS, _scaled_samples(samples, scale) // models.STEPS)
        return {
            name: models.ModelJob("fgn", paths, models.OWN_HURST)
            if name == OWN_HURST
            else models.ModelJob(name, paths)
            for name in names
        }

    title = f"f32, {models.STEPS:,} steps a path; a sample is one step of all its components"
    every = [*models.catalogue(), OWN_HURST]
    gpu = [who.CUDA_MODEL, who.MODEL_WRITE, who.PLAIN_NOISE, who.JAX, who.JAX_FFT]
    one = who.cpu_model(who.ONE_THREAD, 1)
    cpu = [one, who.cpu_model(who.ALL_CORES, cores), who.STOCHASTIC_RS_MODEL]
    main = list(models.SPREADS)
    return [
        Table(
            "gpu-models",
            f"Models on the GPU, {title}",
            "Model",
            "G samples/s",
            rows([*main, OWN_HURST], GPU_SAMPLES),
            gpu,
        ),
        Table(
            "gpu-catalogue",
            f"Every model on the GPU, {title}",
            "Model",
            "G samples/s",
            rows(every, GPU_SAMPLES // 2),
            [who.CUDA_MODEL],
        ),
        Table(
            "cpu-models",
            f"Models on the CPU, {title}",
            "Model",
            "M samples/s",
            rows(main, cores * CPU_SAMPLES // 16),
            cpu,
        ),
        Table(
            "cpu-catalogue",
            f"Every model on the CPU, {title}",
            "Model",
            "M samples/s",
            rows(every, CPU_SAMPLES // 32),
            [one],
        ),
    ]


def all_tables(scale: float, cores: int) -> list[Table]:
    estimates = [_least_order(scale, cores), _whittle(scale, cores)]
    return [
        *_gpu_tables(scale),
        *_cpu_tables(scale, cores),
        *_model_tables(scale, cores),
        *estimates,
    ]
