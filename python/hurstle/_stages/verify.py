"""Proving stages safe."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from hurstle import _core
from hurstle._runtime.keywords import positive
from hurstle._runtime.pickles import Pickled
from hurstle._runtime.running import interruptibly
from hurstle._stages.source import Defines, Path, stage_source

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


def _obligation(members: dict[str, Any]) -> Obligation:
    verdict = VERDICTS[members["verdict"]]
    reason = None if verdict == "proved" else members["reason"]
    inputs = members["inputs"] if verdict == "refuted" else None
    members.update(verdict=verdict, reason=reason, inputs=inputs)
    return Obligation(**members)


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
    options = stage_source(source, defines, include_folders, certificate)._asdict() | {
        "solver": solver,
        "recheck": recheck,
        "seconds": None if seconds is None else positive("seconds", seconds),
    }
    proof = interruptibly(lambda: _core.verify(options))
    obligations = tuple(_obligation(each) for each in proof["obligations"])
    return Proof(VERDICTS[proof["verdict"]], obligations, proof["notes"])
