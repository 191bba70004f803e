"""The shared functions, on PyTorch's tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from hurstle._operators.front import F32, F64, Operators, text_for
from hurstle._operators.simulation import frozen, start_count
from hurstle._runtime.keywords import OUTPUT_CODES, path_type
from hurstle._simulation.mix import Mix
from hurstle._stages.source import Path
from hurstle.torch._launch import CODES, operation_for
from hurstle.torch._library import OPERATORS, apply, snapshot


def _constant(value: Any) -> Any:
    """A setting that the compiler has made a symbol is fixed again, behind a guard."""
    if isinstance(value, tuple):
        return tuple([_constant(each) for each in value])
    if isinstance(value, int | float) and not isinstance(value, bool):
        return torch.fx.experimental.symbolic_shapes.guard_scalar(value)
    is_plain = value is None or isinstance(value, bool | str | bytes)
    return value if is_plain else _constant(frozen(value))


def _named_type(dtype: Any) -> int:
    return OUTPUT_CODES[path_type(dtype)]


# What torch.compiler.assume_constant_result does, less the seconds of importing the compiler.
for _function in (text_for, start_count, _named_type):
    _function._dynamo_marked_constant = True  # type: ignore[attr-defined, union-attr, unused-ignore]


class TorchOperators(Operators[torch.Tensor]):
    def is_array(self, value: object) -> bool:
        return isinstance(value, torch.Tensor)

    def reals(self, name: str, value: Any) -> tuple[torch.Tensor, int]:
        if not isinstance(value, torch.Tensor):
            raise TypeError(f"{name} must be a tensor, not {type(value).__name__}")
        dtype = value.dtype
        if dtype is torch.float32:
            return value, F32
        if dtype is torch.float64:
            return value, F64
        if not dtype.is_floating_point:
            raise TypeError(f"{name} holds {dtype}; convert it to a floating-point type")
        return value.float(), F32

    def columns(self, array: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(array.unbind(-1))

    def broadcast(self, array: torch.Tensor, shape: tuple[int, ...]) -> torch.Tensor:
        return array.expand(shape)

    def merged(self, array: Any, shape: tuple[int, ...]) -> Any:
        # torch.export cannot prove the stride of merged axes that lie before a dynamic one.
        return (array.flatten() if torch.compiler.is_exporting() else array).reshape(shape)

    def detached(self, array: torch.Tensor) -> torch.Tensor:
        return array.detach()

    def path_type(self, dtype: Any) -> int:
        dtype = torch.get_default_dtype() if dtype is None else dtype
        is_real = type(dtype) is torch.dtype and dtype.is_floating_point and dtype in CODES
        return CODES[dtype] if is_real else _named_type(dtype)

    def call(
        self,
        key: tuple[Any, ...],
        inputs: list[torch.Tensor],
        integers: list[int],
        numbers: list[float],
        device: Any = None,
    ) -> list[torch.Tensor]:
        if type(device) is not torch.device:
            device = inputs[0].device if device is None and inputs else device_of(device)
        if torch.compiler.is_dynamo_compiling():
            results: list[torch.Tensor] = OPERATORS[key[0]](
                text_for(*_constant(key)), inputs, integers, numbers, device
            )
            return results
        return apply(operation_for(text_for(*key)), inputs, integers, numbers, device)


def device_of(device: Any) -> torch.device:
    return torch.empty(0).device if device is None else torch.device(device)


operators = TorchOperators()


def _offset(name: str, value: torch.Tensor, parameters: dict[str, Any]) -> torch.Tensor:
    if value.dtype is not torch.int64 or value.ndim:
        raise TypeError(f"{name} must be an integer, or a tensor of int64 with no axes")
    # The caller may advance it in place before the backward pass makes the paths again.
    for each in parameters.values():
        if isinstance(each, torch.Tensor) and each.requires_grad:
            return snapshot(value)
    return value


def simulate(
    model: Path | Mix,
    /,
    *,
    steps: int = 1024,
    paths: int = 1,
    horizon: float = 1.0,
    seed: int | torch.Tensor | None = None,
    first_path: int | torch.Tensor = 0,
    every: int | None = None,
    at: float | Sequence[float] | None = None,
    events: int | None = None,
    component: str | Sequence[str] | None = None,
    noise: bool = False,
    antithetic: bool = False,
    paths_per_draw: int | None = None,
    labels: bool = False,
    standardize: bool = False,
    dtype: Any = None,
    device: str | torch.device | None = None,
    **parameters: Any,
) -> Any:
    """`hurstle.simulate`, with gradients in the parameters that are tensors.

    Args:
        parameters: A tensor has no axes, or a number for each path (or draw) of this call.
        seed: With None it is drawn on the device from PyTorch's generator.
        first_path: This and `seed` may be tensors of one int64, which are read when the work runs.
            A captured CUDA graph that adds to one then makes new paths at each replay.
        dtype: By default PyTorch's, or f64 if a parameter is.
        device: By default that of the tensors given, or else PyTorch's.
    """
    if device is None:
        for each in (*parameters.values(), seed, first_path):
            device = each.device if isinstance(each, torch.Tensor) else device
    seed_offset = path_offset = None
    if seed is None:
        seed, seed_offset = 0, torch.randint(-(2**63), 2**63 - 1, (), device=device)
    elif isinstance(seed, torch.Tensor):
        seed, seed_offset = 0, _offset("seed", seed, parameters)
    if isinstance(first_path, torch.Tensor):
        first_path, path_offset = 0, _offset("first_path", first_path, parameters)
    position = (paths, seed, first_path, seed_offset, path_offset)
    kept = (every, frozen(at), events, frozen(component), noise)
    keywords = (steps, horizon, *kept, antithetic, paths_per_draw, standardize)
    return operators.paths(model, parameters, position, dtype, labels, keywords, device)
