"""Simulating a model's paths."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

from hurstle import _core
from hurstle._interop.array import Values, columns_of, empty, home_of, part, view
from hurstle._interop.exchange import borrow_output, check_output
from hurstle._runtime import devices as _devices
from hurstle._runtime import plans as _plans
from hurstle._runtime.keywords import (
    F64,
    MAX_INTEGER,
    MAX_UNSIGNED,
    PATH_TYPES,
    flag,
    integer,
    path_type,
    working_type,
)
from hurstle._runtime.running import Pace, pace_of, run_rows
from hurstle._simulation.mix import Mix
from hurstle._simulation.options import Options, checked_options
from hurstle._simulation.run_values import NO_VALUES, Given, RunValues, run_values
from hurstle._stages.source import Path

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

NO_LABELS = "labels needs a parameter that is a Uniform or an array"
GRID = (
    "horizon",
    "every",
    "at",
    "events",
    "component",
    "noise",
    "antithetic",
    "paths_per_draw",
    "standardize",
)


class Plan:
    __slots__ = ("draws", "handle", "labels", "pace", "path_shape", "paths_per_draw")

    def __init__(self, device: str, options: Options, given: Given, pace: Pace) -> None:
        request = options.for_binding()
        request["parameters"] += given
        self.handle = _core.simulation_create(device, request)
        info = _core.simulation_describe(self.handle)
        length, components = info["length"], info["component_count"]
        self.path_shape = (length,) if components == 1 else (components, length)
        self.labels: tuple[str, ...] = info["labels"]
        self.paths_per_draw: int = info["paths_per_draw"]
        self.draws: int = info["draw_count"]
        self.pace = pace


def plan_for(device: str, options: Options, values: RunValues = NO_VALUES) -> Plan:
    """It serves any values of the same forms, which each run must then bring."""
    plan: Plan | None = _plans.find(key := ("simulate", device, options, values.forms))
    if plan is not None:
        return plan
    kind = (options._replace(steps=0), values.forms)
    # A GPU may have to compile for any new length.
    is_cpu = device == "cpu"
    planning, running = (pace_of(options.steps, kind, i) if is_cpu else Pace() for i in range(2))
    made: list[tuple[Plan, int]] = []

    def create(_start: int, _stop: int) -> None:
        made.append(_plans.measured(lambda: Plan(device, options, values.given, running)))

    run_rows(planning, 1, create, row_values=None)
    return _plans.keep(key, made[0][0], made[0][1] + options.array_bytes())


def seed_or_drawn(seed: int | None) -> int:
    if seed is not None:
        return integer("seed", seed, 0, MAX_UNSIGNED)
    import logging

    # 53 bits survive a trip through a double, as in JSON.
    drawn = int.from_bytes(os.urandom(8)) >> 11
    logging.getLogger("hurstle").info("using seed=%d", drawn)
    return drawn


def _shard(shard: object, first: int, paths: int) -> tuple[int, int]:
    if not isinstance(shard, tuple | list) or len(shard) != 2:
        raise TypeError(f"shard must be a pair (index, count), not {shard!r}")
    count = integer("the count of shards", shard[1])
    index = integer("the shard's index", shard[0], 0, count - 1)
    begin, end = paths * index // count, paths * (index + 1) // count
    return first + begin, end - begin


def fill_paths(
    plan: Plan, seed: int, first: int, values: Values, fills_out: bool, given: Given = ()
) -> None:
    def work(start: int, stop: int) -> None:
        batch = part(values, start, stop)
        _plans.retrying(_core.simulation_run, plan.handle, given, seed, first + start, view(batch))

    paths = len(values)
    if plan.draws and first + paths > plan.draws * plan.paths_per_draw:
        # One call, so that the library refuses the range before any batch has been written.
        work(0, paths)
    path_values = None if home_of(values) else values.size // paths
    run_rows(plan.pace, paths, work, row_values=path_values, fills_out=fills_out)


def checked_labels(labels: object) -> bool | Literal["named"]:
    return "named" if isinstance(labels, str) and labels == "named" else flag("labels", labels)


def draw_labels(
    plan: Plan, seed: int, first: int, paths: int, like: Values, given: Given = ()
) -> Values:
    if not plan.labels:
        raise ValueError(NO_LABELS)
    begin = first // plan.paths_per_draw
    draws = (first + paths - 1) // plan.paths_per_draw + 1 - begin if paths else 0
    labels = empty((draws, len(plan.labels)), working_type(like.dtype), home_of(like))
    _core.simulation_label(plan.handle, given, seed, first, view(labels))
    return labels


class _Request(NamedTuple):
    """What follows from the keywords that a loop does not usually change."""

    options: Options  # without the parameters
    device: str
    paths: int
    dtype: np.dtype[Any]
    most_paths: int


def _request(
    model: Path | Mix,
    dtype: Any,
    device: str,
    out: tuple[np.dtype[Any], str | None, tuple[int, ...]] | None,
    is_shard: bool,
    *grid: Any,
) -> _Request:
    """`out` is its type, its GPU, and its count of paths if it has an axis for them."""
    steps, paths, *rest = grid
    steps = integer("steps", steps)
    if paths is not None:
        paths = integer("paths", paths, 0)
    else:
        paths = out[2][0] if out and out[2] and not is_shard else 1
    if dtype is None:
        dtype = F64 if out is None or out[0] not in PATH_TYPES else out[0]
    else:
        dtype = path_type(dtype)
    options = checked_options(
        model, {}, steps=steps, dtype=dtype, **dict(zip(GRID, rest, strict=True))
    )
    # Choose by the size of the unsharded job, so that every shard gets the same kind of device.
    job = options.outline() | {"is_shard": is_shard}
    chosen = _devices.choose(device, "simulate", (paths, steps), dtype, out and out[1], **job)
    most_paths = MAX_INTEGER // max(1, options.min_length() * dtype.itemsize)
    return _Request(options, chosen, paths, dtype, most_paths)


# With `typed`, True does not pass for the 1 of an earlier call.
_known_request: Any = functools.lru_cache(_plans.MAX_PLANS, typed=True)(_request)
os.register_at_fork(after_in_child=_known_request.cache_clear)


@overload
def simulate(
    model: Path | Mix, /, *, labels: Literal[True, "named"], **keywords: Any
) -> tuple[Any, Any]: ...
@overload
def simulate(
    model: Path | Mix,
    /,
    *,
    device: Literal["auto", "cpu"] = "auto",
    out: None = None,
    labels: Literal[False] = False,
    **keywords: Any,
) -> NDArray[Any]: ...
@overload
def simulate(model: Path | Mix, /, **keywords: Any) -> Any: ...
def simulate(
    model: Path | Mix,
    /,
    *,
    steps: int = 1024,
    paths: int | None = None,
    horizon: float = 1.0,
    seed: int | None = None,
    first_path: int = 0,
    shard: tuple[int, int] | None = None,
    every: int | None = None,
    at: ArrayLike | None = None,
    events: int | None = None,
    component: str | Sequence[str] | None = None,
    noise: bool = False,
    antithetic: bool = False,
    paths_per_draw: int | None = None,
    standardize: bool = False,
    labels: bool | Literal["named"] = False,
    dtype: Any = None,
    device: str = "auto",
    out: Any = None,
    **parameters: Any,
) -> Any:
    """Simulates paths of a model, as `hurstle simulate` does. `models()` lists the models.

    The result is `(paths, steps)` for a noise and `(paths, steps + 1)` for a process; several
    components make it `(paths, components, steps + 1)`. It is a NumPy array, unless `device` names
    CUDA: then it is an `Array` that stays there.

    Args:
        model: A name; a model of your own in Stage C, as a file or as text; or a `Mix`.
        parameters: The model's own. Each is a number; a list, `ar=[0.5, -0.2]`; a curve,
            `xi0={0: 0.04, 1: 0.05}`; a `Uniform`, `LogUniform` or `Choice` to draw from; an array
            with a number for each draw of the whole data set; or the command's text for one.
        paths: By default 1, or as many as `out` holds.
        horizon: The time of the last step.
        seed: Path `i` depends on the seed and `i`, not on how a job is split. With None one is
            drawn, and logged by the logger "hurstle".
        first_path: The index of the job's first path.
        shard: `(i, n)` makes only part `i` of `n` of the job's paths.
        every, at: Keep only each such step, or only these times.
        events: Give so many event times in place of values on the grid.
        component: The name or names of those to keep.
        noise: Add the noises that drive the model, as the last components.
        antithetic: Paths `2q` and `2q + 1` have opposite noise.
        paths_per_draw: Path `i` takes draw `i // paths_per_draw` of its ranges and arrays.
        standardize: Give each component of each path the mean 0 and the standard deviation 1.
        labels: Return `(paths, labels)`. The labels are `(draws, k)`: the values of the ranges and
            arrays, in the order given, from the first path's draw to the last's. With "named" they
            are a dict from each name to its column.
        dtype: "f64", "f32", "f16" or "bf16", or such a type. By default f64, or that of `out`.
            The last two are f32 paths, rounded, with f32 labels.
        device: "auto", "cpu", "cuda[:i]" or "opencl[:i]".
        out: An array of any library, on the host or a GPU, to fill and return.
    """
    labels = checked_labels(labels)
    values = None if out is None else borrow_output("out", out)
    held = None if values is None else (values.dtype, home_of(values), values.shape[:-1][:1])
    if type(device) is not str:
        device = _devices.device_name(device)
    grid = (
        steps,
        paths,
        horizon,
        every,
        at,
        events,
        component,
        noise,
        antithetic,
        paths_per_draw,
        standardize,
    )
    # A file or an array may have changed since the last call.
    is_constant = type(model) is str and model.isidentifier() and at is None
    try:
        request = (_known_request if is_constant else _request)(
            model, dtype, device, held, shard is not None, *grid
        )
    except TypeError:
        # A keyword cannot be hashed, or else this raises again.
        request = None
    options, chosen, paths, dtype, most_paths = request or _request(
        model, dtype, device, held, shard is not None, *grid
    )
    first = integer("first_path", first_path, 0, MAX_UNSIGNED - max(paths - 1, 0))
    if shard is not None:
        first, paths = _shard(shard, first, paths)
    # Refuse before planning, which for a long path takes seconds and gigabytes.
    if paths > most_paths:
        raise ValueError(f"{paths} paths of {steps} steps take more than 2^63 - 1 bytes")
    brought = run_values(options.model, parameters, paths) if parameters else NO_VALUES
    if brought is None:
        options, brought = options.with_parameters(parameters), NO_VALUES
    if labels and not (options.may_vary() or brought.may_vary()):
        raise ValueError(NO_LABELS)
    seed = seed_or_drawn(seed)
    plan = plan_for(chosen, options, brought)
    given = brought.given

    shape = (paths, *plan.path_shape)
    if values is None:
        result = values = empty(shape, dtype, chosen if device.startswith("cuda") else None)
    else:
        result = out
        check_output("out", values, dtype, shape)
    drawn: Any = draw_labels(plan, seed, first, paths, values, given) if labels else None
    if labels == "named":
        drawn = dict(zip(plan.labels, columns_of(drawn), strict=True))
    if paths <= plan.pace.quick_rows:
        _plans.retrying(_core.simulation_run, plan.handle, given, seed, first, view(values))
    else:
        fill_paths(plan, seed, first, values, out is not None, given)
    return (result, drawn) if labels else result
