"""The PyTorch dataset. Each path is traced to its index in one call of hurstle.simulate."""

import copy
import inspect
import itertools
import multiprocessing

import hurstle
import numpy as np
import pytest
from needs import need, need_modules
from numpy.testing import assert_array_equal

need_modules("torch")

import torch  # noqa: E402
from hurstle.torch import PathDataset  # noqa: E402
from torch.utils.data import DataLoader  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will", "ignore:.*use of fork")

JOB = {"hurst": hurstle.Uniform(0.1, 0.9), "steps": 16, "seed": 3}
PATHS, LABELS = hurstle.simulate("fgn", paths=400, labels=True, dtype="f32", **JOB)
INDEX = {path.tobytes(): index for index, path in enumerate(PATHS)}


def dataset(batch=3, **keywords):
    return PathDataset("fgn", batch=batch, **JOB, **keywords)


def loader(data, workers, context="fork", **keywords):
    keywords |= {"multiprocessing_context": context} if workers else {}
    return DataLoader(data, batch_size=None, num_workers=workers, **keywords)


def indices(batches):
    found = []
    for paths, labels, _ in batches:
        rows = [INDEX[path.tobytes()] for path in paths.numpy()]
        assert_array_equal(labels, LABELS[rows])
        found += rows
    return found


def span(*ends):
    return list(range(*ends))


@pytest.mark.parametrize(
    ("workers", "keywords"),
    [(0, {}), (2, {}), (3, {"persistent_workers": True}), (6, {})],
)
def test_epochs_go_on_where_the_last_ended(workers, keywords):
    batches = loader(dataset(batches=5), workers, **keywords)
    assert len(batches) == 5
    assert [indices(batches) for _ in range(3)] == [span(15), span(15, 30), span(30, 45)]


def test_the_workers_may_change_between_epochs():
    data = dataset(batches=5)
    assert [i for n in (1, 3, 0, 4, 2) for i in indices(loader(data, n))] == span(75)


@pytest.mark.parametrize("keywords", [{}, {"persistent_workers": True}])
def test_a_loop_that_is_left_early_still_counts(keywords):
    batches = loader(dataset(batches=5), 3, **keywords)
    assert indices([next(iter(batches))]) == span(3)
    assert indices(batches) == span(15, 30)


def test_a_copy_counts_its_epochs_too():
    data = dataset(batches=2)
    indices(data)
    batches = loader(copy.deepcopy(data), 2)
    assert indices(batches) + indices(batches) == span(6, 18)
    assert indices(data) == span(6, 12)


def test_forked_workers_run_after_the_parent_has_used_its_threads():
    hurstle.set_threads(4)
    try:
        sizes = {"hurst": 0.3, "steps": 4096, "seed": 1}
        expected = hurstle.simulate("fgn", paths=512, dtype="f32", **sizes)
        data = PathDataset("fgn", batch=128, batches=4, **sizes)
        batches = list(loader(data, 2, worker_init_fn=lambda _: torch.set_num_threads(3)))
    finally:
        hurstle.set_threads(None)
    assert_array_equal(torch.cat([batch.paths for batch in batches]), expected)
    assert batches[0].labels.shape == (128, 0)


def test_an_endless_dataset_starts_afresh_in_each_loop():
    batches = loader(dataset(batch=4), 2)
    assert indices(itertools.islice(batches, 50)) == span(200)
    again = next(iter(batches))
    expected = hurstle.simulate("fgn", paths=4, first_path=2**48, dtype="f32", **JOB)
    assert_array_equal(again.paths, expected)
    assert again.position == 2**48 + 4
    with pytest.raises(TypeError, match="endless"):
        len(batches)


def test_an_endless_dataset_stays_endless_when_resumed_with_another_batch():
    data = dataset(batch=1000)
    position = [next(iter(data)).position for _ in range(9)][-1]
    assert 0 < position - 8 * 2**48 < 2000
    resumed = list(itertools.islice(dataset(batch=1024, position=position), 20))
    assert len(resumed) == 20
    assert 0 <= resumed[0].position - 1024 - position < 1024


