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
    """What the package of a document said of it. A PDF that came alone has only its bookmarks."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="description"
    )
    # Such as "METS in a bag". Empty for a volume that was told by its files' names alone.
    producer = models.CharField(max_length=100, blank=True)
    # Digests by which it is known when it is delivered again: of its folder's name, and of what
    # its package says that it is.
    place = models.CharField(max_length=64, db_index=True)
    key = models.CharField(max_length=64, blank=True)
    # Whether it stated the order of the pages, which otherwise follows from their names.
    lists_pages = models.BooleanField(default=False)
    # Whether a person has joined other volumes to it, so that no package speaks for the whole.
    is_joined = models.BooleanField(default=False)
    # Each section's level, title and page number.
    contents = models.JSONField(default=list)
    # MODS, Dublin Core or MARCXML, and the file that it came in.
    record = models.TextField(blank=True)
    record_path = models.TextField(blank=True)
    # Each is imported once, so that the same delivery again undoes no later import.
    is_record_new = models.BooleanField(default=False)
    # Whether it came in a package of Pressmark's, whose text and labels it has yet to be given.
    awaits_restoring = models.BooleanField(default=False, db_default=False)
    # How many of its files were compared with a stated checksum, and agreed.
    verified_count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Description of {self.document}"


class KeptFile(models.Model):
    """A file of a package that is more than its pictures: a METS, a text, any copy of a page."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="kept_files")
    original = models.ForeignKey(Original, models.PROTECT, related_name="+")
    # From the package's folder.
    path = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.path


class EarlierScan(models.Model):
    """A page that a later delivery replaced or left out, now in a document in the bin."""

    scan = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="+")
    # Null once it has been erased, and then the scan is erased too.
    volume = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="earlier_scans")
    successor = models.ForeignKey(Page, models.SET_NULL, null=True, related_name="earlier_scans")
    # The ids of the findings that it had, and where its file was among those kept.
    findings = models.JSONField(default=list)
    kept_path = models.TextField(blank=True)

    def __str__(self) -> str:
        return str(self.scan)
