"""Works out which predictions follow a label, and stores that or takes it back.

Nothing is learned or remembered: each pass starts from the labels and the model's own scores.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.db import connection, transaction
from django.db.models import F, QuerySet

from engine.genre.context.carrying import carry
from engine.genre.context.shelf import Member, Shelf
from webapp.batching import batches
from webapp.collections.models import Collection
from webapp.genre.models import DocumentGenre, DueContext
from webapp.genre.settling import settle_carried
from webapp.genre.vocabulary import genres_of
from webapp.labels.models import Origin

# A collection of up to so many documents is gone through within the key press.
MOST_AT_ONCE = 400
# In a larger one, so many of the queue's next cards are, and a worker does the whole.
NEXT_CARDS = 50
# Every label shifts a series' confidences a little, which is not worth a write.
LEAST_SHIFT = 0.01

# The CASEs keep the model's own answer, also if another was stored while this one was computed.
FOLLOW = f"""
    UPDATE {DocumentGenre._meta.db_table} SET
        alone_genre = CASE WHEN link = '' THEN predicted ELSE alone_genre END,
        alone_confidence = CASE WHEN link = '' THEN confidence ELSE alone_confidence END,
        alone_is_doubtful = CASE WHEN link = '' THEN is_doubtful ELSE alone_is_doubtful END,
        predicted = %s, confidence = %s, is_doubtful = %s, follows_id = %s, link = %s
    WHERE document_id = %s AND collection_id = %s AND origin = '{Origin.PREDICTED.value}'
"""


@dataclass(frozen=True)
class Following:
    genre: str
    confidence: float
    is_doubtful: bool
    leader_id: int
    link: str

    def repeats(self, other: "Following") -> bool:
        is_near = abs(self.confidence - other.confidence) < LEAST_SHIFT
        return is_near and replace(self, confidence=other.confidence) == other


@dataclass(frozen=True)
class _Row:
    pk: int
    can_follow: bool
    model_doubts: bool
    following: Following | None


def labels_changed(collection: Collection, document_ids: Sequence[int]) -> None:
    """The caller holds the collection's lock."""
    take_back(collection, DocumentGenre.objects.filter(pk__in=document_ids))
    if _is_small(collection):
        results = DocumentGenre.objects.filter(collection=collection)
        _store(collection, _changes(collection, results))
        return
    take_back(collection, DocumentGenre.objects.filter(follows__in=document_ids))
    make_due(collection.pk, is_urgent=True)
    if len(document_ids) == 1:
        _reach_next_cards(collection, document_ids[0])


def carry_through(collection: Collection) -> None:
    """For a worker. It writes a batch a transaction, so that no reviewer waits long."""
    if _is_small(collection):
        with transaction.atomic():
            collection.lock()
            labels_changed(collection, [])
        return
    changes = _changes(collection, DocumentGenre.objects.filter(collection=collection))
    for batch in batches(list(changes)):
        with transaction.atomic():
            collection.lock()
            _store(collection, {pk: changes[pk] for pk in batch})


def make_due(collection_id: int, *, is_urgent: bool) -> None:
    """What is not urgent waits until the collection has been analysed."""
    due = DueContext.objects.filter(collection=collection_id, is_urgent=is_urgent)
    # An urgent one may be being taken up at this moment, by a pass that will not see our change.
    if is_urgent or not due.exists():
        DueContext.objects.create(collection_id=collection_id, is_urgent=is_urgent)


def take_back(collection: Collection, rows: QuerySet[DocumentGenre]) -> None:
    """The model's own answer stands again."""
    for batch in batches(list(rows.exclude(link="").order_by().values_list("pk", flat=True))):
        some = DocumentGenre.objects.filter(pk__in=batch)
        some.exclude(link="").update(
            predicted=F("alone_genre"),
            confidence=F("alone_confidence"),
            is_doubtful=F("alone_is_doubtful"),
            follows=None,
            link="",
        )
        settle_carried(collection, some)


def _is_small(collection: Collection) -> bool:
    results = DocumentGenre.objects.filter(collection=collection)
    return not results.values("pk")[MOST_AT_ONCE : MOST_AT_ONCE + 1].exists()


def _reach_next_cards(collection: Collection, leader_id: int) -> None:
    """By template alone, since a few cards cannot tell whether their folders are series."""
    waiting = DocumentGenre.objects.filter(collection=collection, needs_review=True)
    cards = waiting.order_by("confidence", "pk").values_list("pk", flat=True)[:NEXT_CARDS]
    rows = DocumentGenre.objects.filter(pk__in=[leader_id, *cards])
    changes = _changes(collection, rows.filter(link=""), by_series=False)
    _store(collection, {pk: replace(one, is_doubtful=True) for pk, one in changes.items() if one})


def _changes(
    collection: Collection, results: QuerySet[DocumentGenre], *, by_series: bool = True
) -> dict[int, Following | None]:
    """What each result that is not up to date should follow, if anything."""
    rows: list[_Row] = []
    shelf = Shelf(_members(collection, results, rows, by_series))
    carried = carry(shelf, np.flatnonzero([row.can_follow for row in rows]))
    changes: dict[int, Following | None] = {}
    for place, row in enumerate(rows):
        if one := carried.get(place):
            is_doubtful, leader_id = one.needs_review(row.model_doubts), rows[one.leader].pk
            now = Following(one.genre, one.confidence, is_doubtful, leader_id, one.link)
            if not (row.following and row.following.repeats(now)):
                changes[row.pk] = now
        elif row.following:
            changes[row.pk] = None
    return changes


def _members(
    collection: Collection, results: QuerySet[DocumentGenre], rows: list[_Row], by_series: bool
) -> Iterator[Member]:
    """Adds to `rows` as it goes, so that the scores are never all in memory as dictionaries."""
    genres = genres_of(collection)
    found = results.exclude(model="").values_list(
        *("pk", "genre", "origin", "scores", "predicted", "confidence", "is_doubtful"),
        *("follows", "link", "alone_is_doubtful"),
        *("document__path", "document__group", "document__genre_signature__bits"),
    )
    for (
        pk,
        genre,
        origin,
        scores,
        *answer,
        alone_is_doubtful,
        path,
        group,
        bits,
    ) in found.iterator():
        stored, is_predicted = Following(*answer), origin == Origin.PREDICTED
        rows.append(
            _Row(
                pk,
                can_follow=is_predicted and bool(stored.genre),
                model_doubts=alone_is_doubtful if stored.link else stored.is_doubtful,
                following=stored if stored.link else None,
            )
        )
        label = "" if is_predicted or genre not in genres else genre
        yield Member(scores, bytes(bits or b""), label, *((path, group) if by_series else ()))


def _store(collection: Collection, changes: Mapping[int, Following | None]) -> None:
    results = DocumentGenre.objects.filter(collection=collection)
    following = {pk: one for pk, one in changes.items() if one}
    take_back(collection, DocumentGenre.objects.filter(pk__in=changes.keys() - following.keys()))
    if not following:
        return
    # A label may have been undone, or its document deleted, while a worker was computing.
    leaders = results.filter(pk__in={one.leader_id for one in following.values()})
    labels = dict(leaders.exclude(origin=Origin.PREDICTED).values_list("pk", "genre"))
    with connection.cursor() as cursor:
        cursor.executemany(
            FOLLOW,
            [
                (*vars(one).values(), pk, collection.pk)
                for pk, one in following.items()
                if labels.get(one.leader_id) == one.genre
            ],
        )
    settle_carried(collection, results.filter(pk__in=following))
