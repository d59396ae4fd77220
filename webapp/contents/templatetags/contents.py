from collections.abc import Sequence

from django import template

from engine.text.bidi import runs_leftwards
from webapp.contents.sheets import ShownCell

register = template.Library()


@register.filter
def direction(rows: Sequence[Sequence[ShownCell]]) -> str:
    """The `dir` of a table's frame, so that a wide one opens at the side where it begins."""
    return "rtl" if runs_leftwards("".join(one.cell.text for row in rows for one in row)) else "ltr"
