"""A standardised mix of 16 bits through PyTorch's dataset, Dask's arrays and shards."""

import json
import pickle
from pathlib import Path

import hurstle
import numpy as np
import pytest
from needs import need_modules
from numpy.testing import assert_array_equal

need_modules("torch", "dask", "pyarrow")

import hurstle.dask  # noqa: E402
import pyarrow.parquet  # noqa: E402
import torch  # noqa: E402
from hurstle.torch import PathDataset  # noqa: E402

MODELS = {
    "fgn": {"hurst": hurstle.Choice([0.2, 0.7])},
    "ar": {"ar": [0.1, hurstle.Uniform(0, 0.5)]},
}
MIX = hurstle.Mix(MODELS, [1, 2])
NAMES = ["model", "hurst", "ar[1]"]
JOB = {"steps": 16, "seed": 3, "standardize": True}
WIDE, LABELS = hurstle.simulate(MIX, paths=30, labels=True, dtype="f32", **JOB)
each_type = pytest.mark.parametrize("dtype", ["f16", "bf16"])


def paths_of(dtype):
    return hurstle.simulate(MIX, paths=30, dtype=dtype, **JOB)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_dataset_gives_what_pytorch_would_round_to(dtype):
    dataset = pickle.loads(pickle.dumps(PathDataset(MIX, batch=10, batches=3, dtype=dtype, **JOB)))
    paths, labels, _ = zip(*dataset, strict=True)
    assert list(dataset.label_names) == NAMES
    assert paths[0].dtype == dtype
    assert torch.equal(torch.cat(paths), torch.from_numpy(WIDE).to(dtype))
    assert_array_equal(torch.cat(labels).numpy(), LABELS, strict=True)


@each_type
def test_dask_names_the_labels(dtype):
    paths, labels = hurstle.dask.simulate(
        MIX, paths=30, chunk=7, dtype=dtype, labels="named", **JOB
    )
    assert_array_equal(paths.compute(), paths_of(dtype), strict=True)
    assert list(labels) == NAMES
    assert_array_equal(np.transpose([x.compute() for x in labels.values()]), LABELS, strict=True)


def write(model=MIX, **changes):
    return hurstle.dask.write("out", model, paths=30, chunk=20, **JOB | changes)


@each_type
def test_shards_are_finished_only_with_the_same_settings(dtype):
    files = write(dtype=dtype)
    assert_array_equal(np.concatenate([np.load(x) for x in files]), paths_of(dtype), strict=True)
    assert_array_equal(np.load("out/labels-00001.npy"), LABELS[20:], strict=True)
    manifest = json.loads(Path("out/_manifest.json").read_text())
    assert (manifest["version"], manifest["dtype"], manifest["labels"]) == (2, dtype, NAMES)
    files[1].unlink()
    assert write(dtype=dtype) == files[1:]
    with pytest.raises(ValueError, match="standardize is True there"):
        write(dtype=dtype, standardize=False)
    with pytest.raises(ValueError, match="model is"):
        write(hurstle.Mix(MODELS, [1, 3]), dtype=dtype)


def test_parquet_takes_f16_and_not_bf16():
    with pytest.raises(ValueError, match="Parquet has no bf16"):
        write(dtype="bf16", format="parquet")
    table = pyarrow.parquet.read_table(write(dtype="f16", format="parquet")[0])
    assert table.column_names == ["path", *NAMES, "values"]
    values = table["values"].combine_chunks().flatten().to_numpy()
    assert_array_equal(values, paths_of("f16")[:20].ravel(), strict=True)