@pytest.mark.parametrize("taken", [1, 4, 5, 7])
def test_resuming_gives_the_batches_that_would_have_come(taken):
    # The workers are several batches ahead of the one whose position is saved.
    first = loader(dataset(batches=5), 2)
    before = list(itertools.islice(itertools.chain(first, first), taken))
    torch.save({"position": before[-1].position}, "checkpoint.pt")
    resumed = loader(dataset(batches=5, position=torch.load("checkpoint.pt")["position"]), 3)
    end = 15 * (taken // 5 + 1)
    assert indices(before) + indices(resumed) == span(end)
    assert indices(resumed) == span(end, end + 15)


def test_resuming_with_other_ranks_and_batches_repeats_nothing():
    before = [list(itertools.islice(dataset(shard=(rank, 2)), 3)) for rank in range(2)]
    assert sorted(indices(before[0] + before[1])) == span(18)
    assert before[0][-1].position == before[1][-1].position == 18
    after = [itertools.islice(dataset(5, position=18, shard=(rank, 3)), 2) for rank in range(3)]
    assert sorted(indices(itertools.chain(*after))) == span(30, 60)


def test_the_rank_comes_from_torchruns_environment(monkeypatch):
    data = dataset(batches=2)
    monkeypatch.setenv("WORLD_SIZE", "3")
    monkeypatch.setenv("RANK", "1")
    assert indices(data) == [3, 4, 5, 12, 13, 14]
    monkeypatch.setenv("RANK", "3")
    with pytest.raises(ValueError, match="RANK is '3'"):
        iter(data)


def run_rank(rank, data, store):
    torch.distributed.init_process_group("gloo", f"file://{store}", rank=rank, world_size=2)
    batches = loader(data, 1 + rank, ["spawn", "fork"][rank], persistent_workers=True)
    np.save(f"rank{rank}.npy", indices(batches) + indices(batches))
    torch.distributed.barrier()


def test_ranks_of_a_process_group_share_out_a_dataset_made_before_it(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    data, store = dataset(batch=2, batches=3), tmp_path / "store"
    context = multiprocessing.get_context("spawn")
    ranks = [context.Process(target=run_rank, args=(rank, data, store)) for rank in range(2)]
    for process in ranks:
        process.start()
    for process in ranks:
        process.join()
    assert [process.exitcode for process in ranks] == [0, 0]
    for rank in range(2):
        assert np.load(f"rank{rank}.npy").tolist() == [i for i in span(24) if i // 2 % 2 == rank]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_each_path_has_its_draws_labels(device):
    need(device == "cpu" or torch.cuda.is_available(), "CUDA for PyTorch", "cuda")
    job = {"rho": hurstle.Uniform(-0.9, 0), "v0": np.linspace(0.01, 0.09, 5), "paths_per_draw": 3}
    job |= {"steps": 8, "seed": 1, "dtype": torch.float64}
    paths, draws = hurstle.simulate("heston", paths=12, labels=True, device=device, **job)
    data = PathDataset("heston", batch=4, batches=3, device=torch.device(device), **job)
    batches = list(data)
    assert {batches[0].paths.device.type, batches[0].labels.device.type} == {device}
    assert_array_equal(torch.cat([batch.paths for batch in batches]).cpu(), np.asarray(paths))
    labels = torch.cat([batch.labels for batch in batches]).cpu()
    assert_array_equal(labels, np.asarray(draws).repeat(3, axis=0))
    with pytest.raises(ValueError, match="path 23 needs element 7"):
        iter(data)


@pytest.mark.parametrize(
    ("keywords", "saying"),
    [
        ({"batch": 0}, "batch is 0"),
        ({"batches": 0}, "batches is 0"),
        ({"position": -1}, "position is -1"),
        ({"seed": None}, "seed must be an integer"),
        ({"shard": (2, 2)}, "the rank is 2"),
        ({"hurst": 1.5}, "hurst"),
        ({"hurst": np.full(9, 0.5)}, "give batches"),
        ({"device": "auto"}, "name 'cpu'"),
        ({"paths": 5}, "paths is a keyword of hurstle.simulate"),
    ],
)
def test_bad_keywords_are_refused_before_any_worker_starts(keywords, saying):
    with pytest.raises((TypeError, ValueError), match=saying):
        PathDataset("fgn", **{"batch": 1, "seed": 1} | keywords)


def test_no_keyword_hides_a_models_parameter():
    theirs = {each.name for model in hurstle.models() for each in model.parameters}
    assert not theirs & set(inspect.signature(PathDataset).parameters)


def test_the_indices_never_wrap():
    data = dataset(batch=4, batches=2, position=2**64 - 8)
    assert [batch.position for batch in data] == [2**64 - 4, 2**64]
    with pytest.raises(ValueError, match="last index"):
        iter(data)


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_a_loader_that_reorders_batches_is_refused(context):
    with pytest.raises(ValueError, match="in_order=False"):
        next(iter(loader(dataset(batches=4), 2, context, in_order=False)))
    assert indices(loader(dataset(batches=2), 1, in_order=False)) == span(6)
