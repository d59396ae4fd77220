from typing import Any

from django.urls import reverse

from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection
from webapp.collections.sections import Section, register_section
from webapp.ocr import engines, tasks  # noqa: F401 (registers them)
from webapp.ocr.reports import all_test_runs, reports_of
from webapp.ocr.synthesis import tasks as synthesis_tasks  # noqa: F401 (registers them)

REPORTS_SHOWN = 3


def overview(collection: Collection) -> dict[str, Any]:
    test_runs = all_test_runs().filter(test_set__collection=collection)
    return {
        "test_set_count": collection.test_sets.count(),
        "test_run_count": test_runs.count(),
        "reports": reports_of(test_runs[:REPORTS_SHOWN]),
    }


def headlines(collection: Collection) -> list[Headline]:
    url = reverse("ocr:index", args=[collection.pk])
    return [Headline(Topic.HOLDS, "test_sets", collection.test_sets.count(), "OCR test set", url)]


register_section(Section("ocr", "OCR tests", position=50, overview=overview, headlines=headlines))
