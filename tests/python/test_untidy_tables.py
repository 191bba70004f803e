"""Draws untidy tables, and holds every front end to a slow reference and to the round trip."""

import datetime
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

for library in ("pandas", "polars", "pyarrow", "sklearn"):
    pytest.importorskip(library)

from front_ends import READERS, everywhere, write  # noqa: E402

SPELLINGS = ("%Y-%m-%d", "%Y%m%d", "%Y-%m-%d %H:%M:%S")


def weights_of(d, window, steps):
    weights = [1.0]
    for lag in range(1, window or steps):
        weights.append(weights[-1] * (lag - 1 - d) / lag)
    return weights


def reference(levels, d, window=None, expanding=False, log=False, warmup=None, missing="skip", **_):
    """One series, with a value or NaN for each date of the table, by the definition."""
    weights = weights_of(d, window, len(levels))
    seen, results = [], []
    for level in levels:
        value = math.log(level) if log else level
        if math.isnan(value) and missing == "ffill" and seen:
            value = seen[-1]
        if math.isnan(value) and missing != "propagate":
            results.append(math.nan)
            continue
        seen.append(value)
        is_whole = expanding or warmup == "partial" or len(seen) >= window
        total = sum(weight * each for weight, each in zip(weights, reversed(seen), strict=False))
        results.append(total if is_whole else math.nan)
    return np.array(results)


def draw_keywords(random):
    keywords = {"d": round(random.uniform(0.1, 0.9), 2)}
    keywords |= {"expanding": True} if random.random() < 0.15 else {"window": random.integers(2, 7)}
    if "window" in keywords:
        keywords["warmup"] = random.choice(["nan", "partial", "drop"]).item()
    if random.random() < 0.5:
        keywords["log"] = True
    return keywords | {"missing": random.choice(["skip", "skip", "ffill", "propagate"]).item()}


def draw_rows(random, keys, steps):
    """Pairs of a key and a step. The first key has every step, and the others start late, halt and
    skip days."""
    rows = [(0, step) for step in range(steps)]
    for key in range(1, keys):
        first = random.integers(steps)
        days = range(first, random.integers(first, steps) + 1)
        rows += [(key, step) for step in days if step == first or random.random() < 0.9]
    order = random.choice(["key", "date", "newest", "shuffled" if keys > 1 else "date"])
    if order == "shuffled":
        return [rows[index] for index in random.permutation(len(rows))]
    return (
        rows if order == "key" else sorted(rows, key=lambda row: row[1], reverse=order == "newest")
    )


@pytest.mark.parametrize("seed", range(120))
def test_every_front_end_gives_the_reference_and_the_levels_back(seed):
    random = np.random.default_rng(seed)
    keywords = draw_keywords(random)
    keys, steps, columns = random.integers(1, 5), random.integers(12, 40), random.integers(1, 4)
    rows = draw_rows(random, keys, steps)
    at = tuple(np.transpose(rows))
    levels = np.full((columns, keys, steps), np.nan)
    levels[:, at[0], at[1]] = (
        50 + random.standard_normal((columns, keys, steps)).cumsum(-1)[:, at[0], at[1]]
    )
    has_gap = random.random(levels.shape) < random.choice([0, 0.05, 0.3])
    has_gap[0, 0] = False
    levels[has_gap] = np.nan
    spelling = random.choice(SPELLINGS)
    days = [
        datetime.date(2019, 12, 20) + datetime.timedelta(step * 7 // 5) for step in range(steps)
    ]
    labels = {"date": [days[step].strftime(spelling) for _, step in rows]}
    if keys > 1:
        keywords["by"] = "ticker"
        labels["ticker"] = [f"T{key}" if seed % 2 else 10_000 + key for key, _ in rows]
    names = ["close", "bid", "ask"][:columns]
    readers = random.choice(list(READERS), 3, replace=False).tolist()

    def table(path, values, kept):
        cells = labels | {name: each[at] for name, each in zip(names, values, strict=True)}
        return write(path, {name: np.array(each)[kept] for name, each in cells.items()})

    def by_row(found):
        return np.array([[each[row] for row in sorted(each)] for each in found.columns.values()])

    features = np.apply_along_axis(reference, -1, levels, **keywords)
    found = everywhere("diff", table("levels.csv", levels, slice(None)), keywords, readers)
    kept = sorted(found.columns["close"])
    has_result = ~np.isnan(features).all(axis=0)
    is_after_warmup = np.logical_or.accumulate(has_result, axis=-1)[at]
    if keywords.get("warmup") != "drop":
        assert len(kept) == len(rows)
    elif keywords["missing"] != "propagate":
        assert kept == np.flatnonzero(is_after_warmup).tolist()
    assert set(np.flatnonzero(has_result[at])) <= set(kept)
    assert_allclose(by_row(found), features[:, at[0], at[1]][:, kept], atol=1e-10)

    # The history has only the levels that the differences do not give.
    is_written = np.zeros((keys, steps), bool)
    is_written[tuple(each[kept] for each in at)] = True
    history = np.where(np.isnan(features) | ~is_written, levels, np.nan)
    if not np.isnan(history).all():
        keywords["history"] = table("history.csv", history, slice(None))
    found = everywhere("undiff", table("features.csv", features, kept), keywords, readers)
    expected = levels[:, at[0], at[1]][:, kept]
    is_known = ~np.isnan(expected)
    assert_allclose(by_row(found)[is_known], expected[is_known], rtol=1e-9)
