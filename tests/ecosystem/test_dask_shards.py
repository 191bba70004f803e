"""Folders of shards: their format, reruns, and a real cluster that loses a worker."""

import inspect
import json
import os
import re
import shutil
import signal
from pathlib import Path

import hurstle
import numpy as np
import pytest
from needs import need_modules
from numpy.testing import assert_array_equal

need_modules("dask", "distributed", "pyarrow")

import dask  # noqa: E402
import distributed  # noqa: E402
import hurstle.dask  # noqa: E402
import pyarrow.parquet  # noqa: E402
from hurstle._simulation import job as _job  # noqa: E402
from hurstle._simulation import shards as _shards  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path("out")
JOB = {"hurst": hurstle.Uniform(0.05, 0.2), "eta": np.linspace(1, 2, 30), "paths_per_draw": 2}
JOB |= {"steps": 16, "paths": 47, "first_path": 3, "seed": 2**64 - 1}
PATHS, DRAWS = hurstle.simulate("rbergomi", labels=True, **JOB)
LABELS = DRAWS.repeat(2, axis=0)[1:]
each_format = pytest.mark.parametrize("form", ["npy", "parquet"])


def write(form="npy", **changes):
    made = hurstle.dask.write(FOLDER, "rbergomi", **{"format": form, "chunk": 5} | JOB | changes)
    return [file.name for file in made]


def manifest():
    if (file := FOLDER / "_manifest.parquet").exists():
        return json.loads(pyarrow.parquet.read_schema(file).metadata[b"hurstle"])
    return json.loads((FOLDER / "_manifest.json").read_text())


def files():
    """A file that is written again has another inode, or another time."""
    return {f.name: (f.stat().st_ino, f.stat().st_mtime_ns) for f in FOLDER.iterdir()}


def assert_complete(form):
    if form == "npy":
        paths, labels = (
            np.concatenate([np.load(FOLDER / shard[key]) for shard in manifest()["shards"]])
            for key in ("file", "labels_file")
        )
    else:
        assert [shard["paths"] for shard in manifest()["shards"]] == [5] * 9 + [2]
        table = pyarrow.parquet.read_table(FOLDER).to_pydict()
        assert list(table) == ["path", "hurst", "eta", "values"]
        assert table["path"] == list(range(3, 50))
        paths, labels = np.array(table["values"]), np.transpose([table["hurst"], table["eta"]])
    assert_array_equal(paths, PATHS, strict=True)
    assert_array_equal(labels, LABELS, strict=True)
    assert len(files()) == 1 + (20 if form == "npy" else 10)


@each_format
def test_shards_written_in_pieces_hold_the_paths_of_one_call(form, monkeypatch):
    monkeypatch.setattr(_shards, "PIECE_BYTES", 1)
    assert write(form) == [f"paths-{index:05}.{form}" for index in range(10)]
    assert_complete(form)


@each_format
@pytest.mark.parametrize("model", [each.name for each in hurstle.models()])
def test_every_model_is_written_once(model, form):
    job = {"steps": 8, "paths": 2, "seed": 1, "dtype": "f32", "format": form}
    assert len(hurstle.dask.write(FOLDER, model, **job)) == 1
    assert hurstle.dask.write(FOLDER, model, **job) == []


def test_no_keyword_or_column_hides_a_models_parameter():
    theirs = {each.name for model in hurstle.models() for each in model.parameters}
    functions = (hurstle.dask.simulate, hurstle.dask.write, _job.Job)
    ours = {name for each in functions for name in inspect.signature(each).parameters}
    assert not theirs & (ours | {"path", "values"})


def test_a_job_takes_every_keyword_that_says_what_a_path_is():
    ours, theirs = (set(inspect.signature(f).parameters) for f in (_job.Job, hurstle.simulate))
    assert theirs - ours == {"paths", "first_path", "shard", "labels", "out"}


