"""Runs one job on a CSV table through C, the command, Python's frames and the transformers."""

import csv
import io
import json
import logging
import os
import subprocess
import warnings
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import hurstle
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
from conftest import COMMAND
from hurstle.sklearn import FractionalDiff, StationaryDiff
from numpy.testing import assert_allclose, assert_equal

WORKFLOW = os.path.abspath(os.environ.get("HURSTLE_TEST_WORKFLOW", "build/tests/python/workflow"))
SEVERITIES = ("note", "warning", "refusal")


def _indexed(path):
    frame = pd.read_csv(path)
    if "date" not in frame or frame["date"].dtype.kind in "if":
        return frame
    return frame.assign(date=pd.to_datetime(frame["date"], utc=True)).set_index("date")


READERS = {
    "pandas": pd.read_csv,
    "pandas with a zoned index": _indexed,
    "pandas on Arrow's text": lambda path: pd.read_csv(path, dtype_backend="pyarrow"),
    "pandas on Arrow's dates": lambda path: pyarrow.csv.read_csv(path).to_pandas(
        types_mapper=pd.ArrowDtype
    ),
    "Polars": lambda path: pl.read_csv(path, try_parse_dates=True, infer_schema_length=None),
    "PyArrow": pyarrow.csv.read_csv,
}


@dataclass
class Outcome:
    """What C gave. `series` has, by name, each one's results oldest first."""

    diagnostics: list = field(default_factory=list)  # (code, severity, series, row, value)
    causes: list = field(default_factory=list)
    refusal: str | None = None
    series: dict = field(default_factory=dict)
    steps: dict = field(default_factory=dict)  # of those results, counted from the end
    columns: dict = field(default_factory=dict)  # by name, the result of each row that is kept
    estimates: list = field(default_factory=list)

    @property
    def codes(self):
        return [code for code, severity, *_ in self.diagnostics if severity != "note"]


def write(path, columns):
    """NaN and None are empty cells."""
    rows = zip(*columns.values(), strict=True)
    lines = [columns, *(["" if each is None or each != each else each for each in r] for r in rows)]
    Path(path).write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return path


def through_c(action, path, keywords):
    words = [WORKFLOW, action, path, *(f"{name}={value}" for name, value in keywords.items())]
    found = Outcome()
    for kind, *cells in (line.split("\t") for line in _output(words).stdout.splitlines()):
        if kind == "diagnostic":
            code, severity, series, row, value, cause = cells
            places = (None if int(each) < 0 else int(each) for each in (series, row))
            found.diagnostics.append((code, SEVERITIES[int(severity)], *places, float(value)))
            found.causes.append(cause)
        elif kind == "series":
            places = [each.split() for each in cells[2:]]
            results = {int(row): float(value) for row, _, value in places}
            found.steps[cells[0]] = [int(step) for _, step, _ in places]
            found.series[cells[0]] = np.array(list(results.values()))
            found.columns.setdefault(cells[1], {}).update(results)
        elif kind == "estimate":
            found.estimates.append(float(cells[0]))
        else:
            found.refusal = cells[0]
    return found


def _output(words, status=0):
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def check_command(action, path, keywords, expected):
    words = {"diff": ["diff"], "undiff": ["diff", "--inverse"], "estimate": ["estimate", "--json"]}
    flags = []
    for name, value in keywords.items():
        negation = "no-" * (value is False)
        flags += [
            f"--{negation}{name.replace('_', '-')}",
            *[str(value)] * (type(value) is not bool),
        ]
    done = _output([COMMAND, *words[action], path, *flags], 2 if expected.refusal else 0)
    told = [
        (severity, cause)
        for (_, severity, *_), cause in zip(expected.diagnostics, expected.causes, strict=True)
        if severity == "refusal" or not expected.refusal
    ]
    for _, cause in told:
        assert cause in done.stderr
    for line in done.stderr.splitlines():
        assert "warning" not in line or any(
            ("warning", cause) in told for cause in expected.causes if cause in line
        )
    if expected.refusal:
        assert expected.diagnostics or expected.refusal in done.stderr
    elif action == "estimate":
        found = [np.nan if each["d"] is None else each["d"] for each in json.loads(done.stdout)]
        assert_allclose(found, expected.estimates, atol=1e-9)
    else:
        names, *rows = csv.reader(io.StringIO(done.stdout))
        written = dict(
            zip((name.lstrip("'") for name in names), zip(*rows, strict=True), strict=True)
        )
        for name, results in expected.series.items():
            cells = written.get(name.lstrip("'"), [""] * len(rows))
            found = np.array([cell or "nan" for cell in cells], float)[expected.steps[name]]
            assert_allclose(found, results, rtol=1e-12, atol=1e-12)


