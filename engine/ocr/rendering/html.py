"""A report or a comparison as HTML: a whole file, or sections for the site to frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from engine.ocr.comparison import Comparison
from engine.ocr.conditions import condition_label, value_label
from engine.ocr.conjuncts import conjunct_maps, most_misread
from engine.ocr.coverage import Coverage, coverage_of_report
from engine.ocr.curves import curves_of
from engine.ocr.marking import made_visible, marked_row
from engine.ocr.rendering import wording
from engine.ocr.rendering.charts import axis_for, frame_for
from engine.ocr.rendering.findings import findings_of
from engine.ocr.report import Report, ScoredPage
from engine.ocr.rules import Rules
from engine.ocr.side_by_side import Row, side_by_side
from engine.standalone import environment_of, html_file

STYLESHEETS = ("ocr.css", "ocr-report.css")


@dataclass(frozen=True)
class Links:
    """The addresses that a site has for one run. A file has none."""

    page: Callable[[str], str]
    confusion: Callable[[str, str], str]
    # The list of pages, filtered by keyword: `problem`, `sort`, or `condition` and `value`.
    pages: Callable[..., str]
    breakdown: Callable[[str], str]
    # Where to set these, for a reader who may.
    levels: str = ""
    conditions: str = ""


def report_sections(report: Report, links: Links, condition: str = "") -> Markup:
    """With the breakdown by one condition, and links to the others."""
    shown = [condition] if condition in report.conditions else report.varied_conditions[:1]
    return _render("report.html", report=report, links=links, conditions=shown)


def report_body(report: Report) -> Markup:
    """With every breakdown, and no links."""
    return _render("report.html", report=report, links=None, conditions=report.varied_conditions)


def coverage_section(coverage: Coverage) -> Markup:
    return _render("coverage.html", coverage=coverage)


def comparison_sections(comparison: Comparison, first: Links, second: Links) -> Markup:
    return _render("comparison.html", comparison=comparison, links=(first, second))


def document(subject: Report | Comparison) -> str:
    """One file that needs no other, and no network."""
    if isinstance(subject, Report):
        kind, title = "OCR test report", subject.title
        body = report_body(subject)
    else:
        kind, title = "OCR comparison", f"{subject.second.title} against {subject.first.title}"
        body = _render("comparison.html", comparison=subject, links=(None, None))
    return html_file(kind, title, body, STYLESHEETS)


def _differing_rows(page: ScoredPage, rules: Rules) -> list[Row]:
    differences = page.measures.differences if page.measures else []
    truth, output = rules.prepare_truth(page.truth), rules.prepare_output(page.output)
    return [row for row in side_by_side(truth, output, differences) if row.differs]


def _render(template: str, **context: Any) -> Markup:
    return Markup(_environment().get_template(template).render(context))


@cache
def _environment() -> Environment:
    environment = environment_of("engine.ocr.rendering")
    environment.filters.update(
        rate=wording.rate,
        span=wording.span,
        points=wording.points,
        signed=wording.signed,
        level=wording.level,
        counted=wording.counted,
        on_circle=wording.on_circle,
        condition_label=condition_label,
        value_label=value_label,
        # These two escape the text themselves.
        made_visible=lambda text: Markup(made_visible(text)),
        marked=lambda row, side: Markup(marked_row(row, side)),
    )
    environment.globals.update(
        RATE_LABELS=wording.RATE_LABELS,
        axis_for=axis_for,
        conjunct_maps=conjunct_maps,
        coverage_of_report=coverage_of_report,
        curves_of=curves_of,
        differing_rows=_differing_rows,
        findings_of=findings_of,
        frame_for=frame_for,
        most_misread=most_misread,
    )
    return environment
