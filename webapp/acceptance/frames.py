"""The pages from which a check's lines are drawn, and what is expected of each."""

from collections import Counter
from typing import Any, NamedTuple

from django.db.models import QuerySet

from engine.audit.estimates import Estimate, Forecast, LineEstimate
from engine.audit.sampling import total_of
from engine.errors import InputError
from engine.text.layer import Layer, Source
from webapp.audit.keeping_up import KEY
from webapp.audit.models import PageQuality
from webapp.audit.tallies import count_unestimated, layers_without
from webapp.audit.tasks import WRONG_TEXT
from webapp.collections.models import Collection
from webapp.documents.analyses import active_runs
from webapp.documents.models import Document, Page
from webapp.text.models import TextLayer
from webapp.ui.templatetags.ui import counted

CHANGED_MEANWHILE = "The text changed while lines were being drawn. End this check and start again."
NO_PAGE = "No page here has both a picture and text from OCR, so none can be checked."


class FramedPage(NamedTuple):
    layer_id: int
    source: str
    forecast: Forecast
    is_estimated: bool = False
    # For print that its text has lost.
    is_searched: bool = False


def require_frame(collection: Collection, documents: QuerySet[Document]) -> None:
    """An estimate that is still to come is waited for. One that has failed is done without."""
    is_running = active_runs(collection, KEY).exists()
    due = documents if is_running else documents.exclude(quality__planned__gt="")
    if waiting := count_unestimated(due):
        raise InputError(
            f"{counted(waiting, 'page has,pages have')} no estimate yet, and lines are drawn by "
            "the estimates. Start the check when OCR › Quality shows them all."
        )
    written = _estimated(documents).filter(characters__gt=0)
    if not (written.exists() or _unestimated(documents).exists()):
        raise InputError(NO_PAGE)


class Frame:
    def __init__(self, documents: QuerySet[Document]) -> None:
        self.documents = documents
        # By layer, since a page may get its estimate between the two queries.
        pages = {}
        for row in _unestimated(documents).iterator():
            forecast = Forecast(_by_length(row.unpacked()).characters, 0)
            pages[row.pk] = FramedPage(row.pk, row.source, forecast)
        columns = ("layer", "layer__source", "characters", "cer", "reason", "is_picture_read")
        rows = _estimated(documents).order_by("document", "number").values_list(*columns)
        for pk, source, characters, cer, reason, is_searched in rows.iterator():
            # Ruined lines that the forecast misses are the ones that a short sample can miss too.
            forecast = Forecast(characters, characters * (1 if reason == WRONG_TEXT else cer or 0))
            pages[pk] = FramedPage(pk, source, forecast, True, is_searched)
        self.pages = [page for page in pages.values() if page.forecast.characters]
        self._blank = sum(one.is_searched and not one.forecast.characters for one in pages.values())
        if not self.pages:
            raise InputError(NO_PAGE)

    def layer(self, at: int) -> TextLayer:
        if (
            row := TextLayer.objects.select_related("page")
            .filter(pk=self.pages[at].layer_id)
            .first()
        ):
            return row
        raise InputError(CHANGED_MEANWHILE)

    def estimate(self, at: int) -> Estimate:
        if not self.pages[at].is_estimated:
            return _by_length(self.layer(at).unpacked())
        if quality := PageQuality.objects.filter(layer=self.pages[at].layer_id).first():
            return quality.estimate
        raise InputError(CHANGED_MEANWHILE)

    def forecasts(self, at: int) -> list[Forecast]:
        """Of a page's lines, and then of the lost ones, in which every character is an error."""
        estimate = self.estimate(at)
        return [
            *(Forecast(line.characters, line.errors) for line in estimate.lines),
            *(Forecast(line.characters, line.characters) for line in estimate.lost),
        ]

    def fields(self) -> dict[str, Any]:
        """What a check keeps of it."""
        in_scope = Page.objects.filter(document__in=self.documents)
        pictured = in_scope.exclude(original=None)
        typeset = pictured.filter(layers__is_in_use=True, layers__source=Source.PDF)
        born_digital, covered = typeset.exclude(text="").count(), len(self.pages) + self._blank
        total = total_of([page.forecast for page in self.pages])
        return {
            "pages": len(self.pages),
            "forecast_characters": total.characters,
            "forecast_errors": total.errors,
            "sources": dict(Counter(page.source for page in self.pages)),
            "pages_unsearched": sum(not page.is_searched for page in self.pages),
            "pages_without_picture": in_scope.filter(original=None).count(),
            "pages_born_digital": born_digital,
            "pages_without_text": max(0, pictured.count() - born_digital - covered),
        }


def _estimated(documents: QuerySet[Document]) -> QuerySet[PageQuality]:
    qualities = PageQuality.objects.current().filter(document__in=documents)
    return qualities.filter(page__original__isnull=False)


def _unestimated(documents: QuerySet[Document]) -> QuerySet[TextLayer]:
    layers = layers_without(PageQuality.objects.all()).filter(page__document__in=documents)
    return layers.filter(page__original__isnull=False).order_by("pk")


def _by_length(layer: Layer) -> Estimate:
    return Estimate("", tuple(LineEstimate(len(line.text), 0) for line in layer.lines))
