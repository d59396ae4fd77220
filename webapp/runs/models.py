"""These tables hold the truth about all work; a queue message only says "advance this run"."""

from django.db import models
from django.db.models.functions import Now
from django.urls import reverse

from webapp.accounts.models import User
from webapp.collections.models import Collection


class RunState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (RunState.QUEUED, RunState.RUNNING)


class ItemState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    # The input is at fault, so another try would end the same way.
    REFUSED = "refused"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (ItemState.QUEUED, ItemState.RUNNING)
UNSUCCESSFUL = (ItemState.REFUSED, ItemState.FAILED)
RETRYABLE = (ItemState.FAILED, ItemState.CANCELLED)


class Run(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="runs")
    title = models.TextField()
    state = models.CharField(max_length=10, choices=RunState, default=RunState.QUEUED)
    options = models.JSONField(default=dict)
    # The path of the page that shows what the run made.
    result_url = models.TextField(blank=True)
    # While a run is open, its first stage takes more items and does not end.
    is_open = models.BooleanField(default=False)
    # It is worked on only while no other kind of run has an item waiting, and can be paused.
    is_background = models.BooleanField(default=False, db_default=False)
    is_paused = models.BooleanField(default=False, db_default=False)
    error = models.TextField(blank=True)
    # Whether its failures have been mended or dismissed, and so count no longer.
    is_cleared = models.BooleanField(default=False, db_default=False)
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    # Only while a wave is being planned: the ids of its subjects.
    wave: range | None = None

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["state"])]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("runs:detail", args=[self.collection_id, self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE


class Stage(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="stages")
    task_name = models.CharField(max_length=100)
    label = models.TextField()
    began_at = models.DateTimeField(null=True)
    # In a background run, the time that its items have taken.
    worked_s = models.FloatField(default=0, db_default=0)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.label


class Worker(models.Model):
    """A worker process. Its supervisor renews `seen_at`, the lease on whatever it holds."""

    cluster = models.UUIDField()
    host = models.TextField()
    pid = models.IntegerField()
    started_at = models.DateTimeField(db_default=Now())
    seen_at = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["host", "pid"]

    def __str__(self) -> str:
        return f"{self.host}, process {self.pid}"


class Item(models.Model):
    stage = models.ForeignKey(Stage, models.CASCADE, related_name="items", db_index=False)
    label = models.TextField()
    # What the stage's task needs in order to find its work: ids, as a rule.
    data = models.JSONField()
    is_long = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=ItemState, default=ItemState.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    worker = models.ForeignKey(Worker, models.PROTECT, null=True, related_name="items")
    # Kept afterwards: an item that has been tried joins no batch, so that it fails alone.
    claimed_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["stage", "state", "id"])]

    def __str__(self) -> str:
        return self.label


class SiteKey(models.Model):
    """A fingerprint of the site's secret key, by which a worker checks its own."""

    fingerprint = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.fingerprint


class StorageMark(models.Model):
    """What the mark in the site's storage folder says."""

    text = models.CharField(max_length=32)

    def __str__(self) -> str:
        return self.text
