from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from webapp.accounts.models import User
from webapp.accounts.secrets import digest_of, new_secret
from webapp.collections.models import Collection
from webapp.documents.models import Document, Upload


class Kind(models.TextChoices):
    COLLECTION = "collection"
    DOCUMENT = "document"
    OCR_REPORT = "ocr-report", "OCR report"
    AUDIT_REPORT = "audit-report", "Audit report"
    DELIVERY_REPORT = "delivery-report", "Delivery report"


class Shows(models.TextChoices):
    RECORDS = "records", "Records only"
    PAGES = "pages", "Records and pages"


class State(models.TextChoices):
    LIVE = "live"
    EXPIRED = "expired"
    IN_BIN = "in-bin", "In the bin"


WITH_DOCUMENTS = (Kind.COLLECTION, Kind.DOCUMENT)
# The fields that may name what a link opens, and for each kind those that it may use.
TARGETS = ("document", "test_run", "upload")
TARGETS_OF: dict[str, tuple[str | None, ...]] = {
    Kind.COLLECTION: (None,),
    Kind.DOCUMENT: ("document",),
    Kind.OCR_REPORT: ("test_run",),
    Kind.AUDIT_REPORT: (None, "upload"),
    Kind.DELIVERY_REPORT: ("upload",),
}


def _kind_agrees_with_target() -> Q:
    shapes = (
        Q(kind=str(kind), **{f"{name}__isnull": name != target for name in TARGETS})
        for kind, targets in TARGETS_OF.items()
        for target in targets
    )
    return Q(*shapes, _connector=Q.OR)


class Links(models.QuerySet["Link"]):
    def of(self, collection: Collection) -> "Links":
        """As its owners see them, with those that have followed their document into the bin."""
        links = self.filter(collection__in=collection.with_holders()).with_state()
        return links.select_related("created_by", "document", "test_run", "upload__run")

    def with_state(self) -> "Links":
        # A test run goes to the bin without its links, as it has no collection of its own.
        is_in_bin = Q(collection__is_hidden=True) | Q(
            test_run__test_set__collection__is_hidden=True
        )
        state = models.Case(
            models.When(expires_at__lte=timezone.now(), then=models.Value(State.EXPIRED.value)),
            models.When(is_in_bin, then=models.Value(State.IN_BIN.value)),
            default=models.Value(State.LIVE.value),
        )
        return self.annotate(state=state)

    def live(self) -> "Links":
        return self.with_state().filter(Q(state=State.LIVE))


class Link(models.Model):
    """Lets whoever holds its secret read one thing. Revoking it deletes it."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="links")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.COLLECTION)
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")
    test_run = models.ForeignKey("ocr.TestRun", models.CASCADE, null=True, related_name="+")
    # That of a delivery report, or of an audit report that is not the whole collection's.
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="+")
    shows = models.CharField(max_length=10, choices=Shows)
    name = models.CharField("who it is for", max_length=200, blank=True)
    # The secret is made from this and the site's key, so the database alone opens nothing.
    seed = models.CharField(max_length=64, default=new_secret, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True)

    objects = Links.as_manager()

    # Set by `with_state`.
    state: str

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(condition=_kind_agrees_with_target(), name="link_has_its_target")
        ]

    def __str__(self) -> str:
        return self.name or f"Link {self.pk}"

    def save(self, **options: Any) -> None:
        self.digest = self.digest or digest_of(self._derived_secret())
        super().save(**options)

    def _derived_secret(self) -> str:
        return salted_hmac("webapp.links", self.seed, algorithm="sha256").hexdigest()[:48]

    @property
    def secret(self) -> str | None:
        """None once the site's key has changed. The link then works, but cannot be shown again."""
        secret = self._derived_secret()
        return secret if digest_of(secret) == self.digest else None

    @property
    def shows_pages(self) -> bool:
        return self.shows == Shows.PAGES

    @property
    def is_to_a_report(self) -> bool:
        return self.kind not in WITH_DOCUMENTS

    @property
    def shown(self) -> str:
        what = "Report" if self.is_to_a_report else "Records"
        return f"{what} and pages" if self.shows_pages else f"{what} only"

    @property
    def target(self) -> models.Model | None:
        return self.document or self.test_run or self.upload
