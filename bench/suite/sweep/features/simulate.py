"""Every model, each option of `simulate`, and models of one's own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import hurstle
import numpy as np
from scipy import stats

from suite.checks import WrongResult
from suite.formulas import Values
from suite.sweep import in_c, plain_paths
from suite.sweep.plain_paths import Grid
from suite.sweep.row import Case, Row, Ways, covered, on_host, same_shape

EXAMPLES = Path(__file__).resolve().parents[4] / "examples" / "models"
LAW_PATHS, LAW_STEPS, MIN_P_VALUE = 2000, 32, 1e-6
# The first parameter moves by up to this part of its default.
DRIFT = 0.1

Plain = Callable[[Grid, float], Any]


@dataclass(frozen=True)
class Simulation:
    model: str | Path
    name: str  # of the parameter that changes between calls
    usual: float
    plain: Plain | None = None
    # The other parameters, given the first, and the options.
    others: Callable[[float], dict[str, Any]] = lambda _: {}
    options: dict[str, Any] = field(default_factory=dict)

    def parameters(self, case: Case, call: int) -> dict[str, Any]:
        value = self.first(case, call)
        return {self.name: value} | self.others(value)

    def first(self, case: Case, call: int) -> float:
        return self.usual + case.value(call, -DRIFT, 0) * (self.usual or 1)


def check_law(ours: Values, theirs: Values) -> None:
    """Compares the laws of each component's last value and last step."""
    same_shape(ours, theirs, 0)
    ends = (np.diff(each[..., :-3:-1], prepend=0).reshape(len(each), -1) for each in (ours, theirs))
    if stats.ks_2samp(*(each.round(5) for each in ends)).pvalue.min() < MIN_P_VALUE:
        raise WrongResult("the rival's paths have another law")


def _short(dtype: str) -> str:
    return dtype.replace("float", "f")


def _rival(job: Simulation, case: Case) -> Ways:
    if not (plain := job.plain) or not case.xp:
        return {}
    shape = {"paths": LAW_PATHS, "steps": LAW_STEPS}
    ours = hurstle.simulate(job.model, seed=1, **shape, **job.parameters(case, 0), **job.options)
    theirs = plain(Grid(case.xp, case.device, case.dtype, **shape), job.first(case, 0))
    check_law(ours, on_host(theirs))
    grid = Grid(case.xp, case.device, case.dtype, case.series, case.length)
    return case.rival(lambda call: plain(grid, job.first(case, call)))


def _ways(job: Simulation, case: Case) -> Ways:
    if "every" in job.options:
        case = case.with_length(case.length - case.length % job.options["every"])
    fixed = {"steps": case.length, "paths": case.series, "dtype": _short(case.dtype)} | job.options
    parameters = partial(job.parameters, case)

    def python(call: int, **where: Any) -> Any:
        where = where or {"device": case.device}
        return hurstle.simulate(job.model, seed=call, **fixed, **where, **parameters(call))

    def words(call: int) -> list[object]:
        given = (f"{name}={value}" for name, value in parameters(call).items())
        return ["simulate", job.model, *given, "--seed", call, "-o", case.folder / "out.npy"]

    shape = python(0).shape
    ways = {"Python": python, "command": case.command(words, lambda _: fixed)}
    if case.kind == "opencl":
        ways["Python"] = partial(python, out=case.put(np.zeros(shape, case.dtype)))
    if job.options.keys() <= {"antithetic", "every", "events", "noise", "paths_per_draw"}:
        ways["C"] = in_c.simulate(case, job.model, parameters, shape, **job.options)
    return {**ways, **_rival(job, case)}


def _row(name: str, job: Simulation, covers: str, dtype: str = "float32", **rest: Any) -> Row:
    covers += " " + covered("simulate", {"steps": 0, "paths": 0, "seed": 0, "dtype": 0})
    return Row(f"simulate {name}", partial(_ways, job), covers, dtype, 1e-5, same_shape, **rest)


def _first_number(model: Any) -> Any:
    """Or for a model with none, the first curve or list that has one by default."""
    numbers = [each for each in model.parameters if each.kind == "number"]
    return (numbers or model.parameters)[0]


def _model_row(model: Any) -> Row:
    first = _first_number(model)
    plain = plain_paths.MODELS.get(model.name)
    job = Simulation(model.name, first.name, float(first.default), plain)
    return _row(model.name, job, f"model:{model.name}", cost=max(4, 2 * len(model.components)))


def _option_row(model: str, plain: Plain | None, **options: Any) -> Row:
    first = _first_number(hurstle.models(model))
    job = Simulation(model, first.name, float(first.default), plain, options=options)
    return _row(f"{model}, {', '.join(options)}", job, covered("simulate", options), cost=2)


def _at(grid: Grid, sigma: float) -> Any:
    return plain_paths.gbm(grid, sigma)[:, [0, -1]]


