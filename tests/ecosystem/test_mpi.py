"""The command under a real mpirun."""

import os
import shutil
import subprocess

import numpy as np
from needs import OPEN_MPI, need

COMMAND = os.path.abspath(os.environ.get("HURSTLE_COMMAND", "build/hurstle"))


def test_two_ranks_give_exactly_the_paths_of_one_process():
    need(shutil.which("mpirun"), "mpirun, which 'make test-ecosystem' installs")
    job = [COMMAND, "simulate", "rbergomi", "hurst=0.05..0.2", "--paths", "103", "--seed", "7"]
    subprocess.run([*job, "-o", "paths.npy", "--labels", "labels.npy"], check=True)
    sharded = ["--shard", "auto", "-o", "paths{shard}.npy", "--labels", "labels{shard}.npy"]
    subprocess.run(["mpirun", "-n", "2", *job, *sharded], check=True, env=os.environ | OPEN_MPI)
    for name in ("paths", "labels"):
        parts = [np.load(f"{name}{rank}.npy") for rank in range(2)]
        assert [len(part) for part in parts] == [51, 52]
        assert np.concatenate(parts).tobytes() == np.load(f"{name}.npy").tobytes()
