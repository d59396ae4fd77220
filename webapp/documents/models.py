from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from uuid import uuid4

from django.core.files.storage import default_storage
from django.core.validators import MaxValueValidator
from django.db import connection, models, transaction
from django.db.models.functions import Now
from django.urls import reverse

from engine.geometry import PDF_DPI, Raster, Size
from webapp.batching import batches
from webapp.collections.models import Collection
from webapp.parts import analyses
from webapp.runs.models import Run
from webapp.search.indexing import NAMING_FIELDS, index_names

DETAIL_LENGTH = 200
TITLE_LENGTH = 600
LABEL_LENGTH = 100
LAST_YEAR = 9999
GROUPING_FIELDS = frozenset({"group", "path"})
# What a document is known by, other than its record.
OWN_NAMES = frozenset({"name", "catalogue_id", "group", "other_ids"})


class Original(models.Model):
    """A stored file. Refer to it with PROTECT: one that nothing refers to is swept away."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    size_bytes = models.BigIntegerField()
    stored_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.sha256


def storage_name(sha256: str) -> str:
    return f"{sha256[:2]}/{sha256[2:4]}/{sha256}"


def original_path(sha256: str) -> Path:
    return Path(default_storage.path(storage_name(sha256)))


def _tell_analyses(document_ids: Sequence[int], changed: Iterable[str]) -> None:
    changed = set(changed)
    for analysis in analyses():
        if analysis.regrouped and changed & GROUPING_FIELDS:
            analysis.regrouped(document_ids)
        if analysis.renamed and changed & OWN_NAMES:
            analysis.renamed(document_ids)


class DocumentQuerySet(models.QuerySet["Document"]):
    def update(self, **values: Any) -> int:
        if values.keys().isdisjoint(NAMING_FIELDS):
            return super().update(**values)
        with transaction.atomic(savepoint=False):
            ids = list(self.values_list("pk", flat=True))
            count = super().update(**values)
            index_names(ids)
            _tell_analyses(ids, values)
        return count

    def write(self, values: Mapping[int, Mapping[str, Any]]) -> None:
        """Set just these plain columns of each document, without `bulk_update`'s CASEs."""
        alike = defaultdict(list)
        for pk, own in values.items():
            alike[tuple(own)].append([*own.values(), pk])
        with transaction.atomic(savepoint=False), connection.cursor() as cursor:
            for names, rows in alike.items():
                columns = ", ".join(f"{connection.ops.quote_name(name)} = %s" for name in names)
                cursor.executemany(f"UPDATE documents_document SET {columns} WHERE id = %s", rows)
            index_names(list(values))
            _tell_analyses(list(values), (name for names in alike for name in names))


