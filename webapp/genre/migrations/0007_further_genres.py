"""A library's own genre becomes the shipped one of that name, with all that refers to it."""

import re
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F

from engine.genre.vocabulary import GENRES, genre_label
from webapp.batching import BATCH, batches
from webapp.labels.keys import assign_keys

EARLIER = list(GENRES)[:19]
FURTHER = {
    "letter": "Letter",
    "press-release": "Press release",
    "legislation": "Legislation",
    "legal-decision": "Legal decision",
    "contract": "Contract or terms",
    "agenda": "Agenda or programme",
    "exam": "Exam or problem sheet",
    "poster": "Poster or flyer",
    "map": "Map or plan",
    "sheet-music": "Sheet music",
    "other": "None of these",
}


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.rstrip(".").casefold()).strip("_#*:")


def _new_names(own: list[str]) -> dict[str, str]:
    """Two genres that a library told apart are never merged: the nearer name becomes ours."""
    names = {}
    for slug, label in FURTHER.items():
        same = [name for name in own if _folded(name) in (_folded(slug), _folded(label))]
        same.sort(key=lambda name: name != slug)
        plural = [name for name in own if _folded(name) == _folded(f"{slug}s")]
        names |= dict.fromkeys([*same, *plural][:1], slug)
        names |= {name: f"{name} (ours)" for name in same[1:]}
    return names


def _with_holders(apps: Apps, collection_id: int) -> list[int]:
    deletions = apps.get_model("collections", "Deletion").objects.exclude(holder=F("collection"))
    ids, found = [], [collection_id]
    while found:
        ids += found
        found = list(deletions.filter(collection__in=found).values_list("holder", flat=True))
    return ids


def _rename_labels(apps: Apps, places: list[int], names: dict[str, str]) -> None:
    labels = apps.get_model("labels", "Label").objects
    theirs = labels.filter(change__analysis="genre", document__collection__in=places)
    stored = list(theirs.values_list("pk", "value"))
    for old, new in names.items():
        for batch in batches([pk for pk, genre in stored if genre == old]):
            labels.filter(pk__in=batch).update(value=new)
    changes = apps.get_model("labels", "Change").objects
    for change in changes.filter(collection__in=places, notes__has_key="new_genres"):
        change.notes["new_genres"] = [names.get(one, one) for one in change.notes["new_genres"]]
        change.save(update_fields=["notes"])


def _rename_results(apps: Apps, places: list[int], names: dict[str, str]) -> None:
    def renamed(scores: dict[str, float]) -> dict[str, float]:
        return {names.get(genre, genre): score for genre, score in scores.items()}

    manager = apps.get_model("genre", "DocumentGenre").objects
    results = manager.filter(collection__in=places)
    for old, new in names.items():
        results.filter(genre=old).update(genre=new)
        results.filter(predicted=old).update(predicted=new)
    for batch in batches(list(results.values_list("pk", flat=True))):
        rows = manager.filter(pk__in=batch).only("scores", "views")
        scored = [row for row in rows if not names.keys().isdisjoint(row.scores)]
        for row in scored:
            row.scores = renamed(row.scores)
            row.views = {view: renamed(scores) for view, scores in row.views.items()}
        manager.bulk_update(scored, ["scores", "views"], BATCH)


def _rename_in_scheme(apps: Apps, scheme: Any, places: list[int], names: dict[str, str]) -> None:
    genres = list(dict.fromkeys(scheme.own if scheme.own_only else [*EARLIER, *scheme.own]))
    labels = {genre_label(genre) if genre in EARLIER else genre: genre for genre in genres}
    scheme.keys = {
        genre_label(names.get(labels[label], labels[label])): key
        for label, key in assign_keys(labels, scheme.keys).items()
    }
    scheme.own = [names.get(genre, genre) for genre in scheme.own]
    models = apps.get_model("learning", "OwnModel").objects
    for model in models.filter(collection__in=places, analysis="genre"):
        earlier = scheme.renamed.get(str(model.pk), {})
        scheme.renamed[str(model.pk)] = names | {
            learned: names.get(name, name) for learned, name in earlier.items()
        }
    scheme.save()


def adopt_own_genres(apps: Apps, schema_editor: BaseDatabaseSchemaEditor | None) -> None:
    for scheme in apps.get_model("genre", "Scheme").objects.all():
        if names := _new_names(scheme.own):
            places = _with_holders(apps, scheme.collection_id)
            _rename_labels(apps, places, names)
            _rename_results(apps, places, names)
            _rename_in_scheme(apps, scheme, places, names)


class Migration(migrations.Migration):
    dependencies = [
        ("genre", "0006_context"),
        ("collections", "0002_bin"),
        ("labels", "0003_details_and_cards"),
        ("learning", "0001_initial"),
    ]

    operations = [migrations.RunPython(adopt_own_genres, migrations.RunPython.noop)]
