from functools import cached_property

from django.db import models

from engine.text.layer import Layer, Source
from webapp.documents.models import Original, Page


class TextLayer(models.Model):
    """One page's text from one source. Only whether it is in use ever changes."""

    page = models.ForeignKey(Page, models.CASCADE, related_name="layers")
    # As engine.text.packing packs it. The next two repeat what it says.
    content = models.BinaryField()
    source = models.CharField(max_length=10, choices=[(one.value, one.value) for one in Source])
    language = models.CharField(max_length=100, blank=True)
    # The file that it was read from, unless that is the page's own.
    original = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
    file_name = models.TextField(blank=True)
    is_in_use = models.BooleanField(default=False)
    # By an editor, which no later layer undoes.
    is_chosen = models.BooleanField(default=False)
    # New OCR of a page that had text. It takes the place of no layer but the one that it was
    # compared with, and of that one only if it was estimated to be better.
    is_rereading = models.BooleanField(default=False, db_default=False)
    compared_with = models.ForeignKey("self", models.SET_NULL, null=True, related_name="rereadings")
    is_better = models.BooleanField(default=False, db_default=False)

    class Meta:
        ordering = ["id"]
        # So that counting them does not read every layer of a collection.
        indexes = [
            models.Index(
                fields=["page", "is_in_use"],
                condition=models.Q(is_rereading=True),
                name="rereadings_by_page",
            )
        ]

    def __str__(self) -> str:
        return f"{self.file_name or self.source} of {self.page}"

    def unpacked(self, *, with_words: bool = True) -> Layer:
        from engine.text.packing import unpack

        return unpack(bytes(self.content), with_words=with_words)

    @cached_property
    def layer(self) -> Layer:
        """The same object each time, by which a page's choice is traced to its row."""
        return self.unpacked()


class UnreadPage(models.Model):
    """A page that is due for OCR."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="unread")
    # The page's own, repeated here so that counting needs no join.
    collection = models.ForeignKey("collections.Collection", models.CASCADE, related_name="+")
    # The language that it waits for, after a try without it.
    missing_language = models.CharField(max_length=100, blank=True)
    # The id of the background run that was given it. No other takes it unasked.
    given_to = models.BigIntegerField(null=True)

    def __str__(self) -> str:
        return f"Unread page {self.pk}"
