from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse

from webapp.collections.models import Collection
from webapp.documents.models import Original
from webapp.runs.models import Run

if TYPE_CHECKING:
    from webapp.learning.learners import Card, Learner


class OwnModel(models.Model):
    """A model trained on a collection's labels. It has no file until its run has finished."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="own_models")
    # The key of its analysis.
    analysis = models.CharField(max_length=20)
    name = models.CharField(max_length=200)
    run = models.OneToOneField(Run, models.RESTRICT, related_name="own_model")
    file = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
    # Where none is chosen, or the chosen one is outdated, the shipped model is in use.
    is_chosen = models.BooleanField(default=False)
    # Copied from the file, so that the record opens whatever becomes of the file's format.
    extractor_version = models.PositiveIntegerField(null=True)
    training = models.JSONField(null=True)
    # An engine.learning.comparison.Comparison with the model then in use, and that one's name,
    # which is empty for the shipped model.
    comparison = models.JSONField(null=True)
    compared_with = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "analysis"],
                condition=models.Q(is_chosen=True),
                name="one_chosen_model",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("learning:model", args=[self.collection_id, self.analysis, self.pk])

    @property
    def learner(self) -> "Learner":
        from webapp.learning.learners import learner_of

        return learner_of(self.analysis)

    @property
    def is_usable(self) -> bool:
        return self.extractor_version in self.learner.extractor_versions

    @property
    def is_outdated(self) -> bool:
        """Whether it expects features that are no longer measured."""
        return self.file_id is not None and not self.is_usable

    @property
    def in_use(self) -> bool:
        return self.is_chosen and self.is_usable

    @property
    def label_count(self) -> int | None:
        if not self.comparison:
            return None
        return self.comparison["compared"] + self.comparison["left_out"]

    @property
    def card(self) -> "Card":
        return self.learner.describe(self.training or {}, {})
