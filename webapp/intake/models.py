from django.db import models

from webapp.documents.models import Document, Original, Page, Upload


class ExpectedFile(models.Model):
    """One that the sender of an open upload has announced, and that has yet to come."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="expected", db_index=False)
    path = models.TextField()
    # A digest, because a long path would not fit in an index.
    path_key = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "path_key"], name="expected_once")]

    def __str__(self) -> str:
        return self.path


class Description(models.Model):
    """What the package of a document said of it."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="description"
    )
    # Such as "METS", or "METS in a bag".
    producer = models.CharField(max_length=100)
    # By which the same thing is known when it is delivered again.
    key = models.CharField(max_length=64, blank=True, db_index=True)
    # Each section's level, title and page number.
    contents = models.JSONField(default=list)
    # MODS, Dublin Core or MARCXML, and the file that it came in.
    record = models.TextField(blank=True)
    record_path = models.TextField(blank=True)
    # How many of its files were compared with a stated checksum, and agreed.
    verified_count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.producer} of {self.document}"


class KeptFile(models.Model):
    """A package's own file: its METS or manifest, a text, or another copy of a page."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="kept_files")
    original = models.ForeignKey(Original, models.PROTECT, related_name="+")
    # From the package's folder.
    path = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.path


class EarlierScan(models.Model):
    """A page that a later delivery replaced or left out, which is now a document in the bin."""

    holder = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="+")
    # Null once it has been erased, and then the scan is erased too.
    volume = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="earlier_scans")
    successor = models.ForeignKey(Page, models.SET_NULL, null=True, related_name="earlier_scans")
    number = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"Earlier scan of page {self.number}"
