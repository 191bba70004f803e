"""Plots of results. Matplotlib is imported only when one is drawn."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from hurstle._features.result_table import shortened

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_NAMED_ROWS = 40
MAX_NAMED_LINES = 10
SAMPLED_NAMES = 15
SAMPLED_TIMES = 6
Z_95 = 1.959964
MIN_P_VALUE = 1e-4
FAILED_COLOR = "tab:red"
# A name such as "$1 to $5" must not be read as a formula.
PLAIN_TEXT = {"parse_math": False, "usetex": False}


def _axes(ax: Any, height: float) -> Any:
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plot needs Matplotlib: pip install 'hurstle[plot]'") from error
    return pyplot.subplots(figsize=(7, height), layout="constrained")[1]


def _sample(count: int, limit: int) -> list[int]:
    """Up to `limit` evenly spread positions, with the first and the last."""
    return [round(place) for place in np.linspace(0, count - 1, min(count, limit))]


def _legend_above(ax: Any) -> None:
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, borderaxespad=0)


def _dots(ax: Any, labels: Sequence[str], status: Any, values: Any, errors: Any, what: str) -> Any:
    """A row for each series. Too many to name are sorted by value, and a sample is named."""
    status = np.ravel(status)
    values = np.where(status == "ok", np.ravel(values), np.nan)
    count = len(values)
    is_crowded = count > MAX_NAMED_ROWS
    order = np.argsort(values, kind="stable") if is_crowded else np.arange(count)
    values, status, rows = values[order], status[order], np.arange(count)
    ax = _axes(ax, 5 if is_crowded else 1.3 + 0.24 * count)

    if errors is not None and np.isfinite(errors := np.ravel(errors)[order]).any():
        style: dict[str, Any] = {"alpha": 0.35, "linewidth": 0.8 if is_crowded else 4}
        ax.hlines(rows, values - errors, values + errors, label="95% interval", **style)
    ax.plot(values, rows, "o", color="C0", markersize=2 if is_crowded else 6, clip_on=False)

    failed = np.flatnonzero(status != "ok")
    across = ax.get_yaxis_transform()
    if failed.size:
        style = {"color": FAILED_COLOR, "transform": across}
        ax.plot([0.02] * failed.size, failed, "x", label=f"no result ({failed.size:,})", **style)
        for row in () if is_crowded else failed:
            ax.text(0.04, row, status[row], va="center", **style, **PLAIN_TEXT)

    named = _sample(count, SAMPLED_NAMES if is_crowded else count)
    ax.set_yticks(named, [shortened(labels[order[row]]) for row in named], **PLAIN_TEXT)
    margin = max(0.6, 0.02 * count)
    ax.set_ylim(count - 1 + margin, -margin)
    ax.set_xlabel(what)
    if is_crowded:
        ax.set_ylabel(f"{count:,} series, sorted")
    return ax


def _reference(ax: Any, value: float, label: str) -> None:
    ax.axvline(value, color="0.4", linestyle="--", linewidth=1, label=label, zorder=1)
    _legend_above(ax)


def estimates(ax: Any, labels: Sequence[str], result: Any) -> Any:
    """Draws H if every estimate has one, and otherwise d."""
    is_ok = np.ravel(result.status) == "ok"
    if np.isfinite(np.ravel(result.hurst)[is_ok]).all():
        values, what, neutral, label = result.hurst, "Hurst exponent H", 0.5, "H = 1/2"
    else:
        values, what, neutral, label = result.d, "order of memory d", 0.0, "d = 0"
    errors = Z_95 * np.asarray(result.se)
    ax = _dots(ax, labels, result.status, values, errors, f"{what} ({result.method})")
    _reference(ax, neutral, label)
    return ax


def p_values(ax: Any, labels: Sequence[str], result: Any) -> Any:
    is_adf = result.test == "adf"
    null = "a unit root" if is_adf else "stationarity"
    values = np.maximum(result.p_value, MIN_P_VALUE)
    ax = _dots(ax, labels, result.status, values, None, f"p-value of {result.test.upper()}")
    # KPSS's table ends at 0.01 and 0.1.
    ticks = {MIN_P_VALUE: "≤ 0.0001", 1e-3: "0.001", 0.01: "0.01", 0.05: "0.05", 1: "1"}
    if not is_adf:
        ticks = {0.01: "≤ 0.01", 0.025: "0.025", 0.05: "0.05", 0.1: "≥ 0.1"}
    margin = (max(ticks) / min(ticks)) ** 0.05
    ax.set_xlim(min(ticks) / margin, max(ticks) * margin)
    ax.set_xscale("log")
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.set_xticks([], minor=True)
    _reference(ax, 0.05, f"5%: to its left, {null} is rejected")
    return ax


def orders(ax: Any, labels: Sequence[str], result: Any) -> Any:
    ax = _dots(ax, labels, result.status, result.d, None, f"least order d ({result.criterion})")
    ax.set_xlim(-0.05, np.nanmax([1, *np.ravel(result.d)]) + 0.05)
    _reference(ax, 1, "d = 1: plain differences")
    return ax


def _time_axis(ax: Any, texts: Sequence[str | None], rows: Sequence[int]) -> Sequence[Any]:
    """Labels the axis, and gives each refit's place on it."""
    from matplotlib import dates

    if None in texts or not texts:
        ax.set_xlabel("rows fitted")
        return rows
    ax.set_xlabel("fitted until")
    try:
        times = [datetime.fromisoformat(str(text)).replace(tzinfo=None) for text in texts]
    except ValueError:
        named = _sample(len(rows), SAMPLED_TIMES)
        ax.set_xticks([rows[i] for i in named], [texts[i] for i in named], **PLAIN_TEXT)
        return rows
    locator = dates.AutoDateLocator()  # type: ignore[no-untyped-call,unused-ignore]
    formatter = dates.ConciseDateFormatter(locator)  # type: ignore[no-untyped-call,unused-ignore]
    ax.xaxis.set(major_locator=locator, major_formatter=formatter)
    return times


