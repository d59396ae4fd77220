from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.utils.text import get_text_list

from engine.geometry import Box
from engine.pages.findings import EXTRACTOR_VERSION, Candidate, Finding, Kind
from engine.pages.labels import Label
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page
from webapp.documents.outlines import Outline
from webapp.labels.models import Origin
from webapp.runs.models import Run
from webapp.ui.indexes import list_indexes
from webapp.ui.templatetags.ui import percent

# Boxes touch the ink, so an outline stands this far outside them and hides no letter.
OUTLINE_MARGIN = 0.006

# Below this certainty a page is worth a person's look, whichever way it was decided.
SURE = 0.8
DOUBTFUL = models.Q(certainty__lt=SURE)
FOUND = models.Q(footnote=True) | models.Q(table=True) | models.Q(illustration=True)
FOUND_NAMES = {
    Kind.FOOTNOTE: "footnotes",
    Kind.TABLE: "a table",
    Kind.ILLUSTRATION: "an illustration",
}
NOTHING_FOUND = "No footnote, table or illustration"
# In a gallery, a kind that is less likely than this is not worth a line.
WORTH_SHOWING = 0.2


@dataclass(frozen=True)
class Region:
    kind: Kind
    box: Box
    # None if a person gave it.
    confidence: float | None


class PageResult(models.Model):
    """What a page currently has, and the model's latest finding whether or not that counts."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="result")
    # These three are the page's own, repeated here so that one index serves the lists.
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()

    # Kept by thresholds.settle.
    footnote = models.BooleanField(default=False)
    table = models.BooleanField(default=False)
    illustration = models.BooleanField(default=False)
    # By kind, the confidence that a box other than the likeliest needs to be shown.
    thresholds = models.JSONField(default=dict)

    # Kept by labelling.refresh. The origin is the weaker of the labels', and each of the
    # answers is null where no label speaks.
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.PREDICTED)
    given = models.JSONField(default=dict)
    footnote_given = models.BooleanField(null=True)
    table_given = models.BooleanField(null=True)
    illustration_given = models.BooleanField(null=True)

    footnote_confidence = models.FloatField(default=0)
    table_confidence = models.FloatField(default=0)
    illustration_confidence = models.FloatField(default=0)
    # The least confidence of the boxes that a threshold could hide. Null if there are none.
    weakest_box = models.FloatField(null=True)
    # Kept by thresholds.settle: the chance that the least certain answer is right, from 0.5 to 1.
    # A label's is 1.
    certainty = models.FloatField(default=1)
    # The shipped detectors' Finding, from which any model scores the page without its image.
    finding = models.JSONField(null=True)
    extractor_version = models.PositiveSmallIntegerField(null=True)
    # Empty until the page has been analysed.
    model = models.CharField(max_length=100, blank=True)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["document_id", "number"]
        indexes = [
            *list_indexes(
                {
                    "pages_in_order": ["document", "number"],
                    "pages_by_certainty": ["certainty", "page"],
                    **{f"pages_by_{kind}": [f"-{kind}_confidence", "page"] for kind in Kind},
                },
                filtered=[
                    *(*(kind.value for kind in Kind), "origin", "certainty"),
                    *(*(f"{kind}_confidence" for kind in Kind), "document", "page"),
                    *(f"{kind}_given" for kind in Kind),
                ],
            ),
            models.Index(
                name="pages_by_weakest_box",
                fields=["collection", "weakest_box"],
                condition=models.Q(weakest_box__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return describe_kinds([kind for kind in Kind if self.has(kind)])

    def save(self, **options: Any) -> None:
        self.document_id, self.number = self.page.document_id, self.page.number
        super().save(**options)

    def has(self, kind: Kind) -> bool:
        return getattr(self, kind)

    def confidence(self, kind: Kind) -> float:
        return getattr(self, f"{kind}_confidence")

    @property
    def is_confirmed(self) -> bool:
        """A person has vouched for all that is found, and no doubt is left about the rest."""
        is_guessed = any(self.guesses.values())
        return self.origin == Origin.REVIEWED and not self.needs_review and not is_guessed

    @property
    def guesses(self) -> dict[Kind, bool | None]:
        """Each answer that is only the model's."""
        return {kind: None if kind in self.given else self.has(kind) for kind in Kind}

    @property
    def labelled_kinds(self) -> list[Kind]:
        return [kind for kind in Kind if kind in self.given]

    @property
    def is_partly_labelled(self) -> bool:
        return 0 < len(self.given) < len(Kind)

    @property
    def label_extent(self) -> str:
        """Follows the origin, so that no review seems to cover a kind that nobody looked for."""
        kinds = get_text_list([f"{kind}s" for kind in self.labelled_kinds], "and")
        return f" for {kinds} only" if self.is_partly_labelled else ""

    @property
    def likelihoods(self) -> list[tuple[Kind, float, bool]]:
        """Each kind that the model sought and no review settles, and whether it stands out."""
        settled = self.given if self.origin == Origin.REVIEWED else {}
        return [
            (kind, self.confidence(kind), self.has(kind) or self.confidence(kind) >= WORTH_SHOWING)
            for kind in Kind
            if kind in (self.finding or {}) and kind not in settled
        ]

    @property
    def needs_review(self) -> bool:
        return self.certainty < SURE

    @property
    def label(self) -> Label:
        return {
            Kind(kind): None if boxes is None else [Box(*box) for box in boxes]
            for kind, boxes in self.given.items()
        }

    @property
    def stored_finding(self) -> Finding | None:
        is_fresh = self.finding and self.extractor_version == EXTRACTOR_VERSION
        return Finding.from_record(self.finding or {}) if is_fresh else None

    def candidate(self, kind: Kind) -> Candidate:
        """As the collection's model has judged it."""
        return Finding.from_record(self.finding or {})[kind].corrected_to(self.confidence(kind))

    def guessed_regions(self, kind: Kind) -> list[Region]:
        """What the model outlines if the page has this kind."""
        outlined = self.candidate(kind).outlined(self.thresholds.get(kind, 0))
        return [Region(kind, box, confidence) for box, confidence in outlined]

    def guessed_boxes(self, kind: Kind) -> list[Box]:
        """Where the model would look, however unsure it is. Those that it outlines come first."""
        outlined = [one.box for one in self.guessed_regions(kind)]
        return list(dict.fromkeys([*outlined, *self.candidate(kind).boxes]))

    @property
    def regions(self) -> list[Region]:
        found = []
        for kind in filter(self.has, Kind):
            if drawn := self.label.get(kind):
                found += [Region(kind, box, None) for box in drawn]
            else:
                found += self.guessed_regions(kind)
        return found

    def origin_of(self, region: Region) -> str:
        """A label may say that there is one, and leave its box to the model."""
        return self.origin if region.confidence is None else Origin.PREDICTED.value

    @property
    def outlines(self) -> list[Outline]:
        return [
            Outline(_with_margin(one.box), one.kind, _region_title(one)) for one in self.regions
        ]


