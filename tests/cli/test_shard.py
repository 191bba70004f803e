"""hurstle simulate --shard auto, in the environments that launchers make, and shards' names."""

import os

import numpy as np
import pytest
from command import array_from, refused, run

JOB = "simulate fbm hurst=0.1..0.4 --steps 16 --paths 23 --seed 5"
OPEN_MPI = ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")
MPICH = ("PMI_RANK", "PMI_SIZE")
SLURM = ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")


def launched(launcher=(), *numbers, **more):
    own = {k: v for k, v in os.environ.items() if not k.startswith(("OMPI_", "PMI_", "SLURM_"))}
    return own | dict(zip(launcher, map(str, numbers), strict=True)) | more


@pytest.mark.parametrize("launcher", [OPEN_MPI, MPICH, SLURM])
def test_the_ranks_files_in_order_of_name_make_up_the_whole_job(launcher, tmp_path):
    for rank in range(11):
        words = "--shard auto -o p{shard}.npy --labels l{shard}.npy"
        run(JOB, words, env=launched(launcher, rank, 11), cwd=tmp_path)
    paths, labels = (sorted(tmp_path.glob(pattern)) for pattern in ("p*", "l*"))
    assert [file.name for file in paths] == [f"p{rank:02}.npy" for rank in range(11)]
    whole = array_from(JOB, "--labels all.npy", cwd=tmp_path)
    assert np.array_equal(np.concatenate([np.load(file) for file in paths]), whole)
    all_labels = np.load(tmp_path / "all.npy")
    assert np.array_equal(np.concatenate([np.load(file) for file in labels]), all_labels)


def test_mpirun_inside_a_slurm_job_counts_its_own_ranks(tmp_path):
    environment = launched(OPEN_MPI, 3, 4, SLURM_PROCID="0", SLURM_STEP_NUM_TASKS="2")
    run(JOB, "--shard auto -o {shard}.npy", env=environment, cwd=tmp_path)
    assert np.array_equal(np.load(tmp_path / "3.npy"), array_from(JOB, "--shard 3/4"))


def test_a_rank_without_paths_writes_an_empty_file(tmp_path):
    run(JOB, "--shard auto -o {shard}.npy", env=launched(MPICH, 0, 100), cwd=tmp_path)
    assert np.load(tmp_path / "00.npy").shape == (0, 17)


def test_every_mark_in_a_name_is_filled(tmp_path):
    (tmp_path / "007").mkdir()
    run(JOB, "--shard 7/101 -o {shard}/{shard}{shard}.npy --plot {shard}.svg", cwd=tmp_path)
    assert (tmp_path / "007" / "007007.npy").exists()
    assert (tmp_path / "007.svg").exists()


@pytest.mark.parametrize(
    ("environment", "words", "saying"),
    [
        (launched(), "--seed 1 -o {shard}.npy", "finds no rank"),
        # A batch script is one process, whatever the tasks that it asked for.
        (launched(SLURM_PROCID="0", SLURM_NTASKS="8"), "--seed 1 -o {shard}.npy", "srun"),
        (launched(SLURM_ARRAY_TASK_ID="3"), "--seed 1 -o {shard}.npy", "$SLURM_ARRAY_TASK_ID/N"),
        (launched(MPICH, 2, 2), "--seed 1 -o {shard}.npy", "PMI_RANK='2'"),
        (launched(SLURM, "", 2), "--seed 1 -o {shard}.npy", "SLURM_PROCID=''"),
        (launched(OPEN_MPI, 0, 2), "-o {shard}.npy", "needs --seed"),
        (launched(OPEN_MPI, 0, 2), "--seed 1", "give -o a name with {shard}"),
        (launched(OPEN_MPI, 0, 1), "--seed 1 -o all.npy", "give -o a name"),
        (launched(OPEN_MPI, 0, 2), "--seed 1 -o {shard}.npy --labels l.npy", "give --labels"),
        (launched(OPEN_MPI, 0, 2), "--seed 1 -o {shard}.npy --plot p.svg", "give --plot"),
        (launched(OPEN_MPI, 0, 2), "--seed 1 -o {shard}.npy --labels {shard}.npy", "both write"),
    ],
)
def test_what_would_lose_or_mix_paths_is_refused(environment, words, saying, tmp_path):
    job = "simulate fgn hurst=0.1..0.4 --paths 4 --shard auto"
    refused(job, words, saying=saying, env=environment, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_mark_needs_a_shard(tmp_path):
    refused(JOB, "-o {shard}.npy", saying="no --shard", cwd=tmp_path)
