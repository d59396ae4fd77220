"""A report or a comparison in short, for a terminal."""

from collections.abc import Iterator, Sequence

import click

from engine.cli.output import print_table
from engine.ocr.comparison import Change, Comparison
from engine.ocr.conditions import condition_label, listed, value_label
from engine.ocr.counts import Counts, format_accuracy
from engine.ocr.file_groups import GroupUse
from engine.ocr.levels import Verdict
from engine.ocr.rendering.findings import findings_of
from engine.ocr.rendering.wording import ERROR_RATES, RATE_LABELS, level
from engine.ocr.report import Report
from engine.reading.names import CONTROLS_AND_SURROGATES

FIGURES = ("Characters", "Errors", "Accuracy", "Words", "Errors", "Accuracy")
RATES = {rate: label for rate, label in RATE_LABELS.items() if rate not in ERROR_RATES}
OUTCOMES = {
    "better": "The second output is better.",
    "worse": "The second output is worse.",
    "same": "The two outputs have the same number of errors on every page.",
    "unclear": "These pages do not show which output is better.",
}


def print_unused(rows: Sequence[str], notes: Sequence[str]) -> None:
    _say(*listed("Rows of tables that fit no single page", rows), *dict.fromkeys(notes))


def print_package(notes: Sequence[str], groups: Sequence[GroupUse]) -> None:
    if len(groups) > 1:
        rows = ((g.name, g.format, g.use.label) for g in sorted(groups, key=lambda g: g.use.rank))
        print_table(("File group", "Format", "Use"), rows)
    _say(*notes)


def print_ranking(reports: Sequence[Report]) -> None:
    """Several runs on one ground truth, the best first."""
    ranked = sorted(reports, key=lambda run: (not run.scored.pages, run.counts.char_errors))
    print_table(("Run", *FIGURES), ((run.title, *_figures(run.counts)) for run in ranked))
    for run in ranked:
        _say(*(f"{run.title}: {line}" for line in (*_verdict(run), *_problems(run))))
    _say("For one run's pages, name its file group with --output-group.")


def print_report(report: Report) -> None:
    if pages := report.scored.pages:
        print_table(("Page", *FIGURES), ((page.name, *_figures(page.counts)) for page in pages))
    for condition in report.varied_conditions:
        groups = report.breakdown(condition)
        rows = (
            (value_label(g.value, condition) or "Not given", *_figures(g.counts)) for g in groups
        )
        print_table((condition_label(condition), *FIGURES), rows)
    if faults := [page.fault for page in report.pages if page.fault]:
        print_table(
            ("Problem", "File", "Reason"), ((f.problem.label, f.path, f.reason) for f in faults)
        )
    _say(*(finding.text for finding in findings_of(report)))
    _say(*_headline(report), *_verdict(report), *_problems(report))


def print_comparison(comparison: Comparison, first: Report, second: Report) -> None:
    if changed := [page for page in comparison.pages if page.more_errors]:
        rows = (
            (p.name, f"{p.first.char_errors:,}", f"{p.second.char_errors:,}", f"{p.more_errors:+,}")
            for p in changed
        )
        print_table(("Page", "Errors in the first", "Errors in the second", "Change"), rows)
    changes = ((label, comparison.change(rate)) for rate, label in RATES.items())
    print_table(
        ("Measure", "First", "Second", "Difference in points", "95% interval"),
        ((label, *_change(change)) for label, change in changes if change.difference is not None),
    )
    _say(f"{OUTCOMES[comparison.outcome]} {comparison.why_unclear}".strip())
    _say(*comparison.warnings, *_verdict(second))
    _say(*(f"{run.title}: {line}" for run in (first, second) for line in _problems(run)))


def _headline(report: Report) -> Iterator[str]:
    counts = report.counts
    for rate, label in RATES.items():
        if (value := getattr(counts, rate)) is not None or rate == "char_accuracy":
            spread = report.scored.interval(rate)
            within = (
                f" (95% interval {' to '.join(map(format_accuracy, spread))})" if spread else ""
            )
            yield f"{label} {format_accuracy(value)}{within}"
    yield (
        f"Errors: {counts.char_errors:,} in {counts.truth_chars:,} characters (inserted: "
        f"{counts.insertions:,}, deleted: {counts.deletions:,}, substituted: "
        f"{counts.substitutions:,}, invisible only: {counts.invisible_errors:,})"
    )
    if report.rules.reject_marker:
        yield f"Rejects: {counts.rejects:,}"
    if speed := report.scored.speed:
        yield f"Accurate characters per second: {speed.acps:,.0f} (timed pages: {speed.pages:,})"
    if foldings := report.rules.folding_labels:
        yield f"Foldings: {', '.join(foldings)}"


def _verdict(report: Report) -> Iterator[str]:
    if report.verdict is not Verdict.NONE:
        yield f"Verdict: {report.verdict.label}"
    for check in report.levels.checks(report.counts):
        if not check.is_met:
            yield f"{RATES[check.measure]} is below the required {level(check.required)}."


def _problems(report: Report) -> Iterator[str]:
    for problem, number in report.problems.items():
        yield f"{problem.label}: {number:,}, {problem.consequence}"


def _figures(counts: Counts) -> tuple[str, ...]:
    return (
        f"{counts.truth_chars:,}",
        f"{counts.char_errors:,}",
        format_accuracy(counts.char_accuracy),
        f"{counts.truth_words:,}",
        f"{counts.word_errors:,}",
        format_accuracy(counts.word_accuracy),
    )


def _change(change: Change) -> tuple[str, ...]:
    return (
        format_accuracy(change.first),
        format_accuracy(change.second),
        f"{100 * (change.difference or 0):+.2f}",
        " to ".join(f"{100 * end:+.2f}" for end in change.interval or ()),
    )


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(CONTROLS_AND_SURROGATES.sub("\ufffd", line))
