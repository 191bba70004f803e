"""diff and undiff, on arrays."""

import json
import tracemalloc
from pathlib import Path

import hurstle
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from series import differenced, walk

X = walk(3, 400)


def flags_of(keywords):
    for name, value in keywords.items():
        yield "--" + name.replace("_", "-")
        if value is not True:
            yield value


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_it_is_the_weighted_sum(cpu_or_cuda, dtype):
    result = hurstle.diff(X.astype(dtype), d=0.4, window=20, device=cpu_or_cuda)
    assert type(result) is np.ndarray and result.dtype == dtype
    assert_allclose(result, differenced(X, 0.4, 20), atol=1e-4 if dtype == "f4" else 1e-12)


@pytest.mark.parametrize(
    "keywords",
    [
        {"d": 0.4},
        {"d": 0.4, "threshold": 1e-3, "warmup": "drop"},
        {"d": -0.3, "window": 50, "warmup": "partial", "method": "fft"},
        {"d": 0.4, "window": 5000, "warmup": "partial"},
        {"d": 0.4, "expanding": True, "log": True},
        {"d": 1.3, "window": 30, "whole_first": True, "method": "direct"},
        {"d": 0.4, "window": 30, "missing": "skip"},
        {"d": 0.4, "window": 30, "missing": "ffill"},
        {"d": "auto", "window": 40, "log": True, "missing": "skip"},
    ],
    ids=str,
)
def test_it_gives_the_commands_numbers(command, keywords):
    x = X.copy()
    x[1, 390] = np.nan
    np.save("x.npy", x)
    command("diff", "x.npy", *flags_of(keywords), "-o", "y.npy")
    assert_array_equal(hurstle.diff(x, **keywords), np.load("y.npy"), strict=True)


def unaligned(x):
    moved = np.zeros(x.nbytes + 1, "u1")[1:].view(x.dtype).reshape(x.shape)
    moved[...] = x
    return moved


def read_only(x):
    x.flags.writeable = False
    return x


def in_records(x):
    records = np.zeros(x.shape, [("flag", "i4"), ("value", "f8")])
    records["value"] = x
    return records["value"]


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x[0, 0, 0],
        lambda x: x[::-1, :, ::2, ::-3],
        lambda x: x.transpose(2, 0, 1, 3),
        lambda x: x[:, :2, :1],
        lambda x: x[:0],
        lambda x: np.broadcast_to(x[0, 0, 0], (4, 60)),
        np.asfortranarray,
        read_only,
        unaligned,
        in_records,
        lambda x: x.astype(">f8"),
        lambda x: x.astype(np.longdouble),
        lambda x: x.astype("i4"),
        lambda x: x.astype("u1"),
        lambda x: x > 100,
        np.ndarray.tolist,
        memoryview,
    ],
)
def test_any_layout_and_type(form):
    x = form(walk(2, 3, 4, 60))
    result = hurstle.diff(x, 0.4, window=5)
    assert type(result) is np.ndarray and result.dtype == "f8"
    assert_allclose(result, differenced(x, 0.4, 5), atol=1e-12)


def test_half_precision_becomes_single_and_a_mask_is_missing():
    assert hurstle.diff(X.astype("f2"), 0.4).dtype == "f4"
    masked = np.ma.array([1, 2, 4, 8, 16], mask=[0, 0, 1, 0, 0])
    assert_array_equal(hurstle.diff(masked, 1), [np.nan, 1, np.nan, np.nan, 8])


@pytest.mark.parametrize("axis", [0, 1, 2, -2])
def test_time_on_any_axis(axis):
    x = walk(12, 13, 14)
    expected = np.moveaxis(differenced(np.moveaxis(x, axis, -1), 0.4, 5)[..., 4:], -1, axis)
    result = hurstle.diff(x, 0.4, window=5, warmup="drop", axis=axis)
    assert_allclose(result, expected, atol=1e-12)
    levels = hurstle.undiff(result, 0.4, window=5, warmup="drop", axis=axis, history=x)
    assert_allclose(levels, np.take(x, range(4, x.shape[axis]), axis))


