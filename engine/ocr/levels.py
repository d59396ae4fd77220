"""The accuracies that a team requires of an engine, and the verdict that follows."""

from dataclasses import asdict, dataclass
from enum import StrEnum

from engine.ocr.counts import Counts

# A level typed as 99.9% is not exactly 999/1000 once it has been divided by 100.
ROUNDING = 1e-12


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCOMPLETE = "incomplete"
    NONE = "none"

    @property
    def label(self) -> str:
        return "No required level" if self is Verdict.NONE else self.capitalize()


@dataclass(frozen=True)
class Check:
    """One required level, beside what was reached. `measure` names a rate of `Counts`."""

    measure: str
    required: float
    reached: float | None

    @property
    def is_met(self) -> bool:
        return self.reached is not None and self.reached >= self.required - ROUNDING


@dataclass(frozen=True)
class Levels:
    """The least accuracies that pass, as fractions."""

    char_accuracy: float | None = None
    word_accuracy: float | None = None

    def checks(self, counts: Counts) -> list[Check]:
        return [
            Check(measure, required, getattr(counts, measure))
            for measure, required in asdict(self).items()
            if required is not None
        ]

    def verdict(self, counts: Counts, is_complete: bool) -> Verdict:
        """`is_complete` says whether the counts cover every page of the ground truth."""
        if not is_complete:
            return Verdict.INCOMPLETE
        if not (checks := self.checks(counts)):
            return Verdict.NONE
        return Verdict.PASS if all(check.is_met for check in checks) else Verdict.FAIL
