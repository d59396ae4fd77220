from collections.abc import Iterable

from django.db import models

from engine.packages.findings import Kind
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page, Upload


class Check(models.TextChoices):
    """What makes a finding. Each check mends only its own."""

    FILES = "files"
    TEXTS = "texts"
    PAGES = "pages"
    RECORD = "record"


class State(models.TextChoices):
    OPEN = "open"
    ACCEPTED = "accepted"
    MENDED = "mended"


class Finding(models.Model):
    # Its document's, if it has one, so it goes to the bin with that.
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="findings")
    # The upload in which it was first seen.
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="findings")
    # For one of no document, the latest in which it was seen again.
    last_upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="findings")
    page = models.ForeignKey(Page, models.SET_NULL, null=True, related_name="findings")
    found_by = models.CharField(max_length=10, choices=Check)
    kind = models.CharField(max_length=20, choices=[(kind.value, kind.label) for kind in Kind])
    path = models.TextField()
    message = models.TextField()
    # The algorithm and digest that its file was to have.
    expected = models.CharField(max_length=200, blank=True, default="", db_default="")
    # The same for the same fault in a later delivery, so that its acceptance holds.
    key = models.CharField(max_length=64)

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # When it was accepted or mended.
    settled_at = models.DateTimeField(null=True)
    accepted_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["collection", "state", "id"]),
            models.Index(fields=["collection", "key"]),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.path}"

    @property
    def own_page(self) -> Page | None:
        """A page that a later delivery replaced has gone to the bin, as another document."""
        return self.page if self.page and self.page.document_id == self.document_id else None


def with_wrong_text(page_ids: Iterable[int]) -> set[int]:
    """Those whose delivered text seems to be another page's."""
    found = Finding.objects.filter(page__in=page_ids, kind=Kind.WRONG_TEXT)
    return set(found.exclude(state=State.MENDED).values_list("page", flat=True))


def has_wrong_text(page: Page) -> bool:
    return bool(with_wrong_text([page.pk]))


class PageLook(models.Model):
    """What the checks of pages need of one, so that it is looked at only once."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="look")
    # The version of the look, the page's file and its delivered layer. See findings.checking.
    inputs = models.CharField(max_length=100)
    # As engine.packages.pages.checks.Look packs it.
    content = models.BinaryField()
    # Why its picture could not be read.
    fault = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Look at page {self.pk}"


class ByProduct(models.Model):
    """What a look saw for an analysis, kept until that has used it or can no longer do so."""

    page = models.ForeignKey(Page, models.CASCADE, related_name="+", db_index=False)
    task_name = models.CharField(max_length=100)
    # Of that task's measures.
    version = models.PositiveSmallIntegerField()
    # The id of the layer that the page was seen with.
    layer_id = models.BigIntegerField(null=True)
    content = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["page", "task_name"], name="one_by_product")]

    def __str__(self) -> str:
        return f"By-product of page {self.page_id} for {self.task_name}"
