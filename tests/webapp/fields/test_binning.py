from importlib import import_module

import pytest
from django.apps import apps

from engine.patterns.settings import Settings
from tests.bin import all_rows, delete_for_good, in_the_bin
from tests.generated import pdf
from webapp.collections import bin
from webapp.collections.models import Deletion
from webapp.fields import actions
from webapp.fields.models import Fragment, FragmentSet
from webapp.fields.tasks.training import CrossValidate, ScoreModel
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.labels.models import Change, Label
from webapp.runs.binning import finish_erasures
from webapp.runs.worker import work_on


def test_a_model_and_its_set_come_back_whole(model, collection, people, client_of, api):
    owner, fragment_set, lines = client_of("owner"), model.fragment_set, labelling_for("fields")
    review(collection, lines, {fragment_set.fragments.first().pk: "fax"}, by=people["reviewer"])
    type(model.run).objects.update(result_url=model.get_absolute_url())
    with in_the_bin(model, owner):
        assert owner.get(f"{api}/field-models/").json()["count"] == 0
        assert not fragment_set.documents.exclude(suggested_by=None).exists()
        with in_the_bin(fragment_set, owner) as deletion:
            assert list(collection.deletions.all()) == [deletion]
            assert not lines.results(collection).exists()
            assert not collection.runs.exists()
            assert not collection.label_changes.exists()
    bin.delete(model, by=None)
    delete_for_good(fragment_set)
    assert not FragmentSet.objects.exists()


def test_a_model_in_the_bin_labels_nothing(model, people, work):
    run = actions.apply_model(model, model.fragment_set, people["editor"])
    bin.delete(model, by=None)
    work()
    assert "has been deleted" in run.stages.get().items.get().error


@pytest.fixture
def lines(unscored, collection, people, upload, work):
    """A set of the collection's four documents, labelled, with a model."""
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.save()
    upload({f"{n}.pdf": pdf(f"Report {n}\nby Quay {n}") for n in range(4)})
    fragment_set = actions.add_documents(collection, people["editor"])
    work()
    for document in fragment_set.documents.all():
        answers = dict(
            zip([one.pk for one in document.fragments.all()], ["title", "by"], strict=True)
        )
        review(collection, labelling_for("fields"), answers, by=people["reviewer"])
    fragment_set.refresh_from_db()
    actions.start_training(fragment_set, people["editor"], Settings())
    work()
    return fragment_set


def counts(fragment_set):
    fragment_set.refresh_from_db()
    changes = fragment_set.collection.label_changes.count()
    return fragment_set.document_count, fragment_set.fragment_count, changes


def test_a_documents_lines_go_and_come_back_with_it(lines, collection, client_of, api):
    owner, home = client_of("owner"), f"{api}/fragment-sets/{lines.pk}"
    lists = [f"{home}/{part}/" for part in ("documents", "fragments", "patterns")]
    lists += [f"{home}/documents/export/csv/"]
    lists += [f"{api}/field-models/{lines.field_models.get().pk}/features/"]

    def mentions():
        return [b"0.pdf" in owner.get(address).getvalue() for address in lists]

    assert all(mentions())
    with in_the_bin(collection.documents.first(), owner):
        assert not any(mentions())
        assert counts(lines) == (3, 6, 3)
        assert {one.document for one in lines.engine_fragments()} == {"1.pdf", "2.pdf", "3.pdf"}
        assert owner.get(f"{api}/fragment-sets/").json()["count"] == 1


@pytest.mark.parametrize("deleted", ["document set", "set document"])
@pytest.mark.parametrize("restored", ["document set", "set document"])
def test_a_document_and_its_set_come_back_in_any_order(lines, collection, deleted, restored):
    things, before = {"document": collection.documents.first(), "set": lines}, all_rows()
    deletions = {name: bin.delete(things[name], by=None) for name in deleted.split()}
    first, second = restored.split()
    bin.restore(deletions[first])
    assert collection.label_changes.count() == {"document": 0, "set": 3}[first]
    bin.restore(deletions[second])
    assert all_rows() == before


def test_lines_in_the_bin_are_erased_with_their_set(lines, collection):
    deletion = bin.delete(collection.documents.first(), by=None)
    delete_for_good(lines)
    assert bin.restore(deletion).name == "0.pdf"
    assert [model.objects.count() for model in (Fragment, Label, Change)] == [0, 0, 0]


def test_a_model_is_said_to_have_learned_only_what_it_did(lines, collection, people, upload, work):
    first, earlier = collection.documents.first(), lines.field_models.get()
    deletion = bin.delete(first, by=None)
    namesake = upload({"0.pdf": pdf("Report 9\nby Quay 9")}).files.get().document
    actions.add_new_documents(lines, people["editor"])
    work()
    later = actions.start_training(lines, people["editor"], Settings())
    work()
    bin.restore(deletion)
    for document, model in ((first, earlier), (namesake, later)):
        assert [
            one.thing_id for one in bin.learned_from(collection, "document", [document.pk])
        ] == [model.pk]
    assert [one.name for one in lines.documents.all()][::4] == [f"0.pdf ({first.pk})", "0.pdf"]


def test_a_model_is_not_scored_on_fewer_documents_than_it_learned_from(
    lines, collection, people, client_of, worker, sandbox, work, monkeypatch
):
    monkeypatch.setattr(actions, "TRAINING", [*actions.TRAINING, CrossValidate, ScoreModel])
    model = actions.start_training(lines, people["editor"], Settings())
    for _ in range(4):
        work_on(model.run_id, worker, sandbox, for_s=0)
    assert model.folds.filter(answers__isnull=False).count() == 1
    bin.delete(collection.documents.first(), by=None)
    work()
    model.refresh_from_db()
    assert (model.run.state, model.scores, model.load().scores) == ("finished", None, {})
    page = client_of("viewer").get(f"{model.get_absolute_url()}score/").text
    assert "deleted before it was tested" in page


def test_an_emptied_set_says_why(lines, collection):
    for document in collection.documents.all():
        bin.delete(document, by=None)
    assert counts(lines) == (0, 0, 0)
    assert lines.reason == "Its documents have been deleted. Restore them, or add new ones."


def test_the_upgrade_takes_out_the_lines_that_the_first_release_left(lines, collection):
    erased, binned = collection.documents.all()[:2]
    cut = lines.documents.get(source=binned).pk
    lines.documents.filter(source__in=[erased, binned]).update(source=None)
    lines.field_models.get().learned_from.clear()
    erased.delete()
    deletion = bin.delete(binned, by=None)
    Deletion.objects.update(notes=deletion.notes | {"set-documents": [cut]})

    upgrade = import_module("webapp.fields.migrations.0003_lines_follow_documents")
    upgrade.settle_lines(apps, None)
    upgrade.note_sources(apps, None)
    import_module("webapp.collections.migrations.0004_earlier_erasures").note_erasures(apps, None)
    finish_erasures()

    assert counts(lines) == (2, 4, 2)
    assert "0.pdf" not in str(all_rows())
    assert lines.field_models.get().learned_from.count() == 3
    bin.restore(Deletion.objects.get())
    assert counts(lines) == (3, 6, 3)
    assert lines.documents.get(source=binned).values == {"title": "Report 1", "by": "by Quay 1"}
