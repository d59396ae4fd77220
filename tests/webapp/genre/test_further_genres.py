"""The genres beyond the paper's, and libraries that had them as their own before."""

from importlib import import_module

import pytest
from django.apps import apps

from engine.genre.vocabulary import GENRES
from tests.generated import named
from webapp.collections import bin
from webapp.documents.models import Document
from webapp.experiments import studies
from webapp.experiments.kinds import scheme_of
from webapp.genre.models import DocumentGenre, Scheme
from webapp.genre.schemes import set_own_genres
from webapp.genre.summaries import choices
from webapp.genre.vocabulary import genres_of, names_since
from webapp.labels.changes import record, undo
from webapp.labels.keys import assign_keys
from webapp.labels.labellings import labelling_for
from webapp.labels.models import Change, Label

PAPER = [genre.label for genre in GENRES.values()][:19]


def keys(collection):
    return {choice.label: choice.key for choice in choices(collection)}


def migrate():
    import_module("webapp.genre.migrations.0007_further_genres").adopt_own_genres(apps, None)


@pytest.fixture
def labelled(collection, people):
    def add(genre):
        count = Document.objects.count()
        document = collection.documents.create(
            name=f"{count}.pdf", path=f"{count}.pdf", sha256=count, size_bytes=1, page_count=1
        )
        change = Change(origin="reviewed", made_by=people["editor"])
        record(collection, labelling_for("genre"), change, {document.pk: genre})
        return document

    return add


@pytest.mark.parametrize("own", [[], [f"Sermon {n}" for n in range(16)]])
def test_every_genre_has_a_key_and_the_earlier_ones_keep_theirs(collection, own):
    Scheme.objects.create(collection=collection, own=own)
    now = keys(collection)
    assert now.items() >= assign_keys([*PAPER, *own]).items()
    assert len(set(now.values()) - {""}) == len(GENRES) + len(own)
    assert list(now)[-1] == "None of these"


def test_an_own_genre_that_is_now_ours_keeps_everything(collection, labelled, people):
    own = ["Letters", "MAP", "Sermon"]
    Scheme.objects.create(collection=collection, own=own)
    letter, binned, sermon = map(labelled, own)
    DocumentGenre.objects.filter(pk=sermon.pk).update(
        predicted="Letters", scores={"Letters": 0.7, "Sermon": 0.3}
    )
    run = collection.runs.create(title="Retraining")
    model = collection.own_models.create(analysis="genre", run=run)
    Scheme.objects.update(renamed={str(model.pk): {"Charts": "MAP"}})
    deletion = bin.delete(binned, by=None)
    migrate()
    bin.restore(deletion)

    now = DocumentGenre.objects.values_list("genre", "origin", "needs_review")
    assert list(now) == [(genre, "reviewed", False) for genre in ("letter", "map", "Sermon")]
    assert Label.objects.get(document=letter).value == "letter"
    result = DocumentGenre.objects.get(pk=sermon.pk)
    assert (result.predicted, result.scores) == ("letter", {"letter": 0.7, "Sermon": 0.3})
    assert names_since(collection, model).items() >= {"Letters": "letter", "Charts": "map"}.items()
    before, after = assign_keys([*PAPER, *own]), keys(collection)
    assert [after[label] for label in [*PAPER, "Letter", "Map or plan", "Sermon"]] == [
        *before.values()
    ]
    assert len(genres_of(collection)) == len(GENRES) + 1
    undo(collection, Label.objects.get(document=letter).change, by=people["editor"])
    assert DocumentGenre.objects.get(pk=letter.pk).origin == "predicted"


def test_a_narrowed_list_stays_narrow_and_two_genres_stay_two(collection, labelled):
    own = ["Letters", "Letter", "Map", "Map or plan", "thesis"]
    Scheme.objects.create(collection=collection, own=own, own_only=True)
    for genre in own:
        labelled(genre)
    migrate()
    expected = ["Letters", "letter", "map", "Map or plan (ours)", "thesis"]
    set_own_genres(collection, expected, own_only=True)
    assert list(genres_of(collection)) == expected
    assert [one.genre for one in DocumentGenre.objects.filter(needs_review=False)] == expected


def test_a_program_can_go_on_using_its_own_name(collection, labelled, client_of):
    editor, api = client_of("editor"), f"/api/v1{collection.get_absolute_url()}"
    first, second = labelled("form"), labelled("form")
    editor.post(f"{api}genres/scheme/", {"own": ["Letters"]}, "application/json")
    body = {"analysis": "genre", "answers": [{"subject": first.pk, "value": "Letters"}]}
    assert editor.post(f"{api}label-changes/", body, "application/json").status_code == 201
    Label.objects.filter(document=second).delete()
    table = named("labels.csv", f"file,genre\n{second.name},letters\n".encode())
    assert editor.post(f"{api}genres/import/table/", {"file": table}).json()["taken"] == 1
    for listed in ("genres", "documents"):
        assert editor.get(f"{api}{listed}/?genre=Letters").json()["count"] == 2


def test_a_study_offers_the_papers_genres_and_the_librarys_own(collection, labelled):
    labelled("form")
    set_own_genres(collection, ["Map", "Other", "Sermon"], own_only=False)
    study = studies.start_study(collection, scheme_of("genre"), "Autumn", 1)
    offered = list(study.choice_names().values())
    assert offered == [*PAPER, "Map or plan", "Sermon", "None of these"]
