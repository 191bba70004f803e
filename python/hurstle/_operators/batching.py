"""The rule of `vmap` for an operation on rows: the batch becomes more series."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hurstle._operators.operation import Arrays, Integers, Numbers, Operation


class _Shaped(NamedTuple):
    shape: tuple[int, ...]


def as_series(
    library: Any,
    operation: Operation,
    run: Callable[[list[Any]], Arrays],
    size: int,
    inputs: Arrays,
    are_batched: Sequence[bool],
    scalars: tuple[Integers, Numbers],
) -> list[Any]:
    """Runs it once for a batch of `size`, the first axis of the results and the batched inputs.

    `library` is torch or jax.numpy.
    """
    pairs = list(zip(inputs, are_batched, strict=True))
    elements = [_Shaped(tuple(each.shape[is_batched:])) for each, is_batched in pairs]
    series = elements[0].shape[:-1]
    rows = size * math.prod(series)

    def folded(array: Any, is_batched: bool) -> Any:
        # One order for all stays one, unless each element needs its own gradient.
        if not (array.ndim or operation.wanted):
            return array
        array = array if is_batched else array[None]
        if array.ndim == 1:
            array = array.reshape(array.shape[0], *[1] * len(series))
        rest = tuple(array.shape[1 + len(series) :])
        return library.broadcast_to(array, (size, *series, *rest)).reshape(rows, *rest)

    def unfolded(array: Any, shape: tuple[int, ...]) -> Any:
        if not shape:
            return array.reshape(size, math.prod(series)).sum(1)
        return array.reshape(size, *shape)

    results = run([folded(*each) for each in pairs])
    expected = operation.results(elements, *scalars)
    return [unfolded(each, shape) for each, (shape, _) in zip(results, expected, strict=True)]
