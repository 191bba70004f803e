#!/usr/bin/env python3
"""Prints the lines of code and Halstead effort of each version, as multimetric measures them."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"


def versions(application: str) -> dict[str, list[Path]]:
    stages = EXAMPLES / application / f"{application}.c"
    folder = HERE / application
    return {
        "Stage C alone, as `hurstle run` takes it": [stages],
        "Stage C and its host code": [stages, folder / "hurstle.c"],
        "Sequential C": [stages, folder / "sequential.c"],
        "OpenMP": [folder / "openmp.c"],
        "CUDA": [folder / "cuda.cu"],
        "OpenCL": [folder / "kernels.cl", folder / "opencl.c"],
    }


def measure(files: list[Path]) -> tuple[int, float]:
    """A version is one text, read as C++ whatever its language, so that all are counted alike."""
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder) / "version.cpp"
        joined.write_text("".join(file.read_text(encoding="utf-8") for file in files), "utf-8")
        command = [sys.executable, "-m", "multimetric", str(joined)]
        result = subprocess.run(command, check=True, capture_output=True, text=True)
    (metrics,) = json.loads(result.stdout)["files"].values()
    return int(metrics["loc"]), float(metrics["halstead_effort"])


def main() -> int:
    applications = ("sobel", "latbol")
    try:
        columns = [[measure(files) for files in versions(name).values()] for name in applications]
    except subprocess.CalledProcessError as failure:
        print(f"\n- Effort is left out: {failure.stderr.strip().splitlines()[-1]}")
        return 0
    print("\n| Version |", *(f"{name}: lines | Effort, thousands |" for name in applications))
    print("| --- " * 5 + "|")
    for name, *cells in zip(versions(applications[0]), *columns, strict=True):
        print(f"| {name} |", *(f"{lines} | {effort / 1000:,.0f} |" for lines, effort in cells))
    return 0


if __name__ == "__main__":
    sys.exit(main())