class Document(models.Model):
    VOLUME = "Volume"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="documents")
    # What other systems know it by, since two sites give out the same ids.
    uuid = models.UUIDField(default=uuid4, unique=True, editable=False)
    name = models.CharField(max_length=1000)
    # These six are its catalogue record's, repeated here for lists and searches.
    title = models.CharField(max_length=TITLE_LENGTH, blank=True)
    authors = models.TextField(blank=True)
    # Who issued it and where, and its journal; its DOI, ISBN and ISSN.
    imprint = models.TextField(blank=True, default="", db_default="")
    identifiers = models.TextField(blank=True, default="", db_default="")
    # Those that its package gave, such as a URN or a handle, one a line.
    other_ids = models.TextField(blank=True, default="", db_default="")
    year = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MaxValueValidator(LAST_YEAR)]
    )
    # "predicted", "imported" or "reviewed"; empty without a year.
    year_origin = models.CharField(max_length=10, blank=True)
    # Where it was in the upload: its file's relative path, or a volume's folder.
    path = models.TextField()
    format = models.CharField(max_length=20)
    # Of the file; for a volume, of its pages' checksums in order.
    sha256 = models.CharField(max_length=64)
    size_bytes = models.BigIntegerField()
    page_count = models.PositiveIntegerField()
    # Whether its own file has any.
    has_text = models.BooleanField(default=False)
    # Kept by text.layers. Of the layers that analyses read; empty until they have been stored.
    text_digest = models.CharField(max_length=16, blank=True, default="", db_default="")
    # Whether it is a scan whose opening pages are still to be read by OCR.
    awaits_opening = models.BooleanField(default=False, db_default=False)
    warning = models.TextField(blank=True)
    catalogue_id = models.CharField(max_length=DETAIL_LENGTH, blank=True)
    # The book or series that it is part of.
    group = models.CharField(max_length=DETAIL_LENGTH, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # Kept by `note_revision`. Its record's changes have their own time, as harvesters see it.
    revised_at = models.DateTimeField(null=True, editable=False)

    objects = DocumentQuerySet.as_manager()
    # Each a matches.Match, set by attach_matches there.
    matches: list[Any]

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["collection", "sha256"], name="no_duplicate_document")
        ]
        indexes = [
            # With the page count, which the list of volumes is filtered by.
            models.Index(fields=["collection", "id", "page_count"]),
            models.Index(fields=["collection", "name", "id", "page_count"]),
            models.Index(fields=["collection", "year", "id", "page_count"]),
            models.Index(fields=["collection", "title"]),
            # With the size, so that it also gives a collection's totals.
            models.Index(fields=["collection", "page_count", "id", "size_bytes"]),
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        changed = ["name"] if self._state.adding else options.get("update_fields") or NAMING_FIELDS
        with transaction.atomic(savepoint=False):
            super().save(**options)
            index_names([self.pk])
            _tell_analyses([self.pk], changed)

    def get_absolute_url(self) -> str:
        return reverse("documents:detail", args=[self.collection_id, self.pk])

    @property
    def is_volume(self) -> bool:
        return self.format == self.VOLUME

    @property
    def other_id_list(self) -> list[str]:
        return self.other_ids.splitlines()

    @property
    def predicted_year(self) -> int | None:
        return self.year if self.year_origin == "predicted" else None

    @property
    def fold_group(self) -> str:
        """What cross-validation keeps together."""
        return self.group.casefold() or self.sha256

    def file_paths(self) -> list[Path | None]:
        """What `engine.reading.documents.open_document` takes."""
        if not self.is_volume:
            return [original_path(self.sha256)]
        stored = self.pages.values_list("original", flat=True)
        return [original_path(sha256) if sha256 else None for sha256 in stored]


@transaction.atomic(savepoint=False)
def note_revision(document_ids: Iterable[int]) -> None:
    """Their pages, text, regions, notes, tables or findings are no longer what was handed on."""
    for batch in batches(sorted(set(document_ids))):
        # In the order of their ids, as everyone locks them. An UPDATE alone keeps no order.
        locked = Document.objects.filter(pk__in=batch).select_for_update(no_key=True)
        Document.objects.filter(pk__in=locked.order_by("pk")).update(revised_at=Now())


class Page(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, related_name="pages", db_index=False)
    number = models.PositiveIntegerField()
    # The file that holds the page, and the page's index within it. A package may list a page
    # whose picture did not come.
    original = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
    index = models.PositiveIntegerField()
    # In a volume, the name of the page's own file.
    file_name = models.TextField(blank=True)
    # As it is printed, or as its package gives it: "xii", "[Plate 3]".
    label = models.CharField(max_length=LABEL_LENGTH, blank=True, default="", db_default="")
    # Upright: in points for a PDF, in pixels for an image.
    width = models.FloatField()
    height = models.FloatField()
    # An engine.geometry.Raster, for an image that is stored turned or with oblong pixels.
    stored_as = models.JSONField(null=True)
    # That of its layer in use.
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["document_id", "number"]
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="one_page")]

    def __str__(self) -> str:
        return f"{self.document}, page {self.number}"

    def get_absolute_url(self) -> str:
        return f"{self.document.get_absolute_url()}?page={self.number}"

    @property
    def has_image(self) -> bool:
        return self.original_id is not None

    @property
    def size(self) -> Size:
        return Size(self.width, self.height)

    @property
    def raster(self) -> Raster:
        """The original's own pixels. A PDF has none, so it is taken as drawn at PDF_DPI."""
        if self.stored_as:
            return Raster(*self.stored_as)
        scale = PDF_DPI / 72 if self.document.format == "PDF" else 1
        return Raster(round(self.width * scale), round(self.height * scale))


