from tests.bin import delete_for_good, in_the_bin
from webapp.collections import bin
from webapp.fields import actions
from webapp.fields.models import FragmentSet
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for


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
