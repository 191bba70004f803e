"""Keywords, and what `min_d` gave, as the contents of one of the library's fits and as options."""

from __future__ import annotations

import os
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from hurstle import _core
from hurstle._features.results import Order
from hurstle._features.table import Table
from hurstle._interop.labels import decoded, encoded, encoded_names
from hurstle._runtime.keywords import choice, flag, integer, positive, real

# The members of hst_fit_contents, by name.
Contents: TypeAlias = dict[str, Any]
Fit: TypeAlias = Order | str | os.PathLike[str]

MISSING = ("propagate", "skip", "ffill", "error")
WARMUPS = ("nan", "partial", "drop")
METHODS = ("auto", "direct", "fft")
CRITERIA = ("adf", "kpss", "memory", "adf-memory")
WARMUP_PARTIAL = 2

STATUSES = _core.series_statuses()
STATUS_TEXTS = np.array(STATUSES)
RECORDS = {name: np.dtype(layout) for name, layout in _core.record_layouts().items()}


def window_of(
    threshold: float | None, window: int | None, expanding: bool, whole_first: bool
) -> dict[str, Any]:
    """The members of hst_fit_order but `d`."""
    expanding = flag("expanding", expanding)
    if (threshold is not None) + (window is not None) + expanding > 1:
        raise ValueError("give only one of threshold, window and expanding")
    return {
        "threshold": 0.0 if threshold is None else positive("threshold", threshold),
        "window": 0 if window is None else integer("window", window),
        "expanding": expanding,
        "whole_first": flag("whole_first", whole_first),
    }


def options_of(
    log: bool, missing: str | None, warmup: str | None = None, expanding: bool = False
) -> dict[str, Any]:
    """The members of hst_panel_options for these keywords."""
    if warmup is not None:
        choice("warmup", warmup, WARMUPS)
    if expanding and warmup not in (None, "partial"):
        raise ValueError("with an expanding window every result is a partial sum; leave out warmup")
    return {
        "log": flag("log", log),
        "missing": None if missing is None else choice("missing", missing, MISSING),
        "warmup": WARMUP_PARTIAL if warmup == "partial" else 0,
        "drops_warmup": warmup == "drop",
    }


def records(kind: str, members: Mapping[str, Any], shape: tuple[int, ...]) -> bytes:
    array = np.zeros(shape, RECORDS[kind])
    for name, values in members.items():
        array[name] = values
    return array.tobytes()


def _key_text(key: Hashable) -> Hashable:
    return int(key) if isinstance(key, float) and key.is_integer() else key


def names_of(labels: Sequence[Hashable] | None, are_keys: bool) -> list[bytes] | None:
    """The library's names for the series with these labels."""
    if labels is None or not are_keys:
        return encoded_names(labels)
    texts = (
        f"{each[0]}_{_key_text(each[1])}" if isinstance(each, tuple) else _key_text(each)
        for each in labels
    )
    return [encoded(text) or b"" for text in texts]


def _orders(table: Table, d: Any) -> tuple[Any, list[bytes] | None]:
    """An order for each series, or for each name."""
    columns = table.source.labels if table.source else None
    if hasattr(d, "keys"):
        d = dict(d) if isinstance(d, Mapping) else d.to_dict()
        if columns is None:
            raise ValueError(f"d goes by name, but {table.name} has no names; give a list")
        if table.keys:
            return list(d.values()), names_of(list(d), True)
        if absent := [label for label in columns if label not in d]:
            raise ValueError(f"d has no order for column {absent[0]!r}")
        d = [d[label] for label in columns]
    if table.keys and columns and np.shape(d) == (len(columns),):
        return np.repeat(d, len(table.keys)), None
    if np.shape(d) != (table.outer_shape or np.shape(d)[:1]) or np.size(d) != np.prod(
        table.outer_shape
    ):
        raise ValueError(f"d has the shape {np.shape(d)}, but the series {table.outer_shape}")
    return d, None