def _ranged(plain: Callable[[Grid, Any], Any], grid: Grid, low: float) -> Any:
    evenly = grid.xp.asarray(grid.lags(grid.paths)[:, None] / grid.paths, **grid.like)
    return plain(grid, low + 0.4 * evenly)


def _range_row(model: str, name: str, plain: Callable[[Grid, Any], Any], **options: Any) -> Row:
    def as_range(low: float) -> dict[str, Any]:
        return {name: f"{low}..{low + 0.4}"}

    job = Simulation(model, name, 0.1, partial(_ranged, plain), as_range, options)
    title = ", ".join([model, f"a range of {name}", *options])
    return _row(title, job, "Uniform command:simulate " + covered("simulate", options), cost=4)


def _own_row(file: str, name: str, plain: Plain, dtype: str = "float32", **others: Any) -> Row:
    job = Simulation(EXAMPLES / file, name, 0.3, plain, lambda _: others)
    return _row(f"{file}, {name}, {_short(dtype)}", job, "", dtype, cost=2)


def _arrays(case: Case) -> Ways:
    """A new array of H at each call, with labels, into the caller's memory."""
    out = case.put(np.zeros((case.series, case.length), case.dtype))
    evenly = case.put(np.linspace(0.1, 0.5, case.series))
    grid = Grid(case.xp, case.device, case.dtype, case.series, case.length)

    def hursts(call: int) -> Any:
        return (evenly if case.xp else np.asarray(evenly)) + case.value(call, 0, 0.1)

    def python(call: int) -> Any:
        keywords = {"steps": case.length, "seed": call, "labels": True, "out": out}
        return hurstle.simulate("fgn", hurst=hursts(call), **keywords)[0]

    return {
        "Python": python,
        **case.rival(lambda call: plain_paths.fgn(grid, hursts(call)[:, None])),
    }


def _next_batch(case: Case) -> Ways:
    """One model, and other paths of it at each call."""
    fixed = {"steps": case.length, "paths": 2 * case.series, "seed": 1, "dtype": "f32"}
    grid = Grid(case.xp, case.device, case.dtype, case.series, case.length)

    def python(call: int) -> Any:
        part = {"first_path": call * 2 * case.series, "shard": (1, 2)}
        return hurstle.simulate("gbm", horizon=1, device=case.device, **fixed, **part)

    return {"Python": python, **case.rival(lambda _: plain_paths.gbm(grid, 0.2))}


def _curve(level: float) -> dict[str, Any]:
    return {"xi0": f"0:{level},1:0.05"}


def _rows() -> list[Row]:
    stable = Simulation("lfsm", "alpha", 1.7, plain_paths.stable, lambda a: {"hurst": 1 / a})
    doubles = [("fbm", "hurst", 0.3), ("gbm", "sigma", 0.2), ("rbergomi", "hurst", 0.1)]
    return [
        *map(_model_row, hurstle.models()),
        _row("lfsm without memory", stable, "", cost=4),
        *(
            _row(f"{job[0]}, f64", Simulation(*job, plain_paths.MODELS[job[0]]), "", "float64")
            for job in doubles
        ),
        _option_row("gbm", lambda *job: plain_paths.gbm(*job)[:, ::4], every=4),
        _option_row("fbm", lambda *job: plain_paths.MODELS["fbm"](*job)[:, ::4], every=4),
        _option_row("gbm", _at, at=[0, 1]),
        _option_row("gbm", plain_paths.gbm, antithetic=True),
        _option_row("fgn", plain_paths.fgn, antithetic=True),
        _option_row("rbergomi", lambda *job: plain_paths.rbergomi(*job)[:, 0], component="s"),
        _option_row("heston", None, noise=True),
        _option_row("hawkes", None, events=8),
        _range_row("fgn", "hurst", plain_paths.fgn),
        _range_row("fgn", "hurst", plain_paths.fgn, paths_per_draw=8),
        _range_row("gbm", "sigma", plain_paths.gbm),
        _row("rbergomi, a curve", Simulation("rbergomi", "xi0", 0.04, None, _curve), "", cost=4),
        *(
            row
            for dtype in ("float32", "float64")
            for row in (
                _own_row("gbm.c", "sigma", plain_paths.gbm, dtype, mu=0, x0=1),
                _own_row("ou.c", "kappa", plain_paths.ou, dtype, theta=0, sigma=1),
                _own_row("ou.c", "hurst", plain_paths.fou, dtype, kappa=1, theta=0, sigma=1),
            )
        ),
        Row(
            "simulate fgn, an array of hurst",
            _arrays,
            "simulate(labels) simulate(out)",
            "float32",
            agree=same_shape,
            cost=4,
        ),
        Row(
            "simulate gbm, the next batch",
            _next_batch,
            "simulate(first_path) simulate(shard) simulate(horizon)",
            "float32",
            agree=same_shape,
        ),
    ]


ROWS = _rows()
