"""Which genre a document has now, and whether it needs review."""

from django.db.models import F, QuerySet

from webapp.collections.models import Collection
from webapp.documents.freshness import recheck
from webapp.genre.models import DocumentGenre
from webapp.genre.vocabulary import genres_of
from webapp.labels.models import Origin


def settle(
    collection: Collection, rows: QuerySet[DocumentGenre], *, is_urgent: bool = True
) -> None:
    _settle(collection, rows)
    recheck(rows.values_list("pk", flat=True), is_urgent=is_urgent)


def settle_carried(collection: Collection, rows: QuerySet[DocumentGenre]) -> None:
    """Mostly only confidences have moved. What else follows from a review can wait."""
    changed = rows.filter(origin=Origin.PREDICTED).exclude(genre=F("predicted"))
    recheck(changed.values_list("pk", flat=True), is_urgent=False)
    _settle(collection, rows)


def _settle(collection: Collection, rows: QuerySet[DocumentGenre]) -> None:
    """Let the prediction stand where nobody has spoken. A genre not in use needs review."""
    genres = list(genres_of(collection))
    predicted, given = rows.filter(origin=Origin.PREDICTED), rows.exclude(origin=Origin.PREDICTED)
    predicted.filter(predicted__in=genres).update(
        genre=F("predicted"), needs_review=F("is_doubtful")
    )
    predicted.exclude(predicted__in=genres).update(genre="", needs_review=True)
    given.filter(genre__in=genres).update(needs_review=False)
    given.exclude(genre__in=genres).update(needs_review=True)
