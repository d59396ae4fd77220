from functools import cached_property

from django.db import models
from django.urls import reverse

from engine.pages.contents import Contents, from_record
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page
from webapp.ui.indexes import list_indexes


class Lack(models.TextChoices):
    """Why a page's regions say nothing."""

    TEXT = "text", "This page has no text"
    PLACES = "places", "This page's text does not say where its words stand"


class PageContents(models.Model):
    """What a page's regions say. It is deleted in the transaction that changes them or the text.

    A page without regions has none, unless it has corrections, which are then set aside.
    """

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="contents")
    # These three are the page's own, repeated here so that a document's need no join.
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()

    # Its inputs, besides the layer in use: the boxes of each kind, and the readers' version.
    regions = models.JSONField(default=dict)
    version = models.PositiveSmallIntegerField()
    read = models.JSONField()
    lack = models.CharField(max_length=10, choices=Lack, blank=True)

    # Kept by labelling.settle_labels. Null where no correction stands.
    corrected = models.JSONField(null=True)
    # How many of the corrections fit none of its tables any more.
    set_aside = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["document_id", "number"]
        indexes = [
            models.Index(fields=["document", "number"], name="contents_in_order"),
            models.Index(fields=["collection", "lack", "set_aside"], name="contents_in_need"),
        ]

    def __str__(self) -> str:
        return f"Contents of page {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("contents:table", args=[self.collection_id, self.pk, 1])

    @property
    def as_read(self) -> Contents:
        return from_record(self.read)

    @cached_property
    def current(self) -> Contents:
        """With its corrections."""
        return from_record(self.corrected or self.read)


class Passage(models.Model):
    """A whole note, table or illustration, however many pages it runs over.

    These are made from `PageContents` by passages.relist, for lists and searches.
    """

    # An engine.pages.findings.Kind.
    kind = models.CharField(max_length=20)
    # Where it begins. On each later page it is the first of its kind.
    page = models.ForeignKey(Page, models.CASCADE, related_name="+")
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    # Among that page's of its kind, from 1.
    position = models.PositiveIntegerField()
    last_number = models.PositiveIntegerField()

    # A note's.
    marker = models.TextField(blank=True)
    text = models.TextField(blank=True)
    anchor = models.TextField(blank=True)
    # A table's, and the first also an illustration's.
    caption = models.TextField(blank=True)
    row_count = models.PositiveIntegerField(default=0)
    column_count = models.PositiveIntegerField(default=0)
    is_corrected = models.BooleanField(default=False)

    class Meta:
        ordering = ["document_id", "number", "position", "kind"]
        indexes = [
            *list_indexes(
                {"passages_in_order": ["kind", "document", "number", "position"]},
                filtered=["last_number", "row_count", "is_corrected"],
            ),
            models.Index(fields=["document", "last_number"], name="passages_by_end"),
        ]

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} {self.position} of page {self.page_id}"

    @property
    def numbers(self) -> range:
        return range(self.number, self.last_number + 1)

    def position_on(self, number: int) -> int:
        return self.position if number == self.number else 1


class PassageWords(models.Model):
    """What a search finds as one: a whole note, a caption, or a table's cells on one page.

    The database indexes these as it does `search.PageWords`. On SQLite, a migration that alters
    this table drops its triggers, and must make them again.
    """

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="words")
    # Of the page.
    number = models.PositiveIntegerField()
    # As `search.words.indexed` gives them, after an entry that names their scope.
    words = models.TextField()

    def __str__(self) -> str:
        return f"Words of passage {self.passage_id}"
