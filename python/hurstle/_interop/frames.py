"""Frames and series of pandas, Polars, PyArrow and cuDF, through Narwhals.

The library says from their first rows which columns are series, times and keys. The others pass
through. Only pandas has a class of its own, for its index, its labels of any type and its blocks.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Hashable, Sequence
from typing import TYPE_CHECKING, Any

import narwhals.stable.v2 as nw
import numpy as np

from hurstle import _core
from hurstle._interop import columns
from hurstle._interop.labels import NUMBER, Choice, Column, Labelled, each_encoded, encoded_names
from hurstle._runtime.keywords import F32, F64

if TYPE_CHECKING:
    from numpy.typing import NDArray

SAMPLE_ROWS = 512
SERIES, TIME, KEY = 1, 2, 3  # of hst_role


class Frame(Labelled):
    """Columns are known by their positions, and the levels of an index come first."""

    all_labels: list[Hashable]
    levels = 0
    length: int

    @abstractmethod
    def numeric(self) -> list[bool]:
        """Whether each column holds numbers."""

    @abstractmethod
    def are_reals(self, positions: list[int]) -> bool: ...

    @abstractmethod
    def column(self, position: int, rows: int | None, is_plain: bool = False) -> Column:
        """Its first `rows`, or all of them."""

    @abstractmethod
    def series(self, position: int) -> nw.Series[Any]: ...

    @abstractmethod
    def matrix(self, positions: list[int], rows: int | None) -> NDArray[Any]:
        """Columns of numbers as the rows of a matrix, which is a view where their layout allows."""

    @abstractmethod
    def filtered(self, rows: NDArray[np.bool_]) -> Any:
        """The native frame or series of those rows."""

    def _find(self, name: str, keyword: str, label: Any, is_lenient: bool) -> list[int]:
        if isinstance(label, list):
            raise TypeError(f"{keyword} takes one column; join {label} into one first")
        # A level without a name is known as in reset_index.
        names = [
            f"level_{i}" if each is None and i < self.levels else each
            for i, each in enumerate(self.all_labels)
        ]
        if label not in names and not is_lenient:
            listed = ", ".join(map(repr, names[:8])) + ", ..." * (len(names) > 8)
            raise ValueError(f"{keyword} is {label!r}, but {name} has the columns {listed}")
        return [names.index(label)] if label in names else []

    def _sample(self, numbers: list[int], values: NDArray[Any] | None) -> list[Column]:
        """`values` are the columns `numbers` in full, if they are at hand."""
        rows = min(self.length, SAMPLE_ROWS)
        values = self.matrix(numbers, rows) if values is None and numbers else values
        reals = () if values is None else np.ascontiguousarray(values[:, :rows], F64)
        found = dict(zip(numbers, reals, strict=True))
        return [
            {"type": NUMBER, "data": found[i], "name": name or b"", "is_index": False}
            if i in found
            else columns.named(self.column(i, rows), self.all_labels[i], i < self.levels)
            for i, name in enumerate(each_encoded(self.all_labels))
        ]

    def arrange(
        self,
        name: str,
        by: Choice,
        time: Choice,
        *,
        chosen: Sequence[int] = (),
        is_plain: bool = False,
        needs_wall_clock: bool = False,
        is_lenient: bool = False,
    ) -> None:
        """Fills in the parts. `chosen` columns, counted without the index, are series for sure.

        If it `is_lenient`, a column that `by` or `time` names may be absent.
        """
        each = np.zeros(len(self.all_labels), np.int32)
        each[[self.levels + i for i in ([0] if self.is_series else chosen)]] = SERIES
        for keyword, label, role in (("by", by, KEY), ("time", time, TIME)):
            if label is not None and label is not False:
                each[self._find(name, keyword, label, is_lenient)] = role
        declined = {"has_no_key": by is False, "has_no_time": time is False}
        numeric = self.numeric()
        numbers = [i for i, is_it in enumerate(numeric) if is_it and i >= self.levels]
        # Columns of reals are nearly always the series, and are then fetched only once.
        values = self.matrix(numbers, None) if numbers and self.are_reals(numbers) else None
        sample = self._sample(numbers, values)
        roles = _core.roles_find(sample, min(self.length, SAMPLE_ROWS), declined, each)
        self.positions: list[int] = np.flatnonzero(each == SERIES).tolist()
        if not self.positions:
            raise ValueError(f"{name} has no column of numbers, beside any times and keys")
        values = values if self.positions == numbers else None
        for position in (each for each in self.positions if not numeric[each]):
            column = self.series(position)
            if column.dtype not in (nw.Object, nw.Unknown) and column.null_count() < len(column):
                label = self.all_labels[position]
                raise TypeError(f"column {label!r} holds {column.dtype}; convert it to numbers")
        self.labels = tuple(self.all_labels[position] for position in self.positions)
        wanted = [*roles["times"], roles["key"]]
        found = [
            None if i < 0 else columns.named(self.column(i, None, is_plain), self.all_labels[i])
            for i in wanted
        ]
        if needs_wall_clock and found[0]:
            found[0]["wall_clock"] = columns.wall_clock(self.series(wanted[0]))
        if roles["key"] >= 0:
            label = self.all_labels[roles["key"]]
            self.key_label = f"level_{roles['key']}" if label is None else label
        self.parts = {
            "values": self.matrix(self.positions, None) if values is None else values,
            "names": encoded_names(self.labels),
            "columns": found,
            "key_rule": roles["key_rule"],
            "is_index": roles["is_index"],
        }


class _Arrow(Frame):
    """Polars and PyArrow, where a missing result is null."""

    def __init__(self, given: nw.DataFrame[Any] | nw.Series[Any], is_one_chunk: bool) -> None:
        self.is_series = isinstance(given, nw.Series)
        self.is_one_chunk = is_one_chunk
        self.frame = given.to_frame() if isinstance(given, nw.Series) else given
        self.backend = str(self.frame.implementation)
        schema = self.frame.schema
        self.dtypes, self.names = schema.dtypes(), schema.names()
        self.all_labels = [name or None if self.is_series else name for name in self.names]
        self.length = len(self.frame)

    def numeric(self) -> list[bool]:
        return [dtype.is_numeric() or dtype == nw.Boolean for dtype in self.dtypes]

    def are_reals(self, positions: list[int]) -> bool:
        return all(self.dtypes[position].is_float() for position in positions)

    def series(self, position: int) -> nw.Series[Any]:
        return self.frame.get_column(self.names[position])

    def column(self, position: int, rows: int | None, is_plain: bool = False) -> Column:
        series = self.series(position)
        return columns.from_arrow(series if rows is None else series.head(rows), is_plain)

    def matrix(self, positions: list[int], rows: int | None) -> NDArray[Any]:
        dtypes = {self.dtypes[position] for position in positions}
        wanted = nw.Float32 if dtypes == {nw.Float32()} else nw.Float64
        # Narwhals would wrap each of thousands of columns, and Polars read names as patterns.
        is_polars = self.frame.implementation.is_polars()
        native = self.frame.to_native()
        if not is_polars:
            native = native.select(positions)
        elif 2 * len(positions) < len(self.names):
            native = native[:, positions]
        else:
            native = native.clone()
            for position in set(range(len(self.names))).difference(positions):
                native.drop_in_place(self.names[position])
        native = native if rows is None else native.slice(0, rows)
        if dtypes != {wanted()}:
            part = nw.from_native(native, eager_only=True)
            native = part.select(nw.all().cast(wanted)).to_native()
        # A lone column needs no copy.
        if not is_polars:
            arrays = [column.to_numpy() for column in native.columns]
            return arrays[0][np.newaxis] if len(arrays) == 1 else np.stack(arrays)
        if len(positions) == 1:
            return np.asarray(native.to_series().to_numpy())[np.newaxis]
        return np.asarray(native.to_numpy()).T

    def _native(self, frame: nw.DataFrame[Any]) -> Any:
        if not self.is_series:
            return frame.to_native()
        series = frame.get_column(self.names[0]).to_native()
        return series.combine_chunks() if self.is_one_chunk else series

    def _mask(self, rows: NDArray[np.bool_]) -> nw.Series[Any]:
        return nw.new_series("", rows, backend=self.frame.implementation)

    def filtered(self, rows: NDArray[np.bool_]) -> Any:
        return self._native(self.frame.filter(self._mask(rows)))

    def like(
        self, results: NDArray[Any], rows: NDArray[np.bool_] | None, left_out: Collection[int]
    ) -> Any:
        library: Any = nw.get_native_namespace(self.frame)
        native = self.frame.to_native()
        names = [self.names[position] for position in self.positions]
        # Narwhals would copy each column to turn NaN into null, and the table for each column.
        if self.frame.implementation.is_polars():
            new = library.DataFrame(results.T, names, orient="row", nan_to_null=True)
            # Its constructor renames a column whose name is empty.
            new.columns = names
            for position in sorted(set(range(len(self.names))).difference(self.positions)):
                new.insert_column(position, native.to_series(position))
            native = new
        else:
            arrays = native.columns
            for position, row in zip(self.positions, results, strict=True):
                arrays[position] = library.array(row, from_pandas=True)
            native = library.table(arrays, names=self.names)
        if rows is None and not left_out and not self.is_series:
            return native
        frame = nw.from_native(native, eager_only=True)
        frame = frame.drop([names[i] for i in left_out]) if left_out else frame
        return self._native(frame if rows is None else frame.filter(self._mask(rows)))


class _Pandas(Frame):
    """Those of cuDF and Modin come by way of pandas, and `restore` takes a result back."""

    def __init__(self, pandas: Any, given: Any, restore: Any, has_row_numbers: bool) -> None:
        self.pandas = pandas
        self.given = given
        self.restore = restore
        self.backend = "pandas"
        self.is_series = given.ndim == 1
        self.length = len(given)
        index = given.index
        is_default = isinstance(index, pandas.RangeIndex) and index.name is None
        is_default = is_default and index.start == 0 and index.step == 1
        self.levels = 0 if is_default and not has_row_numbers else index.nlevels
        labels = [given.name] if self.is_series else given.columns.tolist()
        self.all_labels = [*index.names[: self.levels], *labels]
        self.dtypes = [given.dtype] if self.is_series else given.dtypes.tolist()
        self._fetched: dict[int, Any] = {0: given} if self.is_series else {}

    def numeric(self) -> list[bool]:
        is_number = self.pandas.api.types.is_numeric_dtype
        kinds = {each: is_number(each) and each.kind != "c" for each in set(self.dtypes)}
        return [False] * self.levels + [kinds[dtype] for dtype in self.dtypes]

    def are_reals(self, positions: list[int]) -> bool:
        return all(self.dtypes[position - self.levels].kind == "f" for position in positions)

    def _own(self, position: int) -> Any:
        """A column, counted without the index. pandas takes long to find one."""
        if position not in self._fetched:
            self._fetched[position] = self.given.iloc[:, position]
        return self._fetched[position]

    def _values(self, position: int, rows: int | None) -> Any:
        is_whole = rows in (None, self.length)
        if position >= self.levels:
            values = self._own(position - self.levels)
            return values if is_whole else values.iloc[:rows]
        index = self.given.index if is_whole else self.given.index[:rows]
        if index.nlevels == 1 or index.levels[position].dtype.kind not in "OU":
            return index.get_level_values(position)
        coded = self.pandas.Categorical.from_codes(index.codes[position], index.levels[position])
        return self.pandas.Series(coded)

    def series(self, position: int) -> nw.Series[Any]:
        values = self.pandas.Series(self._values(position, None).array, name="")
        series: nw.Series[Any] = nw.from_native(values, series_only=True)
        return series

    def column(self, position: int, rows: int | None, is_plain: bool = False) -> Column:
        return columns.from_pandas(self.pandas, self._values(position, rows), is_plain)

    def matrix(self, positions: list[int], rows: int | None) -> NDArray[Any]:
        own = [position - self.levels for position in positions]
        dtypes = {self.dtypes[position] for position in own}
        is_single = all(each.kind == "f" and getattr(each, "itemsize", 8) <= 4 for each in dtypes)
        dtype = F32 if is_single else F64
        if len(own) == 1 or not all(
            isinstance(each, np.dtype) and each.kind != "O" for each in dtypes
        ):
            found = [self._values(i, rows).to_numpy(dtype, na_value=np.nan) for i in positions]
            return found[0][np.newaxis] if len(found) == 1 else np.stack(found)
        part = self.given if rows is None or rows == self.length else self.given.iloc[:rows]
        if len(own) < len(self.dtypes):
            part = part.iloc[
                :, slice(own[0], own[-1] + 1) if own[-1] - own[0] == len(own) - 1 else own
            ]
        return part.to_numpy(dtype).T  # type: ignore[no-any-return]

    def filtered(self, rows: NDArray[np.bool_]) -> Any:
        return self.given.loc[rows]

    def like(
        self, results: NDArray[Any], rows: NDArray[np.bool_] | None, left_out: Collection[int]
    ) -> Any:
        given, pandas = self.given, self.pandas
        if self.is_series:
            result = pandas.Series(results[0], given.index, name=given.name, copy=False)
            return self.restore(result if rows is None else result.loc[rows])
        own = [position - self.levels for position in self.positions]
        labels = given.columns if len(own) == len(self.dtypes) else given.columns[own]
        result = pandas.DataFrame(results.T, given.index, labels.view(), copy=False)
        for position in sorted(set(range(len(self.dtypes))).difference(own)):
            passing = self._own(position)
            result.insert(position, passing.name, passing, allow_duplicates=True)
        if left_out:
            result = result.iloc[
                :, np.delete(np.arange(len(self.dtypes)), [own[i] for i in left_out])
            ]
        return self.restore(result if rows is None else result.loc[rows])


def open_frame(
    name: str, x: Any, by: Choice, time: Choice, *, has_row_numbers: bool = False, **how: Any
) -> Frame | None:
    """None unless `x` is a frame or a series. With `has_row_numbers`, a default index counts."""
    known = nw.dependencies
    frame: Frame
    if isinstance(x, nw.DataFrame | nw.Series):
        x = x.to_native()
    if known.is_pandas_like_dataframe(x) or known.is_pandas_like_series(x):
        import pandas

        if isinstance(x, pandas.DataFrame | pandas.Series):
            frame = _Pandas(pandas, x, lambda result: result, has_row_numbers)
        else:
            host = nw.from_native(x, allow_series=True).to_pandas()
            frame = _Pandas(pandas, host, type(x), has_row_numbers)
    else:
        arrow = known.get_pyarrow()
        is_one_chunk = bool(arrow) and isinstance(x, arrow.Array)
        given = nw.from_native(
            arrow.chunked_array([x]) if is_one_chunk else x, allow_series=True, pass_through=True
        )
        if isinstance(given, nw.LazyFrame):
            raise TypeError(f"{name} is a LazyFrame; collect() it first")
        if not isinstance(given, nw.DataFrame | nw.Series):
            return None
        frame = _Arrow(given, is_one_chunk)
    frame.arrange(name, by, time, **how)
    return frame
