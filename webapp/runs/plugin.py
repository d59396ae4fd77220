from typing import Any

from webapp.collections.models import Collection
from webapp.collections.sections import Section, register_section
from webapp.runs.models import ACTIVE
from webapp.runs.progress import progress_of

RUNS_SHOWN = 3


def overview(collection: Collection) -> dict[str, Any]:
    active = list(collection.runs.filter(state__in=ACTIVE)[:RUNS_SHOWN])
    ended = collection.runs.exclude(state__in=ACTIVE)[: RUNS_SHOWN - len(active)]
    return {"runs": progress_of([*active, *ended]), "is_live": bool(active)}


register_section(Section("runs", "Runs", position=90, overview=overview))
