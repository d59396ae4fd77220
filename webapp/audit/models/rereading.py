from typing import TYPE_CHECKING

from django.db import models

from webapp.documents.models import Document

if TYPE_CHECKING:
    from engine.audit.rereading import Gain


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
