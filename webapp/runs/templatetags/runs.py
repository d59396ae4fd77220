from typing import Any

from django import template

from engine.text.languages import language_label
from webapp.runs.models import Run
from webapp.runs.progress import progress_of

register = template.Library()
register.filter(language_label)


@register.inclusion_tag("runs/summary.html")
def run_summary(run: Run) -> dict[str, Any]:
    """A run's title, state and progress, linked to its page."""
    return {"progress": progress_of([run])[0]}
