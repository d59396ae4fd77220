"""From which confidence a page counts as having a kind of region."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import BooleanField, Case, ExpressionWrapper, F, Q, QuerySet, When
from django.db.models.functions import Coalesce, Greatest, Least

from engine.pages.findings import Kind, usual_precision
from engine.pages.model import PageModel, load_for_shipped_findings
from webapp.collections.models import Collection
from webapp.documents.models import note_revision
from webapp.learning.current import current_model_path
from webapp.pages.models import FOUND, PageResult, Threshold
from webapp.pages.tallies import recount
from webapp.parts import analyses
from webapp.runs.soundness import check_stored_files


@dataclass(frozen=True)
class Choice:
    threshold: float
    recall: float
    precision: float
    # When one page in ten has this kind.
    usual_precision: float
    page_count: int


def model_of(collection: Collection) -> PageModel:
    path = current_model_path(collection, "pages")
    check_stored_files([path])
    return load_for_shipped_findings(path)


def chosen_thresholds(collection: Collection) -> dict[Kind, float]:
    return {
        Kind(one.kind): one.confidence for one in Threshold.objects.filter(collection=collection)
    }


def thresholds_of(collection: Collection) -> dict[Kind, float]:
    return dict(model_of(collection).thresholds) | chosen_thresholds(collection)


def settle(
    collection: Collection, results: QuerySet[PageResult], *, is_urgent: bool = True
) -> None:
    """A label decides where it speaks, and the threshold everywhere else."""
    documents = dict(results.order_by().values_list("pk", "document"))
    thresholds = thresholds_of(collection)
    verdicts = _verdicts(thresholds)
    answers = {kind: Coalesce(f"{kind}_given", verdicts[kind]) for kind in verdicts}
    results.update(certainty=Least(*map(_certainty, Kind)), thresholds=thresholds, **answers)
    recount(sorted(set(documents.values())))
    note_revision(documents.values())
    for analysis in analyses():
        if analysis.regions_changed:
            analysis.regions_changed(list(documents), is_urgent)


def _certainty(kind: Kind) -> Case:
    chance = F(f"{kind}_confidence")
    return Case(When(Q(**{f"{kind}_given": None}), Greatest(chance, 1.0 - chance)), default=1.0)


def _verdicts(thresholds: Mapping[Kind, float]) -> dict[str, ExpressionWrapper]:
    return {
        kind.value: ExpressionWrapper(_passing(kind, threshold), BooleanField())
        for kind, threshold in thresholds.items()
    }


@transaction.atomic
def set_thresholds(collection: Collection, chosen: Mapping[Kind, float | None]) -> None:
    """None goes back to the model's own."""
    before = thresholds_of(collection)
    for kind, confidence in chosen.items():
        Threshold.objects.filter(collection=collection, kind=kind).delete()
        if confidence is not None:
            Threshold.objects.create(collection=collection, kind=kind, confidence=confidence)
    results, after = PageResult.objects.filter(collection=collection), thresholds_of(collection)
    # Only pages that disagree with their threshold can change, and an index alone finds those.
    settle(collection, results.exclude(**_verdicts(after)))
    # Others keep their answer, and may gain or lose a box.
    if moved := [max(before[kind], after[kind]) for kind in after if before[kind] != after[kind]]:
        settle(collection, results.filter(FOUND, weakest_box__lt=max(moved)))


def choices(collection: Collection, kind: Kind) -> list[Choice]:
    """What to expect of each threshold, and how many of the collection's pages reach it."""
    points = [point for point in model_of(collection).curves[kind] if 0 < point.threshold < 1]
    counts = _counts_reaching(collection, kind, [point.threshold for point in points])
    found = []
    for point in points:
        usual = usual_precision(point.recall, point.false_alarms)
        count = counts[point.threshold]
        found.append(Choice(point.threshold, point.recall, point.precision, usual, count))
    return found


def _counts_reaching(
    collection: Collection, kind: Kind, thresholds: Sequence[float]
) -> dict[float, int]:
    """Band by band from the top, which reads each entry of the index once at most."""
    results = PageResult.objects.filter(collection=collection)
    counts, total, band = {}, 0, results
    for threshold in sorted(set(thresholds), reverse=True):
        counts[threshold] = total = total + band.filter(_passing(kind, threshold)).count()
        band = results.filter(**{f"{kind}_confidence__lt": threshold})
    return counts


def _passing(kind: Kind, threshold: float) -> Q:
    return Q(**{f"{kind}_confidence__gte": threshold})
