"""A report or a comparison as tables, under the names that its JSON has."""

from collections.abc import Iterator, Sequence

from engine.export import Cell, Sheet
from engine.ocr.comparison import Comparison
from engine.ocr.conditions import REPORT_PREFIX
from engine.ocr.conjuncts import ConjunctMap, conjunct_maps
from engine.ocr.counts import COUNT_NAMES, RATE_NAMES
from engine.ocr.rendering.records import Record, comparison_record, page_record, report_record
from engine.ocr.report import Report, ScoredPage

PAGE_FIGURES = (*RATE_NAMES, *COUNT_NAMES, "seconds", "acps")
INTERVAL = ("interval_low", "interval_high")


def report_sheets(report: Report) -> Iterator[Sheet]:
    """The pages come first, and a reader who wants only them pays for no more."""
    columns = ["name", *PAGE_FIGURES, "problem", "reason"]
    columns += [REPORT_PREFIX + name for name in report.conditions]
    yield Sheet("Pages", columns, (_page_row(page, report.conditions) for page in report.pages))
    record = report_record(report)
    yield Sheet("Summary", ("name", "value", *INTERVAL), _summary_rows(report, record))
    groups = [
        {"condition": condition} | _flat(group)
        for condition, groups in record["breakdowns"].items()
        for group in groups
    ]
    points = [
        {"condition": condition} | _flat(point) | {"confounders": curve["confounders"]}
        for condition, curve in record["curves"].items()
        for point in curve["points"]
    ]
    yield from _filled(
        ("Findings", record["findings"]),
        ("Curves", points),
        ("Conditions", groups),
        ("Conjuncts", record["conjuncts"]),
        ("Scripts", record["by_script"]),
        ("Classes", record["by_class"]),
        ("Confusions", record["confusions"]),
        ("Missed words", record["missed_words"]),
        ("Condition coverage", record["coverage"]["conditions"]),
        ("Character coverage", record["coverage"]["characters"]),
        ("Checklist", record["checklist"]),
        ("Problems", record["problems"]),
    )
    yield from map(_conjunct_grid, conjunct_maps(report.totals.conjuncts))


def comparison_sheets(comparison: Comparison) -> Iterator[Sheet]:
    record = comparison_record(comparison)
    yield from _filled(("Pages", record["pages"]))
    summary: list[tuple[Cell, ...]] = [
        (f"{side}_{name}", value)
        for side in ("first", "second")
        for name, value in _identity(getattr(comparison, side))
    ]
    summary += [(n, record[n]) for n in ("outcome", "common_pages", "better_pages", "worse_pages")]
    summary += [("warning", warning) for warning in comparison.warnings]
    yield Sheet("Summary", ("name", "value"), summary)
    changes = [{"measure": rate} | _flat(change) for rate, change in record["changes"].items()]
    yield from _filled(("Measures", changes), ("Confusions", record["confusions"]))


def _page_row(page: ScoredPage, conditions: Sequence[str]) -> list[Cell]:
    figures = page_record(page) if page.measures else {}
    return [
        page.name,
        *map(figures.get, PAGE_FIGURES),
        *((page.fault.problem.value, page.fault.reason) if page.fault else (None, None)),
        *map(page.conditions.get, conditions),
    ]


def _conjunct_grid(conjuncts: ConjunctMap) -> Sheet:
    seconds = conjuncts.seconds
    accuracies = {pair: tally.accuracy for pair, (_, tally) in conjuncts.cells.items()}
    rows = [[a, *(accuracies.get((a, b)) for b in seconds)] for a in conjuncts.firsts]
    return Sheet(f"{conjuncts.script} map", ["first", *seconds], rows)


def _identity(report: Report) -> list[tuple[str, Cell]]:
    return [
        ("title", report.title),
        ("truth", report.truth),
        ("foldings", ", ".join(report.rules.folding_labels) or "none"),
        ("reject_marker", report.rules.reject_marker),
    ]


def _summary_rows(report: Report, record: Record) -> Iterator[Sequence[Cell]]:
    yield from _identity(report)
    yield from ((name, record[name]) for name in ("verdict", "scored_pages", "unscored_pages"))
    yield from ((problem.value, count) for problem, count in report.problems.items())
    yield from ((f"required_{c.measure}", c.required) for c in report.levels.checks(report.counts))
    for name in (*PAGE_FIGURES, "timed_pages"):
        yield name, record[name], *(record["intervals"].get(name) or ())


def _flat(record: Record) -> Record:
    ends = dict(zip(INTERVAL, record["interval"] or (None, None), strict=True))
    return {name: value for name, value in record.items() if name != "interval"} | ends


def _filled(*tables: tuple[str, list[Record]]) -> Iterator[Sheet]:
    for title, records in tables:
        if records:
            yield Sheet(title, list(records[0]), [list(map(_cell, r.values())) for r in records])


def _cell(value: Cell | list[str]) -> Cell:
    return " | ".join(value) if isinstance(value, list) else value
