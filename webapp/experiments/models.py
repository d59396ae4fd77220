from django.db import models
from django.urls import reverse

from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.runs.models import Run


class Experiment(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="experiments")
    # The keys of an analysis, and of one of the kinds of experiment that it registers.
    analysis = models.CharField(max_length=20)
    kind = models.CharField(max_length=40)
    name = models.CharField(max_length=200)
    options = models.JSONField()
    run = models.OneToOneField(Run, models.CASCADE, related_name="experiment")
    # What all its parts work on, fixed when they are planned, so that later labels change nothing.
    sample = models.JSONField(default=dict)
    result = models.JSONField(default=dict)
    # The result in one line. Empty until there is one.
    headline = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("experiments:detail", args=[self.collection_id, self.pk])


class Part(models.Model):
    """One item of an experiment, such as a fold of a method, kept until all are put together."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="parts")
    label = models.TextField()
    plan = models.JSONField()
    outcome = models.JSONField(default=dict)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.label


class Study(models.Model):
    """People label one sample blind. Their answers stay here: they are never labels."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="studies")
    analysis = models.CharField(max_length=20)
    name = models.CharField(max_length=200)
    # Pairs of a value and its name, fixed so that everybody has the same ones.
    choices = models.JSONField()
    is_closed = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("experiments:study", args=[self.collection_id, self.pk])

    @property
    def sample(self) -> models.QuerySet["Specimen"]:
        """Its specimens, but for those whose documents are in the bin."""
        return self.specimens.filter(document__collection=self.collection_id)

    def choice_names(self) -> dict[str, str]:
        return dict(self.choices)


class Specimen(models.Model):
    """A document in a study, where it is known only by its place in the shuffled order."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="specimens")
    position = models.PositiveIntegerField()
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["study", "position"], name="one_specimen")]

    def __str__(self) -> str:
        return f"Document {self.position}"

    def get_absolute_url(self) -> str:
        arguments = [self.study.collection_id, self.study_id, self.position]
        return reverse("experiments:specimen", args=arguments)


class Participant(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    person = models.ForeignKey(User, models.CASCADE, related_name="+")
    # From then on their answers are final, and they may see the others'.
    has_finished = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "person"], name="one_participant")]

    def __str__(self) -> str:
        return str(self.person)


class BlindAnswer(models.Model):
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="answers")
    specimen = models.ForeignKey(Specimen, models.CASCADE, related_name="answers")
    value = models.TextField()

    class Meta:
        ordering = ["specimen__position", "participant_id"]
        constraints = [
            models.UniqueConstraint(fields=["participant", "specimen"], name="one_blind_answer")
        ]

    def __str__(self) -> str:
        return self.value