@pytest.mark.parametrize(
    ("model", "parameters", "labels"),
    [
        ("rbergomi", {"xi0": np.array([[0, 0.04], [1, 0.05]]), "eta": "1..2"}, {"eta": (1, 2)}),
        ("rbergomi", {"xi0": np.array([0.04, 0.05])}, {"xi0": (0.04, 0.05)}),
        ("arima", {"ar": [0.5, -0.2], "ma": np.array([0.1, 0.2])}, {"ma": (0.1, 0.2)}),
        ("arima", {"ma": "0.3..0.4", "ar": "0.1..0.2"}, {"ma": (0.3, 0.4), "ar": (0.1, 0.2)}),
    ],
)
def test_lists_and_curves_are_labels_only_when_drawn(model, parameters, labels):
    hurstle.dask.write(FOLDER, model, paths=2, steps=8, seed=1, format="parquet", **parameters)
    table = pyarrow.parquet.read_table(FOLDER).to_pydict()
    assert list(table) == ["path", *labels, "values"]
    for name, (low, high) in labels.items():
        assert low <= min(table[name]) < max(table[name]) <= high


def test_a_model_of_your_own_is_known_by_its_source():
    source = """#include <hurstle/stage.h>
HST_MODEL void drift(hst_real x[2], const hst_real dw[1], hst_real t, hst_real dt, hst_real rate)
{
    x[0] += dw[0];
    x[1] += rate * dt;
}
"""
    file = Path("drift.c")
    file.write_text(source)
    job = {"rate": hurstle.Uniform(1, 2), "x0": np.array([1, 2]), "paths": 2, "seed": 1}
    hurstle.dask.write(FOLDER, file, **job)
    paths, labels = hurstle.simulate(file, labels=True, **job)
    assert_array_equal(np.load(FOLDER / "paths-00000.npy"), paths)
    assert_array_equal(np.load(FOLDER / "labels-00000.npy"), labels)
    assert hurstle.dask.write(FOLDER, source, **job) == []
    with pytest.raises(ValueError, match="other settings: model is"):
        hurstle.dask.write(FOLDER, source.replace("+= rate", "-= rate"), **job)
    with pytest.raises(ValueError, match="name of another column"):
        renamed = source.replace("rate", "path")
        hurstle.dask.write("other", renamed, path="1..2", paths=1, seed=1, format="parquet")
    Path("drift.h").write_text(source)
    file.write_text('#include "drift.h"\n')
    hurstle.dask.write("other", file, **job)
    assert_array_equal(np.load("other/paths-00000.npy"), paths)
    Path("drift.h").write_text(source.replace("+= rate", "-= rate"))
    with pytest.raises(ValueError, match="other settings: model is"):
        hurstle.dask.write("other", file, **job)


def test_the_manifest_is_the_manuals():
    page = (ROOT / "docs" / "clusters.md").read_text()
    documented = json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])
    job = {"hurst": hurstle.Uniform(0.05, 0.45), "steps": 256, "paths": 1000, "seed": 1}
    hurstle.dask.write(FOLDER, "fbm", chunk=600, **job)
    assert manifest() == documented | {"release": hurstle.__version__}
    randomness = (ROOT / "docs" / "randomness.md").read_text()
    assert f"## Stream format, version {manifest()['stream_version']}\n" in randomness


@each_format
def test_a_rerun_makes_only_what_is_missing_or_cut_short(form):
    write(form)
    (FOLDER / f"paths-00002.{form}").unlink()
    os.truncate(FOLDER / f"paths-00004.{form}", 200)
    os.truncate(FOLDER / ("labels-00009.npy" if form == "npy" else "paths-00009.parquet"), 0)
    kept = {name: stamp for name, stamp in files().items() if not re.search(r"[249]\.", name)}
    assert write(form) == [f"paths-0000{index}.{form}" for index in (2, 4, 9)]
    assert_complete(form)
    assert kept.items() <= files().items()
    assert write(form) == []


