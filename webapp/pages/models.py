from django.db import models

from engine.geometry import Box
from webapp.collections.models import Collection
from webapp.documents.analyses import Outline
from webapp.documents.models import Page
from webapp.runs.models import Run
from webapp.ui.templatetags.ui import percent

# Between these confidences a page is worth a person's look, whichever way it was decided.
DOUBTFUL = 0.2, 0.8
# Boxes touch the ink, so an outline stands this far outside them and hides no letter.
OUTLINE_MARGIN = 0.006


class PageResult(models.Model):
    """The latest prediction for a page, whether or not anything was found on it."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="result")
    # The document's own, repeated here so that one index serves the lists.
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    footnote = models.BooleanField()
    footnote_confidence = models.FloatField()
    # Each with the kind, confidence and box of an engine.pages.model.Region.
    regions = models.JSONField()
    model = models.CharField(max_length=100)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["page__document_id", "page__number"]
        indexes = [models.Index(fields=["collection", "footnote", "footnote_confidence"])]

    def __str__(self) -> str:
        return "Has footnotes" if self.footnote else "No footnotes found"

    @property
    def is_doubtful(self) -> bool:
        return DOUBTFUL[0] <= self.footnote_confidence <= DOUBTFUL[1]

    @property
    def outlines(self) -> list[Outline]:
        return [
            Outline(
                _with_margin(Box(*region["box"])),
                region["kind"],
                f"{region['kind'].capitalize()}, {percent(region['confidence'])}",
            )
            for region in self.regions
        ]


def _with_margin(box: Box) -> Box:
    margin = OUTLINE_MARGIN
    return Box(box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin)


def results_with_pages() -> models.QuerySet[PageResult]:
    return PageResult.objects.select_related("page__document").defer("page__text")
