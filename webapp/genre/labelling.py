"""Genres as labels: how reviews and imports decide a document's current genre."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict

from engine.errors import InputError
from engine.genre.vocabulary import genre_label
from webapp.collections.models import Collection
from webapp.genre import summaries
from webapp.genre.context.answers import labels_changed
from webapp.genre.models import DocumentGenre
from webapp.genre.schemes import drop_unused
from webapp.genre.settling import settle
from webapp.genre.vocabulary import genres_of, present_name
from webapp.labels.changes import current_labels
from webapp.labels.labellings import Labelling, Offer
from webapp.labels.models import Change, Origin


class GenreLabelling(Labelling):
    key = "genre"
    subject = "document"

    def cleaner(self, collection: Collection) -> Callable[[Any], str]:
        return partial(_cleaned, genres_of(collection))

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
        labels_changed(collection, subject_ids)

    def results(self, collection: Collection) -> QuerySet[DocumentGenre]:
        return DocumentGenre.objects.filter(collection=collection).select_related("document")

    def queue(self, collection: Collection, query: QueryDict) -> QuerySet[DocumentGenre]:
        results = self.results(collection).order_by("confidence", "pk")
        if "all" in query:
            return results.filter(origin=Origin.PREDICTED)
        return results.filter(needs_review=True)

    def card(self, collection: Collection, result: DocumentGenre) -> dict[str, Any]:
        return summaries.review_card(collection, result)

    def offer(self, collection: Collection, subject_id: int) -> Offer | None:
        result = self.results(collection).filter(pk=subject_id).first()
        return summaries.offer(result) if result else None

    def undone(self, collection: Collection, change: Change) -> None:
        drop_unused(collection, change.notes.get("new_genres", []))


def _cleaned(genres: Mapping[str, str], value: Any) -> str:
    if not value:
        raise InputError("A document with no genre cannot be confirmed. Choose its genre.")
    if not isinstance(value, str) or (genre := present_name(genres, value)) not in genres:
        raise InputError(f"“{value}” is not one of this collection's genres.")
    return genre