def given_contents(table: Table | None, d: Any, window: dict[str, Any], log: bool) -> Contents:
    """`table` is needed only for an order for each series."""
    if d is None:
        raise TypeError("give the order, such as d=0.4, or a fit")
    if isinstance(d, Order):
        raise TypeError("what min_d gave is the fit, not d: give it as fit=")
    is_shared = not hasattr(d, "keys") and np.ndim(d) == 0
    orders, names = (d, None) if is_shared or table is None else _orders(table, d)
    orders = np.asarray(orders)
    if orders.dtype.kind not in "fiub":
        raise TypeError(f"d must be a number, or one for each series, not {d!r}")
    if not np.isfinite(orders).all():
        real("d", orders[~np.isfinite(orders)][0])
    return {
        "series": 0 if is_shared else orders.size,
        "names": names,
        "orders": records("order", window | {"d": orders}, orders.shape),
        "log": log,
    }


def order_contents(order: Order) -> Contents:
    shape = np.shape(order.status)
    found = {name: getattr(order, name) for name in RECORDS["finding"].names or ()}
    found["status"] = np.reshape([STATUSES.index(each) for each in np.ravel(order.status)], shape)
    searches = len(order.fitted_rows) if order.refit_every else 1
    return {
        "series": np.size(order.status) // searches,
        "names": names_of(order.column, order.by is not None),
        "orders": records(
            "order", {name: found[name] for name in ("d", "window", "whole_first")}, shape
        ),
        "findings": records("finding", found, shape),
        "log": order.log,
        "has_missing": True,
        "missing": MISSING.index(order.missing),
        "searches": searches,
        "refit_every": order.refit_every,
        "criterion": CRITERIA.index(order.criterion),
        "fitted_until": [encoded(each) for each in order.fitted_until] or None,
        "fitted_rows": np.array(order.fitted_rows, np.int64).tobytes() or None,
    }


def contents_of(
    table: Table | None, d: Any, fit: Fit | None, window: dict[str, Any], log: bool
) -> Contents:
    if fit is None:
        return given_contents(table, d, window, log)
    if d is not None or any(window.values()):
        raise ValueError("a fit has its own orders and windows; leave those keywords out")
    if isinstance(fit, Order):
        return order_contents(fit)
    if not isinstance(fit, str | os.PathLike):
        raise TypeError(f"fit must be what min_d gave, or a saved fit's file, not {fit!r}")
    os.stat(fit)  # for Python's own FileNotFoundError and its kin
    return _core.fit_describe(_core.fit_load(os.fsencode(fit)))


def orders_in(contents: Contents) -> Any:
    return np.frombuffer(contents["orders"], RECORDS["order"])


def members_of(
    kind: str, data: bytes | bytearray, shape: tuple[int, ...], **terms: int
) -> dict[str, Any]:
    """Records as a result's members: scalars for one series, and otherwise arrays of `shape`.

    A member that is named in `terms` keeps only so many of its values.
    """
    dtype = RECORDS[kind]
    found = np.frombuffer(data, dtype)
    if not shape:
        members = dict(zip(dtype.names or (), found.item(), strict=True))
        members |= {name: members[name][:count].tolist() for name, count in terms.items()}
        return members | {"status": STATUSES[members["status"]]}
    found = found.reshape(shape)
    members = {name: found[name][..., : terms.get(name)].copy() for name in dtype.names or ()}
    return members | {"status": STATUS_TEXTS.take(members["status"])}


def labels_of(table: Table) -> dict[str, Any]:
    """The members of a result that say which series it is of."""
    if not table.source:
        return {"column": None}
    by = table.source.key_label if table.keys else None
    return {"column": table.labels, "backend": table.source.backend, "by": by}


def order_of(contents: Contents, table: Table) -> Order:
    every = contents["refit_every"] or None
    shape = (*table.outer_shape, contents["searches"]) if every else table.outer_shape
    return Order(
        criterion=CRITERIA[contents["criterion"]],
        log=contents["log"],
        missing=MISSING[contents["missing"]],
        refit_every=every,
        fitted_until=tuple(each and decoded(each) for each in contents["fitted_until"]),
        fitted_rows=tuple(np.frombuffer(contents["fitted_rows"], np.int64).tolist()),
        **labels_of(table),
        **members_of("finding", contents["findings"], shape),
    )
