"""From plain PDFs, through labelling in the queue, to a table of fields."""

import csv
import importlib
import io

import pytest
from django.apps import apps
from django.urls import reverse

from engine.text.fragments import read_fragments
from tests.bin import delete_for_good
from tests.engine.fields.cards import as_csv, cards
from tests.generated import image, pdf, zip_of
from webapp.documents.models import Document
from webapp.fields import actions, sheets
from webapp.fields.models import FieldModel, Fragment, FragmentSet
from webapp.labels.models import Change, Label

JSON = "application/json"
PORTS = ["Hull", "Leith", "Dover", "Cork", "Wick"]
LABELS = ["title", "title", "other", "year"]


def report(number):
    return pdf(f"Survey of the harbour\nat {PORTS[number]}\nPrinted in\n{1890 + number}", "Notes")


@pytest.fixture
def own_set(upload, api, client_of, work):
    upload({f"{port}/report.pdf": report(number) for number, port in enumerate(PORTS[:4])})
    assert client_of("editor").post(f"{api}/fragment-sets/from-documents/").status_code == 202
    work()
    return FragmentSet.objects.get()


@pytest.fixture
def line(collection):
    fragment_set = collection.fragment_sets.create(name="Cards")
    document = fragment_set.documents.create(name="card")
    return document.fragments.create(fragment_set=fragment_set, page=1, text="Hull")


def confirm(client, collection, lines, labels, **more):
    answers = [f"{line.pk}:{label}" for line, label in zip(lines, labels, strict=True)]
    url = reverse("labels:answer", args=[collection.pk, "fields"])
    return client.post(url, {"answer": answers, **more}, follow=True)


def exported(client, api, fragment_set):
    response = client.get(f"{api}/fragment-sets/{fragment_set.pk}/documents/export/csv/")
    assert response.streaming
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_plain_pdfs_are_mined_labelled_learned_from_and_exported(
    own_set, unscored, upload, collection, api, client_of, work
):
    editor, url = client_of("editor"), f"{api}/fragment-sets/{own_set.pk}"
    (found, *_) = editor.get(f"{url}/patterns/?q=survey&made_of=words").json()["results"]
    assert (found["support"], found["relevance"]) == (4, None)
    assert found["examples"][0]["match"] == "Survey"

    for document in own_set.documents.all()[:3]:
        confirm(client_of("reviewer"), collection, document.fragments.all(), LABELS)
    editor.post(f"{api}/field-models/", {"fragment_set": own_set.pk}, JSON)
    work()
    assert FieldModel.objects.get().label_count == 12
    best = editor.get(f"{url}/patterns/?label=year").json()["results"][0]
    assert best["relevance"] == 1

    upload({"wick.pdf": report(4)})
    editor.post(f"{url}/add-documents/")
    work()
    rows = exported(editor, api, own_set)
    assert list(rows[0]) == ["document", "catalogue_id", "title", "year", "origin", "problem"]
    assert len({row["document"] for row in rows}) == 5
    assert [(row["title"], row["year"], row["origin"]) for row in rows] == [
        (f"Survey of the harbour at {port}", str(1890 + n), "reviewed" if n < 3 else "predicted")
        for n, port in enumerate(PORTS)
    ]
    lines = read_fragments(editor.get(f"{url}/fragments/export/json/").getvalue()).fragments
    assert [line.label for line in lines] == LABELS * 3 + [""] * 8


def test_queue_shows_a_page_with_its_image_and_skips_it_whole(own_set, collection, client_of):
    reviewer, url = client_of("reviewer"), reverse("labels:queue", args=[collection.pk, "fields"])
    page = reviewer.get(url)
    first, second, *_ = own_set.documents.all()
    assert page.context["card"]["sheet"].image.document == first.source
    assert page.text.count('class="outline"') == 4
    skipped = reviewer.get(url, {"skip": page.context["next_skip"]})
    assert skipped.context["result"] == second.fragments.first()
    Document.objects.update(group="Series A")
    assert {line.group for line in own_set.engine_fragments()} == {"series a"}
    own_set.documents.update(source=None)
    assert "Drawn from the lines" in reviewer.get(url).text


