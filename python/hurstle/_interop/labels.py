"""What holds series with labels: the parts of a table that the library is given, and results in a
container like it. This much needs no library of frames."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The members of an hst_column, by name.
Column: TypeAlias = dict[str, Any]
# A column's label; None to find one, or False for none.
Choice: TypeAlias = Hashable | Literal[False] | None

TEXT, NUMBER, TIME, DURATION = range(1, 5)
TIME_PARTS = 8
MISSING = np.iinfo(np.int64).min
FRAME_LIBRARIES = ("pandas", "polars", "pyarrow", "cudf", "modin", "narwhals")


def encoded(label: object) -> bytes | None:
    return None if label is None else str(label).encode(errors="surrogatepass")


def each_encoded(labels: Sequence[Any]) -> list[bytes | None]:
    """Plain text, the usual kind, is encoded in one piece, which is several times as fast."""
    if set(map(type, labels)) == {str}:
        texts: list[Any] = "\0".join(labels).encode(errors="surrogatepass").split(b"\0")
        if len(texts) == len(labels):
            return texts
    return list(map(encoded, labels))


def decoded(text: bytes) -> str:
    return text.decode(errors="surrogatepass")


def encoded_names(labels: Sequence[Hashable] | None) -> list[bytes] | None:
    """None for the labels of a frame that was made from an array."""
    if labels is None or tuple(labels) in (tuple(range(len(labels))), (None,)):
        return None
    return [str(label).encode(errors="surrogatepass") for label in labels]


def ticks(times: NDArray[Any]) -> Column:
    """NumPy's dates or spans of time."""
    unit = np.datetime_data(times.dtype)
    if unit[1] != 1 or unit[0] not in ("D", "h", "m", "s", "ms", "us", "ns"):
        return ticks(times.astype(f"{times.dtype.kind}8[s]"))
    return {
        "type": TIME if times.dtype.kind == "M" else DURATION,
        "data": np.ascontiguousarray(times).view(np.int64),
        "ticks_per_day": int(np.timedelta64(1, "D") // np.timedelta64(1, unit[0])),  # type: ignore[call-overload]
    }


class Labelled(ABC):
    """`parts` has the members of an hst_table; its values have the rows along their last axis."""

    parts: dict[str, Any]
    labels: tuple[Hashable, ...] | None  # of the columns of values
    is_series = False  # it has one column, and no axis of columns
    backend: str | None = None
    key_label: Hashable | None = None

    @abstractmethod
    def like(
        self, results: NDArray[Any], rows: NDArray[np.bool_] | None, left_out: Collection[int]
    ) -> Any:
        """A container with `results` for its values: only `rows`, less the columns `left_out`."""


def refuse_table(name: str, x: object) -> None:
    """As an array, a table would have its columns taken for the steps of time."""
    if hasattr(type(x), "columns"):
        raise TypeError(
            f"{name} is a {type(x).__name__}, whose time runs down; give its numbers as an array "
            "with time last"
        )


def labelled(
    name: str, x: object, axis: int | None, by: Choice, time: Choice, **how: Any
) -> Labelled | None:
    """None for anything that is an array and no more. `how` is for `Frame`."""
    if (xarray := sys.modules.get("xarray")) and isinstance(x, xarray.DataArray | xarray.Dataset):
        from hurstle._interop.xarrays import DataArray

        return DataArray(name, x, axis, by, time)
    if any(kind.__module__.partition(".")[0] in FRAME_LIBRARIES for kind in type(x).__mro__):
        from hurstle._interop.frames import open_frame

        if frame := open_frame(name, x, by, time, **how):
            if axis not in (None, 0):
                raise ValueError(f"axis is {axis}, but time runs down the rows of a frame")
            return frame
    refuse_table(name, x)
    return None
