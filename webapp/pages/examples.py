"""The labelled pages that training and experiments learn from."""

from django.db.models import QuerySet

from engine.pages.findings import EXTRACTOR_VERSION
from webapp.collections.models import Collection
from webapp.documents.models import Page
from webapp.labels.models import Origin
from webapp.pages.models import PageResult, results_with_pages
from webapp.pages.tasks import DetectRegions
from webapp.runs.models import Run


def labelled(collection: Collection) -> QuerySet[PageResult]:
    """Those with an imported or reviewed label. A prediction is never learned from."""
    return results_with_pages().filter(collection=collection).exclude(origin=Origin.PREDICTED)


class DetectLabelled(DetectRegions):
    name = "pages.measure"
    label = "Measuring pages"

    def pages(self, run: Run) -> QuerySet[Page]:
        stale = labelled(run.collection).exclude(extractor_version=EXTRACTOR_VERSION)
        return Page.objects.filter(pk__in=stale.values("pk"))
