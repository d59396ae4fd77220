"""Lets a collection have page models of its own."""

from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from engine.learning.comparison import Comparison
from engine.learning.model_file import ModelFile
from engine.pages.adaptation import MIN_LABELS, JudgedPage, retrain
from engine.pages.findings import EXTRACTOR_VERSION, Kind
from engine.pages.model import OLDEST_EXTRACTOR, SHIPPED_MODEL, page_checksum
from webapp.collections.models import Collection
from webapp.documents.analyses import start_analysis
from webapp.documents.models import Document, Page
from webapp.learning.learners import Card, Fact, Learner
from webapp.pages.examples import DetectLabelled, labelled
from webapp.runs.tasks import Workbench
from webapp.ui.templatetags.ui import counted, percent

KIND_NAMES = {kind.value: f"{kind}s".capitalize() for kind in Kind}
SCORE_NAMES = {"recall": "pages found", "false_alarms": "other pages flagged"}


def train(
    collection: Collection, old_path: Path | None, workbench: Workbench
) -> tuple[ModelFile, Comparison]:
    pages = [
        JudgedPage(
            finding,
            {kind: boxes != [] for kind, boxes in result.label.items()},
            result.page.document.fold_group,
            page_checksum(result.page.original_id or "", result.page.index),
        )
        for result in labelled(collection).order_by("pk").iterator()
        if (finding := result.stored_finding)
    ]
    return workbench.call(retrain, pages, old_path)


def has_learned_from(model: ModelFile, documents: QuerySet[Document]) -> bool:
    pages = (
        Page.objects.filter(document__in=documents)
        .exclude(original=None)
        .values_list("original", "index")
    )
    return not {page_checksum(*page) for page in pages}.isdisjoint(model.parameters["checksums"])


def describe(training: dict[str, Any], scores: dict[str, Any]) -> Card:
    pages, books = counted(training["pages"], "page"), counted(training["books"], "book")
    record = [Fact("Learned from", f"{pages} of {books}")]
    for kind, count in training["positives"].items():
        record.append(Fact(f"With {KIND_NAMES[kind].lower()}", counted(count, "page")))
    if "base" in training:
        record.append(Fact("Built on", f"Shipped model {training['base']}"))
    # A kind's last scores are those on all the sets together.
    overall = {one["kind"]: one["scores"] for one in scores.get("cross_validation", [])}
    measured = [
        Fact(f"{KIND_NAMES[kind]}: {name}", percent(figures[key]["mean"]))
        for kind, figures in overall.items()
        for key, name in SCORE_NAMES.items()
    ]
    return Card(record, measured)


LEARNER = Learner(
    "pages",
    title="Footnote and table models",
    unit="page",
    label_heading="Kind",
    shipped_path=SHIPPED_MODEL,
    extractor_versions=range(OLDEST_EXTRACTOR, EXTRACTOR_VERSION + 1),
    describe=describe,
    count_labels=lambda collection: labelled(collection).count(),
    min_labels=MIN_LABELS,
    preparation=[DetectLabelled],
    train=train,
    apply=lambda collection, by: start_analysis(collection, "pages", by=by),
    label_names=lambda collection: KIND_NAMES,
    has_learned_from=has_learned_from,
)
