from django import template
from django.utils.safestring import SafeString, mark_safe

from engine.ocr import marking
from engine.ocr.counts import format_accuracy
from engine.ocr.rendering.wording import points
from engine.ocr.side_by_side import Row

register = template.Library()
register.filter("accuracy", format_accuracy)
register.filter("points", points)


@register.filter
def marked_row(row: Row, side: str) -> SafeString:
    return mark_safe(marking.marked_row(row, side))


@register.filter
def marked(text: str, side: str) -> SafeString:
    return mark_safe(marking.marked(text, side))


@register.filter
def marked_place(parts: tuple[str, str, str], side: str) -> SafeString:
    before, at, after = parts
    return mark_safe(marking.plain(before) + marking.marked(at, side) + marking.plain(after))
