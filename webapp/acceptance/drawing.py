"""Starts a check: freezes what is in its scope, and draws the lines."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from engine.audit.counting import Rule
from engine.audit.estimates import Estimate
from engine.audit.sampling import Draw, Forecast, draw_lines, total_of
from engine.errors import InputError
from engine.text.layer import Layer, Source
from webapp.acceptance import scopes
from webapp.acceptance.models import (
    UNFINISHED,
    AcceptanceCheck,
    DrawnLine,
    FramedVolume,
    Scope,
    State,
)
from webapp.accounts.models import User
from webapp.audit.models import PageQuality, VolumeQuality
from webapp.audit.tallies import count_unestimated
from webapp.batching import BATCH
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page, Upload
from webapp.runs.lifecycle import start_run
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.ui.templatetags.ui import counted

# What NumPy takes for a seed.
SEED_BITS = 32
CHANGED_MEANWHILE = "The text changed while lines were being drawn. End this check and start again."


@transaction.atomic
def start_check(
    collection: Collection,
    of: Upload | Document | None,
    required: float,
    rule: Rule = Rule.READING,
    *,
    by: User | None,
) -> AcceptanceCheck:
    """Of a delivery, a volume, or else the whole collection."""
    collection.lock()
    check = AcceptanceCheck(
        collection=collection,
        scope=Scope.COLLECTION,
        required=required,
        rule=rule.value,
        seed=secrets.randbits(SEED_BITS),
        started_by=by,
    )
    if isinstance(of, Upload):
        check.scope, check.upload = Scope.DELIVERY, of
    elif of:
        check.scope, check.document = Scope.VOLUME, of
    if earlier := scopes.of_same_scope(check).filter(state__in=UNFINISHED).first():
        raise InputError(
            f"{earlier} is of the same pages, and is under way. Finish or end it first."
        )
    _require_estimates(check)
    check.save()
    check.run = start_run(
        collection,
        f"Lines for acceptance check {check.pk}",
        [DrawLines],
        by=by,
        options={"check": check.pk},
        result_url=check.get_absolute_url(),
    )
    check.save(update_fields=["run"])
    return check


def _require_estimates(check: AcceptanceCheck) -> None:
    documents = scopes.documents_of(check)
    if (check.upload and check.upload.run.is_active) or documents.filter(text_digest="").exists():
        raise InputError("These documents are still being read. Start the check when that is done.")
    if waiting := count_unestimated(documents):
        raise InputError(
            f"{counted(waiting, 'page has,pages have')} no estimate yet, and lines are drawn by "
            "the estimates. Start the check when the Quality tab shows them all."
        )
    if not _drawable(documents).exists():
        raise InputError(
            "No page here has both a picture and text from OCR, so none can be checked."
        )


def _drawable(documents: QuerySet[Document]) -> QuerySet[PageQuality]:
    estimated = PageQuality.objects.current().filter(document__in=documents)
    return estimated.filter(page__original__isnull=False, characters__gt=0)


@dataclass(frozen=True)
class Sample:
    # Fields of the check.
    frame: dict[str, Any]
    volumes: list[FramedVolume]
    lines: list[DrawnLine]


class DrawLines(Task[Sample]):
    name = "acceptance.draw"
    label = "Drawing the lines"
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("The sample")]

    def compute(self, item: Item, workbench: Workbench) -> Sample:
        check = _checks_of(item).get()
        documents = scopes.documents_of(check)
        # First, so that whatever changes from here on is seen to have changed.
        volumes = _volumes(check, documents)
        _require_estimates(check)
        layer_ids, forecasts, sources = [], [], Counter[str]()
        rows = _drawable(documents).values_list("layer", "layer__source", "characters", "cer")
        for layer_id, source, characters, cer in rows.order_by("document", "number").iterator():
            layer_ids.append(layer_id)
            forecasts.append(Forecast(characters, characters * (cer or 0)))
            sources[source] += 1
        draws = draw_lines(forecasts, lambda at: _forecasts(_quality(layer_ids[at])), check.seed)
        lines = _lines(check, draws, layer_ids)
        total = total_of(forecasts)
        frame = {
            "pages": len(forecasts),
            "forecast_characters": total.characters,
            "forecast_errors": total.errors,
            "sources": dict(sources),
            "draws": [lines[draw.page, draw.line].number for draw in draws],
            **_left_out(documents, len(forecasts)),
        }
        return Sample(frame, volumes, sorted(lines.values(), key=lambda line: line.number))

    def store(self, item: Item, computed: Sample) -> None:
        drawing = _checks_of(item).filter(state=State.DRAWING)
        if drawing.update(state=State.OPEN, drawn_at=timezone.now(), **computed.frame):
            FramedVolume.objects.bulk_create(computed.volumes, BATCH)
            DrawnLine.objects.bulk_create(computed.lines, BATCH)
            scopes.compare(_checks_of(item).get().volumes.all())


def _checks_of(item: Item) -> QuerySet[AcceptanceCheck]:
    run = item.stage.run
    return AcceptanceCheck.objects.filter(pk=run.options["check"], collection=run.collection_id)


def _volumes(check: AcceptanceCheck, documents: QuerySet[Document]) -> list[FramedVolume]:
    volumes = {
        pk: FramedVolume(acceptance=check, document_id=pk, signature=signature)
        for pk, signature in scopes.signatures(documents).items()
    }
    for quality in VolumeQuality.objects.filter(document__in=documents).iterator():
        if volume := volumes.get(quality.pk):
            total = quality.total
            volume.pages, volume.cer = total.pages, total.cer
            volume.low, volume.high = total.low, total.high
    return list(volumes.values())


def _left_out(documents: QuerySet[Document], drawable: int) -> dict[str, int]:
    pages = Page.objects.filter(document__in=documents)
    pictured = pages.exclude(original=None)
    typeset = pictured.filter(layers__is_in_use=True, layers__source=Source.PDF).exclude(text="")
    with_picture, born_digital = pictured.count(), typeset.count()
    return {
        "pages_without_picture": pages.filter(original=None).count(),
        "pages_born_digital": born_digital,
        "pages_without_text": max(0, with_picture - born_digital - drawable),
    }


def _quality(layer_id: int, *related: str) -> PageQuality:
    rows = PageQuality.objects.filter(layer=layer_id)
    if quality := (rows.select_related(*related) if related else rows).first():
        return quality
    raise InputError(CHANGED_MEANWHILE)


def _forecasts(quality: PageQuality) -> list[Forecast]:
    """Of its layer's lines, and then of the lost ones, in which every character is an error."""
    estimate = quality.estimate
    return [
        *(Forecast(line.characters, line.errors) for line in estimate.lines),
        *(Forecast(line.characters, line.characters) for line in estimate.lost),
    ]


