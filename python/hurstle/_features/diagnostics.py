"""The library's diagnostics in Python's words: as exceptions, warnings and log records."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

SEVERITIES = ("note", "warning", "refusal")
SERIES_LISTED = 5
CAUSES_LISTED = 3
PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep

_SORT = "sort the rows, oldest first"
_BY = "give by=COLUMN if the frame has several series"
_SKIP = 'missing="skip" passes over gaps'
_PARTIAL = 'warmup="partial" if these are partial sums'
REMEDIES = {
    "time_repeats": f"{_BY}, or else by=False",
    "time_unreadable": "mend it, or give time=False to take the rows as they are",
    "date_order_ambiguous": "convert them to dates, with their format",
    "out_of_order": f"{_SORT}, or {_BY}",
    "falling_dates_repeat": f"{_SORT}, or {_BY}",
    "dates_often_repeat": f"{_BY}, or else by=False",
    "key_ambiguous": "give its name as by= if they are, or else by=False",
    "duplicate_row": "drop one, or give by= another column or False",
    "too_sparse": "give time=False to take each key's rows as they are",
    "sentinel": "if it is, replace it with NaN",
    "value_missing": 'missing is "error"',
    "shorter_than_window": 'give a shorter window, earlier rows, or warmup="partial"',
    "gap_in_every_window": _SKIP,
    "has_gap": _SKIP,
    "never_stationary": "try log=True, or another criterion",
    "fit_without_log": "leave out log",
    "memory_remains": 'criterion="adf-memory" asks for both',
    "needs_history": f"give the original levels as history, or {_PARTIAL}",
    "history_too_short": f"give more, or {_PARTIAL}",
    "levels_lost": f"{_SKIP}, and a history fills them",
    "rounding_grows": "the keyword for that is whole_first",
    "looks_like_path": "if it is one, give increments=True",
    "path_or_noise": "give increments=True if it is a path, or increments=False if not",
    "taken_for_path": "increments=False takes it as it is",
    "poor_fit": 'method="auto" allows for that',
    "overdifferenced": 'for noise on a path, give method="whittle-noise"',
    "cyclic": "take off its seasonal means first",
    "increments_not_stationary": 'method="elw" holds there too',
    "may_be_noise": 'compare method="whittle-noise"',
}


class Diagnostic(NamedTuple):
    """One thing that a call guessed, warns of or refused. docs/diagnostics.md lists the codes."""

    code: str
    severity: str  # "note", "warning" or "refusal"
    series: int | None  # its position among the results
    name: str | None  # of the series, as a fit has it
    row: int | None  # of the input, from 0
    value: float
    cause: str
    is_of_history: bool  # `series` and `row` are the history's


class DataWarning(RuntimeWarning):
    """A result is missing, or may not be what was meant. `diagnostics` has one for each series."""

    diagnostics: Sequence[Diagnostic] = ()


class DataError(ValueError):
    """The series cannot be used as they are. `diagnostics` ends with the refusal."""

    diagnostics: Sequence[Diagnostic] = ()


# Gives the words for a diagnostic's series, or for its table if it has none.
Namer = Callable[[Diagnostic], str]


def _diagnostic(item: dict[str, Any]) -> Diagnostic:
    places = {key: None for key in ("series", "row") if item[key] < 0}
    members: dict[str, Any] = item | places | {"severity": SEVERITIES[item["severity"]]}
    return Diagnostic(**members)


def _message(items: Sequence[Diagnostic], namer: Namer) -> str:
    """For diagnostics of one code. Series with the same cause are named together."""
    by_cause: dict[str, list[Diagnostic]] = {}
    for item in items:
        by_cause.setdefault(item.cause, []).append(item)
    parts = []
    unlisted = len(items)
    for cause, group in list(by_cause.items())[:CAUSES_LISTED]:
        place = ", ".join(map(namer, group[:SERIES_LISTED]))
        if len(group) > SERIES_LISTED:
            place += f" and {len(group) - SERIES_LISTED:,} more"
        if len(group) == 1 and group[0].row is not None:
            place += f", row {group[0].row}"
        parts.append(f"{place}: {cause}")
        unlisted -= len(group)
    if unlisted:
        parts.append(f"and likewise {unlisted:,} more series")
    return "; ".join([*parts, *filter(None, [REMEDIES.get(items[0].code)])])


def _callers_level() -> int:
    """The `stacklevel`, for this function's caller, of the first frame outside the package."""
    frame: Any = sys._getframe(1)
    level = 1
    while frame.f_back and frame.f_code.co_filename.startswith(PACKAGE):
        frame, level = frame.f_back, level + 1
    return level


def logger_of_notes() -> Any:
    """The package's logger, or None if it would drop them."""
    # Whoever listens has imported it.
    logging = sys.modules.get("logging")
    logger = logging and logging.getLogger("hurstle")
    return logger if logging and logger and logger.isEnabledFor(logging.INFO) else None


def tell(reported: list[dict[str, Any]], namer: Namer) -> list[Diagnostic]:
    """Raises a refusal. Otherwise it gives a warning, or logs a note, for each code."""
    items = list(map(_diagnostic, reported))
    if items and items[-1].severity == "refusal":
        error = DataError(_message(items[-1:], namer))
        error.diagnostics = items
        raise error
    by_code: dict[tuple[str, str], list[Diagnostic]] = {}
    for item in items:
        by_code.setdefault((item.code, item.severity), []).append(item)
    for (_, severity), group in by_code.items():
        if severity == "warning":
            warning = DataWarning(_message(group, namer))
            warning.diagnostics = group
            warnings.warn(warning, stacklevel=_callers_level())
        elif logger := logger_of_notes():
            logger.info("%s", _message(group, namer), extra={"diagnostics": group})
    return items