class Recheck(models.Model):
    """Says that some input of the document's results may have changed."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    is_urgent = models.BooleanField()

    def __str__(self) -> str:
        return f"Recheck of document {self.document_id}"


class Volumes(models.TextChoices):
    AUTO = "auto", "A folder of numbered images is one volume"
    ALWAYS = "always", "Every folder's images are one volume"
    NEVER = "never", "Each image is a document of its own"


class Upload(models.Model):
    """A batch of files, and the one run that reads and analyses them."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="uploads")
    run = models.OneToOneField(Run, models.CASCADE, related_name="upload")
    volumes = models.CharField(max_length=10, choices=Volumes, default=Volumes.AUTO)
    # If it was sent as the text of one document, that document's id.
    text_of = models.BigIntegerField(null=True)
    # Opened by a file that named no batch; nobody will close it, so it closes when idle.
    is_implicit = models.BooleanField(default=False)
    # Whether its sender has said which files will come.
    is_announced = models.BooleanField(default=False, db_default=False)
    # Whether any of them may describe a package, which then has a say in what its PDFs are.
    may_have_packages = models.BooleanField(default=False, db_default=False)
    last_file_at = models.DateTimeField()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.run.title

    def get_absolute_url(self) -> str:
        return reverse("intake:upload-detail", args=[self.collection_id, self.pk])


class Outcome(models.TextChoices):
    PENDING = "pending", "Waiting"
    ADDED = "added"
    # As the text of a document's pages.
    ATTACHED = "attached"
    # With its document, as one of its package's own files.
    KEPT = "kept"
    DUPLICATE = "duplicate"
    SKIPPED = "skipped"
    REFUSED = "refused"
    # For a reason on our side, so that another try may add it.
    FAILED = "failed"
    UNPACKED = "unpacked"
    # It was announced, and the upload ended without it.
    MISSING = "missing", "Never arrived"


KEPT_OUT = (Outcome.REFUSED, Outcome.FAILED, Outcome.MISSING)
# The reason of a duplicate in a package that Pressmark wrote.
LEFT_AS_IT_IS = "Its document is in this collection already, and is left as it is."


class UploadedFile(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    path = models.TextField()
    # Files with the same key lay side by side: in one folder, and in one ZIP if in any.
    folder_key = models.CharField(max_length=64)
    zip_depth = models.PositiveSmallIntegerField(default=0)
    size_bytes = models.BigIntegerField()
    # The sender's mark for this state of the file, by which it resumes an upload.
    stamp = models.CharField(max_length=100, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    # Kept only while the file may yet be read; after that its pages refer to the original.
    original = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
    # Once it has been opened: an engine.packages.intake.Glance, or the `fault` that it has.
    image = models.JSONField(null=True)
    # For a package's text: its `document` and `page`, and its `rank` among that page's texts.
    target = models.JSONField(null=True)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.PENDING)
    reason = models.TextField(blank=True)
    # Whether a file that was kept out has since come in, or an editor has dismissed it.
    is_cleared = models.BooleanField(default=False, db_default=False)
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="files")

    # Whether its content is still at hand. Set by intake.checking.
    is_stored: bool

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["upload", "outcome"]),
            models.Index(fields=["upload", "sha256"]),
            models.Index(fields=["upload", "folder_key"]),
        ]

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def is_kept_out(self) -> bool:
        return self.outcome in KEPT_OUT

    @property
    def is_page(self) -> bool:
        """Of a volume: only then does an added file have a reason, which gives its number."""
        return self.outcome == Outcome.ADDED and bool(self.image and self.reason)

    def settle(self, outcome: Outcome, reason: str = "", document: Document | None = None) -> None:
        self.outcome, self.reason, self.document, self.original = outcome, reason, document, None
        self.save()
