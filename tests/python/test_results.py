"""Results as frames, text, HTML and plots, and their look-up by name."""

import dataclasses
import io
import pickle
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import hurstle
import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NAMES = ["AAPL", "<b>&", r"$\oops$", "_hidden", "flat"]
SAMPLES = Path(__file__).parents[1] / "stored" / "samples" / "0.1.0"
MEASURES = [hurstle.estimate, hurstle.adf, hurstle.kpss, hurstle.min_d]


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def frame():
    values = hurstle.simulate("fgn", hurst=0.7, steps=400, paths=5, seed=1)
    values[4] = 1
    return pd.DataFrame(values.T, columns=NAMES)


def members_of(result):
    names = [field.name for field in dataclasses.fields(result)]
    return {name: getattr(result, name) for name in names[names.index("status") :]}


def tiled(result, count):
    members = {name: np.resize(value, count) for name, value in members_of(result).items()}
    return dataclasses.replace(result, column=tuple(f"T{i}" for i in range(count)), **members)


def refitted(order, until):
    members = {name: np.stack([value] * 3, axis=-1) for name, value in members_of(order).items()}
    members["d"] = members["d"] + [0.1, 0.2, 0.3]
    times = {"refit_every": 100, "fitted_rows": (200, 300, 400), "fitted_until": until}
    return dataclasses.replace(order, **times, **members)


def drawn_text(ax):
    """What the figure shows, as an SVG has it. A formula would not be text there."""
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(picture := io.StringIO(), format="svg")
    return {node.text for node in ElementTree.fromstring(picture.getvalue()).iter()}


@pytest.mark.parametrize("measure", MEASURES)
def test_a_name_gives_the_result_of_that_series_alone(frame, measure):
    found, alone = measure(frame)["<b>&"], measure(frame["<b>&"])
    assert found.column == alone.column
    for name, value in members_of(alone).items():
        assert type(getattr(found, name)) is type(value), name
        assert_array_equal(getattr(found, name), value)


def test_an_order_that_was_looked_up_is_a_fit(frame):
    walks = frame.iloc[:, :4].cumsum()
    order = hurstle.min_d(walks)
    expected = hurstle.diff(walks, fit=order)["_hidden"]
    assert_allclose(hurstle.diff(walks["_hidden"], fit=order["_hidden"]), expected)


def test_series_without_names_are_found_by_position(frame):
    result = hurstle.adf(frame.to_numpy().T[:4].reshape(2, 2, -1))
    assert result[1, 0].statistic == result[-1][0].statistic == result.statistic[1, 0]
    assert result.to_frame().loc[2, ["axis_0", "axis_1"]].tolist() == [1, 0]
    for key in (2, "AAPL", (0, 0, 0)):
        with pytest.raises(KeyError, match=r"shape.* \(2, 2\)"):
            result[key]


@pytest.mark.parametrize(
    ("key", "advice"),
    [("aapl", "did you mean 'AAPL'"), (0, "names are 'AAPL', "), ("lags", r"result\.lags")],
)
def test_a_wrong_name_gets_advice(frame, key, advice):
    result = hurstle.adf(frame)
    assert key not in result and "AAPL" in result
    with pytest.raises(KeyError, match=advice):
        result[key]


def test_a_repeated_name_is_refused(frame):
    with pytest.raises(KeyError, match="2 series are named 'AAPL'"):
        hurstle.adf(frame[["AAPL", "AAPL"]])["AAPL"]


def test_a_result_is_not_taken_for_a_sequence(frame):
    results = frame.iloc[:, :2].apply(hurstle.adf)
    assert results["AAPL"].statistic == hurstle.adf(frame["AAPL"]).statistic
    assert np.array([hurstle.adf(frame)] * 2).shape == (2,)


@pytest.mark.parametrize("measure", MEASURES)
def test_a_frame_has_every_member(frame, measure):
    result = measure(frame)
    table = result.to_frame()
    assert table["column"].tolist() == NAMES
    for name, values in members_of(result).items():
        if np.ndim(values) == 1:
            assert_array_equal(table[name], values)


def test_terms_get_a_column_each(frame):
    result = hurstle.estimate(frame, method="arfima", ar=2)
    assert_array_equal(result.to_frame()[["ar_1", "ar_2"]], result.ar)
    assert result["AAPL"].to_frame()["ar_se_2"].tolist() == [result.ar_se[0, 1]]


