"""Runs every linter on the files that git tracks or would track, and fails if any objects."""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import layers

ROOT = Path(__file__).resolve().parent.parent
C_FAMILY = (".c", ".h", ".hpp", ".cl", ".clh", ".cu", ".cuh")
MODELS = Path("src/simulate/models")
WRONG_ON_PURPOSE = "tests/prove/kernels/unsafe/"
# The unit is mostly C, which these checks of C++ do not suit.
DUAL_TIDY = (
    "--config-file=.clang-tidy",
    "--checks=-misc-non-private-member-variables-in-classes,-misc-const-correctness,"
    "-portability-simd-intrinsics",
)
GCC_ONLY_FLAGS = "-fschedule-insns -fsched-pressure"


def project_files(folders: list[str]) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *folders]
    listing = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    return sorted({Path(name) for name in listing.stdout.split("\0") if (ROOT / name).is_file()})


def write_unique_database(build: Path, folder: Path) -> None:
    """Vector code is compiled for each level and precision, and clang-tidy would do them all."""
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    unique = {entry["file"]: entry for entry in reversed(entries)}
    for entry in unique.values():
        entry["command"] = entry["command"].replace(GCC_ONLY_FLAGS, "")
    (folder / "compile_commands.json").write_text(json.dumps(list(unique.values())))


def model_units(build: Path, files: list[Path]) -> list[str]:
    """Models are headers, which the build gathers into two units a family."""
    folders = {file.parent.name for file in files if file.parent.parent == MODELS}
    families = sorted(folders - {"portable"})
    folder = build.resolve() / "src" / "simulate"
    return [str(folder / f"models_{f}_{unit}.c") for f in families for unit in ("table", "lanes")]


def dual_units(build: Path, files: list[Path]) -> list[str]:
    """The C++ headers are compiled only in this unit, with the differentiable models."""
    unit = build.resolve() / "src" / "simulate" / "dual_models_lanes.c"
    return [str(unit)] if any(file.suffix == ".hpp" for file in files) else []


def commands_for(files: list[Path], build: Path, database: str) -> list[list[str]]:
    def named(*suffixes: str) -> list[str]:
        return [str(file) for file in files if file.suffix in suffixes]

    python = named(".py", ".pyi")
    typed = [name for name in python if "tests" not in Path(name).parts]
    shell = named(".sh") + [str(file) for file in files if file == Path(".ci/run")]
    batches = [
        (["clang-format", "--dry-run", "--Werror"], named(*C_FAMILY)),
        (["ruff", "check", "--quiet"], python),
        (["ruff", "format", "--check", "--quiet"], python),
        (["mypy"], typed),
        (["shellcheck"], shell),
    ]
    tidy = ["clang-tidy", "--quiet", "-p", database, "--extra-arg=-Wno-unknown-warning-option"]
    units = [name for name in named(".c") if not name.startswith(WRONG_ON_PURPOSE)]
    return (
        [tool + names for tool, names in batches if names]
        + [[*tidy, name] for name in units]
        + [[*tidy, "--config-file=.clang-tidy", name] for name in model_units(build, files)]
        + [[*tidy, *DUAL_TIDY, name] for name in dual_units(build, files)]
    )


def passes(command: list[str]) -> bool:
    result = subprocess.run(
        command, cwd=ROOT, check=False, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if result.returncode != 0:
        print(f"{command[0]} failed:\n{result.stdout}", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("paths", nargs="*", help="lint only these, relative to the project")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    files = project_files(arguments.paths)
    if not files:
        parser.error("there are no files to lint")
    forbidden = list(layers.faults(ROOT, [file for file in files if file.suffix in C_FAMILY]))
    for fault in forbidden:
        print(fault, flush=True)
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(arguments.jobs) as pool:
        write_unique_database(arguments.build, Path(database))
        commands = commands_for(files, arguments.build, database)
        failures = list(pool.map(passes, commands)).count(False)
    failures += len(forbidden)
    print(f"lint: {len(files)} files, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