def _held(values: NDArray[Any]) -> NDArray[Any]:
    """With the last value twice, so that it too is drawn as a step."""
    return np.concatenate([values, values[..., -1:]], axis=-1)


def walk_forward(ax: Any, labels: Sequence[str], result: Any) -> Any:
    """Each d is a step from the end of the rows that it was fitted on to the next refit."""
    ax = _axes(ax, 4)
    d = np.where(np.asarray(result.status) == "ok", result.d, np.nan).reshape(len(labels), -1)
    times = list(_time_axis(ax, result.fitted_until, result.fitted_rows))
    is_single = len(times) == 1
    times.append(times[-1] if is_single else times[-1] + (times[-1] - times[-2]))
    style = {"where": "post", "marker": "o" if is_single else ""}
    if len(labels) <= MAX_NAMED_LINES:
        handles, names = ax.step(times, _held(d).T, **style), list(map(shortened, labels))
    else:
        alpha = max(0.04, min(0.5, 8 / len(labels)))
        lines = ax.step(times, _held(d).T, color="C0", alpha=alpha, linewidth=0.8, **style)
        medians = np.array([np.nan if np.isnan(at).all() else np.nanmedian(at) for at in d.T])
        handles = [lines[0], *ax.step(times, _held(medians), color="C1", linewidth=2, **style)]
        names = [f"{len(labels):,} series", "median"]
    if gaps := [times[i] for i in np.flatnonzero(np.isnan(d).any(axis=0))]:
        along = ax.get_xaxis_transform()
        handles += ax.plot(gaps, [0.02] * len(gaps), "x", color=FAILED_COLOR, transform=along)
        names.append(f"no result ({np.isnan(d).any(axis=1).sum():,} series)")
    # The names are set afterwards, as a legend drops any that starts with an underscore.
    place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    legend = ax.legend(handles, ["name"] * len(handles), **place)
    for text, sample, name in zip(legend.get_texts(), legend.get_lines(), names, strict=True):
        text.set(text=name, **PLAIN_TEXT)
        sample.set_alpha(1)
    ax.set_ylim(-0.05, np.nanmax([1, *d.ravel()]) + 0.05)
    ax.set_ylabel(f"least order d ({result.criterion})")
    return ax
