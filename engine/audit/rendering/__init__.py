"""An audit as HTML: a whole file, or sections for the site to frame."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from engine.audit.estimates import GOOD, POOR
from engine.audit.rendering import wording
from engine.audit.report import MOST_GROUPS, Audit, RatedPage, Volume, label_of_language
from engine.audit.totals import Total
from engine.standalone import environment_of, html_file

STYLESHEETS = ("audit.css",)
# The rate that fills a strip's height.
FULL_BAR = 3 * POOR
# So that a flawless page is seen to be there.
LEAST_BAR = 0.06


def document(audit: Audit) -> str:
    return html_file("OCR audit", audit.title, body(audit), STYLESHEETS)


def body(audit: Audit) -> Markup:
    """The sections, with what a reader outside the site must be told of them."""
    return _render("file.html", audit=audit)


def sections(audit: Audit) -> Markup:
    return _render("sections.html", audit=audit)


def figures(total: Total, redo_count: int, volume_count: int) -> Markup:
    return _render("figures.html", total=total, redo_count=redo_count, volume_count=volume_count)


def volume_table(volumes: Sequence[Volume]) -> Markup:
    return _render("volumes.html", volumes=volumes, caption="Volumes") + _render("strip_key.html")


def page_table(pages: Sequence[RatedPage]) -> Markup:
    return _render("pages.html", pages=pages)


def _grade(cer: float) -> str:
    return "poor" if cer > POOR else "fair" if cer > GOOD else "good"


def _height(cer: float) -> str:
    return f"{min(1, max(LEAST_BAR, cer / FULL_BAR)):.2f}"


def _render(template: str, **context: Any) -> Markup:
    return Markup(_environment().get_template(template).render(context))


@cache
def _environment() -> Environment:
    environment = environment_of(__name__)
    environment.filters.update(
        rate=wording.rate,
        span=wording.span,
        share=wording.share,
        grade=_grade,
        height=_height,
        language=label_of_language,
    )
    environment.globals.update(POOR=POOR, MOST_GROUPS=MOST_GROUPS)
    return environment
