"""Prints docs/models.md from the command's table of models: models_page.py build/hurstle"""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import groupby
from typing import Any

Model = dict[str, Any]

FAMILIES = {
    "noise": "Noises",
    "gaussian": "Gaussian processes",
    "fractional": "Driven by fractional noise",
    "rough": "Rough",
    "diffusion": "Diffusions",
    "volatility": "Stochastic volatility",
    "stable": "Stable",
    "jump": "Jumps",
    "levy": "Lévy processes",
    "subordinator": "Subordinators",
    "point": "Point processes",
    "rates": "Interest rates",
    "series": "Time series",
}
FORMS = {"whole": "whole, ", "list": "list, ", "curve": "curve, "}
INTRODUCTION = """# Models

Each runs on the CPU, CUDA and OpenCL, in `f32` and `f64`. [Simulation](simulation.md) says how to
give parameters, and `hurstle models NAME` prints one model's entry. An exact scheme has the model's
law on any grid, however coarse. The others state their bias.

A parameter may be a range or an array unless it is marked fixed. Limits of 1e12 and 1e-12 only keep
the arithmetic finite, and values that are valid alone may be refused together.

`scripts/models_page.py` writes this page from the library's table, and a test compares them."""


def cell(text: str) -> str:
    return text.replace("|", "\\|").replace("*", "\\*")


def valid_values(parameter: Model) -> str:
    if "choices" in parameter:
        return ", ".join(f"`{choice}`" for choice in parameter["choices"])
    ends = f"{parameter['lower']:g}, {parameter['upper']:g}".replace("e+", "e")
    interval = "[("[parameter["lower_open"]] + ends + "])"[parameter["upper_open"]]
    fixed = "" if parameter["per_path"] else ", fixed"
    return FORMS.get(parameter["kind"], "") + interval + fixed


def names(words: list[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def entry(model: Model) -> Iterator[str]:
    yield f"\n### `{model['name']}`: {cell(model['summary'])}\n"
    yield f"`{model['formula']}`\n"
    yield f"- {'Exact' if model['exact'] else 'Approximate'}: {cell(model['scheme'])}."
    if model["bias"]:
        yield f"- Bias: {cell(model['bias'])}."
    if model["revision"] > 1:
        yield f"- [Revision](randomness.md#revisions) {model['revision']}."
    extras = f"; with `--noise`, {names(model['noises'])}" if model["noises"] else ""
    extras += f"; by name, {names(model['extra_noises'])}" if model["extra_noises"] else ""
    extras += "; it has `--events`" if model["has_events"] else ""
    kind = "A noise" if model["is_noise"] else "A process"
    yield f"- {kind}: {names(model['components'])}{extras}."
    differentiable = [each["name"] for each in model["parameters"] if each["differentiable"]]
    if differentiable:
        yield f"- [Differentiable](gradients.md) in {names(differentiable)}."
    yield "\n| Parameter | Meaning | Default | Valid |\n| --- | --- | --- | --- |"
    for each in model["parameters"]:
        default = each["default"] if each["default"] != "" else "empty"
        yield f"| `{each['name']}` | {cell(each['summary'])} | {default} | {valid_values(each)} |"


def page(models: list[Model]) -> Iterator[str]:
    families = [(name, list(group)) for name, group in groupby(models, lambda m: m["family"])]
    yield INTRODUCTION
    yield "\n| Family | Models, the approximate ones in italics |\n| --- | --- |"
    for family, members in families:
        listed = (m["name"] if m["exact"] else f"*{m['name']}*" for m in members)
        yield f"| {FAMILIES[family]} | {', '.join(listed)} |"
    for family, members in families:
        yield f"\n## {FAMILIES[family]}"
        for model in members:
            yield from entry(model)


if __name__ == "__main__":
    listing = subprocess.run([sys.argv[1], "models", "--json"], check=True, stdout=subprocess.PIPE)
    sys.stdout.buffer.write("\n".join([*page(json.loads(listing.stdout)), ""]).encode())
