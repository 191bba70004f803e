"""Runs the sweep's cases until they or the time are used up."""

import argparse
import re
import time
from collections.abc import Sequence
from functools import partial

from suite import report
from suite.sweep import cases, ranking
from suite.tables import Results
from suite.timing import Failure, Result
from suite.worker import Worker, WorkerLost

# A way is timed for about this part of its case's share of the time, which also has to pay for
# the other ways, the data and the checks.
WAYS_SHARE = 1 / 20
MAX_WAY_SECONDS = 0.1


def run(
    options: argparse.Namespace, worker: Worker, gpus: Sequence[str]
) -> tuple[dict[str, Results], bool]:
    """Prints the tables. Gives the cases with failures, and whether any is more than an absence."""
    draws = [
        draw
        for draw in cases.draws(["cpu", *gpus], options.seed, options.scale)
        if re.search(options.match, f"{draw.name}, {draw.size}, {draw.kind}")
    ]
    seconds = min(MAX_WAY_SECONDS, WAYS_SHARE * options.seconds / max(1, len(draws)))
    deadline = time.perf_counter() + options.seconds
    results: dict[cases.Draw, dict[str, Result]] = {}
    for draw in draws:
        if time.perf_counter() > deadline:
            break
        task = partial(cases.measure, draw, options.threads, seconds, options.cpu_time)
        try:
            results[draw] = worker.request(task)
        except WorkerLost as reason:
            results[draw] = {"The case": Failure("failed", str(reason))}
    ranking.show(results, options.lines)
    report.say(
        f"\nIt reached {len(results):,} of {len(draws):,} cases. `--seed {options.seed}` draws the "
        "same sizes again. A copy is of as many bytes as the input or the result, and for the "
        "command it is `cp`, which its rival is charged for too."
    )
    cells = (cell for each in results.values() for cell in each.values())
    failed = any(isinstance(cell, Failure) and cell.kind != "absent" for cell in cells)
    return ranking.failures(results), failed
