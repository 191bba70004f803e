"""Running a job under a fault, and what must hold afterwards whatever the fault was."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from commands import prepare

FAULTY = os.environ["HURSTLE_FAULTY_COMMAND"]
TAKES_EVERY_POINT = os.environ.get("HURSTLE_TEST_POINTS") == "every"
OLD = b"precious"

seen_sites = set()


@dataclass
class Outcome:
    status: int
    stdout: bytes
    stderr: str
    files: dict
    held: tuple = ()  # allocations and threads, unless a signal ended it
    sites: tuple = ()


def names_here():
    return {str(path) for path in Path().rglob("*") if path.suffix != ".hst"}


class Sweep:
    """A job, and what it does when nothing fails. `is_cold` empties the cache before each run."""

    def __init__(self, job, is_cold=False):
        if job.needs and os.environ[f"HURSTLE_TEST_{job.needs}"] != "1":
            pytest.skip(f"the command was built without {job.needs}")
        prepare(job)
        self.job = job
        self.is_cold = is_cold
        self.names = names_here() | set(job.outputs.split())
        self.usual = self.run("kill 0")
        assert self.usual.status == job.status, self.usual.stderr
        assert OLD not in self.usual.files.values()
        assert names_here() == self.names

    def run(self, fault, stdout=subprocess.PIPE):
        for name in self.job.outputs.split():
            Path(name).write_bytes(OLD)
        for entry in Path("cache").iterdir() if self.is_cold else ():
            entry.unlink()
        report = Path("report")
        added = {"HURSTLE_TEST_FAULT": fault, "HURSTLE_TEST_REPORT": str(report)}
        result = subprocess.run(
            [FAULTY, *self.job.words.split()],
            env=os.environ | self.job.environment | added,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            timeout=300,
        )
        files = {name: Path(name).read_bytes() for name in self.job.outputs.split()}
        outcome = Outcome(result.returncode, result.stdout, result.stderr.decode(), files)
        if report.exists():
            counts, *outcome.sites = report.read_text().splitlines()
            outcome.held = tuple(map(int, counts.split()))
            report.unlink()
        return outcome

    def faults(self, kind, may_last=True):
        """Each point of the job, once and lasting; or only those that are at a new site, once."""
        takes_all = TAKES_EVERY_POINT and not (self.job.is_slow and kind == "memory")
        takes_all |= self.job.takes_every_point
        for point, site in enumerate(self.run(f"{kind} 0").sites, 1):
            is_new = (kind, site) not in seen_sites or kind != "memory"
            seen_sites.add((kind, site))
            if takes_all or is_new:
                yield f"{kind} {point} once"
            if may_last and (takes_all or kind == "disk"):
                yield f"{kind} {point} lasting"

    def is_whole(self, outcome):
        usual = self.usual
        same_text = self.job.varies or outcome.stdout == usual.stdout
        return same_text and (outcome.status, outcome.files) == (usual.status, usual.files)

    def assert_undamaged(self, outcome, fault):
        for name, content in outcome.files.items():
            assert content in (OLD, self.usual.files[name]), (fault, name)
        assert names_here() == self.names, fault

    def assert_reported(self, outcome, fault, *causes):
        """The job is done as usual, or it fails with a line that names one of the causes."""
        self.assert_undamaged(outcome, fault)
        assert outcome.held, (fault, outcome.status, outcome.stderr)
        if not self.job.environment:  # a GPU keeps its kernels to the end
            assert outcome.held == (0, 0), fault
        if not self.is_whole(outcome):
            last = (outcome.stderr.splitlines() or [""])[-1]
            assert outcome.status in self.job.failures, (fault, outcome.stderr)
            assert last.startswith("hurstle: "), (fault, outcome.stderr)
            assert any(cause in last for cause in causes), (fault, outcome.stderr)
