"""The library's table of models."""

from dataclasses import dataclass
from typing import overload

from hurstle import _core
from hurstle._runtime.pickles import Pickled

KINDS = ("number", "whole", "list", "curve", "choice")


@dataclass(frozen=True)
class Parameter(Pickled):
    """Each of its numbers is valid from `lower` to `upper`; an open end is left out."""

    name: str
    summary: str
    kind: str  # "number", "whole", "list", "curve" or "choice"
    per_path: bool  # it may be a Uniform, or an array with a number for each draw
    default: float | str
    lower: float
    upper: float
    lower_open: bool
    upper_open: bool
    choices: tuple[str, ...]
    differentiable: bool = False  # paths have an unbiased derivative in it


@dataclass(frozen=True)
class Model(Pickled):
    """What `hurstle models NAME` prints."""

    name: str
    family: str
    summary: str
    formula: str
    scheme: str
    bias: str | None
    exact: bool  # the law on the grid is the model's, with no bias from the step
    is_noise: bool  # a path has `steps` values; otherwise `steps + 1`, from time 0
    has_events: bool
    components: tuple[str, ...]
    noises: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    extra_noises: tuple[str, ...] = ()  # the scheme's other normals: components only when named
    revision: int = 1  # rises when a correction changes the paths that a seed gives


@overload
def models(name: None = None) -> list[Model]: ...
@overload
def models(name: str) -> Model: ...
def models(name: str | None = None) -> Model | list[Model]:
    """Describes the model of this name, or all that `simulate` has."""
    if name is None:
        return [models(each) for each in _core.model_names()]
    facts = _core.model_describe(name)
    facts["parameters"] = tuple(
        Parameter(**each | {"kind": KINDS[each["kind"]]}) for each in facts["parameters"]
    )
    return Model(**facts)
