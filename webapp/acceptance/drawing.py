"""Starts a check: freezes what is in its scope, and draws the lines."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from engine.audit.counting import Rule
from engine.audit.estimates import Estimate
from engine.audit.sampling import Draw, draw_lines
from engine.errors import InputError
from engine.geometry import Size
from engine.text.layer import Layer
from webapp.acceptance import scopes
from webapp.acceptance.frames import Frame, require_frame
from webapp.acceptance.models import (
    UNFINISHED,
    AcceptanceCheck,
    DrawnLine,
    FramedVolume,
    Scope,
    State,
)
from webapp.accounts.models import User
from webapp.audit.models import VolumeQuality
from webapp.batching import BATCH
from webapp.collections.models import Collection
from webapp.documents.models import Document, Upload
from webapp.runs.lifecycle import start_run
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench

# What NumPy takes for a seed.
SEED_BITS = 32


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
    documents = scopes.documents_of(check)
    if (check.upload and check.upload.run.is_active) or documents.filter(text_digest="").exists():
        raise InputError("These documents are still being read. Start the check when that is done.")
    require_frame(collection, documents)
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


@dataclass(frozen=True)
class Sample:
    # The check's.
    fields: dict[str, Any]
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
        frame = Frame(documents)
        draws = draw_lines([page.forecast for page in frame.pages], frame.forecasts, check.seed)
        lines = _lines(check, draws, frame)
        fields = frame.fields() | {"draws": [lines[one.page, one.line].number for one in draws]}
        return Sample(fields, volumes, sorted(lines.values(), key=lambda line: line.number))

    def store(self, item: Item, computed: Sample) -> None:
        drawing = _checks_of(item).filter(state=State.DRAWING)
        if drawing.update(state=State.OPEN, drawn_at=timezone.now(), **computed.fields):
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


def _lines(
    check: AcceptanceCheck, draws: Sequence[Draw], frame: Frame
) -> dict[tuple[int, int], DrawnLine]:
    """By their places among the pages and on the page."""
    by_page = defaultdict(list)
    for number, draw in enumerate(dict.fromkeys(draws), 1):
        by_page[draw.page].append((number, draw))
    lines = {}
    for page, own in by_page.items():
        row, estimate = frame.layer(page), frame.estimate(page)
        layer = row.unpacked()
        for number, draw in own:
            lines[page, draw.line] = DrawnLine(
                acceptance=check,
                number=number,
                probability=draw.probability,
                forecast_characters=draw.forecast.characters,
                forecast_errors=draw.forecast.errors,
                page_id=row.page_id,
                layer_id=row.pk,
                turn=layer.turn,
                language=estimate.language or layer.language,
                **_content(layer, estimate, draw.line, row.page.size),
            )
    return lines


def _content(layer: Layer, estimate: Estimate, place: int, size: Size) -> dict[str, Any]:
    if place >= len(estimate.lines):
        return {"edges": estimate.lost[place - len(estimate.lines)].box}
    line, doubts = layer.lines[place], estimate.lines[place].doubts
    # A frame around the wrong line would have good text corrected into that line's.
    edges = None if layer.is_of_another_shape(*size) else line.box
    return {"position": place, "text": line.text, "edges": edges, "doubts": doubts}
