"""Pipelines: a source, stages on one device, and iteration over what comes out."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Generator, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from hurstle import _core
from hurstle._features.fit import METHODS, WARMUPS, options_of, window_of
from hurstle._interop.exchange import common_home, mark_written, snapshot
from hurstle._runtime import devices as _devices
from hurstle._runtime.keywords import (
    MAX_INTEGER,
    MAX_UNSIGNED,
    OUTPUT_CODES,
    choice,
    integer,
    path_type,
    real,
)
from hurstle._simulation.mix import Mix
from hurstle._simulation.options import checked_options
from hurstle._simulation.simulate import seed_or_drawn
from hurstle._stages.pipeline_run import Builder, Run, Step
from hurstle._stages.pipeline_source import SourceReader
from hurstle._stages.source import Path
from hurstle._stages.stage import Stage

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

MAX_DEPTH = 64
SPANS = ("piece", "series")


class Pipeline:
    """Streams items through stages, which run on the device while the next items are moved.

        edges = hurstle.Pipeline(images).stage(grey).stage(sobel, gain=2)
        for picture in edges:
            save(picture)

    Each method gives a longer pipeline and leaves this one as it is. Each iteration is a run, which
    gives NumPy arrays, or tuples of them, in order. Leaving the loop stops the run.

    Args:
        source: An iterable of arrays, or of tuples of arrays, of one type and rank. It is read
            ahead, all on one other thread. What was read ahead of a loop that is left is dropped.
        device: "auto" is a GPU, if there is one, for stages; and the CPU for differencing alone.
        depth: The most items between the source and the loop at once.

    Attributes:
        report: Where the time of the latest finished run went, as a table.
    """

    def __init__(self, source: Iterable[Any], *, device: str = "auto", depth: int = 5) -> None:
        if not isinstance(source, Iterable):
            raise TypeError(f"source must be an iterable of arrays, not {type(source).__name__}")
        self.report = ""
        self._source: Iterable[Any] | None = source
        self._device = _devices.device_name(device)
        self._depth = integer("depth", depth, 1, MAX_DEPTH)
        self._steps: tuple[Step, ...] = ()
        # What `choose` is told. An iterable may have no end, and its type is not yet known.
        self._job: dict[str, Any] = {"kind": "diff", "shape": (MAX_INTEGER, 1024)}
        self._home: str | None = None
        self._fixed_outputs: tuple[Any, ...] = ()

    def _then(self, step: Step) -> Pipeline:
        longer = copy.copy(self)
        longer._steps += (step,)
        longer.report = ""
        return longer

    @classmethod
    def simulate(
        cls,
        model: Path | Mix,
        /,
        *,
        batch: int,
        paths: int | None = None,
        piece: int | None = None,
        steps: int = 1024,
        horizon: float = 1.0,
        seed: int | None = None,
        first_path: int = 0,
        every: int | None = None,
        at: ArrayLike | None = None,
        events: int | None = None,
        component: str | Sequence[str] | None = None,
        noise: bool = False,
        antithetic: bool = False,
        paths_per_draw: int | None = None,
        standardize: bool = False,
        dtype: Any = "f64",
        device: str = "auto",
        depth: int = 5,
        **parameters: Any,
    ) -> Pipeline:
        """A pipeline whose source makes `batch` paths at a time on the device.

        With `paths` None it has no end. `piece` cuts each batch in time, into items of so many
        values. The rest is as for `hurstle.simulate`, and so are the paths.
        """
        steps = integer("steps", steps)
        dtype = path_type(dtype)
        options = checked_options(
            model,
            parameters,
            steps=steps,
            horizon=horizon,
            dtype=dtype,
            paths_per_draw=paths_per_draw,
            antithetic=antithetic,
            every=every,
            at=at,
            events=events,
            component=component,
            noise=noise,
            standardize=standardize,
        )
        count = 0 if paths is None else integer("paths", paths)
        path_options = {
            "seed": seed_or_drawn(seed),
            "first_path": integer("first_path", first_path, 0, MAX_UNSIGNED),
            "paths": count,
            "batch": integer("batch", batch),
            "piece": None if piece is None else integer("piece", piece),
        }

        def add(builder: Builder) -> None:
            _core.pipeline_add_simulation(builder.handle, options.for_binding(), path_options)
            builder.dtype = dtype
            builder.length = steps + 1

        pipeline = cls((), device=device, depth=depth)._then(add)
        pipeline._source = None
        # Its results go through pinned memory, at next to no cost.
        pipeline._job = options.outline() | {"kind": "simulate", "dtype": dtype, "kept": 1}
        pipeline._job["shape"] = (count or MAX_INTEGER, steps)
        return pipeline

    def stage(self, stage: Stage, /, **fixed: Any) -> Pipeline:
        """Adds a stage. An item's arrays go to the inputs that are not `fixed`, in order.

        The outputs that are not fixed are the next item. One that is fixed must be on the
        pipeline's device, and keeps its contents from item to item. A fixed input is copied now.
        """
        if not isinstance(stage, Stage):
            raise TypeError(f"stage must be a hurstle.Stage, not {type(stage).__name__}")
        bound = stage._bind(fixed)
        for name, value in bound.items():
            if name in stage._inputs and not isinstance(value, float | str):
                bound[name] = snapshot(value)
        free = [name for name in stage._outputs if name not in bound]

        def add(builder: Builder) -> None:
            _core.pipeline_add_stage(builder.handle, stage._on(builder.device), stage._named(bound))
            builder.dtype = stage._parameters[free[0]].dtype if free else None

        longer = self._then(add)
        arrays = [value for value in bound.values() if not isinstance(value, float | str)]
        longer._fixed_outputs += tuple(
            value
            for name, value in fixed.items()
            if {name, name.removesuffix("_")} & set(stage._outputs)
        )
        if self._source is not None:
            longer._job = self._job | {"kind": "pipeline"}
        longer._home = common_home([*arrays]) or self._home
        return longer

    def diff(
        self,
        d: float,
        *,
        threshold: float | None = None,
        window: int | None = None,
        expanding: bool = False,
        whole_first: bool = False,
        warmup: Literal["nan", "partial"] | None = None,
        method: Literal["auto", "direct", "fft"] = "auto",
        span: Literal["piece", "series"] = "piece",
        length: int | None = None,
    ) -> Pipeline:
        """Adds differencing along the last axis, as `hurstle.diff` has it.

        Args:
            span: What a row of an item holds: a piece, which goes on from the same row of the item
                before, or a whole series. A simulation starts afresh with each batch.
            length: The most values in a series, which an expanding window over an iterable needs.
        """
        options = {"d": real("d", d)} | window_of(threshold, window, expanding, whole_first)
        options["method"] = choice("method", method, METHODS)
        options["warmup"] = options_of(False, None, warmup, expanding)["warmup"]
        code = choice("span", span, SPANS)
        max_length = 0 if length is None else integer("length", length)
        choice("warmup", warmup or "nan", WARMUPS[:2])

        def add(builder: Builder) -> None:
            dtype = 0 if builder.dtype is None else OUTPUT_CODES[builder.dtype]
            values = max_length or (builder.length if expanding else 0)
            _core.pipeline_add_diff(
                builder.handle, options | {"dtype": dtype, "length": values}, code
            )

        return self._then(add)

    def feed_back(self, rounds: int, *, stages: int = 1, every: int | None = None) -> Pipeline:
        """Makes the last `stages` a loop, which each item goes round `rounds` times on the device.

        The last round's result goes on, and so does that of each round that `every` divides.
        """
        loop = (integer("stages", stages), integer("rounds", rounds))
        period = 0 if every is None else integer("every", every)
        return self._then(lambda builder: _core.pipeline_feed_back(builder.handle, *loop, period))

    def _begin(self, source_dtype: np.dtype[Any] | None) -> Builder:
        job: dict[str, Any] = {"dtype": source_dtype, "home": self._home} | self._job
        return Builder(_devices.choose(self._device, **job), self._depth)

    def __iter__(self) -> Generator[Any, None, None]:
        reader = None if self._source is None else SourceReader(self._source)
        run = Run(reader, self._begin, self._steps)
        try:
            with contextlib.closing(run.results()) as results:
                for result in results:
                    mark_written(*self._fixed_outputs)
                    yield result
        finally:
            mark_written(*self._fixed_outputs)
        self.report = run.report
