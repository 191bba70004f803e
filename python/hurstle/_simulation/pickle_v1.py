"""Reads the PathDatasets of pickle format 1, which name private classes of release 0.1.0."""

import sys
from types import ModuleType
from typing import Any

from hurstle._simulation.options import Options
from hurstle._simulation.own_model import OwnModel, with_includes
from hurstle._simulation.parameters import FrozenArray

# Format 1 has the options in a tuple of this order.
OPTIONS = (
    *("model", "parameters", "steps", "horizon", "dtype", "paths_per_draw", "antithetic"),
    *("every", "times", "events", "components", "noise"),
)


class _Job:
    """Takes a job's attributes as they were."""


def _add_module(name: str, **classes: type) -> None:
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(classes)


def register_classes() -> None:
    """A dataset's pickle imports hurstle.torch, which calls this, before it names the others."""
    _add_module("hurstle._job", Job=_Job)
    _add_module("hurstle._parameters", _Numbers=FrozenArray, _Own=OwnModel)


def job_state(job: object) -> dict[str, Any]:
    """What Job.__setstate__ takes."""
    old = vars(job)
    kept = ("seed", "device", "dtype", "path_shape", "paths_per_draw", "draws", "label_names")
    options = Options(**dict(zip(OPTIONS, old["asked"], strict=True)))
    if isinstance(own := options.model, OwnModel):  # format 1 has no includes
        options = options._replace(model=with_includes(own.name, own.text, old["dtype"]))
    return {name: old[name] for name in kept} | {"options": options.for_pickle()}
