"""Proving stages safe."""

from collections.abc import Iterable
from dataclasses import dataclass

from hurstle import _core
from hurstle._runtime.keywords import positive
from hurstle._runtime.pickles import Pickled
from hurstle._runtime.running import interruptibly
from hurstle._stages.source import Defines, Path, source_of

VERDICTS = ("unknown", "proved", "refuted")


@dataclass(frozen=True)
class Obligation(Pickled):
    """An entry of `hurstle verify --json`."""

    stage: str
    kind: str  # such as "index", "overflow" or "race"
    text: str
    file: str
    line: int
    column: int
    verdict: str
    reason: str | None  # why it is unknown, or how it fails
    inputs: str | None  # the smallest found that make it fail


@dataclass(frozen=True)
class Proof(Pickled):
    """It is true only if everything is proved."""

    verdict: str  # "refuted" if any obligation is, else "unknown" if any is, else "proved"
    obligations: tuple[Obligation, ...]
    notes: str  # which certificates were used, saved or refused

    def __bool__(self) -> bool:
        return self.verdict == "proved"


def verify(
    source: Path,
    *,
    defines: Defines = None,
    include_folders: Iterable[Path] = (),
    certificate: Path | None = None,
    solver: str | None = None,
    recheck: str | None = None,
    seconds: float | None = None,
) -> Proof:
    """Proves the stages of Stage C source safe for all inputs, or finds inputs that fail.

    A refutation is no exception, nor is a missing solver; source that is refused is a ValueError.

    Args:
        source: A file, or the text itself if it has a line break.
        defines, include_folders: As a compiler's -D and -I.
        certificate: A folder in which proofs are looked for and saved.
        solver: By default $HURSTLE_SOLVER, else "z3".
        recheck: A second solver, such as "cvc5", that must confirm each proof.
        seconds: The time limit for each stage; by default 30.
    """
    where = source_of(source, defines, include_folders, certificate)
    limit = 0.0 if seconds is None else positive("seconds", seconds)
    verdict, records, notes = interruptibly(lambda: _core.verify(where, solver, recheck, limit))
    obligations = tuple(
        Obligation(stage, kind, text, file, line, column, VERDICTS[code], reason, inputs)
        for stage, kind, text, file, line, column, code, reason, inputs in records
    )
    return Proof(VERDICTS[verdict], obligations, notes)
