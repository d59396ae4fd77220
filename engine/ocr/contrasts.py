"""Compares the values of one condition on pages that are alike in the others."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.ocr.report import Group, Report, ScoredPage

# The work grows with the square of this.
MAX_CONDITIONS = 24
# These sum up other conditions, so they come last and are not said to differ beside them.
SUMMARIES = ("quality", "device")

# Pages that share the conditions held so far, by their value of the one that is compared.
Stratum = dict[str, list[ScoredPage]]


@dataclass(frozen=True)
class Contrast:
    condition: str
    groups: list[Group]
    # The other conditions that could not be held equal, and may be the true cause.
    confounders: list[str]

    @property
    def page_count(self) -> int:
        return sum(len(group.pages) for group in self.groups)


def compared_conditions(report: Report) -> list[str]:
    return sorted(report.varied_conditions, key=SUMMARIES.__contains__)[:MAX_CONDITIONS]


def contrast(report: Report, condition: str, value_of: Mapping[str, str]) -> Contrast:
    """`value_of` gives the group for each of the condition's values. Other pages are left out.

    If noise was tried only at 300 dpi, the noisy pages must not count against that resolution.
    """
    whole: Stratum = defaultdict(list)
    for page in sorted(report.scored.pages, key=lambda page: page.name):
        if page.counts.truth_chars and (value := value_of.get(page.conditions.get(condition, ""))):
            whole[value].append(page)
    if len(whole) < 2:
        return Contrast(condition, [], [])
    strata, confounders = [whole], []
    for other in compared_conditions(report):
        if other == condition:
            continue
        finer = [part for stratum in strata for part in _split(stratum, other)]
        # A likeness is not worth most of the pages.
        if 2 * sum(map(_fewest, finer)) >= _fewest(whole):
            strata = finer
        elif other not in SUMMARIES:
            confounders.append(other)
    return Contrast(condition, [Group(_pooled(strata, v), v) for v in whole], confounders)


def _split(stratum: Stratum, condition: str) -> list[Stratum]:
    """The parts that still have every value."""
    parts: dict[str, Stratum] = defaultdict(lambda: defaultdict(list))
    for value, pages in stratum.items():
        for page in pages:
            parts[page.conditions.get(condition, "")][value].append(page)
    return [part for part in parts.values() if len(part) == len(stratum)]


def _fewest(stratum: Stratum) -> int:
    return min(map(len, stratum.values()))


def _pooled(strata: Sequence[Stratum], value: str) -> list[ScoredPage]:
    """Every value gets the same mix of the strata."""
    if len(strata) == 1:
        return strata[0][value]
    return [page for stratum in strata for page in stratum[value][: _fewest(stratum)]]