def test_an_order_for_each_series():
    result = hurstle.diff(X, [0.2, 1, 0.2], window=9)
    for row, d in enumerate([0.2, 1, 0.2]):
        assert_allclose(result[row], differenced(X[row], d, 9), atol=1e-12)


def test_out_is_filled_in_place_and_no_array_is_copied():
    x = read_only(walk(40, 20_000))[::2]
    frame = np.full((20, 20_002), 7.0)
    out = frame[:, 1:-1]
    tracemalloc.start()
    assert hurstle.diff(x, 0.4, window=5, out=out) is out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 20
    assert_allclose(out, differenced(x, 0.4, 5), atol=1e-10)
    assert (frame[:, [0, -1]] == 7).all()


@pytest.mark.parametrize(
    ("x", "keywords", "error", "message"),
    [
        (X, {}, TypeError, "give the order"),
        (X, {"d": np.nan}, ValueError, "d is nan"),
        (X, {"d": "0.4"}, ValueError, "'auto'"),
        (X, {"d": hurstle.min_d(X)}, TypeError, "fit="),
        (X, {"d": [0.1, 0.2]}, ValueError, r"shape \(2,\)"),
        (X, {"d": 0.4, "window": 0}, ValueError, "window is 0"),
        (X, {"d": 0.4, "window": 2.5}, TypeError, "window must be an integer"),
        (X, {"d": 0.4, "window": 401}, ValueError, "401.*400"),
        (X, {"d": 0.4, "threshold": 0}, ValueError, "threshold is 0"),
        (X, {"d": 0.4, "window": 9, "expanding": True}, ValueError, "only one"),
        (X, {"d": 0.4, "expanding": True, "warmup": "drop"}, ValueError, "partial sum"),
        (X, {"d": 0.4, "method": "fast"}, ValueError, "'direct'"),
        (X, {"d": 0.4, "warmup": "none"}, ValueError, "'partial'"),
        (X, {"d": 0.4, "axis": 2}, ValueError, "axis is 2"),
        (X, {"d": 0.4, "device": "tpu"}, ValueError, "unknown device"),
        (X, {"d": 0.4, "device": "cuda:63"}, RuntimeError, "(?i)cuda"),
        (X, {"d": 0.4, "out": X}, ValueError, "overlaps"),
        (X, {"d": 0.4, "out": X.T.copy()}, ValueError, "shape"),
        (X, {"d": 0.4, "out": X.astype("f4")}, TypeError, "float32"),
        (X, {"d": 0.4, "out": X.tolist()}, TypeError, "must be an array"),
        (X, {"d": 0.4, "out": read_only(X.copy())}, ValueError, "read-only"),
        (X, {"d": 0.4, "out": unaligned(X)}, ValueError, "aligned"),
        (X, {"d": 0.4, "fit": "fit.json"}, ValueError, "its own orders"),
        (X, {"fit": "absent.json"}, FileNotFoundError, "absent.json"),
        (X + 0j, {"d": 0.4}, TypeError, "complex"),
        (["1", "2"], {"d": 0.4}, TypeError, "not real numbers"),
        (3.0, {"d": 0.4}, ValueError, "single number"),
        ([], {"d": 0.4}, ValueError, "no values"),
        (
            [[1, 2], [3, 0]],
            {"d": [1, 0], "log": True},
            ValueError,
            "series 1, row 1: cannot take the log of 0",
        ),
        ([1, np.nan], {"d": 1, "missing": "error"}, ValueError, "row 1: the value is missing"),
    ],
)
def test_bad_input(x, keywords, error, message):
    with pytest.raises(error, match=message):
        hurstle.diff(x, **keywords)