@pytest.mark.parametrize(
    ("change", "saying"),
    [
        ({"seed": 2**64 - 2}, f"seed is {2**64 - 1} there and {2**64 - 2} here"),
        ({"hurst": hurstle.Uniform(0.05, 0.3)}, "hurst is '0.05..0.2' there"),
        ({"eta": np.linspace(1, 2.001, 30)}, "eta is"),
        ({"rho": -0.123}, "rho is"),
        ({"steps": 8}, "steps is 16"),
        ({"horizon": 2}, "horizon"),
        ({"paths": 48}, "paths is 47"),
        ({"first_path": 4}, "first_path"),
        ({"chunk": 6}, "chunk"),
        ({"dtype": "f32"}, "dtype"),
        ({"format": "parquet"}, "file_format"),
        ({"device": "opencl"}, "device"),
        ({"antithetic": True}, "antithetic"),
        ({"paths_per_draw": 4}, "paths_per_draw"),
        ({"every": 2}, "every"),
        ({"at": [0.5]}, "at is"),
        ({"component": "s"}, "component"),
        ({"noise": True}, "noise"),
    ],
)
def test_a_rerun_with_other_settings_is_refused(change, saying):
    write()
    (FOLDER / "paths-00002.npy").unlink()
    before = files()
    with pytest.raises(ValueError, match=f"other settings: {saying}"):
        write(**change)
    assert files() == before


def test_a_default_may_be_spelt_out_but_labels_keep_their_order():
    job = {"paths": 2, "seed": 1}
    hurstle.dask.write("a", "fgn", **job)
    assert hurstle.dask.write("a", "fgn", sigma=1, steps=1024, paths_per_draw=1, **job) == []
    hurstle.dask.write("b", "fgn", hurst="0.1..0.2", sigma="1..2", **job)
    with pytest.raises(ValueError, match="labels is"):
        hurstle.dask.write("b", "fgn", sigma="1..2", hurst="0.1..0.2", **job)


@pytest.mark.parametrize(
    ("edit", "saying"),
    [
        ({"version": 3}, "version 3"),
        ({"stream_version": 2}, "stream_version is 2"),
        ({"format": "other"}, "not a manifest"),
        ({"shards": []}, "list of shards"),
        ("{", "not a manifest"),
        (None, "has labels-00000.npy but no _manifest.json"),
    ],
)
def test_a_folder_that_is_not_understood_is_left_alone(edit, saying):
    write()
    file = FOLDER / "_manifest.json"
    if edit is None:
        file.unlink()
    else:
        file.write_text(edit if isinstance(edit, str) else json.dumps(manifest() | edit))
    before = files()
    with pytest.raises(ValueError, match=saying):
        write()
    assert files() == before


def test_a_later_release_may_finish_a_folder_and_other_files_stay():
    write()
    (FOLDER / "_manifest.json").write_text(json.dumps(manifest() | {"release": "0", "note": 1}))
    (FOLDER / "paths-00002.npy").rename(FOLDER / ".mine.draft")
    assert write() == ["paths-00002.npy"]
    assert ".mine.draft" in files()


def test_bad_keywords_leave_no_folder():
    with pytest.raises(ValueError, match="rho"):
        write(rho=2)
    with pytest.raises(ValueError, match="not at a URL"):
        hurstle.dask.write("store://bucket/out", "fgn", paths=1, seed=1)
    assert not os.listdir()


@each_format
def test_a_failure_leaves_no_part_of_a_shard(form, monkeypatch):
    fill = _job.Job.fill

    def failing(job, first, values):
        if first == 28 and len(values):
            raise MemoryError
        fill(job, first, values)

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(_job.Job, "fill", failing)
        with dask.config.set(scheduler="synchronous"):
            write(form)
    assert not [name for name in files() if "paths-00005" in name]
    assert "paths-00005." + form in write(form)
    assert_complete(form)


