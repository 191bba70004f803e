"""Listing devices, and choosing one for a job."""

import functools
import math
import os
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from hurstle import _core
from hurstle._interop import cuda as _cuda
from hurstle._runtime.keywords import MAX_INTEGER, OUTPUT_CODES, integer
from hurstle._runtime.pickles import Pickled

KINDS = ("cpu", "cuda", "opencl")
JOBS = ("simulate", "diff", "stage", "pipeline")
MAX_CHOICES = 1024

opened = {"cpu"}


def _forget_gpus() -> None:
    opened.intersection_update({"cpu"})
    _choose.cache_clear()


os.register_at_fork(after_in_child=_forget_gpus)


@dataclass(frozen=True)
class Device(Pickled):
    """An entry of `hurstle devices --json`. One that is not available has only a `reason`."""

    name: str
    kind: str
    available: bool
    reason: str | None = None
    auto: bool = False
    model: str | None = None
    is_gpu: bool = False
    has_f64: bool = False
    total_bytes: int | None = None
    free_bytes: int | None = None
    multiprocessors: int | None = None
    compute_capability: str | None = None
    driver: str | None = None
    has_compiler: bool = False
    compiler: str | None = None


def device_name(device: Any) -> str:
    """Takes a name, or a `torch.device`, whose "cuda" with no index is PyTorch's current card."""
    if isinstance(device, str):
        return device
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(device, torch.device):
        raise TypeError(f"device must be a name such as 'cpu' or 'cuda:0', not {device!r}")
    if device.type == "cuda" and device.index is None and torch.cuda.is_initialized():
        return f"cuda:{torch.cuda.current_device()}"
    return "cpu" if device.type == "cpu" else str(device)


def open_device(name: str) -> str:
    """The device's full name, such as "cuda:0"."""
    if type(name) is not str:
        name = device_name(name)
    if name.startswith(("cuda", "auto")):
        _cuda.load_compilers()
    device = _core.device_open(name)
    opened.add(device)
    return device


# It also keeps a repeated call on one device, and so its result the same, if a GPU starts later.
@functools.lru_cache(MAX_CHOICES)
def _choose(
    name: str, kind: str, shape: tuple[int, ...], dtype: np.dtype[Any], home: str | None, **job: Any
) -> str:
    job |= {"series": math.prod(shape[:-1]), "length": shape[-1]}
    job = {key: min(each, MAX_INTEGER) if type(each) is int else each for key, each in job.items()}
    job |= {
        "kind": JOBS.index(kind),
        "dtype": OUTPUT_CODES[dtype],
        "home": home,
        "may_repeat": True,
    }
    if not home and (name.startswith("cuda") or (name == "auto" and _core.job_repays_gpu(job))):
        _cuda.load_compilers()
    device = _core.device_choose(name, job)
    opened.add(device)
    return device


def choose(
    name: Any,
    kind: str,
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    home: str | None = None,
    **job: Any,
) -> str:
    """The library's device for a job whose arrays are on the GPU `home`, or else on the host.

    `kind` is one of JOBS, `shape` has time last, and the rest are members of hst_job.
    """
    name = name if type(name) is str else device_name(name)
    return _choose(name, kind, shape, dtype, home, **job)


def _describe(name: str, kind: str, best: str) -> Device:
    try:
        facts = _core.device_describe(open_device(name))
    except (RuntimeError, MemoryError) as failure:
        return Device(name, kind, available=False, reason=str(failure))
    capability = f"{facts.pop('compute_major')}.{facts.pop('compute_minor')}"
    facts["compute_capability"] = capability if kind == "cuda" else None
    if facts["free_bytes"] < 0:
        facts["free_bytes"] = None
    return Device(name, kind, available=True, auto=name == best, **facts)


def devices() -> list[Device]:
    """Every device, and for a kind that has none, an entry that says why and what to install."""
    best = open_device("auto")
    found = []
    for code, kind in enumerate(KINDS):
        try:
            count = _core.device_count(code)
        except RuntimeError as failure:
            found.append(Device(kind, kind, available=False, reason=str(failure)))
            continue
        names = [kind] if kind == "cpu" else [f"{kind}:{index}" for index in range(count)]
        found += [_describe(name, kind, best) for name in names]
    return found


def set_threads(threads: int | None) -> None:
    """Sets how many threads the process's later work on the CPU uses. None is every core."""
    _core.set_threads(0 if threads is None else integer("threads", threads, 1, 1024))
