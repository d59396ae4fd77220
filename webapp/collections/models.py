from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from webapp.accounts.models import User


class Role(models.TextChoices):
    """Each role can do all that those before it can."""

    VIEWER = "viewer"
    REVIEWER = "reviewer"
    EDITOR = "editor"
    OWNER = "owner"

    def includes(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)


ROLE_HELP = (
    "Viewers read and export; reviewers also correct; editors also upload, run and train; "
    "owners also share and delete."
)


MOST_DPI = 9600


class OcrPages(models.TextChoices):
    ALL = "all", "Every page that has no usable text"
    OPENING = "opening", "Only the opening pages, for the genre and the record"
    NONE = "none", "None"


class Collection(models.Model):
    name = models.CharField(max_length=200)
    # The keys of the analyses that do not follow an upload here.
    switched_off = models.JSONField(default=list, blank=True)
    ocr_pages = models.CharField(max_length=10, choices=OcrPages, default="all", db_default="all")
    # Tesseract's codes, joined by "+". If empty, each document's own is found.
    ocr_language = models.CharField(max_length=100, blank=True, db_default="", default="")
    # What delivered images must meet. An empty one allows anything.
    least_dpi = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(MOST_DPI)]
    )
    colour_modes = models.JSONField(default=list, blank=True, db_default=[])
    image_formats = models.JSONField(default=list, blank=True, db_default=[])
    created_at = models.DateTimeField(auto_now_add=True)
    # It has been deleted, or was made to hold something that has. See Deletion.
    is_hidden = models.BooleanField(default=False, db_default=False)

    # The asking person's role, set by access.collections_of.
    role: str

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("collections:overview", args=[self.pk])

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        # Django lists what to delete and then deletes it. No worker may add to it in between.
        list(self.runs.select_for_update().values_list("pk"))
        return super().delete(*args, **kwargs)

    def with_holders(self) -> list[int]:
        """Its id, and those of the collections that hold what is in its bin."""
        ids, found = [], [self.pk]
        while found:
            ids += found
            inner = Deletion.objects.filter(collection__in=found).exclude(holder=F("collection"))
            found = list(inner.values_list("holder", flat=True))
        return ids

    def lock(self) -> None:
        """Make others who call this wait until the present transaction ends."""
        Collection.objects.select_for_update(no_key=True).get(pk=self.pk)

    def lock_work(self) -> None:
        """Make workers wait with this collection's results until the present transaction ends."""
        list(self.runs.filter(ended_at=None).order_by("pk").select_for_update().values_list("pk"))

    @property
    def can_review(self) -> bool:
        return Role(self.role).includes(Role.REVIEWER)

    @property
    def can_edit(self) -> bool:
        return Role(self.role).includes(Role.EDITOR)

    @property
    def can_manage(self) -> bool:
        return Role(self.role).includes(Role.OWNER)


class Membership(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["collection", "user"], name="one_role")]

    def __str__(self) -> str:
        return f"{self.user} as {self.role}"


class Invitation(models.Model):
    """A link that lets one person join. It is deleted when it is used."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Invitation as {self.role}"


class Deletions(models.QuerySet["Deletion"]):
    def restorable(self) -> "Deletions":
        return self.filter(expires_at__gt=timezone.now())

    def of_batch(self, batch: str) -> "Deletions":
        return self.filter(notes__batch=batch)


class Deletion(models.Model):
    """Something in the bin. It lies in `holder`, a hidden collection, and is erased with that."""

    # Whose bin it is in. For a deleted collection, this and `holder` are that collection.
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="deletions")
    holder = models.OneToOneField(Collection, models.CASCADE, related_name="+")
    # The key of a binnable.Binnable.
    kind = models.CharField(max_length=30)
    thing_id = models.BigIntegerField()
    name = models.TextField()
    # What restoring needs to know, such as the runs that were stopped.
    notes = models.JSONField(default=dict)
    deleted_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    deleted_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    objects = Deletions.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_of_collection(self) -> bool:
        return self.holder_id == self.collection_id

    def hold(self, *rows: models.QuerySet) -> None:
        """Move rows that have a `collection` into the holder."""
        for each in rows:
            each.update(collection=self.holder)

    def home(self) -> Collection:
        """Whose bin it is in, also while it lies in the holder of something else."""
        outer = Deletion.objects.filter(holder=self.collection_id).exclude(holder=F("collection"))
        return found.home() if (found := outer.first()) else self.collection


class Erasure(models.Model):
    """Something's rows have been deleted, and its traces are still to be cleared away."""

    # None once the whole collection is gone.
    collection = models.ForeignKey(Collection, models.SET_NULL, null=True, related_name="+")
    given_up_at = models.DateTimeField()
    # They have been cleared once, but work that was under way may leave more.
    awaits_work = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Erasure {self.pk}"
