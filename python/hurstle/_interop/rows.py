"""Views of arrays of any rank as the library's matrices: a series a row, on the host or a GPU."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from hurstle._interop import array as _array
from hurstle._interop.array import Array, Shape, Values


def _strides(values: Values) -> Shape:
    if isinstance(values, Array):
        return values._strides
    return tuple(step // values.itemsize for step in values.strides)


def _moved(sizes: Shape, source: int, destination: int) -> Shape:
    rest = list(sizes)
    size = rest.pop(source)
    rest.insert(destination % len(sizes), size)
    return tuple(rest)


def move_axis(values: Values, source: int, destination: int) -> Values:
    if source == destination:
        return values
    if not isinstance(values, Array):
        return np.moveaxis(values, source, destination)
    shape, strides = (_moved(each, source, destination) for each in (values.shape, values._strides))
    return _array.over(values._memory, values._offset, values.dtype, shape, strides)


def part(values: Values, start: int, stop: int) -> Values:
    """`values[start:stop]`."""
    if not isinstance(values, Array):
        return values[start:stop]
    offset = values._offset + start * values._strides[0] * values.dtype.itemsize
    shape = (stop - start, *values.shape[1:])
    return _array.over(values._memory, offset, values.dtype, shape, values._strides)


def at(values: Values, index: int) -> Values:
    """`values[index]`."""
    if not isinstance(values, Array):
        return values[index]  # type: ignore[no-any-return]
    offset = values._offset + index * values._strides[0] * values.dtype.itemsize
    return _array.over(values._memory, offset, values.dtype, values.shape[1:], values._strides[1:])


def _as_matrix(values: Values) -> Values | None:
    """None unless all the rows lie at one distance from each other."""
    if values.ndim == 2:
        return values
    if values.ndim == 1 and not isinstance(values, Array):
        return values[np.newaxis]
    *outer, length = values.shape
    *outer_strides, step = _strides(values)
    axes = [(size, stride) for size, stride in zip(outer, outer_strides, strict=True) if size != 1]
    if any(axes[i - 1][1] != axes[i][0] * axes[i][1] for i in range(1, len(axes))):
        return None
    shape = (math.prod(outer), length)
    if not isinstance(values, Array):
        return values.reshape(shape)
    strides = (axes[-1][1] if axes else 0, step)
    return _array.over(values._memory, values._offset, values.dtype, shape, strides)


def matrices(*arrays: Values) -> list[tuple[Any, ...]]:
    """The same rows of each array, in order and in few matrices. All but the last axes agree."""
    if arrays[0].ndim == 2:
        return [arrays]
    views = tuple([each for each in map(_as_matrix, arrays) if each is not None])
    if len(views) == len(arrays):
        return [views]
    return [
        group
        for index in range(len(arrays[0]))
        for group in matrices(*(at(values, index) for values in arrays))
    ]
