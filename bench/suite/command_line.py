"""Reads the options, and runs and prints the tables that they pick."""

import argparse
import importlib
import math
import os
import random
import re
import shlex
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from suite import bars, csv_files, growth, report
from suite.machine import Description, Machine
from suite.tables import Results, Table, all_tables
from suite.timing import Failure, Result
from suite.worker import ROW_SECONDS, Worker, WorkerLost

RUNTIME = "runtime"
STAGES = "stages"
STAGES_SECONDS = 600
CSV_FILES = "csv-files"
GROWTH = "growth"
SWEEP = "sweep"
# Each is a program that prints its own tables, and takes BUILD_FOLDER SCALE [OPENCL_DEVICE].
SECTIONS = {
    path.stem.replace("_", "-"): path
    for path in sorted(Path(__file__).with_name("sections").glob("[a-z]*.py"))
}
SECTION_SECONDS = 1200
PACKAGE = "python/hurstle/_core.abi3.so"
# A contender that takes the worker down this often leaves the rest of its table.
MAX_CRASHES = 2

TABLE_KEYS = [table.key for table in all_tables(1, 1)]
TABLE_KEYS += [CSV_FILES, GROWTH, RUNTIME, STAGES, *SECTIONS, SWEEP]
CONTENDER_KEYS = sorted({each.key for table in all_tables(1, 1) for each in table.contenders})


def _matches(key: str, words: Collection[str]) -> bool:
    """`gpu`, `fgn` and `gpu-fgn` all match gpu-fgn-f32."""
    return any(f"-{word}-" in f"-{key}-" for word in words)


def picked(key: str, keys: Sequence[str], only: Collection[str], skip: Collection[str]) -> bool:
    """Tables and contenders are picked apart: with no word for any of `keys`, all are."""
    if _matches(key, skip):
        return False
    return _matches(key, only) or not any(_matches(other, only) for other in keys)


def _words(text: str) -> list[str]:
    words = text.split(",")
    for word in words:
        if not any(_matches(key, [word]) for key in TABLE_KEYS + CONTENDER_KEYS):
            raise argparse.ArgumentTypeError(f"no table or contender is called {word!r}")
    return words


def _scale(text: str) -> float:
    scale = float(text)
    if not (math.isfinite(scale) and 0 < scale <= 1):
        raise argparse.ArgumentTypeError(f"{text} is not above 0 and at most 1")
    return scale


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from None


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="run.py",
        description="Times hurstle beside the hardware's ceilings and its rivals, and prints "
        "Markdown. The exit status is 1 if hurstle fails or gives a wrong result.",
        epilog=f"Tables: {', '.join(TABLE_KEYS)}. Contenders: {', '.join(CONTENDER_KEYS)}. "
        "A part of a name picks all that have it: --only gpu-fgn,ours",
    )
    build = Path(__file__).resolve().parents[2] / "build"
    add = parser.add_argument
    add("--build", type=Path, default=build, metavar="DIR", help="the build folder")
    for name, verb in (("--only", "run only"), ("--skip", "leave out")):
        help_text = f"{verb} these tables or contenders, with commas between"
        add(name, type=_words, action="extend", default=[], metavar="NAMES", help=help_text)
    add("--scale", type=_scale, default=1.0, metavar="X", help="shrink every job, to try things")
    add("--opencl", metavar="DEVICE", help="such as opencl:1; by default the first OpenCL GPU")
    add = parser.add_argument_group("the sweep of every feature").add_argument
    add("--seconds", type=float, default=600, metavar="S", help="start no case after so long (600)")
    match = "only the cases whose 'feature, size, device' holds this, such as 'diff.*large, cpu'"
    add("--match", type=_pattern, default="", metavar="REGEX", help=match)
    add("--seed", type=int, default=random.randrange(10**6), metavar="N", help="draws the sizes")
    lines = "the worst line of so many features (40); 0 is every line"
    add("--lines", type=int, default=40, metavar="N", help=lines)
    add("--threads", type=int, default=0, metavar="K", help="hurstle's on the CPU (every core)")
    add("--cpu-time", action="store_true", help="in place of the wall's, for a busy machine's CPU")
    options = parser.parse_args(arguments)
    options.build = options.build.resolve()
    if not (options.build / "libhurstle.so").exists():
        parser.error(f"{options.build} has no libhurstle.so: run `make bench`, or pass --build")
    return options


def _chosen_tables(options: argparse.Namespace, cores: int) -> list[Table]:
    chosen = []
    for table in all_tables(options.scale, cores):
        contenders = [
            contender
            for contender in table.contenders
            if picked(contender.key, CONTENDER_KEYS, options.only, options.skip)
        ]
        if contenders and table.rows and picked(table.key, TABLE_KEYS, options.only, options.skip):
            chosen.append(replace(table, contenders=contenders))
    return chosen


def _run_table(table: Table, worker: Worker) -> Results:
    results: Results = {}
    crashes: Counter[str] = Counter()
    started = time.perf_counter()
    report.start(table)
    for label, job in table.rows.items():
        dropped: dict[str, Result] = {
            name: Failure("failed", f"left out after {count} crashes")
            for name, count in crashes.items()
            if count >= MAX_CRASHES
        }
        contenders = [each for each in table.contenders if each.name not in dropped]
        cells, fatal = worker.measure(job, contenders, table.cell_seconds)
        crashes.update(fatal)
        results[label] = cells | dropped
        report.row(table, label, results[label])
    report.footnotes(table, results)
    print(f"<!-- {table.key} took {time.perf_counter() - started:.1f} s -->", file=sys.stderr)
    return results


