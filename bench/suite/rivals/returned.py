"""A trial for a rival that returns a new array where others fill one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from suite.formulas import Values
from suite.timing import Trial


def returning(
    make: Callable[[], Any],
    wait: Callable[[], object] = lambda: None,
    to_host: Callable[[Any], Values] = np.asarray,
    left_out: int = 0,
) -> Trial:
    """`make` gives a flat array without the result's first `left_out` values."""
    result: Any = None

    def run() -> None:
        nonlocal result
        result = None  # so that the rival's allocator can reuse the memory
        result = make()
        wait()

    def read(start: int, count: int) -> Values:
        return to_host(result[start - left_out : start - left_out + count])

    return Trial(run, read)
