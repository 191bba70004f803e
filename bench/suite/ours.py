"""hurstle itself, through its public API and its command."""

import ctypes
import io
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from suite import formulas
from suite.formulas import Values
from suite.jobs import DiffJob, PathJob
from suite.library import DTYPES, Array, DiffOptions, Parameter, SimulationOptions
from suite.machine import Absent, Machine
from suite.memory import host_output, host_reader, host_view
from suite.timing import Trial

SEED = 1


def _plan_paths(
    kind: str, job: PathJob, out: Array, machine: Machine, stack: ExitStack
) -> Callable[[], object]:
    library = machine.library
    options = SimulationOptions(
        size=ctypes.sizeof(SimulationOptions),
        model=job.model.encode(),
        parameters=ctypes.pointer(Parameter(b"hurst", formulas.HURST)),
        parameter_count=1,
        steps=job.steps,
        horizon=job.steps,
        dtype=DTYPES[job.dtype],
    )
    plan = library.create("simulation_create", machine.device(kind), options)
    stack.callback(library.call, "simulation_free", plan)
    return partial(library.call, "simulation_run", plan, SEED, 0, out, None)


def _plan_diff(
    kind: str, job: DiffJob, views: tuple[Array, Array], machine: Machine, stack: ExitStack
) -> tuple[Callable[[], object], str]:
    library = machine.library
    options = DiffOptions(
        size=ctypes.sizeof(DiffOptions),
        d=formulas.ORDER,
        window=0 if job.expanding else job.window,
        expanding=job.expanding,
        dtype=DTYPES[job.dtype],
        length=job.count,
    )
    plan = library.create("diff_create", machine.device(kind), options)
    stack.callback(library.call, "diff_free", plan)
    method = library.call("diff_method_name", plan).decode()
    return partial(library.call, "diff_run", plan, *views, None), method


def gpu_paths(kind: str, job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    out = machine.output(kind, job.count, job.dtype, stack)
    return Trial(_plan_paths(kind, job, out.view(job.paths), machine, stack), out.read)


def gpu_padded_noise(kind: str, job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    """As many fGn paths, at the next power of two."""
    noise = replace(job, model="fgn", steps=formulas.next_power_of_two(job.steps))
    return replace(gpu_paths(kind, noise, machine, stack), job=noise)


def pinned_paths(kind: str, job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    out = machine.pinned(kind, job.count, job.dtype, stack)
    return Trial(_plan_paths(kind, job, out.view(job.paths), machine, stack), out.read)


def gpu_diff(kind: str, job: DiffJob, machine: Machine, stack: ExitStack) -> Trial:
    out = machine.output(kind, job.count, job.dtype, stack)
    views = (machine.input(kind, job).view(1), out.view(1))
    run, method = _plan_diff(kind, job, views, machine, stack)
    return Trial(run, out.read, method=method)


def cpu_paths(threads: int, job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    out = host_output(job.count, job.dtype)
    run = _plan_paths("cpu", job, host_view(machine.library, out, job.paths), machine, stack)
    return Trial(run, host_reader(out), partial(machine.library.call, "cpu_set_threads", threads))


def cpu_diff(threads: int, job: DiffJob, machine: Machine, stack: ExitStack) -> Trial:
    out = host_output(job.count, job.dtype)
    views = (host_view(machine.library, job.values, 1), host_view(machine.library, out, 1))
    run, method = _plan_diff("cpu", job, views, machine, stack)
    set_threads = partial(machine.library.call, "cpu_set_threads", threads)
    return Trial(run, host_reader(out), set_threads, method=method)


def _simulate(job: PathJob, machine: Machine, *flags: str) -> bytes:
    program = machine.build / "hurstle"
    if not program.exists():
        raise Absent("the command was not built")
    command = [str(program), "simulate", job.model, f"hurst={formulas.HURST}"]
    command += ["--steps", str(job.steps), "--horizon", str(job.steps)]
    command += ["--paths", str(job.paths), "--seed", str(SEED), *flags]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"exit status {done.returncode}: {done.stderr.decode()}")
    return done.stdout


def command_to_file(job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "path.npy"
    return Trial(
        partial(_simulate, job, machine, "-o", str(path)),
        lambda start, count: host_reader(np.load(path))(start, count),
    )


def command_to_pipe(job: PathJob, machine: Machine, _stack: ExitStack) -> Trial:
    printed = b""

    def run() -> None:
        nonlocal printed
        printed = _simulate(job, machine)

    def read(start: int, count: int) -> Values:
        table = np.loadtxt(io.BytesIO(printed), delimiter=",", skiprows=1)
        return host_reader(table[:, 1:].T)(start, count)

    return Trial(run, read)
