"""A page's lines while people check them. Nothing here is ground truth."""

from django.db import models
from django.urls import reverse

from engine.geometry import Box
from webapp.accounts.models import User
from webapp.ocr.models.sets import PageText, TruthPage
from webapp.transcribing.outcomes import Outcome


class Draft(models.Model):
    """It ends when its lines become a version of the truth."""

    page = models.OneToOneField(TruthPage, models.CASCADE, primary_key=True, related_name="draft")
    # The truth that it was copied from. None if it is OCR, or the page's first text.
    base = models.ForeignKey(PageText, models.CASCADE, null=True, related_name="+")
    # The degrees by which to turn the image clockwise, for its lines to stand upright.
    turn = models.PositiveSmallIntegerField(default=0)
    # Why it began with no lines, if it did.
    note = models.TextField(blank=True)
    # Raised by every change of its lines.
    revision = models.PositiveIntegerField(default=0)
    opened_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    opened_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["page_id"]

    def __str__(self) -> str:
        return f"Draft of {self.page}"


class DraftLine(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="lines")
    # From 1, in reading order.
    number = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    # The start and end of each doubted word, until someone has answered.
    doubts = models.JSONField(default=list)
    # An engine.geometry.Box.
    edges = models.JSONField(null=True)
    # Whether the box cuts the line, or holds other print too.
    has_wrong_box = models.BooleanField(default=False)
    block = models.PositiveIntegerField(default=0)
    # Blank until someone has answered.
    outcome = models.CharField(max_length=10, blank=True, choices=Outcome)
    checked_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # Raised by every answer.
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["number", "id"]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return f"{self.draft.page.lines_url}?line={self.pk}"

    @property
    def box(self) -> Box | None:
        return Box(*self.edges) if self.edges else None

    @property
    def picture_url(self) -> str:
        page = self.draft.page
        arguments = [page.test_set_id, self.pk]
        query = {"v": f"{page.image_id}"[:8]}
        return reverse("api:draft-line-picture", args=arguments, query=query) if self.edges else ""
