"""What can be wrong with a page's files, and what that means for its score."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from engine.ocr.page_names import Place
from engine.ocr.text import TranscriptPage

PATHS_NAMED = 5


class Problem(StrEnum):
    MISSING_OUTPUT = "missing_output"
    UNREADABLE_OUTPUT = "unreadable_output"
    AMBIGUOUS_OUTPUT = "ambiguous_output"
    UNREADABLE_TRUTH = "unreadable_truth"
    AMBIGUOUS_TRUTH = "ambiguous_truth"
    MISNAMED_SCAN = "misnamed_scan"
    OUTPUT_WITHOUT_TRUTH = "output_without_truth"
    # Only a site's test sets have these two.
    AWAITING_CHECKING = "awaiting_checking"
    NOT_IN_THIS_RUN = "not_in_this_run"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def is_all_wrong(self) -> bool:
        """An engine gains nothing by dropping a page. With any other problem, it is left out."""
        return self in (Problem.MISSING_OUTPUT, Problem.UNREADABLE_OUTPUT, Problem.AMBIGUOUS_OUTPUT)

    @property
    def consequence(self) -> str:
        return "counted as all wrong" if self.is_all_wrong else "left out"


@dataclass(frozen=True)
class Reading:
    """A file's normalised pages, or else why it could not be read."""

    path: str
    pages: Sequence[TranscriptPage] = ()
    error: str = ""
    place: Place | None = None


@dataclass(frozen=True)
class Fault:
    problem: Problem
    path: str
    reason: str


def find_fault(truths: Sequence[Reading], outputs: Sequence[Reading]) -> Fault | None:
    if fault := _fault(truths, Problem.AMBIGUOUS_TRUTH, Problem.UNREADABLE_TRUTH):
        return fault
    if not outputs:
        return Fault(Problem.MISSING_OUTPUT, truths[0].path, "No output has this page's name.")
    return _fault(outputs, Problem.AMBIGUOUS_OUTPUT, Problem.UNREADABLE_OUTPUT)


def output_without_truth(output: Reading) -> Fault:
    reason = "No ground truth has this file's name."
    if output.place:
        reason = f"Its METS puts it on the page “{output.place.label}”, which has no ground truth."
    return Fault(Problem.OUTPUT_WITHOUT_TRUTH, output.path, reason)


def _fault(files: Sequence[Reading], ambiguous: Problem, unreadable: Problem) -> Fault | None:
    first = files[0]
    if len(files) > 1:
        paths = ", ".join(file.path for file in files[:PATHS_NAMED])
        reason = f"{len(files)} files have this page's name: {paths}. Keep only one."
        return Fault(ambiguous, first.path, reason)
    return Fault(unreadable, first.path, first.error) if first.error else None
