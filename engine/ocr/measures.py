"""Everything that is measured on one page, in a form that adds up over pages."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import regex

from engine.ocr.classes import class_of, script_of
from engine.ocr.confusions import MAX_CHARACTERS, Confusion, confusion_at
from engine.ocr.counts import Counts, accuracy, total
from engine.ocr.inventory import inventory_of, stem_of
from engine.ocr.layout import layout_counts
from engine.ocr.rules import REJECT, Rules
from engine.ocr.text import TranscriptPage, normalise, words
from engine.ocr.units import (
    aksharas,
    aksharas_are_clusters,
    character_units,
    has_indian_script,
    is_conjunct,
)
from engine.text.alignment import Alignment, Difference, align, distance

INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\x00-\x08\x0e-\x1f\x7f-\x9f]")


class Tally(NamedTuple):
    """Characters of one kind in the truth, and how many of them were deleted or substituted."""

    total: int = 0
    wrong: int = 0

    @property
    def accuracy(self) -> float | None:
        return accuracy(self.total, self.wrong)

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.total + other.total, self.wrong + other.wrong)


@dataclass(frozen=True)
class Measures:
    counts: Counts = field(default_factory=Counts)
    by_script: dict[str, Tally] = field(default_factory=dict)
    by_class: dict[str, Tally] = field(default_factory=dict)
    confusions: Counter[Confusion] = field(default_factory=Counter)
    # The truth's words that the output lacks, in whatever place.
    missed_words: Counter[str] = field(default_factory=Counter)
    # Offsets into the texts as the rules prepared them. None cuts a conjunct.
    differences: list[Difference] = field(default_factory=list)
    # The truth's conjunct aksharas, by their stem. None from a page left mostly unread, which
    # says nothing of particular conjuncts.
    conjuncts: dict[str, Tally] = field(default_factory=dict)
    # What the truth has before any folding.
    inventory: set[str] = field(default_factory=set)

    def as_record(self) -> dict[str, Any]:
        return {
            "counts": vars(self.counts),
            "by_script": self.by_script,
            "by_class": self.by_class,
            "confusions": [[*confusion, count] for confusion, count in self.confusions.items()],
            "missed_words": dict(self.missed_words),
            "differences": self.differences,
            "conjuncts": self.conjuncts,
            "inventory": sorted(self.inventory),
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Measures":
        return cls(
            Counts.from_record(record["counts"]),
            {name: Tally(*tally) for name, tally in record["by_script"].items()},
            {name: Tally(*tally) for name, tally in record["by_class"].items()},
            Counter({Confusion(*sides): count for *sides, count in record["confusions"]}),
            Counter(record["missed_words"]),
            [Difference(*offsets) for offsets in record.get("differences", ())],
            {stem: Tally(*tally) for stem, tally in record["conjuncts"].items()},
            set(record["inventory"]),
        )


def summed(pages: Iterable[Measures]) -> Measures:
    """The measures of several pages together, without their differences."""
    whole, counts = Measures(), []
    for page in pages:
        counts.append(page.counts)
        _add_tallies(whole.by_script, page.by_script.items())
        _add_tallies(whole.by_class, page.by_class.items())
        whole.confusions.update(page.confusions)
        whole.missed_words.update(page.missed_words)
        _add_tallies(whole.conjuncts, page.conjuncts.items())
        whole.inventory.update(page.inventory)
    return replace(whole, counts=total(counts))


def measure_page(truth: TranscriptPage, output: TranscriptPage, rules: Rules) -> Measures:
    """Compare two pages whose texts are normalised."""
    truth_text, output_text = rules.prepare_truth(truth.text), rules.prepare_output(output.text)
    by_character = by_akshara = align(character_units(truth_text), character_units(output_text))
    if not aksharas_are_clusters(truth_text + output_text):
        by_akshara = align(aksharas(truth_text), aksharas(output_text))
    misread = Counter(by_akshara.misread())
    tallies = {unit: Tally(n, misread[unit]) for unit, n in Counter(by_akshara.truth).items()}
    word_counts, missed_words = _word_measures(truth_text, output_text)
    is_indian = has_indian_script(truth_text)
    conjuncts = _grouped(tallies, _conjunct_stem) if is_indian else {}
    counts = [
        _character_counts(by_character, truth_text, output_text),
        word_counts,
        _akshara_counts(by_akshara, conjuncts.values()) if is_indian else Counts(),
        layout_counts(*([region.box for region in side.regions] for side in (truth, output))),
    ]
    is_mostly_unread = 2 * len(by_akshara.output) < len(by_akshara.truth)
    differences = by_akshara.text_differences()
    confusions = Counter(
        confusion_at(truth_text, output_text, in_text, rules)
        for in_units, in_text in zip(by_akshara.differences, differences, strict=True)
        if max(in_units.truth_length, in_units.output_length) <= MAX_CHARACTERS
    )
    return Measures(
        total(counts),
        _grouped(tallies, script_of),
        _grouped(tallies, class_of),
        confusions,
        missed_words,
        differences,
        {} if is_mostly_unread else conjuncts,
        inventory_of(truth.text),
    )


def _character_counts(alignment: Alignment, truth: str, output: str) -> Counts:
    errors, substitutions = alignment.errors, alignment.substitutions
    deletions = sum(difference.truth_length for difference in alignment.differences) - substitutions
    return Counts(
        truth_chars=len(alignment.truth),
        char_errors=errors,
        substitutions=substitutions,
        deletions=deletions,
        insertions=errors - substitutions - deletions,
        rejects=output.count(REJECT),
        invisible_errors=_invisible_errors(truth, output, errors),
    )


def _invisible_errors(truth: str, output: str, errors: int) -> int:
    """How many errors go when the invisible characters are taken out of both texts."""
    if not (INVISIBLE.search(truth) or INVISIBLE.search(output)):
        return 0
    visible = [character_units(normalise(INVISIBLE.sub("", text))) for text in (truth, output)]
    return errors - distance(visible[0], visible[1], at_most=errors)


def _word_measures(truth: str, output: str) -> tuple[Counts, Counter[str]]:
    alignment = align(words(truth), words(output))
    misread = alignment.misread()
    invented = [
        word for _, _, start, end in alignment.differences for word in alignment.output[start:end]
    ]
    # The aligned words are the same on both sides, so only the others can be missing.
    missed = Counter(misread) - Counter(invented)
    moved_count = len(misread) - missed.total()
    counts = Counts(
        truth_words=len(alignment.truth),
        word_errors=alignment.errors,
        correct_words=len(alignment.truth) - len(misread),
        unordered_word_errors=max(len(misread), len(invented)) - moved_count,
    )
    return counts, missed


def _conjunct_stem(akshara: str) -> str | None:
    return stem_of(akshara) if is_conjunct(akshara) else None


def _akshara_counts(alignment: Alignment, conjuncts: Collection[Tally]) -> Counts:
    return Counts(
        truth_aksharas=len(alignment.truth),
        akshara_errors=alignment.errors,
        truth_conjuncts=sum(tally.total for tally in conjuncts),
        correct_conjuncts=sum(tally.total - tally.wrong for tally in conjuncts),
    )


def _grouped(
    tallies: Mapping[str, Tally], group_of: Callable[[str], str | None]
) -> dict[str, Tally]:
    groups: dict[str, Tally] = {}
    _add_tallies(groups, ((name, t) for unit, t in tallies.items() if (name := group_of(unit))))
    return groups


def _add_tallies(sums: dict[str, Tally], tallies: Iterable[tuple[str, Tally]]) -> None:
    for name, tally in tallies:
        sums[name] = sums[name].plus(tally) if name in sums else tally
