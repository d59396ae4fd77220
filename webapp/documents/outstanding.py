"""Which uploaded files still call for something to be done, for the overview and its lists."""

from django.db.models import Q

from webapp.documents.models import KEPT_OUT, Outcome
from webapp.runs.models import RunState

UNMENDED = Q(outcome__in=KEPT_OUT, is_cleared=False)
# Only a file that resuming could add still has its original.
HELD_BY_CANCELLING = Q(
    upload__run__state=RunState.CANCELLED,
    outcome__in=[Outcome.PENDING, Outcome.SKIPPED],
    original__isnull=False,
)
IN_CANCELLED = HELD_BY_CANCELLING & Q(is_cleared=False)
IN_UNFINISHED = Q(upload__run__is_open=True, upload__is_implicit=False, outcome=Outcome.PENDING)
CLEARABLE = UNMENDED | IN_CANCELLED
