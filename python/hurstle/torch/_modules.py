"""Layers with parameters to learn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from hurstle.torch._front import operators


class FractionalDiff(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """Differences along the last axis, and learns the order.

    Args:
        d: Where the parameter `d` starts: one number, or one for each channel of an input of the
            shape `(..., channels, time)`.
        window: The weights to keep. With None every earlier value counts.
        warmup: By default the first `window - 1` results are dropped, since NaN would spoil a loss.
        keywords: `log`, `missing` and `method`, as for `diff`.
    """

    def __init__(
        self,
        d: float | Sequence[float] | torch.Tensor = 0.5,
        *,
        window: int | None,
        warmup: str | None = None,
        **keywords: Any,
    ) -> None:
        super().__init__()
        start = torch.as_tensor(d).detach()
        self.d = torch.nn.Parameter(start.clone() if start.is_floating_point() else start * 1.0)
        cut = {"expanding": True} if window is None else {"window": window, "warmup": "drop"}
        self.keywords: dict[str, Any] = cut | keywords | ({"warmup": warmup} if warmup else {})

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return operators.diff(x, self.d, **self.keywords)

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in self.keywords.items())
