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
from hurstle._runtime.keywords import MAX_UNSIGNED, PATH_TYPES, integer, path_type
from hurstle._runtime.plans import retrying
from hurstle._simulation.mix import Members, Mix
from hurstle._simulation.models import models
from hurstle._simulation.options import Options, checked_options
from hurstle._simulation.own_model import OwnModel
from hurstle._simulation.parameters import FrozenArray
from hurstle._simulation.simulate import Plan, draw_labels, fill_paths, plan_for
from hurstle._stages.source import Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def _plain(value: Any) -> Any:
    """A parameter's value as JSON has it. An array is known by its digest."""
    if isinstance(value, FrozenArray):
        return {"shape": list(value.shape), "sha256": hashlib.sha256(value.data).hexdigest()}
    return value


def defaults_of(identity: Any) -> dict[str, Any]:
    """Those of a named model. The digest of a model of one's own covers its defaults."""
    if not isinstance(identity, str):
        return {}
    return {each.name: each.default for each in models(identity).parameters}


def _revision(model: str | OwnModel | Members) -> int:
    return models(model).revision if isinstance(model, str) else 1


def _identity(model: str | OwnModel | Members) -> Any:
    """What tells the model from any other."""
    if isinstance(model, str):
        return model
    if isinstance(model, OwnModel):
        return {"sha256": model.sha256()}
    members = [
        {
            "model": _identity(each.model),
            "revision": _revision(each.model),
            "parameters": {name: _plain(value) for name, value in each.parameters},
            "component": each.components,
            "weight": weight,
        }
        for each, weight in zip(model.members, model.weights, strict=True)
    ]
    return {"mix": members}


class Job:
    """Takes the keywords of `simulate` that say what a path is, and checks them at once."""

    def __init__(
        self,
        model: Path | Mix,
        /,
        *,
        seed: int,
        device: Any,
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
        standardize: bool = False,
        **parameters: Any,
    ) -> None:
        for name in ("paths", "first_path", "shard", "labels", "out"):
            if name in parameters:
                raise TypeError(f"{name} is a keyword of hurstle.simulate that has no meaning here")
        device = _devices.device_name(device)
        if device.partition(":")[0] not in _devices.KINDS:
            raise ValueError(
                f"device is {device!r}; name 'cpu', 'cuda[:i]' or 'opencl[:i]', so that every "
                "part of the job gets the same kind"
            )
        self.seed = integer("seed", seed, 0, MAX_UNSIGNED)
        self.device = device
        self.dtype = path_type(dtype)
        self.options = checked_options(
            model,
            parameters,
            steps=integer("steps", steps),
            horizon=horizon,
            dtype=self.dtype,
            paths_per_draw=paths_per_draw,
            antithetic=antithetic,
            every=every,
            at=at,
            events=events,
            component=component,
            noise=noise,
            standardize=standardize,
        )
        # On the CPU, since the process that plans may have no GPU, or may be about to fork.
        plan = plan_for("cpu", self.options)
        self.path_shape: tuple[int, ...] = plan.path_shape
        self.paths_per_draw: int = plan.paths_per_draw
        self.draws: int = plan.draws
        self.label_names = plan.labels

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"options": self.options.for_pickle()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, options=Options.from_pickle(state["options"]))

    def check_range(self, first: int, paths: int) -> None:
        last = first + paths - 1
        if last > MAX_UNSIGNED:
            raise ValueError(f"{paths} paths from path {first} pass the last index, 2^64 - 1")
        if self.draws and last // self.paths_per_draw >= self.draws:
            raise ValueError(
                f"path {last} needs element {last // self.paths_per_draw} of each parameter's "
                f"array, but one has only {self.draws}"
            )

    def _plan_filling(self, values: Values | None) -> Plan:
        home = None if values is None else home_of(values)
        return plan_for(home or _devices.open_device(self.device), self.options)

    def fill(self, first: int, values: Values) -> None:
        if len(values):
            fill_paths(self._plan_filling(values), self.seed, first, values, fills_out=True)

    def paths(self, first: int, count: int) -> NDArray[Any]:
        values = retrying(np.empty, (count, *self.path_shape), self.dtype)
        self.fill(first, values)
        return values

    def draws_of(self, first: int, count: int, like: Values | None = None) -> Values:
        """The labels of the draws that these paths take, where `like` is or else on the host."""
        plan = self._plan_filling(like)
        like = empty((0,), self.dtype, None) if like is None else like
        return draw_labels(plan, self.seed, first, count, like)

    def rows_in_draws(self, first: int, count: int) -> NDArray[np.uint64]:
        """Each path's row in `draws_of`."""
        offsets = np.arange(count, dtype=np.uint64) + np.uint64(first % self.paths_per_draw)
        return offsets // np.uint64(self.paths_per_draw)

    def settings(self) -> dict[str, Any]:
        """All that a path depends on but its index, with the defaults spelt out, for JSON."""
        options = self.options
        identity = _identity(options.model)
        given = {name: _plain(value) for name, value in options.parameters}
        return {
            "stream_version": _core.stream_version,
            "model": identity,
            "revision": _revision(options.model),
            "parameters": defaults_of(identity) | given,
            "seed": self.seed,
            "steps": options.steps,
            "horizon": options.horizon,
            "every": options.every or None,
            "at": options.times and options.times.thaw().ravel().tolist(),
            "events": options.events or None,
            "component": options.components,
            "noise": options.noise,
            "antithetic": options.antithetic,
            "paths_per_draw": self.paths_per_draw,
            "standardize": options.standardize or None,
            "labels": list(self.label_names),
            "dtype": PATH_TYPES[self.dtype],
            "device": self.device.partition(":")[0],
        }

    def __dask_tokenize__(self) -> tuple[str, str]:
        return json.dumps(self.settings()), self.device
