"""A model that was trained on a set."""

from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse

from engine.errors import InputError
from engine.patterns.settings import Settings
from webapp.documents.models import Document, Original, original_path
from webapp.fields.models.sets import NAME_LENGTH, FragmentSet
from webapp.runs.models import Run
from webapp.runs.soundness import sound

if TYPE_CHECKING:
    from engine.fields import model as engine_model


class FieldModel(models.Model):
    """A model of a fragment set. Its run fills in first the file and features, then the scores."""

    fragment_set = models.ForeignKey(FragmentSet, models.CASCADE, related_name="field_models")
    name = models.CharField(max_length=NAME_LENGTH)
    # An engine.patterns.settings.Settings.
    options = models.JSONField()
    group_separator = models.CharField(max_length=10, blank=True)
    run = models.ForeignKey(Run, models.RESTRICT, related_name="field_models")
    file = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
    pattern_count = models.PositiveIntegerField(null=True)
    feature_count = models.PositiveIntegerField(null=True)
    # The labelled lines that it learned from.
    label_count = models.PositiveIntegerField(null=True)
    # Of the collection's own documents, those whose lines it was trained on.
    learned_from = models.ManyToManyField(Document, related_name="+")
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
        return Settings(**self.options)

    def trained_file(self) -> str:
        if self.file_id is None:
            raise InputError("This model has not been trained. Look at its run.")
        return self.file_id

    def load(self) -> "engine_model.FieldModel":
        from engine.fields import model as engine_model

        return engine_model.FieldModel.load(sound(original_path(self.trained_file())))


class Fold(models.Model):
    """One fold of a model's cross-validation. It is kept until the model is scored."""

    model = models.ForeignKey(FieldModel, models.CASCADE, related_name="folds")
    # An engine.fields.evaluation.HeldOut, and its FoldAnswers. A model's first fold also holds
    # `labels`: by each line's id, the label that it had when the model was trained.
    held_out = models.JSONField()
    answers = models.JSONField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"A fold of {self.model}"
