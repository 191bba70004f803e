"""Markdown, printed as it is measured, so that a run that is cut short keeps what it had."""

import math
from collections.abc import Iterable, Sequence

from suite import formulas
from suite.bars import Bar
from suite.jobs import LARGEST_INPUT, LOWEST_INPUT, Job, TransferJob, size_in_bytes
from suite.tables import Results, Table
from suite.timing import Failure, Result, Timing

FAILURE_CELLS = {"absent": "absent", "wrong": "**wrong result**", "failed": "**failed**"}
PARTIAL = "†"


def say(text: str = "") -> None:
    print(text, flush=True)


def table_row(cells: Iterable[str]) -> None:
    say("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")


def start_table(title: str, headings: Sequence[str]) -> None:
    say(f"\n## {title}\n")
    table_row(headings)
    table_row("---" for _ in headings)


def figure(value: float) -> str:
    """Three significant digits, or all of the whole part."""
    decimals = max(0, 2 - math.floor(math.log10(value)))
    return f"{value:,.{decimals}f}"


def cell(table: Table, job: Job, result: Result | None) -> str:
    if result is None:
        return ""
    if isinstance(result, Failure):
        return FAILURE_CELLS[result.kind]
    if table.unit == "GB/s":
        sides = 2 if isinstance(job, TransferJob) and job.direction == "copy" else 1
        return figure(sides * size_in_bytes(job) / result.seconds / 1e9)
    if table.unit != "ms":
        return figure(job.count / result.seconds / (1e9 if table.unit[0] == "G" else 1e6))
    text = figure(1e3 * result.seconds) + (PARTIAL if result.share < 1 else "")
    if table.with_errors and result.error is not None:
        text += f" ({result.error:.0e})"
    return text


def machine(facts: dict[str, str], command: str) -> None:
    say("# hurstle benchmark\n")
    for name, fact in (facts | {"Command": f"`{command}`"}).items():
        say(f"- {name}: {fact}")
    say(
        f"\nMedians after a checked first run, planning left out, with the contenders of a row "
        f"taking turns. Paths have H = {formulas.HURST}. Differencing has d = {formulas.ORDER}, "
        f"on values from {LOWEST_INPUT:g} to {LARGEST_INPUT:g}. Data stays on its device unless "
        f"the table says otherwise."
    )


def start(table: Table) -> None:
    names = [contender.name for contender in table.contenders]
    start_table(f"{table.title} ({table.unit})", [table.heading, *names])


def row(table: Table, label: str, results: dict[str, Result]) -> None:
    job = table.rows[label]
    cells = (cell(table, job, results.get(contender.name)) for contender in table.contenders)
    table_row([label, *cells])


def footnotes(table: Table, results: Results) -> None:
    timings = [
        (label, name, result)
        for label, cells in results.items()
        for name, result in cells.items()
        if isinstance(result, Timing)
    ]
    notes = []
    if table.with_errors:
        notes.append("In brackets: the worst sampled error, over the largest input.")
    if table.unit == "ms" and any(timing.share < 1 for _, _, timing in timings):
        notes.append(f"{PARTIAL} Timed on a part of the job, and scaled up.")
    methods: dict[str, list[str]] = {}
    for label, name, timing in timings:
        if timing.method and name == table.contenders[0].name:
            methods.setdefault(timing.method, []).append(label)
    if methods:
        picks = "; ".join(f"{method} for {' / '.join(rows)}" for method, rows in methods.items())
        notes.append(f"The plan picked {picks}.")
    if notes:
        say("\n" + " ".join(notes))


def failures(results: dict[str, Results], left_out: Sequence[str]) -> None:
    places: dict[tuple[str, Failure], list[str]] = {}
    for key, rows in results.items():
        for label, cells in rows.items():
            for name, result in cells.items():
                if isinstance(result, Failure):
                    places.setdefault((name, result), []).append(f"{key} {label}")
    if not places and not left_out:
        return
    say("\n## Not measured\n")
    for note in left_out:
        say(f"- {note}")
    for (name, failure), where in places.items():
        more = f" and {len(where) - 1} more" if len(where) > 1 else ""
        what = FAILURE_CELLS[failure.kind].strip("*")
        place = "" if failure.kind == "absent" else f" at {where[0]}{more}"
        say(f"- {name}: {what}{place}: {failure.reason}")


def bars(title: str, judged: Sequence[Bar], results: dict[str, Results], scaled: bool) -> None:
    start_table(title, ["Work", "Steps or window", "Bar", "Measured", "Verdict"])
    for bar in judged:
        scores, verdict = bar.judge(results.get(bar.table, {}))
        measured = (figure(scores[label]) if label in scores else "-" for label in bar.rows)
        suffix = ", at a scaled size" if scaled and scores else ""
        cells = [bar.work, " / ".join(bar.rows), bar.text, " / ".join(measured) if scores else ""]
        table_row([*cells, ("**missed**" if verdict == "missed" else verdict) + suffix])
