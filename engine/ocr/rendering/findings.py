"""The few things that matter most in a report, in sentences drawn from its figures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from engine.ocr.conditions import condition_label, value_label
from engine.ocr.conjuncts import conjunct_maps, most_misread
from engine.ocr.contrasts import SUMMARIES, Contrast, compared_conditions, contrast
from engine.ocr.conventions import errors_by_convention
from engine.ocr.counts import format_accuracy
from engine.ocr.curves import UNITS, number_in
from engine.ocr.foldings import FOLDINGS
from engine.ocr.intervals import wilson_interval
from engine.ocr.measures import Tally
from engine.ocr.rendering.wording import counted
from engine.ocr.report import Group, Report
from engine.ocr.scoring import Problem

# A gap in character accuracy below this is not worth a sentence.
MIN_GAP = 0.01
# With fewer pages, an interval is little more than their range.
MIN_PAGES = 3
MAX_VALUES = 30
MAX_CONDITIONS_TOLD = 5
EXAMPLES = 3
MIN_REPEATS = 3
MIN_ORDER_SHARE = 0.25
MIN_CONVENTION_SHARE = 0.1


@dataclass(frozen=True)
class Finding:
    # A condition's name, or one of: conditions, unread, names, conjuncts, order,
    # conventions, confusions.
    subject: str
    text: str
    # These pages show it, but the intervals do not promise it of others.
    is_tentative: bool = False


class Gap(NamedTuple):
    """A condition's best value, and those that fall short of it, worst first."""

    contrast: Contrast
    best: Group
    worse: list[Group]
    is_firm: bool

    @property
    def size(self) -> float:
        return _accuracy(self.best) - _accuracy(self.worse[0])


def findings_of(report: Report) -> list[Finding]:
    return [
        *_unread(report),
        *_by_condition(report),
        *_conjuncts(report),
        *_reading_order(report),
        *_conventions(report),
        *_confusions(report),
    ]


def _unread(report: Report) -> Iterator[Finding]:
    unread = Group([page for page in report.scored.pages if page.fault])
    if errors := unread.counts.char_errors:
        yield Finding(
            "unread",
            f"There is no usable output for {counted(len(unread.pages), 'page')}, which causes "
            f"{errors:,} of the run’s {counted(report.counts.char_errors, 'error')}.",
        )
    examples = {page.fault.problem: page.name for page in reversed(report.pages) if page.fault}
    truth, output = map(examples.get, (Problem.MISSING_OUTPUT, Problem.OUTPUT_WITHOUT_TRUTH))
    if truth and output:
        yield Finding(
            "names",
            f"Output is paired with ground truth by name, and names are left over on both sides, "
            f"such as “{truth}” in the truth and “{output}” in the output. Check that these are "
            "the right files, and that they are named alike.",
        )


def _by_condition(report: Report) -> Iterator[Finding]:
    gaps, level = [], []
    for compared in _contrasts(report):
        accuracies = list(map(_accuracy, compared.groups))
        if max(accuracies) - min(accuracies) < MIN_GAP:
            level.append(compared.condition)
        elif gap := _gap(compared):
            gaps.append(gap)
    gaps.sort(key=lambda gap: (bool(gap.contrast.confounders), not gap.is_firm, -gap.size))
    yield from map(_told, gaps[:MAX_CONDITIONS_TOLD])
    if others := gaps[MAX_CONDITIONS_TOLD:]:
        lows = (
            f"{_names([gap.contrast.condition])} ({_figure(gap.contrast, gap.worse[0])})"
            for gap in others
        )
        is_tentative = not all(gap.is_firm and not gap.contrast.confounders for gap in others)
        yield Finding("conditions", f"Accuracy also falls with {_listed(lows)}.", is_tentative)
    if level:
        text = f"On these pages, accuracy varies by less than a point with {_names(level)}."
        yield Finding("conditions", text)


def _contrasts(report: Report) -> Iterator[Contrast]:
    """Conditions that part the pages in the same way are told once."""
    seen = set()
    for name in compared_conditions(report):
        values = {group.value: group.value for group in report.breakdown(name)}
        if len(values) > MAX_VALUES:
            continue
        compared = contrast(report, name, values)
        parts = frozenset(frozenset(page.name for page in g.pages) for g in compared.groups)
        if parts and parts not in seen and not (name in SUMMARIES and compared.confounders):
            seen.add(parts)
            yield compared


def _gap(compared: Contrast) -> Gap | None:
    *others, best = sorted(compared.groups, key=_accuracy)
    worse = [group for group in others if _is_below(group, best)][:EXAMPLES]
    firmly = [group for group in worse if _is_firmly_below(group, best)]
    if not worse:
        return None
    # A firm sentence must not pass over the worst value.
    is_firm = bool(firmly) and firmly[0] is worse[0]
    return Gap(compared, best, firmly if is_firm else worse, is_firm)


