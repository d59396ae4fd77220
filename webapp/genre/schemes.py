"""Adding, renaming and dropping a library's own genres, and what that does to its documents."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from engine.errors import InputError
from engine.genre.vocabulary import GENRES, genre_label
from engine.reading.tables import column_name
from webapp.batching import BATCH, batches
from webapp.collections.models import Collection
from webapp.genre.context.answers import labels_changed
from webapp.genre.models import GENRE_LENGTH, DocumentGenre, Scheme
from webapp.genre.settling import settle
from webapp.genre.vocabulary import PLURALS, Names, keys_of, scheme_of
from webapp.labels.models import Label, Origin
from webapp.learning.models import OwnModel

MOST_OWN_GENRES = 100


@transaction.atomic
def set_own_genres(
    collection: Collection,
    typed: Sequence[str],
    *,
    own_only: bool,
    renamed: Mapping[str, str] | None = None,
) -> None:
    """No label is lost: one whose genre is dropped goes back to the review queue.

    `renamed` gives genres' new names by their old. One that differs in capitals alone needs no
    mention there.
    """
    collection.lock()
    scheme = scheme_of(collection)
    # A library that told "Letters" from "Letter" before we had either still does.
    names = Names(name for name in scheme.own if column_name(name) in PLURALS)
    own = list(dict.fromkeys(names.resolve(name) for name in typed if name.strip()))
    if len(own) > MOST_OWN_GENRES or any(len(name) > GENRE_LENGTH for name in own):
        raise InputError(
            f"A collection can have {MOST_OWN_GENRES} genres of its own, "
            f"each named in up to {GENRE_LENGTH} characters."
        )
    if own_only and len(own) < 2:
        raise InputError("To replace Pressmark's genres, list at least two of your own.")
    respelled = {old: new for old in scheme.own if (new := names.resolve(old)) != old}
    new_names = respelled | {old: names.resolve(new) for old, new in (renamed or {}).items()}
    new_names = {old: new for old, new in new_names.items() if old != new}
    _check_renaming(scheme, own, new_names)
    scheme.keys = {new_names.get(label, label): key for label, key in keys_of(scheme).items()}
    scheme.own, scheme.own_only = own, own_only
    scheme.keys = keys_of(scheme)
    if new_names:
        _rename(scheme, new_names)
    scheme.save()
    settle(collection, DocumentGenre.objects.filter(collection=collection))
    labels_changed(collection, [])


@transaction.atomic
def edit_own_genres(
    collection: Collection, renamed: Mapping[str, str], added: Sequence[str], own_only: bool | None
) -> None:
    """Only these edits, so that a colleague's others stay. A new name that is empty drops it."""
    collection.lock()
    scheme = scheme_of(collection)
    if gone := [old for old in renamed if old not in scheme.own]:
        raise InputError(f"Someone has just renamed or removed “{gone[0]}”. Nothing was saved.")
    set_own_genres(
        collection,
        [*(renamed.get(name, name) for name in scheme.own), *added],
        own_only=scheme.own_only if own_only is None else own_only,
        renamed={old: new for old, new in renamed.items() if new.strip()},
    )


@transaction.atomic
def drop_unused(collection: Collection, genres: Iterable[str]) -> None:
    """Those of these own genres that no document is labelled with, even in the bin."""
    collection.lock()
    scheme = scheme_of(collection)
    labelled = _labelled(collection)
    unused = {genre for genre in genres if not labelled.filter(genre=genre).exists()}
    kept = [genre for genre in scheme.own if genre not in unused]
    if kept != scheme.own and (len(kept) > 1 or not scheme.own_only):
        set_own_genres(collection, kept, own_only=scheme.own_only)


def with_names(scores: Mapping[str, Any], new_names: Mapping[str, str]) -> dict[str, Any]:
    return {new_names.get(genre, genre): score for genre, score in scores.items()}


def _check_renaming(scheme: Scheme, after: Sequence[str], names: Mapping[str, str]) -> None:
    before, labelled = scheme.own, _labelled(scheme.collection)
    for old, new in names.items():
        if old not in before or old in GENRES:
            raise InputError(f"Only a genre of your own can be renamed, and “{old}” is none.")
        if new not in after:
            raise InputError(f"The new name “{new}” must be among your own genres.")
        # Merging could not be undone.
        is_had = new in GENRES or new in before or labelled.filter(genre=new).exists()
        if is_had or list(names.values()).count(new) > 1:
            raise InputError(
                f"There already is a genre “{genre_label(new)}”. To move the documents of "
                f"“{old}” there, tick them in the list of genres."
            )


def _labelled(collection: Collection) -> QuerySet[DocumentGenre]:
    results = DocumentGenre.objects.filter(collection__in=collection.with_holders())
    return results.exclude(origin=Origin.PREDICTED)


def _rename(scheme: Scheme, new_names: Mapping[str, str]) -> None:
    places = scheme.collection.with_holders()
    labels = Label.objects.filter(change__analysis="genre", document__collection__in=places)
    # Compared here, since SQLite compares JSON as text and a name has several spellings in that.
    stored = list(labels.values_list("pk", "value"))
    results = DocumentGenre.objects.filter(collection__in=places)
    for old, new in new_names.items():
        for batch in batches([pk for pk, genre in stored if genre == old]):
            Label.objects.filter(pk__in=batch).update(value=new)
        results.filter(genre=old).update(genre=new)
        results.filter(predicted=old).update(predicted=new)
        results.filter(alone_genre=old).update(alone_genre=new)
    models = OwnModel.objects.filter(collection__in=places, analysis="genre")
    for model_id in map(str, models.values_list("pk", flat=True)):
        earlier = scheme.renamed.get(model_id, {})
        scheme.renamed[model_id] = {**new_names} | {
            learned: new_names.get(name, name) for learned, name in earlier.items()
        }
    if scheme.renamed:
        _rename_scores(results, new_names)


def _rename_scores(results: QuerySet[DocumentGenre], new_names: Mapping[str, str]) -> None:
    for batch in batches(list(results.values_list("pk", flat=True))):
        rows = results.filter(pk__in=batch).only("scores", "views")
        scored = [row for row in rows if not new_names.keys().isdisjoint(row.scores)]
        for row in scored:
            row.scores = with_names(row.scores, new_names)
            row.views = {view: with_names(one, new_names) for view, one in row.views.items()}
        DocumentGenre.objects.bulk_update(scored, ["scores", "views"], BATCH)
