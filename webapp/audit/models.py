from typing import TYPE_CHECKING, Any

from django.db import models

from engine.audit.estimates import POOR, Doubt, Estimate, LineEstimate, LostLine
from engine.audit.totals import COUNTS, Total
from engine.geometry import Box
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page, Upload
from webapp.text.models import TextLayer
from webapp.ui.indexes import list_indexes

if TYPE_CHECKING:
    from engine.audit.rereading import Gain

ENGINE_LENGTH = 100


class PageQualityQuerySet(models.QuerySet["PageQuality"]):
    def current(self) -> "PageQualityQuerySet":
        """Those whose layer is in use. `keeping_up.follow_text` deletes the others, so long
        lists do without this join.
        """
        return self.filter(layer__is_in_use=True)


class PageQuality(models.Model):
    """The estimate for a page whose text in use is OCR, anyone's. Born-digital type has none."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="quality")
    # These three are the page's own, repeated here so that one index serves the lists.
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    # Its inputs.
    layer = models.ForeignKey(TextLayer, models.CASCADE, related_name="+")
    recipe = models.CharField(max_length=40)

    language = models.CharField(max_length=100, blank=True)
    # Empty if its layer does not name one.
    engine = models.CharField(max_length=ENGINE_LENGTH, blank=True)
    # With those of the lost lines.
    characters = models.PositiveIntegerField()
    # Null, with the reason, if the page cannot be judged.
    cer = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    reason = models.CharField(max_length=200, blank=True)
    # Whether its picture was searched for lost lines, and how many were found.
    is_picture_read = models.BooleanField(default=False)
    lost_count = models.PositiveIntegerField(default=0)

    # Kept by regions.divide: the part of its characters and errors that lies in each region.
    is_divided = models.BooleanField(default=False)
    footnote_characters = models.PositiveIntegerField(default=0)
    footnote_errors = models.FloatField(default=0)
    table_characters = models.PositiveIntegerField(default=0)
    table_errors = models.FloatField(default=0)
    body_characters = models.PositiveIntegerField(default=0)
    body_errors = models.FloatField(default=0)

    # Numbers alone: the layer has the words.
    lines = models.JSONField(default=list)
    lost = models.JSONField(default=list)

    objects = PageQualityQuerySet.as_manager()

    class Meta:
        ordering = ["document_id", "number"]
        indexes = list_indexes(
            {"quality_in_order": ["document", "number"], "quality_worst_first": ["-cer", "page"]},
            filtered=["cer", "lost_count", "language", "engine", "document", "page"],
        )

    def __str__(self) -> str:
        return f"Quality of page {self.pk}"

    @staticmethod
    def fields_of(estimate: Estimate) -> dict[str, Any]:
        names = ("language", "characters", "cer", "low", "high", "reason")
        return {name: getattr(estimate, name) for name in names} | {
            "lines": [
                [one.characters, round(one.errors, 2), *one.doubts] for one in estimate.lines
            ],
            "lost_count": len(estimate.lost),
            "lost": [[one.characters, *one.box] for one in estimate.lost],
        }

    @property
    def estimate(self) -> Estimate:
        lines = tuple(
            LineEstimate(characters, errors, tuple(Doubt(*one) for one in doubts))
            for characters, errors, *doubts in self.lines
        )
        lost = tuple(LostLine(Box(*edges), characters) for characters, *edges in self.lost)
        return Estimate(self.language, lines, self.cer, self.low, self.high, self.reason, lost)

    @property
    def is_poor(self) -> bool:
        return (self.cer or 0) > POOR


class Counts(models.Model):
    """The fields of an engine.audit.totals.Total, for some of a document's pages."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    pages = models.PositiveIntegerField(default=0)
    judged = models.PositiveIntegerField(default=0)
    poor = models.PositiveIntegerField(default=0)
    characters = models.PositiveBigIntegerField(default=0)
    errors = models.FloatField(default=0)
    fewest_errors = models.FloatField(default=0)
    most_errors = models.FloatField(default=0)

    class Meta:
        abstract = True

    @property
    def total(self) -> Total:
        return Total(*(getattr(self, name) for name in COUNTS))


class VolumeQuality(Counts):
    """Every audited document has one, even if it has no OCR. Kept by tallies.recount."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="quality"
    )
    # The last that brought any of its pages or their text.
    delivery = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    # The recipe for which its pages were last given to a run. Empty if any has changed since.
    planned = models.CharField(max_length=40, blank=True)
    # Its OCRed pages that have no estimate.
    waiting = models.PositiveIntegerField(default=0)
    # Those that have no text at all, and are due for OCR.
    unread = models.PositiveIntegerField(default=0)
    # Those whose delivered OCR could give way, that were read again, and that use that reading.
    replaceable = models.PositiveIntegerField(default=0)
    reread = models.PositiveIntegerField(default=0)
    improved = models.PositiveIntegerField(default=0)
    cer = models.FloatField(null=True)
    pages_with_lost_lines = models.PositiveIntegerField(default=0)
    footnote_characters = models.PositiveBigIntegerField(default=0)
    footnote_errors = models.FloatField(default=0)
    table_characters = models.PositiveBigIntegerField(default=0)
    table_errors = models.FloatField(default=0)
    body_characters = models.PositiveBigIntegerField(default=0)
    body_errors = models.FloatField(default=0)

    class Meta:
        ordering = ["document_id"]
        indexes = list_indexes(
            {"volumes_worst_first": ["-cer", "document"]},
            filtered=["pages", "judged", "poor", "waiting", "pages_with_lost_lines", "delivery"],
        )

    def __str__(self) -> str:
        return f"Quality of document {self.pk}"


class Portion(Counts):
    """Those of a document's pages that are alike in these three. Kept by tallies.recount."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    language = models.CharField(max_length=100, blank=True)
    engine = models.CharField(max_length=ENGINE_LENGTH, blank=True)
    reason = models.CharField(max_length=200, blank=True)

    def __str__(self) -> str:
        return f"Portion of document {self.document_id}"


class VolumeGain(models.Model):
    """What new OCR would gain, by the pages of it that were read again."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="gain")
    pages = models.PositiveIntegerField()
    before = models.FloatField()
    after = models.FloatField()

    def __str__(self) -> str:
        return f"Gain of document {self.pk}"

    @property
    def gain(self) -> "Gain":
        from engine.audit.rereading import Gain

        return Gain(self.pages, self.before, self.after)
