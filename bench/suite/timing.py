"""One clock for every contender: check a first run, then take turns and keep the median.

A run is timed on the host's clock from the call until its work is known to be done. Planning,
compiling and the first run are left out.
"""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from suite.checks import Reader, WrongResult
from suite.jobs import Job
from suite.machine import Absent, Machine

ROUNDS = 7
RUNS_IN_TURN = 5
TURN_SECONDS = 0.01
# A contender sits out later rounds once it has three runs and has had its table's time for a cell,
# or has had this many times as long.
MIN_RUNS = 3
PATIENCE = 4


@dataclass(frozen=True)
class Trial:
    """A contender that is ready to run one job."""

    run: Callable[[], object]  # returns when the work is done
    read: Reader
    before: Callable[[], object] | None = None  # not timed; called before each turn
    job: Job | None = None  # what the result is checked as, if not the row's job
    method: str = ""


@dataclass(frozen=True)
class Contender:
    """A column. What `prepare` puts on the stack is released when the row is done."""

    name: str
    key: str  # what --only and --skip call it
    prepare: Callable[[Any, Machine, ExitStack], Trial]
    # The part of a job that one run does, or 0 to leave the row out. The time is scaled up.
    share: Callable[[Any], float] | None = None


@dataclass(frozen=True)
class Timing:
    seconds: float
    error: float | None = None
    share: float = 1.0
    method: str = ""


@dataclass(frozen=True)
class Failure:
    kind: Literal["absent", "wrong", "failed"]
    reason: str


Result = Timing | Failure


class DeviceLost(Exception):
    """A contender's fault has left a device of no use to the others."""


def first_line(error: BaseException) -> str:
    lines = str(error).strip().splitlines()
    return lines[0][:300] if lines else ""


@dataclass
class Runner:
    trial: Trial
    share: float
    error: float | None
    clock: Callable[[], float] = time.perf_counter
    times: list[float] = field(default_factory=list)

    def wants_turn(self, budget: float) -> bool:
        return sum(self.times) < (PATIENCE * budget if len(self.times) < MIN_RUNS else budget)

    def take_turn(self) -> None:
        if self.trial.before:
            self.trial.before()
        deadline = self.clock() + TURN_SECONDS
        for _ in range(RUNS_IN_TURN):
            start = self.clock()
            self.trial.run()
            end = self.clock()
            self.times.append(end - start)
            if end > deadline:
                break

    def timing(self) -> Timing:
        seconds = statistics.median(self.times) / self.share
        return Timing(seconds, self.error, self.share, self.trial.method)


def _qualify(contender: Contender, job: Job, machine: Machine, stack: ExitStack) -> Runner:
    part = job.resized(contender.share(job)) if contender.share else job
    trial = contender.prepare(part, machine, stack)
    if trial.before:
        trial.before()
    trial.run()
    error = (trial.job or part).check(trial.read)
    return Runner(trial, part.count / job.count, error)


def measure(
    machine: Machine,
    announce: Callable[[str], None],
    job: Job,
    contenders: Sequence[Contender],
    budget: float,
) -> dict[str, Result]:
    """Times one row. `announce` hears who is about to run, so that a crash can be blamed."""
    results: dict[str, Result] = {}
    runners: dict[str, Runner] = {}

    @contextmanager
    def attempt(name: str) -> Iterator[None]:
        announce(name)
        try:
            yield
        except Absent as reason:
            results[name] = Failure("absent", first_line(reason))
        except WrongResult as reason:
            results[name] = Failure("wrong", first_line(reason))
        except Exception as error:
            results[name] = Failure("failed", f"{type(error).__name__}: {first_line(error)}")
            if not machine.devices_work():
                raise DeviceLost(first_line(error)) from error

    stacks = {contender.name: ExitStack() for contender in contenders}
    for contender in contenders:
        if contender.share is None or contender.share(job) > 0:
            with attempt(contender.name):
                runners[contender.name] = _qualify(contender, job, machine, stacks[contender.name])
    for _ in range(ROUNDS):
        for name, runner in runners.items():
            if name not in results and runner.wants_turn(budget):
                with attempt(name):
                    runner.take_turn()
    timings = {name: runners.pop(name).timing() for name in list(runners) if name not in results}
    for name, stack in stacks.items():
        with attempt(name):
            stack.close()
    return timings | results
