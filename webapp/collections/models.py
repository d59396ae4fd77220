from typing import Any

from django.db import models, transaction
from django.urls import reverse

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


class Collection(models.Model):
    name = models.CharField(max_length=200)
    # The keys of the analyses that do not follow an upload here.
    switched_off = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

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

    def lock(self) -> None:
        """Make others who call this wait until the present transaction ends."""
        Collection.objects.select_for_update(no_key=True).get(pk=self.pk)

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
