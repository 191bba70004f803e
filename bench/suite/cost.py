"""The time and the peak memory of a whole command."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

# A child's peak memory starts from its parent's, so a bare interpreter stands between.
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float


def cost_of(command: Sequence[str]) -> Cost:
    """A command that prints its own times is taken at its word."""
    launch = [sys.executable, "-S", "-c", LAUNCHER, *command]
    printed = subprocess.run(launch, check=True, stdout=subprocess.PIPE, text=True).stdout
    numbers = [float(word) for word in printed.split()]
    return replace(Cost(*numbers[-3:]), seconds=numbers[0], cpu_seconds=numbers[1])


def summary(runs: Sequence[Cost]) -> Cost:
    """The least time and the most memory."""
    return Cost(
        min(cost.seconds for cost in runs),
        min(cost.cpu_seconds for cost in runs),
        max(cost.mebibytes for cost in runs),
    )
