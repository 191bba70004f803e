"""Looks for false proofs: python3 soundness.py [--seed S] [--mutants N] [--programs N]

Each obligation is judged alone. A line that fails under the sanitizers must have an obligation of
that kind which is not proved, whatever became of the rest of the kernel."""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

from generator import random_kernel
from mutants import all_mutants
from sanitized import run_kernels
from verifying import BAD_INPUT, PROVED, REFUTED, UNKNOWN, kernels, verify

BATCH = 50
EXPLANATIONS = {
    "index": {"index"},
    "overflow": {"overflow", "loop"},
    "division": {"division", "overflow"},
    "shift": {"shift", "overflow"},
    "conversion": {"conversion"},
    "assertion": {"assertion"},
    "race": {"race"},
}
# After these gcc's build goes on unchecked, so its later failures say nothing.
UNSANITIZED = {"unset", "extent", "return"}
STATUS_NAMES = {PROVED: "proved", REFUTED: "refuted", UNKNOWN: "unknown"}


def false_proofs(source, items, failures):
    """The failures that the verdicts deny."""
    doubts = [item for item in items if item["verdict"] != "proved"]
    if any(item["kind"] in UNSANITIZED for item in doubts):
        return []
    lines = source.splitlines()
    return [
        (kind, line)
        for kind, line in failures
        if not (line and "HST_REQUIRE" in lines[line - 1])
        and not any(
            item["kind"] in EXPLANATIONS[kind] and line in (0, None, item["line"])
            for item in doubts
        )
    ]


def sample_mutants(seed, count):
    every = [mutant for path in kernels("safe") for mutant in all_mutants(path.read_text())]
    random.Random(seed).shuffle(every)
    return every[:count]


def examine(sources, folder, seconds):
    """Counts, and a report on each false proof. The time limit can only turn verdicts unknown."""
    counts, reports = Counter(), []
    for start in range(0, len(sources), BATCH):
        judged = []
        for source in sources[start : start + BATCH]:
            path = folder / "kernel.c"
            path.write_text(source)
            result = verify(path, "--json", "--seconds", str(seconds), HURSTLE_CACHE_BYTES="0")
            if result.returncode == BAD_INPUT:
                counts["refused"] += 1
            elif not result.stdout or "wrong reply" in result.stdout:
                reports.append(f"{source}{result.stdout}{result.stderr}")
            else:
                judged.append((source, json.loads(result.stdout), result.returncode))
        outcomes = run_kernels([source for source, _, _ in judged], folder) if judged else []
        for (source, items, status), outcome in zip(judged, outcomes, strict=True):
            counts[STATUS_NAMES[status]] += 1
            counts[f"{STATUS_NAMES[status]} and failed"] += bool(outcome.failures)
            counts["failing lines"] += len(outcome.failures)
            counts["clean runs"] += outcome.clean
            counts.update(f"obligations {item['verdict']}" for item in items)
            if denied := false_proofs(source, items, outcome.failures):
                reports.append(f"{source}fails, though proved: {denied}")
    return counts, reports


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("seed", 1), ("mutants", 1000), ("programs", 1000), ("seconds", 5)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    groups = {
        "mutants": sample_mutants(options.seed, options.mutants),
        "programs": [random_kernel(f"{options.seed}:{i}") for i in range(options.programs)],
    }
    is_sound = True
    for name, sources in groups.items():
        total = Counter()
        for start in range(0, len(sources), BATCH):
            with tempfile.TemporaryDirectory() as folder:
                counts, reports = examine(
                    sources[start : start + BATCH], Path(folder), options.seconds
                )
            total += counts
            total["FALSE PROOFS"] += len(reports)
            is_sound = is_sound and not reports
            print(*reports, f"{name}: {dict(sorted(total.items()))}", sep="\n", flush=True)
    return 0 if is_sound else 1


if __name__ == "__main__":
    raise SystemExit(main())
