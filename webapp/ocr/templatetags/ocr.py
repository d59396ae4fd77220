from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from engine.ocr.counts import format_accuracy
from engine.ocr.side_by_side import Row, with_invisibles

register = template.Library()
register.filter("accuracy", format_accuracy)


@register.filter
def marked(row: Row, side: str) -> SafeString:
    """The "truth" or "output" of a row. Built here: a template's white space would break words."""
    tag = {"truth": "del", "output": "ins"}[side]
    parts = (
        format_html("<{0}>{1}</{0}>", tag, _made_visible(text)) if span.differs else text
        for span in row.spans
        for text in [getattr(span, side)]
    )
    return format_html_join("", "{}", ([part] for part in parts))


def _made_visible(text: str) -> SafeString:
    parts: list[str] = []
    for character, invisibles in with_invisibles(text):
        is_space = character == " "
        parts.append(format_html('<span class="space">{}</span>', " ") if is_space else character)
        parts += (
            format_html('<abbr dir="ltr" title="{}">{}</abbr>', each.full_name, each.short_name)
            for each in invisibles
        )
    return format_html_join("", "{}", ([part] for part in parts))
