from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from engine.patterns.settings import Settings
from tests.bin import empty_all_bins
from tests.engine.fields.cards import as_csv, cards
from tests.support import AWKWARD
from webapp.fields.models import FieldModel


def test_upload_leads_to_the_set_with_its_encoding_and_model(unscored, collection, client_of, work):
    editor, url = client_of("editor"), reverse("fields:upload", args=[collection.pk])
    with (AWKWARD / "fragments-unicode-text.txt").open("rb") as file:
        set_url = editor.post(url, {"file": file}).url
    assert "Being read" in editor.get(set_url).text
    work()
    page = editor.get(set_url).text
    for shown in ("read as utf-16", "12 lines in 4 documents", "côte d’opale", "see its"):
        assert shown in page.lower()
    assert "fragments-unicode-text" in editor.get(collection.get_absolute_url()).text


def test_same_file_again_names_the_set_that_has_it(collection, add_set, client_of):
    add_set()
    file = SimpleUploadedFile("again.csv", as_csv(cards(8)))
    page = client_of("editor").post(reverse("fields:upload", args=[collection.pk]), {"file": file})
    assert "duplicate of the set “cards”" in page.text
    assert collection.fragment_sets.count() == 1


def test_feature_list_filters_and_marks_the_match_in_escaped_text(
    unscored, add_set, work, client_of
):
    fragment_set = add_set(as_csv(cards(8)).replace(b"Fax:", b"Fax: <b>"))
    work()
    url = fragment_set.field_models.get().get_absolute_url()
    page = client_of("viewer").get(url, {"label": "fax", "where": "before"})
    assert "<mark>Fax</mark>: &lt;b&gt;" in page.text
    assert "What it made redundant" in page.text
    assert {(one.label, one.offset < 0) for one in page.context["listing"].page} == {("fax", True)}


def test_training_takes_the_settings_and_refuses_those_out_of_range(model, collection, client_of):
    editor = client_of("editor")
    url = reverse("fields:train", args=[collection.pk, model.fragment_set_id])
    given = {"min_support": 2, "max_tokens": 2, "neighbours": 0, "selection": "plain"}
    given |= {"method": "paper", "levels": ("word",), "top_n": 5, "prune_below": 0}
    assert "max_tokens" in editor.post(url, given | {"max_tokens": 40}).context["form"].errors
    assert "Waiting for" in editor.post(url, given, follow=True).text
    assert FieldModel.objects.exclude(pk=model.pk).get().settings == Settings(**given)


def test_rename_and_delete(model, collection, client_of):
    owner, fragment_set = client_of("owner"), model.fragment_set
    for thing, kind in ((model, "model"), (fragment_set, "set")):
        owner.post(reverse(f"fields:rename-{kind}", args=[collection.pk, thing.pk]), {"name": "N"})
        assert type(thing).objects.get().name == "N"
        url = reverse(f"fields:delete-{kind}", args=[collection.pk, thing.pk])
        assert "has been deleted" in owner.post(url, follow=True).text
        empty_all_bins()
        assert not type(thing).objects.exists()


def test_lists_take_as_many_queries_for_a_large_set(model, add_set, api, work, client_of):
    viewer = client_of("viewer")
    large = add_set(as_csv(cards(20)))
    work()

    def queries(fragment_set):
        pages = [fragment_set.get_absolute_url() + end for end in ("", "lines/", "patterns/")]
        ends = ("documents/", "documents/export/csv/", "fragments/", "fragments/export/csv/")
        routes = [f"{api}/fragment-sets/{fragment_set.pk}/{end}" for end in ends]
        with CaptureQueriesContext(connection) as captured:
            for url in pages + routes:
                viewer.get(url).getvalue()
        return len(captured)

    assert queries(large) == queries(model.fragment_set)
