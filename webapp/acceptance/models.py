import re
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse

from engine.audit.counting import Count, Rule
from engine.audit.estimates import Forecast
from engine.geometry import Box
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page, Upload
from webapp.runs.models import Run
from webapp.text.models import TextLayer
from webapp.transcribing.outcomes import Outcome

RULES = [
    (Rule.READING.value, "Errors that hinder reading and searching"),
    (Rule.EXACT.value, "Every difference"),
]


class Scope(models.TextChoices):
    COLLECTION = "collection"
    DELIVERY = "delivery"
    VOLUME = "volume"


class State(models.TextChoices):
    DRAWING = "drawing", "Drawing lines"
    OPEN = "open", "No verdict yet"
    PASS = "pass"
    FAIL = "fail"
    # An editor ended it, every drawn line has been checked, or too many could not be read.
    UNDECIDED = "undecided"


UNFINISHED = (State.DRAWING, State.OPEN)
TONES = {State.PASS: "success", State.FAIL: "error", State.UNDECIDED: "warning"}


class AcceptanceCheck(models.Model):
    """It is never deleted by itself, so that nobody can start again unseen until one passes."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="acceptance_checks")
    scope = models.CharField(max_length=10, choices=Scope)
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    # Character accuracy, as a fraction.
    required = models.FloatField()
    rule = models.CharField(max_length=10, choices=RULES)
    seed = models.PositiveBigIntegerField()
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    started_at = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=10, choices=State, default=State.DRAWING)
    # Only if an editor ended it.
    ended_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    ended_at = models.DateTimeField(null=True)

    # The frame: the pages that could be drawn, and what was expected of them.
    drawn_at = models.DateTimeField(null=True)
    pages = models.PositiveIntegerField(default=0)
    forecast_characters = models.FloatField(default=0)
    forecast_errors = models.FloatField(default=0)
    # How many of them have their text from each engine.text.layer.Source.
    sources = models.JSONField(default=dict)
    # How many could not be searched for print that their text has lost.
    pages_unsearched = models.PositiveIntegerField(default=0)
    # The other pages in scope, but for those that were found to be blank.
    pages_without_picture = models.PositiveIntegerField(default=0)
    pages_without_text = models.PositiveIntegerField(default=0)
    pages_born_digital = models.PositiveIntegerField(default=0)
    # The number of each draw's line, in order.
    draws = models.JSONField(default=list)

    # Kept by checking.measure_again: the result, and the draws and lines that it rests on.
    accuracy = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    draws_counted = models.PositiveIntegerField(default=0)
    lines_counted = models.PositiveIntegerField(default=0)
    # The lines that could be read meet the level, but too many others could not.
    is_pass_withheld = models.BooleanField(default=False)
    # Its way there, as [lines, accuracy, low, high].
    course = models.JSONField(default=list)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Acceptance check {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("acceptance:detail", args=[self.collection_id, self.pk])

    @property
    def subject(self) -> str:
        if self.scope == Scope.COLLECTION:
            return "The whole collection"
        thing = self.upload or self.document
        is_here = thing and thing.collection_id == self.collection_id
        return str(thing) if is_here else f"A {self.scope} that has been deleted"

    @property
    def level(self) -> str:
        return f"{100 * self.required:g}%"

    @property
    def counting(self) -> Rule:
        return Rule(self.rule)

    @property
    def total(self) -> Forecast:
        return Forecast(self.forecast_characters, self.forecast_errors)

    @property
    def is_open(self) -> bool:
        return self.state == State.OPEN

    @property
    def is_unfinished(self) -> bool:
        return self.state in UNFINISHED

    @property
    def tone(self) -> str:
        return TONES.get(State(self.state), "info")


class FramedVolume(models.Model):
    """A document in a check's scope, as it was when the lines were drawn."""

    acceptance = models.ForeignKey(AcceptanceCheck, models.CASCADE, related_name="volumes")
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    # Of its pages and their text, and whether scopes.follow finds another now.
    signature = models.CharField(max_length=100)
    is_changed = models.BooleanField(default=False)
    # Its OCRed pages, and their estimated error rate with its range, if any could be judged.
    pages = models.PositiveIntegerField(default=0)
    cer = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Document {self.document_id} in check {self.acceptance_id}"


class DrawnLine(models.Model):
    acceptance = models.ForeignKey(
        AcceptanceCheck, models.CASCADE, related_name="lines", db_index=False
    )
    # From 1, in the order in which lines were first drawn.
    number = models.PositiveIntegerField()
    probability = models.FloatField()
    forecast_characters = models.FloatField()
    forecast_errors = models.FloatField()

    # The numbers outlive an erased page, so that the result can still be worked out.
    page = models.ForeignKey(Page, models.SET_NULL, null=True, related_name="+")
    layer = models.ForeignKey(TextLayer, models.SET_NULL, null=True, related_name="+")
    # Among the layer's lines. Null for print that the text has lost.
    position = models.PositiveIntegerField(null=True)
    text = models.TextField(blank=True)
    edges = models.JSONField(null=True)
    turn = models.PositiveSmallIntegerField(default=0)
    doubts = models.JSONField(default=list)
    language = models.CharField(max_length=100, blank=True)

    dealt_to = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    dealt_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["acceptance_id", "number"]
        constraints = [models.UniqueConstraint(fields=["acceptance", "number"], name="one_line")]

    def __str__(self) -> str:
        return f"Line {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("acceptance:line", args=self.url_ids)

    @property
    def url_ids(self) -> list[int]:
        return [self.acceptance.collection_id, self.acceptance_id, self.pk]

    @property
    def box(self) -> Box | None:
        return Box(*self.edges) if self.edges else None

    @property
    def reading(self) -> str:
        """Its text as it is shown. A soft hyphen cannot be seen, so people would type another."""
        return re.sub(r"\xad(?=\s*$)", "-", self.text)

    @property
    def is_lost(self) -> bool:
        return self.position is None

    @property
    def own_page(self) -> Page | None:
        """None while it is in the bin, and then nothing of the line's words may be shown."""
        is_here = self.page and self.page.document.collection_id == self.acceptance.collection_id
        return self.page if is_here else None

    @cached_property
    def answer(self) -> "Answer | None":
        return next((one for one in self.answers.all() if not one.is_superseded), None)


class Answer(models.Model):
    """What a person found in a line. A correction is a new row."""

    line = models.ForeignKey(DrawnLine, models.CASCADE, related_name="answers")
    outcome = models.CharField(max_length=10, choices=Outcome)
    text = models.TextField(blank=True)
    characters = models.PositiveIntegerField()
    errors = models.PositiveIntegerField()
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    is_superseded = models.BooleanField(default=False)
    # The check's, just before and after.
    state_before = models.CharField(max_length=10, choices=State)
    state_after = models.CharField(max_length=10, choices=State)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["line"], condition=Q(is_superseded=False), name="one_current_answer"
            )
        ]

    def __str__(self) -> str:
        return f"Answer {self.pk}"

    @property
    def count(self) -> Count:
        return Count(self.characters, self.errors)
