"""Runs the fuzz targets one after another, and fails if any finds a fault."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import seeds

LIMITS = ["-max_len=4096", "-timeout=60", "-rss_limit_mb=2560", "-malloc_limit_mb=1024"]
# Operands of comparisons include addresses, which differ from run to run.
REPEATABLE = ["-seed=1", "-use_cmp=0", "-reload=0"]
STATUS = re.compile(r"^#\d+\s.*cov: (\d+)", re.MULTILINE)


def processor_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def prepare(target: str, folder: Path, runs: int | None) -> list[str]:
    """Lays out the target's files, and gives its arguments. A timed run keeps its corpus."""
    start = folder / "seeds"
    shutil.rmtree(start, ignore_errors=True)
    start.mkdir(parents=True)
    for number, seed in enumerate(seeds.SEEDS[target]()):
        (start / f"{number:03}").write_bytes(seed)
    (folder / "words").write_text(seeds.dictionary(target))
    (folder / "corpus").mkdir(exist_ok=True)
    common = [*LIMITS, "-dict=words", "-close_fd_mask=3", "-print_final_stats=1"]
    if runs is None:
        return [*common, "corpus", "seeds"]
    return [*common, *REPEATABLE, f"-runs={runs}", "seeds"]


def passes(target: str, build: Path, seconds: float, runs: int | None) -> bool:
    folder = build / "runs" / target
    command = [str(build / "tests/fuzz" / f"fuzz_{target}"), *prepare(target, folder, runs)]
    used = 0.0
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stderr=log) as fuzzer,
    ):
        while fuzzer.poll() is None:
            used = processor_seconds(fuzzer.pid)
            if runs is None and used >= seconds:
                fuzzer.send_signal(signal.SIGUSR1)
            time.sleep(0.2)
    text = (folder / "log").read_text(errors="replace")
    progress = list(STATUS.finditer(text))
    count = re.search(r"number_of_executed_units: (\d+)", text)
    if fuzzer.returncode != 0 or not progress or not count:
        print(text[progress[-1].start() if progress else 0 :])
        print(f"{target}: failed after {used:.0f} s; its log and input are in {folder}", flush=True)
        return False
    print(f"{target}: {count[1]} runs in {used:.0f} s reached {progress[-1][1]} edges", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that `make fuzz` builds in")
    parser.add_argument("--target", action="append", choices=seeds.SEEDS, help="default: all")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--seconds", type=float, default=600, help="of processor time, for each")
    length.add_argument("--runs", type=int, help="so many for each, the same every time")
    arguments = parser.parse_args()
    results = [
        passes(target, arguments.build.resolve(), arguments.seconds, arguments.runs)
        for target in arguments.target or seeds.SEEDS
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
