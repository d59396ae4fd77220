"""Lays a run's conjuncts out by their first and second consonant."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

from engine.ocr.classes import script_of
from engine.ocr.intervals import wilson_interval
from engine.ocr.inventory import consonants_of
from engine.ocr.measures import Tally


@dataclass(frozen=True)
class ConjunctMap:
    """One script's conjuncts of two consonants."""

    script: str
    # The stem and its tally, by first and second consonant.
    cells: dict[tuple[str, str], tuple[str, Tally]]

    @property
    def firsts(self) -> list[str]:
        return sorted({first for first, _ in self.cells})

    @property
    def seconds(self) -> list[str]:
        return sorted({second for _, second in self.cells})

    def starting_with(self, consonant: str) -> Tally:
        row = (tally for (first, _), (_, tally) in self.cells.items() if first == consonant)
        return reduce(Tally.plus, row, Tally())


def conjunct_maps(conjuncts: Mapping[str, Tally]) -> list[ConjunctMap]:
    by_script: dict[str, dict[tuple[str, str], tuple[str, Tally]]] = defaultdict(dict)
    for stem, tally in conjuncts.items():
        first, *others = consonants_of(stem)
        if len(others) == 1 and (script := script_of(first)):
            by_script[script][first, others[0]] = stem, tally
    return [ConjunctMap(script, by_script[script]) for script in sorted(by_script)]


def most_misread(conjuncts: Mapping[str, Tally]) -> list[tuple[str, Tally]]:
    """Of any length, by the least error rate that their counts bear out.

    So 9 wrong of 10 comes before both 1 of 1 and 20 of 100.
    """
    return sorted(conjuncts.items(), key=lambda item: (-_least_error_rate(item[1]), item[0]))


def _least_error_rate(tally: Tally) -> float:
    return wilson_interval(tally.wrong, tally.total).low if tally.wrong else 0
