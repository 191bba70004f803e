"""The command as lines of text: its flags, the keys of its results, and its models."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HURSTLE = os.path.abspath(os.environ.get("HURSTLE_COMMAND", ROOT / "build" / "hurstle"))

STAGE = """
#include <hurstle/stage.h>
static float same(float x) { return x; }
HST_ELEMENTWISE(copy, same, float, float)
"""
WITH_JSON = (
    "devices",
    "models",
    "estimate series.csv",
    "estimate series.csv --method whittle-noise",
    "estimate series.csv --method arfima --ar 1 --ma 1",
    "unitroot series.csv",
    "verify stage.c",
)
WITH_CSV = ("estimate series.csv", "unitroot series.csv")


def run(words, folder=None):
    """No GPU is shown, so that `devices` has both a missing device and the CPU on any machine."""
    result = subprocess.run(
        [HURSTLE, *words.split()],
        cwd=folder,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
    )
    undecided = 3
    assert result.returncode in (0, undecided), result.stderr
    return result.stdout


def flags():
    """A flag's value is the word in capitals, or the choices, that the help puts after it."""
    for command in re.findall(r"^  (\w+)  ", run("--help"), re.MULTILINE):
        pattern = r"^  (-[\w-]+(?:, --\w+)?(?: [^ \n]*[A-Z|][^ \n]*)?(?: \.\.\.)?)"
        for flag in re.findall(pattern, run(f"{command} --help"), re.MULTILINE):
            yield f"{command} {flag}"


def keys_of(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from keys_of(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield path + key
            yield from keys_of(item, f"{path}{key}.")


def results(folder):
    noise = random.Random(1)
    (folder / "series.csv").write_text("x\n" + "".join(f"{noise.random()}\n" for _ in range(300)))
    (folder / "stage.c").write_text(STAGE)
    for words in WITH_JSON:
        keys = keys_of(json.loads(run(f"{words} --json", folder)))
        yield from (f"{words.split()[0]} --json has {key}" for key in keys)
    for words in WITH_CSV:
        yield f"{words.split()[0]} prints {run(words, folder).splitlines()[0]}"


def lines(folder):
    return sorted({*flags(), *results(folder)})


def models():
    """Components are in order, since that is their place in an array."""
    for model in json.loads(run("models --json")):
        name = model["name"]
        yield f"{name} gives {','.join(model['components'])}"
        defaults = (f"{each['name']}={each['default']}" for each in model["parameters"])
        yield " ".join([name, "takes", *defaults])
