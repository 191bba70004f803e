"""What all results share: look-up by name, and their forms as a table."""

import dataclasses
import math
import operator
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hurstle._features.result_table import Columns, as_frame, as_html, as_text, key_column
from hurstle._runtime.pickles import Pickled

NAMES_LISTED = 5


@dataclasses.dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Result(Pickled):
    """A subclass's fields before `status` are settings, and the rest are arrays over the series.

    Those may have one more axis over time, and after that one over terms. A field that is added
    needs a default, which stands for every series of an older pickle.
    """

    backend: str | None = None  # the input's frame library
    by: Hashable | None = None  # a long frame's key; `column` then has keys, or (column, key) pairs

    if TYPE_CHECKING:

        @property
        def column(self) -> tuple[Hashable, ...] | None: ...
        @property
        def status(self) -> Any: ...

    # Python would otherwise iterate by looking up 0, 1, 2 and so on.
    __iter__ = None

    def _times(self) -> Columns:
        """What labels the axis over time, if there is one."""
        return {}

    def _shape(self) -> tuple[int, ...]:
        """That of the series."""
        shape: tuple[int, ...] = np.shape(self.status)
        return shape[:-1] if self._times() else shape

    def _names(self) -> tuple[Hashable, ...] | None:
        return None if self.column == (None,) else self.column

    def _members(self) -> Columns:
        names = [field.name for field in dataclasses.fields(self)]
        shape = np.shape(self.status)
        members = {name: np.asarray(getattr(self, name)) for name in names[names.index("status") :]}
        return {
            name: values if values.ndim >= len(shape) else np.broadcast_to(values, shape)
            for name, values in members.items()
        }

    def _settings(self) -> dict[str, Any]:
        skipped = {"column", *self._members()}
        fields = (field for field in dataclasses.fields(self) if not field.kw_only)
        return {each.name: getattr(self, each.name) for each in fields if each.name not in skipped}

    def _keys(self) -> list[tuple[str, np.ndarray[Any, Any]]]:
        """The columns that say which series a row is of."""
        names, shape = self._names(), self._shape()
        if names is None:
            places = np.indices(shape).reshape(len(shape), math.prod(shape))
            return [(f"axis_{i}" if len(shape) > 1 else "series", p) for i, p in enumerate(places)]
        if self.by is None:
            return [("column", key_column(names))]
        pairs = [name for name in names if isinstance(name, tuple)]
        if len(pairs) < len(names):
            return [(str(self.by), key_column(names))]
        columns, keys = zip(*pairs, strict=True)
        return [("column", key_column(columns)), (str(self.by), key_column(keys))]

    def _table(self, settings: dict[str, Any]) -> Columns:
        rows, count = np.size(self.status), math.prod(self._shape())
        table = {name: np.tile(values, count) for name, values in self._times().items()}
        table |= {name: np.full(rows, value) for name, value in settings.items()}
        for name, values in self._members().items():
            if values.ndim == np.ndim(self.status):
                table[name] = values.flatten()
            else:
                terms = range(values.shape[-1])
                table |= {f"{name}_{i + 1}": values[..., i].flatten() for i in terms}
        keys: Columns = {}
        for name, values in self._keys():
            while name in table or name in keys:
                name += "_"
            keys[name] = np.repeat(values, rows // count)
        return keys | table

    def to_frame(self, *, backend: str | None = None) -> Any:
        """A frame with a row for each series, or for each series and time.

        Args:
            backend: "pandas", "polars" or "pyarrow". By default it is the library that the input
                came from, or else the first of these that is installed.
        """
        return as_frame(self._table(self._settings()), backend, self.backend)

    def _title(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings().items())
        title = f"{type(self).__name__}({settings}): {math.prod(self._shape()):,} series"
        if self._times():
            title += f" at {np.shape(self.status)[-1]:,} times"
        failed = np.count_nonzero(np.asarray(self.status) != "ok")
        return f"{title}, {failed:,} not ok" if failed else title

    def __repr__(self) -> str:
        return as_text(self._title(), self._table({}))

    def _repr_html_(self) -> str:
        return as_html(self._title(), self._table({}))

    def _place_of_name(self, key: Hashable, names: tuple[Hashable, ...]) -> int:
        count = names.count(key)
        if count == 1:
            return names.index(key)
        if count:
            raise KeyError(f"{count} series are named {key!r}; see to_frame()")
        if key in self._members():
            raise KeyError(f"no series is named {key!r}; the member is result.{key}")
        import difflib

        folded = {str(name).casefold(): name for name in names}
        near = difflib.get_close_matches(str(key).casefold(), folded, 1)
        listed = ", ".join(map(repr, names[:NAMES_LISTED]))
        if len(names) > NAMES_LISTED:
            listed += f" and {len(names) - NAMES_LISTED:,} more"
        hint = f"did you mean {folded[near[0]]!r}?" if near else f"the names are {listed}"
        raise KeyError(f"no series is named {key!r}; {hint}")

    def _place(self, key: Any) -> tuple[int, ...]:
        shape = self._shape()
        if (names := self._names()) is not None:
            return (self._place_of_name(key, names),)[: len(shape)]
        indices = key if isinstance(key, tuple) else (key,)
        if len(indices) > len(shape) or not all(isinstance(i, int | np.integer) for i in indices):
            advice = f"give a position in the shape {shape}" if shape else "there is only one"
            raise KeyError(f"no series is at {key!r}: they have no names, and {advice}")
        if not all(-size <= i < size for i, size in zip(indices, shape, strict=False)):
            raise KeyError(f"no series is at {key!r}: their shape is {shape}")
        return tuple(map(operator.index, indices))

    def __contains__(self, name: Hashable) -> bool:
        return name in (self._names() or ())

    def __getitem__(self, key: Hashable) -> Self:
        """The result of the series with this name, or at this position if they have no names."""
        place = self._place(key)
        if not place:
            return self
        is_scalar = len(place) == np.ndim(self.status)
        members: dict[str, Any] = {}
        for name, values in self._members().items():
            part = values[place]
            members[name] = np.asarray(part).tolist() if is_scalar else part
        if (names := self._names()) is not None:
            members["column"] = (names[place[0]],)
        return dataclasses.replace(self, **members)

    def _labels(self) -> list[str]:
        """A name for each series, for plots."""
        keys = [values for _, values in self._keys()]
        return [", ".join(map(str, each)) for each in zip(*keys, strict=True)] or ["the series"]
