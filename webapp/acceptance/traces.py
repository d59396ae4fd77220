"""An erased page leaves its lines' numbers in a check, and none of their words."""

from webapp.acceptance.models import Answer, DrawnLine
from webapp.collections.traces import Scope


def clear_lines(scope: Scope) -> None:
    lines = DrawnLine.objects.filter(acceptance__collection__in=scope.collection_ids, page=None)
    lines.exclude(text="").update(text="", doubts=[])
    Answer.objects.filter(line__in=lines).exclude(text="").update(text="")
