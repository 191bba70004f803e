"""A small job for each command and each of its main roads, with the files that it reads."""

import gzip
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

HURSTLE = os.environ["HURSTLE_COMMAND"]
STAND_IN = Path(os.environ["HURSTLE_TEST_STAND_IN"])

STAGE = """#include <hurstle/stage.h>
HST_STAGE void copy(int n, const {0} in[n][2], {0} out[n][2])
{{ HST_PARALLEL for (int i = 0; i < n; i++) out[i][0] = in[{1}][1]; }}
"""
MODEL = """#include <hurstle/stage.h>
HST_MODEL void walk(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt, hst_real size)
{ x[0] += size * dw[0]; }
"""
# A header only carries the compiler's output, so that may be anything.
QUICK_COMPILER = '#!/bin/sh\nfor output; do :; done\necho code > "$output"\n'


@dataclass
class Job:
    words: str
    outputs: str = ""  # the files that it writes
    status: int = 0
    failures: tuple = (1,)  # the statuses that it may fail with
    environment: dict = field(default_factory=dict)
    before: str = ""  # a command that makes what it reads
    needs: str = ""  # a library that the command may be built without
    is_slow: bool = False  # it runs another program, whatever the cache holds
    varies: bool = False  # its standard output is not the same each time
    takes_every_point: bool = False  # always: one site serves each trial of a delimiter


ON_STAND_IN = {
    "LD_LIBRARY_PATH": str(STAND_IN.parent),
    "HURSTLE_NVRTC": str(STAND_IN),
    "OCL_ICD_VENDORS": "no-such-folder",
    "OCL_ICD_FILENAMES": "",
}
SIMULATE = "simulate heston v0=0.01..0.04 --steps 8 --paths 3 --seed 1"
FITTED = "diff prices.csv --d 0.4 --window 9 --log --save-fit fit.json -o features.csv"

JOBS = {
    "simulate": Job(
        f"{SIMULATE} -o o.npy --labels l.csv --plot p.svg --shard 0/2", "o.npy l.csv p.svg"
    ),
    "simulate_csv": Job("simulate fgn hurst=@h.npy --paths 2 --steps 512 --seed 1"),
    "simulate_own": Job("simulate model.c size=2 --at 0.5,1 --seed 1 -o o.csv", "o.csv"),
    "diff_csv": Job("diff prices.csv --d 0.4 --window 9 --log --plot p.svg", "p.svg"),
    "diff_long_csv": Job(
        "diff long.csv --d 0.4 --window 3 --by name -o o.npy", "o.npy", takes_every_point=True
    ),
    "diff_stacked": Job("diff grid.csv --d 1 --stack -o o.csv", "o.csv"),
    "diff_gzip": Job("diff prices.csv.gz --d 1 --column a -o o.csv", "o.csv", needs="GZIP"),
    "diff_npy": Job("diff rows.npy --d 0.4 --window 9 --missing skip -o o.npy", "o.npy"),
    "diff_fortran": Job("diff columns.npy --d 0.4 --expanding --format npy"),
    "diff_auto": Job(
        "diff prices.csv --d auto --fit-until 75 --column a --save-fit f.json -o o.csv",
        "f.json o.csv",
    ),
    "diff_inverse": Job(
        "diff features.csv --fit fit.json --inverse --history prices.csv -o o.csv",
        "o.csv",
        before=FITTED,
    ),
    "estimate": Job("estimate prices.csv --increments --plot p.svg", "p.svg"),
    "unitroot": Job("unitroot rows.npy --json"),
    "compile": Job("compile safe.c --emit opencl --depfile d.mk -o o.cl", "d.mk o.cl"),
    "compile_header": Job(
        "compile safe.c --emit header -o o.h",
        "o.h",
        environment={"HURSTLE_CC": "./quick-cc", **ON_STAND_IN},
        is_slow=True,
    ),
    "run": Job("run safe.c copy,copy in=@pairs.npy --out out=o.npy", "o.npy"),
    "run_png": Job(
        "run safe.c copy in=@picture.png --out out=o.png",
        "o.png",
        before="run safe.c copy in=@pairs.npy --out out=picture.png",
        needs="PNG",
    ),
    "verify": Job("verify unsafe.c --json --test-out t.c", "t.c", status=1, failures=(1, 3)),
    "verify_certificate": Job(
        "verify safe.c --certificate .", "copy.smt2", failures=(3,), is_slow=True
    ),
    "models": Job("models heston --json"),
    "devices": Job("devices --json", environment=ON_STAND_IN, varies=True),
    "cache": Job("cache"),
}


def write_inputs():
    walks = np.exp(np.random.default_rng(1).normal(size=(2, 80)).cumsum(axis=1) / 50)
    days = np.datetime64("2020-01-01") + np.arange(80)
    rows = [f"{day},{a:.4f},{b:.4f}\n" for day, a, b in zip(days, *walks, strict=True)]
    Path("prices.csv").write_text("date,a,b\n" + "".join(rows))
    Path("grid.csv").write_text("year,Q1,Q2\n2001,1,2\n2002,4,8\n")
    Path("prices.csv.gz").write_bytes(gzip.compress(Path("prices.csv").read_bytes()))
    rows = [f"{day};{name};{i},5\n" for i, day in enumerate(days[7::-1]) for name in "xé"]
    Path("long.csv").write_text("date;name;close\n" + "".join(rows), encoding="utf-16")
    np.save("rows.npy", walks)
    np.save("columns.npy", np.asfortranarray(walks))
    np.save("h.npy", [0.2, 0.7])
    np.save("pairs.npy", np.arange(8, dtype=np.uint8).reshape(4, 2))
    Path("safe.c").write_text(STAGE.format("uint8_t", "i"))
    Path("unsafe.c").write_text(STAGE.format("uint8_t", "i + 1"))
    Path("model.c").write_text(MODEL)
    Path("quick-cc").write_text(QUICK_COMPILER)
    Path("quick-cc").chmod(0o700)


def prepare(job):
    write_inputs()
    if job.before:
        subprocess.run([HURSTLE, *job.before.split()], check=True)
