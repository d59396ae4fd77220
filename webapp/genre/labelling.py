"""Genres as labels: how reviews and imports decide a document's current genre."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.http import QueryDict

from engine.errors import InputError
from engine.genre.vocabulary import genre_label
from webapp.collections.models import Collection
from webapp.genre import summaries
from webapp.genre.models import GENRE_LENGTH, DocumentGenre
from webapp.genre.vocabulary import genres_of, names_knowing, scheme_of
from webapp.labels.changes import current_labels
from webapp.labels.labellings import Labelling
from webapp.labels.models import Origin

MOST_OWN_GENRES = 100


class GenreLabelling(Labelling):
    key = "genre"
    subject = "document"

    def clean(self, collection: Collection, values: Sequence[Any]) -> list[str]:
        genres = genres_of(collection)
        for value in values:
            if not value:
                raise InputError("A document with no genre cannot be confirmed. Choose its genre.")
            if not isinstance(value, str) or value not in genres:
                raise InputError(f"“{value}” is not one of this collection's genres.")
        return list(values)

    def describe(self, value: str) -> str:
        return genre_label(value)

    def refresh(self, collection: Collection, subject_ids: Sequence[int]) -> None:
        labels = current_labels(self, subject_ids)
        DocumentGenre.objects.bulk_create(
            [DocumentGenre(document_id=pk, collection=collection) for pk in labels],
            ignore_conflicts=True,
        )
        rows = DocumentGenre.objects.filter(pk__in=subject_ids)
        rows.exclude(pk__in=labels).update(origin=Origin.PREDICTED)
        alike: dict[tuple[str, str], list[int]] = {}
        for pk, label in labels.items():
            alike.setdefault((label.value, label.change.origin), []).append(pk)
        for (genre, origin), pks in alike.items():
            rows.filter(pk__in=pks).update(genre=genre, origin=origin)
        settle(collection, rows)

    def results(self, collection: Collection) -> QuerySet[DocumentGenre]:
        return DocumentGenre.objects.filter(collection=collection).select_related("document")

    def queue(self, collection: Collection, query: QueryDict) -> QuerySet[DocumentGenre]:
        results = self.results(collection).order_by("confidence", "pk")
        if "all" in query:
            return results.filter(origin=Origin.PREDICTED)
        return results.filter(needs_review=True)

    def card(self, collection: Collection, result: DocumentGenre) -> dict[str, Any]:
        return summaries.review_card(collection, result)


def settle(collection: Collection, rows: QuerySet[DocumentGenre]) -> None:
    """Let the prediction stand where nobody has spoken. A genre not in use needs review."""
    genres = list(genres_of(collection))
    predicted, given = rows.filter(origin=Origin.PREDICTED), rows.exclude(origin=Origin.PREDICTED)
    predicted.filter(predicted__in=genres).update(
        genre=F("predicted"), needs_review=F("is_doubtful")
    )
    predicted.exclude(predicted__in=genres).update(genre="", needs_review=True)
    given.filter(genre__in=genres).update(needs_review=False)
    given.exclude(genre__in=genres).update(needs_review=True)


@transaction.atomic
def set_own_genres(collection: Collection, typed: Sequence[str], *, own_only: bool) -> None:
    """No label is lost: one whose genre is dropped goes back to the review queue."""
    collection.lock()
    scheme = scheme_of(collection)
    names = names_knowing(scheme.own)
    own = list(dict.fromkeys(names.resolve(name.strip()) for name in typed if name.strip()))
    if len(own) > MOST_OWN_GENRES or any(len(name) > GENRE_LENGTH for name in own):
        raise InputError(
            f"A collection can have {MOST_OWN_GENRES} genres of its own, "
            f"each named in up to {GENRE_LENGTH} characters."
        )
    if own_only and len(own) < 2:
        raise InputError("To replace Pressmark's genres, list at least two of your own.")
    scheme.own, scheme.own_only = own, own_only
    scheme.save()
    settle(collection, DocumentGenre.objects.filter(collection=collection))
