from collections.abc import Iterator
from typing import Any

from django.urls import reverse

from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection
from webapp.collections.sections import Group, Section, Tab
from webapp.documents.models import Document
from webapp.ocr import binning, pages_in_bin, tasks
from webapp.ocr.drafts.checking import awaiting_by_set
from webapp.ocr.drafts.tasks import DraftPages
from webapp.ocr.engines import tasks as engine_tasks
from webapp.ocr.reports import all_test_runs, reports_of
from webapp.ocr.synthesis import tasks as synthesis_tasks
from webapp.parts import Analysis

REPORTS_SHOWN = 3


def overview(collection: Collection) -> dict[str, Any]:
    test_runs = all_test_runs().filter(test_set__collection=collection)
    return {
        "test_set_count": collection.test_sets.count(),
        "test_run_count": test_runs.count(),
        "reports": reports_of(test_runs[:REPORTS_SHOWN]),
    }


def headlines(collection: Collection) -> Iterator[Headline]:
    url = reverse("ocr:index", args=[collection.pk])
    yield Headline(Topic.HOLDS, "test_sets", collection.test_sets.count(), "OCR test set", url)
    counts = awaiting_by_set(collection)
    queue_url = reverse("ocr:checking", args=[collection.pk, min(counts)]) if counts else ""
    # Only the list of sets shows all that is counted, if that is in several.
    url = queue_url if len(counts) == 1 else url
    noun = "page of ground truth to check,pages of ground truth to check"
    advice = "Correct each drafted line, so that the page can be scored against."
    yield Headline(Topic.REVIEW, "drafts", sum(counts.values()), noun, url, advice, queue_url)


OCR = Analysis(
    key="ocr",
    section=Section(
        "ocr",
        "OCR tests",
        Group.OCR,
        [Tab("Test sets", "ocr:index", also=["ocr"])],
        position=50,
        overview=overview,
        headlines=headlines,
    ),
    tasks=[
        *(tasks.ReadTexts, tasks.ReadExtras, tasks.RereadTexts, tasks.PairFiles, tasks.ScorePages),
        *(tasks.ReadMoreTruth, tasks.ReadNewImages, DraftPages),
        *(engine_tasks.FindVersion, engine_tasks.RunEngine),
        *(engine_tasks.CollectOutputs, engine_tasks.TryChecklist),
        *(synthesis_tasks.PrintPages, synthesis_tasks.PrintSheets, synthesis_tasks.StartEngine),
        *(synthesis_tasks.FilePages, synthesis_tasks.FileScans),
    ],
    binnables=[binning.TestSets, binning.TestRuns],
    references=binning.REFERENCES,
    put_away={Document: pages_in_bin.hold_pages},
    brought_back={Document: pages_in_bin.return_pages},
    trace_clearers=[pages_in_bin.clear_outputs],
)
