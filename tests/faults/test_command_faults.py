"""Each command under each fault: a clear error, no leak, and every file either old or whole."""

import os
import signal
from pathlib import Path

import pytest
from commands import JOBS, ON_STAND_IN, SIMULATE, Job
from sweeping import OLD, TAKES_EVERY_POINT, Sweep

each_job = pytest.mark.parametrize("name", JOBS)
# These go on to build and store code, which is slow enough for one to stand for them all.
COLD = ["run", "simulate_own", "verify"] if TAKES_EVERY_POINT else []
each_writer = pytest.mark.parametrize(
    ("name", "is_cold"),
    [(name, False) for name in JOBS if JOBS[name].outputs] + [(name, True) for name in COLD],
)


@each_job
def test_without_memory_threads_or_a_reader(name):
    sweep = Sweep(JOBS[name])
    for kind in ("memory", "thread"):
        for fault in sweep.faults(kind):
            print(fault)
            sweep.assert_reported(sweep.run(fault), fault, kind)
    if not sweep.usual.stdout:
        return
    with open("/dev/full", "wb") as full:
        outcome = sweep.run("kill 0", stdout=full)
    assert outcome.status in sweep.job.failures
    assert "standard output: No space left on device" in outcome.stderr
    sweep.assert_undamaged(outcome, "a full standard output")
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as closed:
        outcome = sweep.run("kill 0", stdout=closed)
    assert outcome.status == -signal.SIGPIPE
    assert sweep.usual.stderr.startswith(outcome.stderr)
    sweep.assert_undamaged(outcome, "a closed pipe")


@each_writer
def test_at_each_step_of_writing(name, is_cold):
    sweep = Sweep(JOBS[name], is_cold)
    kept_old = set()
    for fault in sweep.faults("disk"):
        print(fault)
        outcome = sweep.run(fault)
        sweep.assert_reported(outcome, fault, "No space left on device")
        kept_old |= {name for name, content in outcome.files.items() if content == OLD}
    assert kept_old == set(sweep.usual.files)
    for fault in sweep.faults("interrupt", may_last=False):
        print(fault)
        outcome = sweep.run(fault)
        assert outcome.status == -signal.SIGINT, fault
        sweep.assert_undamaged(outcome, fault)
    for fault in sweep.faults("kill", may_last=False):
        print(fault)
        outcome = sweep.run(fault)
        assert outcome.status == -signal.SIGKILL, fault
        remove_what_a_kill_may_leave()
        sweep.assert_undamaged(outcome, fault)
    assert sweep.is_whole(sweep.run("kill 0"))


def remove_what_a_kill_may_leave():
    for pattern in ("**/.hurstle-*.part", "temporary/*/*"):
        for path in Path().glob(pattern):
            path.unlink()
    for path in Path("temporary").iterdir():
        path.rmdir()


def test_each_call_that_starts_a_driver_and_runs_a_job():
    job = Job(f"{SIMULATE} --device cuda -o o.npy", "o.npy", environment=ON_STAND_IN)
    sweep = Sweep(job, is_cold=True)
    failures = 0
    for fault in sweep.faults("driver", may_last=False):
        print(fault)
        outcome = sweep.run(fault)
        sweep.assert_reported(outcome, fault, " failed with ", "NVRTC", "it left no log")
        failures += outcome.status != 0
    assert failures > 0
