"""The shards, datasets and positions that each release stored still go on. See docs/stored.md."""

import json
import pickle
import shutil
from pathlib import Path

import hurstle
import numpy as np
import pytest
from needs import need_modules
from numpy.testing import assert_allclose, assert_array_equal

need_modules("dask", "pyarrow", "torch")

import hurstle.dask  # noqa: E402
import pyarrow.parquet  # noqa: E402
from hurstle.torch import PathDataset  # noqa: E402

STORED = Path(__file__).resolve().parents[1] / "stored"
OWN_MODEL = (STORED / "programs" / "own.c").read_text()
OWN_JOB = {"steps": 8, "seed": 1, "sigma": np.linspace(1, 2, 12), "x0": hurstle.Uniform(0, 1)}
ROUGH_JOB = {"hurst": hurstle.Uniform(0.05, 0.45), "xi0": {0: 0.04, 1: 0.05}, "steps": 8}
ROUGH_JOB |= {"at": [0.5, 1], "antithetic": True, "dtype": "f32", "seed": 2**64 - 1}
ROUGH_JOB |= {"first_path": 2**32 - 2, "paths": 4, "chunk": 2, "format": "parquet"}
MANIFEST = Path("shards/_manifest.json")


@pytest.fixture(params=sorted((STORED / "samples").iterdir()), ids=lambda folder: folder.name)
def stored(request):
    return request.param


def finish_own(**changes):
    return hurstle.dask.write("shards", OWN_MODEL, **OWN_JOB, paths=5, chunk=2, **changes)


def finish_rough(**changes):
    return hurstle.dask.write("shards", "rbergomi", **ROUGH_JOB | changes)


def change_manifest(change):
    table = MANIFEST.with_suffix(".parquet")
    schema = pyarrow.parquet.read_schema(table) if table.exists() else None
    manifest = json.loads(schema.metadata[b"hurstle"] if schema else MANIFEST.read_text())
    change(manifest)
    if schema:
        changed = schema.with_metadata({"hurstle": json.dumps(manifest)})
        pyarrow.parquet.write_table(changed.empty_table(), table)
    else:
        MANIFEST.write_text(json.dumps(manifest))


def test_a_folder_of_npy_is_finished(stored):
    shutil.copytree(stored / "shards_own", "shards", ignore=lambda *_: ["paths-00001.npy"])
    assert finish_own(hurst=0.3) == [Path("shards/paths-00001.npy")]
    for name in ("paths-00001.npy", "labels-00001.npy"):
        first = np.load(stored / "shards_own" / name)
        assert_allclose(np.load(f"shards/{name}"), first, rtol=0, atol=1e-10, strict=True)
    assert MANIFEST.read_bytes() == (stored / "shards_own" / MANIFEST.name).read_bytes()


def test_a_folder_of_parquet_is_finished(stored):
    shutil.copytree(stored / "shards_parquet", "shards", ignore=lambda *_: ["paths-00001.parquet"])
    assert finish_rough() == [Path("shards/paths-00001.parquet")]
    now, then = map(pyarrow.parquet.read_table, ("shards", stored / "shards_parquet"))
    assert now.drop_columns("values") == then.drop_columns("values")
    assert now.schema == then.schema
    assert_allclose(now["values"].to_pylist(), then["values"].to_pylist(), rtol=2e-4)


def test_a_parameter_that_is_left_out_of_a_rerun_is_a_difference(stored):
    shutil.copytree(stored / "shards_own", "shards")
    with pytest.raises(ValueError, match=r"hurst is 0\.3 there and None here"):
        finish_own()


def test_a_parameter_that_is_newer_than_the_manifest_had_its_default(stored):
    shutil.copytree(stored / "shards_parquet", "shards")
    change_manifest(lambda manifest: manifest["parameters"].pop("mu"))
    assert finish_rough() == []
    with pytest.raises(ValueError, match=r"mu is 0\.0 there and 0\.1 here"):
        finish_rough(mu=0.1)


@pytest.mark.parametrize(
    ("member", "saying"),
    [
        ("version", "version 99, and this release reads 2; upgrade hurstle"),
        ("stream_version", "stream_version is 99 there and 1 here"),
    ],
)
def test_a_later_manifest_is_refused(stored, member, saying):
    shutil.copytree(stored / "shards_parquet", "shards", ignore=lambda *_: ["paths-00001.parquet"])
    change_manifest(lambda manifest: manifest.update({member: 99}))
    with pytest.raises(ValueError, match=saying):
        finish_rough()
    assert not Path("shards/paths-00001.parquet").exists()


def test_a_folder_of_a_corrected_model_is_not_finished():
    job = {"steps": 4, "seed": 1, "paths": 4, "chunk": 2}
    hurstle.dask.write("shards", "sabr", **job)
    assert json.loads(MANIFEST.read_text())["revision"] == hurstle.models("sabr").revision == 2
    change_manifest(lambda manifest: manifest.pop("revision"))
    Path("shards/paths-00001.npy").unlink()
    with pytest.raises(ValueError, match=r"revision 1 of its model, .* makes revision 2"):
        hurstle.dask.write("shards", "sabr", **job)
    assert sorted(file.name for file in MANIFEST.parent.iterdir()) == [
        MANIFEST.name,
        "paths-00000.npy",
    ]


def test_a_folder_from_before_the_check_of_rough_grids_is_finished_as_plain():
    job = {"hurst": 0.1, "scheme": "plain", "steps": 4, "seed": 1, "paths": 4, "chunk": 2}
    hurstle.dask.write("shards", "fcir", **job)
    change_manifest(
        lambda manifest: (manifest.pop("revision"), manifest["parameters"].pop("scheme"))
    )
    Path("shards/paths-00001.npy").unlink()
    assert hurstle.dask.write("shards", "fcir", **job) == [Path("shards/paths-00001.npy")]


def test_a_pickled_dataset_goes_on(stored):
    dataset = pickle.loads((stored / "dataset.pickle").read_bytes())
    batches = [*dataset, *dataset]
    assert [batch.position for batch in batches] == [6, 9, 12]
    job = {"first_path": 3, "paths": 9, "dtype": "f32", "device": "cpu"}
    expected = hurstle.simulate(OWN_MODEL, **OWN_JOB, **job)
    assert_array_equal(np.concatenate([batch.paths for batch in batches]), expected)
    with pytest.raises(ValueError, match=r"pickled in format 99, .* upgrade hurstle"):
        dataset.__setstate__(dataset.__getstate__() | {"_hurstle_format": 99})


def test_a_datasets_pickle_names_no_private_class():
    dataset = PathDataset(OWN_MODEL, **OWN_JOB, at=[0.5, 1], batch=3, batches=2)
    pickled = pickle.dumps(dataset)
    assert b"hurstle._" not in pickled
    assert_array_equal(next(iter(pickle.loads(pickled))).paths, next(iter(dataset)).paths)


@pytest.mark.parametrize(
    ("position", "batches", "firsts"),
    [
        # The first paths of rank 1 of 2, in the loop that goes on and in the one after it.
        (40, 10, (44, 84)),
        (41, 10, (52, 84)),
        (2**48 + 2**32, None, (2**48 + 2**32 + 4, 2**49 + 4)),
    ],
)
def test_a_position_means_what_it_meant(position, batches, firsts):
    job = {"steps": 8, "seed": 1, "dtype": "f32"}
    dataset = PathDataset("fgn", **job, batch=4, batches=batches, shard=(1, 2), position=position)
    for first in firsts:
        expected = hurstle.simulate("fgn", **job, first_path=first, paths=4, device="cpu")
        assert_array_equal(next(iter(dataset)).paths, expected)