@pytest.mark.parametrize("keywords", [{"window": 30, "log": True}, {"threshold": 1e-2}], ids=str)
def test_undiff_lines_the_history_up(keywords):
    y = hurstle.diff(X, 0.4, **keywords)
    assert_allclose(hurstle.undiff(y, 0.4, history=X[:, :29], **keywords), X)
    forecasts = y[:, 300:]
    assert_allclose(hurstle.undiff(forecasts, 0.4, history=X[:, :300], **keywords), X[:, 300:])
    spoilt = np.where(np.arange(400) < 300, X, 1.0)
    out = np.empty((3, 100))
    assert hurstle.undiff(forecasts, 0.4, history=spoilt, start=300, out=out, **keywords) is out
    assert_allclose(out, X[:, 300:])


@pytest.mark.parametrize("missing", ["propagate", "skip", "ffill"])
@pytest.mark.parametrize("orders", [[0, 0.5, 1], [0.5, 0.7, 0]], ids=str)
def test_a_series_with_no_warmup_does_not_make_forecasts_of_the_others(orders, missing):
    keywords = {"d": orders, "missing": missing, "threshold": 1e-3}
    y = hurstle.diff(X, **keywords)
    assert_allclose(hurstle.undiff(y, history=X, **keywords), X)
    assert_allclose(hurstle.undiff(y[:, 200:], history=X[:, :200], **keywords), X[:, 200:])


def test_partial_sums_need_no_history_and_others_do():
    for keywords in ({"expanding": True}, {"window": 20, "warmup": "partial"}):
        assert_allclose(hurstle.undiff(hurstle.diff(X, 0.4, **keywords), 0.4, **keywords), X)
    with pytest.raises(ValueError, match="needs a history"):
        hurstle.undiff(X, 0.4)
    with pytest.raises(ValueError, match="history has 2 series, but there are 3"):
        hurstle.undiff(X, 0.4, history=X[:2])
    with pytest.raises(ValueError, match="history"):
        hurstle.undiff(X, 0.4, window=30, history=X[:, :5])


@pytest.mark.filterwarnings("ignore:series 3. left empty")
def test_a_fit_goes_to_and_from_the_command(command):
    x = np.vstack([X, np.ones(400)])
    np.save("x.npy", x)
    with pytest.warns(RuntimeWarning, match="series 3: no order: degenerate"):
        order = hurstle.min_d(x, log=True)
    with pytest.warns(RuntimeWarning, match="series 3: left empty"):
        y = hurstle.diff(x, fit=order)
    assert np.isnan(y[3]).all() and not np.isnan(y[:3, -1]).any()
    assert_allclose(hurstle.undiff(y, fit=order, history=x)[:3], X)

    order.save("ours.json")
    command("diff", "x.npy", "--fit", "ours.json", "-o", "y.npy")
    assert_array_equal(np.load("y.npy"), y)
    command("diff", "x.npy", "--d", "auto", "--log", "--save-fit", "theirs.json", "-o", "y.npy")
    assert_array_equal(hurstle.diff(x, fit=Path("theirs.json")), y)
    ours, theirs = (json.loads(Path(name).read_text()) for name in ("ours.json", "theirs.json"))
    for name, value in theirs["columns"][0].items():
        expected = pytest.approx(value, rel=1e-9) if isinstance(value, float) else value
        assert ours["columns"][0][name] == expected
    with pytest.raises(ValueError, match="the fit has 4 series, but there are 3"):
        hurstle.diff(X, fit=order)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[", "not JSON: expected a value"),
        pytest.param("[" * 10**6, "more than 64 levels", id="nested"),
        ('{"format": "other"}', 'lacks "format"'),
        ('{"format": "hurstle-fit", "version": 3}', "version 3"),
        ('{"format": "hurstle-fit", "version": 1, "columns": [{"d": 1}]}', '"name" must be'),
        ('{"format": "hurstle-fit", "version": 1, "columns": [], "log": "no"}', '"log" must be'),
    ],
)
def test_a_damaged_fit(text, message):
    Path("fit.json").write_text(text)
    with pytest.raises(ValueError, match=f"fit.json.*{message}"):
        hurstle.diff(X, fit="fit.json")


