from django.db import models

from engine.audit.rereading import Gain
from webapp.documents.models import Document


class VolumeGain(models.Model):
    """What new OCR would gain, by the pages of it that were read again."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="gain")
    pages = models.PositiveIntegerField()
    before = models.FloatField()
    after = models.FloatField()

    def __str__(self) -> str:
        return f"Gain of document {self.pk}"

    @property
    def gain(self) -> Gain:
        return Gain(self.pages, self.before, self.after)