def _ours_failed(table: Table, results: Results) -> bool:
    names = [each.name for each in table.contenders if _matches(each.key, ["ours"])]
    ours = (cells.get(name) for cells in results.values() for name in names)
    return any(isinstance(result, Failure) and result.kind != "absent" for result in ours)


def _run_program(key: str, command: Sequence[str], seconds: float, left_out: list[str]) -> bool:
    """Runs a program that prints its own tables. Gives whether it went wrong."""
    try:
        status = subprocess.run(command, timeout=seconds, check=False).returncode
    except subprocess.TimeoutExpired:
        left_out.append(f"The table of bench/{key}: it was stopped after {seconds:g} s.")
        return True
    if status != 0:
        left_out.append(f"The table of bench/{key}: it ended with status {status}.")
    return status != 0


def _run_runtime(build: Path, left_out: list[str]) -> bool:
    program = build / "bench" / RUNTIME / "bench_runtime"
    if not program.exists():
        left_out.append("The runtime's table: bench/runtime was not built.")
        return False
    report.say("\n## The device runtime\n")
    return _run_program(RUNTIME, [str(program)], ROW_SECONDS, left_out)


def _run_stages(options: argparse.Namespace, left_out: list[str]) -> bool:
    program = options.build / "bench" / STAGES / "bench_stages"
    if not program.exists():
        left_out.append("The tables of stages and pipelines: bench/stages was not built.")
        return False
    report.say("\n## Stages and pipelines\n")
    timing = [str(program), str(options.scale), *([options.opencl] if options.opencl else [])]
    effort = [sys.executable, str(Path(__file__).resolve().parents[1] / STAGES / "effort.py")]
    failed = _run_program(STAGES, timing, STAGES_SECONDS, left_out)
    return _run_program(STAGES, effort, STAGES_SECONDS, left_out) or failed


def _run_section(key: str, options: argparse.Namespace, left_out: list[str]) -> bool:
    if not (options.build / PACKAGE).exists():
        left_out.append(f"The table of bench/{key}: the Python package was not built.")
        return False
    bench = Path(__file__).resolve().parents[1]
    os.environ["PYTHONPATH"] = os.pathsep.join([str(options.build / "python"), str(bench)])
    arguments = [str(options.build), str(options.scale), *filter(None, [options.opencl])]
    words = [sys.executable, "-P", str(SECTIONS[key]), *arguments]
    return _run_program(key, words, SECTION_SECONDS, left_out)


def _run_sweep(
    options: argparse.Namespace, here: Description, left_out: list[str]
) -> tuple[dict[str, Results], bool]:
    if not (options.build / PACKAGE).exists():
        left_out.append("The sweep: the Python package was not built.")
        return {}, False
    sys.path.insert(0, str(options.build / "python"))
    sweep = importlib.import_module("suite.sweep.main")
    with closing(Worker(Machine(options.build, options.opencl))) as worker:
        failures, failed = sweep.run(options, worker, list(here.cards))
    return failures, failed


def _print_bars(here: Description, results: dict[str, Results], scaled: bool) -> None:
    same_card = len(here.cards) == 2 and len(set(here.cards.values())) == 1
    further = bars.further_bars(here.cores, here.vector_level == "avx512")
    if further := [bar for bar in further if bar.table in results]:
        report.bars("Further bars", further, results, scaled)
    report.bars("Bars", bars.main_bars(same_card), results, scaled)
    report.say("\nThe GPU's bars are set for an H100.")


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    options = _parse(arguments)
    results: dict[str, Results] = {}
    left_out = []
    failed = False
    with closing(Worker(Machine(options.build, options.opencl))) as worker:
        try:
            here = worker.describe()
        except WorkerLost as reason:
            print(f"run.py: the library does not start: {reason}", file=sys.stderr)
            return 1
        report.machine(here.facts, shlex.join(["bench/run.py", *arguments]))
        chosen = _chosen_tables(options, here.cores)
        if not here.cards and any(table.on_gpu for table in chosen):
            left_out.append("The GPU's tables and rivals: there is no GPU, as the top says.")
            chosen = [table for table in chosen if not table.on_gpu]
        for table in chosen:
            results[table.key] = _run_table(table, worker)
            failed |= _ours_failed(table, results[table.key])
    if picked(CSV_FILES, TABLE_KEYS, options.only, options.skip):
        with_rival = picked("numpy", CONTENDER_KEYS, options.only, options.skip)
        failed |= csv_files.run(options.build, options.scale, with_rival, left_out)
    if picked(GROWTH, TABLE_KEYS, options.only, options.skip):
        failed |= growth.run(options.build, options.scale, left_out)
    if picked(RUNTIME, TABLE_KEYS, options.only, options.skip):
        failed |= _run_runtime(options.build, left_out)
    if picked(STAGES, TABLE_KEYS, options.only, options.skip):
        failed |= _run_stages(options, left_out)
    for key in SECTIONS:
        if picked(key, TABLE_KEYS, options.only, options.skip):
            failed |= _run_section(key, options, left_out)
    swept: dict[str, Results] = {}
    if picked(SWEEP, TABLE_KEYS, options.only, options.skip):
        swept, sweep_failed = _run_sweep(options, here, left_out)
        failed |= sweep_failed
    report.failures(results | swept, left_out)
    if results:
        _print_bars(here, results, options.scale != 1)
    return int(failed)
