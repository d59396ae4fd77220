"""Which runs the overview counts as having failures, and dismissing them."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from webapp.runs.models import ACTIVE, UNSUCCESSFUL, Item, Run, RunState

FAILURES = Item.objects.filter(stage__run=OuterRef("pk"), state__in=UNSUCCESSFUL)
UNCLEARED = Q(is_cleared=False) & (Q(state=RunState.FAILED) | Q(Exists(FAILURES)))
# A run that is under way may yet have failures that nobody has seen.
DISMISSIBLE = UNCLEARED & ~Q(state__in=ACTIVE)


def dismiss(runs: QuerySet[Run]) -> int:
    """Says how many of the runs had failures to dismiss."""
    return runs.filter(DISMISSIBLE).update(is_cleared=True)
