"""A simulation with its seed, which other processes can be sent and make any part of."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hurstle import _devices, _parameters, _simulate
from hurstle._array import Values, empty, home_of
from hurstle._keywords import MOST, MOST_UNSIGNED, precision, whole
from hurstle._models import models

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

# Of the format in docs/randomness.md.
STREAM_VERSION = 1


def _plain(value: Any) -> Any:
    """A request's value as JSON has it. An array is known by its digest."""
    if isinstance(value, _parameters._Numbers):
        return {"shape": list(value.shape), "sha256": hashlib.sha256(value.data).hexdigest()}
    return value


class Job:
    """Takes the keywords of `simulate` that say what a path is, and checks them at once."""

    def __init__(
        self,
        model: str,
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
        self.model = model
        self.seed = whole("seed", seed, 0, MOST_UNSIGNED)
        self.device = device
        self.dtype = precision(dtype)
        self.steps = whole("steps", steps)
        self.asked: tuple[Any, ...] = _parameters.request(
            *(model, parameters, self.steps, horizon, self.dtype, paths_per_draw, antithetic),
            *(every, at, events, component, noise),
        )
        # On the CPU, since the process that plans may have no GPU, or may be about to fork.
        plan = self._plan("cpu")
        self.path_shape: tuple[int, ...] = plan.path_shape
        self.paths_per_draw: int = plan.paths_per_draw
        self.draws: int = plan.draws
        self.label_names = _label_names(self.asked)
        assert len(self.label_names) == plan.labels

    def _plan(self, device: str) -> _simulate._Plan:
        return _simulate._plan(device, self.asked, self.steps)

    def check_range(self, first: int, paths: int) -> None:
        last = first + paths - 1
        if last > MOST_UNSIGNED:
            raise ValueError(f"{paths} paths from path {first} pass the last index, 2^64 - 1")
        if self.draws and last // self.paths_per_draw >= self.draws:
            raise ValueError(
                f"path {last} needs element {last // self.paths_per_draw} of each parameter's "
                f"array, but one has only {self.draws}"
            )

    def _plan_filling(self, values: Values | None) -> _simulate._Plan:
        home = None if values is None else home_of(values)
        return self._plan(home or _devices.choose(self.device, MOST, self.dtype))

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
        _, named, steps, horizon, _, _, antithetic, every, at, events, component, noise = self.asked
        defaults = {each.name: each.default for each in models(self.model).parameters}
        return {
            "stream_version": STREAM_VERSION,
            "model": self.model,
            "parameters": defaults | {name: _plain(value) for name, value in named},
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


def _label_names(asked: tuple[Any, ...]) -> tuple[str, ...]:
    model, given, *_ = asked
    per_path = {each.name for each in models(model).parameters if each.per_path}

    def is_drawn(value: Any) -> bool:
        if isinstance(value, _parameters._Numbers):
            return len(value.shape) == 1
        return isinstance(value, str) and ".." in value

    return tuple(name for name, value in given if name in per_path and is_drawn(value))
