"""A report or a comparison as plain data, for JSON. Rates are fractions and may be negative."""

from dataclasses import asdict
from typing import Any

from engine.ocr.checklist import Check
from engine.ocr.comparison import Change, Comparison
from engine.ocr.conjuncts import most_misread
from engine.ocr.counts import RATE_NAMES
from engine.ocr.coverage import Coverage, coverage_of_report
from engine.ocr.curves import Curve, curves_of
from engine.ocr.inventory import consonants_of
from engine.ocr.measures import Tally
from engine.ocr.rendering.findings import findings_of
from engine.ocr.report import Group, Report, ScoredPage

Record = dict[str, Any]


def report_record(report: Report) -> Record:
    return {
        **run_record(report),
        "verdict": report.verdict.value,
        "levels": asdict(report.levels),
        "is_complete": report.is_complete,
        "scored_pages": len(report.scored.pages),
        "unscored_pages": report.unscored_pages,
        "intervals": {rate: report.scored.interval(rate) for rate in RATE_NAMES},
        "problems": [
            {"problem": fault.problem.value, "file": fault.path, "reason": fault.reason}
            for page in report.pages
            if (fault := page.fault)
        ],
        "findings": list(map(asdict, findings_of(report))),
        "curves": {curve.condition: _curve_record(curve) for curve in curves_of(report)},
        "breakdowns": {
            condition: list(map(_group_record, report.breakdown(condition)))
            for condition in report.conditions
        },
        "worst_pages": [page.name for page in report.worst_pages],
        "by_script": _tally_records(report.totals.by_script),
        "by_class": _tally_records(report.totals.by_class),
        "confusions": [
            {"truth": truth, "output": output, "count": count}
            for (truth, output), count in report.totals.confusions.most_common()
        ],
        "missed_words": [
            {"word": word, "count": count}
            for word, count in report.totals.missed_words.most_common()
        ],
        "conjuncts": [_conjunct_record(*each) for each in most_misread(report.totals.conjuncts)],
        "coverage": coverage_record(coverage_of_report(report)),
        "checklist": list(map(_check_record, report.checklist)),
        "pages": [
            page_record(page) | {"conditions": dict(page.conditions)}
            for page in report.scored.pages
        ],
    }


def comparison_record(comparison: Comparison) -> Record:
    return {
        "first": run_record(comparison.first),
        "second": run_record(comparison.second),
        "outcome": comparison.outcome,
        "why_unclear": comparison.why_unclear,
        "warnings": comparison.warnings,
        "common_pages": len(comparison.pages),
        "better_pages": len(comparison.better_pages),
        "worse_pages": len(comparison.worse_pages),
        "changes": {rate: _change_record(comparison.change(rate)) for rate in RATE_NAMES},
        "confusions": [
            vars(change) | {"more_errors": change.more_errors} for change in comparison.confusions
        ],
        "pages": [
            {"name": page.name, "more_errors": page.more_errors}
            | {
                f"{side}_{name}": getattr(getattr(page, side), name)
                for name in ("truth_chars", "char_errors", "char_accuracy", "word_accuracy")
                for side in ("first", "second")
            }
            for page in comparison.pages
        ],
    }


def run_record(report: Report) -> Record:
    return {
        "title": report.title,
        "truth": report.truth,
        "rules": asdict(report.rules),
        **report.counts.as_record(),
        **_speed_record(report.scored),
    }


def page_record(page: ScoredPage) -> Record:
    speed = Group([page]).speed
    return {
        "name": page.name,
        **page.counts.as_record(),
        "seconds": page.seconds,
        "acps": speed.acps if speed else None,
    }


def coverage_record(coverage: Coverage) -> Record:
    return {
        "conditions": list(map(vars, coverage.conditions)),
        "characters": [
            {"language": language} | vars(row)
            for language, rows in coverage.characters.items()
            for row in rows
        ],
    }


def _curve_record(curve: Curve) -> Record:
    points = [
        {
            "x": number,
            "value": group.value,
            "pages": len(group.pages),
            "char_accuracy": group.counts.char_accuracy,
            "interval": group.char_interval,
        }
        for number, group in curve.points
    ]
    return {"points": points, "confounders": curve.contrast.confounders}


def _conjunct_record(stem: str, tally: Tally) -> Record:
    return {
        "conjunct": stem,
        "consonants": consonants_of(stem),
        "count": tally.total,
        "wrong": tally.wrong,
        "accuracy": tally.accuracy,
    }


def _check_record(check: Check) -> Record:
    return {"group": check.group, "label": check.label, **vars(check), "answer": check.answer.value}


def _speed_record(group: Group) -> Record:
    speed = group.speed
    return {
        "timed_pages": speed.pages if speed else 0,
        "seconds": speed.seconds if speed else None,
        "acps": speed.acps if speed else None,
    }


def _group_record(group: Group) -> Record:
    return {
        "value": group.value,
        "pages": len(group.pages),
        "interval": group.char_interval,
        **group.counts.as_record(),
        **_speed_record(group),
    }


def _tally_records(tallies: dict[str, Tally]) -> list[Record]:
    return [
        {"name": name, "characters": tally.total, "wrong": tally.wrong, "accuracy": tally.accuracy}
        for name, tally in sorted(tallies.items(), key=lambda item: -item[1].total)
    ]


def _change_record(change: Change) -> Record:
    return vars(change) | {"difference": change.difference}
