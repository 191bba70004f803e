"""A simulation with its seed, which other processes can be sent and make any part of."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hurstle import _core
from hurstle._interop.array import Values, empty, home_of
from hurstle._runtime import devices as _devices
from hurstle._runtime.keywords import MAX_INTEGER, MAX_UNSIGNED, integer, precision
from hurstle._runtime.pickles import Pickled
from hurstle._simulation import parameters as _parameters
from hurstle._simulation import simulate as _simulate
from hurstle._simulation.models import models
from hurstle._stages.source import Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def _plain(value: Any) -> Any:
    """A request's value as JSON has it. An array is known by its digest."""
    if isinstance(value, _parameters._Numbers):
        return {"shape": list(value.shape), "sha256": hashlib.sha256(value.data).hexdigest()}
    return value


def defaults_of(identity: Any) -> dict[str, Any]:
    """Those of a named model. The digest of a model of one's own covers its defaults."""
    if not isinstance(identity, str):
        return {}
    return {each.name: each.default for each in models(identity).parameters}


def _identity(model: str | _parameters._Own) -> Any:
    """What tells the model from any other."""
    if isinstance(model, str):
        return model
    if model.fresh:
        raise ValueError(
            f"{model.name} includes other files, which are neither sent to workers nor recorded; "
            "put the model in one file"
        )
    return {"sha256": hashlib.sha256(model.text.encode()).hexdigest()}


class Job(Pickled):
    """Takes the keywords of `simulate` that say what a path is, and checks them at once."""

    def __init__(
        self,
        model: Path,
        /,
        *,
        seed: int,
        device: str,
        dtype: Any,
        steps: int = 1024,
        horizon: float = 1.0,
        every: int | None = None,
        at: ArrayLike | None = None,
        events: int | None = None,
        component: str | Sequence[str] | None = None,
        noise: bool = False,
        antithetic: bool = False,
        paths_per_draw: int | None = None,
        **parameters: Any,
    ) -> None:
        for name in ("paths", "first_path", "shard", "labels", "out"):
            if name in parameters:
                raise TypeError(f"{name} is a keyword of hurstle.simulate that has no meaning here")
        if not isinstance(device, str) or device.partition(":")[0] not in _devices.KINDS:
            raise ValueError(
                f"device is {device!r}; name 'cpu', 'cuda[:i]' or 'opencl[:i]', so that every "
                "part of the job gets the same kind"
            )
        self.seed = integer("seed", seed, 0, MAX_UNSIGNED)
        self.device = device
        self.dtype = precision(dtype)
        self.steps = integer("steps", steps)
        self.asked: tuple[Any, ...] = _parameters.request(
            *(model, parameters, self.steps, horizon, self.dtype, paths_per_draw, antithetic),
            *(every, at, events, component, noise),
        )
        # On the CPU, since the process that plans may have no GPU, or may be about to fork.
        plan = self._plan("cpu")
        self.path_shape: tuple[int, ...] = plan.path_shape
        self.paths_per_draw: int = plan.paths_per_draw
        self.draws: int = plan.draws
        self.label_names = plan.labels

    def _plan(self, device: str) -> _simulate._Plan:
        return _simulate._plan(device, self.asked, self.steps)

    def check_range(self, first: int, paths: int) -> None:
        last = first + paths - 1
        if last > MAX_UNSIGNED:
            raise ValueError(f"{paths} paths from path {first} pass the last index, 2^64 - 1")
        if self.draws and last // self.paths_per_draw >= self.draws:
            raise ValueError(
                f"path {last} needs element {last // self.paths_per_draw} of each parameter's "
                f"array, but one has only {self.draws}"
            )

    def _plan_filling(self, values: Values | None) -> _simulate._Plan:
        home = None if values is None else home_of(values)
        return self._plan(home or _devices.choose(self.device, MAX_INTEGER, self.dtype))

    def fill(self, first: int, values: Values) -> None:
        if len(values):
            _simulate._fill(self._plan_filling(values), self.seed, first, values, True)

    def paths(self, first: int, count: int) -> NDArray[Any]:
        values = np.empty((count, *self.path_shape), self.dtype)
        self.fill(first, values)
        return values

    def draws_of(self, first: int, count: int, like: Values | None = None) -> Values:
        """The labels of the draws that these paths take, where `like` is or else on the host."""
        plan = self._plan_filling(like)
        like = empty((0,), self.dtype, None) if like is None else like
        return _simulate._labels(plan, self.seed, first, count, like)

    def rows_in_draws(self, first: int, count: int) -> NDArray[np.uint64]:
        """Each path's row in `draws_of`."""
        offsets = np.arange(count, dtype=np.uint64) + np.uint64(first % self.paths_per_draw)
        return offsets // np.uint64(self.paths_per_draw)

    def settings(self) -> dict[str, Any]:
        """All that a path depends on but its index, with the defaults spelt out, for JSON."""
        model, named, steps, horizon, _, _, antithetic, *selection = self.asked
        every, at, events, component, noise = selection
        identity = _identity(model)
        return {
            "stream_version": _core.stream_version,
            "model": identity,
            "parameters": defaults_of(identity) | {name: _plain(value) for name, value in named},
            "seed": self.seed,
            "steps": steps,
            "horizon": horizon,
            "every": every or None,
            "at": at and np.frombuffer(at.data).tolist(),
            "events": events or None,
            "component": component,
            "noise": noise,
            "antithetic": antithetic,
            "paths_per_draw": self.paths_per_draw,
            "labels": list(self.label_names),
            "dtype": f"f{8 * self.dtype.itemsize}",
            "device": self.device.partition(":")[0],
        }

    def __dask_tokenize__(self) -> tuple[str, str]:
        return json.dumps(self.settings()), self.device
