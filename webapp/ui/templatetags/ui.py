"""Tags and filters that every template has."""

from collections.abc import Sequence
from typing import Any

from django import template
from django.core.paginator import Page
from django.template import Context
from django.urls import reverse

from engine.export import TABLE_FORMATS
from webapp.ui.charts import Bar

register = template.Library()


@register.filter
def percent(fraction: float | None, digits: int = 0) -> str:
    """A fraction as a percentage. Only a whole is shown as 100%."""
    if fraction is None:
        return "–"
    shown = min(100 * fraction, 100 - 10**-digits) if fraction < 1 else 100 * fraction
    return f"{shown:.{digits}f}%"


@register.filter
def counted(count: int, noun: str) -> str:
    """`{{ 2|counted:"page" }}` gives "2 pages"; an irregular noun is "person,people"."""
    singular, _, plural = noun.partition(",")
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return counted(max(1, round(seconds)), "second")
    if seconds < 90 * 60:
        return counted(round(seconds / 60), "minute")
    return counted(round(seconds / 3600), "hour")


@register.inclusion_tag("ui/pagination.html", takes_context=True)
def pagination(context: Context, page: Page) -> dict[str, Any]:
    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=2, on_ends=1)
    return {"page": page, "numbers": numbers, "query": context["request"].GET}


@register.inclusion_tag("ui/export_menu.html", takes_context=True, name="export_menu")
@register.inclusion_tag("ui/export_links.html", takes_context=True)
def export_links(
    context: Context,
    route: str,
    *arguments: Any,
    label: str = "This list",
    only: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Links to an API list's export route, with this page's filters or else `only` those.

    `export_menu` gives a menu that holds only these.
    """
    query = (only or context["request"].GET).copy()
    query.pop("page", None)
    return {
        "label": label,
        "links": {
            extension: reverse(route, args=[*arguments, extension], query=query)
            for extension in TABLE_FORMATS
        },
    }


@register.inclusion_tag("ui/bar_chart.html")
def bar_chart(bars: Sequence[Bar], caption: str, full: float | None = None) -> dict[str, Any]:
    """Horizontal bars, as a table that a screen reader can follow. `full` fills a whole bar."""
    full = full or max((bar.value for bar in bars), default=0) or 1
    return {"caption": caption, "rows": [(bar, max(bar.value, 0) / full) for bar in bars]}


@register.inclusion_tag("ui/meter.html")
def meter(fraction: float | None, digits: int = 0) -> dict[str, Any]:
    """A small bar with its percentage."""
    return {"width": min(max(fraction or 0, 0), 1), "text": percent(fraction, digits)}
