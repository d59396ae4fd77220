"""A set's patterns and a model's features."""

from django.db import models

from webapp.fields.models.sets import FragmentSet
from webapp.fields.models.trained import FieldModel


class Described(models.Model):
    """A pattern or a feature, as people read it."""

    # From 1: by relevance, or without labels by support.
    rank = models.PositiveIntegerField()
    description = models.TextField()
    regex = models.TextField(blank=True)
    support = models.PositiveIntegerField()
    label = models.TextField(blank=True)
    favours = models.BooleanField(null=True)
    relevance = models.FloatField(null=True)
    # Each an engine.fields.examples.Example.
    examples = models.JSONField()

    class Meta:
        abstract = True
        ordering = ["rank"]

    def __str__(self) -> str:
        return self.description


class Pattern(Described):
    fragment_set = models.ForeignKey(FragmentSet, models.CASCADE, related_name="patterns")


class Feature(Described):
    model = models.ForeignKey(FieldModel, models.CASCADE, related_name="features")
    offset = models.SmallIntegerField()
    # In plain words, the features that it made redundant.
    redundant = models.JSONField()