def _is_below(group: Group, best: Group) -> bool:
    """By enough to matter, and by more than a few characters' luck."""
    few, many = (wilson_interval(g.counts.char_errors, g.counts.truth_chars) for g in (best, group))
    return _accuracy(best) - _accuracy(group) >= MIN_GAP and many.low > few.high


def _is_firmly_below(group: Group, best: Group) -> bool:
    if min(len(group.pages), len(best.pages)) < MIN_PAGES:
        return False
    below, above = group.char_interval, best.char_interval
    return below is not None and above is not None and below.high < above.low


def _told(gap: Gap) -> Finding:
    compared = gap.contrast
    sentences = [
        f"{condition_label(compared.condition)}: character accuracy is "
        f"{_listed(_figure(compared, group) for group in gap.worse)}, "
        f"against {_figure(compared, gap.best)}."
    ]
    fewest = min(len(group.pages) for group in (gap.best, *gap.worse))
    if fewest < MIN_PAGES:
        sentences.append(
            f"With {counted(fewest, 'page')} for a value, this may not hold elsewhere."
        )
    elif not gap.is_firm:
        sentences.append("The intervals overlap, so this may be chance.")
    if compared.confounders:
        sentences.append(f"These pages differ in {_names(compared.confounders[:EXAMPLES])} too.")
    is_tentative = not gap.is_firm or bool(compared.confounders)
    return Finding(compared.condition, " ".join(sentences), is_tentative)


def _figure(compared: Contrast, group: Group) -> str:
    accuracy, number = format_accuracy(group.counts.char_accuracy), number_in(group.value)
    if number is None:
        return f"{accuracy} for “{value_label(group.value, compared.condition)}”"
    return f"{accuracy} at {number:g}{UNITS.get(compared.condition, '')}"


def _conjuncts(report: Report) -> Iterator[Finding]:
    conjuncts = report.totals.conjuncts
    count, wrong = reduce(Tally.plus, conjuncts.values(), Tally())
    if not wrong:
        return
    where = "" if count == report.counts.truth_conjuncts else " on the pages that were read"
    text = f"Conjuncts: {wrong:,} of {count:,} misread{where} ({wrong / count:.1%})"
    # One misreading singles nothing out.
    examples = [
        f"{stem} ({tally.wrong:,} of {tally.total:,})"
        for stem, tally in most_misread(conjuncts)
        if tally.wrong > 1
    ][:EXAMPLES]
    text += f", among them {_listed(examples)}." if examples else "."
    if firsts := _worst_first_consonants(conjuncts):
        text += f" Pairs fared worst when they began with {_listed(firsts)}."
    yield Finding("conjuncts", text)


def _worst_first_consonants(conjuncts: Mapping[str, Tally]) -> list[str]:
    """Those whose pairs fail more often than all pairs do, by more than chance."""
    rows = {
        first: each.starting_with(first)
        for each in conjunct_maps(conjuncts)
        for first in each.firsts
    }
    whole = reduce(Tally.plus, rows.values(), Tally())
    return [
        f"{first} ({tally.wrong:,} of {tally.total:,} misread)"
        for first, tally in most_misread(rows)[:EXAMPLES]
        if wilson_interval(tally.wrong, tally.total).low
        > wilson_interval(whole.wrong, whole.total).high
    ]


def _reading_order(report: Report) -> Iterator[Finding]:
    moved, errors = report.counts.order_errors, report.counts.word_errors
    if moved >= max(MIN_REPEATS, MIN_ORDER_SHARE * errors):
        yield Finding(
            "order",
            f"Reading order: {moved:,} of the {errors:,} word errors are right words in the "
            "wrong place.",
        )


def _conventions(report: Report) -> Iterator[Finding]:
    errors = report.counts.char_errors
    for name, count in errors_by_convention(report.totals.confusions, report.rules).most_common():
        if count >= max(MIN_REPEATS, MIN_CONVENTION_SHARE * errors):
            yield Finding(
                "conventions",
                f"About {min(count, errors):,} of the {errors:,} character errors may only be "
                f"another way of writing. The folding “{FOLDINGS[name].label}” overlooks them.",
            )


def _confusions(report: Report) -> Iterator[Finding]:
    told = [
        f"{_confusion(*confusion)} ({count:,} times)"
        for confusion, count in report.totals.confusions.most_common(EXAMPLES)
        if count >= MIN_REPEATS
    ]
    if told:
        yield Finding("confusions", f"Commonest mistakes: {_listed(told)}.")


def _confusion(truth: str, output: str) -> str:
    was, became = ("a space" if side == " " else f"“{side}”" for side in (truth, output))
    if truth and output:
        return f"{was} read as {became}"
    return f"{was} lost" if truth else f"{became} added"


def _accuracy(group: Group) -> float:
    return group.counts.char_accuracy or 0


def _names(conditions: Sequence[str]) -> str:
    return _listed(condition_label(name).lower() for name in conditions)


def _listed(parts: Iterable[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last
