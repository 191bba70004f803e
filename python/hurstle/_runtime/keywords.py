"""Checks on keywords, whose messages name the keyword and the value."""

import math
import numbers
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

MAX_INTEGER = 2**63 - 1
MAX_UNSIGNED = 2**64 - 1

# In the order of hst_dtype.
DTYPES = tuple(map(np.dtype, ("f8", "f4", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?")))
CODES = {dtype: code for code, dtype in enumerate(DTYPES)}
F64, F32 = DTYPES[:2]


def integer(name: str, value: Any, least: int = 1, most: int = MAX_INTEGER) -> int:
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise TypeError(f"{name} must be an integer, not {value!r}")
        value = operator.index(value)
    if not least <= value <= most:
        bound = f"at least {least}" if value < least else f"at most {most}"
        raise ValueError(f"{name} is {value}; it must be {bound}")
    return value  # type: ignore[no-any-return]


def real(name: str, value: Any) -> float:
    if type(value) not in (float, int) and not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"{name} is {number}; it must be finite")
    return number


def positive(name: str, value: Any) -> float:
    number = real(name, value)
    if number <= 0:
        raise ValueError(f"{name} is {value}; it must be above 0")
    return number


def flag(name: str, value: object) -> bool:
    if type(value) is bool:
        return value
    if not isinstance(value, np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def choice(name: str, value: object, words: Sequence[str]) -> int:
    """The position of `value` among `words`."""
    if not isinstance(value, str) or value not in words:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(map(repr, words))}")
    return words.index(value)


def precision(dtype: Any) -> np.dtype[Any]:
    """Takes the command's names, NumPy's types, and PyTorch's."""
    if dtype is F64 or dtype is F32:
        return dtype
    name = dtype if type(dtype) is str else getattr(dtype, "__name__", None) or str(dtype)
    if name in ("f64", "f8", "float64", "float", "torch.float64"):
        return F64
    if name in ("f32", "f4", "float32", "torch.float32"):
        return F32
    raise ValueError(f"dtype is {dtype!r}; it must be 'f32' or 'f64', or such a NumPy type")
