"""The sweep's jobs through the C API. A call's memory is made beforehand, as is its plan if new
values can come with a run.
"""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import Structure, c_bool, c_double, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from suite import least_order, whittle
from suite.formulas import Values
from suite.library import (
    DTYPES,
    Array,
    DiffInputs,
    DiffOptions,
    Parameter,
    SimulationInputs,
    SimulationOptions,
)
from suite.memory import host_view
from suite.sweep.row import Call, Case, Keywords, Unread

# The members of each enum, in order.
ENUMS = {
    "warmup": (None, "nan", "partial"),
    "method": ("auto", "direct", "fft"),
    "missing": ("propagate", "skip", "ffill", "error"),
    "regression": ("c", "ct", "n"),
    "criterion": ("adf", "kpss", "memory", "adf-memory"),
}
ESTIMATORS = "whittle whittle-noise arfima lw elw gph sperio dfa rs variogram auto".split()  # noqa: SIM905
LAG_RULES = (None, int, "aic", "bic", "tstat")


class UnitRootOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("test", c_int),
        ("regression", c_int),
        ("skip_missing", c_bool),
        ("log", c_bool),
        ("lag_rule", c_int),
        ("lags", c_int64),
    )


class UnitRootResult(Structure):
    _fields_ = (("status", c_int), ("statistic", c_double), ("others", c_double * 10))


def _sized(kind: Any, **members: Any) -> Any:
    coded = {
        name: ENUMS[name].index(value) if type(value) is str else value
        for name, value in members.items()
    }
    if unknown := coded.keys() - {field[0] for field in kind._fields_}:
        raise TypeError(f"{kind.__name__} has no {unknown.pop()}")
    return kind(size=ctypes.sizeof(kind), **coded)


def _placed(case: Case, values: Values) -> tuple[Array, Unread]:
    """A copy on the case's device, with the same axes, and what it holds later."""
    values = np.array(values, order="C")
    if case.kind == "cpu":
        view = host_view(case.machine.library, values, len(values))
        now = Unread(lambda: values)
        case.stack.callback(now.read)  # keeps the memory
    else:
        buffer = case.machine.upload(case.kind, values, case.stack)
        view, now = buffer.view(len(values)), Unread(lambda: buffer.read(0, values.size))
    view.rank = values.ndim
    view.shape[: values.ndim] = values.shape
    view.strides[: values.ndim] = [stride // values.itemsize for stride in values.strides]
    return view, now


def _plan(case: Case, noun: str, options: Any, stack: ExitStack) -> c_void_p:
    plan = case.machine.library.create(f"{noun}_create", case.machine.device(case.kind), options)
    stack.callback(case.machine.library.call, f"{noun}_free", plan)
    return plan


def _parameters(values: dict[str, Any]) -> dict[str, Any]:
    given = [
        Parameter(name.encode(), text=value.encode())
        if isinstance(value, str)
        else Parameter(name.encode(), value)
        for name, value in values.items()
    ]
    return {"parameters": (Parameter * len(given))(*given), "parameter_count": len(given)}


def simulate(
    case: Case, model: str | Path, parameters: Keywords, shape: tuple[int, ...], **members: Any
) -> Call:
    out, result = _placed(case, np.full(shape, np.nan, case.dtype))
    members["model_file" if isinstance(model, Path) else "model"] = str(model).encode()
    members |= {"steps": case.length, "dtype": DTYPES[case.dtype]} | _parameters(parameters(1))
    plan = _plan(case, "simulation", _sized(SimulationOptions, **members), case.stack)

    def run(call: int) -> Unread:
        size = ctypes.sizeof(SimulationInputs)
        inputs = SimulationInputs(size, call, **_parameters(parameters(call)))
        case.machine.library.call("simulation_run_with", plan, inputs, out, None)
        return result

    return run


def _diff_options(case: Case, keywords: dict[str, Any]) -> Any:
    return _sized(DiffOptions, dtype=DTYPES[case.dtype], length=case.length, **keywords)


def _filter(case: Case, noun: str, values: Values, keywords: Keywords, *between: object) -> Call:
    source, _ = _placed(case, values)
    out, result = _placed(case, np.zeros_like(values))
    kept = _plan(case, noun, _diff_options(case, keywords(1)), case.stack)

    def run(call: int) -> Unread:
        given = keywords(call)
        inputs = DiffInputs(ctypes.sizeof(DiffInputs), given["d"])
        with ExitStack() as stack:
            # The window is the plan's, and a threshold's follows d.
            is_new = "threshold" in given
            plan = _plan(case, noun, _diff_options(case, given), stack) if is_new else kept
            case.machine.library.call(f"{noun}_run_with", plan, inputs, source, *between, out, None)
        return result

    return run


def diff(case: Case, values: Values, keywords: Keywords) -> Call:
    return _filter(case, "diff", values, keywords)


def undiff(case: Case, values: Values, keywords: Keywords) -> Call:
    return _filter(case, "inverse", values, keywords, None, 0)


def ticks(case: Case, history: Values, tick: Values, keywords: dict[str, Any]) -> Call:
    library = case.machine.library
    plan = _plan(case, "diff", _diff_options(case, keywords), case.stack)
    live = library.create("diff_filter_create", plan, len(history))
    case.stack.callback(library.call, "diff_filter_free", live)
    library.call("diff_filter_push", live, _placed(case, history)[0], None)
    (source, _), (out, result) = (_placed(case, tick.reshape(len(history), -1)) for _ in range(2))

    def run(_call: int) -> Unread:
        library.call("diff_filter_push", live, source, out)
        return result

    return run


def _measure(case: Case, values: Values, kind: Any, member: str, run: Callable[..., Any]) -> Call:
    source, _ = _placed(case, values)
    results = (kind * len(values))()
    result = Unread(lambda: [getattr(each, member) for each in results])
    return lambda _: run(source, results) or result


def estimate(case: Case, values: Values, keywords: dict[str, Any]) -> Call:
    members = {"method": ESTIMATORS.index(keywords.get("method", "auto"))}
    members |= {name: keywords.get(name, 0) for name in ("increments", "log", "bandwidth")}
    members |= {f"{name}_order": keywords.get(name, 0) for name in ("ar", "ma")}
    members["skip_missing"] = "missing" in keywords
    options = ctypes.pointer(_sized(whittle.Options, **members))
    call = case.machine.library.call
    return _measure(
        case, values, whittle.Result, "d", lambda *io: call("estimate_run", options, *io, None)
    )


def unit_root(case: Case, values: Values, test: str, keywords: dict[str, Any]) -> Call:
    lags = keywords.get("lags")
    members = {name: keywords.get(name, 0) for name in ("regression", "log")}
    members |= {"test": test == "kpss", "skip_missing": "missing" in keywords}
    members["lag_rule"] = LAG_RULES.index(int if type(lags) is int else lags)
    members["lags"] = lags if type(lags) is int else 0
    options = ctypes.pointer(_sized(UnitRootOptions, **members))
    call = case.machine.library.call
    return _measure(
        case, values, UnitRootResult, "statistic", lambda *io: call("unitroot_run", options, *io)
    )


def min_d(case: Case, values: Values, keywords: dict[str, Any]) -> Call:
    members = {"criterion": "adf-memory"} | keywords
    members["skip_missing"] = bool(members.pop("missing", None))
    options = ctypes.pointer(_sized(least_order.Options, **members))
    call = case.machine.library.call
    return _measure(
        case, values, least_order.Result, "d", lambda *io: call("order_find", options, *io, None)
    )