def _lines(
    check: AcceptanceCheck, draws: Sequence[Draw], layer_ids: Sequence[int]
) -> dict[tuple[int, int], DrawnLine]:
    """By their places among the pages and on the page."""
    by_page = defaultdict(list)
    for number, draw in enumerate(dict.fromkeys(draws), 1):
        by_page[draw.page].append((number, draw))
    lines = {}
    for page, own in by_page.items():
        quality = _quality(layer_ids[page], "layer")
        layer, estimate = quality.layer.unpacked(), quality.estimate
        for number, draw in own:
            lines[page, draw.line] = DrawnLine(
                acceptance=check,
                number=number,
                probability=draw.probability,
                forecast_characters=draw.forecast.characters,
                forecast_errors=draw.forecast.errors,
                page_id=quality.pk,
                layer_id=quality.layer_id,
                turn=layer.turn,
                language=estimate.language or layer.language,
                **_content(layer, estimate, draw.line),
            )
    return lines


def _content(layer: Layer, estimate: Estimate, place: int) -> dict[str, Any]:
    if place >= len(estimate.lines):
        return {"edges": estimate.lost[place - len(estimate.lines)].box}
    line, doubts = layer.lines[place], estimate.lines[place].doubts
    return {"position": place, "text": line.text, "edges": line.box, "doubts": doubts}
