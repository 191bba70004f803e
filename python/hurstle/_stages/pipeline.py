"""Pipelines: a source, stages on one device, and iteration over what comes out."""

from __future__ import annotations

import copy
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from hurstle import _core
from hurstle._features.fit import rule_of
from hurstle._features.recipe import METHODS, WARMUPS, options_of
from hurstle._interop.exchange import common_home
from hurstle._runtime import devices as _devices
from hurstle._runtime.keywords import CODES, MAX_INTEGER, MAX_UNSIGNED, choice, integer, precision
from hurstle._runtime.running import interruptibly
from hurstle._simulation.options import checked_options
from hurstle._simulation.simulate import seed_or_drawn
from hurstle._stages.pipeline_run import Feed, results_of
from hurstle._stages.source import Path
from hurstle._stages.stage import Stage

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

MAX_DEPTH = 64
SPANS = ("piece", "series")


class _Builder:
    """A pipeline of the library's, while it is put together."""

    def __init__(self, device: str, depth: int) -> None:
        self.device = device
        self.handle = _core.pipeline_create(device, depth)
        self.dtype: np.dtype[Any] | None = None  # of the first array of an item so far
        self.length = 0  # of a whole series, if known


Step = Callable[[_Builder], None]


class Pipeline:
    """Streams items through stages, which run on the device while the next items are moved.

        edges = hurstle.Pipeline(images).stage(grey).stage(sobel, gain=2)
        for picture in edges:
            save(picture)

    Each method gives a longer pipeline and leaves this one as it is. Each iteration is a run, which
    gives NumPy arrays, or tuples of them, in order. Leaving the loop stops the run.

    Args:
        source: An iterable of arrays, or of tuples of arrays, of one type and rank. It is read
            ahead, on another thread.
        device: "auto" is a GPU if there is one.
        depth: The most items between the source and the loop at once.

    Attributes:
        report: Where the time of the latest finished run went, as a table.
    """

    def __init__(self, source: Iterable[Any], *, device: str = "auto", depth: int = 5) -> None:
        if not isinstance(source, Iterable):
            raise TypeError(f"source must be an iterable of arrays, not {type(source).__name__}")
        self.report = ""
        self._source: Iterable[Any] | None = source
        self._device = device
        self._depth = integer("depth", depth, 1, MAX_DEPTH)
        self._steps: tuple[Step, ...] = ()
        self._simulated: tuple[int, np.dtype[Any] | None] = (MAX_INTEGER, None)
        self._home: str | None = None

    def _then(self, step: Step) -> Pipeline:
        longer = copy.copy(self)
        longer._steps += (step,)
        longer.report = ""
        return longer

    @classmethod
    def simulate(
        cls,
        model: Path,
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
        dtype = precision(dtype)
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
        )
        count = 0 if paths is None else integer("paths", paths)
        path_options = {
            "seed": seed_or_drawn(seed),
            "first_path": integer("first_path", first_path, 0, MAX_UNSIGNED),
            "paths": count,
            "batch": integer("batch", batch),
            "piece": None if piece is None else integer("piece", piece),
        }

        def add(builder: _Builder) -> None:
            _core.pipeline_add_simulation(builder.handle, options.for_binding(), path_options)
            builder.dtype = dtype
            builder.length = steps + 1

        pipeline = cls((), device=device, depth=depth)._then(add)
        pipeline._source = None
        pipeline._simulated = (count * steps or MAX_INTEGER, dtype)
        return pipeline

    def stage(self, stage: Stage, /, **fixed: Any) -> Pipeline:
        """Adds a stage. An item's arrays go to the inputs that are not `fixed`, in order.

        The outputs that are not fixed are the next item. One that is fixed must be on the
        pipeline's device, and keeps its contents from item to item.
        """
        if not isinstance(stage, Stage):
            raise TypeError(f"stage must be a hurstle.Stage, not {type(stage).__name__}")
        bound = stage._bind(fixed)
        free = [name for name in stage._outputs if name not in bound]

        def add(builder: _Builder) -> None:
            _core.pipeline_add_stage(builder.handle, stage._on(builder.device), stage._named(bound))
            builder.dtype = stage._parameters[free[0]].dtype if free else None

        longer = self._then(add)
        arrays = [value for value in bound.values() if not isinstance(value, float | str)]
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
        rule = rule_of(d, threshold, window, expanding, whole_first)
        way = choice("method", method, METHODS)
        code = choice("span", span, SPANS)
        most = 0 if length is None else integer("length", length)
        choice("warmup", warmup or "nan", WARMUPS[:2])

        def add(builder: _Builder) -> None:
            dtype = 0 if builder.dtype is None else CODES[builder.dtype]
            values = most or (builder.length if expanding else 0)
            options = options_of(rule, warmup, way, dtype, values, 0, False)
            _core.pipeline_add_diff(builder.handle, options, code)

        return self._then(add)

    def feed_back(self, rounds: int, *, stages: int = 1, every: int | None = None) -> Pipeline:
        """Makes the last `stages` a loop, which each item goes round `rounds` times on the device.

        The last round's result goes on, and so does that of each round that `every` divides.
        """
        loop = (integer("stages", stages), integer("rounds", rounds))
        period = 0 if every is None else integer("every", every)
        return self._then(lambda builder: _core.pipeline_feed_back(builder.handle, *loop, period))

    def __iter__(self) -> Generator[Any, None, None]:
        values, dtype = self._simulated
        feed = None
        if self._source is not None:
            feed = Feed(iter(self._source))
            if not feed.dtypes:
                return
            dtype = feed.dtypes[0]
        assert dtype is not None
        builder = _Builder(_devices.choose(self._device, values, dtype, self._home), self._depth)
        if feed:
            _core.pipeline_add_source(builder.handle, feed.next_item, feed.ports)
            builder.dtype = dtype
        interruptibly(lambda: [step(builder) for step in self._steps])
        # The steps hold the fixed outputs, which the run writes.
        yield from results_of(builder.handle, feed, self._steps)
        self.report = _core.pipeline_report(builder.handle)
