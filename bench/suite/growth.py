"""How the command's time and memory grow from a usual job to one ten times its size."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from suite import report
from suite.cost import Cost, cost_of, summary

RUNS = 3
SMALLEST = 200
STAGE = """#include <hurstle/stage.h>
HST_STAGE void square(int n, const double in[n], double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        out[i] = in[i] * in[i];
}
"""
# Results are thrown away, and the notices go to the file that is named first.
QUIETLY = ["/bin/sh", "-c", 'exec "$@" >/dev/null 2>"$0"']


class JobFailed(Exception):
    pass


@dataclass(frozen=True)
class Work:
    name: str
    size: int
    words: str  # {n} is the size. {prices} and {noise} are files of that many series or values
    length: int | None = None  # of each series, where the size counts series


WORKS = (
    Work("fBm, paths of 1,024 steps", 20_000, "simulate fbm --paths {n} --seed 1 --format npy"),
    Work("fBm, steps of one path", 1_000_000, "simulate fbm --steps {n} --seed 1 --format npy"),
    Work("`heston`, paths", 10_000, "simulate heston --paths {n} --seed 1 --format npy"),
    Work("`rbergomi`, steps", 200_000, "simulate rbergomi --steps {n} --seed 1 --format npy"),
    Work("`diff`, values", 10_000_000, "diff {prices} --d 0.4 --format npy"),
    Work("`diff`, series of 50", 200_000, "diff {prices} --d 0.4 --window 9 --format npy", 50),
    Work("`diff --expanding`, values", 1_000_000, "diff {prices} --d 0.4 --expanding --format npy"),
    Work("Its inverse", 200_000, "diff {noise} --d 0.4 --expanding --inverse --format npy"),
    Work("`diff --d auto`, series of 2,500", 100, "diff {prices} --d auto --format npy", 2500),
    Work("`estimate`, series of 1,024", 2000, "estimate {noise}", 1024),
    Work("`estimate`, values", 200_000, "estimate {noise}"),
    Work("`unitroot`, values", 200_000, "unitroot {prices}"),
    Work("`run`, values", 10_000_000, "run {stage} square in=@{noise} --out out=-"),
)


def _measure(build: Path, work: Work, size: int) -> Cost:
    with tempfile.TemporaryDirectory(dir=build) as folder:
        files = {name: Path(folder, f"{name}.npy") for name in ("noise", "prices")}
        for name, path in files.items():
            if f"{{{name}}}" in work.words:
                shape = (size, work.length) if work.length else (size,)
                noise = np.random.default_rng(1).normal(0, 1e-3, shape)
                np.save(path, noise if name == "noise" else 100 + noise.cumsum(axis=-1))
        stage = Path(folder, "square.c")
        stage.write_text(STAGE)
        words = [word.format(n=size, stage=stage, **files) for word in work.words.split()]
        notices = Path(folder, "notices.txt")
        command = [str(build / "hurstle"), *words, "--device", "cpu", "--threads", "1"]
        try:
            return summary([cost_of([*QUIETLY, str(notices), *command]) for _ in range(RUNS)])
        except subprocess.CalledProcessError:
            raise JobFailed(notices.read_text().strip().rpartition("\n")[2]) from None


def run(build: Path, scale: float, left_out: list[str]) -> bool:
    """Prints the table. Gives whether something went wrong."""
    report.say("\n## Ten times the job, from the command on one thread\n")
    report.say("| Work | Size | CPU time, s | MiB | Time at ten times | Memory at ten times |")
    report.say("|" + " --- |" * 6)
    for work in WORKS:
        size = max(1 if work.length else SMALLEST, round(work.size * scale))
        try:
            usual, large = (_measure(build, work, count) for count in (size, 10 * size))
        except JobFailed as fault:
            left_out.append(f"The table of growth, from {work.name} on: {fault}")
            return True
        cells = [
            f"{work.name} | {size:,} | {report.figure(usual.cpu_seconds)} | {usual.mebibytes:,.0f}",
            f"{large.cpu_seconds / usual.cpu_seconds:.1f}x",
            f"{large.mebibytes / usual.mebibytes:.1f}x",
        ]
        report.say(f"| {' | '.join(cells)} |")
    return False
