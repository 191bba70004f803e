"""An order and a window for each series, and the file that saves them (docs/features.md)."""

import contextlib
import math
import os
from collections.abc import Hashable, Sequence
from typing import Any, BinaryIO, NamedTuple

from hurstle._runtime.keywords import choice, flag, integer, positive, real

FORMAT = "hurstle-fit"
VERSION = 1
MAX_BYTES = 1 << 30
MAX_LEVELS = 64
READ_BYTES = 1 << 16
MISSING = ("propagate", "skip", "ffill", "error")


class Rule(NamedTuple):
    """The first members of hst_diff_options."""

    d: float
    threshold: float
    window: int
    expanding: bool
    whole_first: bool


class Fit(NamedTuple):
    names: tuple[str, ...] | None
    rules: list[Rule | None]  # None for a series without an order
    log: bool
    missing: str | None


def rule_of(
    d: Any, threshold: float | None, window: int | None, expanding: bool, whole_first: bool
) -> Rule:
    expanding = flag("expanding", expanding)
    if (threshold is not None) + (window is not None) + expanding > 1:
        raise ValueError("give only one of threshold, window and expanding")
    return Rule(
        real("d", d),
        0.0 if threshold is None else positive("threshold", threshold),
        0 if window is None else integer("window", window),
        expanding,
        flag("whole_first", whole_first),
    )


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(f"series_{index + 1}" for index in range(count))


def own_names(names: Sequence[Hashable] | None) -> tuple[str, ...] | None:
    """None for those that an array, or a frame made from one, is given."""
    if names is None or tuple(names) in (_numbered(len(names)), tuple(range(len(names))), (None,)):
        return None
    return tuple(map(str, names))


def pair(
    ours: Sequence[Hashable] | None,
    count: int,
    theirs: Sequence[Hashable] | None,
    total: int,
    who: str,
) -> list[int]:
    """Where each of our `count` series is among their `total`: by name, or else by position."""
    ours, theirs = own_names(ours), own_names(theirs)
    if ours is None or theirs is None or ours == theirs or count == total == 1:
        if count != total:
            raise ValueError(f"{who} has {total} series, but there are {count} here")
        return list(range(count))
    places = []
    for name in ours:
        found = [i for i, other in enumerate(theirs) if other == name]
        found = found or [i for i, other in enumerate(theirs) if other.lower() == name.lower()]
        if len(found) != 1:
            raise ValueError(f"{who} has {len(found) or 'no'} columns named {name!r}")
        places.append(found[0])
    return places


def _flag(members: dict[str, Any], name: str) -> bool:
    value = members.get(name, False)
    if not isinstance(value, bool):
        raise TypeError(f"{name} must be true or false, not {value!r}")
    return value


def _parse(saved: Any) -> Fit:
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError(f"its format is not {FORMAT!r}")
    if saved["version"] != VERSION:
        raise ValueError(
            f"its version is {saved['version']!r}, and this release reads {VERSION}; "
            "upgrade hurstle"
        )
    rules = [
        None
        if each["d"] is None
        else rule_of(
            each["d"], None, each["window"], each["window"] is None, _flag(each, "whole_first")
        )
        for each in saved["columns"]
    ]
    missing = saved.get("missing")
    if missing is not None:
        choice("missing", missing, MISSING)
    names = own_names([each["name"] for each in saved["columns"]])
    return Fit(names, rules, _flag(saved, "log"), missing)


def _text_of(stream: BinaryIO) -> str:
    """A file's size is known at once, and a pipe's only as it is read."""
    size = os.fstat(stream.fileno()).st_size
    data = bytearray()
    while max(size, len(data)) <= MAX_BYTES:
        if not (part := stream.read(READ_BYTES)):
            return data.decode("utf-8-sig")
        data += part
    raise ValueError(f"it is larger than {MAX_BYTES >> 30} GiB")


def _is_too_deep(saved: Any) -> bool:
    """As for the command, empty brackets are no level."""
    values = [saved]
    for _ in range(MAX_LEVELS + 1):
        holders = [each for each in values if isinstance(each, dict | list)]
        values = [v for each in holders for v in (each.values() if type(each) is dict else each)]
    return bool(values)


def _load(stream: BinaryIO) -> Any:
    import json

    with contextlib.suppress(RecursionError):
        saved = json.loads(_text_of(stream))
        if not _is_too_deep(saved):
            return saved
    raise ValueError(f"it has more than {MAX_LEVELS} levels of brackets")


def read(file: str | os.PathLike[str]) -> Fit:
    with open(file, "rb") as stream:
        try:
            return _parse(_load(stream))
        except (KeyError, TypeError, ValueError) as fault:
            reason = f"it lacks {fault}" if isinstance(fault, KeyError) else fault
            raise ValueError(f"{os.fspath(file)} is not a fit: {reason}") from None


def write(
    file: str | os.PathLike[str], fit: Fit, records: list[dict[str, Any]], **remarks: object
) -> None:
    """The file appears whole or not at all."""
    import json

    columns = []
    names = fit.names or _numbered(len(fit.rules))
    for name, rule, record in zip(names, fit.rules, records, strict=True):
        column: dict[str, object] = {"name": name, "d": rule and rule.d}
        if rule:
            column |= {"window": rule.window or None, "whole_first": rule.whole_first}
        for key, value in record.items():
            column[key] = None if isinstance(value, float) and not math.isfinite(value) else value
        columns.append(column)
    head = {"format": FORMAT, "version": VERSION, "log": fit.log, "missing": fit.missing}
    text = json.dumps({**head, **remarks, "columns": columns}, indent=2, ensure_ascii=False)
    path = os.path.realpath(file)
    draft = f"{path}.{os.urandom(4).hex()}"
    try:
        with open(draft, "x", encoding="utf-8") as stream:
            stream.write(text + "\n")
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.remove(draft)
