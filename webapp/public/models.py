"""When each document's public record last changed. `harvesting.stamping` keeps these rows."""

from django.db import models

from webapp.collections.models import Collection

# The set of all documents, which OAI-PMH does not name.
EVERYTHING = ""


class Touch(models.Model):
    """Says that a document's record may have changed.

    Triggers add these, whatever code writes the rows that a record is made from. A column that
    `records.descriptions` begins to read must join those in this app's migration.
    """

    # Not foreign keys, since it may be all that is left of either.
    collection_id = models.BigIntegerField()
    document_id = models.BigIntegerField()

    class Meta:
        # So backups leave it out. Restoring one sets off the triggers anew.
        managed = False

    def __str__(self) -> str:
        return f"Touch of document {self.document_id}"


class Repository(models.Model):
    """A collection as harvesters see it. Whoever stamps its entries holds this row's lock."""

    collection = models.OneToOneField(
        Collection, models.CASCADE, primary_key=True, related_name="+"
    )
    # A digest of all that its records have in common. Empty until it is first harvested.
    edition = models.CharField(max_length=32, blank=True)

    def __str__(self) -> str:
        return f"Repository of collection {self.pk}"


class Entry(models.Model):
    """A document in a set that it is or was in. Its entries share one time, and outlive it."""

    repository = models.ForeignKey(
        Repository, models.CASCADE, related_name="entries", db_index=False
    )
    uuid = models.UUIDField()
    set_spec = models.CharField(max_length=64, blank=True)
    has_left = models.BooleanField(default=False)
    changed_at = models.DateTimeField()
    # The document, and a digest of its record. Both are empty once it has been deleted.
    document_id = models.BigIntegerField(null=True, db_index=True)
    digest = models.CharField(max_length=32, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "uuid", "set_spec"], name="one_entry")
        ]
        indexes = [
            models.Index(
                fields=["repository", "set_spec", "changed_at", "id"], name="entries_by_time"
            )
        ]

    def __str__(self) -> str:
        return self.uuid.urn
