from django.db import models
from django.urls import reverse

from engine.fields.settings import Settings
from engine.geometry import Box
from engine.reading import fragments as reading
from webapp.collections.models import Collection
from webapp.documents.models import Original
from webapp.runs.models import Run

NAME_LENGTH = 200


class Outcome(models.TextChoices):
    PENDING = "pending", "Being read"
    ADDED = "added"
    REFUSED = "refused"


class FragmentSet(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="fragment_sets")
    name = models.CharField(max_length=NAME_LENGTH)
    file_name = models.TextField()
    original = models.ForeignKey(Original, models.PROTECT, related_name="+")
    # The run that reads the file.
    run = models.ForeignKey(Run, models.RESTRICT, related_name="fragment_sets")
    encoding = models.CharField(max_length=40, blank=True)
    document_count = models.PositiveIntegerField(default=0)
    fragment_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("fields:set", args=[self.collection_id, self.pk])

    @property
    def outcome(self) -> Outcome:
        if self.fragment_count:
            return Outcome.ADDED
        return Outcome.PENDING if self.run.is_active else Outcome.REFUSED

    @property
    def reason(self) -> str:
        """Why the file was refused."""
        if self.outcome != Outcome.REFUSED:
            return ""
        return self.run.error or "Its run was cancelled before the file was read. Retry the run."

    def engine_fragments(self) -> list[reading.Fragment]:
        rows = self.fragments.values_list("document", "text", "label", "group", *Box._fields)
        return [
            reading.Fragment(document, text, label, group, None if None in box else Box(*box))
            for document, text, label, group, *box in rows.iterator()
        ]


class Fragment(models.Model):
    fragment_set = models.ForeignKey(
        FragmentSet, models.CASCADE, related_name="fragments", db_index=False
    )
    # Its place in reading order, from 1.
    number = models.PositiveIntegerField()
    document = models.TextField()
    text = models.TextField(blank=True)
    label = models.TextField(blank=True)
    group = models.TextField(blank=True)
    x0 = models.FloatField(null=True)
    y0 = models.FloatField(null=True)
    x1 = models.FloatField(null=True)
    y1 = models.FloatField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["fragment_set", "number"], name="one_fragment_a_place")
        ]

    def __str__(self) -> str:
        return self.text


class FieldModel(models.Model):
    """A model of a fragment set. Its run fills in first the file and features, then the scores."""

    fragment_set = models.ForeignKey(FragmentSet, models.CASCADE, related_name="field_models")
    name = models.CharField(max_length=NAME_LENGTH)
    min_support = models.PositiveIntegerField()
    max_tokens = models.PositiveSmallIntegerField()
    neighbours = models.PositiveSmallIntegerField()
    selection = models.CharField(max_length=20)
    group_separator = models.CharField(max_length=10, blank=True)
    run = models.ForeignKey(Run, models.RESTRICT, related_name="field_models")
    file = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
    pattern_count = models.PositiveIntegerField(null=True)
    feature_count = models.PositiveIntegerField(null=True)
    # An engine.fields.evaluation.Evaluation.
    scores = models.JSONField(null=True)
    # Why it cannot be cross-validated, if so.
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("fields:model", args=[self.fragment_set.collection_id, self.pk])

    @property
    def settings(self) -> Settings:
        return Settings(self.min_support, self.max_tokens, self.neighbours, self.selection)


class Fold(models.Model):
    """One fold of a model's cross-validation. It is kept until the model is scored."""

    model = models.ForeignKey(FieldModel, models.CASCADE, related_name="folds")
    # An engine.fields.evaluation.HeldOut, and its FoldAnswers.
    held_out = models.JSONField()
    answers = models.JSONField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"A fold of {self.model}"


class Feature(models.Model):
    """A model's feature, as people read it. The model file holds the pattern itself."""

    model = models.ForeignKey(FieldModel, models.CASCADE, related_name="features", db_index=False)
    # By relevance, from 1.
    rank = models.PositiveIntegerField()
    description = models.TextField()
    regex = models.TextField()
    offset = models.SmallIntegerField()
    label = models.TextField()
    favours = models.BooleanField()
    relevance = models.FloatField()
    support = models.PositiveIntegerField()
    # Each an engine.fields.examples.Example.
    examples = models.JSONField()

    class Meta:
        ordering = ["rank"]
        constraints = [models.UniqueConstraint(fields=["model", "rank"], name="one_feature_a_rank")]

    def __str__(self) -> str:
        return self.description