@each_format
def test_a_rerun_replaces_a_shard_with_any_damage_to_its_header(form):
    write(form)
    file = FOLDER / f"paths-00003.{form}"
    good = file.read_bytes()
    for start in range(0, 120, 8) if form == "npy" else range(len(good) - 160, len(good), 16):
        file.write_bytes(good[:start] + b"(" * 16 + good[start + 16 :])
        if write(form):
            assert file.read_bytes() == good
        assert_complete(form)


def test_a_parquet_shard_with_other_columns_is_replaced():
    write("parquet")
    file = FOLDER / "paths-00003.parquet"
    pyarrow.parquet.write_table(pyarrow.parquet.read_table(file).drop_columns("eta"), file)
    assert write("parquet") == [file.name]


def test_polars_reads_a_folder_of_parquet():
    need_modules("polars")
    import polars

    write("parquet")
    frame = polars.read_parquet(FOLDER)
    assert frame["path"].to_list() == list(range(3, 50))
    assert_array_equal(frame["values"].to_numpy(), PATHS)


def remove_what_a_shell_lists(folder):
    for file in folder.glob("[!.]*"):
        file.unlink()


@each_format
@pytest.mark.parametrize("clear", [shutil.rmtree, remove_what_a_shell_lists])
@pytest.mark.parametrize("where", ["within a shard", "between shards"])
def test_a_suspended_run_leaves_a_folder_that_was_begun_again(form, clear, where, monkeypatch):
    owner, name = (_job.Job, "fill") if where == "within a shard" else (_shards, "write")
    original = getattr(owner, name)

    def suspended(*arguments):
        if any(FOLDER.glob("paths-*")):
            monkeypatch.setattr(owner, name, original)
            clear(FOLDER)
            write(form)
        original(*arguments)

    monkeypatch.setattr(owner, name, suspended)
    with dask.config.set(scheduler="synchronous"), pytest.raises(ValueError, match="replaced"):
        write(form, seed=7)
    assert_complete(form)


def test_what_killed_workers_left_is_cleared():
    write()
    (FOLDER / ".hurstle-12-000000034-paths-00001.npy.part").touch()
    (FOLDER / ".labels-00001.npy.0123456789abcdef.draft").touch()
    assert write() == []
    assert_complete("npy")


@pytest.fixture
def cluster():
    loopback = dict.fromkeys(("dashboard_address", "worker_dashboard_address"), "127.0.0.1:0")
    sizes = {"n_workers": 2, "threads_per_worker": 1}
    with distributed.LocalCluster(host="127.0.0.1", **sizes, **loopback) as started:
        yield started


def die_at(path, grave):
    """On a worker: the first process to reach this path is killed there, and leaves its id."""
    fill = _job.Job.fill

    def fatal(job, first, values):
        if first == path and len(values) and not grave.exists():
            grave.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        fill(job, first, values)

    _job.Job.fill = fatal
    return os.getpid()


@pytest.mark.parametrize("work", ["npy", "parquet", "array"])
def test_a_cluster_that_loses_a_worker_gives_exactly_the_same(cluster, work, tmp_path):
    with distributed.Client(cluster) as client:
        client.wait_for_workers(2, timeout=600)
        workers = set(client.run(die_at, 28, tmp_path / "grave").values())
        assert len(workers - {os.getpid()}) == 2
        if work == "array":
            lazy = hurstle.dask.simulate("rbergomi", chunk=5, **JOB)
            keywords = {"d": 0.4, "window": 4, "method": "direct"}
            features = hurstle.dask.diff(lazy.rechunk({2: 6}, method="tasks"), **keywords)
            found = client.compute([lazy, features], sync=True)
            assert_array_equal(found[0], PATHS)
            assert_array_equal(found[1], hurstle.diff(PATHS, **keywords))
        else:
            write(work)
            assert_complete(work)
            (FOLDER / f"paths-00007.{work}").unlink()
            assert write(work) == [f"paths-00007.{work}"]
            assert_complete(work)
        assert int((tmp_path / "grave").read_text()) in workers
