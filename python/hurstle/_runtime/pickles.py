"""The version that every pickle of ours holds. docs/stored.md has the rule for changing it."""

from typing import Any

from hurstle import _core

FORMAT = 1
FORMAT_KEY = "_hurstle_format"


def versioned(state: dict[str, Any], version: int = FORMAT) -> dict[str, Any]:
    return state | {FORMAT_KEY: version}


def opened(instance: object, state: dict[str, Any], newest: int = FORMAT) -> dict[str, Any]:
    """The attributes that `versioned` was given, in any format up to the class's `newest`."""
    if state.get(FORMAT_KEY) not in range(1, newest + 1):
        raise ValueError(
            f"this {type(instance).__name__} was pickled in format {state.get(FORMAT_KEY)!r}, and "
            f"hurstle {_core.version} reads {newest}; upgrade hurstle"
        )
    return {name: value for name, value in state.items() if name != FORMAT_KEY}


class Pickled:
    """A class whose attributes are pickled as they are."""

    def __getstate__(self) -> dict[str, Any]:
        return versioned(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(opened(self, state))
