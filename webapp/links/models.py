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


class Links(models.QuerySet["Link"]):
    def live(self) -> "Links":
        is_unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
        return self.filter(is_unexpired, collection__is_hidden=False)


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

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name or f"Link {self.pk}"

    def save(self, **options: object) -> None:
        self.digest = self.digest or digest_of(self._derived_secret())
        super().save(**options)  # type: ignore[arg-type]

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
