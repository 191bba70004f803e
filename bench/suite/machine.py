"""What this machine has: the build, the devices and the rivals' packages."""

import ctypes
import importlib
import os
import platform
from contextlib import ExitStack
from ctypes import c_void_p
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from suite.formulas import Values
from suite.jobs import DiffJob
from suite.library import Library, LibraryError
from suite.memory import DeviceArray, PinnedArray

GPU_KINDS = ("cuda", "opencl")
DISTRIBUTIONS = (
    "numpy",
    "scipy",
    "stochastic-rs",
    "fracdiff",
    "fracdiff-modern",
    "torch",
    "jax",
    "cupy",
    "cupy-cuda12x",
    "cupy-cuda13x",
    "numba",
    "numba-cuda",
)


class Absent(Exception):
    """A contender cannot run on this machine. The message says why."""


def package(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Absent(f"`import {name}` failed: {error}") from error


@dataclass(frozen=True)
class Description:
    cores: int
    vector_level: str
    facts: dict[str, str]
    cards: dict[str, str]  # the model of each kind of GPU that is here


class Machine:
    def __init__(self, build: Path, opencl: str | None) -> None:
        self.build = build
        self._opencl = opencl
        self._devices: dict[str, c_void_p] = {}
        self._inputs: dict[tuple[str, int, str], DeviceArray] = {}
        self._lifetime = ExitStack()

    @cached_property
    def library(self) -> Library:
        return Library(self.build / "libhurstle.so")

    def rival_module(self, name: str, needs: str) -> ctypes.CDLL:
        path = self.build / "bench" / name / f"librival_{name}.so"
        if not path.exists():
            raise Absent(f"{path.name} was not built: it needs {needs} and -DHURSTLE_BENCH=ON")
        try:
            return ctypes.CDLL(str(path))
        except OSError as error:
            raise Absent(f"{path.name} does not load: {error}") from error

    def device(self, kind: str) -> c_void_p:
        if kind not in self._devices:
            try:
                self._devices[kind] = self._open_opencl() if kind == "opencl" else self._open(kind)
            except LibraryError as error:
                raise Absent(str(error)) from error
        return self._devices[kind]

    def _open(self, name: str) -> c_void_p:
        return self.library.create("device_open", name.encode())

    def device_name(self, kind: str) -> str:
        return str(self.library.call("device_name", self.device(kind)).decode())

    def _open_opencl(self) -> c_void_p:
        if self._opencl:
            return self._open(self._opencl)
        for index in range(self.library.count_devices("opencl")):
            device = self._open(f"opencl:{index}")
            if self.library.describe(device).is_gpu:
                return device
        raise Absent("no OpenCL device is a GPU; `--opencl opencl:0` takes one all the same")

    def output(self, kind: str, count: int, dtype: str, stack: ExitStack) -> DeviceArray:
        return DeviceArray(self.library, self.device(kind), count, dtype, stack)

    def pinned(self, kind: str, count: int, dtype: str, stack: ExitStack) -> PinnedArray:
        return PinnedArray(self.library, self.device(kind), count, dtype, stack)

    def upload(self, kind: str, values: Values, stack: ExitStack) -> DeviceArray:
        array = self.output(kind, values.size, values.dtype.name, stack)
        array.write(values)
        return array

    def input(self, kind: str, job: DiffJob) -> DeviceArray:
        """The job's series on a device, sent there once for every row and contender."""
        self.device(kind)
        key = (kind, job.count, job.dtype)
        if key not in self._inputs:
            self._inputs[key] = self.upload(kind, job.values, self._lifetime)
        return self._inputs[key]

    def devices_work(self) -> bool:
        """False once a kernel's fault has spoilt a context, which only a new process mends."""
        try:
            with ExitStack() as stack:
                for kind in self._devices:
                    self.output(kind, 1, "float32", stack).read(0, 1)
        except LibraryError:
            return False
        return True

    def describe(self) -> Description:
        self.library.call("cpu_set_threads", 0)
        cpu = self.library.describe(self.device("cpu"))
        facts = {
            "hurstle": self.library.call("version").decode(),
            "CPU": f"{cpu.model.decode()}, {cpu.multiprocessors} threads, {cpu.driver.decode()}",
        }
        cards = {}
        for kind, title in zip(GPU_KINDS, ("CUDA", "OpenCL"), strict=True):
            try:
                info = self.library.describe(self.device(kind))
            except Absent as reason:
                facts[title] = f"none: {reason}"
            else:
                cards[kind] = info.model.decode()
                parts = [info.model, b"driver " + info.driver]
                if info.compiler != info.driver:
                    parts.append(info.compiler)
                facts[title] = b", ".join(parts).decode()
        load = f"load average {os.getloadavg()[0]:.1f} at the start"
        facts["System"] = f"{platform.system()} {platform.machine()}, {load}"
        facts["Python"] = ", ".join([platform.python_version(), *_package_versions()])
        facts |= self._module_versions()
        return Description(cpu.multiprocessors, cpu.driver.decode(), facts, cards)

    def _module_versions(self) -> dict[str, str]:
        versions = {}
        for title, name in (("FFTW", "fftw"), ("cuFFT", "cufft")):
            try:
                version = self.rival_module(name, title).rival_version
            except Absent:
                continue
            version.restype = ctypes.c_char_p
            versions[title] = version().decode()
        return versions


def _package_versions() -> list[str]:
    versions = []
    for name in DISTRIBUTIONS:
        try:
            versions.append(f"{name} {metadata.version(name)}")
        except metadata.PackageNotFoundError:
            continue
    return versions
