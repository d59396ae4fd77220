from typing import Any

from django.db import models

from engine.audit.estimates import Doubt, Estimate, LineEstimate, LostLine
from engine.geometry import Box
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page
from webapp.text.models import TextLayer


class PageQuality(models.Model):
    """The estimate for a page whose text in use is OCR, anyone's. Born-digital type has none."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="quality")
    # These three are the page's own, repeated here so that one index serves the lists.
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    # Its inputs.
    layer = models.ForeignKey(TextLayer, models.CASCADE, related_name="+")
    recipe = models.CharField(max_length=40)

    language = models.CharField(max_length=100, blank=True)
    # With those of the lost lines.
    characters = models.PositiveIntegerField()
    # Null, with the reason, if the page cannot be judged.
    cer = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    reason = models.CharField(max_length=200, blank=True)
    # Numbers alone: the layer has the words.
    lines = models.JSONField(default=list)
    lost = models.JSONField(default=list)

    class Meta:
        ordering = ["document_id", "number"]

    def __str__(self) -> str:
        return f"Quality of page {self.pk}"

    @staticmethod
    def fields_of(estimate: Estimate) -> dict[str, Any]:
        names = ("language", "characters", "cer", "low", "high", "reason")
        return {name: getattr(estimate, name) for name in names} | {
            "lines": [
                [one.characters, round(one.errors, 2), *one.doubts] for one in estimate.lines
            ],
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
