"""A result as a table: in a frame, as text and as HTML."""

import importlib.util
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np

Columns: TypeAlias = dict[str, np.ndarray[Any, Any]]

BACKENDS = ("pandas", "polars", "pyarrow")
MAX_ROWS_SHOWN = 10
MAX_NAME_WIDTH = 32
LINE_WIDTH = 100
ELLIPSIS = "..."


def key_column(keys: Sequence[Hashable]) -> np.ndarray[Any, Any]:
    """Integers stay integers. Anything else becomes text, as a column can hold only one type."""
    if all(isinstance(key, int | np.integer) for key in keys):
        return np.array(keys)
    return np.array([str(key) for key in keys], dtype=object)


def as_frame(columns: Columns, backend: str | None, preferred: str | None) -> Any:
    import narwhals

    if backend is None:
        installed = (name for name in (preferred, *BACKENDS) if name)
        backend = next((name for name in installed if importlib.util.find_spec(name)), None)
    if backend is None:
        raise ImportError("to_frame needs pandas, Polars or PyArrow, and none is installed")
    library = narwhals.Implementation.from_string(backend)
    if library is narwhals.Implementation.UNKNOWN:
        raise ValueError(f"backend is {backend!r}; give one of {', '.join(map(repr, BACKENDS))}")
    data = {
        name: values.tolist() if values.dtype.kind in "OU" else values
        for name, values in columns.items()
    }
    frame = narwhals.from_dict(data, backend=library.to_native_namespace())
    if not library.is_pandas_like():
        reals = (name for name, values in columns.items() if values.dtype.kind == "f")
        frame = frame.with_columns(narwhals.col(*reals).fill_nan(None))
    return frame.to_native()


def shortened(name: object) -> str:
    """One line of at most MAX_NAME_WIDTH characters."""
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(name))
    if len(text) <= MAX_NAME_WIDTH:
        return text
    kept = (MAX_NAME_WIDTH - len(ELLIPSIS)) // 2
    return text[:kept] + ELLIPSIS + text[-kept:]


def _cell(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float | np.floating) else shortened(value)


def _says_nothing(values: np.ndarray[Any, Any]) -> bool:
    """A member that the method does not give, or a flag that is never raised."""
    if values.dtype.kind == "b":
        return not values.any()
    return values.dtype.kind == "f" and bool(np.isnan(values).all())


def _excerpt(columns: Columns) -> list[list[str]]:
    """Each column as its name and its cells, without the middle rows of a long table."""
    half = MAX_ROWS_SHOWN // 2
    return [
        [shortened(name), *map(_cell, values)]
        if len(values) <= MAX_ROWS_SHOWN
        else [shortened(name), *map(_cell, values[:half]), ELLIPSIS, *map(_cell, values[-half:])]
        for name, values in columns.items()
        if not _says_nothing(values)
    ]


def as_text(title: str, columns: Columns) -> str:
    """Columns that do not fit are only named, but a raised flag is always shown."""
    excerpt = _excerpt(columns)
    flags = [cells for cells in excerpt if cells[1] in ("True", "False")]
    room = LINE_WIDTH - sum(len(cells[0]) + 2 for cells in flags)
    shown, left_out = [], []
    for cells in excerpt:
        width = max(map(len, cells))
        room -= 0 if cells in flags else width + 2
        if room >= 0 or cells in flags:
            shown.append([cell.rjust(width) for cell in cells])
        else:
            left_out.append(cells[0])
    lines = [title, *("  ".join(row) for row in zip(*shown, strict=True))]
    if left_out:
        lines.append(f"and {', '.join(left_out)}")
    return "\n".join(lines)


def as_html(title: str, columns: Columns) -> str:
    from html import escape

    head, *body = zip(*_excerpt(columns), strict=True)

    def row(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    # The classes keep a notebook's MathJax from reading the text between two dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(title)}</p>'
        f'<table class="dataframe"><thead>{row("th", head)}</thead>'
        f"<tbody>{''.join(row('td', cells) for cells in body)}</tbody></table></div>"
    )