@contextmanager
def _telling(expected):
    """Holds what is raised, warned of and logged to what C reported."""
    found = []
    handler = logging.Handler()
    handler.emit = lambda record: found.extend(record.diagnostics)
    logger = logging.getLogger("hurstle")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    refusal = None
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield
    except ValueError as error:
        if not expected.refusal:
            raise
        refusal = error
    finally:
        logger.removeHandler(handler)
        logger.setLevel(logging.NOTSET)
    assert (refusal is None) == (expected.refusal is None)
    for each in [*(warning.message for warning in caught), refusal]:
        found.extend(getattr(each, "diagnostics", ()))
    assert not refusal or expected.diagnostics or str(refusal) == expected.refusal
    found = [(each.code, each.severity, each.series, each.row, each.value) for each in found]
    # A pandas frame without dates still has an index, which may order its rows.
    ours, theirs = (
        sorted((item for item in each if item[0] != "no_times"), key=lambda item: str(item[:4]))
        for each in (found, expected.diagnostics)
    )
    assert [item[:4] for item in ours] == [item[:4] for item in theirs]
    assert_allclose([item[4] for item in ours], [item[4] for item in theirs], atol=1e-9)


def _column(frame, name):
    values = frame[name]
    is_pandas = isinstance(frame, pd.DataFrame)
    return values.to_numpy(float, na_value=np.nan) if is_pandas else values.to_numpy()


def _check_frame(result, frame, expected):
    assert type(result) is type(frame)
    names = result.column_names if isinstance(result, pyarrow.Table) else list(result.columns)
    given = frame.column_names if isinstance(frame, pyarrow.Table) else list(frame.columns)
    kept = sorted(next(iter(expected.columns.values())))
    for name in given:
        if name not in expected.columns:
            own = np.array(result[name].to_numpy(), object)
            assert_equal(
                list(map(str, own)), list(map(str, np.array(frame[name].to_numpy(), object)[kept]))
            )
            continue
        results = np.array([expected.columns[name][row] for row in kept])
        if name in names:
            assert_allclose(_column(result, name), results, rtol=1e-12, atol=1e-12)
        else:
            assert "not_in_fit" in expected.codes and np.isnan(results).all()


def check_python(action, path, keywords, expected, read):
    frame = read(path)
    if "history" in keywords:
        keywords = keywords | {"history": read(keywords["history"])}
    with _telling(expected):
        result = getattr(hurstle, action)(frame, **keywords)
    if action == "estimate" and not expected.refusal:
        assert_allclose(np.ravel(result.d), expected.estimates, atol=1e-9)
    elif not expected.refusal:
        _check_frame(result, frame, expected)


def suits_a_transformer(action, keywords):
    has_no_keyword = {"fit", "fit_until", "refit_every"}.isdisjoint(keywords)
    return action != "estimate" and has_no_keyword and keywords.get("warmup") != "drop"


def check_transformer(action, path, keywords, expected):
    """Fitting tells what it finds too, so the diagnostics of the two steps are taken as a set."""
    keywords = dict(keywords)
    frame = pd.read_csv(path)
    history = pd.read_csv(keywords.pop("history")) if "history" in keywords else None
    if keywords["d"] == "auto":
        chosen = {name: keywords[name] for name in keywords.keys() - {"d", "whole_first"}}
        transformer = StationaryDiff(**chosen)
    else:
        transformer = FractionalDiff(**keywords)
    transformer.set_output(transform="pandas")
    codes = set()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            transformer.fit(frame if history is None else history)
            method = transformer.transform if action == "diff" else transformer.inverse_transform
            result = pd.DataFrame(method(frame, history=history), columns=frame.columns)
        except hurstle.DataError as error:
            codes.add(error.diagnostics[-1].code)
            result = None
    assert (result is None) == bool(expected.refusal)
    codes.update(item.code for each in caught for item in each.message.diagnostics)
    assert codes == set(expected.codes)
    for name, results in expected.columns.items():
        assert_allclose(
            _column(result, name), [results[row] for row in sorted(results)], 1e-12, 1e-12
        )


def everywhere(action, path, keywords, readers=READERS):
    """Gives what C does, having checked that every other front end does the same."""
    expected = through_c(action, path, keywords)
    check_command(action, path, keywords, expected)
    for name in readers:
        check_python(action, path, keywords, expected, READERS[name])
    if suits_a_transformer(action, keywords):
        check_transformer(action, path, keywords, expected)
    return expected
