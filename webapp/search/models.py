"""The rows that the database's full-text index is made from. Migration 0001 describes that index.

On SQLite, a migration that alters either table drops its triggers, and must make them again.
"""

from django.db import models

# A page's key is its document's id times this, and its number.
PAGE_KEYS = 65_536


class Words(models.Model):
    """A part of a document's vocabulary, so that a list of documents reads one entry for each."""

    # The parts that have the words of all the document's names, and of just those that outsiders
    # are shown. Those between have the words of its pages. A search reads one of the two.
    NAMES = 0
    SHOWN = 255
    PARTS = 256

    document = models.ForeignKey(
        "documents.Document", models.CASCADE, related_name="+", db_index=False
    )
    part = models.PositiveSmallIntegerField()
    # Folded, each between spaces.
    words = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "part"], name="one_of_each_part")
        ]

    def __str__(self) -> str:
        return f"Words of document {self.document_id}, part {self.part}"


class PageWords(models.Model):
    key = models.BigIntegerField(primary_key=True)
    document = models.ForeignKey("documents.Document", models.CASCADE, related_name="+")
    # As `words.indexed` gives them.
    words = models.TextField()

    def __str__(self) -> str:
        return f"Words of document {self.document_id}, page {self.key % PAGE_KEYS}"
