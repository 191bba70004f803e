"""The sweep's tables, with the worst ratios first."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from suite import report
from suite.sweep.cases import COPY, FILE_COPY, Draw
from suite.sweep.row import OURS
from suite.timing import Failure, Result, Timing

Results = Mapping[Draw, Mapping[str, Result]]
HEADINGS = ("Feature", "Through", "Device", "Series x length", "ms", "Copies")


@dataclass(frozen=True)
class Line:
    draw: Draw
    way: str
    seconds: float
    copies: float
    rival: str | None
    over_rival: float


def lines(results: Results) -> list[Line]:
    """The command's rival is also charged for `cp`, which starts a process and moves the files."""
    found = []
    for draw, cells in results.items():
        times = {name: each.seconds for name, each in cells.items() if isinstance(each, Timing)}
        rivals = times.keys() - {*OURS, COPY, FILE_COPY}
        for way in (name for name in OURS if name in times):
            best = min(rivals, key=times.__getitem__, default=None)
            copy, files = times[COPY], 0.0
            if way == "command":
                copy = files = times[FILE_COPY]
                # On a GPU its time is the driver's start, which the rival is spared.
                best = best if draw.kind == "cpu" else None
            ratio = times[way] / (times[best] + files) if best else 0
            found.append(Line(draw, way, times[way], times[way] / copy, best, ratio))
    return found


def _cells(line: Line) -> list[str]:
    draw = line.draw
    where = [draw.name, line.way, draw.kind, f"{draw.series:,} x {draw.length:,}"]
    return [*where, report.figure(1e3 * line.seconds), report.figure(line.copies)]


def _worst(found: Iterable[Line], ratio: Callable[[Line], float], most: int) -> list[Line]:
    """So many features, each by its worst line on a device; or with 0, every line."""
    ranked = sorted(found, key=ratio, reverse=True)
    if not most:
        return ranked
    firsts: dict[tuple[str, str], Line] = {}
    for line in ranked:
        firsts.setdefault((line.draw.name, line.draw.kind), line)
    return list(firsts.values())[:most]


def show(results: Results, most: int) -> None:
    found = lines(results)
    report.start_table("The sweep, by time over the rival's", [*HEADINGS, "Rival", "Over it"])
    rivalled = (line for line in found if line.rival)
    for line in _worst(rivalled, lambda line: line.over_rival, most):
        report.table_row([*_cells(line), str(line.rival), report.figure(line.over_rival)])
    report.start_table("The sweep's long and large jobs, by time over a copy's", HEADINGS)
    large = (line for line in found if line.draw.size in ("long", "large"))
    for line in _worst(large, lambda line: line.copies, most):
        report.table_row(_cells(line))


def failures(results: Results) -> dict[str, dict[str, dict[str, Result]]]:
    """As `report.failures` takes them."""
    return {
        "sweep": {
            f"{draw.name}, {draw.series:,} x {draw.length:,}, {draw.kind}": dict(cells)
            for draw, cells in results.items()
            if any(isinstance(each, Failure) for each in cells.values())
        }
    }
