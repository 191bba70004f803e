"""Running `hurstle verify`. HURSTLE_COMMAND is the command under test."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HURSTLE = Path(os.environ.get("HURSTLE_COMMAND", ROOT / "build" / "hurstle")).resolve()
PROVED, REFUTED, BAD_INPUT, UNKNOWN = range(4)


def kernels(group):
    return sorted((ROOT / "tests" / "prove" / "kernels" / group).glob("*.c"))


def verify(*words, status=None, **variables):
    """The time limit is far off, so that the solver's own count of its work decides."""
    environment = {**os.environ, "HURSTLE_SOLVER_SECONDS": "300", **variables}
    command = [HURSTLE, "verify", *words]
    result = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert status in (None, result.returncode), result.stdout + result.stderr
    return result


def obligations(*words, **options):
    return json.loads(verify(*words, "--json", **options).stdout)


def with_verdict(items, verdict):
    return [item for item in items if item["verdict"] == verdict]


def write_stage(parameters, body, prologue="", helpers="", name="stage.c"):
    """A stage with one parallel loop of i over n, whose body starts on line 7."""
    Path(name).write_text(
        f"#include <hurstle/stage.h>\n{helpers}\nHST_STAGE void stage({parameters})\n{{\n"
        f"    {prologue}\n    HST_PARALLEL for (int i = 0; i < n; i++) {{\n"
        f"        {body}\n    }}\n}}\n"
    )
    return name


def write_mirror(index="n - 1 - i"):
    """With the index that it has by default it is safe, and only a solver can show it."""
    return write_stage("int n, const float x[n], float y[n]", f"y[{index}] = x[i];")


def write_program(name, text):
    Path(name).write_text(f"#!/bin/sh\n{text}\n")
    Path(name).chmod(0o755)
    return f"./{name}"
