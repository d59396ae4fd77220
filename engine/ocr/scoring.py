"""Scores one page, including the page whose truth or output is missing or unusable."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from engine.ocr.alignment import count_errors
from engine.ocr.counts import Counts

PATHS_NAMED = 5


class Problem(StrEnum):
    MISSING_OUTPUT = "missing_output"
    UNREADABLE_OUTPUT = "unreadable_output"
    AMBIGUOUS_OUTPUT = "ambiguous_output"
    UNREADABLE_TRUTH = "unreadable_truth"
    AMBIGUOUS_TRUTH = "ambiguous_truth"
    OUTPUT_WITHOUT_TRUTH = "output_without_truth"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def consequence(self) -> str:
        all_wrong = (Problem.MISSING_OUTPUT, Problem.UNREADABLE_OUTPUT, Problem.AMBIGUOUS_OUTPUT)
        return "counted as all wrong" if self in all_wrong else "left out"


@dataclass(frozen=True)
class Reading:
    """A file's normalised text, or else why it could not be read."""

    path: str
    text: str = ""
    error: str = ""


@dataclass(frozen=True)
class Fault:
    problem: Problem
    path: str
    reason: str


@dataclass(frozen=True)
class PageScore:
    """A page that is left out has no counts."""

    counts: Counts | None
    fault: Fault | None = None


def score_page(truths: Sequence[Reading], outputs: Sequence[Reading]) -> PageScore:
    """Score the files that share a page's name. An engine gains nothing by dropping a page."""
    if fault := _fault(truths, Problem.AMBIGUOUS_TRUTH, Problem.UNREADABLE_TRUTH):
        return PageScore(None, fault)
    truth = truths[0]
    if not outputs:
        fault = Fault(Problem.MISSING_OUTPUT, truth.path, "No output has this page's name.")
    else:
        fault = _fault(outputs, Problem.AMBIGUOUS_OUTPUT, Problem.UNREADABLE_OUTPUT)
    return PageScore(count_errors(truth.text, "" if fault else outputs[0].text), fault)


def output_without_truth(path: str) -> Fault:
    return Fault(Problem.OUTPUT_WITHOUT_TRUTH, path, "No ground truth has this file's name.")


def _fault(files: Sequence[Reading], ambiguous: Problem, unreadable: Problem) -> Fault | None:
    first = files[0]
    if len(files) > 1:
        paths = ", ".join(file.path for file in files[:PATHS_NAMED])
        reason = f"{len(files)} files have this page's name: {paths}. Keep only one."
        return Fault(ambiguous, first.path, reason)
    return Fault(unreadable, first.path, first.error) if first.error else None