def test_review_outranks_the_import_survives_a_model_and_can_be_undone(
    model, collection, people, client_of, work
):
    reviewer, line = client_of("reviewer"), Fragment.objects.filter(label="fax").first()
    confirm(reviewer, collection, [line], ["Phone "])
    actions.apply_model(model, model.fragment_set, people["editor"])
    work()
    line.refresh_from_db()
    assert (line.label, line.suggested, line.origin) == ("phone", "fax", "reviewed")
    shown = client_of("viewer").get(reverse("fields:line", args=[collection.pk, line.pk])).text
    assert "Confirmed by <bdi>reviewer" in shown
    assert "<select" not in shown
    assert "has just reviewed" in confirm(client_of("owner"), collection, [line], "x", seen=0).text

    reviewer.post(reverse("labels:undo", args=[collection.pk, Change.objects.get().pk]))
    line.refresh_from_db()
    assert (line.label, line.origin) == ("fax", "imported")
    delete_for_good(model.fragment_set)
    assert not Label.objects.exists()
    assert not Change.objects.exists()


def test_a_stale_tab_of_ones_own_does_not_undo_a_newer_correction(line, collection, client_of):
    reviewer = client_of("reviewer")
    confirm(reviewer, collection, [line], ["port"], seen=0)
    assert "You have just reviewed" in confirm(reviewer, collection, [line], ["other"], seen=0).text
    assert Fragment.objects.get().label == "port"


def test_a_model_labels_a_set_in_that_sets_spelling(model, add_set, api, people, client_of, work):
    other = add_set(as_csv(cards(3, seed=1), ["document", "text"]))
    work()
    other.refresh_from_db()
    confirm(client_of("reviewer"), other.collection, [other.fragments.first()], ["FAX"])
    actions.apply_model(model, other, people["editor"])
    work()
    assert [
        name for name in exported(client_of("viewer"), api, other)[0] if name.lower() == "fax"
    ] == ["FAX"]


def test_an_upgrade_joins_a_models_spelling_to_its_sets(line):
    Fragment.objects.update(label="Title")
    line.document.fragments.create(fragment_set=line.fragment_set, page=1, suggested="title")
    importlib.import_module("webapp.fields.migrations.0005_one_spelling").respell_suggestions(
        apps, None
    )
    assert line.fragment_set.fields() == ["Title"]


def test_a_new_label_moves_no_key(line, collection, client_of):
    other = line.document.fragments.create(fragment_set=line.fragment_set, page=1)
    confirm(client_of("reviewer"), collection, [line], ["publisher"])
    confirm(client_of("reviewer"), collection, [other], ["place"])
    assert sheets.keys(FragmentSet.objects.get())["publisher"] == "p"


def test_an_upload_takes_an_encoding_and_names_its_unused_columns(add_set, work, client_of):
    lines = add_set("document,text,Note\na,Muñoz,x\n".encode("cp1252"), encoding="cp1250")
    work()
    assert Fragment.objects.get().text == "Muńoz"
    assert "not used: “<bdi>Note</bdi>”" in client_of("viewer").get(lines.get_absolute_url()).text


def test_model_labels_another_set(model, add_set, api, client_of, work):
    truth = cards(3, seed=1)
    other = add_set(as_csv(truth, ["document", "text"]))
    work()
    given = {"fragment_set": other.pk}
    client_of("editor").post(f"{api}/field-models/{model.pk}/apply/", given)
    work()
    assert {one.suggested_by for one in other.documents.all()} == {model}
    faxes = [row["fax"] for row in exported(client_of("viewer"), api, other)]
    assert faxes == [one.text for one in truth if one.label == "fax"]
    assert not other.can_be_learned_from()


@pytest.mark.parametrize("value", ["", " ", 7, "x" * 101])
def test_label_must_be_a_short_name(value, line, api, client_of):
    given = {"analysis": "fields", "answers": [{"subject": line.pk, "value": value}]}
    answer = client_of("reviewer").post(f"{api}/label-changes/", given, JSON)
    assert "name of its field" in answer.json()["detail"]


def test_ocr_files_are_shown_beside_the_image_of_their_name_and_a_bad_one_is_listed(
    upload, add_set, work, collection, client_of, monkeypatch
):
    monkeypatch.setattr(sheets, "MOST_LINES", 2)
    upload({"quay.png": image()})
    lines = "".join(f'<TextLine><String CONTENT="line {n}"/></TextLine>' for n in range(3))
    files = {"ocr/quay.xml": f"<alto><Page>{lines}</Page></alto>", "ocr/pier.xml": "<alto><Pa"}
    fragment_set = add_set(zip_of(files), "files.zip")
    work()
    viewer, (_, second, last) = client_of("viewer"), fragment_set.fragments.all()
    assert "broken or cut short" in viewer.get(fragment_set.get_absolute_url()).text
    sheet = viewer.get(reverse("fields:line", args=[collection.pk, last.pk])).context["card"][
        "sheet"
    ]
    assert sheet.image.document.name == "quay.png"
    assert ([row.line for row in sheet.rows], sheet.previous) == ([last], second.pk)
