from typing import Any

from django import template

from webapp.runs.models import Run
from webapp.runs.progress import progress_of

register = template.Library()


@register.inclusion_tag("runs/summary.html")
def run_summary(run: Run) -> dict[str, Any]:
    """A run's title, state and progress, linked to its page."""
    return {"progress": progress_of([run])[0]}