class Tally(models.Model):
    """How many of a document's pages have a result, and of what kind. Kept by tallies.recount."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="page_tally"
    )
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    known = models.PositiveIntegerField()
    analysed = models.PositiveIntegerField()
    footnotes = models.PositiveIntegerField()
    tables = models.PositiveIntegerField()
    illustrations = models.PositiveIntegerField(default=0)
    doubtful = models.PositiveIntegerField()

    class Meta:
        indexes = list_indexes(
            {"tallies_in_order": ["document"]},
            filtered=["known", "analysed", "footnotes", "tables", "illustrations", "doubtful"],
        )

    def __str__(self) -> str:
        return f"Tally of document {self.pk}"


class Threshold(models.Model):
    """A collection's own choice of the confidence from which a kind counts as found."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20)
    confidence = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "kind"], name="one_threshold")]

    def __str__(self) -> str:
        return f"{self.kind} from {percent(self.confidence)}"


def guessed(kinds: Iterable[Kind]) -> models.Q:
    """The condition that one of these is found on the model's word alone."""
    finds = (models.Q((kind.value, True), (f"{kind}_given", None)) for kind in kinds)
    return models.Q(*finds, _connector=models.Q.OR)


def describe_kinds(kinds: list[Kind]) -> str:
    return get_text_list([FOUND_NAMES[kind] for kind in kinds], "and").capitalize() or NOTHING_FOUND


def _region_title(region: Region) -> str:
    chance = "" if region.confidence is None else f", {percent(region.confidence)}"
    return region.kind.capitalize() + chance


def _with_margin(box: Box) -> Box:
    margin = OUTLINE_MARGIN
    return Box(box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin)


def results_with_pages() -> models.QuerySet[PageResult]:
    return PageResult.objects.select_related("page__document").defer("page__text")