def test_a_fit_has_the_limits_that_it_has_in_the_command(command):
    def save(levels):
        head = '"format": "hurstle-fit", "version": 1'
        columns = '"columns": [{"name": "series_1", "d": 1, "window": 2}]'
        note = "[" * (levels - 1) + "0" + "]" * (levels - 1)
        Path("fit.json").write_text(f'{{{head}, {columns}, "note": {note}}}')

    np.save("x.npy", X[0])
    save(64)
    command("diff", "x.npy", "--fit", "fit.json", "-o", "y.npy")
    assert_array_equal(hurstle.diff(X[0], fit="fit.json"), np.load("y.npy"))
    save(65)
    with pytest.raises(ValueError, match="more than 64 levels"):
        hurstle.diff(X[0], fit="fit.json")
    with Path("fit.json").open("wb") as file:
        file.truncate(2**30 + 1)
    tracemalloc.start()
    with pytest.raises(ValueError, match="larger than 1 GiB"):
        hurstle.diff(X[0], fit="fit.json")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_the_search_sees_filled_gaps_as_the_command_does(command):
    x = X.copy()
    x[:, 3::2] = x[1, :3] = np.nan
    np.save("x.npy", x)
    command("diff", "x.npy", "--d", "auto", "--missing", "ffill", "-o", "y.npy")
    assert_array_equal(hurstle.diff(x, "auto", missing="ffill"), np.load("y.npy"))
    order = hurstle.min_d(x.T, missing="ffill", axis=0)
    assert order.window.tolist() == [400 // 4, 396 // 4, 400 // 4]
    assert_array_equal(hurstle.diff(x, fit=order), np.load("y.npy"))


@pytest.mark.parametrize("keywords", [{"expanding": True}, {"warmup": "partial", "log": True}])
def test_partial_sums_given_their_own_levels_start_where_those_do(keywords):
    y = hurstle.diff(X, 0.4, **keywords)
    assert_allclose(hurstle.undiff(y, 0.4, history=X, **keywords), X)
    assert_allclose(hurstle.undiff(y, 0.4, history=X, start=0, **keywords), X)
    assert_allclose(hurstle.undiff(y[:, 300:], 0.4, history=X[:, :300], **keywords), X[:, 300:])


def test_a_column_is_not_taken_for_series_of_one_value():
    column = X[:1].T
    for function in (hurstle.min_d, hurstle.estimate, hurstle.adf, hurstle.kpss):
        with pytest.raises(ValueError, match="give axis=0"):
            function(column)
    with pytest.raises(ValueError, match="400 series of one value; give axis=0"):
        hurstle.diff(column, 0.4, expanding=True)
    assert_allclose(hurstle.diff(column, 1, axis=0)[1:, 0], np.diff(X[0]))
    assert_array_equal(hurstle.diff(column, 0.4, expanding=True, axis=-1), column)


@pytest.mark.parametrize("warmup", ["nan", "drop", "partial"])
@pytest.mark.parametrize("x", [X, X[0], X.reshape(3, 2, 200).astype("f4")])
def test_differences_made_with_other_keywords_are_reported(x, warmup):
    keywords = {"window": 9, "warmup": warmup}
    y = hurstle.diff(x, 0.4, log=True, **keywords)
    keywords |= {"history": x, "start": 0 if warmup == "partial" else None}
    assert_allclose(hurstle.undiff(y, 0.4, log=True, **keywords), x[..., -y.shape[-1] :], rtol=1e-4)
    with pytest.warns(RuntimeWarning, match="made with another order, window or log"):
        hurstle.undiff(y, 0.4, **keywords)


def test_only_the_series_that_miss_their_history_are_named():
    x = X.copy()
    x[2, :5] = np.nan
    y = hurstle.diff(x, [0.4, 0.4, 0.5], window=9, missing="skip")
    with pytest.warns(RuntimeWarning, match="^series 2: the first level is not"):
        hurstle.undiff(y, 0.4, window=9, missing="skip", history=x)