def test_the_library_is_the_inputs_unless_one_is_named(frame):
    result = dataclasses.replace(hurstle.adf(frame), backend="polars")
    assert isinstance(result["AAPL"].to_frame(), pl.DataFrame)
    assert result.to_frame()["p_value"].to_list() == [*result.p_value[:4], None]
    table = result.to_frame(backend="pyarrow")
    assert isinstance(table, pa.Table) and table["p_value"].null_count == 1
    with pytest.raises(ValueError, match="'pandas', 'polars'"):
        result.to_frame(backend="excel")


def test_keys_keep_their_columns_name_and_type(frame):
    result = hurstle.adf(frame.iloc[:, :2])
    keyed = dataclasses.replace(result, by="lags", column=(10001, 10002))
    assert keyed.to_frame()["lags_"].tolist() == [10001, 10002]
    assert keyed[10002].statistic == result.statistic[1]
    paired = dataclasses.replace(result, by="ticker", column=(("bid", "A"), ("ask", "A")))
    assert paired.to_frame().loc[1, ["column", "ticker"]].tolist() == ["ask", "A"]
    assert paired["ask", "A"].statistic == result.statistic[1]


def test_text_and_html_are_short_and_count_the_failures(frame):
    order = tiled(hurstle.min_d(frame), 500)
    for text in (repr(order), order._repr_html_()):
        assert len(text) < 3000
        assert "T499" in text and "T250" not in text and "500 series, 100 not ok" in text
    order = dataclasses.replace(order, memory_warning=np.ones(500, bool))
    assert "memory_warning" in repr(order).splitlines()[1]
    assert max(map(len, repr(order).splitlines())) <= 100


def test_html_shows_names_as_text(frame):
    page = ElementTree.fromstring(hurstle.estimate(frame)._repr_html_())
    assert [row[0].text for row in page.iter("tr")] == ["column", *NAMES]


@pytest.mark.parametrize("measure", MEASURES)
def test_a_plot_names_each_series_and_each_failure(frame, measure):
    result = measure(frame)
    assert drawn_text(result.plot()) >= {*NAMES, result.status[4], "no result (1)"}
    assert "the series" in drawn_text(measure(frame["AAPL"].to_numpy()).plot())


def test_estimates_are_drawn_with_their_intervals_as_one_of_h_or_d(frame):
    result = hurstle.estimate(frame.iloc[:, :4], method="elw")
    given = pyplot.subplots()[1]
    assert result.plot(given) is given
    ends = [segment[:, 0] for segment in given.collections[0].get_segments()]
    assert_allclose(ends, result.hurst[:, None] + np.outer(result.se, [-1.96, 1.96]), atol=1e-4)
    beyond = dataclasses.replace(result, hurst=np.array([np.nan, *result.hurst[1:]]))
    assert_array_equal(beyond.plot().lines[0].get_xdata(), result.d)


def test_many_series_are_sorted_under_their_own_names(frame):
    result = tiled(hurstle.adf(frame), 500)
    result = dataclasses.replace(result, p_value=np.linspace(1, 0.01, 500))
    ax = result.plot()
    values = ax.lines[0].get_xdata()
    assert (np.diff(values[:400]) > 0).all() and len(ax.get_yticks()) < 20
    for row, label in zip(ax.get_yticks(), ax.get_yticklabels(), strict=True):
        each = result[label.get_text()]
        assert values[row] == each.p_value if row < 400 else each.status != "ok"


@pytest.mark.parametrize(
    "until", [("2020-06-30", "2021-06-30", "2022-06-30"), ("1Q", "2Q", "3Q"), (None,) * 3]
)
def test_refits_are_rows_and_steps(frame, until):
    order = refitted(hurstle.min_d(frame), until)
    table = order.to_frame()
    assert table.loc[4, ["column", "fitted_rows", "d"]].tolist() == ["<b>&", 300, order.d[1, 1]]
    assert ("fitted_until" in table) == any(until)
    assert_array_equal(order["<b>&"].to_frame()["d"], order.d[1])
    ax = order.plot()
    assert ax.lines[1].get_drawstyle() == "steps-post"
    assert_array_equal(ax.lines[1].get_ydata()[:3], order.d[1])
    assert drawn_text(ax) >= {*NAMES, "no result (1 series)"}


@pytest.mark.parametrize("name", ["order", "estimate", "unit_root"])
def test_the_first_releases_pickles_have_all_of_this(name):
    result = pickle.loads((SAMPLES / f"{name}.pickle").read_bytes())
    assert result.to_frame()["status"].tolist() == result.status.tolist()
    assert result[result.column[0] if result.column else 0].status == "ok"
    assert "ok" in repr(result) and result.plot().lines


def test_importing_the_package_imports_no_frames_or_plots():
    script = "import sys, hurstle; print({'narwhals', 'matplotlib', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
