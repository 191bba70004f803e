"""Checks on keywords, whose messages name the keyword and the value."""

import math
import numbers
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

MAX_INTEGER = 2**63 - 1
MAX_UNSIGNED = 2**64 - 1

_NUMBERS = tuple(map(np.dtype, ("f8", "f4", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?")))
F64, F32 = _NUMBERS[:2]
F16 = np.dtype("f2")
# NumPy has no bfloat16. A record holds the bits, and cannot be taken for an integer.
BF16 = np.dtype([("bfloat16", "u2")])
# In the order of hst_dtype. The library computes with those in CODES, and also writes the last two.
DTYPES = (*_NUMBERS, F16, BF16)
CODES = {dtype: code for code, dtype in enumerate(_NUMBERS)}
OUTPUT_CODES = {dtype: code for code, dtype in enumerate(DTYPES)}
PATH_TYPES = {F64: "f64", F32: "f32", F16: "f16", BF16: "bf16"}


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


_SPELLINGS = {
    **dict.fromkeys(("f64", "f8", "float64", "float", "torch.float64"), F64),
    **dict.fromkeys(("f32", "f4", "float32", "torch.float32"), F32),
    **dict.fromkeys(("f16", "f2", "float16", "torch.float16"), F16),
    **dict.fromkeys(("bf16", "bfloat16", "torch.bfloat16", str(BF16)), BF16),
}


def _spelt(dtype: Any) -> np.dtype[Any] | None:
    """Takes the command's names, NumPy's types, and PyTorch's."""
    if dtype is F64 or dtype is F32:
        return dtype
    return _SPELLINGS.get(
        dtype if type(dtype) is str else getattr(dtype, "__name__", None) or str(dtype)
    )


def precision(dtype: Any) -> np.dtype[Any]:
    """A type to compute in."""
    found = _spelt(dtype)
    if found is None or found.itemsize < F32.itemsize:
        raise ValueError(f"dtype is {dtype!r}; it must be 'f32' or 'f64', or such a NumPy type")
    return found


def path_type(dtype: Any) -> np.dtype[Any]:
    """A type that simulated paths may have."""
    found = _spelt(dtype)
    if found is None:
        raise ValueError(
            f"dtype is {dtype!r}; it must be 'f32' or 'f64', 'f16' or 'bf16', or such a NumPy type"
        )
    return found


def working_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """That in which paths of `dtype` are stepped and labelled."""
    return F32 if dtype.itemsize < F32.itemsize else dtype
